package casebook_test

import (
	"fmt"

	"casebook"
)

func Example() {
	doc := &casebook.Document{ID: "n1", Text: "No fever. Hb 9.1 g/dl.", Spans: []casebook.Span{
		{Label: "SignSymptom", Start: 3, End: 8, Attrs: casebook.Attrs{"polarity": "negative"}},
		{Label: "Drug", Start: 10, End: 12, Provenance: casebook.Provenance{Status: casebook.Rejected}},
	}}
	for _, span := range doc.Entities() {
		fmt.Println(span.Label, doc.Quote(span.Start, span.End).Text, span.Attrs["polarity"])
	}
	// Output: SignSymptom fever negative
}
