package fill_test

import (
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"casebook"
	"casebook/extract"
	"casebook/fill"
	"casebook/internal/parallel"
)

var sharedAnalyzer = extract.New(extract.Options{})

// fillerOf makes a filler of items in JSON. An item's id is its label unless it has one.
func fillerOf(t testing.TB, options fill.Options, items ...string) *fill.Filler {
	t.Helper()
	form := &casebook.Form{ID: "f"}
	for _, source := range items {
		var item casebook.Item
		if err := json.Unmarshal([]byte(source), &item); err != nil {
			t.Fatalf("%s: %v", source, err)
		}
		if item.ID == "" {
			item.ID = item.Label
		}
		form.Items = append(form.Items, item)
	}
	options.Analyzer = sharedAnalyzer
	filler, err := fill.New(form, options)
	if err != nil {
		t.Fatal(err)
	}
	return filler
}

// summary writes a sheet as testdata/items.txt does, with "|" between its items.
func summary(sheet *casebook.Sheet) string {
	var cells []string
	for _, answer := range sheet.Answers {
		cell := strings.Join(answer.Values, "; ")
		if answer.Conflict {
			cell += " !"
		}
		if answer.Attrs[casebook.AttrInferred] != "" {
			cell += " ~"
		}
		cells = append(cells, cell)
	}
	for range sheet.Withheld {
		cells = append(cells, "?")
	}
	return strings.Join(cells, "|")
}

func fillNote(t testing.TB, filler *fill.Filler, lang, text string) *casebook.Sheet {
	t.Helper()
	sheet, err := filler.Fill(&casebook.Document{ID: "n", Lang: lang, Text: text})
	if err != nil {
		t.Fatal(err)
	}
	return sheet
}

func TestItems(t *testing.T) {
	content, err := os.ReadFile("testdata/items.txt")
	if err != nil {
		t.Fatal(err)
	}
	var filler *fill.Filler
	var item string
	for line := range strings.Lines(string(content)) {
		switch line[0] {
		case '{':
			item, filler = strings.TrimSpace(line), fillerOf(t, fill.Options{}, line)
		case '\t':
			lang, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
			text, want, _ := strings.Cut(rest, " =>")
			if got := summary(fillNote(t, filler, lang, strings.ReplaceAll(text, `\n`, "\n"))); got != strings.TrimSpace(want) {
				t.Errorf("%.60s: %s, but got %q", item, rest, got)
			}
		}
	}
}

func TestAnInferredAnswerIsLessSureThanAStatedOne(t *testing.T) {
	filler := fillerOf(t, fill.Options{}, `{"type": "yesno", "label": "diabetes"}`)
	stated, inferred := fillNote(t, filler, "en", "Diabetic.").Answers[0], fillNote(t, filler, "en", "On metformin.").Answers[0]
	if inferred.Confidence >= stated.Confidence || inferred.Evidence[0].Text != "metformin" {
		t.Errorf("stated %+v, inferred %+v", stated, inferred)
	}
}

func TestADenialIsQuotedWithItsCue(t *testing.T) {
	answer := fillNote(t, fillerOf(t, fill.Options{}, `{"type": "yesno", "label": "fever"}`), "en", "No fever. Hb 9.1 g/dl.").Answers[0]
	if want := (casebook.Evidence{Doc: "n", End: 8, Text: "No fever"}); !slices.Equal(answer.Evidence, []casebook.Evidence{want}) {
		t.Errorf("got %+v", answer.Evidence)
	}
}

func TestAResultGoesToTheItemThatNamesItBest(t *testing.T) {
	filler := fillerOf(t, fill.Options{}, `{"type": "result", "label": "Hb"}`, `{"type": "result", "label": "haemoglobin"}`)
	if sheet := fillNote(t, filler, "en", "Hb 9 g/dl."); len(sheet.Answers) != 1 || sheet.Answers[0].Item != "Hb" {
		t.Errorf("got %+v", sheet.Answers)
	}
	if got := summary(fillNote(t, filler, "en", "Hgb 9 g/dl.")); got != "?|?" {
		t.Errorf("twins that the note does not tell apart: got %q", got)
	}
}

func TestConditions(t *testing.T) {
	filler := fillerOf(t, fill.Options{},
		`{"id": "dm", "type": "yesno", "label": "diabetes", "codes": {"yes": "1", "no": "0"}}`,
		`{"type": "number", "label": "glucose", "when": {"item": "dm", "op": "=", "value": "1"}}`)
	for text, want := range map[string]string{
		"Diabetic. Glucose 200 mg/dl.":    "yes|200",
		"No diabetes. Glucose 200 mg/dl.": "no",
		"Glucose 200 mg/dl.":              "?",
	} {
		if got := summary(fillNote(t, filler, "en", text)); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestByPatient(t *testing.T) {
	note := func(id, patient, date, text string) *casebook.Document {
		return &casebook.Document{ID: id, Lang: "en", Text: text, Meta: casebook.Meta{"patient": patient, "date": date}}
	}
	notes := []*casebook.Document{
		note("c", "p1", "2024-03-03", "Admission Hb was 9.1 g/dl. Today Hb 105 g/l. No fever."),
		note("x", "p2", "2024-01-01", "Hb 14 g/dl."),
		note("a", "p1", "2024-03-01", "Admission Hb was 9.1 g/dl. Fever."),
		note("b", "p1", "2024-03-02", "Admission  Hb was 9.1 g/dl. Hb 7.5 g/dl."),
	}
	for item, want := range map[string]string{
		`{"type": "result", "label": "Hb"}`:                                    "9.1 g/dl; 7.5 g/dl; 105 g/l",
		`{"type": "result", "label": "Hb", "pick": "highest"}`:                 "105 g/l",
		`{"type": "number", "label": "Hb", "unit": "g/dl"}`:                    "9.1 !",
		`{"type": "number", "label": "Hb", "unit": "g/dl", "pick": "first"}`:   "9.1",
		`{"type": "number", "label": "Hb", "unit": "g/dl", "pick": "last"}`:    "10.5",
		`{"type": "number", "label": "Hb", "unit": "g/dl", "pick": "lowest"}`:  "7.5",
		`{"type": "number", "label": "Hb", "unit": "g/dl", "pick": "highest"}`: "10.5",
		`{"type": "number", "label": "Hb", "unit": "g/dl", "pick": "all"}`:     "9.1; 7.5; 10.5",
		`{"type": "yesno", "label": "fever"}`:                                  "yes !",
		`{"type": "yesno", "label": "fever", "pick": "last"}`:                  "no !",
	} {
		sheets, err := parallel.Collect(fillerOf(t, fill.Options{}, item).Patients(parallel.Values(notes)))
		if err != nil || len(sheets) != 2 || sheets[0].ID != "p1" || sheets[0].Patient != "p1" {
			t.Fatalf("got %v, %v", sheets, err)
		}
		if got := summary(sheets[0]); got != want {
			t.Errorf("%s: got %q, want %q", item, got, want)
		}
	}
}

func TestAPatientWithAFailedNoteGetsAnErrorAndNoAnswers(t *testing.T) {
	notes := []*casebook.Document{
		{ID: "a", Lang: "en", Text: "Fever.", Meta: casebook.Meta{"patient": "p"}},
		{ID: "b", Lang: "pt", Text: "Sem febre.", Meta: casebook.Meta{"patient": "p"}},
		{ID: "orphan", Lang: "en", Text: "Fever."},
	}
	var sheets []*casebook.Sheet
	var failed []string
	for sheet, err := range fillerOf(t, fill.Options{}, `{"type": "yesno", "label": "fever"}`).Patients(parallel.Values(notes)) {
		if failure, ok := errors.AsType[*casebook.NoteError](err); ok {
			failed = append(failed, failure.ID)
		} else {
			sheets = append(sheets, sheet)
		}
	}
	if !slices.Equal(failed, []string{"orphan"}) || len(sheets) != 1 || sheets[0].Error == "" || len(sheets[0].Answers) > 0 {
		t.Errorf("failed %v, sheets %+v", failed, sheets)
	}
}

func TestBaseline(t *testing.T) {
	filler := fillerOf(t, fill.Options{Engine: fill.Baseline},
		`{"type": "yesno", "label": "Fever. "}`, `{"type": "result", "label": "Hb"}`, `{"type": "diagnosis", "label": "gout"}`)
	if got := summary(fillNote(t, filler, "en", "No fever. Hb was 9.1 g/dl.")); got != "yes|9.1" {
		t.Errorf("got %q", got)
	}
}

func TestATaggersEntitiesAnswerTheItemNamedLikeTheirLabel(t *testing.T) {
	tag := func(*casebook.Document) ([]casebook.Span, error) {
		return []casebook.Span{{Label: "Red_flag", Start: 3, End: 10}}, nil
	}
	filler := fillerOf(t, fill.Options{Tag: tag}, `{"type": "yesno", "label": "red flag"}`)
	if got := summary(fillNote(t, filler, "en", "No zorblax.")); got != "no" {
		t.Errorf("got %q", got)
	}
}

func TestCheckNamesWhatIsNotUnderstood(t *testing.T) {
	items, err := fillerOf(t, fill.Options{},
		`{"type": "yesno", "label": "history of head or neck trauma"}`,
		`{"type": "yesno", "label": "zorblax pain"}`,
		`{"type": "yesno", "label": "zorblax", "synonyms": ["ZBX"]}`,
	).Check("")
	if err != nil {
		t.Fatal(err)
	}
	if !items[0].Understood || items[1].Understood || !slices.Equal(items[1].Unknown, []string{"zorblax"}) || !items[2].Understood {
		t.Errorf("got %+v", items)
	}
}

func TestAnUnknownConceptIsRefused(t *testing.T) {
	form := &casebook.Form{ID: "f", Items: []casebook.Item{{ID: "a", Label: "a", Type: casebook.YesNo, Hints: casebook.Hints{Concepts: []string{"HP:0001945"}}}}}
	if _, err := fill.New(form, fill.Options{}); err == nil || !strings.Contains(err.Error(), "--vocab") {
		t.Errorf("got %v", err)
	}
}
