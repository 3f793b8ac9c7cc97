package extract

import (
	"slices"
	"strings"

	"casebook/text"
	"casebook/vocab"
)

// termIndex is a trie over the stems of a language's terms. Modifiers have a
// root of their own, because they are also found inside other terms.
type termIndex struct {
	stemIDs map[string]int32
	edges   map[uint64]int32
	senses  [][]sense // by node
	// follows has, by node, a bit for each stem that leads on, which spares most look-ups of edges.
	follows   []uint64
	spellings spellings
}

const (
	termRoot int32 = iota + 1
	modifierRoot
)

// sense is one meaning of the words that lead to a node.
type sense struct {
	concept        *vocab.Concept
	weak, borrowed bool
	// last is the term's last word, which tells apart terms that share their stems.
	last *Word
	// abbreviation is set on a term of one short form, whose spelling must be checked.
	abbreviation bool
}

func edgeKey(node, stemID int32) uint64 { return uint64(node)<<32 | uint64(stemID) }

func stemBit(w *Word) uint64 { return 1 << (w.stemID & 63) }

func (x *termIndex) next(node int32, w *Word) int32 {
	if w.stemID == 0 || x.follows[node]&stemBit(w) == 0 {
		return 0
	}
	return x.edges[edgeKey(node, w.stemID)]
}

func (x *termIndex) lookUp(w *Word) {
	w.stemID = x.stemIDs[w.Stem]
	w.term, w.modifier = x.next(termRoot, w), x.next(modifierRoot, w)
}

func (x *termIndex) continues(first, second *Word) bool {
	return first.term != 0 && x.next(first.term, second) != 0
}

func (x *termIndex) namesCondition(stem string) bool {
	node := x.edges[edgeKey(termRoot, x.stemIDs[stem])]
	return slices.ContainsFunc(x.senses[node], func(s sense) bool { return s.concept.Kind.IsCondition() && !s.weak })
}

// termLoader holds what is needed only while terms are added.
type termLoader struct {
	*language
	words     map[string]*Word
	tokens    []text.Token
	path      []*Word
	borrowing bool
	ownStems  int32 // how many stems the language has before it borrows
}

func (l *language) indexTerms(v *vocab.Vocabulary) {
	nodes := 8*len(v.Concepts()) + int(modifierRoot) + 1 // a guess that spares growing
	l.terms = &termIndex{
		stemIDs: make(map[string]int32, 3*len(v.Concepts())), follows: make([]uint64, modifierRoot+1, nodes),
		edges:  make(map[uint64]int32, nodes),
		senses: make([][]sense, modifierRoot+1, nodes), spellings: spellings{},
	}
	loader := termLoader{language: l, words: make(map[string]*Word, 4*len(v.Concepts()))}
	for _, code := range []string{l.pack.Code, vocab.AnyLanguage} {
		for term := range v.Terms(code) {
			loader.add(term)
			if strings.Contains(term.Text, "-") && !strings.Contains(term.Text, " ") {
				term.Text = strings.ReplaceAll(term.Text, "-", "")
				loader.add(term)
			}
		}
	}
	loader.borrow(v)
}

// borrow adds, as weak terms, other languages' brand names and short forms:
// notes keep them when they are
// translated, and patients bring their drugs from abroad.
func (l *termLoader) borrow(v *vocab.Vocabulary) {
	l.borrowing, l.ownStems = true, int32(len(l.terms.stemIDs))
	for _, code := range l.pack.List("borrows") {
		for term := range v.Terms(code) {
			if code != l.pack.Code && l.lends(term) {
				term.Weak = true
				l.add(term)
			}
		}
	}
}

func (l *termLoader) lends(term vocab.Term) bool {
	if len(term.Text) < 2 || term.Text[0] > 'Z' || strings.Contains(term.Text, " ") {
		return false
	}
	isShortForm := term.Text == strings.ToUpper(term.Text)
	if term.Concept.Scale != nil {
		return isShortForm // only a plausible value will confirm it
	}
	own := l.words[term.Text]
	if own == nil {
		own = l.words[strings.ToLower(term.Text)]
	}
	isOwn := own != nil && own.stemID <= l.ownStems
	return !term.Weak && !isOwn && (isShortForm && term.Concept.Kind != vocab.Site && term.Concept.Kind != vocab.Modifier || term.Concept.Kind == vocab.Drug)
}

func (l *termLoader) word(written string) *Word {
	w := l.words[written]
	if w == nil {
		w = l.newWord(written)
		if w.stemID = l.terms.stemIDs[w.Stem]; w.stemID == 0 {
			w.stemID = int32(len(l.terms.stemIDs) + 1)
			l.terms.stemIDs[w.Stem] = w.stemID
		}
		if w.capitals < 2 && !l.borrowing {
			l.terms.spellings.add(w.Fold)
		}
		l.words[written] = w
	}
	return w
}

func (l *termLoader) add(term vocab.Term) {
	l.tokens, l.path = lex(l.tokens[:0], term.Text), l.path[:0]
	var previous *Word
	for i, token := range l.tokens {
		w := l.word(spelling(token, term.Text))
		inner := i > 0 && i < len(l.tokens)-1
		if !inner || !isGlue(previous, w) || w.upper && len(w.Fold) == 1 {
			l.path = append(l.path, w)
		}
		previous = w
	}
	if len(l.path) == 0 {
		return
	}
	x, node := l.terms, termRoot
	if term.Concept.Kind == vocab.Modifier {
		node = modifierRoot
	}
	for _, w := range l.path {
		next := x.next(node, w)
		if next == 0 {
			next = int32(len(x.senses))
			x.senses, x.edges[edgeKey(node, w.stemID)] = append(x.senses, nil), next
			x.follows = append(x.follows, 0)
			x.follows[node] |= stemBit(w)
		}
		node = next
	}
	last := l.path[len(l.path)-1]
	short := last.capitals > 1 || last.capitals == 1 && len(last.Fold) <= 3
	x.senses[node] = append(x.senses[node], sense{term.Concept, term.Weak, l.borrowing, last, len(l.path) == 1 && short})
}

// isGlue reports whether a word may be added or left out inside a term without changing it.
func isGlue(previous, w *Word) bool {
	return w.is&(cueArticle|cueOf) != 0 || w.symbol == '-' || w.symbol == '\'' || w.symbol == '_' ||
		w.Fold == "s" && previous.symbol == '\''
}
