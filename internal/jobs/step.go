package jobs

import (
	"context"
	"errors"
	"sync/atomic"

	"casebook"
	"casebook/internal/project"
	"casebook/ner"
)

// hundredths is the progress of a job that is one step.
type hundredths = atomic.Int64

// step gathers what one try at a part of a job has made.
type step struct {
	project.Job
	notes      []int64
	hundredths *hundredths
	setAside   []project.Aside
	skipped    int
	writes     []func(*project.Tx) error
}

// write adds to what commits when the step completes.
func (s *step) write(write func(*project.Tx) error) { s.writes = append(s.writes, write) }

// putAside records why a note could not be done.
func (s *step) putAside(note project.Note, err error) {
	if _, named := errors.AsType[*casebook.NoteError](err); !named {
		err = &casebook.NoteError{ID: note.ID, Err: err}
	}
	s.setAside = append(s.setAside, project.Aside{Note: note.Number, Err: err})
}

// byPatient reports whether a job needs all notes of a patient together.
func byPatient(job project.Job) bool {
	return job.Kind == Identify || job.Kind == Deidentify || job.Kind == Fill && job.Settings.By != ByNote
}

// unitsOf groups notes by patient if asked, in the order in which the patients first appear. Any other note stands alone.
func unitsOf[T any](items []T, noteOf func(T) project.Note, byPatient bool) [][]T {
	var units [][]T
	places := map[string]int{}
	for i, item := range items {
		patient := noteOf(item).Patient
		if place, known := places[patient]; known {
			units[place] = append(units[place], item)
			continue
		} else if byPatient && patient != "" {
			places[patient] = len(units)
		}
		units = append(units, items[i:i+1:i+1])
	}
	return units
}

func numbersOf(notes []project.Note) []int64 {
	numbers := make([]int64, len(notes))
	for i, note := range notes {
		numbers[i] = note.Number
	}
	return numbers
}

// cut divides notes into steps, which end after so many notes or words that their commit never keeps
// an annotator waiting. Those of slow work are far smaller, so that workers end together and a crash costs little.
func cut(notes []project.Note, byPatient, slow bool) [][]int64 {
	mostNotes, mostWords := 100, 30_000
	if slow {
		mostNotes, mostWords = min(len(notes)/1000+1, 10), 3000
	}
	var steps [][]int64
	words := 0
	for i, unit := range unitsOf(notes, func(n project.Note) project.Note { return n }, byPatient) {
		if i == 0 || len(steps[len(steps)-1]) >= mostNotes || words >= mostWords {
			steps, words = append(steps, nil), 0
		}
		for _, note := range unit {
			steps[len(steps)-1], words = append(steps[len(steps)-1], note.Number), words+note.Words
		}
	}
	return steps
}

const noNotes = "there are no notes; upload or import some first"

// planNotes cuts a scope into the steps of a job, and checks that its model exists.
func (q *Queue) planNotes(ctx context.Context, job *project.Job, scope project.Scope, ifNone string) ([][]int64, error) {
	slow := job.Queue != ""
	if job.Settings.Model != 0 {
		model, err := q.ModelFile(ctx, job.Settings.Model)
		if err != nil {
			return nil, err
		}
		slow = slow || hasEncoder(model.Info)
	}
	if job.Settings.Retry != 0 {
		scope += " AND " + project.SetAsideBy(job.Settings.Retry)
	}
	if byPatient(*job) && scope != project.Uploaded {
		scope = scope.WithPatients()
	}
	notes, err := q.store.Notes(ctx, scope)
	if err == nil && len(notes) == 0 {
		err = project.Invalidf("%s", ifNone)
	}
	return cut(notes, byPatient(*job), slow), err
}

func hasEncoder(model ner.Info) bool { return model.Kind != "linear" }
