// Package projecttest gives tests an empty project on each database.
package projecttest

import (
	"crypto/rand"
	"database/sql"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"casebook"
	"casebook/internal/parallel"
	"casebook/internal/project"
	"casebook/internal/shareddata"
	"casebook/internal/testkit"
)

// Each runs a test on SQLite and on PostgreSQL. place returns the location of another empty project each time.
func Each(t *testing.T, test func(t *testing.T, place func() string)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { test(t, func() string { return Folder(t) }) })
	t.Run("postgres", func(t *testing.T) { test(t, func() string { return Postgres(t) }) })
}

// Folder returns a path that needs escaping in a URL.
func Folder(t testing.TB) string { return filepath.Join(t.TempDir(), "my studý #1 100%") }

// Postgres makes a schema in the database that CASEBOOK_TEST_POSTGRES names, and returns its URL.
func Postgres(t testing.TB) string {
	t.Helper()
	server := os.Getenv("CASEBOOK_TEST_POSTGRES")
	if server == "" {
		shareddata.Missing(t, "the URL of a PostgreSQL database in CASEBOOK_TEST_POSTGRES")
	}
	db, schema := testkit.Must(sql.Open("pgx", server))(t), "test_"+strings.ToLower(rand.Text())
	testkit.Must(db.Exec("CREATE SCHEMA " + schema))(t)
	t.Cleanup(func() {
		testkit.Must(db.Exec("DROP SCHEMA " + schema + " CASCADE"))(t)
		testkit.Check(t, db.Close())
	})
	location := testkit.Must(url.Parse(server))(t)
	query := location.Query()
	query.Set("search_path", schema)
	location.RawQuery = query.Encode()
	return location.String()
}

// Open opens a project until the test ends.
func Open(t testing.TB, location string) *project.Store {
	t.Helper()
	store := testkit.Must(project.Open(t.Context(), location))(t)
	t.Cleanup(func() { testkit.Check(t, store.Close()) })
	return store
}

// Import stores notes, none of which may fail.
func Import(t testing.TB, store *project.Store, deidentified bool, docs ...*casebook.Document) {
	t.Helper()
	testkit.Must(store.Import(t.Context(), "test", parallel.Values(docs), project.ImportOptions{Deidentified: deidentified, Failed: func(err error) { t.Error(err) }}))(t)
}
