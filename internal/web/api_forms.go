package web

import (
	"context"
	"errors"
	"fmt"

	"casebook"
	"casebook/format"
	"casebook/internal/jobs"
	"casebook/internal/project"
)

// DefinedForm is a form with its number and version.
type DefinedForm struct {
	project.StoredForm
	Definition *casebook.Form `json:"definition"`
}

// FillRequest is notes to fill a form from.
type FillRequest struct {
	Form       *casebook.Form `json:"form,omitempty" doc:"The form itself, unless form_number is given"`
	FormNumber int64          `json:"form_number,omitempty"`
	By         string         `json:"by,omitempty" enum:"note,patient"`
	Event      string         `json:"event,omitempty"`
	Model      int64          `json:"model,omitempty" doc:"The number of a trained model"`
	Documents
}

// Acceptance asks to accept a record's undecided answers together.
type Acceptance struct {
	AsOf
	Why string `json:"why" maxLength:"2000"`
}

func (s *Server) storedForm(ctx context.Context, in *numbered) (DefinedForm, error) {
	form, err := s.store.Form(ctx, in.Number, 0)
	return DefinedForm{form, form.Definition}, err
}

func (s *Server) addFormAPI() {
	operation(s, "GET /forms", reading, "List forms", func(ctx context.Context, _ *struct{}) ([]project.StoredForm, error) { return s.store.Forms(ctx) })

	operation(s, "GET /forms/{number}", reading, "Get a form", s.storedForm)

	operation(s, "POST /forms", reviewing, "Add a form. If one has that id, this becomes its next version.",
		func(ctx context.Context, in *struct{ Body casebook.Form }) (DefinedForm, error) {
			number, err := s.store.SaveForm(ctx, userOf(ctx).Name, &in.Body)
			if err != nil {
				return DefinedForm{}, err
			}
			return s.storedForm(ctx, &numbered{number})
		})

	operation(s, "POST /fill", reviewing, "Fill a form. Stores nothing. A note that fails gets an entry with an error.",
		func(ctx context.Context, in *struct{ Body FillRequest }) ([]*casebook.Filled, error) {
			return s.fill(ctx, in.Body)
		})

	operation(s, "GET /forms/{number}/records", reading, fmt.Sprintf("List records. Gives %d at a time.", project.PageSize),
		func(ctx context.Context, in *struct {
			Number  int64 `path:"number"`
			Waiting bool  `query:"waiting" doc:"Only those that need a person, the least certain first"`
			Skip    int   `query:"skip" minimum:"0"`
		}) ([]project.Record, error) {
			if _, err := s.store.Form(ctx, in.Number, 0); err != nil {
				return nil, err
			}
			return s.store.Records(ctx, userOf(ctx), in.Number, in.Waiting, in.Skip)
		})

	operation(s, "GET /records/{number}", reading, "Get a record", func(ctx context.Context, in *numbered) (*project.Review, error) {
		return s.store.OpenRecord(ctx, userOf(ctx), in.Number)
	})

	operation(s, "PATCH /records/{number}", reviewing, "Save decisions. "+saveRule, func(ctx context.Context, in *struct {
		Number int64 `path:"number"`
		Body   Save[project.CellChange]
	}) (project.Decided, error) {
		return s.store.Decide(ctx, userOf(ctx), in.Number, in.Body.Since, in.Body.Changes)
	})

	operation(s, "POST /records/{number}/accept", reviewing, "Accept in bulk. Leaves what is withheld, conflicting or reopened.",
		func(ctx context.Context, in *struct {
			Number int64 `path:"number"`
			Body   Acceptance
		}) (project.Record, error) {
			record, err := s.store.Record(ctx, userOf(ctx), in.Number)
			if err == nil {
				_, err = s.store.AcceptInBulk(ctx, userOf(ctx), record.Form, project.Bulk{Record: in.Number, Version: in.Body.Version, Why: in.Body.Why})
			}
			if err != nil {
				return record, err
			}
			return s.store.Record(ctx, userOf(ctx), in.Number)
		})

	operation(s, "POST /records/{number}/finish", reviewing, "Complete a blind abstraction", func(ctx context.Context, in *struct {
		Number int64 `path:"number"`
		Body   AsOf
	}) (AsOf, error) {
		return in.Body, s.store.CompleteAbstraction(ctx, userOf(ctx), in.Number, in.Body.Version)
	})
}

func (s *Server) fill(ctx context.Context, request FillRequest) (filled []*casebook.Filled, err error) {
	form := project.StoredForm{Definition: request.Form}
	if (request.Form == nil) == (request.FormNumber == 0) {
		return nil, project.Invalidf("give either form or form_number")
	} else if request.Form == nil {
		form, err = s.store.Form(ctx, request.FormNumber, 0)
	} else if faults := request.Form.Validate(); faults != nil {
		err = project.Invalidf("%w", faults)
	}
	if err != nil {
		return nil, err
	}
	filler, err := s.queue.Filler(ctx, form, request.Model, request.Event)
	if err != nil {
		return nil, err
	}
	analyzer, err := s.queue.Analyzer(ctx)
	if err != nil {
		return nil, err
	}
	run := filler.Notes
	if request.By == jobs.ByPatient {
		run = filler.Patients
	}
	for sheet, err := range run(analyzer.WithLanguages(request.inBytes(), "")) {
		if failure, ofNote := errors.AsType[*casebook.NoteError](err); ofNote {
			sheet = &casebook.Sheet{Filled: casebook.Filled{ID: failure.ID, Form: form.Definition.ID, Error: failure.Error()}}
		} else if err != nil {
			return nil, project.Invalidf("%w", err)
		}
		if sheet.Answers == nil {
			sheet.Answers = []casebook.Answer{}
		}
		filled = append(filled, format.FilledInCodePoints(sheet))
	}
	return filled, nil
}
