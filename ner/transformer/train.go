package transformer

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"time"

	"casebook"
	"casebook/encoder"
	"casebook/encoder/kernel"
)

// Lesson is what to learn.
type Lesson struct {
	Examples []Example
	Labels   []string // sorted
	// Probability says how likely a span is to belong.
	Probability func(casebook.Span) float64
	// AllFolds holds out every fold in turn. Otherwise only the first is, since each takes a fine-tuning.
	AllFolds bool
	// Hinter, if set, tells the encoder what else is known of the words. The tagger needs the same one.
	Hinter   Hinter
	Seed     uint64
	Progress func(done, total int)
}

// Options are the settings of fine-tuning. Only Encoder is needed.
type Options struct {
	Encoder *encoder.Model
	// Epochs is the most passes over the examples; zero chooses by their size.
	Epochs int
	// Rate is the highest learning rate; zero chooses by the encoder's width.
	Rate float64
	// Checkpoint, if set, is a file in which training saves its state every
	// CheckpointEvery (five minutes if zero), and when its context ends. The same
	// training goes on from there, to the same result, and removes the file when it is done.
	Checkpoint      string
	CheckpointEvery time.Duration
}

// Trained is the outcome of [Train].
type Trained struct {
	Tagger *Tagger
	// HeldOut holds what was proposed for each example that is Tested, by a tagger that had not seen it.
	HeldOut  [][]casebook.Span
	Tested   []bool
	Settings map[string]any
}

// course is a training in progress.
type course struct {
	Lesson
	Options
	decoder
	examples    []*example
	start       encoder.TrainerOptions
	batchTokens int
	hints       hintNames
	// folds are held out in this order. The run that holds out the last goes on to become the tagger.
	folds []int
	state state
	saved time.Time
}

const (
	// noFold holds nothing out.
	noFold = -1
	// calibrationWindows is how many windows show the range of the encoder's inner values.
	calibrationWindows = 24
)

// Train fine-tunes an encoder. The result depends on the seed and the kind of processor, but not on the number of cores.
func Train(ctx context.Context, lesson Lesson, options Options) (*Trained, error) {
	if lesson.Progress == nil {
		lesson.Progress = func(int, int) {}
	}
	c, err := newCourse(lesson, options)
	if err != nil {
		return nil, err
	}
	model, kernelName, err := c.run(ctx)
	if err != nil {
		return nil, err
	}
	debug.FreeOSMemory() // three quarters of it were the optimiser's
	if model, err = model.Calibrate(c.typicalSequences()); err != nil {
		return nil, err
	}
	trained := &Trained{HeldOut: c.state.HeldOut, Tested: make([]bool, len(c.examples)), Settings: map[string]any{
		"encoder": model.Name, "epochs": c.state.LastEpoch, "learning_rate": c.Rate, "kernel": kernelName, "layers": len(c.layers),
	}}
	var verdicts []verdict
	for i, e := range c.examples {
		trained.Tested[i] = slices.ContainsFunc(c.folds, e.isTestOf)
		trained.HeldOut[i] = c.apart(trained.HeldOut[i])
		verdicts = append(verdicts, e.verdicts(trained.HeldOut[i])...)
	}
	fitted := fitCalibration(verdicts)
	for _, spans := range trained.HeldOut {
		fitted.apply(spans)
	}
	if trained.Tagger, err = newTagger(model, header{Version: version, Calibration: fitted, Hints: c.hints}); err != nil {
		return nil, err
	}
	trained.Tagger.Hinter = c.Hinter
	return trained, c.removeCheckpoint()
}

func (e *example) isTestOf(fold int) bool { return !e.Auxiliary && slices.Contains(e.Folds, fold) }

func newCourse(lesson Lesson, options Options) (*course, error) {
	c := &course{Lesson: lesson, Options: options, examples: make([]*example, len(lesson.Examples)), saved: time.Now()}
	kernel.Each(len(c.examples), func(i int) { c.examples[i] = newExample(lesson.Examples[i], &lesson, options.Encoder) })
	if err := c.addHints(); err != nil {
		return nil, err
	}
	names := tagNames(groupLabels(lesson.Labels, c.examples))
	layers, err := layersOf(names)
	if err != nil {
		return nil, err
	}
	precision, err := encoder.Precision(kernel.Bits8)
	if err != nil {
		return nil, err
	}
	tokens, lastFold := 0, noFold
	for _, e := range c.examples {
		if e.setTargets(layers); !e.Auxiliary {
			tokens, lastFold = tokens+countTokens(e.samples), slices.Max(append([]int{lastFold}, e.Folds...))
		}
	}
	if tokens == 0 {
		return nil, errors.New("the training notes have no text that the encoder can read")
	}
	c.folds, c.layers = c.chooseFolds(lastFold), layers
	c.start = encoder.TrainerOptions{Labels: names, Bias: startingBias(layers, c.examples), Hints: c.hints.count(), Precision: precision, Seed: lesson.Seed}
	c.batchTokens = defaultBatchTokens(tokens)
	c.Epochs, c.Rate = cmp.Or(c.Epochs, defaultEpochs(tokens, c.batchTokens)), cmp.Or(c.Rate, defaultRate(c.Encoder.Config.Width))
	c.state.HeldOut = make([][]casebook.Span, len(c.examples))
	c.startRun(0)
	return c, nil
}

func (c *course) addHints() error {
	hints, errs := make([][]Hint, len(c.examples)), make([]error, len(c.examples))
	kernel.Each(len(hints), func(i int) { hints[i], errs[i] = c.Hinter.of(c.examples[i].Doc) })
	c.hints = namesOf(hints)
	for i, e := range c.examples {
		c.hints.mark(e.windows, hints[i])
	}
	return cmp.Or(errs...)
}

// chooseFolds ends with the first fold that has spans to find, since no other shows how good the tagger is.
func (c *course) chooseFolds(last int) (folds []int) {
	telling := min(last, 0)
	for fold := last; fold >= 0; fold-- {
		if slices.ContainsFunc(c.examples, func(e *example) bool { return e.isTestOf(fold) && len(e.gold) > 0 }) {
			telling = fold
		}
	}
	for fold := range last + 1 {
		if c.AllFolds && fold != telling {
			folds = append(folds, fold)
		}
	}
	return append(folds, telling)
}

func (c *course) run(ctx context.Context) (model *encoder.Model, kernelName string, err error) {
	for first := true; ; first = false {
		trainer, err := c.Encoder.Trainer(c.start)
		if err == nil && first {
			err = c.resume(trainer)
		}
		if err == nil {
			err = c.fineTune(ctx, trainer)
		}
		if err != nil {
			return nil, "", err
		}
		if c.isLastRun() {
			c.Progress(1, 1)
			model, err := trainer.Model()
			return model, trainer.Kernel(), err
		}
		c.startRun(c.state.Run + 1)
		debug.FreeOSMemory()
	}
}

// typicalSequences is a sample of the training windows.
func (c *course) typicalSequences() (all []encoder.Sequence) {
	for _, e := range c.examples {
		all = append(all, sequences(e.windows)...)
	}
	rand.New(rand.NewPCG(c.Seed, 0)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all[:min(len(all), calibrationWindows)]
}
