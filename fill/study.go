package fill

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"casebook"
	"casebook/internal/parallel"
)

// Records is a study's existing data.
type Records interface {
	// Lookup returns a patient's values for an item at an event, and whether the records hold them.
	Lookup(patient, event, item string) (values []string, held bool)
}

// Study says how filled forms fit into a study's database.
type Study struct {
	// Instruments limits the answers to the items of these groups; none means all.
	Instruments []string
	// Event is that of every filled form, unless [Filler.Visits] assigns one.
	Event string
	// Records, if set, decide branching logic before the notes do.
	Records Records
}

func (s *Study) wants(item *casebook.Item) bool {
	return item.Skip == "" && (len(s.Instruments) == 0 || slices.Contains(s.Instruments, item.Group))
}

// neededItems marks the items that are wanted, and those that their conditions test. It also gives each id its position.
func neededItems(form *casebook.Form, study *Study) ([]bool, map[string]int, error) {
	needed, index := make([]bool, len(form.Items)), make(map[string]int, len(form.Items))
	var groups []string
	for i, item := range form.Items {
		if index[item.ID] = i; item.Group != "" && !slices.Contains(groups, item.Group) {
			groups = append(groups, item.Group)
		}
	}
	for _, name := range study.Instruments {
		if !slices.Contains(groups, name) {
			return nil, nil, fmt.Errorf("the form has no instrument %q (have %s)", name, cmp.Or(strings.Join(groups, ", "), "none"))
		}
	}
	var need func(c *casebook.Condition)
	need = func(c *casebook.Condition) {
		if c == nil {
			return
		}
		if i, found := index[c.Item]; found && !needed[i] && form.Items[i].Skip == "" && c.Item != form.Key {
			needed[i] = true
			need(form.Items[i].When)
		}
		for _, part := range slices.Concat(c.All, c.Any) {
			need(&part)
		}
		need(c.Not)
	}
	for i := range form.Items {
		if study.wants(&form.Items[i]) {
			need(&casebook.Condition{Item: form.Items[i].ID})
		}
	}
	return needed, index, nil
}

// instrumentLanguages detects the language of each instrument.
func (f *Filler) instrumentLanguages() (codes []string) {
	const enough = 2000 // bytes
	words := map[string]string{}
	for i, item := range f.form.Items {
		if f.needed[i] && item.Group != "" && len(words[item.Group]) < enough {
			words[item.Group] += item.Label + "\n"
		}
	}
	for _, labels := range words {
		if code := f.analyzer.Packs.Likeliest(labels); slices.Contains(f.analyzer.Packs.Codes(), code) {
			codes = append(codes, code)
		}
	}
	slices.Sort(codes)
	return slices.Compact(codes)
}

// asks reports whether an item is to be answered at an event.
func (f *Filler) asks(item *casebook.Item, event casebook.Event) bool {
	return f.options.Study.wants(item) && event.Asks(item)
}

// Lines fills a form from notes that are in order of time. The first line
// has what does not repeat, and each further one a row of the repeating instruments.
// key gives the lines' id and, where they apply, their event and the instance of that.
func (f *Filler) Lines(key casebook.Filled, docs []*casebook.Document) ([]*casebook.Sheet, error) {
	all, err := f.gather(docs)
	if err != nil {
		return nil, err
	}
	key.Event = cmp.Or(key.Event, f.options.Study.Event)
	rows := splitRows(&all, f.form.Event(key.Event), docs)
	lines := []*casebook.Sheet{f.answer(key, docs, all, nil)}
	for _, row := range rows {
		key.Instance = len(lines)
		line := f.answer(key, docs, row, lines[0].Answers)
		// A date alone is no observation.
		if !slices.ContainsFunc(line.Answers, func(a casebook.Answer) bool { return !row.questions[f.positions[a.Item]].rowDate }) {
			lines[0].Withheld = append(lines[0].Withheld, line.Withheld...)
			continue
		}
		lines = append(lines, line)
	}
	return lines, nil
}

// fillRecords fills a form for each record, on all cores and in order.
func (f *Filler) fillRecords(records iter.Seq2[*record, error]) iter.Seq2[*casebook.Sheet, error] {
	return flatten(parallel.MapN(f.Workers(), records, func(r *record) ([]*casebook.Sheet, error) {
		key := casebook.Filled{ID: r.patient, Form: f.form.ID, Patient: r.patient, Event: r.event, Instance: r.instance}
		lines, err := f.Lines(key, r.notes)
		if failure, ok := errors.AsType[*casebook.NoteError](err); ok {
			// A form from only some of the notes would pass for complete.
			key.Error = fmt.Sprintf("one of the patient's notes failed: %v", failure)
			return []*casebook.Sheet{{Filled: key}}, nil
		}
		return lines, err
	}))
}

func flatten(groups iter.Seq2[[]*casebook.Sheet, error]) iter.Seq2[*casebook.Sheet, error] {
	return func(yield func(*casebook.Sheet, error) bool) {
		for lines, err := range groups {
			if err != nil && !yield(nil, err) {
				return
			}
			for _, line := range lines {
				if !yield(line, nil) {
					return
				}
			}
		}
	}
}

// recorded gives the values that the study's records hold for a tested item.
func (b *branching) recorded(c *casebook.Condition) (values []string, held bool) {
	event, item := cmp.Or(c.Event, b.filled.Event), b.item(c.Item)
	if event == b.filled.Event && b.event.Asks(item) && (b.event.Repeats || b.event.HasRows(item)) {
		return nil, false // the records cannot say which of their rows a new row is
	}
	return b.options.Study.Records.Lookup(cmp.Or(b.filled.Patient, b.filled.ID), event, c.Item)
}

// hasTwin reports whether another item that nothing tells from this one may be asked as well.
func (b *branching) hasTwin(id string) bool {
	own := b.item(id)
	return slices.ContainsFunc(b.questions[b.positions[id]].twins, func(twin *casebook.Item) bool {
		return twin.ID != id && (b.asks(twin, b.event) || !b.asks(own, b.event)) && b.Asks(twin.ID) != casebook.Fails
	})
}
