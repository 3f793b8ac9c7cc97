package linear

// maxPhrase is the most tokens in a phrase that is remembered or looked for again.
const maxPhrase = 12

// phrase hashes a run of tokens.
func (n *note) phrase(from, to int32) uint64 {
	var h uint64
	for _, w := range n.words[from:to] {
		h = join(h, w.key)
	}
	return h
}

// phraseSet finds known phrases in notes. It maps each prefix of a phrase to
// whether that is a whole phrase too.
type phraseSet struct{ *index }

func (s phraseSet) add(n *note, from, to int32) {
	if to-from > maxPhrase {
		return
	}
	var h uint64
	for _, w := range n.words[from:to] {
		h = join(h, w.key)
		s.intern(h, 0)
	}
	s.find(h).value = 1
}

// each calls visit for every occurrence of a phrase, by start and then by end.
func (s phraseSet) each(n *note, visit func(from, to int32, phrase uint64)) {
	for from := range n.words {
		var h uint64
		for to := from; to < len(n.words); to++ {
			h = join(h, n.words[to].key)
			e := s.find(h)
			if e.key == 0 {
				break
			}
			if e.value == 1 {
				visit(int32(from), int32(to+1), h)
			}
		}
	}
}

// memory counts how often each marked phrase occurs in the training notes, and
// how often with each label. Keys are phrases, alone or joined with a label.
type memory map[uint64]float32

func labelled(phrase uint64, label int32) uint64 { return join(phrase, uint64(label)+1) }

// markedPhrases returns the phrases that are marked anywhere in the examples.
func markedPhrases(examples []*example) phraseSet {
	set := phraseSet{newIndex(0)}
	for _, e := range examples {
		for _, m := range e.marks {
			set.add(e.note, m.from, m.to)
		}
	}
	return set
}

// remember counts the phrases of set in the examples. An occurrence within a
// longer span says nothing against a phrase, and is not counted.
func remember(set phraseSet, examples []*example) memory {
	counts := memory{}
	for _, e := range examples {
		widest := make([]mark, len(e.note.words))
		for _, m := range e.marks {
			counts[labelled(e.note.phrase(m.from, m.to), m.label)] += m.p
			for t := m.from; t < m.to; t++ {
				if m.to > widest[t].to {
					widest[t] = m
				}
			}
		}
		set.each(e.note, func(from, to int32, phrase uint64) {
			if m := widest[from]; m.to < to || m.from == from && m.to == to {
				counts[phrase]++
			}
		})
	}
	return counts
}
