// Package jobs does a project's long work on a River queue. A job is cut into short steps that
// name notes by number. A step's results commit together with its completion, so they are written
// once however often it is tried, and any number of processes can work on one project.
package jobs

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"casebook/encoder"
	"casebook/internal/project"
	"casebook/llm"
)

// The queues that every worker serves. Work that cannot be cut up has its own, so that it never holds up the rest.
const (
	chunkQueue = "chunks"
	wholeQueue = "whole"
)

// queueFor names the queue of the work that needs a model, which only the workers that offer it serve.
func queueFor(use, model string) string {
	sum := sha256.Sum256([]byte(model))
	return fmt.Sprintf("%s-%x", use, sum[:8])
}

// Options configure a [Queue]. The zero value suits a server.
type Options struct {
	// Workers is how many steps run at once; zero is one for each core, and less is none.
	Workers int
	// Lease is how long a worker may show no sign of life before another takes its step; zero is 20 seconds.
	Lease time.Duration
	// LLM, if set, is a connected client with which this process fills forms. Jobs know only its model's name.
	LLM *llm.Client
	// Remote says that the client may send text to another machine.
	Remote bool
	// Impatient fails a job whose language model's server is down, where otherwise the worker waits for it.
	Impatient bool
	// Encoder, if set, is what this process fine-tunes. It keeps its checkpoints in the folder Checkpoints.
	Encoder     *encoder.Model
	Checkpoints string
	Logger      *slog.Logger
}

// Queue starts, watches and, once [Queue.Start] is called, works on jobs.
type Queue struct {
	*Library
	store   *project.Store
	river   *river.Client[*sql.Tx]
	options Options
	kinds   map[string]kind
	crew
}

// kind is one sort of job.
type kind struct {
	// plan checks a job, may complete its settings and choose its queue, and returns the notes of each step. Nil is one step for the whole job.
	plan func(context.Context, *project.Job) ([][]int64, error)
	work func(context.Context, *step) error
	// discard, if set, records in place of results that a note or patient could not be done.
	discard func(ctx context.Context, s *step, notes []project.Note, cause error) error
}

// The kinds of job.
const (
	Sample = "sample"
	// Identify marks identifiers for a person to check, and Deidentify replaces them unchecked.
	Identify    = "identify"
	Deidentify  = "deid"
	Preannotate = "preannotate"
	Tag         = "tag"
	Train       = "train"
	Build       = "build"
	Fill        = "fill"
)

// IsWhole reports whether a kind of job is one step, whose progress counts hundredths and not notes.
func IsWhole(kind string) bool { return kind == Sample || kind == Train || kind == Build }

// New returns a queue that is not working yet.
func New(store *project.Store, options Options) (*Queue, error) {
	options.Workers = max(cmp.Or(options.Workers, runtime.GOMAXPROCS(0)), 0)
	options.Lease = cmp.Or(options.Lease, 20*time.Second)
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	q := &Queue{Library: NewLibrary(store), store: store, options: options}
	q.kinds = map[string]kind{
		Sample:      {plan: q.planSample, work: q.sample},
		Identify:    {plan: q.planIdentify, work: q.identify},
		Deidentify:  {q.planDeidentify, q.deidentify, discardFrom(project.DeidentifiedSet)},
		Preannotate: {plan: q.planPreannotate, work: q.preannotate},
		Tag:         {q.planTag, q.tag, discardFrom(project.TaggedSet)},
		Train:       {plan: q.planTraining, work: q.train},
		Build:       {plan: q.planLearning, work: q.build},
		Fill:        {q.planFill, q.fill, q.discardFilled},
	}
	q.prepareCrew()
	var err error
	q.river, err = river.NewClient(store.Queue(), &river.Config{MaxAttempts: riverAttempts, Logger: slog.New(slog.DiscardHandler)})
	return q, err
}

// Add starts a job and returns its number.
func (q *Queue) Add(ctx context.Context, who, kindName string, settings project.JobSettings) (number int64, err error) {
	kind, known := q.kinds[kindName]
	if !known {
		return 0, project.Invalidf("unknown kind of job %q", kindName)
	}
	if kindName != Fill {
		settings.Form, settings.By = 0, ""
	}
	job := project.Job{Kind: kindName, Settings: settings, Who: who}
	steps, err := kind.plan(ctx, &job)
	if err != nil {
		return 0, err
	}
	err = q.store.Update(ctx, who, func(tx *project.Tx) error {
		number, err = q.add(ctx, tx, job, steps)
		return err
	})
	return number, err
}

func (q *Queue) add(ctx context.Context, tx *project.Tx, job project.Job, steps [][]int64) (_ int64, err error) {
	queue := chunkQueue
	if job.Total = int64(len(slices.Concat(steps...))); steps == nil {
		steps, job.Total, queue = [][]int64{nil}, 100, wholeQueue
	}
	job.Queue = cmp.Or(job.Queue, queue)
	if job.Number, err = tx.AddJob(job, steps); err == nil && job.Kind == Fill {
		err = tx.SetUnit(job.Settings.Form, job.Settings.By)
	}
	if err != nil {
		return 0, err
	}
	return job.Number, q.enqueueOpen(ctx, tx, job)
}

func (q *Queue) enqueueOpen(ctx context.Context, tx *project.Tx, job project.Job) error {
	steps, err := tx.OpenSteps(job.Number)
	if err != nil {
		return err
	}
	return q.enqueue(ctx, tx, job.Queue, inTurn, steps...)
}

// River's priorities. A step that is tried again does not wait for the rest of its job.
const atOnce, inTurn = 1, 2

// enqueue gives steps new tickets.
func (q *Queue) enqueue(ctx context.Context, tx *project.Tx, queue string, priority int, steps ...project.Step) error {
	for batch := range slices.Chunk(steps, 500) {
		entries := make([]river.InsertManyParams, len(batch))
		for i, step := range batch {
			entries[i] = river.InsertManyParams{Args: stepArgs{step.Job, step.Number}, InsertOpts: &river.InsertOpts{Queue: queue, Priority: priority}}
		}
		inserted, err := q.river.InsertManyTx(context.WithoutCancel(ctx), tx.SQL, entries)
		for i := 0; err == nil && i < len(inserted); i++ {
			var args stepArgs
			if err = json.Unmarshal(inserted[i].Job.EncodedArgs, &args); err == nil {
				err = tx.GiveTicket(args.ticket(inserted[i].Job.ID))
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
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
		return q.enqueueOpen(ctx, tx, job)
	})
}

// Retry starts a job like an earlier one, over the notes that it set aside.
func (q *Queue) Retry(ctx context.Context, who string, number int64) (int64, error) {
	job, err := q.store.Job(ctx, number)
	if err != nil {
		return 0, err
	} else if job.SetAside == 0 || IsWhole(job.Kind) {
		return 0, project.Invalidf("job %d has set no notes aside that could be done by themselves", number)
	}
	job.Settings.Retry = number
	return q.Add(ctx, who, job.Kind, job.Settings)
}

// Wait returns when a job has ended, with an error unless it is done.
func (q *Queue) Wait(ctx context.Context, number int64) (project.Job, error) {
	return q.Watch(ctx, number, func(project.Job) error { return nil })
}

// Watch is [Queue.Wait], and shows the job to see a few times a second while it runs. It outlasts an outage of the database.
func (q *Queue) Watch(ctx context.Context, number int64, see func(project.Job) error) (job project.Job, err error) {
	for pause := 10 * time.Millisecond; ; pause = min(pause*5/4, 250*time.Millisecond) {
		err = q.outlasting(ctx, func() error {
			now, err := q.store.Job(ctx, number)
			if err != nil {
				return err
			} else if job = now; job.State != project.Running {
				return nil
			}
			return see(job)
		})
		switch {
		case err != nil || job.State == project.Done:
			return job, err
		case job.State == project.Cancelled:
			return job, fmt.Errorf("%s job %d was cancelled", job.Kind, number)
		case job.State == project.Failed:
			return job, fmt.Errorf("%s job %d failed: %s", job.Kind, number, job.Failure)
		case !sleep(ctx, pause):
			return job, ctx.Err()
		}
	}
}
