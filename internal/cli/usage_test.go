package cli

import (
	"os"
	"slices"
	"testing"
)

func TestWildcardsExpandOnlyToFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"a.txt", "b.txt", "c[1].txt", "d.csv"} {
		if err := os.WriteFile(name, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	got := expandWildcards([]string{"fill", "?.txt", "c[1]*", "*.pdf", "postgres://db/study?sslmode=require"})
	if want := []string{"fill", "a.txt", "b.txt", "c[1].txt", "*.pdf", "postgres://db/study?sslmode=require"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
