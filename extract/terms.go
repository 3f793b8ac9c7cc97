package extract

import (
	"slices"
	"strings"

	"casebook/text"
	"casebook/vocab"
)

// term is a place where the note has the words of a term, with all that they may mean.
type term struct {
	Range
	meanings []meaning
	// measured is the meaning that a result confirmed, if any.
	measured *vocab.Concept
}

type meaning struct {
	concept *vocab.Concept
	weak    bool
	// borrowed is set on another language's brand name or short form.
	borrowed bool
}

// first returns the first sure meaning of one of the kinds, or nil.
func (t *term) first(kinds ...vocab.Kind) *vocab.Concept {
	if t == nil {
		return nil
	}
	for _, m := range t.meanings {
		if !m.weak && slices.Contains(kinds, m.concept.Kind) {
			return m.concept
		}
	}
	return nil
}

func (a *Analysis) termAt(i int) *term {
	if n := a.marks[i].term; n > 0 {
		return &a.terms[n-1]
	}
	return nil
}

func (a *Analysis) findTerms(cache *wordCache) {
	const tokensPerTerm = 5
	a.terms, a.meanings = make([]term, 0, len(a.Tokens)/tokensPerTerm), make([]meaning, 0, len(a.Tokens)/(tokensPerTerm-1))
	for _, sentence := range a.Sentences {
		termsFrom, modifiersFrom := sentence.From, sentence.From
		for i := sentence.From; i < sentence.To; i++ {
			w := a.Words[i]
			if i >= modifiersFrom && w.modifier != 0 {
				t := a.longestTerm(w, w.modifier, Range{i, i + 1}, sentence.To)
				for _, m := range t.meanings {
					a.Modifiers, modifiersFrom = append(a.Modifiers, Mention{Range: t.Range, Concept: m.concept}), t.To
				}
			}
			if i < termsFrom || w.stemID == 0 && a.symbolAt(i+1) != '-' {
				continue
			}
			t := a.longestTerm(w, w.term, Range{i, i + 1}, sentence.To)
			if joined, end := a.hyphenated(i, sentence.To, cache); end > 0 && joined.term != 0 {
				if whole := a.longestTerm(joined, joined.term, Range{i, end}, sentence.To); whole.To > t.To {
					t = whole
				}
			}
			if t.To <= i+1 && !a.isLabel {
				if other := a.reordered(i, sentence.To); !other.Empty() {
					t = other
				}
			}
			if len(t.meanings) > 0 {
				a.terms, termsFrom = append(a.terms, t), t.To
			}
		}
	}
	a.defineAbbreviations()
	for n, t := range a.terms {
		for i := t.From; i < t.To; i++ {
			a.marks[i].term = int32(n + 1)
		}
	}
}

// hyphenated returns the hyphenated words from token i on as one word, and where they end.
func (a *Analysis) hyphenated(i, limit int, cache *wordCache) (*Word, int) {
	const mostParts = 4
	end, joined := i+1, a.Words[i].written
	for end+1 < min(limit, i+2*mostParts) && a.Words[end].symbol == '-' && a.glued(end) && a.glued(end+1) && a.Tokens[end+1].Kind == text.Word {
		joined, end = joined+a.Words[end+1].written, end+2
	}
	if end == i+1 || a.Tokens[i].Kind != text.Word {
		return nil, 0
	}
	return cache.word(joined), end
}

// longestTerm follows the trie from the node that the tokens of r, read as the word last, lead to.
func (a *Analysis) longestTerm(last *Word, node int32, r Range, limit int) (longest term) {
	const mostSkipped = 3
	index := a.language.terms
	for node != 0 {
		if len(index.sensesAt(node)) > 0 {
			if t := a.termEndingIn(node, r, last); len(t.meanings) > 0 {
				longest = t
			}
		}
		next := int32(0)
		for i := r.To; i < min(limit, r.To+mostSkipped+1); i++ {
			if next = index.next(node, a.Words[i]); next != 0 {
				r.To, last = i+1, a.Words[i]
				break
			}
			if !isGlue(a.Words[i-1], a.Words[i]) && (a.Words[i].symbol != '.' || i > r.To) {
				break
			}
		}
		node = next
	}
	return longest
}

func (a *Analysis) termEndingIn(node int32, r Range, last *Word) term {
	index := a.language.terms
	senses := index.sensesAt(node)
	exact := len(senses) > 1 && slices.ContainsFunc(senses, func(s sense) bool { return !s.abbreviation && index.folds.At(s.last) == last.Fold })
	t, start := term{Range: r}, len(a.meanings)
	for _, s := range senses {
		fold := index.folds.At(s.last)
		fits, weak := !exact || fold == last.Fold, s.weak
		if len(last.Fold) <= 4 && len(fold) > len(last.Fold)+1 && r.To == r.From+1 {
			fits = false // so short a word is no inflection of a longer term: "man" and "mania"
		} else if s.abbreviation {
			var sure bool
			fits, sure = a.fitsAbbreviation(r.From, last, index.written.At(s.last), fold)
			weak = weak || !sure
		} else if s.lastIsUpper && last.is&cueFunction != 0 {
			fits = last.upper // "hepatitis a week ago"
		}
		if !fits {
			continue
		}
		concept := index.concept(s)
		if at := slices.IndexFunc(a.meanings[start:], func(m meaning) bool { return m.concept == concept }); at >= 0 {
			a.meanings[start+at].weak = a.meanings[start+at].weak && weak
		} else {
			a.meanings = append(a.meanings, meaning{concept, weak, s.borrowed})
		}
	}
	t.meanings = slices.Clip(a.meanings[start:])
	return t
}

// fitsAbbreviation compares a word with a short form, as written and folded. In another case it is
// sure only if it cannot be an ordinary word.
func (a *Analysis) fitsAbbreviation(i int, w *Word, written, fold string) (fits, sure bool) {
	ordinary := w.is&(cueGrammar|cueOrdinary|cueUnit|cueMonth) != 0
	if w.written == written || w.capitals > 1 && strings.TrimSuffix(w.written, "s") == written {
		return true, !ordinary || w.capitals > 1 && !a.inCapitals(i)
	}
	if w.Fold != fold {
		return false, false
	}
	if w.is&cueGrammar != 0 && !w.upper {
		return a.isLabel, false
	}
	return true, !ordinary && (len(w.Fold) > 2 || len(w.Fold) == 2 && !strings.ContainsAny(w.Fold, "aeiouy"))
}

// inCapitals reports whether the words around token i are all in capitals too.
func (a *Analysis) inCapitals(i int) bool {
	const reach = 3
	long := 0
	for k := max(0, i-reach); k < min(len(a.Words), i+reach+1); k++ {
		if a.Tokens[k].Kind == text.Word {
			if !a.Words[k].upper {
				return false
			}
			long = max(long, len(a.Words[k].Fold))
		}
	}
	return long > 4
}

func (a *Analysis) glued(i int) bool { return i < len(a.Tokens) && a.Tokens[i].Gap == text.NoGap }

func (a *Analysis) symbolAt(i int) byte {
	if i < 0 || i >= len(a.Words) {
		return 0
	}
	return a.Words[i].symbol
}

// isContent reports whether token i is a word that can be part of a name.
func (a *Analysis) isContent(i int) bool {
	return a.Tokens[i].Kind == text.Word && !a.Words[i].IsGrammar()
}
