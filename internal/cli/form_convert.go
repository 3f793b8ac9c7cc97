package cli

import (
	"github.com/spf13/cobra"

	"casebook/format"
)

func (a *app) formConvertCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "convert IN [-o OUT]",
		Short:   "Convert a form to another format",
		Example: "  casebook form convert form.json -o form.yaml",
		Args:    cobra.ExactArgs(1),
	}
	options := format.ReadOptions{Stdin: a.stdin, Warn: a.warn}
	choiceFlag(cmd, &options.From, "from", "format of the input, if its name does not say", format.FormsIn.Names()...)
	encodingFlag(cmd, &options.Encoding)
	out := a.outputFlags(cmd, format.FormsOut)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		form, err := format.ReadFormWith(args[0], options)
		if err != nil {
			return err
		}
		return out.writeForm(form, args...)
	}
	return cmd
}
