//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"casebook/internal/shareddata"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == childWord {
		main()
		return
	}
	os.Exit(m.Run())
}

func TestEveryJobRuns(t *testing.T) {
	shareddata.Path(t, "data")
	var out strings.Builder
	if err := run([]string{"-quick", "-scale", "0.1"}, &out); err != nil {
		t.Fatal(err)
	}
	rows := 0
	for _, table := range tables {
		rows += 1 + len(table.jobs)
	}
	if got := strings.Count(out.String(), "\n| "); got != rows {
		t.Errorf("got %d rows, want %d:\n%s", got, rows, &out)
	}
}

func TestThePeersScriptsExist(t *testing.T) {
	for _, p := range append(peers, encoderPeer) {
		if _, err := os.Stat(filepath.Join(shareddata.Root(t), p.script)); err != nil {
			t.Error(err)
		}
	}
}
