package llm

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"
)

// parseAddress returns the URL under which the endpoints lie. It resolves no
// name: only localhost and loopback numbers are local, whatever DNS may say.
func parseAddress(address string, allowRemote bool) (*url.URL, error) {
	address = strings.TrimSpace(address)
	bare := !strings.Contains(address, "://")
	if bare {
		address = "https://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("the model's address is no HTTP URL; write it like http://localhost:8080")
	}
	if u.User != nil {
		return nil, fmt.Errorf("the model's address holds a user name or password; put the key in %s", KeyVariable)
	}
	local := isLoopback(u.Hostname())
	if !local && !allowRemote {
		return nil, fmt.Errorf("%s is not localhost or a loopback address: %w", u.Hostname(), ErrRemote)
	}
	if bare && local {
		u.Scheme = "http"
	}
	if u.Path = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/chat/completions"); u.Path == "" {
		u.Path = "/v1"
	}
	u.RawPath, u.Fragment = "", ""
	return u, nil
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.Unmap().IsLoopback()
}

// checkModelName refuses the tags by which Ollama sends a call to its cloud, even for a model that was never pulled.
func checkModelName(model string, allowRemote bool) error {
	if name := strings.ToLower(strings.TrimSpace(model)); !allowRemote && (strings.HasSuffix(name, ":cloud") || strings.HasSuffix(name, "-cloud")) {
		return fmt.Errorf("%s names a cloud model: %w", model, ErrRemote)
	}
	return nil
}

var errRedirected = errors.New("the server redirects elsewhere, and text goes only to the address that you name")

func newHTTPClient(base *url.URL) *http.Client {
	const mostRedirects, idleConnections = 5, 64
	dialer := &net.Dialer{Timeout: 30 * time.Second}
	return &http.Client{
		Transport: &http.Transport{
			Proxy: proxyFor(base, http.ProxyFromEnvironment), DialContext: pinLocalhost(dialer.DialContext),
			ForceAttemptHTTP2: true, TLSHandshakeTimeout: dialer.Timeout, IdleConnTimeout: time.Minute, MaxIdleConnsPerHost: idleConnections,
		},
		CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
			if next.URL.Scheme != base.Scheme || next.URL.Host != base.Host || next.Method != earlier[0].Method || len(earlier) > mostRedirects {
				return errRedirected
			}
			return nil
		},
	}
}

type proxyFunc = func(*http.Request) (*url.URL, error)

// proxyFor allows a proxy only as the tunnel to a remote HTTPS server, where it cannot read the text.
func proxyFor(base *url.URL, configured proxyFunc) proxyFunc {
	if base.Scheme != "https" || isLoopback(base.Hostname()) {
		return nil
	}
	return configured
}

type dialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

// pinLocalhost keeps a hosts file or a DNS server from making localhost another machine.
func pinLocalhost(dial dialFunc) dialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		host, port, _ := net.SplitHostPort(address)
		if !strings.EqualFold(host, "localhost") {
			return dial(ctx, network, address)
		}
		conn, err := dial(ctx, network, net.JoinHostPort("127.0.0.1", port))
		if err != nil {
			if conn, errV6 := dial(ctx, network, net.JoinHostPort("::1", port)); errV6 == nil {
				return conn, nil
			}
		}
		return conn, err
	}
}
