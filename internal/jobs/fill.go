package jobs

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"casebook"
	"casebook/internal/parallel"
	"casebook/internal/project"
)

// What a form is filled for.
const (
	ByNote    = "note"
	ByPatient = "patient"
)

func (q *Queue) planFill(ctx context.Context, settings *project.JobSettings) ([][]int64, error) {
	form, err := q.store.Form(ctx, settings.Form, 0)
	if err != nil {
		return nil, err
	}
	settings.Version, settings.By = form.Version, cmp.Or(settings.By, form.Unit, ByNote)
	if settings.By != ByNote && settings.By != ByPatient {
		return nil, project.Invalidf("a form is filled by note or by patient")
	}
	if _, err := q.Filler(ctx, form, settings.Model, settings.Event); err != nil {
		return nil, err
	}
	return q.planNotes(ctx, project.Uploaded, settings.By == ByPatient, "there are no notes to fill the form from; the lead uploads them")
}

func (q *Queue) fill(ctx context.Context, s *step) error {
	texts, errTexts := q.store.Texts(ctx, s.notes)
	form, errForm := q.store.Form(ctx, s.Settings.Form, s.Settings.Version)
	if err := errors.Join(errTexts, errForm); err != nil {
		return err
	}
	filler, err := q.Filler(ctx, form, s.Settings.Model, s.Settings.Event)
	if err != nil {
		return err
	}
	for _, group := range recordsOf(s, texts) {
		id, patient := group[0].ID, group[0].Patient
		var sheet *casebook.Sheet
		if s.Settings.By == ByPatient {
			var sheets []*casebook.Sheet
			if sheets, err = parallel.Collect(filler.Patients(parallel.Values(project.Documents(group)))); err == nil {
				sheet = sheets[0]
			}
			id = patient
		} else {
			sheet, err = filler.Fill(group[0].Doc)
		}
		if err != nil {
			sheet = &casebook.Sheet{Filled: casebook.Filled{ID: id, Event: s.Settings.Event, Patient: patient, Error: err.Error()}}
		}
		if sheet.Error != "" {
			s.setAside = append(s.setAside, asNoteError(id, cmp.Or(err, errors.New(sheet.Error))))
		}
		notes := make([]int64, len(group))
		for i, t := range group {
			notes[i] = t.Number
		}
		result := project.ResultOf(form, sheet, notes)
		s.write(func(tx *project.Tx) error { return tx.SaveResult(result) })
	}
	return nil
}

// recordsOf groups a step's notes into those of each record.
func recordsOf(s *step, texts []project.Text) [][]project.Text {
	if s.Settings.By == ByNote {
		return slices.Collect(slices.Chunk(texts, 1))
	}
	var groups [][]project.Text
	places := map[string]int{}
	for _, t := range texts {
		if t.Patient == "" {
			s.setAside = append(s.setAside, &casebook.NoteError{ID: t.ID, Err: errors.New("it names no patient, so it belongs to no patient's form")})
			continue
		}
		if _, known := places[t.Patient]; !known {
			places[t.Patient], groups = len(groups), append(groups, nil)
		}
		groups[places[t.Patient]] = append(groups[places[t.Patient]], t)
	}
	return groups
}
