// Package linear is the default tagger: a linear-chain conditional random
// field over words, shapes, affixes, word classes and the note's analysis.
package linear

import (
	"context"
	"slices"
	"sync/atomic"

	"casebook"
	"casebook/internal/parallel"
	"casebook/lang"
	"casebook/vocab"
)

// Example is an annotated document to learn from.
type Example struct {
	Doc *casebook.Document
	// Folds are the parts of the corpus, from zero, with which the document is
	// held out. Only an auxiliary document can have several.
	Folds []int
	// Auxiliary documents, such as synthetic and machine-labelled ones, teach
	// but are not trusted to say how often the tagger is right.
	Auxiliary bool
}

// Lesson is what to learn.
type Lesson struct {
	Examples []Example
	Labels   []string // sorted
	Seed     uint64
	// Progress, if set, is told how many of the passes are done. It is called from several goroutines.
	Progress func(done, total int)
}

// Options are the settings of training. The zero value is the default.
type Options struct {
	// Epochs is the number of passes over the examples; zero chooses by their size.
	Epochs int
	// Classes, if set, are word classes from [LearnClasses].
	Classes *Classes
	// Packs and Vocabulary analyse the notes; nil means the built-in ones.
	Packs      *lang.Set
	Vocabulary *vocab.Vocabulary
}

// Trained is the outcome of [Train].
type Trained struct {
	Tagger *Tagger
	// HeldOut holds, for each example that has a fold and is not auxiliary, what
	// a tagger that was trained without that fold proposes for it.
	HeldOut  [][]casebook.Span
	Settings map[string]any
}

type example struct {
	Example
	note       *note
	marks      []mark
	pieces     []piece
	candidates []candidate // from a chain that was not trained on it
}

// Train learns a tagger. The result depends on the seed, but not on the number of cores.
func Train(ctx context.Context, lesson Lesson, options Options) (*Trained, error) {
	labels := lesson.Labels
	t, err := newTagger(lesson, options)
	if err != nil {
		return nil, err
	}
	examples, x, err := t.prepare(lesson.Examples)
	if err != nil {
		return nil, err
	}
	layout := newNetwork(chooseLayers(examples, len(labels)))
	allot(layout, x, examples)
	folds := 0
	for _, e := range examples {
		e.marks = reconcile(layout, e.marks, len(e.note.words))
		e.pieces = cutPieces(e.note, e.marks)
		for _, fold := range e.Folds {
			folds = max(folds, fold+1)
		}
	}
	epochs := plan(examples, options.Epochs)
	var done atomic.Int64
	tick := func() {
		if lesson.Progress != nil {
			lesson.Progress(int(done.Add(1)), (folds+1)*(epochs.mixed+epochs.trusted))
		}
	}
	// The first run holds nothing out, and is the tagger.
	runs := make([]int, folds+1)
	for i := range runs {
		runs[i] = i - 1
	}
	proposers, err := parallel.Collect(parallel.Map(parallel.Values(runs), func(fold int) (*proposer, error) {
		return trainWithout(ctx, fold, examples, layout, lesson.Seed, epochs, tick)
	}))
	if err != nil {
		return nil, err
	}
	t.net, t.memory = proposers[0].net, proposers[0].memory
	// A fold's own marks must not reach it through the judge either.
	judges, _ := parallel.Collect(parallel.Map(parallel.Values(runs), func(fold int) (judge, error) {
		return fitJudge(verdictsWithout(fold, examples), len(labels)), nil
	}))
	t.judge = judges[0]
	t.index = prune(t.net, x)
	heldOut := make([][]casebook.Span, len(examples))
	for i, e := range examples {
		if len(e.candidates) > 0 {
			heldOut[i] = t.spans(judges[e.Folds[0]+1], e.note, e.candidates)
		}
	}
	settings := map[string]any{"epochs": epochs.trusted, "auxiliary_epochs": epochs.mixed, "layers": len(t.net.layers), "features": t.index.used}
	settings["concepts"], settings["classed_words"] = t.reader.analyzer.Vocab.Len(), len(t.lexicon.classes)
	return &Trained{t, heldOut, settings}, nil
}

// newTagger gathers what a tagger knows before it has seen a label.
func newTagger(lesson Lesson, options Options) (*Tagger, error) {
	if options.Packs == nil {
		options.Packs = lang.BuiltIn()
	}
	if options.Vocabulary == nil {
		options.Vocabulary = vocab.BuiltIn()
	}
	r, err := newReader(lesson.Examples, options.Packs, options.Vocabulary)
	if err != nil {
		return nil, err
	}
	languages := slices.Concat(options.Packs.Codes(), r.analyzer.Packs.Codes(), []string{vocab.AnyLanguage})
	slices.Sort(languages)
	t := &Tagger{labels: lesson.Labels, reader: r, lexicon: &lexicon{hints: hintsOf(options.Vocabulary, slices.Compact(languages))}}
	if options.Classes != nil {
		t.lexicon.classes = options.Classes.of
	}
	return t, nil
}

// Training sees about epochTokens tokens in all, within these numbers of epochs.
const (
	epochTokens = 400_000
	minEpochs   = 5
	maxEpochs   = 20
	maxMixed    = 8
)

// plan gives a small corpus more epochs than a large one.
func plan(examples []*example, epochs int) schedule {
	trusted, auxiliary := 1, 0
	for _, e := range examples {
		if e.Auxiliary {
			auxiliary += len(e.note.words)
		} else {
			trusted += len(e.note.words)
		}
	}
	s := schedule{trusted: epochs}
	if epochs <= 0 {
		s.trusted = min(max(epochTokens/trusted, minEpochs), maxEpochs)
	}
	if auxiliary > 0 {
		s.mixed = min(max(epochTokens/auxiliary, 2), maxMixed)
	}
	return s
}

func (t *Tagger) prepare(given []Example) ([]*example, *index, error) {
	features := newFeaturer(newIndex(1<<16), true, t.lexicon)
	var examples []*example
	for e, err := range parallel.Map(parallel.Values(given), func(e Example) (*example, error) {
		analysis, err := t.reader.analyze(e.Doc)
		if err != nil {
			return nil, err
		}
		return &example{Example: e, note: &note{Analysis: analysis}, marks: marksOf(e.Doc, analysis.Tokens, t.labels)}, nil
	}) {
		if err != nil {
			return nil, nil, err
		}
		features.list(e.note)
		examples = append(examples, e)
	}
	return examples, features.index, nil
}

// trainWithout trains a chain on all but one fold, and finds that fold's candidates with it.
func trainWithout(ctx context.Context, fold int, examples []*example, layout *network, seed uint64, epochs schedule, tick func()) (*proposer, error) {
	var trusted, auxiliary []piece
	var taught, held []*example
	for _, e := range examples {
		switch out := slices.Contains(e.Folds, fold); {
		case out && e.Auxiliary:
		case out:
			held = append(held, e)
		case e.Auxiliary:
			auxiliary = append(auxiliary, e.pieces...)
		default:
			trusted, taught = append(trusted, e.pieces...), append(taught, e)
		}
	}
	net, err := newDescent(layout, seed).fit(ctx, trusted, auxiliary, epochs, tick)
	if err != nil {
		return nil, err
	}
	p := newProposer(net, remember(markedPhrases(taught), taught))
	for _, e := range held {
		e.candidates = slices.Clone(p.propose(e.note))
	}
	return p, nil
}

func verdictsWithout(fold int, examples []*example) []verdict {
	var verdicts []verdict
	for _, e := range examples {
		if slices.Contains(e.Folds, fold) {
			continue
		}
		for i := range e.candidates {
			v := verdict{candidate: &e.candidates[i]}
			if at, found := slices.BinarySearchFunc(e.marks, v.mark, inOrder); found {
				v.truth = e.marks[at].p
			}
			verdicts = append(verdicts, v)
		}
	}
	return verdicts
}
