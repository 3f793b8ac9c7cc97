package web

import (
	"errors"
	"net"
	"net/http"

	"casebook/internal/project"
)

func (s *Server) showSignIn(r *request, status int, next, problem string) error {
	r.user = project.User{}
	return r.renderStatus(status, "signin", "Sign in", view{"Next": local(next), "Problem": sentence(problem), "SSO": s.sso != nil, "Name": r.field("name")})
}

func (s *Server) signInPage(r *request) error {
	return s.showSignIn(r, http.StatusOK, r.field("next"), "")
}

// password is a field as it was typed, with any spaces at its ends.
func (r *request) password(name string) string {
	r.fields(name)
	return r.PostForm.Get(name)
}

func (r *request) address() string {
	host, _, _ := net.SplitHostPort(r.RemoteAddr)
	return host
}

func (s *Server) signIn(r *request) error {
	session, err := s.store.SignIn(r.Context(), r.field("name"), r.password("password"), r.address())
	if err != nil {
		status, message := s.explain(r.Context(), err)
		return s.showSignIn(r, status, r.field("next"), message)
	}
	s.setCookie(r.w, s.sessionCookie(), session)
	return r.redirect(local(r.field("next")))
}

func (s *Server) signOut(r *request) error {
	s.setCookie(r.w, s.sessionCookie(), "")
	return r.done(outcome{Location: "/signin"}, s.store.SignOut(r.Context(), r.user.Name, r.cookie(s.sessionCookie())))
}

func (s *Server) welcomePage(r *request) error { return s.showWelcome(r, http.StatusOK, "") }

// showWelcome does not use the link up, since mail programs open links to preview them.
func (s *Server) showWelcome(r *request, status int, problem string) error {
	owner, err := s.store.LinkOwner(r.Context(), r.PathValue("secret"))
	if err != nil {
		return err
	}
	return r.renderStatus(status, "welcome", "Welcome", view{"Owner": owner, "Name": r.field("name"), "Problem": sentence(problem), "Shortest": project.MinPassword})
}

var errRepeat = project.Invalidf("the two passwords differ")

func (s *Server) welcome(r *request) error {
	session, err := "", errRepeat
	if r.password("password") == r.password("again") {
		session, err = s.store.UseLink(r.Context(), r.PathValue("secret"), r.field("name"), r.password("password"))
	}
	if _, invalid := errors.AsType[project.Invalid](err); invalid {
		return s.showWelcome(r, http.StatusUnprocessableEntity, err.Error())
	} else if err != nil {
		return err
	}
	s.setCookie(r.w, s.sessionCookie(), session)
	return r.redirect("/")
}

func (s *Server) accountPage(r *request) error {
	g := gather()
	g.put("Tokens")(s.store.Tokens(r.Context(), r.user.Name))
	g.view["Shortest"] = project.MinPassword
	return g.render(r, "account", "Your account")
}

func (s *Server) changePassword(r *request) error {
	if r.password("password") != r.password("again") {
		return errRepeat
	}
	if _, err := s.store.SignIn(r.Context(), r.user.Name, r.password("current"), r.address()); errors.Is(err, project.ErrSignIn) {
		return project.Invalidf("your current password is wrong")
	} else if err != nil {
		return err
	}
	return r.done(outcome{Location: "/signin", Message: "Your password is changed. Sign in with the new one."},
		s.store.SetPassword(r.Context(), r.user.Name, r.user.Name, r.password("password")))
}

func (s *Server) makeToken(r *request) error {
	token, err := s.store.NewToken(r.Context(), r.user.Name, r.user.Name, r.field("name"))
	return r.done(outcome{Message: "Copy the token now. It is not shown again.", Secret: token}, err)
}

func (s *Server) revokeToken(r *request) error {
	return r.done(outcome{Message: "The token no longer works."}, s.store.RevokeToken(r.Context(), r.user.Name, r.field("id")))
}
