package web

import (
	"fmt"
	"slices"

	"casebook/deid"
	"casebook/internal/project"
)

func finished(layers []project.Layer) (n int) {
	for _, layer := range layers {
		if layer.Finished {
			n++
		}
	}
	return n
}

func (s *Server) queuePage(r *request) error {
	layers, err := s.store.Assignments(r.Context(), r.user)
	if err != nil {
		return err
	}
	return r.render("queue", "My notes", view{"Layers": layers, "Finished": finished(layers), "Next": project.Resume(layers)})
}

func (s *Server) nextAssignment(r *request) error {
	layers, err := s.store.Assignments(r.Context(), r.user)
	return r.resume(layers, "/queue", err)
}

// editorPage holds no text. Its script gets that from the API, where no HTML parser can alter it.
func (s *Server) editorPage(r *request) error {
	layer, err := s.store.Layer(r.Context(), r.user, r.number())
	if err != nil {
		return err
	}
	settings, err := s.store.Settings(r.Context())
	if err != nil {
		return err
	}
	page, title := view{"Layer": layer, "Schema": settings.Schema, "Back": "/queue", "Place": ""}, "Annotate"
	switch {
	case layer.Kind == project.Gold:
		page["Back"], title = "/adjudicate", "Adjudicate"
	case layer.Kind == project.Identifiers:
		schema := project.Schema{}
		schema.Offer("NAME", "DATE", "PLACE", "ID")
		schema.Offer(deid.Labels...)
		page["Back"], page["Schema"], title = "/privacy", schema, "Check the de-identification"
	case layer.Owner != r.user.Name:
		page["Back"], title = fmt.Sprint("/notes/", layer.Note), "Work of "+layer.Owner
	default:
		layers, err := s.store.Assignments(r.Context(), r.user)
		if err != nil {
			return err
		}
		page["Place"] = fmt.Sprintf("%d of %d finished", finished(layers), len(layers))
	}
	return r.render("editor", title, page)
}

func (s *Server) casesPage(r *request) error {
	cases, err := s.store.Cases(r.Context())
	if err != nil {
		return err
	}
	return r.render("cases", "Adjudicate", view{"Cases": cases, "Ready": slices.ContainsFunc(cases, project.Case.Ready)})
}

func (s *Server) nextCase(r *request) error {
	cases, err := s.store.Cases(r.Context())
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(cases, project.Case.Ready); i >= 0 {
		return r.redirect(fmt.Sprint("/adjudicate/", cases[i].Note))
	}
	return r.redirect("/adjudicate")
}

func (s *Server) adjudicate(r *request) error {
	layer, err := s.store.Adjudicate(r.Context(), r.user, r.number())
	if err != nil {
		return err
	}
	return r.redirect(fmt.Sprint("/annotate/", layer))
}
