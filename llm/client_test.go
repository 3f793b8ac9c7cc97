package llm_test

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"casebook/llm"
	"casebook/llm/llmtest"
)

const secret = "Mrs Quillfeather"

var good = llmtest.Reply{Text: `{"colour":"red"}`}

func always(reply llmtest.Reply) func(llmtest.Call) llmtest.Reply {
	return func(llmtest.Call) llmtest.Reply { return reply }
}

func ask(t *testing.T, client *llm.Client, question string) (colour string, err error) {
	t.Helper()
	err = llm.AskJSON(t.Context(), client, llm.Request{
		Messages: []llm.Message{llm.User(question)}, MaxTokens: 20,
		Schema: llm.Object(llm.Field{Name: "colour", Schema: llm.String("red", "green")}),
	}, func(reply struct{ Colour string }) error {
		colour = reply.Colour
		return nil
	})
	return colour, err
}

func TestFaultsAreErrorsThatAreNotCachedAndQuoteNothing(t *testing.T) {
	for name, c := range map[string]struct {
		reply llmtest.Reply
		want  error
	}{
		"500":            {llmtest.Reply{Status: 500, Text: secret}, llm.ErrBusy},
		"429":            {llmtest.Reply{Status: 429}, llm.ErrBusy},
		"a day's wait":   {llmtest.Reply{Status: 429, Header: map[string]string{"Retry-After": "86400"}}, llm.ErrBusy},
		"hang":           {llmtest.Reply{Hang: true}, llm.ErrBusy},
		"too long":       {llmtest.Reply{Status: 400, Text: `{"error":{"type":"exceed_context_size_error"}}` + secret}, llm.ErrTooLong},
		"no JSON body":   {llmtest.Reply{Status: 200, Text: secret}, llm.ErrInvalid},
		"no choices":     {llmtest.Reply{Status: 200, Text: `{}`}, llm.ErrInvalid},
		"cut off":        {llmtest.Reply{Text: `{"colour":"red"}`, Finish: "length"}, llm.ErrCutOff},
		"broken JSON":    {llmtest.Reply{Text: `{"colour":"` + secret}, llm.ErrInvalid},
		"prose":          {llmtest.Reply{Text: secret + " likes red."}, llm.ErrInvalid},
		"null":           {llmtest.Reply{Text: `null`}, llm.ErrInvalid},
		"missing field":  {llmtest.Reply{Text: `{}`}, llm.ErrInvalid},
		"unknown option": {llmtest.Reply{Text: `{"colour":"` + secret + `"}`}, llm.ErrInvalid},
		"refusal":        {llmtest.Reply{Refusal: secret}, llm.ErrRefused},
		"filter":         {llmtest.Reply{Text: good.Text, Finish: "content_filter"}, llm.ErrRefused},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			config := llm.Config{Cache: t.TempDir(), Retries: 1}
			if c.reply.Hang {
				config.Timeout = time.Second
			}
			colour, err := ask(t, llmtest.Start(t, always(c.reply)).Client(t, config), secret)
			if !errors.Is(err, c.want) || colour != "" || strings.Contains(strings.ToLower(err.Error()), "quillfeather") {
				t.Errorf("got %q, %v; want %v", colour, err, c.want)
			}
			if kept, _ := os.ReadDir(config.Cache); len(kept) > 0 {
				t.Error("the reply was cached")
			}
		})
	}
}

func TestRecovers(t *testing.T) {
	for name, first := range map[string]llmtest.Reply{
		"500":         {Status: 500},
		"loading":     {Status: 503, Text: `{"error":{"message":"Loading model"}}`},
		"prose":       {Text: "It is red."},
		"thinking":    {Text: "<think>Let me see", Finish: "length"},
		"max_tokens":  {Status: 400, Text: `{"error":{"message":"Use 'max_completion_tokens' instead.","code":"unsupported_parameter"}}`},
		"temperature": {Status: 400, Text: `{"error":{"param":"temperature","code":"unsupported_value"}}`},
	} {
		server := llmtest.Start(t, func(call llmtest.Call) llmtest.Reply {
			if call.Number == 1 {
				return first
			}
			return llmtest.Reply{Text: "<think>hm</think>\n```json\n" + good.Text + "\n```"}
		})
		if colour, err := ask(t, server.Client(t, llm.Config{}), "?"); colour != "red" || len(server.Calls()) != 2 {
			t.Fatalf("after %s: %q, %v", name, colour, err)
		}
		if unlimited := server.Calls()[1].MaxTokens == 0; unlimited != (name == "thinking" || name == "max_tokens") {
			t.Errorf("after %s max_tokens is %d", name, server.Calls()[1].MaxTokens)
		}
	}
}

func TestAServerThatIsNotThereFailsAtOnce(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	client, _ := llm.New(llm.Config{URL: closed.URL})
	if err := client.Connect(t.Context()); err == nil || !strings.Contains(err.Error(), "cannot reach") || client.Usage().Retries > 0 {
		t.Errorf("%v after %+v", err, client.Usage())
	}
}

func TestWaitsAsLongAsItIsTold(t *testing.T) {
	t.Parallel()
	var refused atomic.Pointer[time.Time]
	server := llmtest.Start(t, func(llmtest.Call) llmtest.Reply {
		if refused.CompareAndSwap(nil, new(time.Now())) || time.Since(*refused.Load()) < time.Second {
			return llmtest.Reply{Status: 429, Header: map[string]string{"Retry-After": "1"}}
		}
		return good
	})
	if _, err := ask(t, server.Client(t, llm.Config{}), "?"); err != nil || len(server.Calls()) != 2 {
		t.Errorf("%d calls: %v", len(server.Calls()), err)
	}
}

func TestConcurrencyIsBounded(t *testing.T) {
	var running, over atomic.Int32
	client := llmtest.Start(t, func(llmtest.Call) llmtest.Reply {
		defer running.Add(-1)
		if running.Add(1) > 2 {
			over.Add(1)
		}
		time.Sleep(5 * time.Millisecond)
		return good
	}).Client(t, llm.Config{Concurrency: 2})
	var calls sync.WaitGroup
	for range 12 {
		calls.Go(func() { _, _ = ask(t, client, "?") })
	}
	if calls.Wait(); over.Load() > 0 || client.Usage().Calls != 12 {
		t.Errorf("%d calls were over the bound; %+v", over.Load(), client.Usage())
	}
}

func TestCacheIsPrivateAndKnowsTheModel(t *testing.T) {
	server, folder := llmtest.Start(t, always(good)), filepath.Join(t.TempDir(), "cache")
	var weights atomic.Value
	server.Serve("GET /v1/models", `{"data":[{"id":"m","owned_by":"llamacpp"}]}`)
	server.Mux.HandleFunc("GET /props", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(map[string]any{"model_path": weights.Load(), "total_slots": 3, "default_generation_settings": map[string]int{"n_ctx": 2000}})
	})
	run := func(path string) llm.Usage {
		weights.Store(path)
		client := server.Client(t, llm.Config{Cache: folder})
		if colour, err := ask(t, client, secret); colour != "red" || client.Context(t.Context()) != 2000 || client.Concurrency(t.Context()) != 3 {
			t.Fatal(colour, err)
		}
		return client.Usage()
	}
	first, second, other := run("a.gguf"), run("a.gguf"), run("b.gguf")
	if second.Calls != 0 || second.Cached != 1 || second.SavedPromptTokens != first.PromptTokens || other.Calls != 1 {
		t.Errorf("%+v, then %+v, and for other weights %+v", first, second, other)
	}
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, _ error) error {
		info, _ := entry.Info()
		data, _ := os.ReadFile(path)
		if runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 || strings.Contains(string(data), secret) {
			t.Errorf("%s has the mode %s and holds %s", path, info.Mode(), data)
		}
		if !entry.IsDir() {
			_ = os.WriteFile(path, data[:len(data)/2], 0o600)
		}
		return nil
	})
	if again := run("a.gguf"); again.Calls != 1 {
		t.Errorf("a damaged entry gives %+v", again)
	}
}

func TestKeyComesFromOneVariable(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "theirs")
	server := llmtest.Start(t, always(good))
	for i, want := range []string{"", "Bearer ours"} {
		t.Setenv(llm.KeyVariable, strings.TrimPrefix(want, "Bearer "))
		if _, err := ask(t, server.Client(t, llm.Config{}), "?"); err != nil || server.Calls()[i].Header.Get("Authorization") != want {
			t.Errorf("sent %v: %v", server.Calls()[i].Header, err)
		}
	}
}

func TestRedirectsToAnotherServerAreNotFollowed(t *testing.T) {
	other := llmtest.Start(t, always(good))
	for _, status := range []int{301, 302, 303, 307, 308} {
		server := llmtest.Start(t, always(llmtest.Reply{Status: status, Header: map[string]string{"Location": other.URL + "/v1/chat/completions"}}))
		if _, err := ask(t, server.Client(t, llm.Config{AllowRemote: true}), secret); err == nil || !strings.Contains(err.Error(), "redirects") {
			t.Errorf("%d: %v", status, err)
		}
	}
	if len(other.Calls()) > 0 {
		t.Error("the other server got the text")
	}
}

func TestCloudModelsNeedConsent(t *testing.T) {
	server := llmtest.Start(t, always(good))
	server.Serve("GET /api/tags", `{"models":[{"name":"listed:latest","remote_host":"https://cloud.example"},{"name":"shown:1b"},{"name":"here:1b"}]}`)
	server.Mux.HandleFunc("POST /api/show", func(w http.ResponseWriter, r *http.Request) {
		switch body, _ := io.ReadAll(r.Body); {
		case strings.Contains(string(body), "shown"):
			_, _ = io.WriteString(w, `{"remote_host":"https://cloud.example"}`)
		case strings.Contains(string(body), "here"):
			_, _ = io.WriteString(w, `{"parameters":"stop \"x\"\nnum_ctx   16384"}`)
		default:
			w.WriteHeader(http.StatusNotFound)
		}
	})
	use := func(model string, allow bool) error {
		client, err := llm.New(llm.Config{URL: server.URL, Model: model, AllowRemote: allow})
		if err == nil {
			_, err = ask(t, client, secret)
		}
		return err
	}
	cloud := []string{"Listed", "shown:1b", "big:120b-cloud", "big:CLOUD"}
	for _, model := range cloud {
		if err := use(model, false); !errors.Is(err, llm.ErrRemote) {
			t.Errorf("%s: %v", model, err)
		}
	}
	if err := use("unheard-of", false); err == nil || len(server.Calls()) > 0 {
		t.Fatalf("text was sent: %v", err)
	}
	for _, model := range cloud {
		if err := use(model, true); err != nil {
			t.Errorf("%s, allowed: %v", model, err)
		}
	}
	if got := server.Client(t, llm.Config{Model: "here:1b"}).Context(t.Context()); got != 16384 || use("here:1b", false) != nil {
		t.Errorf("the local model has a context of %d", got)
	}
}

func TestNothingIsSentIfTheServerCannotSayWhereTheModelRuns(t *testing.T) {
	server := llmtest.Start(t, always(good))
	server.Mux.HandleFunc("GET /api/tags", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) })
	if _, err := ask(t, server.Client(t, llm.Config{Retries: -1}), secret); err == nil || len(server.Calls()) > 0 {
		t.Errorf("%d calls: %v", len(server.Calls()), err)
	}
}

func TestPromptsThatTheServerCutAreNoticed(t *testing.T) {
	for _, c := range []struct {
		words, limit, cutTo int
	}{{3000, 100, 100}, {1500, 2048, 2048}, {2100, 4096, 2050}, {900, 1000, 1000}, {1024, 1 << 20, 0}, {700, 1 << 20, 0}} {
		server := llmtest.Start(t, func(call llmtest.Call) llmtest.Reply {
			tokens := 2 * len(strings.Fields(call.Prompt()))
			if tokens > c.limit {
				tokens = c.cutTo
			}
			return llmtest.Reply{Text: good.Text, PromptTokens: tokens}
		})
		if _, err := ask(t, server.Client(t, llm.Config{}), strings.Repeat("word ", c.words)); errors.Is(err, llm.ErrTooLong) != (c.cutTo > 0) {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestEmbeddingsKeepTheirOrder(t *testing.T) {
	server := llmtest.Start(t, nil)
	server.Serve("POST /v1/embeddings", `{"data":[{"index":1,"embedding":[0,1]},{"index":0,"embedding":[1,0]}]}`)
	client := server.Client(t, llm.Config{Cache: t.TempDir()})
	for range 2 {
		if vectors, err := client.Embed(t.Context(), []string{"a", "b"}); err != nil || !slices.Equal(slices.Concat(vectors...), []float32{1, 0, 0, 1}) {
			t.Errorf("%v, %v", vectors, err)
		}
	}
	if _, err := client.Embed(t.Context(), []string{"a", "b", "c"}); !errors.Is(err, llm.ErrInvalid) || client.Usage().Cached != 1 {
		t.Errorf("a missing vector gives %v; %+v", err, client.Usage())
	}
}

func TestSplitLosesNothingAndFits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"Fever. ", "žluč ", "9.1", "\n", "x", "漢字", "No pain, "}), 0, 200).Draw(t, "text"), "")
		most, reached := rapid.IntRange(8, 80).Draw(t, "most"), 0
		for _, part := range llm.Split(s, []llm.Passage{{End: len(s)}}, most) {
			p := part[0]
			if len(part) != 1 || p.Start > reached || p.End <= reached || !utf8.ValidString(s[p.Start:p.End]) || llm.Tokens(s[p.Start:p.End]) > most {
				t.Fatalf("%v after %d", part, reached)
			}
			reached = p.End
		}
		if reached != len(s) {
			t.Fatalf("ends at %d of %d", reached, len(s))
		}
	})
}

func TestPromptsLeaveValuesAlone(t *testing.T) {
	prompts := llm.Prompts("comment\r\n\r\n[a]\r\n{x} {y}\r\n\r\n[b]\r\nother\r\n")
	if got := prompts.Text("a", "x", "{y}", "y", "[b]"); got != "{y} [b]" {
		t.Errorf("got %q", got)
	}
}
