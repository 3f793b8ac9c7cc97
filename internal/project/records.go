package project

import (
	"context"
	"fmt"
	"iter"

	"casebook"
)

// Record is a form as it is filled for one note or patient.
type Record struct {
	Number int64 `json:"number"`
	Form   int64 `json:"form"`
	// Check is the number of the blind check that this record is a blank copy for.
	Check    int64   `json:"check,omitzero"`
	ID       string  `json:"id"`
	Event    string  `json:"event,omitempty"`
	Instance int     `json:"instance,omitzero"`
	Patient  string  `json:"patient,omitempty"`
	Notes    []int64 `json:"notes"`
	// Failure is why the engine could not fill it.
	Failure string `json:"failure,omitempty"`
	Version int64  `json:"version"`
	// Waiting counts the cells that need a person, and Certainty is the lowest among them.
	Waiting   int             `json:"waiting"`
	Certainty float64         `json:"certainty"`
	Cells     map[string]Cell `json:"cells"`
	place     int64
}

const (
	recordColumns = `number, form, blind_check, id, event, instance, patient, notes, failure, version, waiting, certainty, cells, place`
	recordQuery   = `SELECT ` + recordColumns + ` FROM records `
)

func recordFields(r *Record) []any {
	return []any{&r.Number, &r.Form, &r.Check, &r.ID, &r.Event, &r.Instance, &r.Patient, asJSON{&r.Notes},
		&r.Failure, &r.Version, &r.Waiting, &r.Certainty, asJSON{&r.Cells}, &r.place}
}

// lockRecord returns a record that nobody else can change until the transaction ends.
func (tx *Tx) lockRecord(number int64) (Record, error) {
	return one(tx.session, recordFields, `UPDATE records SET version = version WHERE number = $1 RETURNING `+recordColumns, number)
}

// recount sums up the cells of the items that the form still has.
func (r *Record) recount(form *casebook.Form) {
	if r.Check != 0 {
		return // it waits until its abstractor says that it is complete
	}
	r.Waiting, r.Certainty = 0, 1
	visit, cells := form.Event(r.Event), r.Cells
	// The engine's own answers already follow the branching logic.
	if r.Version > 1 {
		cells = r.Standing(form)
	}
	for i := range form.Items {
		item := &form.Items[i]
		if cell := cells[item.ID]; item.Skip != "" || !visit.Asks(item) {
			continue
		} else if cell.Waiting() {
			r.Waiting, r.Certainty = r.Waiting+1, min(r.Certainty, cell.certainty())
		} else if r.Failure != "" && cell.Decision == nil {
			r.Waiting, r.Certainty = r.Waiting+1, 0
		}
	}
}

func (tx *Tx) putRecord(r *Record, form *casebook.Form) error {
	r.recount(form)
	return tx.exec(`UPDATE records SET notes = $2, failure = $3, version = $4, waiting = $5, certainty = $6, cells = $7 WHERE number = $1`,
		r.Number, asJSON{r.Notes}, r.Failure, r.Version, r.Waiting, r.Certainty, asJSON{r.Cells})
}

func valuesOf(answer *casebook.Answer) []string {
	if answer == nil {
		return nil
	}
	return answer.Values
}

// ErrBlind keeps an abstractor from the answers that they are to check.
var ErrBlind = fmt.Errorf("%w: finish your blind abstraction of this form before you see its answers", ErrForbidden)

// unblinded is the one rule for who sees a form's answers.
func (q session) unblinded(user User, form int64) error {
	if user.Role == Annotator {
		return ErrNotFound
	}
	open, err := q.number(`SELECT count(*) FROM checks JOIN records ON records.form = checks.form AND blind_check = checks.number
		WHERE checks.form = $1 AND abstractor = $2 AND waiting > 0`, form, user.Name)
	if err == nil && open > 0 {
		return ErrBlind
	}
	return err
}

// mayOpen also reports whether the person may change the record.
func (q session) mayOpen(user User, r Record) (writable bool, err error) {
	decides := user.Role == Lead || user.Role == Reviewer
	if r.Check == 0 {
		return decides, q.unblinded(user, r.Form)
	}
	abstractor, err := one(q, itself[string], `SELECT abstractor FROM checks WHERE number = $1`, r.Check)
	if err != nil || abstractor == user.Name && decides {
		return r.Waiting > 0, err
	}
	if user.Role != Lead && user.Role != Monitor {
		return false, ErrNotFound
	}
	return false, q.unblinded(user, r.Form)
}

// Source is a note as a reviewer sees it.
type Source struct {
	Note
	Text string `json:"text"`
}

// Review is a record with its notes, and its form with just the items that it asks.
type Review struct {
	Record
	Definition *casebook.Form `json:"definition"`
	Sources    []Source       `json:"sources"`
	Writable   bool           `json:"writable"`
	Branches   Branches       `json:"branches" doc:"The items that the branching logic has closed or opened"`
}

// OpenRecord returns a record to somebody who may see it, and records that they did.
func (s *Store) OpenRecord(ctx context.Context, user User, number int64) (*Review, error) {
	review := &Review{}
	err := s.snapshot(ctx, func(q session) (err error) {
		if review.Record, err = one(q, recordFields, recordQuery+`WHERE number = $1`, number); err != nil {
			return err
		}
		if review.Writable, err = q.mayOpen(user, review.Record); err != nil {
			return err
		}
		form, err := q.form(review.Form, 0)
		if err != nil {
			return err
		}
		texts, err := q.texts(`WHERE notes.number IN ` + among(review.Notes) + ` ORDER BY date, notes.number`)
		for _, t := range texts {
			review.Sources = append(review.Sources, Source{t.Note, t.Doc.Text})
		}
		review.Definition, review.Branches = form.Definition, review.Record.Branches(form.Definition)
		review.Definition.Items = Asked(form.Definition, review.Event)
		return err
	})
	if err != nil {
		return nil, err
	}
	return review, s.Update(ctx, user.Name, func(tx *Tx) error {
		for _, note := range review.Notes {
			if err := tx.log("open record", note, number, nil); err != nil {
				return err
			}
		}
		return nil
	})
}

// Record returns a record without its notes' texts.
func (s *Store) Record(ctx context.Context, user User, number int64) (Record, error) {
	record, err := one(s.read(ctx), recordFields, recordQuery+`WHERE number = $1`, number)
	if err == nil {
		_, err = s.read(ctx).mayOpen(user, record)
	}
	if err != nil {
		return Record{}, err
	}
	return record, nil
}

// Records returns a page of a form's records in the order of their notes or, if waiting is set, of
// those that need a person, the least certain first. The history records what was shown.
func (s *Store) Records(ctx context.Context, user User, form int64, waiting bool, skip int) ([]Record, error) {
	q := s.read(ctx)
	if err := q.unblinded(user, form); err != nil {
		return nil, err
	}
	order := "ORDER BY place, number"
	if waiting {
		order = "AND waiting > 0 ORDER BY certainty, number"
	}
	records, err := all(q, recordFields, recordQuery+`WHERE number IN
		(SELECT number FROM records WHERE form = $1 AND blind_check = 0 `+order+` LIMIT $2 OFFSET $3) `+order, form, PageSize, max(skip, 0))
	if err != nil || len(records) == 0 {
		return records, err
	}
	numbers := make([]int64, len(records))
	for i, record := range records {
		numbers[i] = record.Number
	}
	return records, s.Log(ctx, user.Name, "list records", Detail{"records": numbers})
}

// NextRecord returns the least certain record that waits, of the form itself or of one of its checks. It is zero if none does.
func (s *Store) NextRecord(ctx context.Context, form, check, except int64) (int64, error) {
	number, err := s.read(ctx).number(`SELECT number FROM records WHERE form = $1 AND blind_check = $2 AND waiting > 0 AND number <> $3
		ORDER BY certainty, number LIMIT 1`, form, check, except)
	return number, optional(err)
}

func (q session) eachRecord(form, check int64) iter.Seq2[Record, error] {
	return paged(func(last Record) ([]Record, error) {
		return all(q, recordFields, recordQuery+`WHERE form = $1 AND blind_check = $2 AND (place, number) > ($3, $4) ORDER BY place, number LIMIT 200`,
			form, check, last.place, last.Number)
	})
}
