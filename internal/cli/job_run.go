package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"casebook/internal/jobs"
	"casebook/internal/project"
	"casebook/internal/terminal"
)

// jobRun is a command that follows a job to its end, and does the work itself while no worker can.
type jobRun struct {
	*app
	location *projectLocation
	report   *reporter
	// crew is nil for a command that only watches.
	crew   *crew
	detach bool

	store   *project.Store
	queue   *jobs.Queue
	working bool
}

func (a *app) jobRunFlags(cmd *cobra.Command) *jobRun {
	r := &jobRun{app: a, location: projectFlag(cmd), report: a.reportFlags(cmd), crew: a.crewFlags(cmd)}
	cmd.Flags().BoolVar(&r.detach, "detach", false, "queue the job for the workers, and return at once")
	return r
}

// run follows the job whose number start returns.
func (r *jobRun) run(ctx context.Context, start func(context.Context) (int64, error)) (err error) {
	options := jobs.Options{Workers: -1}
	if r.crew != nil {
		if options, err = r.crew.options(ctx, false); err != nil {
			return err
		} else if r.crew.model != nil {
			defer r.crew.model.report()
		}
	}
	options.Impatient = true
	return r.location.with(ctx, false, func(store *project.Store) error {
		r.store = store
		if r.queue, err = jobs.New(store, options); err != nil {
			return err
		}
		number, err := start(ctx)
		if errors.Is(err, project.ErrBusy) {
			return fmt.Errorf("%w, or go on with it: casebook job resume JOB", err)
		} else if err != nil {
			return err
		}
		if !r.detach {
			return r.follow(ctx, number)
		}
		job, err := store.Job(ctx, number)
		if err != nil {
			return err
		}
		return r.report.print(job, func(p *page) { p.linef("%d", number) })
	})
}

func (r *jobRun) follow(outer context.Context, number int64) error {
	ctx, stop := untilInterrupted(outer)
	defer stop()
	bar, looked, able := jobBar{app: r.app, shown: time.Now()}, time.Time{}, 0
	job, failure := r.queue.Watch(ctx, number, func(job project.Job) (err error) {
		if time.Since(looked) > time.Second {
			if able, err = r.staff(ctx, job, looked.IsZero() || able > 0); err == nil {
				looked = time.Now()
			}
		}
		bar.show(job, able)
		return err
	})
	r.showStatus("")
	if err := stopWorking(ctx, r.queue); err != nil {
		return errors.Join(failure, err)
	}
	if failure != nil && ctx.Err() != nil {
		return fmt.Errorf("interrupted; job %d keeps what it has done, and any worker goes on with it\nto go on here: casebook job resume %[1]d\nto end it: casebook job cancel %[1]d", number)
	} else if job.State == project.Running || job.State == "" {
		return failure
	}
	ended, err := reportOf(outer, r.store, job)
	if err != nil {
		return err
	}
	r.tellSetAside(ended)
	return errors.Join(r.report.print(ended, func(p *page) { p.linef("%s", ended.summary()) }), failure)
}

// staff counts the workers that can do a job, and becomes one if there is none or it has a model to add.
func (r *jobRun) staff(ctx context.Context, job project.Job, warn bool) (able int, err error) {
	workers, err := r.store.Workers(ctx)
	for _, w := range workers {
		if slices.Contains(w.Queues, job.Queue) && (w.Trouble == "" || job.Settings.LLM == "") {
			able++
		}
	}
	switch {
	case err != nil || r.working:
	case r.queue.Serves(job) && (able == 0 || job.Settings.LLM != ""):
		err = r.queue.StartFor(ctx, job)
		r.working, able = err == nil, able+1
	case able == 0 && warn:
		needs := ""
		if model := cmp.Or(job.Settings.LLM, job.Settings.Encoder); model != "" {
			needs = " that has the model " + model
		}
		r.warn(fmt.Sprintf("job %d waits for a worker%s", job.Number, needs))
	}
	return able, err
}

func (r *jobRun) tellSetAside(job jobReport) {
	const mostShown = 20
	for _, problem := range job.Problems[:min(len(job.Problems), mostShown)] {
		r.say("%s", problem)
	}
	if more := len(job.Problems) - mostShown; more > 0 {
		r.say("and %d more; casebook job show %d names them all", more, job.Number)
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.failedNotes += len(job.Problems)
}

// jobBar shows how far a job is: in place on a terminal, and now and then in a log.
type jobBar struct {
	*app
	shown time.Time
	// The rate is measured from when so much was first seen to be done.
	since time.Time
	from  int64
}

func (b *jobBar) show(job project.Job, workers int) {
	const width = 20
	if b.since.IsZero() {
		b.since, b.from = time.Now(), job.Done
	}
	live := terminal.Is(b.stderr)
	if waited := time.Since(b.shown); waited < progressInterval || !live && waited < logInterval {
		return
	}
	b.shown = time.Now()
	status := fmt.Sprintf("job %d: %s, %s", job.Number, amountDone(job), count(workers, "worker"))
	if gained := job.Done - b.from; gained > 0 && workers > 0 {
		left := time.Duration(float64(time.Since(b.since)) * float64(job.Total-job.Done) / float64(gained))
		status += fmt.Sprintf(", %s left", left.Round(time.Second))
	}
	if !live {
		b.say("%s", status)
		return
	}
	filled := int(min(width*job.Done/max(job.Total, 1), width))
	b.showStatus("[" + strings.Repeat("#", filled) + strings.Repeat("-", width-filled) + "] " + status)
}
