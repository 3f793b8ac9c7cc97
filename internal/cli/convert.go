package cli

import (
	"github.com/spf13/cobra"

	"casebook/format"
)

func (a *app) convertCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "convert IN... [-o OUT]",
		Short: "Convert notes and their annotations to another format",
		Example: `  casebook convert notes/ -o notes.jsonl
  casebook convert export.csv --encoding windows-1250 --text-column zprava -o notes.jsonl.gz`,
		Args: cobra.MinimumNArgs(1),
	}
	in, out := a.inputFlags(cmd), a.outputFlags(cmd, format.DocumentsOut)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return out.writeDocuments(in.documents(args), args...)
	}
	return cmd
}
