package text_test

import (
	"fmt"

	"casebook/text"
)

func Example() {
	const note = "Horečka 39 °C"
	offsets := text.NewOffsets(note, text.CodePoints)
	for _, token := range text.Tokenize(nil, note)[:2] {
		fmt.Printf("%s ends at byte %d, code point %d\n", text.Fold(token.In(note)), token.End, offsets.FromBytes(int(token.End)))
	}
	// Output:
	// horecka ends at byte 8, code point 7
	// 39 ends at byte 11, code point 10
}
