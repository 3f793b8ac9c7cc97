package ner

import (
	"cmp"
	"maps"
	"slices"
	"sort"

	"casebook"
	"casebook/metric"
	"casebook/text"
)

// Mode says what counts as a hit.
type Mode string

// The modes.
const (
	// Strict needs the same label and the very same range, as seqeval does.
	Strict Mode = "strict"
	// Overlap needs the same label and a shared character. Each span is matched at most once.
	Overlap Mode = "overlap"
	// Token counts each token that a label covers.
	Token Mode = "token"
)

// Modes lists the modes.
var Modes = []Mode{Strict, Overlap, Token}

// Evaluation counts hits and errors document by document. Set Mode, then add documents.
type Evaluation struct {
	Mode Mode
	docs []map[string]metric.Counts // by label
}

// Add counts one document's predicted spans against its gold ones.
func (e *Evaluation) Add(doc *casebook.Document, gold, predicted []casebook.Span) {
	var tokens []text.Token
	if e.Mode == Token {
		tokens = text.Tokenize(nil, doc.Text)
	}
	counts := map[string]metric.Counts{}
	for label, sides := range byLabel(gold, predicted) {
		due, found := len(sides[0]), len(sides[1])
		var hits int
		switch e.Mode {
		case Token:
			a, b := covered(tokens, sides[0]), covered(tokens, sides[1])
			due, found, hits = len(a), len(b), shared(a, b, cmp.Compare)
		case Overlap:
			hits = overlapping(sides[0], sides[1])
		default:
			hits = shared(sides[0], sides[1], exactly)
		}
		counts[label] = metric.Counts{TP: hits, FP: found - hits, FN: due - hits}
	}
	e.docs = append(e.docs, counts)
}

// byLabel returns each label's distinct gold and predicted spans, in order.
func byLabel(gold, predicted []casebook.Span) map[string][2][]casebook.Span {
	labels := map[string][2][]casebook.Span{}
	for side, spans := range [][]casebook.Span{gold, predicted} {
		for _, span := range distinct(spans) {
			sides := labels[span.Label]
			sides[side] = append(sides[side], span)
			labels[span.Label] = sides
		}
	}
	return labels
}

func distinct(spans []casebook.Span) []casebook.Span {
	spans = slices.Clone(spans)
	slices.SortStableFunc(spans, exactly)
	return slices.CompactFunc(spans, func(a, b casebook.Span) bool { return exactly(a, b) == 0 })
}

// exactly orders spans, and is zero only for a strict match.
func exactly(a, b casebook.Span) int {
	if order := inOrder(a, b); order != 0 || len(a.Fragments) < 2 && len(b.Fragments) < 2 {
		return order
	}
	return slices.CompareFunc(fragments(a), fragments(b), func(x, y [2]int) int { return slices.Compare(x[:], y[:]) })
}

func fragments(span casebook.Span) [][2]int {
	if len(span.Fragments) > 1 {
		return span.Fragments
	}
	return [][2]int{{span.Start, span.End}}
}

func touch(a, b casebook.Span) bool {
	return slices.ContainsFunc(fragments(a), func(x [2]int) bool {
		return slices.ContainsFunc(fragments(b), func(y [2]int) bool { return x[0] < y[1] && y[0] < x[1] })
	})
}

// shared counts the values that two sorted lists have in common.
func shared[T any](a, b []T, compare func(T, T) int) int {
	n := 0
	for _, value := range a {
		if _, found := slices.BinarySearchFunc(b, value, compare); found {
			n++
		}
	}
	return n
}

// overlapping returns the size of the largest matching between spans that overlap.
// For ranges, giving each gold span, by its end, the free partner that ends first finds it.
func overlapping(gold, predicted []casebook.Span) int {
	gold = slices.SortedFunc(slices.Values(gold), func(a, b casebook.Span) int { return a.End - b.End })
	var free []casebook.Span
	hits, longest := 0, 0
	for _, g := range gold {
		longest = max(longest, g.End-g.Start)
	}
	for _, g := range gold {
		for ; len(predicted) > 0 && predicted[0].Start < g.End; predicted = predicted[1:] {
			free = append(free, predicted[0])
		}
		free = slices.DeleteFunc(free, func(p casebook.Span) bool { return p.End <= g.End-longest })
		best := -1
		for i, p := range free {
			if touch(g, p) && (best < 0 || p.End < free[best].End) {
				best = i
			}
		}
		if best >= 0 {
			free, hits = slices.Delete(free, best, best+1), hits+1
		}
	}
	return hits
}

// covered returns the sorted indexes of the tokens that the spans touch.
func covered(tokens []text.Token, spans []casebook.Span) []int {
	var indexes []int
	for _, span := range spans {
		for _, part := range fragments(span) {
			i := sort.Search(len(tokens), func(i int) bool { return int(tokens[i].End) > part[0] })
			for ; i < len(tokens) && int(tokens[i].Start) < part[1]; i++ {
				indexes = append(indexes, i)
			}
		}
	}
	slices.Sort(indexes)
	return slices.Compact(indexes)
}

// Scores are the measures of one system in one mode.
type Scores struct {
	Mode   Mode                     `json:"mode"`
	Labels map[string]metric.Scores `json:"labels"`
	// Micro pools all labels. Macro is the plain mean of the labels that either side has, and Weighted their mean by gold count.
	Micro    metric.Scores `json:"micro"`
	Macro    Average       `json:"macro"`
	Weighted Average       `json:"weighted"`
}

// Average is a mean of measures over labels.
type Average struct {
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	F1        float64 `json:"f1"`
}

func (a *Average) add(s metric.Scores, weight float64) {
	*a = Average{a.Precision + weight*s.Precision, a.Recall + weight*s.Recall, a.F1 + weight*s.F1}
}

// Scores works out the measures over all documents.
func (e *Evaluation) Scores() *Scores {
	totals := map[string]metric.Counts{}
	var all metric.Counts
	for _, doc := range e.docs {
		for label, counts := range doc {
			total := totals[label]
			total.Add(counts)
			all.Add(counts)
			totals[label] = total
		}
	}
	s := &Scores{Mode: cmp.Or(e.Mode, Strict), Labels: map[string]metric.Scores{}, Micro: all.Scores()}
	for _, label := range slices.Sorted(maps.Keys(totals)) {
		scores := totals[label].Scores()
		s.Labels[label] = scores
		s.Macro.add(scores, 1/float64(len(totals)))
		s.Weighted.add(scores, float64(scores.TP+scores.FN)/float64(max(all.TP+all.FN, 1)))
	}
	return s
}

// byDocument pools the labels of each document.
func (e *Evaluation) byDocument() []metric.Counts {
	units := make([]metric.Counts, len(e.docs))
	for i, doc := range e.docs {
		for _, counts := range doc {
			units[i].Add(counts)
		}
	}
	return units
}

// Interval is the 95% bootstrap interval of micro F1, over documents.
func (e *Evaluation) Interval(seed uint64) metric.Interval {
	return metric.Bootstrap{Seed: seed}.F1(e.byDocument())
}

// Comparison sets two systems side by side on the same documents.
type Comparison struct {
	Before *Scores `json:"before"`
	After  *Scores `json:"after"`
	// MicroF1 is the paired bootstrap of After less Before, over documents.
	MicroF1 metric.Comparison `json:"micro_f1"`
}

// Compare needs evaluations to which the same documents were added in the same order.
func Compare(before, after *Evaluation, seed uint64) *Comparison {
	return &Comparison{before.Scores(), after.Scores(), metric.Bootstrap{Seed: seed}.CompareF1(after.byDocument(), before.byDocument())}
}
