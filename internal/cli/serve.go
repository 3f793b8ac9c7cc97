package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"casebook/internal/jobs"
	"casebook/internal/output"
	"casebook/internal/project"
	"casebook/internal/web"
	"casebook/internal/web/demo"
)

type serveFlags struct {
	listen, publicURL, certificate, key string
	demo                                bool
	sso                                 web.SSOOptions
	metrics                             string
	work                                jobs.Options
}

func (a *app) serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve [--project DIR|URL] [--listen ADDR]",
		Short: "Annotate, adjudicate and review forms in the browser",
		Example: `  casebook serve --demo
  casebook serve --project study
  casebook serve --project study --listen :443 --url https://casebook.example.org --tls-cert cert.pem --tls-key key.pem`,
		Args: cobra.NoArgs,
	}
	f, location, flags := &serveFlags{}, projectFlag(cmd), cmd.Flags()
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8080", "`ADDR` to listen on; any but loopback needs TLS, here or at a proxy")
	flags.StringVar(&f.publicURL, "url", "", "`URL` at which people reach the workbench (default that of --listen)")
	flags.StringVar(&f.certificate, "tls-cert", "", "`FILE` with the TLS certificate chain, in PEM")
	flags.StringVar(&f.key, "tls-key", "", "`FILE` with the TLS key, in PEM")
	flags.StringVar(&f.sso.Issuer, "oidc-issuer", "", "`URL` of an OpenID Connect provider; the client secret comes from CASEBOOK_OIDC_SECRET")
	flags.StringVar(&f.sso.ClientID, "oidc-client", "", "client `ID` at that provider")
	flags.StringVar(&f.sso.Claim, "oidc-claim", "email", "`CLAIM` by which accounts are linked to the provider's")
	flags.BoolVar(&f.demo, "demo", false, "open an example study, which is thrown away afterwards unless --project names an empty one")
	flags.StringVar(&f.metrics, "metrics", "off", "`ADDR` for /healthz and /metrics, such as "+monitorAddress)
	crew := a.crewFlags(cmd).withLanguageModel(cmd).withEncoder(cmd)
	flags.Lookup("workers").Usage = "steps of jobs to do at once; 0 leaves them all to casebook worker"
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	cmd.MarkFlagsRequiredTogether("oidc-issuer", "oidc-client")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		var err error
		if f.work, err = crew.options(cmd.Context(), !f.demo); err != nil {
			return err
		}
		ctx, stop := untilInterrupted(cmd.Context())
		defer stop()
		f.sso.ClientSecret = os.Getenv("CASEBOOK_OIDC_SECRET")
		listener, address, err := f.open()
		if err != nil {
			return err
		}
		defer listener.Close() //nolint:errcheck // the server has closed it already
		serve := func(location projectLocation) error {
			return location.with(ctx, true, func(store *project.Store) error { return a.serve(ctx, store, listener, address, f) })
		}
		if f.demo && !flags.Changed("project") {
			return output.InTempDir(func(dir string) error { return serve(projectLocation(dir)) })
		}
		return serve(*location)
	}
	return cmd
}

// open listens, but never so that passwords and notes would cross a network in the clear.
func (f *serveFlags) open() (net.Listener, *url.URL, error) {
	wanted, err := net.ResolveTCPAddr("tcp", f.listen)
	if err != nil {
		return nil, nil, usagef("--listen takes HOST:PORT, such as 127.0.0.1:8080: %w", err)
	}
	address, err := url.Parse(f.publicURL)
	if err != nil || f.publicURL != "" && (address.Host == "" || strings.Trim(address.Path, "/") != "" || address.Scheme != "http" && address.Scheme != "https") {
		return nil, nil, usagef("--url takes an address without a path, such as https://casebook.example.org")
	}
	if !wanted.IP.IsLoopback() && f.certificate == "" && address.Scheme != "https" {
		return nil, nil, usagef("%s can be reached from other machines, so it needs TLS: give --tls-cert and --tls-key, or --url https://… if a proxy adds TLS", f.listen)
	}
	config, scheme := &tls.Config{MinVersion: tls.VersionTLS12, NextProtos: []string{"h2", "http/1.1"}}, "http"
	if f.certificate != "" {
		pair, err := tls.LoadX509KeyPair(f.certificate, f.key)
		if err != nil {
			return nil, nil, fmt.Errorf("load the TLS certificate: %w", err)
		}
		config.Certificates, scheme = []tls.Certificate{pair}, "https"
	}
	listener, err := net.Listen("tcp", wanted.String())
	if err != nil {
		return nil, nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	if scheme == "https" {
		listener = tls.NewListener(listener, config)
	}
	if f.publicURL == "" {
		host, _, _ := net.SplitHostPort(f.listen)
		if wanted.IP == nil || wanted.IP.IsUnspecified() {
			host, _ = os.Hostname()
		}
		_, port, _ := net.SplitHostPort(listener.Addr().String())
		address = &url.URL{Scheme: scheme, Host: net.JoinHostPort(cmp.Or(host, "localhost"), port)}
	}
	return listener, address, nil
}

func (a *app) serve(ctx context.Context, store *project.Store, listener net.Listener, address *url.URL, f *serveFlags) (err error) {
	logs := f.work.Logger.Handler()
	queue, err := jobs.New(store, f.work)
	if err != nil {
		return err
	}
	stopMonitor, err := a.monitor(queue, f.metrics)
	if err != nil {
		return err
	}
	defer stopMonitor()
	workbench, err := web.New(ctx, store, queue, web.Options{PublicURL: address, SSO: f.sso, Logger: f.work.Logger})
	if err != nil {
		return err
	}
	if err := queue.Start(ctx); err != nil {
		return err
	}
	server := &http.Server{Handler: workbench, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, ErrorLog: slog.NewLogLogger(logs, slog.LevelWarn)}
	defer func() {
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
		defer cancel()
		// What outlasts the grace is rolled back, and nobody was told that it is saved.
		if stopped := server.Shutdown(grace); !errors.Is(stopped, context.DeadlineExceeded) {
			err = errors.Join(err, stopped)
		}
		err = errors.Join(err, stopWorking(ctx, queue))
	}()
	if err := a.invite(ctx, store, queue, workbench, f.demo); err != nil {
		return err
	}
	fmt.Fprintf(a.stdout, "The workbench is at %s (Ctrl-C stops it)\n", address)
	ended := make(chan error, 1)
	go func() { ended <- server.Serve(listener) }()
	select {
	case <-ctx.Done():
		return nil
	case err := <-ended:
		return err
	}
}

// invite prints how to get in, if nobody can yet.
func (a *app) invite(ctx context.Context, store *project.Store, queue *jobs.Queue, workbench *web.Server, example bool) error {
	if example {
		password := strings.ToLower(rand.Text()[:16])
		if err := demo.Fill(ctx, store, queue, password); err != nil {
			return err
		}
		fmt.Fprintf(a.stdout, "Sign in as lead, annotator1, reviewer or monitor, with the password %s\n", password)
		return nil
	}
	users, err := store.Users(ctx)
	if err != nil || slices.ContainsFunc(users, func(u project.User) bool { return u.Role == project.Lead && !u.Disabled }) {
		return err
	}
	secret, err := store.NewLink(ctx, project.CommandLine, "")
	if err == nil {
		fmt.Fprintf(a.stdout, "Open this one-time link to create the lead's account: %s\n", workbench.LinkAddress(secret))
	}
	return err
}
