package web

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"casebook/format"
	"casebook/internal/jobs"
	"casebook/internal/output"
	"casebook/internal/project"
)

// The most that one upload may hold.
const (
	maxNotesUpload = 4 << 30
	maxFileUpload  = 512 << 20
)

// upload is the files of a posted form, in a private folder that lasts for the request.
type upload struct {
	dir   string
	paths []string
}

// message takes the server's folder out of what a reader says, and names the page's fields in place of flags.
func (u upload) message(said string) string {
	return strings.NewReplacer("--encoding", "the field Encoding", "--lang", "the field Language", "--date-order", "the field Date order",
		"--id-column", "the field Id column", "--text-column", "the field Text column", "--patient-column", "the field Patient column",
		"--date-column", "the field Date column", "--from", "the field Format").Replace(jobs.WithoutDir(said, u.dir))
}

// receive stores the posted files, makes the other fields readable, and calls use.
func (r *request) receive(limit int64, use func(upload) error) error {
	if r.ContentLength > limit {
		return &http.MaxBytesError{Limit: limit}
	}
	r.Body = http.MaxBytesReader(r.w, r.Body, limit)
	parts, err := r.MultipartReader()
	if err != nil {
		return project.Invalidf("choose a file to upload")
	}
	r.Form = url.Values{}
	return output.InTempDir(func(dir string) error {
		files := upload{dir: dir}
		for {
			part, err := parts.NextPart()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return project.Invalidf("the upload broke off: %w", err)
			}
			if part.FileName() != "" {
				err = files.add(part.FileName(), part)
			} else {
				var value []byte
				value, err = io.ReadAll(io.LimitReader(part, 4096))
				r.Form.Set(part.FormName(), string(value))
			}
			if err != nil {
				return err
			}
		}
		if len(files.paths) == 0 {
			return project.Invalidf("choose a file to upload")
		}
		err := use(files)
		if _, invalid := errors.AsType[project.Invalid](err); invalid {
			return project.Invalidf("%s", files.message(err.Error()))
		}
		return err
	})
}

func (u *upload) add(name string, content io.Reader) error {
	path := filepath.Join(u.dir, name)
	if !filepath.IsLocal(name) {
		return project.Invalidf("a file cannot be named %q", name)
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return project.Invalidf("the file %q comes twice, or its name cannot be used", name)
	}
	u.paths = append(u.paths, path)
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

func (r *request) readOptions() format.ReadOptions {
	return format.ReadOptions{From: r.field("from"), Encoding: r.field("encoding"), Lang: r.field("lang"), DateOrder: r.field("date_order"),
		IDColumn: r.field("id_column"), TextColumn: r.field("text_column"), PatientColumn: r.field("patient_column"), DateColumn: r.field("date_column")}
}

// problems gathers what went wrong with single notes, up to what a page can show.
type problems struct {
	shown []string
	count int
}

func (p *problems) add(message string) {
	if p.count++; p.count <= project.PageSize {
		p.shown = append(p.shown, message)
	}
}

func (p *problems) list() []string {
	if p.count > len(p.shown) {
		return append(p.shown, "and "+thousands(p.count-len(p.shown))+" more")
	}
	return p.shown
}
