package preannotate_test

import (
	"fmt"
	"log"

	"casebook"
	"casebook/preannotate"
)

func Example() {
	annotator, err := preannotate.New(preannotate.Options{})
	if err != nil {
		log.Fatal(err)
	}
	doc, err := annotator.Annotate(&casebook.Document{ID: "n1", Lang: "en", Text: "Pneumonia, treated with amoxicillin."})
	if err != nil {
		log.Fatal(err)
	}
	for _, span := range doc.Spans {
		fmt.Println(span.Label, doc.Text[span.Start:span.End])
	}
	// Output:
	// DiseaseDisorder Pneumonia
	// Medication_name amoxicillin
}
