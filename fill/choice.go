package fill

import (
	"cmp"
	"slices"

	"casebook"
	"casebook/extract"
	"casebook/vocab"
)

// longEpisode is the usual line, in seconds, between a brief and a prolonged seizure or faint.
const longEpisode = 300

func (s *search) answerChoice(q *question) []candidate {
	var found []candidate
	choose := func(wanted sense, c candidate) {
		if at := slices.IndexFunc(q.options, func(o option) bool { return o.sense == wanted }); at >= 0 {
			c.value = q.options[at].Code
			found = append(found, c)
		}
	}
	switch {
	case q.offers(senseCertain):
		s.chooseByQuality(q, choose)
	case q.offers(senseShort, senseLong):
		s.chooseByDuration(q, choose)
	case q.offers(senseCurrent, sensePast):
		s.chooseByTime(q, choose)
	case q.offers(senseYes, senseNo):
		for _, c := range s.answerYesNo(q) {
			if c.value == casebook.No || q.offers(senseYes) {
				choose(sense(c.value), c)
			}
		}
	}
	if q.offers(verdictSenses...) {
		s.chooseByOutcome(q, choose)
	}
	found = slices.Concat(found, s.chooseByName(q), s.chooseByNumber(q), s.chooseByEntry(q))
	slices.SortStableFunc(found, func(x, y candidate) int {
		return cmp.Compare(x.detail.Evidence[0].Start, y.detail.Evidence[0].Start)
	})
	return found
}

var verdictSenses = []sense{
	sense(extract.VerdictPositive), sense(extract.VerdictNegative), sense(extract.VerdictNormal),
	sense(extract.VerdictAbnormal), sense(extract.VerdictHigh), sense(extract.VerdictLow),
}

// offers reports whether an option has one of the senses.
func (q *question) offers(senses ...sense) bool {
	for i := range q.options {
		if slices.Contains(senses, q.options[i].sense) {
			return true
		}
	}
	return false
}

// chooseByQuality answers "certainly chronic, possibly chronic or certainly not chronic".
func (s *search) chooseByQuality(q *question, choose func(sense, candidate)) {
	quality := q.options[slices.IndexFunc(q.options, func(o option) bool { return o.quality != nil })].quality
	for _, seen := range s.relevant(q, q.query) {
		c := s.quoteSighting("", &seen)
		where, stated := s.findModifier(conceptPart(quality), &seen, s.Segment(seen.Range))
		isChronic := quality == s.known.chronic
		switch {
		case seen.Negated:
			if c.rank = rankInferredNo; s.deniesWhole(&seen) {
				choose(senseNot, c)
			}
		case isChronic && seen.Chronic && !seen.Hedged, !isChronic && stated == partFound && !seen.Hedged:
			choose(senseCertain, c)
		case !isChronic && stated != partMissing, !isChronic && seen.Past && s.isOver(&seen):
			c = s.quote("", seen.extent.Join(where), sureNarrower)
			c.rank = rankInferred
			choose(senseNot, c)
		case !isChronic || seen.Chronic || !seen.Finite && (seen.fit == fitSame || seen.target.anchor.concepts[0].Covers == nil):
			c.rank, c.confidence = rankHedged, min(c.confidence, sureHedged)
			choose(sensePossible, c)
		}
	}
}

// isOver reports whether a past condition is dated or called former, rather than just listed in the history.
func (s *search) isOver(seen *sighting) bool { return seen.Ended || seen.Former }

func (s *search) chooseByDuration(q *question, choose func(sense, candidate)) {
	for _, seen := range s.relevant(q, q.query) {
		if !seen.asserted() || seen.Past {
			continue
		}
		if duration := s.durationNear(seen.Range); duration != nil && duration.Seconds < 86400 {
			length := senseShort
			if duration.Seconds > longEpisode {
				length = senseLong
			}
			choose(length, s.quote("", seen.extent.Join(duration.Range), sureNarrower))
			continue
		}
		for _, m := range slices.Concat(s.ModifiersIn(s.withPredicate(s.Phrase(seen.Range))), s.ModifiersIn(s.Lasting(seen.Range))) {
			switch c := s.quote("", seen.extent.Join(m.Range), sureNarrower); m.Concept {
			case s.known.brief:
				choose(senseShort, c)
			case s.known.prolonged:
				choose(senseLong, c)
			}
		}
	}
}

func (s *search) chooseByTime(q *question, choose func(sense, candidate)) {
	for _, seen := range s.relevant(q, q.query) {
		switch c := s.quoteSighting("", &seen); {
		case seen.Negated:
			if c.rank = rankInferred; s.deniesWhole(&seen) {
				choose(senseNo, c)
			}
		case seen.Ended || seen.Former || seen.Past && !seen.Chronic && !seen.Usual:
			c.rank = min(c.rank, rankHedged)
			choose(sensePast, c)
		default:
			choose(senseCurrent, c)
		}
	}
}

func (s *search) chooseByOutcome(q *question, choose func(sense, candidate)) {
	if !q.isAboutTest() {
		for _, c := range s.answerYesNo(q) {
			verdict := extract.VerdictPositive
			if c.value == casebook.No {
				verdict = extract.VerdictNegative
			}
			choose(sense(verdict), c)
		}
		return
	}
	for _, o := range s.outcomes(q) {
		o.firm = true
		nearest := slices.IndexFunc(verdictSenses, func(offered sense) bool {
			agrees, known := o.is(extract.Verdict(offered))
			return agrees && known && q.offers(offered)
		})
		if q.offers(sense(o.verdict)) {
			choose(sense(o.verdict), o.candidate)
		} else if nearest >= 0 {
			choose(verdictSenses[nearest], o.candidate)
		}
	}
}

// chooseByName finds the options that the note names, such as "tachycardic" or "bedridden".
func (s *search) chooseByName(q *question) (found []candidate) {
	isState := q.isAboutTest() && !q.targets[0].anchor.isLiteral()
	for i := range q.options {
		o := &q.options[i]
		for _, seen := range s.relevant(q, o.query) {
			// A history of hypertension is not today's blood pressure.
			stale := isState && seen.concept != nil && seen.concept.Kind == vocab.Disease && (seen.Past || seen.Chronic) ||
				isState && (seen.Past || seen.Ended) && s.isVitalSign(q.targets[0].anchor.concepts[0])
			stale = stale || seen.Ended && q.asks&(asksCurrent|asksUsual) != 0
			if seen.asserted() && !stale && !s.namesOtherOption(q, o, &seen) {
				c := s.quoteSighting(o.Code, &seen)
				if c.firm = !seen.Past; seen.Past {
					c.rank = min(c.rank, rankHedged) // this episode's answer comes first
				}
				if isState && s.isVitalSign(q.targets[0].anchor.concepts[0]) && q.targets[0].anchor.concepts[0].Scale != nil && !s.isObserved(&seen) {
					c.rank, c.firm = min(c.rank, rankHedged), false
				}
				found = append(found, c)
			}
		}
	}
	return found
}

// isObserved tells "febrile" at the bedside from "fever for three days", which a measurement overrules.
func (s *search) isObserved(seen *sighting) bool {
	return len(seen.concept.Parents) == 0 || s.Sentences[s.SentenceAt(seen.From)].Section == extract.SectionExam
}

// namesOtherOption reports whether another option fits a sighting better, as "type 2 diabetes" does beside "diabetes".
func (s *search) namesOtherOption(q *question, o *option, seen *sighting) bool {
	return q.item.Type == casebook.Choice && slices.ContainsFunc(q.options, func(other option) bool {
		return other.Option != o.Option && slices.ContainsFunc(overlapping(s.sightings[other.query], seen.Range), func(rival sighting) bool {
			return rival.fit < seen.fit || rival.fit == seen.fit && len(rival.target.others) > len(seen.target.others)
		})
	})
}

// chooseByNumber finds the options that a measurement falls in, by their range or by what they say of the test.
func (s *search) chooseByNumber(q *question) (found []candidate) {
	for i := range s.Measurements {
		m := &s.Measurements[i]
		for k := range q.options {
			if o := &q.options[k]; s.fallsIn(q, o, m) && s.counts(m) && !s.Qualify(m.Value).Past {
				c := s.quoteMeasurement(o.Code, m)
				c.firm, c.confidence = true, sureNarrower
				found = append(found, c)
				break
			}
		}
	}
	return found
}

func (s *search) fallsIn(q *question, o *option, m *extract.Measurement) bool {
	if o.numbers != nil {
		v, test, ok := s.quantityFor(q, m)
		if v.Shape == extract.Ratio && test == s.known.pressure {
			v.Shape = extract.Single
		}
		unit := q.unit
		if unit == "" && test != nil && test.Scale != nil {
			unit = test.Scale.Unit
		}
		x, reason := inUnit(v, unit, test)
		return ok && reason == "" && o.numbers.Contains(x)
	}
	if m.Test == nil || len(o.targets) == 0 || len(o.targets[0].others) > 0 || o.targets[0].anchor.isLiteral() {
		return false
	}
	return slices.ContainsFunc(o.targets[0].anchor.concepts[0].Readings, func(reading vocab.Reading) bool {
		return reading.Test == m.Test && m.Level() == reading.Level && q.levelHasOneOption(reading) && (m.Shape != extract.Worded || m.Test.Scale != nil)
	})
}

// levelHasOneOption is false for a low level of consciousness, which may be any of V, P and U.
func (q *question) levelHasOneOption(reading vocab.Reading) bool {
	count := 0
	for _, o := range q.options {
		if len(o.targets) > 0 && !o.targets[0].anchor.isLiteral() && slices.ContainsFunc(o.targets[0].anchor.concepts[0].Readings, func(r vocab.Reading) bool {
			return r.Test == reading.Test && r.Level == reading.Level
		}) {
			count++
		}
	}
	return count == 1
}
