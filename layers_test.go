package casebook

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// layers is the architecture: a package may import only those that follow it.
// A package that is not listed stands with the nearest listed folder above it.
var layers = []string{
	"bench", "tools", "cmd", "internal/cli", "internal/web", // entry
	"internal/jobs", "internal/project", // state
	"formgen", "augment", "fill", "deid", "preannotate", "agree", "sample", "score", "stats", // tasks
	"ner", "ner/linear", "extract", // reading text
	"encoder", "llm", "vocab", "format", "lang", "metric", "text", // parts
	".",        // vocabulary
	"internal", // small utilities that know nothing of the domain
}

// rank is a folder's place in layers, or -1.
func rank(folder string) int {
	for {
		for i, layer := range layers {
			if layer == folder {
				return i
			}
		}
		if folder = path.Dir(folder); folder == "." {
			return -1
		}
	}
}

func TestImportsPointDown(t *testing.T) {
	imports := 0
	err := filepath.WalkDir(".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name() == "testdata" || entry.Name()[0] == '.'):
			return filepath.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		from := rank(filepath.ToSlash(filepath.Dir(name)))
		if from < 0 {
			t.Errorf("%s is in no layer; add its package to the list in this file", name)
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if module, folder, _ := strings.Cut(imported, "/"); module == "casebook" {
				if imports++; rank(path.Clean(folder)) < from {
					t.Errorf("%s imports %s, which lies above it", name, imported)
				}
			}
		}
		return nil
	})
	if err != nil || imports == 0 {
		t.Fatalf("checked %d imports: %v", imports, err)
	}
}
