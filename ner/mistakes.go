package ner

import (
	"slices"
	"strings"
	"unicode/utf8"

	"casebook"
	"casebook/text"
)

// The kinds of [Mistake].
const (
	Missed        = "missed"
	Spurious      = "spurious"
	WrongLabel    = "label"
	WrongBoundary = "boundary"
)

// Mistake is one strict error, with the words around it.
type Mistake struct {
	Doc  string `json:"doc"`
	Kind string `json:"kind"`
	// Gold is nil for a spurious span, and Predicted for a missed one.
	Gold      *Excerpt `json:"gold,omitempty"`
	Predicted *Excerpt `json:"predicted,omitempty"`
	// Context has the place in square brackets, and is on one line.
	Context string `json:"context"`
}

// Excerpt is a span for a report. Its offsets are code points, as in files.
type Excerpt struct {
	Label      string  `json:"label"`
	Start      int     `json:"start"`
	End        int     `json:"end"`
	Text       string  `json:"text"`
	Confidence float64 `json:"confidence,omitempty"`
}

// Mistakes lists the strict errors in text order. A missed span and a spurious one at the same place make one mistake.
func (pairs Pairs) Mistakes() []Mistake {
	var mistakes []Mistake
	for _, pair := range pairs {
		gold, predicted := distinct(pair.Gold.Entities()), distinct(pair.Predicted)
		missed, spurious := without(gold, predicted), without(predicted, gold)
		quote := quoter{pair.Gold, text.NewOffsets(pair.Gold.Text, text.CodePoints)}
		for len(missed)+len(spurious) > 0 {
			var g, p *casebook.Span
			if len(spurious) == 0 || len(missed) > 0 && missed[0].Start <= spurious[0].Start {
				g, missed = &missed[0], missed[1:]
				p, spurious = takePartner(*g, spurious)
			} else {
				p, spurious = &spurious[0], spurious[1:]
				g, missed = takePartner(*p, missed)
			}
			mistakes = append(mistakes, quote.mistake(g, p))
		}
	}
	return mistakes
}

func without(spans, sorted []casebook.Span) []casebook.Span {
	return slices.DeleteFunc(slices.Clone(spans), func(s casebook.Span) bool {
		_, found := slices.BinarySearchFunc(sorted, s, exactly)
		return found
	})
}

// takePartner removes from others, which start no earlier than span, the first with its range or its label that overlaps it.
func takePartner(span casebook.Span, others []casebook.Span) (*casebook.Span, []casebook.Span) {
	for i := 0; i < len(others) && others[i].Start < span.End; i++ {
		if other := others[i]; other.Label == span.Label || other.Start == span.Start && other.End == span.End {
			copy(others[1:], others[:i])
			return &other, others[1:]
		}
	}
	return nil, others
}

type quoter struct {
	doc     *casebook.Document
	offsets *text.Offsets
}

// contextBytes is about how much is shown on each side of a mistake.
const contextBytes = 40

func (q quoter) mistake(gold, predicted *casebook.Span) Mistake {
	m := Mistake{Doc: q.doc.ID, Kind: WrongBoundary, Gold: q.excerpt(gold), Predicted: q.excerpt(predicted)}
	switch {
	case gold == nil:
		m.Kind, gold = Spurious, predicted
	case predicted == nil:
		m.Kind, predicted = Missed, gold
	case gold.Label != predicted.Label:
		m.Kind = WrongLabel
	}
	s, start, end := q.doc.Text, min(gold.Start, predicted.Start), max(gold.End, predicted.End)
	from, to := max(start-contextBytes, 0), min(end+contextBytes, len(s))
	for from < start && !utf8.RuneStart(s[from]) {
		from++
	}
	for to < len(s) && !utf8.RuneStart(s[to]) {
		to++
	}
	m.Context = strings.Join(strings.Fields(s[from:start]+"["+s[start:end]+"]"+s[end:to]), " ")
	return m
}

func (q quoter) excerpt(span *casebook.Span) *Excerpt {
	if span == nil {
		return nil
	}
	return &Excerpt{span.Label, q.offsets.FromBytes(span.Start), q.offsets.FromBytes(span.End), q.doc.Text[span.Start:span.End], span.Confidence}
}
