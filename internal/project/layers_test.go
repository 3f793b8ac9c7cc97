package project_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"casebook"
	"casebook/internal/parallel"
	"casebook/internal/project"
	"casebook/internal/project/projecttest"
	"casebook/sample"
)

func TestSavesMergeConflictAndRepeat(t *testing.T) {
	each(t, func(t *testing.T, store *project.Store) {
		layer, _ := assigned(t, store, &casebook.Document{ID: "n", Text: awkward})
		save := func(changes ...project.Entry) (project.Saved[project.Entry], error) {
			return store.Save(t.Context(), ana, layer, 0, changes)
		}
		first := span("a", 0, "SignSymptom", 16, 21)
		equal(t, must(save(first))(t).Version, 1)
		equal(t, must(save(first))(t).Version, 1)
		equal(t, len(must(save(span("b", 0, "SignSymptom", 2, 8)))(t).Entries), 2)

		stale := must(save(span("c", 0, "DateTime", 22, 27), span("a", 0, "Procedure", 16, 21)))(t)
		equal(t, fmt.Sprint(stale.Conflicts, stale.Version), "[a] 2")
		invalid(t, errorOf(save(span("c", 0, "DateTime", 22, 28))), "outside the text")
		invalid(t, errorOf(save(span("c", 0, "Unheard", 0, 1))), "not in the schema")
		invalid(t, errorOf(save(project.Entry{ID: "r", Value: project.Mark{Relation: &casebook.Relation{Label: "pertains_to", From: "a", To: "c"}}})), "two different spans")

		is(t, store.Finish(t.Context(), ana, layer, 1), project.ErrStale)
		check(t, store.Finish(t.Context(), ana, layer, 2))
		equal(t, exported(t, store, project.AnnotationSet), "kas\u030cel/SignSymptom/ana/ fever/SignSymptom/ana/")
		equal(t, must(store.OpenLayer(t.Context(), ana, layer))(t).Text, awkward)
	})
}

func TestOnlyOneOfManyRivalSavesWins(t *testing.T) {
	each(t, func(t *testing.T, store *project.Store) {
		layer, _ := assigned(t, store, &casebook.Document{ID: "n", Text: awkward})
		var rivals sync.WaitGroup
		won := make(chan int, 8)
		for i := range cap(won) {
			rivals.Go(func() {
				saved, err := store.Save(t.Context(), ana, layer, 0, []project.Entry{span("a", 0, "SignSymptom", 0, i+1)})
				if err != nil {
					t.Error(err)
				} else if !saved.Conflicted() {
					won <- i + 1
				}
			})
		}
		rivals.Wait()
		equal(t, len(won), 1)
		equal(t, must(store.OpenLayer(t.Context(), ana, layer))(t).Entries[0].Value.Span.End, <-won)
	})
}

func TestAnnotatorsReachOnlyTheirOwnDeidentifiedNotes(t *testing.T) {
	each(t, func(t *testing.T, store *project.Store) {
		ctx := t.Context()
		ofAna, ofBen := assigned(t, store, &casebook.Document{ID: "n", Text: awkward})
		for _, user := range []project.User{ben, reviewer, monitor} {
			is(t, errorOf(store.OpenLayer(ctx, user, ofAna)), project.ErrNotFound)
			is(t, errorOf(store.Save(ctx, user, ofAna, 0, nil)), project.ErrNotFound)
		}
		is(t, errorOf(store.Save(ctx, lead, ofAna, 0, nil)), project.ErrForbidden)
		finish(t, store, ben, ofBen)
		is(t, errorOf(store.OpenLayer(ctx, ben, must(store.Adjudicate(ctx, lead, 1))(t))), project.ErrNotFound)

		check(t, store.Withdraw(ctx, "lead", 1))
		is(t, errorOf(store.OpenLayer(ctx, ana, ofAna)), project.ErrNotFound)
		equal(t, len(must(store.Assignments(ctx, ana))(t)), 0)
		cleared := ana
		cleared.Cleared = true
		must(store.OpenLayer(ctx, cleared, ofAna))(t)
		equal(t, must(store.History(ctx, project.HistoryFilter{Note: 1, Who: "ana"}))(t)[0].Action, "open annotation")
	})
}

func TestACopyTakesTheOriginalsPlace(t *testing.T) {
	each(t, func(t *testing.T, store *project.Store) {
		ctx, options := t.Context(), sample.AssignOptions{Annotators: []string{"ana", "ben"}}
		projecttest.Import(t, store, false, &casebook.Document{ID: "novak", Text: "Novák and Eva cough"})
		check(t, store.Update(ctx, "lead", func(tx *project.Tx) error {
			check(t, tx.Choose([]int64{1}))
			return tx.MarkIdentifiers(1, project.SuggestionsOf(&casebook.Document{Text: "Novák", Spans: []casebook.Span{{Label: "NAME", End: 6}}}))
		}))
		_, _, err := store.Assign(ctx, "lead", options)
		invalid(t, err, "not de-identified")
		redact := func(doc *casebook.Document) (*casebook.Document, error) {
			clean := doc.Text
			for _, s := range doc.Spans {
				clean = strings.Replace(clean, doc.Text[s.Start:s.End], "X", 1)
			}
			return &casebook.Document{ID: "copy", Text: clean}, nil
		}
		seenByAna := func() string {
			_, _, err = store.Assign(ctx, "lead", options)
			check(t, err)
			layers := must(store.Assignments(ctx, ana))(t)
			equal(t, len(layers), 1)
			return must(store.OpenLayer(ctx, ana, layers[0].Number))(t).Text
		}
		check(t, store.Release(ctx, lead, 1, 0, true, redact))
		equal(t, seenByAna(), "X and Eva cough")

		check(t, store.Withdraw(ctx, "lead", 2))
		must(store.Save(ctx, lead, 1, 0, []project.Entry{span("eva", 0, "NAME", 10, 13)}))(t)
		is(t, store.Release(ctx, lead, 1, 0, true, redact), project.ErrStale)
		check(t, store.Release(ctx, lead, 1, 1, true, redact))
		equal(t, seenByAna(), "X and X cough")
	})
}

func TestSuggestionsBecomeGold(t *testing.T) {
	each(t, func(t *testing.T, store *project.Store) {
		ctx, suggested := t.Context(), casebook.Provenance{By: "rules", Status: casebook.Suggested}
		ofAna, ofBen := assigned(t, store, &casebook.Document{ID: "n", Text: "cough fever rash", Spans: []casebook.Span{
			{Label: "SignSymptom", End: 5, Provenance: suggested}, {Label: "SignSymptom", Start: 6, End: 11, Provenance: suggested}}})
		invalid(t, store.Finish(ctx, ana, ofAna, 0), "2 suggestions")
		finish(t, store, ana, ofAna, span("s1", 0, "SignSymptom", 0, 5), project.Entry{ID: "s2"}, span("own", 0, "SignSymptom", 12, 16))
		finish(t, store, ben, ofBen, span("s1", 0, "SignSymptom", 0, 5), span("s2", 0, "DiseaseDisorder", 6, 11))
		equal(t, exported(t, store, project.AnnotationSet),
			"cough/SignSymptom/ana/accepted cough/SignSymptom/ben/accepted fever/DiseaseDisorder/ben/corrected fever/SignSymptom/ana/rejected rash/SignSymptom/ana/")
		equal(t, exported(t, store, project.GoldSet), "")

		gold := must(store.Adjudicate(ctx, lead, 1))(t)
		var verdicts []project.Entry
		for _, entry := range must(store.OpenLayer(ctx, lead, gold))(t).Entries {
			if s := entry.Value.Span; s.Status == casebook.Suggested && s.Start == 12 {
				verdicts = append(verdicts, span(entry.ID, 0, s.Label, s.Start, s.End))
			} else if s.Status == casebook.Suggested {
				verdicts = append(verdicts, project.Entry{ID: entry.ID})
			}
		}
		equal(t, len(verdicts), 2)
		finish(t, store, lead, gold, verdicts...)
		equal(t, exported(t, store, project.GoldSet), "cough/SignSymptom/gold/ rash/SignSymptom/gold/")
		equal(t, exported(t, store, project.BestSet), exported(t, store, project.GoldSet))

		other := projecttest.Open(t, projecttest.Folder(t))
		for _, set := range []project.Set{project.AnnotationSet, project.GoldSet} {
			projecttest.Import(t, other, true, must(parallel.Collect(store.Export(ctx, "lead", set)))(t)...)
		}
		equal(t, exported(t, other, project.GoldSet), exported(t, store, project.GoldSet))
		equal(t, exported(t, other, project.AnnotationSet), exported(t, store, project.AnnotationSet))
	})
}

func TestOffsetsSurviveAnyText(t *testing.T) {
	store, count := projecttest.Open(t, projecttest.Folder(t)), 0
	piece := rapid.StringOfN(rapid.RuneFrom([]rune("a é\u030c😷\r\n\x00'%")), 1, 6, -1)
	rapid.Check(t, func(r *rapid.T) {
		before, inside := piece.Draw(r, "before"), piece.Draw(r, "inside")
		count++
		projecttest.Import(t, store, true, &casebook.Document{ID: fmt.Sprint(count), Text: before + inside + before,
			Spans: []casebook.Span{{Label: "Procedure", Start: len(before), End: len(before + inside)}}})
		work := must(store.OpenLayer(t.Context(), lead, int64(count)))(t)
		if s := work.Entries[0].Value.Span; string([]rune(work.Text)[s.Start:s.End]) != inside {
			r.Fatalf("%q from %d to %d is not %q", work.Text, s.Start, s.End, inside)
		}
	})
}

func TestImportAndSearch(t *testing.T) {
	each(t, func(t *testing.T, store *project.Store) {
		docs := []*casebook.Document{{ID: "a", Text: "Kašel a horečka.", Meta: casebook.Meta{"patient": "P77"}}, {ID: "b", Text: "Bez kašle, horečky."}, {ID: "empty"}}
		projecttest.Import(t, store, false, docs...)
		var failed []error
		again := must(store.Import(t.Context(), "lead", parallel.Values(append(docs[:1:1], &casebook.Document{ID: "b", Text: "changed"})),
			project.ImportOptions{Failed: func(err error) { failed = append(failed, err) }}))(t)
		equal(t, fmt.Sprint(again, len(failed)), "{0 1 0} 1")
		for query, want := range map[string]string{"": "a b empty ", "HOREC": "a b ", "kas\u030cel horečka": "a ", "p77": "a ", `"kašle" OR (x* & !':`: "", "%": "", "kašle NOT": ""} {
			got := ""
			for _, found := range must(store.Search(t.Context(), "lead", query, false, 0))(t) {
				got += found.ID + " "
			}
			equal(t, query+": "+got, query+": "+want)
		}
	})
}
