package itemtable

import (
	"casebook"
	"casebook/format/redcap"
	"casebook/format/table"
)

// IsHintHeader recognises the header of a table of hints, which need only name its items.
func IsHintHeader(header table.Header) bool {
	c := findColumns(header)
	return c.Has("id") && len(c.Roles) > 1
}

// ReadHints reads a table of hints as items that have only what their rows give.
func ReadHints(rows *table.Reader) (hints []casebook.Item, err error) {
	c := findColumns(rows.Header)
	err = rows.Each(func(row []string) error {
		hint := casebook.Item{ID: c.Cell(row, "id"), Label: c.Cell(row, "label"), Skip: casebook.Skip(c.Cell(row, "skip")),
			Type: casebook.ItemType(table.Key(c.Cell(row, "type")))}
		c.addHints(&hint, row)
		limits := redcap.Field{redcap.Min: c.Cell(row, "min"), redcap.Max: c.Cell(row, "max")}
		err := limits.SetRange(&hint)
		hints = append(hints, hint)
		return err
	})
	return hints, err
}
