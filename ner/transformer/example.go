package transformer

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"casebook"
	"casebook/encoder"
	"casebook/encoder/kernel"
)

// Example is an annotated document to learn from.
type Example struct {
	Doc *casebook.Document
	// Folds are the parts of the corpus, from zero, with which the document is held out.
	Folds []int
	// Auxiliary documents teach, but not last, and never say how often the tagger is right.
	Auxiliary bool
}

type example struct {
	Example
	windows []Window
	marks   []mark // in order
	gold    map[exactSpan]bool
	samples []sample
}

type exactSpan struct {
	label      string
	start, end int
}

func exactly(s casebook.Span) exactSpan { return exactSpan{s.Label, s.Start, s.End} }

// sample is a window with a target for each of its words in each layer.
type sample struct {
	Window
	targets [][]target
}

// target is a column of a layer and its probability. The rest of the probability is that of O.
type target struct {
	column      int32
	probability float32
}

func newExample(given Example, lesson *Lesson, model *encoder.Model) *example {
	e := &example{Example: given, windows: Windows(model, given.Doc.Text), gold: map[exactSpan]bool{}}
	words := wordsOf(e.windows)
	for _, span := range given.Doc.Entities() {
		if !slices.Contains(lesson.Labels, span.Label) {
			continue
		}
		probability, parts := lesson.Probability(span), span.Fragments
		if probability >= 0.5 {
			e.gold[exactly(span)] = true
		}
		if len(parts) == 0 {
			parts = [][2]int{{span.Start, span.End}}
		}
		for _, part := range parts {
			from := sort.Search(len(words), func(i int) bool { return int(words[i].End) > part[0] })
			to := sort.Search(len(words), func(i int) bool { return int(words[i].Start) >= part[1] })
			if from < to && part[0] < part[1] {
				e.marks = append(e.marks, mark{from, to, span.Label, float32(probability)})
			}
		}
	}
	slices.SortStableFunc(e.marks, func(a, b mark) int { return cmp.Compare(a.from, b.from) })
	return e
}

// setTargets keeps the surer, and then the longer, of two marks that overlap in a layer.
func (e *example) setTargets(layers []layer) {
	marks := slices.SortedStableFunc(slices.Values(e.marks), func(a, b mark) int {
		return cmp.Or(cmp.Compare(b.probability, a.probability), cmp.Compare(b.to-b.from, a.to-a.from))
	})
	e.samples = make([]sample, len(e.windows))
	for _, l := range layers {
		targets := make([]target, len(wordsOf(e.windows)))
		for _, m := range marks {
			label := slices.Index(l.labels, m.label)
			if label < 0 || slices.ContainsFunc(targets[m.from:m.to], func(t target) bool { return t.column > 0 }) {
				continue
			}
			for i := m.from; i < m.to; i++ {
				targets[i] = target{int32(insideColumn(label)), m.probability}
			}
			targets[m.from].column = int32(beginColumn(label))
		}
		for i, w := range e.windows {
			e.samples[i] = sample{w, append(e.samples[i].targets, targets[:len(w.Words)])}
			targets = targets[len(w.Words):]
		}
	}
}

// startingBias is the log of each tag's share, so that the first steps need not learn that most words are outside.
func startingBias(layers []layer, examples []*example) []float32 {
	bias := make([]float32, layers[len(layers)-1].to)
	for i, l := range layers {
		counts := slices.Repeat([]float64{1}, l.width())
		for _, e := range examples {
			for _, s := range e.samples {
				for _, t := range s.targets[i] {
					counts[t.column]++
				}
			}
		}
		for column, count := range counts {
			bias[l.from+column] = float32(math.Log(count / counts[0]))
		}
	}
	return bias
}

// crossEntropy is the loss of a batch: the mean over its words, summed over the layers.
func crossEntropy(layers []layer, batch []sample) encoder.Loss {
	return func(scores, gradients kernel.Matrix) {
		row := 0
		for _, s := range batch {
			for w := range s.Words {
				for i, l := range layers {
					d, t := gradients.Row(row)[l.from:l.to], s.targets[i][w]
					copy(d, scores.Row(row)[l.from:])
					kernel.Softmax(d, 1)
					d[t.column] -= t.probability
					d[0] -= 1 - t.probability
					kernel.Scale(d, d, 1/float32(scores.Rows), 0)
				}
				row++
			}
		}
	}
}

// verdicts says which proposals are exactly right.
func (e *example) verdicts(proposals []casebook.Span) (verdicts []verdict) {
	for _, span := range proposals {
		verdicts = append(verdicts, verdict{span.Confidence, e.gold[exactly(span)]})
	}
	return verdicts
}
