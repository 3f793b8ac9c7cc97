package fill

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"casebook/extract"
	"casebook/vocab"
)

// Why a number is withheld.
const (
	notOneNumber = "the note gives a limit, a range or several numbers, not one number"
	twoReadings  = "the number's point or comma may be a decimal mark or a thousands separator"
	unknownUnit  = "the note gives no unit, and the number does not show which is meant"
	strangeUnit  = "the note's unit cannot be converted to the item's"
	impossible   = "the number is impossible in the note's unit, so one of the two is a slip"
	outsideRange = "the number is outside the item's range"
)

func (s *search) answerNumber(q *question) (found []candidate) {
	for i := range s.Measurements {
		m := &s.Measurements[i]
		if m.Shape == extract.Worded {
			continue
		}
		quantity, test, ok := s.quantityFor(q, m)
		if ok && s.counts(m) {
			c := s.quoteMeasurement("", m)
			if test != m.Test {
				c.scaled = quantity.First
			}
			if c = numberCandidate(c, q, quantity, test); q.item.Pick == "" && s.Qualify(m.Value).Former {
				c.rank, c.firm = rankHedged, false // "8.4% last year, now 7.1%"
			}
			found = append(found, c)
		}
	}
	if len(found) > 0 {
		return found
	}
	for _, seen := range s.relevant(q, q.query) {
		if v, ok := s.amountOf(q, &seen); ok && seen.asserted() {
			found = append(found, numberCandidate(s.quote("", seen.extent.Join(v.Range), sureNarrower), q, v.Quantity, nil))
		}
	}
	return found
}

// quantityFor returns the quantity that a measurement gives for the item, which may be one half of a blood pressure.
func (s *search) quantityFor(q *question, m *extract.Measurement) (extract.Quantity, *vocab.Concept, bool) {
	quantity := m.Quantity
	if m.Shape == extract.Ratio && m.Test != nil {
		asks := func(c *vocab.Concept) bool {
			return m.Test == s.known.pressure && slices.ContainsFunc(q.targets, func(t target) bool { return t.anchor.is(c) })
		}
		switch scale := m.Test.Scale; {
		case asks(s.known.systolic):
			quantity.Shape = extract.Single
			return quantity, s.known.systolic, true
		case asks(s.known.diastolic):
			quantity.Shape, quantity.First = extract.Single, m.Second
			return quantity, s.known.diastolic, true
		case scale != nil && scale.Limits.Max == m.Second:
			quantity.Shape = extract.Single // a score out of its maximum: GCS 14/15
		}
	}
	c := s.claimOf(q, m)
	return quantity, m.Test, c >= claimConcept || c == claimPanel && q.targets[0].anchor.concepts[0].Scale != nil
}

// amountOf returns a drug's dose, or how long something lasted.
func (s *search) amountOf(q *question, seen *sighting) (extract.Value, bool) {
	var where extract.Range
	if duration := s.durationNear(seen.Range); q.asks&asksDuration != 0 && duration != nil {
		where = duration.Range
	} else if doses := s.DosesOf(seen.Range); len(doses) > 0 && q.asks&asksDuration == 0 && !seen.Ended {
		where = doses[0].Value
	}
	if values := s.ValuesIn(where); len(values) > 0 {
		return values[0], true
	}
	return extract.Value{}, false
}

func numberCandidate(c candidate, q *question, v extract.Quantity, test *vocab.Concept) candidate {
	unit := q.unit
	if unit == "" && test != nil && test.Scale != nil && test.Scale.Unit == "yr" {
		unit = test.Scale.Unit // eight months are not an age of 8
	}
	x, reason := inUnit(v, unit, test)
	if reason == "" && !q.item.Range.Contains(x) {
		reason = outsideRange
	}
	if c.withheld = reason; reason == "" {
		c.value, c.firm = strconv.FormatFloat(x, 'f', -1, 64), true
		c.detail.Number, c.detail.Unit = &x, unit
		if unit == "" {
			c.detail.Unit = v.UnitName
		}
	}
	return c
}

// inUnit returns a quantity as one number in a unit, or why it cannot. With no unit wanted, it is as written.
func inUnit(v extract.Quantity, unit string, test *vocab.Concept) (x float64, reason string) {
	var scale *vocab.Scale
	if test != nil {
		scale = test.Scale
	}
	switch {
	case v.Shape != extract.Single || v.Comparator != "" && v.Comparator != "~":
		return 0, notOneNumber
	case v.Other != 0:
		return 0, twoReadings
	case v.UnitName == "" && scale != nil && scale.Unit != "" && v.BareUnit(cmp.Or(unit, scale.Unit), scale) == "" && (unit != "" || !v.Plausible(scale)):
		return 0, unknownUnit
	case unit == "" || v.UnitName == unit:
		return v.First, ""
	}
	from := v.UnitName
	if from == "" {
		from = v.BareUnit(unit, scale)
	}
	x, ok := extract.Convert(v.First, from, unit, scale)
	if !ok {
		return 0, strangeUnit
	}
	if scale != nil && !v.Plausible(scale) && v.UnitName != "" && x != v.First {
		return 0, impossible
	}
	if x != v.First {
		x = roundTo(x, 4)
	}
	return x, ""
}

// roundTo keeps a conversion from inventing precision.
func roundTo(x float64, digits int) float64 {
	if math.Abs(x) >= math.Pow10(digits) {
		return math.Round(x)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
	return rounded
}
