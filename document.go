// Package casebook is the vocabulary that every stage shares: documents with
// their spans and relations, forms with their items, and answers with their
// evidence. It knows nothing of files, databases or models.
//
// Offsets in these types are bytes into the text, end exclusive. Files count
// code points; the format packages convert.
package casebook

import "slices"

// Ext keeps source data that Casebook does not use, so that it survives a round trip.
type Ext map[string]any

// Document is one clinical note with whatever has been marked in it.
type Document struct {
	ID   string `json:"id"`
	Lang string `json:"lang,omitempty"`
	Text string `json:"text"`
	Meta Meta   `json:"meta,omitempty"`
	// Annotators lists who finished the document, including those who marked nothing.
	Annotators []string   `json:"annotators,omitempty"`
	Spans      []Span     `json:"spans,omitempty"`
	Relations  []Relation `json:"relations,omitempty"`
	Ext        Ext        `json:"ext,omitempty"`
}

// Meta describes a document. Any key is allowed; the Meta constants have a meaning.
type Meta map[string]string

// Keys of [Meta] that Casebook reads.
const (
	MetaPatient = "patient"
	MetaDate    = "date" // ISO 8601
	MetaType    = "type"
)

// Span labels a range of a document's text.
type Span struct {
	ID    string `json:"id,omitempty"`
	Label string `json:"label"`
	Start int    `json:"start"`
	End   int    `json:"end"`
	// Fragments are the parts of a discontinuous span, all within Start and End.
	Fragments  [][2]int `json:"fragments,omitempty"`
	Attrs      Attrs    `json:"attrs,omitempty"`
	Concept    string   `json:"concept,omitempty"`
	Confidence float64  `json:"confidence,omitzero"` // zero means not stated
	Note       string   `json:"note,omitempty"`
	Provenance
	Ext Ext `json:"ext,omitempty"`
}

// Relation links two spans of a document by their ids.
type Relation struct {
	ID         string  `json:"id,omitempty"`
	Label      string  `json:"label"`
	From       string  `json:"from"`
	To         string  `json:"to"`
	Attrs      Attrs   `json:"attrs,omitempty"`
	Confidence float64 `json:"confidence,omitzero"`
	Note       string  `json:"note,omitempty"`
	Provenance
	Ext Ext `json:"ext,omitempty"`
}

// Provenance says who made a span, relation or answer and what became of it.
type Provenance struct {
	By     string `json:"by,omitempty"`
	Status Status `json:"status,omitempty"`
	// Origin names the suggestion behind a decision.
	Origin string `json:"origin,omitempty"`
}

// Status is a person's decision on a suggestion. The empty status means asserted.
type Status string

// The statuses.
const (
	Suggested Status = "suggested"
	Accepted  Status = "accepted"
	Corrected Status = "corrected"
	Rejected  Status = "rejected"
)

// Entities returns the spans that count as entities: all but the rejected ones.
func (d *Document) Entities() []Span {
	rejected := func(s Span) bool { return s.Status == Rejected }
	if !slices.ContainsFunc(d.Spans, rejected) {
		return d.Spans
	}
	return slices.DeleteFunc(slices.Clone(d.Spans), rejected)
}

// NoteError is a failure that concerns one note only. A stream of documents
// yields it and goes on, so that one bad note does not cost the others.
type NoteError struct {
	ID    string // empty if the id itself could not be read
	Where string // file and line, if known
	Err   error
}

func (e *NoteError) Error() string {
	message := e.Err.Error()
	if e.ID != "" {
		message = "note " + e.ID + ": " + message
	}
	if e.Where != "" {
		message = e.Where + ": " + message
	}
	return message
}

func (e *NoteError) Unwrap() error { return e.Err }
