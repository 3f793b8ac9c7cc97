package web

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"casebook/internal/project"
)

// audience is the roles that may call a route. The store then decides which notes and records are theirs.
type audience []project.Role

var (
	public     = audience{}
	everyone   = audience(project.Roles)
	leads      = audience{project.Lead}
	annotating = audience{project.Lead, project.Annotator}
	reviewing  = audience{project.Lead, project.Reviewer}
	reading    = audience{project.Lead, project.Reviewer, project.Monitor}
	auditing   = audience{project.Lead, project.Monitor}
)

var errAnonymous = errors.New("sign in, or send an API token as \"Authorization: Bearer TOKEN\"")

// userHeader names whom a page was made for. What one person left unsaved in a tab is never saved as the next one's.
const userHeader = "Casebook-User"

// identity is a person in this project, since one address serves different projects over time.
func (s *Server) identity(user project.User) string { return user.Name + ":" + s.projectID }

type userKey struct{}

func userOf(ctx context.Context) project.User {
	user, _ := ctx.Value(userKey{}).(project.User)
	return user
}

// handle is the only way in which a route is added.
func (s *Server) handle(pattern string, who audience, serve func(*request) error) {
	s.access[pattern] = who
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, incoming *http.Request) {
		r := &request{Request: incoming, w: w, server: s}
		err := s.admit(r, who)
		if err == nil {
			err = serve(r)
		}
		if err != nil {
			r.fail(err)
		}
	})
}

func (s *Server) admit(r *request, who audience) error {
	if len(who) == 0 {
		return nil
	}
	kind, secret := project.Session, r.cookie(s.sessionCookie())
	// A token must not be able to make other tokens, accounts or passwords.
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") &&
		(strings.HasPrefix(r.URL.Path, apiPrefix) || strings.HasPrefix(r.URL.Path, "/export/")) {
		kind, secret = project.Token, strings.TrimSpace(token)
	}
	user, err := s.store.Identify(r.Context(), kind, secret)
	expected, _ := url.PathUnescape(r.Header.Get(userHeader))
	if errors.Is(err, project.ErrNotFound) || err == nil && expected != "" && expected != s.identity(user) {
		return errAnonymous
	} else if err != nil {
		return err
	}
	r.user, r.Request = user, r.WithContext(context.WithValue(r.Context(), userKey{}, user))
	if !slices.Contains(who, user.Role) {
		return project.ErrForbidden
	}
	return nil
}

// sessionCookie differs by port, since browsers send a host's cookies to all its ports.
func (s *Server) sessionCookie() string {
	name := "casebook" + s.options.PublicURL.Port()
	if s.secure() {
		return "__Host-" + name
	}
	return name
}

// setCookie sets a cookie that ends with the browser, or removes it if the value is empty.
func (s *Server) setCookie(w http.ResponseWriter, name, value string) {
	cookie := &http.Cookie{Name: name, Value: value, Path: "/", HttpOnly: true, Secure: s.secure(), SameSite: http.SameSiteLaxMode}
	if value == "" {
		cookie.MaxAge = -1
	}
	http.SetCookie(w, cookie)
}
