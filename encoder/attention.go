package encoder

import (
	"math"
	"sync"

	"casebook/encoder/kernel"
)

// attention is the work of one head on one sequence.
type attention struct {
	kernel.Multiplier
	// index is the same on the way back.
	index, start, length, column, size, width int
	weights, dropped, gradients               kernel.Matrix
}

var attentions = sync.Pool{New: func() any { return new(attention) }}

// The parts of a projection.
const (
	queries = iota
	keys
	values
)

func (p *pass) eachHead(do func(*attention)) {
	kernel.Each((len(p.starts)-1)*p.Heads, func(i int) {
		a := attentions.Get().(*attention)
		defer attentions.Put(a)
		sequence := i / p.Heads
		a.index, a.start, a.length = i, p.starts[sequence], p.starts[sequence+1]-p.starts[sequence]
		a.size, a.width = p.Width/p.Heads, p.Width
		a.column = i % p.Heads * a.size
		do(a)
	})
}

// of views this head's share of a part of a matrix.
func (a *attention) of(m kernel.Matrix, part int) kernel.Matrix {
	return m.Part(a.start, a.length, part*a.width+a.column, a.size)
}

func (a *attention) scale() float32 { return float32(1 / math.Sqrt(float64(a.size))) }

// weigh sets how much each token attends to each other.
func (a *attention) weigh(projected kernel.Matrix) {
	a.Product(exact, a.weights.Resize(a.length, a.length), a.of(projected, queries).ByRow(), a.of(projected, keys).ByRow(), nil)
	for i := range a.length {
		kernel.Softmax(a.weights.Row(i), a.scale())
	}
}

func (p *pass) attend(layer int, projected, out kernel.Matrix) {
	p.eachHead(func(a *attention) {
		a.weigh(projected)
		p.drop(a.weights.Data, layer, atAttention, a.index)
		a.Product(exact, a.of(out, 0), a.weights.ByRow(), a.of(projected, values).ByColumn(), nil)
	})
}

// attendBack works out the weights again, since keeping them would take memory by the square of the length.
func (p *pass) attendBack(layer int, projected, dOut, dProjected kernel.Matrix) {
	p.eachHead(func(a *attention) {
		a.weigh(projected)
		dropped, d := a.dropped.Resize(a.length, a.length), a.gradients.Resize(a.length, a.length)
		copy(dropped.Data, a.weights.Data)
		p.drop(dropped.Data, layer, atAttention, a.index)
		a.Product(exact, a.of(dProjected, values), dropped.ByColumn(), a.of(dOut, 0).ByColumn(), nil)

		a.Product(exact, d, a.of(dOut, 0).ByRow(), a.of(projected, values).ByRow(), nil)
		kernel.Multiply(d.Data, dropped.Data)
		for i := range a.length {
			kernel.Combine(d.Row(i), d.Row(i), a.weights.Row(i), a.scale(), -a.scale()*kernel.Sum(d.Row(i)), 0)
		}
		a.Product(exact, a.of(dProjected, queries), d.ByRow(), a.of(projected, keys).ByColumn(), nil)
		a.Product(exact, a.of(dProjected, keys), d.ByColumn(), a.of(projected, queries).ByColumn(), nil)
	})
}
