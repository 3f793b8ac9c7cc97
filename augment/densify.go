// Package augment makes training data better: it fills in what annotators
// missed, labels more notes in rounds, and synthesises variants of sentences.
// It knows taggers only through [ner.Learner], so it works with any kind.
package augment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"casebook"
	"casebook/internal/parallel"
	"casebook/ner"
)

// Method is a way to predict the spans that were missed.
type Method string

// The methods.
const (
	// OutOfFold tags each note with a model that has not seen it, and weighs
	// each prediction against how often the annotators missed sure ones.
	OutOfFold Method = "folds"
	// Self trains on the notes and tags the same notes.
	Self Method = "self"
)

// ByDensify starts the `by` of every added span, which goes on with a colon and the method.
const ByDensify = "densify"

// isMedical is false for Abbreviation only: another label may go on top of that, and it is never added.
func isMedical(span casebook.Span) bool { return !strings.EqualFold(span.Label, "Abbreviation") }

// DensifyOptions say how to densify. The zero value is the default.
type DensifyOptions struct {
	ner.Options
	Method Method
	// Threshold is the confidence from which a span is added; zero chooses by the method.
	Threshold float64
}

// Densified is the outcome of [Densify].
type Densified struct {
	// Docs are copies of the documents with the additions after their own spans.
	Docs   []*casebook.Document `json:"-"`
	Method Method               `json:"method"`
	// Kept and Added count spans by label.
	Kept  map[string]int `json:"kept"`
	Added map[string]int `json:"added"`
	// Coverage estimates the share of entities that the annotators marked. [Self] leaves it zero.
	Coverage float64 `json:"coverage,omitempty"`
}

// leastAdded keeps to spans that are more likely right than wrong; doubtful ones add nothing to a retrained model.
const leastAdded = 0.5

// Densify adds the spans that annotators probably missed. It keeps every span
// that is there, and adds one only where there is none or only Abbreviation.
func Densify(ctx context.Context, docs []*casebook.Document, options DensifyOptions) (*Densified, error) {
	result := &Densified{Method: cmp.Or(options.Method, OutOfFold), Kept: map[string]int{}, Added: map[string]int{}}
	var predicted [][]casebook.Span
	var err error
	switch result.Method {
	case OutOfFold:
		predicted, result.Coverage, err = predictOutOfFold(ctx, docs, options.Options)
		options.Threshold = cmp.Or(options.Threshold, leastAdded)
	case Self:
		predicted, err = predictSelf(ctx, docs, options)
	default:
		err = fmt.Errorf("unknown method %q (have %s, %s)", options.Method, OutOfFold, Self)
	}
	if err != nil {
		return nil, err
	}
	for i, doc := range docs {
		dense := *doc
		dense.Spans = slices.Clone(doc.Spans)
		for _, span := range doc.Entities() {
			result.Kept[span.Label]++
		}
		for _, span := range additions(doc, predicted[i], options.Threshold) {
			span.Provenance = casebook.Provenance{By: ByDensify + ":" + string(result.Method), Status: casebook.Suggested}
			dense.Spans = append(dense.Spans, span)
			result.Added[span.Label]++
		}
		result.Docs = append(result.Docs, &dense)
	}
	return result, nil
}

func predictSelf(ctx context.Context, docs []*casebook.Document, options DensifyOptions) ([][]casebook.Span, error) {
	model, err := ner.Train(ctx, docs, options.Options)
	if err != nil {
		return nil, err
	}
	return parallel.Collect(parallel.Map(parallel.Values(docs), func(doc *casebook.Document) ([]casebook.Span, error) {
		return model.TagAbove(doc, cmp.Or(options.Threshold, model.Info.Threshold))
	}))
}

// densifyFolds leaves each model most of the data.
const densifyFolds = 8

func predictOutOfFold(ctx context.Context, docs []*casebook.Document, options ner.Options) ([][]casebook.Span, float64, error) {
	options.Folds = cmp.Or(options.Folds, densifyFolds)
	model, predicted, err := ner.TrainHeldOut(ctx, docs, options)
	if err != nil {
		return nil, 0, err
	}
	if model.Info.Folds == 0 {
		return nil, 0, errors.New("too few notes to hold any out; densify more at once, or use --method self")
	}
	coverage, err := weighMisses(docs, predicted)
	return predicted, math.Round(coverage*1000) / 1000, err
}

// additions returns the predictions that may be added to a document.
func additions(doc *casebook.Document, predicted []casebook.Span, threshold float64) []casebook.Span {
	var added []casebook.Span
	existing := newSpanIndex(doc.Spans)
	for _, span := range predicted {
		if span.Confidence < threshold || !isMedical(span) {
			continue
		}
		if !slices.ContainsFunc(existing.overlapping(span), func(old casebook.Span) bool {
			if old.Status == casebook.Rejected {
				return old.Label == span.Label // a person has already said no
			}
			return isMedical(old)
		}) {
			added = append(added, span)
		}
	}
	return added
}
