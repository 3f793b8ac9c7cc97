package jobs

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"casebook"
	"casebook/deid"
	"casebook/internal/parallel"
	"casebook/internal/project"
	"casebook/sample"
)

// A step ends after this many notes or words, so that its commit never keeps an annotator waiting.
const stepNotes, stepWords = 100, 30_000

// cut divides notes into steps. With byPatient, a patient's notes stay together.
func cut(notes []project.Note, byPatient bool) [][]int64 {
	if byPatient {
		slices.SortStableFunc(notes, func(a, b project.Note) int { return cmp.Compare(a.Patient, b.Patient) })
	}
	var steps [][]int64
	words := 0
	for i, note := range notes {
		tied := byPatient && i > 0 && note.Patient != "" && note.Patient == notes[i-1].Patient
		if i == 0 || !tied && (len(steps[len(steps)-1]) >= stepNotes || words >= stepWords) {
			steps, words = append(steps, nil), 0
		}
		steps[len(steps)-1], words = append(steps[len(steps)-1], note.Number), words+note.Words
	}
	return steps
}

func (q *Queue) planNotes(ctx context.Context, scope project.Scope, byPatient bool, ifNone string) ([][]int64, error) {
	notes, err := q.store.Notes(ctx, scope)
	if err == nil && len(notes) == 0 {
		err = project.Invalidf("%s", ifNone)
	}
	return cut(notes, byPatient), err
}

func numbersByID(texts []project.Text) map[string]int64 {
	numbers := make(map[string]int64, len(texts))
	for _, t := range texts {
		numbers[t.ID] = t.Number
	}
	return numbers
}

// SampleReport is the name under which the last sample's report is kept.
const SampleReport = "sample"

func (q *Queue) planSample(_ context.Context, settings *project.JobSettings) ([][]int64, error) {
	_, err := newSampler(*settings)
	return nil, err
}

func newSampler(settings project.JobSettings) (*sample.Sampler, error) {
	return invalid(sample.New(sample.Options{Words: settings.Words, PerPatient: settings.PerPatient, Seed: settings.Seed}))
}

func (q *Queue) sample(ctx context.Context, s *step) error {
	sampler, errSampler := newSampler(s.Settings)
	counts, errCounts := q.store.Counts(ctx)
	if err := errors.Join(errSampler, errCounts); err != nil {
		return err
	}
	numbers := map[string]int64{}
	for t, err := range q.store.EachText(ctx, project.Unchosen) {
		if err != nil {
			return err
		}
		sampler.Add(t.Doc)
		numbers[t.ID] = t.Number
		s.hundredths.Store(int64(len(numbers)) * 99 / max(counts.Notes, int64(len(numbers))))
	}
	if len(numbers) == 0 {
		return project.Invalidf("there are no notes left to choose from; upload some first")
	}
	docs, report, err := sampler.Draw()
	if err != nil {
		return project.Invalidf("%w", err)
	}
	chosen := make([]int64, len(docs))
	for i, doc := range docs {
		chosen[i] = numbers[doc.ID]
	}
	s.write(func(tx *project.Tx) error { return errors.Join(tx.Choose(chosen), tx.Keep(SampleReport, report)) })
	return nil
}

// planIdentify gives a step all notes of its patients, since a name that is plain in one may be obscure in another.
func (q *Queue) planIdentify(ctx context.Context, _ *project.JobSettings) ([][]int64, error) {
	return q.planNotes(ctx, project.WithIdentifiable, true, "no chosen note needs de-identifying; choose some first")
}

func (q *Queue) identify(ctx context.Context, s *step) error {
	texts, errTexts := q.store.Texts(ctx, s.notes)
	analyzer, errAnalyzer := q.Analyzer(ctx)
	if err := errors.Join(errTexts, errAnalyzer); err != nil {
		return err
	}
	marker, err := deid.New(deid.Options{Mode: deid.Mark, Analyzer: analyzer})
	if err != nil {
		return err
	}
	numbers := numbersByID(slices.DeleteFunc(slices.Clone(texts), func(t project.Text) bool { return !t.Chosen || t.Deidentified }))
	for doc, err := range marker.Run(parallel.Values(project.Documents(texts))) {
		if err != nil {
			if err := s.failed(err); err != nil {
				return err
			}
		} else if number := numbers[doc.ID]; number != 0 {
			found := project.SuggestionsOf(doc)
			s.write(func(tx *project.Tx) error { return tx.MarkIdentifiers(number, found) })
		}
	}
	return nil
}

func (q *Queue) planPreannotate(ctx context.Context, settings *project.JobSettings) ([][]int64, error) {
	if _, err := q.Annotator(ctx, settings.Model); err != nil {
		return nil, err
	}
	if settings.All {
		return q.planNotes(ctx, project.Uploaded, false, "there are no notes; upload some first")
	}
	return q.planNotes(ctx, project.Chosen, false, "no notes are chosen; choose some first")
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
	if err != nil {
		return err
	}
	labels := settings.Schema.Names()
	for _, t := range texts {
		if slices.Contains(seen, t.Number) {
			continue
		}
		doc, err := annotator.Annotate(t.Doc)
		if err != nil {
			s.setAside = append(s.setAside, asNoteError(t.ID, err))
			continue
		}
		doc.Spans = slices.DeleteFunc(doc.Spans, func(span casebook.Span) bool { return !slices.Contains(labels, span.Label) })
		doc.Relations = slices.DeleteFunc(doc.Relations, func(r casebook.Relation) bool { return !slices.Contains(settings.Schema.Relations, r.Label) })
		marks := project.SuggestionsOf(doc)
		s.write(func(tx *project.Tx) error { return tx.Suggest(t.Number, marks) })
	}
	return nil
}

func asNoteError(id string, err error) error {
	if _, ofNote := errors.AsType[*casebook.NoteError](err); ofNote {
		return err
	}
	return &casebook.NoteError{ID: id, Err: err}
}
