package report

import (
	"fmt"
	"slices"
	"strconv"

	"casebook/formgen"
)

// dataTable is shown on the page and saved as CSV.
type dataTable struct {
	Title, Caption, File string
	Header               []string
	Rows                 [][]string
	// TextColumns is how many columns come before the numbers.
	TextColumns int
}

var acceptedAnswers = map[string]string{
	"history":   `"Certainly yes, chronic", "Probably no" and the like`,
	"treatment": "a drug with its dose and duration; yes or no for a procedure",
	"diagnosis": `"Yes"`,
	"total":     "",
}

func decimal(x float64) string { return fmt.Sprintf("%.1f", x) }

func cellsTable(s *formgen.Summary) dataTable {
	t := dataTable{
		Title: "Cells by section", File: "table3-cells.csv", TextColumns: 2,
		Caption: `A cell is one item of one note, and is "not available" unless it is filled. This is Table 3 of Ferrazzi et al.`,
		Header:  []string{"section", "answers", "train cells", "train filled %", "test cells", "test filled %"},
	}
	for _, section := range append(slices.Clip(s.Sections), s.Total) {
		answers, closed := acceptedAnswers[section.Name]
		if !closed {
			answers = "each result as the note writes it"
		}
		t.Rows = append(t.Rows, []string{words(section.Name), answers,
			strconv.Itoa(section.Train.Cells), decimal(100 * section.Train.Share()), strconv.Itoa(section.Test.Cells), decimal(100 * section.Test.Share())})
	}
	return t
}

func pairsTable(d *formgen.Dataset) dataTable {
	const similar, dissimilar = 6, 3
	t := dataTable{
		Title: "Similarity of diagnoses", File: "table7-diagnoses.csv", TextColumns: 2,
		Caption: "The most and the least similar diagnoses of neighbouring notes, where they are worded differently. This is the paper's Table 7.",
		Header:  []string{"diagnoses of note 1", "diagnoses of note 2", "d"},
	}
	for _, pair := range d.DiagnosisPairs(similar, dissimilar) {
		t.Rows = append(t.Rows, []string{pair.First, pair.Second, number(pair.Similarity)})
	}
	return t
}

func groupsTable(s *formgen.Summary) dataTable {
	t := dataTable{
		Title: "Groups", File: "table8-groups.csv", TextColumns: 2,
		Caption: "The mean and standard deviation are those of the number of items that a note fills. This is the paper's Table 8.",
		Header:  []string{"group", "title", "train notes", "test notes", "items", "train mean", "train SD", "test mean", "test SD"},
	}
	for _, g := range s.Groups {
		t.Rows = append(t.Rows, []string{g.ID, g.Title, strconv.Itoa(g.Train.Notes), strconv.Itoa(g.Test.Notes), strconv.Itoa(g.Items),
			decimal(g.Train.Mean), decimal(g.Train.Deviation), decimal(g.Test.Mean), decimal(g.Test.Deviation)})
	}
	return t
}
