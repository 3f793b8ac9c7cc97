package lang_test

import (
	"fmt"
	"log"
	"slices"

	"casebook/lang"
)

func Example() {
	packs := lang.BuiltIn()
	code := packs.Detect("Il paziente nega febbre e dolore, ma riferisce tosse da una settimana.")
	pack, err := packs.Pack(code)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(code, slices.Contains(pack.List("negation.list"), "nega"))
	// Output: it true
}
