package brat_test

import (
	"fmt"
	"log"

	"casebook"
	"casebook/format/brat"
)

func Example() {
	doc := &casebook.Document{ID: "n1", Text: "Má horečku."}
	if _, err := brat.Parse(doc, "T1\tSymptom 3 10\thorečku\n"); err != nil {
		log.Fatal(err)
	}
	for _, span := range doc.Spans {
		fmt.Println(span.Label, doc.Text[span.Start:span.End])
	}
	// Output: Symptom horečku
}
