package fill

import (
	"cmp"
	"slices"
	"strconv"

	"casebook"
)

// truth is the value of a condition over answers that may be missing.
type truth int8

const (
	untrue truth = iota - 1
	unknown
	holds
)

const undecidedCondition = "the item is asked only under a condition that the answers do not decide"

// applyConditions removes the answers to items that the form does not ask, given
// its other answers, and withholds those of which that is not known.
func (f *Filler) applyConditions(questions []*question, filled *casebook.Filled, above []casebook.Answer) {
	b := branching{Filler: f, questions: questions, filled: filled, event: f.form.Event(filled.Event), values: map[string][]string{}, asked: map[string]truth{}}
	for _, answer := range slices.Concat(above, filled.Answers) {
		b.values[answer.Item] = answer.Values
	}
	leftAlone := func(id string) bool { return !f.asks(b.item(id), b.event) || b.isAsked(id) == untrue || b.hasTwin(id) }
	filled.Withheld = slices.DeleteFunc(filled.Withheld, func(w casebook.Withheld) bool { return leftAlone(w.Item) })
	filled.Answers = slices.DeleteFunc(filled.Answers, func(answer casebook.Answer) bool {
		if leftAlone(answer.Item) {
			return true
		}
		asked := b.isAsked(answer.Item)
		if asked == unknown {
			filled.Withheld = append(filled.Withheld, casebook.Withheld{Item: answer.Item, Reason: undecidedCondition, Evidence: answer.Evidence})
		}
		return asked != holds
	})
}

type branching struct {
	*Filler
	questions []*question
	filled    *casebook.Filled
	event     casebook.Event
	values    map[string][]string
	asked     map[string]truth
}

// item returns nil for what is no item, such as the current event.
func (b *branching) item(id string) *casebook.Item {
	if at, found := b.positions[id]; found {
		return &b.form.Items[at]
	}
	return nil
}

func (b *branching) isAsked(id string) truth {
	item := b.item(id)
	if item == nil || item.When == nil {
		return holds
	}
	if _, seen := b.asked[id]; !seen {
		b.asked[id] = unknown // ends a cycle of conditions
		b.asked[id] = b.evaluate(item.When)
	}
	return b.asked[id]
}

func (b *branching) evaluate(c *casebook.Condition) truth {
	switch {
	case c.Not != nil:
		return -b.evaluate(c.Not)
	case len(c.All) > 0:
		result := holds
		for i := range c.All {
			result = min(result, b.evaluate(&c.All[i]))
		}
		return result
	case len(c.Any) > 0:
		result := untrue
		for i := range c.Any {
			result = max(result, b.evaluate(&c.Any[i]))
		}
		return result
	}
	return b.compare(c)
}

func (b *branching) compare(c *casebook.Condition) truth {
	values, settled := b.lookUp(c)
	asked := holds
	if !settled {
		if asked = b.isAsked(c.Item); b.values[c.Item] != nil && !b.hasTwin(c.Item) {
			values = b.values[c.Item]
		}
	}
	switch {
	case asked == untrue:
		return truthOf(c.Op == "!=") // an item that is not asked is blank
	case asked == unknown || len(values) == 0:
		return unknown
	case c.Op == "answered":
		return holds
	}
	matches := func(wanted ...int) bool {
		return slices.ContainsFunc(values, func(value string) bool {
			return slices.Contains(wanted, order(value, c.Value)) || wanted[0] == 0 && b.item(c.Item) != nil && b.item(c.Item).Codes[value] == c.Value && c.Value != ""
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
	return unknown
}

// order compares two values as numbers if both are, and otherwise as text, which suits ISO dates.
func order(x, y string) int {
	a, errX := strconv.ParseFloat(x, 64)
	b, errY := strconv.ParseFloat(y, 64)
	if errX == nil && errY == nil {
		return cmp.Compare(a, b)
	}
	return cmp.Compare(x, y)
}

func truthOf(b bool) truth {
	if b {
		return holds
	}
	return untrue
}
