package format

import (
	"bytes"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"casebook"
	"casebook/internal/shareddata"
)

const yamlForm = `title: Visit
study: 12
items:
  - &history
    id: fever
    label: "fever: any"
    section: history
    type: Yes/No
    codes: {yes: 1, no: 0}
  - <<: *history
    id: rash
    label: no
  - id: hr
    label: heart rate
    type: choice
    hint: at rest
    when: {not: {item: fever, op: "=", value: no}}
    options:
      - {code: 01, label: slow, range: {min: "0", max: 59.5}}
      - {code: 2, label: "null"}
`

func TestYAMLAndJSONFormsAgree(t *testing.T) {
	var warning error
	form, err := ReadFormWith(writeFile(t, "visit.yml", yamlForm), ReadOptions{Warn: func(message string) { warning = errors.New(message) }})
	check(t, err)
	failsWith(t, warning, "does not use: hint;")
	codes := map[string]string{"yes": "1", "no": "0"}
	equal(t, form, &casebook.Form{ID: "visit", Title: "Visit", Ext: casebook.Ext{"study": 12.0}, Items: []casebook.Item{
		{ID: "fever", Label: "fever: any", Section: "history", Type: casebook.YesNo, Codes: codes},
		{ID: "rash", Label: "no", Section: "history", Type: casebook.YesNo, Codes: codes},
		{ID: "hr", Label: "heart rate", Type: casebook.Choice, Ext: casebook.Ext{"hint": "at rest"},
			When:    &casebook.Condition{Not: &casebook.Condition{Item: "fever", Op: "=", Value: "no"}},
			Options: []casebook.Option{{Code: "01", Label: "slow", Range: &casebook.Range{Min: new(0.0), Max: new(59.5)}}, {Code: "2", Label: "null"}}},
	}})
	roundTrip(t, form)
}

func roundTrip(t *testing.T, form *casebook.Form) {
	t.Helper()
	for _, to := range []string{"json", "yaml"} {
		var out bytes.Buffer
		check(t, WriteForm("-", form, WriteOptions{To: to, Stdout: &out}))
		again, err := ReadFormWith("-", ReadOptions{Stdin: &out})
		check(t, err)
		equal(t, again, form)
	}
}

func TestPublicFormsRoundTrip(t *testing.T) {
	for _, name := range []string{"dyspnea", "e3c-crf/group-1", "e3c-results/it", "e3c-results/es"} {
		form, err := ReadForm(filepath.Join(shareddata.Path(t, "data/"+name), "form.json"))
		check(t, err)
		roundTrip(t, form)
	}
}

func TestABrokenFormNamesItsLine(t *testing.T) {
	inJSON := func(item string) string {
		return "{\"items\": [\n{\"id\": \"a\", \"label\": \"A\", \"type\": \"text\"},\n" + item + "\n]}"
	}
	for _, c := range []struct{ name, content, want string }{
		{"f.json", inJSON(`{"id": "b", "label": "B",` + "\n" + `"type": "bool"}`), `f.json:4: item "b" has the unknown type "bool"; use one of yesno,`},
		{"f.json", inJSON(`{"id": "a", "label": "B", "type": "text"}`), `f.json:3: item "a" has the same id as item 1`},
		{"f.json", inJSON(`{"type": "text"}`), `f.json:3: item 2 has no "label"`},
		{"f.json", inJSON(`{"id": "b", "label": "B", "type": "choice"}`), `f.json:3: item "b" is a choice without "options"`},
		{"f.json", inJSON(`{"id": "b", "label": "B", "type": "text", "synonyms": "x"}`), `f.json:3: items/1/synonyms must be a list`},
		{"f.json", inJSON(`{"id": "b" "label": "B"}`), `f.json:3: not valid JSON at column 12`},
		{"f.json", `{"id": "n1", "text": "a note"}`, `f.json:1: the form has no items`},
		{"f.json", `[]`, `f.json:1: expected an object`},
		{"f.yaml", strings.Replace(yamlForm, "max: 59.5", "max: -1", 1), `f.yaml:19: item "hr" has a range whose min 0 is above its max -1`},
		{"f.yaml", strings.Replace(yamlForm, "code: 2", "code: 01", 1), `f.yaml:20: item "hr" has the code "01" twice`},
		{"f.yaml", strings.Replace(yamlForm, "item: fever", "item: cough", 1), `f.yaml:17: item "hr" depends on "cough"`},
		{"f.yaml", strings.Replace(yamlForm, "hint:", "pick:", 1), `f.yaml:16: item "hr" has the unknown pick`},
		{"f.yaml", strings.Replace(yamlForm, "hint:", "label:", 1), `f.yaml:16: the key "label" comes twice`},
		{"f.yaml", strings.Replace(yamlForm, "heart rate", "rate: heart", 1), `f.yaml:14: not valid YAML`},
		{"f.yaml", "items: &loop [*loop]", "past the limit"},
		{"f.yaml", yamlForm + "---\nitems: []\n", "f.yaml:21: a second YAML document"},
		{"f.yaml", strings.Replace(yamlForm, "59.5", "NaN", 1), "f.yaml:19: items/2/options/0/range/max must be a number"},
		{"f.docz", "", "cannot tell from the name how to read a form"},
	} {
		_, err := ReadForm(writeFile(t, c.name, c.content))
		failsWith(t, err, c.want)
	}
}

func FuzzReadForm(f *testing.F) {
	f.Add(yamlForm)
	f.Add(`{"items": [{"id": 1, "label": "a", "type": "number", "range": {"min": 1}, "when": {"any": [{"item": "1", "op": "answered"}]}}]}`)
	f.Fuzz(func(t *testing.T, content string) {
		form, err := ReadFormWith("-", ReadOptions{Stdin: strings.NewReader(content)})
		if err == nil {
			check(t, form.Validate())
			_, err = encodeFormYAML(form)
			check(t, err)
		}
	})
}
