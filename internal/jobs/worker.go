package jobs

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"

	"casebook/internal/parallel"
	"casebook/internal/project"
)

const (
	// maxErrors tries of a step that fail end its job.
	maxErrors = 4
	// A step that has crashed two workers is split, and a single note or patient that has crashed
	// three is set aside. Only the first of those tries shares its process with other steps.
	crashesToSplit, crashesToSetAside = 2, 3
	// wholeRoom is more steps than a process ever runs.
	wholeRoom = 1 << 20
)

// stepArgs are all that the queue itself stores.
type stepArgs struct {
	Job  int64 `json:"job"`
	Step int64 `json:"step"`
}

func (stepArgs) Kind() string { return "step" }

func (a stepArgs) ticket(entry int64) project.Step {
	return project.Step{Job: a.Job, Number: a.Step, Ticket: entry}
}

type worker struct {
	river.WorkerDefaults[stepArgs]
	queue *Queue
}

// NextRetry stays below River's five-second round of scheduling, which would add its own delay.
func (*worker) NextRetry(entry *river.Job[stepArgs]) time.Time {
	return time.Now().Add(min(250*time.Millisecond<<min(entry.Attempt, 6), 4*time.Second))
}

// try is one worker's turn at a step.
type try struct {
	*Queue
	project.Claimed
	entry  *river.Job[stepArgs]
	ticket project.Step
	job    project.Job
	// counted is set once this try stands as a crash in the database.
	counted bool
}

// errUnwanted ends a try whose job was cancelled, or whose step went to another worker.
var errUnwanted = errors.New("the step is no longer wanted")

// fatal is a way in which one of a step's notes may have kept it from ending.
type fatal struct{ error }

func unlessUnwanted(err error) error {
	if errors.Is(err, project.ErrNotFound) || errors.Is(err, errUnwanted) {
		return nil
	}
	return err
}

func (w *worker) Work(ctx context.Context, entry *river.Job[stepArgs]) error {
	t := &try{Queue: w.queue, entry: entry, ticket: entry.Args.ticket(entry.ID)}
	err := t.claim(ctx)
	if errors.Is(err, project.ErrNotFound) {
		return nil
	} else if err == nil {
		err = t.run(ctx)
	}
	_, hopeless := errors.AsType[project.Invalid](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errUnwanted):
		t.metrics.ended(t.job, "unwanted")
		if !t.counted {
			return nil
		}
		return t.update(ctx, "", func(tx *project.Tx) error { return tx.Acquit(t.ticket) })
	case ctx.Err() != nil:
		if t.counted {
			_ = t.count(ctx, t.Errors, t.Crashes) // at worst, the step has a crash to its name
		}
		return river.JobSnooze(0)
	case t.job.Number == 0:
		t.options.Logger.Error("take a step", "job", t.ticket.Job, "error", err)
		return err
	case errors.Is(err, errServerDown) && !t.options.Impatient:
		return t.waitForServer(ctx, err)
	}
	t.metrics.ended(t.job, "failed")
	t.options.Logger.Warn("a step failed", "job", t.ticket.Job, "step", t.ticket.Number, "error", err)
	if hopeless || errors.Is(err, errServerDown) || t.Errors+1 >= maxErrors {
		return t.failJob(ctx, err)
	}
	return errors.Join(err, t.count(ctx, t.Errors+1, t.Crashes))
}

func (t *try) claim(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	err := t.update(ctx, "", func(tx *project.Tx) (err error) {
		if t.Claimed, err = tx.Claim(t.ticket); err != nil || t.Crashes > 0 {
			return err
		}
		return tx.CountTries(t.ticket, t.Errors, 1)
	})
	if t.counted = err == nil && t.Crashes == 0; err != nil {
		return err
	}
	return t.outlasting(ctx, func() (err error) {
		t.job, err = t.store.Job(ctx, t.ticket.Job)
		return err
	})
}

func (t *try) count(ctx context.Context, failures, crashes int) error {
	return unlessUnwanted(t.update(ctx, "", func(tx *project.Tx) error { return tx.CountTries(t.ticket, failures, crashes) }))
}

func (t *try) failJob(ctx context.Context, cause error) error {
	return unlessUnwanted(t.update(ctx, "(worker)", func(tx *project.Tx) error {
		if err := tx.Beat(t.ticket, 0); err != nil {
			return err
		}
		return tx.StopJob(t.ticket.Job, project.Failed, cause.Error())
	}))
}

// run does the step and commits it, while it shows signs of life.
func (t *try) run(ctx context.Context) error {
	if _, known := t.kinds[t.job.Kind]; !known {
		return fmt.Errorf("the worker %s does not know jobs of the kind %q; upgrade it", t.self.Name, t.job.Kind)
	}
	t.busy.Add(1)
	defer t.busy.Add(-1)
	progress := &hundredths{}
	working, cancel := context.WithCancelCause(ctx)
	var beating sync.WaitGroup
	defer beating.Wait()
	defer cancel(nil)
	beating.Go(func() {
		every(working, t.options.Lease/20, func() {
			if errors.Is(t.store.Update(working, "", func(tx *project.Tx) error { return tx.Beat(t.ticket, progress.Load()) }), project.ErrNotFound) {
				cancel(errUnwanted)
			}
		})
	})
	started := time.Now()
	s, err := t.attempt(working, progress)
	if failure, isFatal := errors.AsType[fatal](err); isFatal {
		s, err = t.isolate(working, failure)
	}
	if err != nil && errors.Is(context.Cause(working), errUnwanted) {
		return errUnwanted
	} else if err != nil || s == nil {
		return err
	}
	if err = t.commit(ctx, s); err == nil {
		t.notes.Add(int64(len(s.notes)))
		t.metrics.done(s, time.Since(started))
	}
	return err
}

var errCrashed = fatal{errors.New("its worker stopped on every try, perhaps for lack of memory")}

// attempt does the work. A step that may have crashed a worker has the process to itself, so that a further crash is its own.
func (t *try) attempt(ctx context.Context, progress *hundredths) (s *step, err error) {
	if units, err := t.unitsIf(ctx, t.Crashes >= crashesToSplit); err != nil {
		return nil, err
	} else if len(units) > 1 || t.Crashes >= crashesToSetAside {
		return nil, errCrashed
	}
	if t.Notes != nil && !IsWhole(t.job.Kind) {
		places := int64(1)
		if t.Crashes > 0 {
			places = wholeRoom
		}
		if err := t.room.Acquire(ctx, places); err != nil {
			return nil, err
		}
		defer t.room.Release(places)
	}
	if !t.counted {
		if err := t.count(ctx, t.Errors, t.Crashes+1); err != nil {
			return nil, err
		}
		t.counted = true
	}
	err = t.outlasting(ctx, func() error {
		s = &step{Job: t.job, notes: t.Notes, hundredths: progress}
		return t.guarded(ctx, s)
	})
	return s, err
}

// guarded outlives work that panics, or that heeds neither its time limit nor the order to stop.
func (t *try) guarded(ctx context.Context, s *step) error {
	limit, grace := timeLimits(t.job)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fatal{fmt.Errorf("it took longer than %s", limit)})
	defer cancel()
	ended := make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				stack := debug.Stack()
				if passed, ok := cause.(*parallel.Panic); ok {
					cause, stack = passed.Cause, passed.Stack
				}
				what := fmt.Sprintf("a panic of the type %T", cause) // its value could quote a note
				if fault, ok := cause.(runtime.Error); ok {
					what = fault.Error()
				}
				t.options.Logger.Error("a step panicked", "job", s.Number, "cause", what, "stack", string(stack))
				ended <- fatal{errors.New("it met a fault in Casebook: " + what)}
			}
		}()
		ended <- t.kinds[s.Kind].work(ctx, s)
	}()
	select {
	case err := <-ended:
		if ctx.Err() == nil {
			return err
		}
	case <-ctx.Done():
		select {
		case <-ended:
		case <-time.After(grace):
		}
	}
	return context.Cause(ctx) // work that was interrupted may have taken that for a fault of its notes
}

// timeLimits says how long a step may take, and how long it then has to end.
func timeLimits(job project.Job) (limit, grace time.Duration) {
	const never = 365 * 24 * time.Hour
	switch {
	case job.Settings.Encoder != "":
		return never, 2 * time.Minute // it writes a checkpoint
	case job.Queue != chunkQueue: // each call to a language model has its own limit
		return never, time.Second
	case job.Settings.Model != 0:
		return 2 * time.Hour, time.Second
	}
	return 10 * time.Minute, time.Second
}

// commit keeps its results through an outage. If the first commit did succeed, the second finds the step done.
func (t *try) commit(ctx context.Context, s *step) error {
	return t.update(ctx, s.Who, func(tx *project.Tx) error {
		err := tx.CompleteStep(t.ticket)
		if errors.Is(err, project.ErrNotFound) {
			return errUnwanted
		}
		for i := 0; err == nil && i < len(s.writes); i++ {
			err = s.writes[i](tx)
		}
		if err == nil {
			if err = tx.CountStep(t.ticket, len(s.notes), s.skipped, s.setAside); errors.Is(err, project.ErrNotFound) {
				return errUnwanted
			}
		}
		if err == nil {
			_, err = river.JobCompleteTx[riverdriver.Driver[*sql.Tx]](context.WithoutCancel(ctx), tx.SQL, t.entry)
		}
		return err
	})
}
