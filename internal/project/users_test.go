package project_test

import (
	"testing"
	"time"

	"casebook/internal/project"
)

const password = "correct horse battery"

func TestSignInIsLimitedAndSessionsEnd(t *testing.T) {
	each(t, func(t *testing.T, store *project.Store) {
		ctx, now := t.Context(), time.Now()
		store.Now = func() time.Time { return now }
		invalid(t, store.SetPassword(ctx, "lead", "ana", "short"), "12")
		is(t, errorOf(store.SignIn(ctx, "ana", "", "here")), project.ErrSignIn)
		is(t, errorOf(store.SignIn(ctx, "no\x00body", password, "here")), project.ErrSignIn)
		check(t, store.SetPassword(ctx, "lead", "ana", password))
		session := must(store.SignIn(ctx, " Ana ", password, "here"))(t)
		equal(t, must(store.Identify(ctx, project.Session, session))(t), ana)
		is(t, errorOf(store.Identify(ctx, project.Token, session)), project.ErrNotFound)

		for range 5 {
			is(t, errorOf(store.SignIn(ctx, "ana", "a wrong guess", "here")), project.ErrSignIn)
		}
		is(t, errorOf(store.SignIn(ctx, "ana", password, "elsewhere")), project.ErrTooOften)
		now = now.Add(13 * time.Hour)
		is(t, errorOf(store.Identify(ctx, project.Session, session)), project.ErrNotFound)

		session, token := must(store.SignIn(ctx, "ana", password, "here"))(t), must(store.NewToken(ctx, "ana", "ana", "script"))(t)
		check(t, store.ChangeUser(ctx, "lead", project.User{Name: "ana", Role: project.Annotator, Disabled: true}))
		is(t, errorOf(store.SignIn(ctx, "ana", password, "here")), project.ErrSignIn)
		check(t, store.ChangeUser(ctx, "lead", ana))
		is(t, errorOf(store.Identify(ctx, project.Session, session)), project.ErrNotFound)
		is(t, errorOf(store.Identify(ctx, project.Token, token)), project.ErrNotFound)
	})
}

func TestLinksWorkOnceAndALeadRemains(t *testing.T) {
	each(t, func(t *testing.T, store *project.Store) {
		ctx := t.Context()
		voided, link := must(store.NewLink(ctx, "lead", "ben"))(t), must(store.NewLink(ctx, "lead", "ben"))(t)
		is(t, errorOf(store.UseLink(ctx, voided, "", password)), project.ErrLink)
		session := must(store.UseLink(ctx, link, "lead", password))(t)
		equal(t, must(store.Identify(ctx, project.Session, session))(t), ben)
		is(t, errorOf(store.UseLink(ctx, link, "", password)), project.ErrLink)

		first := must(store.NewLink(ctx, project.CommandLine, ""))(t)
		is(t, errorOf(store.UseLink(ctx, first, "second", password)), project.ErrLink)
		invalid(t, store.ChangeUser(ctx, "lead", project.User{Name: "lead", Role: project.Monitor}), "only lead")
		invalid(t, store.AddUser(ctx, "lead", project.User{Name: "ANA", Role: project.Lead}, ""), "already")
	})
}

func TestHistoryIsAppendOnly(t *testing.T) {
	each(t, func(t *testing.T, store *project.Store) {
		for _, statement := range []string{`UPDATE history SET who = 'x'`, `DELETE FROM history`} {
			if store.Update(t.Context(), "", func(tx *project.Tx) error { return errorOf(tx.SQL.Exec(statement)) }) == nil {
				t.Errorf("%s succeeded", statement)
			}
		}
		equal(t, len(must(store.History(t.Context(), project.HistoryFilter{Who: project.CommandLine}))(t)), 5)
	})
}
