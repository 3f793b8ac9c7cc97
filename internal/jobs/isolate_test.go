package jobs

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"casebook"
	"casebook/internal/project"
	"casebook/internal/project/projecttest"
)

// withNotes returns a queue that is not working yet, on notes whose patients have two each.
func withNotes(t *testing.T, location string, notes int) *Queue {
	q := must(New(projecttest.Open(t, location), Options{Workers: 2}))(t)
	var docs []*casebook.Document
	for i := range notes {
		docs = append(docs, &casebook.Document{ID: fmt.Sprint("n", i+1), Lang: "en", Text: "Mrs Quillfeather has fever.", Meta: casebook.Meta{"patient": fmt.Sprint("p", i/2)}})
	}
	projecttest.Import(t, q.store, false, docs...)
	return q
}

func start(t *testing.T, q *Queue) {
	check(t, q.Start(t.Context()))
	t.Cleanup(func() { check(t, q.Stop(context.WithoutCancel(t.Context()))) })
}

// panicOn makes a kind of job panic, with a note's text, in the steps that hold certain notes.
func panicOn(q *Queue, name string, deadly func(note int64) bool) {
	kind := q.kinds[name]
	work := kind.work
	kind.work = func(ctx context.Context, s *step) error {
		if slices.ContainsFunc(s.notes, deadly) {
			panic("Mrs Quillfeather")
		}
		return work(ctx, s)
	}
	q.kinds[name] = kind
}

func TestAPatientWhoseNotePanicsIsSetAside(t *testing.T) {
	t.Parallel()
	projecttest.Each(t, func(t *testing.T, place func() string) {
		ctx, q := t.Context(), withNotes(t, place(), 8)
		panicOn(q, Deidentify, func(note int64) bool { return note == 3 })
		start(t, q)
		job := must(q.Wait(ctx, must(q.Add(ctx, "lead", Deidentify, project.JobSettings{}))(t)))(t)
		problems := strings.Join(must(q.store.SetAside(ctx, job.Number, 10))(t), "\n")
		if job.Done != 8 || job.SetAside != 2 || !strings.HasPrefix(problems, "note n3: one of the patient's notes failed") || strings.Contains(problems, "Quill") {
			t.Errorf("got %+v and %s", job, problems)
		}
		var done []string
		for text, err := range q.store.Corpus(ctx, project.DeidentifiedSet) {
			if err == nil && text.Doc.Text == "Mrs [NAME] has fever." {
				done = append(done, text.ID)
			}
		}
		if got := strings.Join(done, " "); got != "n1 n2 n5 n6 n7 n8" {
			t.Errorf("de-identified %s", got)
		}
	})
}

func TestAFaultOfEveryNoteFailsTheJob(t *testing.T) {
	t.Parallel()
	ctx, q := t.Context(), withNotes(t, projecttest.Folder(t), 40)
	panicOn(q, Preannotate, func(int64) bool { return true })
	start(t, q)
	job, _ := q.Wait(ctx, must(q.Add(ctx, "lead", Preannotate, project.JobSettings{All: true}))(t))
	if job.State != project.Failed || !strings.Contains(job.Failure, "every note so far") {
		t.Errorf("got %+v", job)
	}
}

func TestAStepThatCrashedItsWorkersIsSplitAndNoInnocentNoteIsLost(t *testing.T) {
	t.Parallel()
	projecttest.Each(t, func(t *testing.T, place func() string) {
		ctx, q := t.Context(), withNotes(t, place(), 6)
		kind := q.kinds[Preannotate]
		kind.work = func(ctx context.Context, s *step) error {
			if len(s.notes) > 1 || q.room.TryAcquire(1) {
				t.Errorf("the suspects %v did not run alone", s.notes)
			}
			return q.preannotate(ctx, s)
		}
		q.kinds[Preannotate] = kind
		number := must(q.Add(ctx, "lead", Preannotate, project.JobSettings{All: true}))(t)
		check(t, q.store.Update(ctx, "", func(tx *project.Tx) error { return tx.CountTries(must(tx.OpenSteps(number))(t)[0], 0, crashesToSplit) }))
		start(t, q)
		if job := must(q.Wait(ctx, number))(t); job.Done != 6 || job.SetAside != 0 {
			t.Errorf("got %+v", job)
		}
	})
}

func TestStepsHoldEachNoteOnceAndPatientsWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		notes := make([]project.Note, rapid.IntRange(0, 300).Draw(t, "notes"))
		for i := range notes {
			notes[i] = project.Note{Number: int64(i), Words: rapid.IntRange(0, 9000).Draw(t, "words"), Patient: rapid.StringMatching(`[a-f]{0,2}`).Draw(t, "patient")}
		}
		byPatient := rapid.Bool().Draw(t, "byPatient")
		steps, stepOf := cut(slices.Clone(notes), byPatient, rapid.Bool().Draw(t, "slow")), map[string]int{}
		if all := slices.Sorted(slices.Values(slices.Concat(steps...))); !slices.Equal(all, numbersOf(notes)) {
			t.Fatalf("the steps hold %v", all)
		}
		for i, step := range steps {
			for _, number := range step {
				patient := notes[number].Patient
				if earlier, seen := stepOf[patient]; byPatient && patient != "" && seen && earlier != i {
					t.Fatalf("patient %s is in two steps", patient)
				}
				stepOf[patient] = i
			}
		}
	})
}
