package augment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"casebook"
	"casebook/internal/parallel"
	"casebook/ner"
	"casebook/text"
)

// BootstrapOptions say how to bootstrap. Only Folder is required.
type BootstrapOptions struct {
	ner.Options
	// Folder holds the run, which goes on from where it stopped if the folder has one.
	Folder string
	// Dev is the fixed set that scores each round; by default a fifth of the annotated notes.
	Dev []*casebook.Document
	// Rounds is their number; zero means three. Each tags twice as much text as the one before.
	Rounds int
	// Words is how much the last round tags; zero means twice the annotated words for the first.
	Words int
	// ReviewWords is the size of each round's sample for review; zero means 2,000.
	ReviewWords int
	// RulesFile holds the correction rules; by default rules.tsv in Folder, in UTF-8. Encoding is that of a file named here.
	RulesFile, Encoding string
	// Unattended goes on without waiting for reviews.
	Unattended bool
	// Say, if set, is told what happens.
	Say func(message string)
}

// Run is the state of a bootstrap.
type Run struct {
	Version int `json:"version"`
	// Inputs is a digest of the annotated notes and the settings, which may not change during a run.
	Inputs string `json:"inputs"`
	// Rounds are those that are finished. Round 0 is the model of the annotated notes alone.
	Rounds []Round `json:"rounds"`
	Best   int     `json:"best"`
	// Waiting is the round whose sample is out for review, if any.
	Waiting *Round `json:"waiting,omitempty"`
}

// Round is one turn of the cycle.
type Round struct {
	Number int `json:"round"`
	// Documents and Words count what was tagged, and Reviewed the notes of that which people checked.
	Documents int `json:"documents"`
	Words     int `json:"words"`
	Reviewed  int `json:"reviewed"`
	// Corrected counts the spans that rules dropped or relabelled.
	Corrected int `json:"corrected"`
	// Sample is a digest of the sample as it was written, to tell whether someone has edited it.
	Sample string      `json:"sample,omitempty"`
	Scores *ner.Scores `json:"scores,omitempty"`
}

// Bootstrap repeats a cycle over growing sets of unlabelled notes: train, tag,
// have a sample reviewed, correct, and train again. It returns when all rounds
// are done, or when a sample waits for review; call it again to go on.
func Bootstrap(ctx context.Context, annotated []*casebook.Document, unlabelled iter.Seq2[*casebook.Document, error], options BootstrapOptions) (*Run, error) {
	c := &cycle{BootstrapOptions: options, annotated: annotated, folder: folder(options.Folder)}
	c.Rounds, c.ReviewWords = cmp.Or(c.Rounds, 3), cmp.Or(c.ReviewWords, 2000)
	if c.Say == nil {
		c.Say = func(string) {}
	}
	if err := c.open(unlabelled); err != nil {
		return nil, err
	}
	if len(c.run.Rounds) == 0 {
		if err := c.train(ctx, Round{}, nil); err != nil {
			return nil, err
		}
	}
	for len(c.run.Rounds) <= c.Rounds {
		if c.run.Waiting == nil {
			if err := c.tag(len(c.run.Rounds)); err != nil || !c.Unattended {
				return c.run, err
			}
		}
		if err := c.finish(ctx, *c.run.Waiting); err != nil {
			return nil, err
		}
	}
	return c.run, nil
}

type cycle struct {
	BootstrapOptions
	folder    folder
	annotated []*casebook.Document
	// whole holds all annotated notes if the fixed set was taken from them.
	whole []*casebook.Document
	// pool holds the unlabelled notes in the order in which rounds take them up.
	pool []*casebook.Document
	run  *Run
}

func (c *cycle) open(unlabelled iter.Seq2[*casebook.Document, error]) (err error) {
	if len(c.Dev) == 0 {
		c.whole = c.annotated
		if c.annotated, c.Dev = ner.HoldOut(c.annotated, 5, c.Seed); len(c.annotated) == 0 {
			return errors.New("too few annotated notes to hold some out; name a fixed set with --dev")
		}
	}
	if err := cmp.Or(ner.CheckMerged(c.annotated), ner.CheckMerged(c.Dev), ner.CheckApart(c.annotated, c.Dev)); err != nil {
		return err
	}
	if !slices.ContainsFunc(c.Dev, func(d *casebook.Document) bool { return len(d.Entities()) > 0 }) {
		return errors.New("the fixed set has no spans to score against")
	}
	inputs := digest(c.annotated, c.Dev, c.Rounds, c.Words, c.Seed, c.Labels)
	if c.run, err = c.folder.resume(inputs); err != nil {
		return err
	}
	if len(c.run.Rounds) > 0 {
		c.pool, err = c.folder.read(poolFile)
		return err
	}
	if c.pool, err = c.drawPool(unlabelled); err != nil {
		return err
	}
	if err := c.folder.start(c.run); err != nil {
		return err
	}
	return c.folder.write(poolFile, c.pool)
}

func wordsIn(docs []*casebook.Document) int {
	words := 0
	for _, doc := range docs {
		words += text.CountWords(doc.Text)
	}
	return words
}

// drawPool samples the unlabelled notes, leaving out the annotated ones and all that belong with the fixed set.
func (c *cycle) drawPool(unlabelled iter.Seq2[*casebook.Document, error]) ([]*casebook.Document, error) {
	byPeople := slices.DeleteFunc(slices.Clone(c.annotated), ner.IsAuxiliary)
	dev, known := ner.NewTies(c.Dev), ner.NewTies(byPeople)
	pool, err := draw(func(yield func(*casebook.Document, error) bool) {
		for doc, err := range unlabelled {
			if err == nil {
				_, withDev := dev.Find(doc)
				_, repeated := known.Find(&casebook.Document{ID: doc.ID, Text: doc.Text})
				if withDev != "" || repeated != "" {
					continue
				}
				doc = ner.WithOnlySpans(doc, nil)
			}
			if !yield(doc, err) {
				return
			}
		}
	}, cmp.Or(c.Words, wordsIn(byPeople)<<c.Rounds), c.Seed)
	if err == nil && len(pool) == 0 {
		err = errors.New("no unlabelled notes are left once those that repeat an annotated note, or share a patient with the fixed set, are taken out")
	}
	rand.New(rand.NewPCG(c.Seed, 3)).Shuffle(len(pool), func(i, j int) { pool[i], pool[j] = pool[j], pool[i] })
	return pool, err
}

// tag labels a round's notes with the best model so far, and writes the sample for review.
func (c *cycle) tag(number int) error {
	model, err := ner.Load(c.folder.path(inRound(c.run.Best, modelFile)))
	if err != nil {
		return err
	}
	reviewed, err := c.reviewedBefore(number)
	if err != nil {
		return err
	}
	size := math.Ceil(math.Ldexp(float64(len(c.pool)), number-c.Rounds))
	pairs, err := model.Test(withoutIDs(c.pool[:int(size)], reviewed))
	if err != nil {
		return err
	}
	var tagged []*casebook.Document
	shortest := math.MaxInt32
	for _, pair := range pairs {
		tagged = append(tagged, ner.WithMeta(ner.WithOnlySpans(pair.Gold, pair.Predicted), ner.MetaMachineLabelled, fmt.Sprint("bootstrap round ", number)))
		shortest = min(shortest, text.CountWords(pair.Gold.Text))
	}
	// Reviewers need not correct again what a rule already does.
	rules, err := c.rules(model.Info.Labels)
	if err != nil {
		return err
	}
	round := Round{Number: number, Documents: len(tagged), Words: wordsIn(tagged), Corrected: rules.Apply(tagged)}
	chosen, err := draw(parallel.Values(tagged), max(c.ReviewWords, shortest), c.Seed+uint64(number))
	if err != nil {
		return err
	}
	if round.Sample, err = c.folder.handOut(number, tagged, chosen); err != nil {
		return err
	}
	c.Say(fmt.Sprintf("round %d: tagged %d notes, %d words", number, round.Documents, round.Words))
	c.run.Waiting = &round
	return c.folder.save(c.run)
}

// finish applies a round's review and the rules, and trains on the result.
func (c *cycle) finish(ctx context.Context, round Round) error {
	tagged, err := c.folder.read(inRound(round.Number, taggedFile))
	if err != nil {
		return err
	}
	checked, err := c.review(round, tagged)
	if err != nil {
		return err
	}
	if len(checked) == 0 && !c.Unattended {
		c.Say(fmt.Sprintf("round %d: the sample was not reviewed, so only the rules apply", round.Number))
	}
	earlier, err := c.reviewedBefore(round.Number)
	if err != nil {
		return err
	}
	rules, err := c.rules(labelsOf(slices.Concat(c.annotated, earlier, checked)))
	if err != nil {
		return err
	}
	tagged = withoutIDs(tagged, checked)
	round.Reviewed, round.Corrected = len(checked), round.Corrected+rules.Apply(tagged)
	// A tagger learns nothing from its own doubts; it is the decisions that teach.
	for _, doc := range tagged {
		for i := range doc.Spans {
			doc.Spans[i].Confidence = 0
		}
	}
	final := slices.Concat(earlier, checked, tagged)
	if err := c.folder.write(inRound(round.Number, finalFile), final); err != nil {
		return err
	}
	return c.train(ctx, round, final)
}

// train makes and scores a round's model, and keeps it as the best if it is.
// The round's labels replace any silver ones of the same note.
func (c *cycle) train(ctx context.Context, round Round, added []*casebook.Document) error {
	model, err := ner.Train(ctx, slices.Concat(withoutIDs(c.annotated, added), added), c.Options)
	if err != nil {
		return err
	}
	pairs, err := model.Test(c.Dev)
	if err != nil {
		return err
	}
	round.Scores = pairs.Only(c.Labels).Evaluate(ner.Strict).Scores()
	c.run.Rounds, c.run.Waiting = append(c.run.Rounds, round), nil
	if err := c.folder.writeModel(inRound(round.Number, modelFile), model); err != nil {
		return err
	}
	if round.Number == 0 || round.Scores.Micro.F1 > c.run.Rounds[c.run.Best].Scores.Micro.F1 {
		c.run.Best = round.Number
		// Notes that were set aside only to choose the round are too scarce to be missing from the model that is kept.
		if c.whole != nil {
			if model, err = ner.Train(ctx, slices.Concat(withoutIDs(c.whole, added), added), c.Options); err != nil {
				return err
			}
		}
		if err := c.folder.writeModel(BestModelFile, model); err != nil {
			return err
		}
	}
	c.Say(fmt.Sprintf("round %d: F1 %.1f on the fixed set", round.Number, 100*round.Scores.Micro.F1))
	return c.folder.save(c.run)
}
