package metric

import (
	"math"
	"slices"
	"testing"
)

func TestMeasures(t *testing.T) {
	if got, want := (Counts{TP: 3, FP: 1, FN: 5}).Scores(), (Scores{3, 1, 5, 0.75, 0.375, 0.5}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := (Counts{}).Scores(); got != (Scores{}) {
		t.Errorf("no counts give %v", got)
	}
	if got := MeanF1([]Counts{{TP: 1}, {}, {FN: 4}}); got != 0.5 {
		t.Errorf("the mean is %v, want 0.5", got)
	}
}

// coins returns units whose pooled F1 is the share of hits.
func coins(hits, misses int) []Counts {
	return append(slices.Repeat([]Counts{{TP: 1}}, hits), slices.Repeat([]Counts{{FP: 1, FN: 1}}, misses)...)
}

func TestIntervalAgreesWithTheBinomial(t *testing.T) {
	units := coins(280, 120)
	got, margin := Bootstrap{Seed: 1}.F1(units), 1.96*math.Sqrt(0.7*0.3/400)
	if math.Abs(got.Low-(0.7-margin)) > 0.008 || math.Abs(got.High-(0.7+margin)) > 0.008 {
		t.Errorf("got %v, want 0.7 ± %.3f", got, margin)
	}
	if again := (Bootstrap{Seed: 1}).F1(units); again != got {
		t.Errorf("the same seed gives %v and %v", got, again)
	}
}

func TestEmptySamplesDoNotCountAsZero(t *testing.T) {
	if got := (Bootstrap{}).F1([]Counts{{TP: 1}, {}, {}}); got != (Interval{1, 1}) {
		t.Errorf("got %v", got)
	}
	if got := (Bootstrap{}).F1(nil); got != (Interval{}) {
		t.Errorf("no units give %v", got)
	}
}

func TestComparisonIsPaired(t *testing.T) {
	// The two intervals overlap, but the first system is never worse on a unit.
	better, worse := coins(60, 40), coins(52, 48)
	if got := (Bootstrap{}).CompareF1(better, worse); math.Abs(got.Difference-0.08) > 1e-9 || got.Interval.Low <= 0 || got.P > 0.01 {
		t.Errorf("got %+v", got)
	}
	if got := (Bootstrap{}).CompareF1(better, better); got != (Comparison{P: 1}) {
		t.Errorf("a system against itself gives %+v", got)
	}
}
