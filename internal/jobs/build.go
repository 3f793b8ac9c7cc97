package jobs

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"

	"casebook"
	"casebook/formgen"
	"casebook/formgen/report"
	"casebook/internal/output"
	"casebook/internal/parallel"
	"casebook/internal/project"
)

// Revisions is the name under which the proposed and decided revisions of built forms are kept.
const Revisions = "revisions"

// Dataset is what is recorded of built forms, beside the archive of their folder.
type Dataset struct {
	Notes      int      `json:"notes"`
	Unassigned int      `json:"unassigned"`
	Remarks    []string `json:"remarks"`
	Groups     []Group  `json:"groups"`
	// Graph is SVG.
	Graph string `json:"graph"`
}

// Group is similar notes and their form.
type Group struct {
	Form  casebook.Form `json:"form"`
	Notes int           `json:"notes"`
	// Fills counts, for each item, the notes that fill it.
	Fills []int `json:"fills"`
}

func (q *Queue) build(ctx context.Context, s *step) error {
	texts, errTexts := q.corpus(ctx, s.Settings)
	analyzer, errAnalyzer := q.Analyzer(ctx)
	revisions, errRevisions := project.Kept[[]formgen.Revision](ctx, q.store, Revisions)
	if err := errors.Join(errTexts, errAnalyzer, errRevisions); err != nil {
		return err
	}
	built, err := invalid(formgen.Build(parallel.Values(project.Documents(texts)), formgen.Options{
		Analyzer: analyzer, Groups: s.Settings.Groups, Revisions: revisions, Seed: s.Settings.Seed,
		NoteFailed: func(err error) { s.setAside = append(s.setAside, project.Aside{Err: err}) },
	}))
	if err != nil {
		return err
	}
	s.hundredths.Store(70)
	summary := built.Summarize()
	files, err := report.Files(built, summary)
	if err != nil {
		return err
	}
	dataset := Dataset{Notes: summary.Notes, Unassigned: summary.Unassigned, Remarks: append(summary.Warnings, summary.Remarks...), Graph: string(files["graph.svg"])}
	var fillings []formgen.Filling
	for _, group := range built.Groups {
		filling := formgen.Filling{Form: &group.Form}
		for _, note := range group.Notes {
			filling.Gold = append(filling.Gold, group.Gold(note).Filled)
		}
		fillings, dataset.Groups = append(fillings, filling), append(dataset.Groups, Group{group.Form, len(group.Notes), group.Fills})
	}
	proposals := formgen.Propose(fillings, revisions, analyzer)
	archive, err := archiveOf(built, summary, files)
	s.write(func(tx *project.Tx) error {
		if _, err := tx.AddFile(project.DatasetFile, "dataset.zip", dataset, archive); err != nil {
			return err
		}
		if err := tx.KeepLatest(project.DatasetFile, "dataset.zip", 1); err != nil {
			return err
		}
		// Decisions made during the build stay.
		return project.ChangeKept(tx, Revisions, func(kept *[]formgen.Revision) { *kept = append(*kept, proposals...) })
	})
	return err
}

func archiveOf(built *formgen.Dataset, summary *formgen.Summary, files map[string][]byte) ([]byte, error) {
	var archive bytes.Buffer
	err := output.InTempDir(func(dir string) error {
		target, err := formgen.CreateTarget(filepath.Join(dir, "dataset"))
		if err != nil {
			return err
		}
		defer target.Abort()
		if err := target.Write(built, *summary, formgen.WriteOptions{More: files}); err != nil {
			return err
		}
		zipped := zip.NewWriter(&archive)
		return errors.Join(zipped.AddFS(os.DirFS(dir)), zipped.Close())
	})
	return archive.Bytes(), err
}
