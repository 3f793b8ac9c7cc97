package formgen

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"casebook"
	"casebook/format"
	"casebook/internal/parallel"
	"casebook/internal/shareddata"
	"casebook/text"
)

// The tests of this file log the figures of docs/form-datasets.md: go test -v ./formgen -run Public.

func buildShared(t testing.TB, corpus string, split Split) *Dataset {
	t.Helper()
	docs := format.ReadDocuments([]string{shareddata.Path(t, "data/"+corpus)}, format.ReadOptions{})
	d, err := Build(analyzer.WithLanguages(docs, ""), Options{Analyzer: analyzer, Split: split, Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestPublicCorporaWithoutTuning(t *testing.T) {
	for _, corpus := range []string{"e3c/it/layer1", "e3c/es/layer1", "maccrobat"} {
		d := buildShared(t, corpus, Split{TestShare: 0.5})
		s := d.Summarize()
		placed, filled := 1-float64(s.Unassigned)/float64(s.Notes), s.Total.Both().Share()
		t.Logf("%s: %d notes, %d groups, %d unassigned, %.1f%% of cells filled, modularity %.2f", corpus, s.Notes, len(s.Groups), s.Unassigned, 100*filled, s.Thresholds.Modularity)
		if len(s.Groups) < 5 || len(s.Groups) > 12 || placed < 0.8 || filled < 0.08 || filled > 0.25 {
			t.Errorf("%s is out of bounds", corpus)
		}
		answers := 0
		for _, g := range d.Groups {
			if err := g.Form.Validate(); err != nil {
				t.Error(err)
			}
			if corpus == "maccrobat" && !slices.ContainsFunc(g.Form.Items, func(item casebook.Item) bool { return item.Section == "treatment" }) {
				t.Errorf("%s has no treatment section", g.Form.ID)
			}
			for _, n := range g.Notes {
				for _, a := range g.Gold(n).Answers {
					if answers++; len(a.Evidence) == 0 || len(a.Values) == 0 {
						t.Errorf("%s of %s lacks a value or evidence", a.Item, n.ID)
					}
				}
			}
		}
		if answers != s.Total.Both().Filled {
			t.Errorf("the summary counts %d answers and the gold has %d", s.Total.Both().Filled, answers)
		}
	}
}

// papersNote is what Ferrazzi et al. published for one English note.
type papersNote struct {
	group              string
	diagnoses, results []string
}

func papersNotes(t *testing.T) map[string]papersNote {
	const noDiagnosis = "nessuna diagnosi"
	folders, err := GroupFolders(shareddata.Path(t, "data/e3c-crf"))
	if err != nil {
		t.Fatal(err)
	}
	notes := map[string]papersNote{}
	for _, folder := range folders {
		form, err := format.ReadForm(filepath.Join(folder, FormFile))
		if err != nil {
			t.Fatal(err)
		}
		gold, err := format.ReadAnswers(filepath.Join(folder, GoldFile))
		if err != nil {
			t.Fatal(err)
		}
		for _, filled := range gold {
			note := papersNote{group: form.ID}
			for _, a := range filled.Answers {
				switch item := form.Items[slices.IndexFunc(form.Items, func(item casebook.Item) bool { return item.ID == a.Item })]; {
				case item.Type == casebook.Result:
					note.results = append(note.results, a.Values...)
				case item.Type == casebook.Diagnosis && item.Label != noDiagnosis:
					note.diagnoses = append(note.diagnoses, item.Label)
				}
			}
			notes[filled.ID] = note
		}
	}
	return notes
}

func plain(s string) string {
	return strings.Trim(strings.Join(strings.Fields(text.Fold(s)), " "), " .,;")
}

// agree reports whether both give no diagnosis, or one's words for one hold the other's.
func agree(ours, theirs []string) bool {
	for _, a := range ours {
		for _, b := range theirs {
			if strings.Contains(plain(a), plain(b)) || strings.Contains(plain(b), plain(a)) {
				return true
			}
		}
	}
	return len(ours)+len(theirs) == 0
}

func TestPublicEnglishNotesAgainstThePaper(t *testing.T) {
	papers, d := papersNotes(t), buildShared(t, "e3c/en/layer1", Split{TestShare: 0.5})
	agreed, diagnoses, values, found := 0, 0, 0, 0
	var ourGroups, theirGroups []string
	for _, n := range d.Notes {
		paper, published := papers[n.ID]
		if !published {
			continue
		}
		final, _ := d.Diagnoses(n)
		if diagnoses += len(final); agree(final, paper.diagnoses) {
			agreed++
		} else {
			t.Logf("%s: %q, the paper has %q", n.ID, final, paper.diagnoses)
		}
		group, results := "outlier "+n.ID, map[string]bool{}
		if n.Group != nil {
			group = n.Group.Form.ID
			for _, a := range n.Group.Gold(n).Answers {
				for _, value := range a.Values {
					results[plain(value)] = true
				}
			}
		}
		ourGroups, theirGroups = append(ourGroups, group), append(theirGroups, paper.group)
		for _, value := range paper.results {
			if values++; results[plain(value)] {
				found++
			}
		}
	}
	notes := len(ourGroups)
	t.Logf("diagnosis agrees on %d of %d notes, %.2f a note; %d of %d exam values; adjusted Rand index %.2f",
		agreed, notes, float64(diagnoses)/float64(notes), found, values, adjustedRand(ourGroups, theirGroups))
	if notes != len(papers) || 4*agreed < 3*notes || diagnoses > 2*notes || 100*found < 95*values {
		t.Error("that is below what the method must reach")
	}
}

// adjustedRand is the index of Hubert and Arabie (1985).
func adjustedRand(a, b []string) float64 {
	var both, inA, inB, pairs float64
	for i := range a {
		for j := range i {
			if pairs++; a[i] == a[j] {
				inA++
			}
			if b[i] == b[j] {
				if inB++; a[i] == a[j] {
					both++
				}
			}
		}
	}
	expected := inA * inB / pairs
	return (both - expected) / ((inA+inB)/2 - expected)
}

func TestAdjustedRand(t *testing.T) {
	if got := adjustedRand([]string{"a", "a", "b", "c"}, []string{"x", "x", "y", "y"}); got < 0.571 || got > 0.572 {
		t.Errorf("got %g, want 4/7", got)
	}
}

func BenchmarkBuildItalianE3C(b *testing.B) {
	docs, err := parallel.Collect(format.ReadDocuments([]string{shareddata.Path(b, "data/e3c/it/layer1")}, format.ReadOptions{}))
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		build(b, Options{}, docs...)
	}
}
