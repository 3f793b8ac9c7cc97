//go:build unix

package main

import (
	"path/filepath"

	"casebook"
	"casebook/bench/inputs/corpus"
	"casebook/format"
	"casebook/internal/parallel"
	"casebook/text"
)

// writeNotes makes the archive, and returns its words.
func writeNotes(dir string) (words int, err error) {
	sources, err := parallel.Collect(format.ReadDocuments([]string{*source}, format.ReadOptions{}))
	if err != nil {
		return 0, err
	}
	err = corpus.Write(filepath.Join(dir, "notes.jsonl"), func(yield func(*casebook.Document) bool) {
		for doc := range corpus.Hospital(sources, *notes) {
			if words += text.CountWords(doc.Text); !yield(doc) {
				return
			}
		}
	})
	return words, err
}
