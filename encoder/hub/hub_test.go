package hub

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
)

func (m *mockHub) get(t *testing.T, file string) (string, error) {
	t.Helper()
	repository, err := m.Repository("owner/model")
	if err != nil {
		t.Fatal(err)
	}
	path, err := repository.File(t.Context(), file)
	if err != nil {
		return "", err
	}
	content, err := os.ReadFile(path)
	return string(content), err
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %v, want an error with %q", err, words)
	}
}

func TestFilesAreFetchedOnceAndTheTokenStaysWithTheHub(t *testing.T) {
	m := startHub(t)
	for range 2 {
		m.requests = 0
		config, err := m.get(t, "config.json")
		large, largeErr := m.get(t, "weights")
		if _, absent := m.get(t, "other"); config != "{}" || large != weights || !errors.Is(absent, fs.ErrNotExist) {
			t.Fatal(err, largeErr, absent)
		}
	}
	if m.requests > 0 || len(m.storeTokens) > 0 {
		t.Errorf("%d requests for cached files; the store saw %q", m.requests, m.storeTokens)
	}
}

func TestADownloadGoesOnWhereItBroke(t *testing.T) {
	m := startHub(t)
	m.store = func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", fmt.Sprint(len(weights)))
		fmt.Fprint(w, weights[:7777])
	}
	_, err := m.get(t, "weights")
	wantError(t, err, "from byte 7777")
	m.store, m.ranges = nil, nil
	if got, err := m.get(t, "weights"); got != weights || !slices.Equal(m.ranges, []string{"bytes=7777-"}) {
		t.Fatal(err, m.ranges)
	}
}

func TestWrongBytesAreNotKept(t *testing.T) {
	m := startHub(t)
	m.store = func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "x"+weights[1:]) }
	_, err := m.get(t, "weights")
	wantError(t, err, "checksum")
	m.store = nil
	if got, err := m.get(t, "weights"); got != weights {
		t.Fatal(err)
	}
}

func TestRefusalsNameTheSetting(t *testing.T) {
	m := startHub(t)
	m.Token = ""
	_, err := m.get(t, "weights")
	wantError(t, err, "HF_TOKEN")
	t.Setenv("HF_HUB_OFFLINE", "1")
	m.Client, m.requests = FromEnvironment(), 0
	_, err = m.get(t, "weights")
	if wantError(t, err, "HF_HUB_OFFLINE"); m.requests > 0 || IsName("a/../b") || IsName("/a") {
		t.Error("it went online, or took a path for a name")
	}
}
