// Package table reads and writes delimited text as people and spreadsheets
// save it: with commas, semicolons, tabs or bars, any line ending, title rows,
// empty rows and headers in any letter case. It reads Excel workbooks in the same way.
package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"casebook/format/source"
	"casebook/text"
)

// MaxColumns bounds the cells of a row.
const MaxColumns = 20_000

const (
	delimiters = "\t,;|"
	// maxTitleRows is how far down the header is looked for.
	maxTitleRows = 30
)

// ErrNoHeader means that no row near the top was accepted by Options.IsHeader.
var ErrNoHeader = errors.New("no header row")

// RowError is a fault in one row; reading can go on with the next.
type RowError struct{ Err error }

func (e *RowError) Error() string { return e.Err.Error() }
func (e *RowError) Unwrap() error { return e.Err }

// Options describe the table that the caller expects.
type Options struct {
	// IsHeader recognises the header, which settles the delimiter and skips
	// title rows. If nil, the header is the first row with several cells.
	IsHeader func(Header) bool
	// NoQuotes reads quotation marks as ordinary characters.
	NoQuotes bool
}

func (o Options) isHeader() func(Header) bool {
	if o.IsHeader != nil {
		return o.IsHeader
	}
	return func(h Header) bool { return len(slices.DeleteFunc(slices.Clone(h), isEmpty)) > 1 }
}

// Header holds the names of a table's columns, trimmed.
type Header []string

// Find returns the column with the first of the names that is present, or -1.
// Letter case, accents, spaces and punctuation do not count.
func (h Header) Find(names ...string) int {
	keys := make([]string, len(h))
	for i, name := range h {
		keys[i] = Key(name)
	}
	for _, name := range names {
		if i := slices.Index(keys, Key(name)); i >= 0 && keys[i] != "" {
			return i
		}
	}
	return -1
}

// Key reduces a column's name to what [Header.Find] compares.
func Key(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, text.Fold(name))
}

// Reader reads the rows below a header, and keeps the file's Line at the current one.
type Reader struct {
	Header   Header
	file     *source.File
	scanner  scanner
	workbook *workbookRows // in place of the scanner
}

// NewReader finds the delimiter and reads up to and including the header.
func NewReader(file *source.File, options Options) (*Reader, error) {
	if file.IsOffice() {
		return newWorkbookReader(file, options)
	}
	head, err := file.Peek(file.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	delimiter, skip, header := findHeader(head, options)
	if header == nil {
		if bytes.IndexByte(head, 0) >= 0 {
			return nil, source.ErrEncoding
		}
		return nil, ErrNoHeader
	}
	r := &Reader{file: file, scanner: scanner{in: file.Reader, delimiter: delimiter, noQuotes: options.NoQuotes}}
	for range skip {
		_, _ = r.scanner.next() // findHeader has read these title rows already
	}
	file.Line = r.scanner.line + 1
	cells, err := r.scanner.next()
	if err != nil {
		return nil, err
	}
	r.Header = trimmed(cells)
	return r, source.CheckText(strings.Join(cells, ""))
}

// HasHeader reports whether the start of a file has a row that IsHeader accepts.
func HasHeader(head []byte, options Options) bool {
	_, _, header := findHeader(head, options)
	return header != nil
}

// findHeader tries each delimiter. The earliest header wins, and then the widest.
func findHeader(head []byte, options Options) (delimiter byte, skip int, header Header) {
	isHeader, line := options.isHeader(), 0
	for _, candidate := range []byte(delimiters) {
		s := scanner{in: bufio.NewReader(bytes.NewReader(head)), delimiter: candidate, noQuotes: options.NoQuotes}
		for row := range maxTitleRows {
			start := s.line
			cells, err := s.next()
			if errors.Is(err, io.EOF) {
				break
			}
			if cells = trimmed(cells); err != nil || !isHeader(cells) {
				continue
			}
			if header == nil || start < line || start == line && len(cells) > len(header) {
				delimiter, skip, header, line = candidate, row, cells, start
			}
			break
		}
	}
	return delimiter, skip, header
}

// Next returns the next row that is neither empty nor the header again, with
// its cells as written. The end of the table is [io.EOF]. A row can be shorter
// than the header; read it with [Cell]. A *[RowError] for a wrong encoding comes with the cells.
func (r *Reader) Next() ([]string, error) {
	for {
		cells, err := r.nextRow()
		if err != nil {
			return nil, err
		}
		if allEmpty(cells) || len(cells) == 1 && trim(cells[0]) == "```" || slices.EqualFunc(cells, r.Header, equalTrimmed) {
			continue
		}
		if width := len(r.Header); len(cells) > width {
			if !allEmpty(cells[width:]) {
				return nil, &RowError{fmt.Errorf("the row has %d cells and the header %d; put a cell that contains %q in quotes",
					len(cells), width, r.scanner.delimiter)}
			}
			cells = cells[:width]
		}
		for _, cell := range cells {
			if err := source.CheckText(cell); err != nil {
				return cells, &RowError{err}
			}
		}
		return cells, nil
	}
}

func (r *Reader) nextRow() ([]string, error) {
	if r.workbook != nil {
		return r.workbook.next()
	}
	r.file.Line = r.scanner.line + 1
	return r.scanner.next()
}

// Each visits the remaining rows, and stops at the first error.
func (r *Reader) Each(visit func(row []string) error) error {
	for {
		row, err := r.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = visit(row)
		}
		if err != nil {
			return err
		}
	}
}

// Cell returns a cell without surrounding space, or "" if the row lacks that column.
func Cell(row []string, column int) string {
	if column < 0 || column >= len(row) {
		return ""
	}
	return trim(row[column])
}

func trim(cell string) string {
	return strings.TrimFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' })
}

func trimmed(cells []string) Header {
	for i, cell := range cells {
		cells[i] = trim(cell)
	}
	return cells
}

func isEmpty(cell string) bool { return trim(cell) == "" }

func allEmpty(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return !isEmpty(cell) })
}

func equalTrimmed(cell, name string) bool { return trim(cell) == name }
