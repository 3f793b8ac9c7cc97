package fill_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"casebook/fill"
	"casebook/format"
	"casebook/format/formattest"
	"casebook/internal/parallel"
	"casebook/internal/shareddata"
	"casebook/score"
)

var readNotes = formattest.Notes

// fillGroup fills a form from the notes in a folder, and pairs the answers with its gold.
func fillGroup(t *testing.T, formPath, folder string, engine fill.Engine) (group score.Group) {
	t.Helper()
	var err error
	if group.Form, err = format.ReadForm(formPath); err != nil {
		t.Fatal(err)
	}
	if group.Gold, err = format.ReadAnswers(filepath.Join(folder, "gold.jsonl")); err != nil {
		t.Fatal(err)
	}
	filler, err := fill.New(group.Form, fill.Options{Engine: engine})
	if err != nil {
		t.Fatal(err)
	}
	for sheet, err := range filler.Notes(parallel.Values(readNotes(t, filepath.Join(folder, "notes.jsonl")))) {
		if err != nil {
			t.Fatal(err)
		}
		group.Answers = append(group.Answers, sheet.Filled)
	}
	return group
}

// TestAccuracy prints the figures of docs/accuracy.md, and fails if one falls under its floor.
func TestAccuracy(t *testing.T) {
	var crf []string
	for n := 1; n <= 8; n++ {
		crf = append(crf, fmt.Sprintf("data/e3c-crf/group-%d", n))
	}
	for _, set := range []struct {
		name    string
		folders []string
		scheme  score.Scheme
		floor   float64
	}{
		{"e3c-crf", crf, score.E3C, 0.75},
		{"e3c-results it", []string{"data/e3c-results/it"}, score.Strict, 0.60},
		{"e3c-results es", []string{"data/e3c-results/es"}, score.Strict, 0.60},
		{"emergency", []string{"data/dyspnea"}, score.CL4Health, 0.90},
		{"emergency-blind", []string{"data/dyspnea"}, score.CL4Health, 0.80},
	} {
		t.Run(set.name, func(t *testing.T) {
			for _, engine := range []fill.Engine{fill.BuiltIn, fill.Baseline} {
				var groups []score.Group
				for _, name := range set.folders {
					folder := shareddata.Path(t, name)
					form := filepath.Join(folder, "form.json")
					if set.scheme == score.CL4Health {
						folder = filepath.Join("testdata", set.name)
					}
					groups = append(groups, fillGroup(t, form, folder, engine))
				}
				report, err := score.Score(groups, score.Options{Scheme: set.scheme})
				if err != nil {
					t.Fatal(err)
				}
				t.Logf("%s: %.1f (%.1f to %.1f)", engine, 100*report.Score, 100*report.Interval.Low, 100*report.Interval.High)
				for _, s := range report.Sections {
					t.Logf("  %-10s P %.1f R %.1f F1 %.1f", s.Name, 100*s.Precision, 100*s.Recall, 100*s.F1)
				}
				if engine == fill.BuiltIn && report.Score < set.floor {
					t.Errorf("want at least %.0f", 100*set.floor)
				}
			}
		})
	}
}

func TestEveryItemOfTheDyspneaFormIsUnderstood(t *testing.T) {
	filler, err := fill.New(dyspneaForm(t), fill.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, language := range []string{"en", "it"} {
		items, err := filler.Check(language)
		if err != nil {
			t.Fatal(err)
		}
		for _, item := range items {
			if !item.Understood {
				t.Errorf("%s, for notes in %s: unknown words %q", item.Item, language, item.Unknown)
			}
		}
	}
}
