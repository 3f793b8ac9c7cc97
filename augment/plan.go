package augment

import (
	"context"
	"slices"

	"casebook"
	"casebook/ner"
)

// Plan is training with the steps that improve the data first. Its Train is a [ner.Recipe].
type Plan struct {
	ner.Options
	// Densify and Synth turn on those steps, in this order.
	Densify *DensifyOptions
	Synth   *SynthOptions
}

// Train takes the steps on docs alone, and trains on the result.
func (p Plan) Train(ctx context.Context, docs []*casebook.Document) (*ner.Model, error) {
	if p.Densify != nil {
		dense, err := Densify(ctx, docs, *p.Densify)
		if err != nil {
			return nil, err
		}
		docs = dense.Docs
	}
	if p.Synth != nil {
		made, err := Synthesize(docs, *p.Synth)
		if err != nil {
			return nil, err
		}
		docs = slices.Concat(docs, made)
	}
	return ner.Train(ctx, docs, p.Options)
}
