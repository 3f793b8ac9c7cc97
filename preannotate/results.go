package preannotate

import (
	"strings"

	"casebook/extract"
	"casebook/text"
)

// findResults finds each value with its unit and its test.
func (f *finder) findResults() {
	for n := range f.Measurements {
		m := &f.Measurements[n]
		if amount, _ := f.AmountAt(m.Value.From); amount.IsTime || !f.isFree(m.Value) {
			continue
		}
		test := f.testOf(m)
		if m.Unit.Empty() && test == 0 {
			continue
		}
		f.takeQuantity(m.Value, m.Number, m.Unit, test)
	}
}

// testOf returns the find that names what was measured, or zero if that is no test.
func (f *finder) testOf(m *extract.Measurement) int {
	name, concept := m.Name, m.Test
	if !m.Term.Empty() {
		name = m.Term
	}
	name = f.withPrefix(name)
	if name.Empty() || name.Overlaps(m.Value) {
		return 0
	}
	if n := int(f.taken[name.From]); n != 0 {
		if f.finds[n-1].kind == kindTest {
			return n // it has several results
		}
		return 0
	}
	mentions := f.MentionsIn(name)
	isTest := len(mentions) == 0 && (concept != nil || f.looksLikeTest(name, m))
	for _, mention := range mentions {
		// "A 15 mm nodule" and "a normal CT" name a finding and a procedure.
		isTest = isTest || f.kindOf(mention.Concept) == kindTest && !f.vague[mention.Concept]
	}
	if !isTest || !f.isFree(name) {
		return 0
	}
	return f.take(find{Range: name, kind: kindTest, concept: concept})
}

// looksLikeTest accepts a name that no vocabulary knows if it is set out as a laboratory's results are.
func (f *finder) looksLikeTest(name extract.Range, m *extract.Measurement) bool {
	const longest = 3
	if m.Number.Empty() || name.To-name.From > longest {
		return false
	}
	link := f.word(name.To)
	return link == ":" || link == "=" || name.To == m.Value.From && (isConcentration(m.UnitName) || m.Unit.Empty() && isShortForm(f.Text(name)))
}

func isConcentration(unit string) bool {
	return strings.Contains(unit, "/") && strings.HasSuffix(unit, "l")
}

// withPrefix includes the specimen in a laboratory's name such as P_Natrium or S-urea.
func (f *finder) withPrefix(term extract.Range) extract.Range {
	if f.word(term.From) == "_" {
		term.From++
	}
	joint, prefix := f.word(term.From-1), f.word(term.From-2)
	if (joint == "_" || joint == "-") && f.glued(term.From) && f.glued(term.From-1) && len(prefix) <= 2 && f.is(term.From-2, text.Word) {
		term.From -= 2
	}
	return term
}

// takeQuantity adds a value, with its comparator, and its unit. Number is empty for a result in words.
func (f *finder) takeQuantity(whole, number, unit extract.Range, test int) {
	if !number.Empty() {
		whole.To = number.To
	}
	value := f.take(find{Range: whole, kind: kindValue, owner: test})
	if f.isFree(unit) {
		f.take(find{Range: unit, kind: kindUnit, owner: value})
	}
}

// findQuantities finds the numbers with a unit that no test claims, such as the size in "a 15mm nodule".
func (f *finder) findQuantities() {
	for _, d := range f.Durations {
		age := d.To
		if f.word(age) == "-" {
			age++
		}
		if f.isFree(d.Range) && f.phraseAt(f.age, age) == 0 && f.phraseAt(f.age, d.To-1) == 0 {
			f.take(find{Range: d.Range, kind: kindDuration})
		}
	}
	for q := range f.Amounts() {
		if !q.Unit.Empty() && !q.IsTime && f.isFree(q.Range) {
			f.takeQuantity(q.Range, q.Number, q.Unit, 0)
		}
	}
}
