package linear_test

import (
	"context"
	"fmt"
	"log"

	"casebook"
	"casebook/format"
	"casebook/ner/linear"
)

func Example() {
	// Package ner adds folds, a threshold and a model file to this.
	lesson := linear.Lesson{Labels: []string{"Drug"}, Seed: 1}
	for doc, err := range format.ReadDocuments([]string{"../../examples/corpus/train.jsonl"}, format.ReadOptions{}) {
		if err != nil {
			log.Fatal(err)
		}
		lesson.Examples = append(lesson.Examples, linear.Example{Doc: doc, Folds: []int{len(lesson.Examples) % 3}})
	}
	trained, err := linear.Train(context.Background(), lesson, linear.Options{})
	if err != nil {
		log.Fatal(err)
	}
	note := &casebook.Document{ID: "n1", Lang: "en", Text: "She received amoxicillin."}
	spans, err := trained.Tagger.Propose(note)
	if err != nil {
		log.Fatal(err)
	}
	for _, span := range spans {
		if span.Confidence > 0.5 {
			fmt.Println(span.Label, note.Text[span.Start:span.End])
		}
	}
	// Output: Drug amoxicillin
}
