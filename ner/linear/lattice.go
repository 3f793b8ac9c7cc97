package linear

import (
	"math"
	"slices"
)

// A token in a span has one of four roles. A token outside every span scores zero.
const (
	begin = iota
	inside
	end
	single
	roles
)

// byRole holds one number for each role.
type byRole = [roles]float32

// mark is a span counted in tokens, with its probability.
type mark struct {
	from, to, label int32
	p               float32
}

func (m mark) role(token int32) int {
	switch {
	case m.to-m.from == 1:
		return single
	case token == m.from:
		return begin
	case token == m.to-1:
		return end
	}
	return inside
}

// cell is a label that is still plausible at a token.
type cell struct {
	label int32
	next  int32   // the same label's cell at the next token, or -1
	best  float32 // the best score so far with the label open
	// gain is each role's exponentiated score over the column's scale; forward is the mass that reaches it.
	gain, forward [roles]float64
	// open and closed are the masses of all continuations, with the span going on or ended.
	open, closed float64
}

func (c *cell) ended() float64   { return c.forward[end] + c.forward[single] }
func (c *cell) started() float64 { return c.gain[begin]*c.open + c.gain[single]*c.closed }

func (c *cell) marginals() byRole {
	return byRole{
		float32(c.forward[begin] * c.open), float32(c.forward[inside] * c.open),
		float32(c.forward[end] * c.closed), float32(c.forward[single] * c.closed),
	}
}

type column struct {
	from, to       int32   // its cells
	best           float32 // the best score so far with no span open
	outside, scale float64
}

// lattice runs the forward-backward algorithm for one layer. It keeps only the
// labels within a beam, so a token costs little however many labels there are.
type lattice struct {
	beam    float32    // how far below the best path's score a cell's best path may be
	ahead   []prospect // by token and label
	cells   []cell
	columns []column
	openAt  []int32 // by label: one more than the index of its latest cell
}

const (
	defaultBeam = 6
	// maxScore keeps products of gains finite.
	maxScore   = 80
	impossible = -1e30
)

func (l *lattice) at(token int) []cell { return l.cells[l.columns[token].from:l.columns[token].to] }

// run fills the lattice. scores has a row of net.slots for each token, and
// follows holds the exponentiated weights of one label right after another.
func (l *lattice) run(net *network, layer *layer, scores []byRole, follows []float64) {
	l.cells, l.columns = l.cells[:0], l.columns[:0]
	l.openAt = zeroed(l.openAt, net.labels)
	floor := l.lookAhead(net, layer, scores) - l.beam
	last := column{outside: 1}
	for ahead := l.ahead; len(scores) > 0; scores, ahead = scores[net.slots:], ahead[len(layer.labels):] {
		last = l.advance(last, net, layer, scores[:net.slots], ahead, follows, floor)
		l.columns = append(l.columns, last)
	}
	l.backward(net.labels, follows)
}

// prospect is the best score from a token to the end, if a label starts at the token or goes on through it.
type prospect struct{ starting, going float32 }

// lookAhead finds every prospect and returns the best path's score. It leaves
// out the weights of touching spans, and so needs only sums and comparisons.
func (l *lattice) lookAhead(net *network, layer *layer, scores []byRole) float32 {
	tokens, width := len(scores)/net.slots, len(layer.labels)
	l.ahead = slices.Grow(l.ahead[:0], (tokens+1)*width)[:(tokens+1)*width]
	for i := range width {
		l.ahead[tokens*width+i].going = impossible
	}
	var rest float32
	for t := tokens - 1; t >= 0; t-- {
		row, here, next := scores[t*net.slots:], l.ahead[t*width:][:width], l.ahead[(t+1)*width:][:width]
		best := rest
		for i, label := range layer.labels {
			score, going := &row[label], next[i].going
			here[i] = prospect{max(score[single]+rest, score[begin]+going), max(score[end]+rest, score[inside]+going)}
			if here[i].starting > best {
				best = here[i].starting
			}
		}
		rest = best
	}
	return rest
}

func (l *lattice) advance(last column, net *network, layer *layer, row []byRole, ahead []prospect, follows []float64, floor float32) column {
	now := column{from: last.to, outside: last.outside, best: last.best}
	for i := last.from; i < last.to; i++ {
		now.outside += l.cells[i].ended()
		l.openAt[l.cells[i].label] = i + 1
	}
	now.scale = now.outside
	for i, label := range layer.labels {
		previous := l.openAt[label] - 1
		goesOn := previous >= last.from && l.cells[previous].best+ahead[i].going >= floor
		if !goesOn && last.best+ahead[i].starting < floor {
			continue
		}
		score := &row[label]
		entry := last.outside
		for i := last.from; i < last.to; i++ {
			entry += l.cells[i].ended() * follows[int(l.cells[i].label)*net.labels+int(label)]
		}
		c := cell{label: label, next: -1, best: last.best + score[begin]}
		now.best = max(now.best, last.best+score[single])
		c.gain[begin], c.gain[single] = exp(score[begin]), exp(score[single])
		c.forward[begin], c.forward[single] = entry*c.gain[begin], entry*c.gain[single]
		if goesOn {
			before := &l.cells[previous]
			open := before.forward[begin] + before.forward[inside]
			c.gain[inside], c.gain[end] = exp(score[inside]), exp(score[end])
			c.forward[inside], c.forward[end] = open*c.gain[inside], open*c.gain[end]
			c.best, now.best = max(c.best, before.best+score[inside]), max(now.best, before.best+score[end])
			before.next = int32(len(l.cells))
		}
		now.scale += c.forward[begin] + c.forward[inside] + c.ended()
		l.cells = append(l.cells, c)
	}
	now.to = int32(len(l.cells))
	inverse := 1 / now.scale
	// The floor keeps a path alive when every span that is open turns out to be impossible.
	now.outside = max(now.outside*inverse, 1e-100)
	for i := now.from; i < now.to; i++ {
		c := &l.cells[i]
		for role := range roles {
			c.gain[role] *= inverse
			c.forward[role] *= inverse
		}
	}
	return now
}

// finished is the mass of the paths that leave no span open at the last token.
func (l *lattice) finished() float64 {
	last := len(l.columns) - 1
	mass := l.columns[last].outside
	for i := range l.at(last) {
		mass += l.at(last)[i].ended()
	}
	return mass
}

func (l *lattice) backward(labels int, follows []float64) {
	last := len(l.columns) - 1
	outside := 1 / l.finished()
	for i := range l.at(last) {
		l.at(last)[i].closed = outside
	}
	for t := last - 1; t >= 0; t-- {
		here, after := l.at(t), l.at(t+1)
		stay := outside / l.columns[t+1].scale
		for i := range here {
			c := &here[i]
			c.closed = stay
			if c.next >= 0 {
				next := &l.cells[c.next]
				c.open = next.gain[inside]*next.open + next.gain[end]*next.closed
			}
		}
		outside = stay
		for j := range after {
			started := after[j].started()
			outside += started
			for i := range here {
				here[i].closed += started * follows[int(here[i].label)*labels+int(after[j].label)]
			}
		}
	}
}

// spans appends every span whose probability is at least floor, shifted by offset tokens.
func (l *lattice) spans(found []mark, offset int32, floor float64) []mark {
	for t := range l.columns {
		from, cells := int32(t)+offset, l.at(t)
		for i := range cells {
			c := &cells[i]
			if p := c.forward[single] * c.closed; p >= floor {
				found = append(found, mark{from, from + 1, c.label, float32(p)})
			}
			mass := c.forward[begin]
			for to := from + 2; mass*c.open >= floor; to++ {
				c = &l.cells[c.next]
				if p := mass * c.gain[end] * c.closed; p >= floor {
					found = append(found, mark{from, to, c.label, float32(p)})
				}
				mass *= c.gain[inside]
			}
		}
	}
	return found
}

// exp is right to seven digits, which is all that a float32 score holds, and
// several times as fast as math.Exp.
func exp(score float32) float64 {
	x := float64(score)
	if x > maxScore {
		x = maxScore
	} else if x < -maxScore {
		x = -maxScore
	}
	power := int64(x*math.Log2E + 1023.5)
	r := x - float64(power-1023)*math.Ln2
	series := 1 + r*(1+r*(1.0/2+r*(1.0/6+r*(1.0/24+r*(1.0/120+r*(1.0/720))))))
	return series * math.Float64frombits(uint64(power)<<52)
}

// zeroed returns n zero values, in buffer if it has room.
func zeroed[T any](buffer []T, n int) []T {
	if cap(buffer) < n {
		return make([]T, n, n+n/4)
	}
	clear(buffer[:n])
	return buffer[:n]
}
