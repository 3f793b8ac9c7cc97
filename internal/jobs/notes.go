package jobs

import (
	"context"
	"errors"
	"slices"

	"casebook"
	"casebook/deid"
	"casebook/internal/parallel"
	"casebook/internal/project"
	"casebook/ner"
)

// planIdentify gives a step all notes of its patients, since a name that is plain in one may be obscure in another.
func (q *Queue) planIdentify(ctx context.Context, job *project.Job) ([][]int64, error) {
	return q.planNotes(ctx, job, project.Identifiable, "no chosen note needs de-identifying; choose some first")
}

func (q *Queue) identify(ctx context.Context, s *step) error {
	return q.searchIdentifiers(ctx, s, deid.Mark, func(t project.Text, doc *casebook.Document) error {
		if doc != nil && t.Chosen && !t.Deidentified {
			found := project.SuggestionsOf(doc)
			s.write(func(tx *project.Tx) error { return tx.MarkIdentifiers(t.Number, found) })
		}
		return nil
	})
}

func (q *Queue) planDeidentify(ctx context.Context, job *project.Job) ([][]int64, error) {
	return q.planNotes(ctx, job, project.Uploaded, noNotes)
}

func (q *Queue) deidentify(ctx context.Context, s *step) error {
	mode := deid.Placeholders
	if s.Settings.Surrogates {
		mode = deid.Surrogates
	}
	return q.searchIdentifiers(ctx, s, mode, func(t project.Text, doc *casebook.Document) error {
		return s.output(project.DeidentifiedSet, t.Number, doc)
	})
}

// searchIdentifiers gives use each of the step's notes with its result, which is nil if it was set aside.
func (q *Queue) searchIdentifiers(ctx context.Context, s *step, mode deid.Mode, use func(project.Text, *casebook.Document) error) error {
	texts, errTexts := q.store.Texts(ctx, s.notes)
	searcher, errSearcher := q.deidentifier(ctx, mode, s.Settings.Model)
	if err := errors.Join(errTexts, errSearcher); err != nil {
		return err
	}
	// The results keep the order of the notes, but not their ids.
	var results []*casebook.Document
	failures := map[string]error{}
	for doc, err := range searcher.Run(parallel.Values(project.Documents(texts))) {
		if failure, ofNote := errors.AsType[*casebook.NoteError](err); ofNote {
			failures[failure.ID] = err
		} else if err != nil {
			return err
		} else {
			results = append(results, doc)
		}
	}
	if len(results)+len(failures) != len(texts) {
		return errors.New("de-identification did not account for every note")
	}
	for _, t := range texts {
		var doc *casebook.Document
		if err := failures[t.ID]; err != nil {
			s.putAside(t.Note, err)
		} else {
			doc, results = results[0], results[1:]
		}
		if err := use(t, doc); err != nil {
			return err
		}
	}
	return nil
}

// output stores a note's document in a set. With none, it removes what an earlier job made.
func (s *step) output(set project.Set, note int64, doc *casebook.Document) (err error) {
	var packed project.Packed
	if doc != nil {
		packed, err = project.Pack(doc)
	}
	s.write(func(tx *project.Tx) error { return tx.SaveOutput(set, note, packed) })
	return err
}

func discardFrom(set project.Set) func(context.Context, *step, []project.Note, error) error {
	return func(_ context.Context, s *step, notes []project.Note, _ error) (err error) {
		for _, note := range notes {
			err = errors.Join(err, s.output(set, note.Number, nil))
		}
		return err
	}
}

func (q *Queue) planTag(ctx context.Context, job *project.Job) ([][]int64, error) {
	if job.Settings.Model == 0 {
		return nil, project.Invalidf("tagging needs a model; train or add one first")
	}
	return q.planNotes(ctx, job, project.Uploaded, noNotes)
}

func (q *Queue) tag(ctx context.Context, s *step) error {
	texts, errTexts := q.store.Texts(ctx, s.notes)
	model, errModel := q.tagger(ctx, s.Settings.Model)
	err := errors.Join(errTexts, errModel)
	for i := 0; err == nil && ctx.Err() == nil && i < len(texts); i++ {
		var tagged *casebook.Document
		if spans, err := model.Tag(texts[i].Doc); err != nil {
			s.putAside(texts[i].Note, err)
		} else {
			tagged = ner.WithOnlySpans(texts[i].Doc, spans)
		}
		err = s.output(project.TaggedSet, texts[i].Number, tagged)
	}
	return err
}

func (q *Queue) planPreannotate(ctx context.Context, job *project.Job) ([][]int64, error) {
	if _, err := q.Annotator(ctx, 0); err != nil {
		return nil, err
	}
	if job.Settings.All {
		return q.planNotes(ctx, job, project.Uploaded, noNotes)
	}
	return q.planNotes(ctx, job, project.Chosen, "no notes are chosen; choose some first")
}

func (q *Queue) preannotate(ctx context.Context, s *step) error {
	texts, errTexts := q.store.Texts(ctx, s.notes)
	settings, errSettings := q.store.Settings(ctx)
	annotator, errAnnotator := q.Annotator(ctx, s.Settings.Model)
	if err := errors.Join(errTexts, errSettings, errAnnotator); err != nil {
		return err
	}
	// On a note that it learnt from, a model would hand one annotator's work to the next.
	seen, err := q.store.SeenBy(ctx, s.Settings.Model, s.notes)
	if s.skipped = len(seen); err != nil {
		return err
	}
	labels := settings.Schema.Names()
	for _, t := range texts {
		if ctx.Err() != nil || slices.Contains(seen, t.Number) {
			continue
		}
		doc, err := annotator.Annotate(t.Doc)
		if err != nil {
			s.putAside(t.Note, err)
			continue
		}
		doc.Spans = slices.DeleteFunc(doc.Spans, func(span casebook.Span) bool { return !slices.Contains(labels, span.Label) })
		doc.Relations = slices.DeleteFunc(doc.Relations, func(r casebook.Relation) bool { return !slices.Contains(settings.Schema.Relations, r.Label) })
		s.write(project.Suggesting(t.Number, project.SuggestionsOf(doc)))
	}
	return nil
}
