package report

import (
	"encoding/xml"
	"fmt"
	"strings"
	"testing"

	"casebook"
	"casebook/extract"
	"casebook/formgen"
	"casebook/internal/parallel"
)

func TestALargeCorpusIsSampledAndItsWordsStayText(t *testing.T) {
	var docs []*casebook.Document
	for i := range mostNodes + 50 {
		name := []string{"pneumonia", `=cmd <i>&"syndrome"`}[i%2]
		docs = append(docs, &casebook.Document{ID: fmt.Sprint("<n>", i), Lang: "en", Text: "Diagnosis: " + name,
			Spans: []casebook.Span{{Label: "Disease", Start: 11, End: 11 + len(name)}}})
	}
	d, err := formgen.Build(parallel.Values(docs), formgen.Options{Analyzer: extract.New(extract.Options{})})
	if err != nil {
		t.Fatal(err)
	}
	if len(d.Groups) != 2 {
		t.Errorf("two diagnoses made %d groups", len(d.Groups))
	}
	files, err := Files(d, d.Summarize())
	if err != nil {
		t.Fatal(err)
	}
	var svg struct {
		Titles []string `xml:"g>g>title"`
	}
	if err := xml.Unmarshal(files["graph.svg"], &svg); err != nil || len(svg.Titles) != mostNodes {
		t.Errorf("the graph has %d nodes (%v)", len(svg.Titles), err)
	}
	if page := string(files["report.html"]); strings.Contains(page, "<i>") || strings.Contains(page, "<n>") || !strings.Contains(page, "assignments.csv") {
		t.Error("the page takes the corpus's words for markup, or does not say where the other notes are")
	}
	if table := string(files["table8-groups.csv"]); !strings.Contains(table, "'=cmd") {
		t.Errorf("a title could run as a formula: %s", table)
	}
}
