package linear

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

const (
	testTokens   = 5
	testFeatures = 6
)

// randomChain has two layers, one of two labels and one of a single label.
func randomChain(seed uint64) *descent {
	random := rand.New(rand.NewPCG(seed, 0))
	net := newNetwork([][]int32{{0, 2}, {1}})
	var firsts []int32
	for range testFeatures {
		firsts = append(firsts, int32(len(net.blocks)))
		for _, slot := range random.Perm(net.slots)[:1+random.IntN(net.slots)] {
			b := block{slot: uint16(slot)}
			for role := range b.weights {
				b.weights[role] = float32(random.NormFloat64() / 2)
			}
			net.blocks = append(net.blocks, b)
		}
		net.blocks[len(net.blocks)-1].last = true
	}
	for i := range net.follows {
		net.follows[i] = float32(random.NormFloat64())
	}
	d := newDescent(net, seed)
	d.lattice.beam = 1e6
	d.kept.reset()
	for range testTokens {
		for _, feature := range random.Perm(testFeatures)[:3] {
			d.kept.features = append(d.kept.features, firsts[feature])
		}
		d.kept.endToken()
	}
	return d
}

// labellings calls visit with every way to put the labels on the tokens without overlap.
func labellings(labels []int32, from int32, chosen []mark, visit func([]mark)) {
	if from == testTokens {
		visit(chosen)
		return
	}
	labellings(labels, from+1, chosen, visit)
	for to := from + 1; to <= testTokens; to++ {
		for _, label := range labels {
			labellings(labels, to, append(slices.Clip(chosen), mark{from, to, label, 1}), visit)
		}
	}
}

// expectedScore is the score of a labelling in which each mark is present with its probability.
func expectedScore(net *network, scores []byRole, marks []mark) float64 {
	var sum float64
	for _, m := range marks {
		for t := m.from; t < m.to; t++ {
			sum += float64(m.p * scores[int(t)*net.slots+int(m.label)][m.role(t)])
		}
		for _, next := range marks {
			if next.from == m.to && net.compete(m.label, next.label) {
				sum += float64(m.p * next.p * net.follows[int(m.label)*net.labels+int(next.label)])
			}
		}
	}
	return sum
}

// loss is the negative log likelihood by brute force, with no lattice.
func loss(d *descent, marks []mark) float64 {
	scores := d.net.score(nil, &d.kept, 0, testTokens)
	total := -expectedScore(d.net, scores, marks)
	for _, layer := range d.net.layers {
		var z float64
		labellings(layer.labels, 0, nil, func(m []mark) { z += math.Exp(expectedScore(d.net, scores, m)) })
		total += math.Log(z)
	}
	return total
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	marks := []mark{{0, 3, 0, 0.7}, {1, 3, 1, 1}, {1, 3, 2, 0.3}, {3, 4, 2, 0.5}, {3, 5, 1, 1}}
	for seed := range uint64(5) {
		d := randomChain(seed)
		d.differentiate(marks, 0)
		check := func(what string, weight *float32, got float32) {
			const h = 0.01
			old := *weight
			*weight = old + h
			above := loss(d, marks)
			*weight = old - h
			below := loss(d, marks)
			*weight = old
			if want := (above - below) / (2 * h); math.Abs(float64(got)-want) > 1e-3 {
				t.Errorf("seed %d: the gradient of a %s weight is %f, and its finite difference %f", seed, what, got, want)
			}
		}
		byBlock := make([]byRole, len(d.net.blocks))
		for token := range int32(testTokens) {
			for _, i := range d.kept.at(token) {
				for last := false; !last; i++ {
					accumulate(&byBlock[i], &d.gradient[int(token)*d.net.slots+int(d.net.blocks[i].slot)])
					last = d.net.blocks[i].last
				}
			}
		}
		for i := range d.net.blocks {
			for role := range roles {
				check("feature", &d.net.blocks[i].weights[role], byBlock[i][role])
			}
		}
		for i := range d.net.follows {
			check("transition", &d.net.follows[i], d.followGradient[i])
		}
	}
}

func TestSpanProbabilitiesMatchEnumeration(t *testing.T) {
	for seed := range uint64(5) {
		d := randomChain(seed)
		scores, layer := d.net.score(nil, &d.kept, 0, testTokens), &d.net.layers[0]
		masses, z := map[mark]float64{}, 0.0
		labellings(layer.labels, 0, nil, func(marks []mark) {
			mass := math.Exp(expectedScore(d.net, scores, marks))
			z += mass
			for _, m := range marks {
				masses[m] += mass
			}
		})
		d.lattice.run(d.net, layer, scores, d.gains)
		spans := d.lattice.spans(nil, 0, 1e-12)
		if len(spans) != len(masses) {
			t.Fatalf("got %d spans, want %d", len(spans), len(masses))
		}
		for _, m := range spans {
			if want := masses[mark{m.from, m.to, m.label, 1}] / z; math.Abs(float64(m.p)-want) > 1e-5 {
				t.Errorf("seed %d: %v, want probability %f", seed, m, want)
			}
		}
	}
}

func TestLatticeSurvivesExtremeScores(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	net := newNetwork([][]int32{{0, 1}})
	for range 200 {
		scores := make([]byRole, 300*net.slots)
		for i := range scores {
			for role := range roles {
				scores[i][role] = float32(60 * random.NormFloat64())
			}
		}
		l := lattice{beam: defaultBeam}
		l.run(net, &net.layers[0], scores, net.followGains())
		for _, m := range l.spans(nil, 0, leastCandidate) {
			if !(m.p <= 1.001) {
				t.Fatalf("a span has the probability %f", m.p)
			}
		}
	}
}

func TestFastPathsMatchPlainOnes(t *testing.T) {
	d := randomChain(1)
	fast, plain := make([]byRole, d.net.slots), make([]byRole, d.net.slots)
	addBlocks(fast, d.net.blocks, d.kept.features)
	addBlocks(fast, d.net.blocks, nil)
	addBlocksPlainly(plain, d.net.blocks, d.kept.features)
	if !slices.Equal(fast, plain) {
		t.Errorf("addBlocks gives %v, want %v", fast, plain)
	}
	for x := float32(-maxScore); x < maxScore; x += 0.037 {
		if ratio := exp(x) / math.Exp(float64(x)); math.Abs(ratio-1) > 1e-6 {
			t.Fatalf("exp(%f) is off by a factor of %f", x, ratio)
		}
	}
}
