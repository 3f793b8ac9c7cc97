package extract_test

import (
	"testing"

	"casebook/extract"
	"casebook/format"
	"casebook/internal/parallel"
	"casebook/internal/shareddata"
	"casebook/text"
	"casebook/vocab"
)

// BenchmarkAnalyze reads a million words on one core.
func BenchmarkAnalyze(b *testing.B) {
	docs, err := parallel.Collect(format.ReadDocuments([]string{shareddata.Path(b, "data/e3c/en/layer3.jsonl.gz")}, format.ReadOptions{}))
	if err != nil {
		b.Fatal(err)
	}
	words := 0
	for b.Loop() {
		for _, doc := range docs {
			analyze(b, doc.Lang, doc.Text)
			words += text.CountWords(doc.Text)
		}
	}
	b.ReportMetric(float64(words)/b.Elapsed().Seconds(), "words/s")
}

// BenchmarkStart builds the lexicon and compiles one language, as every command does first.
func BenchmarkStart(b *testing.B) {
	for b.Loop() {
		if _, err := extract.New(extract.Options{Vocab: vocab.NewBuilder().Build()}).AnalyzeLabel("fever", "it"); err != nil {
			b.Fatal(err)
		}
	}
}
