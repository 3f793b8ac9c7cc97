// Package llm_test measures what the engines send to a language model, and runs them against a real one.
package llm_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"casebook"
	"casebook/fill"
	"casebook/format"
	"casebook/format/formattest"
	"casebook/formgen"
	"casebook/internal/shareddata"
	"casebook/internal/testkit"
	"casebook/llm"
	"casebook/llm/llmtest"
	"casebook/score"
)

// serverVariable names a running llama-server; bench/llm/serve starts one.
const serverVariable = "CASEBOOK_TEST_LLM"

var check = testkit.Check

var readNotes = formattest.Notes

// visit is one note of e3c-crf put to a model.
type visit struct {
	form  *casebook.Form
	note  *casebook.Document
	gold  casebook.Filled
	sheet *casebook.Sheet
	calls []llmtest.Call
}

// visits fills e3c-crf with a model that answers nothing.
func visits(t testing.TB, engine fill.Engine) []visit {
	t.Helper()
	return visitsWith(t, engine, func(visit, llmtest.Call) llmtest.Reply {
		if engine == fill.Paper {
			return llmtest.Reply{Text: "not_available"}
		}
		return llmtest.Reply{Text: `{"answers":[]}`}
	})
}

func visitsWith(t testing.TB, engine fill.Engine, answer func(visit, llmtest.Call) llmtest.Reply) (all []visit) {
	t.Helper()
	var current atomic.Pointer[visit]
	server := llmtest.Start(t, func(call llmtest.Call) llmtest.Reply { return answer(*current.Load(), call) })
	// A server that is known not to cut prompts gets no calls to test that.
	server.Serve("GET /v1/models", `{"data":[{"id":"silent","owned_by":"vllm","max_model_len":8192}]}`)
	folders, err := formgen.GroupFolders(shareddata.Path(t, "data/e3c-crf"))
	check(t, err)
	for _, folder := range folders {
		form, err := format.ReadForm(filepath.Join(folder, formgen.FormFile))
		check(t, err)
		gold, err := format.ReadAnswers(filepath.Join(folder, formgen.GoldFile))
		check(t, err)
		filler, err := fill.New(form, fill.Options{Engine: engine, Model: fill.Model{Client: server.Client(t, llm.Config{})}})
		check(t, err)
		for _, note := range readNotes(t, filepath.Join(folder, formgen.NotesFile)) {
			before := len(server.Calls())
			own := gold[slices.IndexFunc(gold, func(f casebook.Filled) bool { return f.ID == note.ID })]
			current.Store(&visit{form: form, note: note, gold: own})
			sheet, err := filler.Fill(note)
			check(t, err)
			all = append(all, visit{form, note, own, sheet, server.Calls()[before:]})
		}
	}
	return all
}

// shownWith returns the passages that an item was put to the model with, and whether it was put at all.
func (v visit) shownWith(item casebook.Item) (shown string, asked bool) {
	for _, call := range v.calls {
		passages, list, _ := strings.Cut(call.Question(), "</note>")
		for line := range strings.Lines(list) {
			if key, _, _ := strings.Cut(strings.TrimSpace(line), " ["); key == "- "+llm.OneLine(item.Label) || strings.HasPrefix(key, "- "+item.ID+":") {
				shown, asked = shown+passages, true
				break
			}
		}
	}
	return shown, asked
}

// TestHybridPutsWhatItDoubtsBeforeTheModel is strict about evidence, which gold does not locate. A result
// needs its values and every mention of its label. A condition needs every mention of its label, and if
// the note never names it, every mention of every entity that E3C's annotators marked in the note.
func TestHybridPutsWhatItDoubtsBeforeTheModel(t *testing.T) {
	entities := map[string][]string{}
	for _, doc := range readNotes(t, shareddata.Path(t, "data/e3c/en/entities-train.jsonl")) {
		for _, span := range doc.Spans {
			entities[doc.ID] = append(entities[doc.ID], doc.Text[span.Start:span.End])
		}
	}
	var filled, right, put, cells, askedCells, noteBytes, shownBytes int
	for _, v := range visits(t, fill.Hybrid) {
		report, err := score.Score([]score.Group{{Form: v.form, Gold: []casebook.Filled{v.gold}, Answers: []casebook.Filled{v.sheet.Filled}}}, score.Options{})
		check(t, err)
		if noteBytes += len(v.note.Text); len(v.calls) > 0 {
			shownBytes += strings.Index(v.calls[0].Question(), "</note>")
		}
		for _, item := range v.form.Items {
			shown, asked := v.shownWith(item)
			if cells++; asked {
				askedCells++
			}
			at := slices.IndexFunc(v.gold.Answers, func(a casebook.Answer) bool { return a.Item == item.ID })
			if at < 0 {
				continue
			}
			mentions := func(in, words string) int { return strings.Count(strings.ToLower(in), strings.ToLower(words)) }
			evidence := []string{item.Label}
			if item.Type != casebook.Result && mentions(v.note.Text, item.Label) == 0 {
				evidence = entities[v.note.ID]
			}
			whole := !slices.ContainsFunc(evidence, func(words string) bool { return mentions(shown, words) < mentions(v.note.Text, words) })
			if item.Type == casebook.Result {
				whole = whole && !slices.ContainsFunc(v.gold.Answers[at].Values, func(value string) bool { return mentions(shown, value) == 0 })
			}
			// The model can add to a result that the built-in filler is sure of, but not take from it.
			spoiled := slices.ContainsFunc(v.sheet.Answers, func(a casebook.Answer) bool {
				return a.Item == item.ID && slices.ContainsFunc(a.Values, func(value string) bool { return !slices.Contains(v.gold.Answers[at].Values, value) })
			})
			switch filled++; {
			case !slices.ContainsFunc(report.Errors, func(m score.Mistake) bool { return m.Item == item.ID }):
				right++
			case asked && whole && !spoiled:
				put++
			default:
				t.Logf("out of reach: %s of %s (asked: %t)", item.ID, v.note.ID, asked)
			}
		}
	}
	t.Logf("of %d filled cells, %d are right by the built-in filler and %d are put to the model with their evidence: %.1f%%",
		filled, right, put, 100*float64(right+put)/float64(filled))
	t.Logf("the model sees %d of %d cells, and %.0f%% of the notes' text", askedCells, cells, 100*float64(shownBytes)/float64(noteBytes))
	if 10*(right+put) < 9*filled {
		t.Error("fewer than 90% of the filled cells are within reach")
	}
}

// TestRightAnswersPassTheChecks has a model give every gold answer that can be quoted: a result by its value, and a condition by its label.
func TestRightAnswersPassTheChecks(t *testing.T) {
	quotable := func(v visit) (entries []map[string]string, items []string) {
		for _, item := range v.form.Items {
			at := slices.IndexFunc(v.gold.Answers, func(a casebook.Answer) bool { return a.Item == item.ID })
			if _, asked := v.shownWith(item); !asked || at < 0 {
				continue
			}
			key := llm.OneLine(item.Label)
			if slices.ContainsFunc(v.form.Items, func(other casebook.Item) bool {
				return other.ID != item.ID && strings.EqualFold(other.Label, item.Label)
			}) {
				continue // such labels are told apart by more than this model knows
			}
			for _, value := range v.gold.Answers[at].Values {
				quote := item.Label
				if item.Type == casebook.Result {
					quote = value
				}
				if strings.Contains(v.note.Text, quote) {
					entries, items = append(entries, map[string]string{"item": key, "quote": quote, "value": value, "course": "unknown"}), append(items, item.ID)
				}
			}
		}
		return entries, slices.Compact(items)
	}
	given, withheld := 0, 0
	for _, v := range visitsWith(t, fill.LLM, func(v visit, call llmtest.Call) llmtest.Reply {
		v.calls = []llmtest.Call{call}
		entries, _ := quotable(v)
		return llmtest.JSON(map[string]any{"answers": append([]map[string]string{}, entries...)})
	}) {
		_, items := quotable(v)
		given += len(items)
		for _, w := range v.sheet.Withheld {
			withheld++
			t.Logf("withheld: %s of %s: %s", w.Item, v.note.ID, w.Reason)
		}
	}
	if t.Logf("%d of %d right answers are withheld", withheld, given); given == 0 || 20*withheld > given {
		t.Error("that is more than a twentieth")
	}
}

func TestHybridSendsATenthOfThePapersText(t *testing.T) {
	size := func(engine fill.Engine) (sum int) {
		for _, v := range visits(t, engine) {
			for _, call := range v.calls {
				sum += len(call.Prompt())
			}
		}
		return sum
	}
	if hybrid, paper := size(fill.Hybrid), size(fill.Paper); 10*hybrid > paper {
		t.Errorf("hybrid sends %d bytes, and the paper's protocol %d", hybrid, paper)
	}
}

// BenchmarkPromptTokens counts every prompt of e3c-crf with a real server's chat template and tokenizer, without running its model.
func BenchmarkPromptTokens(b *testing.B) {
	post := func(endpoint string, body, reply any) {
		data, _ := json.Marshal(body)
		response, err := http.Post(realServer(b)+endpoint, "application/json", bytes.NewReader(data))
		check(b, err)
		defer func() { _ = response.Body.Close() }()
		check(b, json.NewDecoder(response.Body).Decode(reply))
	}
	for _, engine := range []fill.Engine{fill.Paper, fill.LLM, fill.Hybrid} {
		calls, tokens := 0, 0
		for _, v := range visits(b, engine) {
			for _, call := range v.calls {
				var reply struct {
					Prompt string
					Tokens []int
				}
				post("/apply-template", map[string]any{"messages": call.Messages}, &reply)
				post("/tokenize", map[string]any{"content": reply.Prompt}, &reply)
				calls, tokens = calls+1, tokens+len(reply.Tokens)
			}
		}
		b.ReportMetric(float64(calls), string(engine)+"-calls")
		b.ReportMetric(float64(tokens), string(engine)+"-tokens")
	}
}

func realServer(t testing.TB) string {
	t.Helper()
	address := os.Getenv(serverVariable)
	if address == "" {
		shareddata.Missing(t, "a llama-server named in "+serverVariable)
	}
	return address
}
