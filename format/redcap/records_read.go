package redcap

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"casebook"
	"casebook/format/field"
	"casebook/format/source"
	"casebook/format/table"
	"casebook/text"
)

// separator joins several values in one cell.
const separator = "; "

// pointZero matches a whole number as pandas saves it.
var pointZero = regexp.MustCompile(`^(\d+)\.0$`)

// column says what a column of records holds: an item, one option of it, or an instrument's status.
type column struct {
	item     *casebook.Item
	option   string
	statusOf *string
	// mark and order are the decimal mark and the order of dates that some of its cells prove.
	mark  byte
	order string
}

type recordReader struct {
	*Records
	file                                            *source.File
	columns                                         []column
	id, event, instrument, instance, patient, fault int
	// names are those of instruments and events.
	names field.Spellings
	odd   field.Losses
}

// ReadRecords reads a REDCap export, with raw codes or with labels, or a
// spreadsheet whose columns have the items' ids or labels. idNames are the
// names that the column of ids may have, besides that of the form's key.
func ReadRecords(file *source.File, form *casebook.Form, idNames []string) (*Records, error) {
	r := recordReader{Records: &Records{form: form, layout: NewLayout(form), byRecord: map[string][]*Row{}}, file: file, names: field.Spellings{}}
	for _, item := range r.layout.ordered {
		r.names.First(r.layout.instruments[item.Group])
	}
	idNames = slices.Concat([]string{"casebook_id", r.layout.key}, idNames)
	if key := r.layout.items[form.Key]; key != nil {
		idNames = slices.Insert(idNames, 2, key.Label)
	}
	if file.IDColumn != "" {
		idNames = []string{file.IDColumn}
	}
	known := r.layout.knownColumns()
	rows, err := table.NewReader(file, table.Options{IsHeader: func(h table.Header) bool {
		return h.Find(idNames...) >= 0 && slices.ContainsFunc(h, func(name string) bool { return lookUp(known, name).item != nil })
	}})
	if errors.Is(err, table.ErrNoHeader) {
		return nil, fmt.Errorf("found no header with a column of ids (%s, or one named with --id-column) and a column for an item of the form", r.layout.key)
	} else if err != nil {
		return nil, err
	}
	if err := r.readHeader(rows.Header, known, idNames); err != nil {
		return nil, err
	}
	// How a column writes numbers and dates is known only when all of it has been seen.
	var cells [][]string
	var lines []int
	err = rows.Each(func(row []string) error {
		for i, cell := range row {
			if c := &r.columns[i]; c.mark == 0 && c.item != nil && c.item.Type == casebook.Number {
				c.mark = field.DecimalMark(strings.TrimSpace(cell))
			} else if c.item != nil && c.item.Type == casebook.Date {
				c.order = table.ProvenOrder(c.order, cell)
			}
		}
		cells, lines = append(cells, row), append(lines, file.Line)
		return nil
	})
	seen := map[RowKey]int{}
	for i := 0; i < len(cells) && err == nil; i++ {
		if file.Line = lines[i]; i == 0 && table.Cell(cells[i], r.id) == "" {
			file.Warnf("passed over the row below the header, which has no id")
			continue
		}
		err = r.addRow(cells[i], seen)
	}
	if err != nil {
		return nil, err
	}
	file.Line = 0
	for line := range strings.Lines(r.odd.String()) {
		file.Warnf("%s", strings.TrimSpace(line))
	}
	return r.Records, nil
}

// knownColumns has each column under its exact name, and under the [table.Key] of its names and its label.
func (l *Layout) knownColumns() map[string]column {
	known, loose, labelled := map[string]column{}, map[string]column{}, map[string]column{}
	add := func(to map[string]column, name string, c column) {
		if other, taken := to[table.Key(name)]; taken && other != c {
			c = column{}
		}
		to[table.Key(name)] = c
	}
	for _, item := range l.ordered {
		for _, name := range []string{item.ID, l.names[item.ID]} {
			known["="+name] = column{item: item}
			add(loose, name, column{item: item})
		}
		add(labelled, item.Label, column{item: item})
		known["="+l.instruments[item.Group]+completeSuffix] = column{statusOf: &item.Group}
		for _, option := range item.Options {
			if c := (column{item: item, option: option.Code}); item.Type == casebook.MultiChoice {
				known["="+CheckboxColumn(l.names[item.ID], l.code(item, option.Code))] = c
				add(labelled, item.Label+" (choice="+option.Label+")", c)
			}
		}
	}
	maps.Copy(known, labelled)
	maps.Copy(known, loose)
	delete(known, "")
	return known
}

func lookUp(known map[string]column, name string) column {
	return cmp.Or(known["="+name], known["="+strings.ToLower(name)], known[table.Key(name)])
}

func (r *recordReader) readHeader(header table.Header, known map[string]column, idNames []string) error {
	r.Header, r.columns = header, make([]column, len(header))
	for i, name := range header {
		if r.columns[i] = lookUp(known, name); r.columns[i].item != nil && slices.Contains(r.columns[:i], r.columns[i]) {
			return fmt.Errorf("two columns hold the item %s; remove one", r.columns[i].item.ID)
		}
	}
	free := slices.Clone(header)
	for i, c := range r.columns {
		if c.item != nil && c.item.Skip == "" {
			free[i] = ""
		}
	}
	if r.id = free.Find(idNames...); r.id < 0 {
		r.id = header.Find(idNames...)
	}
	r.event, r.instrument = free.Find(eventColumn, "event name", "casebook_event", "event"), free.Find(instrumentColumn, "repeat instrument")
	r.instance, r.patient = free.Find(instanceColumn, "repeat instance", "casebook_instance", "instance"), free.Find("casebook_patient", "patient")
	r.fault = free.Find("casebook_error", "error")
	own := []int{r.id, r.event, r.instrument, r.instance, r.patient, r.fault, free.Find("casebook_review", "review")}
	for i, name := range header {
		if r.columns[i] == (column{}) && !slices.Contains(own, i) && name != "" && !strings.HasPrefix(name, "redcap_") && !strings.HasSuffix(name, "_timestamp") {
			r.odd.Add("passed over columns that name no single item of the form", name)
		}
	}
	return nil
}

func (r *recordReader) addRow(cells []string, seen map[RowKey]int) error {
	cell := func(column int) string { return table.Unguard(table.Cell(cells, column)) }
	row := &Row{RowKey: RowKey{Record: pointZero.ReplaceAllString(cell(r.id), "$1")}, Values: map[string][]string{}, patient: cell(r.patient), fault: cell(r.fault)}
	if cell(r.instance) != "NA" { // as R writes an empty cell
		row.Instrument = r.names.First(cell(r.instrument))
		instance, err := strconv.Atoi(strings.TrimSuffix(cmp.Or(cell(r.instance), "0"), ".0"))
		if row.Instance = instance; err != nil || instance < 0 {
			return errors.New("the repeat instance is not a whole number")
		}
	}
	if row.Event = r.names.First(cell(r.event)); row.Record == "" {
		return errors.New("the row has no id")
	}
	if first, found := seen[row.RowKey]; found {
		return fmt.Errorf("%s is also on line %d; keep one row", row.RowKey, first)
	}
	seen[row.RowKey] = r.file.Line
	for i, c := range r.columns {
		if cell(i) == "" || row.fault != "" || c.item == nil && c.statusOf == nil {
			continue
		}
		group := c.statusOf
		if c.item != nil {
			values, err := r.values(c, cell(i))
			if err != nil {
				return fmt.Errorf("column %s: %w", r.Header[i], err)
			}
			if len(values) > 0 {
				row.Values[c.item.ID] = append(row.Values[c.item.ID], values...)
			}
			if group = &c.item.Group; len(values) == 0 || i == r.id {
				continue
			}
		}
		if !slices.Contains(row.groups, *group) {
			row.groups = append(row.groups, *group)
		}
	}
	r.Rows, r.byRecord[row.Record] = append(r.Rows, row), append(r.byRecord[row.Record], row)
	return nil
}

// values reads a cell. What does not fit its item is kept as written, as REDCap keeps it.
func (r *recordReader) values(c column, cell string) ([]string, error) {
	item := c.item
	if c.option != "" {
		if cell == "1.0" || field.IsYes(cell) || r.code(item, cell) == c.option && cell != "0" {
			return []string{c.option}, nil
		}
		return nil, nil
	}
	parts := []string{cell}
	if item.Type == casebook.MultiChoice && r.code(item, cell) == "" {
		parts = strings.FieldsFunc(cell, func(c rune) bool { return c == ';' || c == '|' || c == ',' && !strings.ContainsAny(cell, ";|") })
	} else if item.Type == casebook.Result || item.Pick == casebook.All {
		parts = strings.Split(cell, ";")
	}
	var values []string
	for _, part := range parts {
		part = strings.TrimSpace(part)
		value, err := r.value(c, part)
		switch {
		case err != nil && item.Skip == "":
			return nil, err
		case value != "":
			values = append(values, value)
		case part != "" && field.Meaning(part) != field.Unknown:
			values = append(values, part)
			r.odd.Add("kept values that do not fit their items as they are written", item.ID)
		}
	}
	return values, nil
}

func (r *recordReader) value(c column, cell string) (string, error) {
	switch item := c.item; {
	case item.Type == casebook.Number:
		if strings.Contains(item.Format, "comma") {
			c.mark = cmp.Or(c.mark, ',')
		}
		number, err := field.ParseNumber(withoutOwnUnit(item, cell), c.mark)
		if errors.Is(err, field.ErrNotNumber) {
			return "", nil
		}
		return field.Decimal(number), err
	case item.Type == casebook.Date:
		date, err := table.ParseDate(cell, cmp.Or(r.file.DateOrder, c.order))
		if errors.Is(err, table.ErrNotDate) {
			return "", nil
		}
		return date, err
	case field.IsYesNo(item) || len(item.Options) > 0:
		return field.Value(item, r.code(item, cell)), nil
	case cell == "NA":
		return "", nil
	}
	return cell, nil
}

// withoutOwnUnit takes off a number's unit, if that is the one in the item's unit, note or label.
func withoutOwnUnit(item *casebook.Item, cell string) string {
	number := field.WithoutUnit(cell)
	unit := strings.TrimSpace(strings.TrimPrefix(cell, number))
	if strings.EqualFold(unit, item.Unit) || strings.EqualFold(unit, item.Note) || strings.Contains(item.Label, "("+unit+")") {
		return number
	}
	return cell
}

// code finds the option that a cell names, by its code or its label, or returns "".
func (r *recordReader) code(item *casebook.Item, cell string) string {
	options := field.Options(item)
	if field.IsYesNo(item) && len(options) == 0 {
		options = []casebook.Option{{Code: "1", Label: casebook.Yes}, {Code: "0", Label: casebook.No}}
	}
	meaning := field.Meaning(cell)
	for _, matches := range []func(casebook.Option) bool{
		func(o casebook.Option) bool { return o.Code == cell },
		func(o casebook.Option) bool { return r.layout.code(item, o.Code) == strings.TrimSuffix(cell, ".0") },
		func(o casebook.Option) bool {
			return text.Fold(o.Label) == text.Fold(cell) || text.Fold(o.Label)+"." == text.Fold(cell) || strings.EqualFold(o.Code, cell)
		},
		func(o casebook.Option) bool {
			return meaning != "" && cell != "NA" && field.Meaning(o.Label) == meaning
		},
		// R saves a column of 0 and 1 as FALSE and TRUE.
		func(o casebook.Option) bool {
			return o.Code == "1" && cell == "TRUE" || o.Code == "0" && cell == "FALSE"
		},
	} {
		if at := slices.IndexFunc(options, matches); at >= 0 {
			return options[at].Code
		}
	}
	return ""
}
