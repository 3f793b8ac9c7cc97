package extract

import (
	"slices"

	"casebook/internal/flat"
	"casebook/vocab"
)

// termIndex is a trie over the stems of a language's terms. Modifiers have a
// root of their own, because they are also found inside other terms.
// It is flat, so that a large vocabulary's cache can store it.
type termIndex struct {
	vocab *vocab.Vocabulary
	stems flat.Set // a stem's id is its number plus one
	// Nodes are numbered level by level, so those after one are side by side, ordered by stem.
	nodes     []termNode
	nodeStems []int32 // the id of the stem that leads to each node
	senses    []sense
	written   flat.Set // the words of the terms
	folds     flat.Strings
	spellings spellings
}

// termNode holds where its children and its senses start. They end where those of the next node do.
type termNode struct{ children, senses int32 }

const (
	termRoot int32 = iota + 1
	modifierRoot
)

// sense is one meaning of the words that lead to a node.
type sense struct {
	concept int32
	// last is the term's last word, which tells apart terms that share their stems.
	last           int32
	lastIsUpper    bool
	weak, borrowed bool
	// abbreviation is set on a term of one short form, whose spelling must be checked.
	abbreviation bool
}

func (l *language) indexTerms(v *vocab.Vocabulary) {
	x := &termIndex{vocab: v}
	x.spellings.words, l.terms = &x.folds, x
	columns := slices.Concat(
		[]flat.Column{flat.Of(&x.nodes), flat.Of(&x.nodeStems), flat.Of(&x.senses), flat.Of(&x.spellings.halves)},
		x.stems.Columns(), x.written.Columns(), x.folds.Columns(),
	)
	v.Derive("index of "+l.pack.Code+" terms", l.pack, columns, (&termLoader{language: l}).load)
}

func (x *termIndex) stemID(stem string) int32 { return x.stems.Find(stem) + 1 }

func (x *termIndex) sensesAt(node int32) []sense {
	return x.senses[x.nodes[node].senses:x.nodes[node+1].senses]
}

func (x *termIndex) concept(s sense) *vocab.Concept { return x.vocab.At(s.concept) }

func (x *termIndex) next(node int32, w *Word) int32 { return x.child(node, w.stemID) }

func (x *termIndex) child(node, stemID int32) int32 {
	if stemID == 0 {
		return 0
	}
	first := x.nodes[node].children
	if at, found := slices.BinarySearch(x.nodeStems[first:x.nodes[node+1].children], stemID); found {
		return first + int32(at)
	}
	return 0
}

func (x *termIndex) lookUp(w *Word) {
	w.stemID = x.stemID(w.Stem)
	w.term, w.modifier = x.next(termRoot, w), x.next(modifierRoot, w)
}

func (x *termIndex) continues(first, second *Word) bool {
	return first.term != 0 && x.next(first.term, second) != 0
}

func (x *termIndex) namesCondition(stem string) bool {
	senses := x.sensesAt(x.child(termRoot, x.stemID(stem)))
	return slices.ContainsFunc(senses, func(s sense) bool { return x.vocab.KindAt(s.concept).IsCondition() && !s.weak })
}

// isGlue reports whether a word may be added or left out inside a term without changing it.
func isGlue(previous, w *Word) bool {
	return w.is&(cueArticle|cueOf) != 0 || w.symbol == '-' || w.symbol == '\'' || w.symbol == '_' ||
		w.Fold == "s" && previous.symbol == '\''
}
