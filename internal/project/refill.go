package project

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"casebook"
	"casebook/format"
)

// Result is the engine's work on one record, made ready outside the transaction that stores it.
type Result struct {
	form    StoredForm
	record  Record
	encoded string
}

// ResultOf converts a sheet that was filled from the given notes.
func ResultOf(form StoredForm, sheet *casebook.Sheet, notes []int64) Result {
	filled := format.FilledInCodePoints(sheet)
	record := Record{place: slices.Min(notes), ID: filled.ID, Event: filled.Event, Instance: filled.Instance, Patient: filled.Patient,
		Notes: notes, Failure: printable(filled.Error), Cells: map[string]Cell{}}
	for _, answer := range filled.Answers {
		record.Cells[answer.Item] = Cell{ID: answer.Item, Version: 1, FormVersion: form.Version, Machine: &answer}
	}
	for _, withheld := range filled.Withheld {
		record.Cells[withheld.Item] = Cell{ID: withheld.Item, Version: 1, FormVersion: form.Version, Machine: record.Cells[withheld.Item].Machine, Withheld: &withheld}
	}
	record.recount(form.Definition)
	encoded, err := encode(record.Cells)
	if err != nil {
		return ResultOf(form, &casebook.Sheet{Filled: casebook.Filled{ID: filled.ID, Patient: filled.Patient, Error: err.Error()}}, notes)
	}
	return Result{form, record, encoded}
}

// SaveResult stores a result. It never overwrites a decision, but reopens one that the result contradicts.
func (tx *Tx) SaveResult(result Result) error {
	form, fresh := result.form, result.record
	err := tx.change(`INSERT INTO records (form, id, event, instance, patient, notes, failure, version, waiting, certainty, cells, place)
		VALUES ($1, $2, $3, $4, $5, $6, $7, 1, $8, $9, $10, $11) ON CONFLICT DO NOTHING`,
		form.Number, fresh.ID, fresh.Event, fresh.Instance, fresh.Patient, asJSON{fresh.Notes}, fresh.Failure, fresh.Waiting, fresh.Certainty, result.encoded, fresh.place)
	if !errors.Is(err, ErrNotFound) {
		return err
	}
	record, err := one(tx.session, recordFields, `UPDATE records SET version = version + 1
		WHERE form = $1 AND blind_check = 0 AND id = $2 AND event = $3 AND instance = $4 RETURNING `+recordColumns, form.Number, fresh.ID, fresh.Event, fresh.Instance)
	if err != nil {
		return err
	}
	record.Notes, record.Failure = fresh.Notes, fresh.Failure
	for i := 0; i < len(form.Definition.Items) && fresh.Failure == ""; i++ {
		item := &form.Definition.Items[i]
		before, cell := record.Cells[item.ID], record.Cells[item.ID]
		if !cell.refill(item, fresh.Cells[item.ID].Machine, fresh.Cells[item.ID].Withheld) {
			continue
		}
		cell.ID, cell.Version, cell.FormVersion = item.ID, record.Version, form.Version
		if record.Cells[item.ID] = cell; gist(before.Machine) == gist(cell.Machine) && before.Reopened == cell.Reopened {
			continue
		}
		change := Change{Item: item.ID, From: valuesOf(before.Machine), To: valuesOf(cell.Machine), How: "refilled", Why: fmt.Sprint("form version ", form.Version)}
		if cell.Reopened {
			change.How = "refilled, decision reopened"
		}
		if err := tx.log(changeAnswer, 0, record.Number, change); err != nil {
			return err
		}
	}
	return tx.putRecord(&record, form.Definition)
}

// Lines are all the results of one note or patient.
type Lines struct {
	// Place is the lowest number among the notes.
	Place   int64
	Results []Result
}

// SaveLines stores results, and retires the earlier records of the same notes or patients that are
// no longer among them, such as a row whose observation is gone. inScope says which events were filled.
func (tx *Tx) SaveLines(form StoredForm, units []Lines, inScope func(event string) bool) error {
	type key struct {
		id, event string
		instance  int
	}
	var places []int64
	fresh := map[key]bool{}
	for _, unit := range units {
		// What could not be read says nothing of what is gone.
		if !slices.ContainsFunc(unit.Results, func(r Result) bool { return r.record.Failure != "" }) {
			places = append(places, unit.Place)
		}
		for _, result := range unit.Results {
			fresh[key{result.record.ID, result.record.Event, result.record.Instance}] = true
		}
	}
	earlier, err := all(tx.session, func(r *Record) []any { return []any{&r.Number, &r.ID, &r.Event, &r.Instance} },
		`SELECT number, id, event, instance FROM records WHERE form = $1 AND blind_check = 0 AND place IN `+among(places), form.Number)
	for _, r := range earlier {
		if err == nil && inScope(r.Event) && !fresh[key{r.ID, r.Event, r.Instance}] {
			err = tx.retire(form, r.Number)
		}
	}
	for _, unit := range units {
		for _, result := range unit.Results {
			if result.record.place = unit.Place; err == nil {
				err = tx.SaveResult(result)
			}
		}
	}
	return err
}

// retire deletes a record that no person has decided in. In any other, the engine's answers go and the decisions are reopened.
func (tx *Tx) retire(form StoredForm, number int64) error {
	record, err := tx.lockRecord(number)
	if err != nil {
		return err
	}
	decided, changed := false, false
	for _, id := range slices.Sorted(maps.Keys(record.Cells)) {
		cell := record.Cells[id]
		if decided = decided || cell.Decision != nil; cell.Machine == nil && cell.Withheld == nil {
			continue
		}
		change := Change{Item: id, From: valuesOf(cell.Machine), How: "refilled", Why: "the notes no longer give this row or visit"}
		if err := tx.log(changeAnswer, 0, number, change); err != nil {
			return err
		}
		cell.Machine, cell.Withheld, cell.Reopened, cell.Version = nil, nil, cell.Decision != nil, record.Version+1
		record.Cells[id], changed = cell, true
	}
	if !decided {
		return tx.exec(`DELETE FROM records WHERE number = $1`, number)
	} else if !changed {
		return nil
	}
	record.Version++
	return tx.putRecord(&record, form.Definition)
}
