package transformer

import (
	"cmp"
	"slices"

	"casebook"
	"casebook/encoder/kernel"
)

const (
	// leastProbability is where proposals end.
	leastProbability = 0.01
	// leastTag keeps every path possible.
	leastTag = 1e-12
)

// decoder turns the classifier's scores into spans.
type decoder struct {
	layers []layer
	// insideStarts lets an inside tag start a span, as some schemes of other tools do.
	insideStarts bool
}

// candidate is a span in words.
type candidate struct {
	from, to, label int
	probability     float64
}

// spans returns every plausible span in order, also those that exclude each other.
func (d *decoder) spans(windows []Window, scores []kernel.Matrix) []casebook.Span {
	words := wordsOf(windows)
	var spans []casebook.Span
	for _, l := range d.layers {
		for _, c := range newLattice(&l, l.probabilities(windows, scores, len(words)), d.insideStarts).candidates() {
			spans = append(spans, casebook.Span{
				Label: l.labels[c.label], Start: int(words[c.from].Start), End: int(words[c.to-1].End), Confidence: min(c.probability, 1),
			})
		}
	}
	slices.SortFunc(spans, inOrder)
	return spans
}

func inOrder(a, b casebook.Span) int {
	return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End), cmp.Compare(a.Label, b.Label))
}

// probabilities has a row for each word, with the layer's columns.
func (l *layer) probabilities(windows []Window, scores []kernel.Matrix, words int) kernel.Matrix {
	tags, outputs, at := new(kernel.Matrix).Resize(words, l.width()), make([]float32, l.to-l.from), 0
	for w, window := range windows {
		for row := range window.Words {
			copy(outputs, scores[w].Row(row)[l.from:])
			kernel.Softmax(outputs, 1)
			for i, p := range outputs {
				tags.Row(at)[l.columns[i]] += max(p, leastTag)
			}
			at++
		}
	}
	return tags
}

// lattice sums over all valid sequences of tags. Its states are outside (0), and in a span of each label (1 + label).
type lattice struct {
	tags           kernel.Matrix
	states         int
	insideStarts   float64
	ahead, behind  []float64 // by word, with one more at the start, and state
	normalisations []float64
}

func (t *lattice) at(sums []float64, word int) []float64 { return sums[(word+1)*t.states:][:t.states] }

// opening is the weight of starting a span at a word, where the word before is in a span of that label with the share same.
func (t *lattice) opening(word, label int, same float64) float64 {
	return float64(t.tags.Row(word)[beginColumn(label)]) + t.insideStarts*(1-same)*t.inside(word, label)
}

func (t *lattice) inside(word, label int) float64 {
	return float64(t.tags.Row(word)[insideColumn(label)])
}

func newLattice(l *layer, tags kernel.Matrix, insideStarts bool) *lattice {
	n, states := tags.Rows, 1+len(l.labels)
	t := &lattice{tags, states, 0, make([]float64, (n+1)*states), make([]float64, (n+1)*states), make([]float64, n)}
	if insideStarts {
		t.insideStarts = 1
	}
	t.ahead[0] = 1
	for i := range n {
		before, here := t.at(t.ahead, i-1), t.at(t.ahead, i)
		here[0] = float64(tags.Row(i)[0])
		total := here[0]
		for label, same := range before[1:] {
			here[1+label] = t.opening(i, label, same) + same*t.inside(i, label)
			total += here[1+label]
		}
		for s := range here {
			here[s] /= total
		}
		t.normalisations[i] = total
	}
	for s := range states {
		t.at(t.behind, n-1)[s] = 1
	}
	for i := n - 1; i > 0; i-- {
		here, before := t.at(t.behind, i), t.at(t.behind, i-1)
		total := float64(tags.Row(i)[0]) * here[0]
		for label, rest := range here[1:] {
			total += t.opening(i, label, 0) * rest
		}
		before[0] = total / t.normalisations[i]
		for label, rest := range here[1:] {
			before[1+label] = (total + (1-t.insideStarts)*t.inside(i, label)*rest) / t.normalisations[i]
		}
	}
	return t
}

// candidates lists the spans that are likely enough, each with the probability of exactly that span.
func (t *lattice) candidates() (found []candidate) {
	n := t.tags.Rows
	for from := range n {
		for label, same := range t.at(t.ahead, from-1)[1:] {
			weight := t.opening(from, label, same) / t.normalisations[from]
			reaching := weight * t.at(t.behind, from)[1+label]
			for to := from + 1; reaching >= leastProbability; to++ {
				further := 0.0
				if to < n {
					weight *= t.inside(to, label) / t.normalisations[to]
					further = weight * t.at(t.behind, to)[1+label]
				}
				if reaching-further >= leastProbability {
					found = append(found, candidate{from, to, label, reaching - further})
				}
				reaching = further
			}
		}
	}
	return found
}

// apart keeps the likelier of spans that overlap in a layer.
func (d *decoder) apart(spans []casebook.Span) (kept []casebook.Span) {
	end := 0
	for _, s := range spans {
		end = max(end, s.End)
	}
	spans = slices.SortedStableFunc(slices.Values(spans), func(a, b casebook.Span) int { return cmp.Compare(b.Confidence, a.Confidence) })
	taken := make([]bool, end)
	for _, l := range d.layers {
		clear(taken)
		for _, s := range spans {
			if !slices.Contains(l.labels, s.Label) || slices.Contains(taken[s.Start:s.End], true) {
				continue
			}
			for i := s.Start; i < s.End; i++ {
				taken[i] = true
			}
			kept = append(kept, s)
		}
	}
	slices.SortFunc(kept, inOrder)
	return kept
}
