package linear

import (
	"slices"

	"casebook/extract"
	"casebook/text"
	"casebook/vocab"
)

// template is a kind of feature. Add new ones at the end: model files depend on these numbers.
type template uint64

const (
	bias template = iota + 1
	exactWord
	longShape
	prefix
	suffix
	wordAt
	shapeAt
	traitAt
	wordNear
	pairBefore
	pairAfter
	pairFarBefore
	pairFarAfter
	shapesAround
	gapsAround
	chunkShape
	chunkEnds
	fieldName
	fieldPlace
	firstField
	bracketed
	alsoLower
	inSection
	opensSentence
	measurePart
	measuresAround
	conceptPart
	conceptBefore
	conceptAfter
	conceptFarBefore
	conceptFarAfter
	conceptOrAncestor
	shortFormPart
	longFormFirst
	longFormLast
)

// note is a document as the features see it.
type note struct {
	*extract.Analysis
	words    []*word
	findings []finding
	rows     rows
}

// featurer lists the features of notes. It serves one goroutine at a time.
type featurer struct {
	index    *index
	growing  bool // in training, a new feature gets the next number; in tagging it is left out
	lexicon  *lexicon
	words    map[string]*word
	scratch  []int32
	lineages map[*vocab.Concept][]int32

	seen map[uint64]*sighting // by folded word
}

// sighting is what the current note says of a word, in all its spellings.
type sighting struct {
	lower bool
	field uint64
}

func newFeaturer(x *index, growing bool, l *lexicon) *featurer {
	return &featurer{
		index: x, growing: growing, lexicon: l,
		words: map[string]*word{}, lineages: map[*vocab.Concept][]int32{}, seen: map[uint64]*sighting{},
	}
}

func (f *featurer) append(features []int32, key uint64) []int32 {
	if f.growing {
		return append(features, f.index.intern(key, int32(f.index.used)))
	}
	if !f.index.mayHave(key) {
		return features
	}
	if e := f.index.find(key); e.key != 0 {
		return append(features, e.value)
	}
	return features
}

func (f *featurer) add(n *note, t template, value uint64) {
	n.rows.features = f.append(n.rows.features, join(uint64(t), value))
}

// edge stands for the words beyond the ends of a note.
var edge = &word{}

func (n *note) word(i int) *word {
	if i < 0 || i >= len(n.words) {
		return edge
	}
	return n.words[i]
}

func (n *note) gap(i int) text.Gap {
	if i < 0 || i >= len(n.Tokens) {
		return text.Paragraph
	}
	return n.Tokens[i].Gap
}

// layout follows a note's lines, "Name: value" fields and brackets from token to token.
type layout struct {
	field      uint64 // the word before the last colon of this line or sentence
	fieldStart int
	depth      int
}

func (l *layout) advance(n *note, i int) {
	before := n.word(i - 1)
	switch {
	case n.gap(i) >= text.Line:
		*l = layout{fieldStart: i}
	case before.symbol == ':' && n.gap(i) != text.NoGap, before.symbol == ':' && i > 1 && n.Tokens[i-2].Kind == text.Word:
		l.field, l.fieldStart = n.word(i-2).fold, i
	case before.symbol == '(' || before.symbol == '[':
		l.depth++
	case before.symbol == ')' || before.symbol == ']':
		l.depth = max(l.depth-1, 0)
	case i-l.fieldStart > 24:
		l.field = 0
	}
}

// usualFeatures is a little more than a token has on average.
const usualFeatures = 56

// list fills in the words and rows of a note.
func (f *featurer) list(n *note) {
	if len(f.words) >= maxWords {
		clear(f.words)
		clear(f.seen)
	}
	n.words = n.words[:0]
	for _, token := range n.Tokens {
		n.words = append(n.words, f.word(token.In(n.Doc.Text), token.Kind))
	}
	survey(n)
	n.gather()
	n.rows.reset()
	n.rows.features = slices.Grow(n.rows.features, usualFeatures*len(n.words))
	var place layout
	var chunk extract.Range
	var shape uint64
	for i, w := range n.words {
		for at := max(i-reach, 0); at <= min(i+reach, len(n.words)-1); at++ {
			n.rows.features = append(n.rows.features, n.words[at].featuresAt(at-i+reach)...)
		}
		f.addPairs(n, i)
		f.addFindings(n, i)
		if i >= chunk.To {
			chunk, shape = n.chunkAt(i)
		}
		if chunk.To-chunk.From > 2 {
			f.add(n, chunkShape, join(shape, uint64(i-chunk.From)))
			f.add(n, chunkEnds, join(n.words[chunk.From].fold, w.shape))
		}
		if place.advance(n, i); place.field != 0 {
			f.add(n, fieldName, join(place.field, w.shape))
			f.add(n, fieldPlace, join(place.field, join(uint64(min(i-place.fieldStart, 4)), uint64(n.gap(i+2)/text.Line))))
		}
		if place.depth > 0 {
			f.add(n, bracketed, w.shape)
		}
		if w.capital {
			seen := w.seen
			if seen.lower {
				f.add(n, alsoLower, 0)
			}
			if seen.field != 0 && seen.field != place.field {
				f.add(n, firstField, seen.field)
			}
		}
		n.rows.endToken()
	}
}

func (f *featurer) addPairs(n *note, i int) {
	before, w, after := n.word(i-1), n.words[i], n.word(i+1)
	gaps := uint64(n.gap(i))<<2 | uint64(n.gap(i+1))
	f.add(n, pairBefore, join(before.stem, w.stem))
	f.add(n, pairAfter, join(w.stem, after.stem))
	f.add(n, pairFarBefore, join(n.word(i-2).fold, before.fold))
	f.add(n, pairFarAfter, join(after.fold, n.word(i+2).fold))
	f.add(n, gapsAround, join(gaps, w.shape))
	f.add(n, shapesAround, join(join(gaps, before.shape), join(w.shape, after.shape)))
}

// survey notes which words also occur in lower case, and in which field each capitalised one first stands.
func survey(n *note) {
	for _, w := range n.words {
		*w.seen = sighting{}
	}
	var place layout
	for i, w := range n.words {
		place.advance(n, i)
		if w.lower {
			w.seen.lower = true
		} else if w.capital && w.seen.field == 0 && i-place.fieldStart < 5 {
			w.seen.field = place.field
		}
	}
}

// chunkAt returns the tokens from i up to the next white space, and their joint shape.
func (n *note) chunkAt(i int) (extract.Range, uint64) {
	shape, end := n.words[i].shape, i+1
	for ; n.gap(end) == text.NoGap; end++ {
		if w := n.words[end]; n.Tokens[end].Kind == text.Number {
			shape = join(shape, w.fold)
		} else if w.symbol == 0 || n.gap(end+1) == text.NoGap {
			shape = join(shape, w.shape)
		}
	}
	return extract.Range{From: i, To: end}, shape
}

// cut returns where the piece that starts at from should end: at the first
// likely end of a sentence after least tokens, and in any case within maxPiece.
func (n *note) cut(from, least int) int {
	limit := min(from+maxPiece, len(n.words))
	for i := from + least; i < limit; i++ {
		full := n.words[i-1].symbol == '.' && n.gap(i) != text.NoGap
		// A short or capitalised word before a full stop may be an abbreviation within a name.
		ended := full && (n.gap(i) >= text.Line || n.word(i-2).lower && n.Tokens[i-2].End-n.Tokens[i-2].Start > 4)
		if n.gap(i) == text.Paragraph || ended && !n.words[i].lower || n.gap(i) == text.Line && i-from > maxPiece/2 {
			return i
		}
	}
	return limit
}

const maxPiece = 2000
