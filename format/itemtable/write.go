package itemtable

import (
	"maps"
	"slices"
	"strings"

	"casebook"
	"casebook/format/field"
	"casebook/format/redcap"
)

// Rows gives a form as a header and a row for each item, and notes what they cannot hold.
// Columns that no item uses are left out.
func Rows(form *casebook.Form, losses *field.Losses) [][]string {
	header := strings.Fields("id label type options section group unit min max when note format required skip repeats pick synonyms includes concepts")
	own, others := len(header), map[string]any{}
	for _, item := range form.Items {
		cells, _ := item.Ext[extKey].(map[string]any)
		maps.Copy(others, cells)
	}
	header = append(header, slices.Sorted(maps.Keys(others))...)
	rows, layout := [][]string{header}, redcap.VerbatimLayout(form)
	yes := map[bool]string{true: casebook.Yes}
	for i := range form.Items {
		item := &form.Items[i]
		var low, high string
		if item.Range != nil && item.Range.Min != nil {
			low = field.Decimal(*item.Range.Min)
		}
		if item.Range != nil && item.Range.Max != nil {
			high = field.Decimal(*item.Range.Max)
		}
		row := []string{item.ID, item.Label, string(item.Type), options(item, losses), item.Section, item.Group, item.Unit, low, high,
			layout.Logic(item.When), item.Note, item.Format, yes[item.Required], string(item.Skip), yes[item.Repeats], string(item.Pick),
			strings.Join(item.Synonyms, " | "), strings.Join(item.Includes, " | "), strings.Join(item.Concepts, " | ")}
		cells, _ := item.Ext[extKey].(map[string]any)
		for _, name := range header[own:] {
			cell, _ := cells[name].(string)
			row = append(row, cell)
		}
		if rows = append(rows, row); len(item.Ext) > min(1, len(cells)) {
			losses.Add("a table of items cannot hold what was kept from the form's source", item.ID)
		}
	}
	for column := len(header) - 1; column > slices.Index(header, "type"); column-- {
		if !slices.ContainsFunc(rows[1:], func(row []string) bool { return row[column] != "" }) {
			for i := range rows {
				rows[i] = slices.Delete(rows[i], column, column+1)
			}
		}
	}
	return rows
}

func options(item *casebook.Item, losses *field.Losses) string {
	var labels, pairs []string
	bare := true
	for _, option := range field.Options(item) {
		labels, pairs = append(labels, option.Label), append(pairs, option.Code+", "+strings.ReplaceAll(option.Label, "|", "&#124;"))
		if bare = bare && option.Code == option.Label; len(option.Synonyms) > 0 || option.Range != nil {
			losses.Add("a table of items cannot hold hints on options", item.ID)
		}
	}
	if !bare {
		if labels = pairs; slices.ContainsFunc(pairs, func(pair string) bool { return !coded.MatchString(pair) }) {
			losses.Add("a table of items cannot hold option codes with spaces", item.ID)
		}
	}
	if len(labels) == 1 {
		return labels[0] + " |"
	}
	return strings.Join(labels, " | ")
}
