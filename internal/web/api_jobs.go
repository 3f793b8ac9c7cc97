package web

import (
	"context"

	"casebook/internal/project"
	"casebook/ner"
)

// NewJob asks for long work.
type NewJob struct {
	Kind     string              `json:"kind" enum:"sample,identify,deid,preannotate,tag,train,build,fill"`
	Settings project.JobSettings `json:"settings,omitzero"`
}

// Model is a trained tagger.
type Model struct {
	Number    int64    `json:"number"`
	Documents int      `json:"documents"`
	Labels    []string `json:"labels"`
	F1        *float64 `json:"f1,omitempty" doc:"Strict, on notes that were held out in turn"`
}

func (s *Server) addJobAPI() {
	operation(s, "GET /jobs", reviewing, "List the latest jobs. Reviewers see only those that fill forms.", func(ctx context.Context, _ *struct{}) ([]Job, error) {
		return s.shownJobs(ctx, userOf(ctx), "", nil)
	})

	operation(s, "POST /jobs", reviewing, "Start a job. Reviewers can only fill forms.", func(ctx context.Context, in *struct{ Body NewJob }) (Job, error) {
		number, err := s.addJob(ctx, in.Body.Kind, in.Body.Settings)
		if err != nil {
			return Job{}, err
		}
		return s.job(ctx, number)
	})

	operation(s, "GET /jobs/{number}", reviewing, "Get a job", func(ctx context.Context, in *numbered) (Job, error) { return s.job(ctx, in.Number) })

	steer := func(act func(context.Context, string, int64) error) func(context.Context, *numbered) (Job, error) {
		return func(ctx context.Context, in *numbered) (Job, error) {
			_, err := s.job(ctx, in.Number)
			if err == nil {
				err = act(ctx, userOf(ctx).Name, in.Number)
			}
			if err != nil {
				return Job{}, err
			}
			return s.job(ctx, in.Number)
		}
	}
	operation(s, "POST /jobs/{number}/cancel", reviewing, "Cancel a job. What its finished steps wrote stays.", steer(s.queue.Cancel))
	operation(s, "POST /jobs/{number}/resume", reviewing, "Resume a job. Does the steps that a failed or cancelled job has left.", steer(s.queue.Resume))

	operation(s, "POST /jobs/{number}/retry", reviewing, "Retry a job. Starts another over just the notes that it set aside.", func(ctx context.Context, in *numbered) (Job, error) {
		if _, err := s.job(ctx, in.Number); err != nil {
			return Job{}, err
		}
		number, err := s.queue.Retry(ctx, userOf(ctx).Name, in.Number)
		if err != nil {
			return Job{}, err
		}
		return s.job(ctx, number)
	})

	operation(s, "GET /workers", reviewing, "List the workers that are alive, with the models that they offer", func(ctx context.Context, _ *struct{}) ([]project.Worker, error) {
		return s.store.Workers(ctx)
	})

	operation(s, "GET /models", reviewing, "List models", func(ctx context.Context, _ *struct{}) ([]Model, error) {
		files, err := project.Files[ner.Info](ctx, s.store, project.ModelFile)
		models := make([]Model, len(files))
		for i, file := range files {
			if models[i] = (Model{Number: file.Number, Documents: file.Info.Documents, Labels: file.Info.Labels}); file.Info.Scores != nil {
				models[i].F1 = &file.Info.Scores.Micro.F1
			}
		}
		return models, err
	})
}
