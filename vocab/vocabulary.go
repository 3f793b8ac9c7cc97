package vocab

import (
	"iter"
	"strings"
)

// AnyLanguage is the language of terms that are the same everywhere.
const AnyLanguage = "any"

// Vocabulary is a set of concepts with their terms. It is safe for concurrent use.
type Vocabulary struct {
	concepts      []*Concept
	byID          map[string]*Concept
	entries       []*Entry // parallel to concepts
	terms         map[string][]termList
	abbreviations []Abbreviation
}

// Concept returns the concept with the given id or code, or nil.
func (v *Vocabulary) Concept(id string) *Concept { return v.byID[id] }

// Concepts returns every concept, ordered by Index.
func (v *Vocabulary) Concepts() []*Concept { return v.concepts }

// Terms yields the terms of one language; [AnyLanguage] is a language of its own.
func (v *Vocabulary) Terms(lang string) iter.Seq[Term] {
	return func(yield func(Term) bool) {
		for _, list := range v.terms[lang] {
			concept := list.entry.resolved().concept
			for term := range splitTerms(list.text) {
				term, weak := strings.CutSuffix(term, weakMark)
				if !yield(Term{Text: term, Concept: concept, Weak: weak}) {
					return
				}
			}
		}
	}
}

const (
	termSeparator = ";"
	weakMark      = "~"
)

// termList is a cell of a term table. It is split only when its language is
// used, which keeps start-up short.
type termList struct {
	entry *Entry
	text  string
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
