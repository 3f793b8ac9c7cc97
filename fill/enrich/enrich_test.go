package enrich_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"casebook"
	"casebook/fill/enrich"
	"casebook/llm"
	"casebook/llm/llmtest"
)

func TestHintsAreAddedAndNoneIsChanged(t *testing.T) {
	const words = `"synonyms":[],"translations":[]`
	for _, c := range []struct{ item, reply, want string }{
		{
			`"type":"yesno","synonyms":["febrile"]`, `"synonyms":["Febrile","pyrexia ","cough","f"],"translations":["horečka"],"includes":["pyrexia","ague"]`,
			`"type":"yesno","synonyms":["febrile","pyrexia","horečka"],"includes":["ague"]`,
		},
		{`"type":"number"`, words + `,"unit":"°C","min":25,"max":45`, `"type":"number","unit":"°C","range":{"min":25,"max":45}`},
		{`"type":"number"`, words + `,"unit":"","min":45,"max":25`, `"type":"number"`},
		{`"type":"number"`, words + `,"unit":"warmth","min":25,"max":45`, `"type":"number"`},
		{`"type":"number","unit":"°F"`, words + `,"unit":"°C","min":25,"max":45`, `"type":"number","unit":"°F"`},
		{`"type":"number","range":{"min":90}`, words + `,"unit":"°C","min":25,"max":45`, `"type":"number","range":{"min":90}`},
		{
			`"type":"choice","options":[{"code":"1","label":"high"}]`, words + `,"unit":"°C","options":{"1":{` + words + `,"min":39,"max":null}}`,
			`"type":"choice","options":[{"code":"1","label":"high","range":{"min":39}}],"unit":"°C"`,
		},
	} {
		const head = `{"id":"a","label":"fever",`
		form := &casebook.Form{Items: []casebook.Item{{}, {ID: "b", Label: "cough", Type: casebook.YesNo}}}
		if err := json.Unmarshal([]byte(head+c.item+"}"), &form.Items[0]); err != nil {
			t.Fatal(err)
		}
		server := llmtest.Start(t, func(llmtest.Call) llmtest.Reply {
			return llmtest.Reply{Text: `{"a":{` + c.reply + `},"b":{` + words + `,"includes":[]}}`}
		})
		_, err := enrich.Form(t.Context(), server.Client(t, llm.Config{}), form, []string{"cs"})
		if got, _ := json.Marshal(form.Items[0]); err != nil || string(got) != head+c.want+"}" {
			t.Errorf("%s became %s: %v", c.item, got, err)
		}
	}
}

func TestAFailedBatchCostsOnlyItsItems(t *testing.T) {
	form := &casebook.Form{Items: []casebook.Item{{ID: "a", Label: "sodium", Type: casebook.Result}, {ID: "b", Label: "urea", Type: casebook.Result}}}
	server := llmtest.Start(t, func(call llmtest.Call) llmtest.Reply {
		if strings.Contains(call.Question(), "urea") {
			return llmtest.Reply{Text: `{"b":{"syn`, Finish: "length"}
		}
		return llmtest.Reply{Text: `{"a":{"synonyms":["Na"]}}`}
	})
	added, err := enrich.Form(t.Context(), server.Client(t, llm.Config{}), form, nil)
	if added.Synonyms != 1 || !errors.Is(err, llm.ErrCutOff) || !strings.Contains(err.Error(), "for b:") {
		t.Errorf("%+v, %v", added, err)
	}
}

func TestTheUnitInALabelStands(t *testing.T) {
	form := &casebook.Form{Items: []casebook.Item{{ID: "w", Label: "Weight (lb)", Type: casebook.Number}}}
	server := llmtest.Start(t, func(llmtest.Call) llmtest.Reply {
		return llmtest.Reply{Text: `{"w":{"synonyms":[],"unit":"kg","min":1,"max":300}}`}
	})
	if added, err := enrich.Form(t.Context(), server.Client(t, llm.Config{}), form, nil); err != nil || added != (enrich.Added{}) {
		t.Errorf("%+v, %v", form.Items[0], err)
	}
}
