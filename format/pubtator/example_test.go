package pubtator_test

import (
	"fmt"
	"log"
	"strings"

	"casebook/format/pubtator"
	"casebook/format/source"
)

func Example() {
	file, err := source.Open(source.Stdin, source.Options{Stdin: strings.NewReader("1|t|Gout in adults.\n1|a|A review.\n1\t0\t4\tGout\tDisease\tD006073\n")})
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	for doc, err := range pubtator.Read(file) {
		if err != nil {
			log.Fatal(err)
		}
		span := doc.Spans[0]
		fmt.Println(span.Label, doc.Text[span.Start:span.End], span.Concept)
	}
	// Output: Disease Gout D006073
}
