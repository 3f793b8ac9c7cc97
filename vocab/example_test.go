package vocab_test

import (
	"fmt"
	"log"

	"casebook/vocab"
)

func Example() {
	vocabulary, err := vocab.Load(vocab.LoadOptions{Tables: map[string]string{
		"local.tsv": "id\tkind\tparents\ten\nMY:1\tdrug\tanticoagulant\tzorbaxaban\n",
	}})
	if err != nil {
		log.Fatal(err)
	}
	drug := vocabulary.Concept("MY:1")
	fmt.Println(drug.Name, drug.IsA(vocabulary.Concept("anticoagulant")))
	// Output: zorbaxaban true
}
