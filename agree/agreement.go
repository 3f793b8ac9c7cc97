package agree

import (
	"cmp"
	"maps"
	"slices"
)

// Measures are the figures of agreement on some part of the work. Tokens are
// the runs of characters between white space.
type Measures struct {
	// ExactF1 matches spans with the same label and boundaries.
	ExactF1 Spread `json:"exact_f1"`
	// OverlapF1 matches, one to one, spans with the same label that share any text.
	OverlapF1 Spread `json:"overlap_f1"`
	// TokenF1 matches the labelled tokens of spans.
	TokenF1 Spread `json:"token_f1"`
	// The chance-corrected measures take a token's category to be the set of its labels.
	Cohen        Spread `json:"cohen_kappa"`
	Fleiss       Figure `json:"fleiss_kappa"`
	Krippendorff Figure `json:"krippendorff_alpha"`
}

// Row is the agreement on one label or document, or of one pair of annotators.
type Row struct {
	Label      string   `json:"label,omitempty"`
	Document   string   `json:"document,omitempty"`
	Annotators []string `json:"annotators,omitempty"`
	Documents  int      `json:"documents"`
	Spans      int      `json:"spans"`
	Measures
}

// Report says how far annotators agree. Its figures leave out the suggestions
// that everyone left untouched, which show no judgement of the annotators' own.
type Report struct {
	Annotators []string `json:"annotators"`
	Documents  int      `json:"documents"`
	// Shared counts the documents that two or more people finished. Only those are measured.
	Shared int `json:"shared_documents"`
	Measures
	Untouched int `json:"untouched_suggestions"`
	// WithUntouched counts the untouched suggestions as agreement. It is nil if there are none.
	WithUntouched *Measures      `json:"with_untouched_suggestions,omitempty"`
	ByLabel       []Row          `json:"by_label"`
	ByPair        []Row          `json:"by_pair"`
	ByDocument    []Row          `json:"by_document"`
	Disagreements []Disagreement `json:"disagreements"`
}

// Measure compares the annotators of each panel.
func Measure(panels []Panel) *Report {
	report := &Report{Documents: len(panels), ByLabel: []Row{}, ByPair: []Row{}, ByDocument: []Row{}}
	var all, withUntouched counts
	labels, people, disputes := map[string]*counts{}, map[string]bool{}, disagreements{}
	for _, panel := range panels {
		for _, work := range panel.Works {
			people[work.Annotator] = true
		}
		if len(panel.Works) < 2 {
			continue
		}
		untouched, words := panel.untouched(), wordsOf(panel.Doc.Text)
		own := panel.without(untouched)
		doc := countPanel(own, words)
		all.add(doc)
		if len(untouched) > 0 {
			withUntouched.add(countPanel(panel, words))
		} else {
			withUntouched.add(doc)
		}
		for label, part := range own.byLabel() {
			entry(labels, label).add(countPanel(part, words))
		}
		disputes.add(own)
		report.Shared++
		report.Untouched += len(untouched)
		row := doc.row(doc)
		row.Document = panel.Doc.ID
		report.ByDocument = append(report.ByDocument, row)
	}
	report.Annotators = append([]string{}, slices.Sorted(maps.Keys(people))...)
	report.Measures, report.Disagreements = all.row(&all).Measures, disputes.commonest()
	if report.Untouched > 0 {
		report.WithUntouched = new(withUntouched.row(&withUntouched).Measures)
	}
	for _, label := range slices.Sorted(maps.Keys(labels)) {
		row := labels[label].row(&all)
		row.Label = label
		report.ByLabel = append(report.ByLabel, row)
	}
	for _, pair := range sortedPairs(all.pairs) {
		two := all.pairs[pair].alone(pair)
		row := two.row(two)
		row.Annotators = pair[:]
		report.ByPair = append(report.ByPair, row)
	}
	return report
}

// byLabel splits the panel into one for each label in use.
func (p Panel) byLabel() map[string]Panel {
	panels := map[string]Panel{}
	for w, work := range p.Works {
		for _, span := range work.Spans {
			part, found := panels[span.Label]
			if !found {
				part.Doc = p.Doc
				for _, other := range p.Works {
					part.Works = append(part.Works, Work{Annotator: other.Annotator})
				}
				panels[span.Label] = part
			}
			part.Works[w].Spans = append(part.Works[w].Spans, span)
		}
	}
	return panels
}

// Lowest returns at most n rows with a defined exact F1, the lowest first.
func Lowest(rows []Row, n int) []Row {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r Row) bool { return !r.ExactF1.Mean.Defined() })
	slices.SortStableFunc(rows, func(a, b Row) int { return cmp.Compare(a.ExactF1.Mean, b.ExactF1.Mean) })
	return rows[:min(n, len(rows))]
}
