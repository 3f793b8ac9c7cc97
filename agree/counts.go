package agree

import (
	"maps"
	"slices"
	"sort"
	"strings"
	"unicode"

	"casebook"
)

// counts are the sums from which every measure follows. They add up over
// documents. Unlabelled tokens are not listed: they are whatever remains.
type counts struct {
	documents, spans int
	pairs            map[[2]string]*pairCounts
	// tokens counts each token once, and ratings once for each annotator.
	tokens, ratings int
	categories      map[string]int
	// The pairs of annotators who differ on a token, as a share of all its pairs (Fleiss) and per other rating (Krippendorff).
	differingShare, differingPerRating float64
}

type pairCounts struct {
	documents, tokens, differing int
	spans, exact, overlapping    int
	labelled, labelledAlike      int
	categories                   [2]map[string]int
}

// wordsOf returns the ranges of the runs of characters between white space.
func wordsOf(s string) [][2]int {
	var words [][2]int
	inside := false
	for i, r := range s {
		space := unicode.IsSpace(r)
		if !space && !inside {
			words = append(words, [2]int{i, len(s)})
		} else if space && inside {
			words[len(words)-1][1] = i
		}
		inside = !space
	}
	return words
}

// labelsByWord lists the labels on each word that a span touches, sorted, once for each span.
func labelsByWord(spans []casebook.Span, words [][2]int) map[int][]string {
	labels := map[int][]string{}
	for _, span := range spans {
		last := -1
		for _, part := range parts(span) {
			i := sort.Search(len(words), func(i int) bool { return words[i][1] > part[0] })
			for i = max(i, last+1); i < len(words) && words[i][0] < part[1]; i++ {
				labels[i], last = append(labels[i], span.Label), i
			}
		}
	}
	for _, ofWord := range labels {
		slices.Sort(ofWord)
	}
	return labels
}

// reading is one annotator's work on a document, ready to compare.
type reading struct {
	spans      []casebook.Span
	labels     map[int][]string
	categories map[int]string
}

func countPanel(panel Panel, words [][2]int) *counts {
	people := len(panel.Works)
	c := &counts{
		documents: 1, tokens: len(words), ratings: len(words) * people,
		pairs: map[[2]string]*pairCounts{}, categories: map[string]int{},
	}
	readings := make([]reading, people)
	for w, work := range panel.Works {
		r := reading{spans: distinct(work.Spans), categories: map[int]string{}}
		r.labels = labelsByWord(r.spans, words)
		for i, labels := range r.labels {
			r.categories[i] = strings.Join(slices.Compact(slices.Clone(labels)), "\x00")
			c.categories[r.categories[i]]++
		}
		readings[w], c.spans = r, c.spans+len(r.spans)
		for earlier := range w {
			pair := countPair(readings[earlier], r, len(words))
			c.pairs[[2]string{panel.Works[earlier].Annotator, work.Annotator}] = pair
			c.differingShare += 2 * float64(pair.differing) / float64(people*(people-1))
			c.differingPerRating += 2 * float64(pair.differing) / float64(people-1)
		}
	}
	return c
}

func countPair(a, b reading, tokens int) *pairCounts {
	onlyA, _ := unmatched(a.spans, b.spans)
	p := &pairCounts{
		documents: 1, tokens: tokens, spans: len(a.spans) + len(b.spans),
		exact: len(a.spans) - len(onlyA), overlapping: countOverlapping(a.spans, b.spans),
		categories: [2]map[string]int{{}, {}},
	}
	for i, category := range a.categories {
		p.categories[0][category]++
		p.labelled += len(a.labels[i])
		p.labelledAlike += countCommon(a.labels[i], b.labels[i])
		if b.categories[i] != category {
			p.differing++
		}
	}
	for i, category := range b.categories {
		p.categories[1][category]++
		p.labelled += len(b.labels[i])
		if _, counted := a.categories[i]; !counted {
			p.differing++
		}
	}
	return p
}

// countCommon is the size of the intersection of two sorted multisets.
func countCommon(a, b []string) int {
	common := 0
	for _, label := range a {
		if i, found := slices.BinarySearch(b, label); found {
			common, b = common+1, b[i+1:]
		}
	}
	return common
}

// unmatched returns the spans of two distinct lists that have no exact match in the other.
func unmatched(a, b []casebook.Span) (onlyA, onlyB []casebook.Span) {
	for len(a) > 0 && len(b) > 0 {
		switch order := keyOf(a[0]).compare(keyOf(b[0])); {
		case order < 0:
			onlyA, a = append(onlyA, a[0]), a[1:]
		case order > 0:
			onlyB, b = append(onlyB, b[0]), b[1:]
		default:
			a, b = a[1:], b[1:]
		}
	}
	return append(onlyA, a...), append(onlyB, b...)
}

// countOverlapping pairs as many spans as it can, one to one. The span that
// ends first takes the partner that ends first, which is optimal for intervals.
func countOverlapping(a, b []casebook.Span) int {
	longest := 0
	for _, span := range b {
		longest = max(longest, span.End-span.Start)
	}
	byEnd := func(x, y casebook.Span) int { return x.End - y.End }
	a, b = slices.SortedStableFunc(slices.Values(a), byEnd), slices.SortedStableFunc(slices.Values(b), byEnd)
	taken, pairs := make([]bool, len(b)), 0
	for _, x := range a {
		i := sort.Search(len(b), func(i int) bool { return b[i].End >= x.Start })
		for ; i < len(b) && b[i].End <= x.End+longest; i++ {
			if !taken[i] && b[i].Label == x.Label && (shared(x, b[i]) > 0 || keyOf(x) == keyOf(b[i])) {
				taken[i], pairs = true, pairs+1
				break
			}
		}
	}
	return pairs
}

func addAll(sum *map[string]int, more map[string]int) {
	if *sum == nil {
		*sum = map[string]int{}
	}
	for key, n := range more {
		(*sum)[key] += n
	}
}

func (c *counts) add(o *counts) {
	if c.pairs == nil {
		c.pairs = map[[2]string]*pairCounts{}
	}
	c.documents, c.spans = c.documents+o.documents, c.spans+o.spans
	c.tokens, c.ratings = c.tokens+o.tokens, c.ratings+o.ratings
	c.differingShare += o.differingShare
	c.differingPerRating += o.differingPerRating
	addAll(&c.categories, o.categories)
	for key, more := range o.pairs {
		p := entry(c.pairs, key)
		p.documents, p.tokens, p.differing = p.documents+more.documents, p.tokens+more.tokens, p.differing+more.differing
		p.spans, p.exact, p.overlapping = p.spans+more.spans, p.exact+more.exact, p.overlapping+more.overlapping
		p.labelled, p.labelledAlike = p.labelled+more.labelled, p.labelledAlike+more.labelledAlike
		addAll(&p.categories[0], more.categories[0])
		addAll(&p.categories[1], more.categories[1])
	}
}

// alone returns the counts of a team of only this pair.
func (p *pairCounts) alone(names [2]string) *counts {
	c := &counts{
		documents: p.documents, spans: p.spans, tokens: p.tokens, ratings: 2 * p.tokens,
		pairs:          map[[2]string]*pairCounts{names: p},
		differingShare: float64(p.differing), differingPerRating: 2 * float64(p.differing),
	}
	addAll(&c.categories, p.categories[0])
	addAll(&c.categories, p.categories[1])
	return c
}

// row computes the measures. The numbers of tokens come from whole, which for
// a label also covers the documents where nobody used it.
func (c *counts) row(whole *counts) Row {
	var exact, overlap, token, cohen []Figure
	for _, key := range sortedPairs(c.pairs) {
		p, tokens := c.pairs[key], whole.pairs[key].tokens
		exact = append(exact, ratio(2*p.exact, p.spans))
		overlap = append(overlap, ratio(2*p.overlapping, p.spans))
		token = append(token, ratio(2*p.labelledAlike, p.labelled))
		cohen = append(cohen, 1-ratio(float64(p.differing)*float64(tokens), mismatches(p.categories[0], p.categories[1], tokens)))
	}
	ratings, byChance := float64(whole.ratings), mismatches(c.categories, c.categories, whole.ratings)
	return Row{Documents: c.documents, Spans: c.spans, Measures: Measures{
		ExactF1: spreadOf(exact), OverlapF1: spreadOf(overlap), TokenF1: spreadOf(token), Cohen: spreadOf(cohen),
		Fleiss:       1 - ratio(c.differingShare*ratings*ratings, float64(whole.tokens)*byChance),
		Krippendorff: 1 - ratio(c.differingPerRating*(ratings-1), byChance),
	}}
}

// mismatches counts the ways to draw different categories from two sets of n ratings each.
func mismatches(a, b map[string]int, n int) float64 {
	unlabelled := func(categories map[string]int) int64 {
		rest := n
		for count := range maps.Values(categories) {
			rest -= count
		}
		return int64(rest)
	}
	alike := unlabelled(a) * unlabelled(b)
	for category, count := range a {
		alike += int64(count) * int64(b[category])
	}
	return float64(int64(n)*int64(n) - alike)
}
