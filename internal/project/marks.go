package project

import (
	"cmp"
	"fmt"
	"slices"

	"casebook"
	"casebook/text"
)

// Mark is a span or a relation. With neither, it is one that was removed.
type Mark struct {
	Span     *casebook.Span     `json:"span,omitempty"`
	Relation *casebook.Relation `json:"relation,omitempty"`
}

// Marks are the spans and relations on a note. Each has an id of its own.
type Marks struct {
	Spans     []casebook.Span     `json:"spans"`
	Relations []casebook.Relation `json:"relations"`
}

func (m Mark) provenance() *casebook.Provenance {
	switch {
	case m.Span != nil:
		return &m.Span.Provenance
	case m.Relation != nil:
		return &m.Relation.Provenance
	}
	return &casebook.Provenance{}
}

// gist is what makes two marks the same finding, whatever else they say.
func (m Mark) gist() string {
	switch {
	case m.Span != nil:
		return fmt.Sprintf("%q %d %d %v", m.Span.Label, m.Span.Start, m.Span.End, m.Span.Fragments)
	case m.Relation != nil:
		return fmt.Sprintf("%q %q %q", m.Relation.Label, m.Relation.From, m.Relation.To)
	}
	return ""
}

func (m Mark) clone() Mark {
	if m.Span != nil {
		m.Span = new(*m.Span)
	}
	if m.Relation != nil {
		m.Relation = new(*m.Relation)
	}
	return m
}

func moved(span casebook.Span, convert func(int) int) casebook.Span {
	span.Start, span.End, span.Fragments = convert(span.Start), convert(span.End), slices.Clone(span.Fragments)
	for i, part := range span.Fragments {
		span.Fragments[i] = [2]int{convert(part[0]), convert(part[1])}
	}
	return span
}

// marksOf converts the library's spans and relations, and numbers them.
func marksOf(body string, spans []casebook.Span, relations []casebook.Relation) Marks {
	offsets, ids := text.NewOffsets(body, text.CodePoints), make(map[string]string, len(spans))
	var marks Marks
	for i, span := range spans {
		id := fmt.Sprint("s", i+1)
		span.ID, ids[span.ID] = id, id
		marks.Spans = append(marks.Spans, moved(span, offsets.FromBytes))
	}
	for i, relation := range relations {
		relation.ID, relation.From, relation.To = fmt.Sprint("r", i+1), ids[relation.From], ids[relation.To]
		if relation.From != "" && relation.To != "" {
			marks.Relations = append(marks.Relations, relation)
		}
	}
	return marks
}

// SuggestionsOf returns a document's spans and relations as suggestions.
func SuggestionsOf(doc *casebook.Document) Marks {
	marks := marksOf(doc.Text, doc.Entities(), doc.Relations)
	for _, entry := range marks.entries() {
		entry.Value.provenance().Status = casebook.Suggested
	}
	return marks
}

// on returns a copy of a document that has these marks, less the relations that lack an end.
func (m Marks) on(doc *casebook.Document) *casebook.Document {
	marked, offsets, ids := *doc, text.NewOffsets(doc.Text, text.CodePoints), map[string]bool{}
	toBytes := func(offset int) int {
		converted, _ := offsets.ToBytes(offset) // checked when it was saved
		return converted
	}
	marked.Spans, marked.Relations = nil, nil
	for _, span := range m.Spans {
		marked.Spans, ids[span.ID] = append(marked.Spans, moved(span, toBytes)), true
	}
	slices.SortStableFunc(marked.Spans, func(a, b casebook.Span) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End), cmp.Compare(a.Label, b.Label))
	})
	for _, relation := range m.Relations {
		if ids[relation.From] && ids[relation.To] {
			marked.Relations = append(marked.Relations, relation)
		}
	}
	return &marked
}

// standing leaves out what was rejected, and the relations that rested on it.
func (m Marks) standing() Marks {
	var kept Marks
	ids := map[string]bool{}
	for _, span := range m.Spans {
		if span.Status != casebook.Rejected {
			kept.Spans, ids[span.ID] = append(kept.Spans, span), true
		}
	}
	for _, relation := range m.Relations {
		if relation.Status != casebook.Rejected && ids[relation.From] && ids[relation.To] {
			kept.Relations = append(kept.Relations, relation)
		}
	}
	return kept
}

// undecided counts the suggestions that stand.
func (m Marks) undecided() (n int) {
	for _, entry := range m.standing().entries() {
		if entry.Value.provenance().Status == casebook.Suggested {
			n++
		}
	}
	return n
}

// Entry is a mark as an editor holds it.
type Entry struct {
	ID string `json:"id" pattern:"^[A-Za-z0-9_-]{1,40}$"`
	// Version is that of the layer when the mark last changed, and zero if it never has.
	Version int64 `json:"version"`
	Value   Mark  `json:"value"`
	who     string
}

// entries point into m.
func (m Marks) entries() []Entry {
	entries := make([]Entry, 0, len(m.Spans)+len(m.Relations))
	for i := range m.Spans {
		entries = append(entries, Entry{ID: m.Spans[i].ID, Value: Mark{Span: &m.Spans[i]}})
	}
	for i := range m.Relations {
		entries = append(entries, Entry{ID: m.Relations[i].ID, Value: Mark{Relation: &m.Relations[i]}})
	}
	return entries
}

func marksIn(entries []Entry) (marks Marks) {
	for _, entry := range entries {
		if entry.Value.Span != nil {
			marks.Spans = append(marks.Spans, *entry.Value.Span)
		} else if entry.Value.Relation != nil {
			marks.Relations = append(marks.Relations, *entry.Value.Relation)
		}
	}
	return marks
}

// overlay applies edits to what a layer started with. Who made a mark, and what became
// of a suggestion, is worked out here and never taken from the person's own word.
func overlay(base Marks, edits []Entry) []Entry {
	entries := base.entries()
	places := make(map[string]int, len(entries))
	for i, entry := range entries {
		places[entry.ID] = i
	}
	for _, edit := range edits {
		place, known := places[edit.ID]
		if !known {
			place, entries = len(entries), append(entries, Entry{})
		}
		before, said := entries[place].Value, edit.Value.provenance().Status
		made := casebook.Provenance{By: edit.who}
		if before.provenance().Status == casebook.Suggested {
			made.Origin = edit.ID
			switch {
			case said == casebook.Suggested:
				edit.Value, made = before.clone(), *before.provenance()
			case said == casebook.Rejected || edit.Value == Mark{}:
				edit.Value, made.Status = before.clone(), casebook.Rejected
			case edit.Value.gist() == before.gist():
				made.Status = casebook.Accepted
			default:
				made.Status = casebook.Corrected
			}
		} else if said == casebook.Rejected {
			edit.Value = Mark{}
		}
		*edit.Value.provenance() = made
		entries[place] = edit
	}
	return entries
}
