package output

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"casebook/internal/testkit"
)

var must = testkit.Check

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Fatalf("got %q, %v, want %q", got, err, want)
	}
}

func TestAFileAppearsWholeOrNotAtAll(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	must(t, os.WriteFile(path, []byte("old"), 0o644))
	w, err := Create(path, nil)
	must(t, err)
	_, err = w.Write(make([]byte, 2*bufferSize))
	must(t, err)
	wantContent(t, path, "old")
	w.Abort()
	wantContent(t, path, "old")

	must(t, WriteFile(path, nil, []byte("new")))
	wantContent(t, path, "new")
	entries, err := os.ReadDir(filepath.Dir(path))
	must(t, err)
	info, err := entries[0].Info()
	must(t, err)
	if len(entries) != 1 || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("%d files, the first with mode %v", len(entries), info.Mode())
	}
}

func TestAnInputIsSafeUnderAnotherName(t *testing.T) {
	input, link := filepath.Join(t.TempDir(), "in"), filepath.Join(t.TempDir(), "link")
	must(t, os.WriteFile(input, []byte("notes"), 0o600))
	must(t, os.Link(input, link))
	if WriteFile(link, nil, nil, input) == nil {
		t.Error("the input was not recognised")
	}
	if _, err := CreateFolder(filepath.Dir(input)); err == nil {
		t.Error("a folder with files in it was accepted")
	}
	wantContent(t, input, "notes")
}

func TestAStreamNeedsNoCloseToBeRead(t *testing.T) {
	r, pipe, err := os.Pipe()
	must(t, err)
	w, err := Create("-", pipe)
	must(t, err)
	lines := bufio.NewReader(r)
	for _, want := range []string{"first\n", "second\n"} {
		_, err := io.WriteString(w, want)
		must(t, err)
		if got, err := lines.ReadString('\n'); got != want {
			t.Fatalf("got %q, %v", got, err)
		}
	}
	must(t, w.Close())
}
