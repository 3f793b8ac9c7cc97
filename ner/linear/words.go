package linear

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"casebook/text"
)

// reach is how many tokens to each side a word is a feature of.
const reach = 4

// word is what follows from a token's characters alone, worked out once for each spelling.
type word struct {
	// fold hashes the folded word, with every digit as zero; stem does so for its start.
	fold, stem, shape uint64
	key               uint64 // hashes the word for comparing phrases: folded, but with its digits and any capitals throughout
	symbol            rune   // zero unless it is one symbol
	capital, lower    bool
	seen              *sighting
	// features holds, for each distance from -reach to reach, what the word adds to the token that sees it there.
	// bounds parts it by distance, in a fraction of the room of a slice for each: the cache has many words.
	features []int32
	bounds   [2*reach + 2]int32
}

// featuresAt returns the features for the i-th distance.
func (w *word) featuresAt(i int) []int32 { return w.features[w.bounds[i]:w.bounds[i+1]] }

// maxWords bounds the cache of spellings, so that a stream is tagged in flat memory.
const maxWords = 1 << 16

func (f *featurer) word(spelling string, kind text.Kind) *word {
	if w, ok := f.words[spelling]; ok {
		return w
	}
	w := f.describe(spelling, kind)
	if f.seen[w.fold] == nil {
		f.seen[w.fold] = &sighting{}
	}
	w.seen = f.seen[w.fold]
	f.words[strings.Clone(spelling)] = w
	return w
}

// maxWordBytes is how much of a word is looked at.
const maxWordBytes = 60

// stemLength is how many letters stand for all the forms of a word, in any language.
const stemLength = 5

func (f *featurer) describe(spelling string, kind text.Kind) *word {
	spelling = spelling[:min(len(spelling), maxWordBytes)]
	folded := text.Fold(spelling)
	letters := []rune(folded)
	w := &word{fold: foldHash(folded, kind), shape: shapeOf(spelling, 1)}
	w.stem = hashRunes(letters[:min(len(letters), stemLength)])
	first, _ := utf8.DecodeRuneInString(spelling)
	w.capital, w.lower = unicode.IsUpper(first), unicode.IsLower(first)
	if kind == text.Symbol {
		w.symbol = first
	}
	if kind == text.Number {
		w.stem = w.fold
	}
	if w.key = hashOf(folded); w.capital && strings.ToUpper(spelling) == spelling {
		w.key++
	}
	traits := f.lexicon.traits(folded, kind)
	all := f.scratch[:0]
	for i := range 2*reach + 1 {
		distance := i - reach
		add := func(t template, value uint64) {
			all = f.append(all, join(join(uint64(t), uint64(i)), value))
		}
		if distance == 0 {
			spell(add, spelling, letters, kind)
		}
		if away := max(distance, -distance); away <= 2 {
			add(wordAt, w.fold)
			add(shapeAt, w.shape)
			if away == 1 && len(letters) > 3 && kind == text.Word {
				add(suffix, hashRunes(letters[len(letters)-3:]))
				add(prefix, w.stem)
			}
			for _, trait := range traits {
				if away <= trait.reach {
					add(traitAt, trait.value)
				}
			}
		}
		if distance != 0 && kind == text.Word {
			all = f.append(all, join(join(uint64(wordNear), uint64(i/(reach+1))), w.stem))
		}
		w.bounds[i+1] = int32(len(all))
	}
	f.scratch, w.features = all, slices.Clone(all)
	return w
}

// spell adds the features of a word's own spelling.
func spell(add func(template, uint64), spelling string, letters []rune, kind text.Kind) {
	add(bias, 0)
	if kind == text.Symbol {
		return
	}
	add(exactWord, hashOf(spelling))
	add(longShape, shapeOf(spelling, 5))
	for n := 1; n <= min(len(letters), 5); n++ {
		if kind == text.Number && n > 2 {
			return
		}
		add(suffix, hashRunes(letters[len(letters)-n:]))
		if n > 1 || kind == text.Number {
			add(prefix, hashRunes(letters[:n]))
		}
	}
	if len(letters) >= 7 {
		add(prefix, hashRunes(letters[:7]))
	}
}

func foldHash(folded string, kind text.Kind) uint64 {
	if kind == text.Number {
		return shapeOf(folded, 9)
	}
	return hashOf(folded)
}

func hashRunes(letters []rune) uint64 {
	h := uint64(len(letters))
	for _, r := range letters {
		h = join(h, uint64(r))
	}
	return h
}

// shapeOf hashes the classes of a word's characters, cutting runs of one class to maxRun.
func shapeOf(spelling string, maxRun int) uint64 {
	var h uint64
	var last rune
	run := 0
	for _, class := range spelling {
		switch {
		case unicode.IsUpper(class):
			class = 'A'
		case unicode.IsLetter(class):
			class = 'a'
		case unicode.IsDigit(class):
			class = '0'
		case unicode.IsMark(class):
			continue
		}
		if run++; class != last {
			last, run = class, 1
		}
		if run <= maxRun {
			h = join(h, uint64(class))
		}
	}
	return h
}
