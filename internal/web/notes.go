package web

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"casebook/format"
	"casebook/internal/jobs"
	"casebook/internal/project"
	"casebook/lang"
	"casebook/sample"
)

func (s *Server) home(r *request) error {
	switch r.user.Role {
	case project.Annotator:
		return r.redirect("/queue")
	case project.Reviewer, project.Monitor:
		return r.redirect("/forms")
	}
	g := s.withCounts(r)
	g.put("Progress")(s.store.Progress(r.Context()))
	return g.render(r, "overview", "Overview")
}

func (s *Server) withCounts(r *request) *gathered {
	g := gather()
	g.put("Counts")(s.store.Counts(r.Context()))
	return g
}

// stage gathers what the page of one stage shows: the counts, and its latest job.
func (s *Server) stage(r *request, kind string) *gathered {
	g := s.withCounts(r)
	g.put("Jobs")(s.shownJobs(r.Context(), r.user, kind, func(place int, _ project.Job) bool { return place == 0 }))
	return g
}

func (s *Server) notesPage(r *request) error {
	g := s.withCounts(r)
	found, err := s.store.Search(r.Context(), r.user.Name, r.field("q"), r.flag("chosen"), r.integer("after"))
	g.put("Found")(found, err)
	if g.view["After"] = int64(0); len(found) == project.PageSize {
		g.view["After"] = found[len(found)-1].Number
	}
	g.view["Query"], g.view["OnlyChosen"] = r.field("q"), r.flag("chosen")
	packs, err := project.Files[[]string](r.Context(), s.store, project.PackFile)
	languages := lang.BuiltIn().Codes()
	for _, pack := range packs {
		languages = append(languages, pack.Name)
	}
	g.put("Languages")(slices.Compact(slices.Sorted(slices.Values(languages))), err)
	g.view["Formats"] = format.DocumentsIn.Names()
	return g.render(r, "notes", "Notes")
}

func (s *Server) uploadNotes(r *request) error {
	return r.receive(maxNotesUpload, func(files upload) error {
		var wrong problems
		var mutex sync.Mutex // the reader runs beside the store
		options := r.readOptions()
		options.Warn = func(message string) {
			mutex.Lock()
			defer mutex.Unlock()
			wrong.add(files.message(message))
		}
		paths := files.paths
		if len(paths) > 1 {
			paths = []string{files.dir} // so that a brat note finds its annotations
		}
		imported, err := s.queue.Import(r.Context(), r.user.Name, format.ReadDocuments(paths, options), options.Lang, project.ImportOptions{
			Deidentified: r.flag("deidentified"), Failed: func(err error) { options.Warn(err.Error()) }})
		if _, invalid := errors.AsType[project.Invalid](err); invalid && imported != (project.Imported{}) {
			options.Warn("The upload stopped early: " + err.Error())
			err = nil
		}
		message := fmt.Sprintf("Added %s.", count(imported.Added, "note"))
		if imported.Known > 0 {
			message += fmt.Sprintf(" %s had been added before.", thousands(imported.Known))
		}
		if imported.Annotated > 0 {
			message += fmt.Sprintf(" %s came with annotations.", thousands(imported.Annotated))
		}
		return r.done(outcome{Location: "/notes", Message: message, Problems: wrong.list()}, err)
	})
}

func (s *Server) notePage(r *request) error {
	g := gather()
	g.put("Note")(s.store.Read(r.Context(), r.user.Name, r.number()))
	g.put("Layers")(s.store.Layers(r.Context(), r.number()))
	g.put("Copy")(s.store.CopyOf(r.Context(), r.number()))
	return g.render(r, "note", fmt.Sprint("Note ", r.number()))
}

func (s *Server) choose(r *request, numbers []int64) error {
	return r.done(outcome{Message: "Chosen for annotation."}, s.store.Update(r.Context(), r.user.Name, func(tx *project.Tx) error { return tx.Choose(numbers) }))
}

func (s *Server) chooseNote(r *request) error { return s.choose(r, []int64{r.number()}) }

// mostChosen keeps one click from queueing a whole hospital's notes for annotation.
const mostChosen = 10_000

func (s *Server) chooseAll(r *request) error {
	notes, err := s.store.Notes(r.Context(), project.Unchosen)
	if err != nil {
		return err
	}
	if len(notes) > mostChosen {
		return project.Invalidf("%s are too many to annotate; draw a sample", count(len(notes), "note"))
	}
	numbers := make([]int64, len(notes))
	for i, note := range notes {
		numbers[i] = note.Number
	}
	return s.choose(r, numbers)
}

func (s *Server) samplePage(r *request) error {
	g := s.stage(r, jobs.Sample)
	g.put("Report")(project.Kept[*sample.Report](r.Context(), s.store, jobs.SampleReport))
	return g.render(r, "sample", "Sample")
}

func (s *Server) clearSample(r *request) error {
	return r.done(outcome{Message: "The notes that nobody had worked on are no longer chosen."}, s.store.Unchoose(r.Context(), r.user.Name))
}

func (s *Server) privacyPage(r *request) error {
	g := s.stage(r, jobs.Identify)
	layers, err := s.store.IdentifierChecks(r.Context())
	g.put("Layers")(layers, err)
	g.view["Waiting"] = len(slices.DeleteFunc(slices.Clone(layers), func(l project.Layer) bool { return l.Finished }))
	return g.render(r, "privacy", "De-identify")
}

func (s *Server) nextToCheck(r *request) error {
	layers, err := s.store.IdentifierChecks(r.Context())
	return r.resume(layers, "/privacy", err)
}

// resume opens the layer to go on with, or else a list.
func (r *request) resume(layers []project.Layer, list string, err error) error {
	if err != nil {
		return err
	}
	if next := project.Resume(layers); next != nil {
		return r.redirect(fmt.Sprint("/annotate/", next.Number))
	}
	return r.redirect(list)
}

func (s *Server) releaseUnchecked(r *request) error {
	layers, errLayers := s.store.IdentifierChecks(r.Context())
	redact, errRedactor := s.queue.Redactor(r.Context())
	if err := errors.Join(errLayers, errRedactor); err != nil {
		return err
	}
	released, wrong := 0, problems{}
	for _, layer := range layers {
		if layer.Finished {
			continue
		}
		if err := s.store.Release(r.Context(), r.user, layer.Number, layer.Version, false, redact); err != nil {
			_, message := s.explain(r.Context(), err)
			wrong.add(layer.NoteID + ": " + message)
		} else {
			released++
		}
	}
	return r.done(outcome{Message: fmt.Sprintf("Released %s, recorded as unchecked.", count(released, "note")), Problems: wrong.list()}, nil)
}

func (s *Server) withdrawNote(r *request) error {
	return r.done(outcome{Location: "/privacy", Message: "The note is withdrawn from annotators who are not cleared."}, s.store.Withdraw(r.Context(), r.user.Name, r.number()))
}
