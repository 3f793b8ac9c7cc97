package fill

import (
	"cmp"
	"errors"
	"iter"
	"slices"

	"casebook"
)

// record is all the notes of one patient, or of one of their visits.
type record struct {
	patient, event string
	instance       int
	notes          []*casebook.Document
}

// Patients fills one form for each patient, in the order in which they first
// appear. It holds the notes in memory, since a patient's may be anywhere in the input.
func (f *Filler) Patients(docs iter.Seq2[*casebook.Document, error]) iter.Seq2[*casebook.Sheet, error] {
	return f.fillRecords(byPatient(f.analyzer.WithLanguages(docs, "")))
}

func byPatient(docs iter.Seq2[*casebook.Document, error]) iter.Seq2[*record, error] {
	return func(yield func(*record, error) bool) {
		var records []*record
		index := map[string]*record{}
		for doc, err := range docs {
			if err == nil && doc.Meta[casebook.MetaPatient] == "" {
				err = &casebook.NoteError{ID: doc.ID, Err: errors.New(`it names no patient: give "patient" in its "meta", or a patient column in the table`)}
			}
			if err != nil {
				if _, ofNote := errors.AsType[*casebook.NoteError](err); !yield(nil, err) || !ofNote {
					return
				}
				continue
			}
			patient := doc.Meta[casebook.MetaPatient]
			if index[patient] == nil {
				index[patient] = &record{patient: patient}
				records = append(records, index[patient])
			}
			index[patient].notes = append(index[patient].notes, doc)
		}
		for _, r := range records {
			if !slices.ContainsFunc(r.notes, func(doc *casebook.Document) bool { return doc.Meta[casebook.MetaDate] == "" }) {
				slices.SortStableFunc(r.notes, func(x, y *casebook.Document) int {
					return cmp.Compare(x.Meta[casebook.MetaDate], y.Meta[casebook.MetaDate])
				})
			}
			if !yield(r, nil) {
				return
			}
		}
	}
}
