package augment

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/optimize"

	"casebook"
	"casebook/ner"
	"casebook/text"
)

// A tagger that learns from incomplete annotation predicts whether a span was
// marked, not whether it is an entity. If annotators mark a share c of all
// entities, the first probability is c times the second (Elkan and Noto, 2008),
// and c shows as the ceiling that even the surest predictions do not pass.

// prediction is a span from a model that has not seen its note.
type prediction struct {
	span   *casebook.Span
	marked bool
	// echoed is set if the same words have the same label elsewhere in the note.
	echoed bool
	// passed counts the places in the note where the same words are predicted and nothing is marked.
	passed int
}

// weighMisses turns each prediction's confidence into the probability that it
// is an entity given that nobody marked it, and returns the annotators' coverage.
func weighMisses(docs []*casebook.Document, predicted [][]casebook.Span) (float64, error) {
	var all []prediction
	for i, doc := range docs {
		all = append(all, compareWithMarks(doc, predicted[i])...)
	}
	m, err := fitMarking(all)
	if err != nil {
		return 0, fmt.Errorf("estimate what the annotators missed: %w", err)
	}
	for _, p := range all {
		entity, chances := m.entity(p.span.Confidence, p.echoed), 1.0
		if !p.echoed && p.passed > 1 {
			chances = math.Sqrt(float64(p.passed)) // repeats are not quite independent chances to be marked
		}
		missed := entity * math.Pow(1-min(m.coverage, maxCoverage), chances)
		p.span.Confidence = math.Round(1000*missed/(missed+1-entity)) / 1000
	}
	return m.coverage, nil
}

// marking is a logistic curve from a prediction to its being an entity, under the ceiling of the coverage.
type marking struct{ coverage, bias, slope, echo float64 }

func markingOf(x []float64) marking { return marking{logistic(x[0]), x[1], x[2], x[3]} }

func square(x float64) float64 { return x * x }

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// maxEntity leaves room for doubt in even the surest prediction.
const maxEntity = 0.995

func (m marking) entity(confidence float64, echoed bool) float64 {
	confidence = min(max(confidence, 0.001), 0.999)
	score := m.bias + m.slope*math.Log(confidence/(1-confidence))
	if echoed {
		score += m.echo
	}
	return maxEntity * logistic(score)
}

// Before any evidence, annotators are presumed to mark four entities in five.
const (
	presumedMarked = 32
	presumedMissed = 8
)

// maxCoverage lets the very surest predictions through in a corpus that looks complete, since none is.
const maxCoverage = 0.95

// fitMarking maximises the likelihood of which predictions were marked.
func fitMarking(all []prediction) (marking, error) {
	// Confidences have three decimals, so a table of counts stands for any number of predictions.
	var counts [2][1001]struct{ marked, unmarked float64 }
	for _, p := range all {
		echo := 0
		if p.echoed {
			echo = 1
		}
		if count := &counts[echo][int(math.Round(1000*p.span.Confidence))]; p.marked {
			count.marked++
		} else {
			count.unmarked++
		}
	}
	loss := func(x []float64) float64 {
		m := markingOf(x)
		sum := (square(m.bias/4) + square(m.slope-1) + square(m.echo)) / ridge
		sum -= presumedMarked*math.Log(m.coverage) + presumedMissed*math.Log(1-m.coverage)
		for echo := range counts {
			for i, count := range &counts[echo] {
				if count.marked+count.unmarked > 0 {
					p := max(m.coverage*m.entity(float64(i)/1000, echo == 1), 1e-12)
					sum -= count.marked*math.Log(p) + count.unmarked*math.Log(1-p)
				}
			}
		}
		return sum
	}
	best, err := optimize.Minimize(optimize.Problem{Func: loss}, []float64{1.5, 0.5, 1, 1}, nil, &optimize.NelderMead{SimplexSize: 0.5})
	if err != nil {
		return marking{}, err
	}
	return markingOf(best.X), nil
}

// ridge is twice the variance of the prior on the curve's weights. That on its bias is
// wider, so that where all predictions are equally sure, the presumed coverage decides.
const ridge = 18

// compareWithMarks leaves out the predictions that a different span overlaps: the annotators did not miss those places.
func compareWithMarks(doc *casebook.Document, predicted []casebook.Span) []prediction {
	type phrase struct{ words, label string }
	phraseOf := func(span casebook.Span) phrase { return phrase{text.Fold(textOf(doc, span)), span.Label} }
	entities := slices.DeleteFunc(slices.Clone(doc.Entities()), func(s casebook.Span) bool { return ner.Probability(s) < 0.5 })
	existing, marks, passed := newSpanIndex(entities), map[phrase]int{}, map[phrase]int{}
	for _, span := range entities {
		marks[phraseOf(span)]++
	}
	var compared []prediction
	for i, span := range predicted {
		p := prediction{span: &predicted[i], marked: existing.has(span)}
		switch {
		case p.marked:
			p.echoed = marks[phraseOf(span)] > 1
		case slices.ContainsFunc(existing.overlapping(span), isMedical):
			continue
		default:
			p.echoed = marks[phraseOf(span)] > 0
			passed[phraseOf(span)]++
		}
		compared = append(compared, p)
	}
	for i, p := range compared {
		compared[i].passed = passed[phraseOf(*p.span)]
	}
	return compared
}
