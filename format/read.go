package format

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"strings"

	"casebook"
	"casebook/format/source"
	"casebook/format/table"
)

// metaDateAsWritten keeps a date that could not be made ISO 8601.
const metaDateAsWritten = "date_as_written"

// ReadDocuments streams the documents of files, folders and "-", in order.
// After a *[casebook.NoteError] the stream goes on; any other error ends it.
func ReadDocuments(paths []string, options ReadOptions) iter.Seq2[*casebook.Document, error] {
	return func(yield func(*casebook.Document, error) bool) {
		files, err := Files(paths, options)
		if err == nil {
			_, err = source.Charset(options.Encoding)
		}
		if err != nil {
			yield(nil, err)
			return
		}
		r := corpusReader{options: options, several: len(files) > 1, files: files, yield: yield}
		r.brat = surveyBrat(paths, files, options)
		for i, path := range files {
			if r.current = i; !r.readFile(path) {
				return
			}
		}
		r.blank.warn(options)
		r.undated.warn(options)
	}
}

// oddity counts the notes that deserve one warning between them.
type oddity struct {
	notes       int
	first, what string
}

func (o *oddity) add(doc *casebook.Document, file *source.File, what string) {
	if o.notes++; o.notes == 1 {
		o.first, o.what = file.Where()+": note "+doc.ID, what
	}
}

func (o *oddity) warn(options ReadOptions) {
	if o.notes > 1 {
		o.first += fmt.Sprintf(" and %d more", o.notes-1)
	}
	if o.notes > 0 && options.Warn != nil {
		options.Warn(o.first + ": " + o.what)
	}
}

type corpusReader struct {
	options ReadOptions
	several bool
	brat    bratFolder
	files   []string
	current int // in files
	seen    idSet
	yield   func(*casebook.Document, error) bool
	// notes counts what has been yielded, failed notes included.
	notes          int
	blank, undated oddity
}

func (r *corpusReader) readFile(path string) bool {
	file, err := source.Open(path, r.options)
	if err != nil {
		return r.fileFailed("", err)
	}
	defer file.Close()
	format, err := DocumentsIn.Choose(r.options.From, path)
	if err != nil && r.options.From == "" && (path == source.Stdin || source.Extension(path) == "") {
		format, err = DocumentsIn.Choose(sniff(file), path)
	}
	if err != nil {
		return r.fileFailed("", err)
	}
	if r.options.From == "" && format.Name != "brat" {
		if name := DocumentsIn.recognise(file); name != "" {
			format, _ = DocumentsIn.Choose(name, path)
		}
	}
	if r.brat.covers(path) {
		format.ReadDocuments = r.brat.read
	}
	before := r.notes
	for doc, err := range format.ReadDocuments(file) {
		if _, ofNote := errors.AsType[*casebook.NoteError](err); err != nil && !ofNote {
			return r.fileFailed(file.Where(), err)
		}
		if err == nil {
			if err = r.admit(doc, file); err != nil {
				doc = nil
			}
		}
		if r.notes++; !r.yield(doc, err) {
			return false
		}
	}
	if file.Line = 0; r.notes == before {
		file.Warnf("holds no notes")
	}
	return true
}

// fileFailed ends the stream only if there is nothing else to save.
func (r *corpusReader) fileFailed(where string, err error) bool {
	failure := &casebook.NoteError{Where: where, Err: fmt.Errorf("%w (the rest of this file was not read)", err)}
	if r.several || r.notes > 0 {
		return r.yield(nil, failure)
	}
	if where != "" {
		err = fmt.Errorf("%s: %w", where, err)
	}
	r.yield(nil, err)
	return false
}

func (r *corpusReader) admit(doc *casebook.Document, file *source.File) error {
	if doc.Lang == "" {
		doc.Lang = r.options.Lang
	}
	if strings.TrimSpace(doc.Text) == "" {
		r.blank.add(doc, file, "the text is empty")
	}
	if written := doc.Meta[casebook.MetaDate]; written != "" {
		var err error
		if doc.Meta[casebook.MetaDate], err = table.ParseDate(written, r.options.DateOrder); err != nil {
			delete(doc.Meta, casebook.MetaDate)
			doc.Meta[metaDateAsWritten] = written
			r.undated.add(doc, file, "left without a date: "+err.Error())
		}
	}
	if r.options.AllowDuplicates {
		return nil
	}
	if first, found := r.seen.add(doc.ID, place{uint32(r.current), uint32(file.Line)}); found {
		earlier := source.File{Path: r.files[first.file], Line: int(first.line)}
		return file.NoteError(doc.ID, fmt.Errorf("duplicate id, first used at %s; give each note an id of its own", earlier.Where()))
	}
	return nil
}

// sniff names the format of a file whose name does not. It waits for no more than the first bytes of a pipe.
func sniff(file *source.File) string {
	if name := sniffBinary(file); name != "" {
		return name
	}
	_, _ = file.Peek(1)
	head, _ := file.Peek(file.Buffered())
	compact := bytes.Join(bytes.Fields(head[:min(len(head), 256)]), nil)
	switch {
	case len(compact) == 0 || compact[0] == '{':
		return "jsonl"
	case compact[0] == '<' && bytes.Contains(compact, []byte(":XMI")):
		return "xmi"
	case bytes.HasPrefix(compact, []byte("[{")):
		return "json"
	case table.HasHeader(head, table.Options{IsHeader: func(h table.Header) bool {
		columns := findColumns(h, file.Options)
		return columns.id >= 0 && columns.text >= 0
	}}):
		return "csv"
	}
	return "txt"
}
