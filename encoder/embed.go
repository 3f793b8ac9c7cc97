package encoder

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"sync"

	"casebook/encoder/hub"
	"casebook/encoder/kernel"
)

// Embedder turns short texts into vectors whose dot product is their likeness. It is safe for concurrent use.
type Embedder struct {
	model *Model
	// Sentences is set for a sentence-transformers model. Any other gives vectors that say little of meaning.
	Sentences bool
	// Cache, if set, is the folder in which [Embedder.EmbedCached] keeps vectors.
	Cache string
	// first takes the state of the first token, in place of the mean of all.
	first  bool
	runner func() (*Runner, error)
}

const poolingFile = "1_Pooling/config.json"

// OpenEmbedder is [Open] for embeddings.
func OpenEmbedder(ctx context.Context, name string, client *hub.Client) (*Embedder, error) {
	model, from, err := open(ctx, name, client)
	if err != nil {
		return nil, err
	}
	var pooling struct {
		Mode  any  `json:"pooling_mode"`
		First bool `json:"pooling_mode_cls_token"`
		Mean  bool `json:"pooling_mode_mean_tokens"`
	}
	data, err := from.optional(poolingFile)
	if data != nil {
		err = json.Unmarshal(data, &pooling)
	}
	if err != nil {
		return nil, fmt.Errorf("open encoder %s: %s: %w", name, poolingFile, err)
	}
	first, mean := pooling.First || pooling.Mode == "cls", pooling.Mean || pooling.Mode == "mean"
	if data != nil && first == mean {
		return nil, fmt.Errorf("open encoder %s: Casebook pools only by the mean or by the first token", name)
	}
	precision, err := Precision(kernel.Bits16)
	return &Embedder{model, data != nil, "", first, sync.OnceValues(func() (*Runner, error) { return model.runner(precision, 0) })}, err
}

// Embed returns a vector of length one for each text. It reads only as much of a text as the model can.
func (e *Embedder) Embed(texts []string) ([][]float32, error) {
	if len(texts) == 0 {
		return nil, nil
	}
	runner, err := e.runner()
	if err != nil {
		return nil, err
	}
	t, sequences, vectors := e.model.Tokenizer, make([]Sequence, len(texts)), make([][]float32, len(texts))
	before, after := t.Marks()
	for i, text := range texts {
		pieces := t.EncodeText(text, nil)
		sequences[i].IDs = t.Sequence(pieces[:min(len(pieces), max(e.model.Config.MaxLength()-before-after, 0))])
	}
	return vectors, runner.visit(sequences, func(i int, states kernel.Matrix) {
		v := slices.Clone(states.Row(0))
		for row := 1; row < states.Rows && !e.first; row++ {
			kernel.Add(v, states.Row(row))
		}
		kernel.Scale(v, v, float32(1/max(math.Sqrt(float64(kernel.Dot(v, v))), 1e-12)), 0)
		vectors[i] = v
	})
}

// Match is one of some names, and the cosine with it.
type Match struct {
	Index    int
	Likeness float32
}

// Nearest finds up to so many names for each text, the nearest first. The names go through the cache, and the texts do not.
func (e *Embedder) Nearest(texts, names []string, most int) ([][]Match, error) {
	matches := make([][]Match, len(texts))
	if len(texts) == 0 || len(names) == 0 {
		return matches, nil
	}
	known, err := e.EmbedCached(names)
	if err != nil {
		return nil, err
	}
	width := e.model.Config.Width
	var packed kernel.Packed
	packed.Pack(exact, kernel.Dense(slices.Concat(known...), len(names), width).ByRow(), nil)
	var products kernel.Multiplier
	var cosines kernel.Matrix
	const textsAtOnce = 256
	for from := 0; from < len(texts); from += textsAtOnce {
		vectors, err := e.Embed(texts[from:min(from+textsAtOnce, len(texts))])
		if err != nil {
			return nil, err
		}
		products.ProductPacked(cosines.Resize(len(vectors), len(names)), kernel.Dense(slices.Concat(vectors...), len(vectors), width).ByRow(), &packed)
		for i := range vectors {
			matches[from+i] = greatest(cosines.Row(i), most)
		}
	}
	return matches, nil
}

func greatest(cosines []float32, most int) (best []Match) {
	for i, cosine := range cosines {
		at := len(best)
		for at > 0 && best[at-1].Likeness < cosine {
			at--
		}
		if at < most {
			best = slices.Insert(best[:min(len(best), most-1)], at, Match{i, cosine})
		}
	}
	return best
}
