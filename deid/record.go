package deid

import (
	"casebook"
	"casebook/format"
)

// record is a document between the passes, with what the first one found.
type record struct {
	Text string
	// Rest is the document in JSON, with its text only if spans refer to it.
	Rest    []byte
	Lang    string // empty until the corpus has shown it
	Patient uint64 // a hash; zero if there is none
	Checked bool
	Found   []finding
	// Kept are the ranges, such as eponyms and results, where a known name or number means something else.
	Kept  [][2]int
	Clues clues
	text  string
}

func (r *record) store(doc *casebook.Document) (err error) {
	rest := *doc
	if len(doc.Spans) == 0 {
		r.Text, rest.Text = doc.Text, ""
	}
	if r.Rest, err = format.MarshalDocument(&rest); err != nil && !ofNote(err) {
		return &casebook.NoteError{ID: doc.ID, Err: err}
	}
	return err
}

func (r *record) document() (*casebook.Document, error) {
	doc, err := format.UnmarshalDocument(r.Rest)
	if err == nil && r.Text != "" {
		doc.Text = r.Text
	}
	return doc, err
}
