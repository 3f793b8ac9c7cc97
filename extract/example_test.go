package extract_test

import (
	"fmt"
	"log"

	"casebook"
	"casebook/extract"
)

func Example() {
	analysis, err := extract.New(extract.Options{}).Analyze(&casebook.Document{ID: "n1", Lang: "it", Text: "Nega febbre. Riferisce tosse."})
	if err != nil {
		log.Fatal(err)
	}
	for _, mention := range analysis.Mentions {
		fmt.Printf("%s is %s, negated: %t\n", analysis.Text(mention.Range), mention.Concept.ID, mention.Negated)
	}
	// Output:
	// febbre is fever, negated: true
	// tosse is cough, negated: false
}
