package format

import (
	"fmt"
	"strings"
	"testing"

	"casebook"
)

// marked lists a document's spans and relations in short.
func marked(doc *casebook.Document) string {
	var parts []string
	for _, s := range doc.Spans {
		parts = append(parts, strings.Join(strings.Fields(fmt.Sprintf("%s=%q %s %s %s", s.Label, doc.Text[s.Start:s.End], s.By, s.Concept, s.Attrs["sure"])), " "))
	}
	for _, r := range doc.Relations {
		parts = append(parts, r.From+">"+r.To)
	}
	return strings.Join(parts, "; ")
}

var annotated = map[string]string{
	// Label Studio: offsets in UTF-16 with CRLF as one, a choice on a region, a cancelled annotation and a relation.
	`[{"id":1,"data":{"ward":"A","note":"😀\r\nHb 9"},"annotations":[{"completed_by":{"email":"ana"},"result":[
	{"id":"a","value":{"start":3,"end":5,"text":"Hb","labels":["Lab"]}},{"id":"a","from_name":"sure","value":{"choices":["very"]}},
	{"id":"b","value":{"start":6,"end":7,"text":"9","labels":["Value"]}},{"from_id":"a","to_id":"b","direction":"left"}]},
	{"was_cancelled":true,"completed_by":2,"result":[{"value":{"start":0,"end":1,"labels":["X"]}}]}]}]`: `Lab="Hb" ana very; Value="9" ana; b>a`,
	`[{"id":1,"text":"no fever","annotator":1,"annotation_id":1,"label":[{"start":3,"end":8,"text":"fever","labels":["S"]}]},
	{"id":1,"text":"no fever","annotator":2,"annotation_id":2,"label":[{"start":0,"end":8,"text":"no fever","labels":["S"]}]}]`: `S="fever" 1; S="no fever" 2`,
	`{"text":"él: fiebre","label":[[4,10,"S"]]}`: `S="fiebre"`,
	`{"id":5,"text":"Hb 9","entities":[{"id":1,"label":"L","start_offset":0,"end_offset":2},{"id":2,"label":"V","start_offset":3,"end_offset":4}],"relations":[{"from_id":2,"to_id":1,"type":"of"}]}`: `L="Hb"; V="9"; 2>1`,
	"7|t|Sjögren|SS\r\n7|a|With fever.\r\n7\t16\t21\tfever\tDisease\tD005334\r\n7\t0\t7\tSjögren\tDisease\t-1\r\n7\tCID\tD1\tD2\r\n":                                                                  `Disease="fever" D005334; Disease="Sjögren"`,
}

func TestAnnotationsOfOtherTools(t *testing.T) {
	for content, want := range annotated {
		docs, err := readStdin(content, "")
		check(t, err)
		equal(t, len(docs), 1)
		equal(t, marked(docs[0]), want)
	}
}

func TestDoccanoOffsetsAfterAnEmojiNeedTheirUnit(t *testing.T) {
	const content = `{"text":"😀 fever.","label":[[3,8,"S"]]}`
	_, err := readStdin(content, "")
	failsWith(t, err, "--offsets utf16")
	for doc, err := range ReadDocuments([]string{"-"}, ReadOptions{Stdin: strings.NewReader(content), Offsets: "utf16"}) {
		check(t, err)
		equal(t, marked(doc), `S="fever"`)
	}
}

func TestRealAnnotations(t *testing.T) {
	for pattern, want := range map[string][3]int{ // notes, spans, notes refused for having no text
		"pubtator/*/*.txt": {174, 890, 0}, "doccano/*/*.jsonl": {4, 7, 0}, "doccano/*/*/*.jsonl": {8, 14, 1},
		"label-studio/real-export/*.json": {2, 13, 0}, "label-studio/frontend-examples/*/tasks.json": {2, 1, 0}, "label-studio/chart-review/cold/*.json": {0, 0, 4},
	} {
		var got [3]int
		for doc, err := range ReadDocuments(sharedFiles(t, pattern), ReadOptions{AllowDuplicates: true}) {
			if err != nil {
				failsWith(t, err, "text")
				got[2]++
			} else {
				got[0], got[1] = got[0]+1, got[1]+len(doc.Spans)
			}
		}
		if got != want {
			t.Errorf("%s: got %v, want %v", pattern, got, want)
		}
	}
}
