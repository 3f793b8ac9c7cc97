package xlsx

import (
	"cmp"
	"fmt"
	"io"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"
)

// Sheet is a named table. Its first row is the header.
type Sheet struct {
	Name string
	// Rows hold strings, float64s, ints and nil. A string is stored as text, so it never runs as a formula.
	Rows [][]any
	// Widths are those of the first columns, in characters.
	Widths []float64
}

// Add appends a row of text.
func (s *Sheet) Add(cells ...string) {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	row := make([]any, len(cells))
	for i, cell := range cells {
		if cell != "" {
			row[i] = cell
		}
	}
	s.Rows = append(s.Rows, row)
}

// Write writes a workbook.
func Write(w io.Writer, sheets ...*Sheet) (err error) {
	file := excelize.NewFile()
	defer func() { err = cmp.Or(err, file.Close()) }()
	if err := file.SetSheetName(file.GetSheetName(0), sheets[0].Name); err != nil {
		return err
	}
	for _, sheet := range sheets {
		if err := sheet.write(file); err != nil {
			return fmt.Errorf("sheet %s: %w", sheet.Name, err)
		}
	}
	return file.Write(w)
}

func (s *Sheet) write(file *excelize.File) error {
	if _, err := file.NewSheet(s.Name); err != nil {
		return err
	}
	bold, err := file.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	if err != nil {
		return err
	}
	out, err := file.NewStreamWriter(s.Name)
	if err != nil {
		return err
	}
	err = out.SetPanes(&excelize.Panes{Freeze: true, XSplit: 1, YSplit: 1, TopLeftCell: "B2", ActivePane: "bottomRight"})
	for i, width := range s.Widths {
		err = cmp.Or(err, out.SetColWidth(i+1, i+1, width))
	}
	for i := 0; i < len(s.Rows) && err == nil; i++ {
		for _, cell := range s.Rows[i] {
			if text, _ := cell.(string); len(text) > excelize.TotalCellChars && len(utf16.Encode([]rune(text))) > excelize.TotalCellChars {
				return fmt.Errorf("row %d has a cell of more than Excel's %d characters; write CSV or JSONL", i+1, excelize.TotalCellChars)
			}
		}
		var options excelize.RowOpts
		if i == 0 {
			options.StyleID = bold
		}
		err = out.SetRow(fmt.Sprint("A", i+1), s.Rows[i], options)
	}
	return cmp.Or(err, out.Flush())
}
