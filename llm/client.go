// Package llm is the one client for OpenAI-compatible servers: llama.cpp, Ollama,
// vLLM or a hosted one. It decides where text may go, and hands on only replies
// that are whole.
//
// It is written on net/http because it needs two endpoints, and because the
// usual client library reads OPENAI_* variables, follows redirects and proxies,
// and puts servers' messages, which can repeat a note, into its errors.
package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// KeyVariable is the only environment variable that a key is read from.
const KeyVariable = "CASEBOOK_LLM_KEY"

// Defaults of [Config].
const (
	DefaultTimeout = 10 * time.Minute
	DefaultRetries = 4

	defaultConcurrency = 4
	defaultContext     = 8192
)

// Config names a model. Only URL is required.
type Config struct {
	// URL is the server's address, with or without /v1.
	URL string
	// Model may be empty if the server has only one.
	Model string
	// AllowRemote lets text go to another machine, directly or by way of a local server.
	AllowRemote bool
	// Concurrency bounds the calls in flight, and Context the tokens of one call. Zero asks the server.
	Concurrency, Context int
	// Timeout bounds one call; zero means [DefaultTimeout].
	Timeout time.Duration
	// Retries bounds the repeats of a call that failed in passing. Zero means [DefaultRetries], and less means none.
	Retries int
	// Cache is the folder that keeps valid replies. Empty means none.
	Cache string
}

// Client calls one model. It is safe for concurrent use.
type Client struct {
	config Config
	base   *url.URL
	key    string
	http   *http.Client
	// firstWait is the pause before the first retry; each further one is twice as long.
	firstWait time.Duration

	connecting sync.Once
	server     server
	connectErr error
	slots      chan struct{}

	// What the server has turned out to need.
	newLimitName, noTemperature, thinks atomic.Bool

	mutex       sync.Mutex // guards the fields below
	usage       Usage
	quietUntil  time.Time
	unreachable int // calls in a row that got no answer at all
	uncutTokens int // the longest prompt that the server was shown to read whole
}

// Usage counts what a client has asked for. Tokens are the server's own counts.
type Usage struct {
	// Calls were answered by the server, and Cached from the disk.
	Calls   int `json:"calls"`
	Cached  int `json:"cached"`
	Retries int `json:"retries"`
	// PromptTokens and ReplyTokens are those of Calls. ReusedTokens is the part of the prompts that the server had already read.
	PromptTokens int `json:"prompt_tokens"`
	ReusedTokens int `json:"reused_tokens"`
	ReplyTokens  int `json:"reply_tokens"`
	// SavedPromptTokens and SavedReplyTokens are what the Cached calls cost when they were made.
	SavedPromptTokens int `json:"saved_prompt_tokens"`
	SavedReplyTokens  int `json:"saved_reply_tokens"`
}

// The failures that callers tell apart. No error of this package holds any text of a prompt or a reply.
var (
	ErrRemote = errors.New("text would leave this machine; if it may, add --allow-remote")
	// ErrBusy marks a server that is there, but kept failing or did not answer in time.
	ErrBusy = errors.New("the model's server failed")
	// ErrTooLong and ErrCutOff say that asking for less at once may help.
	ErrTooLong = errors.New("the prompt does not fit the model's context")
	ErrCutOff  = errors.New("the model's reply was cut off")
	// ErrStuck is an [ErrCutOff] of a model that was only repeating itself.
	ErrStuck   = fmt.Errorf("%w while it repeated itself", ErrCutOff)
	ErrRefused = errors.New("the model refused to answer")
	ErrInvalid = errors.New("the model's reply is not what was asked for")
)

// New checks a configuration. It opens no connection.
func New(config Config) (*Client, error) {
	base, err := parseAddress(config.URL, config.AllowRemote)
	if err != nil {
		return nil, err
	}
	if err := checkModelName(config.Model, config.AllowRemote); err != nil {
		return nil, err
	}
	config.Timeout, config.Retries = cmp.Or(config.Timeout, DefaultTimeout), cmp.Or(config.Retries, DefaultRetries)
	return &Client{
		config: config, base: base, key: strings.TrimSpace(os.Getenv(KeyVariable)),
		http: newHTTPClient(base), firstWait: 400 * time.Millisecond,
		unreachable: mostUnreachable, // a server that has never answered is not waited for
	}, nil
}

// Connect asks the server about the model, and fails if it would pass text on
// to a cloud. It sends no text. The first call does it if the caller has not.
func (c *Client) Connect(ctx context.Context) error {
	c.connecting.Do(func() {
		c.server, c.connectErr = c.describe(ctx)
		c.server.model = cmp.Or(c.server.model, c.config.Model)
		c.server.context = cmp.Or(c.config.Context, c.server.context, defaultContext)
		c.slots = make(chan struct{}, cmp.Or(c.config.Concurrency, c.server.slots, defaultConcurrency))
	})
	return c.connectErr
}

// Model returns the model's name.
func (c *Client) Model(ctx context.Context) string {
	_ = c.Connect(ctx) // each call reports it
	return c.server.model
}

// Concurrency returns how many calls are made at once.
func (c *Client) Concurrency(ctx context.Context) int {
	_ = c.Connect(ctx) // each call reports it
	return cap(c.slots)
}

// Context returns how many tokens a prompt and its reply may have together.
func (c *Client) Context(ctx context.Context) int {
	_ = c.Connect(ctx) // each call reports it
	return c.server.context
}

// Usage returns the counts so far.
func (c *Client) Usage() Usage {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.usage
}

func (c *Client) locked(change func()) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	change()
}
