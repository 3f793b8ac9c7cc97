package transformer_test

import (
	"context"
	"fmt"
	"log"

	"casebook/encoder"
	"casebook/encoder/hub"
	"casebook/ner/transformer"
)

func Example() {
	// Train and Tagger.Propose read a note in such windows. Package ner wraps both, as ner.Transformer.
	model, err := encoder.Open(context.Background(), "../../encoder/testdata/bert", hub.FromEnvironment())
	if err != nil {
		log.Fatal(err)
	}
	for _, window := range transformer.Windows(model, "No fever today") {
		fmt.Println(len(window.Words), "words")
	}
	// Output: 3 words
}
