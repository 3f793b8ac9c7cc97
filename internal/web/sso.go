package web

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"casebook/internal/project"
)

// SSOOptions name an OpenID Connect provider. It only vouches for people; the lead makes their accounts.
type SSOOptions struct {
	Issuer, ClientID, ClientSecret string
	// Claim holds the name that accounts are linked by. The default, "email", must be verified.
	Claim string
}

type singleSignOn struct {
	config   oauth2.Config
	verifier *oidc.IDTokenVerifier
	claim    string
	client   *http.Client
}

func newSingleSignOn(ctx context.Context, options SSOOptions, returnTo string) (*singleSignOn, error) {
	client := &http.Client{Timeout: 20 * time.Second}
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, client), options.Issuer)
	if err != nil {
		return nil, fmt.Errorf("reach the identity provider: %w", err)
	}
	return &singleSignOn{
		config: oauth2.Config{ClientID: options.ClientID, ClientSecret: options.ClientSecret, Endpoint: provider.Endpoint(),
			RedirectURL: returnTo, Scopes: []string{oidc.ScopeOpenID, "email", "profile"}},
		verifier: provider.Verifier(&oidc.Config{ClientID: options.ClientID}),
		claim:    cmp.Or(options.Claim, "email"), client: client,
	}, nil
}

// ssoCookie ties the provider's answer to the browser that asked: its state, nonce and PKCE verifier.
func (s *Server) ssoCookie() string { return s.sessionCookie() + "-sso" }

func (s *Server) leaveForSSO(r *request) error {
	if s.sso == nil {
		return project.ErrNotFound
	}
	state, nonce, verifier := rand.Text(), rand.Text(), oauth2.GenerateVerifier()
	s.setCookie(r.w, s.ssoCookie(), state+":"+nonce+":"+verifier)
	return r.redirect(s.sso.config.AuthCodeURL(state, oidc.Nonce(nonce), oauth2.S256ChallengeOption(verifier)))
}

func (s *Server) returnFromSSO(r *request) error {
	if s.sso == nil {
		return project.ErrNotFound
	}
	s.setCookie(r.w, s.ssoCookie(), "")
	name, err := s.sso.vouchedFor(r, strings.Split(r.cookie(s.ssoCookie()), ":"))
	if err != nil {
		s.options.Logger.Warn("single sign-on failed", "error", err)
		return s.showSignIn(r, http.StatusUnauthorized, "/", "single sign-on did not succeed; try again, or ask the lead to look at the server's log")
	}
	session, err := s.store.SignInVouched(r.Context(), name)
	if errors.Is(err, project.ErrNotFound) {
		return s.showSignIn(r, http.StatusUnauthorized, "/", "this study has no account for "+name+"; ask the lead to add one")
	} else if err != nil {
		return err
	}
	s.setCookie(r.w, s.sessionCookie(), session)
	return r.redirect("/")
}

func (o *singleSignOn) vouchedFor(r *request, asked []string) (string, error) {
	if len(asked) != 3 || r.field("state") != asked[0] {
		return "", errors.New("the answer is not to this browser's question")
	}
	if refusal := r.field("error"); refusal != "" {
		return "", fmt.Errorf("the provider said %q", refusal)
	}
	ctx := oidc.ClientContext(r.Context(), o.client)
	granted, err := o.config.Exchange(ctx, r.field("code"), oauth2.VerifierOption(asked[2]))
	if err != nil {
		return "", err
	}
	signed, _ := granted.Extra("id_token").(string)
	token, err := o.verifier.Verify(ctx, signed)
	if err != nil {
		return "", err
	}
	var claims map[string]any
	if err := token.Claims(&claims); err != nil {
		return "", err
	}
	name, _ := claims[o.claim].(string)
	switch {
	case token.Nonce != asked[1]:
		return "", errors.New("the ID token has another nonce")
	case name == "":
		return "", fmt.Errorf("the ID token has no claim %q; name another with --oidc-claim", o.claim)
	case o.claim == "email" && fmt.Sprint(claims["email_verified"]) != "true":
		return "", errors.New("the provider has not verified the e-mail address; name a claim that it controls with --oidc-claim")
	}
	return name, nil
}
