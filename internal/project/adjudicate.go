package project

import (
	"context"
	"fmt"
	"slices"

	"casebook"
	"casebook/agree"
)

// Opinion is one annotator's finished work on a note.
type Opinion struct {
	Annotator string `json:"annotator"`
	Marks
}

func (q session) finishedLayers(note int64, kind Kind) ([]Layer, error) {
	return all(q, layerFields, layerQuery+`WHERE note = $1 AND kind = $2 AND finished ORDER BY owner`, note, kind)
}

func (q session) opinions(note int64) ([]Opinion, error) {
	layers, err := q.finishedLayers(note, Annotation)
	if err != nil {
		return nil, err
	}
	opinions := make([]Opinion, len(layers))
	for i, layer := range layers {
		marks, err := q.marks(layer.Number)
		if err != nil {
			return nil, err
		}
		opinions[i] = Opinion{layer.Owner, marks.standing()}
	}
	return opinions, nil
}

// Case is a note that somebody has finished, and how far its adjudication is.
type Case struct {
	Note               int64
	NoteID             string
	Words              int
	Assigned, Finished int
	Begun, Settled     bool
}

// Ready reports whether all of the note's annotators have finished, and the lead has not.
func (c Case) Ready() bool { return c.Finished == c.Assigned && !c.Settled }

// Cases lists the notes to adjudicate.
func (s *Store) Cases(ctx context.Context) ([]Case, error) {
	return all(s.read(ctx), func(c *Case) []any {
		return []any{&c.Note, &c.NoteID, &c.Words, &c.Assigned, &c.Finished, &c.Begun, &c.Settled}
	}, `SELECT notes.number, notes.id, words, count(*) FILTER (WHERE kind = $1), count(*) FILTER (WHERE kind = $1 AND finished),
		count(*) FILTER (WHERE kind = $2 AND version > 0) > 0, count(*) FILTER (WHERE kind = $2 AND finished) > 0
		FROM layers JOIN notes ON notes.number = note WHERE chosen AND kind IN ($1, $2)
		GROUP BY notes.number, notes.id, words HAVING count(*) FILTER (WHERE finished) > 0 ORDER BY notes.number`, Annotation, Gold)
}

// Adjudicate returns the number of a note's gold layer. Until that is finished, its base follows
// the annotators: what all of them marked alike is accepted, and all else is a suggestion.
func (s *Store) Adjudicate(ctx context.Context, user User, note int64) (number int64, err error) {
	err = s.Update(ctx, user.Name, func(tx *Tx) error {
		if settled, err := tx.finishedLayers(note, Gold); err != nil {
			return err
		} else if len(settled) > 0 {
			number = settled[0].Number
			return nil
		}
		opinions, err := tx.opinions(note)
		if err != nil {
			return err
		}
		if len(opinions) == 0 {
			return Invalidf("nobody has finished this note yet")
		}
		if _, err := tx.addLayer(note, Gold, ""); optional(err) != nil {
			return err
		}
		if number, err = tx.number(`SELECT number FROM layers WHERE note = $1 AND kind = $2`, note, Gold); err != nil {
			return err
		}
		layer, err := tx.lockLayer(user, number)
		if err != nil || layer.Finished {
			return err
		}
		before, err := tx.base(number)
		after := pooled(opinions)
		if err != nil || same(before, after) {
			return err
		}
		// A tab that shows the earlier base must not finish the note.
		if err := tx.exec(`UPDATE layers SET version = version + 1 WHERE number = $1 AND EXISTS (SELECT 1 FROM bases WHERE layer = $1)`, number); err != nil {
			return err
		}
		return tx.setBase(number, after)
	})
	return number, err
}

// pooled has each different mark once, with its supporters. Ids come from
// content, so that decisions stay with their marks when more opinions arrive.
func pooled(opinions []Opinion) Marks {
	var entries []Entry
	supporters := map[string][]string{}
	vote := func(annotator, content string, mark Mark) string {
		id := "g" + digest(content)[:16]
		if len(supporters[id]) == 0 {
			entries = append(entries, Entry{ID: id, Value: mark})
		}
		if !slices.Contains(supporters[id], annotator) {
			supporters[id] = append(supporters[id], annotator)
		}
		return id
	}
	for _, opinion := range opinions {
		ids := map[string]string{}
		for _, span := range opinion.Spans {
			mark := Mark{Span: &span}
			ids[span.ID] = vote(opinion.Annotator, fmt.Sprintf("%s %q %q", mark.gist(), span.Attrs, span.Concept), mark)
		}
		for _, relation := range opinion.Relations {
			relation.From, relation.To = ids[relation.From], ids[relation.To]
			mark := Mark{Relation: &relation}
			vote(opinion.Annotator, mark.gist(), mark)
		}
	}
	for _, entry := range entries {
		ext := casebook.Ext{agree.ExtSupporters: supporters[entry.ID]}
		if span := entry.Value.Span; span != nil {
			span.ID, span.Confidence, span.Ext = entry.ID, 0, ext
		} else {
			entry.Value.Relation.ID, entry.Value.Relation.Ext = entry.ID, ext
		}
		provenance := entry.Value.provenance()
		if *provenance = (casebook.Provenance{By: agree.ByConsensus}); len(supporters[entry.ID]) < len(opinions) {
			provenance.Status = casebook.Suggested
		}
	}
	return marksIn(entries)
}
