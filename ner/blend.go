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

// Blend is the learner that trains both kinds of tagger, and takes a weighted mean of their confidences.
// The encoder is told what the linear tagger's vocabularies know of each word.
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
	learned, err := b.Transformer.learn(ctx, lesson, hinter(light.Tagger.(*linear.Tagger)))
	if err != nil {
		return nil, err
	}
	share := fitShare(lesson.Examples, light.HeldOut, learned)
	for i, tested := range learned.Tested {
		if tested {
			learned.HeldOut[i] = average(light.HeldOut[i], learned.HeldOut[i], share)
		}
	}
	learned.Kind, learned.Tagger = blendKind, &blend{light.Tagger, learned.Tagger.(*transformer.Tagger), share}
	learned.Settings["encoder_share"] = share.fraction()
	return learned, nil
}

type percent uint8

func (p percent) fraction() float64 { return float64(p) / 100 }

type spanKey struct {
	label      string
	start, end int
}

func keyOfSpan(s casebook.Span) spanKey { return spanKey{s.Label, s.Start, s.End} }

// fitShare finds the encoder's weight that gives the least squared error on the held-out notes, so that
// a weak tagger does not drag down a good one. With few disagreements to go by, it stays near a half.
func fitShare(examples []Example, light [][]casebook.Span, heavy *Learned) percent {
	const pull = 4
	agreement, spread := pull/2.0, float64(pull)
	for i, tested := range heavy.Tested {
		if !tested {
			continue
		}
		var values [3]map[spanKey]float64
		for at, spans := range [3][]casebook.Span{light[i], heavy.HeldOut[i], examples[i].Doc.Entities()} {
			values[at] = map[spanKey]float64{}
			for _, span := range spans {
				values[at][keyOfSpan(span)] = Probability(span)
			}
		}
		for _, span := range slices.CompactFunc(slices.SortedFunc(slices.Values(slices.Concat(light[i], heavy.HeldOut[i])), inOrder),
			func(a, b casebook.Span) bool { return inOrder(a, b) == 0 }) {
			key := keyOfSpan(span)
			step, wanted := values[1][key]-values[0][key], values[2][key]-values[0][key]
			agreement, spread = agreement+step*wanted, spread+step*step
		}
	}
	return percent(min(max(math.Round(100*agreement/spread), 0), 100))
}

type blend struct {
	linear      Tagger
	transformer *transformer.Tagger
	share       percent // the transformer's
}

func (b *blend) Propose(doc *casebook.Document) ([]casebook.Span, error) {
	first, err := b.linear.Propose(doc)
	if err != nil {
		return nil, err
	}
	second, err := b.transformer.Propose(doc)
	return average(first, second, b.share), err
}

// average gives each span the mean of its two confidences, of which the second has the share. Where the taggers
// draw different bounds for one label, it keeps the likelier span.
func average(first, second []casebook.Span, share percent) []casebook.Span {
	type vote struct {
		casebook.Span
		voters int // a bit for each tagger
		beaten bool
	}
	votes := map[spanKey]*vote{}
	for voter, spans := range [][]casebook.Span{first, second} {
		for _, span := range spans {
			k := keyOfSpan(span)
			span.Confidence *= [2]percent{100 - share, share}[voter].fraction()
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
			span.Confidence = max(math.Round(span.Confidence*1e4), 1) / 1e4
			kept = append(kept, span)
		}
	}
	return kept
}

// MarshalBinary stores the share, the linear tagger after its length, and then the other.
func (b *blend) MarshalBinary() ([]byte, error) {
	data, err := b.linear.MarshalBinary()
	if err != nil {
		return nil, err
	}
	return b.transformer.AppendBinary(append(binary.AppendUvarint([]byte{byte(b.share)}, uint64(len(data))), data...))
}

func unmarshalBlend(data []byte) (Tagger, error) {
	if len(data) == 0 || data[0] > 100 {
		return nil, errors.New("the tagger has no weights for its parts")
	}
	share, data := percent(data[0]), data[1:]
	size, n := binary.Uvarint(data)
	if n <= 0 || size > uint64(len(data)-n) {
		return nil, errors.New("the tagger is cut short")
	}
	light, lightErr := linear.Unmarshal(data[n:][:size])
	heavy, heavyErr := transformer.Unmarshal(data[n:][size:])
	if err := cmp.Or(lightErr, heavyErr); err != nil {
		return nil, err
	}
	heavy.Hinter = hinter(light)
	return &blend{light, heavy, share}, nil
}

// Transformer returns the model's fine-tuned encoder, or nil if it has none.
func (m *Model) Transformer() *transformer.Tagger {
	if b, blended := m.Tagger.(*blend); blended {
		return b.transformer
	}
	tagger, _ := m.Tagger.(*transformer.Tagger)
	return tagger
}
