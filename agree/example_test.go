package agree_test

import (
	"fmt"
	"log"

	"casebook"
	"casebook/agree"
)

func Example() {
	mark := func(by string, start, end int) casebook.Span {
		return casebook.Span{Label: "Symptom", Start: start, End: end, Provenance: casebook.Provenance{By: by}}
	}
	panels, err := agree.Panels([]*casebook.Document{{ID: "n1", Text: "fever and cough", Annotators: []string{"ana", "ben"},
		Spans: []casebook.Span{mark("ana", 0, 5), mark("ben", 0, 5), mark("ben", 10, 15)}}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("exact F1", agree.Measure(panels).ExactF1.Mean)
	merged, err := agree.Merge(panels, agree.Options{Method: agree.Unanimous})
	if err != nil {
		log.Fatal(err)
	}
	for _, span := range merged.Docs[0].Spans {
		fmt.Println(span.Label, merged.Docs[0].Text[span.Start:span.End])
	}
	// Output:
	// exact F1 0.667
	// Symptom fever
}
