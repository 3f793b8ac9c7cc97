package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// lookalikes are characters that mean the same in a note but that Unicode does not decompose.
var lookalikes = map[rune]string{
	'ß': "ss", 'æ': "ae", 'œ': "oe", 'ø': "o", 'ł': "l", 'đ': "d", 'ı': "i",
	'’': "'", '‘': "'", '´': "'", '`': "'", '“': `"`, '”': `"`, '„': `"`,
	'‐': "-", '‑': "-", '‒': "-", '–': "-", '—': "-", '−': "-",
	'µ': "u", 'μ': "u", '×': "x", 'º': "°", '˚': "°", '⁄': "/", '\u00AD': "",
}

// Fold returns the form of s used for matching: lower case, without accents,
// and the same for every Unicode spelling. Its length may differ from that of
// s, so fold token by token where offsets matter.
func Fold(s string) string {
	if isASCII(s) {
		return strings.ToLower(s)
	}
	folded := make([]byte, 0, len(s))
	for i, r := range s {
		if plain, ok := lookalikes[unicode.ToLower(r)]; ok {
			folded = append(folded, plain...)
			continue
		}
		parts := norm.NFKD.PropertiesString(s[i:]).Decomposition()
		if parts == nil {
			folded = appendBase(folded, r)
		}
		for _, part := range string(parts) {
			folded = appendBase(folded, part)
		}
	}
	return string(folded)
}

func appendBase(folded []byte, r rune) []byte {
	if isMark(r) {
		return folded
	}
	return utf8.AppendRune(folded, unicode.ToLower(r))
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
