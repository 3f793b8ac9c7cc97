package preannotate

import (
	"io"
	"testing"

	"casebook"
	"casebook/format"
	"casebook/internal/parallel"
	"casebook/internal/shareddata"
	"casebook/text"
)

// BenchmarkCaseReports annotates and writes a million words of English prose.
func BenchmarkCaseReports(b *testing.B) {
	benchmark(b, shareddata.Path(b, "data/e3c/en/layer3.jsonl.gz"), "en", 1)
}

// BenchmarkTerseCzech does so with the example notes, which get three times the spans for each word.
func BenchmarkTerseCzech(b *testing.B) { benchmark(b, "../examples/annotation/notes", "cs", 2000) }

func benchmark(b *testing.B, path, lang string, copies int) {
	notes, err := parallel.Collect(format.ReadDocuments([]string{path}, format.ReadOptions{Lang: lang}))
	if err != nil {
		b.Fatal(err)
	}
	var docs []*casebook.Document
	words := 0
	for _, doc := range notes {
		words += copies * text.CountWords(doc.Text)
	}
	for range copies {
		docs = append(docs, notes...)
	}
	p := annotator(b, Options{})
	for b.Loop() {
		w, err := format.CreateDocuments("", format.WriteOptions{Stdout: io.Discard})
		if err != nil {
			b.Fatal(err)
		}
		for doc, err := range p.AnnotateAll(parallel.Values(docs), lang) {
			if err == nil {
				err = w.Write(doc)
			}
			if err != nil {
				b.Fatal(err)
			}
		}
	}
	b.ReportMetric(float64(words*b.N)/b.Elapsed().Seconds(), "words/s")
}
