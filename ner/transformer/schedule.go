package transformer

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"casebook"
	"casebook/encoder"
	"casebook/metric"
)

// A run has two phases. In the first a fold is held out, to show when to stop
// and how far to trust the tagger. In the closing one that fold is learned too,
// while the rate falls to zero: a small corpus cannot spare a fifth of its notes.
const (
	warmUpShare  = 0.1
	closingShare = 0.3
	// wantedSteps are enough to fine-tune on a small corpus.
	wantedSteps = 500
	// leastPatience is how many epochs may bring no better F1 before the first phase ends early.
	leastPatience = 3
)

func defaultBatchTokens(tokens int) int { return min(max(tokens/20, windowIDs), 512) }

func defaultEpochs(tokens, batchTokens int) int {
	return min(max(wantedSteps*batchTokens/tokens, 4), 30)
}

// defaultRate falls with the width: large encoders diverge at the rates that small ones need.
func defaultRate(width int) float64 {
	switch {
	case width < 768:
		return 1.5e-4
	case width < 1024:
		return 5e-5
	}
	return 2e-5
}

// state is where a training stands. With the trainer's own, it is all that a checkpoint holds.
type state struct {
	Run, Epoch, Batch, Steps int
	// ClosingEpoch is the first of the closing phase, and LastEpoch the one after it.
	ClosingEpoch, LastEpoch int
	BestEpoch               int
	BestF1                  float64
	HeldOut                 [][]casebook.Span
}

func (c *course) isLastRun() bool { return c.state.Run == len(c.folds)-1 }

func (c *course) startRun(run int) {
	c.state = state{Run: run, HeldOut: c.state.HeldOut}
	c.closeAt(c.Epochs - c.closingEpochs())
}

func (c *course) closingEpochs() int { return int(math.Round(closingShare * float64(c.Epochs))) }

func (c *course) closeAt(epoch int) {
	if c.state.ClosingEpoch, c.state.LastEpoch = epoch, epoch; c.isLastRun() {
		c.state.LastEpoch += c.closingEpochs()
	}
}

// rate is the learning rate after so many epochs. It rises and then falls in straight lines.
func (c *course) rate(epochs float64) float64 {
	closing := float64(c.state.ClosingEpoch)
	done := min(epochs, closing) / float64(c.Epochs)
	rate := c.Rate * min(done/warmUpShare, (1-done)/(1-warmUpShare))
	if epochs > closing {
		rate *= 1 - (epochs-closing)/float64(c.closingEpochs())
	}
	return rate
}

func (c *course) fineTune(ctx context.Context, trainer *encoder.Trainer) error {
	const ticks = 1000
	s := &c.state
	for ; s.Epoch < s.LastEpoch; s.Epoch, s.Batch = s.Epoch+1, 0 {
		batches := c.batches()
		for ; s.Batch < len(batches); s.Batch++ {
			if err := cmp.Or(c.save(ctx, trainer), ctx.Err()); err != nil {
				return err
			}
			batch, epochs := batches[s.Batch], float64(s.Epoch)+(float64(s.Batch)+0.5)/float64(len(batches))
			sequences := make([]encoder.Sequence, len(batch))
			for i, sample := range batch {
				sequences[i] = sample.sequence()
			}
			if err := trainer.Step(sequences, c.rate(epochs), crossEntropy(c.layers, batch)); err != nil {
				return err
			}
			c.Progress(int(ticks*(float64(s.Run)+epochs/float64(s.LastEpoch))), ticks*len(c.folds))
		}
		if s.Epoch < s.ClosingEpoch && c.folds[s.Run] != noFold {
			if err := c.test(trainer); err != nil {
				return err
			}
		}
	}
	return nil
}

// test tags the held-out notes, and ends the first phase if they have stopped getting better.
func (c *course) test(trainer *encoder.Trainer) error {
	s := &c.state
	var counts metric.Counts
	for i, e := range c.examples {
		if !e.isTestOf(c.folds[s.Run]) {
			continue
		}
		scores, err := trainer.Run(sequences(e.windows))
		if err != nil {
			return err
		}
		s.HeldOut[i] = c.spans(e.windows, scores)
		counts.FN += len(e.gold)
		for _, v := range e.verdicts(c.apart(s.HeldOut[i])) {
			if v.probability >= 0.5 && v.right {
				counts.TP, counts.FN = counts.TP+1, counts.FN-1
			} else if v.probability >= 0.5 {
				counts.FP++
			}
		}
	}
	if f1 := counts.Scores().F1; f1 > s.BestF1 || s.BestF1 == 0 {
		s.BestF1, s.BestEpoch = f1, s.Epoch
	} else if s.Epoch-s.BestEpoch >= max(leastPatience, c.closingEpochs()) {
		c.closeAt(s.Epoch + 1)
	}
	return nil
}

// batches deals out this epoch's windows. Auxiliary ones never outnumber the others, so each epoch draws anew.
func (c *course) batches() (batches [][]sample) {
	closing := c.state.Epoch >= c.state.ClosingEpoch
	var samples, auxiliary []sample
	for _, e := range c.examples {
		switch held := slices.Contains(e.Folds, c.folds[c.state.Run]); {
		case e.Auxiliary && !closing && !held:
			auxiliary = append(auxiliary, e.samples...)
		case !e.Auxiliary && (closing || !held):
			samples = append(samples, e.samples...)
		}
	}
	random := rand.New(rand.NewPCG(c.Seed, uint64(c.state.Epoch)+1))
	shuffled := func(s []sample) []sample {
		random.Shuffle(len(s), func(i, j int) { s[i], s[j] = s[j], s[i] })
		return s
	}
	samples = shuffled(append(samples, shuffled(auxiliary)[:min(len(auxiliary), len(samples))]...))
	for i := range samples {
		if samples[i].Hints != nil && random.Float64() < unhintedShare {
			samples[i].Hints = nil
		}
	}
	for len(samples) > 0 {
		n := 1
		for n < len(samples) && countTokens(samples[:n+1]) <= c.batchTokens {
			n++
		}
		batches, samples = append(batches, samples[:n]), samples[n:]
	}
	return batches
}

func countTokens(samples []sample) (n int) {
	for _, s := range samples {
		n += len(s.IDs)
	}
	return n
}
