package conll

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strconv"
	"strings"

	"casebook"
	"casebook/text"
)

// Lost counts the annotations that one column of tags cannot hold.
type Lost struct {
	// Spans were left out: they overlap a longer one, or cover only white space.
	Spans int
	// Split spans were discontinuous, and each fragment became a span.
	Split int
	// Details counts the spans that had attributes, a concept, a confidence or a note.
	Details   int
	Relations int
}

// String lists what was lost; it is empty if nothing was.
func (l Lost) String() string {
	var parts []string
	for _, part := range []struct {
		count int
		what  string
	}{
		{l.Spans, "overlapping or blank spans"}, {l.Split, "links between fragments"},
		{l.Details, "spans' attributes, concepts, confidences or notes"}, {l.Relations, "relations"},
	} {
		if part.count > 0 {
			parts = append(parts, fmt.Sprintf("%s (%d)", part.what, part.count))
		}
	}
	return strings.Join(parts, ", ")
}

// Append appends a document as lines of token, start, end and IOB2 tag, and adds
// to lost what these cannot hold, which a comment above the document also says.
func Append(out []byte, doc *casebook.Document, lost *Lost) []byte {
	out = appendComment(out, idKey, doc.ID)
	if doc.Lang != "" {
		out = appendComment(out, langKey, doc.Lang)
	}
	for _, key := range slices.Sorted(maps.Keys(doc.Meta)) {
		if !strings.ContainsAny(key, "=\r\n") {
			out = appendComment(out, metaPrefix+key, doc.Meta[key])
		}
	}
	var own Lost
	spans := flatten(doc, &own)
	tokens := splitAtEdges(text.Tokenize(nil, doc.Text), spans)
	tags, offsets := tagsOf(tokens, spans, &own), text.NewOffsets(doc.Text, text.CodePoints)
	if own != (Lost{}) {
		out = appendComment(out, "left_out", own.String())
		*lost = Lost{lost.Spans + own.Spans, lost.Split + own.Split, lost.Details + own.Details, lost.Relations + own.Relations}
	}
	for i, token := range tokens {
		if i > 0 && tags[i][0] != 'I' && startsSentence(doc.Text, tokens[i-1], token) {
			out = append(out, '\n')
		}
		out = append(append(out, token.In(doc.Text)...), '\t')
		out = append(strconv.AppendInt(out, int64(offsets.FromBytes(int(token.Start))), 10), '\t')
		out = append(strconv.AppendInt(out, int64(offsets.FromBytes(int(token.End))), 10), '\t')
		out = append(append(out, tags[i]...), '\n')
	}
	return append(out, '\n')
}

func appendComment(out []byte, key, value string) []byte {
	if quoted := strconv.Quote(value); quoted[1:len(quoted)-1] != strings.TrimSpace(value) {
		value = quoted
	}
	return fmt.Appendf(out, "# %s = %s\n", key, value)
}

func startsSentence(s string, before, token text.Token) bool {
	word := token.In(s)
	stop := token.Gap != text.NoGap && strings.Contains(".!?", before.In(s))
	return token.Gap >= text.Line || stop && word != strings.ToLower(word)
}

// flatten returns the entities with a span for each fragment, longest first.
func flatten(doc *casebook.Document, lost *Lost) []casebook.Span {
	var spans []casebook.Span
	lost.Relations += len(doc.Relations)
	for _, span := range doc.Entities() {
		if len(span.Attrs) > 0 || span.Concept != "" || span.Confidence != 0 || span.Note != "" {
			lost.Details++
		}
		if len(span.Fragments) < 2 {
			spans = append(spans, span)
			continue
		}
		lost.Split++
		for _, fragment := range span.Fragments {
			spans = append(spans, casebook.Span{Label: span.Label, Start: fragment[0], End: fragment[1]})
		}
	}
	slices.SortStableFunc(spans, func(a, b casebook.Span) int { return cmp.Compare(b.End-b.Start, a.End-a.Start) })
	return spans
}

func splitAtEdges(tokens []text.Token, spans []casebook.Span) []text.Token {
	var edges []int32
	for _, span := range spans {
		edges = append(edges, int32(span.Start), int32(span.End))
	}
	slices.Sort(edges)
	split := make([]text.Token, 0, len(tokens))
	for _, token := range tokens {
		for ; len(edges) > 0 && edges[0] < token.End; edges = edges[1:] {
			if head := token; edges[0] > token.Start {
				head.End, token.Start, token.Gap = edges[0], edges[0], text.NoGap
				split = append(split, head)
			}
		}
		split = append(split, token)
	}
	return split
}

func tagsOf(tokens []text.Token, spans []casebook.Span, lost *Lost) []string {
	tags := slices.Repeat([]string{"O"}, len(tokens))
	for _, span := range spans {
		from := sort.Search(len(tokens), func(i int) bool { return int(tokens[i].Start) >= span.Start })
		to := sort.Search(len(tokens), func(i int) bool { return int(tokens[i].Start) >= span.End })
		if from >= to || slices.ContainsFunc(tags[from:to], func(tag string) bool { return tag != "O" }) {
			lost.Spans++
			continue
		}
		label := strings.Join(strings.Fields(span.Label), "_")
		tags[from] = "B-" + label
		for i := from + 1; i < to; i++ {
			tags[i] = "I-" + label
		}
	}
	return tags
}
