package preannotate

import (
	"casebook/extract"
	"casebook/text"
	"casebook/vocab"
)

// kind is something that the rules find. A schema gives it a label.
type kind uint8

const (
	kindNone kind = iota
	kindSite
	kindSide
	kindDisease
	kindFinding
	kindProcedure
	kindDevice
	kindOrganism
	kindTest
	kindValue
	kindUnit
	kindDrug
	kindStrength
	kindDosage
	kindInstruction
	kindAbbreviation
	kindDate
	kindTime
	kindDuration
	kindNegation
	kindCount
)

var kindNames = [kindCount]string{
	"", "site", "side", "disease", "finding", "procedure", "device", "organism", "test", "value", "unit",
	"drug", "strength", "dosage", "instruction", "abbreviation", "date", "time", "duration", "negation",
}

// The labels of the relations that are suggested.
const (
	PertainsTo = "pertains_to" // from a value to its test
	UnitOf     = "unit_of"     // from a unit to its value
	DoseOf     = "dose_of"     // from a strength, dosage or instruction to its drug
)

var links = []struct {
	label string
	from  []kind
	to    kind
}{
	{PertainsTo, []kind{kindValue}, kindTest},
	{UnitOf, []kind{kindUnit}, kindValue},
	{DoseOf, []kind{kindStrength, kindDosage, kindInstruction}, kindDrug},
}

// find is one thing in a note.
type find struct {
	extract.Range
	kind kind
	// label is set if the user's terms, and not the kind, decide it.
	label   string
	concept *vocab.Concept
	// qualifiers is nil for what cannot be denied or doubted.
	qualifiers *extract.Qualifiers
	note       string
	// owner is the find, counted from one, that this one belongs to.
	owner int
}

// finder collects the finds of one note.
type finder struct {
	*extract.Analysis
	*language
	finds []find
	// taken gives, for each token, the find that has it, counted from one. Each step leaves alone
	// what earlier ones took; sides, negations, abbreviations and the user's terms take nothing.
	taken []int32
}

// run finds the most particular things first.
func (f *finder) run() {
	f.findDrugs()
	f.findTimes()
	f.findResults()
	f.findConcepts()
	f.findObservations()
	f.findQuantities()
	f.findSides()
	f.findNegations()
	f.findAbbreviations()
	f.findTerms()
}

// add returns the find's number.
func (f *finder) add(found find) int {
	f.finds = append(f.finds, found)
	return len(f.finds)
}

// take is add for a find that no later one may overlap.
func (f *finder) take(found find) int {
	n := f.add(found)
	for i := found.From; i < found.To; i++ {
		f.taken[i] = int32(n)
	}
	return n
}

func (f *finder) isFree(r extract.Range) bool {
	for _, n := range f.taken[r.From:r.To] {
		if n != 0 {
			return false
		}
	}
	return !r.Empty()
}

func tokens(from, to int) extract.Range { return extract.Range{From: from, To: to} }

// word returns token i without case or accents, and "" outside the note.
func (f *finder) word(i int) string {
	if i < 0 || i >= len(f.Words) {
		return ""
	}
	return f.Words[i].Fold
}

func (f *finder) is(i int, kind text.Kind) bool {
	return i >= 0 && i < len(f.Tokens) && f.Tokens[i].Kind == kind
}

// glued reports whether token i follows the one before without a space.
func (f *finder) glued(i int) bool { return i < len(f.Tokens) && f.Tokens[i].Gap == text.NoGap }

// onLine reports whether there is a token i, on the same line as the one before.
func (f *finder) onLine(i int) bool { return i < len(f.Tokens) && f.Tokens[i].Gap < text.Line }

// phraseAt returns the end of the list's longest phrase at token i, or zero.
func (f *finder) phraseAt(list extract.Phrases, i int) int {
	if i < 0 || i >= len(f.Tokens) {
		return 0
	}
	end, _ := list.At(f.Analysis, i)
	return end
}

// past returns the end of the list's phrase at token i on this line, or i if there is none.
func (f *finder) past(list extract.Phrases, i int) int {
	if !f.onLine(i) {
		return i
	}
	return max(i, f.phraseAt(list, i))
}
