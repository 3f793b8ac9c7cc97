package project_test

import (
	"fmt"
	"math"
	"testing"

	"casebook"
	"casebook/internal/parallel"
	"casebook/internal/project"
	"casebook/internal/project/projecttest"
)

var visit = &casebook.Form{ID: "visit", Items: []casebook.Item{{ID: "fever", Label: "fever", Type: casebook.YesNo}, {ID: "hb", Label: "Hb", Type: casebook.Number}}}

// refill stores the engine's answer on fever for a note, with evidence at a place. An empty value is no answer.
func refill(t *testing.T, store *project.Store, note int64, value string, at int) {
	t.Helper()
	form := must(store.Form(t.Context(), must(store.SaveForm(t.Context(), "lead", visit))(t), 0))(t)
	doc := must(store.Texts(t.Context(), []int64{note}))(t)[0].Doc
	sheet := &casebook.Sheet{Filled: casebook.Filled{ID: doc.ID}, Notes: []*casebook.Document{doc}}
	if value != "" {
		sheet.Answers = []casebook.Answer{{Item: "fever", Values: []string{value}, Confidence: 0.9,
			Provenance: casebook.Provenance{By: "builtin"}, Evidence: []casebook.Evidence{doc.Quote(at, len(doc.Text))}}}
	}
	check(t, store.Update(t.Context(), "lead", func(tx *project.Tx) error { return tx.SaveResult(project.ResultOf(form, sheet, []int64{note})) }))
}

func decide(t *testing.T, store *project.Store, record int64, item string, verdict project.Verdict) error {
	version := must(store.Record(t.Context(), reviewer, record))(t).Cells[item].Version
	return errorOf(store.Decide(t.Context(), reviewer, record, 0, []project.CellChange{{ID: item, Version: version, Value: verdict}}))
}

func answers(t *testing.T, store *project.Store, unreviewed bool) (got string) {
	t.Helper()
	for sheet, err := range store.Sheets(t.Context(), lead, must(store.Form(t.Context(), 1, 0))(t), unreviewed) {
		check(t, err)
		for _, answer := range sheet.Answers {
			got += fmt.Sprintf("%s=%s %s;", answer.Item, answer.Values[0], answer.Status)
			for _, e := range answer.Evidence {
				equal(t, sheet.Notes[0].Text[e.Start:e.End], e.Text)
			}
		}
	}
	return got
}

func TestRefillingKeepsDecisionsAndReopensContradictedOnes(t *testing.T) {
	each(t, func(t *testing.T, store *project.Store) {
		ctx := t.Context()
		projecttest.Import(t, store, false, &casebook.Document{ID: "n", Text: awkward})
		refill(t, store, 1, "yes", 20)
		equal(t, answers(t, store, false), "")
		equal(t, answers(t, store, true), "fever=yes suggested;")

		invalid(t, decide(t, store, 1, "fever", project.Verdict{Action: "correct", Values: []string{"no"}}), "reason")
		invalid(t, decide(t, store, 1, "hb", project.Verdict{Action: "correct", Values: []string{"9,1"}, Why: "missed"}), "decimal point")
		no := project.Verdict{Action: "correct", Values: []string{"no"}, Why: "denied", Evidence: []project.Quotation{{Doc: "n", Start: 16, End: 21}}}
		for range 2 {
			equal(t, must(store.Decide(ctx, reviewer, 1, 0, []project.CellChange{{ID: "fever", Version: 1, Value: no}}))(t).Conflicted(), false)
		}
		equal(t, must(store.Decide(ctx, lead, 1, 0, []project.CellChange{{ID: "fever", Version: 1, Value: project.Verdict{Action: "accept"}}}))(t).Conflicted(), true)
		is(t, errorOf(store.Decide(ctx, monitor, 1, 0, nil)), project.ErrForbidden)
		is(t, errorOf(store.OpenRecord(ctx, ana, 1)), project.ErrNotFound)

		refill(t, store, 1, "yes", 20)
		equal(t, answers(t, store, false), "fever=no corrected;")
		refill(t, store, 1, "yes", 5)
		cell := must(store.Record(ctx, reviewer, 1))(t).Cells["fever"]
		equal(t, fmt.Sprint(cell.Reopened, cell.Decision.Answer.Values, cell.Decision.Answer.Evidence[0].Text), "true [no]fever")
		equal(t, answers(t, store, true), "")
		equal(t, must(store.AcceptInBulk(ctx, reviewer, 1, project.Bulk{Why: "deadline"}))(t), 0)
		check(t, decide(t, store, 1, "fever", project.Verdict{Action: "accept"}))
		equal(t, answers(t, store, false), "fever=yes accepted;")

		trail := must(parallel.Collect(store.Audit(ctx, monitor, must(store.Form(ctx, 1, 0))(t))))(t)[0]
		got := ""
		for _, change := range trail.Changes {
			got += fmt.Sprintf("%s %s %v %s|", change.Who, change.How, change.To, change.Why)
		}
		equal(t, got, "rita corrected [no] denied|lead refilled, decision reopened [yes] form version 1|rita accepted [yes] |")
	})
}

func TestABlindCheckMeasuresEachItem(t *testing.T) {
	each(t, func(t *testing.T, store *project.Store) {
		ctx := t.Context()
		engine, truth := []string{"yes", "yes", "yes", "", "no", "", "yes", ""}, []string{"yes", "yes", "no", "yes", "no", "", "yes", "yes"}
		for i, value := range engine {
			projecttest.Import(t, store, false, &casebook.Document{ID: fmt.Sprint(i), Text: "fever"})
			refill(t, store, int64(i+1), value, 0)
		}
		equal(t, must(store.AcceptInBulk(ctx, reviewer, 1, project.Bulk{AtLeast: 0.9, Why: "deadline"}))(t), 5)
		equal(t, must(store.Record(ctx, lead, 1))(t).Cells["fever"].Decision.How(), "accepted in bulk")
		number := must(store.DrawCheck(ctx, "lead", 1, 8, 7, reviewer.Name))(t)
		is(t, errorOf(store.OpenRecord(ctx, reviewer, 1)), project.ErrBlind)
		is(t, errorOf(store.Records(ctx, reviewer, 1, false, 0)), project.ErrBlind)
		is(t, errorOf(parallel.Collect(store.Sheets(ctx, reviewer, must(store.Form(ctx, 1, 0))(t), true))), project.ErrBlind)

		for _, value := range truth {
			record := must(store.NextRecord(ctx, 1, number, 0))(t)
			equal(t, len(must(store.OpenRecord(ctx, reviewer, record))(t).Cells), 0)
			if value != "" {
				check(t, decide(t, store, record, "fever", project.Verdict{Action: "correct", Values: []string{value}}))
			}
			check(t, store.CompleteAbstraction(ctx, reviewer, record, must(store.Record(ctx, reviewer, record))(t).Version))
			is(t, decide(t, store, record, "hb", project.Verdict{Action: "correct"}), project.ErrForbidden)
		}
		must(store.OpenRecord(ctx, reviewer, 1))(t)
		_, form, records, err := store.CheckResults(ctx, monitor, number)
		check(t, err)
		results := project.MeasureAccuracy(form.Definition, records, false, 1)
		// 3 of 5 found and 3 of 4 right. Observed agreement is 5/8, and that by chance (5·4 + 2·1 + 1·3)/64.
		fever := results[0]
		equal(t, fmt.Sprintf("%.3f %.3f %.3f %.3f %.3f", fever.Sensitivity.Value, fever.Sensitivity.Low, fever.Sensitivity.High, fever.PredictiveValue.Value, fever.Kappa.Value), "0.600 0.231 0.882 0.750 0.385")
		equal(t, fever.Kappa.Low < 0.385 && fever.Kappa.High > 0.385, true)
		equal(t, math.IsNaN(results[1].Sensitivity.Value) && math.IsNaN(results[1].Kappa.Value), true)
	})
}
