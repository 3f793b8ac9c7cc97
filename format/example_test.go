package format_test

import (
	"fmt"
	"log"
	"strings"

	"casebook/format"
)

func Example() {
	table := "note_id;mrn;text\nn1;007;No fever.\n"
	for doc, err := range format.ReadDocuments([]string{"-"}, format.ReadOptions{From: "csv", Stdin: strings.NewReader(table)}) {
		if err != nil {
			log.Fatal(err)
		}
		line, err := format.MarshalDocument(doc)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s\n", line)
	}
	// Output: {"id":"n1","text":"No fever.","meta":{"patient":"007"}}
}
