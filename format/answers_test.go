package format

import (
	"bytes"
	"encoding/csv"
	"html"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"casebook"
)

var visitForm = &casebook.Form{ID: "ed", Title: "Emergency <visit>", Lang: "en", Items: []casebook.Item{
	{ID: "fever", Label: "fever", Section: "history", Type: casebook.YesNo},
	{ID: "diabetes", Label: "diabetes", Section: "history", Type: casebook.YesNo},
	{ID: "be", Label: "base excess", Section: "exam", Type: casebook.Number, Hints: casebook.Hints{Unit: "mmol/l"}},
	{ID: "protein", Label: "urine protein", Section: "exam", Type: casebook.Result},
	{ID: "hr", Label: "heart rate", Section: "exam", Type: casebook.Choice, Options: []casebook.Option{{Code: "3", Label: "tachycardic"}}},
	{ID: "onset", Label: "date of onset", Section: "exam", Type: casebook.Date},
	{ID: "id", Label: "remark", Type: casebook.Text},
	{ID: "rash", Label: "rash", Type: casebook.YesNo},
}}

// visitSheets returns an invented note with every kind of answer, and a note that failed.
func visitSheets() []*casebook.Sheet {
	note := &casebook.Document{ID: "007", Lang: "en", Meta: casebook.Meta{casebook.MetaDate: "2024-04-05"},
		Text: "Mrs Žáková 😀, unwell since 03/04/2024.\r\nNo fever. Takes metformin.\r\nBE -2.5, protein +++, HR 118.\r\n=1+1 <script>\x1b[2J"}
	quote := func(words string) []casebook.Evidence {
		start := strings.Index(note.Text, words)
		return []casebook.Evidence{note.Quote(start, start+len(words))}
	}
	return []*casebook.Sheet{{Notes: []*casebook.Document{note}, Filled: casebook.Filled{ID: "007", Form: "ed",
		Answers: []casebook.Answer{
			{Item: "hr", Values: []string{"3"}, Evidence: quote("+++, HR 118")},
			{Item: "fever", Values: []string{"no"}, Conflict: true, Confidence: 0.9, Evidence: quote("No fever")},
			{Item: "diabetes", Values: []string{"yes"}, Attrs: casebook.Attrs{casebook.AttrInferred: "true"}, Evidence: quote("metformin")},
			{Item: "be", Values: []string{"-2.5"}, Details: []casebook.Detail{{Evidence: quote("BE -2.5")}}},
			{Item: "protein", Values: []string{"+++"}, Evidence: quote("protein +++")},
			{Item: "id", Values: []string{"=1+1 <script>\x1b[2J"}, Evidence: quote("=1+1 <script>\x1b[2J")},
			{Item: "rash", Values: []string{"yes"}, Provenance: casebook.Provenance{Status: casebook.Rejected}},
		},
		Withheld: []casebook.Withheld{{Item: "onset", Reason: "ambiguous date", Evidence: quote("03/04/2024")}},
	}}, {Filled: casebook.Filled{ID: "008", Form: "ed", Error: "no language pack"}}}
}

func writeSheets(t *testing.T, to string, sheets []*casebook.Sheet) string {
	t.Helper()
	var out bytes.Buffer
	w, err := CreateAnswers("-", visitForm, WriteOptions{To: to, Stdout: &out})
	check(t, err)
	for _, sheet := range sheets {
		check(t, w.Write(sheet))
	}
	check(t, w.Close())
	return out.String()
}

func TestAnswersJSONLCountsCodePoints(t *testing.T) {
	sheets := visitSheets()
	lines, err := ReadAnswers(writeFile(t, "a.jsonl", writeSheets(t, "jsonl", sheets)))
	check(t, err)
	if !reflect.DeepEqual(sheets, visitSheets()) {
		t.Error("writing changed the sheets")
	}
	evidence := lines[0].Withheld[0].Evidence
	for _, answer := range lines[0].Answers {
		evidence = append(evidence, allEvidence(answer)...)
	}
	equal(t, len(evidence), 7)
	for _, e := range evidence {
		equal(t, string([]rune(sheets[0].Notes[0].Text)[e.Start:e.End]), e.Text)
	}
	equal(t, lines[1].Error, "no language pack")
}

func TestAnswersCSV(t *testing.T) {
	rows, err := csv.NewReader(strings.NewReader(writeSheets(t, "csv", visitSheets()))).ReadAll()
	check(t, err)
	equal(t, rows, [][]string{
		{"casebook_id", "fever", "diabetes", "be", "protein", "hr", "onset", "id", "rash", "patient", "event", "instance", "review", "error"},
		{"007", "no", "yes", "-2.5", "+++", "3", "", "'=1+1 <script>\x1b[2J", "", "", "", "", "fever: conflict; diabetes: inferred; onset: withheld (ambiguous date)", ""},
		{"008", "ERROR", "ERROR", "ERROR", "ERROR", "ERROR", "ERROR", "ERROR", "ERROR", "", "", "", "", "no language pack"},
	})
	equal(t, strings.Count(writeSheets(t, "csv", nil), "\n"), 1)
}

func TestAnswersTable(t *testing.T) {
	equal(t, writeSheets(t, "table", visitSheets()), `007 (6 of 8 items answered)
  ITEM           ANSWER                EVIDENCE
  fever          no [conflict]         "No fever"
  diabetes       yes [inferred]        "metformin"
  base excess    -2.5 mmol/l           "BE -2.5"
  urine protein  +++                   "protein +++"
  heart rate     tachycardic           "+++, HR 118"
  date of onset  [withheld: ambiguous  "03/04/2024"
                 date]
  remark         =1+1 <script> [2J     "=1+1 <script> [2J"

008
  NOT FILLED: no language pack
`)
}

func TestAnswersHTML(t *testing.T) {
	page := writeSheets(t, "html", visitSheets())
	if path := os.Getenv("KEEP_PAGE"); path != "" {
		check(t, os.WriteFile(filepath.Clean(path), []byte(page), 0o600))
	}
	if strings.Contains(page, "<script") || strings.Contains(page, "<visit") {
		t.Error("users' text became markup")
	}
	note := regexp.MustCompile(`(?s)<p class="note"[^>]*>(.*?)</p>`).FindStringSubmatch(page)[1]
	equal(t, html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(note, "")), visitSheets()[0].Notes[0].Text)
	links := regexp.MustCompile(`href="([^"]*)"`).FindAllStringSubmatch(page, -1)
	equal(t, len(links), 7+2)
	for _, link := range links {
		equal(t, strings.Count(page, ` id="`+strings.TrimPrefix(link[1], "#")+`"`), 1)
	}
	for _, want := range []string{">protein +++, HR 118</mark>", ">conflict<", ">inferred<", ">withheld<", "Not filled.", "Not available: 1 of 8"} {
		if !strings.Contains(html.UnescapeString(page), want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}

func TestBrokenAnswersAreRefused(t *testing.T) {
	for content, want := range map[string]string{
		`{"id": "n1", "text": "a note"}`:                            `a.jsonl:1: note n1: no "answers"`,
		"\n" + `{"answers": []}`:                                    `a.jsonl:2: no "id"`,
		`{"id": "n1", "answers": [{"item": "a", "value": "yes"}]}`:  `needs "item" and "values"`,
		`{"id": "n1", "answers": [{"item": "a", "values": "yes"}]}`: `answers/0/values must be a list`,
	} {
		_, err := ReadAnswers(writeFile(t, "a.jsonl", content))
		failsWith(t, err, want)
	}
}
