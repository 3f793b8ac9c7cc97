package project

import (
	"context"
	"iter"
	"slices"
	"time"

	"casebook"
	"casebook/text"
)

// reading streams what read makes of each record of a form, as they were at one moment, after recording the action.
func reading[T any](ctx context.Context, s *Store, user User, form StoredForm, action string, read func(session, Record) ([]T, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		err := s.read(ctx).unblinded(user, form.Number)
		if err == nil {
			err = s.Log(ctx, user.Name, action, Detail{"form": form.ID})
		}
		if err == nil {
			err = s.snapshot(ctx, func(q session) error {
				for record, err := range q.eachRecord(form.Number, 0) {
					if err != nil {
						return err
					}
					values, err := read(q, record)
					if err != nil || slices.ContainsFunc(values, func(value T) bool { return !yield(value, nil) }) {
						return err
					}
				}
				return nil
			})
		}
		if err != nil {
			var none T
			yield(none, err)
		}
	}
}

// Sheets streams a form's records for export. Unless unreviewed is set, it leaves out the
// records that nobody has reviewed, and withholds the other answers that wait for a person.
func (s *Store) Sheets(ctx context.Context, user User, form StoredForm, unreviewed bool) iter.Seq2[*casebook.Sheet, error] {
	action := "export reviewed answers"
	if unreviewed {
		action = "export all answers"
	}
	return reading(ctx, s, user, form, action, func(q session, record Record) ([]*casebook.Sheet, error) {
		sheet, reviewed := record.sheet(form.Definition, unreviewed)
		if !reviewed && !unreviewed {
			return nil, nil
		}
		texts, err := q.numbered(record.Notes)
		sheet.Notes = Documents(texts)
		evidenceToBytes(sheet)
		return []*casebook.Sheet{sheet}, err
	})
}

func (r Record) sheet(form *casebook.Form, unreviewed bool) (sheet *casebook.Sheet, reviewed bool) {
	sheet = &casebook.Sheet{Filled: casebook.Filled{ID: r.ID, Form: form.ID, Event: r.Event, Instance: r.Instance, Patient: r.Patient, Answers: []casebook.Answer{}}}
	withhold := func(item, reason string) {
		sheet.Withheld = append(sheet.Withheld, casebook.Withheld{Item: item, Reason: reason})
	}
	cells := r.Standing(form)
	for _, item := range Asked(form, r.Event) {
		cell := cells[item.ID]
		answer := cell.Answer()
		reviewed = reviewed || cell.Decision != nil
		switch {
		case answer == nil && r.Cells[item.ID].Answer() != nil:
			withhold(item.ID, "the form does not ask it, given the other answers")
		case checkValues(&item, valuesOf(answer)) != nil:
			withhold(item.ID, "the value does not fit the form's latest version")
		case cell.Reopened:
			withhold(item.ID, "reopened by new evidence, and not reviewed again")
		case cell.Decision == nil && r.Failure != "":
			withhold(item.ID, "the notes could not be read")
		case cell.Decision == nil && answer != nil && !unreviewed:
			withhold(item.ID, "not reviewed")
		case answer != nil:
			if cell.Decision == nil {
				answer.Status = casebook.Suggested
			}
			sheet.Answers = append(sheet.Answers, *answer)
		case cell.Decision == nil && cell.Withheld != nil:
			sheet.Withheld = append(sheet.Withheld, *cell.Withheld)
		}
	}
	if r.Failure != "" && !reviewed {
		sheet.Withheld, sheet.Error = nil, r.Failure
	}
	return sheet, reviewed
}

func evidenceToBytes(sheet *casebook.Sheet) {
	offsets := map[string]*text.Offsets{}
	for _, note := range sheet.Notes {
		offsets[note.ID] = text.NewOffsets(note.Text, text.CodePoints)
	}
	convert := func(evidence []casebook.Evidence) {
		for i := range evidence {
			if e := &evidence[i]; offsets[e.Doc] != nil {
				e.Start, _ = offsets[e.Doc].ToBytes(e.Start)
				e.End, _ = offsets[e.Doc].ToBytes(e.End)
			}
		}
	}
	for _, answer := range sheet.Answers {
		convert(answer.Evidence)
		for _, detail := range answer.Details {
			convert(detail.Evidence)
		}
	}
	for _, withheld := range sheet.Withheld {
		convert(withheld.Evidence)
	}
}

// Trail is all that is known of one value: where it came from, and every change to it.
type Trail struct {
	Record  Record
	Item    casebook.Item
	Cell    Cell
	Changes []Changed
}

// Changed is a change with who made it and when.
type Changed struct {
	Change
	Who string
	At  time.Time
}

// Audit streams the trail of each cell that has ever held something, also for items that the form has since lost.
func (s *Store) Audit(ctx context.Context, user User, form StoredForm) iter.Seq2[Trail, error] {
	return reading(ctx, s, user, form, "read audit report", func(q session, record Record) ([]Trail, error) {
		return q.trails(form.Definition, record)
	})
}

// Trails returns the trails of one record.
func (s *Store) Trails(ctx context.Context, review *Review) ([]Trail, error) {
	return s.read(ctx).trails(review.Definition, review.Record)
}

func (q session) trails(form *casebook.Form, record Record) ([]Trail, error) {
	changes, err := all(q, func(c *Changed) []any { return []any{asJSON{&c.Change}, &c.Who, asTime{&c.At}} },
		`SELECT detail, who, at FROM history WHERE record = $1 AND action = $2 ORDER BY number`, record.Number, changeAnswer)
	items, byItem := slices.Clone(form.Items), map[string][]Changed{}
	for _, change := range changes {
		if byItem[change.Item] == nil && itemOf(form, change.Item) == nil {
			items = append(items, casebook.Item{ID: change.Item, Label: change.Item + " (no longer on the form)"})
		}
		byItem[change.Item] = append(byItem[change.Item], change)
	}
	var trails []Trail
	for _, item := range items {
		if cell, filled := record.Cells[item.ID]; filled {
			trails = append(trails, Trail{record, item, cell, byItem[item.ID]})
		}
	}
	return trails, err
}
