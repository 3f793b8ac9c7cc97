package linear

import (
	"slices"
	"strings"
	"unicode/utf8"

	"casebook/text"
	"casebook/vocab"
)

// lexicon is what is known of words apart from the annotated notes.
type lexicon struct {
	classes map[uint64]wordClasses
	// hints gives, for the starts and ends of the words in a vocabulary's terms,
	// the kinds of concept that they suggest. Medical words are alike across
	// languages, so hints also serve one that the vocabulary lacks.
	hints map[uint64]uint8
}

// trait is a feature of a word that tokens up to reach away also see.
type trait struct {
	value uint64
	reach int
}

func (l *lexicon) traits(folded string, kind text.Kind) []trait {
	if kind != text.Word {
		return nil
	}
	var traits []trait
	if classes, ok := l.classes[hashOf(folded)]; ok {
		for level, class := range classes {
			traits = append(traits, trait{join(uint64(level), uint64(class)), 1})
		}
	}
	if len(l.hints) == 0 {
		return traits
	}
	for view, key := range views(folded) {
		if key == 0 {
			continue
		}
		for use := range uses {
			traits = append(traits, trait{join(join(uint64(len(levels)+view), use), uint64(l.hints[join(key, use)|1])), hintReach[view]})
		}
	}
	return traits
}

// hintReach says, for each of a word's views, how far away its hint is seen.
var hintReach = [...]int{1, 1, 0, 0}

// The uses of a word in terms that hints are kept for.
const (
	anywhere uint64 = iota
	alone
	uses
)

// soundAlike evens out the ways in which languages spell Greek and Latin roots.
var soundAlike = strings.NewReplacer(
	"ph", "f", "ae", "e", "oe", "e", "qu", "c", "h", "", "y", "i", "j", "i", "k", "c", "z", "s", "w", "v", "x", "s", "ti", "si", "ci", "si")

// views returns the keys of a word's root, start, short start and end; zero if it is too short to have one.
func views(folded string) (keys [4]uint64) {
	if utf8.RuneCountInString(folded) < 4 {
		keys[0] = hashOf(folded)
		return keys
	}
	letters := slices.Compact([]rune(soundAlike.Replace(folded)))
	for len(letters) > 3 && strings.ContainsRune("aeious", letters[len(letters)-1]) {
		letters = letters[:len(letters)-1]
	}
	keys[0] = hashRunes(letters)
	keys[1] = join(1, hashRunes(letters[:min(len(letters), 6)]))
	if len(letters) > 4 {
		keys[2] = join(2, hashRunes(letters[:4]))
		keys[3] = join(3, hashRunes(letters[len(letters)-4:]))
	}
	return keys
}

// hintsOf gives each view of each word its commonest kind of concept, and whether that kind prevails.
func hintsOf(v *vocab.Vocabulary, languages []string) map[uint64]uint8 {
	const kinds = 16 // with room for any that package vocab adds
	type tally [kinds]int32
	byWord := map[string]*[uses]tally{}
	var tokens []text.Token
	for _, language := range languages {
		for term := range v.Terms(language) {
			tokens = text.Tokenize(tokens[:0], term.Text)
			for _, token := range tokens {
				if token.Kind != text.Word {
					continue
				}
				t := byWord[token.In(term.Text)]
				if t == nil {
					t = new([uses]tally)
					byWord[token.In(term.Text)] = t
				}
				if t[anywhere][term.Kind()%kinds]++; len(tokens) == 1 {
					t[alone][term.Kind()%kinds]++
				}
			}
		}
	}
	numbers, tallies := newIndex(4*len(byWord)), []tally{}
	for spelling, counts := range byWord {
		for _, key := range views(text.Fold(spelling)) {
			for use, t := range counts {
				if key == 0 || t == (tally{}) {
					continue
				}
				n := numbers.intern(join(key, uint64(use)), int32(len(tallies)))
				if int(n) == len(tallies) {
					tallies = append(tallies, tally{})
				}
				for kind, count := range t {
					tallies[n][kind] += count
				}
			}
		}
	}
	hints := make(map[uint64]uint8, len(tallies))
	for _, e := range numbers.entries {
		if e.key == 0 {
			continue
		}
		t, total := tallies[e.value], int32(0)
		for _, count := range t {
			total += count
		}
		kind := vocab.Kind(slices.Index(t[:], slices.Max(t[:])))
		share := t[kind]
		if kind.IsCondition() {
			share = t[vocab.Finding] + t[vocab.Disease]
		}
		hints[e.key] = 1 + 2*uint8(kind) + uint8(indicator(5*share >= 4*total))
	}
	return hints
}
