// Package vocab holds medical concepts with their names in several languages
// and their is-a links: a built-in lexicon, and whatever the user loads.
package vocab

import (
	"math"
	"sync/atomic"
)

// Kind is the broad class of a concept.
type Kind uint8

// The kinds. Unknown is for concepts whose source does not say.
const (
	Unknown Kind = iota
	Finding
	Disease
	Test
	Procedure
	Device
	Drug
	Site
	Organism
	Modifier // side, severity, course or circumstance of something else
)

var kindNames = [...]string{"", "finding", "disease", "test", "procedure", "device", "drug", "site", "organism", "modifier"}

func (k Kind) String() string { return kindNames[k] }

// IsCondition reports whether the kind is something that a patient suffers from.
func (k Kind) IsCondition() bool { return k == Finding || k == Disease }

// Concept is one meaning, whatever the words for it. Its fields are read-only,
// and include what it inherits from its parents.
type Concept struct {
	ID string
	// Codes are the ids under which the user's vocabularies know a built-in concept.
	Codes []string
	Name  string // the preferred term, in English if there is one
	// Index numbers the vocabulary's concepts densely from zero.
	Index   int32
	Kind    Kind
	Parents []*Concept // is-a, or part-of for sites
	Sites   []*Concept
	// Covers is the site all of whose disorders belong to this category. It is not inherited.
	Covers  *Concept
	Chronic bool
	// OnlyDiseases is set on a category that a symptom under it does not establish.
	OnlyDiseases bool
	// Implies are the conditions for which a drug, device or procedure is nearly always given.
	Implies []*Concept
	// Absent are the concepts that this one denies, as afebrile denies fever.
	Absent []*Concept
	// Former are the concepts that this one puts in the past, as ex-smoker does smoking.
	Former []*Concept
	// Denies are the classes that a denial of this concept is taken to deny, as "no drug allergies" does allergy.
	Denies []*Concept
	// Readings say what a finding tells of a test, as tachycardia does of heart rate.
	Readings []Reading
	// Several, if set, makes the concept hold when a note lists that many different things of a class.
	Several *Count
	// Scale is set on quantitative tests. It is not inherited.
	Scale *Scale

	vocabulary *Vocabulary
	// These are worked out on first use.
	ancestors       atomic.Pointer[[]*Concept]
	withDescendants atomic.Int32
}

// Count is a number of different concepts under one class, as five drugs make polypharmacy.
type Count struct {
	Of      *Concept
	AtLeast int
}

// Code returns the id to show: the user's own if there is one.
func (c *Concept) Code() string {
	if len(c.Codes) > 0 {
		return c.Codes[0]
	}
	return c.ID
}

// Level places a result against its reference range.
type Level uint8

// The levels; zero is none.
const (
	Low Level = iota + 1
	Normal
	High
)

// Reading is a test at a level.
type Reading struct {
	Test  *Concept
	Level Level
	// Beyond, if not zero, is the value that a high or low result must reach, in the test's unit.
	Beyond float64
}

// Scale describes the values of a quantitative test in adults.
type Scale struct {
	Unit      string
	Reference Interval
	Limits    Interval // what is physically plausible
	// Factors turn a value in another unit into Unit, where a metric prefix is not enough.
	Factors map[string]float64
}

// Interval includes its ends; an open end is infinite.
type Interval struct{ Min, Max float64 }

// Unbounded is the interval of a scale that states none.
var Unbounded = Interval{math.Inf(-1), math.Inf(1)}

// Level places x against the interval.
func (i Interval) Level(x float64) Level {
	switch {
	case x < i.Min:
		return Low
	case x > i.Max:
		return High
	}
	return Normal
}
