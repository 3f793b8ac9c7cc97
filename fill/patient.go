package fill

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"

	"casebook"
	"casebook/format"
	"casebook/internal/spool"
)

// record is all the notes of one patient, or of one of their visits.
type record struct {
	patient, event string
	instance       int
	notes          []*casebook.Document
}

// Patients fills one form for each patient, in the order in which they first
// appear. A patient's notes may be anywhere in the input, so all are read first;
// they wait in an encrypted temporary file.
func (f *Filler) Patients(docs iter.Seq2[*casebook.Document, error]) iter.Seq2[*casebook.Sheet, error] {
	return f.fillRecords(byPatient(f.analyzer.WithLanguages(docs, "")))
}

func byPatient(docs iter.Seq2[*casebook.Document, error]) iter.Seq2[*record, error] {
	return func(yield func(*record, error) bool) {
		var waiting spool.Groups
		defer waiting.Close()
		for doc, err := range docs {
			if err == nil {
				err = setAside(&waiting, doc)
			}
			if err != nil {
				if _, ofNote := errors.AsType[*casebook.NoteError](err); !yield(nil, err) || !ofNote {
					return
				}
			}
		}
		for notes, err := range waiting.All() {
			var r *record
			if err == nil {
				r, err = recordOf(notes)
			}
			if !yield(r, err) || err != nil {
				return
			}
		}
	}
}

func setAside(waiting *spool.Groups, doc *casebook.Document) error {
	patient := doc.Meta[casebook.MetaPatient]
	if patient == "" {
		return &casebook.NoteError{ID: doc.ID, Err: errors.New(`it names no patient: give "patient" in its "meta", or a patient column in the table`)}
	}
	line, err := format.MarshalDocument(doc)
	if err != nil {
		// This ends the stream: a form from the patient's other notes would pass for complete.
		return fmt.Errorf("note %s: %w", doc.ID, err)
	}
	return waiting.Add(patient, line)
}

// recordOf reads a patient's notes again, and puts them in order of time if all have a date.
func recordOf(lines [][]byte) (*record, error) {
	notes := make([]*casebook.Document, len(lines))
	for i, line := range lines {
		var err error
		if notes[i], err = format.UnmarshalDocument(line); err != nil {
			return nil, err
		}
	}
	if !slices.ContainsFunc(notes, func(doc *casebook.Document) bool { return doc.Meta[casebook.MetaDate] == "" }) {
		slices.SortStableFunc(notes, func(x, y *casebook.Document) int {
			return cmp.Compare(x.Meta[casebook.MetaDate], y.Meta[casebook.MetaDate])
		})
	}
	return &record{patient: notes[0].Meta[casebook.MetaPatient], notes: notes}, nil
}
