package llm

import (
	"context"
	"fmt"
	"slices"

	"casebook/internal/parallel"
)

const textsPerEmbedding = 32

// Embed returns a vector for each text, all of one size.
func (c *Client) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	if err := c.Connect(ctx); err != nil {
		return nil, err
	}
	batches := parallel.Values(slices.Collect(slices.Chunk(texts, textsPerEmbedding)))
	embedded, err := parallel.Collect(parallel.MapN(cap(c.slots), batches, func(batch []string) ([][]float32, error) { return c.embed(ctx, batch) }))
	vectors := slices.Concat(embedded...)
	if err == nil && !areVectors(vectors) {
		return nil, errNoVectors
	}
	return vectors, err
}

var errNoVectors = fmt.Errorf("%w: it does not give each text a vector of the same size", ErrInvalid)

func areVectors(vectors [][]float32) bool {
	return !slices.ContainsFunc(vectors, func(v []float32) bool { return len(v) == 0 || len(v) != len(vectors[0]) })
}

func (c *Client) embed(ctx context.Context, texts []string) ([][]float32, error) {
	var kept struct {
		Vectors [][]float32 `json:"vectors"`
		Tokens  int         `json:"prompt_tokens"`
	}
	entry := c.cacheEntry(texts)
	if entry.load(&kept) && len(kept.Vectors) == len(texts) {
		c.countSaved(kept.Tokens, 0)
		return kept.Vectors, nil
	}
	var reply struct {
		Data []struct {
			Index     int       `json:"index"`
			Embedding []float32 `json:"embedding"`
		} `json:"data"`
	}
	tokens, err := c.call(ctx, "embeddings", map[string]any{"model": c.server.model, "input": texts, "encoding_format": "float"}, &reply)
	if err != nil {
		return nil, err
	}
	kept.Vectors, kept.Tokens = make([][]float32, len(texts)), tokens.Prompt
	for _, entry := range reply.Data {
		if entry.Index >= 0 && entry.Index < len(texts) {
			kept.Vectors[entry.Index] = entry.Embedding
		}
	}
	if !areVectors(kept.Vectors) {
		return nil, errNoVectors
	}
	return kept.Vectors, entry.store(kept)
}
