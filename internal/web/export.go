package web

import (
	"archive/zip"
	"cmp"
	"errors"
	"io"
	"iter"
	"mime"
	"os"
	"path/filepath"

	"casebook/format"
	"casebook/internal/jobs"
	"casebook/internal/output"
	"casebook/internal/project"
	"casebook/ner"
)

func (s *Server) exportPage(r *request) error {
	g := s.withCounts(r)
	g.put("Models")(project.Files[ner.Info](r.Context(), s.store, project.ModelFile))
	g.view["Formats"] = format.DocumentsOut.Names()
	return g.render(r, "export", "Export")
}

// download sends what write makes at a path, as a zip if that is a folder or several files.
// It is complete before the first byte is sent, so that a failure never passes for a short file.
func (r *request) download(name string, write func(path string) error) error {
	return output.InTempDir(func(dir string) error {
		path := filepath.Join(dir, name)
		if err := write(path); err != nil {
			return err
		}
		entries, err := os.ReadDir(dir)
		if err != nil {
			return err
		}
		attach := func(name string) {
			r.w.Header().Set("Content-Type", "application/octet-stream")
			r.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
		}
		if len(entries) != 1 || entries[0].IsDir() {
			attach(name + ".zip")
			zipped := zip.NewWriter(r.w)
			if err := zipped.AddFS(os.DirFS(dir)); err != nil {
				return err
			}
			return zipped.Close()
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		attach(name)
		_, err = io.Copy(r.w, file)
		return errors.Join(err, file.Close())
	})
}

// chosenFormat reads the field "format", and returns a file name that suits it.
func (r *request) chosenFormat(use format.Use, stem, otherwise string) (name string, options format.WriteOptions, err error) {
	chosen, err := use.Choose(cmp.Or(r.field("format"), otherwise), "")
	if err != nil {
		return "", options, project.Invalidf("unknown format %q; use one of %v", r.field("format"), use.Names())
	}
	if len(chosen.Extensions) > 0 && chosen.DocumentFiles == nil && chosen.EncodeFolder == nil {
		stem += chosen.Extensions[0]
	}
	return stem, format.WriteOptions{To: chosen.Name}, nil
}

// writeAll fails on the first value that the format refuses, since a download with a note missing would pass for whole.
func writeAll[T any](path string, w *format.Writer[T], values iter.Seq2[T, error], ifNone string) error {
	defer w.Abort()
	written := 0
	for value, err := range values {
		if err != nil {
			return err
		}
		if err := w.Write(value); err != nil {
			return project.Invalidf("%w", err)
		}
		written++
	}
	if written == 0 {
		return project.Invalidf("%s", ifNone)
	}
	if err := w.Close(); err != nil {
		return project.Invalidf("%w", err)
	}
	return tellLost(path, w.Lost())
}

// tellLost puts beside a file what its format could not hold, which makes the download a zip of both.
func tellLost(path, lost string) error {
	if lost == "" {
		return nil
	}
	dir := filepath.Dir(path)
	return os.WriteFile(filepath.Join(dir, "READ-FIRST.txt"), []byte(jobs.WithoutDir(lost, dir)+"\n"), 0o600)
}

func (s *Server) exportDocuments(r *request) error {
	set, err := project.ParseSet(cmp.Or(r.field("set"), string(project.GoldSet)))
	if err != nil {
		return err
	}
	name, options, err := r.chosenFormat(format.DocumentsOut, string(set), "jsonl")
	if err != nil {
		return err
	}
	if chosen, _ := format.DocumentsOut.Choose(options.To, ""); chosen.NoAnnotations && set != project.NoteSet && set != project.ChosenSet {
		return project.Invalidf("%s cannot hold annotations; choose jsonl, brat, xmi or conll", chosen.Name)
	}
	return r.download(name, func(path string) error {
		w, err := format.CreateDocuments(path, options)
		if err != nil {
			return err
		}
		return writeAll(path, w, s.store.Export(r.Context(), r.user.Name, set), "that set has no notes yet")
	})
}

func (s *Server) exportAnswers(r *request) error {
	form, err := s.store.Form(r.Context(), r.number(), 0)
	if err != nil {
		return err
	}
	name, options, err := r.chosenFormat(format.AnswersOut, "answers", "jsonl")
	if err != nil {
		return err
	}
	return r.download(name, func(path string) error {
		w, err := format.CreateAnswers(path, form.Definition, options)
		if err != nil {
			return project.Invalidf("%w", err)
		}
		return writeAll(path, w, s.store.Sheets(r.Context(), r.user, form, r.flag("unreviewed")), "no answer has been reviewed yet; review some, or include the unreviewed ones")
	})
}

func (s *Server) exportForm(r *request) error {
	form, err := s.store.Form(r.Context(), r.number(), r.integer("version"))
	if err != nil {
		return err
	}
	name, options, err := r.chosenFormat(format.FormsOut, "form", "yaml")
	if err != nil {
		return err
	}
	return r.download(name, func(path string) error {
		lost := ""
		options.Warn = func(message string) { lost += message + "\n" }
		if err := format.WriteForm(path, form.Definition, options); err != nil {
			return project.Invalidf("%w", err)
		}
		return tellLost(path, lost)
	})
}

func (s *Server) exportFile(kind project.FileKind, name string) func(*request) error {
	return func(r *request) error {
		body, err := s.store.FileBody(r.Context(), kind, r.number())
		if err == nil {
			err = s.store.Log(r.Context(), r.user.Name, "export "+string(kind), project.Detail{"number": r.number()})
		}
		if err != nil {
			return err
		}
		return r.download(name, func(path string) error { return output.WriteFile(path, nil, body) })
	}
}

func (s *Server) exportBackup(r *request) error {
	return r.download(s.store.Now().UTC().Format("casebook-2006-01-02.backup"), func(path string) error {
		return s.store.BackupTo(r.Context(), r.user.Name, path)
	})
}
