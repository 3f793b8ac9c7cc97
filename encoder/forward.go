package encoder

import (
	"errors"
	"math"

	"casebook/encoder/kernel"
)

// rowsPerTask is the number of tokens that a core takes at a time.
const rowsPerTask = 32

// pass takes batches through a network, and holds the memory for that. The
// sequences of a batch lie end to end, a row for each token, with no padding.
type pass struct {
	*network
	kernel *kernel.Kernel
	kernel.Multiplier
	// training keeps what the way back needs, and turns on dropout.
	training bool
	// noise seeds this batch's dropout.
	noise uint64
	// observe, if set, is shown the input of each linear map.
	observe func(*linear, kernel.Matrix)

	starts   []int   // of each sequence, and the end
	wanted   []int   // the rows that the last layer finishes
	hinted   []uint8 // by row
	embedded normed
	tapes    []tape
	scores   kernel.Matrix
	// The last layer's input and attention, in the wanted rows.
	wantedInput, wantedAttention kernel.Matrix
}

// tape is what one layer computed.
type tape struct {
	projected, attended, inner, slopes kernel.Matrix
	middle, out                        normed
}

// normed is the result of a normalisation, with the standardised input and the factor of each row.
type normed struct{ standard, factors, result kernel.Matrix }

// site is a place in a layer where dropout happens.
type site int

const (
	atInput site = iota
	atAttention
	atMix
	atDown
	atHead
)

// drop applies dropout to a part of a site. The way back calls it again, and gets the same mask.
func (p *pass) drop(x []float32, layer int, at site, part int) {
	if !p.training {
		return
	}
	share := p.Dropout
	if at == atAttention {
		share = p.AttentionDropout
	}
	kernel.Dropout(x, uint32(scramble(p.noise+uint64(layer)<<48+uint64(at)<<40+uint64(part))), share)
}

// scramble is the output function of SplitMix64.
func scramble(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func eachRow(rows int, do func(i int)) {
	kernel.Ranges(rows, rowsPerTask, func(from, to int) {
		for i := from; i < to; i++ {
			do(i)
		}
	})
}

// forward returns a row for each wanted id: the classifier's scores or, if there is none, the last layer's states.
func (p *pass) forward(batch []Sequence) (kernel.Matrix, error) {
	x, err := p.embed(batch)
	if err != nil {
		return x, err
	}
	if p.tapes == nil {
		p.tapes = make([]tape, p.Layers)
	}
	for i := range p.layers {
		t := &p.tapes[0]
		if p.training {
			t = &p.tapes[i]
		}
		x = p.forwardLayer(i, t, x)
	}
	if p.head == nil {
		return x, nil
	}
	eachRow(x.Rows, func(i int) { p.drop(x.Row(i), 0, atHead, i) })
	return p.apply(p.head, &p.scores, x), nil
}

func (p *pass) embed(batch []Sequence) (kernel.Matrix, error) {
	if err := p.lay(batch); err != nil {
		return kernel.Matrix{}, err
	}
	x, errs := p.embedded.standard.Resize(p.starts[len(batch)], p.Width), make([]error, len(batch))
	kernel.Each(len(batch), func(s int) {
		for at, id := range batch[s].IDs {
			row := x.Row(p.starts[s] + at)
			if errs[s] = p.words.Read(row, int(id)*p.Width); errs[s] != nil {
				return
			}
			kernel.Add(row, p.segments.values)
			kernel.Add(row, p.positions.values[(p.firstPosition()+at)*p.Width:])
			if hint := int(p.hinted[p.starts[s]+at]); hint > 0 {
				kernel.Add(row, p.hints.values[(hint-1)*p.Width:])
			}
		}
	})
	x = p.normalize(p.inputNorm, &p.embedded, func(int, []float32) {})
	eachRow(x.Rows, func(i int) { p.drop(x.Row(i), 0, atInput, i) })
	return x, errors.Join(errs...)
}

func (p *pass) forwardLayer(index int, t *tape, x kernel.Matrix) kernel.Matrix {
	l := &p.layers[index]
	residual := func(at site, input kernel.Matrix) func(int, []float32) {
		return func(i int, row []float32) {
			p.drop(row, index, at, i)
			kernel.Add(row, input.Row(i))
		}
	}
	p.attend(index, p.apply(l.project, &t.projected, x), t.attended.Resize(x.Rows, p.Width))
	attended := t.attended
	if index == p.Layers-1 {
		x, attended = p.gather(&p.wantedInput, x), p.gather(&p.wantedAttention, attended)
	}
	p.apply(l.mix, &t.middle.standard, attended)
	middle := p.normalize(l.attentionNorm, &t.middle, residual(atMix, x))

	p.applyDown(l.down, t, p.apply(l.up, &t.inner, middle))
	return p.normalize(l.outNorm, &t.out, residual(atDown, middle))
}

// applyDown takes the inner states through the activation first.
func (p *pass) applyDown(l *linear, t *tape, inner kernel.Matrix) {
	switch {
	case p.training:
		t.slopes.Resize(inner.Rows, p.Inner)
		eachRow(inner.Rows, func(i int) { kernel.GELU(inner.Row(i), inner.Row(i), t.slopes.Row(i)) })
	case l.packed == nil || p.observe != nil:
		eachRow(inner.Rows, func(i int) { kernel.GELU(inner.Row(i), inner.Row(i), nil) })
	default:
		p.ProductOfMapped(t.out.standard.Resize(inner.Rows, p.Width), inner.ByRow(), func(dst, row []float32) {
			if l.scale == nil {
				kernel.GELU(dst, row, nil)
				return
			}
			kernel.RoughGELU(dst, row)
			l.even(dst, dst)
		}, l.packed)
		return
	}
	p.apply(l, &t.out.standard, inner)
}

// exact is for the products that are small and sensitive: attention and the classifier.
var exact = kernel.Best(kernel.Bits32)

func (p *pass) kernelFor(l *linear, usual *kernel.Kernel) *kernel.Kernel {
	if l == p.head {
		return exact
	}
	return usual
}

func (p *pass) apply(l *linear, into *kernel.Matrix, x kernel.Matrix) kernel.Matrix {
	if p.observe != nil {
		p.observe(l, x)
	}
	out := into.Resize(x.Rows, l.outputs)
	switch {
	case l.scale != nil:
		p.ProductOfMapped(out, x.ByRow(), l.even, l.packed)
	case l.packed != nil:
		p.ProductPacked(out, x.ByRow(), l.packed)
	default:
		p.Product(p.kernelFor(l, p.kernel), out, x.ByRow(), l.matrix(l.weight.values).ByRow(), l.bias.values)
	}
	return out
}

// normalize finds its input in to.standard, and lets prepare finish each row while it is in the cache.
func (p *pass) normalize(n norm, to *normed, prepare func(i int, row []float32)) kernel.Matrix {
	rows, width := to.standard.Rows, float32(p.Width)
	result, factors := to.result.Resize(rows, p.Width), to.factors.Resize(rows, 1).Data
	eachRow(rows, func(i int) {
		row := to.standard.Row(i)
		prepare(i, row)
		kernel.Scale(row, row, 1, -kernel.Sum(row)/width)
		factors[i] = float32(1 / math.Sqrt(float64(kernel.Dot(row, row)/width+p.Epsilon)))
		kernel.Scale(row, row, factors[i], 0)
		kernel.Affine(result.Row(i), row, n.gain.values, n.bias.values)
	})
	return result
}
