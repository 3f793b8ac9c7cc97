// Package redcap reads and writes REDCap's files: data dictionaries with
// their branching logic, exported records, and files for the import tool.
package redcap

import (
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"casebook"
	"casebook/format/field"
	"casebook/format/source"
	"casebook/format/table"
)

// extKey holds, in an item's Ext, the cells that the item would not give back, by the API's names for their columns.
const extKey = "redcap"

// columnList has a line for each column: the API's name, the download's name, and older ones.
//
//go:embed columns.tsv
var columnList string

var columnNames = sync.OnceValue(func() (names [][]string) {
	for line := range strings.Lines(columnList) {
		names = append(names, strings.Split(strings.TrimSpace(line), "\t"))
	}
	return names
})

// IsDictionary recognises the header of a data dictionary.
func IsDictionary(header table.Header) bool {
	return !slices.ContainsFunc([]int{Name, Instrument, Type, Label}, func(column int) bool { return header.Find(columnNames()[column]...) < 0 })
}

// ReadDictionary reads the rows below a header that [IsDictionary] accepts.
func ReadDictionary(file *source.File, rows *table.Reader) (*casebook.Form, error) {
	var positions [columnCount]int
	for column, names := range columnNames() {
		positions[column] = rows.Header.Find(names...)
	}
	var builder Builder
	missing := "" // R writes NA in empty cells, and the record id never has choices
	err := rows.Each(func(row []string) error {
		if len(builder.fields) == 0 && table.Cell(row, positions[Choices]) == "NA" {
			missing = "NA"
		}
		var f Field
		var extra map[string]any
		for i, cell := range row {
			if column := slices.Index(positions[:], i); column >= 0 && cell != missing {
				f[column] = cell
			} else if cell != missing && cell != "" {
				if extra == nil {
					extra = map[string]any{}
				}
				extra[rows.Header[i]] = cell
			}
		}
		if f.word(Type) == "" && (f.word(Name) == "" || f.word(Instrument) == "") {
			file.Warnf("passed over a row that is no field")
			return nil
		}
		return builder.Add(f, extra)
	})
	if err != nil {
		return nil, err
	}
	file.Line = 0
	form := builder.Form(source.Stem(file.Path))
	if table.Key(rows.Header[positions[Name]]) == table.Key(columnNames()[Name][0]) {
		form.Ext = casebook.Ext{extKey: map[string]any{"header": "api"}}
	}
	return form, nil
}

// Builder makes a form of fields. The first is the record id.
type Builder struct {
	fields []Field
	extras []map[string]any
	items  []casebook.Item
	names  map[string]bool
	groups field.Spellings
}

// Add appends a field, with the cells of any further columns.
func (b *Builder) Add(f Field, extra map[string]any) error {
	item, err := f.Item()
	switch {
	case item.ID == "":
		return errors.New("the field has no variable name")
	case err != nil:
		return fmt.Errorf("field %s: %w", item.ID, err)
	case b.names[item.ID]:
		return fmt.Errorf("the variable name %s comes twice; give each field a name of its own", item.ID)
	case len(b.items) == source.MaxItems:
		return source.ErrTooManyItems
	case b.names == nil:
		b.names, b.groups = map[string]bool{}, field.Spellings{}
	}
	if !validName.MatchString(item.Group) || b.groups[table.Key(item.Group)] == "" {
		item.Group = b.groups.First(item.Group)
	}
	if item.Section = plain(f[Section]); f.word(Section) == "" && len(b.items) > 0 && b.items[len(b.items)-1].Group == item.Group {
		item.Section = b.items[len(b.items)-1].Section
	}
	b.fields, b.extras, b.items, b.names[item.ID] = append(b.fields, f), append(b.extras, extra), append(b.items, item), true
	return nil
}

// Form resolves the branching logic, and keeps in Ext what the items do not say.
func (b *Builder) Form(id string) *casebook.Form {
	form := b.bareForm(id)
	layout := NewLayout(form)
	for i, rendered := range layout.renderAll(form.Items) {
		kept := b.extras[i]
		for column, cell := range b.fields[i] {
			if cell != rendered[column] {
				if kept == nil {
					kept = map[string]any{}
				}
				kept[columnNames()[column][0]] = cell
			}
		}
		if kept != nil {
			form.Items[i].Ext = casebook.Ext{extKey: kept}
		}
	}
	return form
}

func (b *Builder) bareForm(id string) *casebook.Form {
	form := &casebook.Form{ID: id, Items: b.items}
	// The dictionary of a single instrument, as REDCap's library shares it, need not start with a record id.
	if len(b.items) > 0 && b.items[0].Skip != casebook.Descriptive && b.items[0].Type != casebook.Date && b.fields[0].word(Type) == "text" {
		form.Key, form.Items[0].Skip = form.Items[0].ID, casebook.Identifier
	}
	items := field.Index(form)
	for i := range form.Items {
		form.Items[i].When = ParseLogic(b.fields[i][Branching], items)
	}
	return form
}

func (l *Layout) renderAll(items []casebook.Item) []Field {
	fields := make([]Field, len(items))
	var previous *casebook.Item
	for i := range items {
		fields[i], previous = l.render(&items[i], previous), &items[i]
	}
	return fields
}
