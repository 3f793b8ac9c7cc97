package web

import (
	"context"

	"casebook/internal/project"
)

// Save is changes to a layer or record.
type Save[T any] struct {
	Since   int64 `json:"since,omitempty" doc:"The version that the caller has; what changed after it comes back"`
	Changes []T   `json:"changes" maxItems:"20000"`
}

// AsOf names the version that a person has seen.
type AsOf struct {
	Version int64 `json:"version"`
}

const saveRule = "Each change names the version of the thing that it started from, or 0. If any has changed since, nothing is stored, and the status is 409 with the same body. Sending a save again changes nothing."

func (s *Server) addAnnotationAPI() {
	operation(s, "GET /schema", everyone, "Get the schema", func(ctx context.Context, _ *struct{}) (project.Schema, error) {
		settings, err := s.store.Settings(ctx)
		return settings.Schema, err
	})

	operation(s, "GET /concepts", everyone, "Search concepts", func(ctx context.Context, in *struct {
		Query string `query:"q" maxLength:"200"`
		Lang  string `query:"lang" maxLength:"20"`
	}) ([]Concept, error) {
		analyzer, err := s.queue.Analyzer(ctx)
		if err != nil {
			return nil, err
		}
		return s.concepts.search(analyzer.Vocab, in.Query, in.Lang), nil
	})

	operation(s, "GET /annotations", annotating, "List your assignments", func(ctx context.Context, _ *struct{}) ([]project.Layer, error) {
		return s.store.Assignments(ctx, userOf(ctx))
	})

	operation(s, "GET /annotations/{number}", annotating, "Get a layer. Annotators get only their own.", func(ctx context.Context, in *numbered) (*project.Work, error) {
		return s.store.OpenLayer(ctx, userOf(ctx), in.Number)
	})

	operation(s, "PATCH /annotations/{number}", annotating, "Save marks. An empty value removes a mark or rejects a suggestion. "+saveRule,
		func(ctx context.Context, in *struct {
			Number int64 `path:"number"`
			Body   Save[project.Entry]
		}) (project.Saved[project.Entry], error) {
			return s.store.Save(ctx, userOf(ctx), in.Number, in.Body.Since, in.Body.Changes)
		})

	operation(s, "POST /annotations/{number}/finish", annotating, "Finish a layer. For a layer of identifiers, this releases the de-identified copy.",
		func(ctx context.Context, in *struct {
			Number int64 `path:"number"`
			Body   AsOf
		}) (project.Layer, error) {
			layer, err := s.store.Layer(ctx, userOf(ctx), in.Number)
			if err != nil {
				return layer, err
			}
			if layer.Finished = true; layer.Kind != project.Identifiers {
				return layer, s.store.Finish(ctx, userOf(ctx), in.Number, in.Body.Version)
			}
			redact, err := s.queue.Redactor(ctx)
			if err != nil {
				return layer, err
			}
			return layer, s.store.Release(ctx, userOf(ctx), in.Number, in.Body.Version, true, redact)
		})
}
