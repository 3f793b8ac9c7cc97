package ner_test

import (
	"encoding/json"
	"encoding/xml"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"casebook"
	"casebook/format/conll"
	"casebook/internal/parallel"
	"casebook/ner"
)

func fromTags(t *testing.T, sentences []string) []*casebook.Document {
	t.Helper()
	var file strings.Builder
	for _, sentence := range sentences {
		for tag := range strings.FieldsSeq(sentence) {
			file.WriteString("word " + tag + "\n")
		}
		file.WriteString("\n")
	}
	return must(parallel.Collect(conll.Read("tags", strings.NewReader(file.String()))))(t)
}

func TestStrictScoresEqualSeqeval(t *testing.T) {
	for line := range strings.Lines(string(must(os.ReadFile("testdata/seqeval.jsonl"))(t))) {
		var recorded struct {
			Gold, Predicted []string
			Scores          map[string][3]float64
		}
		if err := json.Unmarshal([]byte(line), &recorded); err != nil {
			t.Fatal(err)
		}
		s := must(ner.Match(fromTags(t, recorded.Gold), fromTags(t, recorded.Predicted)))(t).Evaluate(ner.Strict).Scores()
		got := map[string][3]float64{
			"micro avg":    {s.Micro.Precision, s.Micro.Recall, s.Micro.F1},
			"macro avg":    {s.Macro.Precision, s.Macro.Recall, s.Macro.F1},
			"weighted avg": {s.Weighted.Precision, s.Weighted.Recall, s.Weighted.F1},
		}
		for label, scores := range s.Labels {
			got[label] = [3]float64{scores.Precision, scores.Recall, scores.F1}
		}
		if len(got) != len(recorded.Scores) {
			t.Errorf("got the rows %v, want %v", got, recorded.Scores)
		}
		for name, want := range recorded.Scores {
			for i := range want {
				if math.Abs(got[name][i]-want[i]) > 1e-8 {
					t.Errorf("%s of %q against %q: got %v, want %v", name, recorded.Predicted, recorded.Gold, got[name], want)
				}
			}
		}
	}
}

func largestMatching(gold, predicted []casebook.Span) int {
	if len(gold) == 0 {
		return 0
	}
	best := largestMatching(gold[1:], predicted)
	for i, p := range predicted {
		if p.Start < gold[0].End && gold[0].Start < p.End {
			best = max(best, 1+largestMatching(gold[1:], slices.Delete(slices.Clone(predicted), i, i+1)))
		}
	}
	return best
}

func TestOverlapFindsTheLargestMatching(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	spans := func() (spans []casebook.Span) {
		for _, start := range random.Perm(14)[:random.IntN(6)] {
			spans = append(spans, casebook.Span{Label: "X", Start: start, End: start + 1 + random.IntN(6)})
		}
		return spans
	}
	for range 500 {
		gold, predicted, e := spans(), spans(), ner.Evaluation{Mode: ner.Overlap}
		e.Add(&casebook.Document{}, gold, predicted)
		if got, want := e.Scores().Micro.TP, largestMatching(gold, predicted); got != want {
			t.Fatalf("%v against %v: %d hits, want %d", predicted, gold, got, want)
		}
	}
}

func TestFragmentsDuplicatesAndRejectedSpans(t *testing.T) {
	gold := &casebook.Document{Text: "left and right arm", Spans: []casebook.Span{
		{Label: "Site", Start: 0, End: 18, Fragments: [][2]int{{0, 4}, {15, 18}}},
		{Label: "Site", Start: 9, End: 18}, {Label: "Site", Start: 9, End: 18},
		{Label: "Site", Start: 5, End: 8, Provenance: casebook.Provenance{Status: casebook.Rejected}},
	}}
	pairs := ner.Pairs{{Gold: gold, Predicted: []casebook.Span{{Label: "Site", Start: 0, End: 18}, {Label: "Site", Start: 9, End: 18}}}}
	for mode, want := range map[ner.Mode][3]int{ner.Strict: {1, 1, 1}, ner.Overlap: {2, 0, 0}, ner.Token: {3, 1, 0}} {
		if m := pairs.Evaluate(mode).Scores().Micro; [3]int{m.TP, m.FP, m.FN} != want {
			t.Errorf("%s: got %+v, want %v", mode, m, want)
		}
	}
}

func TestConfusion(t *testing.T) {
	gold := &casebook.Document{Text: "Hb low on iron", Spans: []casebook.Span{
		{Label: "Abbr", Start: 0, End: 2}, {Label: "Lab<", Start: 0, End: 2}, {Label: "Lab<", Start: 10, End: 14},
	}}
	c := ner.Pairs{{Gold: gold, Predicted: []casebook.Span{{Label: "Abbr", Start: 0, End: 6}, {Label: "Lab<", Start: 10, End: 14}}}}.Confusion()
	want := [][]float64{{1, 0, 0}, {0, 0.5, 0.5}, {0.5, 0, 0.5}}
	if !slices.Equal(c.Labels, []string{"Abbr", "Lab<", "O"}) || !slices.EqualFunc(c.Shares, want, slices.Equal) {
		t.Errorf("got %+v, want the shares %v", c, want)
	}
	if err := xml.Unmarshal(c.SVG(), new(struct{})); err != nil {
		t.Errorf("the picture is not well formed: %v", err)
	}
}
