package jobs

import (
	"os"
	"strings"
	"testing"

	"casebook/internal/project/projecttest"
	"casebook/vocab"
)

func TestALargeVocabularyIsReadOnceForAllWorkers(t *testing.T) {
	cache, store := t.TempDir(), projecttest.Open(t, projecttest.Folder(t))
	t.Setenv(vocab.CacheVariable, cache)
	table := "id\tkind\ten\nX:1\tdisease\tzorbitis\n" + strings.Repeat("# "+strings.Repeat("-", 1<<10)+"\n", 5<<10)
	check(t, (&Library{store: store}).AddVocabulary(t.Context(), "lead", "terms.tsv", "", []byte(table)))
	analyzer := must((&Library{store: store}).Analyzer(t.Context()))(t)
	if files := must(os.ReadDir(cache))(t); len(files) != 1 || analyzer.Vocab.Concept("X:1") == nil {
		t.Errorf("the cache holds %d files, and the concept is %v", len(files), analyzer.Vocab.Concept("X:1"))
	}
}
