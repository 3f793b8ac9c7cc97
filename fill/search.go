package fill

import (
	"slices"

	"casebook"
	"casebook/extract"
	"casebook/text"
	"casebook/vocab"
)

// fit is how a note's words relate to a target.
type fit uint8

const (
	fitSame     fit = iota
	fitNarrower     // the note names a case of it
	fitImplied      // the note names something that nearly always goes with it
	fitPartly       // the note names it without some of the label's detail
)

// sighting is a place where a note speaks of a target.
type sighting struct {
	// Range is the anchor, and extent that with the other parts.
	extract.Range
	extent extract.Range
	extract.Qualifiers
	// concept is nil for words matched as they are.
	concept *vocab.Concept
	target  *target
	fit     fit
}

// asserted reports whether the note says that it is or was so, perhaps with doubt.
func (s *sighting) asserted() bool { return !s.Negated && s.real() }

func (s *sighting) real() bool { return !s.Hypothetical && !s.Generic && !s.Allergen }

// search is one note being read for one form.
type search struct {
	*extract.Analysis
	*plan
	// sightings holds, by query, what was found, in text order.
	sightings [][]sighting
	diagnoses []extract.Diagnosis
	ranked    bool
}

func (p *plan) search(a *extract.Analysis, entities []casebook.Span) *search {
	s := &search{Analysis: a, plan: p, sightings: make([][]sighting, p.queries)}
	for _, mentions := range [][]extract.Mention{a.Mentions, a.Modifiers} {
		for i := range mentions {
			s.findConcept(&mentions[i])
		}
	}
	if len(p.byStem) > 0 {
		for i, w := range a.Words {
			for _, l := range p.byStem[w.Stem] {
				s.findWords(l, i)
			}
		}
	}
	s.findEntities(entities)
	for _, found := range s.sightings {
		if len(found) > 1 {
			slices.SortStableFunc(found, func(x, y sighting) int { return x.From - y.From })
		}
	}
	return s
}

func (s *search) findConcept(m *extract.Mention) {
	seen := sighting{Range: m.Range, Qualifiers: m.Qualifiers, concept: m.Concept}
	if m.Concept.Kind == vocab.Modifier && len(s.byConcept[m.Concept]) > 0 {
		seen.Qualifiers = s.Qualify(m.Range)
	}
	s.findUnder(m.Concept, seen)
	if m.Negated {
		if s.Phrase(m.Range) == m.Range {
			for _, l := range s.byNarrower[m.Concept] {
				s.keep(l, seen)
			}
		}
		return
	}
	if m.Concept.Kind != vocab.Modifier {
		for _, absent := range m.Concept.Absent {
			denial := seen
			denial.concept, denial.Negated = absent, true
			s.findUnder(absent, denial)
		}
	}
	for _, former := range m.Concept.Former {
		over := seen
		over.concept, over.Past, over.Former, over.Ended = former, true, true, true
		s.findUnder(former, over)
	}
	if m.Concept.Kind == vocab.Test && !s.testedPositive(m.Range) || m.Given || m.Ended || len(m.Concept.Implies) > 0 && s.HasStatedPurpose(m.Range) {
		return
	}
	for _, implied := range m.Concept.Implies {
		seen.concept, seen.fit, seen.Chronic, seen.Finite = implied, fitImplied, implied.Chronic, false
		s.findUnder(implied, seen)
	}
}

func (s *search) testedPositive(r extract.Range) bool {
	return slices.ContainsFunc(s.measurementsOf(r), func(m *extract.Measurement) bool { return m.Verdict == extract.VerdictPositive })
}

// measurementsOf returns the results whose name includes r.
func (s *search) measurementsOf(r extract.Range) (found []*extract.Measurement) {
	near := s.MeasurementsIn(s.Sentences[s.SentenceAt(r.From)].Range)
	for i := range near {
		if near[i].Term.Overlaps(r) || near[i].Term.Empty() && near[i].Name.Overlaps(r) {
			found = append(found, &near[i])
		}
	}
	return found
}

func (s *search) findUnder(c *vocab.Concept, seen sighting) {
	for _, l := range s.byConcept[c] {
		s.keep(l, seen)
	}
	seen.fit = max(seen.fit, fitNarrower)
	for _, ancestor := range c.Ancestors() {
		for _, l := range s.byConcept[ancestor] {
			s.keep(l, seen)
		}
	}
}

// findWords matches a target word for word at token i, unless the words are
// part of a longer term: "diabetes" is not in "diabetes insipidus".
func (s *search) findWords(l lookup, i int) {
	r := s.wordsAt(l.anchor, i)
	if r.Empty() || s.Words[i].IsGrammar() && r.To == i+1 && s.Text(r) == s.Words[i].Fold {
		return
	}
	for _, m := range s.MentionsIn(r) {
		if longer := m.From < r.From || m.To > r.To; longer && l.alternative == wholeItem || m.Range == r && s.hasSighting(l.query, r) {
			return
		}
	}
	start, end := s.Bytes(r)
	s.keep(l, sighting{Range: r, Qualifiers: s.QualifySpan(start, end)})
}

func (s *search) hasSighting(query int, r extract.Range) bool {
	return len(overlapping(s.sightings[query], r)) > 0
}

func overlapping(sightings []sighting, r extract.Range) []sighting {
	return extract.Overlapping(sightings, r, func(s *sighting) extract.Range { return s.Range })
}

// wordsAt returns the tokens from i on that spell a part's words, with any hyphens and little words between.
func (s *search) wordsAt(p part, i int) extract.Range {
	end := i
	for n, stem := range p.stems {
		for n > 0 && end < len(s.Words) && s.Words[end].Stem != stem && s.bridges(end) {
			end++
		}
		if end == len(s.Words) || s.Words[end].Stem != stem || len(stem) < 4 && s.Words[end].Fold != p.words[n] && s.Words[end].Fold != p.words[n]+"s" {
			return extract.Range{}
		}
		end++
	}
	if len(p.words) == 1 && len(p.words[0]) == 1 && s.Text(extract.Range{From: i, To: end}) == p.words[0] {
		return extract.Range{} // a single letter names something only as a capital
	}
	return extract.Range{From: i, To: end}
}

func (s *search) bridges(i int) bool {
	w := s.Words[i].Fold
	return s.Words[i].Attaches() || w == "-" || w == "'" || s.Tokens[i].Kind == text.Symbol && s.Tokens[i].Gap == text.NoGap && (w == "/" || w == ".")
}

// findEntities counts a tagger's entity as a mention of each item that is named like its label.
func (s *search) findEntities(entities []casebook.Span) {
	for _, span := range entities {
		r := s.TokensAt(span.Start, span.End)
		for _, q := range s.byName[nameKey(span.Label)] {
			if !r.Empty() {
				seen := sighting{Range: r, extent: r, Qualifiers: s.QualifySpan(span.Start, span.End), target: &target{alternative: wholeItem}}
				s.sightings[q.query] = append(s.sightings[q.query], seen)
			}
		}
	}
}

// keep records a sighting of a target's anchor if the target's other parts are there too.
func (s *search) keep(l lookup, seen sighting) {
	if l.spelled && seen.fit == fitNarrower && seen.concept.Kind == vocab.Test && len(seen.concept.Sites) > 0 {
		return // an echocardiogram is no ultrasound of the chest, whatever it shows there
	}
	seen.target, seen.extent = l.target, seen.Range
	if l.narrower {
		seen.fit = max(seen.fit, fitNarrower)
	}
	missing := 0
	for _, p := range l.others {
		switch where, verdict := s.findPart(p, &seen); verdict {
		case partFound:
			seen.extent = seen.extent.Join(where)
		case partDenied:
			if seen.Negated {
				return
			}
			seen.extent, seen.Negated, seen.Cue = seen.extent.Join(where), true, s.Qualify(where).Cue
			if seen.fit == fitNarrower && !l.narrower {
				seen.fit = fitSame // the denial is of the part, whichever case of the anchor it is said of
			}
		case partContradicted:
			return
		case partMissing:
			missing++
		}
	}
	if missing > 0 {
		if !s.takesPartly[l.query] || l.spelled || seen.fit != fitSame || l.anchor.isLiteral() && 2*missing > len(l.others) {
			return
		}
		seen.fit = fitPartly
	}
	found := s.sightings[l.query]
	if last := len(found) - 1; last >= 0 && found[last].Range == seen.Range && found[last].Negated == seen.Negated && found[last].target.alternative == l.alternative {
		if seen.fit < found[last].fit {
			found[last] = seen
		}
		return
	}
	s.sightings[l.query] = append(found, seen)
}
