package jobs

import (
	"context"
	"errors"

	"casebook/internal/project"
	"casebook/sample"
)

// SampleReport is the name under which the last sample's report is kept.
const SampleReport = "sample"

func (q *Queue) planSample(_ context.Context, job *project.Job) ([][]int64, error) {
	_, err := newSampler(job.Settings)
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
