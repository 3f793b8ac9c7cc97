package deid

import (
	"sync"
	"testing"

	"casebook"
	"casebook/extract"
	"casebook/internal/parallel"
)

var (
	testKey  = []byte("a key for tests only")
	compiled = sync.OnceValue(func() *Deidentifier {
		d, _ := New(Options{Mode: Mark, Analyzer: extract.New(extract.Options{})})
		return d
	})
)

func deidentify(t testing.TB, options Options, docs ...*casebook.Document) []*casebook.Document {
	t.Helper()
	if options.Key == nil {
		options.Key = testKey
	}
	options.Analyzer = compiled().options.Analyzer
	d, err := New(options)
	if err != nil {
		t.Fatal(err)
	}
	d.lexicons = compiled().lexicons
	out, err := parallel.Collect(d.Run(parallel.Values(docs)))
	if err != nil {
		t.Fatal(err)
	}
	return out
}
