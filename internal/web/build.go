package web

import (
	"fmt"
	"io"
	"slices"

	"casebook/formgen"
	"casebook/internal/jobs"
	"casebook/internal/project"
)

// dataset returns the latest built forms.
func (s *Server) dataset(r *request) (*project.File[jobs.Dataset], error) {
	files, err := project.Files[jobs.Dataset](r.Context(), s.store, project.DatasetFile)
	if err != nil || len(files) == 0 {
		return nil, err
	}
	return &files[0], nil
}

func (s *Server) buildPage(r *request) error {
	g := s.stage(r, jobs.Build)
	g.put("Dataset")(s.dataset(r))
	g.put("Revisions")(project.Kept[[]formgen.Revision](r.Context(), s.store, jobs.Revisions))
	return g.render(r, "build", "Build forms")
}

func (s *Server) graph(r *request) error {
	dataset, err := s.dataset(r)
	if err != nil {
		return err
	} else if dataset == nil {
		return project.ErrNotFound
	}
	r.w.Header().Set("Content-Type", "image/svg+xml")
	r.w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'")
	_, err = io.WriteString(r.w, dataset.Info.Graph)
	return err
}

// decideRevisions takes statuses by place in the list, which only ever grows at its end.
func (s *Server) decideRevisions(r *request) error {
	r.fields("")
	err := s.store.Update(r.Context(), r.user.Name, func(tx *project.Tx) error {
		var decided []formgen.Revision
		err := project.ChangeKept(tx, jobs.Revisions, func(revisions *[]formgen.Revision) {
			for i := range *revisions {
				revision, status := &(*revisions)[i], r.field(fmt.Sprint("status", i))
				if (status == formgen.Accepted || status == formgen.Rejected) && status != revision.Status {
					revision.Status = status
					decided = append(decided, *revision)
				}
			}
		})
		if err != nil {
			return err
		}
		return tx.Log("decide revisions", decided)
	})
	return r.done(outcome{Message: "Saved. Build again to apply the accepted revisions."}, err)
}

func (s *Server) useBuiltForm(r *request) error {
	dataset, err := s.dataset(r)
	if err != nil {
		return err
	} else if dataset == nil {
		return project.ErrNotFound
	}
	i := slices.IndexFunc(dataset.Info.Groups, func(g jobs.Group) bool { return g.Form.ID == r.field("form") })
	if i < 0 {
		return project.ErrNotFound
	}
	number, err := s.store.SaveForm(r.Context(), r.user.Name, &dataset.Info.Groups[i].Form)
	return r.done(outcome{Location: fmt.Sprint("/forms/", number), Message: "The form is ready to fill."}, err)
}
