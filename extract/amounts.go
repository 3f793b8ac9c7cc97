package extract

import "iter"

// Value is a number with its comparator and unit, or a result word, whatever it belongs to.
type Value struct {
	Range
	// Number and Unit are its parts; both are empty for a result word.
	Number, Unit Range
	Quantity
	// IsTime marks a duration, an age or a time of day.
	IsTime bool
}

func (v *value) exported() Value {
	return Value{v.Range, v.number, v.unit, v.Quantity, v.role == roleTime}
}

// ValuesIn returns the numbers and result words in r, also those that belong to no test.
func (a *Analysis) ValuesIn(r Range) (found []Value) {
	for _, v := range Overlapping(a.values, r, func(v *value) Range { return v.Range }) {
		found = append(found, v.exported())
	}
	return found
}

// Amounts yields, in text order, every value that is a number.
func (a *Analysis) Amounts() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for n := range a.values {
			if v := &a.values[n]; v.Shape != Worded && !yield(v.exported()) {
				return
			}
		}
	}
}

// AmountAt returns the value that holds token i, if there is one and it is a number.
func (a *Analysis) AmountAt(i int) (Value, bool) {
	if i < 0 || i >= len(a.marks) {
		return Value{}, false
	}
	if v := a.valueAt(i); v != nil && v.Shape != Worded {
		return v.exported(), true
	}
	return Value{}, false
}

// NegationCues yields the words that deny something, whether or not the vocabulary knows what.
func (a *Analysis) NegationCues() iter.Seq[Range] {
	return func(yield func(Range) bool) {
		last := int32(0)
		for _, m := range a.marks {
			if m.flags&flagNegated == 0 || m.scope == 0 || m.scope == last {
				continue
			}
			if last = m.scope; !a.cues[last-1].Empty() && !yield(a.cues[last-1]) {
				return
			}
		}
	}
}
