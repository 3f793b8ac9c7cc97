package fill

import (
	"casebook"
	"casebook/extract"
)

// How far each kind of answer can be trusted. These rank answers for review; they are not calibrated.
const (
	sureStated   = 0.95
	sureNarrower = 0.85
	sureHedged   = 0.7
	sureInferred = 0.6
)

// candidate is one thing that one note says in answer to an item.
type candidate struct {
	value      string
	detail     casebook.Detail
	attrs      casebook.Attrs
	confidence float64
	// rank orders kinds of support; only candidates of the best rank make the answer.
	rank rank
	// firm is set if a different value elsewhere contradicts this one.
	firm bool
	// withheld is why this is no answer although the note speaks of the item.
	withheld string
	// alternative is the one of the label's alternatives that a denial is about.
	alternative int
	// scaled is the number in its test's own unit, or zero, so that results in different units compare.
	scaled float64
	// sentence is the text around it, by which copied-forward text is known.
	sentence string
	// by is the engine that found it, where two work together, and at its place in the note if a model did.
	by string
	at int
	// observed is set, for a repeating instrument, if the date is not the note's own.
	observed *observed
}

type rank uint8

const (
	rankInferredNo rank = iota + 1
	rankInferred
	rankHedged
	rankDenied
	rankStated
)

// quote makes a candidate whose evidence is the tokens of r.
func (s *search) quote(value string, r extract.Range, confidence float64) candidate {
	return candidate{
		value: value, confidence: confidence, rank: rankStated, alternative: wholeItem,
		detail:   casebook.Detail{Evidence: []casebook.Evidence{s.Doc.Quote(s.Bytes(r))}, Date: s.Doc.Meta[casebook.MetaDate]},
		sentence: s.Text(s.Sentences[s.SentenceAt(r.From)].Range),
	}
}

// quoteSighting quotes a sighting with the words that deny or hedge it.
func (s *search) quoteSighting(value string, seen *sighting) candidate {
	r := seen.extent.Join(seen.Cue)
	if sentence := s.Sentences[s.SentenceAt(seen.From)]; sentence.Heading.Has(seen.From) && sentence.Heading.To < len(s.Tokens) {
		r = r.Join(extract.Range{From: r.From, To: sentence.Heading.To + 1}) // a heading says nothing without its entry
	}
	c := s.quote(value, r, sureStated)
	switch {
	case seen.fit == fitImplied:
		c.infer()
	case seen.Hedged:
		c.confidence, c.rank = sureHedged, rankHedged
	case seen.fit != fitSame:
		c.confidence = sureNarrower
	}
	return c
}

func (s *search) quoteMeasurement(value string, m *extract.Measurement) candidate {
	c := s.quote(value, m.Value.Join(m.Term), sureStated)
	if m.Term.Empty() {
		c = s.quote(value, m.Value.Join(m.Name), sureNarrower)
	}
	c.scaled, _ = m.ScaleValue()
	if date := s.dateNear(m.Value); date != nil && date.ISO != "" {
		c.detail.Date = date.ISO
	}
	return c
}

func (c *candidate) magnitude() float64 {
	if c.scaled != 0 {
		return c.scaled
	}
	return *c.detail.Number
}

func (c *candidate) set(name, value string) {
	if c.attrs == nil {
		c.attrs = casebook.Attrs{}
	}
	c.attrs[name] = value
}

func (c *candidate) infer() {
	c.confidence, c.rank, c.firm = sureInferred, rankInferred, false
	c.set(casebook.AttrInferred, "true")
}

// relevant returns a query's sightings that concern the person and the time that the item asks about.
func (s *search) relevant(q *question, query int) []sighting {
	all := s.sightings[query]
	kept := all[:0:0]
	for _, seen := range all {
		switch {
		case !seen.real(), seen.Other != (q.asks&asksFamily != 0):
		case q.asks&asksGiven != 0 && (seen.Usual || seen.Past || seen.Ended || seen.Chronic || seen.fit == fitImplied):
		case q.asks&asksUsual != 0 && seen.Given:
		case q.asks&asksEpisode != 0 && seen.Past:
		case q.asks&asksPast != 0 && !seen.Past && !seen.Chronic && !seen.Negated && !seen.Ended && !seen.Usual:
		case (q.asks&asksDisease != 0 || !seen.target.anchor.isLiteral() && seen.target.anchor.concepts[0].OnlyDiseases) && seen.fit == fitNarrower && !s.isDisease(&seen):
		default:
			kept = append(kept, seen)
		}
	}
	return kept
}
