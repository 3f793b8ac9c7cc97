package casebook

// The values of yesno and diagnosis items.
const (
	Yes = "yes"
	No  = "no"
)

// Filled is one filled form, for a note or a patient. An item that the notes
// do not speak of has no answer, which is never the same as "no".
type Filled struct {
	ID       string   `json:"id"`
	Form     string   `json:"form"`
	Event    string   `json:"event,omitempty"`
	Instance int      `json:"instance,omitzero"`
	Patient  string   `json:"patient,omitempty"`
	Answers  []Answer `json:"answers"`
	// Withheld lists what the notes say too ambiguously to be an answer.
	Withheld []Withheld `json:"withheld,omitempty"`
	// Error is set when the note failed; such a line is not an empty form.
	Error string `json:"error,omitempty"`
}

// Answer fills one item.
type Answer struct {
	Item       string   `json:"item"`
	Values     []string `json:"values"`
	Attrs      Attrs    `json:"attrs,omitempty"`
	Confidence float64  `json:"confidence,omitzero"`
	Provenance
	// Conflict is set when the notes also say something else.
	Conflict bool       `json:"conflict,omitzero"`
	Evidence []Evidence `json:"evidence,omitempty"`
	// Details, if present, is parallel to Values.
	Details []Detail `json:"details,omitempty"`
}

// Detail describes one value of an answer.
type Detail struct {
	Number     *float64   `json:"number,omitempty"`
	Comparator string     `json:"comparator,omitempty"`
	Unit       string     `json:"unit,omitempty"`
	Date       string     `json:"date,omitempty"`
	Evidence   []Evidence `json:"evidence,omitempty"`
}

// Withheld is an item left empty because its value would have been a guess.
type Withheld struct {
	Item     string     `json:"item"`
	Reason   string     `json:"reason"` // never quotes the note
	Evidence []Evidence `json:"evidence,omitempty"`
}

// Evidence quotes a note: Text is exactly the text of document Doc from Start to End.
type Evidence struct {
	Doc   string `json:"doc"`
	Start int    `json:"start"`
	End   int    `json:"end"`
	Text  string `json:"text"`
}

// Quote returns the evidence for a range of the document's text.
func (d *Document) Quote(start, end int) Evidence {
	return Evidence{Doc: d.ID, Start: start, End: end, Text: d.Text[start:end]}
}

// Sheet is a filled form together with the notes that it was filled from,
// which writers need to convert offsets and to show evidence in context.
type Sheet struct {
	Filled
	Notes []*Document
}
