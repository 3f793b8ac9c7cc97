package extract

import "slices"

// linkAge records "68-year-old", "aged 68" or "uomo di 68 anni" as a result of the concept age.
func (a *Analysis) linkAge(v *value, s Range) {
	age := a.language.age
	if age == nil || v.Shape != Single || v.Comparator != "" {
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
	isPerson := lead > s.From && (a.Words[lead-1].is&cuePatient != 0 && !a.Words[lead-1].IsGrammar() ||
		slices.ContainsFunc(a.ModifiersIn(Range{lead - 1, lead}), func(m Mention) bool { return m.Concept.IsA(a.language.person) }))
	switch {
	case after.value == "yr":
		v.UnitName = after.value
		a.extend(v, after.end)
	case after.value == "old" && v.UnitName != "":
		a.extend(v, after.end)
	case before.find(func(m meaning) bool { return m.concept == age }) != nil && a.marks[v.From].flags&flagPast == 0 && a.cueBefore(s.From, v.From, cuePastAround) == v.From:
	case isPerson && v.UnitName == "yr":
	default:
		return
	}
	a.record(name{Range: v.Range}, age, v)
}

func (a *Analysis) extend(v *value, end int) {
	for ; v.To < end; v.To++ {
		a.marks[v.To].value = a.marks[v.From].value
	}
}
