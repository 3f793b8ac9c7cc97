package lang

import (
	"maps"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"casebook/text"
)

const (
	// sampleBytes is how much of a note detection reads.
	sampleBytes = 1500
	// A language is recognised when it has sureVotes and leads the next by sureLead.
	sureVotes, sureLead = 3, 2
)

// detector counts the common words and the special letters of each language.
// It also knows some languages that have no pack, so as not to take Slovak for Czech.
type detector struct {
	words   map[string][]string
	letters map[rune][]string
}

func (s *Set) newDetector() *detector {
	d := &detector{words: map[string][]string{}, letters: map[rune][]string{}}
	for folder := range s.folders {
		files, lists := map[string]string{}, map[string][]Entry{}
		_ = s.readFiles(folder, "detect*.txt", files) // Load has reported unreadable files
		for name, content := range files {
			_ = parseLists(name, content, lists)
		}
		for list, entries := range lists {
			kind, code, foreign := strings.Cut(strings.TrimPrefix(list, "detect."), ".")
			if !foreign {
				code = folder
			} else if s.folders[code] != nil {
				continue // the user's pack speaks for itself
			}
			d.learn(kind, code, entries)
		}
	}
	return d
}

func (d *detector) learn(kind, code string, entries []Entry) {
	seen := map[string]bool{}
	for _, entry := range entries {
		for field := range strings.FieldsSeq(entry.Phrase) {
			word := text.Fold(field)
			if kind == "letters" {
				letter := []rune(field)[0]
				d.letters[letter] = append(d.letters[letter], code)
			} else if !seen[word] {
				seen[word] = true
				d.words[word] = append(d.words[word], code)
			}
		}
	}
}

// votes are the signs of each language in a text.
type votes struct {
	byCode map[string]int
	words  int
}

func (d *detector) count(s string) votes {
	s = norm.NFC.String(s[:min(len(s), sampleBytes)])
	v := votes{byCode: map[string]int{}}
	seen := map[string]bool{}
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return !unicode.IsLetter(r) }) {
		v.words++
		word = strings.ToLower(word)
		if seen[word] {
			continue // one repeated abbreviation must not outvote a note
		}
		seen[word] = true
		for _, code := range d.words[text.Fold(word)] {
			v.byCode[code] += weightOf(word)
		}
		for _, r := range word {
			if r > unicode.MaxASCII {
				for _, code := range d.letters[r] {
					v.byCode[code]++
				}
			}
		}
	}
	return v
}

// weightOf counts a long word double, since it is seldom another language's by chance.
func weightOf(word string) int {
	const long = 5
	if utf8.RuneCountInString(word) >= long {
		return 2
	}
	return 1
}

// leader returns the language with the most votes and its lead over the next.
func (v votes) leader() (code string, lead int) {
	best, second := 0, 0
	for candidate, n := range v.byCode {
		if n > best {
			code, best, second = candidate, n, best
		} else {
			second = max(second, n)
		}
	}
	if best == second {
		return "", 0
	}
	return code, best - second
}

// sure returns the language that the votes show beyond doubt, if any.
func (v votes) sure() string {
	const wordsPerVote = 16 // fewer votes are chance words of some other language
	code, lead := v.leader()
	if v.byCode[code] < max(sureVotes, v.words/wordsPerVote) || lead < sureLead {
		return ""
	}
	return code
}

func (v *votes) add(other votes) {
	if v.byCode == nil {
		v.byCode = maps.Clone(other.byCode)
	} else {
		for code, n := range other.byCode {
			v.byCode[code] += n
		}
	}
	v.words += other.words
}

// Detect returns the code of a text's language, or "" if it is not sure. The
// language may be one that has no pack.
func (s *Set) Detect(text string) string { return s.detector().count(text).sure() }

// Likeliest returns the language that a text has most signs of, however few, or "" on a tie.
// It suits a form's labels, which have too few small words for [Set.Detect].
func (s *Set) Likeliest(text string) string {
	code, _ := s.detector().count(text).leader()
	return code
}
