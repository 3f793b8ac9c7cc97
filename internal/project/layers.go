package project

import (
	"context"
	"errors"
	"time"
)

// Kind says what a layer's marks are.
type Kind string

// The kinds of layer.
const (
	// Annotation is one annotator's own work.
	Annotation Kind = "annotation"
	// Gold is the adjudicated work.
	Gold Kind = "gold"
	// Identifiers is what de-identification takes out.
	Identifiers Kind = "identifiers"
)

// ByGold is the annotator of the gold set.
const ByGold = "gold"

// Layer is one set of marks on one note.
type Layer struct {
	Number int64  `json:"number"`
	Note   int64  `json:"note"`
	NoteID string `json:"note_id"`
	Words  int    `json:"words"`
	Kind   Kind   `json:"kind"`
	// Owner is the annotator. Other kinds of layer belong to the leads.
	Owner string `json:"owner,omitempty"`
	// Version counts the saves.
	Version      int64     `json:"version"`
	Finished     bool      `json:"finished"`
	Touched      time.Time `json:"touched,omitzero"`
	Deidentified bool      `json:"deidentified"`
	length       int
	chosen       bool
}

const layerQuery = `SELECT layers.number, note, notes.id, words, kind, owner, version, finished, touched, deidentified, length, chosen
	FROM layers JOIN notes ON notes.number = note `

func layerFields(l *Layer) []any {
	return []any{&l.Number, &l.Note, &l.NoteID, &l.Words, &l.Kind, &l.Owner, &l.Version, &l.Finished, asTime{&l.Touched}, &l.Deidentified, &l.length, &l.chosen}
}

// readableBy is the one rule for who sees a layer and the text under it.
func (l Layer) readableBy(user User) bool {
	return user.Role == Lead ||
		user.Role == Annotator && l.Kind == Annotation && l.Owner == user.Name && l.chosen && (l.Deidentified || user.Cleared)
}

// writableBy keeps even a lead out of an annotator's work, and a released copy true to its marks.
func (l Layer) writableBy(user User) bool {
	return l.readableBy(user) && (l.Kind != Annotation || l.Owner == user.Name) && (l.Kind != Identifiers || !l.Finished)
}

func (q session) layer(user User, number int64) (Layer, error) {
	layer, err := one(q, layerFields, layerQuery+`WHERE layers.number = $1`, number)
	if err == nil && !layer.readableBy(user) {
		return Layer{}, ErrNotFound
	}
	return layer, err
}

// lockLayer returns a layer that nobody else can change until the transaction ends.
func (tx *Tx) lockLayer(user User, number int64) (Layer, error) {
	if err := tx.exec(`UPDATE layers SET touched = CASE WHEN finished THEN touched ELSE $2 END WHERE number = $1`, number, tx.store.now()); err != nil {
		return Layer{}, err
	}
	layer, err := tx.layer(user, number)
	if err == nil && !layer.writableBy(user) {
		return Layer{}, ErrForbidden
	}
	return layer, err
}

// addLayer gives ErrNotFound if the note already has that layer.
func (tx *Tx) addLayer(note int64, kind Kind, owner string) (int64, error) {
	return tx.number(`INSERT INTO layers (note, kind, owner, position)
		VALUES ($1, $2, $3, (SELECT COALESCE(max(position), 0) + 1 FROM layers WHERE kind = $2 AND owner = $3))
		ON CONFLICT DO NOTHING RETURNING number`, note, kind, owner)
}

func (tx *Tx) setBase(layer int64, marks Marks) error {
	return tx.exec(`INSERT INTO bases (layer, marks) VALUES ($1, $2) ON CONFLICT (layer) DO UPDATE SET marks = $2`, layer, asJSON{marks})
}

// handOut fixes the suggestions that an annotator starts from, the first time that they open a note.
func (tx *Tx) handOut(layer Layer) error {
	return tx.exec(`INSERT INTO bases (layer, marks) SELECT CAST($1 AS BIGINT), COALESCE((SELECT marks FROM suggestions WHERE note = $2), '{}')
		WHERE NOT EXISTS (SELECT 1 FROM bases WHERE layer = $1)`, layer.Number, layer.Note)
}

// Suggest replaces a note's suggestions, for those who have not opened it yet.
func (tx *Tx) Suggest(note int64, marks Marks) error { return Suggesting(note, marks)(tx) }

// Suggesting is [Tx.Suggest] with the marks encoded beforehand, since SQLite's transactions take turns on one core.
func Suggesting(note int64, marks Marks) func(*Tx) error {
	encoded, err := encode(marks)
	return func(tx *Tx) error {
		if err != nil {
			return err
		}
		return tx.exec(`INSERT INTO suggestions (note, marks) VALUES ($1, $2) ON CONFLICT (note) DO UPDATE SET marks = $2`, note, encoded)
	}
}

func (q session) base(layer int64) (Marks, error) {
	base, err := one(q, decoded[Marks], `SELECT marks FROM bases WHERE layer = $1`, layer)
	return base, optional(err)
}

const editQuery = `SELECT id, version, who, mark FROM edits WHERE layer = $1 `

func editFields(e *Entry) []any { return []any{&e.ID, &e.Version, &e.who, asJSON{&e.Value}} }

func (q session) entries(layer int64) (base Marks, entries []Entry, err error) {
	if base, err = q.base(layer); err != nil {
		return base, nil, err
	}
	edits, err := all(q, editFields, editQuery+`ORDER BY version, id`, layer)
	return base, overlay(base, edits), err
}

func (q session) marks(layer int64) (Marks, error) {
	_, entries, err := q.entries(layer)
	return marksIn(entries), err
}

// Work is a layer with all that an editor shows of it. It holds none of the note's metadata.
type Work struct {
	Layer
	Text     string  `json:"text"`
	Lang     string  `json:"lang,omitempty"`
	Entries  []Entry `json:"entries"`
	Writable bool    `json:"writable"`
	// Annotators has, on a gold layer, the finished work that it is made from.
	Annotators []Opinion `json:"annotators,omitempty"`
}

// OpenLayer returns a layer to somebody who may see it, and records that they did.
func (s *Store) OpenLayer(ctx context.Context, user User, number int64) (*Work, error) {
	err := s.Update(ctx, user.Name, func(tx *Tx) error {
		layer, err := tx.layer(user, number)
		// Once it is open, no job may replace the marks that the person's edits will name.
		if err == nil && layer.writableBy(user) {
			if layer, err = tx.lockLayer(user, number); err == nil {
				err = tx.handOut(layer)
			}
		}
		if err != nil {
			return err
		}
		return tx.log("open "+string(layer.Kind), layer.Note, 0, Detail{"layer": number})
	})
	if err != nil {
		return nil, err
	}
	work := &Work{}
	return work, s.snapshot(ctx, func(q session) error {
		if work.Layer, err = q.layer(user, number); err != nil {
			return err
		}
		note, err := q.text(work.Note)
		if err != nil {
			return err
		}
		work.Text, work.Lang, work.Writable = note.Doc.Text, note.Lang, work.writableBy(user)
		if _, work.Entries, err = q.entries(number); err == nil && work.Kind == Gold {
			work.Annotators, err = q.opinions(work.Note)
		}
		return err
	})
}

// ErrStale means that something was changed elsewhere since the caller saw it.
var ErrStale = errors.New("this was changed in another tab or by somebody else; look at it again")

// Finish declares a layer complete as of a version. Every suggestion must have been decided.
func (s *Store) Finish(ctx context.Context, user User, number, version int64) error {
	return s.Update(ctx, user.Name, func(tx *Tx) error {
		layer, err := tx.lockLayer(user, number)
		if err == nil && layer.Kind == Identifiers {
			return ErrForbidden // only Release finishes those
		}
		if err == nil {
			err = tx.handOut(layer)
		}
		if err != nil {
			return err
		}
		marks, err := tx.marks(number)
		if err != nil {
			return err
		}
		if layer.Version != version {
			return ErrStale
		}
		if n := marks.undecided(); n > 0 {
			return Invalidf("%d suggestions are still to be accepted or rejected; reload the page if you see none", n)
		}
		if err := tx.exec(`UPDATE layers SET finished = TRUE WHERE number = $1`, number); err != nil {
			return err
		}
		return tx.log("finish "+string(layer.Kind), layer.Note, 0, Detail{"layer": number, "version": version})
	})
}

// Layer describes a layer to somebody who may see it.
func (s *Store) Layer(ctx context.Context, user User, number int64) (Layer, error) {
	return s.read(ctx).layer(user, number)
}

// Layers lists a note's layers.
func (s *Store) Layers(ctx context.Context, note int64) ([]Layer, error) {
	return all(s.read(ctx), layerFields, layerQuery+`WHERE note = $1 ORDER BY kind, owner`, note)
}
