package linear

import (
	"cmp"
	"math"
	"slices"
)

// The chain sees a few words around each token. A second stage, a logistic
// regression, then judges each candidate span as a whole and against the rest
// of its note. It is fitted on notes that the chain was not trained on, so its
// output is a calibrated probability.

// The clues to a candidate. Model files depend on their order.
const (
	clueBias = iota
	clueChain
	clueChainHigh
	clueRivals
	clueRepeated
	clueEchoMean
	clueEchoBest
	clueRemembered
	clueRememberedRate
	clueForgotten
	clueUnbalanced
	clueLength
	clueOneToken
	clueCapitals
	clueShortForm
	clueLongFormScore
	clueLongForm
	clueShortFormScore
	clueConcept
	clueCondition
	clueCutsConcept
	clueWithinConcept
	clues
)

type candidate struct {
	mark
	phrase uint64
	clues  [clues]float32
}

// leastCandidate is the chain's probability from which a span is considered.
const leastCandidate = 0.02

// unseen is the probability given to a candidate that the chain did not propose.
const unseen = leastCandidate / 3

// leastEcho is the probability from which a span's words are looked for elsewhere in the note.
const leastEcho = 0.3

// proposer finds the candidates of notes. It serves one goroutine at a time.
type proposer struct {
	net        *network
	gains      []float64
	memory     memory
	lattice    lattice
	scores     []byRole
	marks      []mark
	candidates []candidate
	echoes     map[uint64]echo
}

// echo sums up the candidates of one note that have the same words and label.
type echo struct {
	count             int
	sum, best, second float32
}

func newProposer(net *network, m memory) *proposer {
	return &proposer{net: net, gains: net.followGains(), memory: m, lattice: lattice{beam: defaultBeam}, echoes: map[uint64]echo{}}
}

// propose returns a note's candidates in order, valid until the next call.
func (p *proposer) propose(n *note) []candidate {
	p.marks = p.marks[:0]
	for from := 0; from < len(n.words); {
		to := n.cut(from, 100)
		p.scores = p.net.score(p.scores, &n.rows, int32(from), int32(to))
		for i := range p.net.layers {
			p.lattice.run(p.net, &p.net.layers[i], p.scores, p.gains)
			p.marks = p.lattice.spans(p.marks, int32(from), leastCandidate)
		}
		from = to
	}
	p.addShortForms(n)
	p.addEchoes(n)
	slices.SortFunc(p.marks, func(a, b mark) int { return cmp.Or(inOrder(a, b), cmp.Compare(b.p, a.p)) })
	p.marks = slices.CompactFunc(p.marks, func(a, b mark) bool { return inOrder(a, b) == 0 })

	p.candidates = zeroed(p.candidates, len(p.marks))
	clear(p.echoes)
	for i, m := range p.marks {
		c := &p.candidates[i]
		c.mark, c.phrase = m, n.phrase(m.from, m.to)
		e := p.echoes[labelled(c.phrase, m.label)]
		p.echoes[labelled(c.phrase, m.label)] = echo{e.count + 1, e.sum + m.p, max(e.best, m.p), max(e.second, min(e.best, m.p))}
	}
	for i := range p.candidates {
		p.describe(n, &p.candidates[i])
	}
	p.compareRivals()
	p.compareForms(n)
	return p.candidates
}

// addEchoes proposes the other occurrences of each likely span.
func (p *proposer) addEchoes(n *note) {
	set, labels := phraseSet{newIndex(64)}, map[uint64][]int32{}
	for _, m := range p.marks {
		if m.p < leastEcho {
			continue
		}
		if phrase := n.phrase(m.from, m.to); !slices.Contains(labels[phrase], m.label) {
			set.add(n, m.from, m.to)
			labels[phrase] = append(labels[phrase], m.label)
		}
	}
	set.each(n, func(from, to int32, phrase uint64) {
		for _, label := range labels[phrase] {
			p.marks = append(p.marks, mark{from, to, label, unseen})
		}
	})
}

func (p *proposer) describe(n *note, c *candidate) {
	x := &c.clues
	x[clueBias], x[clueChain] = 1, logit(c.p)
	x[clueChainHigh] = max(x[clueChain], 0)
	if e := p.echoes[labelled(c.phrase, c.label)]; e.count > 1 {
		if e.best == c.p {
			e.best = e.second
		}
		x[clueRepeated] = log(float32(e.count))
		x[clueEchoMean] = (e.sum-c.p)/float32(e.count-1) - c.p
		x[clueEchoBest] = e.best - c.p
	}
	if marked, seen := p.memory[labelled(c.phrase, c.label)], p.memory[c.phrase]; marked > 0 {
		x[clueRemembered], x[clueRememberedRate] = 1, log((marked+0.5)/(max(seen-marked, 0)+0.5))
	} else if seen > 0 {
		x[clueForgotten] = 1
	}
	depth := 0
	for _, w := range n.words[c.from:c.to] {
		switch w.symbol {
		case '(', '[':
			depth++
		case ')', ']':
			depth--
		}
		if depth < 0 {
			break
		}
	}
	x[clueUnbalanced] = indicator(depth != 0)
	x[clueLength], x[clueOneToken] = log(float32(c.to-c.from)), indicator(c.to-c.from == 1)
	x[clueCapitals] = indicator(n.words[c.from].capital && n.words[c.to-1].capital)
	first, last := n.mentionAt(int(c.from)), n.mentionAt(int(c.to-1))
	startsInside, endsInside := first != nil && first.From < int(c.from), last != nil && last.To > int(c.to)
	switch {
	case first == last && (startsInside || endsInside):
		x[clueWithinConcept] = 1
	case startsInside || endsInside:
		x[clueCutsConcept] = 1
	case first != nil && first == last:
		x[clueConcept], x[clueCondition] = 1, indicator(first.Concept.Kind.IsCondition())
	}
}

// compareRivals gives each candidate the mass of the others that overlap it.
func (p *proposer) compareRivals() {
	for i := range p.candidates {
		a := &p.candidates[i]
		for j := i + 1; j < len(p.candidates) && p.candidates[j].from < a.to; j++ {
			if b := &p.candidates[j]; p.net.compete(a.label, b.label) {
				a.clues[clueRivals] += b.p
				b.clues[clueRivals] += a.p
			}
		}
	}
}

// choose keeps the likeliest candidates that do not overlap within a layer, in order.
func choose(net *network, judge judge, candidates []candidate, tokens int) []mark {
	ranked := make([]mark, 0, len(candidates))
	for i := range candidates {
		m := candidates[i].mark
		if m.p = judge.probability(&candidates[i]); m.p >= LeastConfidence {
			ranked = append(ranked, m)
		}
	}
	slices.SortFunc(ranked, func(a, b mark) int { return cmp.Or(cmp.Compare(b.p, a.p), inOrder(a, b)) })
	taken, chosen := make([]bool, tokens*len(net.layers)), ranked[:0]
	for _, m := range ranked {
		if span := taken[net.layerOf[m.label]*tokens:][m.from:m.to]; !slices.Contains(span, true) {
			chosen = append(chosen, m)
			for t := range span {
				span[t] = true
			}
		}
	}
	slices.SortFunc(chosen, inOrder)
	return chosen
}

// LeastConfidence is the confidence under which a span is not proposed at all.
const LeastConfidence = 0.03

func log(x float32) float32 { return float32(math.Log(float64(x))) }

func logit(p float32) float32 {
	p = min(max(p, 1e-4), 1-1e-4)
	return log(p / (1 - p))
}

func indicator(b bool) float32 {
	if b {
		return 1
	}
	return 0
}
