package fill

import (
	"slices"

	"casebook/extract"
	"casebook/vocab"
)

// specimenOf returns the fluid other than blood in which a result was measured, or nil.
// The fluid is named with the result, or opens its list: "CSF: glucose 40, leukocytes 900".
func (s *search) specimenOf(m *extract.Measurement) *vocab.Concept {
	own := m.Name.Join(m.Value)
	for _, site := range s.MentionsIn(own) {
		if site.Concept.IsA(s.known.specimen) {
			return site.Concept
		}
	}
	if !m.Test.IsA(s.known.fluidAnalyte) {
		return nil
	}
	for i := own.From; i < own.To; i++ {
		if end, _ := s.lists.inBlood.At(s.Analysis, i); end > 0 {
			return nil
		}
	}
	sentence := s.Sentences[s.SentenceAt(own.From)]
	for _, before := range slices.Backward(s.MentionsIn(extract.Range{From: sentence.From, To: own.To})) {
		c := before.Concept
		specimen := s.specimenIn(c)
		switch {
		case specimen != nil && c.Scale == nil && before.To <= own.From:
			if start := s.ReportStart(before.Range); start > 0 && start <= own.From && !s.hasVerdictAt(start, before.Range) {
				return specimen
			}
		case specimen != nil:
		case c == s.known.blood, c.Kind == vocab.Test && !c.IsA(s.known.fluidAnalyte) && (c.Scale != nil || c.Descendants() > 1 && c != s.known.differential && len(c.Parents) > 0):
			return nil // the list has turned to the blood
		}
	}
	return nil
}

// specimenIn returns the specimen that a concept is, or that it examines.
func (s *search) specimenIn(c *vocab.Concept) *vocab.Concept {
	if c.IsA(s.known.specimen) {
		return c
	}
	if at := slices.IndexFunc(c.Sites, func(site *vocab.Concept) bool { return site.IsA(s.known.specimen) }); at >= 0 && (c.Kind == vocab.Test || c.Kind == vocab.Procedure) {
		return c.Sites[at]
	}
	return nil
}

// hasVerdictAt reports whether a test's report is one word, so that what follows is of something else: "urinalysis normal, glucose 90".
func (s *search) hasVerdictAt(start int, test extract.Range) bool {
	return slices.ContainsFunc(s.measurementsOf(test), func(m *extract.Measurement) bool { return m.Shape == extract.Worded && m.Value.From <= start+1 })
}
