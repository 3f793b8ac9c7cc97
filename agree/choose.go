package agree

import (
	"slices"
	"sort"
)

// candidate is a span that at least one annotator drew. The consensus is chosen
// among these, so it never has a boundary that nobody set.
type candidate struct {
	mark
	// drawn are the marks that match it exactly.
	drawn []mark
	// places are those of drawn among the dispute's marks, and rivals the candidates that it overlaps.
	places []int
	rivals []*candidate
	// score is what choosing it gains; it is not chosen unless this is positive.
	score float64
}

// candidates returns the dispute's distinct spans, by their ends.
func (d *dispute) candidates() []*candidate {
	var all []*candidate
	byKey := map[spanKey]*candidate{}
	for i, m := range d.marks {
		c := entry(byKey, keyOf(m.span))
		if c.drawn == nil {
			c.mark, all = m, append(all, c)
		}
		c.drawn, c.places = append(c.drawn, m), append(c.places, i)
		c.irregular = c.irregular || m.irregular
	}
	slices.SortStableFunc(all, func(a, b *candidate) int { return a.to - b.to })
	findRivals(slices.Clone(all))
	return all
}

// findRivals sweeps the text, since one stray span over a whole note makes a dispute of all the others.
func findRivals(all []*candidate) {
	slices.SortFunc(all, func(a, b *candidate) int { return a.span.Start - b.span.Start })
	for i, c := range all {
		for _, later := range all[i+1:] {
			if later.span.Start >= c.span.End {
				break
			}
			if shared(c.span, later.span) > 0 {
				c.rivals, later.rivals = append(c.rivals, later), append(later.rivals, c)
			}
		}
	}
}

// schedule picks the candidates, ordered by their ends, that score most together without overlapping.
func schedule(candidates []*candidate) []*candidate {
	best := make([]float64, len(candidates)+1)
	before := make([]int, len(candidates))
	for i, c := range candidates {
		before[i] = sort.Search(i, func(j int) bool { return candidates[j].to > c.from })
		best[i+1] = max(best[i], best[before[i]]+c.score)
	}
	var chosen []*candidate
	for i := len(candidates); i > 0; i-- {
		if best[i] > best[i-1] {
			chosen = append(chosen, candidates[i-1])
			i = before[i-1] + 1
		}
	}
	return chosen
}

// scoreByVote admits a span if a quorum marked every token of it. More tokens
// win, and among equals the boundaries that more people drew.
func (c *candidate) scoreByVote(d *dispute, votes [][]vote, quorum int) {
	c.score = 0
	for t := c.from - d.from; t < c.to-d.from; t++ {
		marked := 0
		for _, row := range votes {
			if row[t].marked {
				marked++
			}
		}
		if marked < quorum {
			c.score = 0
			return
		}
		c.score += 1 + float64(len(c.drawn))/float64(len(votes)*len(votes[0])+1)
	}
}

// scoreByBelief counts the tokens that a span is expected to get right, less
// those that it gets wrong, and less the true spans that it would cut or join.
func (c *candidate) scoreByBelief(d *dispute, votes [][]vote) {
	from, to := c.from-d.from, c.to-d.from
	_, cutFirst := d.seam(votes, from)
	_, cutLast := d.seam(votes, to)
	c.score = -(cutFirst + cutLast) / 2
	for i := from; i < to; i++ {
		c.score += 2*d.belief[i] - 1
		if apart, _ := d.seam(votes, i); i > from {
			c.score -= apart
		}
	}
}

// seam returns the chances that token i and the one before are in two spans, and in one.
func (d *dispute) seam(votes [][]vote, i int) (apart, together float64) {
	both := d.beliefAt(i-1) * d.beliefAt(i)
	if both == 0 {
		return 0, 0
	}
	for w, row := range votes {
		if row[i].joined {
			together += d.weights[w] * row[i].sure
		} else if row[i-1].marked && row[i].marked {
			apart += d.weights[w] * row[i].sure
		}
	}
	if sum := apart + together; sum > 0 {
		return both * apart / sum, both * together / sum
	}
	return 0, 0
}

// probability is the mean chance that the span's tokens have its label.
func (c *candidate) probability(d *dispute) float64 {
	sum := 0.0
	for _, p := range d.belief[c.from-d.from : c.to-d.from] {
		sum += p
	}
	return sum / float64(c.to-c.from)
}

// backers returns, for each annotator who marked some of the candidate, the
// closest of their marks. A mark that itself is chosen backs nothing else.
func (c *candidate) backers(d *dispute, chosen map[spanKey]bool) []mark {
	closest := map[int]mark{}
	closeness := map[int]float64{}
	places := slices.Clone(c.places)
	for _, rival := range c.rivals {
		if !chosen[keyOf(rival.span)] {
			places = append(places, rival.places...)
		}
	}
	slices.Sort(places)
	for _, i := range places {
		m := d.marks[i]
		common := shared(m.span, c.span)
		near := float64(common+1) / float64(shared(m.span, m.span)+shared(c.span, c.span)-common+1)
		if near > closeness[m.work] {
			closest[m.work], closeness[m.work] = m, near
		}
	}
	backers := make([]mark, 0, len(closest))
	for _, m := range closest {
		backers = append(backers, m)
	}
	slices.SortFunc(backers, func(a, b mark) int { return a.work - b.work })
	return backers
}
