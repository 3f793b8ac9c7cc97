package flat

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"unsafe"

	"github.com/cespare/xxhash/v2"
)

// Column is one slice of a table.
type Column interface {
	bytes() []byte
	// resize gives the slice new memory for as many items as fit in so many bytes.
	resize(bytes uint64)
}

// Of makes a column of a slice, whose items must hold no pointer, string or slice.
func Of[T any](slice *[]T) Column { return column[T]{slice} }

type column[T any] struct{ slice *[]T }

func (c column[T]) bytes() []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(*c.slice))), len(*c.slice)*int(unsafe.Sizeof(*new(T))))
}

func (c column[T]) resize(bytes uint64) {
	*c.slice = make([]T, bytes/uint64(unsafe.Sizeof(*new(T))))
}

// Write stores each column's size, then their memory, then a checksum of these and
// of key. Only the same program can read that, so key must tell programs apart.
func Write(w io.Writer, key string, columns []Column) error {
	sum := xxhash.NewWithSeed(xxhash.Sum64String(key))
	blocks := [][]byte{nil}
	for _, c := range columns {
		blocks[0] = binary.LittleEndian.AppendUint64(blocks[0], uint64(len(c.bytes())))
		blocks = append(blocks, c.bytes())
	}
	for _, block := range blocks {
		if _, err := io.MultiWriter(w, sum).Write(block); err != nil {
			return err
		}
	}
	return binary.Write(w, binary.LittleEndian, sum.Sum64())
}

var errDamaged = errors.New("the stored tables are damaged")

// Read fills the columns from size bytes that [Write] wrote with the same key. On failure it leaves them empty.
// It copies, since a mapped file that is cut short or replaced on a network disk would kill the process.
func Read(r io.Reader, size int64, key string, columns []Column) error {
	err := read(r, uint64(size), key, columns)
	if err != nil {
		for _, c := range columns {
			c.resize(0)
		}
	}
	return err
}

func read(r io.Reader, size uint64, key string, columns []Column) error {
	const piece = 256 << 10 // summed while the processor's cache still has it
	sum := xxhash.NewWithSeed(xxhash.Sum64String(key))
	summed, sizes := io.TeeReader(r, sum), make([]uint64, len(columns))
	if err := binary.Read(summed, binary.LittleEndian, sizes); err != nil {
		return err
	}
	for i, c := range columns {
		if sizes[i] > size {
			return errDamaged
		}
		size -= sizes[i]
		c.resize(sizes[i])
		for block := range slices.Chunk(c.bytes(), piece) {
			if _, err := io.ReadFull(summed, block); err != nil {
				return err
			}
		}
	}
	var want uint64
	if binary.Read(r, binary.LittleEndian, &want) != nil || want != sum.Sum64() {
		return errDamaged
	}
	return nil
}
