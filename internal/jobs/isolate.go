package jobs

import (
	"context"
	"fmt"

	"casebook/internal/project"
)

// unitsIf divides the step into the notes or patients that can be done apart.
func (t *try) unitsIf(ctx context.Context, needed bool) (units [][]project.Note, err error) {
	if !needed || len(t.Notes) == 0 {
		return nil, nil
	}
	err = t.outlasting(ctx, func() error {
		notes, err := t.store.Notes(ctx, project.Numbered(t.Notes))
		units = unitsOf(notes, func(n project.Note) project.Note { return n }, byPatient(t.job))
		return err
	})
	return units, err
}

// isolate splits a step that cannot end, or returns one that sets its only note or patient aside.
func (t *try) isolate(ctx context.Context, cause fatal) (*step, error) {
	const tooMany = 10
	units, err := t.unitsIf(ctx, true)
	switch {
	case err != nil:
		return nil, err
	case len(units) == 0:
		return nil, project.Invalidf("%w", cause.error)
	case len(units) > 1:
		t.metrics.ended(t.job, "split")
		t.options.Logger.Warn("a step is split, to find the note that stops it", "job", t.ticket.Job, "step", t.ticket.Number, "cause", cause)
		return nil, t.split(ctx, units)
	case t.job.SetAside >= tooMany && t.job.SetAside >= t.job.Done:
		return nil, project.Invalidf("every note so far has failed, so the fault is hardly theirs; the last: %w", cause.error)
	}
	s, why := &step{Job: t.job, notes: t.Notes}, cause.error
	if len(units[0]) > 1 {
		why = fmt.Errorf("one of the patient's notes failed: %w", why)
	}
	for _, note := range units[0] {
		s.putAside(note, why)
	}
	if discard := t.kinds[s.Kind].discard; discard != nil {
		err = t.outlasting(ctx, func() error { return discard(ctx, s, units[0], why) })
	}
	return s, err
}

func (t *try) split(ctx context.Context, units [][]project.Note) error {
	parts := make([][]int64, len(units))
	for i, unit := range units {
		parts[i] = numbersOf(unit)
	}
	return unlessUnwanted(t.update(ctx, "", func(tx *project.Tx) error {
		steps, err := tx.SplitStep(t.ticket, parts, min(t.Crashes, 1))
		if err != nil {
			return err
		}
		return t.enqueue(ctx, tx, t.job.Queue, atOnce, steps...)
	}))
}
