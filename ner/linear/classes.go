package linear

import (
	"cmp"
	"context"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"gonum.org/v1/gonum/blas/blas32"

	"casebook"
	"casebook/internal/parallel"
	"casebook/text"
)

// Classes groups words that are used alike, so that what the tagger learns of
// one word carries over to others that it never saw labelled.
type Classes struct {
	// Words is the number of tokens that the classes were learned from.
	Words int
	of    map[uint64]wordClasses // by folded word
}

// wordClasses holds a word's class at each of the levels.
type wordClasses [len(levels)]uint16

// levels are the numbers of classes, from coarse to fine.
var levels = [...]int{24, 96, 384}

const (
	maxClassTokens = 64 << 20 // read no further: more text no longer moves the classes
	maxClassWords  = 40_000
	leastUses      = 2    // of a word that gets a class
	maxUses        = 3000 // that are looked at for one word
	contextWords   = 1500
	classRounds    = 6
)

// neighbours are the places around a word that describe its use.
var neighbours = [...]int{-2, -1, 1, 2}

// LearnClasses clusters the words of unlabelled text by spherical k-means over
// their positive pointwise mutual information with nearby frequent words.
func LearnClasses(ctx context.Context, docs iter.Seq2[*casebook.Document, error], seed uint64) (*Classes, error) {
	tokens, hashes, err := rankedTokens(ctx, docs)
	if err != nil {
		return nil, err
	}
	vectors := contextVectors(tokens, len(hashes))
	byLevel, err := parallel.Collect(parallel.Map(parallel.Values(levels[:]), func(k int) ([]uint16, error) {
		return cluster(ctx, vectors, min(k, 1+len(vectors)/8), seed)
	}))
	if err != nil {
		return nil, err
	}
	c := &Classes{Words: len(tokens), of: make(map[uint64]wordClasses, len(hashes))}
	for i, hash := range hashes {
		if len(vectors[i]) > 0 {
			c.of[hash] = wordClasses{byLevel[0][i], byLevel[1][i], byLevel[2][i]}
		}
	}
	return c, nil
}

// rankedTokens returns the text with each word as its rank by frequency, and the hashes of the words that get a class.
func rankedTokens(ctx context.Context, docs iter.Seq2[*casebook.Document, error]) (ranks []int32, hashes []uint64, err error) {
	type tally struct {
		hash     uint64
		id, uses int32
	}
	var words []tally
	var tokens []text.Token
	bySpelling, byHash := map[string]int32{}, newIndex(1<<16)
	for doc, err := range docs {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, nil, err
		}
		tokens = text.Tokenize(tokens[:0], doc.Text)
		for _, token := range tokens {
			spelling := token.In(doc.Text)
			id, known := bySpelling[spelling]
			if !known {
				hash := foldHash(text.Fold(spelling), token.Kind)
				if id = byHash.intern(hash, int32(len(words))); int(id) == len(words) {
					words = append(words, tally{hash: hash, id: id})
				}
				bySpelling[strings.Clone(spelling)] = id
			}
			words[id].uses++
			ranks = append(ranks, id)
		}
		if len(ranks) >= maxClassTokens {
			break
		}
	}
	slices.SortStableFunc(words, func(a, b tally) int { return cmp.Compare(b.uses, a.uses) })
	rankOf := make([]int32, len(words))
	for rank, w := range words {
		if rankOf[w.id] = int32(rank); w.uses >= leastUses && rank < maxClassWords {
			hashes = append(hashes, w.hash)
		}
	}
	for i, id := range ranks {
		ranks[i] = rankOf[id]
	}
	return ranks, hashes, nil
}

// component is one dimension of a sparse vector.
type component struct {
	context int32
	weight  float32
}

const dimensions = contextWords * len(neighbours)

// contextVectors returns a vector of unit length for each of the most frequent words.
func contextVectors(tokens []int32, words int) [][]component {
	uses, frequency := make([][]int32, words), make([]float64, words)
	for i, rank := range tokens {
		if int(rank) >= words {
			continue
		}
		// Thinning out as the count grows takes a frequent word's uses from all over the text.
		if frequency[rank]++; int(frequency[rank])%(1+int(frequency[rank])/maxUses) == 0 {
			uses[rank] = append(uses[rank], int32(i))
		}
	}
	vectors, counts := make([][]component, words), make([]float64, dimensions)
	for w := range vectors {
		var seen []int32
		for _, at := range uses[w] {
			for place, distance := range neighbours {
				if i := int(at) + distance; i >= 0 && i < len(tokens) && int(tokens[i]) < min(contextWords, words) {
					context := tokens[i]*int32(len(neighbours)) + int32(place)
					if counts[context]++; counts[context] == 1 {
						seen = append(seen, context)
					}
				}
			}
		}
		var squares float64
		for _, context := range seen {
			expected := float64(len(uses[w])) * frequency[int(context)/len(neighbours)] / float64(len(tokens))
			// One meeting with a rare word is weak evidence, however surprising.
			weight := math.Log(counts[context]/expected) * counts[context] / (counts[context] + 2)
			if distance := neighbours[int(context)%len(neighbours)]; distance*distance > 1 {
				weight /= 2
			}
			if counts[context] = 0; weight > 0 {
				vectors[w] = append(vectors[w], component{context, float32(weight)})
				squares += weight * weight
			}
		}
		for i := range vectors[w] {
			vectors[w][i].weight /= float32(math.Sqrt(squares))
		}
	}
	return vectors
}

// cluster returns each vector's class. The first centres are frequent words, whose vectors are the surest.
func cluster(ctx context.Context, vectors [][]component, k int, seed uint64) ([]uint16, error) {
	classes := make([]uint16, len(vectors))
	centres, similarity := make([]float32, dimensions*k), make([]float32, k)
	include := func(w, class int) {
		for _, c := range vectors[w] {
			centres[int(c.context)*k+class] += c.weight
		}
	}
	if len(vectors) == 0 {
		return nil, nil
	}
	for class, w := range rand.New(rand.NewPCG(seed, uint64(k))).Perm(min(len(vectors), 6*k))[:k] {
		include(w, class)
	}
	blas := blas32.Implementation()
	for range classRounds {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for class := range k {
			if length := blas.Snrm2(dimensions, centres[class:], k); length > 0 {
				blas.Sscal(dimensions, 1/length, centres[class:], k)
			}
		}
		for w, vector := range vectors {
			clear(similarity)
			for _, c := range vector {
				blas.Saxpy(k, c.weight, centres[int(c.context)*k:], 1, similarity, 1)
			}
			classes[w] = uint16(blas.Isamax(k, similarity, 1))
		}
		clear(centres)
		for w, class := range classes {
			include(w, int(class))
		}
	}
	return classes, nil
}
