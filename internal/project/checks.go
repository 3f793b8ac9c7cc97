package project

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"
)

// Check is a random sample of patients whose forms somebody fills from the notes alone.
type Check struct {
	Number, Form, Seed, Patients int64
	Abstractor                   string
	Created                      time.Time
	Records, Waiting             int64
}

const checkQuery = `SELECT number, form, seed, patients, abstractor, created,
	(SELECT count(*) FROM records r WHERE r.form = checks.form AND blind_check = checks.number),
	(SELECT count(*) FROM records r WHERE r.form = checks.form AND blind_check = checks.number AND waiting > 0) FROM checks `

func checkFields(c *Check) []any {
	return []any{&c.Number, &c.Form, &c.Seed, &c.Patients, &c.Abstractor, asTime{&c.Created}, &c.Records, &c.Waiting}
}

// Checks lists the checks of all forms, the latest first.
func (s *Store) Checks(ctx context.Context) ([]Check, error) {
	return all(s.read(ctx), checkFields, checkQuery+`ORDER BY number DESC`)
}

// subject is whom a record is about. One without a patient stands for itself.
func (r Record) subject() string { return cmp.Or(r.Patient, r.ID) }

// DrawCheck samples patients, whatever was found in their notes, and makes a blank copy of each
// of their records. The answers of this moment are kept out of sight, to be compared later.
// Patients are ranked by a hash of the seed and their id, so anybody can repeat the draw.
func (s *Store) DrawCheck(ctx context.Context, who string, form int64, patients int, seed int64, abstractor string) (number int64, err error) {
	user, err := s.User(ctx, abstractor)
	if err != nil {
		return 0, err
	}
	if user.Disabled || user.Role != Reviewer {
		return 0, Invalidf("the abstractor must be a reviewer")
	}
	records, err := all(s.read(ctx), func(r *Record) []any { return []any{&r.Number, &r.ID, &r.Patient} },
		`SELECT number, id, patient FROM records WHERE form = $1 AND blind_check = 0 ORDER BY number`, form)
	if err != nil {
		return 0, err
	}
	byRank := map[string][]int64{}
	for _, record := range records {
		rank := digest(fmt.Sprint(seed, " ", record.subject()))
		byRank[rank] = append(byRank[rank], record.Number)
	}
	if patients < 1 || patients > len(byRank) {
		return 0, Invalidf("the form is filled for %d patients; choose a sample size from 1 to that", len(byRank))
	}
	var drawn []int64
	for _, rank := range slices.Sorted(maps.Keys(byRank))[:patients] {
		drawn = append(drawn, byRank[rank]...)
	}
	err = s.Update(ctx, who, func(tx *Tx) error {
		number, err = tx.number(`INSERT INTO checks (form, seed, patients, abstractor, created) VALUES ($1, $2, $3, $4, $5) RETURNING number`,
			form, seed, patients, user.Name, s.now())
		if err != nil {
			return err
		}
		if err := tx.exec(`INSERT INTO records (form, blind_check, id, event, instance, patient, place, notes, waiting, hidden)
			SELECT form, CAST($1 AS BIGINT), id, event, instance, patient, place, notes, 1, cells FROM records WHERE number IN `+among(drawn)+` ORDER BY number`, number); err != nil {
			return err
		}
		return tx.Log("draw blind check", Detail{"check": number, "form": form, "patients": patients, "seed": seed, "abstractor": user.Name})
	})
	return number, err
}

// CompleteAbstraction closes a blind record for good. Its empty items then count as "not available".
func (s *Store) CompleteAbstraction(ctx context.Context, user User, number, version int64) error {
	return s.Update(ctx, user.Name, func(tx *Tx) error {
		record, _, err := tx.writableRecord(user, number)
		switch {
		case err != nil:
			return err
		case record.Check == 0:
			return Invalidf("only a blind abstraction is completed; a review ends when no answer waits")
		case record.Version != version:
			return ErrStale
		}
		if err := tx.exec(`UPDATE records SET waiting = 0 WHERE number = $1`, number); err != nil {
			return err
		}
		return tx.log("complete abstraction", 0, number, nil)
	})
}

// Abstracted is a completed blind record, with the cells that its original had when it was drawn.
type Abstracted struct {
	Record
	Original map[string]Cell
}

// CheckResults returns a check with its form and its completed records.
func (s *Store) CheckResults(ctx context.Context, user User, number int64) (check Check, form StoredForm, records []Abstracted, err error) {
	q := s.read(ctx)
	if check, err = one(q, checkFields, checkQuery+`WHERE number = $1`, number); err == nil {
		err = q.unblinded(user, check.Form)
	}
	if err == nil {
		form, err = q.form(check.Form, 0)
	}
	if err == nil {
		records, err = all(q, func(a *Abstracted) []any { return append(recordFields(&a.Record), asJSON{&a.Original}) },
			`SELECT `+recordColumns+`, hidden FROM records WHERE form = $1 AND blind_check = $2 AND waiting = 0 ORDER BY number`, check.Form, number)
	}
	return check, form, records, err
}
