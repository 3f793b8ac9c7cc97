package ner

import (
	"slices"
	"strconv"

	"casebook"
)

// owner says where a part came from.
type owner struct{ doc, offset int }

const (
	// fewGroups of documents are too few to hold any out.
	fewGroups = 3
	// partBytes is about the length of a note.
	partBytes = 2000
)

// holdOutParts returns the documents as they are or, if the corpus is one or
// two long texts (a CoNLL file that marks no documents, one patient's record),
// cut at line breaks and full stops into parts that can be held out.
func holdOutParts(docs []*casebook.Document) (parts []*casebook.Document, owners []owner) {
	_, used := Split(docs, fewGroups, 0)
	whole := used >= fewGroups || slices.ContainsFunc(docs, func(d *casebook.Document) bool { return d.Meta[MetaSynthetic] != "" })
	for i, doc := range docs {
		if whole || IsAuxiliary(doc) {
			parts, owners = append(parts, doc), append(owners, owner{i, 0})
			continue
		}
		spans := slices.SortedFunc(slices.Values(doc.Entities()), inOrder)
		for start := 0; start < len(doc.Text); {
			part := &casebook.Document{ID: doc.ID + "@" + strconv.Itoa(start), Lang: doc.Lang}
			end := nextBreak(doc.Text, start+partBytes)
			for ; len(spans) > 0 && spans[0].Start < end; spans = spans[1:] {
				end = max(end, nextBreak(doc.Text, spans[0].End-1))
				part.Spans = append(part.Spans, Shift(spans[0], -start))
			}
			part.Text = doc.Text[start:end]
			parts, owners, start = append(parts, part), append(owners, owner{i, start}), end
		}
	}
	return parts, owners
}

func nextBreak(s string, from int) int {
	from = min(max(from, 0), len(s))
	for i := from; i < len(s); i++ {
		if s[i] == '\n' || s[i] == ' ' && i > 0 && s[i-1] == '.' {
			return i + 1
		}
	}
	return len(s)
}

func joinParts(byPart [][]casebook.Span, owners []owner, docs int) [][]casebook.Span {
	joined := make([][]casebook.Span, docs)
	for i, spans := range byPart {
		for _, span := range spans {
			joined[owners[i].doc] = append(joined[owners[i].doc], Shift(span, owners[i].offset))
		}
	}
	return joined
}

// Shift returns a span moved by a number of bytes.
func Shift(span casebook.Span, by int) casebook.Span {
	span.Start, span.End, span.Fragments = span.Start+by, span.End+by, slices.Clone(span.Fragments)
	for i, f := range span.Fragments {
		span.Fragments[i] = [2]int{f[0] + by, f[1] + by}
	}
	return span
}
