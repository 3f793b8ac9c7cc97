package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"casebook/internal/shareddata"
)

func readAll(t *testing.T, pattern string) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(shareddata.Root(t), pattern))
	files := map[string]string{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files[filepath.Base(path)] = string(data)
	}
	return files
}

func TestEveryPageOfFiguresHasAPart(t *testing.T) {
	pages, heading := readAll(t, "docs/*.md"), regexp.MustCompile(`(?m)^#+ Accuracy$`)
	for name, page := range pages {
		if heading.MatchString(page) && !slices.ContainsFunc(parts, func(p part) bool { return p.page == name }) {
			t.Errorf("nothing reproduces the figures of %s", name)
		}
	}
	for _, p := range parts {
		if pages[p.page] == "" {
			t.Errorf("there is no page %s", p.page)
		}
	}
}

// go test passes if its pattern matches nothing, so a renamed test would go unnoticed.
func TestThePartsNameTestsThatExist(t *testing.T) {
	command := regexp.MustCompile(`go test (?:-v )?((?:\./\S+ )+)(?:-run '\^\$' -bench|-run) '?([\w|]+)`)
	for _, p := range parts {
		found := command.FindAllStringSubmatch(p.script, -1)
		if len(found) != strings.Count(p.script, "go test") {
			t.Errorf("cannot read the commands of %s", p.what)
		}
		for _, words := range found {
			sources := ""
			for folder := range strings.FieldsSeq(words[1]) {
				for _, source := range readAll(t, folder+"/*_test.go") {
					sources += source
				}
			}
			for name := range strings.SplitSeq(words[2], "|") {
				if !strings.Contains(sources, "func "+name) && !strings.Contains(sources, "func Benchmark"+name) {
					t.Errorf("%s has no %s", words[1], name)
				}
			}
		}
	}
}

func TestAScriptPrintsItsFiguresAndItsFailure(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		shareddata.Missing(t, "bash")
	}
	var out strings.Builder
	err := shell{root: t.TempDir(), dir: t.TempDir()}.run(`printf '=== RUN   TestA\n    a_test.go:3: F1 80.1\n--- PASS: TestA\nPASS\n'; false | cat; echo later`, &out)
	if want := "A\n    F1 80.1\n"; err == nil || out.String() != want {
		t.Errorf("got %q, %v; want %q and an error", &out, err, want)
	}
}
