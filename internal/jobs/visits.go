package jobs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"casebook"
	"casebook/format"
	"casebook/format/visit"
	"casebook/internal/output"
	"casebook/internal/project"
)

// VisitsInfo is what is recorded of a table of visits.
type VisitsInfo struct {
	Form      int64  `json:"form"`
	Encoding  string `json:"encoding,omitempty"`
	DateOrder string `json:"date_order,omitempty"`
}

// AddVisits stores the date windows of a form's events if they can be read, and returns the table's number.
func (l *Library) AddVisits(ctx context.Context, who, name string, info VisitsInfo, body []byte) (number int64, err error) {
	form, err := l.store.Form(ctx, info.Form, 0)
	if err != nil {
		return 0, err
	}
	strict, err := l.listsOwnEvents(ctx, form)
	if err != nil {
		return 0, err
	}
	if _, err := readVisits(name, info, body, form.Definition, strict); err != nil {
		return 0, err
	}
	err = l.store.Update(ctx, who, func(tx *project.Tx) error {
		number, err = tx.AddFile(project.VisitsFile, name, info, body)
		return err
	})
	return number, err
}

func readVisits(name string, info VisitsInfo, body []byte, form *casebook.Form, strict bool) (windows *visit.Table, err error) {
	err = asFile(name, body, func(path string) error {
		windows, err = format.ReadVisits(path, form, strict, format.ReadOptions{Encoding: info.Encoding, DateOrder: info.DateOrder})
		return err
	})
	return windows, err
}

// asFile gives a stored file to one of the library's readers, whose refusal is for the person who brought it.
func asFile(name string, body []byte, read func(path string) error) error {
	return output.InTempDir(func(dir string) error {
		path := filepath.Join(dir, filepath.Base(name))
		if err := os.WriteFile(path, body, 0o600); err != nil {
			return err
		}
		if err := read(path); err != nil {
			return project.Invalidf("%s", WithoutDir(err.Error(), dir))
		}
		return nil
	})
}

// borrowedEvents is the name under which the version of a form is kept whose events came from a table of visits.
func borrowedEvents(form int64) string { return fmt.Sprint("events of form ", form) }

func (l *Library) listsOwnEvents(ctx context.Context, form project.StoredForm) (bool, error) {
	version, err := project.Kept[int64](ctx, l.store, borrowedEvents(form.Number))
	return len(form.Definition.Events) > 0 && version != form.Version, err
}

// visitsFile finds a table by its number or, if that is zero, the latest of a form.
func (l *Library) visitsFile(ctx context.Context, number, form int64) (file project.File[VisitsInfo], body []byte, err error) {
	files, err := project.Files[VisitsInfo](ctx, l.store, project.VisitsFile)
	if err != nil {
		return file, nil, err
	}
	at := slices.IndexFunc(files, func(f project.File[VisitsInfo]) bool {
		return f.Number == number || number == 0 && f.Info.Form == form
	})
	if at < 0 {
		return file, nil, project.Invalidf("filling by visit needs a table of visits, with the columns event, from and to")
	}
	body, err = l.store.FileBody(ctx, project.VisitsFile, files[at].Number)
	return files[at], body, err
}

// planVisits gives the form the events of the table, in a new version if it lacks them, since review and export need them too.
func (q *Queue) planVisits(ctx context.Context, job *project.Job, form project.StoredForm) error {
	file, body, errFile := q.visitsFile(ctx, job.Settings.Visits, form.Number)
	strict, errStrict := q.listsOwnEvents(ctx, form)
	if err := errors.Join(errFile, errStrict); err != nil {
		return err
	}
	if err := q.store.Update(ctx, job.Who, func(tx *project.Tx) error { return tx.SetUnit(form.Number, ByVisit) }); err != nil {
		return err
	}
	described, err := q.store.Form(ctx, form.Number, form.Version)
	if err == nil {
		_, err = readVisits(file.Name, file.Info, body, described.Definition, strict)
	}
	if err == nil {
		_, err = q.store.SaveForm(ctx, job.Who, described.Definition)
	}
	if err == nil {
		described, err = q.store.Form(ctx, form.Number, 0)
	}
	if job.Settings.Visits, job.Settings.Version = file.Number, described.Version; err != nil || strict {
		return err
	}
	return q.store.Update(ctx, job.Who, func(tx *project.Tx) error { return tx.Keep(borrowedEvents(form.Number), described.Version) })
}

// windows returns a stored table of visits.
func (l *Library) windows(ctx context.Context, number int64) (*visit.Table, error) {
	return l.visits.get(fmt.Sprint(number), func() (*visit.Table, error) {
		file, body, err := l.visitsFile(ctx, number, 0)
		if err != nil {
			return nil, err
		}
		form, err := l.store.Form(ctx, file.Info.Form, 0)
		if err != nil {
			return nil, err
		}
		return readVisits(file.Name, file.Info, body, form.Definition, false)
	})
}
