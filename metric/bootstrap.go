package metric

import (
	"math"
	"math/rand/v2"
	"slices"
)

// DefaultRounds is the number of resamples unless [Bootstrap] names another.
const DefaultRounds = 1000

// tail is what a 95% interval leaves out on each side.
const tail = 0.025

// Interval is a 95% confidence interval.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// Bootstrap estimates uncertainty by drawing units, usually notes, with
// replacement (Efron's percentile method). The same seed gives the same result.
type Bootstrap struct {
	Rounds int // zero means DefaultRounds
	Seed   uint64
}

// Statistic measures a sample: indexes of units, in which one can come several
// times. It returns NaN for a sample on which it is undefined, which is then left out.
type Statistic func(sample []int) float64

// Interval gives the interval of a statistic over n units.
func (b Bootstrap) Interval(n int, statistic Statistic) Interval {
	return b.Intervals(n, func(sample []int) []float64 { return []float64{statistic(sample)} })[0]
}

// Intervals gives the intervals of several statistics from the same resamples.
func (b Bootstrap) Intervals(n int, statistics func(sample []int) []float64) []Interval {
	var intervals []Interval
	for _, values := range b.distributions(n, statistics) {
		intervals = append(intervals, percentiles(values))
	}
	return intervals
}

// F1 gives the interval of the F1 that is pooled over the units.
func (b Bootstrap) F1(units []Counts) Interval { return b.Interval(len(units), pooledF1(units)) }

// Comparison says how far one system is above another on the same units.
type Comparison struct {
	Difference float64  `json:"difference"`
	Interval   Interval `json:"interval"`
	// P is the two-sided p-value of there being no difference.
	P float64 `json:"p"`
}

// Compare measures first minus second, with both on the same resamples.
func (b Bootstrap) Compare(n int, first, second Statistic) Comparison {
	difference := func(sample []int) []float64 { return []float64{first(sample) - second(sample)} }
	values := b.distributions(n, difference)[0]
	notAbove, notBelow := 0, 0
	for _, value := range values {
		if value <= 0 {
			notAbove++
		}
		if value >= 0 {
			notBelow++
		}
	}
	result := Comparison{Interval: percentiles(values), P: min(1, 2*float64(min(notAbove, notBelow)+1)/float64(len(values)+1))}
	if observed := difference(Whole(n))[0]; !math.IsNaN(observed) {
		result.Difference = observed
	}
	return result
}

// CompareF1 compares pooled F1, where first[i] and second[i] are counts of the same unit.
func (b Bootstrap) CompareF1(first, second []Counts) Comparison {
	return b.Compare(len(first), pooledF1(first), pooledF1(second))
}

// Whole is the sample that has each of n units once.
func Whole(n int) []int {
	sample := make([]int, n)
	for i := range sample {
		sample[i] = i
	}
	return sample
}

// DefinedF1 is F1 for use in a [Statistic]: NaN where there is nothing to judge.
func (c Counts) DefinedF1() float64 {
	if c == (Counts{}) {
		return math.NaN()
	}
	return c.F1()
}

func pooledF1(units []Counts) Statistic {
	return func(sample []int) float64 { return Pool(units, sample).DefinedF1() }
}

// distributions returns each statistic's defined values, sorted.
func (b Bootstrap) distributions(n int, statistics func([]int) []float64) [][]float64 {
	rounds := b.Rounds
	if rounds <= 0 {
		rounds = DefaultRounds
	}
	random := rand.New(rand.NewPCG(b.Seed, 0))
	sample, draws := make([]int, n), make([]int32, n)
	var all [][]float64
	for range rounds {
		resample(random, sample, draws)
		values := statistics(sample)
		if all == nil {
			all = make([][]float64, len(values))
		}
		for i, value := range values {
			if !math.IsNaN(value) {
				all[i] = append(all[i], value)
			}
		}
	}
	for _, values := range all {
		slices.Sort(values)
	}
	return all
}

// resample draws a sample in ascending order, so that a statistic reads its units as they lie in memory. draws is room.
func resample(random *rand.Rand, sample []int, draws []int32) {
	clear(draws)
	for range sample {
		draws[random.IntN(len(sample))]++
	}
	// Each unit's run ends where the next one's starts. Marking the ends and summing them needs no branch.
	clear(sample)
	end := 0
	for _, count := range draws {
		if end += int(count); end < len(sample) {
			sample[end]++
		}
	}
	for i := 1; i < len(sample); i++ {
		sample[i] += sample[i-1]
	}
}

func percentiles(sorted []float64) Interval {
	if len(sorted) == 0 {
		return Interval{}
	}
	cut := int(tail * float64(len(sorted)))
	return Interval{sorted[cut], sorted[len(sorted)-1-cut]}
}
