package formgen

import (
	"cmp"
	"math"
	"slices"
)

// directions gives each point the dimensions, with their signs, in which its
// diagnosis stands out most from the others. Only points that share a key are ever
// compared, and a model can find alike what has no term in common. Sparse vectors get none.
func directions(points []point) [][]int32 {
	const most = 16
	var sums []float64
	found, embedded := make([][]int32, len(points)), 0
	for _, p := range points {
		if len(p.diagnosis) == 0 {
			continue
		}
		if embedded++; sums == nil {
			sums = make([]float64, len(p.diagnosis))
		}
		if len(p.diagnosis) != len(sums) || int(p.diagnosis[len(sums)-1].Dimension) != len(sums)-1 {
			return found
		}
		for i, c := range p.diagnosis {
			sums[i] += float64(c.Value)
		}
	}
	type offset struct {
		key  int32
		size float64
	}
	var offsets []offset
	for i, p := range points {
		offsets = offsets[:0]
		for _, c := range p.diagnosis {
			x, key := float64(c.Value)-sums[c.Dimension]/float64(embedded), 2*c.Dimension
			if x < 0 {
				key++
			}
			if len(offsets) < most || math.Abs(x) > offsets[most-1].size {
				at, _ := slices.BinarySearchFunc(offsets, math.Abs(x), func(o offset, size float64) int { return cmp.Compare(size, o.size) })
				offsets = slices.Insert(offsets[:min(len(offsets), most-1)], at, offset{key, math.Abs(x)})
			}
		}
		for _, o := range offsets {
			found[i] = append(found[i], o.key)
		}
	}
	return found
}
