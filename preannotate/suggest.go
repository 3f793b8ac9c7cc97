package preannotate

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"casebook"
	"casebook/extract"
)

// draft is a span in the making, from a find (counted from one), a pattern, or the model's span.
type draft struct {
	start, end int
	label      string
	find       int
	tagged     *casebook.Span
}

// draft labels the finds, and adds the matches of the patterns.
func (p *Annotator) draft(drafts []draft, f *finder) []draft {
	for n := range f.finds {
		found := &f.finds[n]
		labels := p.byKind[found.kind]
		if found.label != "" {
			labels = []string{found.label}
		} else if found.concept != nil && p.byConcept != nil && p.byConcept[found.concept.Index] != nil {
			labels = p.byConcept[found.concept.Index]
		}
		start, end := f.Bytes(found.Range)
		for _, label := range labels {
			drafts = append(drafts, draft{start: start, end: end, label: label, find: n + 1})
		}
	}
	for _, pattern := range p.patterns {
		for _, match := range pattern.FindAllStringSubmatchIndex(f.Doc.Text, -1) {
			start, end := match[2*pattern.group], match[2*pattern.group+1]
			if start < 0 {
				continue
			}
			rest := strings.TrimLeftFunc(f.Doc.Text[start:end], unicode.IsSpace)
			if start = end - len(rest); rest != "" {
				drafts = append(drafts, draft{start: start, end: start + len(strings.TrimSpace(rest)), label: pattern.label})
			}
		}
	}
	return drafts
}

// suggest adds the drafts to the document in text order, with the links between them.
func suggest(doc *casebook.Document, f *finder, drafts []draft, tagged []casebook.Span) {
	for i, span := range tagged {
		drafts = append(drafts, draft{start: span.Start, end: span.End, label: span.Label, tagged: &tagged[i]})
	}
	order := make([]int32, len(drafts))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int {
		return cmp.Or(drafts[a].start-drafts[b].start, drafts[b].end-drafts[a].end, int(a-b))
	})
	ids := newIDs(doc)
	own := len(doc.Spans)
	doc.Spans = append(make([]casebook.Span, 0, own+len(drafts)), doc.Spans...)
	// spanOf holds the span of each find; both count from one.
	spanOf := make([]int32, len(f.finds)+1)
	var open []int
	for _, i := range order {
		d := &drafts[i]
		// Of two spans with one label that overlap, the model's stays, or else the longer.
		open = slices.DeleteFunc(open, func(i int) bool { return doc.Spans[i].End <= d.start })
		at := len(doc.Spans)
		if k := slices.IndexFunc(open, func(i int) bool { return doc.Spans[i].Label == d.label }); k >= 0 {
			at = open[k]
			if rival := &doc.Spans[at]; d.tagged != nil && rival.By == By || rival.By == By && d.end-d.start > rival.End-rival.Start {
				*rival = replace(*rival, d.span(f))
			}
		} else if !ids.present[presence{d.start, d.end, d.label}] {
			span := d.span(f)
			span.ID = ids.next('T')
			doc.Spans, open = append(doc.Spans, span), append(open, at)
		} else {
			continue
		}
		if spanOf[d.find] == 0 {
			spanOf[d.find] = int32(at + 1)
		}
	}
	link(doc, f, spanOf, ids)
}

// link adds a relation for each find that belongs to another, if both have a span.
func link(doc *casebook.Document, f *finder, spanOf []int32, ids *idSource) {
	owned := 0
	for n := range f.finds {
		owned += min(f.finds[n].owner, 1)
	}
	doc.Relations = slices.Grow(slices.Clip(doc.Relations), owned)
	for n := range f.finds {
		found := &f.finds[n]
		if from, to := spanOf[n+1], spanOf[found.owner]; found.owner != 0 && from != 0 && to != 0 && from != to {
			doc.Relations = append(doc.Relations, casebook.Relation{
				ID: ids.next('R'), Label: linkFrom(found.kind), From: doc.Spans[from-1].ID, To: doc.Spans[to-1].ID, Provenance: suggested,
			})
		}
	}
}

var suggested = casebook.Provenance{By: By, Status: casebook.Suggested}

// replace keeps the old span's id, and what the rules knew of it if the new one is the same text.
func replace(old, span casebook.Span) casebook.Span {
	span.ID = old.ID
	if span.Start == old.Start && span.End == old.End {
		span.Concept, span.Note = cmp.Or(span.Concept, old.Concept), old.Note
	}
	return span
}

func linkFrom(k kind) string {
	for _, l := range links {
		if slices.Contains(l.from, k) {
			return l.label
		}
	}
	return ""
}

func (d *draft) span(f *finder) casebook.Span {
	span := casebook.Span{Label: d.label, Start: d.start, End: d.end, Provenance: suggested}
	switch {
	case d.tagged != nil:
		span = *d.tagged
		span.By, span.Status = cmp.Or(span.By, "model"), casebook.Suggested
		if span.Attrs == nil {
			span.Attrs = unusual(new(f.QualifySpan(d.start, d.end)))
		}
	case d.find != 0:
		found := &f.finds[d.find-1]
		span.Note = found.note
		if found.concept != nil {
			span.Concept = found.concept.Code()
		}
		if found.qualifiers != nil && found.kind != kindSite {
			span.Attrs = unusual(found.qualifiers)
		}
	}
	return span
}

// unusual returns the qualifiers that differ from a plain statement, which annotators would otherwise have to read on every span.
func unusual(q *extract.Qualifiers) casebook.Attrs {
	modality := q.Modality()
	if !q.Negated && !q.Ended && !q.Other && modality == casebook.Actual {
		return nil
	}
	attrs := casebook.Attrs{}
	if q.Negated || q.Ended {
		attrs[casebook.AttrPolarity] = casebook.Negative
	}
	if modality != casebook.Actual {
		attrs[casebook.AttrModality] = modality
	}
	if q.Other {
		attrs[casebook.AttrExperiencer] = casebook.Other
	}
	return attrs
}

type presence struct {
	start, end int
	label      string
}

// idSource knows what a document already has, and makes brat's ids that it does not.
type idSource struct {
	present map[presence]bool
	used    map[string]bool
	last    [2]int
}

func newIDs(doc *casebook.Document) *idSource {
	ids := &idSource{}
	if len(doc.Spans) == 0 {
		return ids
	}
	ids.present, ids.used = map[presence]bool{}, map[string]bool{}
	for _, span := range doc.Spans {
		ids.present[presence{span.Start, span.End, span.Label}], ids.used[span.ID] = true, true
	}
	for _, relation := range doc.Relations {
		ids.used[relation.ID] = true
	}
	return ids
}

func (s *idSource) next(letter byte) string {
	last := &s.last[0]
	if letter == 'R' {
		last = &s.last[1]
	}
	for {
		*last++
		var buffer [12]byte
		if id := string(strconv.AppendInt(append(buffer[:0], letter), int64(*last), 10)); !s.used[id] {
			return id
		}
	}
}
