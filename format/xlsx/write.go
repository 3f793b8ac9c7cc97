package xlsx

import (
	"cmp"
	"fmt"
	"io"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"casebook/internal/output"
	"casebook/internal/spool"
)

// Sheet is a named table. Its first row is the header. Rows wait in an encrypted temporary file until it is closed.
type Sheet struct {
	Name string
	// Widths are those of the first columns, in characters.
	Widths []float64

	rows  spool.Queue[[]cell]
	count int
}

// cell is one that is not empty.
type cell struct {
	Column   int
	Text     string
	Number   float64
	IsNumber bool
}

// Texts makes a row of text.
func Texts(cells ...string) []any {
	row := make([]any, len(cells))
	for i, text := range cells {
		if text != "" {
			row[i] = text
		}
	}
	return row
}

// Add appends a row of strings, float64s, ints and nil. A string is stored as text, so it never runs as a formula.
func (s *Sheet) Add(row ...any) error {
	if s.count++; s.count > excelize.TotalRows {
		return fmt.Errorf("sheet %s: more than Excel's %d rows; write CSV or JSONL", s.Name, excelize.TotalRows)
	}
	var cells []cell
	for column, value := range row {
		switch value := value.(type) {
		case string:
			if len(value) > excelize.TotalCellChars && len(utf16.Encode([]rune(value))) > excelize.TotalCellChars {
				return fmt.Errorf("sheet %s: row %d has a cell of more than Excel's %d characters; write CSV or JSONL", s.Name, s.count, excelize.TotalCellChars)
			}
			cells = append(cells, cell{Column: column, Text: value})
		case float64:
			cells = append(cells, cell{Column: column, Number: value, IsNumber: true})
		case int:
			cells = append(cells, cell{Column: column, Number: float64(value), IsNumber: true})
		}
	}
	return s.rows.Add(&cells)
}

// Close discards the rows.
func (s *Sheet) Close() { s.rows.Close() }

// Write writes a workbook.
func Write(w io.Writer, sheets ...*Sheet) error {
	// Large sheets pass through plain files, which an interrupt must not leave behind.
	return output.InTempDir(func(dir string) error { return write(w, excelize.NewFile(excelize.Options{TmpDir: dir}), sheets) })
}

func write(w io.Writer, file *excelize.File, sheets []*Sheet) (err error) {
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
	if err != nil {
		return err
	}
	number, options := 0, excelize.RowOpts{StyleID: bold}
	var row []any
	for cells, err := range s.rows.All() {
		if err != nil {
			return err
		}
		number, row = number+1, appendCells(row[:0], *cells)
		if err := out.SetRow(fmt.Sprint("A", number), row, options); err != nil {
			return err
		}
		options.StyleID = 0
	}
	return out.Flush()
}

func appendCells(row []any, cells []cell) []any {
	for _, c := range cells {
		if row = append(row, make([]any, c.Column-len(row))...); c.IsNumber {
			row = append(row, c.Number)
		} else {
			row = append(row, c.Text)
		}
	}
	return row
}
