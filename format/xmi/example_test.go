package xmi_test

import (
	"fmt"
	"log"

	"casebook"
	"casebook/format/xmi"
)

func Example() {
	cas, err := xmi.Render(&casebook.Document{ID: "n1", Text: "No fever.", Spans: []casebook.Span{{Label: "Symptom", Start: 3, End: 8}}}, "n1", &xmi.TypeSystem{})
	if err != nil {
		log.Fatal(err)
	}
	doc, _, err := xmi.Parse("n1", cas)
	if err != nil {
		log.Fatal(err)
	}
	for _, span := range doc.Spans {
		fmt.Println(span.Label, doc.Text[span.Start:span.End])
	}
	// Output: Symptom fever
}
