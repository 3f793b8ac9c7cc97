package ner

import (
	"context"

	"casebook/ner/linear"
)

const linearKind = "linear"

// Linear is the default learner, a conditional random field. Its zero value has the default settings.
type Linear linear.Options

// Learn implements [Learner].
func (l *Linear) Learn(ctx context.Context, lesson Lesson) (*Learned, error) {
	examples := make([]linear.Example, len(lesson.Examples))
	for i, e := range lesson.Examples {
		examples[i] = linear.Example(e)
	}
	trained, err := linear.Train(ctx, linear.Lesson{Examples: examples, Labels: lesson.Labels, Seed: lesson.Seed, Progress: lesson.Progress}, linear.Options(*l))
	if err != nil {
		return nil, err
	}
	return &Learned{Tagger: trained.Tagger, Kind: linearKind, Settings: trained.Settings, HeldOut: trained.HeldOut}, nil
}
