// Package xlsx reads and writes Excel workbooks as rows of text.
package xlsx

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/xuri/excelize/v2"

	"casebook/format/source"
)

// Workbook reads the visible sheets of a workbook in turn.
type Workbook struct {
	// Sheet is the name of the current sheet, and Row the number of the row last read.
	Sheet string
	Row   int

	file   *excelize.File
	sheets []string
	rows   *excelize.Rows
}

// Open reads a workbook. Dates come as ISO 8601 and numbers in full, however the cells show them.
func Open(data []byte) (w *Workbook, err error) {
	if _, err := source.OpenOffice(data); err != nil {
		return nil, err
	}
	defer recoverDamage(&err)
	// Equal limits keep the library from spilling notes into temporary files.
	file, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipSizeLimit: source.MaxUnpacked, UnzipXMLSizeLimit: source.MaxUnpacked})
	if err != nil {
		return nil, fmt.Errorf("not a workbook that can be read: %w", err)
	}
	w = &Workbook{file: file}
	for _, sheet := range file.GetSheetList() {
		if visible, _ := file.GetSheetVisible(sheet); visible {
			w.sheets = append(w.sheets, sheet)
		}
	}
	if len(w.sheets) == 0 {
		return nil, errors.New("the file has no sheets; save it as an Excel workbook (.xlsx)")
	}
	return w, plainFormats(file)
}

// recoverDamage turns a panic of the library on a damaged file into an error.
func recoverDamage(err *error) {
	if recover() != nil {
		*err = errors.New("the workbook is damaged; open it in a spreadsheet and save it again")
	}
}

// NextSheet moves to the next sheet, and returns [io.EOF] after the last.
func (w *Workbook) NextSheet() (err error) {
	defer recoverDamage(&err)
	if len(w.sheets) == 0 {
		return io.EOF
	}
	w.Sheet, w.sheets, w.Row = w.sheets[0], w.sheets[1:], 0
	w.rows, err = w.file.Rows(w.Sheet)
	return err
}

// Next returns the next row of the sheet, or [io.EOF].
func (w *Workbook) Next() (cells []string, err error) {
	defer recoverDamage(&err)
	if !w.rows.Next() {
		if err := w.rows.Error(); err != nil {
			return nil, err
		}
		return nil, io.EOF
	}
	w.Row++
	cells, err = w.rows.Columns()
	for i, cell := range cells {
		if date, marked := strings.CutSuffix(cell, dateMark); marked {
			cells[i] = strings.TrimSuffix(date, "T00:00:00")
		}
	}
	return cells, err
}

// dateMark, a character for private use, ends what was formatted as a date.
const dateMark = "\ue000"

var (
	// literals are the parts of a number format that say nothing of the value's kind.
	literals = regexp.MustCompile(`"[^"]*"|\\.|\[[^\]]*\]|(?i:general)`)
	// padded matches formats such as 00000 and "P"000, which make ids.
	padded = regexp.MustCompile(`^("[^"]*"|\\.|-)*00[0-]*$`)
)

// plainFormats replaces the workbook's number formats, which round numbers and
// write dates in an order that depends on the reader's locale.
func plainFormats(file *excelize.File) error {
	if file.Styles == nil || file.Styles.CellXfs == nil {
		return nil
	}
	ids := map[string]*int{"": new(0)}
	for i := range len(file.Styles.CellXfs.Xf) {
		format := plainFormat(file, file.Styles.CellXfs.Xf[i].NumFmtID)
		if ids[format] == nil {
			style, err := file.NewStyle(&excelize.Style{CustomNumFmt: &format})
			if err != nil {
				return err
			}
			ids[format] = file.Styles.CellXfs.Xf[style].NumFmtID
		}
		file.Styles.CellXfs.Xf[i].NumFmtID = ids[format]
	}
	return nil
}

func plainFormat(file *excelize.File, id *int) string {
	if id == nil {
		return ""
	}
	code := ""
	switch n := *id; { // the formats that the standard builds in
	case n >= 14 && n <= 17, n == 22, n >= 27 && n <= 31, n == 36, n >= 50 && n <= 58:
		code = "d"
	case n >= 18 && n <= 21, n >= 32 && n <= 35, n >= 45 && n <= 47:
		code = "h"
	}
	if file.Styles.NumFmts != nil {
		for _, custom := range file.Styles.NumFmts.NumFmt {
			if custom.NumFmtID == *id {
				code = custom.FormatCode
			}
		}
	}
	switch bare := strings.ToLower(literals.ReplaceAllString(code, "")); {
	case padded.MatchString(code):
		return code
	case strings.ContainsAny(bare, "dy"):
		return `yyyy-mm-dd"T"hh:mm:ss"` + dateMark + `"`
	case strings.ContainsAny(bare, "hs"):
		return "hh:mm"
	case *id == 9 || *id == 10 || strings.Contains(bare, "%"):
		return "0.00%"
	}
	return ""
}
