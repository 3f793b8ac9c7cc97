package formgen_test

import (
	"fmt"
	"log"

	"casebook/format"
	"casebook/formgen"
)

func Example() {
	dataset, err := formgen.Build(format.ReadDocuments([]string{"../examples/corpus"}, format.ReadOptions{}), formgen.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, group := range dataset.Groups {
		fmt.Printf("%s: %d notes\n", group.Form.Title, len(group.Notes))
	}
	// Output:
	// pneumonia: 8 notes
	// myocardial infarction: 8 notes
	// acute pancreatitis: 8 notes
}
