// Package hub fetches the files of a model from a Hugging Face hub, into the
// cache that Hugging Face's own libraries use. It sends nothing but names.
package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Client says where models come from and where they are kept.
type Client struct {
	Endpoint, Token, Cache string
	// Offline uses only what is in the cache.
	Offline bool
	// Progress, if set, is told how many bytes of a file have arrived.
	Progress func(file string, done, total int64)
}

// FromEnvironment reads HF_HOME, HF_HUB_CACHE, HF_ENDPOINT, HF_TOKEN and HF_HUB_OFFLINE.
func FromEnvironment() *Client {
	user, _ := os.UserHomeDir()
	home := cmp.Or(os.Getenv("HF_HOME"), filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(user, ".cache")), "huggingface"))
	return &Client{
		Endpoint: cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"),
		Token:    strings.TrimSpace(os.Getenv("HF_TOKEN")),
		Cache:    cmp.Or(os.Getenv("HF_HUB_CACHE"), filepath.Join(home, "hub")),
		Offline:  slices.Contains([]string{"1", "ON", "YES", "TRUE"}, strings.ToUpper(os.Getenv("HF_HUB_OFFLINE"))),
	}
}

var (
	namePattern   = regexp.MustCompile(`^(\w[\w.-]*/)?\w[\w.-]*(@\w[\w.-]*)?$`)
	commitPattern = regexp.MustCompile(`^[0-9a-f]{40}$`)
)

// IsName reports whether a text has the form of a model's name: owner/model, with an optional @revision.
func IsName(name string) bool { return namePattern.MatchString(name) && !strings.Contains(name, "..") }

// Repository is one revision of a model. It serves one goroutine at a time.
type Repository struct {
	client                         *Client
	name, revision, commit, folder string
}

// Repository contacts nobody. A revision that is in the cache is kept, so results do not change by themselves.
func (c *Client) Repository(name string) (*Repository, error) {
	if !IsName(name) {
		return nil, fmt.Errorf("%q is not a model's name", name)
	}
	name, revision, _ := strings.Cut(name, "@")
	r := &Repository{client: c, name: name, revision: cmp.Or(revision, "main")}
	r.folder = filepath.Join(c.Cache, "models--"+strings.ReplaceAll(name, "/", "--"))
	cached, _ := os.ReadFile(filepath.Join(r.folder, "refs", r.revision))
	r.commit = commitPattern.FindString(cmp.Or(strings.TrimSpace(string(cached)), r.revision))
	return r, nil
}

func (r *Repository) path(part, file string) string {
	return filepath.Join(r.folder, part, r.commit, filepath.FromSlash(file))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// File returns the path of one of the model's files, and downloads it first if
// need be. The error is [fs.ErrNotExist] if the model has no such file.
func (r *Repository) File(ctx context.Context, file string) (string, error) {
	switch {
	case r.commit != "" && exists(r.path("snapshots", file)):
		return r.path("snapshots", file), nil
	case r.client.Offline:
		return "", missing(file + " is not in the cache, and HF_HUB_OFFLINE forbids a download")
	case r.commit != "" && exists(r.path(".no_exist", file)):
		return "", missing("the hub has no " + file + " for it")
	}
	address, err := url.JoinPath(r.client.Endpoint, r.name, "resolve", cmp.Or(r.commit, r.revision), file)
	if err != nil {
		return "", fmt.Errorf("HF_ENDPOINT: %w", err)
	}
	about, err := r.client.describe(ctx, address)
	if errors.Is(err, fs.ErrNotExist) {
		if r.commit != "" {
			_ = write(r.path(".no_exist", file), "") // without it, the hub is only asked again
		}
		return "", missing("the hub has no " + file + " for it")
	}
	if err != nil {
		return "", err
	}
	if r.commit == "" {
		if r.commit = about.commit; !commitPattern.MatchString(r.commit) {
			return "", errors.New("the server names no commit; check that HF_ENDPOINT is a Hugging Face hub")
		}
		if err := write(filepath.Join(r.folder, "refs", r.revision), r.commit); err != nil {
			return "", err
		}
	}
	blob := filepath.Join(r.folder, "blobs", about.digest)
	if !exists(blob) {
		if err := r.client.download(ctx, address, file, about, blob); err != nil {
			return "", fmt.Errorf("download %s: %w", file, err)
		}
	}
	return r.path("snapshots", file), link(blob, r.path("snapshots", file))
}

// missing is an [fs.ErrNotExist] with a message of its own.
type missing string

func (m missing) Error() string      { return string(m) }
func (missing) Is(target error) bool { return target == fs.ErrNotExist }

func write(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o644)
}

// link moves the blob where links are not allowed, as on Windows.
func link(blob, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	relative, err := filepath.Rel(filepath.Dir(path), blob)
	if err == nil && (os.Symlink(relative, path) == nil || exists(path)) {
		return nil
	}
	return os.Rename(blob, path)
}
