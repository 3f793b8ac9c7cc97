package ner

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"maps"
	"math"
	"slices"

	"casebook"
	"casebook/ner/linear"
	"casebook/ner/transformer"
)

const blendKind = "transformer+linear"

// Blend is the learner that trains both kinds of tagger, and averages their confidences. On a small
// corpus they err differently: the encoder knows the language, and the linear tagger the vocabularies.
type Blend struct {
	Transformer *Transformer
	Linear      *Linear
}

// Learn implements [Learner].
func (b *Blend) Learn(ctx context.Context, lesson Lesson) (*Learned, error) {
	quiet := lesson
	quiet.Progress = func(int, int) {} // it takes no time beside the other
	light, err := b.Linear.Learn(ctx, quiet)
	if err != nil {
		return nil, err
	}
	learned, err := b.Transformer.Learn(ctx, lesson)
	if err != nil {
		return nil, err
	}
	for i, tested := range learned.Tested {
		if tested {
			learned.HeldOut[i] = average(light.HeldOut[i], learned.HeldOut[i])
		}
	}
	learned.Kind, learned.Tagger = blendKind, &blend{light.Tagger, learned.Tagger.(*transformer.Tagger)}
	return learned, nil
}

type blend struct {
	linear      Tagger
	transformer *transformer.Tagger
}

func (b *blend) Propose(doc *casebook.Document) ([]casebook.Span, error) {
	first, err := b.linear.Propose(doc)
	if err != nil {
		return nil, err
	}
	second, err := b.transformer.Propose(doc)
	return average(first, second), err
}

// average gives each span the mean of its two confidences. Where the taggers
// draw different bounds for one label, it keeps the likelier span.
func average(first, second []casebook.Span) []casebook.Span {
	type key struct {
		label      string
		start, end int
	}
	type vote struct {
		casebook.Span
		voters int // a bit for each tagger
		beaten bool
	}
	votes := map[key]*vote{}
	for voter, spans := range [][]casebook.Span{first, second} {
		for _, span := range spans {
			k := key{span.Label, span.Start, span.End}
			if votes[k] == nil {
				votes[k] = &vote{Span: span}
			} else {
				votes[k].Confidence += span.Confidence
			}
			votes[k].voters |= 1 << voter
		}
	}
	ordered := slices.SortedFunc(maps.Values(votes), func(a, b *vote) int { return inOrder(a.Span, b.Span) })
	var kept []casebook.Span
	for i, v := range ordered {
		for _, later := range ordered[i+1:] {
			if later.Start >= v.End {
				break
			}
			if later.Label == v.Label && later.voters&v.voters == 0 {
				later.beaten, v.beaten = later.beaten || later.Confidence <= v.Confidence, v.beaten || v.Confidence < later.Confidence
			}
		}
		if !v.beaten {
			span := v.Span
			span.Confidence = max(math.Round(span.Confidence*1e4/2), 1) / 1e4
			kept = append(kept, span)
		}
	}
	return kept
}

// MarshalBinary stores the linear tagger after its length, and then the other.
func (b *blend) MarshalBinary() ([]byte, error) {
	data, err := b.linear.MarshalBinary()
	if err != nil {
		return nil, err
	}
	return b.transformer.AppendBinary(append(binary.AppendUvarint(nil, uint64(len(data))), data...))
}

func unmarshalBlend(data []byte) (Tagger, error) {
	size, n := binary.Uvarint(data)
	if n <= 0 || size > uint64(len(data)-n) {
		return nil, errors.New("the tagger is cut short")
	}
	light, lightErr := linear.Unmarshal(data[n:][:size])
	heavy, heavyErr := transformer.Unmarshal(data[n:][size:])
	return &blend{light, heavy}, cmp.Or(lightErr, heavyErr)
}

// Transformer returns the model's fine-tuned encoder, or nil if it has none.
func (m *Model) Transformer() *transformer.Tagger {
	if b, blended := m.Tagger.(*blend); blended {
		return b.transformer
	}
	tagger, _ := m.Tagger.(*transformer.Tagger)
	return tagger
}
