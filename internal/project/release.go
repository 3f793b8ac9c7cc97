package project

import (
	"context"
	"errors"
	"fmt"

	"casebook"
)

// MarkIdentifiers stores what de-identification found in a note, unless a person has opened it.
func (tx *Tx) MarkIdentifiers(note int64, found Marks) error {
	if _, err := tx.addLayer(note, Identifiers, ""); optional(err) != nil {
		return err
	}
	layer, err := tx.number(`UPDATE layers SET version = 0 WHERE note = $1 AND kind = $2 AND touched = 0 RETURNING number`, note, Identifiers)
	if err != nil {
		return optional(err)
	}
	return tx.setBase(layer, found)
}

// IdentifierChecks lists the marked notes that are chosen or have been released.
func (s *Store) IdentifierChecks(ctx context.Context) ([]Layer, error) {
	return all(s.read(ctx), layerFields, layerQuery+`WHERE kind = $1 AND owner = '' AND (chosen OR finished) ORDER BY position`, Identifiers)
}

// Redactor rewrites a document whose spans are its identifiers.
type Redactor func(*casebook.Document) (*casebook.Document, error)

// Release makes the de-identified copy that takes a note's place among the chosen. All marks
// but the rejected ones are taken out. checked says whether a person read the note at that version.
func (s *Store) Release(ctx context.Context, user User, number, version int64, checked bool, redact Redactor) error {
	return s.Update(ctx, user.Name, func(tx *Tx) error {
		layer, err := tx.lockLayer(user, number)
		switch {
		case err != nil:
			return err
		case layer.Kind != Identifiers:
			return ErrForbidden
		case layer.Version != version:
			return ErrStale
		}
		note, err := tx.text(layer.Note)
		if err != nil {
			return err
		}
		marks, err := tx.marks(number)
		if err != nil {
			return err
		}
		clean, err := redact(marks.standing().on(note.Doc))
		if err != nil {
			return Invalid{err}
		}
		withdrawn, err := tx.number(`SELECT count(*) FROM notes WHERE source = $1`, layer.Note)
		if err != nil {
			return err
		}
		if withdrawn > 0 {
			clean.ID += fmt.Sprint("-", withdrawn+1)
		}
		copied, err := tx.addNote(clean, Note{Source: layer.Note, Deidentified: true, Chosen: true})
		if _, taken := errors.AsType[*casebook.NoteError](err); taken || errors.Is(err, errKnown) {
			return Invalidf("the project already has a note with the id %s, which this note's copy would get", clean.ID)
		} else if err != nil {
			return err
		}
		if err := tx.exec(s.indexWords, copied, indexedWords(clean.ID, "", clean.Text)); err != nil {
			return err
		}
		// Work on the original stays in the study, so a note that has some stays chosen too.
		if err := tx.exec(`UPDATE notes SET chosen = EXISTS (SELECT 1 FROM layers WHERE note = $1 AND kind <> $2 AND (version > 0 OR finished)) WHERE number = $1`, layer.Note, Identifiers); err != nil {
			return err
		}
		if err := tx.exec(`UPDATE layers SET finished = TRUE WHERE number = $1`, number); err != nil {
			return err
		}
		return tx.log("release de-identified copy", layer.Note, 0, Detail{"copy": copied, "checked": checked})
	})
}

// CopyOf returns the number of a note's released copy, or zero.
func (s *Store) CopyOf(ctx context.Context, note int64) (int64, error) {
	number, err := s.read(ctx).number(`SELECT number FROM notes WHERE source = $1 AND deidentified`, note)
	return number, optional(err)
}

// Withdraw hides from annotators a note that turned out to hold an identifier. A copy leaves the
// study with the work on it, which stays stored, and its original goes back to be checked.
func (s *Store) Withdraw(ctx context.Context, who string, note int64) error {
	return s.Update(ctx, who, func(tx *Tx) error {
		source, err := tx.number(`UPDATE notes SET deidentified = FALSE, chosen = chosen AND source IS NULL
			WHERE number = $1 AND deidentified RETURNING COALESCE(source, 0)`, note)
		if err != nil {
			return err
		}
		if err := tx.exec(`UPDATE notes SET chosen = TRUE WHERE number = $1`, source); err != nil {
			return err
		}
		if err := tx.exec(`UPDATE layers SET finished = FALSE WHERE note = $1 AND kind = $2`, source, Identifiers); err != nil {
			return err
		}
		return tx.log("withdraw note", note, 0, nil)
	})
}
