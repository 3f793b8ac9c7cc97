package augment_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"casebook"
	"casebook/augment"
	"casebook/llm"
	"casebook/llm/llmtest"
	"casebook/ner"
)

func TestComposeKeepsOnlyNewAndWellMarkedSentences(t *testing.T) {
	docs := []*casebook.Document{
		{ID: "a", Lang: "en", Text: "She has chest pain today. All else is well.", Spans: []casebook.Span{{Label: "Sign", Start: 8, End: 18}, {Label: "Body part", Start: 8, End: 13}}},
		{ID: "b", Lang: "en", Text: "Rash on arrival. He had been sent to us by the doctor of the village of Ambridge."},
		{ID: "fails", Lang: "en", Text: "Hiccups.", Spans: []casebook.Span{{Label: "Sign", Start: 0, End: 7}}},
	}
	good := []string{"Žena: <Sign><Body part>knee</Body part> swelling </Sign>and CRP <5.", "No <Sign>cough</Sign>."}
	copies := []string{
		"no <Sign>Cough</Sign>", "<Sign>Rash</Sign> on  arrival", "has <Sign>chest pain</Sign>",
		"With <Sign>gout</Sign> she had been sent to us by the doctor of the village.",
	}
	malformed := []string{
		"No markup.", "<Sign>open", "shut</Sign>", "<Drug>aspirin</Drug> for <Sign>gout</Sign>", "<Sign> </Sign>", "<Sign>head</Sign>ache",
		"<Sign>a <Body part>b</Sign> c</Body part>", "<Sign>Nausea</Sign> and chest pain.",
	}
	server := llmtest.Start(t, func(call llmtest.Call) llmtest.Reply {
		if !strings.Contains(call.Question(), "She has <Sign><Body part>chest</Body part> pain</Sign> today.\n") {
			return llmtest.Reply{Text: "Sorry."}
		}
		return llmtest.JSON(map[string]any{"sentences": slices.Concat(good, copies, malformed)})
	})
	made, err := augment.Compose(t.Context(), server.Client(t, llm.Config{}), docs, augment.SynthOptions{})
	if err != nil || len(made.Docs) != len(good) || made.Copies != len(copies) || made.Malformed != len(malformed) || !strings.Contains(fmt.Sprint(made.Failures), "note fails:") {
		t.Fatalf("%+v, %v", made, err)
	}
	doc, got := made.Docs[0], ""
	for _, span := range doc.Spans {
		got += span.Label + "=" + doc.Text[span.Start:span.End] + ";"
	}
	if got != "Sign=knee swelling;Body part=knee;" || doc.Text != "Žena: knee swelling and CRP <5." || doc.Meta[ner.MetaSynthetic] != "a" {
		t.Errorf("%s in %+v", got, doc)
	}
}
