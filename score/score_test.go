package score

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"casebook"
	"casebook/format"
	"casebook/internal/shareddata"
	"casebook/metric"
)

var form = &casebook.Form{ID: "f", Items: []casebook.Item{
	{ID: "dx", Section: "diagnosis", Type: casebook.Diagnosis},
	{ID: "hx", Section: "history", Type: casebook.YesNo, Codes: map[string]string{"yes": "1", "no": "0"}},
	{ID: "lab", Section: "exam", Type: casebook.Result},
	{ID: "n", Section: "exam", Type: casebook.Number},
	{ID: "hr", Section: "exam", Type: casebook.Choice, Options: []casebook.Option{{Code: "1", Label: "slow"}, {Code: "2", Label: "fast"}}},
}}

// filled makes a line from cells written as "item=value|value".
func filled(id string, cells ...string) casebook.Filled {
	f := casebook.Filled{ID: id}
	for _, cell := range cells {
		if item, values, found := strings.Cut(cell, "="); found {
			f.Answers = append(f.Answers, casebook.Answer{Item: item, Values: strings.Split(values, "|")})
		}
	}
	return f
}

func lines(all ...casebook.Filled) []casebook.Filled { return all }

func mustScore(t *testing.T, options Options, groups ...Group) *Report {
	t.Helper()
	report, err := Score(groups, options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func near(t *testing.T, name string, got, want float64) {
	t.Helper()
	if math.Abs(got-want) > 1e-9 {
		t.Errorf("%s is %v, want %v", name, got, want)
	}
}

func TestOneCell(t *testing.T) {
	none, hit, extra, miss, both := metric.Counts{}, metric.Counts{TP: 1}, metric.Counts{FP: 1}, metric.Counts{FN: 1}, metric.Counts{FP: 1, FN: 1}
	for _, c := range []struct {
		gold, answer string
		strict, e3c  metric.Counts
	}{
		{"", "", none, none},
		{"dx=yes", "dx=Yes.", hit, hit},
		{"dx=yes", "dx=no", both, miss},
		{"", "dx=no", extra, none},
		{"dx=no", "dx=no", hit, none},
		{"", "dx=perhaps", extra, extra},
		{"hx=0", "hx=no", hit, hit},
		{"hx=yes", "hx=no", both, extra},
		{"hx=no", "", miss, miss},
		{"lab=9 g/dl|normal", "lab=normal.|9  g/dl", hit, hit},
		{"lab=9 g/dl|normal", "lab=normal", both, miss},
		{"lab=normal|normal", "lab=normal", both, miss},
		{"lab=normal", "lab=9 g/dl|normal", both, extra},
		{"lab=9 g/dl", "lab=9", both, extra},
		{"lab=+++", "lab=++", both, extra},
		{"lab=50%", "lab=50", both, extra},
		{"lab=zvýšený", "lab=zvy\u0301s\u030ceny\u0301", hit, hit},
		{"", "lab=not available, as no test was done", extra, none},
		{"n=9.10", "n=9.1", hit, hit},
		{"n=-2.5", "n=2.5", both, extra},
		{"hr=Fast", "hr=2", hit, hit},
	} {
		for scheme, want := range map[Scheme]metric.Counts{Strict: c.strict, E3C: c.e3c} {
			report := mustScore(t, Options{Scheme: scheme}, Group{form, lines(filled("a", c.gold)), lines(filled("a", c.answer))})
			if report.Pooled.Scores != want.Scores() || (len(report.Errors) == 1) != (want.FP+want.FN > 0) {
				t.Errorf("%s: %q for %q gives %+v and %d errors, want %+v", scheme, c.answer, c.gold, report.Pooled.Scores, len(report.Errors), want)
			}
		}
	}
}

func TestFullHistory(t *testing.T) {
	gold, answer := filled("a", "hx=yes"), filled("a", "hx=yes")
	gold.Answers[0].Attrs = casebook.Attrs{"modality": "actual", "permanence": "finite"}
	answer.Answers[0].Attrs = casebook.Attrs{"modality": "hedged", "permanence": "finite"}
	near(t, "simple", mustScore(t, Options{Scheme: E3C}, Group{form, lines(gold), lines(answer)}).Score, 1)
	near(t, "full", mustScore(t, Options{Scheme: E3C, FullHistory: true}, Group{form, lines(gold), lines(answer)}).Score, 0)
	near(t, "full and right", mustScore(t, Options{Scheme: E3C, FullHistory: true}, Group{form, lines(gold), lines(gold)}).Score, 1)
}

func TestMeansOverPooledGroups(t *testing.T) {
	other := &casebook.Form{ID: "g", Items: []casebook.Item{{ID: "x", Section: "history", Type: casebook.YesNo}}}
	report := mustScore(t, Options{Scheme: E3C},
		Group{other, lines(filled("a", "x=yes")), lines(filled("a"))},
		Group{form, lines(filled("a", "dx=yes", "hx=no", "lab=1")), lines(filled("a", "dx=yes", "hx=no", "lab=2"))})
	near(t, "the score", report.Score, (1+2.0/3+0)/3)
	near(t, "the weighted mean", report.WeightedSectionMean.F1, (1*1+2*2.0/3+3*0)/6)
	near(t, "the pooled F1", report.Pooled.F1, 2.0/3)
	near(t, "the mean of items", report.ItemMean, 0.5)
}

func TestCL4Health(t *testing.T) {
	report := mustScore(t, Options{Scheme: CL4Health}, Group{form,
		lines(filled("a", "dx=yes", "hx=yes", "hr=2"), filled("b")),
		lines(filled("a", "dx=yes", "n=2", "hr=2"), filled("b", "lab=unknown"))})
	// In a, the classes are yes (2/3), unknown (1/2), the number 2 (0) and fast (1). In b there is only unknown.
	near(t, "the score", report.Score, ((2.0/3+0.5+0+1)/4+1)/2)
}

func TestNotesThatDoNotPairUp(t *testing.T) {
	report := mustScore(t, Options{}, Group{form,
		lines(filled("right", "hx=yes"), filled("failed", "hx=yes"), filled("missing", "hx=yes")),
		lines(filled("extra", "hx=yes"), casebook.Filled{ID: "failed", Error: "broken"}, filled("right", "hx=yes"))})
	if got := slices.Concat(report.Failed, report.Missing, report.WithoutGold); !slices.Equal(got, []string{"failed", "missing", "extra"}) {
		t.Errorf("got %v", got)
	}
	if want := (metric.Counts{TP: 1, FN: 1}).Scores(); report.Pooled.Scores != want {
		t.Errorf("got %+v, want %+v", report.Pooled.Scores, want)
	}
}

func TestRefusals(t *testing.T) {
	for want, answers := range map[string][]casebook.Filled{
		"comes twice in the answers": lines(filled("a"), filled("a")),
		"which the form lacks":       lines(filled("a", "rash=yes")),
		"use the same ids":           lines(filled("b")),
	} {
		if _, err := Score([]Group{{form, lines(filled("a")), answers}}, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}

func TestPublicGoldAgreesWithItself(t *testing.T) {
	folders, _ := filepath.Glob(filepath.Join(shareddata.Path(t, "data/e3c-crf"), "group-*"))
	var groups []Group
	for _, folder := range folders {
		form, err := format.ReadForm(filepath.Join(folder, "form.json"))
		if err != nil {
			t.Fatal(err)
		}
		gold, err := format.ReadAnswers(filepath.Join(folder, "gold.jsonl"))
		if err != nil {
			t.Fatal(err)
		}
		groups = append(groups, Group{form, gold, gold})
	}
	if r := mustScore(t, Options{Scheme: E3C}, groups...); r.Score != 1 || r.Notes != 36 || r.Pooled.TP != 350 || len(r.Sections) != 3 {
		t.Errorf("score %v over %d notes, %d cells and %d sections", r.Score, r.Notes, r.Pooled.TP, len(r.Sections))
	}
}
