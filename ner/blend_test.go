package ner

import (
	"reflect"
	"testing"

	"casebook"
)

func TestAverageKeepsTheLikelierBounds(t *testing.T) {
	span := func(label string, start, end int, confidence float64) casebook.Span {
		return casebook.Span{Label: label, Start: start, End: end, Confidence: confidence}
	}
	first := []casebook.Span{span("A", 0, 5, 0.9), span("A", 10, 15, 0.6), span("A", 30, 40, 0.8), span("A", 32, 34, 0.7)}
	second := []casebook.Span{span("A", 0, 5, 0.5), span("A", 10, 20, 0.8), span("B", 12, 14, 0.2)}
	want := []casebook.Span{span("A", 0, 5, 0.7), span("A", 10, 20, 0.4), span("B", 12, 14, 0.1), span("A", 30, 40, 0.4), span("A", 32, 34, 0.35)}
	if got := average(first, second, 50); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestTheBetterTaggerGetsTheGreaterShare(t *testing.T) {
	var gold, right, wrong []casebook.Span
	for i := range 36 {
		span := casebook.Span{Label: "A", Start: 2 * i, End: 2*i + 1, Confidence: 1}
		if i%2 == 0 {
			gold, right = append(gold, span), append(right, span)
		} else {
			wrong = append(wrong, span)
		}
	}
	examples := []Example{{Doc: &casebook.Document{Spans: gold}}}
	for _, c := range []struct {
		light, heavy []casebook.Span
		tested       bool
		want         percent
	}{{right, wrong, true, 5}, {wrong, right, true, 95}, {right, right, true, 50}, {right, wrong, false, 50}} {
		heavy := &Learned{HeldOut: [][]casebook.Span{c.heavy}, Tested: []bool{c.tested}}
		if got := fitShare(examples, [][]casebook.Span{c.light}, heavy); got != c.want {
			t.Errorf("the encoder gets %d%%, want %d%%", got, c.want)
		}
	}
	if got := average(right[:1], wrong[:1], 5); got[0].Confidence != 0.95 || got[1].Confidence != 0.05 {
		t.Errorf("got %v", got)
	}
}
