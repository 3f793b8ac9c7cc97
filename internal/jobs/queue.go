// Package jobs does a project's long work on a River queue. A job is cut into short steps that
// name notes by number. A step's results commit together with its completion, so they are written
// once however often it is tried, and any number of processes can work on one project.
package jobs

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"casebook/internal/project"
)

// The queues. Work that cannot be cut up has its own, so that it never holds up the rest.
const (
	chunkQueue = "chunks"
	wholeQueue = "whole"
)

const (
	maxTries     = 4
	chunkTimeout = 10 * time.Minute
	wholeTimeout = 6 * time.Hour
)

// Options configure a [Queue]. The zero value suits a server.
type Options struct {
	// Workers is how many steps run at once; zero is one for each core.
	Workers int
	// Lease is how long a worker may show no sign of life before another takes its step; zero is 20 seconds.
	Lease  time.Duration
	Logger *slog.Logger
}

// Queue starts, watches and, once [Queue.Start] is called, works on jobs.
type Queue struct {
	*Library
	store   *project.Store
	river   *river.Client[*sql.Tx]
	options Options
	kinds   map[string]kind
	// watching is closed when the search for abandoned steps has ended.
	watching chan struct{}
	stop     context.CancelFunc
}

// kind is one sort of job.
type kind struct {
	// plan checks the settings, may complete them, and returns the notes of each step. Nil is one step for the whole job.
	plan func(context.Context, *project.JobSettings) ([][]int64, error)
	work func(context.Context, *step) error
}

// The kinds of job.
const (
	Sample      = "sample"
	Identify    = "identify"
	Preannotate = "preannotate"
	Train       = "train"
	Build       = "build"
	Fill        = "fill"
)

// New returns a queue that is not working yet.
func New(store *project.Store, options Options) (*Queue, error) {
	if options.Workers == 0 {
		options.Workers = runtime.GOMAXPROCS(0)
	}
	if options.Lease == 0 {
		options.Lease = 20 * time.Second
	}
	if options.Logger == nil {
		options.Logger = slog.New(slog.DiscardHandler)
	}
	q := &Queue{Library: NewLibrary(store), store: store, options: options}
	q.kinds = map[string]kind{
		Sample:      {q.planSample, q.sample},
		Identify:    {q.planIdentify, q.identify},
		Preannotate: {q.planPreannotate, q.preannotate},
		Train:       {q.planLearning, q.train},
		Build:       {q.planLearning, q.build},
		Fill:        {q.planFill, q.fill},
	}
	workers := river.NewWorkers()
	river.AddWorker(workers, &worker{queue: q})
	var err error
	q.river, err = river.NewClient(store.Queue(), &river.Config{
		Workers: workers,
		Queues:  map[string]river.QueueConfig{chunkQueue: {MaxWorkers: options.Workers}, wholeQueue: {MaxWorkers: 1}},
		// Tries are counted on the step, where those that end with a worker's death count too.
		MaxAttempts: 100,
		JobTimeout:  chunkTimeout,
		// River's rescue only tidies up: reviveAbandoned has long since queued the step again.
		RescueStuckJobsAfter: chunkTimeout + time.Minute,
		PollOnly:             true,
		FetchCooldown:        5 * time.Millisecond,
		FetchPollInterval:    200 * time.Millisecond,
		Logger:               options.Logger,
	})
	return q, err
}

// Start works on jobs in the background until [Queue.Stop].
func (q *Queue) Start(ctx context.Context) error {
	if err := q.river.Start(context.WithoutCancel(ctx)); err != nil {
		return err
	}
	ctx, q.stop = context.WithCancel(context.WithoutCancel(ctx))
	q.watching = make(chan struct{})
	go func() {
		defer close(q.watching)
		every(ctx, q.options.Lease/4, func() {
			if err := errors.Join(q.reviveAbandoned(ctx), q.retrainIfDue(ctx)); err != nil && ctx.Err() == nil {
				q.options.Logger.Error("watch jobs", "error", err)
			}
		})
	}()
	return nil
}

// Stop interrupts the steps under way, which will be done again, and waits for them.
func (q *Queue) Stop(ctx context.Context) error {
	q.stop()
	<-q.watching
	return q.river.StopAndCancel(ctx)
}

func every(ctx context.Context, interval time.Duration, do func()) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			do()
		}
	}
}

// Add starts a job and returns its number.
func (q *Queue) Add(ctx context.Context, who, kindName string, settings project.JobSettings) (number int64, err error) {
	kind, known := q.kinds[kindName]
	if !known {
		return 0, project.Invalidf("unknown kind of job %q", kindName)
	}
	steps, err := kind.plan(ctx, &settings)
	if err != nil {
		return 0, err
	}
	err = q.store.Update(ctx, who, func(tx *project.Tx) error {
		number, err = q.add(ctx, tx, kindName, settings, steps)
		return err
	})
	return number, err
}

func (q *Queue) add(ctx context.Context, tx *project.Tx, kindName string, settings project.JobSettings, steps [][]int64) (int64, error) {
	total := len(slices.Concat(steps...))
	if steps == nil {
		steps, total = [][]int64{nil}, 100
	}
	number, err := tx.AddJob(kindName, settings, steps, total)
	if err == nil && kindName == Fill {
		err = tx.SetUnit(settings.Form, settings.By)
	}
	if err != nil {
		return 0, err
	}
	return number, q.enqueueOpen(ctx, tx, number, kindName)
}

func (q *Queue) enqueueOpen(ctx context.Context, tx *project.Tx, job int64, kindName string) error {
	steps, err := tx.OpenSteps(job)
	queue := chunkQueue
	if IsWhole(kindName) {
		queue = wholeQueue
	}
	for i := 0; err == nil && i < len(steps); i++ {
		err = q.enqueue(ctx, tx, steps[i], queue)
	}
	return err
}

// IsWhole reports whether a kind of job is one step, whose progress counts hundredths and not notes.
func IsWhole(kind string) bool { return kind == Sample || kind == Train || kind == Build }

func (q *Queue) enqueue(ctx context.Context, tx *project.Tx, step project.Step, queue string) error {
	inserted, err := q.river.InsertTx(context.WithoutCancel(ctx), tx.SQL, stepArgs{step.Job, step.Number}, &river.InsertOpts{Queue: queue})
	if err != nil {
		return err
	}
	step.Ticket = inserted.Job.ID
	return tx.GiveTicket(step)
}

// Cancel stops a job. What its finished steps wrote stays, and nothing more is written.
func (q *Queue) Cancel(ctx context.Context, who string, number int64) error {
	if _, err := q.store.Job(ctx, number); err != nil {
		return err
	}
	err := q.store.Update(ctx, who, func(tx *project.Tx) error { return tx.StopJob(number, project.Cancelled, "") })
	if errors.Is(err, project.ErrNotFound) {
		return project.Invalidf("the job has already ended")
	}
	return err
}

// Resume does the steps that a cancelled or failed job has left.
func (q *Queue) Resume(ctx context.Context, who string, number int64) error {
	job, err := q.store.Job(ctx, number)
	if err != nil {
		return err
	}
	return q.store.Update(ctx, who, func(tx *project.Tx) error {
		if err := tx.RestartJob(job); err != nil {
			return err
		}
		return q.enqueueOpen(ctx, tx, number, job.Kind)
	})
}

// Wait returns when a job has ended, with an error unless it is done.
func (q *Queue) Wait(ctx context.Context, number int64) (project.Job, error) {
	for {
		job, err := q.store.Job(ctx, number)
		switch {
		case err != nil || job.State == project.Done:
			return job, err
		case job.State != project.Running:
			return job, fmt.Errorf("%s job %d %s: %s", job.Kind, number, job.State, job.Failure)
		}
		time.Sleep(25 * time.Millisecond)
	}
}
