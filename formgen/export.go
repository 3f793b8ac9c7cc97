package formgen

import (
	"slices"
	"strings"

	"casebook"
)

// The paper's special answers.
const (
	NotAvailable = "not available"
	MultiAnswer  = `[\MULTI_ANSWER]`
)

// The paper's Table 6.
var (
	modalityWords   = map[string]string{casebook.Actual: "Certainly", casebook.Hypothetical: "Possibly", casebook.Hedged: "Probably"}
	permanenceWords = map[string]string{casebook.Permanent: "chronic", casebook.Finite: "certainly not chronic", "": "possibly chronic"}
)

// PaperAnswer returns an answer as Ferrazzi et al. write it, such as "Probably
// yes, chronic". A nil answer is [NotAvailable].
func PaperAnswer(item *casebook.Item, answer *casebook.Answer) string {
	switch {
	case answer == nil || len(answer.Values) == 0:
		return NotAvailable
	case item.Type != casebook.YesNo && item.Type != casebook.Diagnosis:
		return strings.Join(answer.Values, " "+MultiAnswer+" ")
	}
	words := strings.TrimSpace(modalityWords[answer.Attrs[casebook.AttrModality]] + " " + answer.Values[0])
	if item.Section == historyArea.String() && answer.Values[0] == casebook.Yes {
		words += ", " + permanenceWords[answer.Attrs[casebook.AttrPermanence]]
	}
	return strings.ToUpper(words[:1]) + words[1:]
}

// flatNote is what both kinds of row of the export start with.
type flatNote struct {
	ID    string `json:"id"`
	Group string `json:"group"`
	Split string `json:"split"`
	Lang  string `json:"lang"`
	Text  string `json:"text"`
}

// noteRow is a note with its whole form. The lists are parallel.
type noteRow struct {
	flatNote
	Items    []string `json:"items"`
	Labels   []string `json:"labels"`
	Sections []string `json:"sections"`
	Answers  []string `json:"answers"`
}

// cellRow is one item of one note.
type cellRow struct {
	flatNote
	Item    string `json:"item"`
	Label   string `json:"label"`
	Section string `json:"section"`
	Answer  string `json:"answer"`
}

// flatRows returns a filled form as rows of the export. Its answers are in the order of the form.
func flatRows(n *Note, sheet *casebook.Sheet, byCell bool) []any {
	items, answers := n.Group.Form.Items, sheet.Answers
	note := flatNote{n.ID, n.Group.Form.ID, n.SplitName(), n.Lang, n.Text}
	row := noteRow{note, make([]string, len(items)), make([]string, len(items)), make([]string, len(items)), make([]string, len(items))}
	for i := range items {
		var answer *casebook.Answer
		if len(answers) > 0 && answers[0].Item == items[i].ID {
			answer, answers = &answers[0], answers[1:]
		}
		row.Items[i], row.Labels[i], row.Sections[i], row.Answers[i] = items[i].ID, items[i].Label, items[i].Section, PaperAnswer(&items[i], answer)
	}
	if !byCell {
		return []any{&row}
	}
	cells := make([]any, len(items))
	for i := range cells {
		cells[i] = &cellRow{note, row.Items[i], row.Labels[i], row.Sections[i], row.Answers[i]}
	}
	return cells
}

// UsePaperSections moves every result item of a built form into one section,
// "exam", so that a score has the three tasks of the paper's Tables 4 and 5.
func UsePaperSections(form *casebook.Form) {
	for i, item := range form.Items {
		if item.Type == casebook.Result && slices.Contains(Sections, item.Section) {
			form.Items[i].Section = "exam"
		}
	}
}
