package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"casebook"
	"casebook/fill"
	"casebook/format"
)

func (a *app) fillCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fill FORM IN... [-o OUT]",
		Short: "Fill a form from notes, with the evidence for each answer",
		Long: `Fill a form from notes. An item that a note does not speak of is left out, which
is never the same as "no". Answers go to a terminal as a table, and elsewhere as JSONL.`,
		Example: `  casebook fill examples/form.yaml examples/notes
  casebook fill form.json export.csv --by patient -o answers.csv
  casebook fill form.json notes.jsonl -o review.html`,
		Args: cobra.MinimumNArgs(2),
	}
	in, out, known := a.inputFlags(cmd), a.outputFlags(cmd, format.AnswersOut), knowledgeFlags(cmd)
	model := modelFlag(cmd, "its entities confirm ambiguous terms, and answer the items named like their label")
	by, engine := "note", string(fill.BuiltIn)
	choiceFlag(cmd, &by, "by", "fill one form for each", "note", "patient")
	choiceFlag(cmd, &engine, "engine", "what fills the form", string(fill.BuiltIn), string(fill.Baseline))
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		form, err := a.readForm(args[0])
		if err != nil {
			return err
		}
		options := fill.Options{Engine: fill.Engine(engine)}
		if options.Analyzer, err = known.analyzer(in.Encoding); err != nil {
			return err
		}
		if tagger, err := model.load(); err != nil {
			return err
		} else if tagger != nil {
			options.Tag = tagger.Tag
		}
		filler, err := fill.New(form, options)
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		sheets := filler.Notes
		if by == "patient" {
			sheets = filler.Patients
		}
		return out.writeSheets(form, sheets(in.documents(args[1:])), slices.Concat(args, *known.vocabs, []string{model.path})...)
	}
	return cmd
}

func (a *app) readForm(path string) (*casebook.Form, error) {
	return format.ReadFormWith(path, format.ReadOptions{Stdin: a.stdin, Warn: a.warn})
}
