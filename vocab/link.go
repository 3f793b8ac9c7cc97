package vocab

import (
	"slices"

	"casebook/internal/flat"
)

// linker works out each concept's parents, the kind and sites that it inherits, and the categories that cover those.
type linker struct {
	*Vocabulary
	// What the facts say, by concept.
	ownSites map[int32][]int32
	covers   map[int32]int32
	normal   map[int32]bool
}

func (v *Vocabulary) link(links []link) {
	l := linker{v, map[int32][]int32{}, map[int32]int32{}, map[int32]bool{}}
	l.readFacts()
	order := l.linkParents(links)
	v.sites.Add() // the list of those that have none
	for _, index := range order {
		l.inherit(index)
	}
	l.cover(order)
}

func (l *linker) readFacts() {
	for _, facts := range l.facts {
		for f := range splitFacts(facts.in(l.text)) {
			if f.isOfScale() {
				l.records[facts.owner].scaled = true
				continue
			}
			switch target := l.find(f.value); {
			case target == none:
			case f.name == "site":
				l.ownSites[facts.owner] = append(l.ownSites[facts.owner], target)
			case f.name == "covers":
				l.covers[facts.owner] = target
			case f.name == "absent":
				l.normal[facts.owner] = true
			}
		}
	}
}

// linkParents orders the concepts so that each follows its parents. Large
// vocabularies have cycles; the link that closes one is dropped.
func (l *linker) linkParents(links []link) (order []int32) {
	const (
		open = iota + 1
		done
	)
	count := int32(l.Len())
	stated := flat.Group(count, func(yield func(int32, int32) bool) {
		for _, link := range links {
			if parent := l.conceptOf[link.parent]; parent != none && !yield(l.conceptOf[link.child], parent) {
				return
			}
		}
	})
	state, order := make([]uint8, count), make([]int32, 0, count)
	var visit func(int32)
	visit = func(index int32) {
		if state[index] != 0 {
			return
		}
		state[index] = open
		parents := stated.At(index)
		for i, parent := range parents {
			if state[parent] == open {
				parents[i] = none
			} else {
				visit(parent)
			}
		}
		state[index], order = done, append(order, index)
	}
	lastChild := slices.Repeat([]int32{none}, int(count))
	l.parents.Grow(int(count), 0)
	for index := range count {
		visit(index)
		parents := stated.At(index)[:0]
		for _, parent := range stated.At(index) {
			if parent != none && lastChild[parent] != index {
				parents, lastChild[parent] = append(parents, parent), index
			}
		}
		l.parents.Add(parents...)
	}
	return order
}

func (l *linker) inherit(index int32) {
	r, own := &l.records[index], l.ownSites[index]
	if own != nil {
		r.sites = l.sites.Add(own...)
	}
	for _, parent := range l.parents.At(index) {
		above := l.records[parent]
		if r.kind == Unknown {
			r.kind = above.kind
		}
		switch {
		case own != nil || above.sites == 0 || above.sites == r.sites:
		case r.sites == 0:
			r.sites = above.sites
		default:
			if joined := appendNew(l.sites.At(r.sites), l.sites.At(above.sites)); len(joined) > len(l.sites.At(r.sites)) {
				r.sites = l.sites.Add(joined...)
			}
		}
	}
}

// cover puts each disorder under the categories that cover its sites.
func (l *linker) cover(order []int32) {
	bySite := map[int32][]int32{}
	// Only a category, or what lies above one, could come to lie under itself.
	atRisk := make([]bool, l.Len())
	for _, index := range order {
		if site, isCategory := l.covers[index]; isCategory {
			bySite[site], atRisk[index] = append(bySite[site], index), true
			for _, above := range l.above(index) {
				atRisk[above] = true
			}
		}
	}
	l.listCategories(bySite)
	for _, index := range order {
		r := &l.records[index]
		// A normal state is no disorder of its site.
		r.covered = r.kind.IsCondition() && !l.normal[index] && len(l.parents.At(index)) > 0
		if r.covered && atRisk[index] {
			categories := slices.DeleteFunc(slices.Clone(l.categories.At(r.sites)), func(category int32) bool {
				return category == index || slices.Contains(l.above(category), index)
			})
			r.sites = l.sites.Add(l.sites.At(r.sites)...)
			l.categories.Add(categories...)
		}
	}
}

// listCategories finds, for each list of sites, what covers one of them or a whole of which one is part.
func (l *linker) listCategories(bySite map[int32][]int32) {
	known := map[int32][]int32{}
	var categories []int32
	for list := range l.sites.Len() {
		categories = categories[:0]
		for _, site := range l.sites.At(list) {
			covering, found := known[site]
			if !found {
				for _, whole := range append(l.above(site), site) {
					covering = append(covering, bySite[whole]...)
				}
				known[site] = covering
			}
			categories = appendNew(categories, covering)
		}
		l.categories.Add(categories...)
	}
}
