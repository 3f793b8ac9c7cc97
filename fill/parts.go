package fill

import (
	"slices"

	"casebook/extract"
	"casebook/text"
	"casebook/vocab"
)

// presence is what a note says of one of a target's further parts.
type presence uint8

const (
	partMissing presence = iota
	partFound
	partDenied       // "no improvement of the dyspnea", or "at rest" for "on effort"
	partContradicted // the other side of the body
)

// findPart looks for a part near a sighting of its target's anchor.
func (s *search) findPart(p part, seen *sighting) (extract.Range, presence) {
	if seen.concept != nil && s.holdsByNature(p, seen) {
		return seen.Range, partFound
	}
	near := s.Phrase(seen.Range)
	switch {
	case p.circumstance:
		near = s.Clause(seen.Range)
	case p.kind() != vocab.Site && !seen.target.spelled:
		near = s.withPredicate(near)
	}
	switch p.kind() {
	case vocab.Site:
		return s.findSite(p, seen, near)
	case vocab.Modifier:
		if where, found := s.findModifier(p, seen, near); found != partMissing {
			return where, found
		}
	}
	if p.isLiteral() {
		for i := near.From; i < near.To; i++ {
			if where := s.wordsAt(p, i); !where.Empty() {
				return where, partFound
			}
		}
	}
	for _, m := range s.MentionsIn(near) {
		if p.covers(m.Concept) && (!m.Negated || seen.Negated) {
			return m.Range, partFound
		}
	}
	return extract.Range{}, partMissing
}

// holdsByNature reports whether the anchor's own concept or qualifiers already say what the part does.
func (s *search) holdsByNature(p part, seen *sighting) bool {
	switch {
	case p.covers(seen.concept):
		return true
	case p.is(s.known.blood) && seen.concept.Scale != nil:
		return !slices.ContainsFunc(seen.concept.Sites, func(site *vocab.Concept) bool { return site.IsA(s.known.specimen) })
	case seen.target.spelled && seen.concept.Kind == vocab.Test:
		return false // an echocardiogram is no ultrasound of the chest
	case p.kind() == vocab.Site:
		return slices.ContainsFunc(seen.concept.Sites, p.covers) || seen.To > seen.From+1 && slices.ContainsFunc(s.SitesWithin(seen.Range), p.covers)
	case seen.target.spelled:
		return false
	case p.is(s.known.chronic):
		return seen.Chronic
	case p.is(s.known.acute), p.is(s.known.recent):
		return !seen.Chronic && !seen.Past
	}
	return false
}

// withPredicate extends a noun phrase over what is said of it: "the dyspnea has improved".
func (s *search) withPredicate(r extract.Range) extract.Range {
	const reach = 4
	limit := min(s.Sentences[s.SentenceAt(r.From)].To, r.To+reach)
	for r.To < limit && (s.Tokens[r.To].Kind == text.Word || s.Words[r.To].Fold == ":") && !s.Words[r.To].Joins() && !s.namesCondition(r.To) {
		r.To++
	}
	return r
}

func (s *search) namesCondition(i int) bool {
	here := extract.Range{From: i, To: i + 1}
	return len(s.ModifiersIn(here)) == 0 && slices.ContainsFunc(s.MentionsIn(here), func(m extract.Mention) bool { return m.Concept.Kind.IsCondition() })
}

func (s *search) findSite(p part, seen *sighting, near extract.Range) (extract.Range, presence) {
	found := partMissing
	for _, m := range s.MentionsIn(near) {
		if m.Concept.Kind != vocab.Site {
			continue
		}
		if p.covers(m.Concept) {
			return m.Range, partFound
		}
		if !slices.ContainsFunc(p.concepts, func(site *vocab.Concept) bool { return site.IsA(m.Concept) }) {
			found = partContradicted
		}
	}
	return seen.Range, found
}

func (s *search) findModifier(p part, seen *sighting, near extract.Range) (extract.Range, presence) {
	where, found := extract.Range{}, partMissing
	for _, m := range s.ModifiersIn(near) {
		switch {
		case p.covers(m.Concept) && m.Negated && (!seen.Negated || seen.Cue.Empty()):
			return m.Range, partDenied
		case p.covers(m.Concept):
			return m.Range, partFound
		case slices.ContainsFunc(m.Concept.Absent, p.is) && !m.Negated:
			where, found = m.Range, partContradicted
			if p.circumstance {
				found = partDenied
			}
		}
	}
	return where, found
}
