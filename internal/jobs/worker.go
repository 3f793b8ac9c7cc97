package jobs

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/rivertype"

	"casebook"
	"casebook/internal/project"
)

// stepArgs are all that the queue itself stores.
type stepArgs struct {
	Job  int64 `json:"job"`
	Step int64 `json:"step"`
}

func (stepArgs) Kind() string { return "step" }

// step is one try at a part of a job.
type step struct {
	project.Job
	notes []int64
	// hundredths is the progress of a job that is one step.
	hundredths atomic.Int64
	setAside   []error
	writes     []func(*project.Tx) error
}

// write adds to what commits when the step completes.
func (s *step) write(write func(*project.Tx) error) { s.writes = append(s.writes, write) }

// failed sets a note aside if err concerns only that one, and otherwise returns err.
func (s *step) failed(err error) error {
	if _, ofNote := errors.AsType[*casebook.NoteError](err); ofNote {
		s.setAside = append(s.setAside, err)
		return nil
	}
	return err
}

type worker struct {
	river.WorkerDefaults[stepArgs]
	queue *Queue
}

func (*worker) Timeout(entry *river.Job[stepArgs]) time.Duration {
	if entry.Queue == wholeQueue {
		return wholeTimeout
	}
	return chunkTimeout
}

// NextRetry stays below River's five-second round of scheduling, which would add its own delay.
func (*worker) NextRetry(entry *river.Job[stepArgs]) time.Time {
	return time.Now().Add(min(250*time.Millisecond<<min(entry.Attempt, 6), 4*time.Second))
}

func (w *worker) Work(ctx context.Context, entry *river.Job[stepArgs]) error {
	q, ticket := w.queue, project.Step{Job: entry.Args.Job, Number: entry.Args.Step, Ticket: entry.ID}
	var claimed project.Claimed
	err := q.store.Update(ctx, "", func(tx *project.Tx) (err error) {
		claimed, err = tx.Claim(ticket)
		return err
	})
	if err != nil {
		return unlessUnwanted(err)
	}
	if claimed.Tries > maxTries {
		return q.giveUp(ctx, ticket, errors.New("its worker stopped on every try, perhaps for lack of memory"))
	}
	err = q.try(ctx, entry, ticket, claimed.Notes)
	_, hopeless := errors.AsType[project.Invalid](err)
	switch {
	case err == nil || errors.Is(err, errUnwanted):
		return nil
	case errors.Is(ctx.Err(), context.Canceled):
		return errors.Join(err, q.store.Update(context.WithoutCancel(ctx), "", func(tx *project.Tx) error { return tx.Unclaim(ticket) }))
	case hopeless || claimed.Tries == maxTries:
		return q.giveUp(ctx, ticket, err)
	}
	return err
}

// errUnwanted ends a try whose job was cancelled, or whose step went to another worker.
var errUnwanted = errors.New("the step is no longer wanted")

func unlessUnwanted(err error) error {
	if errors.Is(err, project.ErrNotFound) {
		return nil
	}
	return err
}

func (q *Queue) giveUp(ctx context.Context, ticket project.Step, cause error) error {
	return unlessUnwanted(q.store.Update(context.WithoutCancel(ctx), "(worker)", func(tx *project.Tx) error {
		if err := tx.Beat(ticket, 0); err != nil {
			return err
		}
		return tx.StopJob(ticket.Job, project.Failed, cause.Error())
	}))
}

func (q *Queue) try(ctx context.Context, entry *river.Job[stepArgs], ticket project.Step, notes []int64) (err error) {
	s := &step{notes: notes}
	if s.Job, err = q.store.Job(ctx, ticket.Job); err != nil {
		return err
	}
	kind, known := q.kinds[s.Kind]
	if !known {
		return fmt.Errorf("this worker does not know jobs of the kind %q; upgrade it", s.Kind)
	}
	working, cancel := context.WithCancelCause(ctx)
	var beating sync.WaitGroup
	defer beating.Wait()
	defer cancel(nil)
	beating.Go(func() {
		every(working, min(time.Second, q.options.Lease/4), func() {
			err := q.store.Update(working, "", func(tx *project.Tx) error { return tx.Beat(ticket, s.hundredths.Load()) })
			if errors.Is(err, project.ErrNotFound) {
				cancel(errUnwanted)
			}
		})
	})
	if err := kind.work(working, s); err != nil {
		if errors.Is(context.Cause(working), errUnwanted) {
			return errUnwanted
		}
		return err
	}
	return q.store.Update(ctx, s.Who, func(tx *project.Tx) error {
		err := tx.CompleteStep(ticket)
		if errors.Is(err, project.ErrNotFound) {
			return errUnwanted
		}
		for i := 0; err == nil && i < len(s.writes); i++ {
			err = s.writes[i](tx)
		}
		if err == nil {
			err = tx.CountStep(ticket, len(notes), s.setAside)
		}
		if err == nil {
			_, err = river.JobCompleteTx[riverdriver.Driver[*sql.Tx]](context.WithoutCancel(ctx), tx.SQL, entry)
		}
		return err
	})
}

// reviveAbandoned queues again the steps whose workers have died. River alone cannot tell those
// from slow ones, and would wait out the time limit of a training run.
func (q *Queue) reviveAbandoned(ctx context.Context) error {
	running, err := q.river.JobList(ctx, river.NewJobListParams().States(rivertype.JobStateRunning).First(10_000))
	if err != nil {
		return err
	}
	since := q.store.Now().Add(-q.options.Lease)
	for _, entry := range running.Jobs {
		var args stepArgs
		if entry.AttemptedAt == nil || entry.AttemptedAt.After(since) || json.Unmarshal(entry.EncodedArgs, &args) != nil {
			continue
		}
		err := q.store.Update(ctx, "", func(tx *project.Tx) error {
			ticket := project.Step{Job: args.Job, Number: args.Step, Ticket: entry.ID}
			if err := tx.Abandon(ticket, since); err != nil {
				return err
			}
			return q.enqueue(ctx, tx, ticket, entry.Queue)
		})
		if unlessUnwanted(err) != nil {
			return err
		}
	}
	return nil
}
