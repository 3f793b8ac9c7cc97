package cli

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"casebook"
	"casebook/extract"
	"casebook/internal/parallel"
	"casebook/internal/terminal"
	"casebook/ner"
	"casebook/ner/linear"
)

func (a *app) nerCommand() *cobra.Command {
	return group("ner", "Train, run and evaluate a tagger, and improve its training data",
		a.nerTrainCommand(), a.nerTagCommand(), a.nerEvalCommand(), a.nerCrossvalCommand(),
		a.nerDensifyCommand(), a.nerBootstrapCommand(), a.nerSynthCommand(), a.nerInfoCommand(),
		a.nerImportCommand(), a.nerExportCommand(),
	)
}

// training holds the flags of the commands that train a tagger.
type training struct {
	*input
	fineTuning
	knowledge
	seed                       *uint64
	labels, unlabelled, silver []string
	epochs                     uint
	// known holds the packs and vocabulary, once the first corpus is read.
	known extract.Options
}

// corpusFlags adds the flags that say how annotated notes are read and analysed.
func (a *app) corpusFlags(cmd *cobra.Command) *training {
	return &training{input: a.inputFlags(cmd), knowledge: a.knowledgeFlags(cmd), seed: seedFlag(cmd)}
}

func (a *app) trainingFlags(cmd *cobra.Command) *training {
	t, flags := a.corpusFlags(cmd), cmd.Flags()
	flags.StringSliceVar(&t.labels, "labels", nil, "learn only these `LABELS`, separated by commas")
	flags.StringArrayVar(&t.unlabelled, "unlabelled", nil, "`NOTES` without annotations, to learn word classes from (repeatable)")
	flags.StringArrayVar(&t.silver, "silver", nil, "`NOTES` labelled by rules or a dictionary, to learn from before the annotated ones (repeatable)")
	t.addFlags(cmd)
	flags.UintVar(&t.epochs, "epochs", 0, "passes over the notes (default by their size)")
	return t
}

// inputs lists all that the command reads, none of which its output may replace.
func (t *training) inputs(paths ...string) []string {
	return slices.Concat(paths, encoderFiles(t.encoder), t.unlabelled, t.silver, *t.vocabs)
}

// corpus reads annotated notes whole. One that cannot be read is fatal: a model or a score would silently lack it.
func (t *training) corpus(paths []string) ([]*casebook.Document, error) {
	if t.known.Packs == nil {
		analyzer, err := t.analyzerFor(t.input, slices.Concat(paths, t.unlabelled, t.silver))
		if err != nil {
			return nil, err
		}
		t.known = analyzer.Options
	}
	in := *t.input
	in.AllowDuplicates = true
	docs, err := parallel.Collect(t.known.Packs.Assign(in.documents(paths), t.Lang))
	if err != nil {
		return nil, err
	}
	return ner.JoinSets(docs)
}

// lessons reads the notes to train on: the annotated ones, then the silver ones, marked as such.
func (t *training) lessons(paths []string) ([]*casebook.Document, error) {
	docs, err := t.corpus(paths)
	if err != nil {
		return nil, err
	}
	silver, err := t.corpus(t.silver)
	return ner.AddSilver(docs, silver), err
}

// options learns the word classes. Call it after corpus.
func (t *training) options(ctx context.Context, annotated []*casebook.Document) (ner.Options, error) {
	learner := &ner.Linear{Epochs: int(t.epochs), Packs: t.known.Packs, Vocabulary: t.known.Vocab}
	options := ner.Options{Learner: learner, Labels: t.labels, Seed: *t.seed}
	if t.encoder != "" || t.rate != 0 || t.alone {
		var err error
		if options.Learner, err = t.fineTuner(ctx, learner); err != nil || t.alone {
			return options, err
		}
	}
	if len(t.unlabelled) == 0 {
		return options, nil
	}
	in := *t.input
	in.AllowDuplicates = true
	progress := t.app.progress("unlabelled notes", 0)
	defer progress.done()
	var err error
	learner.Classes, err = linear.LearnClasses(ctx, func(yield func(*casebook.Document, error) bool) {
		for _, doc := range annotated {
			if !yield(doc, nil) {
				return
			}
		}
		for doc, err := range in.documents(t.unlabelled) {
			if progress.add(1); !yield(doc, err) {
				return
			}
		}
	}, *t.seed)
	return options, err
}

// logInterval is how often work that takes long says so in a log.
const logInterval = 5 * time.Second

// steps returns a callback that shows how far a job is: in place on a terminal, and now and then in a log.
func (a *app) steps(job string) func(done, total int) {
	var mutex sync.Mutex
	start, shown, live := time.Now(), time.Now(), terminal.Is(a.stderr)
	return func(done, total int) {
		mutex.Lock()
		defer mutex.Unlock()
		status := fmt.Sprintf("%s: %d%%, %s", job, 100*done/max(total, 1), time.Since(start).Round(time.Second))
		switch waited := time.Since(shown); {
		case done >= total:
			a.showStatus("")
		case live && waited >= progressInterval:
			shown = time.Now()
			a.showStatus(status)
		case waited >= logInterval:
			shown = time.Now()
			a.say("%s", status)
		}
	}
}

// probabilityFlag adds a flag for a number from 0 to 1, and returns a function that checks it.
func probabilityFlag(cmd *cobra.Command, value *float64, name, usage string) func() error {
	cmd.Flags().Float64Var(value, name, 0, usage)
	return func() error {
		if cmd.Flags().Changed(name) && (!(*value > 0) || *value > 1) {
			return usagef("--%s must be above 0 and at most 1", name)
		}
		return nil
	}
}
