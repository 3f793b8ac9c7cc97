package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"casebook"
	"casebook/augment"
	"casebook/ner"
)

// trialReport gives scores, or with a step to judge, the comparison of before and after it.
type trialReport struct {
	*ner.Scores
	*ner.Comparison
	// ByFold is each fold's micro F1, before and then after.
	ByFold [][]float64 `json:"f1_by_fold"`
}

type crossvalReport struct {
	Folds   int          `json:"folds"`
	Steps   []string     `json:"steps,omitempty"`
	HeldOut *trialReport `json:"held_out"`
	Test    *trialReport `json:"test,omitempty"`
}

func (a *app) nerCrossvalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "crossval IN...",
		Short: "Cross-validate a tagger, and measure what densifying or synthesis adds",
		Long: `Cross-validate a tagger. Folds keep a patient's notes together. With --densify or
--synth, that step runs inside each training fold, and the scores are before/after.`,
		Example: `  casebook ner crossval students.jsonl --densify --test experts.jsonl`,
		Args:    cobra.MinimumNArgs(1),
	}
	t, report, mode, densifying, flags := a.trainingFlags(cmd), a.reportFlags(cmd), modeFlag(cmd), densifyFlags(cmd), cmd.Flags()
	folds := flags.Int("folds", 5, "number of folds")
	tests := flags.StringArray("test", nil, "gold `NOTES` that each fold's model is also scored on (repeatable)")
	densify := flags.Bool("densify", false, "compare with densifying the training folds")
	synth := flags.Bool("synth", false, "compare with adding synthetic sentences to the training folds")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *folds < 2 {
			return usagef("--folds must be at least 2")
		}
		if !*densify && (flags.Changed("method") || flags.Changed("threshold")) {
			return usagef("--method and --threshold go with --densify")
		}
		if err := densifying.check(); err != nil {
			return err
		}
		docs, err := t.lessons(args)
		if err != nil {
			return err
		}
		trial := ner.Trial{Folds: *folds, Seed: *t.seed, Progress: a.steps("cross-validating")}
		if trial.Test, err = t.corpus(*tests); err != nil {
			return err
		}
		options, err := t.options(cmd.Context(), nil)
		if err != nil {
			return err
		}
		r, plan := crossvalReport{Folds: *folds}, augment.Plan{Options: options}
		recipes := []ner.Recipe{plan.Train}
		if *densify {
			plan.Densify, r.Steps = densifying.options(options), append(r.Steps, "densifying")
		}
		if *synth {
			plan.Synth, r.Steps = &augment.SynthOptions{Seed: *t.seed, Vocabulary: t.known.Vocab}, append(r.Steps, "synthesis")
		}
		if len(r.Steps) > 0 {
			recipes = append(recipes, plan.Train)
		}
		if err := r.run(cmd.Context(), docs, trial, recipes, ner.Mode(*mode), t.labels); err != nil {
			return err
		}
		return report.print(r, r.render)
	}
	return cmd
}

func (r *crossvalReport) run(ctx context.Context, docs []*casebook.Document, trial ner.Trial, recipes []ner.Recipe, mode ner.Mode, labels []string) error {
	outcomes, err := ner.CrossValidate(ctx, docs, trial, recipes...)
	if err != nil {
		return err
	}
	summarise := func(pool func(*ner.Outcome, ner.Mode, []string) *ner.Evaluation, parts func(ner.Outcome) []ner.Pairs) *trialReport {
		summary, before := &trialReport{}, pool(&outcomes[0], mode, labels)
		if len(outcomes) > 1 {
			summary.Comparison = ner.Compare(before, pool(&outcomes[1], mode, labels), trial.Seed)
		} else {
			summary.Scores = before.Scores()
		}
		for _, outcome := range outcomes {
			var f1 []float64
			for _, pairs := range parts(outcome) {
				f1 = append(f1, pairs.Only(labels).Evaluate(mode).Scores().Micro.F1)
			}
			summary.ByFold = append(summary.ByFold, f1)
		}
		return summary
	}
	r.HeldOut = summarise((*ner.Outcome).OnFolds, func(o ner.Outcome) []ner.Pairs { return o.Folds })
	if len(trial.Test) > 0 {
		r.Test = summarise((*ner.Outcome).OnTest, func(o ner.Outcome) []ner.Pairs { return o.Test })
	}
	return nil
}

func (r *crossvalReport) render(p *page) {
	steps := ""
	if len(r.Steps) > 0 {
		steps = ", before/after " + strings.Join(r.Steps, " and ")
	}
	p.linef("Held-out notes of %s%s", count(r.Folds, "fold"), steps)
	r.HeldOut.render(p)
	if r.Test != nil {
		p.linef("")
		p.linef("Test set, summed over the folds' models%s", steps)
		r.Test.render(p)
	}
}

func (t *trialReport) render(p *page) {
	if t.Comparison != nil {
		p.comparison(t.Comparison)
	} else {
		p.scores(t.Scores)
	}
	byFold := slices.Repeat([]string{""}, len(t.ByFold[0]))
	for _, f1 := range t.ByFold {
		for fold := range byFold {
			byFold[fold] = strings.TrimPrefix(byFold[fold]+"/"+percent(f1[fold]), "/")
		}
	}
	p.linef("Micro F1 by fold: %s", strings.Join(byFold, ", "))
}
