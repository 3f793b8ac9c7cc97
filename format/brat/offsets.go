package brat

import (
	"slices"
	"sort"
	"strconv"
	"strings"

	"casebook"
	"casebook/text"
)

// counting is one way in which tools that write brat count offsets.
type counting struct {
	unit     text.Unit
	shortEOL bool // CRLF counts as one character
	skipMark bool // the byte order mark does not count
	remark   string
}

// countings are tried in order; the quoted texts say which one a file uses.
var countings = []counting{
	{unit: text.CodePoints},
	{text.CodePoints, true, false, "its offsets count CRLF as one character, as its quoted texts confirm"},
	{text.UTF16, false, false, "its offsets count UTF-16 units, as its quoted texts confirm"},
	{text.UTF16, true, false, "its offsets count UTF-16 units and CRLF as one, as its quoted texts confirm"},
	{text.CodePoints, false, true, "its offsets do not count the text's byte order mark, as its quoted texts confirm"},
	{text.CodePoints, true, true, "its offsets count CRLF as one character and no byte order mark, as its quoted texts confirm"},
}

// converter returns a function from an offset of this counting to a byte offset in s.
func (c counting) converter(s string) func(int) (int, bool) {
	if rest, marked := strings.CutPrefix(s, "\uFEFF"); marked && c.skipMark {
		toBytes := counting{unit: c.unit, shortEOL: c.shortEOL}.converter(rest)
		return func(offset int) (int, bool) {
			offset, ok := toBytes(offset)
			return offset + len(s) - len(rest), ok
		}
	}
	if !c.shortEOL {
		return text.NewOffsets(s, c.unit).ToBytes
	}
	var breaks []int // where each CRLF lies once the CRs are gone
	for i := 0; i+1 < len(s); i++ {
		if s[i] == '\r' && s[i+1] == '\n' {
			breaks = append(breaks, i-len(breaks))
		}
	}
	short := text.NewOffsets(strings.ReplaceAll(s, "\r\n", "\n"), c.unit)
	return func(offset int) (int, bool) {
		offset, ok := short.ToBytes(offset)
		return offset + sort.SearchInts(breaks, offset), ok
	}
}

// readSpans reads the T lines under the first counting that all of their
// quoted texts confirm. If none does, it reports the faults of the closest.
func (p *parser) readSpans(lines []*line) (remark string) {
	var closest *parser
	for _, c := range countings {
		try := &parser{doc: &casebook.Document{Text: p.doc.Text}}
		toBytes := c.converter(p.doc.Text)
		for _, l := range lines {
			if l.id[0] == 'T' {
				try.readSpan(l, toBytes)
			}
		}
		if closest == nil || len(try.faults) < len(closest.faults) {
			closest, remark = try, c.remark
		}
		if len(try.faults) == 0 {
			break
		}
	}
	p.faults = append(p.faults, closest.faults...)
	for _, s := range closest.doc.Spans {
		p.spans[s.ID] = len(p.doc.Spans)
		p.doc.Spans = append(p.doc.Spans, s)
	}
	return remark
}

func (p *parser) readSpan(l *line, toBytes func(int) (int, bool)) {
	var parts [][2]int
	for fragment := range strings.SplitSeq(strings.Join(l.fields[1:], " "), ";") {
		from, to, _ := strings.Cut(strings.TrimSpace(fragment), " ")
		start, errStart := strconv.Atoi(from)
		end, errEnd := strconv.Atoi(to)
		if errStart != nil || errEnd != nil {
			p.fail(l, "span %s needs a type, then offsets such as \"4 9\" or \"4 9;12 15\", then a tab and its text", l.id)
			return
		}
		startByte, okStart := toBytes(start)
		endByte, okEnd := toBytes(end)
		if !okStart || !okEnd || start > end {
			p.fail(l, "span %s has offsets %d to %d, which are not a range of the text", l.id, start, end)
			return
		}
		parts = append(parts, [2]int{startByte, endByte})
	}
	if !confirms(l.text, p.doc.Text, parts) {
		p.fail(l, "span %s quotes other text than stands at offsets %s", l.id, strings.Join(l.fields[1:], " "))
		return
	}
	slices.SortStableFunc(parts, func(a, b [2]int) int { return a[0] - b[0] })
	span := casebook.Span{ID: l.id, Label: l.fields[0], Start: parts[0][0]}
	for _, part := range parts {
		span.End = max(span.End, part[1])
	}
	if len(parts) > 1 {
		span.Fragments = parts
	}
	p.doc.Spans = append(p.doc.Spans, span)
}

// confirms reports whether a line's quoted text is that of its fragments. The
// kind and amount of white space do not count, since a line cannot hold a break.
func confirms(quoted, s string, parts [][2]int) bool {
	if quoted == "" || len(parts) == 1 && quoted == s[parts[0][0]:parts[0][1]] {
		return true
	}
	words := strings.Fields(quoted)
	for _, joint := range []string{" ", " ... ", " [...] "} {
		if slices.Equal(words, strings.Fields(join(s, parts, joint))) {
			return true
		}
	}
	return false
}

func join(s string, parts [][2]int, joint string) string {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = s[part[0]:part[1]]
	}
	return strings.Join(texts, joint)
}

// quote returns the text of a T line.
func quote(s string, parts [][2]int) string { return oneLine(join(s, parts, " ")) }

var lineBreaks = strings.NewReplacer("\r\n", " ", "\r", " ", "\n", " ")

func oneLine(s string) string { return lineBreaks.Replace(s) }

// pieces returns a span's fragments, or the span itself if it has none.
func pieces(s *casebook.Span) [][2]int {
	if len(s.Fragments) > 0 {
		return s.Fragments
	}
	return [][2]int{{s.Start, s.End}}
}

// splitAtBreaks cuts fragments at line breaks, which brat cannot show inside one.
func splitAtBreaks(s string, parts [][2]int) [][2]int {
	var cut [][2]int
	for _, part := range parts {
		for start := part[0]; start < part[1]; {
			length := strings.IndexAny(s[start:part[1]], "\r\n")
			if length < 0 {
				length = part[1] - start
			}
			if length > 0 {
				cut = append(cut, [2]int{start, start + length})
			}
			start += length + 1
		}
	}
	if len(cut) == 0 {
		return parts
	}
	return cut
}
