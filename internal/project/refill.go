package project

import (
	"errors"
	"fmt"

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
	record := Record{ID: filled.ID, Event: filled.Event, Instance: filled.Instance, Patient: filled.Patient,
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
	err := tx.change(`INSERT INTO records (form, id, event, instance, patient, notes, failure, version, waiting, certainty, cells)
		VALUES ($1, $2, $3, $4, $5, $6, $7, 1, $8, $9, $10) ON CONFLICT DO NOTHING`,
		form.Number, fresh.ID, fresh.Event, fresh.Instance, fresh.Patient, asJSON{fresh.Notes}, fresh.Failure, fresh.Waiting, fresh.Certainty, result.encoded)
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
