package project

import (
	"context"
	"errors"
	"time"
)

// JobState is where a job stands.
type JobState string

// The states of a job.
const (
	Running   JobState = "running"
	Done      JobState = "done"
	Failed    JobState = "failed"
	Cancelled JobState = "cancelled"
)

// JobSettings are a job's arguments. They hold numbers and choices, never a note's text.
type JobSettings struct {
	Form       int64  `json:"form,omitzero" doc:"fill: the form's number"`
	Version    int64  `json:"version,omitzero" readOnly:"true" doc:"fill: the form's version when the job began"`
	By         string `json:"by,omitempty" enum:"note,patient,visit" doc:"fill: one form for each note (the default), patient or visit"`
	Visits     int64  `json:"visits,omitzero" doc:"fill: the number of a table of visits (default the form's latest)"`
	Engine     string `json:"engine,omitempty" enum:"builtin,baseline,llm,hybrid,paper" doc:"fill: what fills the form"`
	LLM        string `json:"llm,omitempty" maxLength:"500" doc:"fill: the name, never the address, of a language model that a worker offers (default the only one)"`
	Encoder    string `json:"encoder,omitempty" maxLength:"500" doc:"train: the name of an encoder that a worker offers to fine-tune"`
	Epochs     int    `json:"epochs,omitzero" minimum:"0" maximum:"1000" doc:"train: passes over the notes (default by their size)"`
	Surrogates bool   `json:"surrogates,omitzero" doc:"deid: invented names and shifted dates instead of placeholders"`
	Retry      int64  `json:"retry,omitzero" readOnly:"true" doc:"the job whose notes that were set aside are the only ones to do"`
	Event      string `json:"event,omitempty" doc:"fill: the event of a longitudinal study that the records belong to"`
	Model      int64  `json:"model,omitzero" doc:"deid, tag, preannotate, fill: the number of a trained model"`
	All        bool   `json:"all,omitzero" doc:"preannotate: every uploaded note, not only the chosen"`
	Words      int    `json:"words,omitzero" doc:"sample: its size"`
	PerPatient int    `json:"per_patient,omitzero" doc:"sample: the most notes of one patient"`
	Groups     int    `json:"groups,omitzero" doc:"build: the number of groups wanted"`
	GoldOnly   bool   `json:"gold_only,omitzero" doc:"train, build: leave out notes that are not adjudicated"`
	Suggest    bool   `json:"suggest,omitzero" doc:"train: then renew the suggestions with the model"`
	Seed       uint64 `json:"seed,omitzero"`
}

// Job is long work, done in steps by any number of workers.
type Job struct {
	Number   int64       `json:"number"`
	Kind     string      `json:"kind"`
	Settings JobSettings `json:"settings"`
	// Queue says which workers can do it.
	Queue string   `json:"queue"`
	Who   string   `json:"who"`
	State JobState `json:"state"`
	// Total and Done count notes or, for a job of one step, hundredths.
	Total int64 `json:"total"`
	Done  int64 `json:"done"`
	// SetAside counts the notes that failed by themselves.
	SetAside int64 `json:"set_aside"`
	// Skipped counts the notes that the job had no use for: those in no visit's window, or that its model learnt from.
	Skipped int64     `json:"skipped,omitzero"`
	Failure string    `json:"failure,omitempty"`
	Created time.Time `json:"created"`
}

const jobQuery = `SELECT number, kind, settings, queue, who, state, total, done, failed, skipped, failure, created FROM jobs `

func jobFields(j *Job) []any {
	return []any{&j.Number, &j.Kind, asJSON{&j.Settings}, &j.Queue, &j.Who, &j.State, &j.Total, &j.Done, &j.SetAside, &j.Skipped, &j.Failure, asTime{&j.Created}}
}

// Job finds a job.
func (s *Store) Job(ctx context.Context, number int64) (Job, error) {
	return one(s.read(ctx), jobFields, jobQuery+`WHERE number = $1`, number)
}

// Jobs lists the latest jobs, of one kind if it is named.
func (s *Store) Jobs(ctx context.Context, kind string) ([]Job, error) {
	return all(s.read(ctx), jobFields, jobQuery+`WHERE $1 IN (kind, '') ORDER BY number DESC LIMIT $2`, kind, PageSize)
}

// SetAside names the notes that a job could not process, and why, up to a limit.
func (s *Store) SetAside(ctx context.Context, job, limit int64) ([]string, error) {
	return all(s.read(ctx), itself[string], `SELECT message FROM set_aside WHERE job = $1 ORDER BY note, message LIMIT $2`, job, limit)
}

// ErrBusy means that the same work is under way.
var ErrBusy = Invalidf("a job of this kind is still running; wait for it or cancel it")

// AddJob stores a job of the given kind, settings, queue and total, with the notes of each of its steps.
func (tx *Tx) AddJob(job Job, steps [][]int64) (int64, error) {
	if err := tx.checkIdle(job.Kind, job.Settings.Form); err != nil {
		return 0, err
	}
	number, err := tx.number(`INSERT INTO jobs (kind, settings, queue, who, state, total, pending, created) VALUES ($1, $2, $3, $4, $5, $6, $7, $8) RETURNING number`,
		job.Kind, asJSON{job.Settings}, job.Queue, tx.who, Running, job.Total, len(steps), tx.store.now())
	if err == nil {
		_, err = tx.addSteps(number, 0, steps, 0)
	}
	if err != nil {
		return 0, err
	}
	return number, tx.Log("start "+job.Kind, Detail{"job": number, "settings": job.Settings})
}

// checkIdle keeps two jobs from racing to write the same results.
func (tx *Tx) checkIdle(kind string, form int64) error {
	if err := tx.exclusive("jobs"); err != nil {
		return err
	}
	running, err := all(tx.session, jobFields, jobQuery+`WHERE state = $1 AND kind = $2`, Running, kind)
	for _, job := range running {
		if job.Settings.Form == form {
			return Invalidf("job %d: %w", job.Number, ErrBusy)
		}
	}
	return err
}

// StopJob ends a running job as [Cancelled] or [Failed]. Its finished steps stay.
func (tx *Tx) StopJob(job int64, state JobState, failure string) error {
	err := tx.change(`UPDATE jobs SET state = $2, failure = $3 WHERE number = $1 AND state = $4`, job, state, printable(failure), Running)
	if err != nil {
		return err
	}
	return tx.Log("stop job", Detail{"job": job, "state": state})
}

// RestartJob makes a cancelled or failed job run again from where it stopped.
func (tx *Tx) RestartJob(job Job) error {
	if err := tx.checkIdle(job.Kind, job.Settings.Form); err != nil {
		return err
	}
	err := tx.change(`UPDATE jobs SET state = $2, failure = '' WHERE number = $1 AND state IN ($3, $4)`, job.Number, Running, Failed, Cancelled)
	if errors.Is(err, ErrNotFound) {
		return Invalidf("only a job that failed or was cancelled can be resumed")
	} else if err != nil {
		return err
	}
	if err := tx.exec(`UPDATE steps SET errors = 0, crashes = 0 WHERE job = $1 AND NOT done`, job.Number); err != nil {
		return err
	}
	return tx.Log("resume job", Detail{"job": job.Number})
}

// FinishedSince counts the annotations and adjudications that were finished after a time.
func (s *Store) FinishedSince(ctx context.Context, since time.Time) (int64, error) {
	return s.read(ctx).number(`SELECT count(*) FROM layers WHERE kind IN ($1, $2) AND finished AND touched > $3`, Annotation, Gold, since.UnixMilli())
}
