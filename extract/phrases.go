package extract

import (
	"maps"
	"slices"
	"strings"

	"casebook/lang"
	"casebook/text"
)

// phrase is one entry of a pack's list, as folded words. A word that ends in
// the wildcard stands for every word that starts like it.
type phrase struct {
	words []string
	cues  cue
	value string
}

const wildcard = "*"

func wordMatches(pattern, folded string) bool {
	if n := len(pattern) - 1; n > 0 && pattern[n] == wildcard[0] {
		return strings.HasPrefix(folded, pattern[:n])
	}
	return pattern == folded
}

func (p *phrase) startsAt(words []*Word, i, limit int) bool {
	if i+len(p.words) > limit {
		return false
	}
	for k := 1; k < len(p.words); k++ {
		if !wordMatches(p.words[k], words[i+k].Fold) {
			return false
		}
	}
	return true
}

// phraseIndex finds phrases by their first word.
type phraseIndex struct {
	byFirst map[string][]*phrase
	// openLengths are the lengths of the first words that end in the wildcard.
	openLengths []int
}

func newPhraseIndex(pack *lang.Pack, lists map[string]cue) *phraseIndex {
	index := &phraseIndex{byFirst: map[string][]*phrase{}}
	var tokens []text.Token
	for _, list := range slices.Sorted(maps.Keys(lists)) {
		for _, entry := range pack.Entries(list) {
			p := &phrase{cues: lists[list], value: entry.Value}
			tokens = lex(tokens[:0], entry.Phrase)
			for i, token := range tokens {
				word := pack.Fold(spelling(token, entry.Phrase))
				if word == wildcard && i > 0 && token.Gap == text.NoGap {
					p.words[len(p.words)-1] += wildcard
				} else {
					p.words = append(p.words, word)
				}
			}
			if len(p.words) > 0 {
				index.add(p)
			}
		}
	}
	return index
}

func (x *phraseIndex) add(p *phrase) {
	first := p.words[0]
	x.byFirst[first] = append(x.byFirst[first], p)
	if n := len(first) - 1; n > 0 && first[n] == wildcard[0] && !slices.Contains(x.openLengths, n) {
		x.openLengths = append(x.openLengths, n)
		slices.Sort(x.openLengths)
	}
}

// startingWith returns the phrases that can start with a word, longest first.
func (x *phraseIndex) startingWith(folded string) []*phrase {
	found := slices.Clone(x.byFirst[folded])
	var key [48]byte
	for _, n := range x.openLengths {
		if n <= len(folded) {
			found = append(found, x.byFirst[string(append(append(key[:0], folded[:n]...), wildcard...))]...)
		}
	}
	slices.SortStableFunc(found, func(a, b *phrase) int { return len(b.words) - len(a.words) })
	return found
}

// cueMatch is the longest phrase found at a token; end is zero if there is none.
type cueMatch struct {
	end   int
	cues  cue
	value string
}

func (m cueMatch) found() bool { return m.end > 0 }

func longestPhrase(candidates []*phrase, words []*Word, i, limit int, wanted cue) (m cueMatch) {
	for _, p := range candidates {
		if i+len(p.words) < m.end {
			break
		}
		if p.cues&wanted != 0 && p.startsAt(words, i, limit) {
			if !m.found() {
				m.end, m.value = i+len(p.words), p.value
			}
			m.cues |= p.cues & wanted
		}
	}
	return m
}

// cueAt returns the longest phrase of the wanted lists that starts at token i and ends by limit.
func (a *Analysis) cueAt(i, limit int, wanted cue) cueMatch {
	if i >= limit || a.Words[i].starts&wanted == 0 {
		return cueMatch{}
	}
	return longestPhrase(a.Words[i].phrases, a.Words, i, limit, wanted)
}

// longestCue bounds the search for a phrase by its end.
const longestCue = 6

// cueBefore returns the start of the longest wanted phrase that ends at token end, or end if there is none.
func (a *Analysis) cueBefore(floor, end int, wanted cue) int {
	for i := max(floor, end-longestCue); i < end; i++ {
		if a.cueAt(i, end, wanted).end == end {
			return i
		}
	}
	return end
}

// skip returns the first token from i on that starts no wanted phrase.
func (a *Analysis) skip(i, limit int, wanted cue) int {
	for m := a.cueAt(i, limit, wanted); m.found(); m = a.cueAt(i, limit, wanted) {
		i = m.end
	}
	return i
}

// skipBack returns the start of the run of wanted phrases that ends at token end.
func (a *Analysis) skipBack(floor, end int, wanted cue) int {
	for start := a.cueBefore(floor, end, wanted); start < end; start = a.cueBefore(floor, end, wanted) {
		end = start
	}
	return end
}

// Phrases matches one of a pack's lists in analysed text, for stages that have lists of their own.
type Phrases struct{ index *phraseIndex }

// NewPhrases compiles a list of a pack.
func NewPhrases(pack *lang.Pack, list string) Phrases {
	return Phrases{newPhraseIndex(pack, map[string]cue{list: 1})}
}

// At returns the end of the longest phrase that starts at token i, and its
// value in the list. The end is zero if there is none.
func (p Phrases) At(a *Analysis, i int) (end int, value string) {
	candidates := p.index.byFirst[a.Words[i].Fold]
	if len(candidates) > 1 || len(p.index.openLengths) > 0 {
		candidates = p.index.startingWith(a.Words[i].Fold)
	}
	m := longestPhrase(candidates, a.Words, i, len(a.Words), 1)
	return m.end, m.value
}
