package cli

import (
	"fmt"
	"iter"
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
is never the same as "no". Answers go to a terminal as a table, and elsewhere as JSONL.

If FORM is a folder that form build wrote, each group's form is filled from its own notes.`,
		Example: `  casebook fill examples/form.yaml examples/notes
  casebook fill form.json export.csv --by patient -o answers.csv
  casebook fill form.json notes.jsonl -o review.html`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 && isFolder(args[0]) {
				return nil
			}
			return cobra.MinimumNArgs(2)(cmd, args)
		},
	}
	in, out, known := a.inputFlags(cmd), a.outputFlags(cmd, format.AnswersOut), a.knowledgeFlags(cmd)
	model := modelFlag(cmd, "its entities confirm ambiguous terms, and answer the items named like their label")
	embedder := a.embedderFlag(cmd, "it finds other words for yes/no items that no vocabulary knows")
	by, engine := "note", a.engineFlags(cmd)
	choiceFlag(cmd, &by, "by", "fill one form for each", "note", "patient", "visit")
	study := a.studyFlags(cmd, out)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := study.check(by); err != nil {
			return err
		}
		options, err := engine.options(cmd.Context())
		if err != nil {
			return err
		}
		defer engine.report()
		if options.Analyzer, err = known.analyzerFor(in, args[1:]); err != nil {
			return err
		}
		if options.Encoder, err = embedder.open(cmd.Context()); err != nil {
			return err
		}
		if tagger, err := model.load(); err != nil {
			return err
		} else if tagger != nil {
			options.Tag = tagger.Tag
		}
		fillForm := func(form *casebook.Form, formPath string, notes []string) (iter.Seq2[*casebook.Sheet, error], error) {
			if err := study.prepare(form, in.ReadOptions); err != nil {
				return nil, err
			}
			options.Study, out.records = study.Study, study.records
			filler, err := fill.New(form, options)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", formPath, err)
			}
			if by == "visit" {
				return study.fillVisits(filler, in.documents(notes)), nil
			}
			if by == "patient" {
				return filler.Patients(in.documents(notes)), nil
			}
			return filler.Notes(in.documents(notes)), nil
		}
		if isFolder(args[0]) {
			return a.fillDataset(args, out, fillForm)
		}
		form, err := a.readForm(args[0], in.Encoding)
		if err != nil {
			return err
		}
		sheets, err := fillForm(form, args[0], args[1:])
		if err != nil {
			return err
		}
		return out.writeSheets(study.limited(form), sheets, slices.Concat(args, study.inputs(), *known.vocabs, []string{model.path})...)
	}
	return cmd
}

func (a *app) readForm(path, encoding string) (form *casebook.Form, err error) {
	err = withEncoding(format.ReadOptions{Stdin: a.stdin, Warn: a.warn}, encoding, func(options format.ReadOptions) error {
		form, err = format.ReadFormWith(path, options)
		return err
	})
	return form, err
}
