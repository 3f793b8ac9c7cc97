package linear

import "math"

// layer is a set of labels that compete for tokens. Labels whose spans overlap
// are in different layers, and each layer is a chain of its own.
type layer struct {
	labels []int32
	// shared is the slot of the weights that all its labels have in common, so
	// that a rare label learns where spans begin from the others. A lone label is its own.
	shared int32
}

// block holds a feature's weights for one slot. A feature is known by the
// index of its first block, and has blocks only for the labels it was seen with.
type block struct {
	weights byRole
	slot    uint16
	last    bool
}

// network holds the parameters of the conditional random field.
type network struct {
	labels, slots int
	layers        []layer
	layerOf       []int // by label
	blocks        []block
	follows       []float32 // by label, then by the label of a span that touches its end
}

// newNetwork lays out slots for the given layers of labels.
func newNetwork(layers [][]int32) *network {
	net := &network{}
	for _, labels := range layers {
		net.labels += len(labels)
	}
	net.slots, net.layerOf = net.labels, make([]int, net.labels)
	for i, labels := range layers {
		for _, label := range labels {
			net.layerOf[label] = i
		}
		shared := labels[0]
		if len(labels) > 1 {
			shared = int32(net.slots)
			net.slots++
		}
		net.layers = append(net.layers, layer{labels, shared})
	}
	net.follows = make([]float32, net.labels*net.labels)
	return net
}

func (n *network) compete(a, b int32) bool { return n.layerOf[a] == n.layerOf[b] }

// rows lists the features of consecutive tokens.
type rows struct {
	features []int32
	starts   []int32 // one more than there are tokens
}

func (r *rows) len() int           { return len(r.starts) - 1 }
func (r *rows) at(i int32) []int32 { return r.features[r.starts[i]:r.starts[i+1]] }
func (r *rows) endToken()          { r.starts = append(r.starts, int32(len(r.features))) }
func (r *rows) reset()             { r.features, r.starts = r.features[:0], append(r.starts[:0], 0) }

// add adds the weights of features to one token's row of slots.
func (n *network) add(row []byRole, features []int32) { addBlocks(row[:n.slots], n.blocks, features) }

// addBlocksPlainly is addBlocks for processors that have no version of their own.
func addBlocksPlainly(row []byRole, blocks []block, features []int32) {
	for _, i := range features {
		for ; ; i++ {
			b := &blocks[i]
			accumulate(&row[b.slot], &b.weights)
			if b.last {
				break
			}
		}
	}
}

// share completes a row by adding each layer's shared slot to its labels.
func (n *network) share(row []byRole) {
	for i := range n.layers {
		if layer := &n.layers[i]; len(layer.labels) > 1 {
			shared := row[layer.shared]
			for _, label := range layer.labels {
				accumulate(&row[label], &shared)
			}
		}
	}
}

// score returns the rows of slots for tokens from up to to.
func (n *network) score(buffer []byRole, r *rows, from, to int32) []byRole {
	scores := zeroed(buffer, int(to-from)*n.slots)
	for t := from; t < to; t++ {
		row := scores[int(t-from)*n.slots:][:n.slots]
		n.add(row, r.at(t))
		n.share(row)
	}
	return scores
}

func (n *network) followGains() []float64 {
	gains := make([]float64, len(n.follows))
	for i, weight := range n.follows {
		gains[i] = math.Exp(float64(weight))
	}
	return gains
}

func accumulate(sum, x *byRole) {
	sum[0] += x[0]
	sum[1] += x[1]
	sum[2] += x[2]
	sum[3] += x[3]
}
