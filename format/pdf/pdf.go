// Package pdf reads the text layer of a PDF. Its engine starts with the first PDF that is read.
package pdf

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	pdfiumerrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/requests"

	"casebook/format/source"
)

const (
	maxPages = 10_000
	// pageTime bounds the work on one page.
	pageTime = time.Minute
	// stampLength is the most text that a scanner or a fax adds to a picture of a page.
	stampLength = 200
)

// ErrScan refuses a PDF that has only pictures of its pages.
var ErrScan = errors.New("the PDF has no text layer, so it is probably a scan; run OCR on it first, for example with ocrmypdf")

// errLong sends a long document to the faster engine.
var errLong = errors.New("too long to interpret")

// PDFium marks a hyphen at the end of a line, and has already joined the word.
var tidy = strings.NewReplacer("\r\n", "\n", "\x02", "", "\ufffe", "", "\x00", "")

// Text returns the text of the pages, and the numbers of those that are only pictures.
func Text(data []byte) (text string, scanned []int, err error) {
	if pagesRead.Load() <= interpretedPages {
		if text, scanned, err = read(interpreted, data, interpretedPages); !errors.Is(err, errLong) {
			return text, scanned, err
		}
	}
	return read(compiled, data, maxPages)
}

func read(engine func() (pdfium.Pool, error), data []byte, limit int) (text string, scanned []int, err error) {
	pool, err := engine()
	if err != nil {
		return "", nil, err
	}
	instance, err := pool.GetInstanceWithContext(context.Background())
	if err != nil {
		return "", nil, err
	}
	watchdog := time.AfterFunc(pageTime, func() { _ = instance.Kill() })
	defer func() {
		if !watchdog.Stop() {
			err = fmt.Errorf("a page of the PDF took longer than the limit of %.0f s", pageTime.Seconds())
		} else if err == nil || errors.Is(err, ErrScan) || errors.Is(err, errLong) {
			_ = instance.Close() // frees the document
		} else {
			_ = instance.Kill() // its memory may be spent
		}
	}()
	doc, err := instance.OpenDocument(&requests.OpenDocument{File: &data})
	if errors.Is(err, pdfiumerrors.ErrPassword) {
		return "", nil, errors.New("the PDF has a password; save a copy without one")
	} else if err != nil {
		return "", nil, errors.New("not a PDF that can be read; it may be damaged or cut short")
	}
	count, err := instance.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: doc.Document})
	switch {
	case err != nil:
		return "", nil, err
	case count.PageCount > maxPages:
		return "", nil, fmt.Errorf("the PDF has more than the limit of %d pages; split it", maxPages)
	case count.PageCount > limit:
		return "", nil, errLong
	}
	pagesRead.Add(int64(count.PageCount))
	var pages []string
	size, readable := 0, false
	for i := range count.PageCount {
		watchdog.Reset(pageTime)
		page := requests.Page{ByIndex: &requests.PageByIndex{Document: doc.Document, Index: i}}
		content, err := instance.GetPageText(&requests.GetPageText{Page: page})
		if err != nil {
			return "", nil, fmt.Errorf("page %d of the PDF is damaged, or expands past the limit of 1 GB", i+1)
		}
		words := strings.TrimSpace(strings.ToValidUTF8(tidy.Replace(content.Text), "\ufffd"))
		if size += len(words); size > source.MaxRecord {
			return "", nil, source.ErrTooLarge
		}
		if len(words) <= stampLength && isPicture(instance, page) {
			scanned = append(scanned, i+1)
		} else {
			readable = readable || words != ""
		}
		if words != "" {
			pages = append(pages, words)
		}
	}
	if !readable {
		return "", nil, ErrScan
	}
	return strings.Join(pages, "\n"), scanned, nil
}

// isPicture reports whether images cover half of a page.
func isPicture(instance pdfium.Pdfium, page requests.Page) bool {
	size, err := instance.GetPageSize(&requests.GetPageSize{Page: page})
	if err != nil {
		return false
	}
	covered := 0.0
	for i := 0; ; i++ {
		object, err := instance.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: page, Index: i})
		if err != nil { // past the last
			return covered > size.Width*size.Height/2
		}
		kind, err := instance.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object.PageObject})
		if err != nil || kind.Type != enums.FPDF_PAGEOBJ_IMAGE {
			continue
		}
		if box, err := instance.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: object.PageObject}); err == nil {
			covered += float64(box.Right-box.Left) * float64(box.Top-box.Bottom)
		}
	}
}
