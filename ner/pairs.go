package ner

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"unicode"

	"casebook"
	"casebook/internal/parallel"
)

// Pair is a gold document with the spans that a system predicted for it.
type Pair struct {
	Gold      *casebook.Document
	Predicted []casebook.Span
}

// Pairs are a system's results on a corpus.
type Pairs []Pair

// Match pairs each gold document with the predicted one of the same id. A
// document that only one side has is an error, since leaving it out would change the scores unseen.
func Match(gold, predicted []*casebook.Document) (Pairs, error) {
	if err := errors.Join(CheckMerged(gold), CheckMerged(predicted)); err != nil {
		return nil, err
	}
	if len(gold) == 0 {
		return nil, errors.New("there are no gold notes")
	}
	byID := map[string]*casebook.Document{}
	for _, doc := range predicted {
		byID[doc.ID] = doc
	}
	pairs := make(Pairs, len(gold))
	for i, doc := range gold {
		other := byID[doc.ID]
		if other == nil && len(gold) == len(predicted) && sameWords(doc.Text, predicted[i].Text) {
			other = predicted[i] // files that name no documents give ids from their own names
		}
		if other == nil {
			return nil, fmt.Errorf("gold note %s is missing from the predictions; tag the same notes", doc.ID)
		}
		if other.Text != doc.Text && !sameWords(doc.Text, other.Text) {
			return nil, fmt.Errorf("note %s has another text in the predictions than in the gold", doc.ID)
		}
		pairs[i] = Pair{doc, realign(other, doc.Text)}
		delete(byID, other.ID)
	}
	for _, doc := range predicted {
		if byID[doc.ID] != nil {
			return nil, fmt.Errorf("predicted note %s is missing from the gold; tag the same notes", doc.ID)
		}
	}
	return pairs, nil
}

// ink returns the offset of each byte that is not part of white space.
func ink(s string) []int {
	var offsets []int
	for i, r := range s {
		if !unicode.IsSpace(r) && r != '\uFEFF' && r != '\u200B' {
			for j := range len(string(r)) {
				offsets = append(offsets, i+j)
			}
		}
	}
	return offsets
}

func sameWords(a, b string) bool {
	return slices.EqualFunc(ink(a), ink(b), func(i, j int) bool { return i < len(a) && j < len(b) && a[i] == b[j] })
}

// realign moves a document's entities to a text that differs in white space only, as one that went through CoNLL does.
func realign(doc *casebook.Document, target string) []casebook.Span {
	if doc.Text == target {
		return doc.Entities()
	}
	from, to := ink(doc.Text), ink(target)
	move := func(start, end int) [2]int {
		first, last := sort.SearchInts(from, start), sort.SearchInts(from, end)-1
		if first > last {
			return [2]int{}
		}
		return [2]int{to[first], to[last] + 1}
	}
	spans := slices.Clone(doc.Entities())
	for i, span := range spans {
		whole := move(span.Start, span.End)
		spans[i].Start, spans[i].End, spans[i].Fragments = whole[0], whole[1], nil
		for _, f := range span.Fragments {
			spans[i].Fragments = append(spans[i].Fragments, move(f[0], f[1]))
		}
	}
	return spans
}

// Test tags gold documents.
func (m *Model) Test(gold []*casebook.Document) (Pairs, error) {
	return parallel.Collect(parallel.Map(parallel.Values(gold), func(doc *casebook.Document) (Pair, error) {
		spans, err := m.Tag(doc)
		return Pair{doc, spans}, err
	}))
}

// Only returns the pairs with just the spans of some labels, or with all if none is given.
func (pairs Pairs) Only(labels []string) Pairs {
	if len(labels) == 0 {
		return pairs
	}
	other := func(s casebook.Span) bool { return !slices.Contains(labels, s.Label) }
	kept := make(Pairs, len(pairs))
	for i, pair := range pairs {
		gold := *pair.Gold
		gold.Spans = slices.DeleteFunc(slices.Clone(gold.Spans), other)
		kept[i] = Pair{&gold, slices.DeleteFunc(slices.Clone(pair.Predicted), other)}
	}
	return kept
}

// Evaluate counts the pairs in one mode.
func (pairs Pairs) Evaluate(mode Mode) *Evaluation {
	e := &Evaluation{Mode: mode}
	for _, pair := range pairs {
		e.Add(pair.Gold, pair.Gold.Entities(), pair.Predicted)
	}
	return e
}
