package web

import (
	"fmt"
	"slices"

	"casebook/format"
	"casebook/internal/jobs"
	"casebook/internal/project"
	"casebook/ner"
)

func (s *Server) formsPage(r *request) error {
	type row struct {
		project.StoredForm
		project.Tally
	}
	forms, err := s.store.Forms(r.Context())
	rows := make([]row, len(forms))
	for i := 0; err == nil && i < len(forms); i++ {
		rows[i].StoredForm = forms[i]
		rows[i].Tally, err = s.store.Tally(r.Context(), forms[i].Number)
	}
	if err != nil {
		return err
	}
	return r.render("forms", "Forms", view{"Forms": rows})
}

func (s *Server) uploadForm(r *request) error {
	return r.receive(maxFileUpload, func(files upload) error {
		options, result := r.readOptions(), outcome{Message: "The form is stored."}
		options.Warn = func(message string) { result.Problems = append(result.Problems, files.message(message)) }
		form, err := format.ReadFormWith(files.paths[0], options)
		if err != nil {
			return project.Invalidf("%w", err)
		}
		// REDCap puts the date into a dictionary's file name, which would make each version another form.
		if replaces := r.integer("replaces"); replaces != 0 {
			earlier, err := s.store.Form(r.Context(), replaces, 0)
			if err != nil {
				return err
			}
			form.ID, result.Message = earlier.ID, "The form is stored. Fill it again to apply any changes."
		} else if _, err := s.store.FormByID(r.Context(), form.ID); err == nil {
			return project.Invalidf("there already is a form %q; upload a new version on the page of its items, or give this one another id or file name", form.ID)
		}
		number, err := s.store.SaveForm(r.Context(), r.user.Name, form)
		result.Location = fmt.Sprint("/forms/", number)
		return r.done(result, err)
	})
}

// cohortColumns is how many items the table shows at a time.
const cohortColumns = 40

func (s *Server) cohortPage(r *request) error {
	ctx := r.Context()
	form, err := s.store.Form(ctx, r.number(), 0)
	if err != nil {
		return err
	}
	skip, waiting := int(r.integer("skip")), r.flag("waiting")
	records, err := s.store.Records(ctx, r.user, form.Number, waiting, skip)
	g := gather()
	g.put("Records")(records, err)
	g.put("Tally")(s.store.Tally(ctx, form.Number))
	g.put("Models")(project.Files[ner.Info](ctx, s.store, project.ModelFile))
	g.put("Offers")(s.queue.Offers(ctx))
	shown := false
	g.put("Jobs")(s.shownJobs(ctx, r.user, jobs.Fill, func(_ int, job project.Job) bool {
		latest := !shown && job.Settings.Form == form.Number
		shown = shown || latest
		return latest && (job.State != project.Done || job.SetAside > 0)
	}))
	form.Definition.Items = project.Asked(form.Definition, "")
	pages := slices.Collect(slices.Chunk(form.Definition.Items, cohortColumns))
	page := min(int(r.integer("items")), len(pages)-1)
	g.view["Form"], g.view["ItemPages"], g.view["ItemPage"], g.view["Formats"] = form, pages, page, format.AnswersOut.Names()
	g.view["Waiting"], g.view["Skip"], g.view["Earlier"], g.view["Later"] = waiting, skip, max(0, skip-project.PageSize), 0
	if len(records) == project.PageSize {
		g.view["Later"] = skip + project.PageSize
	}
	return g.render(r, "cohort", titleOf(form))
}

func titleOf(form project.StoredForm) string {
	if form.Title != "" {
		return form.Title
	}
	return form.ID
}

func (s *Server) itemsPage(r *request) error {
	form, err := s.store.Form(r.Context(), r.number(), 0)
	if err != nil {
		return err
	}
	filler, err := s.queue.Filler(r.Context(), form, 0, "")
	if err != nil {
		return err
	}
	items, err := filler.Check("")
	if err != nil {
		return project.Invalidf("%w", err)
	}
	return r.render("items", titleOf(form), view{"Form": form, "Items": items, "Formats": format.FormsOut.Names()})
}

func (s *Server) nextRecord(r *request) error {
	check := r.integer("check")
	next, err := s.store.NextRecord(r.Context(), r.number(), check, r.integer("after"))
	switch {
	case err != nil:
		return err
	case next != 0:
		return r.redirect(fmt.Sprint("/records/", next))
	case check != 0:
		return r.redirect("/checks")
	}
	return r.redirect(fmt.Sprint("/forms/", r.number()))
}

func (s *Server) reviewPage(r *request) error {
	record, err := s.store.Record(r.Context(), r.user, r.number())
	if err != nil {
		return err
	}
	title := "Review"
	if record.Check != 0 {
		title = "Blind abstraction"
	}
	return r.render("review", title, view{"Record": record})
}

func (s *Server) acceptInBulk(r *request) error {
	bulk := project.Bulk{Item: r.field("item"), AtLeast: float64(r.integer("confidence")) / 100, Why: r.field("why")}
	if r.wrong != nil {
		return r.wrong
	}
	accepted, err := s.store.AcceptInBulk(r.Context(), r.user, r.number(), bulk)
	return r.done(outcome{Message: fmt.Sprintf("Accepted %s, recorded as accepted in bulk.", count(accepted, "answer"))}, err)
}
