package extract

import (
	"slices"

	"casebook/text"
	"casebook/vocab"
)

// linkInParallel pairs a list of names with a list of values, as in "AST and
// ALT were 56 and 71 IU/L" or "BP/HR 123/90/88". last is the name before the
// first value. It reports false if this is no such case.
func (a *Analysis) linkInParallel(index int, last name, s Range) bool {
	v := &a.values[index]
	if v.Shape == Ratio && a.linkAcrossStrokes(v, last, s) {
		return true
	}
	values := []*value{v}
	for next := index + 1; next < len(a.values) && a.values[next].From < s.To; next++ {
		end := a.pastBracket(values[len(values)-1].To, s.To)
		if a.values[next].From < end {
			continue // a reference range
		}
		gap := a.skip(end+a.countSymbol(end, ','), s.To, cueAnd|cueOf|cueAdverb)
		if gap == end || gap != a.values[next].From || a.values[next].Shape == Worded || a.values[next].role != roleResult {
			break
		}
		values = append(values, &a.values[next])
	}
	if len(values) < 2 {
		return false
	}
	names := a.namesBefore(s.From, last.To+a.countSymbol(last.To, ')'), false)
	if len(names) < len(values) || len(names) > len(values) && !a.hasCue(s, cueRespectively) && names[len(values)].term.test() != nil {
		return false
	}
	shared := values[len(values)-1]
	for k, each := range values {
		if each.UnitName == "" {
			each.unit, each.UnitName = shared.unit, shared.UnitName
		}
		n := names[len(values)-1-k]
		test := n.term.testFor(each.Quantity)
		if test == nil {
			test = n.term.test()
		}
		a.record(n, test, each)
	}
	return true
}

func (a *Analysis) countSymbol(i int, symbol byte) int {
	if a.symbolAt(i) == symbol {
		return 1
	}
	return 0
}

// linkAcrossStrokes deals the numbers of a ratio out to names joined by strokes. A blood pressure takes two.
func (a *Analysis) linkAcrossStrokes(v *value, last name, s Range) bool {
	if last.term == nil {
		return false
	}
	terms := []*term{last.term}
	for from := last.term.From; from-2 >= s.From && a.Words[from-1].symbol == '/' && a.termAt(from-2).test() != nil; from = terms[0].From {
		terms = slices.Insert(terms, 0, a.termAt(from-2))
	}
	var numbers []int
	for i := v.number.From; i < v.number.To; i++ {
		if a.Tokens[i].Kind == text.Number {
			numbers = append(numbers, i)
		}
	}
	pressure := a.language.impliedByUnit[ratioOf("mmhg")]
	isPressure := func(t *term) bool { return t.find(func(m meaning) bool { return m.concept == pressure }) != nil }
	needed := len(terms)
	if slices.ContainsFunc(terms, isPressure) && len(numbers) > len(terms) {
		needed++
	}
	if len(terms) < 2 || needed != len(numbers) {
		return false
	}
	for k, t := range terms {
		part := value{Range: Range{numbers[0], numbers[0] + 1}, Quantity: Quantity{Shape: Single}}
		part.First, part.Other, _ = parseNumber(a.Words[numbers[0]].Fold, a.language.thousands)
		if numbers = numbers[1:]; isPressure(t) && needed > len(terms) {
			part.Shape, part.To = Ratio, numbers[0]+1
			part.Second, _, _ = parseNumber(a.Words[numbers[0]].Fold, a.language.thousands)
			numbers = numbers[1:]
		}
		part.number = part.Range
		if k == len(terms)-1 {
			part.To = v.To
		}
		if k == len(terms)-1 || needed == len(terms) {
			part.unit, part.UnitName = v.unit, v.UnitName
		}
		test := t.testFor(part.Quantity)
		if test == nil {
			test = t.test()
		}
		a.record(name{t.Range, t}, test, &part)
		v.owner = max(v.owner, part.owner)
	}
	return true
}

// linkWord gives a worded result to the names around it.
func (a *Analysis) linkWord(v *value, s Range) {
	var names []name
	next := v.To + a.countSymbol(v.To, ':')
	targets := a.cueAt(next, s.To, cueResultFor)
	isTested := v.Verdict == VerdictNegative || v.Verdict == VerdictPositive
	before := a.subjectsOf(v, s)
	switch {
	case targets.found() && (isTested || v.Verdict == VerdictNormal && a.termAt(min(targets.end, s.To-1)).first(vocab.Disease, vocab.Organism) != nil):
		after := a.namesAfter(targets.end, s.To, false)
		// In "expressed CK7, being negative for CEA" the marker before is not what was negative.
		before = slices.DeleteFunc(before, func(n name) bool {
			test := n.term.test()
			return test == nil || test.Descendants() == 0 && len(after) > 0 && after[0].term.first(vocab.Test) != nil && a.symbolAt(a.skipBack(s.From, v.From, cueBridge)-1) == ','
		})
		slices.Reverse(before)
		names = append(before, after...)
	case v.To < s.To && a.Words[v.To].is&cueOf != 0 && (isTested && (len(before) == 0 || before[0].term.test() == nil) || a.nameStartingAt(v.To, s.To).term.test() != nil),
		a.language.adjectiveFirst && v.To < s.To && a.inName(v.To) && !a.hasOwnValue(v.To, s.To, before), a.standsBeforeItsNoun(v, s), len(before) == 0:
		// An adjective describes a closed list; a predicate that comes first, all that follows.
		lead := a.skipBack(s.From, v.From, cueCopula|cueAdverb)
		names = a.namesAfter(a.skip(v.To, s.To, cueCopula|cueVerb|cueAdverb), s.To, a.language.adjectiveFirst || lead > s.From && a.symbolAt(lead-1) != ';')
		if len(names) > 0 && v.Verdict != VerdictPositive && a.hasNumberAfter(names[0].To, s.To) {
			return // "raised CRP at 80 mg/l" is one result
		}
		if !isTested && v.Verdict != VerdictNormal {
			names = names[:min(1, len(names))]
		}
	default:
		names = before
	}
	for _, n := range names {
		if n.term.test() != nil && (a.isOnlyPartOf(n) || n.term.allWeak() && !a.IsShortForm(n.term.From) && n.term.From == v.To && a.standsBeforeItsNoun(v, s)) {
			n.term = nil
		}
		test := n.term.test()
		if state := n.term.normalState(); state != nil && len(state.Readings) > 0 {
			test = state.Readings[0].Test
		}
		// What is always there is never negative: "anti-platelet antibodies were negative" is no platelet count.
		if test != nil && test.Scale != nil && isTested && (n.term.allWeak() || test.Scale.Reference.Min > 0) {
			test, n.term = nil, nil
		}
		if test == nil && !isTested && v.Verdict != VerdictNormal && !a.hasCue(n.Range, cueValueName) {
			continue // "a high risk" is no result
		}
		a.record(n, test, v)
	}
}

// standsBeforeItsNoun finds the adjective that leads where most follow: "ad alto titolo", "mostrava elevati valori".
func (a *Analysis) standsBeforeItsNoun(v *value, s Range) bool {
	return !a.language.adjectiveFirst && v.From > s.From && v.To < s.To && a.inName(v.To) && a.Words[v.From-1].is&(cueOf|cueAt|cueReport|cueArticle) != 0
}

// isOnlyPartOf reports whether an ambiguous term is a mere word in a longer name, as "systolic" is in "systolic function".
func (a *Analysis) isOnlyPartOf(n name) bool {
	if n.term.first(vocab.Test) != nil {
		return false
	}
	if n.term.first(vocab.Disease, vocab.Finding) != nil || a.IsShortForm(n.term.From) {
		return n.term.first(vocab.Disease) != nil || len(a.Text(n.term.Range)) == 1 && (n.To > n.From+1 || a.symbolAt(n.To) == '.' || isCellCount(n.term.test()))
	}
	head := a.HeadOf(n.Range).From
	return n.term.quantitative() != nil && !n.term.Has(head) && a.Words[head].is&cueValueName == 0 && a.termAt(head).test() == nil
}

func (a *Analysis) hasNumberAfter(i, limit int) bool {
	next := a.skip(i+a.countSymbol(i, ')'), limit, cueLink)
	return next < limit && a.valueAt(next) != nil && a.valueAt(next).Shape != Worded && a.valueAt(next).role == roleResult
}

// hasOwnValue reports whether the name at token i starts the next entry of a run such as "ECG normal CRP 5".
func (a *Analysis) hasOwnValue(i, limit int, before []name) bool {
	if len(before) == 0 || before[0].term.test() == nil {
		return false
	}
	end := a.nameStartingAt(i, limit).To
	if end == i+1 && a.termAt(i) == nil && len(a.ModifiersIn(Range{i, end})) > 0 {
		return true // no name at all: "ultrasound negative bilaterally"
	}
	return end < limit && (a.marks[end].value != 0 || a.Words[end].symbol == ':')
}

// subjectsOf returns, last first, the names of which a worded result is said.
func (a *Analysis) subjectsOf(v *value, s Range) []name {
	end := a.skipBack(s.From, v.From, cueBridge|cueSeen|cueReport)
	resumed := end < v.From && a.Words[end].is&cueAdverb != 0 && a.symbolAt(end-1) == ';' // "A, B; all were negative"
	if end > s.From && (resumed || a.symbolAt(end-1) == ',' && (end < v.From || a.endsPhrase(v.To))) {
		end--
	}
	if end == s.From {
		return nil
	}
	if before := a.valueAt(end - 1); before != nil && before.owner != 0 && before.Shape != Worded {
		m := a.Measurements[before.owner-1]
		if end == v.From && !a.endsPhrase(v.To) {
			return nil
		}
		return []name{{m.Name, a.termOrNil(m.Term)}} // "Hb 14 g/dl (normal)"
	}
	return a.namesBefore(s.From, end, a.hasCue(Range{end, v.From}, cueCopula|cueReport) || a.symbolAt(v.From-1) == ':' && a.endsPhrase(v.To))
}
