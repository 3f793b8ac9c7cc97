package redcap

import (
	"bytes"
	"encoding/csv"
	"maps"
	"slices"
	"strings"

	"casebook"
	"casebook/format/field"
	"casebook/format/table"
)

// WriteDictionary writes a form as a data dictionary, and notes what that cannot hold.
func WriteDictionary(form *casebook.Form, losses *field.Losses) ([]byte, error) {
	l := NewLayout(form)
	var items []casebook.Item
	for _, item := range l.ordered {
		items = append(items, *item)
	}
	if len(items) > 0 && l.items[form.Key] == nil {
		items = slices.Insert(items, 0, casebook.Item{ID: l.key, Label: "Record ID", Type: casebook.Text, Group: items[0].Group})
	}
	fields := l.restore(items)

	style, extras := 1, map[string]bool{}
	if settings, _ := form.Ext[extKey].(map[string]any); settings["header"] == "api" {
		style = 0
	}
	for i := range items {
		for name := range keptCells(&items[i]) {
			extras[name] = true
		}
		l.noteLosses(&items[i], &fields[i], losses)
	}
	var header []string
	for _, names := range columnNames() {
		header = append(header, names[style])
		delete(extras, names[0])
	}
	header = append(header, slices.Sorted(maps.Keys(extras))...)
	rows := [][]string{header}
	for i := range fields {
		row := slices.Clone(fields[i][:])
		for _, name := range header[columnCount:] {
			cell, _ := keptCells(&items[i])[name].(string)
			row = append(row, cell)
		}
		rows = append(rows, row)
	}
	out := bytes.NewBufferString("\ufeff") // as in REDCap's download; Excel needs it to show accents
	err := csv.NewWriter(out).WriteAll(rows)
	return out.Bytes(), err
}

func keptCells(item *casebook.Item) map[string]any {
	cells, _ := item.Ext[extKey].(map[string]any)
	return cells
}

// restore gives each item's field with the cells of its source, except where the item has been edited since.
func (l *Layout) restore(items []casebook.Item) []Field {
	rendered := l.renderAll(items)
	fields := slices.Clone(rendered)
	var builder Builder
	for i := range fields {
		for column, names := range columnNames() {
			if cell, kept := keptCells(&items[i])[names[0]].(string); kept {
				fields[i][column] = cell
			} else if table.IsFormula(fields[i][column]) && fields[i][column][0] != ' ' {
				fields[i][column] = " " + fields[i][column] // REDCap's own guard, which it trims on upload
			}
		}
		if builder.Add(fields[i], nil) != nil {
			return rendered
		}
	}
	source := builder.bareForm(l.form.ID)
	for i, unedited := range NewLayout(source).renderAll(source.Items) {
		for column, cell := range unedited {
			if keptCells(&items[i]) == nil || cell == rendered[i][column] {
				continue
			}
			fields[i][column] = rendered[i][column]
			if column == Type || column == Validation && fields[i].word(Type) != "text" {
				fields[i][Type], fields[i][Choices], fields[i][Validation] = rendered[i][Type], rendered[i][Choices], rendered[i][Validation]
			}
		}
	}
	return fields
}

func (l *Layout) noteLosses(item *casebook.Item, f *Field, losses *field.Losses) {
	hinted := len(item.Synonyms)+len(item.Includes)+len(item.Concepts) > 0 || item.Pick != "" || item.Unit != "" && item.Note != "" ||
		slices.ContainsFunc(item.Options, func(o casebook.Option) bool { return len(o.Synonyms) > 0 || o.Range != nil })
	foreign := keptCells(item) == nil && hasExpression(item.When)
	if foreign && !strings.Contains(f[Branching], "[") || foreign && strings.ContainsAny(f[Branching], "@%") {
		f[Branching] = ""
		losses.Add("conditions that are not REDCap logic were left out", item.ID)
	}
	for _, loss := range []struct {
		lost  bool
		cause string
	}{
		{hinted, "a dictionary cannot hold hints; keep them in a file for --hints"},
		{item.Type == casebook.Diagnosis, "diagnosis items became yes-or-no fields"},
		{item.Type == casebook.Result, "result items became text fields"},
		{item.Repeats, "a dictionary does not say which instruments repeat; enable that in the project's setup"},
		{l.name(item.ID) != item.ID, "ids that REDCap would refuse were respelled"},
		{l.numbered[item.ID], "option codes that REDCap would refuse became 1, 2, 3"},
	} {
		if loss.lost {
			losses.Add(loss.cause, item.ID)
		}
	}
}

func hasExpression(c *casebook.Condition) bool {
	return c != nil && (c.Expression != "" || hasExpression(c.Not) ||
		slices.ContainsFunc(slices.Concat(c.All, c.Any), func(part casebook.Condition) bool { return hasExpression(&part) }))
}
