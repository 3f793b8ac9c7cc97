package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"casebook/internal/jobs"
	"casebook/internal/project"
)

func (a *app) jobCommand() *cobra.Command {
	return group("job", "Run, watch and steer long work over all of a project's notes",
		a.jobDeidCommand(), a.jobPreannotateCommand(), a.jobTagCommand(), a.jobFillCommand(), a.jobTrainCommand(),
		a.jobListCommand(), a.jobShowCommand(), a.jobWatchCommand(), a.jobCancelCommand(), a.jobResumeCommand(), a.jobRetryCommand(),
		a.jobWorkersCommand())
}

// findJob returns the job that an argument names by its number.
func findJob(ctx context.Context, store *project.Store, argument string) (project.Job, error) {
	number, err := strconv.ParseInt(argument, 10, 64)
	if err != nil {
		return project.Job{}, usagef("a job is named by its number, not %q; casebook job list shows them", argument)
	}
	job, err := store.Job(ctx, number)
	if errors.Is(err, project.ErrNotFound) {
		err = fmt.Errorf("the project has no job %d; casebook job list shows them", number)
	}
	return job, err
}

func (a *app) jobListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the latest jobs", Args: cobra.NoArgs}
	location, report := projectFlag(cmd), a.reportFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return location.with(cmd.Context(), false, func(store *project.Store) error {
			latest, err := store.Jobs(cmd.Context(), "")
			if err != nil {
				return err
			}
			return report.print(latest, func(p *page) {
				rows := [][]string{row("Job", "Kind", "State", "Done", "Set aside", "Started", "By")}
				for _, job := range latest {
					rows = append(rows, row(job.Number, job.Kind, job.State, amountDone(job), job.SetAside, job.Created.Local().Format(time.DateTime), job.Who))
				}
				p.table(rows)
			})
		})
	}
	return cmd
}

func amountDone(job project.Job) string {
	if jobs.IsWhole(job.Kind) {
		return fmt.Sprintf("%d%%", job.Done)
	}
	return fmt.Sprintf("%d of %s", job.Done, count(int(job.Total), "note"))
}

// jobReport is a job with all the notes that it set aside.
type jobReport struct {
	project.Job
	Problems []string `json:"problems"`
}

func reportOf(ctx context.Context, store *project.Store, job project.Job) (jobReport, error) {
	problems, err := store.SetAside(ctx, job.Number, math.MaxInt32)
	return jobReport{job, problems}, err
}

func (r jobReport) summary() string {
	summary := fmt.Sprintf("Job %d (%s) is %s: %s", r.Number, r.Kind, r.State, amountDone(r.Job))
	if r.State == project.Failed {
		summary = fmt.Sprintf("Job %d (%s) failed after %s", r.Number, r.Kind, amountDone(r.Job))
	}
	if r.SetAside > 0 {
		summary += fmt.Sprintf(", %d set aside", r.SetAside)
	}
	if r.Skipped > 0 && r.Kind == jobs.Fill {
		summary += fmt.Sprintf(", %d in no visit's window and not used", r.Skipped)
	} else if r.Skipped > 0 {
		summary += fmt.Sprintf(", %d left as they were because the model learnt from them", r.Skipped)
	}
	return summary + "."
}

func (a *app) jobShowCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "show JOB", Short: "Show how far a job is, and every note that it set aside", Args: cobra.ExactArgs(1)}
	location, report := projectFlag(cmd), a.reportFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return location.with(cmd.Context(), false, func(store *project.Store) error {
			job, err := findJob(cmd.Context(), store, args[0])
			if err != nil {
				return err
			}
			shown, err := reportOf(cmd.Context(), store, job)
			if err != nil {
				return err
			}
			return report.print(shown, func(p *page) {
				for _, line := range append([]string{shown.summary(), job.Failure}, shown.Problems...) {
					if line != "" {
						p.linef("%s", line)
					}
				}
			})
		})
	}
	return cmd
}

func (a *app) jobWatchCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "watch JOB", Short: "Follow a job to its end, and leave the work to the workers", Args: cobra.ExactArgs(1)}
	r := &jobRun{app: a, location: projectFlag(cmd), report: a.reportFlags(cmd)}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return r.run(cmd.Context(), func(ctx context.Context) (int64, error) {
			job, err := findJob(ctx, r.store, args[0])
			return job.Number, err
		})
	}
	return cmd
}

func (a *app) jobCancelCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "cancel JOB", Short: "Stop a job on every worker, and keep what it has done", Args: cobra.ExactArgs(1)}
	location := projectFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return location.with(cmd.Context(), false, func(store *project.Store) error {
			job, errJob := findJob(cmd.Context(), store, args[0])
			queue, errQueue := jobs.New(store, jobs.Options{})
			if err := errors.Join(errJob, errQueue); err != nil {
				return err
			}
			return queue.Cancel(cmd.Context(), project.CommandLine, job.Number)
		})
	}
	return cmd
}

func (a *app) jobResumeCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "resume JOB", Short: "Do what a job has left after it failed, or was cancelled or interrupted", Args: cobra.ExactArgs(1)}
	r := a.jobRunFlags(cmd)
	r.crew.withLanguageModel(cmd).withEncoder(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return r.run(cmd.Context(), func(ctx context.Context) (int64, error) {
			job, err := findJob(ctx, r.store, args[0])
			if err == nil && (job.State == project.Failed || job.State == project.Cancelled) {
				err = r.queue.Resume(ctx, project.CommandLine, job.Number)
			}
			return job.Number, err
		})
	}
	return cmd
}

func (a *app) jobRetryCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "retry JOB", Short: "Start a job over just the notes that another set aside", Args: cobra.ExactArgs(1)}
	r := a.jobRunFlags(cmd)
	r.crew.withLanguageModel(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return r.run(cmd.Context(), func(ctx context.Context) (int64, error) {
			job, err := findJob(ctx, r.store, args[0])
			if err != nil {
				return 0, err
			}
			return r.queue.Retry(ctx, project.CommandLine, job.Number)
		})
	}
	return cmd
}

func (a *app) jobWorkersCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "workers", Short: "List the workers that are alive", Args: cobra.NoArgs}
	location, report := projectFlag(cmd), a.reportFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return location.with(cmd.Context(), false, func(store *project.Store) error {
			workers, err := store.Workers(cmd.Context())
			if err != nil {
				return err
			}
			return report.print(workers, func(p *page) {
				rows := [][]string{row("Worker", "Slots", "Busy", "Notes done", "Started", "Models", "Trouble")}
				for _, w := range workers {
					rows = append(rows, row(w.Name, w.Slots, w.Busy, w.Notes, w.Started.Local().Format(time.DateTime), strings.TrimSpace(w.LLM+" "+w.Encoder), w.Trouble))
				}
				p.table(rows)
			})
		})
	}
	return cmd
}
