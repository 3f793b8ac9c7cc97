package spool

import (
	"encoding/binary"
	"iter"
	"slices"
	"strings"
)

// Groups gathers records under keys. Only the keys stay in memory. The zero value is empty.
type Groups struct {
	file   File
	index  map[string]int // in latest
	latest []link         // of each key, in order of first use
}

// link locates a record, which on file starts with the link to its key's previous one. A zero size is none.
type link struct{ offset, size uint64 }

const linkSize = 16

// Add appends a record to its key's group.
func (g *Groups) Add(key string, record []byte) error {
	i, known := g.index[key]
	if !known {
		if g.index == nil {
			g.index = map[string]int{}
		}
		// The key may be part of a larger string, which it would keep alive.
		i, g.latest = len(g.latest), append(g.latest, link{})
		g.index[strings.Clone(key)] = i
	}
	previous := binary.LittleEndian.AppendUint64(make([]byte, 0, linkSize), g.latest[i].offset)
	previous = binary.LittleEndian.AppendUint64(previous, g.latest[i].size)
	g.latest[i] = link{uint64(g.file.Size()), uint64(linkSize + len(record))}
	_, err := g.file.Write(append(previous, record...))
	return err
}

// All yields each group's records in their order, and the groups in the order of their first records. An error ends it.
func (g *Groups) All() iter.Seq2[[][]byte, error] {
	return func(yield func([][]byte, error) bool) {
		for _, at := range g.latest {
			var records [][]byte
			for at.size > 0 {
				data := make([]byte, at.size)
				if _, err := g.file.ReadAt(data, int64(at.offset)); err != nil {
					yield(nil, err)
					return
				}
				at = link{binary.LittleEndian.Uint64(data), binary.LittleEndian.Uint64(data[linkSize/2:])}
				records = append(records, data[linkSize:])
			}
			if slices.Reverse(records); !yield(records, nil) {
				return
			}
		}
	}
}

// Close discards the records.
func (g *Groups) Close() { g.file.Close() }
