package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"casebook/format"
)

func (a *app) qualifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "qualify IN... [-o OUT]",
		Short: "Say of each span whether it is denied, doubted, past or someone else's",
		Long: `Set polarity, modality, experiencer, time and, where it shows, permanence on the
spans that the notes already have.`,
		Example: "  casebook qualify annotated.jsonl -o qualified.jsonl",
		Args:    cobra.MinimumNArgs(1),
	}
	in, out, known := a.inputFlags(cmd), a.outputFlags(cmd, format.DocumentsOut), a.knowledgeFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		analyzer, err := known.analyzerFor(in, args)
		if err != nil {
			return err
		}
		return out.writeDocuments(analyzer.Qualify(in.documents(args)), slices.Concat(args, *known.vocabs)...)
	}
	return cmd
}
