package text

import (
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"
)

// awkward draws text from the pieces on which offsets go wrong.
var awkward = rapid.Map(rapid.SliceOf(rapid.SampledFrom([]string{
	"Hb", " ", "9,1", ".", "\r\n", "\n", "\r", "\t", "ž", "z\u030c", "É", "E\u0301", "😀", "👩\u200d⚕\ufe0f", "\ufeff", "\u00a0", "µ", "ß", "肺", "≥",
})), func(pieces []string) string { return strings.Join(pieces, "") })

func TestOffsetsAgreeWithCounting(t *testing.T) {
	lengths := map[Unit]func(string) int{
		CodePoints: utf8.RuneCountInString,
		UTF16:      func(s string) int { return len(utf16.Encode([]rune(s))) },
	}
	rapid.Check(t, func(t *rapid.T) {
		s := awkward.Draw(t, "text")
		for unit, length := range lengths {
			offsets, boundaries := NewOffsets(s, unit), map[int]int{}
			for i := range s + "." {
				if boundaries[length(s[:i])] = i; offsets.FromBytes(i) != length(s[:i]) {
					t.Fatalf("unit %d: byte %d is %d, want %d", unit, i, offsets.FromBytes(i), length(s[:i]))
				}
			}
			for offset := -1; offset <= length(s)+1; offset++ {
				want, valid := boundaries[offset]
				if got, ok := offsets.ToBytes(offset); ok != valid || ok && got != want {
					t.Fatalf("unit %d: %d is byte %d (%t), want %d (%t)", unit, offset, got, ok, want, valid)
				}
			}
			if offsets.Len() != length(s) {
				t.Fatalf("unit %d: length %d, want %d", unit, offsets.Len(), length(s))
			}
		}
	})
}

func words(s string) []string {
	var words []string
	for _, token := range Tokenize(nil, s) {
		words = append(words, token.In(s))
	}
	return words
}

func TestTokenize(t *testing.T) {
	for s, want := range map[string]string{
		"BP150/110, T 37,5°C.":        "BP|150|/|110|,|T|37,5|°|C|.",
		"horec\u030cka 1'200 mg.\r\n": "horec\u030cka|1'200|mg|.",
		"\ufeff":                      "",
	} {
		if got := strings.Join(words(s), "|"); got != want {
			t.Errorf("%q gives %q, want %q", s, got, want)
		}
	}
}

func TestGapsAreTheSameForEveryLineEnding(t *testing.T) {
	for _, ending := range []string{"\n", "\r\n", "\r"} {
		var gaps []Gap
		for _, token := range Tokenize(nil, strings.ReplaceAll("a, b \nc\n \nd", "\n", ending)) {
			gaps = append(gaps, token.Gap)
		}
		if want := []Gap{Paragraph, NoGap, Space, Line, Paragraph}; !slices.Equal(gaps, want) {
			t.Errorf("%q gives %v, want %v", ending, gaps, want)
		}
	}
}

func TestTokensCoverAllButSpace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := awkward.Draw(t, "text")
		want := strings.Join(strings.FieldsFunc(s, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' }), "")
		if got := strings.Join(words(s), ""); got != want {
			t.Fatalf("the tokens spell %q, want %q", got, want)
		}
		if got, want := CountWords(s), len(strings.Fields(s)); got != want {
			t.Fatalf("%d words, want %d", got, want)
		}
	})
}

func TestFold(t *testing.T) {
	for s, want := range map[string]string{"Horečka": "horecka", "STRAẞE": "strasse", "µg": "ug", "ﬁèvre": "fievre", "m²": "m2", "l’œdème": "l'oedeme"} {
		if got := Fold(s); got != want {
			t.Errorf("%q folds to %q, want %q", s, got, want)
		}
	}
}

func TestCompositionDoesNotChangeFoldedTokens(t *testing.T) {
	folded := func(s string) string { return Fold(strings.Join(words(s), "|")) }
	rapid.Check(t, func(t *rapid.T) {
		s := awkward.Draw(t, "text")
		if composed, decomposed := folded(norm.NFC.String(s)), folded(norm.NFD.String(s)); composed != decomposed {
			t.Fatalf("%q differs from %q", composed, decomposed)
		}
	})
}
