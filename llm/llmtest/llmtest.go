// Package llmtest is an OpenAI-compatible server for tests, on loopback.
package llmtest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"casebook/llm"
)

// Call is one request for a chat completion.
type Call struct {
	Model     string        `json:"model"`
	Messages  []llm.Message `json:"messages"`
	MaxTokens int           `json:"max_tokens"`
	Format    struct {
		Spec struct {
			Schema json.RawMessage `json:"schema"`
		} `json:"json_schema"`
	} `json:"response_format"`
	Header http.Header `json:"-"`
	// Number counts the server's calls from one.
	Number int `json:"-"`
}

// Question returns the last message.
func (c Call) Question() string { return c.Messages[len(c.Messages)-1].Content }

// Prompt returns all the messages.
func (c Call) Prompt() string {
	var prompt strings.Builder
	for _, message := range c.Messages {
		prompt.WriteString(message.Content + "\n")
	}
	return prompt.String()
}

// Reply is what the server answers. With only Text it is an ordinary completion.
type Reply struct {
	// Text is the completion, or the whole body if Status is set.
	Text   string
	Status int
	Header map[string]string
	// Finish is "stop" if empty, and PromptTokens a quarter of the prompt's bytes if zero.
	Finish, Refusal string
	PromptTokens    int
	// Hang answers nothing until the client gives up.
	Hang bool
}

// JSON returns a completion that is a value as JSON.
func JSON(value any) Reply {
	data, _ := json.Marshal(value)
	return Reply{Text: string(data)}
}

// Server records the calls that it answers. Further endpoints can be added to Mux.
type Server struct {
	URL string
	Mux *http.ServeMux

	mutex sync.Mutex
	calls []Call
}

// Start runs a server until the test ends. answer may be called from several goroutines.
func Start(t testing.TB, answer func(Call) Reply) *Server {
	t.Helper()
	s := &Server{Mux: http.NewServeMux()}
	s.Mux.HandleFunc("POST /v1/chat/completions", func(w http.ResponseWriter, r *http.Request) {
		call := Call{Header: r.Header}
		if err := json.NewDecoder(r.Body).Decode(&call); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		s.mutex.Lock()
		call.Number = len(s.calls) + 1
		s.calls = append(s.calls, call)
		s.mutex.Unlock()
		if reply := answer(call); reply.Hang {
			<-r.Context().Done()
		} else {
			reply.write(w, call)
		}
	})
	server := httptest.NewServer(s.Mux)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

func (r Reply) write(w http.ResponseWriter, call Call) {
	for name, value := range r.Header {
		w.Header().Set(name, value)
	}
	if r.Status != 0 {
		w.WriteHeader(r.Status)
		_, _ = w.Write([]byte(r.Text))
		return
	}
	_ = json.NewEncoder(w).Encode(map[string]any{
		"choices": []any{map[string]any{"finish_reason": cmp.Or(r.Finish, "stop"), "message": map[string]string{"content": r.Text, "refusal": r.Refusal}}},
		"usage":   map[string]int{"prompt_tokens": cmp.Or(r.PromptTokens, len(call.Prompt())/4+1), "completion_tokens": len(r.Text) / 4},
	})
}

// Serve answers a pattern of [http.ServeMux] with a fixed body.
func (s *Server) Serve(pattern, body string) {
	s.Mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(body)) })
}

// Calls returns the calls so far.
func (s *Server) Calls() []Call {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return append([]Call(nil), s.calls...)
}

// Client returns a client of the server. The configuration needs no URL.
func (s *Server) Client(t testing.TB, config llm.Config) *llm.Client {
	t.Helper()
	config.URL = s.URL
	client, err := llm.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return client
}
