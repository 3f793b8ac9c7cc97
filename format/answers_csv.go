package format

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"casebook"
	"casebook/format/table"
)

// failedCell fills every item of a note that failed, so that its row cannot pass for an empty form.
const failedCell = "ERROR"

// answersTable writes a row for each sheet: its id, a column for each item, and then the trailing columns.
type answersTable struct {
	w         io.Writer
	form      formIndex
	delimiter byte
	cells     []string
	pending   []byte // the header, until the first row
}

func encodeAnswersTable(delimiter byte) func(io.Writer, *casebook.Form) Encoder[*casebook.Sheet] {
	return func(w io.Writer, form *casebook.Form) Encoder[*casebook.Sheet] {
		t := newAnswersTable(form)
		t.w, t.delimiter, t.pending = w, delimiter, table.AppendRow(nil, delimiter, t.cells...)
		return t
	}
}

// newAnswersTable leaves the header in cells.
func newAnswersTable(form *casebook.Form) *answersTable {
	t := &answersTable{form: indexForm(form)}
	own := func(name string) string {
		for slices.ContainsFunc(form.Items, func(item casebook.Item) bool { return item.ID == name }) {
			name = "casebook_" + name
		}
		return name
	}
	t.cells = []string{own("id")}
	for _, item := range form.Items {
		t.cells = append(t.cells, item.ID)
	}
	t.cells = append(t.cells, own("patient"), own("event"), own("instance"), own("review"), own("error"))
	return t
}

func (t *answersTable) Encode(sheet *casebook.Sheet) error {
	if _, err := t.setCells(sheet); err != nil {
		return err
	}
	t.pending = table.AppendRow(t.pending, t.delimiter, t.cells...)
	return t.Finish()
}

// setCells leaves a sheet's row in cells.
func (t *answersTable) setCells(sheet *casebook.Sheet) ([]entry, error) {
	entries, err := t.form.entries(sheet)
	if err != nil {
		return nil, err
	}
	clear(t.cells)
	items := t.cells[1 : 1+len(t.form.Items)]
	for _, answer := range sheet.Answers {
		if cell := &items[t.form.positions[answer.Item]]; answer.Status != casebook.Rejected {
			if *cell != "" {
				*cell += valueSeparator
			}
			*cell += strings.Join(answer.Values, valueSeparator)
		}
	}
	if sheet.Error != "" {
		for i := range items {
			items[i] = failedCell
		}
	}
	instance := ""
	if sheet.Instance != 0 {
		instance = strconv.Itoa(sheet.Instance)
	}
	t.cells[0] = sheet.ID
	copy(t.cells[1+len(items):], []string{sheet.Patient, sheet.Event, instance, review(entries), sheet.Error})
	return entries, nil
}

func (t *answersTable) Finish() error {
	_, err := t.w.Write(t.pending)
	t.pending = t.pending[:0]
	return err
}

// review names the items that a person should look at, and why.
func review(entries []entry) string {
	var notes []string
	for _, e := range entries {
		if len(e.Flags) == 0 {
			continue
		}
		note := e.Item.ID + ": " + strings.Join(e.Flags, ", ")
		if e.Reason != "" {
			note += " (" + e.Reason + ")"
		}
		notes = append(notes, note)
	}
	return strings.Join(notes, valueSeparator)
}
