package project_test

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"casebook"
	"casebook/internal/project"
	"casebook/internal/project/projecttest"
)

func TestAProjectMovesWithItsLargeFilesUnlessItIsInUse(t *testing.T) {
	t.Parallel()
	ctx, store, target := t.Context(), projecttest.Open(t, projecttest.Folder(t)), projecttest.Postgres(t)
	body, number := make([]byte, 9<<20), int64(0)
	must(rand.NewChaCha8([32]byte{}).Read(body))(t)
	check(t, store.Update(ctx, "lead", func(tx *project.Tx) (err error) {
		number, err = tx.AddFile(project.ModelFile, "large", nil, body)
		return err
	}))
	check(t, store.Announce(ctx, project.Worker{Name: "server"}, time.Hour))
	if err := store.MoveTo(ctx, target); err == nil || !strings.Contains(err.Error(), "stop it first") {
		t.Fatalf("moving under a server gave %v", err)
	}
	check(t, store.Leave(ctx, "server"))
	check(t, store.MoveTo(ctx, target))
	moved := projecttest.Open(t, target)
	if !bytes.Equal(must(moved.FileBody(ctx, project.ModelFile, number))(t), body) || must(moved.Key(ctx))(t) != must(store.Key(ctx))(t) {
		t.Error("the file or the key changed")
	}
	if err := store.MoveTo(ctx, target); err == nil || !strings.Contains(err.Error(), "never overwrites") {
		t.Errorf("moving onto a project gave %v", err)
	}
}

func TestARowThatIsGoneIsDeletedUnlessAPersonDecidedInIt(t *testing.T) {
	t.Parallel()
	projecttest.Each(t, func(t *testing.T, place func() string) {
		ctx, store, lead := t.Context(), projecttest.Open(t, place()), project.User{Name: "lead", Role: project.Lead}
		doc := &casebook.Document{ID: "n", Text: "fever"}
		projecttest.Import(t, store, false, doc)
		number := must(store.SaveForm(ctx, "lead", &casebook.Form{ID: "f", Items: []casebook.Item{{ID: "fever", Label: "fever", Type: casebook.YesNo}}}))(t)
		form := must(store.Form(ctx, number, 0))(t)
		fill := func(events ...string) []project.Record {
			lines := project.Lines{Place: 1}
			for _, event := range events {
				filled := casebook.Filled{ID: "p", Event: event, Answers: []casebook.Answer{{Item: "fever", Values: []string{casebook.Yes}, Confidence: 1}}}
				lines.Results = append(lines.Results, project.ResultOf(form, &casebook.Sheet{Filled: filled}, []int64{1}))
			}
			check(t, store.Update(ctx, "lead", func(tx *project.Tx) error {
				return tx.SaveLines(form, []project.Lines{lines}, func(event string) bool { return event != "other" })
			}))
			return must(store.Records(ctx, lead, number, false, 0))(t)
		}
		decided := fill("kept", "decided", "gone", "other")[1]
		must(store.AcceptInBulk(ctx, lead, number, project.Bulk{Record: decided.Number, Version: decided.Version, Why: "read"}))(t)
		left := fill("kept")
		if len(left) != 3 || left[1].Event != "decided" || left[2].Event != "other" {
			t.Fatalf("got %+v", left)
		}
		if cell := left[1].Cells["fever"]; !cell.Reopened || cell.Decision == nil || cell.Machine != nil || left[1].Waiting != 1 {
			t.Errorf("got %+v", cell)
		}
	})
}
