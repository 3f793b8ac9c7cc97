package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"casebook"
	"casebook/format"
	"casebook/format/table"
	"casebook/internal/jobs"
	"casebook/internal/output"
	"casebook/internal/project"
)

// makers are the kinds of job that make each set.
var makers = map[project.Set]string{project.DeidentifiedSet: jobs.Deidentify, project.SuggestedSet: jobs.Preannotate, project.TaggedSet: jobs.Tag}

func (a *app) projectExportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "export [-o OUT]", Short: "Write a project's notes, what a job made of them, a form's answers or a tagger", Args: cobra.NoArgs,
		Example: `  casebook project export --project study -o gold.jsonl
  casebook project export --project study --set deidentified -o clean.jsonl
  casebook project export --project study --form admission -o answers.csv`,
	}
	location, flags, out, set := projectFlag(cmd), cmd.Flags(), &destination{app: a, use: format.DocumentsOut}, string(project.GoldSet)
	flags.StringVarP(&out.path, "output", "o", "", "`FILE` to write (default standard output)")
	flags.StringVar(&out.to, "to", "", "`FORMAT` of the output, if its name does not say")
	suggest(cmd, "to", slices.Compact(slices.Sorted(slices.Values(slices.Concat(format.DocumentsOut.Names(), format.AnswersOut.Names()))))...)
	var sets []string
	for _, set := range project.Sets {
		sets = append(sets, string(set))
	}
	choiceFlag(cmd, &set, "set", "which notes to write", sets...)
	formID := flags.String("form", "", "write the reviewed answers of the form with this `ID`")
	unreviewed := flags.Bool("unreviewed", false, "with --form, also write the answers that nobody has reviewed")
	model := flags.String("model", "", "write the tagger with this `NUMBER` or name")
	mapPath := flags.String("map", "", "with --set deidentified, a CSV `FILE` to write with the original id of each pseudonym")
	cmd.MarkFlagsMutuallyExclusive("set", "form", "model")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx := cmd.Context()
		switch {
		case *model != "" && output.IsStdout(out.path):
			return usagef("--model needs -o with the name of a model file, such as tagger.model")
		case *mapPath != "" && project.Set(set) != project.DeidentifiedSet:
			return usagef("--map is for --set deidentified")
		case *mapPath != "":
			if err := errors.Join(checkMapPath(*mapPath, out.path), location.checkOutput(*mapPath)); err != nil {
				return err
			}
		}
		if err := location.checkOutput(out.path); err != nil {
			return err
		}
		return location.with(ctx, false, func(store *project.Store) error {
			if *model != "" {
				return exportModel(ctx, store, *model, out.path)
			} else if *formID != "" {
				return a.exportAnswers(ctx, store, *formID, *unreviewed, out)
			}
			if kind, made := makers[project.Set(set)]; made {
				a.warnIfUnfinished(ctx, store, kind, 0)
			}
			docs := a.warnIfEmpty(store.Export(ctx, project.CommandLine, project.Set(set)),
				"the set "+set+" has no notes yet; --set best takes finished notes that are not adjudicated, and --set notes all notes")
			if err := out.writeDocuments(docs); err != nil || *mapPath == "" {
				return err
			}
			return exportPseudonyms(ctx, store, *mapPath)
		})
	}
	return cmd
}

func (a *app) exportAnswers(ctx context.Context, store *project.Store, formID string, unreviewed bool, out *destination) error {
	form, err := store.FormByID(ctx, formID)
	if out.use = format.AnswersOut; err != nil {
		return err
	}
	a.warnIfUnfinished(ctx, store, jobs.Fill, form.Number)
	written := 0
	err = out.writeSheets(form.Definition, func(yield func(*casebook.Sheet, error) bool) {
		for sheet, err := range store.Sheets(ctx, project.User{Name: project.CommandLine, Role: project.Lead}, form, unreviewed) {
			if err == nil { // writeSheets names the note itself
				sheet.Error = strings.TrimPrefix(sheet.Error, "note "+sheet.ID+": ")
			}
			if written++; !yield(sheet, err) {
				return
			}
		}
	})
	if err == nil && written == 0 && !unreviewed {
		a.warn("nobody has reviewed a record of this form; --unreviewed writes the engine's answers")
	}
	return err
}

// warnIfUnfinished keeps the part that a job has done from passing for the whole.
func (a *app) warnIfUnfinished(ctx context.Context, store *project.Store, kind string, form int64) {
	latest, _ := store.Jobs(ctx, kind) // the export reports a database that fails
	for _, job := range latest {
		if job.Settings.Form != form {
			continue
		} else if job.State != project.Done {
			a.warn(fmt.Sprintf("%s job %d has done only %s, so the rest are missing or come from an earlier job", kind, job.Number, amountDone(job)))
		}
		return
	}
}

func exportModel(ctx context.Context, store *project.Store, name, path string) error {
	number, err := findModel(ctx, store, name)
	if err != nil {
		return err
	}
	body, err := store.FileBody(ctx, project.ModelFile, number)
	if err != nil {
		return err
	}
	if err := store.Log(ctx, project.CommandLine, "export model", project.Detail{"number": number}); err != nil {
		return err
	}
	file, err := output.Create(path, nil)
	if err != nil {
		return err
	}
	defer file.Abort()
	if _, err := file.Write(body); err != nil {
		return err
	}
	return file.Close()
}

func exportPseudonyms(ctx context.Context, store *project.Store, path string) error {
	if err := store.Log(ctx, project.CommandLine, "export pseudonyms", nil); err != nil {
		return err
	}
	file, err := output.Create(path, nil)
	if err != nil {
		return err
	}
	defer file.Abort()
	rows := table.AppendRow(nil, ',', "id", "original_id", "patient", "original_patient")
	for t, err := range store.Corpus(ctx, project.DeidentifiedSet) {
		if _, undone := errors.AsType[*casebook.NoteError](err); undone {
			continue
		} else if err != nil {
			return err
		}
		if _, err := file.Write(table.AppendRow(rows, ',', t.Doc.ID, t.ID, t.Doc.Meta[casebook.MetaPatient], t.Patient)); err != nil {
			return err
		}
		rows = rows[:0]
	}
	return file.Close()
}
