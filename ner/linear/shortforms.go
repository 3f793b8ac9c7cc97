package linear

import (
	"slices"
	"sort"

	"casebook/extract"
)

// An abbreviation that a note defines nearly always has the label of its long form.

// addShortForms proposes each use of an abbreviation with the labels that its long form may have.
func (p *proposer) addShortForms(n *note) {
	if len(n.ShortForms) == 0 {
		return
	}
	endingAt := map[int32][]int32{}
	for _, m := range p.marks {
		if m.p >= leastEcho {
			endingAt[m.to] = append(endingAt[m.to], m.label)
		}
	}
	for _, use := range n.ShortForms {
		for _, label := range endingAt[int32(use.Long.To)] {
			p.marks = append(p.marks, mark{int32(use.Short.From), int32(use.Short.To), label, unseen}, mark{int32(use.Long.From), int32(use.Long.To), label, unseen})
		}
	}
}

// compareForms tells short forms how likely their long form is, and long forms that they are one.
func (p *proposer) compareForms(n *note) {
	var defined []extract.Range
	for _, use := range n.ShortForms {
		long := p.startingIn(extract.Range{From: max(use.Long.From-3, 0), To: use.Long.To})
		for i, short := 0, p.startingIn(extract.Range{From: use.Short.From, To: use.Short.From + 1}); i < len(short); i++ {
			c := &short[i]
			if int(c.to) != use.Short.To {
				continue
			}
			var mass float32
			for j := range long {
				if long[j].label == c.label && int(long[j].to) == use.Long.To {
					mass += long[j].p
				}
			}
			c.clues[clueShortForm], c.clues[clueLongFormScore] = 1, min(mass, 1)-c.p
		}
		if slices.Contains(defined, use.Long) {
			continue
		}
		defined = append(defined, use.Long)
		for j := range long {
			if c := &long[j]; int(c.from) == use.Long.From && int(c.to) == use.Long.To {
				e := p.echoes[labelled(n.phrase(int32(use.Short.From), int32(use.Short.To)), c.label)]
				c.clues[clueLongForm], c.clues[clueShortFormScore] = 1, e.sum/float32(max(e.count, 1))
			}
		}
	}
}

// startingIn returns the candidates that start within a range.
func (p *proposer) startingIn(r extract.Range) []candidate {
	at := func(token int) int {
		return sort.Search(len(p.candidates), func(i int) bool { return int(p.candidates[i].from) >= token })
	}
	return p.candidates[at(r.From):at(r.To)]
}
