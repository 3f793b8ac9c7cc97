package ner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"casebook"
	"casebook/lang"
	"casebook/text"
)

// Options say how to train. The zero value is the default.
type Options struct {
	// Learner chooses the kind of tagger; nil is [Linear] with its defaults.
	Learner Learner
	// Labels, if set, are the only labels to learn.
	Labels []string
	// Folds is the number of parts that are held out in turn, to calibrate and
	// score the model. Zero chooses by the size of the corpus, and lets a
	// [Transformer] hold out just one of them.
	Folds int
	Seed  uint64
	// Progress, if set, is told how much is done. It may be called from several goroutines.
	Progress func(done, total int)
}

// ErrNoSpans means that there is nothing to learn from.
var ErrNoSpans = errors.New("the training notes have no spans to learn from; annotate some, or check that the annotations were read (casebook stats shows them)")

// maxLabels is far more than any schema has; more means that the labels are really concept codes.
const maxLabels = 500

// Train learns a model from annotated documents.
func Train(ctx context.Context, docs []*casebook.Document, options Options) (*Model, error) {
	model, _, err := TrainHeldOut(ctx, docs, options)
	return model, err
}

// TrainHeldOut is [Train], and also returns what is proposed for each document
// by a tagger that has not seen it. That is nothing for synthetic and
// machine-labelled documents, and for all if the model has no Folds.
func TrainHeldOut(ctx context.Context, docs []*casebook.Document, options Options) (*Model, [][]casebook.Span, error) {
	if err := CheckMerged(docs); err != nil {
		return nil, nil, err
	}
	info, err := describe(docs, options.Labels)
	if err != nil {
		return nil, nil, err
	}
	lesson := Lesson{Labels: info.Labels, Seed: options.Seed, AllFolds: options.Folds > 0, Progress: options.Progress}
	if lesson.Progress == nil {
		lesson.Progress = func(int, int) {}
	}
	parts, owners := holdOutParts(docs)
	folds, used := Split(parts, cmp.Or(max(options.Folds, 0), defaultFolds(info.Words)), options.Seed)
	if used < 2 {
		folds = slices.Repeat([]int{-1}, len(parts))
	}
	// Where no person has labelled anything, the rest is all there is to trust.
	anyTrusted := used > 0
	for i, in := range foldsOf(parts, folds) {
		lesson.Examples = append(lesson.Examples, Example{Doc: parts[i], Folds: in, Auxiliary: anyTrusted && IsAuxiliary(parts[i])})
	}
	learned, err := cmp.Or(options.Learner, Learner(&Linear{})).Learn(ctx, lesson)
	if err != nil {
		return nil, nil, err
	}
	info.Kind, info.Settings, info.Seed, info.Threshold = learned.Kind, learned.Settings, options.Seed, plainThreshold
	heldOut := joinParts(learned.HeldOut, owners, len(docs))
	if used >= 2 && slices.Contains(learned.Tested, false) && !lesson.AllFolds {
		info.Folds = 1
		info.settle(only(parts, learned.Tested), only(learned.HeldOut, learned.Tested))
	} else if used >= 2 {
		info.Folds = used
		info.settle(docs, heldOut)
	}
	return &Model{Info: info, Tagger: learned.Tagger}, heldOut, nil
}

func only[T any](all []T, wanted []bool) (some []T) {
	for i, item := range all {
		if wanted[i] {
			some = append(some, item)
		}
	}
	return some
}

// defaultFolds gives a small corpus more folds: it can afford them, and cannot spare the notes.
func defaultFolds(words int) int {
	if words < 40_000 {
		return 5
	}
	return 3
}

func describe(docs []*casebook.Document, wanted []string) (Info, error) {
	info := Info{Documents: len(docs)}
	counts, languages := map[string]int{}, map[string]bool{}
	for _, doc := range docs {
		info.Words += text.CountWords(doc.Text)
		languages[lang.Code(doc.Lang)] = true
		for _, span := range doc.Entities() {
			if span.Start < 0 || span.End < span.Start || span.End > len(doc.Text) {
				return info, &casebook.NoteError{ID: doc.ID, Err: fmt.Errorf("a %s span lies outside the text", span.Label)}
			}
			counts[span.Label]++
		}
	}
	delete(languages, "")
	info.Languages, info.Labels = slices.Sorted(maps.Keys(languages)), slices.Sorted(maps.Keys(counts))
	if len(counts) == 0 {
		return info, ErrNoSpans
	}
	for _, label := range wanted {
		if counts[label] == 0 {
			return info, fmt.Errorf("no training span has the label %q (have %q)", label, info.Labels)
		}
	}
	if len(wanted) > 0 {
		info.Labels = slices.Compact(slices.Sorted(slices.Values(wanted)))
	}
	if len(info.Labels) > maxLabels {
		return info, fmt.Errorf("the training notes have %d labels, and the limit is %d; choose some with --labels", len(info.Labels), maxLabels)
	}
	for _, label := range info.Labels {
		info.Spans += counts[label]
	}
	return info, nil
}

const (
	plainThreshold = 0.35
	leastThreshold = 0.2
)

// settle chooses the threshold and records the held-out scores. With calibrated
// confidences, F1 is highest at a threshold of half its own value (Lipton,
// Elkan and Naryanaswamy, 2014), which is steadier than a search.
func (info *Info) settle(docs []*casebook.Document, heldOut [][]casebook.Span) {
	for pass := range 2 {
		evaluation := Evaluation{Mode: Strict}
		for i, doc := range docs {
			if IsAuxiliary(doc) {
				continue
			}
			// A span that is itself a guess is no gold.
			gold := slices.DeleteFunc(slices.Clone(doc.Entities()), func(s casebook.Span) bool {
				return !slices.Contains(info.Labels, s.Label) || Probability(s) < 0.5
			})
			found := slices.DeleteFunc(slices.Clone(heldOut[i]), func(s casebook.Span) bool { return s.Confidence < info.Threshold })
			evaluation.Add(doc, gold, found)
		}
		if info.Scores = evaluation.Scores(); pass == 0 {
			info.Threshold = max(math.Round(50*info.Scores.Micro.F1)/100, leastThreshold)
		}
	}
}
