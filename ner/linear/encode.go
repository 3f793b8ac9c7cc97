package linear

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"casebook/internal/flat"
)

// stored is a tagger as a model file holds it. Fields may be added, but never renamed or given another meaning.
type stored struct {
	Labels []string
	Layers [][]int32
	// Features has one hash for each run of blocks. A block's slot is negated and less one if it ends its run.
	Features []uint64
	Slots    []int32
	Weights  []float32
	Follows  []float32
	Judge    []float64
	Memory   table[uint64, float32]
	Classes  table[uint64, wordClasses]
	Hints    table[uint64, uint8]
	Reader   storedReader
	// Trailing, if not zero, is the size of the reader's vocabulary, which then follows
	// as plain text. It can be hundreds of megabytes, which gob would copy several times.
	Trailing int
}

// table is a map in the order of its keys, so that the same model is always the same file.
type table[K cmp.Ordered, V any] struct {
	Keys   []K
	Values []V
}

func tableOf[K cmp.Ordered, V any](m map[K]V) table[K, V] {
	t := table[K, V]{Keys: slices.Sorted(maps.Keys(m))}
	for _, key := range t.Keys {
		t.Values = append(t.Values, m[key])
	}
	return t
}

func (t table[K, V]) toMap() map[K]V {
	m := make(map[K]V, len(t.Keys))
	for i := range min(len(t.Keys), len(t.Values)) {
		m[t.Keys[i]] = t.Values[i]
	}
	return m
}

// MarshalBinary returns the tagger's part of a model file.
func (t *Tagger) MarshalBinary() ([]byte, error) {
	reader, err := t.reader.store()
	if err != nil {
		return nil, err
	}
	s := stored{
		Labels: t.labels, Follows: t.net.follows, Judge: t.judge,
		Memory: tableOf(t.memory), Classes: tableOf(t.lexicon.classes), Hints: tableOf(t.lexicon.hints), Reader: reader,
	}
	for _, layer := range t.net.layers {
		s.Layers = append(s.Layers, layer.labels)
	}
	keys := keysByBlock(t.net, t.index)
	for i, b := range t.net.blocks {
		if keys[i] != 0 {
			s.Features = append(s.Features, keys[i])
		}
		slot := int32(b.slot)
		if b.last {
			slot = ^slot
		}
		s.Slots, s.Weights = append(s.Slots, slot), append(s.Weights, b.weights[:]...)
	}
	var buffer bytes.Buffer
	s.Reader.Vocabulary, s.Trailing = "", len(reader.Vocabulary)
	err = gob.NewEncoder(&buffer).Encode(s)
	return append(buffer.Bytes(), reader.Vocabulary...), err
}

var errInconsistent = errors.New("its weights do not fit together")

// Unmarshal makes a tagger from what [Tagger.MarshalBinary] returned.
func Unmarshal(data []byte) (*Tagger, error) {
	var s stored
	rest := bytes.NewReader(data)
	if err := gob.NewDecoder(rest).Decode(&s); err != nil {
		return nil, fmt.Errorf("read weights: %w", err)
	}
	if s.Trailing != rest.Len() {
		return nil, errInconsistent
	} else if s.Trailing > 0 {
		s.Reader.Vocabulary = flat.View(data[len(data)-s.Trailing:]) // restore keeps no part of it
	}
	net, err := s.network()
	if err != nil {
		return nil, err
	}
	reader, err := s.Reader.restore()
	if err != nil {
		return nil, err
	}
	return &Tagger{
		labels: s.Labels, net: net, index: indexBlocks(s.Features, net.blocks), judge: s.Judge,
		memory: s.Memory.toMap(), lexicon: &lexicon{classes: s.Classes.toMap(), hints: s.Hints.toMap()}, reader: reader,
	}, nil
}

// network checks everything that tagging takes on trust.
func (s *stored) network() (*network, error) {
	labels := slices.Sorted(slices.Values(slices.Concat(s.Layers...)))
	for i, label := range labels {
		if int(label) != i {
			return nil, errInconsistent
		}
	}
	n := len(s.Labels)
	if n == 0 || len(labels) != n || len(s.Follows) != n*n || len(s.Judge) != clues+n || len(s.Weights) != roles*len(s.Slots) ||
		slices.ContainsFunc(s.Layers, func(layer []int32) bool { return len(layer) == 0 }) ||
		slices.ContainsFunc(s.Weights, wild) || slices.ContainsFunc(s.Follows, wild) || slices.ContainsFunc(s.Judge, wild) {
		return nil, errInconsistent
	}
	net := newNetwork(s.Layers)
	net.follows, net.blocks = s.Follows, make([]block, len(s.Slots))
	features, last := 0, true
	for i, slot := range s.Slots {
		if last = slot < 0; last {
			slot, features = ^slot, features+1
		}
		if int(slot) >= net.slots {
			return nil, errInconsistent
		}
		net.blocks[i] = block{byRole(s.Weights[roles*i:]), uint16(slot), last}
	}
	if !last || features != len(s.Features) {
		return nil, errInconsistent
	}
	return net, nil
}

func wild[F float32 | float64](weight F) bool {
	return math.IsNaN(float64(weight)) || math.Abs(float64(weight)) > 1e3
}
