package augment

import (
	"cmp"
	"slices"
	"sort"

	"casebook"
)

// spanIndex finds the spans of one document that overlap another.
type spanIndex struct {
	spans   []casebook.Span // by start, the longer first
	longest int
}

func newSpanIndex(spans []casebook.Span) spanIndex {
	x := spanIndex{spans: slices.SortedStableFunc(slices.Values(spans), outerFirst)}
	for _, span := range spans {
		x.longest = max(x.longest, span.End-span.Start)
	}
	return x
}

func outerFirst(a, b casebook.Span) int {
	return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End))
}

func (x spanIndex) overlapping(span casebook.Span) []casebook.Span {
	var found []casebook.Span
	from := sort.Search(len(x.spans), func(i int) bool { return x.spans[i].Start+x.longest > span.Start })
	for _, other := range x.spans[from:] {
		if other.Start >= span.End {
			break
		}
		if other.End > span.Start {
			found = append(found, other)
		}
	}
	return found
}

// has reports whether a span with the same label and range is there.
func (x spanIndex) has(span casebook.Span) bool {
	return slices.ContainsFunc(x.overlapping(span), func(other casebook.Span) bool {
		return other.Start == span.Start && other.End == span.End && other.Label == span.Label
	})
}

func textOf(doc *casebook.Document, span casebook.Span) string { return doc.Text[span.Start:span.End] }
