package fill_test

import (
	"testing"
	"time"

	"casebook"
	"casebook/extract"
	"casebook/fill"
	"casebook/format"
	"casebook/internal/parallel"
	"casebook/internal/shareddata"
	"casebook/text"
	"casebook/vocab"
)

func dyspneaForm(t testing.TB) *casebook.Form {
	t.Helper()
	form, err := format.ReadForm(shareddata.Path(t, "data/dyspnea/form.json"))
	if err != nil {
		t.Fatal(err)
	}
	return form
}

// BenchmarkCorpus fills the 134-item form from 9,779 case reports, from a cold start as the command does.
func BenchmarkCorpus(b *testing.B) {
	form, docs := dyspneaForm(b), readNotes(b, shareddata.Path(b, "data/e3c/en/layer3.jsonl.gz"))
	words := 0
	for _, doc := range docs {
		words += text.CountWords(doc.Text)
	}
	var first time.Duration
	for b.Loop() {
		start, seen := time.Now(), false
		filler, err := fill.New(form, fill.Options{Analyzer: extract.New(extract.Options{Vocab: vocab.NewBuilder().Build()})})
		if err != nil {
			b.Fatal(err)
		}
		for _, err := range filler.Notes(parallel.Values(docs)) {
			if err != nil {
				b.Fatal(err)
			}
			if !seen {
				first, seen = first+time.Since(start), true
			}
		}
	}
	b.ReportMetric(float64(words*b.N)/b.Elapsed().Seconds(), "words/s")
	b.ReportMetric(float64(first.Milliseconds())/float64(b.N), "ms-to-first")
}
