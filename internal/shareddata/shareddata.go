// Package shareddata finds the public data sets that tests and benchmarks read
// in place. They lie in a folder named shared beside the checkout, because
// their licences keep them out of it.
package shareddata

import (
	"os"
	"path/filepath"
	"testing"
)

// Path returns the path of a file or folder under shared, such as
// "data/negex/findings.jsonl". If it is missing, the test is skipped, or fails
// in CI unless CASEBOOK_TEST_WITHOUT_DATA says that this CI does not have the sets.
func Path(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(t), "..", "shared", filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		if !Required() {
			t.Skipf("needs ../shared/%s", name)
		}
		Missing(t, "../shared/"+name)
	}
	return path
}

// Required reports whether a missing data set is a failure.
func Required() bool { return os.Getenv("CI") != "" && os.Getenv("CASEBOOK_TEST_WITHOUT_DATA") == "" }

// Missing skips a test for want of something that only CI is sure to have.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("CI needs %s", what)
	}
	t.Skipf("needs %s", what)
}

// Root returns the folder of the checkout.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatal("not inside the checkout")
	return ""
}

// Encoder returns the real sentence encoder that CASEBOOK_TEST_ENCODER names, which tests may then download.
func Encoder(t testing.TB) string {
	t.Helper()
	name := os.Getenv("CASEBOOK_TEST_ENCODER")
	if name == "" {
		Missing(t, "CASEBOOK_TEST_ENCODER, such as sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
	}
	return name
}
