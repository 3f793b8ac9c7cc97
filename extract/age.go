package extract

import (
	"slices"

	"casebook/vocab"
)

// linkAge records "68-year-old", "aged 68" or "uomo di 68 anni" as a result of the concept age.
func (a *Analysis) linkAge(v *value, s Range) {
	age := a.language.age
	if age == nil || v.Shape != Single || v.Comparator != "" || a.timeLead(v, s) != "" {
		return
	}
	after := a.cueAt(a.skipHyphen(v.To), s.To, cueAge)
	lead := a.skipBack(s.From, v.From, cueOf|cueLink)
	if a.symbolAt(lead-1) == ',' {
		lead--
	}
	var before *term
	if lead > s.From {
		before = a.termAt(lead - 1)
	}
	switch {
	case after.value == "yr":
		v.UnitName = after.value
		a.extend(v, after.end)
	case after.value == "old" && v.UnitName != "":
		a.extend(v, after.end)
	case before.find(func(m meaning) bool { return m.concept == age }) != nil && a.marks[v.From].flags&flagPast == 0 && !a.isPastAge(v, s):
	case v.unit.From < v.number.From && v.UnitName == "yr":
	case (v.UnitName == "yr" || v.UnitName == "mo" && a.Words[v.From-min(1, v.From)].is&cueOf != 0) && a.symbolAt(v.number.To) != '-' && a.namesPersonBefore(s.From, lead):
	default:
		return
	}
	a.record(name{Range: v.Range}, age, v)
}

// timeLead returns "then" or "ago" if the words before a time show that it is not the present age.
func (a *Analysis) timeLead(v *value, s Range) string {
	if kind := a.cueAt(a.cueBefore(s.From, v.From, cueAge), v.From, cueAge).value; kind == "then" || kind == "ago" {
		return kind
	}
	return ""
}

// isPastAge reports whether words such as "at the age of" lead to a time.
func (a *Analysis) isPastAge(v *value, s Range) bool {
	return a.cueBefore(s.From, v.From, cuePastAround) < v.From || a.symbolAt(v.From-1) == ':' && a.cueBefore(s.From, v.From-1, cuePastAround) < v.From-1
}

// namesPersonBefore reports whether a word such as "patient" or "woman" ends at token end.
func (a *Analysis) namesPersonBefore(floor, end int) bool {
	if end -= a.countSymbol(end-1, ','); end <= floor {
		return false
	}
	const longestOwnName = 2 // words
	for range longestOwnName {
		if w := a.Words[end-1]; end-1 > floor && w.initial && w.stemID == 0 && w.is == 0 {
			end-- // "la signora Rossi"
		}
	}
	return a.Words[end-1].is&cuePatient != 0 && !a.Words[end-1].IsGrammar() && a.termAt(end-1).first(vocab.Disease, vocab.Finding) == nil ||
		slices.ContainsFunc(a.ModifiersIn(Range{end - 1, end}), func(m Mention) bool { return m.Concept.IsA(a.language.person) })
}

func (a *Analysis) extend(v *value, end int) {
	for ; v.To < end; v.To++ {
		a.marks[v.To].value = a.marks[v.From].value
	}
}
