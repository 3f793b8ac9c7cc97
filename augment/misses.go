package augment

import (
	"cmp"
	"math"
	"slices"

	"casebook"
	"casebook/ner"
	"casebook/text"
)

// A tagger that learns from incomplete annotation predicts whether a span was
// marked, not whether it is an entity. If annotators mark a share c of all
// entities, the second probability is the first over c, and c shows in how many
// of the surest predictions were marked (Elkan and Noto, 2008).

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
func weighMisses(docs []*casebook.Document, predicted [][]casebook.Span) float64 {
	var all []prediction
	for i, doc := range docs {
		all = append(all, compareWithMarks(doc, predicted[i])...)
	}
	slices.SortStableFunc(all, func(a, b prediction) int { return cmp.Compare(b.span.Confidence, a.span.Confidence) })
	coverage := coverageOf(all)
	// Marked words elsewhere in a note are evidence that the tagger did not have. How strong, the data says.
	echoed := slices.DeleteFunc(slices.Clone(all), func(p prediction) bool { return !p.echoed })
	var echoRates [echoBands]struct{ marked, count float64 }
	for _, p := range echoed {
		rate := &echoRates[bandOf(p)]
		if rate.count++; p.marked {
			rate.marked++
		}
	}
	for _, p := range all {
		marking, passed := p.span.Confidence, p.passed
		if rate := echoRates[bandOf(p)]; p.echoed {
			marking, passed = max(marking, (rate.marked+priorWeight*marking)/(rate.count+priorWeight)), 1
		}
		entity := min(marking/coverage, maxEntity)
		// Repeats are not quite independent chances to be marked.
		missed := entity * math.Pow(1-coverage, math.Sqrt(float64(max(passed, 1))))
		p.span.Confidence = math.Round(1000*missed/(missed+1-entity)) / 1000
	}
	return coverage
}

const (
	echoBands   = 5
	priorWeight = 10
	maxEntity   = 0.99
)

func bandOf(p prediction) int { return min(int(p.span.Confidence*echoBands), echoBands-1) }

// Coverage is read from this share of the predictions or, in a small corpus, from enough to be steady.
const (
	surestShare  = 0.2
	enoughSurest = 100
)

// coverageOf takes predictions with the surest first.
func coverageOf(all []prediction) float64 {
	marked := 0
	for _, p := range all {
		if p.marked {
			marked++
		}
	}
	surest := all[:min(len(all), max(int(surestShare*float64(marked)), min(marked/2, enoughSurest)))]
	hits := 1.0
	for _, p := range surest {
		if p.marked {
			hits++
		}
	}
	// The confidences were calibrated on these same marks, which flatters the surest by about a standard error.
	n := float64(len(surest) + 2)
	share := hits / n
	return share - math.Sqrt(share*(1-share)/n)
}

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
