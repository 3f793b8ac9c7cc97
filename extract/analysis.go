// Package extract analyses a note once for every later stage: its tokens,
// sentences, sections, abbreviations, concepts, measurements and qualifiers.
package extract

import (
	"casebook"
	"casebook/text"
	"casebook/vocab"
)

// Range is a run of an analysis's tokens, end exclusive.
type Range struct{ From, To int }

// Empty reports whether the range has no tokens.
func (r Range) Empty() bool { return r.To <= r.From }

// Has reports whether token i is in the range.
func (r Range) Has(i int) bool { return r.From <= i && i < r.To }

// Overlaps reports whether the ranges share a token.
func (r Range) Overlaps(o Range) bool { return r.From < o.To && o.From < r.To }

// Join returns the least range that holds both.
func (r Range) Join(o Range) Range {
	switch {
	case o.Empty():
		return r
	case r.Empty():
		return o
	}
	return Range{min(r.From, o.From), max(r.To, o.To)}
}

// Analysis is what the rules know of one note. Every list is in text order.
type Analysis struct {
	Doc           *casebook.Document
	Lang          string
	Tokens        []text.Token
	Sentences     []Sentence
	Abbreviations []Abbreviation
	Mentions      []Mention
	Measurements  []Measurement
	Dates         []Date
}

// Sentence is a sentence, or a line or heading's entry in a terse note.
type Sentence struct {
	Range
	// Section is the kind of the heading above it, such as "family" or "plan"; empty if none.
	Section string
}

// Abbreviation is a short form that the note itself defines.
type Abbreviation struct{ Short, Long Range }

// Mention is a place where the note names a concept.
type Mention struct {
	Range
	Concept *vocab.Concept
	Qualifiers
}

// Qualifiers say how a note speaks of something. The zero value is a plain
// statement about the patient now.
type Qualifiers struct {
	Negated, Hedged, Hypothetical, Generic bool
	Other                                  bool // said of someone other than the patient
	Past                                   bool
	Chronic, Finite                        bool
	// Cue holds the words that negate or hedge it, if any.
	Cue Range
}

// Measurement is one result of one test.
type Measurement struct {
	// Name holds the words for what was measured.
	Name Range
	// Test is nil if the vocabulary does not know the name.
	Test *vocab.Concept
	// Value is the result as written, with its comparator and unit.
	Value Range
	// Number and Unit are the parts of Value; both are empty for a worded result.
	Number, Unit Range
}

// Date is a calendar date in the text.
type Date struct {
	Range
	// ISO is as precise as the note is, and empty if the date can be read in two ways.
	ISO string
}

// Bytes returns the byte offsets of a range that is not empty.
func (a *Analysis) Bytes(r Range) (start, end int) {
	return int(a.Tokens[r.From].Start), int(a.Tokens[r.To-1].End)
}

// Text returns the note's own text for a range.
func (a *Analysis) Text(r Range) string {
	if r.Empty() {
		return ""
	}
	start, end := a.Bytes(r)
	return a.Doc.Text[start:end]
}
