package redcap

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"casebook"
	"casebook/format/field"
)

// RowKey is what identifies a row of records. Instrument is "" and Instance
// is zero where nothing repeats; an instance without an instrument is of a whole event.
type RowKey struct {
	Record, Event, Instrument string
	Instance                  int
}

func (k RowKey) String() string {
	name := "record " + k.Record
	if k.Event != "" {
		name += ", event " + k.Event
	}
	if k.Instance != 0 {
		name += ", " + strings.TrimSpace(fmt.Sprintf("%s instance %d", k.Instrument, k.Instance))
	}
	return name
}

// Row is a row of records, with its values as answers have them, by item.
type Row struct {
	RowKey
	Values map[string][]string
	// groups are the instruments that have a value or a status in the row.
	groups         []string
	patient, fault string
}

// Records is a study's existing data: a REDCap export, or a spreadsheet with a column for each item.
type Records struct {
	Header []string
	Rows   []*Row

	form     *casebook.Form
	layout   *Layout
	byRecord map[string][]*Row
	// byPatient gives the records of each value of the field named to MatchBy.
	byPatient map[string][]string
}

// Filled gives the records as gold answers. Unknown is no answer, and items that are never filled are left out.
func (r *Records) Filled() []casebook.Filled {
	var all []casebook.Filled
	lines := map[RowKey]int{}
	for _, row := range r.Rows {
		key := row.RowKey
		key.Instrument = ""
		if _, found := lines[key]; !found {
			lines[key] = len(all)
			all = append(all, casebook.Filled{ID: key.Record, Form: r.form.ID, Event: key.Event, Instance: key.Instance,
				Patient: row.patient, Error: row.fault, Answers: []casebook.Answer{}})
		}
		line := &all[lines[key]]
		for i := range r.form.Items {
			item := &r.form.Items[i]
			values := row.Values[item.ID]
			if len(values) > 0 && item.Skip == "" && (!field.IsYesNo(item) || field.OptionIndex(item.Options, values[0]) < 0 || values[0] == casebook.Yes || values[0] == casebook.No) {
				line.Answers = append(line.Answers, casebook.Answer{Item: item.ID, Values: values})
			}
		}
	}
	return all
}

// MatchBy makes [Records.Find] look patients up in an item, such as a hospital number, and not in the record id.
func (r *Records) MatchBy(item string) error {
	if r.layout.items[item] == nil {
		item = strings.ToLower(item) // as REDCap's field names are
	}
	r.byPatient = map[string][]string{}
	for _, row := range r.Rows {
		for _, value := range row.Values[item] {
			if !slices.Contains(r.byPatient[value], row.Record) {
				r.byPatient[value] = append(r.byPatient[value], row.Record)
			}
		}
	}
	if len(r.byPatient) == 0 {
		return fmt.Errorf("the records have no values in a field %q to match patients by", item)
	}
	return nil
}

// FieldWith returns the first text field in which a record has this value, or "". It
// shows where to look for patients that [Records.Find] does not find by record id.
func (r *Records) FieldWith(patient string) string {
	if r.byPatient != nil {
		return ""
	}
	for _, item := range r.form.Items {
		if item.Type == casebook.Text && slices.ContainsFunc(r.Rows, func(row *Row) bool { return slices.Contains(row.Values[item.ID], patient) }) {
			return item.ID
		}
	}
	return ""
}

// Find returns a patient's record id, or "" if the patient has no record or several.
func (r *Records) Find(patient string) string {
	if matches := r.byPatient[patient]; len(matches) == 1 {
		return matches[0]
	}
	if r.byPatient == nil && r.byRecord[patient] != nil {
		return patient
	}
	return ""
}

// Lookup returns what the records hold for a patient's item at an event. An
// instrument that is not of that event is looked up where it is filled. Of
// several rows, all must agree. held is false if the records cannot say.
func (r *Records) Lookup(patient, event, id string) (values []string, held bool) {
	item := r.layout.items[id]
	if item == nil {
		return nil, false
	}
	anywhere := event == "" || !r.form.Event(event).Asks(item)
	for _, row := range r.byRecord[r.Find(patient)] {
		if found := row.Values[id]; found != nil && (anywhere || row.Event == event) {
			if values != nil && !slices.Equal(values, found) {
				return nil, false
			}
			values = found
		}
	}
	return values, values != nil
}

// Describe adds to the form what the records show and a dictionary does not:
// the events, their instruments, and what repeats.
func (r *Records) Describe() {
	repeating, listed := map[string]bool{}, len(r.form.Events)
	for _, row := range r.Rows {
		repeating[row.Instrument] = row.Instrument != ""
	}
	for i := range r.form.Items {
		item := &r.form.Items[i]
		item.Repeats = item.Repeats || repeating[r.layout.instruments[item.Group]]
	}
	statuses := slices.ContainsFunc(r.Header, func(name string) bool { return strings.HasSuffix(name, completeSuffix) })
	seen := map[string]bool{}
	for _, row := range r.Rows {
		at := slices.IndexFunc(r.form.Events, func(e casebook.Event) bool { return e.ID == row.Event })
		if row.Event == "" || at >= 0 && at < listed {
			continue
		}
		if at < 0 {
			at, r.form.Events = len(r.form.Events), append(r.form.Events, casebook.Event{ID: row.Event})
		}
		event := &r.form.Events[at]
		event.Repeats = event.Repeats || row.Instance != 0 && row.Instrument == ""
		for _, group := range row.groups {
			if seen[group] = true; statuses && !slices.Contains(event.Groups, group) {
				event.Groups = append(event.Groups, group)
			}
			if row.Instance == 0 && repeating[r.layout.instruments[group]] && !slices.Contains(event.Once, group) {
				event.Once = append(event.Once, group)
			}
		}
	}
	// An instrument that no record has yet may belong to any event.
	for _, item := range r.form.Items {
		for i := listed; i < len(r.form.Events) && !seen[item.Group]; i++ {
			if event := &r.form.Events[i]; len(event.Groups) > 0 {
				event.Groups = append(event.Groups, item.Group)
			}
		}
		seen[item.Group] = true
	}
}

// place finds the existing row for new values, or else gives them the next free instance.
// An instance is the same observation if it has the same date, or if all that both state agrees.
func (r *Records) place(key RowKey, values map[string][]string, claimed map[RowKey]bool) (RowKey, *Row) {
	var best *Row
	last, bestScore := 0, 0
	for _, row := range r.byRecord[key.Record] {
		if row.Event != key.Event || row.Instrument != key.Instrument || (row.Instance == 0) != (key.Instance == 0) {
			continue
		}
		if key.Instance == 0 {
			return key, row
		}
		last = max(last, row.Instance)
		if score := r.likeness(row, values); score > bestScore && !claimed[row.RowKey] {
			best, bestScore = row, score
		}
	}
	if best != nil {
		return best.RowKey, best
	}
	if key.Instance != 0 {
		for key.Instance = last + 1; claimed[key]; {
			key.Instance++
		}
	}
	return key, nil
}

// likeness is 3 for the same date and values, 2 for the same date, 1 for the same values without a date, and else 0.
func (r *Records) likeness(row *Row, values map[string][]string) int {
	shared, differs, dated := false, false, false
	for _, item := range r.layout.ordered {
		old, found := row.Values[item.ID], values[item.ID]
		if old == nil || found == nil {
			continue
		}
		if item.Type == casebook.Date && !dated {
			if dated = true; day(old[0]) != day(found[0]) {
				return 0
			}
		}
		shared, differs = true, differs || !r.layout.agree(item, old, found)
	}
	score := 0
	if dated {
		score = 2
	}
	if shared && !differs {
		score++
	}
	return score
}

func day(date string) string { return date[:min(len(date), len("2006-01-02"))] }

// agree reports whether the values found in notes are already in the records.
func (l *Layout) agree(item *casebook.Item, old, found []string) bool {
	switch item.Type {
	case casebook.MultiChoice:
		return !slices.ContainsFunc(found, func(code string) bool { return !slices.Contains(old, code) })
	case casebook.Date:
		return strings.HasPrefix(old[0], found[0]) || strings.HasPrefix(found[0], old[0])
	}
	a, errA := field.ParseNumber(old[0], '.')
	fitted, _ := field.FitNumber(item, found[0])
	if b, errB := field.ParseNumber(fitted, '.'); cmp.Or(errA, errB) == nil && len(item.Options) == 0 && len(found) == 1 {
		return a == b
	}
	return strings.EqualFold(strings.Join(old, separator), strings.Join(found, separator))
}
