package vocab

import (
	"io/fs"
	"math"
	"slices"
	"strings"
	"testing"
)

var lexiconLanguages = []string{"en", "it", "es", "fr", "de", "cs"}

type lexiconRow struct {
	file, id string
	parents  []string
	facts    []fact
}

// lexiconRows reads the files as written, because the builder forgives what
// these tests look for: it merges repeated ids and drops broken links.
func lexiconRows(t *testing.T) (rows []lexiconRow) {
	t.Helper()
	names, _ := fs.Glob(lexiconFiles, "lexicon/*.tsv")
	for _, name := range names {
		content, err := lexiconFiles.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(content)) {
			cells := strings.Split(line, "\t")
			if strings.TrimSpace(line) == "" || line[0] == '#' || cells[0] == "id" {
				continue
			}
			if len(cells) != 5+len(lexiconLanguages) || cells[1] == "" || cells[4] == "" {
				t.Fatalf("%s: %s needs every column, a kind and an English term", name, cells[0])
			}
			facts := slices.Collect(splitFacts(cells[3]))
			rows = append(rows, lexiconRow{name, cells[0], strings.Fields(strings.ReplaceAll(cells[2], ",", " ")), facts})
		}
	}
	return rows
}

func TestLexiconDefinesEachIDOnce(t *testing.T) {
	files := map[string]string{}
	for _, row := range lexiconRows(t) {
		if other, taken := files[row.id]; taken {
			t.Errorf("%s is in both %s and %s", row.id, other, row.file)
		}
		files[row.id] = row.file
	}
}

func TestLexiconReferencesResolve(t *testing.T) {
	wantedKinds := map[string][]Kind{
		"site": {Site}, "covers": {Site}, "low": {Test}, "normal": {Test}, "high": {Test},
		"implies": {Finding, Disease, Device}, "absent": nil, "denies": nil, "several": nil,
	}
	for _, row := range lexiconRows(t) {
		for _, parent := range row.parents {
			if BuiltIn().Concept(parent) == nil {
				t.Errorf("%s: unknown parent %s", row.id, parent)
			}
		}
		for _, f := range row.facts {
			kinds, refers := wantedKinds[f.name]
			id, _, _ := strings.Cut(f.value, ":")
			if c := BuiltIn().Concept(id); refers && (c == nil || kinds != nil && !slices.Contains(kinds, c.Kind)) {
				t.Errorf("%s: %s=%s is unknown or of the wrong kind", row.id, f.name, id)
			}
		}
	}
}

func TestLexiconHasNoCycle(t *testing.T) {
	for _, row := range lexiconRows(t) {
		c := BuiltIn().Concept(row.id)
		for _, id := range row.parents {
			if parent := BuiltIn().Concept(id); parent != nil && !slices.Contains(c.Parents, parent) {
				t.Errorf("the link from %s to %s closes a cycle", row.id, id)
			}
		}
	}
}

func TestLexiconIsBroad(t *testing.T) {
	v := BuiltIn()
	languages := make([]int, len(v.Concepts()))
	for n, lang := range lexiconLanguages {
		for term := range v.Terms(lang) {
			if languages[term.Index] == n {
				languages[term.Index]++
			}
		}
	}
	inAll := len(slices.DeleteFunc(languages, func(n int) bool { return n < len(lexiconLanguages) }))
	t.Logf("%d concepts, %d with terms in every language", len(v.Concepts()), inAll)
	if len(v.Concepts()) < 2500 || inAll < 1000 {
		t.Error("want at least 2,500 and 1,000")
	}
}

func TestReferenceRangesLieWithinLimits(t *testing.T) {
	for _, c := range BuiltIn().Concepts() {
		if c.Scale == nil {
			continue
		}
		reference, limits := c.Scale.Reference, c.Scale.Limits
		outside := func(end float64) bool { return !math.IsInf(end, 0) && limits.Level(end) != Normal }
		if reference.Min > reference.Max || limits.Min >= limits.Max || outside(reference.Min) || outside(reference.Max) {
			t.Errorf("%s: range %v, limits %v", c.ID, reference, limits)
		}
	}
}

func TestNormalStatesAreNoDisorders(t *testing.T) {
	disorder := BuiltIn().Concept("disorder")
	for _, c := range BuiltIn().Concepts() {
		if c.IsA(disorder) && slices.ContainsFunc(c.Readings, func(r Reading) bool { return r.Level == Normal }) {
			t.Errorf("%s is a normal state under disorder", c.ID)
		}
	}
}

func TestDifferentThingsAreNotSynonyms(t *testing.T) {
	for _, pair := range [][2]string{
		{"hbeag", "hbsag"}, {"igm", "igg"}, {"c-anca", "p-anca"}, {"direct-bilirubin", "bilirubin"},
		{"erlotinib", "sunitinib"}, {"osteochondroma", "osteoma"}, {"leukemia", "mass"},
	} {
		a, b := BuiltIn().Concept(pair[0]), BuiltIn().Concept(pair[1])
		if a == nil || b == nil || a.IsA(b) {
			t.Errorf("%s and %s must both exist, and the first must not answer for the second", pair[0], pair[1])
		}
	}
}
