package augment_test

import (
	"fmt"
	"log"

	"casebook"
	"casebook/augment"
)

func Example() {
	docs := []*casebook.Document{
		{ID: "a", Lang: "en", Text: "She takes warfarin.", Spans: []casebook.Span{{Label: "Drug", Start: 10, End: 18}}},
		{ID: "b", Lang: "en", Text: "We stopped aspirin.", Spans: []casebook.Span{{Label: "Drug", Start: 11, End: 18}}},
	}
	copies, err := augment.Synthesize(docs, augment.SynthOptions{Copies: 1, Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	for _, doc := range copies {
		fmt.Println(doc.Text)
	}
	// Output:
	// She takes aspirin.
	// We stopped warfarin.
}
