package tokenizer

import (
	"slices"
	"unicode"
	"unicode/utf8"
)

// splitter passes on the words of a text that is not empty. None is empty, or may be kept.
type splitter func(chars []char, word func([]char))

// metaspace is how SentencePiece writes a space.
const metaspace = '▁'

func newSplitter(s step) (splitter, error) {
	switch s.Type {
	case "", "Sequence":
		all := splitter(func(chars []char, word func([]char)) { word(chars) })
		for _, inner := range s.PreTokenizers {
			next, err := newSplitter(inner)
			if err != nil {
				return nil, err
			}
			earlier := all
			all = func(chars []char, word func([]char)) { earlier(chars, func(part []char) { next(part, word) }) }
		}
		return all, nil
	case "WhitespaceSplit":
		return atSpaces(func(rune) bool { return false }), nil
	case "BertPreTokenizer":
		return atSpaces(func(r rune) bool { return unicode.IsPunct(r) || r < utf8.RuneSelf && unicode.IsSymbol(r) }), nil
	case "Metaspace":
		if s.Replacement == string(metaspace) {
			return metaspaces(s), nil
		}
	case "ByteLevel":
		if unlessOff(s.UseRegex) {
			return byteLevel(unlessOff(s.AddPrefixSpace)), nil
		}
	}
	return nil, unsupported("pre-tokeniser", s.Type)
}

func atSpaces(standsAlone func(rune) bool) splitter {
	return func(chars []char, word func([]char)) {
		from := 0
		for i, c := range chars {
			if space := unicode.IsSpace(c.r); space || standsAlone(c.r) {
				if from < i {
					word(chars[from:i])
				}
				if from = i + 1; !space {
					word(chars[i:from])
				}
			}
		}
		if from < len(chars) {
			word(chars[from:])
		}
	}
}

func prepend(r rune, chars []char) []char {
	return slices.Concat([]char{{r, chars[0].start, chars[0].end}}, chars)
}

func metaspaces(s step) splitter {
	prefix, split := unlessOff(s.AddPrefixSpace) && s.PrependScheme != "never", unlessOff(s.Split)
	return func(chars []char, word func([]char)) {
		for i := range chars {
			if chars[i].r == ' ' {
				chars[i].r = metaspace
			}
		}
		if prefix && chars[0].r != metaspace && (s.PrependScheme != "first" || chars[0].start == 0) {
			chars = prepend(metaspace, chars)
		}
		from := 0
		for i, c := range chars {
			if split && c.r == metaspace && i > from {
				word(chars[from:i])
				from = i
			}
		}
		word(chars[from:])
	}
}

// byteLetters is how byte-level vocabularies write each byte: as itself if that is visible.
var byteLetters = func() (letters [256]rune) {
	spare := rune(256)
	for b := range rune(256) {
		if letters[b] = b; b == ' ' || !unicode.IsPrint(b) {
			letters[b], spare = spare, spare+1
		}
	}
	return letters
}()

func byteLevel(prefix bool) splitter {
	return func(chars []char, word func([]char)) {
		if prefix && chars[0].r != ' ' {
			chars = prepend(' ', chars)
		}
		var letters []char
		var encoded [utf8.UTFMax]byte
		for len(chars) > 0 {
			n := byteLevelWord(chars)
			for _, c := range chars[:n] {
				for _, b := range utf8.AppendRune(encoded[:0], c.r) {
					letters = append(letters, char{byteLetters[b], c.start, c.end})
				}
			}
			word(letters)
			chars, letters = chars[n:], letters[:0]
		}
	}
}

// byteLevelWord is the length of the first match of GPT-2's pattern, whose lookahead Go's regexp lacks:
//
//	's|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+
func byteLevelWord(chars []char) int {
	if chars[0].r == '\'' && len(chars) > 1 {
		switch next := chars[1].r; {
		case next == 's' || next == 't' || next == 'm' || next == 'd':
			return 2
		case len(chars) > 2 && ((next == 'r' || next == 'v') && chars[2].r == 'e' || next == 'l' && chars[2].r == 'l'):
			return 3
		}
	}
	class := func(i int) int {
		return slices.IndexFunc(classes, func(is func(rune) bool) bool { return is(chars[i].r) })
	}
	n := 0
	if chars[0].r == ' ' && len(chars) > 1 {
		n = 1
	}
	for first := class(n); n < len(chars) && class(n) == first; {
		n++
	}
	if n > 1 && n < len(chars) && unicode.IsSpace(chars[n-1].r) {
		n--
	}
	return n
}

var classes = []func(rune) bool{unicode.IsLetter, unicode.IsSpace, unicode.IsNumber}
