package project

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"casebook"
	"casebook/text"
)

// Cell is one item of one record: what the engine says, and what a person decided.
type Cell struct {
	ID string `json:"id"`
	// Version is that of the record when the cell last changed.
	Version  int64              `json:"version"`
	Machine  *casebook.Answer   `json:"machine,omitempty"`
	Withheld *casebook.Withheld `json:"withheld,omitempty"`
	// FormVersion is that of the form when the engine gave this answer.
	FormVersion int64     `json:"form_version,omitzero"`
	Decision    *Decision `json:"decision,omitempty"`
	// Reopened is set when a later fill contradicts the decision, which stays until somebody decides again.
	Reopened bool `json:"reopened,omitzero"`
}

// Decision is a person's answer. With no values, it says that the notes give none.
type Decision struct {
	// Answer has the person as By, and as Origin the engine whose answer they saw.
	Answer      casebook.Answer `json:"answer"`
	At          time.Time       `json:"at"`
	Why         string          `json:"why,omitempty"`
	Bulk        bool            `json:"bulk,omitzero"`
	FormVersion int64           `json:"form_version"`
	// Request tells a save that is sent again from a new one.
	Request string `json:"request,omitempty"`
}

// Reviewed reports whether a person's decision stands.
func (c Cell) Reviewed() bool { return c.Decision != nil && !c.Reopened }

// Waiting reports whether the cell needs a person.
func (c Cell) Waiting() bool {
	return c.Reopened || c.Decision == nil && (c.Machine != nil || c.Withheld != nil)
}

// Doubtful reports whether the cell waits and is reopened, withheld or contradicted by the notes.
func (c Cell) Doubtful() bool {
	return c.Waiting() && (c.Reopened || c.Machine == nil || c.Machine.Conflict)
}

// Answer returns the decision if there is one, or else the engine's answer. It is nil for an empty cell.
func (c Cell) Answer() *casebook.Answer {
	switch {
	case c.Decision == nil:
		return c.Machine
	case len(c.Decision.Answer.Values) == 0:
		return nil
	}
	return &c.Decision.Answer
}

func (c Cell) certainty() float64 {
	if c.Doubtful() {
		return 0
	}
	return c.Machine.Confidence
}

// gist writes an answer's values so that order, case, accents and spacing do not count. It is empty for none.
func gist(answer *casebook.Answer) string {
	if answer == nil {
		return ""
	}
	values := make([]string, len(answer.Values))
	for i, value := range answer.Values {
		values[i] = strings.Join(strings.Fields(text.Fold(value)), " ")
	}
	slices.Sort(values)
	return strings.Join(values, "\n")
}

// refill takes a new result from the engine, and reports whether the cell changed.
func (c *Cell) refill(item *casebook.Item, answer *casebook.Answer, withheld *casebook.Withheld) bool {
	before := *c
	if c.Decision != nil {
		// The person has already overruled the evidence that they saw.
		news := answer != nil && (gist(answer) != gist(c.Machine) || slices.ContainsFunc(answer.Evidence, func(e casebook.Evidence) bool {
			return c.Machine == nil || !slices.Contains(c.Machine.Evidence, e)
		}))
		contradicted := news && (gist(answer) != gist(&c.Decision.Answer) || answer.Conflict)
		// An accepted answer needs another look if the notes have since become too ambiguous for one.
		doubted := withheld != nil && !same(withheld, c.Withheld)
		c.Reopened = c.Reopened || contradicted || doubted || checkValues(item, c.Decision.Answer.Values) != nil
	}
	c.Machine, c.Withheld = answer, withheld
	return c.Reopened != before.Reopened || !same(c.Machine, before.Machine) || !same(c.Withheld, before.Withheld)
}

var decimal = regexp.MustCompile(`^-?[0-9]+(\.[0-9]+)?$`)

// checkValues holds what a person enters to the contract of the item's type.
func checkValues(item *casebook.Item, values []string) error {
	several := item.Repeats || item.Pick == casebook.All || item.Type == casebook.MultiChoice || item.Type == casebook.Result || item.Type == casebook.Text
	if len(values) > 1 && !several {
		return errors.New("takes one value")
	}
	for _, value := range values {
		switch item.Type {
		case casebook.YesNo, casebook.Diagnosis:
			if value != casebook.Yes && value != casebook.No {
				return errors.New(`takes "yes" or "no"`)
			}
		case casebook.Choice, casebook.MultiChoice:
			if !slices.ContainsFunc(item.Options, func(o casebook.Option) bool { return o.Code == value }) {
				return errors.New("takes the code of one of its options")
			}
		case casebook.Number:
			if !decimal.MatchString(value) {
				return errors.New("takes a number with a decimal point and no unit, such as 9.1")
			}
		case casebook.Date:
			if !slices.ContainsFunc([]string{"2006", "2006-01", time.DateOnly, "2006-01-02T15:04", "2006-01-02T15:04:05"}, func(layout string) bool {
				_, err := time.Parse(layout, value)
				return err == nil
			}) {
				return errors.New("takes a date as year-month-day, such as 2024-03-01, or just 2024-03 or 2024")
			}
		default:
			if strings.TrimSpace(value) == "" {
				return errors.New("has an empty value")
			}
		}
	}
	return nil
}
