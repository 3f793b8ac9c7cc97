package table

import (
	"errors"
	"io"
	"slices"

	"casebook/format/source"
	"casebook/format/xlsx"
)

// workbookRows reads the first sheet that has a header, and then those that have the same one.
type workbookRows struct {
	book     *xlsx.Workbook
	file     *source.File
	isHeader func(Header) bool
	header   Header
}

func newWorkbookReader(file *source.File, options Options) (*Reader, error) {
	data, err := file.Bytes()
	if err != nil {
		return nil, err
	}
	book, err := xlsx.Open(data)
	if err != nil {
		return nil, err
	}
	rows := &workbookRows{book: book, file: file, isHeader: options.isHeader()}
	if rows.header, err = rows.nextHeader(); errors.Is(err, io.EOF) {
		return nil, ErrNoHeader
	}
	file.Line = book.Row
	return &Reader{Header: rows.header, file: file, workbook: rows}, err
}

// nextHeader moves to the header of the next sheet that has one.
func (w *workbookRows) nextHeader() (Header, error) {
	for {
		if err := w.book.NextSheet(); err != nil {
			return nil, err
		}
		for range maxTitleRows {
			cells, err := w.book.Next()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return nil, err
			}
			if header := trimmed(cells); w.isHeader(header) {
				return header, nil
			}
		}
	}
}

func (w *workbookRows) next() ([]string, error) {
	for {
		cells, err := w.book.Next()
		if w.file.Line = w.book.Row; !errors.Is(err, io.EOF) {
			// A sheet's cells cannot slip into other columns, so those beyond the header are only remarks.
			row := make([]string, len(w.header))
			copy(row, cells)
			return row, err
		}
		for {
			header, err := w.nextHeader()
			if err != nil {
				return nil, err
			}
			if slices.EqualFunc(header, w.header, func(a, b string) bool { return Key(a) == Key(b) }) {
				break
			}
			w.file.Line = 0
			w.file.Warnf("passed over the sheet %q, whose columns differ from the first table's", w.book.Sheet)
		}
	}
}
