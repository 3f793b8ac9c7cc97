package tokenizer

import (
	"cmp"
	"regexp"
	"slices"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// normalizer may overwrite its argument.
type normalizer func([]char) []char

var forms = map[string]norm.Form{"NFC": norm.NFC, "NFD": norm.NFD, "NFKC": norm.NFKC, "NFKD": norm.NFKD}

func newNormalizer(s step) (normalizer, error) {
	if form, found := forms[s.Type]; found {
		return unicodeForm(form), nil
	}
	switch s.Type {
	case "", "Sequence":
		steps := make([]normalizer, len(s.Normalizers))
		for i, inner := range s.Normalizers {
			var err error
			if steps[i], err = newNormalizer(inner); err != nil {
				return nil, err
			}
		}
		return chain(steps), nil
	case "BertNormalizer":
		return bertNormalizer(s), nil
	case "Lowercase":
		return lowercase, nil
	case "StripAccents":
		return without(unicode.M), nil
	case "Precompiled":
		return newCharsMap(s.CharsMap)
	case "Strip":
		return strip(s.StripLeft, s.StripRight), nil
	case "Replace":
		pattern, err := regexp.Compile(cmp.Or(s.Pattern.Regex, regexp.QuoteMeta(s.Pattern.String)))
		return replacer(pattern, s.Content), err
	}
	return nil, unsupported("normaliser", s.Type)
}

func chain(steps []normalizer) normalizer {
	return func(chars []char) []char {
		for _, step := range steps {
			chars = step(chars)
		}
		return chars
	}
}

func bertNormalizer(s step) normalizer {
	var steps []normalizer
	if s.CleanText {
		steps = append(steps, clean)
	}
	if s.Chinese {
		steps = append(steps, spaceIdeographs)
	}
	if *cmp.Or(s.StripAccents, &s.Lowercase) {
		steps = append(steps, unicodeForm(norm.NFD), without(unicode.Mn))
	}
	if s.Lowercase {
		steps = append(steps, lowercase)
	}
	return chain(steps)
}

func clean(chars []char) []char {
	kept := chars[:0]
	for _, c := range chars {
		switch {
		case c.r >= ' ' && c.r <= '~':
		case c.r == '\t' || c.r == '\n' || c.r == '\r':
			c.r = ' '
		case c.r == utf8.RuneError || unicode.In(c.r, unicode.Cc, unicode.Cf, unicode.Co):
			continue
		case unicode.IsSpace(c.r):
			c.r = ' '
		}
		kept = append(kept, c)
	}
	return kept
}

// ideographs are the blocks that BERT takes for Chinese.
var ideographs = &unicode.RangeTable{
	R16: []unicode.Range16{{Lo: 0x3400, Hi: 0x4dbf, Stride: 1}, {Lo: 0x4e00, Hi: 0x9fff, Stride: 1}, {Lo: 0xf900, Hi: 0xfaff, Stride: 1}},
	R32: []unicode.Range32{
		{Lo: 0x20000, Hi: 0x2a6df, Stride: 1}, {Lo: 0x2a700, Hi: 0x2b81f, Stride: 1},
		{Lo: 0x2b920, Hi: 0x2ceaf, Stride: 1}, {Lo: 0x2f800, Hi: 0x2fa1f, Stride: 1},
	},
}

func spaceIdeographs(chars []char) []char {
	spaced := make([]char, 0, len(chars))
	for i, c := range chars {
		if c.r > unicode.MaxLatin1 && unicode.Is(ideographs, c.r) {
			spaced = replace(spaced, chars[i:i+1], " "+string(c.r)+" ")
		} else {
			spaced = append(spaced, c)
		}
	}
	return spaced
}

func lowercase(chars []char) []char {
	lower := make([]char, 0, len(chars))
	for _, c := range chars {
		if lower = append(lower, char{unicode.ToLower(c.r), c.start, c.end}); c.r == 'İ' {
			lower = append(lower, char{'\u0307', c.start, c.end}) // the only letter whose lower case is two characters
		}
	}
	return lower
}

func without(class *unicode.RangeTable) normalizer {
	return func(chars []char) []char {
		return slices.DeleteFunc(chars, func(c char) bool { return unicode.Is(class, c.r) })
	}
}

func strip(left, right bool) normalizer {
	return func(chars []char) []char {
		for left && len(chars) > 0 && unicode.IsSpace(chars[0].r) {
			chars = chars[1:]
		}
		for right && len(chars) > 0 && unicode.IsSpace(chars[len(chars)-1].r) {
			chars = chars[:len(chars)-1]
		}
		return chars
	}
}

// replace appends a text in place of old characters. They pair off in order, and the last old one takes any that are left.
func replace(chars, old []char, text string) []char {
	for _, r := range text {
		if chars = append(chars, char{r, old[0].start, old[0].end}); len(old) > 1 {
			old = old[1:]
		}
	}
	return chars
}

func unicodeForm(form norm.Form) normalizer {
	return func(chars []char) []char {
		text, starts := spell(nil, nil, chars)
		normal := make([]char, 0, len(chars))
		for i := 0; i < len(chars); {
			end := starts[i+1]
			if form == norm.NFC || form == norm.NFKC {
				end = starts[i] + form.NextBoundary(text[starts[i]:], true)
			}
			next := i + 1
			for starts[next] < end {
				next++
			}
			normal, i = replace(normal, chars[i:next], form.String(string(text[starts[i]:starts[next]]))), next
		}
		return normal
	}
}

func replacer(pattern *regexp.Regexp, content string) normalizer {
	return func(chars []char) []char {
		text, starts := spell(nil, nil, chars)
		replaced, done := make([]char, 0, len(chars)), 0
		for _, match := range pattern.FindAllIndex(text, -1) {
			from, _ := slices.BinarySearch(starts, match[0])
			if to, _ := slices.BinarySearch(starts, match[1]); to > from {
				replaced, done = replace(append(replaced, chars[done:from]...), chars[to-1:to], content), to
			}
		}
		return append(replaced, chars[done:]...)
	}
}
