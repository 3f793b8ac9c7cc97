// Package visit reads a study's table of date windows, which says to which event a note belongs.
package visit

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"casebook"
	"casebook/format/field"
	"casebook/format/source"
	"casebook/format/table"
)

//go:embed columns.tsv
var columnList string

// maxDays tells a number of days from a date such as 20240301, or 45352 in a spreadsheet.
const maxDays = 10_000

// end is one end of a window: a date moved by some days, or some days from the anchor. The zero value is open.
type end struct {
	date     time.Time
	days     int
	relative bool
}

type window struct {
	event string
	// anchor is the date, or the item with the date, that days count from; "" is the patient's first note.
	anchor   string
	from, to end
}

// Table has the windows of a study's events, which include both their ends.
type Table struct {
	// byPatient has, under "", the windows of every patient who has none of their own for that event.
	byPatient map[string][]window
	events    []casebook.Event
}

// Read reads a table with the columns event, from and to, or event, date, before and after.
func Read(file *source.File) (*Table, error) {
	rows, err := table.NewReader(file, table.Options{IsHeader: func(h table.Header) bool {
		c := table.FindRoles(h, columnList)
		return c.Has("event") && (c.Has("from") || c.Has("date"))
	}})
	if errors.Is(err, table.ErrNoHeader) {
		return nil, errors.New("found no header with the columns event, from and to")
	} else if err != nil {
		return nil, err
	}
	t, columns := &Table{byPatient: map[string][]window{}}, table.FindRoles(rows.Header, columnList)
	var all [][]string
	var lines []int
	order := ""
	err = rows.Each(func(row []string) error {
		for _, role := range []string{"from", "to", "date", "anchor"} {
			order = table.ProvenOrder(order, columns.Cell(row, role))
		}
		all, lines = append(all, row), append(lines, file.Line)
		return nil
	})
	for i := 0; i < len(all) && err == nil; i++ {
		file.Line = lines[i]
		err = t.add(func(role string) string { return columns.Cell(all[i], role) }, cmp.Or(file.DateOrder, order))
	}
	if err == nil && len(t.events) == 0 {
		err = errors.New("the table has no windows")
	}
	return t, err
}

func (t *Table) add(cell func(role string) string, order string) error {
	w := window{event: cell("event"), anchor: cell("anchor")}
	if w.event == "" {
		return errors.New("the row names no event")
	}
	if date, err := table.ParseDate(w.anchor, order); err == nil {
		w.anchor = date
	} else if errors.Is(err, table.ErrAmbiguousDate) {
		return err
	}
	from, errFrom := parseEnd(cmp.Or(cell("from"), cell("date")), order)
	to, errTo := parseEnd(cmp.Or(cell("to"), cell("date")), order)
	before, errBefore := strconv.Atoi(cmp.Or(strings.TrimPrefix(cell("before"), "-"), "0"))
	after, errAfter := strconv.Atoi(cmp.Or(cell("after"), "0"))
	switch {
	case cmp.Or(errFrom, errTo) != nil:
		return cmp.Or(errFrom, errTo)
	case cmp.Or(errBefore, errAfter) != nil:
		return errors.New("before and after are whole numbers of days")
	case from == end{} && to == end{}:
		return nil // a visit that has not taken place
	case to != end{} && from.relative == to.relative && (from.date.After(to.date) || from.days > to.days):
		return errors.New("the window ends before it starts")
	}
	from.days, to.days = from.days-before, to.days+after
	w.from, w.to = from, to
	t.byPatient[cell("patient")] = append(t.byPatient[cell("patient")], w)
	if !slices.ContainsFunc(t.events, func(e casebook.Event) bool { return e.ID == w.event }) {
		t.events = append(t.events, casebook.Event{ID: w.event, Repeats: field.IsYes(cell("repeats")),
			Groups: strings.FieldsFunc(cell("instruments"), func(r rune) bool { return strings.ContainsRune(" ,;|\n", r) })})
	}
	return nil
}

func parseEnd(cell, order string) (end, error) {
	if days, err := strconv.Atoi(strings.TrimSuffix(cell, ".0")); err == nil && max(days, -days) < maxDays || cell == "" {
		return end{days: days, relative: cell != ""}, nil
	}
	iso, err := table.ParseDate(cell, order)
	if err != nil {
		return end{}, err
	}
	date, err := parseDay(iso)
	return end{date: date}, err
}

func parseDay(iso string) (time.Time, error) {
	date, err := time.Parse(time.DateOnly, iso[:min(len(iso), len(time.DateOnly))])
	if err != nil {
		return date, table.ErrNotDate
	}
	return date, nil
}

// Describe adds to a form the table's events, with their instruments if it lists those.
// strict refuses an event that the form does not have.
func (t *Table) Describe(form *casebook.Form, strict bool) error {
	for _, event := range t.events {
		for _, group := range event.Groups {
			if !slices.ContainsFunc(form.Items, func(item casebook.Item) bool { return item.Group == group }) {
				return fmt.Errorf("event %s lists the instrument %q, which the form does not have", event.ID, group)
			}
		}
		at := slices.IndexFunc(form.Events, func(e casebook.Event) bool { return e.ID == event.ID })
		switch {
		case at < 0 && strict:
			return fmt.Errorf("the form has no event %q; use ids such as %s", event.ID, form.Events[0].ID)
		case at < 0:
			form.Events = append(form.Events, event)
		default:
			if form.Events[at].Repeats = form.Events[at].Repeats || event.Repeats; len(event.Groups) > 0 {
				form.Events[at].Groups = event.Groups
			}
		}
	}
	return nil
}

// Events lists the events whose windows hold a day of a patient. dateOf gives
// the patient's date in an item, or for "" that of their first note.
func (t *Table) Events(patient, day string, dateOf func(item string) string) (events []string, err error) {
	date, err := parseDay(day)
	if err != nil {
		return nil, err
	}
	own := t.byPatient[patient]
	for i, w := range slices.Concat(own, t.byPatient[""]) {
		if i >= len(own) && slices.ContainsFunc(own, func(o window) bool { return o.event == w.event }) {
			continue
		}
		anchor, err := parseDay(w.anchor)
		if err != nil && (w.from.relative || w.to.relative) {
			if anchor, err = parseDay(dateOf(w.anchor)); err != nil {
				return nil, fmt.Errorf("the window of %s counts from %s, for which --records gives this patient no date", w.event, w.anchor)
			}
		}
		side := func(e end) int {
			if e.relative {
				e.date = anchor
			} else if e.date.IsZero() {
				return 0
			}
			return date.Compare(e.date.AddDate(0, 0, e.days))
		}
		if side(w.from) >= 0 && side(w.to) <= 0 && !slices.Contains(events, w.event) {
			events = append(events, w.event)
		}
	}
	return events, nil
}
