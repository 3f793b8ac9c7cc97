package source_test

import (
	"fmt"
	"log"
	"strings"

	"casebook/format/source"
)

func Example() {
	file, err := source.Open(source.Stdin, source.Options{Encoding: "windows-1250", Stdin: strings.NewReader("hore\xe8ka")})
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	fmt.Println(file.Text())
	// Output: horečka <nil>
}
