// Package ner trains, stores, runs and evaluates taggers: models that learn
// from annotated notes to mark spans in others.
//
//	model, err := ner.Train(ctx, docs, ner.Options{})
//	spans, err := model.Tag(doc)
package ner

import (
	"context"
	"encoding"
	"slices"

	"casebook"
)

// Tagger is a trained model of any kind. It is safe for concurrent use.
type Tagger interface {
	// Propose returns every plausible span of a document in order, doubtful ones
	// too, each with the probability that it is exactly right. It ignores the
	// spans that the document already has.
	Propose(doc *casebook.Document) ([]casebook.Span, error)
	// MarshalBinary returns the tagger's part of a model file.
	encoding.BinaryMarshaler
}

// Learner trains one kind of tagger. Cross-validation, densifying and
// bootstrapping know a tagger only through it.
type Learner interface {
	Learn(ctx context.Context, lesson Lesson) (*Learned, error)
}

// Lesson is what a learner is given.
type Lesson struct {
	Examples []Example
	// Labels are sorted. Spans with other labels are to be ignored.
	Labels []string
	Seed   uint64
	// AllFolds asks for proposals on every fold, even from a learner for which each is costly.
	AllFolds bool
	// Progress is never nil, and may be called from several goroutines.
	Progress func(done, total int)
}

// Example is an annotated document to learn from. A span's confidence, where
// it has one, is the probability that the span belongs there.
type Example struct {
	Doc *casebook.Document
	// Folds are the parts of the corpus, from zero, with which the document is
	// held out. Only an auxiliary document can have several.
	Folds []int
	// Auxiliary documents, synthetic or machine-labelled, teach but are not
	// trusted to say how often the tagger is right.
	Auxiliary bool
}

// Learned is what a learner returns.
type Learned struct {
	Tagger Tagger
	// Kind names the tagger in its model file, and is a key of the list of kinds in file.go.
	Kind string
	// Settings are recorded in the model file.
	Settings map[string]any
	// HeldOut holds, for each example that has a fold and is not auxiliary, what
	// a tagger that was trained without that fold proposes for it.
	HeldOut [][]casebook.Span
	// Tested, if set, says which examples were held out, where a learner did not try every fold.
	Tested []bool
}

// Model is a tagger with the record of how it was made. It is safe for concurrent use.
type Model struct {
	Info   Info
	Tagger Tagger
}

// Info describes a model. It holds no text from the notes.
type Info struct {
	Kind   string   `json:"kind"`
	Labels []string `json:"labels"`
	// Languages are those that the training notes stated or were found to be in.
	Languages []string `json:"languages,omitempty"`
	// Threshold is the confidence from which [Model.Tag] keeps a span.
	Threshold float64        `json:"threshold"`
	Seed      uint64         `json:"seed"`
	Settings  map[string]any `json:"settings,omitempty"`
	// Documents, Words and Spans count the training data.
	Documents int `json:"documents"`
	Words     int `json:"words"`
	Spans     int `json:"spans"`
	// Scores are strict, on training notes that were held out in turn, in as many
	// Folds. There are none if the notes were too few.
	Scores *Scores `json:"scores,omitempty"`
	Folds  int     `json:"folds,omitempty"`
}

// ByTagger is the `by` of the spans that a model suggests.
const ByTagger = "tagger"

// Tag returns the spans that the model finds in a document, in order, as suggestions with confidences.
func (m *Model) Tag(doc *casebook.Document) ([]casebook.Span, error) {
	return m.TagAbove(doc, m.Info.Threshold)
}

// TagAbove is [Model.Tag] with another threshold. A low one suits work in which
// a miss costs more than a false alarm, such as de-identification.
func (m *Model) TagAbove(doc *casebook.Document, threshold float64) ([]casebook.Span, error) {
	spans, err := m.Tagger.Propose(doc)
	if err != nil {
		return nil, &casebook.NoteError{ID: doc.ID, Err: err}
	}
	spans = slices.DeleteFunc(spans, func(s casebook.Span) bool { return s.Confidence < threshold })
	for i := range spans {
		spans[i].Provenance = casebook.Provenance{By: ByTagger, Status: casebook.Suggested}
	}
	return spans, nil
}
