package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"casebook"
	"casebook/fill"
	"casebook/format/visit"
	"casebook/internal/parallel"
	"casebook/internal/project"
)

// What a form is filled for.
const (
	ByNote    = "note"
	ByPatient = "patient"
	ByVisit   = "visit"
)

func (q *Queue) planFill(ctx context.Context, job *project.Job) ([][]int64, error) {
	settings := &job.Settings
	form, err := q.store.Form(ctx, settings.Form, 0)
	if err != nil {
		return nil, err
	}
	settings.Version, settings.By = form.Version, cmp.Or(settings.By, form.Unit, ByNote)
	switch events := form.Definition.Events; {
	case !slices.Contains([]string{ByNote, ByPatient, ByVisit}, settings.By):
		err = project.Invalidf("a form is filled by note, by patient or by visit")
	case settings.By == ByVisit && settings.Event != "":
		err = project.Invalidf("name an event, or fill by visit, but not both")
	case settings.By == ByVisit:
		err = q.planVisits(ctx, job, form)
	case settings.Event != "" && len(events) > 0 && !slices.ContainsFunc(events, func(e casebook.Event) bool { return e.ID == settings.Event }):
		err = project.Invalidf("the form has no event %q; use an id such as %s", settings.Event, events[0].ID)
	}
	if err == nil {
		err = q.planEngine(ctx, job)
	}
	if err == nil {
		_, err = q.Filler(ctx, form, 0, settings.Event)
	}
	if err != nil {
		return nil, err
	}
	return q.planNotes(ctx, job, project.Uploaded, "there are no notes to fill the form from; the lead uploads them")
}

// filling is a step of a job that fills a form.
type filling struct {
	*step
	form    project.StoredForm
	filler  *fill.Filler
	windows *visit.Table
	// rejected is what a language model invented in the notes of the unit at hand.
	rejected chan rejection
	units    []project.Lines
}

type rejection struct {
	note    string
	answers int
}

// filled is what became of one note or patient.
type filled struct {
	sheets   []*casebook.Sheet
	failures []*casebook.NoteError
	outside  int
}

func (f filled) failed() bool {
	return len(f.failures) > 0 || slices.ContainsFunc(f.sheets, func(s *casebook.Sheet) bool { return s.Error != "" })
}

func (q *Queue) fill(ctx context.Context, s *step) error {
	texts, errTexts := q.store.Texts(ctx, s.notes)
	f, errFilling := q.newFilling(ctx, s)
	if err := errors.Join(errTexts, errFilling); err != nil {
		return err
	}
	for _, unit := range unitsOf(texts, func(t project.Text) project.Note { return t.Note }, byPatient(s.Job)) {
		result, err := f.fill(ctx, unit)
		// The fault may have been the server's, which is no reason to set a note aside.
		for retry := true; err == nil && result.failed() && fill.Engine(s.Settings.Engine).UsesModel(); retry = false {
			if err = q.checkServer(ctx); err != nil || !retry {
				break
			}
			result, err = f.fill(ctx, unit)
		}
		if err != nil {
			return err
		}
		notes := make([]project.Note, len(unit))
		for i, t := range unit {
			notes[i] = t.Note
		}
		f.keep(notes, result)
	}
	f.save()
	return nil
}

func (q *Queue) newFilling(ctx context.Context, s *step) (f *filling, err error) {
	f = &filling{step: s, rejected: make(chan rejection, len(s.notes))}
	if f.form, err = q.jobForm(ctx, s.Settings); err != nil {
		return nil, err
	}
	if s.Settings.By == ByVisit {
		if f.windows, err = q.windows(ctx, s.Settings.Visits); err != nil {
			return nil, err
		}
	}
	options := fill.Options{Engine: fill.Engine(s.Settings.Engine), Study: fill.Study{Event: s.Settings.Event}}
	if options.Engine.UsesModel() {
		options.Model = fill.Model{Client: q.options.LLM, Context: ctx, Rejected: func(note string, answers int) { f.rejected <- rejection{note, answers} }}
	}
	f.filler, err = q.filler(ctx, f.form, s.Settings.Model, options)
	return f, err
}

func (f *filling) fill(ctx context.Context, unit []project.Text) (result filled, err error) {
	for len(f.rejected) > 0 { // those of an earlier try
		<-f.rejected
	}
	docs := project.Documents(unit)
	var sheets iter.Seq2[*casebook.Sheet, error]
	switch f.Settings.By {
	case ByPatient:
		sheets = f.filler.Patients(parallel.Values(docs))
	case ByVisit:
		sheets = f.filler.Visits(parallel.Values(docs), f.windows, func(*casebook.Document) { result.outside++ })
	default:
		lines, err := f.filler.Lines(casebook.Filled{ID: docs[0].ID}, docs)
		if sheets = parallel.Values(lines); err != nil {
			sheets = func(yield func(*casebook.Sheet, error) bool) { yield(nil, err) }
		}
	}
	for sheet, err := range sheets {
		if failure, ofNote := errors.AsType[*casebook.NoteError](err); ofNote {
			result.failures = append(result.failures, failure)
		} else if err != nil {
			return filled{}, project.Invalidf("%w", err)
		} else {
			result.sheets = append(result.sheets, sheet)
		}
	}
	return result, ctx.Err()
}

// keep makes records of what became of a note or patient.
func (f *filling) keep(notes []project.Note, result filled) {
	byID := make(map[string]project.Note, len(notes))
	for _, note := range notes {
		byID[note.ID] = note
	}
	for _, failure := range result.failures {
		// A note that belongs to no patient or visit has no record that could say so.
		if f.putAside(byID[failure.ID], failure); f.Settings.By == ByNote {
			result.sheets = append(result.sheets, f.failure(notes[0], failure))
		}
	}
	for len(f.rejected) > 0 {
		r := <-f.rejected
		f.putAside(byID[r.note], fmt.Errorf("withheld %d of the model's answers as invented or malformed; the note's other answers are kept", r.answers))
	}
	lines := project.Lines{Place: notes[0].Number}
	for _, sheet := range result.sheets {
		var sources []int64
		for _, doc := range sheet.Notes {
			sources = append(sources, byID[doc.ID].Number)
		}
		if slices.Sort(sources); sources == nil {
			sources = numbersOf(notes)
		}
		if sheet.Error != "" && f.Settings.By != ByNote {
			f.setAside = append(f.setAside, project.Aside{Note: notes[0].Number, Err: fmt.Errorf("patient %s: %s", sheet.ID, sheet.Error)})
		}
		lines.Results = append(lines.Results, project.ResultOf(f.form, sheet, sources))
	}
	f.units, f.skipped = append(f.units, lines), f.skipped+result.outside
}

// failure is the line of a note or patient that could not be read.
func (f *filling) failure(note project.Note, cause error) *casebook.Sheet {
	key := casebook.Filled{ID: note.ID, Event: f.Settings.Event, Patient: note.Patient, Error: cause.Error()}
	if f.Settings.By != ByNote {
		key.ID = note.Patient
	}
	return &casebook.Sheet{Filled: key}
}

func (f *filling) save() {
	f.write(func(tx *project.Tx) error {
		return tx.SaveLines(f.form, f.units, func(event string) bool { return f.Settings.By == ByVisit || event == f.Settings.Event })
	})
}

func (q *Queue) discardFilled(ctx context.Context, s *step, notes []project.Note, cause error) (err error) {
	f := &filling{step: s}
	line := f.failure(notes[0], cause)
	if f.form, err = q.jobForm(ctx, s.Settings); err == nil && line.ID != "" {
		f.units = []project.Lines{{Place: notes[0].Number, Results: []project.Result{project.ResultOf(f.form, line, numbersOf(notes))}}}
		f.save()
	}
	return err
}
