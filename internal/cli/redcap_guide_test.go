package cli

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"casebook/internal/shareddata"
)

// TestREDCapGuide runs the commands of docs/redcap-guide.md, and finds each block that it shows in their output or their files.
func TestREDCapGuide(t *testing.T) {
	root := shareddata.Root(t)
	guide := readFile(t, filepath.Join(root, "docs", "redcap-guide.md"))
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", os.DirFS(filepath.Join(root, "examples", "redcap"))); err != nil {
		t.Fatal(err)
	}
	var seen bytes.Buffer
	for line := range strings.Lines(guide) {
		if command, found := strings.CutPrefix(line, "casebook "); found {
			var messages bytes.Buffer
			if status := Run(strings.Fields(command), nil, &seen, &messages); status != exitOK {
				t.Fatalf("%sexit status %d: %s", line, status, &messages)
			}
		}
	}
	for _, name := range []string{"hints.yaml", "visits.csv", "import.csv", "import.review.csv"} {
		seen.WriteString(readFile(t, name))
	}
	for i, block := range strings.Split(guide, "```") {
		if kind, shown, _ := strings.Cut(block, "\n"); i%2 == 1 && kind != "sh" && !strings.Contains(seen.String(), shown) {
			t.Errorf("the guide shows\n%sbut the commands gave\n%s", shown, &seen)
		}
	}
	if !strings.Contains(seen.String(), "3 notes: pooled F1 100.0") || strings.Contains(readFile(t, "import.csv"), "2024-05-28") {
		t.Errorf("wrong score, or a reading was imported twice:\n%s", &seen)
	}
}
