package extract

import (
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"casebook/internal/flat"
)

// shortestCorrected is the length below which one slip too often gives another real word.
const shortestCorrected = 7

// spellings holds the words of the terms, to correct typing slips against.
type spellings struct {
	words *flat.Strings
	// halves has two entries for each word, in order: the key of a half, and then the word's number.
	halves []uint64
}

// halves returns the keys that a word shares with a known one of the given length, if it has the same
// first or second half. A slip spoils only one of them. It never touches the first two letters, so a
// prefix of opposite meaning is never taken for one.
func halves(word string, length int) [2]uint64 {
	middle := (length + 1) / 2
	key := func(half string) uint64 {
		return (xxhash.Sum64String(half) + uint64(length)<<16 + uint64(word[0])<<8 + uint64(word[1])) << 32
	}
	// The letter in the middle is in neither, since it may have changed places with the one before it.
	return [2]uint64{key(word[:middle]), key(word[len(word)-(length-middle-1):])}
}

func (s *spellings) add(number int32) {
	if word := s.words.At(number); len(word) >= shortestCorrected {
		keys := halves(word, len(word))
		s.halves = flat.Append(s.halves, keys[0]|uint64(number), keys[1]|uint64(number))
	}
}

func (s *spellings) sort() { slices.Sort(s.halves) }

// correct returns the one known word that is a slip away from word, or "".
func (s *spellings) correct(word string) (right string) {
	if len(word) < shortestCorrected {
		return ""
	}
	for length := len(word) - 1; length <= len(word)+1; length++ {
		for _, key := range halves(word, length) {
			at, _ := slices.BinarySearch(s.halves, key)
			for ; at < len(s.halves) && s.halves[at]>>32 == key>>32; at++ {
				known := s.words.At(int32(uint32(s.halves[at])))
				if len(known) == length && known[:2] == word[:2] && known != right && isSlip(word, known) {
					if right != "" {
						return ""
					}
					right = known
				}
			}
		}
	}
	return right
}

// isSlip reports whether two words differ by one edit of a kind that seldom
// turns a word into another: the shorter they are, the fewer kinds count.
func isSlip(a, b string) bool {
	const anyVowel, anyConsonant = 8, 10
	if len(a) < len(b) {
		a, b = b, a
	}
	i := 0
	for i < len(b) && a[i] == b[i] {
		i++
	}
	switch {
	case i >= len(a)-1:
		return false // a different ending is inflection or another word
	case len(a) > len(b):
		doubled := a[i] == a[i-1]
		return a[i+1:] == b[i:] && (doubled || len(a) >= anyConsonant || len(a) >= anyVowel && (isVowel(a[i]) || a[i] == 'h'))
	case a[i+1:] == b[i+1:]:
		return len(a) >= anyVowel && isVowel(a[i]) && isVowel(b[i])
	}
	return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
}

func isVowel(c byte) bool { return strings.IndexByte("aeiouy", c) >= 0 }
