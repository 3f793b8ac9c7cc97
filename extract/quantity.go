package extract

import (
	"maps"
	"math"
	"slices"
	"strings"

	"casebook/vocab"
)

// Shape is the form of a result.
type Shape uint8

// The shapes.
const (
	Worded   Shape = iota // negative, normal, raised
	Single                // 9.1
	Interval              // 1.5-2
	Ratio                 // 120/80, 1:160
	Size                  // 8 x 4
)

// Verdict is what a worded result says; it is the value of an entry in a pack's [result] list.
type Verdict string

// The verdicts. Other results, such as "stable", have none.
const (
	VerdictNormal   Verdict = "normal"
	VerdictAbnormal Verdict = "abnormal"
	VerdictNegative Verdict = "negative"
	VerdictPositive Verdict = "positive"
	VerdictHigh     Verdict = "high"
	VerdictLow      Verdict = "low"
)

// Quantity is the meaning of a result.
type Quantity struct {
	Shape Shape
	// First is the number, and Second the other one of an interval, ratio or size.
	First, Second float64
	// Other is a second reading of First ("1.200") that nothing ruled out, or zero.
	Other float64
	// Comparator is one of < <= > >= and ~ (about).
	Comparator string
	// UnitName is the unit's usual spelling, in lower case: "mg/dl", "10^9/l", "°c".
	UnitName string
	Verdict  Verdict
}

// InScale returns x, a number of this quantity, in the unit of a test's scale.
// A number with no unit is taken to be in that unit if it is plausible there.
func (q Quantity) InScale(x float64, scale *vocab.Scale) (float64, bool) {
	if scale == nil {
		return 0, false
	}
	ok := true
	if q.UnitName == "mm" && scale.Unit == "mm/h" {
		q.UnitName = "" // a sedimentation rate is commonly written without its hour
	}
	if q.UnitName != "" && scale.Unit != "" {
		x, ok = Convert(x, q.UnitName, scale.Unit, scale)
	} else if q.UnitName == "" && scale.Unit == "°c" {
		x, ok = Convert(x, "°", scale.Unit, scale)
	}
	return x, ok && scale.Limits.Level(x) == vocab.Normal
}

// Plausible reports whether the quantity is a possible result on a scale.
func (q Quantity) Plausible(scale *vocab.Scale) bool {
	_, ok := q.InScale(q.First, scale)
	if !ok && q.Other != 0 {
		_, ok = q.InScale(q.Other, scale)
	}
	return ok
}

// settle drops the reading of an ambiguous number that the scale rules out.
func (q *Quantity) settle(scale *vocab.Scale) {
	if q.Other != 0 && (strings.HasSuffix(q.UnitName, "/mm3") || strings.HasSuffix(q.UnitName, "/ul")) && !strings.HasPrefix(q.UnitName, "10^") {
		q.First, q.Other = q.Other, 0 // cells are counted whole
	}
	if q.Other == 0 || q.UnitName == "" && (scale == nil || scale.Unit != "") {
		return
	}
	_, decimal := q.InScale(q.First, scale)
	_, whole := q.InScale(q.Other, scale)
	if whole && !decimal {
		q.First = q.Other
	}
	if whole != decimal {
		q.Other = 0
	}
}

// Level places a result against its test's reference range; zero means that it cannot be placed.
func (m *Measurement) Level() vocab.Level {
	switch m.Verdict {
	case VerdictHigh:
		return vocab.High
	case VerdictLow:
		return vocab.Low
	case VerdictNormal:
		return vocab.Normal
	}
	x, ok := m.ScaleValue()
	if !ok || m.Test.Scale.Reference == vocab.Unbounded {
		return 0
	}
	level := m.Test.Scale.Reference.Level(x)
	switch m.Shape {
	case Ratio:
		// A blood pressure is also high by its second number alone.
		if level == vocab.Normal && m.second != nil && m.second.Reference.Level(m.Second) == vocab.High {
			return vocab.High
		}
	case Interval:
		if top, ok := m.InScale(m.Second, m.Test.Scale); !ok || m.Test.Scale.Reference.Level(top) != level {
			return 0
		}
	}
	open := m.Comparator != "" && m.Comparator != "~"
	if open && (m.Comparator[0] == '<') != (level == vocab.Low) && level != vocab.Normal {
		return 0
	}
	return level
}

// ScaleValue returns the result's first number in its test's own unit, where that is beyond doubt.
func (m *Measurement) ScaleValue() (float64, bool) {
	if m.Test == nil || m.Test.Scale == nil || m.Shape == Worded || m.Shape == Size || m.Other != 0 {
		return 0, false
	}
	q := m.Quantity
	if q.UnitName == "" && m.Test.Scale.Unit != "" {
		if q.UnitName = q.BareUnit(m.Test.Scale.Unit, m.Test.Scale); q.UnitName == "" {
			return 0, false
		}
	}
	return q.InScale(q.First, m.Test.Scale)
}

// Shows reports whether the result bears out a finding, as a temperature of 38.5 °C does fever.
func (m *Measurement) Shows(reading vocab.Reading) bool {
	if m.Test != reading.Test || m.Level() != reading.Level {
		return false
	}
	x, measured := m.ScaleValue()
	switch {
	case reading.Beyond == 0:
		return true
	case reading.Level == vocab.Low:
		return measured && x < reading.Beyond
	}
	return !measured || x >= reading.Beyond
}

// BareUnit returns the unit of a number written without one: the wanted unit or
// the test's own, whichever it is plausible in. It is "" if that could be several.
func (q Quantity) BareUnit(wanted string, scale *vocab.Scale) string {
	if scale == nil || scale.Unit == "" {
		return wanted
	}
	if scale.Unit == "°c" {
		return "°"
	}
	unit, value := "", 0.0
	var perLitre []string
	if scale.Unit == "g/dl" {
		perLitre = []string{"g/l"}
	}
	for _, candidate := range slices.Concat([]string{wanted, scale.Unit}, slices.Sorted(maps.Keys(scale.Factors)), perLitre) {
		q.UnitName = candidate
		switch x, plausible := q.InScale(q.First, scale); {
		case !plausible:
		case unit == "":
			if unit, value = candidate, x; scale.Reference != vocab.Unbounded && scale.Reference.Level(x) == vocab.Normal {
				return unit
			}
		case math.Abs(x-value) > 0.01*math.Abs(value) && unit != wanted:
			return ""
		case scale.Reference != vocab.Unbounded && scale.Reference.Level(x) == vocab.Normal && (x > 3*value || value > 3*x):
			return "" // wild in the item's unit, and normal in another
		}
	}
	return unit
}
