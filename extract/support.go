package extract

import (
	"slices"

	"casebook/vocab"
)

// supports reports whether the context of the nth term shows that a weak meaning is meant.
func (a *Analysis) supports(n int, c *vocab.Concept) bool {
	t := &a.terms[n]
	s := a.Sentences[a.SentenceAt(t.From)]
	if s.Heading.Has(t.From) || a.Words[t.From].IsGrammar() && (a.Words[t.From].capitals < 2 || a.inCapitals(t.From)) {
		return false
	}
	if len(Overlapping(a.tagged, t.Range, func(r *Range) Range { return *r })) > 0 && len(t.meanings) == 1 {
		return true
	}
	flags := a.marks[t.From].flags
	switch w := a.Words[t.From]; {
	case w.is&cueOrdinary != 0 && w.capitals == 0 && c.Kind == vocab.Disease && t.To == t.From+1:
		return false // "hearing aids"
	case (c.Kind == vocab.Device || c.Kind == vocab.Procedure) && !t.isAmbiguous(c) && a.IsShortForm(t.From) && a.cueBefore(s.From, t.From, cueDeed) < t.From:
		return true // "rimosso CV"
	case c.Kind == vocab.Drug:
		dosed := t.To < s.To && a.valueAt(t.To) != nil && isDoseUnit(a.valueAt(t.To).UnitName)
		return dosed || a.Words[t.From].initial && t.From > s.From && (flags&(flagHome|flagGiven) != 0 || a.hasNeighbour(n, vocab.Drug))
	case c.Kind == vocab.Test:
		return c.Scale == nil && a.Words[t.From].capitals > 1 && t.To < s.To && !t.isAmbiguous(c) &&
			(a.termAt(t.To).first(vocab.Site) != nil || a.symbolAt(t.To) == ':' || a.Words[t.To].is&cueReport != 0)
	case c.Kind == vocab.Procedure && a.hasFlowNear(t.Range, s.Range):
		return true
	case t.isAmbiguous(c) || a.symbolAt(t.To) == ':' || len(a.Words[t.From].Fold) == 1:
		return false
	case a.Words[t.From].capitals > 1:
		return s.Section == SectionHistory || s.Section == SectionDiagnosis || flags&(flagPast|flagNegated|flagHedged) != 0 || a.hasNeighbour(n, vocab.Disease) ||
			c.Kind == vocab.Disease && a.hasCourse(t.Range) ||
			c.Kind.IsCondition() && a.readsAsFinding(n, c, s.Range)
	}
	return c.Kind.IsCondition() && a.readsAsFinding(n, c, s.Range)
}

// isAmbiguous reports whether the term has a rival for the meaning c. A test that found no value is none.
func (t *term) isAmbiguous(c *vocab.Concept) bool {
	return t.find(func(m meaning) bool { return m.concept != c && m.concept.Scale == nil }) != nil
}

func isDoseUnit(unit string) bool {
	base := dimension(unit).base
	return base == "g" || base == "l" || base == "u"
}

// hasNeighbour reports whether the nth term is in a list beside a sure term of a kind.
func (a *Analysis) hasNeighbour(n int, kind vocab.Kind) bool {
	t := &a.terms[n]
	isNeighbour := func(k int) bool {
		return k >= 0 && k < len(a.terms) && a.terms[k].first(kind) != nil && max(a.terms[k].From-t.To, t.From-a.terms[k].To) == 1
	}
	return isNeighbour(n-1) || isNeighbour(n+1)
}

// readsAsFinding reports whether an everyday word such as "consolidation" is
// denied outright, has a side, or is what an examination showed.
func (a *Analysis) readsAsFinding(n int, c *vocab.Concept, s Range) bool {
	t := &a.terms[n]
	if a.isDeniedOutright(t.Range, s) {
		return true
	}
	name := a.nameEndingAt(s.From, t.To).Join(a.nameStartingAt(t.From, s.To).Range)
	if a.language.adjectiveFirst && a.Words[t.From].capitals < 2 && a.HeadOf(name).From != t.To-1 {
		return false // "cold agglutinins"
	}
	if slices.ContainsFunc(a.ModifiersIn(name), func(m Mention) bool { return m.Concept.IsA(a.language.side) }) {
		return len(a.termsOver(name)) == 1 || slices.ContainsFunc(a.termsOver(name), func(t term) bool { return isNear(t.first(vocab.Site), c) })
	}
	lead := a.skipBack(s.From, a.skipBack(s.From, name.From, cueArticle), cueNegateBefore)
	if n == 0 || a.terms[n-1].From < s.From {
		return false
	}
	adjacent := a.terms[n-1].To == t.From && a.Words[t.From].capitals > 1 && len(c.Sites) > 0 // "all'ECG FA"
	if !adjacent && (lead == s.From || a.Words[lead-1].is&cueReport == 0 && a.symbolAt(lead-1) != ':') {
		return false
	}
	test := a.terms[n-1].first(vocab.Test)
	return test != nil && (len(c.Sites) == 0 || slices.ContainsFunc(test.Sites, func(site *vocab.Concept) bool { return isNear(site, c) }))
}

// isDeniedOutright reports whether r is all that a negation beside it is about.
func (a *Analysis) isDeniedOutright(r, s Range) bool {
	if a.marks[r.From].flags&flagNegated == 0 {
		return false
	}
	if after := a.cueAt(r.To, s.To, cueNegateAfter); after.found() && a.valueAt(r.To) == nil {
		return (r.From == s.From || a.symbolAt(r.From-1) == ',') && a.endsPhrase(after.end)
	}
	lead := r.From
	if modifiers := a.ModifiersIn(Range{lead - 1, lead}); len(modifiers) > 0 {
		lead = modifiers[0].From // "no further fits"
	}
	return lead > s.From && a.Words[lead-1].is&(cueNegateList|cueNegateNear) != 0 && (a.endsPhrase(r.To) || a.Words[r.To].is&cueJoin != 0) && (r.To > lead+1 || a.Words[lead-1].is&cueNegateList != 0)
}

// hasCourse reports whether a word such as "chronic" or "exacerbated" stands beside r, which makes a short form a disease.
func (a *Analysis) hasCourse(r Range) bool {
	return slices.ContainsFunc(a.ModifiersIn(Range{max(0, r.From-1), r.To + 1}), func(m Mention) bool {
		return m.Concept.IsA(a.language.chronic) || m.Concept.IsA(a.language.acute) || m.Concept.IsA(a.language.worsening)
	})
}

// isNear reports whether a finding can be at a site.
func isNear(site, finding *vocab.Concept) bool {
	return site != nil && (len(finding.Sites) == 0 || slices.ContainsFunc(finding.Sites, func(own *vocab.Concept) bool { return own.IsA(site) || site.IsA(own) }))
}

// hasFlowNear reports whether a flow in litres, or a mask's share of oxygen, stands near r, which makes "O2" a treatment.
func (a *Analysis) hasFlowNear(r, s Range) bool {
	const reach = 4
	for i := max(s.From, r.From-reach); i < min(s.To, r.To+reach); i++ {
		if v := a.valueAt(i); v != nil && (v.UnitName == "l/min" || v.UnitName == "l" || v.UnitName == "l/m" || i == r.To && v.UnitName == "%" && v.First >= 24 && v.First <= 60) {
			return true
		}
	}
	return false
}
