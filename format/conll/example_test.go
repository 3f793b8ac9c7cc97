package conll_test

import (
	"fmt"
	"log"

	"casebook/format/conll"
)

func Example() {
	docs, err := conll.Parse("ward", "No O\nchest B-Symptom\npain I-Symptom\n")
	if err != nil {
		log.Fatal(err)
	}
	for _, span := range docs[0].Spans {
		fmt.Println(span.Label, docs[0].Text[span.Start:span.End])
	}
	// Output: Symptom chest pain
}
