package sample

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// textType places a note between narrative and tabular by how many of its words
// hold digits and how long its statements are. It needs no knowledge of the language.
func textType(s string) string {
	words, numeric, statements := 0, 0, 0
	for line := range strings.Lines(s) {
		atBreak := true
		for word := range strings.FieldsSeq(line) {
			// A line that starts in lower case was only wrapped.
			if first, _ := utf8.DecodeRuneInString(word); atBreak && !unicode.IsLower(first) {
				statements++
			}
			if strings.ContainsAny(word, "0123456789") {
				numeric++
			}
			last := word[len(word)-1]
			words, atBreak = words+1, last == '.' || last == ':' || last == '?' || last == '!'
		}
	}
	digits, length := float64(numeric)/float64(words), float64(words)/float64(max(statements, 1))
	switch {
	case digits >= 0.35, digits >= 0.2 && length < 7:
		return "tabular"
	case digits < 0.15 && length >= 7:
		return "narrative"
	}
	return "mixed"
}

func lengthClass(words int) string {
	switch {
	case words < 100:
		return "short"
	case words < 400:
		return "medium"
	}
	return "long"
}
