package extract

import (
	"slices"
	"strings"
	"unicode"

	"casebook/internal/flat"
	"casebook/text"
	"casebook/vocab"
)

// termLoader makes a language's termIndex, and holds what is needed only meanwhile.
type termLoader struct {
	*language
	words     []*Word // numbered as the index's written words
	tokens    []text.Token
	path      []int32
	borrowing bool
	ownStems  int32 // how many stems the language has before it borrows
	// For each term: its root and the ids of its stems, and its sense.
	paths  flat.Lists[int32]
	senses []sense
}

func (l *termLoader) load() {
	for term := range l.vocab.Terms(l.pack.Code, vocab.AnyLanguage) {
		l.add(term)
		if strings.Contains(term.Text, "-") && !strings.Contains(term.Text, " ") {
			term.Text = strings.ReplaceAll(term.Text, "-", "")
			l.add(term)
		}
	}
	l.borrow()
	l.words = nil
	l.terms.spellings.sort()
	l.buildTrie()
}

// borrow adds, as weak terms, other languages' brand names and short forms: notes
// keep them when they are translated, and patients bring their drugs from abroad.
func (l *termLoader) borrow() {
	l.borrowing, l.ownStems = true, l.terms.stems.Len()
	others := slices.DeleteFunc(l.pack.List("borrows"), func(code string) bool { return code == l.pack.Code })
	for term := range l.vocab.Terms(others...) {
		if l.lends(term) {
			term.Weak = true
			l.add(term)
		}
	}
}

func (l *termLoader) lends(term vocab.Term) bool {
	if len(term.Text) < 2 || term.Text[0] > 'Z' || strings.Contains(term.Text, " ") {
		return false
	}
	isShortForm := !strings.ContainsFunc(term.Text, func(r rune) bool { return r != unicode.ToUpper(r) })
	if term.HasScale() {
		return isShortForm // only a plausible value will confirm it
	}
	if kind := term.Kind(); term.Weak || kind != vocab.Drug && (!isShortForm || kind == vocab.Site || kind == vocab.Modifier) {
		return false
	}
	own := l.terms.written.Find(term.Text)
	if own < 0 {
		own = l.terms.written.Find(strings.ToLower(term.Text))
	}
	return own < 0 || l.words[own].stemID > l.ownStems
}

// word returns the number of a spelling.
func (l *termLoader) word(written string) int32 {
	x := l.terms
	number, added := x.written.Add(written)
	if added {
		w := l.newWord(written)
		stem, _ := x.stems.Add(w.Stem)
		w.stemID, l.words = stem+1, flat.Append(l.words, w)
		x.folds.Add(w.Fold)
		if w.capitals < 2 && !l.borrowing {
			x.spellings.add(number)
		}
	}
	return number
}

func (l *termLoader) add(term vocab.Term) {
	l.tokens, l.path = lex(l.tokens[:0], term.Text), append(l.path[:0], termRoot)
	if len(l.tokens) == 0 {
		return
	}
	if term.Kind() == vocab.Modifier {
		l.path[0] = modifierRoot
	}
	var w *Word
	var number int32
	for i, token := range l.tokens {
		previous := w
		number = l.word(spelling(token, term.Text))
		w = l.words[number]
		inner := i > 0 && i < len(l.tokens)-1
		if !inner || !isGlue(previous, w) || w.upper && len(w.Fold) == 1 {
			l.path = append(l.path, w.stemID)
		}
	}
	short := w.capitals > 1 || w.capitals == 1 && len(w.Fold) <= 3
	l.paths.Add(l.path...)
	l.senses = flat.Append(l.senses, sense{
		concept: term.Index, last: number, lastIsUpper: w.upper,
		weak: term.Weak, borrowed: l.borrowing, abbreviation: len(l.tokens) == 1 && short,
	})
}

// placed is a term on its way down the trie: its next stem's id, or zero at its
// end, and then its number. Sorting keeps a node's senses in the vocabulary's order.
type placed uint64

func (p placed) stemID() int32 { return int32(p >> 32) }
func (p placed) term() int32   { return int32(uint32(p)) }

// buildTrie sorts the terms of each node by their next stem. Each run of one stem is a child.
func (l *termLoader) buildTrie() {
	x := l.terms
	// Node zero leads nowhere. With the roots it makes the first level, and sizes counts the terms under each node of a level.
	most := int(modifierRoot) + 2 + len(l.paths.Items()) - len(l.senses)
	x.nodes, x.nodeStems = make([]termNode, modifierRoot+1, most), make([]int32, modifierRoot+1, most)
	x.senses = make([]sense, 0, len(l.senses))
	terms, sizes := make([]placed, 0, len(l.senses)), make([]int32, modifierRoot+1)
	for _, root := range []int32{termRoot, modifierRoot} {
		for term := range l.paths.Len() {
			if l.paths.At(term)[0] == root {
				terms, sizes[root] = append(terms, placed(term)), sizes[root]+1
			}
		}
	}
	var nextSizes []int32
	for node, depth := 0, 1; len(sizes) > 0; depth++ {
		for i, p := range terms {
			terms[i] = placed(p.term())
			if path := l.paths.At(p.term()); depth < len(path) {
				terms[i] |= placed(path[depth]) << 32
			}
		}
		rest := terms
		terms, nextSizes = terms[:0], nextSizes[:0]
		for _, size := range sizes {
			x.nodes[node].children, x.nodes[node].senses = int32(len(x.nodes)), int32(len(x.senses))
			slices.Sort(rest[:size])
			stemID := int32(0)
			for _, p := range rest[:size] {
				if p.stemID() == 0 {
					x.senses = append(x.senses, l.senses[p.term()])
					continue
				}
				if p.stemID() != stemID {
					stemID = p.stemID()
					x.nodes, x.nodeStems, nextSizes = append(x.nodes, termNode{}), append(x.nodeStems, stemID), flat.Append(nextSizes, 0)
				}
				terms = append(terms, p)
				nextSizes[len(nextSizes)-1]++
			}
			node, rest = node+1, rest[size:]
		}
		sizes, nextSizes = nextSizes, sizes
	}
	x.nodes = append(x.nodes, termNode{children: int32(len(x.nodes)), senses: int32(len(x.senses))})
}
