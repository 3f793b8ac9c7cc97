package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"casebook"
	"casebook/fill"
	"casebook/llm"
)

// languageModel holds the flags that name a language model, and the clients made from them.
type languageModel struct {
	llm.Config
	app      *app
	flags    *pflag.FlagSet
	clients  []*llm.Client
	rejected atomic.Int64
}

// llmFlags adds --llm and its settings. The usage says what the command does with the model.
func (a *app) llmFlags(cmd *cobra.Command, usage string) *languageModel {
	m := a.llmServerFlags(cmd, usage)
	cmd.Flags().StringVar(&m.Model, "llm-model", "", "`NAME` of the language model (default the server's only one)")
	return m
}

func (a *app) llmServerFlags(cmd *cobra.Command, usage string) *languageModel {
	m := &languageModel{app: a, flags: cmd.Flags()}
	m.flags.StringVar(&m.URL, "llm", "", "`URL` of an OpenAI-compatible server: "+usage)
	defer section(cmd, serverFlags)()
	m.flags.BoolVar(&m.AllowRemote, "allow-remote", false, "let text go to a language model that is not on this machine")
	m.flags.IntVar(&m.Concurrency, "llm-concurrency", 0, "calls to make at once (default the server's slots, or 4)")
	m.flags.IntVar(&m.Context, "llm-context", 0, "`TOKENS` that a prompt and its reply may have (default the server's, or 8192)")
	m.flags.DurationVar(&m.Timeout, "llm-timeout", llm.DefaultTimeout, "how long to wait for one reply")
	m.flags.IntVar(&m.Retries, "llm-retries", llm.DefaultRetries, "how often to repeat a call that failed in passing")
	m.flags.StringVar(&m.Cache, "llm-cache", "", "`FOLDER` that keeps the model's replies, or off (default casebook/llm in your cache folder)")
	return m
}

// open connects to the model that the flags name. It returns nil if they name none.
func (m *languageModel) open(ctx context.Context) (*llm.Client, error) {
	if m.URL != "" {
		return m.connect(ctx, m.URL, m.Model)
	}
	var err error
	m.flags.Visit(func(flag *pflag.Flag) {
		if flag.Name == "llm" || strings.HasPrefix(flag.Name, "llm-") {
			err = usagef("--%s needs the address of a server, as in --llm http://localhost:8080", flag.Name)
		}
	})
	return nil, err
}

// connectNamed connects to NAME on the server of --llm, or to NAME@URL.
func (m *languageModel) connectNamed(ctx context.Context, model string) (*llm.Client, error) {
	if name, rest, elsewhere := strings.Cut(model, "@http"); elsewhere {
		return m.connect(ctx, "http"+rest, name)
	}
	if m.URL == "" {
		return nil, usagef("say which server has %s, with --llm URL or as %s@URL", model, model)
	}
	return m.connect(ctx, m.URL, model)
}

func (m *languageModel) connect(ctx context.Context, address, model string) (client *llm.Client, err error) {
	const leastContext = 1024
	config := m.Config
	config.URL, config.Model = address, model
	if config.Concurrency < 0 || config.Retries < 0 || config.Timeout <= 0 || config.Context != 0 && config.Context < leastContext {
		return nil, usagef("--llm-concurrency and --llm-retries cannot be negative, --llm-timeout must be positive, and --llm-context at least %d", leastContext)
	}
	if config.Retries == 0 {
		config.Retries = -1
	}
	switch config.Cache {
	case "off":
		config.Cache = ""
	case "":
		if config.Cache, err = llm.DefaultCache(); err != nil {
			return nil, fmt.Errorf("%w; name a folder with --llm-cache, or turn it off", err)
		}
	}
	if client, err = llm.New(config); err != nil {
		return nil, usageError{err}
	}
	// A failing server fails each note by name. Anything else is wrong with the whole run.
	if err := client.Connect(ctx); errors.Is(err, llm.ErrRemote) {
		return nil, usageError{err}
	} else if err != nil && !errors.Is(err, llm.ErrBusy) {
		return nil, err
	}
	m.clients = append(m.clients, client)
	return client, nil
}

// report says what the run cost.
func (m *languageModel) report() {
	for _, client := range m.clients {
		u := client.Usage()
		m.app.say("language model: %s, %d prompt tokens (%d reused by the server), %d reply tokens; %d from the cache, %d repeated",
			count(u.Calls, "call"), u.PromptTokens, u.ReusedTokens, u.ReplyTokens, u.Cached, u.Retries)
	}
	if n := int(m.rejected.Load()); n > 0 {
		m.app.say("withheld %s of the model's in all", count(n, "answer"))
	}
}

// engineChoice holds the flags that say what fills a form.
type engineChoice struct {
	*languageModel
	engine, protocol string
}

func (a *app) engineFlags(cmd *cobra.Command) *engineChoice {
	e := &engineChoice{languageModel: a.llmFlags(cmd, "its model answers the items that the built-in filler doubts")}
	choiceFlag(cmd, &e.engine, "engine", "what fills the form (default builtin, or hybrid with --llm)",
		string(fill.BuiltIn), string(fill.Baseline), string(fill.LLM), string(fill.Hybrid))
	choiceFlag(cmd, &e.protocol, "protocol", "how the llm engine asks, many items in a call or one as in Ferrazzi et al.", "batch", string(fill.Paper))
	return e
}

// options gives the engine and its model.
func (e *engineChoice) options(ctx context.Context) (options fill.Options, err error) {
	options.Engine = fill.Engine(e.engine)
	switch {
	case e.protocol != "" && e.engine != "" && options.Engine != fill.LLM:
		return options, usagef("--protocol is for --engine llm")
	case e.protocol == string(fill.Paper):
		options.Engine = fill.Paper
	case e.protocol != "":
		options.Engine = fill.LLM
	case e.engine == "" && e.URL != "":
		options.Engine = fill.Hybrid
	}
	if options.Engine.UsesModel() && e.URL == "" {
		return options, usagef("that engine needs a language model; name its server, as in --llm http://localhost:8080")
	} else if !options.Engine.UsesModel() && e.URL != "" {
		return options, usagef("--engine %s uses no language model; leave out --llm, or choose hybrid or llm", e.engine)
	}
	options.Model = fill.Model{Context: ctx, Rejected: func(note string, answers int) {
		e.rejected.Add(int64(answers))
		e.app.noteFailed(&casebook.NoteError{ID: note, Err: fmt.Errorf(
			"withheld %s that the model invented or malformed; the note's other answers are kept", count(answers, "answer"))})
	}}
	options.Model.Client, err = e.open(ctx)
	return options, err
}
