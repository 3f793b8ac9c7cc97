package extract

import "strings"

// shortestCorrected is the length below which one slip too often gives another real word.
const shortestCorrected = 7

// spellings holds the words of the terms, to correct typing slips against.
type spellings map[spellingKey][]string

// spellingKey narrows the search. A slip never touches the first two letters,
// so a prefix of opposite meaning is never taken for one.
type spellingKey struct {
	first  [2]byte
	length int
}

func (s spellings) add(word string) {
	if len(word) >= shortestCorrected {
		key := spellingKey{[2]byte{word[0], word[1]}, len(word)}
		s[key] = append(s[key], word)
	}
}

// correct returns the one known word that is a slip away from word, or "".
func (s spellings) correct(word string) (right string) {
	if len(word) < shortestCorrected {
		return ""
	}
	for length := len(word) - 1; length <= len(word)+1; length++ {
		for _, known := range s[spellingKey{[2]byte{word[0], word[1]}, length}] {
			if known != right && isSlip(word, known) {
				if right != "" {
					return ""
				}
				right = known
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
