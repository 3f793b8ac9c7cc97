package web

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"casebook/internal/project"
)

// maxForm bounds a posted form that holds no file.
const maxForm = 4 << 20

// request is one call of a page or action by a known person.
type request struct {
	*http.Request
	w      http.ResponseWriter
	server *Server
	user   project.User
	// wrong is the first field that could not be read.
	wrong error
}

func (r *request) cookie(name string) string {
	if cookie, err := r.Cookie(name); err == nil {
		return cookie.Value
	}
	return ""
}

// number is the number in the path. Nothing has the number zero.
func (r *request) number() int64 {
	n, _ := strconv.ParseInt(r.PathValue("number"), 10, 64)
	return n
}

// fields returns all values of a field of the form or the query.
func (r *request) fields(name string) []string {
	if r.Form == nil {
		r.Body = http.MaxBytesReader(r.w, r.Body, maxForm)
		if err := r.ParseForm(); err != nil {
			r.wrong = project.Invalidf("the form cannot be read: %w", err)
		}
	}
	return r.Form[name]
}

func (r *request) field(name string) string {
	if values := r.fields(name); len(values) > 0 {
		return strings.TrimSpace(values[0])
	}
	return ""
}

func (r *request) flag(name string) bool { return r.field(name) != "" }

// integer reads a whole number, where an empty field is zero. Check r.wrong before acting on it.
func (r *request) integer(name string) int64 {
	if r.field(name) == "" {
		return 0
	}
	n, err := strconv.ParseInt(r.field(name), 10, 64)
	if err != nil || n < 0 {
		r.wrong = project.Invalidf("%s must be a whole number, written without spaces or commas", strings.ReplaceAll(name, "_", " "))
		return 0
	}
	return n
}

func (r *request) redirect(to string) error {
	http.Redirect(r.w, r.Request, to, http.StatusSeeOther)
	return nil
}

// outcome answers a posted form. The page's script goes to Location, or reloads, and shows the rest there.
type outcome struct {
	Location string   `json:"location,omitempty"`
	Message  string   `json:"message,omitempty"`
	Problems []string `json:"problems,omitempty"`
	// Secret is shown once, to be copied.
	Secret string `json:"secret,omitempty"`
}

// done answers an action with its outcome, or returns its error.
func (r *request) done(result outcome, err error) error {
	if err != nil {
		return err
	}
	r.w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(r.w).Encode(result)
}

// explain gives an error's status, and what the caller may know of it.
func (s *Server) explain(ctx context.Context, err error) (int, string) {
	_, invalid := errors.AsType[project.Invalid](err)
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	message, _, _ := strings.Cut(err.Error(), "\n")
	switch {
	case errors.Is(err, errAnonymous), errors.Is(err, project.ErrSignIn):
		return http.StatusUnauthorized, message
	case errors.Is(err, project.ErrTooOften):
		return http.StatusTooManyRequests, message
	case errors.Is(err, project.ErrForbidden):
		return http.StatusForbidden, message
	case errors.Is(err, project.ErrStale):
		return http.StatusConflict, message
	case tooLarge:
		return http.StatusRequestEntityTooLarge, "that is too large to send; split it, or use the command casebook project import"
	case invalid:
		return http.StatusUnprocessableEntity, err.Error()
	case errors.Is(err, project.ErrNotFound), errors.Is(err, project.ErrLink):
		return http.StatusNotFound, message
	}
	if ctx.Err() == nil {
		s.options.Logger.Error("request failed", "error", err)
	}
	return http.StatusInternalServerError, "something went wrong on the server, whose log says what"
}

func (r *request) fail(err error) {
	status, message := r.server.explain(r.Context(), err)
	if status == http.StatusUnauthorized {
		r.w.Header().Set("WWW-Authenticate", "Bearer")
	}
	switch {
	case !strings.Contains(r.Header.Get("Accept"), "text/html"):
		r.w.Header().Set("Content-Type", "application/problem+json")
		r.w.WriteHeader(status)
		err = json.NewEncoder(r.w).Encode(problem{Status: status, Title: http.StatusText(status), Detail: message})
	case errors.Is(err, errAnonymous):
		next := "/"
		if r.Method == http.MethodGet {
			next = r.URL.RequestURI()
		}
		err = r.server.showSignIn(r, status, next, "")
	default:
		err = r.renderStatus(status, "error", http.StatusText(status), view{"Message": sentence(message)})
	}
	if err != nil && r.Context().Err() == nil {
		r.server.options.Logger.Error("report a failure", "error", err)
	}
}

// sentence makes an error's message fit for a page.
func sentence(message string) string {
	first, size := utf8.DecodeRuneInString(message)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(message[size:], ".") + "."
}

// local returns a path of this site, or else the home page.
func local(target string) string {
	parsed, err := url.Parse(target)
	if err != nil || !strings.HasPrefix(target, "/") || strings.HasPrefix(parsed.Path, "//") || parsed.Host != "" || strings.Contains(parsed.Path, `\`) {
		return "/"
	}
	return target
}
