package project

import (
	"context"
	"errors"
	"slices"
	"strings"

	"casebook"
	"casebook/text"
)

// Verdict is what a person does with a cell.
type Verdict struct {
	Action string   `json:"action" enum:"accept,correct,undo" doc:"accept takes the engine's answer, or its lack of one; undo removes the decision"`
	Values []string `json:"values,omitempty" doc:"correct: none means that the notes give no answer"`
	// Evidence is quoted anew from the stored note.
	Evidence []Quotation `json:"evidence,omitempty"`
	Why      string      `json:"why,omitempty" maxLength:"2000"`
}

// Quotation is a part of a note, in code points.
type Quotation struct {
	Doc   string `json:"doc"`
	Start int    `json:"start"`
	End   int    `json:"end"`
}

// CellChange is a verdict on the cell as it was at a version.
type CellChange struct {
	ID      string  `json:"id"`
	Version int64   `json:"version"`
	Value   Verdict `json:"value"`
}

// Change is what the history keeps of a change to a cell.
type Change struct {
	Item string   `json:"item"`
	From []string `json:"from"`
	To   []string `json:"to"`
	How  string   `json:"how"`
	Why  string   `json:"why,omitempty"`
}

const changeAnswer = "change answer"

// Decided is the answer to a save of verdicts.
type Decided struct {
	Saved[Cell]
	Branches Branches `json:"branches" doc:"The items that the branching logic has closed or opened"`
}

// Decide stores verdicts on a record's cells, in the way that [Store.Save] stores marks.
func (s *Store) Decide(ctx context.Context, user User, number, since int64, changes []CellChange) (saved Decided, err error) {
	err = s.Update(ctx, user.Name, func(tx *Tx) error {
		record, form, err := tx.writableRecord(user, number)
		if err != nil {
			return err
		}
		var fresh []CellChange
		named := map[string]bool{}
		for _, change := range changes {
			if named[change.ID] {
				return Invalidf("item %s comes twice in one save", change.ID)
			}
			cell := record.Cells[change.ID]
			switch named[change.ID] = true; {
			case cell.Reviewed() && cell.Decision.Request == change.digest(user), cell.Decision == nil && change.Value.Action == "undo":
			case cell.Version != change.Version:
				saved.Conflicts = append(saved.Conflicts, change.ID)
			default:
				fresh = append(fresh, change)
			}
		}
		if len(saved.Conflicts) == 0 && len(fresh) > 0 {
			record.Version++
			for _, change := range fresh {
				if err := tx.decide(&record, form, change, change.digest(user)); err != nil {
					return err
				}
			}
			if err := tx.putRecord(&record, form.Definition); err != nil {
				return err
			}
		}
		saved.Version, saved.Entries, saved.Branches = record.Version, []Cell{}, record.Branches(form.Definition)
		for _, item := range form.Definition.Items {
			if cell, filled := record.Cells[item.ID]; filled && (cell.Version > since || named[item.ID]) {
				saved.Entries = append(saved.Entries, cell)
			}
		}
		return nil
	})
	return saved, err
}

func (c CellChange) digest(user User) string {
	encoded, _ := encode(c) // strings and numbers
	return digest(user.Name + encoded)[:16]
}

func (tx *Tx) writableRecord(user User, number int64) (Record, StoredForm, error) {
	record, err := tx.lockRecord(number)
	if err != nil {
		return record, StoredForm{}, err
	}
	if writable, err := tx.mayOpen(user, record); err != nil {
		return record, StoredForm{}, err
	} else if !writable {
		return record, StoredForm{}, ErrForbidden
	}
	form, err := tx.form(record.Form, 0)
	return record, form, err
}

// decide changes one cell. A request without a digest is part of a bulk acceptance.
func (tx *Tx) decide(record *Record, form StoredForm, change CellChange, request string) error {
	item, verdict := itemOf(form.Definition, change.ID), change.Value
	if item == nil || item.Skip != "" {
		return InvalidChange{change.ID, Invalidf("the form has no item %q to fill", change.ID)}
	}
	cell := record.Cells[item.ID]
	logged := Change{Item: item.ID, From: valuesOf(cell.Answer()), How: "decision removed", Why: strings.TrimSpace(verdict.Why)}
	if verdict.Action == "undo" {
		cell.Decision = nil
	} else {
		answer, err := tx.answerFor(record, item, cell, verdict)
		if err != nil {
			return err
		}
		cell.Decision = &Decision{Answer: answer, At: tx.store.Now().UTC(), Why: logged.Why, Bulk: request == "", FormVersion: form.Version, Request: request}
		logged.How = cell.Decision.How()
	}
	cell.ID, cell.Version, cell.Reopened = item.ID, record.Version, false
	record.Cells[item.ID], logged.To = cell, valuesOf(cell.Answer())
	return tx.log(changeAnswer, 0, record.Number, logged)
}

// How says in a word or two what was decided.
func (d *Decision) How() string {
	if d.Bulk {
		return "accepted in bulk"
	}
	return string(d.Answer.Status)
}

func (tx *Tx) answerFor(record *Record, item *casebook.Item, cell Cell, verdict Verdict) (casebook.Answer, error) {
	answer := casebook.Answer{Item: item.ID}
	refuse := func(err error) (casebook.Answer, error) {
		return answer, InvalidChange{item.ID, Invalidf("%s %w", item.Label, err)}
	}
	if cell.Machine != nil {
		answer = *cell.Machine
	}
	answer.Provenance = casebook.Provenance{By: tx.who, Status: casebook.Accepted, Origin: answer.By}
	answer.Conflict, answer.Confidence = false, 0
	if verdict.Action == "accept" {
		if err := checkValues(item, answer.Values); err != nil {
			return refuse(errors.New("has changed in the form since it was filled; fill it again, or correct it"))
		}
		return answer, nil
	}
	if err := checkValues(item, verdict.Values); err != nil {
		return refuse(err)
	}
	if !slices.Equal(answer.Values, verdict.Values) {
		if strings.TrimSpace(verdict.Why) == "" && record.Check == 0 {
			return refuse(errors.New("needs a reason for the correction"))
		}
		if answer.Values, answer.Attrs, answer.Details, answer.Status = verdict.Values, nil, nil, casebook.Corrected; len(verdict.Values) == 0 {
			answer.Status = casebook.Rejected
		}
	}
	answer.Evidence = nil
	if len(verdict.Evidence) == 0 || len(answer.Values) == 0 {
		return answer, nil
	}
	texts, err := tx.numbered(record.Notes)
	if err != nil {
		return answer, err
	}
	for _, r := range verdict.Evidence {
		i := slices.IndexFunc(texts, func(t Text) bool { return t.ID == r.Doc })
		if i < 0 {
			return refuse(errors.New("quotes a note that is not one of this record's"))
		}
		offsets := text.NewOffsets(texts[i].Doc.Text, text.CodePoints)
		start, startOK := offsets.ToBytes(r.Start)
		end, endOK := offsets.ToBytes(r.End)
		if !startOK || !endOK || start >= end {
			return refuse(errors.New("quotes a range that is empty or outside its note; offsets count Unicode code points"))
		}
		answer.Evidence = append(answer.Evidence, casebook.Evidence{Doc: r.Doc, Start: r.Start, End: r.End, Text: texts[i].Doc.Text[start:end]})
	}
	return answer, nil
}

// Bulk says which of the engine's answers to accept without opening them.
type Bulk struct {
	// Record limits it to one record as it was at Version, and Item to one item.
	Record, Version int64
	Item            string
	// AtLeast is the lowest confidence to accept.
	AtLeast float64
	Why     string
}

// AcceptInBulk accepts undecided answers, each recorded as accepted in bulk, and counts them.
// What is withheld, conflicting or reopened still needs a person.
func (s *Store) AcceptInBulk(ctx context.Context, user User, formNumber int64, bulk Bulk) (accepted int, err error) {
	if strings.TrimSpace(bulk.Why) == "" {
		return 0, Invalidf("accepting in bulk needs a reason, for the audit report")
	}
	if err := s.read(ctx).unblinded(user, formNumber); err != nil {
		return 0, err
	}
	numbers, err := all(s.read(ctx), itself[int64], `SELECT number FROM records
		WHERE form = $1 AND blind_check = 0 AND waiting > 0 AND CAST($2 AS BIGINT) IN (0, number) ORDER BY number`, formNumber, bulk.Record)
	if err != nil {
		return 0, err
	}
	for batch := range slices.Chunk(numbers, 20) {
		count := 0
		err := s.Update(ctx, user.Name, func(tx *Tx) error {
			for _, number := range batch {
				n, err := tx.acceptInBulk(user, number, bulk)
				if count += n; err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return accepted, err
		}
		accepted += count
	}
	return accepted, nil
}

func (tx *Tx) acceptInBulk(user User, number int64, bulk Bulk) (accepted int, err error) {
	record, form, err := tx.writableRecord(user, number)
	if err != nil {
		return 0, err
	}
	if bulk.Record != 0 && bulk.Version != record.Version {
		return 0, ErrStale
	}
	record.Version++
	cells := record.Standing(form.Definition)
	for _, item := range Asked(form.Definition, record.Event) {
		cell := cells[item.ID]
		if cell.Decision != nil || cell.Machine == nil || cell.Machine.Conflict || cell.Machine.Confidence < bulk.AtLeast ||
			bulk.Item != "" && bulk.Item != item.ID || checkValues(&item, cell.Machine.Values) != nil {
			continue
		}
		if err := tx.decide(&record, form, CellChange{ID: item.ID, Value: Verdict{Action: "accept", Why: bulk.Why}}, ""); err != nil {
			return 0, err
		}
		accepted++
	}
	if accepted == 0 {
		return 0, nil
	}
	return accepted, tx.putRecord(&record, form.Definition)
}
