package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"casebook/format"
	"casebook/llm/llmtest"
)

// modelStudy is a folder with a form, a note for each id, and their gold.
type modelStudy struct {
	*testing.T
	dir string
}

func newModelStudy(t *testing.T, ids ...string) modelStudy {
	s, notes, gold := modelStudy{t, t.TempDir()}, "", ""
	for _, id := range ids {
		notes += fmt.Sprintf(`{"id":%q,"lang":"en","text":"Case %s, Mrs Quillfeather has a rash, and seems glum."}`+"\n", id, id)
		gold += fmt.Sprintf(`{"id":%q,"form":"f","answers":[{"item":"rash","values":["yes"]},{"item":"spirits","values":["2"]}]}`+"\n", id)
	}
	s.write("form.json", `{"id":"f","lang":"en","items":[{"id":"rash","label":"rash","type":"yesno"},
		{"id":"spirits","label":"spirits","type":"choice","options":[{"code":"1","label":"cheery"},{"code":"2","label":"gloomy"}]}]}`)
	s.write("notes.jsonl", notes)
	s.write("gold.jsonl", gold)
	return s
}

func (s modelStudy) path(name string) string { return filepath.Join(s.dir, name) }

func (s modelStudy) write(name, content string) {
	if err := os.WriteFile(s.path(name), []byte(content), 0o600); err != nil {
		s.Fatal(err)
	}
}

// run runs a command line, in which @ stands for the folder.
func (s modelStudy) run(want int, line string) (stdout, stderr string) {
	s.Helper()
	args := strings.Fields(line)
	for i, arg := range args {
		if name, inside := strings.CutPrefix(arg, "@"); inside {
			args[i] = s.path(name)
		}
	}
	var out, messages bytes.Buffer
	if status := Run(args, nil, &out, &messages); status != want || strings.Contains(messages.String(), "Quillfeather") {
		s.Fatalf("%s: status %d, want %d\n%s", line, status, want, &messages)
	}
	return out.String(), messages.String()
}

const (
	rashEntry = `{"item":"rash","quote":"has a rash","value":"yes","course":"unknown"}`
	glumEntry = `{"item":"spirits","quote":"seems glum","value":"gloomy"}`
)

func soundModel(call llmtest.Call) llmtest.Reply {
	if !strings.Contains(call.Question(), "- rash") {
		return llmtest.Reply{Text: `{"answers":[` + glumEntry + `]}`}
	}
	return llmtest.Reply{Text: `{"answers":[` + rashEntry + `,` + glumEntry + `]}`}
}

func TestFillAgainstAFaultyServer(t *testing.T) {
	faults := map[string]llmtest.Reply{
		"limited":  {Status: 429, Header: map[string]string{"Retry-After": "0.1"}},
		"crashed":  {Status: 500, Text: "cannot parse: Mrs Quillfeather"},
		"hung":     {Hang: true},
		"cut":      {Text: `{"answers":[` + rashEntry + `,{"item":"spi`, Finish: "length"},
		"broken":   {Text: `{"answers":[` + rashEntry + `,{"item":"spi`},
		"prose":    {Text: "Mrs Quillfeather has a rash."},
		"option":   {Text: `{"answers":[{"item":"spirits","quote":"seems glum","value":"Quillfeather"}]}`},
		"invented": {Text: `{"answers":[{"item":"spirits","quote":"laughs a lot","value":"cheery"}]}`},
	}
	ids := []string{"first", "limited", "crashed", "hung", "cut", "broken", "prose", "option", "invented", "last"}
	for _, engine := range []string{"llm", "hybrid"} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			var mended atomic.Bool
			server := llmtest.Start(t, func(call llmtest.Call) llmtest.Reply {
				for id, fault := range faults {
					if strings.Contains(call.Question(), "Case "+id) && !mended.Load() {
						return fault
					}
				}
				return soundModel(call)
			})
			s := newModelStudy(t, ids...)
			command := "fill @form.json @notes.jsonl -o @out.jsonl --llm-cache @cache --llm-retries 1 --llm-timeout 2s --engine " + engine + " --llm " + server.URL
			_, messages := s.run(exitFailed, command)
			lines, err := format.ReadAnswers(s.path("out.jsonl"))
			if err != nil || len(lines) != len(ids) {
				t.Fatal(lines, err)
			}
			for _, line := range lines {
				_, faulty := faults[line.ID]
				switch {
				case strings.Contains(messages, "note "+line.ID+":") != faulty:
					t.Errorf("of %s it says:\n%s", line.ID, messages)
				case line.ID == "invented":
					if len(line.Withheld) != 1 || strings.Contains(fmt.Sprint(line.Answers), "spirits") {
						t.Errorf("wrote %+v", line)
					}
				case faulty && (line.Error == "" || len(line.Answers) > 0), !faulty && len(line.Answers) != 2:
					t.Errorf("wrote %+v", line)
				}
			}
			mended.Store(true)
			if _, messages = s.run(exitOK, command); !strings.Contains(messages, " 8 calls") || !strings.Contains(messages, " 2 from the cache") {
				t.Errorf("the second run says %s", messages)
			}
		})
	}
}

// Each of these is refused before anything is dialled or looked up.
func TestModelFlagsAreChecked(t *testing.T) {
	server, s := llmtest.Start(t, soundModel), newModelStudy(t, "a")
	for flags, want := range map[string]string{
		"--engine llm":                               "--llm http",
		"--protocol paper":                           "--llm http",
		"--llm-model m":                              "--llm http",
		"--llm URL --engine builtin":                 "uses no language model",
		"--llm URL --engine hybrid --protocol paper": "--engine llm",
		"--llm URL --llm-context 10":                 "--llm-context",
		"--llm URL --llm-model big:120b-cloud":       "--allow-remote",
	} {
		if _, messages := s.run(exitUsage, "fill @form.json @notes.jsonl "+strings.ReplaceAll(flags, "URL", server.URL)); !strings.Contains(messages, want) {
			t.Errorf("%s: %s", flags, messages)
		}
	}
	if len(server.Calls()) > 0 {
		t.Error("text was sent")
	}
	if out, _ := s.run(exitOK, "fill @form.json @notes.jsonl --llm-cache off --llm "+server.URL); !strings.Contains(out, `"by":"builtin"`) || !strings.Contains(out, `"by":"llm"`) {
		t.Errorf("--llm alone is not hybrid: %s", out)
	}
}

func TestCompare(t *testing.T) {
	server := llmtest.Start(t, func(call llmtest.Call) llmtest.Reply {
		if call.Model == "mute" {
			return llmtest.Reply{Text: `{"answers":[]}`}
		}
		return soundModel(call)
	})
	s := newModelStudy(t, "a", "b", "c")
	command := "compare @ --notes 2 --llm-cache @cache --engine builtin,llm --llm-model mute --llm-model sound@" + server.URL + " --llm " + server.URL
	if table, _ := s.run(exitOK, command); !strings.Contains(table, "llm sound") || !strings.Contains(table, "PROMPT TOKENS") {
		t.Error(table)
	}
	var report struct{ Runs []contestant }
	out, _ := s.run(exitOK, command+" --json")
	if err := json.Unmarshal([]byte(out), &report); err != nil || len(report.Runs) != 3 {
		t.Fatal(out, err)
	}
	for i, want := range []int{2, 0, 4} {
		if run := report.Runs[i]; run.Report.Pooled.TP != want || run.Report.Notes != 2 || i > 0 && (run.Usage.Cached != 2 || run.Usage.SavedPromptTokens == 0) {
			t.Errorf("%s: %+v, %+v", run.name(), run.Report.Pooled, run.Usage)
		}
	}

	s.write("form.json", `{"id":"f","items":[{"id":"rash","label":"rash","type":"yesno"},{"id":"spirits","label":"spirits","type":"yesno"}]}`)
	out, _ = s.run(exitOK, "compare @ --json --llm-cache off --engine paper --llm "+server.URL)
	if err := json.Unmarshal([]byte(out), &report); err != nil || report.Runs[0].Report.Pooled.FP != 6 {
		t.Errorf("malformed answers are not false positives: %s", out)
	}
}

func TestFormEnrich(t *testing.T) {
	server := llmtest.Start(t, func(llmtest.Call) llmtest.Reply {
		return llmtest.Reply{Text: `{"rash":{"synonyms":["Rash","exanthem"],"includes":[]},"spirits":{"synonyms":[],"unit":"","options":{
			"1":{"synonyms":["gloomy"],"min":null,"max":null},"2":{"synonyms":["glum"],"min":null,"max":null}}}}`}
	})
	s := newModelStudy(t, "a")
	s.run(exitUsage, "form enrich @form.json -o @rich.yaml")
	s.run(exitFailed, "form enrich @form.json -o @form.json --llm-cache off --llm "+server.URL)
	if _, messages := s.run(exitOK, "form enrich @form.json -o @rich.yaml --llm-cache off --llm "+server.URL); !strings.Contains(messages, "added 2 synonyms") || len(server.Calls()) != 1 {
		t.Error(messages)
	}
	before, _ := s.run(exitOK, "fill @form.json @notes.jsonl")
	if after, _ := s.run(exitOK, "fill @rich.yaml @notes.jsonl"); strings.Contains(before, "spirits") || !strings.Contains(after, `"item":"spirits","values":["2"]`) {
		t.Errorf("before: %safter: %s", before, after)
	}
}

func TestFormBuildEmbedsOnAServer(t *testing.T) {
	server, asked := llmtest.Start(t, nil), make(chan string, 1)
	server.Mux.HandleFunc("POST /v1/embeddings", func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Model string
			Input []string
		}
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
			t.Error(err)
		}
		asked <- fmt.Sprint(request.Model, request.Input)
		var data []map[string]any
		for i := range request.Input {
			data = append(data, map[string]any{"index": i, "embedding": []int{1, i}})
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"data": data})
	})
	s, corpus := newModelStudy(t), ""
	for i, disease := range []string{"pneumonia", "pneumonia", "psoriasis", "psoriasis"} {
		corpus += fmt.Sprintf(`{"id":"%d","lang":"en","text":"Diagnosis: %s. Case %[1]d, Mrs Quillfeather.","spans":[{"label":"DiseaseDisorder","start":11,"end":20}]}`+"\n", i, disease)
	}
	s.write("corpus.jsonl", corpus)
	build := "form build @corpus.jsonl -o @dataset --llm-cache off --embed-model "
	if _, messages := s.run(exitUsage, build+"large"); !strings.Contains(messages, "--llm") {
		t.Errorf("without a server: %s", messages)
	}
	s.run(exitOK, build+"large@"+server.URL)
	if got := <-asked; !strings.HasPrefix(got, "large[pneumonia") || !strings.Contains(got, "psoriasis") || strings.Contains(got, "Quillfeather") || len(server.Calls()) > 0 {
		t.Errorf("embedded %s, and made %d other calls", got, len(server.Calls()))
	}
}
