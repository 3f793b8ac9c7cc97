package ner

import (
	"context"
	"fmt"
	"slices"

	"casebook/encoder"
	"casebook/encoder/hub"
	"casebook/ner/transformer"
)

const transformerKind = "transformer"

// Transformer is the learner that fine-tunes an encoder.
type Transformer transformer.Options

// Learn implements [Learner].
func (t *Transformer) Learn(ctx context.Context, lesson Lesson) (*Learned, error) {
	return t.learn(ctx, lesson, nil)
}

func (t *Transformer) learn(ctx context.Context, lesson Lesson, hinter transformer.Hinter) (*Learned, error) {
	examples := make([]transformer.Example, len(lesson.Examples))
	for i, e := range lesson.Examples {
		examples[i] = transformer.Example{Doc: e.Doc, Folds: e.Folds, Auxiliary: e.Auxiliary}
	}
	trained, err := transformer.Train(ctx, transformer.Lesson{
		Examples: examples, Labels: lesson.Labels, Probability: Probability, AllFolds: lesson.AllFolds, Seed: lesson.Seed, Progress: lesson.Progress,
		Hinter: hinter,
	}, transformer.Options(*t))
	if err != nil {
		return nil, err
	}
	return &Learned{Tagger: trained.Tagger, Kind: transformerKind, Settings: trained.Settings, HeldOut: trained.HeldOut, Tested: trained.Tested}, nil
}

// importedThreshold keeps the spans that a classifier takes to be likelier than not.
const importedThreshold = 0.5

// Import makes a model of a Hugging Face token classifier, from a folder or the hub. The client may be nil.
func Import(ctx context.Context, name string, client *hub.Client) (*Model, error) {
	classifier, err := encoder.Open(ctx, name, client)
	if err != nil {
		return nil, err
	}
	tagger, err := transformer.Import(classifier)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; fine-tune it with casebook ner train --encoder", name, err)
	}
	labels := slices.Sorted(slices.Values(slices.Concat(tagger.Layers()...)))
	return &Model{Info{Kind: transformerKind, Labels: labels, Threshold: importedThreshold, Settings: map[string]any{"encoder": classifier.Name}}, tagger}, nil
}
