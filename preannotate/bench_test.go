package preannotate

import (
	"io"
	"testing"

	"casebook/format"
	"casebook/internal/shareddata"
	"casebook/text"
)

// BenchmarkCaseReports reads, annotates and writes a million words of English.
func BenchmarkCaseReports(b *testing.B) {
	paths := []string{shareddata.Path(b, "data/e3c/en/layer3.jsonl.gz")}
	annotator, err := New(Options{})
	if err != nil {
		b.Fatal(err)
	}
	words := 0
	for b.Loop() {
		w, err := format.CreateDocuments("", format.WriteOptions{Stdout: io.Discard})
		if err != nil {
			b.Fatal(err)
		}
		for doc, err := range annotator.AnnotateAll(format.ReadDocuments(paths, format.ReadOptions{}), "") {
			if err == nil {
				err = w.Write(doc)
			}
			if err != nil {
				b.Fatal(err)
			}
			words += text.CountWords(doc.Text)
		}
	}
	b.ReportMetric(float64(words)/b.Elapsed().Seconds(), "words/s")
}
