package casebook

import (
	"cmp"
	"slices"
	"strconv"
)

// Truth is the value of a condition over answers that may be missing.
type Truth int8

// The values of a condition, in the order that makes "all" a minimum and "any" a maximum.
const (
	Fails Truth = iota - 1
	Unknown
	Holds
)

// Branching tells which items a form asks, given the answers of one filled form.
type Branching struct {
	// Item returns nil for an id that is no item, such as [CurrentEvent].
	Item func(id string) *Item
	// Answer returns an item's values, if it has any.
	Answer func(id string) []string
	// Event and Instance say which visit and row the form is of. A test of either is unknown while it is zero.
	Event    string
	Instance int
	// Recorded, if set, gives a tested item's values from the study's own records, which then overrule Answer.
	Recorded func(*Condition) (values []string, held bool)

	asked map[string]Truth
}

// Asks evaluates an item's condition.
func (b *Branching) Asks(id string) Truth {
	item := b.Item(id)
	if item == nil || item.When == nil {
		return Holds
	}
	if _, seen := b.asked[id]; !seen {
		if b.asked == nil {
			b.asked = map[string]Truth{}
		}
		b.asked[id] = Unknown // ends a cycle of conditions
		b.asked[id] = b.evaluate(item.When)
	}
	return b.asked[id]
}

func (b *Branching) evaluate(c *Condition) Truth {
	switch {
	case c.Not != nil:
		return -b.evaluate(c.Not)
	case len(c.All) > 0:
		result := Holds
		for i := range c.All {
			result = min(result, b.evaluate(&c.All[i]))
		}
		return result
	case len(c.Any) > 0:
		result := Fails
		for i := range c.Any {
			result = max(result, b.evaluate(&c.Any[i]))
		}
		return result
	}
	return b.compare(c)
}

// outside gives the values that a condition tests, where they are not the filled form's.
// settled is set if the form has no say, even though there may be no values.
func (b *Branching) outside(c *Condition) (values []string, settled bool) {
	switch {
	case c.Item == CurrentEvent && b.Event != "":
		return []string{b.Event}, true
	case c.Item == CurrentInstance && b.Instance > 0:
		return []string{strconv.Itoa(b.Instance)}, true
	case b.Item(c.Item) == nil:
		return nil, true
	case b.Recorded != nil:
		if values, held := b.Recorded(c); held {
			return values, true
		}
	}
	return nil, c.Event != "" && c.Event != b.Event
}

func (b *Branching) compare(c *Condition) Truth {
	values, settled := b.outside(c)
	asked := Holds
	if !settled {
		asked, values = b.Asks(c.Item), b.Answer(c.Item)
	}
	switch {
	case asked == Fails:
		return truthOf(c.Op == "!=") // an item that is not asked is blank
	case asked == Unknown || len(values) == 0:
		return Unknown
	case c.Op == "answered":
		return Holds
	}
	matches := func(wanted ...int) bool {
		return slices.ContainsFunc(values, func(value string) bool {
			return slices.Contains(wanted, compareValues(value, c.Value)) || wanted[0] == 0 && b.Item(c.Item) != nil && b.Item(c.Item).Codes[value] == c.Value && c.Value != ""
		})
	}
	switch c.Op {
	case "=", "":
		return truthOf(matches(0))
	case "!=":
		return truthOf(!matches(0))
	case "<":
		return truthOf(matches(-1))
	case "<=":
		return truthOf(matches(-1, 0))
	case ">":
		return truthOf(matches(1))
	case ">=":
		return truthOf(matches(1, 0))
	}
	return Unknown
}

// compareValues compares two values as numbers if both are, and otherwise as text, which suits ISO dates.
func compareValues(x, y string) int {
	a, errX := strconv.ParseFloat(x, 64)
	b, errY := strconv.ParseFloat(y, 64)
	if errX == nil && errY == nil {
		return cmp.Compare(a, b)
	}
	return cmp.Compare(x, y)
}

func truthOf(b bool) Truth {
	if b {
		return Holds
	}
	return Fails
}
