package format

import (
	_ "embed"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"casebook"
	"casebook/format/source"
	"casebook/format/table"
	"casebook/internal/spool"
)

// columnList has a line for each role: the role, then its usual names, best first.
//
//go:embed columns.tsv
var columnList string

var usualNames = sync.OnceValue(func() map[string][]string {
	names := map[string][]string{}
	for line := range strings.Lines(columnList) {
		fields := strings.Fields(line)
		names[fields[0]] = fields[1:]
	}
	return names
})

// noteColumns says where a table of notes keeps what; -1 is nowhere.
type noteColumns struct {
	id, text, lang, patient, date, kind int
}

func findColumns(header table.Header, options ReadOptions) noteColumns {
	find := func(role, named string) int {
		if named != "" {
			return header.Find(named)
		}
		return header.Find(usualNames()[role]...)
	}
	return noteColumns{
		id: find("id", options.IDColumn), text: find("text", options.TextColumn), lang: find("lang", ""),
		patient: find("patient", options.PatientColumn), date: find("date", options.DateColumn), kind: find("type", ""),
	}
}

// noteTable turns the rows of a table into documents.
type noteTable struct {
	noteColumns
	file *source.File
	// metaKeys has the key of each column that goes to Meta, and "" for the others.
	metaKeys []string
}

func newNoteTable(header table.Header, file *source.File) (*noteTable, error) {
	t := &noteTable{noteColumns: findColumns(header, file.Options), file: file, metaKeys: slices.Clone(header)}
	if t.id < 0 && file.IDColumn == "" {
		t.id = t.patient // one note for each patient; a second is a duplicate id
	}
	switch {
	case t.id < 0:
		return nil, errors.New("the header has no id column; call it id, or name it with --id-column")
	case t.patient < 0 && file.PatientColumn != "":
		return nil, fmt.Errorf("the header has no column %q for --patient-column", file.PatientColumn)
	case t.date < 0 && file.DateColumn != "":
		return nil, fmt.Errorf("the header has no column %q for --date-column", file.DateColumn)
	}
	for i, name := range header {
		for _, column := range []int{t.id, t.text} {
			if i != column && table.Key(name) == table.Key(header[column]) {
				return nil, fmt.Errorf("two columns are called %q; rename one", name)
			}
		}
	}
	t.nameMeta()
	return t, nil
}

func (t *noteTable) nameMeta() {
	roles := map[string]int{casebook.MetaPatient: t.patient, casebook.MetaDate: t.date, casebook.MetaType: t.kind}
	for i, name := range t.metaKeys {
		if _, reserved := roles[name]; reserved || name == "" || slices.Contains(t.metaKeys[:i], name) {
			t.metaKeys[i] = fmt.Sprintf("column_%d", i+1)
		}
		if i == t.id || i == t.text || i == t.lang {
			t.metaKeys[i] = ""
		}
	}
	for key, column := range roles {
		if column >= 0 {
			t.metaKeys[column] = key
		}
	}
}

func (t *noteTable) document(row []string) (*casebook.Document, error) {
	// The first cell of a short row may be a piece of a note, so it is not named as an id.
	if len(row) <= max(t.id, t.text) {
		return nil, t.file.NoteError("", errors.New("the row ends before its id and text; put text that has line breaks in quotes"))
	}
	doc := &casebook.Document{ID: table.Unguard(table.Cell(row, t.id)), Text: table.Unguard(row[t.text]), Lang: strings.ToLower(table.Cell(row, t.lang))}
	if doc.ID == "" {
		return nil, t.file.NoteError("", errors.New("the id is empty; give each note an id of its own"))
	}
	for column, key := range t.metaKeys {
		value := table.Unguard(table.Cell(row, column))
		if key == "" || value == "" {
			continue
		}
		if doc.Meta == nil {
			doc.Meta = casebook.Meta{}
		}
		doc.Meta[key] = value
	}
	return doc, nil
}

func readTable(file *source.File) iter.Seq2[*casebook.Document, error] {
	return func(yield func(*casebook.Document, error) bool) {
		rows, notes, err := openNoteTable(file)
		if err != nil {
			yield(nil, err)
			return
		}
		for {
			row, err := rows.Next()
			var doc *casebook.Document
			if _, ofRow := errors.AsType[*table.RowError](err); ofRow {
				err = file.NoteError(strings.ToValidUTF8(table.Cell(row, notes.id), "?"), err)
			} else if errors.Is(err, io.EOF) {
				return
			} else if err != nil {
				yield(nil, err)
				return
			} else {
				doc, err = notes.document(row)
			}
			if !yield(doc, err) {
				return
			}
		}
	}
}

func openNoteTable(file *source.File) (*table.Reader, *noteTable, error) {
	// A title row may well say "Notes", so a row that also names the id is preferred.
	complete := table.Options{IsHeader: func(h table.Header) bool {
		c := findColumns(h, file.Options)
		return c.text >= 0 && max(c.id, c.patient) >= 0
	}}
	rows, err := table.NewReader(file, complete)
	if errors.Is(err, table.ErrNoHeader) {
		rows, err = table.NewReader(file, table.Options{IsHeader: func(h table.Header) bool { return findColumns(h, file.Options).text >= 0 }})
	}
	if errors.Is(err, table.ErrNoHeader) {
		err = errors.New("found no header with a text column; call the columns id and text, or name them with --id-column and --text-column")
	}
	if err != nil {
		return nil, nil, err
	}
	notes, err := newNoteTable(rows.Header, file)
	return rows, notes, err
}

// tableEncoder sets the notes aside until the end, because any of them can add a column.
type tableEncoder struct {
	w         io.Writer
	delimiter byte
	notes     spool.Queue[tableNote]
	keys      map[string]bool
}

type tableNote struct {
	ID, Lang, Text string
	Meta           casebook.Meta
}

func encodeTable(delimiter byte) func(io.Writer) Encoder[*casebook.Document] {
	return func(w io.Writer) Encoder[*casebook.Document] {
		return &tableEncoder{w: w, delimiter: delimiter, keys: map[string]bool{}}
	}
}

func (e *tableEncoder) Encode(doc *casebook.Document) error {
	for key := range doc.Meta {
		e.keys[key] = true
	}
	return e.notes.Add(&tableNote{doc.ID, doc.Lang, doc.Text, doc.Meta})
}

func (e *tableEncoder) release() { e.notes.Close() }

func (e *tableEncoder) Finish() error {
	keys := slices.Sorted(maps.Keys(e.keys))
	cells := []string{"id", "text", "lang"}
	for _, key := range keys {
		if table.Header(cells[:3]).Find(key) >= 0 {
			key = "meta_" + key
		}
		cells = append(cells, key)
	}
	if _, err := e.w.Write(table.AppendRow(nil, e.delimiter, cells...)); err != nil {
		return err
	}
	var line []byte
	for doc, err := range e.notes.All() {
		if err != nil {
			return err
		}
		cells = append(cells[:0], doc.ID, doc.Text, doc.Lang)
		for _, key := range keys {
			cells = append(cells, doc.Meta[key])
		}
		line = table.AppendRow(line[:0], e.delimiter, cells...)
		if _, err := e.w.Write(line); err != nil {
			return err
		}
	}
	return nil
}
