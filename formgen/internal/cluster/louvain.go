package cluster

import (
	"cmp"
	"math/rand/v2"
	"slices"
)

// Link is one end of an edge, seen from the other.
type Link struct {
	To     int32
	Weight float32
}

// Graph is a weighted graph without direction.
type Graph struct {
	Links [][]Link
	// degree includes the weight inside a node that stands for several points.
	degree []float64
	total  float64
}

// NewGraph returns the graph of n points with the given edges.
func NewGraph(n int, edges []Edge) *Graph {
	g := &Graph{Links: make([][]Link, n), degree: make([]float64, n)}
	for _, e := range edges {
		g.Links[e.A] = append(g.Links[e.A], Link{e.B, e.Weight})
		g.Links[e.B] = append(g.Links[e.B], Link{e.A, e.Weight})
		g.degree[e.A] += float64(e.Weight)
		g.degree[e.B] += float64(e.Weight)
		g.total += 2 * float64(e.Weight)
	}
	return g
}

// Partition gives each point the number of its group, from zero, or [Outlier].
type Partition []int32

// Outlier marks a point that is in no group.
const Outlier = -1

// Sizes returns the number of points in each group.
func (p Partition) Sizes() []int {
	var sizes []int
	for _, group := range p {
		for int(group) >= len(sizes) {
			sizes = append(sizes, 0)
		}
		if group != Outlier {
			sizes[group]++
		}
	}
	return sizes
}

// Renumber numbers the groups densely, largest first, and returns how many there are.
func (p Partition) Renumber() int {
	sizes := p.Sizes()
	var order []int32
	seen := make([]bool, len(sizes))
	for _, group := range p {
		if group != Outlier && !seen[group] {
			order, seen[group] = append(order, group), true
		}
	}
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(sizes[b], sizes[a]) })
	numbers := make([]int32, len(sizes))
	for number, group := range order {
		numbers[group] = int32(number)
	}
	for i, group := range p {
		if group != Outlier {
			p[i] = numbers[group]
		}
	}
	return len(order)
}

func singletons(n int) Partition {
	p := make(Partition, n)
	for i := range p {
		p[i] = int32(i)
	}
	return p
}

// Louvain refines a partition without outliers to raise its modularity
// (Blondel et al. 2008). A higher resolution gives more groups. Unlike gonum's,
// it starts from given groups, which the method for forms needs.
func (g *Graph) Louvain(start Partition, resolution float64, random *rand.Rand) Partition {
	p := slices.Clone(start)
	groups := p.Renumber()
	for level := g.collapse(p, groups); ; {
		merged := singletons(groups)
		if !level.move(merged, resolution, random) {
			break
		}
		groups = merged.Renumber()
		for i := range p {
			p[i] = merged[p[i]]
		}
		level = level.collapse(merged, groups)
	}
	g.move(p, resolution, random) // single points may now leave the groups in which they started
	p.Renumber()
	return p
}

// tally sums weights by group, and remembers which groups it has seen.
type tally struct {
	weights []float64
	seen    []int32
}

func (t *tally) add(group int32, weight float32) {
	if t.weights[group] == 0 {
		t.seen = append(t.seen, group)
	}
	t.weights[group] += float64(weight)
}

func (t *tally) reset() {
	for _, group := range t.seen {
		t.weights[group] = 0
	}
	t.seen = t.seen[:0]
}

// move puts each node in the neighbouring group that gains most, until none gains.
func (g *Graph) move(p Partition, resolution float64, random *rand.Rand) (moved bool) {
	const mostPasses, leastGain = 32, 1e-9
	degrees := make([]float64, len(p))
	for node, group := range p {
		degrees[group] += g.degree[node]
	}
	near := tally{weights: make([]float64, len(p))}
	order := random.Perm(len(p))
	for pass, changed := 0, true; changed && pass < mostPasses; pass++ {
		changed = false
		for _, node := range order {
			for _, link := range g.Links[node] {
				near.add(p[link.To], link.Weight)
			}
			best := p[node]
			degrees[best] -= g.degree[node]
			gain := func(group int32) float64 {
				return near.weights[group] - resolution*degrees[group]*g.degree[node]/g.total
			}
			for _, group := range near.seen {
				if gain(group) > gain(best)+leastGain {
					best = group
				}
			}
			degrees[best] += g.degree[node]
			if best != p[node] {
				p[node], changed, moved = best, true, true
			}
			near.reset()
		}
	}
	return moved
}

// collapse returns the graph whose nodes are the groups.
func (g *Graph) collapse(p Partition, groups int) *Graph {
	c := &Graph{Links: make([][]Link, groups), degree: make([]float64, groups), total: g.total}
	near := tally{weights: make([]float64, groups)}
	for group, members := range p.Members() {
		for _, node := range members {
			c.degree[group] += g.degree[node]
			for _, link := range g.Links[node] {
				if p[link.To] != int32(group) {
					near.add(p[link.To], link.Weight)
				}
			}
		}
		for _, other := range near.seen {
			c.Links[group] = append(c.Links[group], Link{other, float32(near.weights[other])})
		}
		near.reset()
	}
	return c
}

// Members returns the points of each group, in order.
func (p Partition) Members() [][]int {
	members := make([][]int, len(p.Sizes()))
	for point, group := range p {
		if group != Outlier {
			members[group] = append(members[group], point)
		}
	}
	return members
}

// Modularity is the share of the weight that lies inside groups, less what chance would put there.
func (g *Graph) Modularity(p Partition, resolution float64) float64 {
	if g.total == 0 {
		return 0
	}
	inside, degrees := 0.0, make([]float64, len(p))
	for node, group := range p {
		if group == Outlier {
			continue
		}
		degrees[group] += g.degree[node]
		for _, link := range g.Links[node] {
			if p[link.To] == group {
				inside += float64(link.Weight)
			}
		}
	}
	for _, degree := range degrees {
		inside -= resolution * degree * degree / g.total
	}
	return inside / g.total
}
