package preannotate

import (
	"cmp"
	"slices"
	"strings"

	"casebook/internal/flat"
	"casebook/text"
	"casebook/vocab"
)

// expansions spells out the vocabulary's short forms by the concept's term that fits their letters best.
type expansions struct {
	shorts   flat.Set
	meanings flat.Lists[expansion] // by short form
	longs    flat.Strings
}

type expansion struct{ concept, long int32 }

func expansionsOf(v *vocab.Vocabulary, code string) *expansions {
	e := &expansions{}
	columns := slices.Concat(e.shorts.Columns(), e.meanings.Columns(), e.longs.Columns())
	v.Derive("list of "+code+" short forms", nil, columns, func() { e.gather(v, code) })
	return e
}

func (e *expansions) gather(v *vocab.Vocabulary, code string) {
	var concepts [][]int32 // by short form
	longs := map[int32][]string{}
	for term := range v.Terms(code, vocab.AnyLanguage) {
		if isShortForm(term.Text) {
			short, added := e.shorts.Add(term.Text)
			if added {
				concepts = append(concepts, nil)
			}
			concepts[short], longs[term.Index] = append(concepts[short], term.Index), nil
		}
	}
	for term := range v.Terms(code, vocab.AnyLanguage) {
		if known, wanted := longs[term.Index]; wanted && !term.Weak && !isShortForm(term.Text) {
			longs[term.Index] = append(known, term.Text)
		}
	}
	for short, indices := range concepts {
		var meanings []expansion
		letters := text.Fold(e.shorts.At(int32(short)))
		slices.Sort(indices)
		for _, concept := range slices.Compact(indices) {
			// Without a long form it is a name in capitals, for all that is known.
			if terms := longs[concept]; len(terms) > 0 {
				best := slices.MaxFunc(terms, func(a, b string) int { return cmp.Compare(fit(letters, a), fit(letters, b)) })
				meanings = append(meanings, expansion{concept, e.longs.Add(best)})
			}
		}
		e.meanings.Add(meanings...)
	}
}

func (e *expansions) meaningsOf(short string) []expansion {
	if number := e.shorts.Find(short); number >= 0 {
		return e.meanings.At(number)
	}
	return nil
}

// of spells out a concept's short form, or returns "".
func (e *expansions) of(c *vocab.Concept, short string) string {
	for _, meaning := range e.meaningsOf(short) {
		if meaning.concept == c.Index {
			return e.longs.At(meaning.long)
		}
	}
	return ""
}

// only spells out a short form that has a single meaning, or returns "".
func (e *expansions) only(short string) string {
	if meanings := e.meaningsOf(short); len(meanings) == 1 {
		return e.longs.At(meanings[0].long)
	}
	return ""
}

// fit is 2 if the letters are a term's initials, 1 if it has them in order, and else 0.
func fit(letters, term string) int {
	term = text.Fold(term)
	var initials []byte
	for word := range strings.FieldsFuncSeq(term, func(r rune) bool { return r == ' ' || r == '-' }) {
		initials = append(initials, word[0])
	}
	if string(initials) == letters {
		return 2
	}
	for _, letter := range letters {
		_, rest, found := strings.Cut(term, string(letter))
		if term = rest; !found {
			return 0
		}
	}
	return 1
}
