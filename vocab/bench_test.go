package vocab_test

import (
	"flag"
	"testing"

	"casebook/bench/inputs/vocabulary"
)

var benchTerms = flag.Int("terms", 300_000, "size of the vocabulary in BenchmarkFirstResult")

// BenchmarkFirstResult goes from an invented vocabulary's files to one pre-annotated note.
func BenchmarkFirstResult(b *testing.B) {
	for _, format := range formats {
		b.Run(format, func(b *testing.B) {
			invented := vocabulary.New(*benchTerms, 1)
			r := runOf(writeFormat(b, invented, format), "No fever. Known "+invented.Concept(invented.Len() - 1).Terms[0].Text+".")
			b.Run("first use", func(b *testing.B) {
				for b.Loop() {
					r.Cache = b.TempDir()
					r.result(b)
				}
			})
			b.Run("later use", func(b *testing.B) {
				r.Cache = b.TempDir()
				r.result(b)
				for b.Loop() {
					r.result(b)
				}
			})
		})
	}
}
