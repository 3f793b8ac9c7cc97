package cli

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"casebook/internal/shareddata"
)

// TestAnnotationGuide runs the commands of docs/annotation-guide.md, and plays the annotators in between.
func TestAnnotationGuide(t *testing.T) {
	root := shareddata.Root(t)
	guide := readFile(t, filepath.Join(root, "docs", "annotation-guide.md"))
	t.Chdir(t.TempDir())
	if err := os.CopyFS("examples", os.DirFS(filepath.Join(root, "examples"))); err != nil {
		t.Fatal(err)
	}
	var printed bytes.Buffer
	for line := range strings.Lines(guide) {
		switch words := strings.Fields(line); {
		case strings.HasPrefix(line, "mkdir "):
			if err := os.Mkdir(words[1], 0o700); err != nil {
				t.Fatal(err)
			}
		case strings.HasPrefix(line, "## 5. Annotate"):
			playAnnotators(t, "study/work")
		case strings.HasPrefix(line, "casebook "):
			var messages bytes.Buffer
			if status := Run(words[1:], nil, &printed, &messages); status != exitOK {
				t.Fatalf("%sexit status %d: %s", line, status, &messages)
			}
		}
	}
	forms, _ := filepath.Glob("study/forms/*/gold.jsonl")
	if len(forms) == 0 {
		t.Fatal("no form was built")
	}
	for _, c := range []struct{ name, content, want, unwanted string }{
		{"the reports", printed.String(), `(?s)rejected +[1-9].*newly entered +[1-9].*exact F1 +0\.[1-9]`, `Agreement is undefined`},
		{"the corpus", readFile(t, "study/corpus.jsonl"), `"label":"Medication_dosage"`, `Dvořáčk|Vomáčk|Šimůnk|Pokorníč|Hrubeš|Bednařík|Říhán`},
		{"the fuzzy set", readFile(t, "study/fuzzy.jsonl"), `"label":"Abbreviation"`, `"label":"Medication_dosage"`},
		{"the gold answers", readFile(t, forms[0]), `"evidence"`, `"error"`},
		{"the next round", readFile(t, "study/next.jsonl"), `"confidence":[\d.]+,[^{]*"status":"suggested"`, `"consensus"`},
	} {
		if !regexp.MustCompile(c.want).MatchString(c.content) || regexp.MustCompile(c.unwanted).MatchString(c.content) {
			t.Errorf("%s should match %s and not %s:\n%s", c.name, c.want, c.unwanted, c.content)
		}
	}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// playAnnotators has everyone mark the word "Závěr", and Ben delete each note's first abbreviation.
func playAnnotators(t *testing.T, dir string) {
	files, _ := filepath.Glob(dir + "/*/*.ann")
	for _, file := range files {
		ann := readFile(t, file)
		if before, _, found := strings.Cut(readFile(t, strings.TrimSuffix(file, ".ann")+".txt"), "Závěr"); found {
			start := len([]rune(before))
			ann += fmt.Sprintf("T999\tProcedure %d %d\tZávěr\n", start, start+5)
		}
		if first := regexp.MustCompile(`(T\d+)\tAbbreviation`).FindStringSubmatch(ann); first != nil && filepath.Base(filepath.Dir(file)) == "ben" {
			ann = regexp.MustCompile(`(?m)^.*\b`+first[1]+`\b.*\n`).ReplaceAllString(ann, "")
		}
		if err := os.WriteFile(file, []byte(ann), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}
