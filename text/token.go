// Package text splits text into tokens, folds words for matching, and converts
// between the units in which offsets are counted. It never alters a text.
package text

import (
	"unicode"
	"unicode/utf8"
)

// Kind is the class of a token's characters.
type Kind uint8

// The kinds of token.
const (
	Word   Kind = iota // letters with their combining marks
	Number             // digits, with any inner point, comma or apostrophe
	Symbol             // one other character
)

// Gap is the white space before a token.
type Gap uint8

// The gaps, from narrowest to widest.
const (
	NoGap Gap = iota
	Space
	Line      // one line break
	Paragraph // an empty line, or the start of the text
)

// Token is a range of a text in bytes, end exclusive.
type Token struct {
	Start, End int32
	Kind       Kind
	Gap        Gap
}

// In returns the token's characters in the text that it came from.
func (t Token) In(s string) string { return s[t.Start:t.End] }

// Tokenize appends the tokens of s to tokens. Letters and digits are always
// split, because terse notes run them together ("BP150/110", "15mm").
func Tokenize(tokens []Token, s string) []Token {
	gap := Paragraph
	for i := 0; i < len(s); {
		r, size := runeAt(s, i)
		end, kind := i+size, Symbol
		switch {
		case isLetter(r):
			end, kind = wordEnd(s, end), Word
		case isDigit(r):
			end, kind = numberEnd(s, end), Number
		case r == '\n' || r == '\u2028' || r == '\r' && (end == len(s) || s[end] != '\n'):
			gap, i = min(max(gap, Space)+1, Paragraph), end
			continue
		case r <= ' ' || unicode.IsSpace(r) || r == '\uFEFF' || r == '\u200B':
			gap, i = max(gap, Space), end
			continue
		default:
			end = marksEnd(s, end)
		}
		tokens = append(tokens, Token{Start: int32(i), End: int32(end), Kind: kind, Gap: gap})
		gap, i = NoGap, end
	}
	return tokens
}

// CountWords counts the runs of characters between white space.
func CountWords(s string) int {
	words, inside := 0, false
	for _, r := range s {
		space := unicode.IsSpace(r)
		if !space && !inside {
			words++
		}
		inside = !space
	}
	return words
}

func runeAt(s string, i int) (rune, int) {
	if s[i] < utf8.RuneSelf {
		return rune(s[i]), 1
	}
	return utf8.DecodeRuneInString(s[i:])
}

func isLetter(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r|0x20 && r|0x20 <= 'z'
	}
	// Unicode calls the ordinal indicator a letter, but notes use it as a degree sign.
	return r != 'º' && unicode.IsLetter(r)
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isMark(r rune) bool { return r == '\u00AD' || r >= 0x300 && unicode.IsMark(r) }

func wordEnd(s string, i int) int {
	for i < len(s) {
		r, size := runeAt(s, i)
		if !isLetter(r) && !isMark(r) {
			break
		}
		i += size
	}
	return i
}

func marksEnd(s string, i int) int {
	for i < len(s) {
		r, size := runeAt(s, i)
		if !isMark(r) {
			break
		}
		i += size
	}
	return i
}

func numberEnd(s string, i int) int {
	for i < len(s) {
		c := s[i]
		inner := (c == '.' || c == ',' || c == '\'') && i+1 < len(s) && isDigit(rune(s[i+1]))
		if !isDigit(rune(c)) && !inner {
			break
		}
		i++
	}
	return i
}
