package web

import (
	"fmt"
	"strings"
	"time"

	"casebook"
	"casebook/format/table"
	"casebook/internal/output"
	"casebook/internal/project"
)

func (s *Server) checksPage(r *request) error {
	g := gather()
	g.put("Checks")(s.store.Checks(r.Context()))
	g.put("Users")(s.store.Users(r.Context()))
	forms, err := s.store.Forms(r.Context())
	titles := map[int64]string{}
	for _, form := range forms {
		titles[form.Number] = titleOf(form)
	}
	g.put("Forms")(titles, err)
	return g.render(r, "checks", "Blind checks")
}

func (s *Server) drawCheck(r *request) error {
	form, patients, seed := r.integer("form"), r.integer("patients"), r.integer("seed")
	if r.wrong != nil {
		return r.wrong
	}
	_, err := s.store.DrawCheck(r.Context(), r.user.Name, form, int(patients), seed, r.field("abstractor"))
	return r.done(outcome{Message: "The sample is drawn. The abstractor finds it on this page."}, err)
}

func (s *Server) accuracyPage(r *request) error {
	check, form, records, err := s.store.CheckResults(r.Context(), r.user, r.number())
	if err != nil {
		return err
	}
	return r.render("accuracy", "Accuracy of "+titleOf(form), view{"Check": check, "Records": records, "Reviewed": r.flag("reviewed"),
		"Items": project.MeasureAccuracy(form.Definition, records, r.flag("reviewed"), uint64(check.Seed))})
}

func (s *Server) auditPage(r *request) error {
	review, err := s.store.OpenRecord(r.Context(), r.user, r.number())
	if err != nil {
		return err
	}
	g := gather()
	g.put("Trails")(s.store.Trails(r.Context(), review))
	g.view["Record"] = review.Record
	return g.render(r, "audit", "Audit trail")
}

var auditHeader = []string{"record", "patient", "item", "label", "row", "value", "earlier value", "state", "who", "when", "why", "engine", "form version", "note", "start", "end", "quotation"}

// auditRows gives a row for each quotation of a cell's present value, and one for each change.
func auditRows(t project.Trail) (rows [][]string) {
	key := []string{t.Record.ID, t.Record.Patient, t.Item.ID, t.Item.Label}
	add := func(cells ...string) {
		row := append(append([]string{}, key...), cells...)
		rows = append(rows, append(row, make([]string, len(auditHeader)-len(row))...))
	}
	answer, state, who, when, why, engine, version := casebook.Answer{}, "not reviewed", "", "", "", "", t.Cell.FormVersion
	if t.Cell.Machine != nil {
		answer, engine = *t.Cell.Machine, t.Cell.Machine.By
	} else if t.Cell.Withheld != nil {
		answer.Evidence, state, why = t.Cell.Withheld.Evidence, "withheld", t.Cell.Withheld.Reason
	}
	if d := t.Cell.Decision; d != nil {
		answer, state, who, when, why, engine, version = d.Answer, d.How(), d.Answer.By, d.At.Format(time.RFC3339), d.Why, d.Answer.Origin, d.FormVersion
	}
	if t.Cell.Reopened {
		state += ", reopened"
	}
	value := []string{"value", strings.Join(answer.Values, "; "), "", state, who, when, why, engine, fmt.Sprint(version)}
	if len(answer.Evidence) == 0 {
		add(value...)
	}
	for _, e := range answer.Evidence {
		add(append(value, e.Doc, fmt.Sprint(e.Start), fmt.Sprint(e.End), e.Text)...)
	}
	for _, c := range t.Changes {
		add("change", strings.Join(c.To, "; "), strings.Join(c.From, "; "), c.How, c.Who, c.At.Format(time.RFC3339), c.Why)
	}
	return rows
}

func (s *Server) exportAudit(r *request) error {
	form, err := s.store.Form(r.Context(), r.number(), 0)
	if err != nil {
		return err
	}
	return r.download("audit.csv", func(path string) error {
		file, err := output.Create(path, nil)
		if err != nil {
			return err
		}
		defer file.Abort()
		lines := table.AppendRow([]byte("\uFEFF"), ',', auditHeader...) // the mark tells Excel that it is UTF-8
		for trail, err := range s.store.Audit(r.Context(), r.user, form) {
			if err != nil {
				return err
			}
			if _, err := file.Write(lines); err != nil {
				return err
			}
			lines = lines[:0]
			for _, row := range auditRows(trail) {
				lines = table.AppendRow(lines, ',', row...)
			}
		}
		if _, err := file.Write(lines); err != nil {
			return err
		}
		return file.Close()
	})
}
