package project

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"casebook"
	"casebook/agree"
	"casebook/internal/parallel"
)

// MaxNote is the size in bytes of the largest note that a project takes.
const MaxNote = 8 << 20

// ImportOptions steer [Store.Import].
type ImportOptions struct {
	// Deidentified records somebody's word that the notes hold no identifiers, so that any annotator may see them.
	Deidentified bool
	// Failed is told of each note that is left out. It must be set.
	Failed func(error)
	// Progress, if set, is told of every few notes that were stored.
	Progress func(notes int)
}

// Imported counts what an import did.
type Imported struct {
	Added int `json:"added"`
	// Known notes were already stored, so that an import can be repeated.
	Known int `json:"known"`
	// Annotated notes brought annotations, and are chosen.
	Annotated int `json:"annotated"`
}

type incoming struct {
	doc   *casebook.Document
	words string
	works []agree.Work
}

// Import stores notes in short transactions, so that others can save in between. The work of
// named annotators becomes theirs, suggestions stay suggestions, and other spans become gold.
func (s *Store) Import(ctx context.Context, who string, docs iter.Seq2[*casebook.Document, error], options ImportOptions) (Imported, error) {
	const batchNotes, batchBytes = 100, 256 << 10
	var total Imported
	var batch []incoming
	size := 0
	flush := func() error {
		if len(batch) == 0 {
			return nil
		}
		counted := total
		err := s.Update(ctx, who, func(tx *Tx) error { return tx.importBatch(batch, options, &counted) })
		if err == nil {
			total = counted
			if options.Progress != nil {
				options.Progress(len(batch))
			}
		}
		batch, size = nil, 0
		return err
	}
	for note, err := range parallel.Map(docs, prepare) {
		if _, ofNote := errors.AsType[*casebook.NoteError](err); ofNote {
			options.Failed(err)
			continue
		} else if err != nil {
			stored := flush()
			return total, errors.Join(Invalid{err}, stored)
		}
		if batch, size = append(batch, note), size+len(note.doc.Text); len(batch) == batchNotes || size > batchBytes {
			if err := flush(); err != nil {
				return total, err
			}
		}
	}
	err := flush()
	return total, err
}

func prepare(doc *casebook.Document) (incoming, error) {
	if len(doc.Text) > MaxNote {
		return incoming{}, &casebook.NoteError{ID: doc.ID, Err: fmt.Errorf("it is larger than %d MB; split it", MaxNote>>20)}
	}
	note := incoming{doc: doc, words: indexedWords(doc.ID, doc.Meta[casebook.MetaPatient], doc.Text)}
	if len(doc.Spans) == 0 && len(doc.Annotators) == 0 {
		return note, nil
	}
	panels, err := agree.Panels([]*casebook.Document{doc})
	if err != nil {
		return note, &casebook.NoteError{ID: doc.ID, Err: err}
	}
	if len(panels[0].Works) > 1 || len(doc.Annotators) == 1 && doc.Annotators[0] != agree.ByConsensus && doc.Annotators[0] != ByGold {
		note.works = panels[0].Works
	}
	return note, nil
}

func (tx *Tx) importBatch(batch []incoming, options ImportOptions, total *Imported) error {
	var added []int64
	var words []string
	var schema Schema
	for _, note := range batch {
		number, err := tx.addNote(note.doc, Note{Deidentified: options.Deidentified})
		if _, ofNote := errors.AsType[*casebook.NoteError](err); ofNote {
			options.Failed(err)
			continue
		} else if errors.Is(err, errKnown) {
			total.Known++
		} else if err != nil {
			return err
		} else {
			added, words = append(added, number), append(words, note.words)
			total.Added++
		}
		if len(note.doc.Spans) == 0 && len(note.doc.Annotators) == 0 {
			continue
		}
		annotated, err := tx.importMarks(number, note, options.Failed)
		if err != nil {
			return err
		}
		if annotated {
			total.Annotated++
		}
		for _, span := range note.doc.Spans {
			schema.Offer(span.Label)
		}
		for _, relation := range note.doc.Relations {
			schema.Relations = append(schema.Relations, relation.Label)
		}
	}
	// Between other statements, SQLite would write its index out after every note.
	for i, number := range added {
		if err := tx.exec(tx.store.indexWords, number, words[i]); err != nil {
			return err
		}
	}
	if err := tx.widenSchema(schema); err != nil || len(added) == 0 {
		return err
	}
	return tx.Log("upload notes", Detail{"notes": added, "deidentified": options.Deidentified})
}

// importMarks stores a document's annotations, and reports whether any are people's. It replaces nobody's work.
func (tx *Tx) importMarks(number int64, note incoming, failed func(error)) (annotated bool, err error) {
	doc := note.doc
	add := func(kind Kind, owner string, marks Marks) error {
		layer, err := tx.addLayer(number, kind, owner)
		if errors.Is(err, ErrNotFound) {
			stored, err := one(tx.session, decoded[Marks], `SELECT marks FROM bases JOIN layers ON number = layer WHERE note = $1 AND kind = $2 AND owner = $3`, number, kind, owner)
			if optional(err) == nil && (err != nil || !same(stored, marks)) {
				failed(&casebook.NoteError{ID: doc.ID, Err: fmt.Errorf("the project already has this note's %s %s, which was kept", kind, owner)})
			}
			return optional(err)
		}
		if err == nil {
			err = tx.setBase(layer, marks)
		}
		if annotated = true; err == nil {
			err = tx.exec(`UPDATE layers SET finished = TRUE WHERE number = $1`, layer)
		}
		if err == nil {
			err = tx.exec(`UPDATE notes SET chosen = TRUE WHERE number = $1`, number)
		}
		if err == nil {
			err = tx.log("upload "+string(kind), number, 0, Detail{"owner": owner})
		}
		return err
	}
	for _, work := range note.works {
		if err := add(Annotation, UserName(work.Annotator), marksOf(doc.Text, slices.Concat(work.Spans, work.Declined), work.Relations)); err != nil {
			return false, err
		}
	}
	decided := slices.ContainsFunc(doc.Spans, func(s casebook.Span) bool { return s.Status != casebook.Suggested })
	switch {
	case len(note.works) > 0:
	case decided || len(doc.Annotators) > 0:
		err = add(Gold, "", marksOf(doc.Text, doc.Spans, doc.Relations))
	default:
		err = tx.Suggest(number, SuggestionsOf(doc))
	}
	return annotated, err
}

// widenSchema adds the labels of imported annotations.
func (tx *Tx) widenSchema(more Schema) error {
	if len(more.Labels) == 0 {
		return nil
	}
	widen := func(settings *Settings) error {
		settings.Schema.Offer(more.Names()...)
		for _, name := range more.Relations {
			if !slices.Contains(settings.Schema.Relations, name) {
				settings.Schema.Relations = append(settings.Schema.Relations, name)
			}
		}
		return nil
	}
	settings, err := tx.settings()
	if err != nil {
		return err
	}
	size := func() int { return len(settings.Schema.Labels) + len(settings.Schema.Relations) }
	before := size()
	if err := widen(&settings); err != nil || size() == before {
		return err
	}
	return tx.changeSettings(widen)
}
