package llm_test

import (
	"errors"
	"strings"
	"testing"

	"casebook"
	"casebook/augment"
	"casebook/extract"
	"casebook/fill"
	"casebook/fill/enrich"
	"casebook/formgen"
	"casebook/internal/parallel"
	"casebook/llm"
)

// TestRealServer runs every use of a model against llama-server. The model may be
// too small to be right, so it checks what must hold whatever a model says.
func TestRealServer(t *testing.T) {
	client, err := llm.New(llm.Config{URL: realServer(t), Cache: t.TempDir()})
	check(t, err)
	check(t, client.Connect(t.Context()))
	note := func(id, disease string) *casebook.Document {
		return &casebook.Document{
			ID: id, Lang: "en", Text: "Diagnosis: " + disease + ". Haemoglobin 9.1 g/dl.",
			Spans: []casebook.Span{{Label: "DiseaseDisorder", Start: 11, End: 11 + len(disease)}},
		}
	}
	notes := []*casebook.Document{note("a", "pneumonia"), note("b", "viral pneumonia")}
	form := &casebook.Form{ID: "f", Lang: "en", Items: []casebook.Item{
		{ID: "history_chest", Label: "chest trouble", Type: casebook.YesNo}, {ID: "history_lung", Label: "lung disease", Type: casebook.YesNo},
		{ID: "exam_hb", Label: "haemoglobin", Type: casebook.Result},
	}}
	run := func(name string, use func(*testing.T) error) {
		t.Run(name, func(t *testing.T) {
			before := client.Usage()
			if err := use(t); !errors.Is(err, llm.ErrCutOff) { // a small model may babble until it is stopped
				check(t, err)
			}
			if after := client.Usage(); after.Calls == before.Calls || after.PromptTokens == before.PromptTokens {
				t.Errorf("nothing was asked: %+v", after)
			}
		})
	}
	for _, engine := range []fill.Engine{fill.LLM, fill.Hybrid, fill.Paper} {
		run(string(engine), func(t *testing.T) error {
			filler, err := fill.New(form, fill.Options{Engine: engine, Model: fill.Model{Client: client}})
			check(t, err)
			sheet, err := filler.Fill(notes[0])
			if err != nil {
				return err
			}
			t.Logf("%+v", sheet.Filled)
			for _, answer := range sheet.Answers {
				if e := answer.Evidence[0]; e.Text == "" || e.Text != notes[0].Text[e.Start:e.End] {
					t.Errorf("%+v does not quote the note", answer)
				}
			}
			return nil
		})
	}
	model := &formgen.Model{Client: client, Context: t.Context()}
	run("build", func(*testing.T) error {
		_, err := formgen.Build(parallel.Values(notes), formgen.Options{Analyzer: extract.New(extract.Options{}), Model: model, Embedder: model, Groups: 1})
		return err
	})
	run("revise", func(t *testing.T) error {
		merges, err := model.ProposeMerges([]formgen.Filling{{Form: form}}, nil)
		t.Logf("%+v", merges)
		return err
	})
	run("enrich", func(t *testing.T) error {
		small := &casebook.Form{ID: "f", Lang: "en", Items: []casebook.Item{{ID: "hr", Label: "heart rate", Type: casebook.Number}}}
		_, err := enrich.Form(t.Context(), client, small, nil)
		t.Logf("%+v", small.Items[0].Hints)
		return errors.Join(err, small.Validate())
	})
	run("synth", func(t *testing.T) error {
		made, err := augment.Compose(t.Context(), client, notes[:1], augment.SynthOptions{})
		check(t, err)
		t.Logf("%+v", made)
		return errors.Join(made.Failures...)
	})
	if client.Usage().ReusedTokens == 0 {
		t.Error("the server reused no prefix")
	}
	long := llm.Request{Messages: []llm.Message{llm.User(strings.Repeat("1 ", client.Context(t.Context())))}, MaxTokens: 1}
	if err := client.Ask(t.Context(), long, func(llm.Reply) error { return nil }); !errors.Is(err, llm.ErrTooLong) {
		t.Errorf("a prompt beyond the context gives %v", err)
	}
}
