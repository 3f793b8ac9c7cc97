package linear

import (
	"cmp"
	"slices"
	"sort"

	"casebook"
	"casebook/text"
)

// marksOf turns a document's entities into marks, in order. A span that
// starts or ends within a token takes the whole token.
func marksOf(doc *casebook.Document, tokens []text.Token, labels []string) []mark {
	var marks []mark
	for _, span := range doc.Entities() {
		label, known := slices.BinarySearch(labels, span.Label)
		p := float32(Probability(span))
		parts := span.Fragments
		if len(parts) == 0 {
			parts = [][2]int{{span.Start, span.End}}
		}
		for _, part := range parts {
			from := sort.Search(len(tokens), func(i int) bool { return int(tokens[i].End) > part[0] })
			to := sort.Search(len(tokens), func(i int) bool { return int(tokens[i].Start) >= part[1] })
			if known && from < to {
				marks = append(marks, mark{int32(from), int32(to), int32(label), p})
			}
		}
	}
	slices.SortFunc(marks, inOrder)
	return marks
}

// Probability is how likely a span is to belong: its confidence, unless it has none or a person has since confirmed it.
func Probability(span casebook.Span) float64 {
	if span.Confidence <= 0 || span.Status == casebook.Accepted || span.Status == casebook.Corrected {
		return 1
	}
	return min(span.Confidence, 1)
}

func inOrder(a, b mark) int {
	return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to), cmp.Compare(a.label, b.label))
}

// overlapShare is the share of a label's spans that must overlap another
// label's for the two to get layers of their own. Fewer are taken for slips.
const overlapShare = 0.15

// chooseLayers groups labels so that those whose spans often overlap are apart.
func chooseLayers(examples []*example, labels int) [][]int32 {
	counts, overlaps := make([]float32, labels), map[[2]int32]float32{}
	for _, e := range examples {
		for i, a := range e.marks {
			counts[a.label] += a.p
			for _, b := range e.marks[i+1:] {
				if b.from >= a.to {
					break
				}
				// Two doubtful spans may be rival readings; this much of them must hold together.
				both := max(a.p+b.p-1, 0)
				overlaps[[2]int32{a.label, b.label}] += both
				overlaps[[2]int32{b.label, a.label}] += both
			}
		}
	}
	byCount := make([]int32, labels)
	for i := range byCount {
		byCount[i] = int32(i)
	}
	slices.SortStableFunc(byCount, func(a, b int32) int { return cmp.Compare(counts[b], counts[a]) })
	var layers [][]int32
	for _, label := range byCount {
		at := slices.IndexFunc(layers, func(layer []int32) bool {
			var clashes float32
			for _, other := range layer {
				clashes += overlaps[[2]int32{label, other}]
			}
			return clashes <= overlapShare*counts[label]
		})
		if at < 0 {
			at, layers = len(layers), append(layers, nil)
		}
		layers[at] = append(layers[at], label)
	}
	return layers
}

// reconcile lowers the probabilities of marks that compete for a token until
// they sum to at most one. The surer mark comes first, then the longer.
func reconcile(net *network, marks []mark, tokens int) []mark {
	var kept []mark
	marks = slices.Clone(marks)
	slices.SortStableFunc(marks, func(a, b mark) int {
		return cmp.Or(cmp.Compare(b.p, a.p), cmp.Compare(b.to-b.from, a.to-a.from))
	})
	for _, layer := range net.layers {
		taken := make([]float32, tokens)
		for _, m := range marks {
			if !slices.Contains(layer.labels, m.label) {
				continue
			}
			if m.p = min(m.p, 1-slices.Max(taken[m.from:m.to])); m.p > 0.01 {
				kept = append(kept, m)
				for t := m.from; t < m.to; t++ {
					taken[t] += m.p
				}
			}
		}
	}
	slices.SortFunc(kept, inOrder)
	return kept
}

// leastPiece is the fewest tokens in a step of training.
const leastPiece = 12

// cutPieces cuts a note into pieces, never through a mark.
func cutPieces(n *note, marks []mark) []piece {
	var pieces []piece
	for from := 0; from < len(n.words); {
		p := piece{rows: &n.rows, from: int32(from), to: int32(n.cut(from, leastPiece))}
		for ; len(marks) > 0 && marks[0].from < p.to; marks = marks[1:] {
			m := marks[0]
			p.to = max(p.to, m.to)
			p.marks = append(p.marks, mark{m.from - p.from, m.to - p.from, m.label, m.p})
		}
		pieces, from = append(pieces, p), int(p.to)
	}
	return pieces
}
