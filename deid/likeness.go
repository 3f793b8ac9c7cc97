package deid

import (
	"cmp"
	"hash/crc32"
	"math"
	"slices"
	"strings"

	"casebook/text"
	"casebook/vocab"
)

// likeness tells from its letters alone whether an unlisted word is a name. It
// is a logistic regression on runs of letters, fitted to the lists when it is first needed.
type likeness struct {
	weights [1 << 16]float32
}

// runs appends the index of each run of up to five letters, with the word's edges as letters.
func runs(indices []uint16, fold string) []uint16 {
	const longest, prime = 5, 16777619
	for from := -1; from < len(fold); from++ {
		hash := uint32(2166136261)
		for at := from; at <= len(fold) && at < from+longest; at++ {
			c := byte(' ')
			if at >= 0 && at < len(fold) {
				c = fold[at]
			}
			hash = (hash ^ uint32(c)) * prime
			indices = append(indices, uint16(hash>>16^hash))
		}
	}
	return indices
}

func (m *likeness) sum(indices []uint16) (odds float32) {
	for _, at := range indices {
		odds += m.weights[at]
	}
	return odds
}

// odds returns the log-odds that a folded word is a name.
func (m *likeness) odds(fold string) float32 {
	var room [128]uint16
	return m.sum(runs(room[:0], fold))
}

// builtOnName reports whether a word ends like a name, or in one.
func (l *lexicon) builtOnName(fold string) bool {
	for at := 3; at <= len(fold)-5; at++ {
		if is := l.traits(fold[at:]); is&person != 0 && is&(ambiguous|foreign) == 0 {
			return true
		}
	}
	return hasEnding(fold, l.familyEndings) && !l.everydayStems[l.pack.Stem(fold)] || l.capitalNouns && hasEnding(fold, l.placeEndings)
}

// builtOnWord reports whether a word is a compound of two known ones.
func (l *lexicon) builtOnWord(fold string) bool {
	known := func(part string) bool { return l.everyday[part] || l.knows(part) }
	for at := 3; at <= len(fold)-4; at++ {
		if known(fold[at:]) && l.traits(fold[at:])&family == 0 && (at > 5 || known(fold[:at])) {
			return true
		}
	}
	return false
}

type example struct {
	fold  string
	name  bool
	order uint32
}

func fitLikeness(examples []example) *likeness {
	const rounds, rate = 4, 0.08
	slices.SortFunc(examples, func(a, b example) int { return cmp.Or(cmp.Compare(a.order, b.order), strings.Compare(a.fold, b.fold)) })
	m := &likeness{}
	var indices []uint16
	for round := range rounds {
		for _, e := range examples {
			indices = runs(indices[:0], e.fold)
			wrong := 1 / (1 + math.Exp(-float64(m.sum(indices))))
			if e.name {
				wrong--
			}
			step := float32(wrong * rate / float64(1+round*round))
			for _, at := range indices {
				m.weights[at] -= step
			}
		}
	}
	return m
}

// examples returns the names of all languages and the words of this one, also in inflected forms.
// A user's vocabulary is left out, so that its size costs nothing here.
func (l *lexicon) examples() (all []example) {
	seen := map[string]bool{}
	add := func(fold string, name bool) {
		if len(fold) > 2 && !seen[fold] {
			seen[fold] = true
			all = append(all, example{fold, name, crc32.ChecksumIEEE([]byte(fold))})
		}
	}
	pick := func(fold string, from []string) string {
		return from[crc32.ChecksumIEEE([]byte(fold+" "))%uint32(len(from))]
	}
	var names []string
	for fold, e := range l.words {
		if e.is&(person|place|eponym) != 0 && e.is&(ambiguous|ordinary) == 0 {
			add(fold, true)
			if e.is&foreign == 0 && l.inflects() {
				names = append(names, l.base(fold)+pick(fold, l.endings))
			}
		}
	}
	for _, fold := range names {
		add(fold, true)
	}
	for fold, e := range l.words {
		if e.is&(person|place|eponym) == 0 {
			add(fold, false)
		}
	}
	for _, fold := range folded(l.lists["everyday"]) {
		add(fold, false)
		if forms := l.formsOf(fold); len(forms) > 0 {
			add(pick(fold, forms), false)
		}
	}
	for term := range vocab.BuiltIn().Terms(l.pack.Code, vocab.AnyLanguage) {
		for word := range strings.FieldsFuncSeq(term.Text, notLetter) {
			add(text.Fold(word), false)
		}
	}
	return all
}
