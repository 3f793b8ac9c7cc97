package cli

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"casebook/internal/shareddata"
)

// guides has, by page, what the reader does between commands and what must hold at the end. A guide needs no entry to be run.
var guides = map[string]struct {
	byHand map[string]func(*reader)
	check  func(*reader)
}{
	"README.md": {byHand: map[string]func(*reader){
		// A terminal gets the table unasked, and a test has none.
		"Casebook": func(r *reader) { r.run("casebook fill examples/form.yaml examples/notes --to table", false) },
	}},
	"docs/redcap-guide.md": {check: func(r *reader) { r.expect("import.csv", "2024-06-10", "2024-05-28") }},
	"docs/annotation-guide.md": {map[string]func(*reader){"5. Annotate": playAnnotators}, func(r *reader) {
		if !regexp.MustCompile(`(?s)rejected +[1-9].*newly entered +[1-9].*exact F1 +0\.[1-9]`).MatchString(r.printed.String()) {
			r.Errorf("the reports miss the annotators' work:\n%s", &r.printed)
		}
		r.expect("study/corpus.jsonl", `"label":"Medication_dosage"`, `Dvořáčk|Vomáčk|Šimůnk|Pokorníč|Hrubeš|Bednařík|Říhán`)
		r.expect("study/fuzzy.jsonl", `"label":"Abbreviation"`, `"label":"Medication_dosage"`)
		r.expect("study/forms/group-1/gold.jsonl", `"evidence"`, `"error"`)
		r.expect("study/next.jsonl", `"confidence":[\d.]+,[^{]*"status":"suggested"`, `"consensus"`)
	}},
	"docs/dataset-guide.md": {map[string]func(*reader){"4. Build again": func(r *reader) {
		r.write("revisions.yaml", strings.ReplaceAll(r.file("revisions.yaml"), "status: proposed", "status: accepted"))
	}}, func(r *reader) {
		r.expect("dataset/group-1/form.json", `"label": "C-reactive protein"`, `"label": "CRP"`)
	}},
	"docs/tagger-guide.md":   {check: func(r *reader) { r.expect("tagged.jsonl", `"label":"Drug"[^}]*"by":"tagger"`, `"relations"`) }},
	"docs/language-guide.md": {check: func(r *reader) { r.expect("clean.jsonl", "Nega dor", "Teixeira|Albertina") }},
}

func TestGuides(t *testing.T) {
	pages, _ := fs.Glob(os.DirFS(shareddata.Root(t)), "docs/*-guide.md")
	if pages = append(pages, "README.md"); len(pages) < len(guides) {
		t.Fatalf("found only %v", pages)
	}
	for _, name := range pages {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if r := follow(t, name, guides[name].byHand); guides[name].check != nil {
				guides[name].check(r)
			}
		})
	}
}

// playAnnotators has everyone mark the word "Závěr", and Ben delete each note's first abbreviation.
func playAnnotators(r *reader) {
	files, _ := fs.Glob(os.DirFS(r.dir), "study/work/*/*.ann")
	for _, file := range files {
		ann := r.file(file)
		if before, _, found := strings.Cut(r.file(strings.TrimSuffix(file, ".ann")+".txt"), "Závěr"); found {
			start := len([]rune(before))
			ann += fmt.Sprintf("T999\tProcedure %d %d\tZávěr\n", start, start+5)
		}
		if first := regexp.MustCompile(`(T\d+)\tAbbreviation`).FindStringSubmatch(ann); first != nil && filepath.Base(filepath.Dir(file)) == "ben" {
			ann = regexp.MustCompile(`(?m)^.*\b`+first[1]+`\b.*\n`).ReplaceAllString(ann, "")
		}
		r.write(file, ann)
	}
}
