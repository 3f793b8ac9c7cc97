package fill

import (
	"slices"

	"casebook/extract"
	"casebook/text"
	"casebook/vocab"
)

// outcome is how one performance of a test came out.
type outcome struct {
	candidate
	verdict extract.Verdict
}

var verdictOfLevel = map[vocab.Level]extract.Verdict{
	vocab.Low: extract.VerdictLow, vocab.Normal: extract.VerdictNormal, vocab.High: extract.VerdictHigh,
}

// is reports whether the outcome is the wanted one, and whether it shows that at all.
func (o *outcome) is(wanted extract.Verdict) (agrees, known bool) {
	fine := func(v extract.Verdict) bool { return v == extract.VerdictNormal || v == extract.VerdictNegative }
	directed := func(v extract.Verdict) bool { return v == extract.VerdictHigh || v == extract.VerdictLow }
	switch {
	case fine(wanted) || fine(o.verdict):
		return fine(wanted) == fine(o.verdict), true
	case directed(wanted):
		return wanted == o.verdict, directed(o.verdict)
	}
	return true, true
}

// outcomes returns how the item's test came out each time, by its result or by what it showed.
func (s *search) outcomes(q *question) (found []outcome) {
	for _, seen := range s.relevant(q, q.query) {
		before := len(found)
		for _, m := range s.measurementsOf(seen.Range) {
			verdict := m.Verdict
			if verdict == "" {
				verdict = verdictOfLevel[m.Level()]
			}
			if verdict != "" {
				found = append(found, outcome{s.quoteMeasurement("", m), verdict})
			}
		}
		quantitative := seen.concept != nil && seen.concept.Scale != nil
		if !quantitative && !seen.Past {
			if report, ok := s.report(&seen); ok && (len(found) == before || report.verdict == extract.VerdictAbnormal) {
				found = append(found[:before], report)
			}
		}
	}
	if q.verdict != "" || len(q.options) > 0 {
		found = append(found, s.outcomesInWords(q)...)
	}
	return found
}

// outcomesInWords reads "hypokalaemia" as a low potassium.
func (s *search) outcomesInWords(q *question) (found []outcome) {
	for _, m := range s.Mentions {
		if m.Negated || m.Hypothetical || m.Other || m.Past || m.Chronic {
			continue
		}
		for _, reading := range m.Concept.Readings {
			if slices.ContainsFunc(q.targets, func(t target) bool { return t.anchor.is(reading.Test) }) {
				found = append(found, outcome{s.quote("", m.Range, sureNarrower), verdictOfLevel[reading.Level]})
			}
		}
	}
	return found
}

// report reads what follows the name of an examination: any disorder makes it
// abnormal, and only denials or normal states make it normal.
func (s *search) report(test *sighting) (outcome, bool) {
	r := s.reportAfter(test.Range)
	var normal extract.Range
	for _, m := range s.MentionsIn(r) {
		switch {
		case !m.Concept.Kind.IsCondition() || m.Hypothetical || m.Past || m.Other || !s.canShow(test, &m):
		case !m.Negated && m.Concept.IsA(s.known.disorder) && (m.Concept != s.known.disorder || s.Phrase(m.Range) != m.Range):
			return outcome{s.quote("", test.extent.Join(m.Range), sureNarrower), extract.VerdictAbnormal}, true
		case normal.Empty() && (m.Negated || len(m.Concept.Parents) == 0):
			normal = m.Range
		}
	}
	for _, v := range s.ValuesIn(r) {
		if normal.Empty() && (v.Verdict == extract.VerdictNormal || v.Verdict == extract.VerdictNegative) {
			normal = v.Range
		}
	}
	if normal.Empty() {
		return outcome{}, false
	}
	return outcome{s.quote("", test.extent.Join(normal), sureNarrower), extract.VerdictNormal}, true
}

// canShow reports whether a finding after a test's name can be what the test
// showed. No scan shows pain, and a later sentence must stay with the organ.
func (s *search) canShow(test *sighting, m *extract.Mention) bool {
	if test.concept == nil || test.concept.IsA(s.known.examination) {
		return true
	}
	if m.Concept.IsA(s.known.pain) || m.Concept.IsA(s.known.fever) {
		return false
	}
	if s.SentenceAt(m.From) == s.SentenceAt(test.From) || len(test.concept.Sites) == 0 || len(m.Concept.Sites) == 0 {
		return true
	}
	return slices.ContainsFunc(m.Concept.Sites, func(site *vocab.Concept) bool {
		return slices.ContainsFunc(test.concept.Sites, func(examined *vocab.Concept) bool { return site.IsA(examined) || examined.IsA(site) })
	})
}

// reportAfter returns the tokens that tell what a test showed: the rest of its
// sentence, and after "CT:" the rest of the line, up to the next test.
func (s *search) reportAfter(test extract.Range) extract.Range {
	const mostSentences = 4
	n := s.SentenceAt(test.From)
	r := extract.Range{From: s.ReportStart(test), To: s.Sentences[n].To}
	if r.From == 0 {
		return extract.Range{}
	}
	if s.Words[r.From-1].Fold == ":" {
		for _, next := range s.Sentences[n+1 : min(len(s.Sentences), n+mostSentences)] {
			if s.Tokens[next.From].Gap >= text.Line && !r.Empty() || !next.Heading.Empty() || s.TurnsToPatient(next.Range) {
				break
			}
			r.To = next.To
		}
	}
	for _, m := range s.MentionsIn(r) {
		if m.Concept.Kind == vocab.Test && (m.Concept.Scale == nil || s.SentenceAt(m.From) > n) || m.Concept.Kind == vocab.Drug {
			r.To = m.From
			break
		}
	}
	return r
}
