package project

import (
	"context"
	"errors"
	"slices"

	"casebook"
)

// Saved is the answer to a save: all of it was stored or, if there are conflicts, none.
type Saved[T any] struct {
	Version int64 `json:"version"`
	// Entries are the stored state of what the save named, and of all else that changed after the version that it gave.
	Entries []T `json:"entries"`
	// Conflicts are the ids that somebody else has changed since the caller saw them.
	Conflicts []string `json:"conflicts,omitempty"`
}

// Conflicted reports whether the save was refused.
func (s Saved[T]) Conflicted() bool { return len(s.Conflicts) > 0 }

// Save stores changes to a layer. Each names the version of the mark that it started from,
// so two editors merge unless they touch the same mark. Repeating a save changes nothing.
func (s *Store) Save(ctx context.Context, user User, number, since int64, changes []Entry) (saved Saved[Entry], err error) {
	settings, err := s.Settings(ctx)
	if err != nil {
		return saved, err
	}
	err = s.Update(ctx, user.Name, func(tx *Tx) error {
		layer, err := tx.lockLayer(user, number)
		if err != nil {
			return err
		}
		if layer.Version == 0 {
			if err := tx.handOut(layer); err != nil {
				return err
			}
		}
		saved.Version = layer.Version
		var fresh []Entry
		named := map[string]bool{}
		for _, change := range changes {
			if named[change.ID] {
				return Invalidf("mark %s comes twice in one save", change.ID)
			}
			if err := change.check(layer, settings.Schema); err != nil {
				return err
			}
			stored, err := one(tx.session, editFields, editQuery+`AND id = $2`, number, change.ID)
			switch named[change.ID] = true; {
			case optional(err) != nil:
				return err
			case err == nil && same(stored.Value, change.Value):
			case stored.Version != change.Version:
				saved.Conflicts = append(saved.Conflicts, change.ID)
			default:
				fresh = append(fresh, change)
			}
			if err == nil {
				since = min(since, stored.Version-1)
			}
		}
		if len(saved.Conflicts) == 0 && len(fresh) > 0 {
			since = min(since, saved.Version)
			saved.Version++
			if err := tx.applyEdits(layer, fresh); err != nil {
				return err
			}
		}
		saved.Entries, err = all(tx.session, editFields, editQuery+`AND version > $2`, number, since)
		return err
	})
	return saved, err
}

func (tx *Tx) applyEdits(layer Layer, changes []Entry) error {
	version := layer.Version + 1
	for _, change := range changes {
		if err := tx.exec(`INSERT INTO edits (layer, id, version, who, mark) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (layer, id) DO UPDATE SET version = $3, who = $4, mark = $5`, layer.Number, change.ID, version, tx.who, asJSON{change.Value}); err != nil {
			return err
		}
	}
	if err := tx.checkEnds(layer, changes); err != nil {
		return err
	}
	if err := tx.exec(`UPDATE layers SET version = $2 WHERE number = $1`, layer.Number, version); err != nil {
		return err
	}
	return tx.log("edit "+string(layer.Kind), layer.Note, 0, Detail{"layer": layer.Number, "version": version, "changes": changes})
}

// checkEnds refuses a new relation between marks that are not spans of the layer.
func (tx *Tx) checkEnds(layer Layer, changes []Entry) error {
	relations := slices.DeleteFunc(marksIn(changes).Relations, func(r casebook.Relation) bool { return r.Status == casebook.Rejected })
	if len(relations) == 0 {
		return nil
	}
	marks, err := tx.marks(layer.Number)
	if err != nil {
		return err
	}
	spans := map[string]bool{}
	for _, span := range marks.Spans {
		spans[span.ID] = true
	}
	for _, relation := range relations {
		if !spans[relation.From] || !spans[relation.To] || relation.From == relation.To {
			return InvalidChange{relation.ID, Invalidf("relation %s must link two different spans of this layer; one may have been removed in another tab", relation.ID)}
		}
	}
	return nil
}

// InvalidChange names the change for which a whole save was refused.
type InvalidChange struct {
	ID string
	error
}

func (e InvalidChange) Unwrap() error { return e.error }

// check validates a change and puts it in its stored form.
func (e *Entry) check(layer Layer, schema Schema) error {
	e.Value = e.Value.clone()
	span, relation, provenance := e.Value.Span, e.Value.Relation, e.Value.provenance()
	*provenance = casebook.Provenance{Status: provenance.Status}
	var err error
	switch {
	case span != nil && relation != nil:
		err = errors.New("is both a span and a relation")
	case span != nil:
		span.ID = e.ID
		known := layer.Kind == Identifiers && span.Label != "" || slices.Contains(schema.Names(), span.Label)
		if err = checkSpan(span, layer.length); !known && !slices.Contains(schema.Retired, span.Label) {
			err = errors.New("has a label that is not in the schema")
		}
	case relation != nil:
		relation.ID = e.ID
		if !slices.Contains(schema.Relations, relation.Label) && !slices.Contains(schema.Retired, relation.Label) {
			err = errors.New("has a label that is not among the schema's relations")
		}
	}
	if err != nil {
		return InvalidChange{e.ID, Invalidf("mark %s %w", e.ID, err)}
	}
	return nil
}

func checkSpan(span *casebook.Span, length int) error {
	if span.Start < 0 || span.Start >= span.End || span.End > length {
		return errors.New("is empty or lies outside the text; offsets count Unicode code points, end exclusive")
	}
	if span.Confidence < 0 || span.Confidence > 1 {
		return errors.New("has a confidence outside 0 to 1")
	}
	reached := span.Start
	for i, part := range span.Fragments {
		if part[0] < reached || part[0] >= part[1] || i == 0 && part[0] != span.Start || i == len(span.Fragments)-1 && part[1] != span.End {
			return errors.New("has fragments that overlap, are out of order, or do not run from its start to its end")
		}
		reached = part[1]
	}
	if len(span.Fragments) == 1 {
		span.Fragments = nil
	}
	return nil
}
