package casebook

import "slices"

// Form is a Case Report Form: the items to fill for each note or patient.
type Form struct {
	ID    string `json:"id"`
	Title string `json:"title,omitempty"`
	// Lang is the language of the labels, which need not be that of the notes.
	Lang string `json:"lang,omitempty"`
	// Key is the item that holds the record id, if the form has one.
	Key    string  `json:"key,omitempty"`
	Events []Event `json:"events,omitempty"`
	Items  []Item  `json:"items"`
	Ext    Ext     `json:"ext,omitempty"`
}

// Event is a visit of a study.
type Event struct {
	ID    string `json:"id"`
	Label string `json:"label,omitempty"`
	// Groups are the instruments that are filled at the event; none means all.
	Groups []string `json:"groups,omitempty"`
	// Once are the instruments that repeat elsewhere, but not at this event.
	Once []string `json:"once,omitempty"`
	// Repeats says that the event as a whole can happen several times.
	Repeats bool `json:"repeats,omitzero"`
}

// Event returns the event with that id. One that the form does not list has every instrument.
func (f *Form) Event(id string) Event {
	if at := slices.IndexFunc(f.Events, func(e Event) bool { return e.ID == id }); at >= 0 {
		return f.Events[at]
	}
	return Event{ID: id}
}

// Asks reports whether the item's instrument is filled at the event.
func (e Event) Asks(item *Item) bool {
	return len(e.Groups) == 0 || slices.Contains(e.Groups, item.Group)
}

// HasRows reports whether the item has, at the event, a row for each observation.
func (e Event) HasRows(item *Item) bool {
	return item.Repeats && !e.Repeats && !slices.Contains(e.Once, item.Group)
}

// Item is one question of a form. It needs only ID, Label and Type.
type Item struct {
	ID      string   `json:"id"`
	Label   string   `json:"label"`
	Section string   `json:"section,omitempty"`
	Type    ItemType `json:"type"`
	Options []Option `json:"options,omitempty"`
	Hints
	// Name is the variable name, where the id is something else.
	Name string `json:"name,omitempty"`
	// Note is the form's own remark on the item, such as a REDCap field note.
	Note string `json:"note,omitempty"`
	// Format says how the study's database writes a value, by the names of
	// REDCap's validations: integer, number_1dp, datetime_ymd, time and so on.
	Format   string `json:"format,omitempty"`
	Required bool   `json:"required,omitzero"`
	// Skip, if set, says why the item is never filled from notes.
	Skip Skip `json:"skip,omitempty"`
	// Group is the item's instrument. Repeats says that it has a row for each observation.
	Group   string `json:"group,omitempty"`
	Repeats bool   `json:"repeats,omitzero"`
	// Codes maps "yes" and "no" to the form's own codes for them.
	Codes map[string]string `json:"codes,omitempty"`
	// When says under which answers the item is asked; nil means always.
	When *Condition `json:"when,omitempty"`
	Ext  Ext        `json:"ext,omitempty"`
}

// Hints sharpen an item whose label is not enough.
type Hints struct {
	// Synonyms are other ways in which notes name the item.
	Synonyms []string `json:"synonyms,omitempty"`
	// Includes are narrower things that count as the item; their absence does not deny it.
	Includes []string `json:"includes,omitempty"`
	// Concepts are vocabulary ids. They replace what the label would be taken to mean.
	Concepts []string `json:"concepts,omitempty"`
	Unit     string   `json:"unit,omitempty"`
	// Range bounds plausible values, in Unit.
	Range *Range `json:"range,omitempty"`
	Pick  Pick   `json:"pick,omitempty"`
}

// Option is one choice of a choice or multichoice item.
type Option struct {
	Code     string   `json:"code"`
	Label    string   `json:"label"`
	Synonyms []string `json:"synonyms,omitempty"`
	// Range chooses the option from a measured number, in the item's unit.
	Range *Range `json:"range,omitempty"`
	Ext   Ext    `json:"ext,omitempty"`
}

// Range is an interval that includes its ends. A nil end is open.
type Range struct {
	Min *float64 `json:"min,omitempty"`
	Max *float64 `json:"max,omitempty"`
}

// Contains reports whether x is in the range. A nil range contains everything.
func (r *Range) Contains(x float64) bool {
	return r == nil || (r.Min == nil || x >= *r.Min) && (r.Max == nil || x <= *r.Max)
}

// ItemType says what an item asks and what its values look like.
type ItemType string

// The item types.
const (
	YesNo       ItemType = "yesno"
	Diagnosis   ItemType = "diagnosis"
	Result      ItemType = "result"
	Number      ItemType = "number"
	Date        ItemType = "date"
	Choice      ItemType = "choice"
	MultiChoice ItemType = "multichoice"
	Text        ItemType = "text"
)

// Skip is a reason to leave an item alone.
type Skip string

// The reasons that importers give. Any other text has the same effect.
const (
	Calculated  Skip = "calculated"
	Descriptive Skip = "descriptive"
	File        Skip = "file"
	Identifier  Skip = "identifier"
	ReadOnly    Skip = "read-only"
	// NoOptions marks a choice whose options the form does not list.
	NoOptions Skip = "no options"
)

// Pick says which of several values an item keeps.
type Pick string

// The picks.
const (
	First   Pick = "first"
	Last    Pick = "last"
	Highest Pick = "highest"
	Lowest  Pick = "lowest"
	All     Pick = "all"
)

// Condition is a tree of tests on other items' answers. A node sets one of
// All, Any, Not, Expression, or Item with Op and Value. On a multichoice item,
// = asks whether that option is among the values.
type Condition struct {
	All  []Condition `json:"all,omitempty"`
	Any  []Condition `json:"any,omitempty"`
	Not  *Condition  `json:"not,omitempty"`
	Item string      `json:"item,omitempty"`
	// Op is one of = != < <= > >= and "answered".
	Op    string `json:"op,omitempty"`
	Value string `json:"value,omitempty"`
	// Event, if set, is the visit at which Item is looked up.
	Event string `json:"event,omitempty"`
	// Expression is logic of the source form that Casebook cannot evaluate.
	Expression string `json:"expression,omitempty"`
}

// What a condition can test in place of an item.
const (
	CurrentEvent    = "@event"
	CurrentInstance = "@instance"
)
