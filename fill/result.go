package fill

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"casebook/extract"
	"casebook/text"
	"casebook/vocab"
)

// claim is how closely an item names the test of a measurement. Where several
// items of a form could take one result, it goes to the closest.
type claim uint8

const (
	claimNone     claim = iota
	claimPanel          // the item is a group of tests that has this one: transaminases
	claimNearby         // the item's words are in the name, but are not its core
	claimConcept        // the same test under another name
	claimWordings       // the very words
)

// largestPanel keeps "blood tests" from taking every result in a note.
const largestPanel = 8

// resultIndex finds the items of type result that a measurement may fill.
type resultIndex struct {
	byConcept map[*vocab.Concept][]*question
	byStem    map[string][]*question
}

func (x *resultIndex) add(q *question) {
	if x.byConcept == nil {
		x.byConcept, x.byStem = map[*vocab.Concept][]*question{}, map[string][]*question{}
	}
	addStem := func(p part) {
		if list := x.byStem[p.stems[0]]; !slices.Contains(list, q) {
			x.byStem[p.stems[0]] = append(list, q)
		}
	}
	for _, wording := range q.wordings {
		addStem(wording)
	}
	for _, t := range q.targets {
		if t.anchor.isLiteral() {
			addStem(t.anchor)
		}
		for _, c := range t.anchor.concepts {
			x.byConcept[c] = append(x.byConcept[c], q)
		}
	}
}

// answerResult returns the item's measurements or, if it asks for findings and has none, what its examination showed.
func (s *search) answerResult(q *question, dealt []candidate) []candidate {
	if len(dealt) == 0 && q.asks&asksFindings != 0 && q.isAboutTest() {
		return s.answerText(q)
	}
	return dealt
}

// dealResults gives each measurement to the items of type result that claim it best.
func (s *search) dealResults() map[*question][]candidate {
	if s.results.byConcept == nil {
		return nil
	}
	dealt := map[*question][]candidate{}
	var takers, best []*question
	for i := range s.Measurements {
		m := &s.Measurements[i]
		takers, best = s.results.byConcept[m.Test], best[:0]
		if m.Test != nil {
			for _, panel := range m.Test.Ancestors() {
				takers = append(slices.Clip(takers), s.results.byConcept[panel]...)
			}
		}
		for k := m.Name.From; k < m.Name.To; k++ {
			takers = append(slices.Clip(takers), s.results.byStem[s.Words[k].Stem]...)
		}
		closest := claimPanel
		for _, q := range takers {
			if c := s.claimOf(q, m); c > closest {
				closest, best = c, append(best[:0], q)
			} else if c == closest && !slices.Contains(best, q) {
				best = append(best, q)
			}
		}
		if len(best) > 0 && s.counts(m) && !s.onlyLeadsToNumber(i) {
			takers = s.spelledAlike(best, m)
			for _, q := range takers {
				c := s.result(m)
				if closest == claimConcept && slices.ContainsFunc(takers, q.isTwinOf) {
					c.withheld = twinItems
				}
				dealt[q] = append(dealt[q], c)
			}
		}
	}
	return dealt
}

// spelledAlike keeps, of items that claim a result equally, those spelled most as the note is.
func (s *search) spelledAlike(items []*question, m *extract.Measurement) []*question {
	if len(items) < 2 {
		return items
	}
	written := s.Text(m.Name)
	for _, has := range []func(label string) bool{
		func(label string) bool { return containsWord(written, label) },
		func(label string) bool { return containsWord(text.Fold(written), text.Fold(label)) },
	} {
		if alike := slices.DeleteFunc(slices.Clone(items), func(q *question) bool { return !has(q.item.Label) }); len(alike) > 0 {
			return alike
		}
	}
	return items
}

// isTwinOf reports whether two items are different names for one test, so that only their wording tells them apart.
func (q *question) isTwinOf(other *question) bool {
	return !strings.EqualFold(q.item.Label, other.item.Label) && describe(q.targets) == describe(other.targets)
}

func containsWord(s, word string) bool {
	_, after, found := strings.Cut(s, word)
	next, _ := utf8.DecodeRuneInString(after)
	return found && !unicode.IsLetter(next)
}

const twinItems = "the form has several items for this test, and the note's words match none of their labels"

// onlyLeadsToNumber reports whether a measurement is the "raised" of "raised CRP at 80 mg/l".
func (s *search) onlyLeadsToNumber(i int) bool {
	m := &s.Measurements[i]
	if m.Verdict != extract.VerdictHigh && m.Verdict != extract.VerdictLow {
		return false
	}
	if end := m.Value.To; m.Name.To < m.Value.From && s.Words[m.Value.From-1].IsGrammar() && end < len(s.Words) && (s.Words[end].Fold == "," || s.Words[end].Fold == "(") {
		return false // "albumin was low, 29 g/l" states both
	}
	return slices.ContainsFunc(s.MeasurementsIn(s.Sentences[s.SentenceAt(m.Value.From)].Range), func(other extract.Measurement) bool {
		return other.Shape != extract.Worded && (other.Name.Overlaps(m.Name) || m.Test != nil && other.Test == m.Test)
	})
}

func (s *search) result(m *extract.Measurement) candidate {
	c := s.quoteMeasurement(s.Text(m.Value), m)
	c.detail.Comparator, c.detail.Unit = m.Comparator, m.UnitName
	if m.Shape == extract.Single && m.Other == 0 {
		c.detail.Number = &m.First
	}
	return c
}

// claimOf says how closely an item names what a measurement is of.
func (s *search) claimOf(q *question, m *extract.Measurement) (best claim) {
	if s.isOfOtherSpecimen(q, m) || q.asks&asksFirst != 0 && s.isAtDischarge(m) {
		return claimNone
	}
	for i := range q.targets {
		t := &q.targets[i]
		if m.Test == nil || !t.anchor.covers(m.Test) || !s.hasParts(t, m) {
			continue
		}
		switch {
		case t.anchor.is(m.Test) || t.narrower || t.spelled:
			best = max(best, claimConcept)
		case t.anchor.concepts[0].Descendants() <= largestPanel && m.Test != s.known.systolic && m.Test != s.known.diastolic:
			best = max(best, claimPanel)
		}
	}
	core := m.Term
	head := s.HeadOf(m.Name)
	if core.Empty() {
		core = head
	}
	for _, wording := range q.allWordings() {
		for i := m.Name.From; i < m.Name.To && (m.Test != nil || m.Shape != extract.Worded || !q.isAlwaysPresent()); i++ {
			switch r := s.wordsAt(wording, i); {
			case r.Empty():
			case s.namesOtherTest(q, m, r):
			case r.Overlaps(core), r.To == m.Name.To && s.IsShortForm(r.From):
				return claimWordings
			case r.Overlaps(head), r.To == m.Name.To && len(s.MentionsIn(r))+len(s.ModifiersIn(r)) == 0, m.Test == nil && len(s.ModifiersIn(r)) == 0, m.Shape == extract.Worded && len(s.ModifiersIn(r)) == 0:
				best = max(best, claimNearby)
			}
		}
	}
	return best
}

func (s *search) isAtDischarge(m *extract.Measurement) bool {
	return s.timeOf(m) == s.known.discharge
}

// timeOf returns admission or discharge if one is named with a result or, failing that, before it in its clause.
func (s *search) timeOf(m *extract.Measurement) *vocab.Concept {
	for _, r := range [...]extract.Range{s.Segment(m.Value), {From: s.Clause(m.Value).From, To: m.Value.From}} {
		for _, when := range slices.Backward(s.ModifiersIn(r)) {
			if when.Concept == s.known.discharge || when.Concept == s.known.admission {
				return when.Concept
			}
		}
	}
	return nil
}

// isOfOtherSpecimen keeps the sodium in urine or the glucose in spinal fluid out of an item for the test in blood.
func (s *search) isOfOtherSpecimen(q *question, m *extract.Measurement) bool {
	if m.Test == nil || m.Test.Scale == nil || !slices.ContainsFunc(q.targets, func(t target) bool { return t.anchor.is(m.Test) }) {
		return false
	}
	specimen := s.specimenOf(m)
	asked := func(t target) bool {
		return slices.ContainsFunc(t.others, func(p part) bool { return p.covers(specimen) })
	}
	return specimen != nil && !slices.ContainsFunc(m.Test.Sites, specimen.IsA) && !slices.ContainsFunc(q.targets, asked)
}

// namesOtherTest reports whether the item's words are part of the name of a
// different test, as "haemoglobin" is of "glycated haemoglobin".
func (s *search) namesOtherTest(q *question, m *extract.Measurement, words extract.Range) bool {
	if m.Term.Empty() && (m.Test != nil || m.Shape == extract.Worded || words == m.Name) || words == m.Term && (m.Shape == extract.Worded || m.Test == nil) || m.Test == nil && !m.Term.Empty() && !words.Overlaps(m.Term) {
		return false
	}
	known := false
	for _, t := range q.targets {
		if t.anchor.covers(m.Test) {
			return false
		}
		known = known || t.anchor.kind() == vocab.Test && t.anchor.concepts[0].Scale != nil && (!t.anchor.weak || s.IsShortForm(words.From))
	}
	return known
}

// isAlwaysPresent reports whether the item is a test that has a level in everyone, and so is never negative.
func (q *question) isAlwaysPresent() bool {
	return len(q.targets) > 0 && q.targets[0].anchor.kind() == vocab.Test && !q.targets[0].anchor.weak &&
		q.targets[0].anchor.concepts[0].Scale != nil && q.targets[0].anchor.concepts[0].Scale.Reference.Min > 0
}

func (q *question) allWordings() []part {
	wordings := slices.Clip(q.wordings)
	for _, t := range q.targets {
		if t.anchor.isLiteral() && len(t.others) == 0 {
			wordings = append(wordings, t.anchor)
		}
	}
	return wordings
}

// hasParts reports whether the rest of a target, such as the site of a scan, is at a measurement.
func (s *search) hasParts(t *target, m *extract.Measurement) bool {
	seen := sighting{Range: m.Name, concept: m.Test, target: t}
	return !slices.ContainsFunc(t.others, func(p part) bool {
		if p.is(s.known.discharge) || p.is(s.known.admission) {
			return !p.is(s.timeOf(m))
		}
		if specimen := s.specimenOf(m); p.kind() == vocab.Site && specimen != nil && p.covers(specimen) {
			return false
		}
		p.circumstance = p.circumstance || p.kind() == vocab.Modifier
		_, found := s.findPart(p, &seen)
		return found != partFound
	})
}
