package formgen

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"casebook/text"
	"casebook/vocab"
)

// Phrase is one diagnosis, with what the vocabulary knows of it.
type Phrase struct {
	Text, Lang string
	// Concepts are those that its words name.
	Concepts []*vocab.Concept
	// Related are the names of up to five related concepts, in English where the vocabulary has it.
	Related []string
}

func (p Phrase) widened() string { return strings.Join(append([]string{p.Text}, p.Related...), ", ") }

// Embedder places diagnoses in a space where the cosine of two is their similarity, d.
type Embedder interface {
	// Embed returns a vector of length one for each note's diagnoses, or an
	// empty one for a note that has none. It is called once, with the whole corpus.
	Embed(diagnoses [][]Phrase) ([]Vector, error)
}

// Vector is a sparse vector, in order of dimension. A dense one lists every dimension.
type Vector []Component

// Component is a vector's value in one dimension.
type Component struct {
	Dimension int32
	Value     float32
}

// Dot returns the dot product.
func (v Vector) Dot(w Vector) (sum float32) {
	for i, j := 0, 0; i < len(v) && j < len(w); {
		switch a, b := v[i].Dimension, w[j].Dimension; {
		case a < b:
			i++
		case a > b:
			j++
		default:
			sum += v[i].Value * w[j].Value
			i, j = i+1, j+1
		}
	}
	return sum
}

// sparse is a vector under construction.
type sparse map[int32]float64

// add adds v, scaled to the given length.
func (s sparse) add(v Vector, length float64) {
	if norm := math.Sqrt(float64(v.Dot(v))); norm > 0 {
		for _, c := range v {
			s[c.Dimension] += float64(c.Value) * length / norm
		}
	}
}

// unit returns the vector scaled to length one.
func (s sparse) unit() Vector {
	v, squares := make(Vector, 0, len(s)), 0.0
	for _, dimension := range slices.Sorted(maps.Keys(s)) {
		v, squares = append(v, Component{dimension, float32(s[dimension])}), squares+s[dimension]*s[dimension]
	}
	for i := range v {
		v[i].Value /= float32(cmp.Or(math.Sqrt(squares), 1))
	}
	return v
}

// numbering gives dense numbers to keys in the order in which it meets them.
type numbering[K comparable] map[K]int32

func (n numbering[K]) of(key K) int32 {
	number, ok := n[key]
	if !ok {
		number = int32(len(n))
		n[key] = number
	}
	return number
}

// ConceptEmbedder needs no model. It describes a diagnosis in three ways: by
// its concepts, by their ancestors and sites, and by the character trigrams of
// its words. What is rare in the corpus counts for more.
type ConceptEmbedder struct{}

// The shares of the cosine that the three descriptions have. The ancestors lead
// because a group is a family of diseases, and few notes share the very same one.
var descriptionShares = [3]float64{0.2, 0.6, 0.2}

type embedFeature struct {
	description int
	name        string
}

// Embed implements [Embedder].
func (ConceptEmbedder) Embed(diagnoses [][]Phrase) ([]Vector, error) {
	type wording struct{ text, lang string }
	dimensions, features, uses := numbering[embedFeature]{}, map[wording][3][]int32{}, map[int32]int{}
	phrases := 0
	for _, note := range diagnoses {
		for _, phrase := range note {
			key := wording{phrase.Text, phrase.Lang}
			if _, known := features[key]; !known {
				features[key] = describe(phrase, dimensions)
			}
			described := features[key]
			for _, dimension := range slices.Concat(described[:]...) {
				uses[dimension]++
			}
			phrases++
		}
	}
	byWording := make(map[wording]Vector, len(features))
	for key, described := range features {
		sum := sparse{}
		for description, list := range described {
			part := make(Vector, len(list))
			for i, dimension := range list {
				// Nothing that only one diagnosis has can make two alike, so it counts as if several had it.
				const leastUses = 4
				part[i] = Component{dimension, float32(math.Log1p(float64(phrases)/float64(max(uses[dimension], leastUses))) - math.Log(1.9))}
				part[i].Value = max(part[i].Value, 0.05)
			}
			sum.add(part, math.Sqrt(descriptionShares[description]))
		}
		byWording[key] = sum.unit()
	}
	vectors := make([]Vector, len(diagnoses))
	for i, note := range diagnoses {
		sum := sparse{}
		for _, phrase := range note {
			vectors[i] = byWording[wording{phrase.Text, phrase.Lang}]
			if len(note) > 1 {
				sum.add(vectors[i], 1)
			}
		}
		if len(note) > 1 {
			vectors[i] = sum.unit()
		}
	}
	return vectors, nil
}

func describe(phrase Phrase, dimensions numbering[embedFeature]) (described [3][]int32) {
	add := func(description int, name string) {
		described[description] = append(described[description], dimensions.of(embedFeature{description, name}))
	}
	for _, concept := range phrase.Concepts {
		if concept.Kind.IsCondition() && !isRoot(concept) {
			add(0, concept.ID)
		}
		for _, above := range lineage(concept) {
			add(1, above.ID)
		}
	}
	letters := []rune(" " + text.Fold(phrase.Text) + " ")
	for i := 0; i+3 <= len(letters); i++ {
		add(2, string(letters[i:i+3]))
	}
	for i, list := range described {
		slices.Sort(list)
		described[i] = slices.Compact(list)
	}
	return described
}
