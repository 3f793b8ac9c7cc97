package sample

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"casebook"
	"casebook/format"
	"casebook/format/brat"
	"casebook/internal/output"
	"casebook/internal/parallel"
)

// handoutFile keeps, in an annotator's folder, the notes as they were handed out. brat does not show it.
var handoutFile = filepath.Join(".casebook", "handout.jsonl")

// WriteFolders writes a brat folder for each annotator under dir, which must be
// absent or empty. Files are numbered in the person's reading order. config
// declares what brat offers besides the labels in use, and may be nil.
func (p *Plan) WriteFolders(dir string, config *brat.Config) error {
	folder, err := output.CreateFolder(dir)
	if err != nil {
		return err
	}
	defer folder.Abort()
	for _, load := range p.Loads {
		if len(load.Docs) == 0 {
			continue
		}
		if err := writeFolder(folder.Path(load.Annotator), load.Docs, config); err != nil {
			return err
		}
	}
	return folder.Close()
}

func writeFolder(dir string, docs []*casebook.Document, config *brat.Config) error {
	if err := os.MkdirAll(filepath.Join(dir, filepath.Dir(handoutFile)), 0o700); err != nil {
		return err
	}
	handout, err := format.CreateDocuments(filepath.Join(dir, handoutFile), format.WriteOptions{})
	if err != nil {
		return err
	}
	defer handout.Abort()
	w := brat.NewWriter(func(name string, data []byte) error {
		return os.WriteFile(filepath.Join(dir, filepath.FromSlash(name)), data, 0o600)
	})
	w.Config = config
	for i, doc := range docs {
		doc = asHandout(doc)
		w.Prefix = fmt.Sprintf("%0*d_", max(3, len(strconv.Itoa(len(docs)))), i+1)
		if err := errors.Join(w.Encode(doc), handout.Write(doc)); err != nil {
			return err
		}
	}
	if err := w.Finish(); err != nil {
		return err
	}
	return handout.Close()
}

// asHandout makes whatever is marked in a note a suggestion to its next annotator.
func asHandout(doc *casebook.Document) *casebook.Document {
	handout := *doc
	handout.Annotators, handout.Spans, handout.Relations = nil, slices.Clone(doc.Entities()), nil
	ids := map[string]bool{}
	for i := range handout.Spans {
		handout.Spans[i].Status, ids[handout.Spans[i].ID] = casebook.Suggested, true
	}
	for _, relation := range doc.Relations {
		if relation.Status != casebook.Rejected && ids[relation.From] && ids[relation.To] {
			relation.Status = casebook.Suggested
			handout.Relations = append(handout.Relations, relation)
		}
	}
	return &handout
}

// IsAssigned reports whether dir is a folder that [Plan.WriteFolders] made for one annotator.
func IsAssigned(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, handoutFile))
	return err == nil || errors.Is(err, fs.ErrPermission)
}

// ReadHandout returns the notes of an annotator's folder as they were handed out, in reading order.
func ReadHandout(dir string) ([]*casebook.Document, error) {
	return parallel.Collect(format.ReadDocuments([]string{filepath.Join(dir, handoutFile)}, format.ReadOptions{}))
}
