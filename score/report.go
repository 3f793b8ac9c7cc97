package score

import (
	"math"

	"casebook/metric"
)

// Report is the outcome of scoring. Measures are fractions of one, and
// intervals come from resampling the notes.
type Report struct {
	Scheme Scheme `json:"scheme"`
	// Score is the scheme's headline: Pooled for strict, SectionMean for e3c, NoteMean for cl4health.
	Score    float64         `json:"score"`
	Interval metric.Interval `json:"interval"`
	Notes    int             `json:"notes"`

	Sections []Section `json:"sections"`
	// Pooled counts all cells together.
	Pooled Section `json:"pooled"`
	// SectionMean and WeightedSectionMean are the "Micro F1" and "Macro F1" of
	// Ferrazzi et al. The weight of a section is its number of cells, filled or
	// not. Means leave out what is empty in both gold and answers.
	SectionMean         Mean    `json:"section_mean"`
	WeightedSectionMean Mean    `json:"weighted_section_mean"`
	ItemMean            float64 `json:"item_mean"`
	// NoteMean is set by the cl4health scheme.
	NoteMean *Mean `json:"note_mean,omitzero"`

	Items  []Item    `json:"items"`
	Errors []Mistake `json:"errors"`

	// Failed names the notes whose line has an error. They are not scored.
	Failed []string `json:"failed,omitempty"`
	// Missing names the gold notes that the answers lack. Their values count as missed.
	Missing []string `json:"missing,omitempty"`
	// WithoutGold names the answered notes that gold lacks. They are not scored.
	WithoutGold []string `json:"without_gold,omitempty"`
}

// Section is the score of a set of cells. Interval is that of its F1.
type Section struct {
	Name  string `json:"name"`
	Cells int    `json:"cells"`
	metric.Scores
	Interval metric.Interval `json:"interval"`
}

// Mean is an average of F1 values.
type Mean struct {
	F1       float64         `json:"f1"`
	Interval metric.Interval `json:"interval"`
}

// Item is the score of one item over all notes.
type Item struct {
	Form    string `json:"form"`
	ID      string `json:"id"`
	Label   string `json:"label"`
	Section string `json:"section,omitempty"`
	metric.Scores
}

// Mistake is a cell where the answers differ from gold, with the values as they were compared.
type Mistake struct {
	Form      string   `json:"form"`
	Note      string   `json:"note"`
	Item      string   `json:"item"`
	Section   string   `json:"section,omitempty"`
	Kind      Kind     `json:"kind"`
	Gold      []string `json:"gold"`
	Predicted []string `json:"predicted"`
	// Evidence is what the prediction quoted.
	Evidence []string `json:"evidence,omitempty"`
}

// The positions of the statistics that follow those of the sections.
const (
	pooledF1 = iota
	sectionMean
	weightedSectionMean
	noteMean
)

// pool adds up a sample of notes by section, and over all sections.
func (s *scorer) pool(sample []int) (sections []tally, all tally) {
	sections = make([]tally, len(s.report.Sections))
	for _, n := range sample {
		for i, t := range s.notes[n].sections {
			sections[i].add(t)
		}
	}
	for _, t := range sections {
		all.add(t)
	}
	return sections, all
}

func (t *tally) add(other tally) {
	t.Add(other.Counts)
	t.cells += other.cells
}

// statistics gives the F1 of each section, then the overall figures; NaN where one is undefined.
func (s *scorer) statistics(sample []int) []float64 {
	sections, all := s.pool(sample)
	var values []float64
	var sum, judged, weighted, cells, notes float64
	for _, t := range sections {
		f1 := t.DefinedF1()
		if values = append(values, f1); !math.IsNaN(f1) {
			sum, judged = sum+f1, judged+1
			weighted, cells = weighted+f1*float64(t.cells), cells+float64(t.cells)
		}
	}
	for _, n := range sample {
		notes += s.notes[n].valueF1
	}
	return append(values, all.DefinedF1(), sum/judged, weighted/cells, notes/float64(len(sample)))
}

func (s *scorer) summarize() {
	r, whole := &s.report, metric.Whole(len(s.notes))
	values, intervals := s.statistics(whole), s.Bootstrap.Intervals(len(s.notes), s.statistics)
	overall := func(statistic int) Mean {
		i := len(r.Sections) + statistic
		if math.IsNaN(values[i]) {
			return Mean{}
		}
		return Mean{values[i], intervals[i]}
	}
	sections, all := s.pool(whole)
	for i, t := range sections {
		r.Sections[i] = Section{r.Sections[i].Name, t.cells, t.Scores(), intervals[i]}
	}
	for i, counts := range s.itemCounts {
		r.Items[i].Scores = counts.Scores()
	}
	headline := overall(pooledF1)
	r.Notes, r.Pooled = len(s.notes), Section{"pooled", all.cells, all.Scores(), headline.Interval}
	r.SectionMean, r.WeightedSectionMean, r.ItemMean = overall(sectionMean), overall(weightedSectionMean), metric.MeanF1(s.itemCounts)
	switch s.Scheme {
	case E3C:
		headline = r.SectionMean
	case CL4Health:
		headline = overall(noteMean)
		r.NoteMean = &headline
	case Strict:
	}
	r.Score, r.Interval = headline.F1, headline.Interval
}
