package web

import (
	"fmt"

	"casebook/agree"
	"casebook/internal/project"
	"casebook/sample"
)

func (s *Server) peoplePage(r *request) error {
	g := gather()
	g.put("Users")(s.store.Users(r.Context()))
	g.view["Roles"], g.view["SSO"] = project.Roles, s.sso != nil
	return g.render(r, "people", "People")
}

func (r *request) person() project.User {
	return project.User{Name: r.field("name"), Role: project.Role(r.field("role")), Cleared: r.flag("cleared"), Disabled: r.flag("disabled"), SSO: r.field("sso")}
}

func (s *Server) addPerson(r *request) error {
	person := r.person()
	if err := s.store.AddUser(r.Context(), r.user.Name, person, ""); err != nil || person.SSO != "" {
		return r.done(outcome{Message: "Added. They sign in with single sign-on."}, err)
	}
	return s.makeLink(r)
}

func (s *Server) changePerson(r *request) error {
	return r.done(outcome{Message: "Saved."}, s.store.ChangeUser(r.Context(), r.user.Name, r.person()))
}

func (s *Server) makeLink(r *request) error {
	person, err := s.store.User(r.Context(), r.field("name"))
	if err != nil {
		return err
	}
	secret, err := s.store.NewLink(r.Context(), r.user.Name, person.Name)
	return r.done(outcome{Message: "Give " + person.Name + " this link to choose a password. It works once, for three days.", Secret: s.LinkAddress(secret)}, err)
}

func (s *Server) assignPage(r *request) error {
	g := s.withCounts(r)
	g.put("Users")(s.store.Users(r.Context()))
	g.put("Progress")(s.store.Progress(r.Context()))
	return g.render(r, "assign", "Assign")
}

func (s *Server) assign(r *request) error {
	options := sample.AssignOptions{Annotators: r.fields("annotator"), PerBatch: int(r.integer("each")), Seed: uint64(r.integer("seed"))}
	if r.wrong != nil {
		return r.wrong
	}
	if len(options.Annotators) < max(options.PerBatch, 1) {
		return project.Invalidf("tick at least %s, or give each note to fewer people", count(max(options.PerBatch, 1), "annotator"))
	}
	dealt, waiting, err := s.store.Assign(r.Context(), r.user.Name, options)
	result := outcome{Message: fmt.Sprintf("Assigned %s.", count(dealt, "note"))}
	if waiting > 0 {
		result.Problems = []string{count(waiting, "note") + " must be de-identified first."}
	}
	return r.done(result, err)
}

func (s *Server) reassign(r *request) error {
	moved, err := s.store.Reassign(r.Context(), r.user.Name, r.field("from"), r.field("to"))
	return r.done(outcome{Message: fmt.Sprintf("Gave %s to %s.", count(moved, "note"), r.field("to"))}, err)
}

func (s *Server) agreementPage(r *request) error {
	panels, err := s.store.Panels(r.Context())
	if err != nil {
		return err
	}
	var workflow agree.Workflow
	for _, panel := range panels {
		workflow.Add(panel)
	}
	report := agree.Measure(panels)
	g := gather()
	g.put("Report")(report, s.store.Log(r.Context(), r.user.Name, "read agreement", nil))
	g.view["Workflow"], g.view["Lowest"] = workflow, agree.Lowest(report.ByDocument, 10)
	g.view["Disagreements"] = report.Disagreements[:min(12, len(report.Disagreements))]
	return g.render(r, "agreement", "Agreement")
}
