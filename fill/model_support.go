package fill

import (
	"slices"

	"casebook"
	"casebook/extract"
	"casebook/llm"
	"casebook/text"
	"casebook/vocab"
)

// Why an answer is withheld although its quotation is in the note. The rules may be the ones in the wrong, so none of these fails the note.
const (
	emptyQuotation  = "the model's quotation says nothing of the item"
	readOtherwise   = "the built-in filler reads the model's quotation the other way"
	saidOfAnother   = "the model's quotation is about someone other than the patient"
	anotherTestsOwn = "the note gives the model's value for another test"
)

// judge turns an entry into a candidate. A short quotation such as "negative" can stand in
// many places, so it is taken from the first that names the item and bears the answer out.
func (c *consultation) judge(item int, e entry, shown []llm.Passage) candidate {
	places := c.quotes.placesOf(e.Quote, shown)
	switch {
	case len(places) == 0:
		return refusal(inventedQuotation)
	case c.search == nil:
		return c.verify(item, e, places[0])
	case c.triage == nil:
		c.triage = newTriage(findings{search: c.search})
	}
	s, q := c.search, c.found.questions[item]
	naming := c.triage.naming(q)
	var judged []candidate
	for _, place := range places {
		quote := s.TokensAt(place.Start, place.End)
		if slices.ContainsFunc(naming, func(n int) bool { return s.Sentences[n].Overlaps(quote) }) {
			answer := s.weigh(q, c.verify(item, e, place), true)
			if answer.withheld == "" {
				return answer
			}
			judged = append(judged, answer)
		}
	}
	if len(judged) > 0 {
		return judged[0]
	}
	return s.weigh(q, c.verify(item, e, places[0]), false)
}

// weigh withholds an answer if the rules read its quotation against it. That its sentence does
// not name the item only lowers its confidence: such links are what a model is asked for.
func (s *search) weigh(q *question, answer candidate, named bool) candidate {
	if answer.withheld != "" {
		return answer
	}
	quote := s.TokensAt(answer.detail.Evidence[0].Start, answer.detail.Evidence[0].End)
	if !named {
		answer.confidence = min(answer.confidence, sureInferred)
	}
	if s.hasOnlyLittleWords(quote) {
		if !named {
			answer.withheld = emptyQuotation
			return answer
		}
		quote = s.Sentences[s.SentenceAt(quote.From)].Range // the "no" of "Smoker: no"
		answer.detail.Evidence = []casebook.Evidence{s.Doc.Quote(s.Bytes(quote))}
	}
	switch q.item.Type {
	case casebook.YesNo, casebook.Diagnosis:
		answer.withheld = s.objectionToPresence(q, answer.value, quote)
	case casebook.Result, casebook.Number:
		if s.isAnothers(q, s.TokensAt(answer.at, answer.at+1), named) {
			answer.withheld = anotherTestsOwn
		}
	default:
	}
	return answer
}

func (s *search) hasOnlyLittleWords(r extract.Range) bool {
	for i := r.From; i < r.To; i++ {
		if w := s.Words[i]; s.Tokens[i].Kind != text.Symbol && !w.IsGrammar() && !w.Negates() {
			return false
		}
	}
	return true
}

// objectionToPresence is empty unless all that the rules find of the item in a quotation speaks against the value.
func (s *search) objectionToPresence(q *question, value string, quote extract.Range) string {
	objection := ""
	for _, own := range s.answerYesNo(q) {
		if e := own.detail.Evidence[0]; !s.TokensAt(e.Start, e.End).Overlaps(quote) {
			continue
		}
		if own.value == value || own.rank < rankDenied {
			return ""
		}
		objection = readOtherwise
	}
	seen := overlapping(s.sightings[q.query], quote)
	if objection == "" && q.asks&asksFamily == 0 && len(seen) > 0 && !slices.ContainsFunc(seen, func(one sighting) bool { return !one.Other }) {
		return saidOfAnother
	}
	return objection
}

// isAnothers reports whether the rules tie a value to a test that is not the item's. named says that the value's sentence names the item.
func (s *search) isAnothers(q *question, value extract.Range, named bool) bool {
	owned, hasOwn := false, false
	near := s.MeasurementsIn(s.Sentences[s.SentenceAt(value.From)].Range)
	for i := range near {
		m := &near[i]
		fits := s.claimOf(q, m) != claimNone || q.isKinOf(m.Test)
		if hasOwn = hasOwn || fits; !m.Value.Overlaps(value) {
			continue
		}
		if fits || m.Shape == extract.Ratio { // each half of a ratio is a test of its own
			return false
		}
		owned = owned || m.Test != nil && q.namesKnownTest() ||
			slices.ContainsFunc(s.questions, func(other *question) bool {
				return other.item.Type == q.item.Type && s.claimOf(other, m) >= claimConcept
			})
	}
	// An item that is named and left without a value shows that the rules have paired them wrongly.
	return owned && (hasOwn || !named)
}

func (q *question) isKinOf(test *vocab.Concept) bool {
	return test != nil && slices.ContainsFunc(q.targets, func(t target) bool {
		return slices.ContainsFunc(t.anchor.concepts, func(c *vocab.Concept) bool { return c.IsA(test) || test.IsA(c) })
	})
}

func (q *question) namesKnownTest() bool {
	return !isUnknown(q) && q.targets[0].anchor.kind() == vocab.Test && q.targets[0].anchor.concepts[0].Scale != nil
}
