package extract

import "iter"

// Amount is a number with its comparator and unit, whatever it belongs to.
type Amount struct {
	Value, Number, Unit Range
	// IsTime marks a duration, an age or a time of day.
	IsTime bool
}

func (v *value) amount() Amount { return Amount{v.Range, v.number, v.unit, v.role == roleTime} }

// Amounts yields every amount in text order.
func (a *Analysis) Amounts() iter.Seq[Amount] {
	return func(yield func(Amount) bool) {
		for n := range a.values {
			if v := &a.values[n]; v.Shape != Worded && !yield(v.amount()) {
				return
			}
		}
	}
}

// AmountAt returns the amount that holds token i, if there is one.
func (a *Analysis) AmountAt(i int) (Amount, bool) {
	if i < 0 || i >= len(a.marks) {
		return Amount{}, false
	}
	if v := a.valueAt(i); v != nil && v.Shape != Worded {
		return v.amount(), true
	}
	return Amount{}, false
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
