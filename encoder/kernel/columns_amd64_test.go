package kernel

import (
	"math"
	"math/rand/v2"
	"testing"
)

// This needs no tile, so it checks the packing for AVX-512 on any processor with AVX2.
func TestColumnsArePackedAsTheirTransposedRows(t *testing.T) {
	if !hasAVX2() {
		t.Skip("needs AVX2")
	}
	wide, r := wideInt8(), rand.New(rand.NewPCG(7, 8))
	wide.rows, wide.columns = 12, 32
	for _, k := range []*Kernel{&wide, Best(Bits8), native()[2]} {
		var packers [2]Multiplier
		for _, size := range [][2]int{{300, 1560}, {1, 8}, {128, 32}, {129, 40}, {67, 776}} {
			m := Dense(random(r, size[0]*size[1]), size[0], size[1])
			for i, x := range m.Data { // whole numbers have the same sums in any order
				m.Data[i] = float32(math.Round(float64(9 * x)))
			}
			turned := new(Matrix).Resize(m.Columns, m.Rows)
			transpose(turned, m)
			for i, v := range []Vectors{m.ByColumn(), turned.ByRow()} {
				packers[i].packLeft(k, v, nil)
				packers[i].right.Pack(k, v, nil)
			}
			got, want := &packers[0], &packers[1]
			same := func(what string, got, want []float32) {
				for i := range want {
					if math.Float32bits(got[i]) != math.Float32bits(want[i]) {
						t.Fatalf("%s, %v: word %d of the %s differs", k.Name, size, i, what)
					}
				}
			}
			same("panels", got.right.data, want.right.data)
			same("right units", got.right.scales, want.right.scales[:m.Columns])
			same("left units", got.scales, want.scales[:m.Columns])
			for i := range m.Columns {
				same("left rows", got.left.Row(i), want.left.Row(i)[:k.words(m.Rows)])
			}
		}
	}
}
