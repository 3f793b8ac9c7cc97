package ner_test

import (
	"context"
	"fmt"
	"log"

	"casebook"
	"casebook/format"
	"casebook/ner"
)

func Example() {
	var docs []*casebook.Document
	for doc, err := range format.ReadDocuments([]string{"../examples/corpus/train.jsonl"}, format.ReadOptions{}) {
		if err != nil {
			log.Fatal(err)
		}
		docs = append(docs, doc)
	}
	model, err := ner.Train(context.Background(), docs, ner.Options{Labels: []string{"Drug", "Symptom"}, Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	note := &casebook.Document{ID: "n1", Lang: "en", Text: "She had fever and received amoxicillin."}
	spans, err := model.Tag(note)
	if err != nil {
		log.Fatal(err)
	}
	for _, span := range spans {
		fmt.Println(span.Label, note.Text[span.Start:span.End])
	}
	// Output:
	// Symptom fever
	// Drug amoxicillin
}
