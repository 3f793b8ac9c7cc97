package vocab

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"casebook/internal/flat"
)

// AnyLanguage is the language of terms that are the same everywhere.
const AnyLanguage = "any"

const (
	termSeparator = ";"
	weakMark      = "~"
)

// Term is one way of writing a concept.
type Term struct {
	Text string
	// Weak terms are also ordinary words or are ambiguous, and need support from their context.
	Weak bool
	// Index is the concept's.
	Index      int32
	vocabulary *Vocabulary
}

// Concept returns what the term means. Calling it for every term of a large vocabulary is costly.
func (t Term) Concept() *Concept { return t.vocabulary.At(t.Index) }

// Kind returns the concept's kind, at no cost.
func (t Term) Kind() Kind { return t.vocabulary.KindAt(t.Index) }

// HasScale reports, at no cost, whether the concept is a quantitative test.
func (t Term) HasScale() bool { return t.vocabulary.records[t.Index].scaled }

// Terms yields the terms of some languages, one after the other; [AnyLanguage] is a language of its own.
func (v *Vocabulary) Terms(langs ...string) iter.Seq[Term] {
	return func(yield func(Term) bool) {
		for _, lang := range langs {
			lists, _ := v.termLists(lang)
			for _, list := range lists {
				if !v.yieldTerms(list, yield) {
					return
				}
			}
		}
	}
}

// Terms yields the concept's terms in the order of [Vocabulary.Terms].
func (c *Concept) Terms(langs ...string) iter.Seq[Term] {
	return func(yield func(Term) bool) {
		for _, lang := range langs {
			lists, order := c.vocabulary.termLists(lang)
			at, _ := slices.BinarySearchFunc(order, c.Index, func(place, index int32) int { return cmp.Compare(lists[place].owner, index) })
			for ; at < len(order) && lists[order[at]].owner == c.Index; at++ {
				if !c.vocabulary.yieldTerms(lists[order[at]], yield) {
					return
				}
			}
		}
	}
}

func (v *Vocabulary) termLists(lang string) (lists []cell, byOwner []int32) {
	language := v.languages.Find(lang)
	if language < 0 {
		return nil, nil
	}
	return v.terms.At(language), v.termsByOwner.At(language)
}

func (v *Vocabulary) yieldTerms(list cell, yield func(Term) bool) bool {
	for term := range splitTerms(list.in(v.text)) {
		term, weak := strings.CutSuffix(term, weakMark)
		if !yield(Term{Text: term, Weak: weak, Index: list.owner, vocabulary: v}) {
			return false
		}
	}
	return true
}

func (v *Vocabulary) setTerms(byLanguage [][]cell) {
	size := 0
	for _, lists := range byLanguage {
		size += len(lists)
	}
	v.terms.Grow(len(byLanguage), size)
	v.termsByOwner.Grow(len(byLanguage), size)
	for _, lists := range byLanguage {
		v.terms.Add(lists...)
		places := flat.Group(int32(v.Len()), func(yield func(int32, int32) bool) {
			for place := 0; place < len(lists) && yield(lists[place].owner, int32(place)); place++ {
			}
		})
		v.termsByOwner.Add(places.Items()...)
	}
}

func splitTerms(list string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for term := range strings.SplitSeq(list, termSeparator) {
			if term = strings.TrimSpace(term); term != "" && !yield(term) {
				return
			}
		}
	}
}
