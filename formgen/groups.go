package formgen

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"casebook/formgen/internal/cluster"
)

// Thresholds are the values that the grouping chose for a corpus, or was given.
type Thresholds struct {
	// Neighbours is how many of its most similar notes each note was joined to.
	Neighbours int `json:"neighbours"`
	// Strong is the least d that put two notes in one starting group.
	Strong float64 `json:"strong"`
	// Outlier is the least s to a note of its group that a placed note has.
	Outlier    float64 `json:"outlier"`
	Resolution float64 `json:"resolution"`
	Modularity float64 `json:"modularity"`
}

// grouping is the state of the clustering of one corpus.
type grouping struct {
	*space
	Thresholds
	edges  []cluster.Edge
	graph  *cluster.Graph
	start  cluster.Partition // the components of strong diagnosis edges
	groups cluster.Partition
	seed   uint64
}

// mostGroups bounds the groups when the user asks for no number: 9 for 86 notes, 12 for 200, 40 for 100,000.
func mostGroups(notes int) int {
	n := float64(notes)
	return max(1, int(math.Round(min(math.Sqrt(1.5*n), 4*math.Pow(n, 0.2)+0.5, n/2))))
}

func group(s *space, options Options) *grouping {
	n := len(s.points)
	g := &grouping{space: s, seed: options.Seed}
	g.Neighbours = neighbourCount(n)
	g.edges = s.neighbours(g.Neighbours)
	g.graph = cluster.NewGraph(n, g.edges)
	if options.Groups == 1 { // one form for the whole cohort
		g.start, g.groups = cluster.Components(n, nil, 0), make(cluster.Partition, n)
		return g
	}
	most := cmp.Or(options.Groups, mostGroups(n))
	g.startFromDiagnoses(options.Strong, most)
	g.Outlier = cmp.Or(options.Outlier, g.outlierFence())
	g.refine(1)
	if options.Groups > 0 {
		g.steer(options.Groups)
	} else {
		g.sharpen(most)
	}
	g.mergeDownTo(most, options.Groups > 0)
	g.Modularity = g.graph.Modularity(g.groups, 1)
	return g
}

func (g *grouping) startFromDiagnoses(strong float64, groups int) {
	// Below the floor two diagnoses differ more than they agree; above the ceiling they are the same.
	const floor, ceiling = 0.5, 0.95
	n := len(g.points)
	byDiagnosis := slices.Clone(g.edges)
	for i, e := range byDiagnosis {
		byDiagnosis[i].Weight = g.points[e.A].diagnosis.Dot(g.points[e.B].diagnosis)
	}
	if g.Strong = strong; strong == 0 {
		g.Strong = float64(cluster.Threshold(n, byDiagnosis, floor, ceiling, max(2, n/groups)))
	}
	const rounding = 1e-5
	g.start = cluster.Components(n, byDiagnosis, float32(g.Strong-rounding))
}

// outlierFence is a fraction of how similar the typical note is to its nearest
// neighbour, but never more than sharing a third of one's entities gives.
func (g *grouping) outlierFence() float64 {
	const fraction, entitiesShared = 0.2, 1.0 / 3
	nearest := make([]float32, len(g.points))
	for point, links := range g.graph.Links {
		for _, link := range links {
			nearest[point] = max(nearest[point], link.Weight)
		}
	}
	slices.Sort(nearest)
	fence := fraction * float64(nearest[len(nearest)/2])
	if terms := g.weights.Entities + g.weights.BodyParts; terms > 0 {
		return min(fence, entitiesShared*terms)
	}
	return fence
}

// refine keeps the best of several runs of Louvain, then leaves the outliers out.
func (g *grouping) refine(resolution float64) int {
	const edgeBudget, mostRuns = 500_000, 16
	best := math.Inf(-1)
	for run := range min(mostRuns, 1+edgeBudget/(1+len(g.edges))) {
		p := g.graph.Louvain(g.start, resolution, rand.New(rand.NewPCG(g.seed, uint64(run))))
		if modularity := g.graph.Modularity(p, resolution); modularity > best {
			best, g.groups = modularity, p
		}
	}
	g.Resolution = resolution
	var outliers []int
	for point, links := range g.graph.Links {
		if !slices.ContainsFunc(links, func(l cluster.Link) bool {
			return g.groups[l.To] == g.groups[point] && float64(l.Weight) >= g.Outlier
		}) {
			outliers = append(outliers, point)
		}
	}
	for _, point := range outliers {
		g.groups[point] = cluster.Outlier
	}
	for _, point := range outliers {
		g.adopt(point)
	}
	return g.groups.Renumber()
}

// adopt gives a note that is close to none of its own group to that of its nearest neighbour, if that is close.
func (g *grouping) adopt(point int) {
	closest := float32(g.Outlier)
	for _, link := range g.graph.Links[point] {
		if link.Weight >= closest && g.groups[link.To] != cluster.Outlier {
			closest, g.groups[point] = link.Weight, g.groups[link.To]
		}
	}
}

// sharpen raises the resolution while a group is large and that costs little
// modularity. At resolution 1, Louvain joins small groups that have hardly anything in common.
func (g *grouping) sharpen(most int) {
	const step, highest, tolerated, smallEnough = 1.25, 4, 0.85, 10
	enough := tolerated * g.graph.Modularity(g.groups, 1)
	kept, resolution := g.groups, g.Resolution
	for next := step; next < highest && kept.Renumber() < most && slices.Max(append(kept.Sizes(), 0)) > smallEnough; next *= step {
		count := g.refine(next)
		if count > most || g.graph.Modularity(g.groups, 1) < enough {
			break
		}
		if count > kept.Renumber() {
			kept, resolution = g.groups, next
		}
	}
	g.groups, g.Resolution = kept, resolution
}

// steer raises the resolution until there are at least the wanted groups, and no more than need be.
func (g *grouping) steer(wanted int) {
	const highest, steps = 64, 6
	count := g.groups.Renumber()
	if count >= wanted {
		return
	}
	low, high := 1.0, 1.0
	fullest, fullestCount := high, count
	for count < wanted && high < highest {
		low, high = high, 2*high
		if count = g.refine(high); count > fullestCount {
			fullest, fullestCount = high, count
		}
	}
	if count < wanted {
		g.refine(fullest)
		return
	}
	for step := 0; step < steps && count != wanted; step++ {
		middle := math.Sqrt(low * high)
		if count = g.refine(middle); count < wanted {
			low = middle
		} else {
			high = middle
		}
	}
	if count < wanted {
		g.refine(high)
	}
}

// mergeDownTo joins groups that are alike, small ones first, until at most the given
// number is left. If forced, it joins even those that are not alike.
func (g *grouping) mergeDownTo(most int, forced bool) {
	for count := g.groups.Renumber(); count > most; count = g.groups.Renumber() {
		members := g.groups.Members()
		edges := g.centres(members).neighbours(neighbourCount(count))
		if len(edges) == 0 {
			if !forced {
				return // what is left has nothing in common
			}
			edges = []cluster.Edge{{A: int32(count - 2), B: int32(count - 1), Weight: 1}}
		}
		for i, e := range edges {
			a, b := float64(len(members[e.A])), float64(len(members[e.B]))
			edges[i].Weight /= float32(math.Sqrt(a * b / (a + b)))
		}
		slices.SortStableFunc(edges, func(a, b cluster.Edge) int { return cmp.Compare(b.Weight, a.Weight) })
		// A group merges once a round, since its centre moves when it does.
		into, merged := make([]int32, count), make([]bool, count)
		for group := range into {
			into[group] = int32(group)
		}
		merges := max(1, (count-most)/3)
		for _, e := range edges {
			if merges > 0 && !merged[e.A] && !merged[e.B] {
				into[e.B], merged[e.A], merged[e.B], merges = e.A, true, true, merges-1
			}
		}
		for point, group := range g.groups {
			if group != cluster.Outlier {
				g.groups[point] = into[group]
			}
		}
	}
}
