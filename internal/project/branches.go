package project

import (
	"maps"
	"slices"

	"casebook"
)

// Branch is what a form's branching logic says of an item, given a record's answers as they now stand.
type Branch string

const (
	// Closed is an item that the form does not ask. Its value is kept, in case the branch opens again, but not exported.
	Closed Branch = "closed"
	// Opened is an item that the engine passed over, and that a person's correction has made the form ask.
	Opened Branch = "opened"
)

// Branches has the items that are closed or opened.
type Branches map[string]Branch

// Branches applies the form's conditions to the record.
func (r Record) Branches(form *casebook.Form) Branches {
	branches := Branches{}
	if !slices.ContainsFunc(form.Items, func(item casebook.Item) bool { return item.When != nil }) {
		return branches
	}
	items := make(map[string]*casebook.Item, len(form.Items))
	for i := range form.Items {
		items[form.Items[i].ID] = &form.Items[i]
	}
	over := func(answer func(Cell) *casebook.Answer) *casebook.Branching {
		return &casebook.Branching{
			Item:   func(id string) *casebook.Item { return items[id] },
			Answer: func(id string) []string { return valuesOf(answer(r.Cells[id])) },
			Event:  r.Event, Instance: max(r.Instance, 1),
		}
	}
	now, filled := over(Cell.Answer), over(func(c Cell) *casebook.Answer { return c.Machine })
	for _, item := range form.Items {
		if now.Asks(item.ID) == casebook.Fails {
			branches[item.ID] = Closed
		} else if r.Check == 0 && filled.Asks(item.ID) == casebook.Fails && now.Asks(item.ID) == casebook.Holds {
			branches[item.ID] = Opened
		}
	}
	return branches
}

const passedOver = "the engine passed over this item, which the form asks since a correction"

// Standing returns the cells as the branching logic leaves them: none for a closed item, and one that waits for an opened item.
func (r Record) Standing(form *casebook.Form) map[string]Cell {
	branches := r.Branches(form)
	if len(branches) == 0 {
		return r.Cells
	}
	cells := maps.Clone(r.Cells)
	for id, branch := range branches {
		if cell := cells[id]; branch == Closed {
			delete(cells, id)
		} else if cell.Decision == nil && !cell.Waiting() {
			cells[id] = Cell{ID: id, Withheld: &casebook.Withheld{Item: id, Reason: passedOver}}
		}
	}
	return cells
}
