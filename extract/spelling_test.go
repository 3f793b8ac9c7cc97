package extract

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"casebook/internal/flat"
)

func TestCorrectionFindsWhatASearchOfEveryWordWould(t *testing.T) {
	corrected := 0
	rapid.Check(t, func(t *rapid.T) {
		known := rapid.SliceOfNDistinct(rapid.StringMatching(`[aet]{7,13}`), 1, 20, rapid.ID).Draw(t, "known")
		s := spellings{words: &flat.Strings{}}
		for _, word := range known {
			s.add(s.words.Add(word))
		}
		s.sort()
		for word, i := known[0], 0; i < len(word)-1; i++ {
			before, after := word[:i], word[i+1:]
			for _, typed := range []string{before + after, before + "e" + after, before + "a" + word[i:], before + after[:1] + word[i:i+1] + after[1:]} {
				near := slices.DeleteFunc(slices.Clone(known), func(k string) bool {
					return len(typed) < shortestCorrected || k[:2] != typed[:2] || max(len(k)-len(typed), len(typed)-len(k)) > 1 || !isSlip(typed, k)
				})
				want := ""
				if len(near) == 1 {
					want, corrected = near[0], corrected+1
				}
				if got := s.correct(typed); got != want {
					t.Fatalf("%s became %q, want %q", typed, got, want)
				}
			}
		}
	})
	if corrected == 0 {
		t.Error("no slip was tried")
	}
}
