package stats_test

import (
	"fmt"

	"casebook"
	"casebook/stats"
)

func Example() {
	counts := stats.Of(&casebook.Document{ID: "n1", Text: "No fever. Mild chest pain.", Spans: []casebook.Span{{Label: "Symptom", Start: 15, End: 25}}})
	fmt.Println(counts.Sentences, "sentences,", counts.Words, "words,", counts.Labels)
	// Output: 2 sentences, 5 words, map[Symptom:1]
}
