package vocab

import (
	"slices"

	"casebook/internal/flat"
)

// Ancestors returns all concepts above this one, ordered by Index. They include
// each category that covers one of the concept's sites. The list is read-only.
func (c *Concept) Ancestors() []*Concept {
	if known := c.ancestors.Load(); known != nil {
		return *known
	}
	indices := c.vocabulary.above(c.Index)
	slices.Sort(indices)
	ancestors := make([]*Concept, len(indices))
	for i, index := range indices {
		ancestors[i] = c.vocabulary.At(index)
	}
	c.ancestors.Store(&ancestors)
	return ancestors
}

// IsA reports whether c is other or lies under it.
func (c *Concept) IsA(other *Concept) bool {
	if c == nil || other == nil {
		return false
	}
	if c == other {
		return true
	}
	_, found := slices.BinarySearchFunc(c.Ancestors(), other.Index, func(a *Concept, index int32) int {
		return int(a.Index - index)
	})
	return found
}

// Descendants counts the concepts below this one.
func (c *Concept) Descendants() int {
	count := c.withDescendants.Load()
	if count == 0 {
		count = int32(len(c.Below())) + 1
		c.withDescendants.Store(count)
	}
	return int(count - 1)
}

// step is an arrival at a concept, twice its index, plus one if the walk has
// turned. A way up may pass to a category only while it has met nothing but
// covered disorders. So a walk up turns at any other concept, and keeps to parents
// from there; a walk down turns at a category's link, and keeps to covered disorders.
type step int32

const turned step = 1

func stepTo(index int32) step { return step(index) << 1 }

func (s step) index() int32 { return int32(s >> 1) }

// above returns the indices of a concept's ancestors.
func (v *Vocabulary) above(index int32) []int32 {
	return v.walk(index, func(at step, next []step) []step {
		r, turn := v.records[at.index()], turned
		if r.covered && at&turned == 0 {
			turn = 0
			for _, category := range v.categories.At(r.sites) {
				next = append(next, stepTo(category))
			}
		}
		for _, parent := range v.parents.At(at.index()) {
			next = append(next, stepTo(parent)|turn)
		}
		return next
	})
}

// Below returns the Index of each concept that has this one among its ancestors.
func (c *Concept) Below() []int32 {
	v := c.vocabulary
	children := v.children()
	return v.walk(c.Index, func(at step, next []step) []step {
		for _, child := range children.At(at.index()) {
			if at&turned == 0 || v.records[child.index()].covered {
				next = append(next, child|at&turned)
			}
		}
		return next
	})
}

func (v *Vocabulary) findChildren() *flat.Lists[step] {
	children := flat.Group(int32(v.Len()), func(yield func(int32, step) bool) {
		for i, r := range v.records {
			for _, parent := range v.parents.At(int32(i)) {
				if !yield(parent, stepTo(int32(i))) {
					return
				}
			}
			for _, category := range v.categories.At(r.sites) {
				if r.covered && !yield(category, stepTo(int32(i))|turned) {
					return
				}
			}
		}
	})
	return &children
}

// walk returns the other concepts that can be reached from start, each once. From appends the steps that lead on from one.
func (v *Vocabulary) walk(start int32, from func(at step, next []step) []step) (reached []int32) {
	pooled, _ := v.marks.Get().(*[]uint8)
	if pooled == nil {
		pooled = new(make([]uint8, v.Len()))
	}
	marks := *pooled // a bit for each of the two steps to a concept
	for waiting := []step{stepTo(start)}; len(waiting) > 0; {
		at := waiting[len(waiting)-1]
		waiting = waiting[:len(waiting)-1]
		mark, bit := &marks[at.index()], uint8(1)<<(at&turned)
		if *mark == 0 {
			reached = append(reached, at.index())
		}
		if *mark&bit == 0 {
			*mark |= bit
			waiting = from(at, waiting)
		}
	}
	for _, index := range reached {
		marks[index] = 0
	}
	v.marks.Put(pooled)
	return reached[1:]
}
