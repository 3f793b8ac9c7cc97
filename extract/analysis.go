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
	Doc    *casebook.Document
	Lang   string
	Tokens []text.Token
	// Words is parallel to Tokens.
	Words     []*Word
	Sentences []Sentence
	// Abbreviations are the note's definitions, and ShortForms every use of them.
	Abbreviations, ShortForms []Abbreviation
	// Mentions do not overlap, except that an ambiguous term has one for each meaning.
	Mentions []Mention
	// Modifiers are words such as "left" and "severe", also inside a mention. Only Negated is set on them.
	Modifiers    []Mention
	Measurements []Measurement
	Doses        []Dose
	Durations    []Duration
	Dates        []Date

	language *language
	isLabel  bool
	skimmed  bool
	tagged   []Range
	marks    []mark // parallel to Tokens
	terms    []term
	meanings []meaning // the storage behind terms
	values   []value
	cues     []Range
}

// Sentence is a sentence, or a line or heading's entry in a terse note.
type Sentence struct {
	Range
	// Section is the kind of the heading above it, such as "family" or "plan"; empty if none.
	Section string
	// Heading is set on the sentence that opens a section.
	Heading Range
}

// Abbreviation is a short form that the note itself defines.
type Abbreviation struct{ Short, Long Range }

// Mention is a place where the note names a concept.
type Mention struct {
	Range
	Concept *vocab.Concept
	Qualifiers
	// Weak is set if the term is ambiguous, and counts only through its context.
	Weak bool
}

// Qualifiers say how a note speaks of something. The zero value is a plain
// statement about the patient now.
type Qualifiers struct {
	Negated, Hedged, Hypothetical, Generic bool
	Other                                  bool // said of someone other than the patient
	Past                                   bool
	Chronic, Finite                        bool
	Former                                 bool // called previous or dated long ago, rather than just listed in the history
	Ended                                  bool // resolved or stopped
	// Usual marks what the patient takes at home, Given what was given in this
	// episode, and Allergen a drug that is named only as the cause of an allergy.
	Usual, Given, Allergen bool
	// Cue holds the words that negate or hedge it, if any.
	Cue Range
}

// Measurement is one result of one test.
type Measurement struct {
	// Name holds the words for what was measured.
	Name Range
	// Term is the part of Name that the vocabulary knows, if any.
	Term Range
	// Test is nil if the vocabulary does not know the name.
	Test *vocab.Concept
	// Value is the result as written, with its comparator and unit.
	Value Range
	// Number and Unit are the parts of Value; both are empty for a worded result.
	Number, Unit Range
	Quantity

	second *vocab.Scale // of a ratio's second number
}

// Dose is an amount or a schedule of a drug.
type Dose struct{ Drug, Value, Number, Unit Range }

// Duration is a length of time.
type Duration struct {
	Range
	Seconds float64
}

// Date is a calendar date in the text.
type Date struct {
	Range
	// ISO is as precise as the note is, and empty if the date has no full year or can be read in two ways.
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
