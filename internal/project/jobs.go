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
	By         string `json:"by,omitempty" enum:"note,patient" doc:"fill: one form for each note (the default) or patient"`
	Event      string `json:"event,omitempty" doc:"fill: the event of a longitudinal study that the records belong to"`
	Model      int64  `json:"model,omitzero" doc:"preannotate, fill: the number of a trained model"`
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
	Who      string      `json:"who"`
	State    JobState    `json:"state"`
	// Total and Done count notes or, for a job of one step, hundredths.
	Total int64 `json:"total"`
	Done  int64 `json:"done"`
	// SetAside counts the notes that failed by themselves.
	SetAside int64     `json:"set_aside"`
	Failure  string    `json:"failure,omitempty"`
	Created  time.Time `json:"created"`
}

const jobQuery = `SELECT number, kind, settings, who, state, total, done, failed, failure, created FROM jobs `

func jobFields(j *Job) []any {
	return []any{&j.Number, &j.Kind, asJSON{&j.Settings}, &j.Who, &j.State, &j.Total, &j.Done, &j.SetAside, &j.Failure, asTime{&j.Created}}
}

// Job finds a job.
func (s *Store) Job(ctx context.Context, number int64) (Job, error) {
	return one(s.read(ctx), jobFields, jobQuery+`WHERE number = $1`, number)
}

// Jobs lists the latest jobs, of one kind if it is named.
func (s *Store) Jobs(ctx context.Context, kind string) ([]Job, error) {
	return all(s.read(ctx), jobFields, jobQuery+`WHERE $1 IN (kind, '') ORDER BY number DESC LIMIT $2`, kind, PageSize)
}

// SetAside names the first notes that a job could not process, and why.
func (s *Store) SetAside(ctx context.Context, job int64) ([]string, error) {
	return all(s.read(ctx), itself[string], `SELECT message FROM set_aside WHERE job = $1 ORDER BY message LIMIT 1000`, job)
}

// Step names a part of a job, together with the queue entry that may work on it.
type Step struct{ Job, Number, Ticket int64 }

// ErrBusy means that the same work is under way.
var ErrBusy = Invalidf("a job of this kind is still running; wait for it or cancel it")

// AddJob stores a job with the notes of each of its steps.
func (tx *Tx) AddJob(kind string, settings JobSettings, steps [][]int64, total int) (int64, error) {
	if err := tx.checkIdle(kind, settings.Form); err != nil {
		return 0, err
	}
	job, err := tx.number(`INSERT INTO jobs (kind, settings, who, state, total, pending, created) VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING number`,
		kind, asJSON{settings}, tx.who, Running, total, len(steps), tx.store.now())
	for i := 0; err == nil && i < len(steps); i++ {
		err = tx.exec(`INSERT INTO steps (job, number, notes) VALUES ($1, $2, $3)`, job, i, asJSON{steps[i]})
	}
	if err != nil {
		return 0, err
	}
	return job, tx.Log("start "+kind, Detail{"job": job, "settings": settings})
}

// checkIdle keeps two jobs from racing to write the same results.
func (tx *Tx) checkIdle(kind string, form int64) error {
	if err := tx.exclusive("jobs"); err != nil {
		return err
	}
	running, err := all(tx.session, jobFields, jobQuery+`WHERE state = $1 AND kind = $2`, Running, kind)
	for _, job := range running {
		if job.Settings.Form == form {
			return ErrBusy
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
	if err := tx.exec(`UPDATE steps SET tries = 0 WHERE job = $1 AND NOT done`, job.Number); err != nil {
		return err
	}
	return tx.Log("resume job", Detail{"job": job.Number})
}

// OpenSteps lists the steps of a job that are not done.
func (tx *Tx) OpenSteps(job int64) ([]Step, error) {
	return all(tx.session, func(s *Step) []any { return []any{&s.Job, &s.Number, &s.Ticket} },
		`SELECT job, number, ticket FROM steps WHERE job = $1 AND NOT done ORDER BY number`, job)
}

// GiveTicket makes step.Ticket the only queue entry whose work on the step counts.
func (tx *Tx) GiveTicket(step Step) error {
	return tx.exec(`UPDATE steps SET ticket = $3, beat = 0 WHERE job = $1 AND number = $2`, step.Job, step.Number, step.Ticket)
}

// wanted holds while a ticket's work is still needed. The methods that use it give ErrNotFound otherwise.
const wanted = `job = $1 AND number = $2 AND ticket = $3 AND NOT done AND EXISTS (SELECT 1 FROM jobs WHERE jobs.number = $1 AND state = 'running')`

// Claimed is a step that a worker has begun.
type Claimed struct {
	Notes []int64
	// Tries counts this one, and those that ended with their worker's death.
	Tries int
}

// Claim begins a step.
func (tx *Tx) Claim(step Step) (Claimed, error) {
	return one(tx.session, func(c *Claimed) []any { return []any{asJSON{&c.Notes}, &c.Tries} },
		`UPDATE steps SET beat = $4, tries = tries + 1 WHERE `+wanted+` RETURNING notes, tries`, step.Job, step.Number, step.Ticket, tx.store.now())
}

// Unclaim takes back a try that ended because its worker was asked to stop.
func (tx *Tx) Unclaim(step Step) error {
	return tx.exec(`UPDATE steps SET tries = tries - 1 WHERE `+wanted, step.Job, step.Number, step.Ticket)
}

// Beat shows that a step's worker is alive. A job of one step can tell how many hundredths are done.
func (tx *Tx) Beat(step Step, hundredths int64) error {
	err := tx.change(`UPDATE steps SET beat = $4 WHERE `+wanted, step.Job, step.Number, step.Ticket, tx.store.now())
	if err != nil || hundredths == 0 {
		return err
	}
	return tx.exec(`UPDATE jobs SET done = $2 WHERE number = $1`, step.Job, hundredths)
}

// Abandon takes a step from a worker that has shown no sign of life since a time.
func (tx *Tx) Abandon(step Step, since time.Time) error {
	return tx.change(`UPDATE steps SET ticket = 0 WHERE `+wanted+` AND beat < $4`, step.Job, step.Number, step.Ticket, since.UnixMilli())
}

// CompleteStep succeeds at most once for a step, so results written in the same transaction are written once.
func (tx *Tx) CompleteStep(step Step) error {
	return tx.change(`UPDATE steps SET done = TRUE WHERE `+wanted, step.Job, step.Number, step.Ticket)
}

// CountStep adds a completed step to its job's progress. Call it last: it locks the job's row.
func (tx *Tx) CountStep(step Step, notes int, setAside []error) error {
	for _, failure := range setAside {
		if err := tx.exec(`INSERT INTO set_aside (job, message) VALUES ($1, $2)`, step.Job, printable(failure.Error())); err != nil {
			return err
		}
	}
	return tx.change(`UPDATE jobs SET failed = failed + $3, pending = pending - 1,
		done = CASE WHEN pending = 1 THEN total ELSE done + $2 END, state = CASE WHEN pending = 1 THEN 'done' ELSE state END
		WHERE number = $1 AND state = 'running'`, step.Job, notes, len(setAside))
}

// FinishedSince counts the annotations and adjudications that were finished after a time.
func (s *Store) FinishedSince(ctx context.Context, since time.Time) (int64, error) {
	return s.read(ctx).number(`SELECT count(*) FROM layers WHERE kind IN ($1, $2) AND finished AND touched > $3`, Annotation, Gold, since.UnixMilli())
}
