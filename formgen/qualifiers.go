package formgen

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"casebook"
	"casebook/extract"
)

// qualifiers say how a note speaks of something. Zero means not said.
type qualifiers struct{ polarity, modality, permanence, experiencer, time uint8 }

// Within each qualifier, the higher value wins if a span has two.
const (
	positive, negative                    uint8 = 1, 2
	actual, hedged, hypothetical, generic uint8 = 1, 2, 3, 4
	finite, permanent                     uint8 = 1, 2
	patient, other                        uint8 = 1, 2
	current, past                         uint8 = 1, 2
)

var qualifierValues = map[string]struct {
	attribute string
	qualifiers
}{
	casebook.Positive:     {casebook.AttrPolarity, qualifiers{polarity: positive}},
	casebook.Negative:     {casebook.AttrPolarity, qualifiers{polarity: negative}},
	casebook.Actual:       {casebook.AttrModality, qualifiers{modality: actual}},
	casebook.Hedged:       {casebook.AttrModality, qualifiers{modality: hedged}},
	casebook.Hypothetical: {casebook.AttrModality, qualifiers{modality: hypothetical}},
	casebook.Generic:      {casebook.AttrModality, qualifiers{modality: generic}},
	casebook.Finite:       {casebook.AttrPermanence, qualifiers{permanence: finite}},
	casebook.Permanent:    {casebook.AttrPermanence, qualifiers{permanence: permanent}},
	casebook.Patient:      {casebook.AttrExperiencer, qualifiers{experiencer: patient}},
	casebook.Other:        {casebook.AttrExperiencer, qualifiers{experiencer: other}},
	casebook.Current:      {casebook.AttrTime, qualifiers{time: current}},
	casebook.Past:         {casebook.AttrTime, qualifiers{time: past}},
}

var (
	modalityNames   = [...]string{actual: casebook.Actual, hedged: casebook.Hedged, hypothetical: casebook.Hypothetical, generic: casebook.Generic}
	permanenceNames = [...]string{finite: casebook.Finite, permanent: casebook.Permanent}
)

func parseQualifiers(values []string) (q qualifiers, err error) {
	for _, value := range values {
		meaning, ok := qualifierValues[strings.ToLower(value)]
		if !ok {
			return q, fmt.Errorf("unknown qualifier %q (have %s)", value, strings.Join(slices.Sorted(maps.Keys(qualifierValues)), ", "))
		}
		q = q.strongest(meaning.qualifiers)
	}
	return q, nil
}

func (q qualifiers) strongest(o qualifiers) qualifiers {
	return qualifiers{
		max(q.polarity, o.polarity), max(q.modality, o.modality), max(q.permanence, o.permanence),
		max(q.experiencer, o.experiencer), max(q.time, o.time),
	}
}

// or fills what q does not say from o.
func (q qualifiers) or(o qualifiers) qualifiers {
	return qualifiers{
		cmp.Or(q.polarity, o.polarity), cmp.Or(q.modality, o.modality), cmp.Or(q.permanence, o.permanence),
		cmp.Or(q.experiencer, o.experiencer), cmp.Or(q.time, o.time),
	}
}

// ofPatient reports whether the note says anything about the patient by it.
func (q qualifiers) ofPatient() bool { return q.experiencer != other && q.modality != generic }

// affirmed reports whether the patient has it, or probably has.
func (q qualifiers) affirmed() bool {
	return q.ofPatient() && q.polarity != negative && q.modality != hypothetical
}

// derivedFrom leaves permanence unsaid: the analysis knows it of a disease, and not of this patient.
func derivedFrom(from extract.Qualifiers) qualifiers {
	q := qualifiers{polarity: positive, modality: actual}
	for _, flag := range []struct {
		set     bool
		meaning qualifiers
	}{
		{from.Negated, qualifiers{polarity: negative}},
		{from.Hedged, qualifiers{modality: hedged}},
		{from.Hypothetical, qualifiers{modality: hypothetical}},
		{from.Generic, qualifiers{modality: generic}},
		{from.Other, qualifiers{experiencer: other}},
		{from.Past, qualifiers{time: past}},
	} {
		if flag.set {
			q = q.strongest(flag.meaning)
		}
	}
	return q
}
