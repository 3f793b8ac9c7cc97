package fill

import (
	"cmp"
	"slices"
	"strings"

	"casebook"
	"casebook/text"
)

// mostEvidence bounds the quotations of one value; more add nothing for a reader.
const mostEvidence = 5

// decide makes an item's answer from its candidates, which are in order of time.
// With none to accept, it may say why a value was withheld.
func decide(q *question, all []candidate) (*casebook.Answer, *casebook.Withheld) {
	usable := slices.DeleteFunc(slices.Clone(all), func(c candidate) bool { return c.withheld != "" })
	if !q.deniedThroughout(usable) {
		usable = slices.DeleteFunc(usable, func(c candidate) bool { return c.alternative != wholeItem })
	}
	if len(usable) == 0 {
		if at := slices.IndexFunc(all, func(c candidate) bool { return c.withheld != "" }); at >= 0 {
			return nil, &casebook.Withheld{Item: q.item.ID, Reason: all[at].withheld, Evidence: all[at].detail.Evidence}
		}
		return nil, nil
	}
	usable = withoutCopies(usable)
	chosen := pick(q.item, usable)
	answer := &casebook.Answer{Item: q.item.ID, Attrs: chosen[0].attrs, Provenance: casebook.Provenance{By: chosen[0].by}}
	listsEach := q.item.Type == casebook.Result || q.item.Pick == casebook.All && q.item.Type == casebook.Number
	for _, c := range chosen {
		if listsEach || !slices.Contains(answer.Values, c.value) {
			answer.Values = append(answer.Values, c.value)
			answer.Details = append(answer.Details, c.detail)
		}
		if c.confidence > answer.Confidence {
			answer.Confidence, answer.Attrs = c.confidence, c.attrs
		}
		if listsEach || len(answer.Evidence) < mostEvidence*len(answer.Values) {
			answer.Evidence = append(answer.Evidence, c.detail.Evidence...)
		}
	}
	if q.item.Type == casebook.YesNo || q.item.Type == casebook.Diagnosis {
		answer.Details = nil
	}
	flagConflict(q.item, answer, chosen, usable)
	answer.Evidence = slices.Compact(answer.Evidence)
	return answer, nil
}

// deniedThroughout reports whether each of the things that the label joins by "or" is denied.
func (q *question) deniedThroughout(candidates []candidate) bool {
	denied := func(t target) bool {
		return slices.ContainsFunc(candidates, func(c candidate) bool { return c.alternative == t.alternative })
	}
	for _, t := range q.targets {
		// Kin, such as epilepsy and an epileptic seizure, need only one denial.
		if t.alternative != wholeItem && !t.narrower && !t.spelled && !denied(t) && !slices.ContainsFunc(q.targets, func(kin target) bool {
			return denied(kin) && !t.anchor.isLiteral() && kin.anchor.covers(t.anchor.concepts[0])
		}) {
			return false
		}
	}
	return true
}

// withoutCopies drops what a note only repeats, word for word, from an earlier one.
func withoutCopies(candidates []candidate) []candidate {
	docOf := func(c candidate) string { return c.detail.Evidence[0].Doc }
	if docOf(candidates[0]) == docOf(candidates[len(candidates)-1]) {
		return candidates
	}
	firstIn := map[string]string{}
	return slices.DeleteFunc(candidates, func(c candidate) bool {
		key := c.value + "\x00" + strings.Join(strings.Fields(text.Fold(c.sentence)), " ")
		if _, seen := firstIn[key]; !seen {
			firstIn[key] = docOf(c)
		}
		return firstIn[key] != docOf(c)
	})
}

// pick returns the candidates that make the answer.
func pick(item *casebook.Item, candidates []candidate) []candidate {
	presence := item.Type == casebook.YesNo || item.Type == casebook.Diagnosis
	best := slices.MaxFunc(candidates, func(x, y candidate) int { return cmp.Compare(x.rank, y.rank) }).rank
	byTime := item.Pick == casebook.First || item.Pick == casebook.Last
	pool := slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool {
		// Asked for the first or last word, a denial counts as much as an assertion.
		return c.rank < best && item.Type != casebook.MultiChoice && (!byTime || c.rank < rankDenied)
	})
	one := pool[0]
	switch item.Pick {
	case casebook.Last:
		one = pool[len(pool)-1]
	case casebook.Highest, casebook.Lowest:
		one = extreme(item, pool)
	case casebook.First:
	default:
		several := item.Type == casebook.Result || item.Type == casebook.MultiChoice || item.Type == casebook.Text
		if several || item.Pick == casebook.All && !presence && item.Type != casebook.Choice {
			return pool
		}
	}
	if item.Type == casebook.Result || item.Type == casebook.Number {
		return []candidate{one}
	}
	return slices.DeleteFunc(pool, func(c candidate) bool { return c.value != one.value })
}

// extreme returns the highest or lowest candidate: by number, by date, or by the order of the options.
func extreme(item *casebook.Item, pool []candidate) candidate {
	numeric := slices.DeleteFunc(slices.Clone(pool), func(c candidate) bool { return c.detail.Number == nil })
	if len(numeric) > 0 {
		pool = numeric
	}
	position := func(c candidate) int {
		return slices.IndexFunc(item.Options, func(o casebook.Option) bool { return o.Code == c.value })
	}
	compare := func(x, y candidate) int {
		if len(numeric) > 0 {
			return cmp.Compare(x.magnitude(), y.magnitude())
		}
		return cmp.Or(cmp.Compare(position(x), position(y)), cmp.Compare(x.value, y.value))
	}
	if item.Pick == casebook.Lowest {
		return slices.MinFunc(pool, compare)
	}
	return slices.MaxFunc(pool, compare)
}

// flagConflict marks an answer of one value that the notes also contradict, and quotes the contradiction.
func flagConflict(item *casebook.Item, answer *casebook.Answer, chosen, all []candidate) {
	settledByPick := item.Pick != "" && item.Type != casebook.YesNo && item.Type != casebook.Diagnosis
	if settledByPick || item.Type == casebook.MultiChoice || !slices.ContainsFunc(chosen, func(c candidate) bool { return c.firm }) {
		return
	}
	for _, c := range all {
		sameDate := item.Type == casebook.Date && (strings.HasPrefix(c.value, answer.Values[0]) || strings.HasPrefix(answer.Values[0], c.value))
		if c.firm && !slices.Contains(answer.Values, c.value) && !sameDate {
			answer.Conflict, answer.Confidence = true, min(answer.Confidence, sureInferred)
			answer.Evidence = append(answer.Evidence, c.detail.Evidence...)
			return
		}
	}
}
