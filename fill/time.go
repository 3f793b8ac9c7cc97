package fill

import (
	"sort"

	"casebook/extract"
)

const ambiguousDate = "the date has no full year, or its day and month may be either way round"

func (s *search) answerDate(q *question) (found []candidate) {
	for _, seen := range s.relevant(q, q.query) {
		date := s.dateNear(seen.Range)
		if date == nil || !seen.asserted() || seen.fit == fitImplied {
			continue
		}
		c := s.quote(date.ISO, seen.extent.Join(date.Range), sureNarrower)
		if c.firm, c.detail.Date = true, date.ISO; date.ISO == "" {
			c.withheld = ambiguousDate
		}
		found = append(found, c)
	}
	return found
}

// dateNear returns the date that belongs to r: one in its own segment, else one that opens its sentence.
func (s *search) dateNear(r extract.Range) *extract.Date {
	if len(s.Dates) == 0 {
		return nil
	}
	dateOf := func(i int) extract.Range { return s.Dates[i].Range }
	if at := nearest(len(s.Dates), dateOf, r, s.Segment(r)); at >= 0 {
		return &s.Dates[at]
	}
	const opening = 3 // tokens
	sentence := s.Sentences[s.SentenceAt(r.From)]
	at := sort.Search(len(s.Dates), func(i int) bool { return s.Dates[i].From >= r.From }) - 1
	if at >= 0 && s.Dates[at].From >= sentence.From && s.Dates[at].From <= sentence.From+opening {
		return &s.Dates[at]
	}
	return nil
}

// durationNear returns how long what is at r lasted: "a 5-minute seizure", "a seizure lasting 5 minutes".
func (s *search) durationNear(r extract.Range) *extract.Duration {
	durationOf := func(i int) extract.Range { return s.Durations[i].Range }
	for _, bounds := range [...]extract.Range{s.Lasting(r), {From: r.From - 2, To: r.From}} {
		at := nearest(len(s.Durations), durationOf, extract.Range{From: bounds.From}, bounds)
		if at >= 0 && s.SentenceAt(s.Durations[at].From) == s.SentenceAt(r.From) && s.Durations[at].Join(r) != r {
			return &s.Durations[at]
		}
	}
	return nil
}

// nearest returns which of n ranges in text order lies within bounds and is the first after r, else the last before it.
func nearest(n int, rangeOf func(int) extract.Range, r, bounds extract.Range) int {
	after := sort.Search(n, func(i int) bool { return rangeOf(i).From >= r.From })
	for _, at := range [...]int{after, after - 1} {
		if at >= 0 && at < n && rangeOf(at).Overlaps(bounds) {
			return at
		}
	}
	return -1
}
