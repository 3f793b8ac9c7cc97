package format

import (
	"archive/zip"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"casebook"
	"casebook/format/docx"
	"casebook/format/field"
	"casebook/format/pdf"
	"casebook/format/source"
	"casebook/format/xlsx"
)

// textReader gives the text of a binary file, and tells warn what that lacks.
type textReader func(data []byte, warn func(string)) (string, error)

func wordText(data []byte, _ func(string)) (string, error) { return docx.Text(data) }

func pdfText(data []byte, warn func(string)) (string, error) {
	text, scanned, err := pdf.Text(data)
	if len(scanned) > 0 {
		warn(fmt.Sprintf("page(s) %s are pictures without text and were not read; run OCR on them", strings.Trim(fmt.Sprint(scanned), "[]")))
	}
	return text, err
}

// readBinary reads a file that is one note.
func readBinary(read textReader) func(*source.File) iter.Seq2[*casebook.Document, error] {
	return func(file *source.File) iter.Seq2[*casebook.Document, error] {
		return func(yield func(*casebook.Document, error) bool) {
			doc := &casebook.Document{ID: source.Stem(file.Path)}
			data, err := file.Bytes()
			if err == nil {
				doc.Text, err = read(data, func(message string) { file.Warnf("%s", message) })
			}
			if err != nil {
				doc, err = nil, file.NoteError(doc.ID, err)
			}
			yield(doc, err)
		}
	}
}

// sniffBinary names the format of a binary file, or returns "".
func sniffBinary(file *source.File) string {
	if file.IsPDF() {
		return "pdf"
	}
	if !file.IsOffice() {
		return ""
	}
	data, _ := file.Bytes()
	if archive, err := source.OpenOffice(data); err == nil && slices.ContainsFunc(archive.File, func(f *zip.File) bool { return strings.HasPrefix(f.Name, "word/") }) {
		return "docx"
	}
	return "xlsx"
}

// answersWorkbook has a sheet like the CSV of answers, and one with a row for each piece of evidence.
type answersWorkbook struct {
	w                 io.Writer
	table             *answersTable
	answers, evidence xlsx.Sheet
	err               error // of the first row that could not be added
}

func encodeAnswersWorkbook(w io.Writer, form *casebook.Form) Encoder[*casebook.Sheet] {
	b := &answersWorkbook{w: w, table: newAnswersTable(form), answers: xlsx.Sheet{Name: "Answers"},
		evidence: xlsx.Sheet{Name: "Evidence", Widths: []float64{14, 14, 9, 22, 36, 24, 24, 11, 14, 8, 8, 80}}}
	b.add(&b.answers, xlsx.Texts(b.table.cells...)...)
	b.add(&b.evidence, "form_id", "event", "instance", "item", "label", "value", "review", "confidence", "note", "start", "end", "quote")
	return b
}

func (b *answersWorkbook) Encode(sheet *casebook.Sheet) error {
	entries, err := b.table.setCells(&casebook.Sheet{Filled: *FilledInCodePoints(sheet)})
	if err != nil {
		return err
	}
	row := xlsx.Texts(b.table.cells...)
	for _, e := range entries {
		if number, err := field.ParseNumber(b.table.cells[1+e.Position], '.'); err == nil && e.Item.Type == casebook.Number {
			row[1+e.Position] = number
		}
		start := []any{sheet.ID, blank(sheet.Event), blank(sheet.Instance), e.Item.ID, e.Item.Label, blank(e.Value),
			blank(strings.TrimPrefix(review([]entry{e}), e.Item.ID+": ")), blank(e.Confidence)}
		if len(e.Evidence) == 0 {
			b.add(&b.evidence, start...)
		}
		for _, quote := range e.Evidence {
			b.add(&b.evidence, append(slices.Clip(start), quote.Doc, quote.Start, quote.End, quote.Text)...)
		}
	}
	b.add(&b.answers, row...)
	return b.err
}

func (b *answersWorkbook) add(sheet *xlsx.Sheet, row ...any) {
	if b.err == nil {
		b.err = sheet.Add(row...)
	}
}

// blank gives an empty cell for a zero value.
func blank[T comparable](value T) any {
	if value == *new(T) {
		return nil
	}
	return value
}

func (b *answersWorkbook) Finish() error {
	if b.err != nil {
		return b.err
	}
	return xlsx.Write(b.w, &b.answers, &b.evidence)
}

func (b *answersWorkbook) release() {
	b.answers.Close()
	b.evidence.Close()
}
