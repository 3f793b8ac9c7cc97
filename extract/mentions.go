package extract

import (
	"maps"
	"slices"
	"sort"

	"casebook"
	"casebook/vocab"
)

// findMentions settles what each term means, and qualifies it.
func (a *Analysis) findMentions() {
	a.Mentions = make([]Mention, 0, len(a.terms))
	for n := range a.terms {
		t := &a.terms[n]
		if v := a.valueAt(t.From); v != nil && v.Shape != Worded || a.marks[t.From].date {
			continue // a unit or a month
		}
		undecided, q := t.measured == nil && t.allWeak(), Qualifiers{}
		if !a.skimmed {
			q = a.Qualify(t.Range)
		}
		for _, m := range t.meanings {
			if m.concept == t.measured || !m.weak && (t.measured == nil || m.concept.Kind == vocab.Unknown) ||
				undecided && (a.isLabel && !m.borrowed || a.supports(n, m.concept)) {
				a.Mentions = append(a.Mentions, Mention{t.Range, m.concept, a.qualifyAs(m.concept, t.Range, q), m.weak})
			}
		}
	}
	for n := range a.Modifiers {
		a.Modifiers[n].Negated = a.marks[a.Modifiers[n].From].flags&flagNegated != 0
	}
}

func (a *Analysis) qualifyAs(c *vocab.Concept, r Range, q Qualifiers) Qualifiers {
	if a.skimmed {
		return q
	}
	if !q.Chronic && !q.Finite {
		q.Chronic, q.Finite = c.Chronic, !c.Chronic && c.Kind == vocab.Finding
	}
	if r.Has(q.Cue.From) && !q.Cue.Empty() && len(c.Absent) > 0 {
		q.Negated = false // the denial is the term's own
	}
	s := a.Sentences[a.SentenceAt(r.From)]
	switch {
	case s.Heading.Has(r.To-1) && !q.Negated:
		// "Allergies:" asserts nothing by itself; what follows it does.
		content := s.Heading.To
		q.Generic = content == len(a.Words) || content == s.To && a.Sentences[a.SentenceAt(content)].Section != s.Section || s.Section != SectionAllergy
		if !q.Generic && a.Words[content].starts&(cueNegateBefore|cueNegateAnswer|cueNegateAfter) != 0 {
			q.Negated, q.Cue = true, Range{content, content + 1}
		}
	case c.Kind == vocab.Drug:
		q.Allergen = s.Section == SectionAllergy || a.followsAllergy(r, s.Range)
	}
	if s.Section == SectionPlan && (c.Kind == vocab.Test || c.Kind == vocab.Procedure || c.Kind == vocab.Device) && !q.Given {
		q.Hypothetical = true
	}
	return q
}

// followsAllergy reports whether a drug is named as the cause of an allergy: "allergic to A and B", "A allergy".
func (a *Analysis) followsAllergy(r, s Range) bool {
	isAllergy := func(i int) bool {
		return a.termAt(i).find(func(m meaning) bool { return m.concept.IsA(a.language.allergy) }) != nil
	}
	if next := a.skipHyphen(r.To); next < s.To && isAllergy(next) && a.symbolAt(a.termAt(next).To) != ':' {
		return true
	}
	for i := r.From - 1; i >= s.From; i-- {
		w := a.Words[i]
		switch {
		case isAllergy(i):
			return a.marks[i].flags&flagNegated == 0 && a.symbolAt(i+1) != ',' && a.Words[i+1].is&cueAnd == 0
		case w.symbol == ';', w.is&(cueVerb|cueScopeEnd) != 0, w.starts&(cueDrugHome|cueDrugGiven) != 0 && a.cueAt(i, s.To, cueDrugHome|cueDrugGiven).found(),
			a.termAt(i).first(vocab.Disease) != nil, a.marks[i].value != 0:
			return false
		}
	}
	return false
}

// Overlapping returns the run of items, which are in text order, that share a token with r.
func Overlapping[T any](items []T, r Range, rangeOf func(*T) Range) []T {
	from := sort.Search(len(items), func(i int) bool { return rangeOf(&items[i]).To > r.From })
	to := from
	for to < len(items) && rangeOf(&items[to]).From < r.To {
		to++
	}
	return items[from:to]
}

func mentionRange(m *Mention) Range { return m.Range }

// MentionsIn returns the mentions that share a token with r.
func (a *Analysis) MentionsIn(r Range) []Mention { return Overlapping(a.Mentions, r, mentionRange) }

// ModifiersIn returns the modifiers that share a token with r.
func (a *Analysis) ModifiersIn(r Range) []Mention { return Overlapping(a.Modifiers, r, mentionRange) }

// MeasurementsIn returns the measurements whose values share a token with r.
func (a *Analysis) MeasurementsIn(r Range) []Measurement {
	return Overlapping(a.Measurements, r, func(m *Measurement) Range { return m.Value })
}

// ModifiersOf returns the modifiers in r and in the words that directly describe it.
func (a *Analysis) ModifiersOf(r Range) []Mention {
	const reach = 3
	s := a.Sentences[a.SentenceAt(r.From)]
	from, to := r.From, r.To
	for from > max(s.From, r.From-reach) && a.inName(from-1) && a.termAt(from-1).first(vocab.Disease, vocab.Finding) == nil {
		from--
	}
	for !a.language.adjectiveFirst && to < min(s.To, r.To+reach) && a.inName(to) && a.termAt(to).first(vocab.Disease, vocab.Finding) == nil {
		to++
	}
	return a.ModifiersIn(Range{from, to})
}

// TokensAt returns the tokens that share a byte with the text from start to end.
func (a *Analysis) TokensAt(start, end int) Range {
	from := sort.Search(len(a.Tokens), func(i int) bool { return int(a.Tokens[i].End) > start })
	to := sort.Search(len(a.Tokens), func(i int) bool { return int(a.Tokens[i].Start) >= end })
	return Range{from, to}
}

// QualifySpan is [Analysis.Qualify] for byte offsets, with what the vocabulary knows of a concept there.
func (a *Analysis) QualifySpan(start, end int) Qualifiers {
	r := a.TokensAt(start, end)
	if r.Empty() {
		return Qualifiers{}
	}
	q := a.Qualify(r)
	for _, m := range a.MentionsIn(r) {
		if m.Concept.Kind.IsCondition() && (m.To == r.To || len(m.Concept.Absent) > 0) || m.Range == r {
			q = a.qualifyAs(m.Concept, r, q)
			if part := m.From < r.From || m.To > r.To; part && len(m.Concept.Absent) > 0 {
				q.Negated = true // "allergies" in "no known allergies"
			}
			break
		}
	}
	return q
}

// Qualified returns a copy of the document whose spans have Casebook's qualifiers set.
func (a *Analysis) Qualified() *casebook.Document {
	doc := *a.Doc
	doc.Lang, doc.Spans = a.Lang, slices.Clone(doc.Spans)
	for i := range doc.Spans {
		span := &doc.Spans[i]
		attrs := casebook.Attrs{}
		maps.Copy(attrs, span.Attrs)
		delete(attrs, casebook.AttrPermanence)
		maps.Copy(attrs, a.QualifySpan(span.Start, span.End).Attrs())
		span.Attrs = attrs
	}
	return &doc
}
