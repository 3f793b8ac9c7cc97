package formgen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"casebook/formgen/internal/cluster"
)

// Placement says why a note is in its group, or in none.
type Placement struct {
	Note *Note
	// Nearest is the most similar note of its group or, for an outlier, of all. It may be nil.
	Nearest *Note
	Similarity
	// Pull is the part of the weight of the note's edges that stays in its group.
	Pull float64
	// Started is set if a strong diagnosis edge put it with Nearest from the start.
	Started bool
	// SharedDiagnosis and SharedTerms name, most specific first, some of what it has in common with Nearest.
	SharedDiagnosis, SharedTerms []string
}

// Placement explains the place of the note at an index of Notes.
func (d *Dataset) Placement(index int) Placement {
	g := d.grouping
	p := Placement{Note: d.Notes[index]}
	var nearest cluster.Link
	total := 0.0
	for _, link := range g.graph.Links[index] {
		total += float64(link.Weight)
		if p.Note.Group != nil && d.Notes[link.To].Group != p.Note.Group {
			continue
		}
		if p.Pull += float64(link.Weight); link.Weight > nearest.Weight {
			nearest = link
		}
	}
	if nearest.Weight == 0 {
		return p
	}
	a, b := &g.points[index], &g.points[nearest.To]
	p.Nearest, p.Similarity, p.Pull = d.Notes[nearest.To], g.compare(index, int(nearest.To)), p.Pull/total
	p.Started = g.start[index] == g.start[nearest.To]
	p.SharedDiagnosis = d.sharedNames(a.diagnosed, b.diagnosed, nil)
	p.SharedTerms = d.sharedNames(slices.Concat(a.entities, a.bodyParts), asSet(slices.Concat(b.entities, b.bodyParts)), p.SharedDiagnosis)
	return p
}

// sharedNames names the keys of a that the sorted b has too, leaving out those that another implies.
func (d *Dataset) sharedNames(a, b []int32, except []string) (names []string) {
	const most = 4
	var shared []termKey
	for _, key := range a {
		if _, found := slices.BinarySearch(b, key); found {
			shared = append(shared, d.grouping.terms[key])
		}
	}
	for _, key := range shared {
		name := ""
		if key.concept == nil {
			if e := d.names.entries[entryKey{conditionFact, key}]; e != nil {
				name = e.label
			}
		} else if !slices.ContainsFunc(shared, func(o termKey) bool { return o.concept != key.concept && o.concept.IsA(key.concept) }) {
			name = d.names.nameOf(key.concept)
		}
		if name != "" && len(names) < most && !slices.Contains(names, name) && !slices.Contains(except, name) {
			names = append(names, name)
		}
	}
	return names
}

// Why puts the placement into words.
func (p Placement) Why() string {
	var why strings.Builder
	switch {
	case p.Nearest == nil && p.Note.Group == nil:
		return "It shares no diagnosis, entity or body part with another note."
	case p.Nearest == nil:
		return "None of its nearest notes is in the group; it came with a set of notes that was merged into it."
	case p.Note.Group == nil:
		why.WriteString("No note is similar enough.")
	case p.Started:
		why.WriteString("A strong diagnosis edge joined it to the group.")
	default:
		fmt.Fprintf(&why, "%.0f%% of its similarity is to this group.", 100*p.Pull)
	}
	if len(p.SharedDiagnosis) > 0 {
		fmt.Fprintf(&why, " Diagnoses share: %s.", strings.Join(p.SharedDiagnosis, ", "))
	}
	if len(p.SharedTerms) > 0 {
		fmt.Fprintf(&why, " Notes share: %s.", strings.Join(p.SharedTerms, ", "))
	}
	return why.String()
}

// Pair is two notes' diagnoses and their similarity, d.
type Pair struct {
	First, Second string
	Similarity    float64
}

// DiagnosisPairs returns examples, as in the paper's Table 7: of pairs that are
// worded differently, the most similar, and then the least similar of some neighbours.
func (d *Dataset) DiagnosisPairs(similar, dissimilar int) []Pair {
	const enoughEdges = 5000
	edges := d.grouping.edges
	var pairs []Pair
	for i := 0; i < len(edges); i += 1 + len(edges)/enoughEdges {
		a, b := int(edges[i].A), int(edges[i].B)
		first, _ := d.Diagnoses(d.Notes[a])
		second, _ := d.Diagnoses(d.Notes[b])
		pair := Pair{strings.Join(first, "; "), strings.Join(second, "; "), d.grouping.compare(a, b).Diagnosis}
		if pair.First != "" && pair.Second != "" && !strings.EqualFold(pair.First, pair.Second) {
			pairs = append(pairs, pair)
		}
	}
	slices.SortStableFunc(pairs, func(a, b Pair) int { return cmp.Compare(b.Similarity, a.Similarity) })
	seen := map[string]bool{}
	pairs = slices.DeleteFunc(pairs, func(p Pair) bool {
		if seen[p.First] || seen[p.Second] {
			return true
		}
		seen[p.First], seen[p.Second] = true, true
		return false
	})
	if len(pairs) <= similar+dissimilar {
		return pairs
	}
	return slices.Delete(pairs, similar, len(pairs)-dissimilar)
}

// Drawing is the similarity graph, or a sample of it, laid out in the unit square.
type Drawing struct {
	Nodes []Node
	Lines []Line
}

// Node is a note's place in a drawing.
type Node struct {
	Note *Note
	X, Y float64
}

// Line joins two nodes, by their indexes. Strength is s as a part of the highest in the drawing.
type Line struct {
	A, B     int
	Strength float64
}

// Draw lays out at most the given number of notes, taken evenly from the groups.
func (d *Dataset) Draw(most int) Drawing {
	g := d.grouping
	order := make([]int, len(d.Notes))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(g.groups[a], g.groups[b]) })
	shown := min(most, len(order))
	sample, groups := &space{weights: g.weights}, make(cluster.Partition, shown)
	var drawing Drawing
	for i := range shown {
		note := order[i*len(order)/shown]
		sample.points, groups[i] = append(sample.points, g.points[note]), g.groups[note]
		drawing.Nodes = append(drawing.Nodes, Node{Note: d.Notes[note]})
	}
	edges := sample.neighbours(neighbourCount(shown))
	for i, at := range cluster.Layout(edges, groups) {
		drawing.Nodes[i].X, drawing.Nodes[i].Y = at.X, at.Y
	}
	slices.SortStableFunc(edges, func(a, b cluster.Edge) int { return cmp.Compare(a.Weight, b.Weight) })
	for _, e := range edges {
		drawing.Lines = append(drawing.Lines, Line{int(e.A), int(e.B), float64(e.Weight / edges[len(edges)-1].Weight)})
	}
	return drawing
}
