package linear

import "slices"

// allot gives every feature its blocks: one for each layer's shared slot, and
// one for each label that it was seen with. It renumbers the features in the
// examples and in x by their first block.
func allot(net *network, x *index, examples []*example) {
	seenWith := make([][]uint16, x.used)
	shared := make([]uint16, len(net.layers))
	for i, layer := range net.layers {
		shared[i] = uint16(layer.shared)
	}
	for _, e := range examples {
		for _, m := range e.marks {
			label := uint16(m.label)
			if slices.Contains(shared, label) {
				continue
			}
			r := &e.note.rows
			for _, feature := range r.features[r.starts[m.from]:r.starts[m.to]] {
				if !slices.Contains(seenWith[feature], label) {
					seenWith[feature] = append(seenWith[feature], label)
				}
			}
		}
	}
	first := make([]int32, x.used)
	for feature, labels := range seenWith {
		first[feature] = int32(len(net.blocks))
		for _, slot := range shared {
			net.blocks = append(net.blocks, block{slot: slot})
		}
		for _, slot := range labels {
			net.blocks = append(net.blocks, block{slot: slot})
		}
		net.blocks[len(net.blocks)-1].last = true
	}
	for _, e := range examples {
		for i, feature := range e.note.rows.features {
			e.note.rows.features[i] = first[feature]
		}
	}
	for i := range x.entries {
		if e := &x.entries[i]; e.key != 0 {
			e.value = first[e.value]
		}
	}
}

// leastWeight is the size under which a block changes no decision worth its time.
const leastWeight = 0.02

// prune drops negligible blocks from net, and returns the index of the features that are left.
func prune(net *network, x *index) *index {
	keys := keysByBlock(net, x)
	var blocks []block
	var kept []uint64
	var key uint64
	for i, b := range net.blocks {
		if keys[i] != 0 {
			key = keys[i]
		}
		if w := b.weights; max(w[0], w[1], w[2], w[3], -w[0], -w[1], -w[2], -w[3]) < leastWeight {
			continue
		}
		if len(kept) > 0 && kept[len(kept)-1] == key {
			blocks[len(blocks)-1].last = false
		} else {
			kept = append(kept, key)
		}
		b.last = true
		blocks = append(blocks, b)
	}
	net.blocks = blocks
	return indexBlocks(kept, blocks)
}

// indexBlocks maps each key to the first block of its feature.
func indexBlocks(keys []uint64, blocks []block) *index {
	x := newIndex(len(keys))
	first := 0
	for i, b := range blocks {
		if b.last {
			x.intern(keys[0], int32(first))
			keys, first = keys[1:], i+1
		}
	}
	x.seal()
	return x
}

// keysByBlock returns each feature's hash at its first block, and zero at the others.
func keysByBlock(net *network, x *index) []uint64 {
	keys := make([]uint64, len(net.blocks))
	for _, e := range x.entries {
		if e.key != 0 {
			keys[e.value] = e.key
		}
	}
	return keys
}
