package llm

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	lookTimeout = 2 * time.Minute
	// longestWait is the longest Retry-After that is worth holding a run for.
	longestWait  = 5 * time.Minute
	largestReply = 64 << 20
	// mostUnreachable calls in a row without a connection end the retrying, so that a dead server fails a long run quickly.
	mostUnreachable = 8
)

// statusError is a server's refusal. It keeps the message to recognise it, and never shows it: it may repeat the prompt.
type statusError struct {
	status     int
	message    string
	retryAfter time.Duration
}

func (e *statusError) Error() string {
	text := fmt.Sprintf("HTTP %d %s", e.status, http.StatusText(e.status))
	switch {
	case e.unauthorized():
		return text + "; put the server's key in " + KeyVariable
	case e.status == http.StatusNotFound:
		return text + "; check --llm and --llm-model"
	case e.mentions("insufficient_quota"):
		return text + "; the account's quota is used up"
	case e.mentions("--embeddings"), e.mentions("pooling"):
		return text + "; the server does not serve embeddings with this model"
	case e.mentions("response_format"):
		return text + "; the server does not take a JSON schema as response_format"
	case e.retryAfter > longestWait:
		return fmt.Sprintf("%s; the server asks to wait %s", text, e.retryAfter.Round(time.Second))
	}
	return text
}

func (e *statusError) mentions(words string) bool { return strings.Contains(e.message, words) }

func (e *statusError) unauthorized() bool { return e.status == http.StatusUnauthorized }

func (e *statusError) passing() bool {
	return e.status == http.StatusRequestTimeout || e.status == http.StatusTooManyRequests && !e.mentions("insufficient_quota") ||
		e.status >= http.StatusInternalServerError && e.status != http.StatusNotImplemented
}

// tooLong knows the wordings of llama.cpp, vLLM, OpenAI and Ollama.
func (e *statusError) tooLong() bool {
	return e.status == http.StatusRequestEntityTooLarge || e.status == http.StatusBadRequest &&
		slices.ContainsFunc([]string{"context_size", "context size", "context_length", "context length", "context window"}, e.mentions)
}

// send posts body, or gets the address if there is none, and repeats what fails in passing.
func (c *Client) send(ctx context.Context, address *url.URL, body any, timeout time.Duration) ([]byte, error) {
	var payload []byte
	if body != nil {
		var err error
		if payload, err = json.Marshal(body); err != nil {
			return nil, err
		}
	}
	hung, start := false, time.Now()
	for attempt := 0; ; attempt++ {
		if err := c.waitUntilWelcome(ctx); err != nil {
			return nil, err
		}
		data, err := c.sendOnce(ctx, address, payload, timeout)
		wait, again := c.firstWait<<min(attempt, 7), attempt < c.config.Retries
		refusal, refused := errors.AsType[*statusError](err)
		dial, _ := errors.AsType[*net.OpError](err)
		down := dial != nil && dial.Op == "dial"
		if !down {
			c.locked(func() { c.unreachable = 0 })
		}
		switch {
		case err == nil || ctx.Err() != nil:
			return data, errors.Join(err, ctx.Err())
		case errors.Is(err, errRedirected):
			return nil, errRedirected
		case refused && !refusal.passing():
			return nil, fmt.Errorf("the model's server answered %w", err)
		case refused && refusal.mentions("loading model") && time.Since(start) < c.config.Timeout:
			attempt, wait, again = attempt-1, c.firstWait, true // llama.cpp has only just started
		case refused:
			err = fmt.Errorf("%w: %w", ErrBusy, err)
			if again = again && refusal.retryAfter <= longestWait; again && refusal.retryAfter > 0 {
				c.keepQuiet(refusal.retryAfter)
				wait = 0
			}
		case down:
			err = fmt.Errorf("cannot reach the model's server at %s: %w", c.base.Host, dial.Err)
			c.locked(func() { c.unreachable++; again = again && c.unreachable < mostUnreachable })
		case errors.Is(err, context.DeadlineExceeded):
			err = fmt.Errorf("%w: no answer within %s; a slow model needs a longer --llm-timeout", ErrBusy, timeout)
			again, hung = again && !hung, true // each try costs the whole time-out
		default:
			err = fmt.Errorf("%w: %s", ErrBusy, describeBreak(err))
		}
		if !again {
			return nil, err
		}
		c.locked(func() { c.usage.Retries++ })
		if err := sleep(ctx, wait+rand.N(wait/4+1)); err != nil {
			return nil, err
		}
	}
}

// describeBreak words a broken exchange without the bytes that net/http quotes from a malformed response.
func describeBreak(err error) string {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	text, _, _ := strings.Cut(err.Error(), `"`)
	return "the connection broke: " + strings.TrimSpace(text)
}

func (c *Client) sendOnce(ctx context.Context, address *url.URL, payload []byte, timeout time.Duration) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	method := http.MethodGet
	if payload != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, address.String(), bytes.NewReader(payload))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.key != "" {
		request.Header.Set("Authorization", "Bearer "+c.key)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	data, err := io.ReadAll(io.LimitReader(response.Body, largestReply))
	if response.StatusCode != http.StatusOK {
		return nil, &statusError{response.StatusCode, strings.ToLower(string(data)), retryAfter(response.Header, time.Now())}
	}
	return data, err
}

// retryAfter reads the header in both its forms: seconds, or a date.
func retryAfter(header http.Header, now time.Time) time.Duration {
	value := strings.TrimSpace(header.Get("Retry-After"))
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, 1e9) * float64(time.Second))
	}
	if date, err := http.ParseTime(value); err == nil {
		return max(date.Sub(now), 0)
	}
	return 0
}

// keepQuiet holds back every call, since a rate limit is on the account and not on one of them.
func (c *Client) keepQuiet(wait time.Duration) {
	c.locked(func() {
		if until := time.Now().Add(wait); until.After(c.quietUntil) {
			c.quietUntil = until
		}
	})
}

func (c *Client) waitUntilWelcome(ctx context.Context) error {
	for {
		var wait time.Duration
		if c.locked(func() { wait = time.Until(c.quietUntil) }); wait <= 0 {
			return nil
		}
		if err := sleep(ctx, wait); err != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// tokenCounts is the usage object of a reply.
type tokenCounts struct {
	Prompt  int `json:"prompt_tokens"`
	Reply   int `json:"completion_tokens"`
	Details struct {
		Reused int `json:"cached_tokens"`
	} `json:"prompt_tokens_details"`
}

// call posts to a model's endpoint when a slot is free, and counts the call.
func (c *Client) call(ctx context.Context, endpoint string, body, reply any) (tokenCounts, error) {
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
	case <-ctx.Done():
		return tokenCounts{}, ctx.Err()
	}
	data, err := c.send(ctx, c.base.JoinPath(endpoint), body, c.config.Timeout)
	if err != nil {
		return tokenCounts{}, err
	}
	var counted struct{ Usage tokenCounts }
	if json.Unmarshal(data, &counted) != nil || json.Unmarshal(data, reply) != nil {
		err = fmt.Errorf("%w: the server's answer is not the JSON of the OpenAI API", ErrInvalid)
	}
	c.locked(func() {
		c.usage.Calls++
		c.usage.PromptTokens += counted.Usage.Prompt
		c.usage.ReusedTokens += counted.Usage.Details.Reused
		c.usage.ReplyTokens += counted.Usage.Reply
	})
	return counted.Usage, err
}
