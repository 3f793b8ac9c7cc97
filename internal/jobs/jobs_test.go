package jobs

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"casebook"
	"casebook/internal/parallel"
	"casebook/internal/project"
	"casebook/internal/project/projecttest"
	"casebook/internal/testkit"
	"casebook/sample"
)

var check = testkit.Check

func must[T any](value T, err error) func(testing.TB) T { return testkit.Must(value, err) }

// countKind is a job of six steps that each leave a line in the history.
func countKind(before func(context.Context, int64) error) kind {
	return kind{
		plan: func(context.Context, *project.Job) ([][]int64, error) {
			return [][]int64{{1}, {2}, {3}, {4}, {5}, {6}}, nil
		},
		work: func(ctx context.Context, s *step) error {
			s.write(func(tx *project.Tx) error { return tx.Log(fmt.Sprint("step ", s.notes[0]), nil) })
			return before(ctx, s.notes[0])
		},
	}
}

// counting starts a worker that knows that kind too.
func counting(t *testing.T, location string, before func(context.Context, int64) error) *Queue {
	q := must(New(projecttest.Open(t, location), Options{Workers: 2, Lease: time.Minute}))(t)
	q.kinds["count"] = countKind(before)
	check(t, q.Start(t.Context()))
	t.Cleanup(func() { check(t, q.Stop(context.WithoutCancel(t.Context()))) })
	return q
}

func wantEachStepOnce(t *testing.T, q *Queue, number int64) {
	t.Helper()
	job, written := must(q.Wait(t.Context(), number))(t), map[string]int{}
	for _, event := range must(q.store.History(t.Context(), project.HistoryFilter{}))(t) {
		if strings.HasPrefix(event.Action, "step") {
			written[event.Action]++
		}
	}
	if got := fmt.Sprint(job.Done, written); got != "6 map[step 1:1 step 2:1 step 3:1 step 4:1 step 5:1 step 6:1]" {
		t.Errorf("done and written: %s", got)
	}
}

func TestAJobIsRetriedFailsAndResumes(t *testing.T) {
	t.Parallel()
	projecttest.Each(t, func(t *testing.T, place func() string) {
		t.Parallel()
		var flaky, broken atomic.Int64
		location := place()
		store := projecttest.Open(t, location)
		q := counting(t, location, func(ctx context.Context, note int64) error {
			for note == 5 && broken.Load() == maxErrors-1 { // the job fails only when the other steps are done
				if job, _ := store.Job(ctx, 1); job.Done == 5 || !sleep(ctx, 10*time.Millisecond) {
					break
				}
			}
			if note == 2 && flaky.Add(1) == 1 || note == 5 && broken.Add(1) <= maxErrors {
				return errors.New("the disk is full")
			}
			return nil
		})
		number := must(q.Add(t.Context(), "lead", "count", project.JobSettings{}))(t)
		if _, err := q.Add(t.Context(), "lead", "count", project.JobSettings{}); !errors.Is(err, project.ErrBusy) {
			t.Errorf("a second job gave %v", err)
		}
		if job, _ := q.Wait(t.Context(), number); job.State != project.Failed || job.Done != 5 || job.Failure != "the disk is full" {
			t.Fatalf("got %+v", job)
		}
		check(t, q.Resume(t.Context(), "lead", number))
		wantEachStepOnce(t, q, number)
	})
}

func TestCancellingInterruptsAStep(t *testing.T) {
	t.Parallel()
	projecttest.Each(t, func(t *testing.T, place func() string) {
		t.Parallel()
		var first sync.Once
		began, ended := make(chan struct{}), make(chan struct{})
		q := counting(t, place(), func(ctx context.Context, _ int64) (err error) {
			first.Do(func() {
				close(began)
				<-ctx.Done()
				close(ended)
			})
			return nil // even a step that ignores it writes nothing
		})
		number := must(q.Add(t.Context(), "lead", "count", project.JobSettings{}))(t)
		<-began
		check(t, q.Cancel(t.Context(), "lead", number))
		<-ended
		if job, _ := q.Wait(t.Context(), number); job.State != project.Cancelled || job.Done != 0 {
			t.Fatalf("got %+v", job)
		}
		check(t, q.Resume(t.Context(), "lead", number))
		wantEachStepOnce(t, q, number)
	})
}

func TestAnotherWorkerTakesOverFromOneThatFallsSilent(t *testing.T) {
	t.Parallel()
	projecttest.Each(t, func(t *testing.T, place func() string) {
		t.Parallel()
		location, stuck, wake := place(), make(chan struct{}, 6), make(chan struct{})
		silent := must(New(projecttest.Open(t, location), Options{Workers: 1, Lease: 24 * time.Hour}))(t) // so long that it shows no sign of life
		healthy := must(New(projecttest.Open(t, location), Options{Lease: 5 * time.Second}))(t)
		for q, before := range map[*Queue]func(){silent: func() { stuck <- struct{}{}; <-wake }, healthy: func() {}} {
			q.kinds["count"] = countKind(func(context.Context, int64) error { before(); return nil })
		}
		number := must(silent.Add(t.Context(), "lead", "count", project.JobSettings{}))(t)
		check(t, silent.Start(t.Context()))
		<-stuck
		check(t, healthy.Start(t.Context()))
		must(healthy.Wait(t.Context(), number))(t)
		close(wake)
		check(t, errors.Join(silent.Stop(t.Context()), healthy.Stop(t.Context())))
		wantEachStepOnce(t, healthy, number)
	})
}

func TestRetrainingNeverSuggestsOnANoteThatItLearntFrom(t *testing.T) {
	t.Parallel()
	projecttest.Each(t, func(t *testing.T, place func() string) {
		t.Parallel()
		ctx, q := t.Context(), counting(t, place(), nil)
		ana, ben := project.User{Name: "ana", Role: project.Annotator}, project.User{Name: "ben", Role: project.Annotator}
		check(t, errors.Join(q.store.AddUser(ctx, "lead", ana, ""), q.store.AddUser(ctx, "lead", ben, "")))
		var numbers []int64
		for i := range 10 {
			// The last note repeats the first under another id.
			projecttest.Import(t, q.store, true, &casebook.Document{ID: fmt.Sprint(i), Lang: "en", Text: fmt.Sprintf("The zorblat was seen in room %d.", i%9)})
			numbers = append(numbers, int64(i+1))
		}
		check(t, q.store.Update(ctx, "lead", func(tx *project.Tx) error { return tx.Choose(numbers) }))
		_, _, err := q.store.Assign(ctx, "lead", sample.AssignOptions{Annotators: []string{"ana", "ben"}})
		check(t, err)
		for _, layer := range must(q.store.Assignments(ctx, ana))(t) {
			if layer.Note <= 8 {
				must(q.store.Save(ctx, ana, layer.Number, 0, []project.Entry{{ID: "a", Value: project.Mark{Span: &casebook.Span{Label: "Procedure", Start: 4, End: 11}}}}))(t)
				check(t, q.store.Finish(ctx, ana, layer.Number, 1))
			}
		}
		settings := must(q.store.Settings(ctx))(t)
		settings.RetrainEvery = 8
		check(t, q.store.SaveSettings(ctx, "lead", settings))
		check(t, q.retrainIfDue(ctx))
		must(q.Wait(ctx, 1))(t)
		must(q.Wait(ctx, 2))(t)
		for _, layer := range must(q.store.Assignments(ctx, ben))(t) {
			if got := len(must(q.store.OpenLayer(ctx, ben, layer.Number))(t).Entries) > 0; got != (layer.Note == 9) {
				t.Errorf("note %d has suggestions: %v", layer.Note, got)
			}
		}
	})
}

func TestFillingSetsABadNoteAside(t *testing.T) {
	t.Parallel()
	projecttest.Each(t, func(t *testing.T, place func() string) {
		ctx, q := t.Context(), counting(t, place(), nil)
		of := func(patient string) casebook.Meta { return casebook.Meta{"patient": patient} }
		projecttest.Import(t, q.store, false, &casebook.Document{ID: "a", Lang: "en", Text: "Seen today.", Meta: of("p1")},
			&casebook.Document{ID: "b", Lang: "xx", Text: "No fever.", Meta: of("p2")}, &casebook.Document{ID: "c", Lang: "en", Text: "No fever.", Meta: of("p1")},
			&casebook.Document{ID: "d", Lang: "en", Text: "Fever."})
		form := must(q.store.SaveForm(ctx, "lead", &casebook.Form{ID: "f", Lang: "en", Items: []casebook.Item{{ID: "fever", Label: "fever", Type: casebook.YesNo}}}))(t)
		job := must(q.Wait(ctx, must(q.Add(ctx, "lead", Fill, project.JobSettings{Form: form, By: ByPatient}))(t)))(t)
		sheets := must(parallel.Collect(q.store.Sheets(ctx, project.User{Name: "lead", Role: project.Lead}, must(q.store.Form(ctx, form, 0))(t), true)))(t)
		if job.SetAside != 2 || len(sheets) != 2 || sheets[0].ID != "p1" || sheets[0].Answers[0].Evidence[0].Doc != "c" || sheets[1].Error == "" {
			t.Errorf("got %+v, %q and %+v", job, must(q.store.SetAside(ctx, job.Number, 10))(t), sheets)
		}
		if _, err := q.Add(ctx, "lead", Fill, project.JobSettings{Form: form, By: ByNote}); err == nil {
			t.Error("the form was filled by note as well as by patient")
		}
	})
}
