package hub

import (
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"
	"time"
)

var (
	commit  = strings.Repeat("c", 40)
	weights = strings.Repeat("0123456789", 5000)
)

// mockHub serves one model on loopback: a small file itself, and the weights from a second server, as the real hub does.
type mockHub struct {
	*Client
	requests int
	// store, if set, answers for the weights instead.
	store               http.HandlerFunc
	ranges, storeTokens []string
}

func startHub(t *testing.T) *mockHub {
	m := &mockHub{}
	store := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.ranges, m.storeTokens = append(m.ranges, r.Header.Get("Range")), append(m.storeTokens, r.Header.Values("Authorization")...)
		if m.store != nil {
			m.store(w, r)
			return
		}
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(weights))
	}))
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.requests++
		w.Header().Set("X-Repo-Commit", commit)
		switch file := path.Base(r.URL.Path); {
		case r.Header.Get("Authorization") != "Bearer invented":
			w.WriteHeader(http.StatusUnauthorized)
		case file == "config.json":
			w.Header().Set("Etag", fmt.Sprintf(`"%x"`, sha1.Sum([]byte("blob 2\x00{}"))))
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader("{}"))
		case file == "weights":
			w.Header().Set("X-Linked-Etag", fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(weights))))
			w.Header().Set("X-Linked-Size", fmt.Sprint(len(weights)))
			http.Redirect(w, r, store.URL, http.StatusFound)
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(func() { store.Close(); hub.Close() })
	for name, value := range map[string]string{"HF_ENDPOINT": hub.URL, "HF_HOME": t.TempDir(), "HF_TOKEN": "invented", "HF_HUB_CACHE": "", "HF_HUB_OFFLINE": ""} {
		t.Setenv(name, value)
	}
	m.Client = FromEnvironment()
	return m
}
