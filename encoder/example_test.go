package encoder_test

import (
	"context"
	"fmt"
	"log"

	"casebook/encoder"
	"casebook/encoder/hub"
)

func Example() {
	// A name on the hub works too. This tiny model has random weights.
	embedder, err := encoder.OpenEmbedder(context.Background(), "testdata/bert", hub.FromEnvironment())
	if err != nil {
		log.Fatal(err)
	}
	names := []string{"chest pain", "fever"}
	matches, err := embedder.Nearest([]string{"fever"}, names, 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(names[matches[0][0].Index])
	// Output: fever
}
