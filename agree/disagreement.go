package agree

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"casebook"
)

// The kinds of [Disagreement].
const (
	OtherLabel    = "label"    // both marked the text, with different labels
	OtherBoundary = "boundary" // both used the label, on ranges that only overlap
	Missed        = "missed"   // only one of the two marked it
)

// Disagreement is a way in which pairs of annotators differ.
type Disagreement struct {
	Kind string `json:"kind"`
	// Labels has two entries for [OtherLabel], and otherwise one.
	Labels []string `json:"labels"`
	// Count is the number of cases, once for each pair of annotators.
	Count    int       `json:"count"`
	Examples []Example `json:"examples"`
}

// Example is a wording that annotators disagree on, with the first document that has it.
type Example struct {
	Text     string `json:"text"`
	Count    int    `json:"count"`
	Document string `json:"document"`
}

const examplesShown = 3

// disagreements holds the examples of each kind and pair of labels, by wording.
type disagreements map[[3]string]map[string]*Example

func (d disagreements) add(panel Panel) {
	spans := make([][]casebook.Span, len(panel.Works))
	for w, work := range panel.Works {
		spans[w] = distinct(work.Spans)
		for _, earlier := range spans[:w] {
			d.addPair(panel.Doc, earlier, spans[w])
		}
	}
}

func (d disagreements) addPair(doc *casebook.Document, a, b []casebook.Span) {
	note := func(kind string, x, y casebook.Span) {
		key := [3]string{kind, min(x.Label, y.Label), max(x.Label, y.Label)}
		if d[key] == nil {
			d[key] = map[string]*Example{}
		}
		quote := strings.Join(strings.Fields(doc.Text[min(x.Start, y.Start):max(x.End, y.End)]), " ")
		example := entry(d[key], strings.ToLower(quote))
		if example.Count++; example.Count == 1 {
			example.Text, example.Document = quote, doc.ID
		}
	}
	onlyA, onlyB := unmatched(a, b)
	onlyA, onlyB = pairOff(onlyA, onlyB, func(x, y casebook.Span) {
		if x.Label == y.Label {
			note(OtherBoundary, x, y)
		} else {
			note(OtherLabel, x, y)
		}
	})
	for _, span := range slices.Concat(onlyA, onlyB) {
		note(Missed, span, span)
	}
}

// pairOff pairs spans of two lists in text order that are versions of each other: first
// those on the same range, then those that overlap with the same label, then
// any that overlap. It returns the rest.
func pairOff(a, b []casebook.Span, paired func(x, y casebook.Span)) (restA, restB []casebook.Span) {
	for _, alike := range []func(x, y casebook.Span) bool{
		func(x, y casebook.Span) bool { return x.Start == y.Start && x.End == y.End },
		func(x, y casebook.Span) bool { return x.Label == y.Label && shared(x, y) > 0 },
		func(x, y casebook.Span) bool { return shared(x, y) > 0 },
	} {
		restA, restB = nil, nil
		taken, first := make([]bool, len(b)), 0
	spans:
		for _, x := range a {
			for first < len(b) && b[first].End < x.Start {
				first++
			}
			for i := first; i < len(b) && b[i].Start <= x.End; i++ {
				if !taken[i] && alike(x, b[i]) {
					taken[i] = true
					paired(x, b[i])
					continue spans
				}
			}
			restA = append(restA, x)
		}
		for i, y := range b {
			if !taken[i] {
				restB = append(restB, y)
			}
		}
		a, b = restA, restB
	}
	return restA, restB
}

func (d disagreements) commonest() []Disagreement {
	all := []Disagreement{}
	for key, examples := range d {
		one := Disagreement{Kind: key[0], Labels: slices.Compact(key[1:])}
		for example := range maps.Values(examples) {
			one.Count, one.Examples = one.Count+example.Count, append(one.Examples, *example)
		}
		slices.SortFunc(one.Examples, func(a, b Example) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Text, b.Text)) })
		one.Examples = one.Examples[:min(len(one.Examples), examplesShown)]
		all = append(all, one)
	}
	slices.SortFunc(all, func(a, b Disagreement) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Kind, b.Kind), slices.Compare(a.Labels, b.Labels))
	})
	return all
}
