package doccano_test

import (
	"fmt"
	"log"

	"casebook/format/doccano"
)

func Example() {
	record := map[string]any{"text": "No fever.", "label": []any{[]any{3.0, 8.0, "Symptom"}}}
	doc, _, err := doccano.Document(record, doccano.Options{ID: "n1"})
	if err != nil {
		log.Fatal(err)
	}
	for _, span := range doc.Spans {
		fmt.Println(span.Label, doc.Text[span.Start:span.End])
	}
	// Output: Symptom fever
}
