package cluster

import (
	"cmp"
	"slices"
)

// Sets is a union-find over points.
type Sets struct {
	parent Partition
	size   []int
}

// NewSets puts each of n points in a set of its own.
func NewSets(n int) *Sets { return &Sets{singletons(n), slices.Repeat([]int{1}, n)} }

// Find returns the point that stands for a point's set.
func (s *Sets) Find(point int32) int32 {
	for s.parent[point] != point {
		s.parent[point] = s.parent[s.parent[point]]
		point = s.parent[point]
	}
	return point
}

// Join unites the sets of two points, and reports whether they were apart.
func (s *Sets) Join(a, b int32) bool {
	if a, b = s.Find(a), s.Find(b); a == b {
		return false
	}
	s.parent[a] = b
	s.size[b] += s.size[a]
	return true
}

// Partition returns the sets as groups.
func (s *Sets) Partition() Partition {
	p := make(Partition, len(s.parent))
	for point := range p {
		p[point] = s.Find(int32(point))
	}
	p.Renumber()
	return p
}

// Components returns the connected components of the edges of at least the given weight.
func Components(n int, edges []Edge, threshold float32) Partition {
	sets := NewSets(n)
	for _, e := range edges {
		if e.Weight >= threshold {
			sets.Join(e.A, e.B)
		}
	}
	return sets.Partition()
}

// Threshold returns the lowest weight between floor and ceiling at which no
// component has more than limit points. Lower than that, chains of loosely
// similar points start to run together.
func Threshold(n int, edges []Edge, floor, ceiling float32, limit int) float32 {
	edges = slices.SortedFunc(slices.Values(edges), func(a, b Edge) int { return cmp.Compare(b.Weight, a.Weight) })
	sets := NewSets(n)
	for _, e := range edges {
		if e.Weight < floor {
			break
		}
		if sets.Join(e.A, e.B) && e.Weight < ceiling && sets.size[sets.Find(e.A)] > limit {
			const step = 0.001
			return min(ceiling, e.Weight+step)
		}
	}
	return floor
}
