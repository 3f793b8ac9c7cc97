package conll_test

import (
	"fmt"
	"log"
	"strings"

	"casebook/format/conll"
)

func Example() {
	for doc, err := range conll.Read("ward", strings.NewReader("No O\nchest B-Symptom\npain I-Symptom\n")) {
		if err != nil {
			log.Fatal(err)
		}
		for _, span := range doc.Spans {
			fmt.Println(span.Label, doc.Text[span.Start:span.End])
		}
	}
	// Output: Symptom chest pain
}
