package cli

import (
	"fmt"
	"iter"
	"math"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"casebook"
	"casebook/formgen"
	"casebook/formgen/report"
	"casebook/internal/output"
)

// buildFlags are the flags of form build that need reading or checking before they become options.
type buildFlags struct {
	formgen.Options
	dir, profile, diagnoses, revisions, trainIDs, testIDs, rows string
	weights                                                     []float64
}

func (a *app) formBuildCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "build IN... -o DIR",
		Short: "Turn an annotated corpus into forms with gold answers",
		Long: `Turn an annotated corpus into forms with gold answers. Similar notes are grouped,
mostly by diagnosis, and each group gets DIR/<group>/form.json, notes.jsonl and
gold.jsonl. DIR/report.html shows the groups and the forms.`,
		Example: `  casebook form build corpus/ -o dataset
  casebook form build corpus/ -o dataset --groups 8 --revisions revisions.yaml`,
		Args: cobra.MinimumNArgs(1),
	}
	b := &buildFlags{rows: "notes"}
	in, known, seed, reporter := a.inputFlags(cmd), a.knowledgeFlags(cmd), seedFlag(cmd), a.reportFlags(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&b.dir, "output", "o", "", "`DIR` to write; an earlier build there is replaced")
	flags.StringVar(&b.profile, "profile", "", fmt.Sprintf("roles of the corpus's labels: %s or a `FILE` (default: by the labels)", strings.Join(formgen.ProfileNames(), ", ")))
	_ = cmd.RegisterFlagCompletionFunc("profile", cobra.FixedCompletions(formgen.ProfileNames(), cobra.ShellCompDirectiveDefault))
	flags.StringVar(&b.diagnoses, "diagnoses", "", "table `FILE` with the columns id and diagnosis, which overrides the selector")
	flags.StringVar(&b.revisions, "revisions", "", "`FILE` from form revise, whose accepted revisions are applied")
	flags.IntVar(&b.Groups, "groups", 0, "`NUMBER` of groups wanted (default: as the corpus suggests)")
	flags.Float64SliceVar(&b.weights, "weights", nil, "weights `D,E,B` of diagnoses, entities and body parts (default 3,0.5,0.5, or 3,1,0 without body parts)")
	flags.Lookup("weights").DefValue = "" // or help would add "(default [])"
	flags.Float64Var(&b.Strong, "strong", 0, "least diagnosis similarity that starts two notes in one group (default: from the corpus)")
	flags.Float64Var(&b.Outlier, "outlier", 0, "least similarity to another note that places a note (default: from the corpus)")
	flags.IntVar(&b.MaxItems, "max-items", formgen.DefaultMaxItems, "most items on a form; the rarest are left out")
	flags.StringVar(&b.trainIDs, "train-ids", "", "`FILE` with the id of a training note on each line")
	flags.StringVar(&b.testIDs, "test-ids", "", "`FILE` with the id of a test note on each line")
	flags.Float64Var(&b.Split.TestShare, "test-share", 0.5, "part of each group drawn as test notes, if no split is given")
	choiceFlag(cmd, &b.rows, "rows", "what a row of train.jsonl and test.jsonl is", "notes", "cells")
	models := a.formModelFlags(cmd)
	embedder := a.embedderFlag(cmd, "it relates unknown terms to known ones, so that their notes compare")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if err := b.prepare(in.Encoding); err != nil {
			return err
		}
		if b.Analyzer, err = known.analyzerFor(in, args); err != nil {
			return err
		}
		if err := output.CheckNotInput(b.dir, args...); err != nil {
			return err
		}
		if err := models.apply(cmd.Context(), &b.Options); err != nil {
			return err
		}
		defer models.report()
		if opened, err := embedder.open(cmd.Context()); err != nil {
			return err
		} else if opened != nil {
			b.Encoder = &formgen.Encoder{Embedder: opened}
		}
		b.Seed, b.NoteFailed = *seed, func(err error) { a.noteFailed(err) }
		summary, err := a.buildDataset(b, b.Analyzer.WithLanguages(in.documents(args), in.Lang))
		if err != nil {
			return err
		}
		return reporter.print(summary, func(p *page) { renderDataset(p, summary, b.dir) })
	}
	return cmd
}

func (b *buildFlags) prepare(encoding string) (err error) {
	within := func(x, most float64) bool { return x >= 0 && x <= most }
	switch {
	case output.IsStdout(b.dir):
		return usagef("name the folder to write with -o DIR")
	case b.Groups < 0 || b.MaxItems < 1:
		return usagef("--groups and --max-items must be at least 1")
	case !within(b.Split.TestShare, 1) || b.Split.TestShare == 1 || !within(b.Strong, 1) || !within(b.Outlier, math.MaxFloat32):
		return usagef("--test-share must be from 0 to below 1, --strong from 0 to 1, and --outlier not negative")
	}
	if b.weights != nil {
		w := append(b.weights, 0)
		const heaviest = 1e6
		if len(w) < 3 || len(w) > 4 || !within(w[0], heaviest) || !within(w[1], heaviest) || !within(w[2], heaviest) || w[0]+w[1]+w[2] == 0 {
			return usagef("--weights needs two or three numbers that are not negative and not all zero, such as 3,0.5,0.5")
		}
		b.Weights = formgen.Weights{Diagnosis: w[0], Entities: w[1], BodyParts: w[2]}
	}
	if b.profile != "" {
		b.Profile, err = formgen.LoadProfile(b.profile)
	}
	if b.diagnoses != "" && err == nil {
		b.Diagnoses, err = formgen.ReadDiagnoses(b.diagnoses, encoding)
	}
	if b.revisions != "" && err == nil {
		b.Revisions, err = formgen.ReadRevisions(b.revisions, "")
	}
	if b.trainIDs != "" && err == nil {
		b.Split.TrainIDs, err = formgen.ReadIDs(b.trainIDs, encoding)
	}
	if b.testIDs != "" && err == nil {
		b.Split.TestIDs, err = formgen.ReadIDs(b.testIDs, encoding)
	}
	return err
}

func (a *app) buildDataset(b *buildFlags, docs iter.Seq2[*casebook.Document, error]) (*formgen.Summary, error) {
	target, err := formgen.CreateTarget(b.dir, b.profile, b.diagnoses, b.revisions, b.trainIDs, b.testIDs)
	if err != nil {
		return nil, err
	}
	defer target.Abort()
	if target.Revised > 0 && b.revisions == "" {
		a.warn(fmt.Sprintf("the build that this replaces had %s applied; name their file with --revisions to apply them again", count(target.Revised, "revision")))
	}
	progress := a.progress("notes", 0)
	defer progress.done()
	dataset, err := formgen.Build(func(yield func(*casebook.Document, error) bool) {
		for doc, err := range docs {
			if progress.add(1); !yield(doc, err) {
				return
			}
		}
	}, b.Options)
	if err != nil {
		return nil, err
	}
	for _, warning := range dataset.Warnings {
		a.warn(warning)
	}
	summary := dataset.Summarize()
	files, err := report.Files(dataset, summary)
	if err != nil {
		return nil, err
	}
	return summary, target.Write(dataset, *summary, formgen.WriteOptions{ByCell: b.rows == "cells", More: files})
}

func renderDataset(p *page, s *formgen.Summary, dir string) {
	p.linef("%s (profile %s): %s, %d unassigned, %s%% of cells filled",
		count(s.Notes, "note"), s.Profile, count(len(s.Groups), "group"), s.Unassigned, percent(s.Total.Both().Share()))
	rows := [][]string{{"GROUP", "TRAIN", "TEST", "ITEMS", "FILLED %", "TITLE"}}
	for _, g := range s.Groups {
		rows = append(rows, row(g.ID, g.Train.Notes, g.Test.Notes, g.Items, percent(g.Cells().Share()), g.Title))
	}
	p.table(rows)
	p.linef("")
	for _, remark := range s.Remarks {
		p.linef("%s", remark)
	}
	p.linef("Open %s to read the forms.", filepath.Join(dir, "report.html"))
}
