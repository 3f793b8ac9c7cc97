// Package cluster groups points through a sparse graph of their nearest
// neighbours, so that time and memory grow with the number of points and never
// with the number of pairs. It knows nothing of notes.
package cluster

import (
	"cmp"
	"math"
	"runtime"
	"slices"
	"sync"
)

// Edge joins two points, with A less than B.
type Edge struct {
	A, B   int32
	Weight float32
}

// Space is a set of points that can be compared.
type Space struct {
	// Keys has each point's distinct keys, numbered from zero. Only points that share a key are compared.
	Keys [][]int32
	// KeyWeights says how much sharing each key promises, before its rarity is counted.
	KeyWeights func(key int32) float32
	// Similarity is symmetric and safe for concurrent use.
	Similarity func(a, b int) float32
}

const (
	// window is how many of the points that share a key are visited through it.
	window = 48
	// visitBudget bounds the visits for one point; its rarest keys spend it first.
	visitBudget = 1500
	// compared is how many of the most promising points are measured exactly.
	compared = 96
)

type scored struct {
	point int32
	score float32
}

func byScore(a, b scored) int {
	return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.point, b.point))
}

// Neighbours joins each point to its k most similar ones. The edges are in order of A and B.
func (s Space) Neighbours(k int) []Edge {
	var postings [][]int32
	for point, keys := range s.Keys {
		for _, key := range keys {
			for int(key) >= len(postings) {
				postings = append(postings, nil)
			}
			postings[key] = append(postings[key], int32(point))
		}
	}
	promise := make([]float32, len(postings))
	for key, points := range postings {
		promise[key] = s.KeyWeights(int32(key)) * float32(math.Log1p(float64(len(s.Keys))/float64(max(len(points), 1))))
	}
	workers := runtime.GOMAXPROCS(0)
	found := make([][]Edge, workers)
	var running sync.WaitGroup
	for worker := range workers {
		running.Go(func() {
			search := searcher{Space: s, postings: postings, promise: promise, totals: make([]float32, len(s.Keys))}
			for point := worker; point < len(s.Keys); point += workers {
				for _, near := range search.nearest(int32(point), k) {
					found[worker] = append(found[worker], Edge{min(int32(point), near.point), max(int32(point), near.point), near.score})
				}
			}
		})
	}
	running.Wait()
	edges := slices.Concat(found...)
	slices.SortFunc(edges, func(a, b Edge) int {
		return cmp.Or(cmp.Compare(a.A, b.A), cmp.Compare(a.B, b.B), cmp.Compare(a.Weight, b.Weight))
	})
	return slices.CompactFunc(edges, func(a, b Edge) bool { return a.A == b.A && a.B == b.B })
}

// searcher holds one worker's buffers.
type searcher struct {
	Space
	postings   [][]int32
	promise    []float32
	totals     []float32
	keys       []scored
	candidates []scored
}

func (s *searcher) nearest(point int32, k int) []scored {
	s.keys, s.candidates = s.keys[:0], s.candidates[:0]
	for _, key := range s.Keys[point] {
		s.keys = append(s.keys, scored{key, s.promise[key]})
	}
	slices.SortFunc(s.keys, byScore)
	visits := 0
	for _, key := range s.keys {
		if visits += s.visit(point, key); visits >= visitBudget {
			break
		}
	}
	for i, c := range s.candidates {
		s.candidates[i].score, s.totals[c.point] = s.totals[c.point], 0
	}
	best := top(s.candidates, compared)
	for i, c := range best {
		best[i].score = s.Similarity(int(point), int(c.point))
	}
	return top(slices.DeleteFunc(best, func(c scored) bool { return c.score <= 0 }), k)
}

// visit credits the points around this one in a key's list. Taking those around
// it, and not the first, keeps a common key from making hubs of a few points.
func (s *searcher) visit(point int32, key scored) int {
	points := s.postings[key.point]
	at, _ := slices.BinarySearch(points, point)
	first := max(0, min(at-window/2, len(points)-window))
	points = points[first:min(first+window, len(points))]
	for _, other := range points {
		if other == point || key.score <= 0 {
			continue
		}
		if s.totals[other] == 0 {
			s.candidates = append(s.candidates, scored{point: other})
		}
		s.totals[other] += key.score
	}
	return len(points)
}

func top(list []scored, n int) []scored {
	slices.SortFunc(list, byScore)
	return list[:min(n, len(list))]
}
