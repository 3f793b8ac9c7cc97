package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"casebook/fill/enrich"
	"casebook/format"
	"casebook/internal/output"
)

func (a *app) formEnrichCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "enrich IN --llm URL [-o OUT]",
		Short: "Have a language model write hints into a form",
		Long: `Have a language model write synonyms, narrower terms, translations, units and ranges
into a form. The model reads only the form, never a note, and the hints that are
there stay. Read the new ones before you use them: they decide answers.`,
		Example: `  casebook form enrich form.yaml --llm http://localhost:8080 --lang it,cs -o enriched.yaml`,
		Args:    cobra.ExactArgs(1),
	}
	options := format.ReadOptions{Stdin: a.stdin, Warn: a.warn}
	choiceFlag(cmd, &options.From, "from", "format of the input, if its name does not say", format.FormsIn.Names()...)
	encodingFlag(cmd, &options.Encoding)
	out, model := a.outputFlags(cmd, format.FormsOut), a.llmFlags(cmd, "its model writes the hints")
	languages := cmd.Flags().StringSlice("lang", nil, "`LANGUAGES` of the notes, to translate into (default that of the form)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if model.URL == "" {
			return usagef("name the language model's server, as in --llm http://localhost:8080")
		}
		if _, err := out.options(args); err != nil {
			return err
		}
		form, err := format.ReadFormWith(args[0], options)
		if err = errors.Join(err, output.CheckNotInput(out.path, args...)); err != nil {
			return err
		}
		client, err := model.open(cmd.Context())
		if err != nil {
			return err
		}
		defer model.report()
		added, err := enrich.Form(cmd.Context(), client, form, *languages)
		if err != nil && added == (enrich.Added{}) {
			return err
		}
		if err := out.writeForm(form, args...); err != nil {
			return err
		}
		a.say("added %s, %s, %s and %s; read them before you use them",
			count(added.Synonyms, "synonym"), count(added.Includes, "narrower term"), count(added.Units, "unit"), count(added.Ranges, "range"))
		return err
	}
	return cmd
}
