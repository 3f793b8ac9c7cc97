// Package agree compares several annotators' work on the same documents: how
// far they agree, what they agree on, and what became of the suggestions that
// they were handed.
package agree

import (
	"cmp"
	"fmt"
	"slices"

	"casebook"
)

// Panel is one document with the work of everyone who finished it.
type Panel struct {
	// Doc has no spans, relations or annotators.
	Doc *casebook.Document
	// Works are ordered by annotator.
	Works []Work
	// Pending has the suggestions of those who hold the document but have not finished it.
	Pending []Work
	// Offered has all suggestions in the document, also if nobody has been handed them.
	Offered []casebook.Span
}

// Work is one person's finished reading of a document.
type Work struct {
	Annotator string
	// Spans holds no rejected span. A suggestion left untouched keeps its status.
	Spans     []casebook.Span
	Relations []casebook.Relation
	// Handed are the suggestions that the person started from.
	Handed []casebook.Span
	// Declined are the person's recorded rejections.
	Declined []casebook.Span
}

// Panels returns the panel of each document. A document names who finished it
// in Annotators, and its spans say whose they are.
func Panels(docs []*casebook.Document) ([]Panel, error) {
	team, err := Gather([]Source{{Docs: docs}})
	if err != nil {
		return nil, err
	}
	return team.Panels, nil
}

// workOf picks one person's work out of a document. If alone, the document is
// that person's own copy, and all in it is theirs whoever it names.
func workOf(doc *casebook.Document, person string, alone bool) Work {
	work := Work{Annotator: person}
	own := func(p casebook.Provenance) bool { return alone || p.By == person }
	offered := func(p casebook.Provenance) bool {
		return p.Status == casebook.Suggested && (alone || !slices.Contains(doc.Annotators, p.By))
	}
	// A decision takes the place of its suggestion, also as the end of a relation.
	decisions := map[string]string{}
	for _, span := range doc.Spans {
		if own(span.Provenance) && span.Origin != "" && span.Origin != span.ID {
			decisions[span.Origin] = span.ID
		}
	}
	for _, relation := range doc.Relations {
		if own(relation.Provenance) && relation.Origin != "" && relation.Origin != relation.ID {
			decisions[relation.Origin] = relation.ID
		}
	}
	stands := func(id string, p casebook.Provenance) bool {
		if offered(p) {
			_, decided := decisions[id]
			return !decided
		}
		return own(p) && p.Status != casebook.Rejected
	}
	suggestions := map[string]bool{}
	for _, span := range doc.Spans {
		if offered(span.Provenance) {
			work.Handed, suggestions[span.ID] = append(work.Handed, span), span.ID != ""
		}
	}
	for _, span := range doc.Spans {
		if stands(span.ID, span.Provenance) {
			work.Spans = append(work.Spans, span)
		} else if own(span.Provenance) && span.Status == casebook.Rejected {
			work.Declined = append(work.Declined, span)
		}
		// A decision is all that is known of a suggestion that the file no longer holds.
		if decided := span.Status != "" && span.Status != casebook.Suggested; decided && own(span.Provenance) && !suggestions[span.Origin] {
			work.Handed = append(work.Handed, span)
		}
	}
	for _, relation := range doc.Relations {
		if stands(relation.ID, relation.Provenance) {
			relation.From = cmp.Or(decisions[relation.From], relation.From)
			relation.To = cmp.Or(decisions[relation.To], relation.To)
			work.Relations = append(work.Relations, relation)
		}
	}
	return work
}

// spanKey is what two spans share when they match exactly.
type spanKey struct {
	start, end       int
	label, fragments string
}

func keyOf(span casebook.Span) spanKey {
	key := spanKey{start: span.Start, end: span.End, label: span.Label}
	if len(span.Fragments) > 1 {
		key.fragments = fmt.Sprint(span.Fragments)
	}
	return key
}

func (k spanKey) compare(o spanKey) int {
	return cmp.Or(cmp.Compare(k.start, o.start), cmp.Compare(o.end, k.end),
		cmp.Compare(k.label, o.label), cmp.Compare(k.fragments, o.fragments))
}

// parts returns the ranges that a span covers.
func parts(span casebook.Span) [][2]int {
	if len(span.Fragments) > 0 {
		return span.Fragments
	}
	return [][2]int{{span.Start, span.End}}
}

// shared counts the bytes that two spans both cover.
func shared(a, b casebook.Span) int {
	if a.Start >= b.End || b.Start >= a.End {
		return 0
	}
	total := 0
	for _, x := range parts(a) {
		for _, y := range parts(b) {
			total += max(0, min(x[1], y[1])-max(x[0], y[0]))
		}
	}
	return total
}

// untouched returns the suggestions that everyone on the panel left as they were.
func (p Panel) untouched() map[spanKey]bool {
	leftBy, machines := map[spanKey]int{}, map[spanKey]string{}
	for i, work := range p.Works {
		for _, span := range work.Spans {
			key := keyOf(span)
			if span.Status == casebook.Suggested && span.By != work.Annotator {
				// Two machines that suggest the same span do agree.
				if machine, found := machines[key]; found && machine != span.By {
					continue
				}
				machines[key] = span.By
			}
			if (span.Status == casebook.Suggested || span.Status == casebook.Accepted) && leftBy[key] == i {
				leftBy[key]++
			}
		}
	}
	keys := map[spanKey]bool{}
	for key, people := range leftBy {
		if people == len(p.Works) {
			keys[key] = true
		}
	}
	return keys
}

// without returns the panel less the spans with the given keys.
func (p Panel) without(keys map[spanKey]bool) Panel {
	if len(keys) == 0 {
		return p
	}
	p.Works = slices.Clone(p.Works)
	for i := range p.Works {
		p.Works[i].Spans = slices.DeleteFunc(slices.Clone(p.Works[i].Spans),
			func(span casebook.Span) bool { return keys[keyOf(span)] })
	}
	return p
}
