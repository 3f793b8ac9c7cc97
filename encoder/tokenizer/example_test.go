package tokenizer_test

import (
	"fmt"
	"log"

	"casebook/encoder/tokenizer"
)

func Example() {
	definition, err := tokenizer.FromWordList([]byte("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\nno\nfe\n##ver\n"), []byte("{}"))
	if err != nil {
		log.Fatal(err)
	}
	t, err := tokenizer.Parse(definition) // or a model's tokenizer.json
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(t.Sequence(t.Encode("no fever")))
	// Output: [2 5 6 7 3]
}
