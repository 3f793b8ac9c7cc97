package jobs

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
	"golang.org/x/sync/semaphore"

	"casebook/internal/project"
)

// riverAttempts is never reached: tries are counted on the step, where those that end with a worker's death count too.
const riverAttempts = 10_000

// crew is what a [Queue] needs to work on steps.
type crew struct {
	self project.Worker
	// slots is how many steps of each queue run at once.
	slots   map[string]int
	working *river.Client[*sql.Tx]
	// room has a place for every step, and one that is suspected of crashing workers takes them all.
	room        *semaphore.Weighted
	watchers    sync.WaitGroup
	stop        context.CancelFunc
	busy, notes atomic.Int64
	// databaseDown and serverDown say what is out of reach: the project, or the language model.
	databaseDown, serverDown atomic.Bool
	metrics                  *metrics
}

func (q *Queue) prepareCrew() {
	host, _ := os.Hostname()
	// Containers can share both host name and process id.
	q.self = project.Worker{Name: fmt.Sprintf("%s/%d/%s", host, os.Getpid(), rand.Text()[:4]), Slots: q.options.Workers}
	q.slots, q.room, q.metrics = map[string]int{}, semaphore.NewWeighted(wholeRoom), newMetrics(q)
	if q.options.Workers == 0 {
		return
	}
	q.slots[chunkQueue], q.slots[wholeQueue] = q.options.Workers, 1
	if client := q.options.LLM; client != nil {
		ctx := context.Background() // it is connected, so nothing is sent
		q.self.LLM, q.self.Remote = cmp.Or(client.Model(ctx), "default"), q.options.Remote
		q.slots[llmQueue(q.self.LLM)] = client.Concurrency(ctx)
	}
	if model := q.options.Encoder; model != nil {
		q.self.Encoder = model.Name
		q.slots[encoderQueue(model.Name)] = 1
	}
}

// Self is how this process appears among the project's workers.
func (q *Queue) Self() project.Worker { return q.self }

// Serves reports whether this process has what a job needs.
func (q *Queue) Serves(job project.Job) bool { return q.slots[job.Queue] > 0 }

// Start works on jobs in the background until [Queue.Stop].
func (q *Queue) Start(ctx context.Context) error { return q.start(ctx, q.slots, true) }

// StartFor is [Queue.Start] for just the queue of one job, which it must serve.
func (q *Queue) StartFor(ctx context.Context, job project.Job) error {
	return q.start(ctx, map[string]int{job.Queue: q.slots[job.Queue]}, false)
}

func (q *Queue) start(ctx context.Context, slots map[string]int, retrain bool) error {
	q.self.Started, q.self.Queues = time.Now().UTC().Truncate(time.Second), slices.Sorted(maps.Keys(slots))
	if err := q.announce(ctx); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	if err := q.startRiver(ctx, slots); err != nil {
		return errors.Join(err, q.store.Leave(ctx, q.self.Name))
	}
	ctx, q.stop = context.WithCancel(ctx)
	q.watchers.Go(func() {
		// After an outage every step looks abandoned, until its worker has had time to say otherwise.
		var calm time.Time
		every(ctx, q.options.Lease/8, func() {
			err := q.announce(ctx)
			if err == nil && time.Now().After(calm) {
				err = q.reviveAbandoned(ctx)
			}
			if err == nil && retrain {
				err = q.retrainIfDue(ctx)
			}
			if ctx.Err() != nil {
				return
			} else if q.noteOutage(err) {
				calm = time.Now().Add(q.options.Lease)
			} else if err != nil {
				q.options.Logger.Error("watch jobs", "error", err)
			}
		})
	})
	return nil
}

func (q *Queue) startRiver(ctx context.Context, slots map[string]int) error {
	if len(slots) == 0 {
		return nil
	}
	workers, queues := river.NewWorkers(), map[string]river.QueueConfig{}
	river.AddWorker(workers, &worker{queue: q})
	for name, count := range slots {
		queues[name] = river.QueueConfig{MaxWorkers: min(count, river.QueueNumWorkersMax)}
	}
	client, err := river.NewClient(q.store.Queue(), &river.Config{
		Workers: workers, Queues: queues, MaxAttempts: riverAttempts,
		// A step keeps its own time limit, and reviveAbandoned rescues it far sooner than River could.
		JobTimeout: -1, RescueStuckJobsAfter: time.Hour,
		PollOnly: true, FetchCooldown: 5 * time.Millisecond, FetchPollInterval: 200 * time.Millisecond,
		// It would report an outage many times a second.
		Logger: slog.New(slog.DiscardHandler),
	})
	if err == nil {
		err = client.Start(ctx)
	}
	if err == nil {
		q.working = client
	}
	return err
}

// Stop hands back the steps under way, which another worker can take at once.
func (q *Queue) Stop(ctx context.Context) (err error) {
	if q.stop == nil {
		return nil
	}
	q.stop()
	q.watchers.Wait()
	if q.working != nil {
		err = q.working.StopAndCancel(ctx)
	}
	if left := q.store.Leave(ctx, q.self.Name); !project.IsOutage(left) {
		err = errors.Join(err, left)
	}
	return err
}

func (q *Queue) announce(ctx context.Context) error {
	now := q.self
	if now.Busy, now.Notes = q.busy.Load(), q.notes.Load(); q.serverDown.Load() {
		now.Trouble = errServerDown.Error()
	}
	return q.store.Announce(ctx, now, q.options.Lease)
}

// noteOutage reports whether err is an outage of the database, and logs when one begins and ends.
func (q *Queue) noteOutage(err error) bool {
	down := project.IsOutage(err)
	if down && !q.databaseDown.Swap(true) {
		q.options.Logger.Warn("the database is out of reach; waiting for it", "error", err)
	} else if err == nil && q.databaseDown.Swap(false) {
		q.options.Logger.Warn("the database is back")
	}
	return down
}

// outlasting repeats what fails for an outage of the database.
func (q *Queue) outlasting(ctx context.Context, do func() error) error {
	for pause := 100 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		if err := do(); !q.noteOutage(err) || !sleep(ctx, pause) {
			return err
		}
	}
}

// update is [project.Store.Update] for a change that may be made again if its commit is in doubt.
func (q *Queue) update(ctx context.Context, who string, change func(*project.Tx) error) error {
	return q.outlasting(ctx, func() error { return q.store.Update(context.WithoutCancel(ctx), who, change) })
}

// reviveAbandoned queues again the steps whose workers have died. River alone cannot tell those from slow ones.
func (q *Queue) reviveAbandoned(ctx context.Context) error {
	now, err := q.store.Clock(ctx)
	if err != nil {
		return err
	}
	running, err := q.river.JobList(context.WithoutCancel(ctx), river.NewJobListParams().States(rivertype.JobStateRunning).First(10_000))
	if err != nil {
		return err
	}
	since := now.Add(-q.options.Lease)
	alive, err := q.store.AliveSince(ctx, since)
	if err != nil {
		return err
	}
	for _, entry := range running.Jobs {
		if _, beating := slices.BinarySearch(alive, entry.ID); beating || entry.AttemptedAt == nil || entry.AttemptedAt.After(since) {
			continue
		}
		var args stepArgs
		if err := json.Unmarshal(entry.EncodedArgs, &args); err != nil {
			return err
		}
		err := q.store.Update(ctx, "", func(tx *project.Tx) error {
			ticket := args.ticket(entry.ID)
			err := tx.Abandon(ticket, since)
			if err == nil {
				q.options.Logger.Warn("a worker fell silent, so its step is queued again", "job", ticket.Job, "step", ticket.Number)
				err = q.enqueue(ctx, tx, entry.Queue, atOnce, ticket)
			}
			if unlessUnwanted(err) != nil {
				return err
			}
			return tx.DropTicket(ticket)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// sleep reports whether it slept to the end.
func sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pause):
		return true
	}
}

func every(ctx context.Context, interval time.Duration, do func()) {
	for sleep(ctx, interval) {
		do()
	}
}
