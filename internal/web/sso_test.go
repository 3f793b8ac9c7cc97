package web_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"golang.org/x/oauth2"

	"casebook/internal/project"
	"casebook/internal/project/projecttest"
)

func TestSingleSignOn(t *testing.T) {
	t.Parallel()
	key := must(rsa.GenerateKey(rand.Reader, 2048))(t)
	keys := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "k", Algorithm: oidc.RS256}}}
	var granted sync.Map // ID tokens by PKCE challenge
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/token" {
			keys.ServeHTTP(w, r)
			return
		}
		token, _ := granted.Load(oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")))
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]any{"access_token": "a", "token_type": "bearer", "id_token": token})
	}))
	defer provider.Close()
	keys.SetIssuer(provider.URL)
	location := projecttest.Folder(t)
	check(t, study(t, location, nil).AddUser(t.Context(), "test", project.User{Name: "ana", Role: project.Annotator, SSO: "ana@example.org"}, ""))
	s := serve(t, location, "--oidc-issuer", provider.URL, "--oidc-client", "casebook")

	for name, c := range map[string]struct {
		claims map[string]any
		state  string
		want   int
	}{
		"as it should be":  {want: http.StatusOK},
		"unverified":       {claims: map[string]any{"email_verified": false}, want: http.StatusUnauthorized},
		"no account":       {claims: map[string]any{"email": "ben@example.org"}, want: http.StatusUnauthorized},
		"another client's": {claims: map[string]any{"aud": "other"}, want: http.StatusUnauthorized},
		"another nonce":    {claims: map[string]any{"nonce": "old"}, want: http.StatusUnauthorized},
		"another state":    {state: "x", want: http.StatusUnauthorized},
	} {
		leaving := s.anonymous().get("/sso")
		asked := must(url.Parse(leaving.header.Get("Location")))(t).Query()
		claims := map[string]any{"iss": provider.URL, "aud": "casebook", "sub": "1", "exp": time.Now().Add(time.Hour).Unix(),
			"nonce": asked.Get("nonce"), "email": "Ana@example.org", "email_verified": true}
		for claim, value := range c.claims {
			claims[claim] = value
		}
		granted.Store(asked.Get("code_challenge"), oidctest.SignIDToken(key, "k", oidc.RS256, string(must(json.Marshal(claims))(t))))
		back := s.anonymous().keeping(leaving).get("/sso/return?code=c&state=" + asked.Get("state") + c.state)
		equal(t, fmt.Sprint(name, " ", s.anonymous().keeping(back).get("/api/v1/me").status), fmt.Sprint(name, " ", c.want))
	}
}

func TestTLS(t *testing.T) {
	t.Parallel()
	lender := httptest.NewTLSServer(nil) // for its certificate, and a client that trusts it
	defer lender.Close()
	pair, dir, location := lender.TLS.Certificates[0], t.TempDir(), projecttest.Folder(t)
	certificate, key := filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")
	check(t, os.WriteFile(certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]}), 0o600))
	check(t, os.WriteFile(key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(pair.PrivateKey))(t)}), 0o600))
	study(t, location, nil)
	s, c := serve(t, location, "--tls-cert", certificate, "--tls-key", key), lender.Client()
	c.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	answer, err := c.PostForm(s.origin+"/signin", url.Values{"name": {"lead"}, "password": {password}})
	check(t, err)
	check(t, answer.Body.Close())
	equal(t, answer.TLS.Version, tls.VersionTLS13)
	contains(t, answer.Header.Get("Set-Cookie"), "__Host-", "Secure")
	contains(t, answer.Header.Get("Strict-Transport-Security"), "max-age")
}
