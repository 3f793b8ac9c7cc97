package llm

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"slices"
	"testing"
	"time"
)

// These tests open no connection and resolve no name.

func TestAddresses(t *testing.T) {
	for given, want := range map[string]string{
		"http://localhost:8080":                     "http://localhost:8080/v1",
		" localhost:11434/ ":                        "http://localhost:11434/v1",
		"http://127.0.0.2:1/v1/":                    "http://127.0.0.2:1/v1",
		"http://[::1]:1/v1/chat/completions":        "http://[::1]:1/v1",
		"https://LOCALHOST/openai/v1?api-version=1": "https://LOCALHOST/openai/v1?api-version=1",
		"http://[::ffff:127.0.0.1]:1":               "http://[::ffff:127.0.0.1]:1/v1",
	} {
		if got, err := parseAddress(given, false); err != nil || got.String() != want {
			t.Errorf("%q gives %v, %v; want %s", given, got, err, want)
		}
	}
	for _, remote := range []string{
		"https://models.example", "http://192.0.2.1:8080", "http://[2001:db8::1]", "http://0.0.0.0:8080", "http://localhost.example",
		"http://127.0.0.1.example", "http://models.example#@localhost", "http://models.example/localhost", "http://2130706433", "models.example",
	} {
		if _, err := parseAddress(remote, false); !errors.Is(err, ErrRemote) {
			t.Errorf("%s is not refused: %v", remote, err)
		}
		if _, err := parseAddress(remote, true); err != nil {
			t.Errorf("%s is refused although allowed: %v", remote, err)
		}
	}
	for _, bad := range []string{"", "ftp://localhost", "http://localhost@models.example", "http://me:secret@localhost", "http://"} {
		if _, err := parseAddress(bad, true); err == nil {
			t.Errorf("%q is accepted", bad)
		}
	}
	if u, _ := parseAddress("models.example", true); u.Scheme != "https" {
		t.Errorf("a remote address without a scheme gets %s", u.Scheme)
	}
}

func TestAProxyIsOnlyEverATunnel(t *testing.T) {
	configured := func(*http.Request) (*url.URL, error) { return nil, nil }
	for address, want := range map[string]bool{
		"http://localhost:1": false, "https://127.0.0.1:1": false, "http://models.example": false, "https://models.example": true,
	} {
		base, _ := parseAddress(address, true)
		if got := proxyFor(base, configured) != nil; got != want {
			t.Errorf("%s uses the proxy: %t", address, got)
		}
	}
}

func TestLocalhostIsNeverLookedUp(t *testing.T) {
	var dialled []string
	dial := pinLocalhost(func(_ context.Context, _, address string) (net.Conn, error) {
		dialled = append(dialled, address)
		return nil, net.ErrClosed
	})
	if _, err := dial(t.Context(), "tcp", "LocalHost:80"); err == nil || !slices.Equal(dialled, []string{"127.0.0.1:80", "[::1]:80"}) {
		t.Errorf("dialled %v: %v", dialled, err)
	}
}

func TestRetryAfter(t *testing.T) {
	now := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	for value, want := range map[string]time.Duration{
		"2": 2 * time.Second, "0.5": time.Second / 2, "Sun, 01 Mar 2026 12:00:07 GMT": 7 * time.Second,
		"Sun, 01 Mar 2026 11:00:00 GMT": 0, "soon": 0, "-3": 0, "NaN": 0, "": 0,
	} {
		if got := retryAfter(http.Header{"Retry-After": {value}}, now); got != want {
			t.Errorf("%q gives %s, want %s", value, got, want)
		}
	}
}
