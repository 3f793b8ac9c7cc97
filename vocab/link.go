package vocab

import "slices"

// link works out what each concept inherits and everything that lies above it.
func (v *Vocabulary) link() {
	order := v.parentsFirst()
	categories := map[*Concept][]*Concept{} // by the site that they cover
	for _, c := range order {
		c.inherit(v.entries[c.Index].states("acute"))
		c.gatherAncestors(nil)
		if c.Covers != nil {
			categories[c.Covers] = append(categories[c.Covers], c)
		}
	}
	for _, c := range order {
		if !c.Kind.IsCondition() || len(c.Absent) > 0 || len(c.Parents) == 0 {
			continue // a normal state is no disorder of its site
		}
		var covering []*Concept
		for _, site := range c.Sites {
			covering = append(covering, categories[site]...)
			for _, whole := range site.Ancestors {
				covering = append(covering, categories[whole]...)
			}
		}
		c.gatherAncestors(covering)
	}
	for _, c := range order {
		for _, ancestor := range c.Ancestors {
			ancestor.Descendants++
		}
	}
}

// parentsFirst orders the concepts so that each follows its parents. Large
// vocabularies have cycles; the link that closes one is dropped.
func (v *Vocabulary) parentsFirst() []*Concept {
	const (
		open = iota + 1
		done
	)
	state := make([]uint8, len(v.concepts))
	order := make([]*Concept, 0, len(v.concepts))
	var visit func(*Concept)
	visit = func(c *Concept) {
		if state[c.Index] != 0 {
			return
		}
		state[c.Index] = open
		c.Parents = slices.DeleteFunc(c.Parents, func(p *Concept) bool { return state[p.Index] == open })
		for _, parent := range c.Parents {
			visit(parent)
		}
		state[c.Index] = done
		order = append(order, c)
	}
	for _, c := range v.concepts {
		visit(c)
	}
	return order
}

func (c *Concept) inherit(acute bool) {
	ownSites, ownImplies := len(c.Sites) > 0, len(c.Implies) > 0
	for _, parent := range c.Parents {
		if c.Kind == Unknown {
			c.Kind = parent.Kind
		}
		c.Chronic = c.Chronic || parent.Chronic && !acute
		if !ownSites {
			c.Sites = appendNew(c.Sites, parent.Sites)
		}
		if !ownImplies {
			c.Implies = appendNew(c.Implies, parent.Implies)
		}
	}
}

func (c *Concept) gatherAncestors(categories []*Concept) {
	var all []*Concept
	for _, parent := range slices.Concat(c.Parents, categories) {
		if parent != c && !parent.IsA(c) {
			all = append(append(all, parent), parent.Ancestors...)
		}
	}
	slices.SortFunc(all, func(a, b *Concept) int { return int(a.Index - b.Index) })
	c.Ancestors = slices.Compact(all)
}

func appendNew(list, more []*Concept) []*Concept {
	for _, c := range more {
		if !slices.Contains(list, c) {
			list = append(list, c)
		}
	}
	return list
}
