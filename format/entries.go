package format

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"casebook"
)

// valueSeparator joins the values of one answer.
const valueSeparator = "; "

// entry is an answered or withheld item as people read it.
type entry struct {
	Position int // in the form
	Item     *casebook.Item
	Value    string // with option labels in place of codes
	// Flags are what a reader should check: conflict, inferred, hedged, withheld.
	Flags      []string
	Reason     string // why it was withheld
	Confidence float64
	Evidence   []casebook.Evidence
}

// formIndex finds a form's items by id.
type formIndex struct {
	*casebook.Form
	positions map[string]int
}

func indexForm(form *casebook.Form) formIndex {
	positions := make(map[string]int, len(form.Items))
	for i, item := range form.Items {
		positions[item.ID] = i
	}
	return formIndex{form, positions}
}

func (f formIndex) position(sheet *casebook.Sheet, item string) (int, error) {
	position, found := f.positions[item]
	if !found {
		return 0, fmt.Errorf("note %s has an answer to %q, which is no item of form %s", sheet.ID, item, f.ID)
	}
	return position, nil
}

// entries lists a sheet's answered and withheld items in the order of the form.
func (f formIndex) entries(sheet *casebook.Sheet) ([]entry, error) {
	var entries []entry
	for _, answer := range sheet.Answers {
		position, err := f.position(sheet, answer.Item)
		if err != nil {
			return nil, err
		}
		if item := &f.Items[position]; answer.Status != casebook.Rejected {
			entries = append(entries, entry{Position: position, Item: item, Value: display(item, answer.Values),
				Flags: flags(answer), Confidence: answer.Confidence, Evidence: allEvidence(answer)})
		}
	}
	for _, withheld := range sheet.Withheld {
		position, err := f.position(sheet, withheld.Item)
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry{Position: position, Item: &f.Items[position],
			Flags: []string{"withheld"}, Reason: withheld.Reason, Evidence: withheld.Evidence})
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.Position, b.Position) })
	return entries, nil
}

func display(item *casebook.Item, values []string) string {
	shown := slices.Clone(values)
	for i, value := range values {
		if at := slices.IndexFunc(item.Options, func(o casebook.Option) bool { return o.Code == value }); at >= 0 {
			shown[i] = item.Options[at].Label
		} else if item.Type == casebook.Number && item.Unit != "" {
			shown[i] += " " + item.Unit
		}
	}
	return strings.Join(shown, valueSeparator)
}

func flags(answer casebook.Answer) []string {
	var flags []string
	if answer.Conflict {
		flags = append(flags, "conflict")
	}
	if answer.Attrs[casebook.AttrInferred] == "true" {
		flags = append(flags, casebook.AttrInferred)
	}
	if modality := answer.Attrs[casebook.AttrModality]; modality != "" && modality != casebook.Actual {
		flags = append(flags, modality)
	}
	return flags
}

func allEvidence(answer casebook.Answer) []casebook.Evidence {
	evidence := slices.Clip(answer.Evidence)
	for _, detail := range answer.Details {
		for _, e := range detail.Evidence {
			if !slices.Contains(evidence, e) {
				evidence = append(evidence, e)
			}
		}
	}
	return evidence
}

// heading names a sheet by its key.
func heading(sheet *casebook.Sheet) string {
	name := cmp.Or(sheet.ID, "(no id)")
	if sheet.Patient != "" && sheet.Patient != sheet.ID {
		name += ", patient " + sheet.Patient
	}
	if sheet.Event != "" {
		name += ", " + sheet.Event
	}
	if sheet.Instance != 0 {
		name += fmt.Sprintf(", instance %d", sheet.Instance)
	}
	return name
}
