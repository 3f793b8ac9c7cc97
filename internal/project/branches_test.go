package project_test

import (
	"fmt"
	"testing"

	"casebook"
	"casebook/internal/project"
	"casebook/internal/project/projecttest"
)

func TestCorrectionsCloseAndOpenBranches(t *testing.T) {
	when := func(item, value string) *casebook.Condition {
		return &casebook.Condition{Item: item, Op: "=", Value: value}
	}
	smoking := &casebook.Form{ID: "smoking", Items: []casebook.Item{
		{ID: "smokes", Label: "smokes", Type: casebook.YesNo},
		{ID: "pipe", Label: "pipe", Type: casebook.YesNo, When: when("smokes", "yes")},
		{ID: "daily", Label: "daily", Type: casebook.YesNo, When: when("pipe", "yes")},
		{ID: "quit", Label: "quit", Type: casebook.YesNo, When: when("smokes", "no")},
	}}
	each(t, func(t *testing.T, store *project.Store) {
		ctx, doc := t.Context(), &casebook.Document{ID: "n", Text: "Smoked a pipe daily."}
		projecttest.Import(t, store, false, doc)
		form := must(store.Form(ctx, must(store.SaveForm(ctx, "lead", smoking))(t), 0))(t)
		sheet := &casebook.Sheet{Filled: casebook.Filled{ID: "n"}, Notes: []*casebook.Document{doc}}
		for _, item := range []string{"smokes", "pipe", "daily"} {
			sheet.Answers = append(sheet.Answers, casebook.Answer{Item: item, Values: []string{"yes"}, Confidence: 0.9})
		}
		check(t, store.Update(ctx, "lead", func(tx *project.Tx) error { return tx.SaveResult(project.ResultOf(form, sheet, []int64{1})) }))
		state := func() string {
			review := must(store.OpenRecord(ctx, reviewer, 1))(t)
			return fmt.Sprint(review.Waiting, review.Branches)
		}
		equal(t, state(), "3 map[quit:closed]")

		check(t, decide(t, store, 1, "pipe", project.Verdict{Action: "accept"}))
		check(t, decide(t, store, 1, "smokes", project.Verdict{Action: "correct", Values: []string{"no"}, Why: "in the past"}))
		equal(t, state(), "1 map[daily:closed pipe:closed quit:opened]")
		equal(t, must(store.AcceptInBulk(ctx, reviewer, 1, project.Bulk{Why: "deadline"}))(t), 0)
		equal(t, answers(t, store, true), "smokes=no corrected;")
		check(t, decide(t, store, 1, "quit", project.Verdict{Action: "correct", Values: []string{"yes"}, Why: "missed"}))
		equal(t, answers(t, store, false), "smokes=no corrected;quit=yes corrected;")

		check(t, decide(t, store, 1, "smokes", project.Verdict{Action: "undo"}))
		equal(t, state(), "2 map[quit:closed]")
		equal(t, answers(t, store, false), "pipe=yes accepted;")
	})
}
