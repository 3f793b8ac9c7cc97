package web_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"casebook"
	"casebook/internal/jobs"
	"casebook/internal/project"
	"casebook/internal/project/projecttest"
	"casebook/internal/web"
)

// policy reads who may call each route. The table is kept apart from the code, so that a change of access is made twice.
func policy(t *testing.T) map[string]string {
	roles := map[string]string{}
	for line := range strings.Lines(string(must(os.ReadFile("testdata/access.tsv"))(t))) {
		pattern, who, _ := strings.Cut(strings.TrimSpace(line), "\t")
		roles[pattern] = who
	}
	return roles
}

func TestThePolicyNamesEveryRoute(t *testing.T) {
	store := projecttest.Open(t, projecttest.Folder(t))
	s := must(web.New(t.Context(), store, must(jobs.New(store, jobs.Options{}))(t), web.Options{PublicURL: &url.URL{Scheme: "http", Host: "localhost"}}))(t)
	equal(t, strings.Join(s.Patterns(), "\n"), strings.Join(slices.Sorted(maps.Keys(policy(t))), "\n"))
}

func TestEveryRouteAgainstEveryRole(t *testing.T) {
	t.Parallel()
	projecttest.Each(t, func(t *testing.T, place func() string) {
		s := serve(t, place(), "--demo")
		demoPassword, policy := s.said(`password (\S+)`), policy(t)
		equal(t, s.signIn("lead", demoPassword).post("/checks", "form", "1", "patients", "2", "abstractor", "reviewer").status, http.StatusOK)
		equal(t, s.signIn("lead", demoPassword).post("/people", "name", "second", "role", "reviewer", "sso", "x").status, http.StatusOK)
		check(t, projecttest.Open(t, s.location).SetPassword(t.Context(), "test", "second", demoPassword))
		// Reading comes first, and signing out last.
		patterns := slices.Sorted(maps.Keys(policy))
		patterns = append(slices.DeleteFunc(patterns, func(p string) bool { return p == "POST /signout" }), "POST /signout")
		for _, caller := range [][2]string{{"anonymous", ""}, {"annotator", "annotator1"}, {"monitor", "monitor"}, {"reviewer", "second"}, {"lead", "lead"}} {
			role, c := caller[0], s.anonymous()
			if caller[1] != "" {
				c = s.signIn(caller[1], demoPassword)
			}
			for _, pattern := range patterns {
				method, path, found := strings.Cut(pattern, " ")
				if !found {
					method, path = "GET", "/nowhere"
				}
				path = strings.NewReplacer("{number}", "1", "{$}", "", "{name}", "page.css", "{secret}", "x", "{version}", "x").Replace(path)
				for _, accept := range []string{"application/json", "text/html"} {
					if method != "GET" && accept == "text/html" {
						continue
					}
					got := c.with("Accept", accept).send(method, path+"?kind=fill", "{}") // the one job that reviewers may start
					refused := got.status == http.StatusUnauthorized || got.status == http.StatusForbidden
					switch {
					case policy[pattern] == "public":
					case role == "anonymous":
						equal(t, fmt.Sprint(pattern, " ", got.status), pattern+" 401")
					case !strings.Contains(policy[pattern], role):
						equal(t, fmt.Sprint(role, " ", pattern, " ", got.status), role+" "+pattern+" 403")
					case refused:
						t.Errorf("%s may call %s, but got %d", role, pattern, got.status)
					}
					if got.status >= 500 {
						t.Errorf("%s %s gave %d", role, pattern, got.status)
					}
					if (role == "anonymous" || role == "annotator") && regexp.MustCompile(`Ellison|note-01\b`).MatchString(got.body) {
						t.Errorf("%s showed an identifier to %s", pattern, role)
					}
					contains(t, got.header.Get("Content-Security-Policy"), "default-src 'none'")
				}
			}
		}
	})
}

func TestAnAnnotatorOpensNoLayerButTheirOwn(t *testing.T) {
	t.Parallel()
	s := serve(t, projecttest.Folder(t), "--demo")
	c, own := s.signIn("annotator2", s.said(`password (\S+)`)), map[int64]bool{}
	for _, layer := range decode[[]project.Layer](t, c.get("/api/v1/annotations")) {
		own[layer.Number] = true
	}
	equal(t, len(own), 11)
	for number := range int64(70) {
		path, want := fmt.Sprint("/api/v1/annotations/", number), http.StatusNotFound
		if own[number] {
			want = http.StatusOK
		}
		got := c.get(path)
		equal(t, fmt.Sprint(got.status, c.get(fmt.Sprint("/annotate/", number)).status, c.send("PATCH", path, `{"changes": []}`).status), fmt.Sprint(want, want, want))
		if leak := regexp.MustCompile(`Ellison|Okafor|note-\d\d\b|annotator[13]|"p\d+"`).FindString(got.body); leak != "" {
			t.Errorf("layer %d shows %q", number, leak)
		}
	}
}

func TestSessionsTokensAndOtherSites(t *testing.T) {
	t.Parallel()
	location := projecttest.Folder(t)
	study(t, location, []string{"ana"}, &casebook.Document{ID: "n", Text: "fever"})
	s := serve(t, location)
	signedIn := s.anonymous().post("/signin", "name", "lead", "password", password, "next", "//example.org/")
	equal(t, signedIn.header.Get("Location"), "/")
	contains(t, signedIn.header.Get("Set-Cookie"), "HttpOnly", "SameSite=Lax")
	lead := s.anonymous().keeping(signedIn)
	equal(t, lead.get("/notes").header.Get("Cache-Control"), "no-store")
	equal(t, lead.with("Sec-Fetch-Site", "cross-site").post("/people", "name", "eve", "role", "lead").status, http.StatusForbidden)
	equal(t, lead.with("Origin", "http://example.org").post("/people", "name", "eve", "role", "lead").status, http.StatusForbidden)
	equal(t, lead.with("Casebook-User", "ana").get("/api/v1/me").status, http.StatusUnauthorized)

	program := s.anonymous().with("Authorization", "Bearer "+decode[struct{ Secret string }](t, lead.post("/account/tokens", "name", "script")).Secret)
	equal(t, decode[project.User](t, program.get("/api/v1/me")).Name, "lead")
	contains(t, program.get("/export/documents?set=notes").body, "fever")
	equal(t, program.post("/account/tokens", "name", "another").status, http.StatusUnauthorized)

	ana := s.signIn("ana", password)
	equal(t, lead.post("/people/change", "name", "ana", "role", "annotator", "disabled", "on").status, http.StatusOK)
	equal(t, ana.get("/api/v1/annotations/1").status, http.StatusUnauthorized)
	equal(t, lead.post("/signout").status, http.StatusOK)
	equal(t, lead.get("/").status, http.StatusUnauthorized)
	for range 5 {
		equal(t, s.anonymous().post("/signin", "name", "lead", "password", "a guess").status, http.StatusUnauthorized)
	}
	equal(t, s.anonymous().post("/signin", "name", "lead", "password", password).status, http.StatusTooManyRequests)
}
