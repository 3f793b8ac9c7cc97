// Package kernel holds the arithmetic of the encoder: matrix products and
// operations on vectors, in the best instructions that the processor has.
// No result depends on the number of cores.
package kernel

//go:generate go -C gen run . -out ../x86_amd64.s -stubs ../x86_amd64.go -pkg kernel

import "slices"

// Precision is how finely the factors of a product are represented. Results are always float32.
type Precision int

// The precisions. A processor that has no kernel for one uses the next finer.
const (
	// Bits32 is float32.
	Bits32 Precision = iota
	// Bits16 is bfloat16 or scaled int16, which are fine enough to train with.
	Bits16
	// Bits8 is scaled int8, for inference and for gradients.
	Bits8
)

// Kernel multiplies matrices in one number format with one instruction set.
// Every format packs one, two or four numbers into a word the size of a float32.
type Kernel struct {
	Name      string
	Precision Precision
	// A tile computes rows × columns results.
	rows, columns int
	tile          func(left *float32, leftStride int, panel *float32, words int, out *float32, outStride int, rowScale, columnScale, bias *float32)
	// depthUnit is the multiple to which vectors are padded with zeros.
	depthUnit int
	// left and right encode a vector into words, and return what a unit is worth. Both are nil for float32.
	left, right func(dst, x []float32) float32
	// headers is the number of words that right adds to a vector of so many.
	headers func(words int) int
	// leftColumns and rightColumns, if set, are faster ways to pack columns that come in whole lanes.
	leftColumns  func(left Matrix, units []float32, m Matrix)
	rightColumns func(p *Packed, m Matrix)
}

var portable = &Kernel{Name: "go-fp32", rows: 2, columns: 4, depthUnit: 1, tile: tilePortable}

// available lists the kernels that this processor runs, the better ones later.
var available = append([]*Kernel{portable}, native()...)

// All returns the kernels that this processor runs, starting with the portable one.
func All() []*Kernel { return slices.Clone(available) }

// Best returns the fastest kernel that has at least the given precision.
func Best(precision Precision) *Kernel {
	best := portable
	for _, k := range available {
		if k.Precision <= precision && k.Precision >= best.Precision {
			best = k
		}
	}
	return best
}

func (k *Kernel) words(depth int) int { return roundUp(depth, k.depthUnit) >> k.Precision }

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }
