package hub

import (
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	// patience is how long the hub may be silent.
	patience = 5 * time.Minute
	// attempts in a row may fail without bringing a byte.
	attempts     = 3
	maxRedirects = 10
)

// remoteFile is what the hub says of a file. The digest is SHA-256 for a large file, and Git's own for a small one.
type remoteFile struct {
	commit, digest string
	size           int64
}

var digestPattern = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

// request keeps the token from any other host. A HEAD request does not leave the hub, whose own answer has the digest.
func (c *Client) request(ctx context.Context, method, address string, from int64) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept-Encoding", "identity")
	request.Header.Set("User-Agent", "casebook")
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	if from > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", from))
	}
	client := http.Client{CheckRedirect: func(next *http.Request, via []*http.Request) error {
		away := next.URL.Host != request.URL.Host || next.URL.Scheme != request.URL.Scheme
		if away {
			next.Header.Del("Authorization")
		}
		if len(via) >= maxRedirects || method == http.MethodHead && (away || next.Response.Header.Get("X-Linked-Etag") != "") {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	return client.Do(request)
}

func (c *Client) describe(ctx context.Context, address string) (remoteFile, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	response, err := c.request(ctx, http.MethodHead, address, 0)
	if err != nil {
		return remoteFile{}, fmt.Errorf("%w; with no network, name a folder that holds the model, or set HF_HUB_OFFLINE=1 to use the cache", err)
	}
	_ = response.Body.Close()
	switch status := response.StatusCode; {
	case status == http.StatusNotFound:
		return remoteFile{}, fs.ErrNotExist
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return remoteFile{}, fmt.Errorf("the hub answered %s; check the name, and set HF_TOKEN for a private or gated model", response.Status)
	case status >= http.StatusBadRequest:
		return remoteFile{}, fmt.Errorf("the hub answered %s", response.Status)
	}
	header := response.Header.Get
	digest := strings.Trim(strings.TrimPrefix(cmp.Or(header("X-Linked-Etag"), header("Etag")), "W/"), `"`)
	size, err := strconv.ParseInt(cmp.Or(header("X-Linked-Size"), header("Content-Length")), 10, 64)
	if err != nil || !digestPattern.MatchString(digest) {
		return remoteFile{}, errors.New("the server gives no size or checksum; check that HF_ENDPOINT is a Hugging Face hub")
	}
	return remoteFile{header("X-Repo-Commit"), digest, size}, nil
}

// download goes on from what an earlier one left, and makes the blob appear once it is verified.
func (c *Client) download(ctx context.Context, address, name string, about remoteFile, blob string) error {
	if err := os.MkdirAll(filepath.Dir(blob), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(blob+".incomplete", os.O_CREATE|os.O_RDWR, 0o644)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	var failure error
	for failures, furthest := 0, int64(0); ; failures++ {
		have, err := file.Seek(0, io.SeekEnd)
		if err != nil {
			return err
		}
		if have >= about.size {
			break
		}
		if have > furthest {
			failures, furthest = 0, have
		}
		if failures == attempts || ctx.Err() != nil {
			return fmt.Errorf("%w; run the command again to go on from byte %d", cmp.Or(ctx.Err(), failure, io.ErrUnexpectedEOF), have)
		}
		failure = c.fetch(ctx, address, name, file, have, about.size)
	}
	intact, err := matches(file, about)
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	if !intact {
		return errors.Join(errors.New("its checksum is not the one that the hub states; run the command again"), os.Remove(file.Name()))
	}
	return os.Rename(file.Name(), blob)
}

func (c *Client) fetch(ctx context.Context, address, name string, file *os.File, have, size int64) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	silence := time.AfterFunc(patience, cancel)
	defer silence.Stop()
	response, err := c.request(ctx, http.MethodGet, address, have)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode == http.StatusOK {
		have = 0 // the server ignored the range
	} else if response.StatusCode != http.StatusPartialContent {
		return fmt.Errorf("the hub answered %s", response.Status)
	}
	for have < size && err == nil {
		var n int64
		n, err = io.CopyN(io.NewOffsetWriter(file, have), response.Body, min(size-have, 1<<20))
		silence.Reset(patience)
		if have += n; c.Progress != nil {
			c.Progress(name, have, size)
		}
	}
	return err
}

func matches(file *os.File, about remoteFile) (bool, error) {
	digest := sha256.New()
	if len(about.digest) == 2*sha1.Size {
		digest = sha1.New()
		fmt.Fprintf(digest, "blob %d\x00", about.size)
	}
	_, err := io.Copy(digest, io.NewSectionReader(file, 0, about.size+1))
	return hex.EncodeToString(digest.Sum(nil)) == about.digest, err
}
