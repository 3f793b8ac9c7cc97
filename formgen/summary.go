package formgen

import (
	"math"

	"casebook"
)

const summaryVersion = 1

// Summary describes a dataset. It is saved as dataset.json.
type Summary struct {
	Version    int    `json:"version"`
	Profile    string `json:"profile"`
	Lang       string `json:"lang"`
	Notes      int    `json:"notes"`
	Unassigned int    `json:"unassigned"`
	Diagnosed  int    `json:"diagnosed"`
	// Revisions counts those that were applied.
	Revisions  int            `json:"revisions"`
	Weights    Weights        `json:"weights"`
	Thresholds Thresholds     `json:"thresholds"`
	Groups     []GroupSummary `json:"groups"`
	// Sections has the cells of each area that any form asks about, and Total those of all: the paper's Table 3.
	Sections []SectionSummary `json:"sections"`
	Total    SectionSummary   `json:"total"`
	Remarks  []string         `json:"remarks"`
	Warnings []string         `json:"warnings,omitempty"`
	// Files has every file that the build wrote, with a digest for those that a person might edit.
	Files map[string]string `json:"files,omitempty"`
}

// GroupSummary is a row of the paper's Table 8.
type GroupSummary struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	Items int    `json:"items"`
	Train Spread `json:"train"`
	Test  Spread `json:"test"`
}

// Spread describes how many items some notes fill.
type Spread struct {
	Notes     int     `json:"notes"`
	Mean      float64 `json:"mean"`
	Deviation float64 `json:"deviation"` // of the population

	sum, squares float64
}

func (s *Spread) add(filled int) {
	s.Notes, s.sum, s.squares = s.Notes+1, s.sum+float64(filled), s.squares+float64(filled*filled)
	s.Mean = s.sum / float64(s.Notes)
	s.Deviation = math.Sqrt(max(0, s.squares/float64(s.Notes)-s.Mean*s.Mean))
}

// Cells adds up the group's training and test notes.
func (g GroupSummary) Cells() Cells {
	filled := g.Train.Mean*float64(g.Train.Notes) + g.Test.Mean*float64(g.Test.Notes)
	return Cells{g.Items * (g.Train.Notes + g.Test.Notes), int(math.Round(filled))}
}

// SectionSummary counts the cells of one area.
type SectionSummary struct {
	Name  string `json:"name"`
	Train Cells  `json:"train"`
	Test  Cells  `json:"test"`
}

// Both adds up the training and the test cells.
func (s SectionSummary) Both() Cells {
	return Cells{s.Train.Cells + s.Test.Cells, s.Train.Filled + s.Test.Filled}
}

// Cells counts items times notes, and how many of those have an answer.
type Cells struct {
	Cells  int `json:"cells"`
	Filled int `json:"filled"`
}

// Share returns the part of the cells that is filled.
func (c Cells) Share() float64 { return float64(c.Filled) / float64(max(1, c.Cells)) }

// Summarize counts the dataset's notes, items and cells.
func (d *Dataset) Summarize() *Summary {
	s := &Summary{
		Version: summaryVersion, Profile: d.Profile, Lang: d.Lang, Notes: len(d.Notes), Unassigned: len(d.Notes),
		Revisions: d.revised, Weights: d.Weights, Thresholds: d.Thresholds, Remarks: d.Remarks, Warnings: d.Warnings, Total: SectionSummary{Name: "total"},
	}
	sections := map[string]*SectionSummary{}
	for _, name := range Sections {
		sections[name] = &SectionSummary{Name: name}
	}
	for _, g := range d.Groups {
		s.Groups, s.Unassigned = append(s.Groups, g.summarize(func(item *casebook.Item, train, test Cells) {
			for _, section := range []*SectionSummary{sections[item.Section], &s.Total} {
				section.Train = Cells{section.Train.Cells + train.Cells, section.Train.Filled + train.Filled}
				section.Test = Cells{section.Test.Cells + test.Cells, section.Test.Filled + test.Filled}
			}
		})), s.Unassigned-len(g.Notes)
	}
	for _, name := range Sections {
		if sections[name].Both().Cells > 0 {
			s.Sections = append(s.Sections, *sections[name])
		}
	}
	for _, n := range d.Notes {
		if final, _ := d.Diagnoses(n); len(final) > 0 {
			s.Diagnosed++
		}
	}
	return s
}

func (g *Group) summarize(eachItem func(item *casebook.Item, train, test Cells)) GroupSummary {
	s := GroupSummary{ID: g.Form.ID, Title: g.Form.Title, Items: len(g.Form.Items)}
	filledBy, inTest := make([]*Note, len(g.Form.Items)), make([]int, len(g.Form.Items))
	for _, n := range g.Notes {
		filled := 0
		for i := range n.facts {
			g.names.fills(&n.facts[i], func(e *entry, _ bool) {
				if position, asked := g.positions[e]; asked && filledBy[position] != n {
					if filledBy[position], filled = n, filled+1; n.Test {
						inTest[position]++
					}
				}
			})
		}
		if n.Test {
			s.Test.add(filled)
		} else {
			s.Train.add(filled)
		}
	}
	for i := range g.Form.Items {
		eachItem(&g.Form.Items[i], Cells{s.Train.Notes, g.Fills[i] - inTest[i]}, Cells{s.Test.Notes, inTest[i]})
	}
	return s
}
