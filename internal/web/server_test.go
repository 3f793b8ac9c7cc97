package web_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"casebook"
	"casebook/internal/cli"
	"casebook/internal/project"
	"casebook/internal/project/projecttest"
	"casebook/internal/testkit"
	"casebook/sample"
)

// TestMain lets the test binary stand in for casebook, so that tests can run a real server and kill it.
func TestMain(m *testing.M) {
	if os.Getenv("CASEBOOK_TEST_MAIN") != "" {
		os.Exit(cli.Main())
	}
	os.Exit(m.Run())
}

const password = "correct horse battery"

var check = testkit.Check

func must[T any](value T, err error) func(testing.TB) T { return testkit.Must(value, err) }

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %.1500q", part, text)
		}
	}
}

// server is a running casebook serve.
type server struct {
	t                testing.TB
	location, origin string
	// printed is its standard output until it was ready.
	printed string
	process *exec.Cmd
}

func serve(t testing.TB, location string, args ...string) *server {
	t.Helper()
	s := &server{t: t, location: location}
	s.start(append([]string{"--listen", "127.0.0.1:0"}, args...)...)
	t.Cleanup(s.kill)
	return s
}

func (s *server) start(args ...string) {
	s.t.Helper()
	s.process = exec.Command(must(os.Executable())(s.t), append([]string{"serve", "--project", s.location}, args...)...)
	s.process.Env, s.process.Stderr = append(os.Environ(), "CASEBOOK_TEST_MAIN=1"), os.Stderr
	lines := bufio.NewReader(must(s.process.StdoutPipe())(s.t))
	check(s.t, s.process.Start())
	for s.printed = ""; !strings.Contains(s.printed, "workbench is at"); {
		s.printed += must(lines.ReadString('\n'))(s.t)
	}
	s.origin = s.said(`is at (\S+)`)
}

func (s *server) said(pattern string) string {
	return regexp.MustCompile(pattern).FindStringSubmatch(s.printed)[1]
}

func (s *server) kill() {
	_ = s.process.Process.Kill() // it may be dead already
	_ = s.process.Wait()
}

func (s *server) restart() {
	s.kill()
	s.start("--listen", strings.TrimPrefix(s.origin, "http://"))
}

// study makes a project with a lead and annotators, each of whom has all the notes.
func study(t testing.TB, location string, annotators []string, docs ...*casebook.Document) *project.Store {
	t.Helper()
	ctx, store := t.Context(), projecttest.Open(t, location)
	check(t, store.AddUser(ctx, "test", project.User{Name: "lead", Role: project.Lead}, password))
	for _, name := range annotators {
		check(t, store.AddUser(ctx, "test", project.User{Name: name, Role: project.Annotator}, password))
	}
	projecttest.Import(t, store, true, docs...)
	if len(annotators) > 0 {
		check(t, store.Update(ctx, "test", func(tx *project.Tx) error { return tx.Choose([]int64{1, 2, 3}) }))
		_, _, err := store.Assign(ctx, "test", sample.AssignOptions{Annotators: annotators, PerBatch: len(annotators)})
		check(t, err)
	}
	return store
}

// client calls a server as one person, without following redirects.
type client struct {
	t      testing.TB
	origin string
	header http.Header
}

var transport = &http.Transport{MaxIdleConnsPerHost: 200}

type response struct {
	status int
	header http.Header
	body   string
}

func (c client) try(method, path, contentType string, body io.Reader) (response, error) {
	request, err := http.NewRequest(method, c.origin+path, body)
	if err != nil {
		return response{}, err
	}
	for name, values := range c.header {
		request.Header[name] = values
	}
	request.Header.Set("Content-Type", contentType)
	answer, err := transport.RoundTrip(request)
	if err != nil {
		return response{}, err
	}
	defer answer.Body.Close() //nolint:errcheck // it was only read
	content, err := io.ReadAll(answer.Body)
	return response{answer.StatusCode, answer.Header, string(content)}, err
}

func (c client) get(path string) response {
	c.t.Helper()
	return must(c.try("GET", path, "", nil))(c.t)
}

func (c client) send(method, path, body string) response {
	c.t.Helper()
	return must(c.try(method, path, "application/json", strings.NewReader(body)))(c.t)
}

func (c client) post(path string, pairs ...string) response {
	c.t.Helper()
	form := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		form.Add(pairs[i], pairs[i+1])
	}
	return must(c.try("POST", path, "application/x-www-form-urlencoded", strings.NewReader(form.Encode())))(c.t)
}

// upload posts files, given as pairs of name and content. A name that starts with = is that of another field.
func (c client) upload(path string, pairs ...string) response {
	c.t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for i := 0; i < len(pairs); i += 2 {
		if field, plain := strings.CutPrefix(pairs[i], "="); plain {
			check(c.t, form.WriteField(field, pairs[i+1]))
		} else {
			must(io.WriteString(must(form.CreateFormFile("files", pairs[i]))(c.t), pairs[i+1]))(c.t)
		}
	}
	check(c.t, form.Close())
	return must(c.try("POST", path, form.FormDataContentType(), &body))(c.t)
}

func (c client) with(name, value string) client {
	if c.header = c.header.Clone(); c.header == nil {
		c.header = http.Header{}
	}
	c.header.Set(name, value)
	return c
}

// keeping returns a client that sends the cookies which a response set.
func (c client) keeping(r response) client {
	var cookies []string
	for _, line := range r.header.Values("Set-Cookie") {
		cookies = append(cookies, strings.Split(line, ";")[0])
	}
	return c.with("Cookie", strings.Join(cookies, "; "))
}

func (s *server) anonymous() client { return client{t: s.t, origin: s.origin} }

func (s *server) signIn(name, password string) client {
	s.t.Helper()
	answer := s.anonymous().post("/signin", "name", name, "password", password)
	equal(s.t, answer.status, http.StatusSeeOther)
	return s.anonymous().keeping(answer)
}

func decode[T any](t testing.TB, r response) (value T) {
	t.Helper()
	if r.status != http.StatusOK {
		t.Fatalf("status %d: %s", r.status, r.body)
	}
	check(t, json.Unmarshal([]byte(r.body), &value))
	return value
}

// spansOf lists a layer's spans as "text/label", by their code points.
func spansOf(t testing.TB, c client, layer any) string {
	t.Helper()
	work := decode[project.Work](t, c.get(fmt.Sprint("/api/v1/annotations/", layer)))
	var spans []string
	for _, entry := range work.Entries {
		if s := entry.Value.Span; s != nil && s.Status != casebook.Rejected {
			parts, texts := s.Fragments, []string{}
			if parts == nil {
				parts = [][2]int{{s.Start, s.End}}
			}
			for _, part := range parts {
				texts = append(texts, string([]rune(work.Text)[part[0]:part[1]]))
			}
			spans = append(spans, strings.Join(texts, "…")+"/"+s.Label)
		}
	}
	slices.Sort(spans)
	return strings.Join(spans, " ")
}
