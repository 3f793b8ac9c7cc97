// Package web is the workbench: its pages and its JSON API. It parses requests,
// calls the project store and the library, and renders what they return.
package web

import (
	"context"
	"embed"
	"html/template"
	"log/slog"
	"net/http"
	"net/url"

	"github.com/danielgtaylor/huma/v2"

	"casebook/internal/jobs"
	"casebook/internal/project"
)

//go:embed static templates
var assets embed.FS

// Options configure a [Server].
type Options struct {
	// PublicURL is the address at which people reach the workbench. With https, cookies are sent over TLS only.
	PublicURL *url.URL
	// SSO, if it names an issuer, offers single sign-on beside passwords.
	SSO    SSOOptions
	Logger *slog.Logger
}

// Server is the workbench as an [http.Handler].
type Server struct {
	store     *project.Store
	queue     *jobs.Queue
	options   Options
	mux       *http.ServeMux
	handler   http.Handler
	templates map[string]*template.Template
	api       huma.API
	sso       *singleSignOn
	concepts  conceptIndex
	projectID string
	// access says who may call each route, by its pattern.
	access map[string]audience
}

// New returns the workbench of a project.
func New(ctx context.Context, store *project.Store, queue *jobs.Queue, options Options) (s *Server, err error) {
	if options.Logger == nil {
		options.Logger = slog.New(slog.DiscardHandler)
	}
	s = &Server{store: store, queue: queue, options: options, mux: http.NewServeMux(), access: map[string]audience{}}
	if s.templates, err = parseTemplates(); err != nil {
		return nil, err
	}
	if s.projectID, err = store.ID(ctx); err != nil {
		return nil, err
	}
	if options.SSO.Issuer != "" {
		if s.sso, err = newSingleSignOn(ctx, options.SSO, s.address("/sso/return")); err != nil {
			return nil, err
		}
	}
	s.addPages()
	s.addAPI()
	sameOrigin := http.NewCrossOriginProtection()
	s.handler = sameOrigin.Handler(s.mux)
	return s, sameOrigin.AddTrustedOrigin(s.address(""))
}

func (s *Server) address(path string) string {
	return s.options.PublicURL.Scheme + "://" + s.options.PublicURL.Host + path
}

// LinkAddress returns the address of a one-time link.
func (s *Server) LinkAddress(secret string) string { return s.address(LinkPath(secret)) }

// LinkPath returns the path of a one-time link.
func LinkPath(secret string) string { return "/welcome/" + secret }

func (s *Server) secure() bool { return s.options.PublicURL.Scheme == "https" }

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cache-Control", "no-store") // notes must not stay on a shared computer's disk
	if s.secure() {
		header.Set("Strict-Transport-Security", "max-age=31536000")
	}
	s.handler.ServeHTTP(w, r)
}
