package agree

import (
	"maps"
	"slices"
	"sort"
	"strings"
	"unicode"

	"casebook"
	"casebook/text"
)

// mark is one annotator's span, as a run of a ballot's tokens.
type mark struct {
	work     int
	span     casebook.Span
	from, to int
	// irregular spans do not fit a row of tags: they have gaps, or overlap another
	// span that the same person gave the same label.
	irregular bool
}

// dispute is a run of tokens that somebody gave one label, with nothing marked so on either side.
type dispute struct {
	label    string
	from, to int
	marks    []mark
	// belief is the chance that each token has the label: its share of the vote until a model is fitted.
	belief []float64
	// weights says how much each annotator's word counts, and finds how much of the label they find.
	weights, finds []float64
}

// beliefAt is the belief about the dispute's i-th token, which may lie outside it.
func (d *dispute) beliefAt(i int) float64 {
	if i < 0 || i >= len(d.belief) {
		return 0
	}
	return d.belief[i]
}

// ballot is a panel laid out for voting. Each label is decided apart, so a
// range may end up with several.
type ballot struct {
	Panel
	starts, ends []int // of the tokens
	disputes     []*dispute
}

func newBallot(panel Panel) ballot {
	starts, ends := tokenEdges(panel)
	byLabel := map[string][]mark{}
	for w, work := range panel.Works {
		reach := map[string]int{}
		for _, span := range distinct(work.Spans) {
			m := mark{work: w, span: span}
			m.from = min(sort.SearchInts(ends, span.Start+1), len(ends)-1)
			m.to = max(sort.SearchInts(starts, span.End), m.from+1)
			m.irregular = len(span.Fragments) > 1 || m.from < reach[span.Label]
			if !m.irregular {
				reach[span.Label] = m.to
			}
			byLabel[span.Label] = append(byLabel[span.Label], m)
		}
	}
	b := ballot{Panel: panel, starts: starts, ends: ends}
	for _, label := range slices.Sorted(maps.Keys(byLabel)) {
		marks := byLabel[label]
		slices.SortStableFunc(marks, func(x, y mark) int { return x.from - y.from })
		for i, m := range marks {
			if i == 0 || m.from > b.disputes[len(b.disputes)-1].to {
				b.disputes = append(b.disputes, &dispute{label: label, from: m.from})
			}
			d := b.disputes[len(b.disputes)-1]
			d.to, d.marks = max(d.to, m.to), append(d.marks, m)
		}
	}
	for _, d := range b.disputes {
		d.startFromShares(len(b.Works))
	}
	return b
}

func (d *dispute) startFromShares(people int) {
	d.belief = make([]float64, d.to-d.from)
	d.weights, d.finds = slices.Repeat([]float64{1}, people), make([]float64, people)
	for _, row := range d.votes(people) {
		for i, v := range row {
			d.belief[i] += v.sure / float64(people)
		}
	}
}

// distinct returns the spans in text order, outer ones first, without repeats.
func distinct(spans []casebook.Span) []casebook.Span {
	spans = slices.Clone(spans)
	slices.SortStableFunc(spans, func(a, b casebook.Span) int { return keyOf(a).compare(keyOf(b)) })
	return slices.CompactFunc(spans, func(a, b casebook.Span) bool { return keyOf(a) == keyOf(b) })
}

// tokenEdges splits the text into tokens, and further wherever a span starts
// or ends inside one. A text of white space alone is one token.
func tokenEdges(panel Panel) (starts, ends []int) {
	var cuts []int
	for _, work := range panel.Works {
		for _, span := range work.Spans {
			cuts = append(cuts, span.Start, span.End)
		}
	}
	slices.Sort(cuts)
	for _, token := range text.Tokenize(nil, panel.Doc.Text) {
		start := int(token.Start)
		for ; len(cuts) > 0 && cuts[0] < int(token.End); cuts = cuts[1:] {
			if cuts[0] > start {
				starts, ends, start = append(starts, start), append(ends, cuts[0]), cuts[0]
			}
		}
		starts, ends = append(starts, start), append(ends, int(token.End))
	}
	if len(starts) == 0 {
		return []int{0}, []int{len(panel.Doc.Text)}
	}
	return starts, ends
}

// trimmed returns the panel with no span starting or ending in white space,
// which a mouse selects by accident.
func (p Panel) trimmed() Panel {
	p.Works = slices.Clone(p.Works)
	for i := range p.Works {
		spans := slices.Clone(p.Works[i].Spans)
		for j, span := range spans {
			quote := p.Doc.Text[span.Start:span.End]
			if core := strings.TrimSpace(quote); core != "" && len(span.Fragments) == 0 {
				spans[j].Start = span.End - len(strings.TrimLeftFunc(quote, unicode.IsSpace))
				spans[j].End = spans[j].Start + len(core)
			}
		}
		p.Works[i].Spans = spans
	}
	return p
}

// vote is what one annotator said of one token.
type vote struct {
	marked bool
	// joined is set if one span holds both the token and the one before.
	joined bool
	sure   float64
}

// votes returns each annotator's row of votes over the dispute.
func (d *dispute) votes(people int) [][]vote {
	rows := make([][]vote, people)
	for w := range rows {
		rows[w] = make([]vote, d.to-d.from)
	}
	for _, m := range d.marks {
		if m.irregular {
			continue
		}
		row, sure := rows[m.work][m.from-d.from:m.to-d.from], sureness(m.span)
		for i := range row {
			row[i] = vote{marked: true, joined: i > 0, sure: sure}
		}
	}
	return rows
}

// vocabulary numbers words from one. All numbers are one word.
type vocabulary map[string]int32

// number returns the tokens' numbers, with a zero before and after them.
func (v vocabulary) number(s string, starts, ends []int) []int32 {
	words := make([]int32, len(starts)+2)
	for i, start := range starts {
		word := text.Fold(s[start:ends[i]])
		if word != "" && '0' <= word[0] && word[0] <= '9' {
			word = "0"
		}
		if v[word] == 0 {
			v[word] = int32(len(v) + 1)
		}
		words[i+1] = v[word]
	}
	return words
}

func entry[K comparable, V any](m map[K]*V, key K) *V {
	if m[key] == nil {
		m[key] = new(V)
	}
	return m[key]
}

func sortedPairs[V any](m map[[2]string]V) [][2]string {
	return slices.SortedFunc(maps.Keys(m), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) })
}
