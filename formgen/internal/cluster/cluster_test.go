package cluster

import (
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
)

// planted returns points in equal groups. Each has its group's key, a key that all have, and a few at random.
func planted(points, groups int, comparisons *atomic.Int64) Space {
	random := rand.New(rand.NewPCG(1, 2))
	keys := make([][]int32, points)
	for i := range keys {
		keys[i] = []int32{0, int32(1 + i%groups), int32(100 + random.IntN(50)), int32(200 + random.IntN(50))}
	}
	return Space{Keys: keys, KeyWeights: func(int32) float32 { return 1 }, Similarity: func(a, b int) (s float32) {
		comparisons.Add(1)
		for i, weight := range []float32{0.1, 3, 0.5, 0.5} {
			if keys[a][i] == keys[b][i] {
				s += weight
			}
		}
		return s
	}}
}

func TestLouvainFindsPlantedGroups(t *testing.T) {
	const points, groups = 120, 5
	g := NewGraph(points, planted(points, groups, new(atomic.Int64)).Neighbours(8))
	p := g.Louvain(singletons(points), 1, rand.New(rand.NewPCG(1, 1)))
	for i := range p {
		if p[i] != p[i%groups] || len(p.Sizes()) != groups {
			t.Fatalf("found %v", p)
		}
	}
	if q := g.Modularity(p, 1); q < 0.799 || q > 0.801 {
		t.Errorf("five equal, separate groups have modularity 0.8, not %g", q)
	}
}

func TestLouvainCorrectsAWrongStart(t *testing.T) {
	var edges []Edge
	for a := range int32(8) {
		for b := a + 1; b < a/4*4+4; b++ {
			edges = append(edges, Edge{a, b, 1})
		}
	}
	got := NewGraph(8, edges).Louvain(Partition{0, 0, 0, 1, 1, 1, 1, 1}, 1, rand.New(rand.NewPCG(1, 1)))
	if !slices.Equal(got, Partition{0, 0, 0, 0, 1, 1, 1, 1}) {
		t.Errorf("found %v", got)
	}
}

func TestComparisonsGrowWithThePointsAndNotThePairs(t *testing.T) {
	const points = 3000
	var comparisons atomic.Int64
	edges := planted(points, 3, &comparisons).Neighbours(10)
	if comparisons.Load() > points*compared || len(edges) > points*10 {
		t.Errorf("%d comparisons and %d edges", comparisons.Load(), len(edges))
	}
}

func TestThresholdStopsBeforeChainsForm(t *testing.T) {
	chain := []Edge{{0, 1, 0.9}, {2, 3, 0.8}, {1, 2, 0.6}, {3, 4, 0.55}}
	threshold := Threshold(5, chain, 0.5, 0.95, 3)
	if got := Components(5, chain, threshold); !slices.Equal(got, Partition{0, 0, 1, 1, 2}) {
		t.Errorf("threshold %g gives %v", threshold, got)
	}
}
