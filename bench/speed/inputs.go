//go:build unix

package main

import (
	"iter"
	"slices"
	"strings"

	"casebook"
	"casebook/bench/inputs/corpus"
	"casebook/bench/inputs/vocabulary"
	"casebook/format"
	"casebook/internal/parallel"
)

// input is a file that is made for the run.
type input struct {
	// usual is the amount at the usual size, in the unit that label names.
	usual int
	label string
	// source is under ../shared, and lang is for its notes that state none.
	source, lang string
	// notes makes the amount from the source. It is nil for a vocabulary.
	notes func(sources []*casebook.Document, amount int) iter.Seq[*casebook.Document]
}

const caseReports = "data/e3c/en/layer3.jsonl.gz"

var inputs = map[string]input{
	"notes":       {3600, "notes", caseReports, "en", corpus.Hospital},
	"few":         {1000, "notes", caseReports, "en", corpus.Hospital},
	"czech":       {1000, "Czech notes", "data/czech-sample", "cs", corpus.Hospital},
	"spanish":     {200, "Spanish notes", "data/e3c/es/layer2-silver.jsonl", "es", corpus.Hospital},
	"identifiers": {1000, "notes of MEDDOCAN", "data/meddocan/train", "es", corpus.Hospital},
	"annotated":   {300, "annotated notes", "data/e3c/it/layer1", "it", corpus.Spliced},
	"training":    {200, "abstracts", "data/ncbi-disease/train.jsonl", "en", corpus.Spliced},
	"crowd":       {200, "abstracts, six annotators", "data/pico/crowd.jsonl", "en", corpus.Repeated},
	"long":        {500_000, "bytes in one note", caseReports, "en", long},
	"marked":      {500_000, "bytes in one annotated note", "data/maccrobat", "en", long},
	"unbroken":    {500_000, "bytes with no line break or stop", caseReports, "en", unbroken},
	"vocabulary":  {usual: 300_000, label: "terms"},
}

// forms are read where they lie, under ../shared.
var forms = map[string]string{
	"form":       "data/dyspnea/form.json",
	"dictionary": "formats/redcap/redcapdm/Example1_DataDictionary.csv",
}

func long(sources []*casebook.Document, size int) iter.Seq[*casebook.Document] {
	return slices.Values([]*casebook.Document{corpus.Long(sources, size)})
}

func unbroken(sources []*casebook.Document, size int) iter.Seq[*casebook.Document] {
	doc := corpus.Long(sources, size)
	doc.Text = strings.NewReplacer("\n", " ", "\r", " ", ". ", "  ", "; ", "  ", ": ", "  ", ".\n", "  ").Replace(doc.Text)
	return slices.Values([]*casebook.Document{doc})
}

// amount is that of a size. It is never so small that a command would refuse it.
func (in input) amount(size int, scale float64) int {
	const least = 10
	return max(1, size*max(least, int(scale*float64(in.usual))))
}

func (in input) extension() string {
	if in.notes == nil {
		return ".tsv"
	}
	return ".jsonl"
}

func (in input) write(path, source string, amount int) error {
	if in.notes == nil {
		return vocabulary.New(amount, 1).WriteTable(path)
	}
	sources, err := parallel.Collect(format.ReadDocuments([]string{source}, format.ReadOptions{Lang: in.lang}))
	if err != nil {
		return err
	}
	return corpus.Write(path, in.notes(sources, amount))
}
