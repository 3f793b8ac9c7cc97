package linear

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
)

// piece is a run of a note's tokens, about a sentence, that makes one step of training.
type piece struct {
	rows     *rows
	from, to int32
	marks    []mark // counted from the piece's start, in order
}

const (
	learningRate = 0.1
	// damping keeps the first steps of a rare feature small.
	damping = 1
	dropout = 0.4
	// margin is the score by which each token of a marked span should win.
	margin = 1
	// tieAll and tieEdge say how far a step for one role moves the others; see precondition.
	tieAll  = 0.5
	tieEdge = 0.3
	// negligible is the length of a gradient that is not worth a step.
	negligible = 0.02
	// followRate speeds up the weights of touching spans, which have no features to share the work.
	followRate = 3
)

// descent fits a network by stochastic gradient descent with AdaGrad steps.
// Dropout and the averaging of late epochs keep it from memorising.
type descent struct {
	net     *network
	lattice lattice
	gains   []float64
	random  *rand.Rand

	squares, followSquares []float32 // summed squared gradients

	kept             rows     // the features that dropout left in the current piece
	scores, gradient []byRole // by token and slot
	followGradient   []float32
	followsTouched   []int32
	sizes            []float32 // by slot: the squared length of the current token's gradient
}

func newDescent(layout *network, seed uint64) *descent {
	net := *layout
	net.blocks, net.follows = slices.Clone(net.blocks), slices.Clone(net.follows)
	return &descent{
		net: &net, lattice: lattice{beam: defaultBeam}, gains: net.followGains(),
		random:  rand.New(rand.NewPCG(seed, 0)),
		squares: make([]float32, len(net.blocks)), sizes: make([]float32, net.slots),
		followSquares: make([]float32, len(net.follows)), followGradient: make([]float32, len(net.follows)),
	}
}

// schedule says how many epochs see all pieces, and how many after them see only
// the trusted ones, so that people's labels have the last word.
type schedule struct{ mixed, trusted int }

// fit trains on pieces, calling tick after each epoch, and returns the network.
func (d *descent) fit(ctx context.Context, trusted, auxiliary []piece, epochs schedule, tick func()) (*network, error) {
	all := slices.Concat(trusted, auxiliary)
	for range epochs.mixed {
		if err := d.epoch(ctx, all); err != nil {
			return nil, err
		}
		tick()
	}
	mean, averaged := make([]byRole, len(d.net.blocks)), (epochs.trusted+1)/2
	for left := epochs.trusted; left > 0; left-- {
		if err := d.epoch(ctx, trusted); err != nil {
			return nil, err
		}
		for i := 0; i < len(mean) && left <= averaged; i++ {
			accumulate(&mean[i], &d.net.blocks[i].weights)
		}
		tick()
	}
	scale := (1 - dropout) / float32(averaged)
	for i, sum := range mean {
		d.net.blocks[i].weights = byRole{sum[0] * scale, sum[1] * scale, sum[2] * scale, sum[3] * scale}
	}
	return d.net, nil
}

func (d *descent) epoch(ctx context.Context, pieces []piece) error {
	d.random.Shuffle(len(pieces), func(i, j int) { pieces[i], pieces[j] = pieces[j], pieces[i] })
	for i := range pieces {
		if i%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		d.drop(&pieces[i])
		d.differentiate(pieces[i].marks, margin)
		d.step()
	}
	return nil
}

// drop chooses the features that this step sees.
func (d *descent) drop(p *piece) {
	d.kept.reset()
	all := int(p.rows.starts[p.to] - p.rows.starts[p.from])
	kept, n := slices.Grow(d.kept.features, all)[:all], 0
	state, limit := d.random.Uint64(), uint64(math.Round(dropout*(1<<32)))
	for t := p.from; t < p.to; t++ {
		for _, feature := range p.rows.at(t) {
			state = state*6364136223846793005 + 1442695040888963407
			kept[n] = feature
			n += int((limit - state>>32) >> 63) // without a branch, which could not be predicted
		}
		d.kept.starts = append(d.kept.starts, int32(n))
	}
	d.kept.features = kept[:n]
}

// differentiate computes the gradient of the expected negative log likelihood,
// when each mark is present with its own probability. The marks must win by margin.
func (d *descent) differentiate(marks []mark, margin float32) {
	net := d.net
	d.scores = net.score(d.scores, &d.kept, 0, int32(d.kept.len()))
	d.gradient = zeroed(d.gradient, len(d.scores))
	for i, m := range marks {
		for t := m.from; t < m.to; t++ {
			at := int(t)*net.slots + int(m.label)
			d.gradient[at][m.role(t)] -= m.p
			d.scores[at][m.role(t)] -= margin * m.p
		}
		for _, next := range marks[i+1:] {
			if next.from > m.to {
				break
			}
			if next.from == m.to && net.compete(m.label, next.label) {
				d.addFollow(m.label*int32(net.labels)+next.label, -m.p*next.p)
			}
		}
	}
	for i := range net.layers {
		d.lattice.run(net, &net.layers[i], d.scores, d.gains)
		d.addExpectations(&net.layers[i])
	}
}

func (d *descent) addExpectations(layer *layer) {
	var before []cell
	for t := range d.lattice.columns {
		row, cells := d.gradient[t*d.net.slots:][:d.net.slots], d.lattice.at(t)
		for i := range cells {
			p := cells[i].marginals()
			accumulate(&row[cells[i].label], &p)
			if p[begin]+p[single] < 1e-4 {
				continue
			}
			started := cells[i].started()
			for j := range before {
				pair := before[j].label*int32(d.net.labels) + cells[i].label
				if joint := before[j].ended() * d.gains[pair] * started; joint > 1e-4 {
					d.addFollow(pair, float32(joint))
				}
			}
		}
		if len(layer.labels) > 1 {
			for _, label := range layer.labels {
				accumulate(&row[layer.shared], &row[label])
			}
		}
		before = cells
	}
}

func (d *descent) addFollow(pair int32, gradient float32) {
	if d.followGradient[pair] == 0 {
		d.followsTouched = append(d.followsTouched, pair)
	}
	d.followGradient[pair] += gradient
}

// step moves the weights against the gradient.
func (d *descent) step() {
	blocks := d.net.blocks
	for t := range d.kept.len() {
		row := d.gradient[t*d.net.slots:][:d.net.slots]
		if !d.precondition(row) {
			continue
		}
		for _, i := range d.kept.at(int32(t)) {
			for ; ; i++ {
				b := &blocks[i]
				if size := d.sizes[b.slot]; size > 0 {
					d.squares[i] += size
					rate, g := stepSize(d.squares[i]), &row[b.slot]
					b.weights[0] -= rate * g[0]
					b.weights[1] -= rate * g[1]
					b.weights[2] -= rate * g[2]
					b.weights[3] -= rate * g[3]
				}
				if b.last {
					break
				}
			}
		}
	}
	for _, pair := range d.followsTouched {
		g := d.followGradient[pair]
		d.followSquares[pair] += g * g
		d.net.follows[pair] -= followRate * stepSize(d.followSquares[pair]) * g
		d.gains[pair], d.followGradient[pair] = exp(d.net.follows[pair]), 0
	}
	d.followsTouched = d.followsTouched[:0]
}

func stepSize(squares float32) float32 {
	return learningRate / float32(math.Sqrt(float64(squares+damping)))
}

// precondition ties the roles together, as if there were also weights for
// being in a span, starting one and ending one. It reports whether any slot's
// gradient is worth a step; for most tokens none is.
func (d *descent) precondition(row []byRole) (worthwhile bool) {
	for slot := range row {
		g := &row[slot]
		size := g[0]*g[0] + g[1]*g[1] + g[2]*g[2] + g[3]*g[3]
		if size < negligible*negligible {
			d.sizes[slot] = 0
			continue
		}
		all := tieAll * (g[0] + g[1] + g[2] + g[3])
		starts, ends := tieEdge*(g[begin]+g[single]), tieEdge*(g[end]+g[single])
		*g = byRole{g[begin] + all + starts, g[inside] + all, g[end] + all + ends, g[single] + all + starts + ends}
		d.sizes[slot], worthwhile = size, true
	}
	return worthwhile
}
