package fill

import (
	"slices"

	"casebook"
)

const undecidedCondition = "the item is asked only under a condition that the answers do not decide"

// applyConditions removes the answers to items that the form does not ask, given
// its other answers, and withholds those of which that is not known.
func (f *Filler) applyConditions(questions []*question, filled *casebook.Filled, above []casebook.Answer) {
	b := branching{Filler: f, questions: questions, filled: filled, event: f.form.Event(filled.Event), values: map[string][]string{}}
	b.Branching = casebook.Branching{Item: b.item, Answer: b.answered, Event: b.filled.Event, Instance: max(b.filled.Instance, 1)}
	if f.options.Study.Records != nil { // a new row's number then depends on the rows that they hold
		b.Recorded, b.Instance = b.recorded, 0
	}
	for _, answer := range slices.Concat(above, filled.Answers) {
		b.values[answer.Item] = answer.Values
	}
	leftAlone := func(id string) bool {
		return !f.asks(b.item(id), b.event) || b.Asks(id) == casebook.Fails || b.hasTwin(id)
	}
	filled.Withheld = slices.DeleteFunc(filled.Withheld, func(w casebook.Withheld) bool { return leftAlone(w.Item) })
	filled.Answers = slices.DeleteFunc(filled.Answers, func(answer casebook.Answer) bool {
		if leftAlone(answer.Item) {
			return true
		}
		asked := b.Asks(answer.Item)
		if asked == casebook.Unknown {
			filled.Withheld = append(filled.Withheld, casebook.Withheld{Item: answer.Item, Reason: undecidedCondition, Evidence: answer.Evidence})
		}
		return asked != casebook.Holds
	})
}

type branching struct {
	*Filler
	casebook.Branching
	questions []*question
	filled    *casebook.Filled
	event     casebook.Event
	values    map[string][]string
}

// item returns nil for what is no item, such as the current event.
func (b *branching) item(id string) *casebook.Item {
	if at, found := b.positions[id]; found {
		return &b.form.Items[at]
	}
	return nil
}

// answered leaves out an answer that may belong to the item's twin.
func (b *branching) answered(id string) []string {
	if b.values[id] == nil || b.hasTwin(id) {
		return nil
	}
	return b.values[id]
}
