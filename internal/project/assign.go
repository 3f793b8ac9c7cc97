package project

import (
	"context"
	"slices"
	"time"

	"casebook/sample"
)

const unassigned Scope = "chosen AND NOT EXISTS (SELECT 1 FROM layers WHERE note = notes.number AND kind <> 'identifiers')"

// Assign deals out the chosen notes that nobody has yet. Those that are not de-identified
// wait, unless all the annotators are cleared. It returns how many were dealt and how many wait.
func (s *Store) Assign(ctx context.Context, who string, options sample.AssignOptions) (dealt, waiting int, err error) {
	if err := options.Check(); err != nil {
		return 0, 0, Invalid{err}
	}
	err = s.Update(ctx, who, func(tx *Tx) error {
		if err := tx.exclusive("assign"); err != nil {
			return err
		}
		cleared, err := tx.allCleared(options.Annotators)
		if err != nil {
			return err
		}
		texts, err := tx.texts(`WHERE ` + string(unassigned) + ` ORDER BY notes.number`)
		if err != nil {
			return err
		}
		waiting = len(texts)
		texts = slices.DeleteFunc(texts, func(t Text) bool { return !cleared && !t.Deidentified })
		if dealt, waiting = len(texts), waiting-len(texts); dealt == 0 && waiting > 0 {
			return Invalidf("the %d notes to assign are not de-identified; de-identify them, or choose only annotators who are cleared", waiting)
		} else if dealt == 0 {
			return Invalidf("no chosen note is waiting to be assigned; sample some first")
		}
		plan, err := sample.Assign(Documents(texts), options)
		if err != nil {
			return Invalid{err}
		}
		numbers := map[string]int64{}
		for _, t := range texts {
			numbers[t.ID] = t.Number
		}
		for _, load := range plan.Loads {
			var notes []int64
			for _, doc := range load.Docs {
				notes = append(notes, numbers[doc.ID])
				if _, err := tx.addLayer(numbers[doc.ID], Annotation, load.Annotator); err != nil {
					return err
				}
			}
			if err := tx.Log("assign notes", Detail{"annotator": load.Annotator, "notes": notes, "seed": options.Seed}); err != nil {
				return err
			}
		}
		return nil
	})
	return dealt, waiting, err
}

func (q session) allCleared(names []string) (bool, error) {
	users, err := q.users()
	if err != nil {
		return false, err
	}
	cleared := true
	for _, name := range names {
		i := slices.IndexFunc(users, func(u User) bool { return u.Name == name && u.Annotates() })
		if i < 0 {
			return false, Invalidf("%q is not an annotator or lead of this study", name)
		}
		cleared = cleared && users[i].SeesIdentifiers()
	}
	return cleared, nil
}

// Annotates reports whether notes can be assigned to the person.
func (u User) Annotates() bool { return !u.Disabled && (u.Role == Annotator || u.Role == Lead) }

// Reassign gives to another person the notes that somebody has not finished, apart from those
// that the other has too or may not see. What the first had begun stays theirs.
func (s *Store) Reassign(ctx context.Context, who, from, to string) (moved int, err error) {
	err = s.Update(ctx, who, func(tx *Tx) error {
		cleared, err := tx.allCleared([]string{to})
		if err != nil {
			return err
		}
		layers, err := all(tx.session, layerFields, layerQuery+`WHERE kind = $1 AND owner = $2 AND chosen AND NOT finished AND (deidentified OR $4)
			AND note NOT IN (SELECT note FROM layers WHERE kind = $1 AND owner = $3) ORDER BY position DESC`, Annotation, UserName(from), to, cleared)
		if err != nil {
			return err
		}
		for _, layer := range layers {
			if _, err := tx.addLayer(layer.Note, Annotation, to); err != nil {
				return err
			}
			if err := tx.exec(`DELETE FROM layers WHERE number = $1 AND touched = 0`, layer.Number); err != nil {
				return err
			}
		}
		moved = len(layers)
		return tx.Log("reassign notes", Detail{"from": from, "to": to, "notes": moved})
	})
	return moved, err
}

// Assignments returns a person's own notes in their own order, less those that they may not see.
func (s *Store) Assignments(ctx context.Context, user User) ([]Layer, error) {
	layers, err := all(s.read(ctx), layerFields, layerQuery+`WHERE kind = $1 AND owner = $2 AND chosen ORDER BY position`, Annotation, user.Name)
	return slices.DeleteFunc(layers, func(l Layer) bool { return !l.readableBy(user) }), err
}

// Resume returns the unfinished layer that was touched last, or else the first. It is nil if all are finished.
func Resume(layers []Layer) (next *Layer) {
	for i, layer := range layers {
		if !layer.Finished && (next == nil || layer.Touched.After(next.Touched)) {
			next = &layers[i]
		}
	}
	return next
}

// Progress is how far one annotator has come.
type Progress struct {
	Annotator                             string
	Notes, Finished, Words, FinishedWords int64
	Active                                time.Time
}

// Progress lists everybody who has notes.
func (s *Store) Progress(ctx context.Context) ([]Progress, error) {
	return all(s.read(ctx), func(p *Progress) []any {
		return []any{&p.Annotator, &p.Notes, &p.Finished, &p.Words, &p.FinishedWords, asTime{&p.Active}}
	}, `SELECT owner, count(*), count(*) FILTER (WHERE finished), CAST(sum(words) AS BIGINT),
		CAST(COALESCE(sum(words) FILTER (WHERE finished), 0) AS BIGINT), max(touched)
		FROM layers JOIN notes ON notes.number = note WHERE kind = $1 AND chosen GROUP BY owner ORDER BY owner`, Annotation)
}
