package deid_test

import (
	"fmt"
	"log"
	"strings"

	"casebook/deid"
	"casebook/format"
)

func Example() {
	d, err := deid.New(deid.Options{Key: deid.NewKey()}) // keep the key to get the same pseudonyms again
	if err != nil {
		log.Fatal(err)
	}
	notes := format.ReadDocuments([]string{"-"}, format.ReadOptions{Stdin: strings.NewReader(
		`{"id": "n1", "lang": "en", "text": "Mrs Ada Whitlock was seen on 4 March 2024 for a cough."}`)})
	for doc, err := range d.Run(notes) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(doc.Text)
	}
	// Output: Mrs [NAME] was seen on [DATE] for a cough.
}
