package fill

import (
	"fmt"
	"slices"
	"strings"

	"casebook"
)

// findTwins groups the items that have one label and, with all their clues, one meaning.
func (fr *formReader) findTwins() {
	for _, alike := range fr.alike {
		if len(alike) < 2 {
			continue
		}
		classes := map[string][]*question{}
		for _, i := range alike {
			if q := fr.questions[i]; !q.idle && !q.rowDate {
				classes[q.signature()] = append(classes[q.signature()], q)
			}
		}
		for _, class := range classes {
			twins := make([]*casebook.Item, len(class))
			for i, q := range class {
				if twins[i] = q.item; len(class) > 1 {
					q.twins = twins
				}
			}
		}
	}
}

func (q *question) signature() string {
	parts := []string{describe(q.targets), describe(q.subject), q.under, q.unit, string(q.item.Pick), fmt.Sprint(q.asks)}
	for _, o := range q.options {
		parts = append(parts, o.Label)
	}
	return strings.Join(parts, "\x00")
}

// confusedWith lists the twins that can be asked together with the item.
func (q *question) confusedWith(form *casebook.Form) (ids []string) {
	for _, twin := range q.twins {
		together := len(form.Events) == 0 || slices.ContainsFunc(form.Events, func(e casebook.Event) bool { return e.Asks(q.item) && e.Asks(twin) })
		if a, b := q.item.When, twin.When; a != nil && b != nil && a.Op == "=" && b.Op == "=" && a.Item == b.Item && a.Value != b.Value {
			together = together && slices.ContainsFunc(form.Items, func(parent casebook.Item) bool { return parent.ID == a.Item && parent.Type == casebook.MultiChoice })
		}
		if twin != q.item && together {
			ids = append(ids, twin.ID)
		}
	}
	return ids
}

// explain adds to an understanding what the item took from the form around it.
func (q *question) explain(u *Understanding, form *casebook.Form) {
	const mostTwins = 5
	switch {
	case q.item.Skip != "":
		*u = Understanding{Item: u.Item, Label: u.Label, Type: u.Type, Understood: true, Meaning: "left alone: " + string(q.item.Skip)}
	case q.rowDate:
		u.Understood, u.Unknown, u.Meaning = true, nil, "the date of the row's observation"
	case q.bare && q.idle:
		u.Understood, u.Meaning = false, "a property of "+describe(q.subject)+" that only options could answer"
	case q.bare && q.course != "":
		u.Meaning = q.course + ": " + u.Meaning
	case q.confined && !q.bare:
		u.Meaning += ", where the note speaks of " + describe(q.subject)
	}
	if q.under != "" {
		u.Meaning += ", under a heading of the kind " + q.under
	}
	for i, reason := range q.reasons {
		if reason != "" {
			u.Options[q.options[i].Code] = reason
			u.Unknown = slices.DeleteFunc(u.Unknown, func(word string) bool { return slices.Contains(q.optionWords[i].words, word) })
			u.Understood = len(u.Unknown) == 0
		}
	}
	if twins := q.confusedWith(form); len(twins) > 0 {
		u.Understood, u.SameAs = false, twins[:min(len(twins), mostTwins)]
	}
}
