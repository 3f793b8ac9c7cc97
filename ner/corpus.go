package ner

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"casebook"
	"casebook/ner/linear"
)

// byConsensus is the annotator of the documents that `casebook consensus` writes.
const byConsensus = "consensus"

var errUnmerged = errors.New("it holds several annotators' unmerged work; merge it with casebook consensus first")

// CheckMerged refuses documents that hold several annotators' unmerged work.
func CheckMerged(docs []*casebook.Document) error {
	for _, doc := range docs {
		people := map[string]bool{}
		for _, span := range doc.Entities() {
			if span.By != "" && span.Status != casebook.Suggested && (len(doc.Annotators) == 0 || slices.Contains(doc.Annotators, span.By)) {
				people[span.By] = true
			}
		}
		// One of two people may have marked nothing, which is a disagreement too.
		if len(people) > 1 || len(people) == 1 && len(doc.Annotators) > 1 && !people[byConsensus] {
			return &casebook.NoteError{ID: doc.ID, Err: errUnmerged}
		}
	}
	return nil
}

// JoinSets makes one document of a note's consensus set and fuzzy set, where
// they come as two. Any other repeated id is an error.
func JoinSets(docs []*casebook.Document) ([]*casebook.Document, error) {
	var joined []*casebook.Document
	place := map[string]int{}
	for _, doc := range docs {
		at, repeated := place[doc.ID]
		if !repeated {
			place[doc.ID], joined = len(joined), append(joined, doc)
			continue
		}
		both, merged := *joined[at], []string{byConsensus}
		switch {
		case both.Text != doc.Text:
			return nil, &casebook.NoteError{ID: doc.ID, Err: errors.New("duplicate id; give each note an id of its own")}
		case !slices.Equal(both.Annotators, merged) || !slices.Equal(doc.Annotators, merged):
			return nil, &casebook.NoteError{ID: doc.ID, Err: errors.New("duplicate id; if these are several annotators' copies, merge them with casebook consensus first")}
		}
		both.Spans, both.Relations = slices.Clone(both.Spans), slices.Clone(both.Relations)
		// The two sets number their spans and relations alike.
		rename := func(id string) string { return id + "-fuzzy" }
		for _, span := range doc.Spans {
			span.ID = rename(span.ID)
			both.Spans = append(both.Spans, span)
		}
		for _, r := range doc.Relations {
			r.ID, r.From, r.To = rename(r.ID), rename(r.From), rename(r.To)
			both.Relations = append(both.Relations, r)
		}
		joined[at] = &both
	}
	return joined, nil
}

// bySilver marks the documents that came as a silver set.
const bySilver = "silver"

// AddSilver appends notes that were labelled by rules or a dictionary, marked as
// machine-labelled. Those that people have also annotated are left out.
func AddSilver(docs, silver []*casebook.Document) []*casebook.Document {
	annotated, all := NewTies(docs), slices.Clone(docs)
	for _, doc := range silver {
		if _, shared := annotated.Find(&casebook.Document{ID: doc.ID, Text: doc.Text}); shared == "" {
			all = append(all, WithMeta(doc, MetaMachineLabelled, bySilver))
		}
	}
	return all
}

// Probability is how likely a span is to belong: its confidence, unless it has none or a person has since confirmed it.
func Probability(span casebook.Span) float64 { return linear.Probability(span) }

// WithMeta returns a copy of a document with one more entry in its metadata.
func WithMeta(doc *casebook.Document, key, value string) *casebook.Document {
	marked := *doc
	marked.Meta = casebook.Meta{}
	maps.Copy(marked.Meta, doc.Meta)
	marked.Meta[key] = value
	return &marked
}

func inOrder(a, b casebook.Span) int {
	return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End), cmp.Compare(a.Label, b.Label))
}

// WithOnlySpans returns a copy of a document that has these spans in place of all its annotations.
func WithOnlySpans(doc *casebook.Document, spans []casebook.Span) *casebook.Document {
	tagged := *doc
	tagged.Spans, tagged.Relations, tagged.Annotators = spans, nil, nil
	return &tagged
}

// WithNewSpans returns a copy of a document that also has those of the spans that it lacked and that nobody rejected.
func WithNewSpans(doc *casebook.Document, spans []casebook.Span) *casebook.Document {
	tagged := *doc
	tagged.Spans = slices.Concat(doc.Spans, without(spans, distinct(doc.Spans)))
	return &tagged
}
