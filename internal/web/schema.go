package web

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"casebook/internal/jobs"
	"casebook/internal/project"
	"casebook/ner"
)

func (s *Server) schemaPage(r *request) error {
	return r.render("schema", "Schema and manual", view{"Blanks": make([]project.Label, 3)})
}

func (s *Server) manualPage(r *request) error { return r.render("manual", "Manual", view{}) }

// listed splits what was typed at any of the separators.
func listed(typed, separators string) (parts []string) {
	for part := range strings.FieldsFuncSeq(typed, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		if part = strings.TrimSpace(part); part != "" && !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	return parts
}

func (s *Server) saveSchema(r *request) error {
	settings, err := s.store.Settings(r.Context())
	if err != nil {
		return err
	}
	settings.Version, settings.Title, settings.Manual = r.integer("version"), r.field("title"), strings.ReplaceAll(r.field("manual"), "\r\n", "\n")
	settings.Schema = project.Schema{Relations: listed(r.field("relations"), ",\n")}
	for i := range r.fields("label") {
		cell := func(name string) string {
			if column := r.fields(name); i < len(column) {
				return strings.TrimSpace(column[i])
			}
			return ""
		}
		if cell("label") != "" {
			settings.Schema.Labels = append(settings.Schema.Labels, project.Label{
				Name: cell("label"), Key: strings.ToLower(cell("key")), Short: cell("short"), Meaning: cell("meaning"), Terms: listed(cell("terms"), ";")})
		}
	}
	for _, line := range listed(r.field("attributes"), "\n") {
		name, values, _ := strings.Cut(line, ":")
		settings.Schema.Attributes = append(settings.Schema.Attributes, project.Attribute{Name: strings.TrimSpace(name), Values: listed(values, ",")})
	}
	if r.wrong != nil {
		return r.wrong
	}
	return r.done(outcome{Message: "Saved. Annotators get it with their next note."}, s.store.SaveSettings(r.Context(), r.user.Name, settings))
}

func (s *Server) suggestionsPage(r *request) error {
	g := s.stage(r, jobs.Preannotate)
	g.put("Models")(project.Files[ner.Info](r.Context(), s.store, project.ModelFile))
	g.put("Vocabularies")(project.Files[jobs.VocabularyInfo](r.Context(), s.store, project.VocabularyFile))
	g.put("Packs")(project.Files[[]string](r.Context(), s.store, project.PackFile))
	return g.render(r, "suggestions", "Pre-annotate")
}

func (s *Server) uploadVocabulary(r *request) error {
	return r.receive(maxFileUpload, func(files upload) error {
		for _, path := range files.paths {
			body, err := os.ReadFile(path)
			if err == nil {
				err = s.queue.AddVocabulary(r.Context(), r.user.Name, filepath.Base(path), r.field("encoding"), body)
			}
			if err != nil {
				return err
			}
		}
		return r.done(outcome{Message: "Added. Pre-annotation, concept search and filling use it from now on."}, nil)
	})
}

func (s *Server) uploadPack(r *request) error {
	return r.receive(maxFileUpload, func(files upload) (err error) {
		pack := jobs.Pack{}
		for _, path := range files.paths {
			if pack[filepath.Base(path)], err = os.ReadFile(path); err != nil {
				return err
			}
		}
		return r.done(outcome{Message: "Added. Notes in that language are read with it from now on."},
			s.queue.AddPack(r.Context(), r.user.Name, strings.ToLower(r.field("code")), pack))
	})
}

func (s *Server) removeFile(kind project.FileKind) func(*request) error {
	return func(r *request) error {
		return r.done(outcome{Message: "Removed."}, s.store.RemoveFile(r.Context(), r.user.Name, kind, r.number()))
	}
}

func (s *Server) modelsPage(r *request) error {
	g := s.stage(r, jobs.Train)
	g.put("Models")(project.Files[ner.Info](r.Context(), s.store, project.ModelFile))
	g.put("Offers")(s.queue.Offers(r.Context()))
	return g.render(r, "models", "Train")
}

func (s *Server) setRetraining(r *request) error {
	settings, err := s.store.Settings(r.Context())
	if err != nil {
		return err
	}
	if settings.RetrainEvery = int(r.integer("every")); r.wrong != nil {
		return r.wrong
	}
	return r.done(outcome{Message: "Saved."}, s.store.SaveSettings(r.Context(), r.user.Name, settings))
}
