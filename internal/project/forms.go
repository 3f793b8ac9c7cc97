package project

import (
	"context"
	"errors"
	"slices"

	"casebook"
)

// StoredForm is a stored form at one of its versions.
type StoredForm struct {
	Number  int64  `json:"number"`
	ID      string `json:"id"`
	Title   string `json:"title,omitempty"`
	Version int64  `json:"version"`
	// Unit is "note", "patient" or "visit", once the form has been filled.
	Unit       string         `json:"unit,omitempty"`
	Definition *casebook.Form `json:"-"`
}

func formFields(f *StoredForm) []any { return []any{&f.Number, &f.ID, &f.Title, &f.Version, &f.Unit} }

// SaveForm stores a form. If one has that id and differs, this becomes its next version.
func (s *Store) SaveForm(ctx context.Context, who string, form *casebook.Form) (number int64, err error) {
	if err := form.Validate(); err != nil {
		return 0, Invalid{err}
	}
	if len(Asked(form, "")) == 0 {
		return 0, Invalidf("the form has no item that can be filled from notes")
	}
	err = s.Update(ctx, who, func(tx *Tx) error {
		number, err = tx.number(`INSERT INTO forms (id, title, version) VALUES ($1, $2, 0) ON CONFLICT (id) DO UPDATE SET title = $2 RETURNING number`,
			printable(form.ID), printable(form.Title))
		if err != nil {
			return err
		}
		current, err := tx.form(number, 0)
		if optional(err) != nil || err == nil && same(current.Definition, form) {
			return err
		}
		version, err := tx.number(`UPDATE forms SET version = version + 1 WHERE number = $1 RETURNING version`, number)
		if err != nil {
			return err
		}
		if err := tx.exec(`INSERT INTO form_versions (form, version, body) VALUES ($1, $2, $3)`, number, version, asJSON{form}); err != nil {
			return err
		}
		return tx.Log("save form", Detail{"form": form.ID, "version": version})
	})
	return number, err
}

func (q session) form(number, version int64) (StoredForm, error) {
	return one(q, func(f *StoredForm) []any { return append(formFields(f), asJSON{&f.Definition}) },
		`SELECT number, id, title, v.version, unit, body FROM forms JOIN form_versions v ON form = number
		WHERE number = $1 AND v.version = COALESCE(NULLIF(CAST($2 AS BIGINT), 0), forms.version)`, number, version)
}

// Form returns a form at a version, where zero is the latest.
func (s *Store) Form(ctx context.Context, number, version int64) (StoredForm, error) {
	return s.read(ctx).form(number, version)
}

// FormByID returns the latest version of a form.
func (s *Store) FormByID(ctx context.Context, id string) (StoredForm, error) {
	forms, err := s.Forms(ctx)
	var ids []string
	for _, form := range forms {
		if ids = append(ids, form.ID); form.ID == id {
			return s.Form(ctx, form.Number, 0)
		}
	}
	return StoredForm{}, errors.Join(err, Invalidf("the project has no form %q (have %q)", id, ids))
}

// Forms lists the forms without their definitions.
func (s *Store) Forms(ctx context.Context) ([]StoredForm, error) {
	return all(s.read(ctx), formFields, `SELECT number, id, title, version, unit FROM forms ORDER BY number`)
}

// SetUnit records whether a form is filled for each note, patient or visit, which cannot change once it has records.
func (tx *Tx) SetUnit(form int64, unit string) error {
	err := tx.change(`UPDATE forms SET unit = $2 WHERE number = $1 AND (unit = $2 OR NOT EXISTS (SELECT 1 FROM records WHERE form = $1))`, form, unit)
	if errors.Is(err, ErrNotFound) {
		return Invalidf("this form's records are not one for each %s; to fill it that way, add it again under another id", unit)
	}
	return err
}

// Tally counts a form's records, and those that wait for a person.
type Tally struct{ Records, Waiting int64 }

// Tally counts a form's records.
func (s *Store) Tally(ctx context.Context, form int64) (Tally, error) {
	return one(s.read(ctx), func(t *Tally) []any { return []any{&t.Records, &t.Waiting} },
		`SELECT (SELECT count(*) FROM records WHERE form = $1 AND blind_check = 0),
		(SELECT count(*) FROM records WHERE form = $1 AND blind_check = 0 AND waiting > 0)`, form)
}

// Asked returns the items that are filled from notes, less those that an event, if one is named, does not have.
func Asked(form *casebook.Form, event string) []casebook.Item {
	visit := form.Event(event)
	return slices.DeleteFunc(slices.Clone(form.Items), func(item casebook.Item) bool { return item.Skip != "" || !visit.Asks(&item) })
}

func itemOf(form *casebook.Form, id string) *casebook.Item {
	for i := range form.Items {
		if form.Items[i].ID == id {
			return &form.Items[i]
		}
	}
	return nil
}
