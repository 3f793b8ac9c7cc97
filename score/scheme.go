package score

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"casebook"
	"casebook/metric"
)

// Scheme says what counts as right.
type Scheme string

// The schemes.
const (
	// Strict counts a wrong value as a false positive and a miss.
	Strict Scheme = "strict"
	// E3C follows section 4 of Ferrazzi et al. (2025): a diagnosis is positive
	// only as "yes", a wrong value is a false positive only, and too few values are a miss only.
	E3C Scheme = "e3c"
	// CL4Health adds to Strict the measure of the CL4Health 2026 task: for each note the
	// unweighted mean F1 over its distinct values, "unknown" included, then the mean over notes.
	CL4Health Scheme = "cl4health"
)

// unknown is what CL4Health calls an item without an answer.
const unknown = "unknown"

// Kind is the way in which a cell is wrong.
type Kind string

// The kinds.
const (
	Missed     Kind = "missed"     // gold has a value and the answers have none
	Spurious   Kind = "spurious"   // the reverse
	Incomplete Kind = "incomplete" // some of gold's values, and no others
	Wrong      Kind = "wrong"
)

// values gives an answer's values as they are compared, sorted.
func (o Options) values(item *casebook.Item, answer casebook.Answer) []string {
	var values []string
	for _, value := range answer.Values {
		value = normalize(item, value)
		switch {
		case value == "":
			continue
		case o.Scheme == CL4Health && strings.EqualFold(value, unknown):
			continue
		case o.Scheme == E3C && strings.HasPrefix(strings.ToLower(value), "not available"):
			continue
		case o.Scheme == E3C && item.Type == casebook.Diagnosis && value == casebook.No:
			continue
		case o.FullHistory && item.Type == casebook.YesNo:
			for _, attr := range []string{casebook.AttrModality, casebook.AttrPermanence} {
				if level := answer.Attrs[attr]; level != "" {
					value += ", " + level
				}
			}
		}
		values = append(values, value)
	}
	slices.Sort(values)
	return values
}

// normalize removes the differences that are only of spelling: spacing,
// trailing punctuation, Unicode composition, and how a number or an option is written.
func normalize(item *casebook.Item, value string) string {
	if slices.ContainsFunc(item.Options, func(o casebook.Option) bool { return o.Code == value }) && item.Type != casebook.YesNo {
		return value
	}
	value = tidy(value)
	switch item.Type {
	case casebook.YesNo, casebook.Diagnosis:
		for _, meaning := range []string{casebook.Yes, casebook.No} {
			if value != "" && item.Codes[meaning] == value {
				return meaning
			}
		}
		return strings.ToLower(value)
	case casebook.Number:
		if number, err := strconv.ParseFloat(value, 64); err == nil {
			return strconv.FormatFloat(number, 'f', -1, 64)
		}
	case casebook.Choice, casebook.MultiChoice:
		for _, option := range item.Options {
			if strings.EqualFold(tidy(option.Label), value) {
				return option.Code
			}
		}
	default:
	}
	return value
}

func tidy(value string) string {
	return strings.TrimRight(strings.Join(strings.Fields(norm.NFC.String(value)), " "), " .,;:!?")
}

// judge compares one cell's sorted values. The kind is empty if they agree.
func (s Scheme) judge(gold, predicted []string) (metric.Counts, Kind) {
	switch {
	case len(gold) == 0 && len(predicted) == 0:
		return metric.Counts{}, ""
	case slices.Equal(gold, predicted):
		return metric.Counts{TP: 1}, ""
	case len(predicted) == 0:
		return metric.Counts{FN: 1}, Missed
	case len(gold) == 0:
		return metric.Counts{FP: 1}, Spurious
	}
	kind, lenient := Wrong, metric.Counts{FP: 1}
	if contains(gold, predicted) {
		kind, lenient = Incomplete, metric.Counts{FN: 1}
	}
	if s == E3C {
		return lenient, kind
	}
	return metric.Counts{FP: 1, FN: 1}, kind
}

// contains reports whether whole has each value of part at least as often. Both are sorted.
func contains(whole, part []string) bool {
	for _, value := range whole {
		if len(part) > 0 && part[0] == value {
			part = part[1:]
		}
	}
	return len(part) == 0
}

// valueF1 is one note's CL4Health score. Items share a class when their values read the same.
func valueF1(form *casebook.Form, gold, predicted []cell) float64 {
	var classes []metric.Counts
	index := map[string]int{}
	class := func(item *casebook.Item, values []string) int {
		labels := slices.Clone(values)
		for _, option := range item.Options {
			if i := slices.Index(values, option.Code); i >= 0 {
				labels[i] = option.Label
			}
		}
		name := strings.Join(labels, "\x00")
		if _, found := index[name]; !found {
			index[name], classes = len(classes), append(classes, metric.Counts{})
		}
		return index[name]
	}
	for i := range form.Items {
		want, got := class(&form.Items[i], gold[i].values), class(&form.Items[i], predicted[i].values)
		if want == got {
			classes[want].TP++
		} else {
			classes[want].FN++
			classes[got].FP++
		}
	}
	return metric.MeanF1(classes)
}
