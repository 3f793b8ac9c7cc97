package web

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"casebook/internal/jobs"
	"casebook/internal/project"
	"casebook/ner"
)

// Job is a job with the notes that it set aside.
type Job struct {
	project.Job
	Problems []string `json:"problems,omitempty" doc:"Which notes were set aside, and why: the first 1,000"`
}

const mostProblems = 1000

// mayRun lets reviewers fill forms, and leaves all other jobs to the leads.
func mayRun(user project.User, kind string) bool {
	return user.Role == project.Lead || user.Role == project.Reviewer && kind == jobs.Fill
}

func (s *Server) shownJobs(ctx context.Context, user project.User, kind string, keep func(place int, job project.Job) bool) ([]Job, error) {
	latest, err := s.store.Jobs(ctx, kind)
	shown := []Job{}
	for i := 0; err == nil && i < len(latest); i++ {
		if job := (Job{Job: latest[i]}); mayRun(user, job.Kind) && (keep == nil || keep(i, job.Job)) {
			if job.SetAside > 0 {
				job.Problems, err = s.store.SetAside(ctx, job.Number, mostProblems)
			}
			shown = append(shown, job)
		}
	}
	return shown, err
}

func (s *Server) job(ctx context.Context, number int64) (job Job, err error) {
	if job.Job, err = s.store.Job(ctx, number); err != nil || !mayRun(userOf(ctx), job.Kind) {
		return Job{}, firstOf(err, project.ErrNotFound)
	}
	job.Problems, err = s.store.SetAside(ctx, number, mostProblems)
	return job, err
}

func firstOf(err, otherwise error) error {
	if err != nil {
		return err
	}
	return otherwise
}

func (s *Server) addJob(ctx context.Context, kind string, settings project.JobSettings) (int64, error) {
	if !mayRun(userOf(ctx), kind) {
		return 0, project.ErrForbidden
	}
	return s.queue.Add(ctx, userOf(ctx).Name, kind, settings)
}

func (s *Server) jobsPage(r *request) error {
	g := gather()
	g.put("Jobs")(s.shownJobs(r.Context(), r.user, "", nil))
	g.put("Workers")(s.store.Workers(r.Context()))
	g.put("Models")(project.Files[ner.Info](r.Context(), s.store, project.ModelFile))
	g.view["Leads"] = r.user.Role == project.Lead
	return g.render(r, "jobs", "Jobs")
}

// startJob takes a form with a file if that is a table of visits.
func (s *Server) startJob(r *request) error {
	if !strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/") {
		return s.startJobWith(r, 0)
	}
	return r.receive(maxFileUpload, func(files upload) error {
		info := jobs.VisitsInfo{Form: r.integer("form"), Encoding: r.field("encoding"), DateOrder: r.field("date_order")}
		body, err := os.ReadFile(files.paths[0])
		if err != nil || r.wrong != nil {
			return firstOf(err, r.wrong)
		}
		visits, err := s.queue.AddVisits(r.Context(), r.user.Name, filepath.Base(files.paths[0]), info, body)
		if err != nil {
			return err
		}
		return s.startJobWith(r, visits)
	})
}

func (s *Server) startJobWith(r *request, visits int64) error {
	settings := project.JobSettings{Form: r.integer("form"), By: r.field("by"), Event: r.field("event"), Visits: visits, Model: r.integer("model"),
		Engine: r.field("engine"), LLM: r.field("llm"), Encoder: r.field("encoder"), All: r.flag("all"), Surrogates: r.flag("surrogates"), Words: int(r.integer("words")),
		PerPatient: int(r.integer("per_patient")), Groups: int(r.integer("groups")), GoldOnly: r.flag("gold_only"), Suggest: r.flag("suggest"), Seed: uint64(r.integer("seed"))}
	if r.wrong != nil {
		return r.wrong
	}
	_, err := s.addJob(r.Context(), r.field("kind"), settings)
	return r.done(outcome{}, err)
}

func (s *Server) historyPage(r *request) error {
	filter := project.HistoryFilter{Who: r.field("who"), Note: r.integer("note"), Before: r.integer("before")}
	events, err := s.store.History(r.Context(), filter)
	if err != nil {
		return err
	}
	if filter.Before = 0; len(events) == project.PageSize {
		filter.Before = events[len(events)-1].Number
	}
	return r.render("history", "History", view{"Events": events, "Filter": filter})
}
