package redcap

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"casebook"
	"casebook/format/field"
	"casebook/format/table"
)

// Import writes filled forms as a file for REDCap's import tool. A cell stays
// blank unless the notes give a value that its field accepts.
type Import struct {
	// Review has a header, and a row for each disagreement with the records and each patient that they lack.
	Review [][]string

	w       io.Writer
	layout  *Layout
	records *Records
	rows    []importRow
	// lines names the filled form that has each key; claimed holds the rows written.
	lines   map[RowKey]string
	claimed map[RowKey]bool
	losses  field.Losses
}

// Unmatched is the problem, in [Import.Review], of a patient whom the records lack.
const Unmatched = "unmatched patient"

type importRow struct {
	RowKey
	cells map[string]string
}

// NewImport starts a file. With records, which may be nil, it has their columns and holds only what they lack.
func NewImport(w io.Writer, form *casebook.Form, records *Records) *Import {
	return &Import{w: w, layout: NewLayout(form), records: records, lines: map[RowKey]string{}, claimed: map[RowKey]bool{},
		Review: [][]string{{"problem", "record", "event", "instrument", "instance", "field", "in_records", "in_notes", "note", "evidence"}}}
}

// Encode adds the rows of a filled form. One that failed has none.
func (im *Import) Encode(sheet *casebook.Sheet) error {
	if sheet.Error != "" {
		return nil
	}
	line := RowKey{Record: field.Record(&sheet.Filled), Event: sheet.Event, Instance: sheet.Instance}
	if im.records != nil {
		patient := line.Record
		if line.Record = im.records.Find(patient); line.Record == "" {
			if unmatched := (RowKey{Instrument: patient}); im.lines[unmatched] == "" {
				im.lines[unmatched] = patient
				im.Review = append(im.Review, []string{Unmatched, patient, "", "", "", "", "", "", sheet.ID, ""})
			}
			return nil
		}
	}
	if first, taken := im.lines[line]; taken {
		return fmt.Errorf("%s and %s are two lines for one REDCap row (%s); join a patient's notes with --by patient or --by visit", first, sheet.ID, line)
	}
	im.lines[line] = sheet.ID
	keys, values, err := im.split(sheet, line)
	if err != nil {
		return err
	}
	if len(keys) == 0 && im.records == nil && line.Instance == 0 && (line.Event != "" || len(im.layout.form.Events) == 0) {
		keys = []RowKey{line}
	}
	for _, key := range keys {
		if err := im.addRow(sheet, key, values[key]); err != nil {
			return err
		}
	}
	return nil
}

// split sorts a line's values into REDCap's rows, of which each repeating instrument has its own.
func (im *Import) split(sheet *casebook.Sheet, line RowKey) (keys []RowKey, rows map[RowKey]map[string][]string, err error) {
	rows = map[RowKey]map[string][]string{}
	values := field.Answers(&sheet.Filled)
	for _, answer := range sheet.Answers {
		item, key := im.layout.items[answer.Item], line
		if item == nil {
			return nil, nil, fmt.Errorf("note %s has an answer to %q, which is no item of form %s", sheet.ID, answer.Item, im.layout.form.ID)
		}
		if values[item.ID] == nil || item.Skip != "" {
			continue
		}
		if key.Event == "" {
			if key.Event, err = im.onlyEvent(item); err != nil {
				return nil, nil, err
			}
		}
		event := im.layout.form.Event(key.Event)
		if !event.Asks(item) {
			im.losses.Add("left out, because the event does not have the field's instrument", item.ID)
			continue
		}
		if event.HasRows(item) {
			key.Instrument = im.layout.instruments[item.Group]
		}
		if event.HasRows(item) || event.Repeats {
			key.Instance = max(key.Instance, 1)
		}
		if answer.Conflict {
			im.losses.Add("written although the notes also say something else", item.ID)
		}
		if rows[key] == nil {
			keys, rows[key] = append(keys, key), map[string][]string{}
		}
		rows[key][item.ID] = values[item.ID]
	}
	return keys, rows, nil
}

// onlyEvent names the event of an item whose line has none, which is "" if the study has no events.
func (im *Import) onlyEvent(item *casebook.Item) (string, error) {
	var events []string
	for _, event := range im.layout.form.Events {
		if event.Asks(item) {
			events = append(events, event.ID)
		}
	}
	if len(events) > 1 || len(events) == 0 && len(im.layout.form.Events) > 0 {
		return "", fmt.Errorf("field %s is of %d events (%s); say which with --event, or use --by visit", item.ID, len(events), strings.Join(events, ", "))
	}
	return strings.Join(events, ""), nil
}

func (im *Import) addRow(sheet *casebook.Sheet, key RowKey, values map[string][]string) error {
	var existing *Row
	if im.records != nil {
		key, existing = im.records.place(key, values, im.claimed)
	}
	if im.claimed[key] {
		return fmt.Errorf("%s is a second line for one REDCap row (%s); join a patient's notes with --by patient or --by visit", sheet.ID, key)
	}
	im.claimed[key] = true
	row := importRow{key, map[string]string{}}
	for _, answer := range sheet.Answers {
		item, found := im.layout.items[answer.Item], values[answer.Item]
		if found == nil {
			continue
		}
		if existing != nil && existing.Values[item.ID] != nil {
			if old := existing.Values[item.ID]; !im.layout.agree(item, old, found) {
				im.disagree(key, item, old, answer)
			}
			continue
		}
		im.layout.setCells(row.cells, item, found, &im.losses)
	}
	if len(row.cells) > 0 || im.records == nil {
		im.rows = append(im.rows, row)
	}
	return nil
}

func (im *Import) disagree(key RowKey, item *casebook.Item, old []string, answer casebook.Answer) {
	var notes, quotes []string
	for _, evidence := range answer.Evidence {
		if quotes = append(quotes, evidence.Text); !slices.Contains(notes, evidence.Doc) {
			notes = append(notes, evidence.Doc)
		}
	}
	im.Review = append(im.Review, []string{"disagreement", key.Record, key.Event, key.Instrument, instanceCell(key), im.layout.names[item.ID],
		strings.Join(old, separator), strings.Join(answer.Values, separator), strings.Join(notes, separator), strings.Join(quotes, separator)})
}

func instanceCell(key RowKey) string {
	if key.Instance == 0 {
		return ""
	}
	return strconv.Itoa(key.Instance)
}

// Finish writes the file, whose columns depend on all of its rows.
func (im *Import) Finish() error {
	columns := im.columns()
	position := make(map[string]int, len(columns))
	for i, name := range columns {
		position[name] = i
	}
	line := table.AppendRow(nil, ',', columns...)
	cells := make([]string, len(columns))
	for _, row := range im.rows {
		if _, err := im.w.Write(line); err != nil {
			return err
		}
		clear(cells)
		row.cells[im.layout.key], row.cells[eventColumn] = row.Record, row.Event
		row.cells[instrumentColumn], row.cells[instanceColumn] = row.Instrument, instanceCell(row.RowKey)
		for name, cell := range row.cells {
			if cell != "" {
				cells[position[name]] = cell
			}
		}
		line = table.AppendRow(line[:0], ',', cells...)
	}
	_, err := im.w.Write(line)
	return err
}

// columns are those of the export, if that is a raw one that has all that the form needs.
func (im *Import) columns() []string {
	form := im.layout.form
	events := len(form.Events) > 0 || slices.ContainsFunc(im.rows, func(r importRow) bool { return r.Event != "" })
	repeats := slices.ContainsFunc(im.rows, func(r importRow) bool { return r.Instance != 0 }) ||
		slices.ContainsFunc(im.layout.ordered, func(item *casebook.Item) bool { return item.Repeats })
	columns := im.layout.Columns(events, repeats)
	if im.records == nil || len(form.Items) != len(im.records.form.Items) || im.records.Header[0] != im.layout.key {
		return columns
	}
	exported := map[string]bool{}
	for _, name := range im.records.Header {
		if exported[name] = true; !validName.MatchString(cmp.Or(name, "?")) {
			return columns
		}
	}
	if slices.ContainsFunc(columns, func(name string) bool { return !exported[name] }) {
		return columns
	}
	return im.records.Header
}

// Lost says which values were left out or changed to fit their fields.
func (im *Import) Lost() string { return im.losses.String() }
