package formgen

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"casebook/formgen/internal/cluster"
)

// Weights are those of s = Diagnosis·d + Entities·e + BodyParts·b.
type Weights struct {
	Diagnosis float64 `json:"diagnosis"`
	Entities  float64 `json:"entities"`
	BodyParts float64 `json:"body_parts"`
}

// The paper's weights: s = 3d + e, and 3d + (e + b)/2 where body parts are annotated.
var (
	plainWeights    = Weights{Diagnosis: 3, Entities: 1}
	bodyPartWeights = Weights{Diagnosis: 3, Entities: 0.5, BodyParts: 0.5}
)

func (w Weights) String() string {
	return fmt.Sprintf("s = %g d + %g e + %g b", w.Diagnosis, w.Entities, w.BodyParts)
}

// Similarity is how alike two notes are.
type Similarity struct {
	// Diagnosis is d, a cosine. Entities and BodyParts are e and b: the shared
	// terms as a part of the terms of the note that has fewer.
	Diagnosis, Entities, BodyParts float64
	// Total is s.
	Total float64
}

// point is a note, or a group of them, as the graph sees it. The sets are sorted keys of widened terms.
type point struct {
	diagnosis                      Vector
	diagnosed, entities, bodyParts []int32
}

// space holds the points of a corpus.
type space struct {
	points  []point
	weights Weights
	// terms says what each key stands for, and diagnosedBy how many notes' diagnoses have it.
	terms       []termKey
	diagnosedBy map[int32]int
}

func newSpace(notes []*Note, names *catalog, weights Weights, embedder Embedder) (*space, error) {
	s := &space{points: make([]point, len(notes)), weights: weights, diagnosedBy: map[int32]int{}}
	keys, widened := numbering[termKey]{}, map[*term][]int32{}
	widen := func(set []int32, t *term) []int32 {
		if widened[t] == nil {
			widened[t] = []int32{keys.of(names.keyOf(t))}
			for _, concept := range t.related() {
				widened[t] = append(widened[t], keys.of(termKey{concept: concept}))
			}
		}
		return append(set, widened[t]...)
	}
	diagnoses := make([][]Phrase, len(notes))
	for i, note := range notes {
		p := &s.points[i]
		for _, f := range note.facts {
			switch f.term = cmp.Or(names.english[f.term], f.term); {
			case f.kind == diagnosisFact:
				diagnoses[i], p.diagnosed = append(diagnoses[i], f.term.phrase()), widen(p.diagnosed, f.term)
				for _, concept := range lineage(f.term.head) {
					p.diagnosed = append(p.diagnosed, keys.of(termKey{concept: concept}))
				}
			case f.kind == conditionFact && f.affirmed():
				p.entities = widen(p.entities, f.term)
			case f.kind == bodyPartFact:
				p.bodyParts = widen(p.bodyParts, f.term)
			}
		}
		p.diagnosed, p.entities, p.bodyParts = asSet(p.diagnosed), asSet(p.entities), asSet(p.bodyParts)
		for _, key := range p.diagnosed {
			s.diagnosedBy[key]++
		}
	}
	s.terms = make([]termKey, len(keys))
	for key, number := range keys {
		s.terms[number] = key
	}
	vectors, err := embedder.Embed(diagnoses)
	if err != nil {
		return nil, fmt.Errorf("embed the diagnoses: %w", err)
	}
	if len(vectors) != len(notes) {
		return nil, fmt.Errorf("embed the diagnoses: got %d vectors for %d notes", len(vectors), len(notes))
	}
	for i, vector := range vectors {
		s.points[i].diagnosis = vector
	}
	return s, nil
}

func asSet(keys []int32) []int32 {
	slices.Sort(keys)
	return slices.Clone(slices.Compact(keys))
}

func sharedPart(a, b []int32) float64 {
	shared := 0
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case a[i] < b[j]:
			i++
		case a[i] > b[j]:
			j++
		default:
			shared, i, j = shared+1, i+1, j+1
		}
	}
	return float64(shared) / float64(max(1, min(len(a), len(b))))
}

func (s *space) compare(i, j int) Similarity {
	a, b := &s.points[i], &s.points[j]
	found := Similarity{
		Diagnosis: min(1, max(0, float64(a.diagnosis.Dot(b.diagnosis)))),
		Entities:  sharedPart(a.entities, b.entities),
		BodyParts: sharedPart(a.bodyParts, b.bodyParts),
	}
	found.Total = s.weights.Diagnosis*found.Diagnosis + s.weights.Entities*found.Entities + s.weights.BodyParts*found.BodyParts
	return found
}

// neighbours returns the sparse graph. A term is one key where it is a
// diagnosis and another where it is not, because the first promises more.
func (s *space) neighbours(k int) []cluster.Edge {
	const roles = 4
	keys, embedded := make([][]int32, len(s.points)), directions(s.points)
	for i, p := range s.points {
		keys[i] = make([]int32, 0, len(p.diagnosed)+len(p.entities)+len(p.bodyParts))
		for role, set := range [roles][]int32{p.diagnosed, p.entities, p.bodyParts, embedded[i]} {
			for _, key := range set {
				keys[i] = append(keys[i], key*roles+int32(role))
			}
		}
	}
	// A note has about this many times more entities than diagnoses, so each is a smaller part of its measure.
	const crowding = 5
	promise := [roles]float64{s.weights.Diagnosis * crowding, s.weights.Entities, s.weights.BodyParts, s.weights.Diagnosis}
	return cluster.Space{
		Keys:       keys,
		KeyWeights: func(key int32) float32 { return float32(promise[key%roles]) },
		Similarity: func(a, b int) float32 { return float32(s.compare(a, b).Total) },
	}.Neighbours(k)
}

// centres returns the space whose points stand for groups: their mean
// diagnosis, and the terms that most of their notes have.
func (s *space) centres(groups [][]int) *space {
	centres := &space{points: make([]point, len(groups)), weights: s.weights}
	for g, members := range groups {
		const enoughMembers = 200
		sum, counts := sparse{}, [3]map[int32]int{{}, {}, {}}
		for i := 0; i < len(members); i += 1 + len(members)/enoughMembers {
			p := s.points[members[i]]
			sum.add(p.diagnosis, 1)
			for role, set := range [3][]int32{p.diagnosed, p.entities, p.bodyParts} {
				for _, key := range set {
					counts[role][key]++
				}
			}
		}
		centres.points[g] = point{sum.unit(), commonest(counts[0]), commonest(counts[1]), commonest(counts[2])}
	}
	return centres
}

func commonest(counts map[int32]int) []int32 {
	const most = 64
	keys := make([]int32, 0, len(counts))
	for key := range counts {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	slices.SortStableFunc(keys, func(a, b int32) int { return counts[b] - counts[a] })
	return asSet(keys[:min(most, len(keys))])
}

// neighbourCount grows slowly with the corpus.
func neighbourCount(notes int) int {
	return min(15, max(3, int(math.Round(math.Log2(float64(notes))))))
}
