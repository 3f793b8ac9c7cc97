// Package linear is the default tagger: a linear-chain conditional random
// field over words, shapes, affixes, word classes and the note's analysis.
package linear

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"casebook"
	"casebook/extract"
	"casebook/internal/parallel"
	"casebook/lang"
	"casebook/text"
	"casebook/vocab"
	"cmp"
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
	// Progress is told how many of the passes are done. It is called from several goroutines.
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
	t := &Tagger{labels: labels, lexicon: &lexicon{hints: hintsOf(cmp.Or(options.Vocabulary, vocab.BuiltIn()), append(lang.BuiltIn().Codes(), vocab.AnyLanguage))}}
	if options.Classes != nil {
		t.lexicon.classes = options.Classes.of
	}
	examples, x, err := t.prepare(lesson.Examples)
	if err != nil {
		return nil, err
	}
	layout := newNetwork(chooseLayers(examples, len(labels)))
	allot(layout, x, examples)
	folds, tokens := 0, 0
	for _, e := range examples {
		e.marks = reconcile(layout, e.marks, len(e.note.words))
		e.pieces = cutPieces(e.note, e.marks)
		tokens += len(e.note.words)
		for _, fold := range e.Folds {
			folds = max(folds, fold+1)
		}
	}
	if options.Epochs <= 0 {
		options.Epochs = defaultEpochs(tokens)
	}
	var done atomic.Int64
	tick := func() { lesson.Progress(int(done.Add(1)), (folds+1)*options.Epochs) }
	// The first run holds nothing out, and is the tagger.
	runs := make([]int, folds+1)
	for i := range runs {
		runs[i] = i - 1
	}
	proposers, err := parallel.Collect(parallel.Map(parallel.Values(runs), func(fold int) (*proposer, error) {
		return trainWithout(ctx, fold, examples, layout, lesson.Seed, options.Epochs, tick)
	}))
	if err != nil {
		return nil, err
	}
	t.net, t.memory = proposers[0].net, proposers[0].memory
	t.judge = fitJudge(verdictsOf(examples), len(labels))
	t.index = prune(t.net, x)
	heldOut := make([][]casebook.Span, len(examples))
	for i, e := range examples {
		heldOut[i] = t.spans(e.note, e.candidates)
	}
	return &Trained{t, heldOut, map[string]any{"epochs": options.Epochs}}, nil
}

func defaultEpochs(tokens int) int { return min(max(400_000/max(tokens, 1), 5), 20) }

func (t *Tagger) prepare(given []Example) ([]*example, *index, error) {
	features := newFeaturer(newIndex(1<<16), true, t.lexicon)
	var examples []*example
	for e, err := range parallel.Map(parallel.Values(given), func(e Example) (*example, error) {
		analysis, err := t.analyze(e.Doc)
		if err != nil {
			return nil, err
		}
		return &example{Example: e, note: &note{Analysis: analysis}, marks: marksOf(e.Doc, analysis.Tokens, t.labels)}, nil
	}) {
		if err != nil {
			return nil, nil, err
		}
		e.note.rows.features = make([]int32, 0, 48*len(e.note.Tokens))
		features.list(e.note)
		examples = append(examples, e)
	}
	return examples, features.index, nil
}

// trainWithout trains a chain on all but one fold, and finds that fold's candidates with it.
func trainWithout(ctx context.Context, fold int, examples []*example, layout *network, seed uint64, epochs int, tick func()) (*proposer, error) {
	var pieces []piece
	var taught, held []*example
	for _, e := range examples {
		switch {
		case !slices.Contains(e.Folds, fold):
			pieces, taught = append(pieces, e.pieces...), append(taught, e)
		case !e.Auxiliary:
			held = append(held, e)
		}
	}
	net, err := newDescent(layout, seed).fit(ctx, pieces, epochs, tick)
	if err != nil {
		return nil, err
	}
	p := newProposer(net, remember(markedPhrases(taught), taught))
	for _, e := range held {
		e.candidates = slices.Clone(p.propose(e.note))
	}
	return p, nil
}

func verdictsOf(examples []*example) []verdict {
	var verdicts []verdict
	for _, e := range examples {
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

// Tagger is a trained model. It is safe for concurrent use.
type Tagger struct {
	labels  []string
	lexicon *lexicon
	index   *index
	net     *network
	memory  memory
	judge   judge
	workers sync.Pool
}

type worker struct {
	*featurer
	*proposer
	note note
}

func (t *Tagger) analyze(doc *casebook.Document) (*extract.Analysis, error) {
	return &extract.Analysis{Doc: doc, Tokens: text.Tokenize(nil, doc.Text)}, nil
}

// Propose returns the plausible spans of a document in order, each with the probability that it is exactly right.
func (t *Tagger) Propose(doc *casebook.Document) ([]casebook.Span, error) {
	analysis, err := t.analyze(doc)
	if err != nil {
		return nil, err
	}
	w, ok := t.workers.Get().(*worker)
	if !ok {
		w = &worker{featurer: newFeaturer(t.index, false, t.lexicon), proposer: newProposer(t.net, t.memory)}
	}
	defer t.workers.Put(w)
	w.note.Analysis = analysis
	w.list(&w.note)
	return t.spans(&w.note, w.propose(&w.note)), nil
}

func (t *Tagger) spans(n *note, candidates []candidate) []casebook.Span {
	chosen := choose(t.net, t.judge, candidates, len(n.words))
	spans := make([]casebook.Span, len(chosen))
	for i, m := range chosen {
		spans[i] = casebook.Span{
			Label: t.labels[m.label], Start: int(n.Tokens[m.from].Start), End: int(n.Tokens[m.to-1].End),
			Confidence: float64(int(m.p*1000)) / 1000,
		}
	}
	return spans
}
