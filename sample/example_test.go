package sample_test

import (
	"fmt"
	"log"

	"casebook/format"
	"casebook/sample"
)

func Example() {
	sampler, err := sample.New(sample.Options{Words: 200, Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	for doc, err := range format.ReadDocuments([]string{"../examples/corpus"}, format.ReadOptions{}) {
		if err != nil {
			log.Fatal(err)
		}
		sampler.Add(doc)
	}
	docs, _, err := sampler.Draw()
	if err != nil {
		log.Fatal(err)
	}
	plan, err := sample.Assign(docs, sample.AssignOptions{Annotators: []string{"ana", "ben", "cyril"}, Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	for _, load := range plan.Loads {
		fmt.Printf("%s gets %d of %d notes\n", load.Annotator, load.Notes, len(docs))
	}
	// Output:
	// ana gets 4 of 6 notes
	// ben gets 4 of 6 notes
	// cyril gets 4 of 6 notes
}
