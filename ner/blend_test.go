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
	if got := average(first, second); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}
