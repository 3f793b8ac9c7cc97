package project_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"casebook"
	"casebook/internal/project"
	"casebook/internal/project/projecttest"
	"casebook/internal/testkit"
	"casebook/sample"
)

var (
	lead     = project.User{Name: "lead", Role: project.Lead}
	ana      = project.User{Name: "ana", Role: project.Annotator}
	ben      = project.User{Name: "ben", Role: project.Annotator}
	reviewer = project.User{Name: "rita", Role: project.Reviewer}
	monitor  = project.User{Name: "mona", Role: project.Monitor}

	check = testkit.Check
)

func must[T any](value T, err error) func(testing.TB) T { return testkit.Must(value, err) }

func each(t *testing.T, test func(*testing.T, *project.Store)) {
	t.Parallel()
	projecttest.Each(t, func(t *testing.T, place func() string) { test(t, staffed(t, place())) })
}

func staffed(t *testing.T, location string) *project.Store {
	store := projecttest.Open(t, location)
	for _, user := range []project.User{lead, ana, ben, reviewer, monitor} {
		check(t, store.AddUser(t.Context(), project.CommandLine, user, ""))
	}
	return store
}

// awkward has an emoji, CRLF, a NUL and decomposed accents before "fever", which runs from 16 to 21.
const awkward = "😷 kas\u030cel\x00\r\nand  fever today"

// assigned stores a note and returns the layers of ana and ben.
func assigned(t *testing.T, store *project.Store, doc *casebook.Document) (ofAna, ofBen int64) {
	t.Helper()
	projecttest.Import(t, store, true, doc)
	check(t, store.Update(t.Context(), lead.Name, func(tx *project.Tx) error { return tx.Choose([]int64{1, 2, 3}) }))
	_, _, err := store.Assign(t.Context(), lead.Name, sample.AssignOptions{Annotators: []string{"ana", "ben"}})
	check(t, err)
	last := func(user project.User) int64 {
		layers := must(store.Assignments(t.Context(), user))(t)
		return layers[len(layers)-1].Number
	}
	return last(ana), last(ben)
}

func span(id string, version int64, label string, start, end int) project.Entry {
	return project.Entry{ID: id, Version: version, Value: project.Mark{Span: &casebook.Span{Label: label, Start: start, End: end}}}
}

func finish(t *testing.T, store *project.Store, user project.User, layer int64, changes ...project.Entry) {
	t.Helper()
	saved := must(store.Save(t.Context(), user, layer, 0, changes))(t)
	check(t, store.Finish(t.Context(), user, layer, saved.Version))
}

// exported lists a set's spans as "text/label/by/status".
func exported(t *testing.T, store *project.Store, set project.Set) string {
	t.Helper()
	var spans []string
	for doc, err := range store.Export(t.Context(), lead.Name, set) {
		check(t, err)
		for _, s := range doc.Spans {
			spans = append(spans, fmt.Sprintf("%s/%s/%s/%s", doc.Text[s.Start:s.End], s.Label, s.By, s.Status))
		}
	}
	return strings.Join(spans, " ")
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func is(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got the error %v, want %v", err, want)
	}
}

func invalid(t *testing.T, err error, saying string) {
	t.Helper()
	if _, ok := errors.AsType[project.Invalid](err); !ok || !strings.Contains(err.Error(), saying) {
		t.Errorf("got the error %v, want one for the user that says %q", err, saying)
	}
}

func errorOf[T any](_ T, err error) error { return err }
