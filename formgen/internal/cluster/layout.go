package cluster

import "math"

// Position is a place in the unit square.
type Position struct{ X, Y float64 }

// Layout places the points of a small graph by the forces of Fruchterman and
// Reingold, with a pull towards a place on a circle for each group. Its time
// grows with the square of the points, so callers draw a sample.
func Layout(edges []Edge, p Partition) []Position {
	const (
		steps       = 150
		goldenAngle = 2.399963
		groupPull   = 4.0
		betweenPull = 0.08 // edges between groups would otherwise fold the circle up
	)
	sizes := p.Sizes()
	anchors, spacing := groupAnchors(sizes), 0.45/math.Sqrt(float64(len(p)))
	homes, at := make([]Position, len(p)), make([]Position, len(p))
	for i, group := range p {
		if group != Outlier {
			homes[i] = anchors[group]
		}
		at[i] = Position{homes[i].X + spacing*math.Cos(goldenAngle*float64(i)), homes[i].Y + spacing*math.Sin(goldenAngle*float64(i))}
	}
	heaviest := 0.0
	for _, e := range edges {
		heaviest = max(heaviest, float64(e.Weight))
	}
	for step := range steps {
		force := make([]Position, len(p))
		push := func(a, b int, strength float64) {
			dx, dy := (at[a].X-at[b].X)*strength, (at[a].Y-at[b].Y)*strength
			force[a].X, force[a].Y, force[b].X, force[b].Y = force[a].X+dx, force[a].Y+dy, force[b].X-dx, force[b].Y-dy
		}
		for a := range p {
			force[a].X += groupPull * (homes[a].X - at[a].X)
			force[a].Y += groupPull * (homes[a].Y - at[a].Y)
			for b := range a {
				dx, dy := at[a].X-at[b].X, at[a].Y-at[b].Y
				push(a, b, spacing*spacing*2/(dx*dx+dy*dy+1e-9))
			}
		}
		for _, e := range edges {
			pull := float64(e.Weight) / heaviest
			if p[e.A] != p[e.B] {
				pull *= betweenPull
			}
			push(int(e.A), int(e.B), -pull)
		}
		limit := spacing * (1 - float64(step)/steps)
		for i, f := range force {
			scale := min(0.1, limit/(math.Hypot(f.X, f.Y)+1e-12))
			at[i] = Position{at[i].X + f.X*scale, at[i].Y + f.Y*scale}
		}
	}
	return fit(at)
}

// groupAnchors spreads groups on a circle, each with an arc that fits its size.
func groupAnchors(sizes []int) []Position {
	total := 0.0
	for _, size := range sizes {
		total += math.Sqrt(float64(size))
	}
	anchors, angle := make([]Position, len(sizes)), -math.Pi/2
	for group, size := range sizes {
		half := math.Pi * math.Sqrt(float64(size)) / total
		anchors[group] = Position{0.5 * math.Cos(angle+half), 0.5 * math.Sin(angle+half)}
		angle += 2 * half
	}
	return anchors
}

func fit(at []Position) []Position {
	low, high := Position{math.Inf(1), math.Inf(1)}, Position{math.Inf(-1), math.Inf(-1)}
	for _, p := range at {
		low, high = Position{min(low.X, p.X), min(low.Y, p.Y)}, Position{max(high.X, p.X), max(high.Y, p.Y)}
	}
	const margin = 1e-6
	for i, p := range at {
		at[i] = Position{(p.X - low.X + margin) / (high.X - low.X + 2*margin), (p.Y - low.Y + margin) / (high.Y - low.Y + 2*margin)}
	}
	return at
}
