package project

import (
	"context"
	"time"
)

// Step names a part of a job, together with the queue entry that may work on it.
type Step struct{ Job, Number, Ticket int64 }

func (tx *Tx) addSteps(job, first int64, notes [][]int64, crashes int) ([]Step, error) {
	steps := make([]Step, len(notes))
	for i := range notes {
		steps[i] = Step{Job: job, Number: first + int64(i)}
		if err := tx.exec(`INSERT INTO steps (job, number, notes, crashes) VALUES ($1, $2, $3, $4)`, job, steps[i].Number, asJSON{notes[i]}, crashes); err != nil {
			return nil, err
		}
	}
	return steps, nil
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

// Claimed is a step that a worker has taken.
type Claimed struct {
	Notes []int64
	// Errors counts the earlier tries that failed, and Crashes those that never ended.
	Errors, Crashes int
}

// Claim takes a step.
func (tx *Tx) Claim(step Step) (Claimed, error) {
	return one(tx.session, func(c *Claimed) []any { return []any{asJSON{&c.Notes}, &c.Errors, &c.Crashes} },
		`UPDATE steps SET beat = `+tx.store.clock+` WHERE `+wanted+` RETURNING notes, errors, crashes`, step.Job, step.Number, step.Ticket)
}

// CountTries sets a step's counts. A try is counted as a crash before it begins, since a dead worker cannot count.
func (tx *Tx) CountTries(step Step, errors, crashes int) error {
	return tx.change(`UPDATE steps SET errors = $4, crashes = $5 WHERE `+wanted, step.Job, step.Number, step.Ticket, errors, crashes)
}

// Acquit takes back the crash of a worker that was given up for dead, and was only slow.
func (tx *Tx) Acquit(step Step) error {
	return tx.exec(`UPDATE steps SET crashes = crashes - 1 WHERE job = $1 AND number = $2 AND crashes > 0`, step.Job, step.Number)
}

// Beat shows that a step's worker is alive. A job of one step can tell how many hundredths are done.
func (tx *Tx) Beat(step Step, hundredths int64) error {
	err := tx.change(`UPDATE steps SET beat = `+tx.store.clock+` WHERE `+wanted, step.Job, step.Number, step.Ticket)
	if err != nil || hundredths == 0 {
		return err
	}
	return tx.exec(`UPDATE jobs SET done = $2 WHERE number = $1`, step.Job, hundredths)
}

// Clock returns the database's time, by which signs of life are dated.
func (s *Store) Clock(ctx context.Context) (time.Time, error) {
	ms, err := s.read(ctx).number(`SELECT ` + s.clock)
	return time.UnixMilli(ms), err
}

// AliveSince lists the tickets whose workers have shown a sign of life since a time.
func (s *Store) AliveSince(ctx context.Context, since time.Time) ([]int64, error) {
	return all(s.read(ctx), itself[int64], `SELECT ticket FROM steps WHERE NOT done AND beat >= $1 ORDER BY ticket`, since.UnixMilli())
}

// Abandon takes a step from a worker that has shown no sign of life since a time.
func (tx *Tx) Abandon(step Step, since time.Time) error {
	return tx.change(`UPDATE steps SET ticket = 0 WHERE `+wanted+` AND beat < $4`, step.Job, step.Number, step.Ticket, since.UnixMilli())
}

// DropTicket deletes a queue entry whose work no longer counts. River itself never deletes one that it takes to be running.
func (tx *Tx) DropTicket(step Step) error {
	return tx.exec(`DELETE FROM river_job WHERE id = $3 AND NOT EXISTS (SELECT 1 FROM steps WHERE `+wanted+`)`, step.Job, step.Number, step.Ticket)
}

// CompleteStep succeeds at most once for a step, so results written in the same transaction are written once.
func (tx *Tx) CompleteStep(step Step) error {
	if tx.store.impatient != "" {
		if err := tx.exec(tx.store.impatient); err != nil {
			return err
		}
	}
	return tx.change(`UPDATE steps SET done = TRUE WHERE `+wanted, step.Job, step.Number, step.Ticket)
}

// SplitStep puts new steps, which start with some crashes to their name, in the place of one.
func (tx *Tx) SplitStep(step Step, parts [][]int64, crashes int) ([]Step, error) {
	if err := tx.CompleteStep(step); err != nil {
		return nil, err
	}
	if err := tx.change(`UPDATE jobs SET pending = pending + $2 WHERE number = $1 AND state = 'running'`, step.Job, len(parts)-1); err != nil {
		return nil, err
	}
	last, err := tx.number(`SELECT max(number) FROM steps WHERE job = $1`, step.Job)
	if err != nil {
		return nil, err
	}
	return tx.addSteps(step.Job, last+1, parts, crashes)
}

// Aside is a note that a job could not process.
type Aside struct {
	Note int64
	Err  error
}

// CountStep adds a completed step to its job's progress. Call it last: it locks the job's row.
func (tx *Tx) CountStep(step Step, notes, skipped int, setAside []Aside) error {
	for _, aside := range setAside {
		if err := tx.exec(`INSERT INTO set_aside (job, note, message) VALUES ($1, $2, $3)`, step.Job, aside.Note, printable(aside.Err.Error())); err != nil {
			return err
		}
	}
	return tx.change(`UPDATE jobs SET failed = failed + $3, skipped = skipped + $4, pending = pending - 1,
		done = CASE WHEN pending = 1 THEN total ELSE done + $2 END, state = CASE WHEN pending = 1 THEN 'done' ELSE state END
		WHERE number = $1 AND state = 'running'`, step.Job, notes, len(setAside), skipped)
}
