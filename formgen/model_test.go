package formgen

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"casebook"
	"casebook/llm"
	"casebook/llm/llmtest"
)

func modelOf(t *testing.T, answer func(llmtest.Call) llmtest.Reply) (*Model, *llmtest.Server) {
	server := llmtest.Start(t, answer)
	return &Model{server.Client(t, llm.Config{}), t.Context()}, server
}

func diagnosesOf(n *Note) (names []string) {
	for _, f := range n.facts {
		if f.kind == diagnosisFact {
			names = append(names, f.term.text)
		}
	}
	return names
}

func TestAModelSelectsFromTheShortlist(t *testing.T) {
	model, server := modelOf(t, func(call llmtest.Call) llmtest.Reply {
		_, rest, _ := strings.Cut(call.Question(), "Pick ")
		choice, _, _ := strings.Cut(rest, ".")
		return llmtest.JSON(map[string]any{"reason": "told to", "diagnoses": strings.Fields(choice)})
	})
	var docs []*casebook.Document
	for i, choice := range []string{"gout", "", "measles"} {
		docs = append(docs, invented(fmt.Sprint(i), "en", "He has [gout|DiseaseDisorder] and [lymphoma|DiseaseDisorder]. Pick "+choice+"."))
	}
	var failures []error
	d := build(t, Options{Model: model, Groups: 1, NoteFailed: func(err error) { failures = append(failures, err) }}, docs...)
	if got := fmt.Sprint(diagnosesOf(d.Notes[0]), diagnosesOf(d.Notes[1])); got != "[gout] []" || len(failures) != 1 || !errors.Is(failures[0], llm.ErrInvalid) {
		t.Errorf("chose %s; failures: %v", got, failures)
	}
	if call := server.Calls()[0]; len(call.Messages) != 10 || !strings.Contains(call.Question(), `["gout","lymphoma"]`) {
		t.Errorf("asked %+v", call.Messages)
	}
}

func TestTranslationsAndEmbeddingsMakeNotesAlike(t *testing.T) {
	model, server := modelOf(t, func(call llmtest.Call) llmtest.Reply {
		if _, list, found := strings.Cut(call.Question(), "Candidates: "); found {
			return llmtest.Reply{Text: `{"reason":"","diagnoses":` + list + `}`}
		}
		return llmtest.Reply{Text: `{"mal sottile":"tuberculosis"}`}
	})
	var embedded []string
	server.Mux.HandleFunc("POST /v1/embeddings", func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Input []string }
		_ = json.NewDecoder(r.Body).Decode(&request)
		var data []any
		for i, phrase := range request.Input {
			vector := []float32{0, 3}
			if strings.HasPrefix(phrase, "tuberculosis") {
				vector = []float32{2, 0}
			}
			data, embedded = append(data, map[string]any{"index": i, "embedding": vector}), append(embedded, phrase)
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"data": data})
	})
	d := build(t, Options{Model: model, Embedder: model},
		invented("a", "it", "Diagnosi: [mal sottile|DiseaseDisorder]."), invented("b", "en", "Diagnosis: [tuberculosis|DiseaseDisorder]."),
		invented("c", "en", "Diagnosis: [gout|DiseaseDisorder]."), invented("d", "en", "Diagnosis: [glaucoma|DiseaseDisorder]."))
	n := d.Notes
	if len(d.Groups) != 2 || n[0].Group != n[1].Group || n[2].Group != n[3].Group || len(embedded) != 3 || diagnosesOf(n[0])[0] != "mal sottile" {
		t.Errorf("groups %v from %q", groupIDs(d), embedded)
	}
}

func TestAModelsMergesAreOnlyProposed(t *testing.T) {
	form := &casebook.Form{ID: "f"}
	for _, label := range []string{"fever", "pyrexia", "cough", "tussis"} {
		form.Items = append(form.Items, casebook.Item{ID: "history_" + label, Label: label, Type: casebook.YesNo})
	}
	model, server := modelOf(t, func(llmtest.Call) llmtest.Reply {
		return llmtest.Reply{Text: `{"merges":[{"item":"cough","into":"cough","reason":""},{"item":"pyrexia","into":"fever","reason":"One\nthing."},
			{"item":"fever","into":"pyrexia","reason":""},{"item":"cough","into":"tussis","reason":""}]}`}
	})
	got, err := model.ProposeMerges([]Filling{{Form: form}}, []Revision{{Status: Accepted, Action: Drop, Item: "history_tussis"}})
	want := Revision{Status: Proposed, Action: Merge, Item: "history_pyrexia", Label: "pyrexia", To: "fever", Reason: "the language model says: One thing."}
	if err != nil || len(got) != 1 || got[0] != want || !strings.HasSuffix(server.Calls()[0].Question(), `["fever","pyrexia","cough"]`) {
		t.Errorf("%+v, %v", got, err)
	}
}
