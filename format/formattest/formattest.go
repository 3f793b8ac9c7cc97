// Package formattest reads corpora for tests.
package formattest

import (
	"testing"

	"casebook"
	"casebook/format"
	"casebook/internal/parallel"
	"casebook/internal/testkit"
)

// Notes returns the notes at the paths, and ends the test if one cannot be read.
func Notes(t testing.TB, paths ...string) []*casebook.Document {
	t.Helper()
	return testkit.Must(parallel.Collect(format.ReadDocuments(paths, format.ReadOptions{})))(t)
}
