package formgen

import (
	"fmt"
	"testing"

	"casebook"
	"casebook/fill"
	"casebook/internal/parallel"
	"casebook/internal/shareddata"
	"casebook/metric"
	"casebook/score"
)

// TestPublicItalianTable4 scores both fillers on the official test notes, against this package's own gold.
func TestPublicItalianTable4(t *testing.T) {
	ids, err := ReadIDs(shareddata.Path(t, "data/e3c/train-ids.txt"), "")
	if err != nil {
		t.Fatal(err)
	}
	d := buildShared(t, "e3c/it/layer1", Split{TrainIDs: ids})
	means := map[fill.Engine]float64{}
	for _, engine := range []fill.Engine{fill.Baseline, fill.BuiltIn} {
		var groups []score.Group
		for _, g := range d.Groups {
			groups = append(groups, fillTestNotes(t, g, engine))
		}
		report, err := score.Score(groups, score.Options{Scheme: score.E3C, Bootstrap: metric.Bootstrap{Rounds: 1}})
		if err != nil {
			t.Fatal(err)
		}
		line := fmt.Sprintf("%s, %d notes:", engine, report.Notes)
		for _, s := range report.Sections {
			line += fmt.Sprintf(" %s %.1f %.1f %.1f;", s.Name, 100*s.Precision, 100*s.Recall, 100*s.F1)
		}
		t.Logf("%s micro %.1f, macro %.1f", line, 100*report.SectionMean.F1, 100*report.WeightedSectionMean.F1)
		means[engine] = report.SectionMean.F1
	}
	if means[fill.Baseline] == 0 || means[fill.BuiltIn] <= means[fill.Baseline] {
		t.Errorf("the fillers score %v", means)
	}
}

func fillTestNotes(t *testing.T, g *Group, engine fill.Engine) score.Group {
	filler, err := fill.New(&g.Form, fill.Options{Engine: engine, Analyzer: analyzer})
	if err != nil {
		t.Fatal(err)
	}
	form := g.Form
	form.Items = append([]casebook.Item{}, form.Items...)
	UsePaperSections(&form)
	scored := score.Group{Form: &form}
	var docs []*casebook.Document
	for _, n := range g.Notes {
		if n.Test {
			docs, scored.Gold = append(docs, &n.Document), append(scored.Gold, g.Gold(n).Filled)
		}
	}
	for sheet, err := range filler.Notes(parallel.Values(docs)) {
		if err != nil {
			t.Fatal(err)
		}
		scored.Answers = append(scored.Answers, sheet.Filled)
	}
	return scored
}
