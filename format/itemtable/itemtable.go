// Package itemtable reads and writes a form as a plain spreadsheet, with an item on each row.
package itemtable

import (
	"cmp"
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"casebook"
	"casebook/format/field"
	"casebook/format/redcap"
	"casebook/format/source"
	"casebook/format/table"
)

// extKey holds, in an item's Ext, the cells of the columns that Casebook does not use.
const extKey = "columns"

var (
	// columnList has a line for each role: the role, then its usual names, best first.
	//go:embed columns.tsv
	columnList string
	//go:embed types.tsv
	typeList string

	types = sync.OnceValue(func() map[string]string { return field.Meanings(typeList) })
	coded = regexp.MustCompile(`(?s)^\s*([^\s,=:]+)\s*[,=:]\s*(\S.*)$`)
	// commaList finds the commas of "1=Yes, 0=No".
	commaList = regexp.MustCompile(`,\s*([\w.-]+\s*=)`)
)

// columns reads the rows of a table of items.
type columns struct{ table.Roles }

func findColumns(header table.Header) columns { return columns{table.FindRoles(header, columnList)} }

// IsHeader recognises the header of a table of items.
func IsHeader(header table.Header) bool {
	c := findColumns(header)
	return (c.Has("label") || c.Has("id")) && (c.Has("type") || c.Has("options"))
}

// Read reads the rows below a header that [IsHeader] accepts.
func Read(file *source.File, rows *table.Reader) (*casebook.Form, error) {
	c, form := findColumns(rows.Header), &casebook.Form{ID: source.Stem(file.Path)}
	var logic []string
	ids, groups, heading := field.Names{}, field.Spellings{}, ""
	err := rows.Each(func(row []string) error {
		if filled := slices.DeleteFunc(slices.Clone(row), func(cell string) bool { return strings.TrimSpace(cell) == "" }); len(filled) == 1 && c.Has("id") && c.Has("label") {
			heading = strings.TrimSpace(filled[0]) // a row of one cell heads a section
			return nil
		}
		if c.Has("type") && c.Has("label") && c.Cell(row, "type")+c.Cell(row, "label")+c.Cell(row, "options") == "" {
			file.Warnf("passed over a row that is no item")
			return nil
		}
		item, err := c.item(row)
		item.Group = groups.First(item.Group)
		if item.ID == "" {
			item.ID = ids.Take(item.Label)
		} else if ids.Take(item.ID) != item.ID {
			return fmt.Errorf("the id %q comes twice; give each item an id of its own", item.ID)
		}
		if err != nil {
			return fmt.Errorf("item %q: %w", item.ID, err)
		}
		if len(form.Items) == source.MaxItems {
			return source.ErrTooManyItems
		}
		item.Section, item.Ext = cmp.Or(item.Section, heading), c.unused(rows.Header, row)
		form.Items, logic = append(form.Items, item), append(logic, c.Cell(row, "when"))
		return nil
	})
	if err != nil {
		return nil, err
	}
	file.Line = 0
	items := field.Index(form)
	for i := range form.Items {
		form.Items[i].When = redcap.ParseLogic(logic[i], items)
	}
	return form, nil
}

func (c columns) item(row []string) (casebook.Item, error) {
	cell := func(role string) string { return c.Cell(row, role) }
	f := redcap.Field{redcap.Name: cell("id"), redcap.Instrument: cell("group"), redcap.Label: cell("label"), redcap.Note: cell("note"),
		redcap.Type: "text", redcap.Validation: cell("format"), redcap.Min: cell("min"), redcap.Max: cell("max"),
		redcap.Required: cell("required"), redcap.Identifier: cell("identifier")}
	written, options := strings.ToLower(cell("type")), parseOptions(cell("options"))
	kind := types()[table.Key(written)]
	switch {
	case kind == "number" && strings.HasPrefix(f[redcap.Validation], "number"), kind == "number" && f[redcap.Validation] == "integer",
		kind == "date" && strings.HasPrefix(f[redcap.Validation], "date"):
	case kind == "number", kind == "integer", kind == "date", kind == "time":
		f[redcap.Validation] = kind
	case kind == "calc", kind == "descriptive", kind == "file":
		f[redcap.Type] = kind
	case kind != "":
	case strings.HasPrefix(written, "date") || strings.HasPrefix(written, "number_"):
		f[redcap.Validation] = written
	case written != "":
		return casebook.Item{ID: cell("id"), Label: cell("label")}, fmt.Errorf("unknown type %q; use yesno, diagnosis, result, number, date, choice, multichoice or text", written)
	case len(options) > 0:
		kind = "radio"
	}
	item, err := f.Item()
	if kind == "date" && cell("format") == "" {
		item.Format = ""
	}
	switch kind {
	case "radio", "checkbox":
		if field.SetChoice(&item, options); kind == "checkbox" && len(options) > 0 {
			item.Type, item.Codes = casebook.MultiChoice, nil
		}
	case "yesno", "diagnosis":
		if len(options) > 0 {
			field.SetChoice(&item, options)
		}
		if item.Type != casebook.Choice {
			item.Type = casebook.ItemType(kind)
		}
	case "result":
		item.Type, err = casebook.Result, f.SetRange(&item)
	}
	item.Section, item.Skip = field.PlainText(cell("section")), cmp.Or(casebook.Skip(cell("skip")), item.Skip)
	c.addHints(&item, row)
	return item, err
}

func (c columns) addHints(item *casebook.Item, row []string) {
	item.Unit, item.Pick = c.Cell(row, "unit"), casebook.Pick(strings.ToLower(c.Cell(row, "pick")))
	item.Synonyms, item.Includes, item.Concepts = split(c.Cell(row, "synonyms")), split(c.Cell(row, "includes")), split(c.Cell(row, "concepts"))
	item.Repeats = field.IsYes(c.Cell(row, "repeats"))
}

func (c columns) unused(header table.Header, row []string) casebook.Ext {
	used := make([]bool, len(header))
	for _, at := range c.Roles {
		used[at] = true
	}
	cells := map[string]any{}
	for i, name := range header {
		if cell := table.Cell(row, i); !used[i] && cell != "" {
			cells[name] = table.Unguard(cell)
		}
	}
	if len(cells) == 0 {
		return nil
	}
	return casebook.Ext{extKey: cells}
}

// split cuts a list at its bars or, if it has none, at line breaks or semicolons.
func split(cell string) (parts []string) {
	separator := ";"
	if strings.Contains(cell, "|") {
		separator = "|"
	} else if strings.Contains(cell, "\n") {
		separator = "\n"
	}
	for part := range strings.SplitSeq(cell, separator) {
		if part = strings.TrimSpace(part); part != "" {
			parts = append(parts, part)
		}
	}
	return parts
}

// parseOptions reads "1, Mild | 2, Severe", "1=Mild; 2=Severe", or bare labels, which are their own codes.
func parseOptions(cell string) (options []casebook.Option) {
	parts := split(cell)
	if len(parts) == 1 && commaList.MatchString(cell) {
		parts = split(commaList.ReplaceAllString(cell, "|$1"))
	} else if code, _, _ := strings.Cut(cell, ","); len(parts) == 1 && !strings.Contains(cell, "|") && strings.Trim(code, "-0123456789 ") != "" {
		parts = split(strings.ReplaceAll(cell, ",", "|"))
	}
	hasCodes := !slices.ContainsFunc(parts, func(part string) bool { return !coded.MatchString(part) })
	for _, part := range parts {
		option := casebook.Option{Code: part, Label: part}
		if hasCodes {
			m := coded.FindStringSubmatch(part)
			option = casebook.Option{Code: m[1], Label: cmp.Or(field.PlainText(m[2]), m[1])}
		}
		options = append(options, option)
	}
	return options
}
