package vocab

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"casebook/internal/flat"
)

// Vocabulary is a set of concepts with their terms. It is safe for concurrent use.
//
// It holds them in flat tables, and makes a [Concept] only when one is asked for.
// So its cost follows what the notes mention, and a cache can store it as it is.
type Vocabulary struct {
	tables
	made     []atomic.Pointer[Concept] // by index
	making   sync.Mutex
	children func() *flat.Lists[step]
	marks    sync.Pool // of *[]uint8, for walks
	cache    *cache    // nil if there is none
}

type tables struct {
	ids       flat.Set
	conceptOf []int32  // by the id's number
	records   []record // by the concept's index
	parents   flat.Lists[int32]
	// sites are lists that concepts share. Beside each are the categories that cover its sites.
	sites, categories flat.Lists[int32]
	text              []byte
	facts, codes      []cell // ordered by owner
	languages         flat.Set
	terms             flat.Lists[cell]  // by language, in the order of the sources
	termsByOwner      flat.Lists[int32] // the places in terms, ordered by owner
	abbreviations     flat.Strings      // short and long forms in turn
}

func (t *tables) columns() []flat.Column {
	return slices.Concat(
		[]flat.Column{flat.Of(&t.conceptOf), flat.Of(&t.records), flat.Of(&t.text), flat.Of(&t.facts), flat.Of(&t.codes)},
		t.ids.Columns(), t.parents.Columns(), t.sites.Columns(), t.categories.Columns(),
		t.languages.Columns(), t.terms.Columns(), t.termsByOwner.Columns(), t.abbreviations.Columns(),
	)
}

// none stands for no concept.
const none = -1

// record is what is known of a concept without making it.
type record struct {
	id    int32
	name  span
	sites int32
	kind  Kind
	// covered is set on a disorder that lies under the categories of its sites.
	covered bool
	scaled  bool
}

// span is a part of the text.
type span struct{ start, end uint32 }

func (s span) in(text []byte) string { return flat.View(text[s.start:s.end]) }

// cell is some text of a concept. Its owner is the id's number in a builder, and then the concept's index.
type cell struct {
	owner int32
	span
}

func byOwner(a, b cell) int { return cmp.Compare(a.owner, b.owner) }

// cellsOf returns a concept's part of cells that are ordered by owner.
func cellsOf(cells []cell, index int32) []cell {
	from, _ := slices.BinarySearchFunc(cells, cell{owner: index}, byOwner)
	count, _ := slices.BinarySearchFunc(cells[from:], cell{owner: index + 1}, byOwner)
	return cells[from : from+count]
}

// open readies a vocabulary whose tables are complete.
func (v *Vocabulary) open() *Vocabulary {
	v.made, v.children = make([]atomic.Pointer[Concept], len(v.records)), sync.OnceValue(v.findChildren)
	return v
}

// Len returns the number of concepts.
func (v *Vocabulary) Len() int { return len(v.records) }

// KindAt returns the kind of the concept with the given Index, without making it.
func (v *Vocabulary) KindAt(index int32) Kind { return v.records[index].kind }

func (v *Vocabulary) find(id string) int32 {
	if number := v.ids.Find(id); number >= 0 {
		return v.conceptOf[number]
	}
	return none
}

// Concept returns the concept with the given id or code, or nil.
func (v *Vocabulary) Concept(id string) *Concept {
	if index := v.find(id); index != none {
		return v.At(index)
	}
	return nil
}

// Concepts returns every concept, ordered by Index. That is costly in a large vocabulary.
func (v *Vocabulary) Concepts() []*Concept {
	all := make([]*Concept, v.Len())
	for i := range all {
		all[i] = v.At(int32(i))
	}
	return all
}

// At returns the concept with the given Index, and always the same pointer.
func (v *Vocabulary) At(index int32) *Concept {
	if c := v.made[index].Load(); c != nil {
		return c
	}
	return v.makeConcept(index)
}

// makeConcept makes a concept and all that it points to. No other goroutine sees any of them until all are complete.
func (v *Vocabulary) makeConcept(index int32) *Concept {
	v.making.Lock()
	defer v.making.Unlock()
	m := maker{Vocabulary: v, fresh: map[int32]*Concept{}}
	c := m.concept(index)
	for ; len(m.unfinished) > 0; m.unfinished = m.unfinished[1:] {
		m.finish(m.unfinished[0])
	}
	for index, c := range m.fresh {
		v.made[index].Store(c)
	}
	return c
}

type maker struct {
	*Vocabulary
	fresh      map[int32]*Concept
	unfinished []*Concept
}

// concept returns a concept that may not be finished yet, since facts can point in circles.
func (m *maker) concept(index int32) *Concept {
	c := cmp.Or(m.made[index].Load(), m.fresh[index])
	if c == nil {
		c = &Concept{Index: index, Kind: m.records[index].kind}
		m.fresh[index], m.unfinished = c, append(m.unfinished, c)
	}
	return c
}

func (m *maker) finish(c *Concept) {
	if c.vocabulary != nil {
		return
	}
	r := m.records[c.Index]
	c.vocabulary, c.ID, c.Name = m.Vocabulary, m.ids.At(r.id), r.name.in(m.text)
	for _, code := range cellsOf(m.codes, c.Index) {
		c.Codes = append(c.Codes, code.in(m.text))
	}
	for _, site := range m.sites.At(r.sites) {
		c.Sites = append(c.Sites, m.concept(site))
	}
	acute := false
	for f := range m.factsOf(c.Index) {
		f.apply(c, m)
		acute = acute || f.name == "acute"
	}
	ownImplies := len(c.Implies) > 0
	for _, index := range m.parents.At(c.Index) {
		parent := m.concept(index)
		m.finish(parent)
		c.Parents, c.Chronic = append(c.Parents, parent), c.Chronic || parent.Chronic && !acute
		if !ownImplies {
			c.Implies = appendNew(c.Implies, parent.Implies)
		}
	}
}

func appendNew[T comparable](list, more []T) []T {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
