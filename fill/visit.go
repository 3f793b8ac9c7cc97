package fill

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"casebook"
	"casebook/format/visit"
)

// Visits fills one form for each patient and event, from the notes whose
// dates fall in the event's window. An event that repeats has a form for each
// day with notes. outside is told of each note that is in no window.
func (f *Filler) Visits(docs iter.Seq2[*casebook.Document, error], windows *visit.Table, outside func(*casebook.Document)) iter.Seq2[*casebook.Sheet, error] {
	return f.fillRecords(func(yield func(*record, error) bool) {
		for patient, err := range byPatient(f.analyzer.WithLanguages(docs, "")) {
			if err != nil {
				if !yield(nil, err) {
					return
				}
				continue
			}
			visits, failures := f.assign(patient, windows, outside)
			for _, err := range failures {
				if !yield(nil, err) {
					return
				}
			}
			for _, r := range visits {
				if !yield(r, nil) {
					return
				}
			}
		}
	})
}

func dayOf(doc *casebook.Document) string {
	date := doc.Meta[casebook.MetaDate]
	return date[:min(len(date), len(time.DateOnly))]
}

// assign sorts a patient's notes into visits.
func (f *Filler) assign(patient *record, windows *visit.Table, outside func(*casebook.Document)) (visits []*record, failures []error) {
	notes := slices.DeleteFunc(patient.notes, func(doc *casebook.Document) bool {
		undated := len(dayOf(doc)) < len(time.DateOnly)
		if undated {
			failures = append(failures, &casebook.NoteError{ID: doc.ID, Err: errors.New("it has no full date, so it belongs to no visit; give it one, or see --date-column and --date-order")})
		}
		return undated
	})
	slices.SortStableFunc(notes, func(x, y *casebook.Document) int {
		return strings.Compare(x.Meta[casebook.MetaDate], y.Meta[casebook.MetaDate])
	})
	anchor := func(item string) string {
		if item == "" {
			return dayOf(notes[0])
		}
		if records := f.options.Study.Records; records != nil {
			if values, held := records.Lookup(patient.patient, "", item); held {
				return values[0]
			}
		}
		return ""
	}
	latest := map[string]*record{}
	for _, doc := range notes {
		events, err := windows.Events(patient.patient, dayOf(doc), anchor)
		if err == nil && len(events) > 1 {
			err = fmt.Errorf("its date is in the windows of both %s and %s; make them end before the next begins", events[0], events[1])
		}
		if err != nil {
			failures = append(failures, &casebook.NoteError{ID: doc.ID, Err: err})
			continue
		}
		if len(events) == 0 {
			outside(doc)
			continue
		}
		r := latest[events[0]]
		if repeats := f.form.Event(events[0]).Repeats; r == nil || repeats && dayOf(r.notes[0]) != dayOf(doc) {
			next := &record{patient: patient.patient, event: events[0]}
			if repeats {
				if next.instance = 1; r != nil {
					next.instance += r.instance
				}
			}
			r, latest[events[0]], visits = next, next, append(visits, next)
		}
		r.notes = append(r.notes, doc)
	}
	return visits, failures
}
