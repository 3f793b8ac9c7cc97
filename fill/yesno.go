package fill

import (
	"slices"

	"casebook"
	"casebook/extract"
	"casebook/vocab"
)

func (s *search) answerYesNo(q *question) []candidate {
	if q.asks&asksAbnormal != 0 && q.isAboutTest() || q.verdict != "" {
		return s.answerAboutResult(q)
	}
	var found []candidate
	for _, seen := range s.relevant(q, q.query) {
		if c, ok := s.presence(q, &seen); ok && !s.isDismissed(&seen) {
			found = append(found, c)
		}
	}
	if q.asks&asksFamily == 0 {
		for i := range q.targets {
			if t := &q.targets[i]; len(t.others) == 0 && !t.anchor.isLiteral() {
				found = append(s.inferFromResults(found, t), s.inferFromCount(t)...)
			}
		}
	}
	return found
}

func (q *question) isAboutTest() bool {
	return len(q.targets) > 0 && (q.targets[0].anchor.kind() == vocab.Test || q.targets[0].anchor.isLiteral())
}

// presence turns a sighting into a yes or a no.
func (s *search) presence(q *question, seen *sighting) (candidate, bool) {
	isTest := seen.concept != nil && seen.concept.Kind == vocab.Test
	over := q.asks&(asksCurrent|asksUsual) != 0 && seen.Ended
	denied := seen.Negated && (!isTest || len(s.measurementsOf(seen.Range)) == 0) || over
	if denied && !s.deniesWhole(seen) || q.asks&asksCurrent != 0 && seen.Past && !seen.Chronic && !denied && !seen.Usual {
		return candidate{}, false
	}
	c := s.quoteSighting(casebook.Yes, seen)
	c.set(casebook.AttrModality, seen.Modality())
	if permanence := seen.Permanence(); permanence != "" {
		c.set(casebook.AttrPermanence, permanence)
	}
	c.firm = seen.fit == fitSame && !seen.Hedged && !seen.Past && !seen.Ended
	switch {
	case denied:
		c.value, c.rank, c.alternative = casebook.No, rankDenied, seen.target.alternative
	case seen.Past || seen.Ended:
		c.set(casebook.AttrTime, casebook.Past)
	}
	return c, true
}

// isDismissed reports whether a suspicion is later denied under a shorter name: "suspected pulmonary embolism ... embolism excluded".
func (s *search) isDismissed(seen *sighting) bool {
	if !seen.Hedged || seen.Negated || seen.concept == nil {
		return false
	}
	const reach = 2000 // tokens
	return slices.ContainsFunc(s.MentionsIn(extract.Range{From: seen.To, To: seen.To + reach}), func(m extract.Mention) bool {
		return m.Negated && m.Concept != s.known.disorder && (m.Concept == seen.concept || slices.Contains(seen.concept.Parents, m.Concept))
	})
}

// deniesWhole reports whether a denial is of the thing itself: "no vomiting"
// does not deny gastrointestinal disorders, nor "no pain in the knee" pain.
func (s *search) deniesWhole(seen *sighting) bool {
	if seen.fit == fitSame || seen.target.narrower || seen.concept == nil {
		return !seen.target.narrower
	}
	// A class is often denied through its usual case: "no drug allergies", "no peripheral edema".
	return seen.fit == fitNarrower && len(seen.target.others) == 0 && slices.ContainsFunc(seen.target.anchor.concepts, func(class *vocab.Concept) bool {
		return slices.Contains(seen.concept.Denies, class)
	})
}

func (s *search) isDisease(seen *sighting) bool {
	return seen.concept == nil || seen.concept.Kind != vocab.Finding
}

// inferFromResults answers a finding such as fever from the test that it is a reading of.
func (s *search) inferFromResults(found []candidate, t *target) []candidate {
	concept := t.anchor.concepts[0]
	for _, reading := range concept.Readings {
		if concept.Chronic {
			break // one high pressure is not hypertension
		}
		for i := range s.Measurements {
			m := &s.Measurements[i]
			if m.Test != reading.Test || !s.counts(m) {
				continue
			}
			c := s.quoteMeasurement(casebook.Yes, m)
			c.infer()
			if m.Shows(reading) {
				found = append(found, c)
			} else if m.Level() == vocab.Normal && len(concept.Readings) == 1 && s.isVitalSign(m.Test) && !t.narrower {
				c.value, c.rank, c.alternative = casebook.No, rankInferredNo, t.alternative
				found = append(found, c)
			}
		}
	}
	return found
}

func (s *search) isVitalSign(test *vocab.Concept) bool { return test.IsA(s.known.vitalSign) }

// counts reports whether a measurement is a real result of the patient's.
func (s *search) counts(m *extract.Measurement) bool {
	q := s.Qualify(m.Value)
	return !q.Other && !q.Generic && !s.IsCondition(m.Value)
}

// inferFromCount answers a concept such as polypharmacy from the number of different drugs taken.
func (s *search) inferFromCount(t *target) []candidate {
	count := t.anchor.concepts[0].Several
	if count == nil {
		return nil
	}
	var kinds []*vocab.Concept
	var c candidate
	for _, m := range s.Mentions {
		related := func(other *vocab.Concept) bool { return other.IsA(m.Concept) || m.Concept.IsA(other) }
		if m.Concept == count.Of || !m.Concept.IsA(count.Of) || !m.Usual || m.Negated || m.Hypothetical || m.Other || m.Ended || m.Allergen || slices.ContainsFunc(kinds, related) {
			continue
		}
		if kinds = append(kinds, m.Concept); len(kinds) == 1 {
			c = s.quote(casebook.Yes, m.Range, 0)
		} else {
			c.detail.Evidence = append(c.detail.Evidence, s.Doc.Quote(s.Bytes(m.Range)))
		}
	}
	if len(kinds) < count.AtLeast {
		return nil
	}
	c.infer()
	return []candidate{c}
}

// answerAboutResult answers "ECG, any abnormality" and "elevated CRP".
func (s *search) answerAboutResult(q *question) (found []candidate) {
	wanted := q.verdict
	if wanted == "" {
		wanted = extract.VerdictAbnormal
	}
	for _, outcome := range s.outcomes(q) {
		if agrees, known := outcome.is(wanted); known {
			outcome.value = casebook.Yes
			if !agrees {
				outcome.value, outcome.rank = casebook.No, rankDenied
			}
			outcome.firm = false
			found = append(found, outcome.candidate)
		}
	}
	return found
}
