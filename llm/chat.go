package llm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Message is one turn of a conversation.
type Message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// System returns the turn that sets the task.
func System(content string) Message { return Message{"system", content} }

// User returns a turn that asks.
func User(content string) Message { return Message{"user", content} }

// Assistant returns a turn of the model's, as in an example.
func Assistant(content string) Message { return Message{"assistant", content} }

// Request is one question. Its last message is the user's.
type Request struct {
	Messages []Message
	// Schema, if set, is the JSON that the reply must be.
	Schema *Schema
	// MaxTokens bounds the reply. It is lifted for models that think before they answer.
	MaxTokens   int
	Temperature float64
	Seed        uint64
	// Partial hands on a reply that reached MaxTokens, where it would be [ErrCutOff].
	Partial bool
}

// Reply is what a model said.
type Reply struct {
	Text string
	// CutOff is only ever set for a request that is Partial.
	CutOff bool
}

// ErrFlawed is returned by the reader of a reply that it has used, but that must not be cached.
var ErrFlawed = errors.New("part of the reply is unusable")

// Ask passes the model's reply to read, which says whether it is valid: with
// nil it is cached, with [ErrFlawed] Ask succeeds all the same, and any other
// error is returned. That error must not hold the reply's text.
func (c *Client) Ask(ctx context.Context, request Request, read func(Reply) error) error {
	if err := c.Connect(ctx); err != nil {
		return err
	}
	entry := c.cacheEntry(request)
	var kept keptReply
	if entry.load(&kept) {
		if err := read(Reply{Text: kept.Text, CutOff: kept.CutOff}); err == nil || errors.Is(err, ErrFlawed) {
			c.countSaved(kept.PromptTokens, kept.ReplyTokens)
			return nil
		}
	}
	for asked := 1; ; asked++ {
		reply, tokens, err := c.complete(ctx, request)
		if err == nil {
			err = read(reply)
		}
		switch {
		case err == nil:
			return entry.store(keptReply{reply.Text, reply.CutOff, tokens.Prompt, tokens.Reply})
		case errors.Is(err, ErrFlawed):
			return nil
		case !errors.Is(err, ErrInvalid) || asked > 1 || c.config.Retries < 0:
			return err
		}
		c.locked(func() { c.usage.Retries++ })
		if request.Schema != nil { // some servers ignore response_format
			schema, _ := json.Marshal(request.Schema)
			request = request.extended(ownPrompts.Text("reminder", "schema", string(schema)))
		}
	}
}

// AskJSON is [Client.Ask] for a request with a schema. read sees only a reply that fits the schema.
func AskJSON[T any](ctx context.Context, c *Client, request Request, read func(T) error) error {
	return c.Ask(ctx, request, func(reply Reply) error {
		data := []byte(withoutFence(reply.Text))
		var tree any
		var value T
		if json.Unmarshal(data, &tree) != nil {
			return fmt.Errorf("%w: it is not JSON", ErrInvalid)
		}
		if fault := request.Schema.check(tree); fault != "" {
			return fmt.Errorf("%w: %s", ErrInvalid, fault)
		}
		if json.Unmarshal(data, &value) != nil {
			return fmt.Errorf("%w: a value is out of range", ErrInvalid)
		}
		return read(value)
	})
}

func (r Request) extended(text string) Request {
	r.Messages = slices.Clone(r.Messages)
	r.Messages[len(r.Messages)-1].Content += "\n\n" + text
	return r
}

type completion struct {
	Choices []struct {
		Message struct {
			Content string `json:"content"`
			Refusal string `json:"refusal"`
		} `json:"message"`
		Finish string `json:"finish_reason"`
	} `json:"choices"`
}

func (c *Client) complete(ctx context.Context, request Request) (Reply, tokenCounts, error) {
	limited := !c.thinks.Load()
	answer, tokens, err := c.post(ctx, request, limited)
	if err == nil {
		err = c.checkWhole(ctx, request, tokens.Prompt)
	}
	if err != nil {
		return Reply{}, tokens, err
	}
	if len(answer.Choices) == 0 {
		return Reply{}, tokens, fmt.Errorf("%w: it is empty", ErrInvalid)
	}
	choice := answer.Choices[0]
	reply := Reply{Text: withoutThoughts(choice.Message.Content), CutOff: choice.Finish == "length"}
	switch {
	case choice.Message.Refusal != "" || choice.Finish == "content_filter":
		err = ErrRefused
	case reply.CutOff && reply.Text == "" && limited:
		c.thinks.Store(true)
		return c.complete(ctx, request)
	case reply.CutOff && !request.Partial && endsInLoop(reply.Text):
		err = ErrStuck
	case reply.CutOff && (!request.Partial || reply.Text == ""):
		err = ErrCutOff
	case reply.Text == "":
		err = fmt.Errorf("%w: it is empty", ErrInvalid)
	}
	return reply, tokens, err
}

// endsInLoop reports whether the last quarter of a reply, or more, is the same text at least three times over.
func endsInLoop(reply string) bool {
	for period := 1; 3*period <= len(reply); period++ {
		if end := reply[len(reply)-max(3*period, len(reply)/4):]; end[period:] == end[:len(end)-period] {
			return true
		}
	}
	return false
}

func (c *Client) post(ctx context.Context, request Request, limited bool) (completion, tokenCounts, error) {
	body := map[string]any{"model": c.server.model, "messages": request.Messages}
	limitName := "max_tokens"
	if c.newLimitName.Load() {
		limitName = "max_completion_tokens"
	}
	if limited && request.MaxTokens > 0 {
		body[limitName] = request.MaxTokens
	}
	if !c.noTemperature.Load() {
		body["temperature"] = request.Temperature
	}
	if request.Temperature > 0 {
		body["seed"] = request.Seed % (1 << 31)
	}
	if request.Schema != nil {
		body["response_format"] = map[string]any{
			"type": "json_schema", "json_schema": map[string]any{"name": "reply", "strict": true, "schema": request.Schema},
		}
	}
	var answer completion
	tokens, err := c.call(ctx, "chat/completions", body, &answer)
	// OpenAI's reasoning models refuse two parameters that every other server needs.
	refusal, refused := errors.AsType[*statusError](err)
	switch {
	case !refused:
	case refusal.tooLong():
		err = ErrTooLong
	case refusal.mentions("unsupported") && refusal.mentions("max_completion_tokens") && body["max_tokens"] != nil:
		c.newLimitName.Store(true)
		return c.post(ctx, request, limited)
	case refusal.mentions("unsupported") && refusal.mentions("temperature") && body["temperature"] != nil:
		c.noTemperature.Store(true)
		return c.post(ctx, request, limited)
	}
	return answer, tokens, err
}

// withoutThoughts drops the reasoning that some servers leave in front of a reply.
func withoutThoughts(reply string) string {
	if reply = strings.TrimSpace(reply); strings.HasPrefix(reply, "<think>") {
		_, reply, _ = strings.Cut(reply, "</think>")
	}
	return strings.TrimSpace(reply)
}

func withoutFence(reply string) string {
	if inner, fenced := strings.CutPrefix(reply, "```"); fenced {
		return strings.TrimSuffix(strings.TrimPrefix(inner, "json"), "```")
	}
	return reply
}
