package ner

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"casebook"
)

// Recipe makes a model from training documents, with whatever steps come before the training.
type Recipe func(ctx context.Context, train []*casebook.Document) (*Model, error)

// Trial describes a cross-validation.
type Trial struct {
	// Folds is the number of parts; zero means five.
	Folds int
	Seed  uint64
	// Test, if set, is a gold set that the model of every fold is also run on.
	Test []*casebook.Document
	// Progress, if set, is told how many of the models are trained.
	Progress func(done, total int)
}

// Outcome is what one recipe did in a cross-validation.
type Outcome struct {
	// Folds holds the results on each part that was held out.
	Folds []Pairs
	// Test holds the results of each fold's model on the whole test set.
	Test []Pairs
}

// CrossValidate holds out each fold in turn, and gives the rest to each recipe.
// A recipe never sees the held-out notes, nor anything synthesised from them.
func CrossValidate(ctx context.Context, docs []*casebook.Document, trial Trial, recipes ...Recipe) ([]Outcome, error) {
	if err := cmp.Or(CheckMerged(docs), CheckMerged(trial.Test), CheckApart(docs, trial.Test)); err != nil {
		return nil, err
	}
	if _, err := describe(docs, nil); err != nil {
		return nil, err
	}
	wanted := cmp.Or(trial.Folds, 5)
	folds, used := Split(docs, max(wanted, 1), trial.Seed)
	if used < max(wanted, 2) {
		return nil, fmt.Errorf("cannot make %d folds of %d independent notes or patients; use at least 2 folds, and no more than that", wanted, used)
	}
	outcomes, in := make([]Outcome, len(recipes)), foldsOf(docs, folds)
	for fold := range used {
		train, held := apart(docs, in, fold)
		for r, recipe := range recipes {
			if trial.Progress != nil {
				trial.Progress(fold*len(recipes)+r, used*len(recipes))
			}
			if err := outcomes[r].add(ctx, recipe, train, held, trial.Test); err != nil {
				return nil, fmt.Errorf("fold %d: %w", fold+1, err)
			}
		}
	}
	return outcomes, nil
}

func (o *Outcome) add(ctx context.Context, recipe Recipe, train, held, test []*casebook.Document) error {
	model, err := recipe(ctx, train)
	if err != nil {
		return err
	}
	onHeld, err := model.Test(held)
	if err != nil {
		return err
	}
	onTest, err := model.Test(test)
	o.Folds, o.Test = append(o.Folds, onHeld), append(o.Test, onTest)
	return err
}

// OnFolds pools the held-out folds, in which every note comes once.
func (o *Outcome) OnFolds(mode Mode, labels []string) *Evaluation {
	return slices.Concat(o.Folds...).Only(labels).Evaluate(mode)
}

// OnTest adds up the folds' models on each test note, so that a bootstrap still draws notes.
func (o *Outcome) OnTest(mode Mode, labels []string) *Evaluation {
	total := o.Test[0].Only(labels).Evaluate(mode)
	for _, pairs := range o.Test[1:] {
		for i, doc := range pairs.Only(labels).Evaluate(mode).docs {
			for label, counts := range doc {
				counts.Add(total.docs[i][label])
				total.docs[i][label] = counts
			}
		}
	}
	return total
}
