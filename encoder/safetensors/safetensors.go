// Package safetensors reads and writes files of named tensors. Numbers stay in
// the file until they are asked for, so a large vocabulary costs no memory.
package safetensors

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"unsafe"

	"github.com/x448/float16"
)

// Tensor is an array of floating-point numbers. It is safe for concurrent use.
type Tensor struct {
	Shape []int
	kind  string
	data  *io.SectionReader
}

// sizes gives the bytes of a number of each type that is read.
var sizes = map[string]int{"F32": 4, "F16": 2, "BF16": 2}

type entry struct {
	Kind    string   `json:"dtype"`
	Shape   []int    `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
}

// maxHeader is the format's own limit.
const maxHeader = 100_000_000

// ErrDamaged means that a file is cut short or is of another format.
var ErrDamaged = errors.New("not a whole safetensors file")

// Open lists the floating-point tensors of a file, which must stay open while they are used.
func Open(file *io.SectionReader) (map[string]Tensor, error) {
	var length uint64
	if binary.Read(io.NewSectionReader(file, 0, 8), binary.LittleEndian, &length) != nil || length > maxHeader {
		return nil, ErrDamaged
	}
	var header map[string]entry
	if json.NewDecoder(io.NewSectionReader(file, 8, int64(length))).Decode(&header) != nil {
		return nil, ErrDamaged
	}
	tensors, start := map[string]Tensor{}, 8+int64(length)
	for name, e := range header {
		if sizes[e.Kind] == 0 {
			continue
		}
		from, to, size := e.Offsets[0], e.Offsets[1], float64(sizes[e.Kind])
		for _, n := range e.Shape {
			size *= float64(n)
		}
		if from < 0 || to < from || to > file.Size()-start || size != float64(to-from) {
			return nil, ErrDamaged
		}
		tensors[name] = Tensor{e.Shape, e.Kind, io.NewSectionReader(file, start+from, to-from)}
	}
	return tensors, nil
}

// bytesOf views numbers as the format stores them: every processor that Casebook runs on is little-endian.
func bytesOf(x []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(x))), 4*len(x))
}

// View makes a tensor that shares the memory of x.
func View(x []float32, shape ...int) Tensor {
	return Tensor{shape, "F32", io.NewSectionReader(bytes.NewReader(bytesOf(x)), 0, int64(4*len(x)))}
}

// Len is the number of numbers.
func (t Tensor) Len() int { return int(t.data.Size()) / sizes[t.kind] }

// Read fills dst with the numbers from an index on.
func (t Tensor) Read(dst []float32, from int) error {
	size := sizes[t.kind]
	raw := bytesOf(dst)[:size*len(dst)]
	if n, err := t.data.ReadAt(raw, int64(from)*int64(size)); n < len(raw) {
		return fmt.Errorf("read weights: %w", err)
	}
	for i := len(dst) - 1; i >= 0 && size == 2; i-- { // backwards, since they widen in place
		if half := binary.LittleEndian.Uint16(raw[2*i:]); t.kind == "F16" {
			dst[i] = float16.Frombits(half).Float32()
		} else {
			dst[i] = math.Float32frombits(uint32(half) << 16)
		}
	}
	return nil
}

// chunks passes on all the numbers, a part at a time, while visit returns true.
func (t Tensor) chunks(visit func([]float32) bool) error {
	buffer := make([]float32, min(t.Len(), 1<<14))
	for from := 0; from < t.Len(); from += len(buffer) {
		part := buffer[:min(len(buffer), t.Len()-from)]
		if err := t.Read(part, from); err != nil || !visit(part) {
			return err
		}
	}
	return nil
}

// fitsHalf reports whether float16 holds every number exactly, as it does for models that were trained in it.
func (t Tensor) fitsHalf() (bool, error) {
	fits := true
	err := t.chunks(func(part []float32) bool {
		fits = !slices.ContainsFunc(part, func(x float32) bool { return float16.Fromfloat32(x).Float32() != x })
		return fits
	})
	return fits, err
}

// Write writes tensors as float32. If compact is set, those that lose nothing by it are written as float16.
func Write(w io.Writer, tensors map[string]Tensor, compact bool) error {
	names, header, end := slices.Sorted(maps.Keys(tensors)), map[string]any{"__metadata__": map[string]string{"format": "pt"}}, int64(0)
	halved := map[string]bool{}
	for _, name := range names {
		t, kind := tensors[name], "F32"
		if compact {
			var err error
			if halved[name], err = t.fitsHalf(); err != nil {
				return err
			} else if halved[name] {
				kind = "F16"
			}
		}
		start := end
		end += int64(t.Len()) * int64(sizes[kind])
		header[name] = entry{kind, t.Shape, [2]int64{start, end}}
	}
	encoded, err := json.Marshal(header)
	if err != nil {
		return err
	}
	encoded = append(encoded, bytes.Repeat([]byte(" "), -len(encoded)&7)...)
	if sized, ok := w.(interface{ Grow(int) }); ok {
		sized.Grow(8 + len(encoded) + int(end))
	}
	_, err = w.Write(append(binary.LittleEndian.AppendUint64(nil, uint64(len(encoded))), encoded...))
	for _, name := range names {
		if err == nil {
			err = tensors[name].write(w, halved[name])
		}
	}
	return err
}

func (t Tensor) write(w io.Writer, halved bool) error {
	var failed error
	err := t.chunks(func(part []float32) bool {
		raw := bytesOf(part)
		if halved {
			for i, x := range part {
				binary.LittleEndian.PutUint16(raw[2*i:], float16.Fromfloat32(x).Bits())
			}
			raw = raw[:2*len(part)]
		}
		_, failed = w.Write(raw)
		return failed == nil
	})
	return errors.Join(err, failed)
}
