package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// server is what a server says of itself and of the model.
type server struct {
	model string
	// weights tells apart models that go by one name; llama.cpp answers to any.
	weights        string
	context, slots int
	// refusesLong is set if it answers a prompt that is too long with an error, and never cuts it.
	refusesLong bool
}

type listedModel struct {
	ID      string          `json:"id"`
	Owner   string          `json:"owned_by"`
	Root    string          `json:"root"`          // vLLM
	Context int             `json:"max_model_len"` // vLLM
	Meta    json.RawMessage `json:"meta"`          // llama.cpp
}

func (c *Client) describe(ctx context.Context) (s server, err error) {
	var list struct{ Data []listedModel }
	if _, err := c.look(ctx, c.base.JoinPath("models"), nil, &list); err != nil {
		return s, err
	}
	var model listedModel
	if at := slices.IndexFunc(list.Data, func(m listedModel) bool { return m.ID == c.config.Model }); at >= 0 {
		model = list.Data[at]
	} else if len(list.Data) == 1 && (c.config.Model == "" || list.Data[0].Owner == "llamacpp") {
		model = list.Data[0]
	} else if len(list.Data) > 1 && c.config.Model == "" {
		return s, fmt.Errorf("the server has %d models, such as %s and %s; name one with --llm-model", len(list.Data), list.Data[0].ID, list.Data[1].ID)
	}
	s.model = cmp.Or(c.config.Model, model.ID)
	if err := checkModelName(s.model, c.config.AllowRemote); err != nil {
		return s, err
	}
	switch {
	case model.Owner == "llamacpp":
		err = c.describeLlama(ctx, &s, model)
	case model.Owner == "vllm":
		s.weights, s.context, s.refusesLong = model.Root, model.Context, true
	case isLoopback(c.base.Hostname()) || c.base.Scheme == "http":
		err = c.describeOllama(ctx, &s)
	}
	return s, err
}

func (c *Client) describeLlama(ctx context.Context, s *server, model listedModel) error {
	var props struct {
		Settings struct {
			Context int `json:"n_ctx"`
		} `json:"default_generation_settings"`
		Slots int    `json:"total_slots"`
		Path  string `json:"model_path"`
	}
	address := c.beside("props")
	address.RawQuery = url.Values{"model": {model.ID}}.Encode()
	found, err := c.look(ctx, address, nil, &props)
	if found {
		s.weights, s.context, s.slots, s.refusesLong = props.Path+string(model.Meta), props.Settings.Context, props.Slots, true
	}
	return err
}

// ollamaContext is Ollama's smallest default. Its OpenAI endpoint can neither set the size nor tell it.
const ollamaContext = 4096

type ollamaModel struct {
	Name        string `json:"name"`
	Digest      string `json:"digest"`
	RemoteHost  string `json:"remote_host"`
	RemoteModel string `json:"remote_model"`
	Parameters  string `json:"parameters"`
}

// describeOllama does nothing on other servers. A cloud model can be copied
// under any name, so only the server knows whether it runs here.
func (c *Client) describeOllama(ctx context.Context, s *server) error {
	var tags struct{ Models []ollamaModel }
	if found, err := c.look(ctx, c.beside("api/tags"), nil, &tags); !found || tags.Models == nil {
		return err
	}
	var listed, shown ollamaModel
	for _, m := range tags.Models {
		if strings.EqualFold(m.Name, s.model) || strings.EqualFold(m.Name, s.model+":latest") {
			listed = m
		}
	}
	found, err := c.look(ctx, c.beside("api/show"), map[string]string{"model": s.model}, &shown)
	if err != nil {
		return err
	}
	remote := cmp.Or(listed.RemoteHost, shown.RemoteHost, listed.RemoteModel, shown.RemoteModel)
	switch {
	case remote != "" && !c.config.AllowRemote:
		return fmt.Errorf("the server forwards %s to %s: %w", s.model, remote, ErrRemote)
	case remote != "":
		return nil
	case !found && listed.Name == "" && !c.config.AllowRemote:
		return fmt.Errorf("the server has no model %q on this machine; pull it, or check --llm-model", s.model)
	}
	s.weights, s.context = listed.Digest, ollamaContext
	if words := strings.Fields(shown.Parameters); slices.Contains(words[:max(len(words)-1, 0)], "num_ctx") {
		s.context, _ = strconv.Atoi(words[slices.Index(words, "num_ctx")+1])
	}
	return nil
}

// beside returns the address of an endpoint that lies outside /v1.
func (c *Client) beside(path string) *url.URL {
	root := *c.base
	root.Path = strings.TrimSuffix(root.Path, "/v1") + "/" + path
	return &root
}

// look asks an endpoint that only some servers have. Not having it is no error, but failing to answer is.
func (c *Client) look(ctx context.Context, address *url.URL, body, reply any) (found bool, err error) {
	data, err := c.send(ctx, address, body, min(c.config.Timeout, lookTimeout))
	if refusal, ok := errors.AsType[*statusError](err); ok && !refusal.passing() && !refusal.unauthorized() {
		return false, nil
	}
	return err == nil && json.Unmarshal(data, reply) == nil, err
}
