// Package metric holds the measures that every evaluation shares: precision,
// recall and F1, and their uncertainty by the bootstrap.
package metric

// Counts are true positives, false positives and misses.
type Counts struct {
	TP int `json:"tp"`
	FP int `json:"fp"`
	FN int `json:"fn"`
}

// Add adds other to c.
func (c *Counts) Add(other Counts) {
	c.TP += other.TP
	c.FP += other.FP
	c.FN += other.FN
}

// Precision is zero if nothing was predicted.
func (c Counts) Precision() float64 { return ratio(c.TP, c.TP+c.FP) }

// Recall is zero if there was nothing to find.
func (c Counts) Recall() float64 { return ratio(c.TP, c.TP+c.FN) }

// F1 is the harmonic mean of precision and recall, and zero without a true positive.
func (c Counts) F1() float64 { return ratio(2*c.TP, 2*c.TP+c.FP+c.FN) }

// Scores are counts with their measures, as reports give them.
type Scores struct {
	TP        int     `json:"tp"`
	FP        int     `json:"fp"`
	FN        int     `json:"fn"`
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	F1        float64 `json:"f1"`
}

// Scores works out the measures.
func (c Counts) Scores() Scores {
	return Scores{c.TP, c.FP, c.FN, c.Precision(), c.Recall(), c.F1()}
}

// Pool adds up the units that a sample names.
func Pool(units []Counts, sample []int) Counts {
	var sum Counts
	for _, i := range sample {
		sum.Add(units[i])
	}
	return sum
}

// MeanF1 is the unweighted mean over the classes that have any count, or zero if none has.
func MeanF1(classes []Counts) float64 {
	sum, n := 0.0, 0
	for _, c := range classes {
		if c != (Counts{}) {
			sum += c.F1()
			n++
		}
	}
	return sum / float64(max(n, 1))
}

func ratio(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }
