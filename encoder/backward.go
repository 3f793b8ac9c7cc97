package encoder

import "casebook/encoder/kernel"

// backPass holds the gradients of a batch's states on their way back through a pass.
type backPass struct {
	pass
	backKernel *kernel.Kernel
	// stream is the gradient of the states that the residual connections carry, and branch that of what joins them.
	stream, branch, wide, returned kernel.Matrix
}

// columnsPerTask splits a sum over tokens by columns, so that its order never changes.
const columnsPerTask = 192

// backward sets the gradients of all parameters, from those of the scores that forward last returned.
func (p *backPass) backward(dScores kernel.Matrix) {
	p.applyBack(p.head, p.tapes[p.Layers-1].out.result, dScores, &p.stream)
	eachRow(dScores.Rows, func(i int) { p.drop(p.stream.Row(i), 0, atHead, i) })
	for i := p.Layers - 1; i >= 0; i-- {
		x := p.embedded.result
		if i > 0 {
			x = p.tapes[i-1].out.result
		}
		p.backwardLayer(i, x)
	}
	eachRow(p.stream.Rows, func(i int) { p.drop(p.stream.Row(i), 0, atInput, i) })
	p.normalizeBack(p.inputNorm, &p.embedded)
	clear(p.positions.gradients)
	sumRows(p.segments.gradients[:p.Width], p.stream)
	for s, end := range p.starts[1:] {
		rows := p.stream.Data[p.starts[s]*p.Width : end*p.Width]
		kernel.Add(p.positions.gradients[p.firstPosition()*p.Width:][:len(rows)], rows)
	}
	if p.hints != nil {
		clear(p.hints.gradients)
	}
	for i, hint := range p.hinted {
		if hint > 0 {
			kernel.Add(p.hints.gradients[int(hint-1)*p.Width:][:p.Width], p.stream.Row(i))
		}
	}
}

func (p *backPass) backwardLayer(index int, x kernel.Matrix) {
	l, t := &p.layers[index], &p.tapes[index]
	fork := func(at site) kernel.Matrix {
		branch := p.branch.Resize(p.stream.Rows, p.Width)
		eachRow(p.stream.Rows, func(i int) {
			copy(branch.Row(i), p.stream.Row(i))
			p.drop(branch.Row(i), index, at, i)
		})
		return branch
	}
	join := func() { eachRow(p.stream.Rows, func(i int) { kernel.Add(p.stream.Row(i), p.returned.Row(i)) }) }

	p.normalizeBack(l.outNorm, &t.out)
	p.applyBack(l.down, t.inner, fork(atDown), &p.wide)
	eachRow(p.stream.Rows, func(i int) { kernel.Multiply(p.wide.Row(i), t.slopes.Row(i)) })
	p.applyBack(l.up, t.middle.result, p.wide, &p.returned)
	join()

	p.normalizeBack(l.attentionNorm, &t.middle)
	if index == p.Layers-1 {
		p.applyBack(l.mix, p.wantedAttention, fork(atMix), &p.returned)
		p.scatter(&p.returned)
		p.scatter(&p.stream)
	} else {
		p.applyBack(l.mix, t.attended, fork(atMix), &p.returned)
	}
	p.attendBack(index, t.projected, p.returned, p.wide.Resize(x.Rows, 3*p.Width))
	p.applyBack(l.project, x, p.wide, &p.returned)
	join()
}

func (p *backPass) applyBack(l *linear, x, dOut kernel.Matrix, dx *kernel.Matrix) {
	k := p.kernelFor(l, p.backKernel)
	p.Product(k, l.matrix(l.weight.gradients), dOut.ByColumn(), x.ByColumn(), nil)
	p.Product(k, dx.Resize(x.Rows, x.Columns), dOut.ByRow(), l.matrix(l.weight.values).ByColumn(), nil)
	sumRows(l.bias.gradients, dOut)
}

func sumRows(total []float32, m kernel.Matrix) {
	clear(total)
	kernel.Ranges(m.Columns, 2*columnsPerTask, func(from, to int) {
		for i := range m.Rows {
			kernel.Add(total[from:to], m.Row(i)[from:to])
		}
	})
}

// normalizeBack takes the stream back through a normalisation.
func (p *backPass) normalizeBack(n norm, was *normed) {
	sumRows(n.bias.gradients, p.stream)
	clear(n.gain.gradients)
	kernel.Ranges(p.Width, columnsPerTask, func(from, to int) {
		total := n.gain.gradients[from:to]
		for i := range p.stream.Rows {
			kernel.Affine(total, p.stream.Row(i)[from:to], was.standard.Row(i)[from:to], total)
		}
	})
	eachRow(p.stream.Rows, func(i int) {
		d, standard, factor := p.stream.Row(i), was.standard.Row(i), was.factors.Data[i]
		kernel.Multiply(d, n.gain.values)
		mean := -factor / float32(p.Width)
		kernel.Combine(d, d, standard, factor, mean*kernel.Dot(d, standard), mean*kernel.Sum(d))
	})
}
