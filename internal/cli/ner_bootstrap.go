package cli

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"casebook/augment"
	"casebook/internal/output"
)

// maxRounds is bounded because each round doubles the text.
const maxRounds = 12

func (a *app) nerBootstrapCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bootstrap IN... --unlabelled NOTES -o FOLDER",
		Short: "Label more and more notes in rounds, with a review between them",
		Long: `Train, tag a set of unlabelled notes, have a sample reviewed, correct, and train again,
with twice the text each round. The command stops when a sample is ready for review:
run it again to go on. FOLDER/best.model is the model that scored best so far.`,
		Example: `  casebook ner bootstrap students.jsonl --unlabelled archive/ --dev experts.jsonl -o rounds`,
		Args:    cobra.MinimumNArgs(1),
	}
	t, report, flags := a.trainingFlags(cmd), a.reportFlags(cmd), cmd.Flags()
	options := augment.BootstrapOptions{Say: func(message string) { a.say("%s", message) }}
	flags.StringVarP(&options.Folder, "output", "o", "", "`FOLDER` of the run")
	dev := flags.StringArray("dev", nil, "gold `NOTES` that score each round (default a fifth of IN)")
	flags.IntVar(&options.Rounds, "rounds", 3, "number of rounds")
	flags.IntVar(&options.Words, "words", 0, "words that the last round tags (default: the first tags twice as many as IN has)")
	flags.IntVar(&options.ReviewWords, "review-words", 2000, "size of each sample for review")
	flags.StringVar(&options.RulesFile, "rules", "", "`FILE` of correction rules (default FOLDER/rules.tsv)")
	flags.BoolVar(&options.Unattended, "unattended", false, "run all rounds without stopping for reviews")
	_, _ = cmd.MarkFlagRequired("output"), cmd.MarkFlagRequired("unlabelled")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if options.Rounds < 1 || options.Rounds > maxRounds || options.Words < 0 || options.ReviewWords < 1 {
			return usagef("--rounds must be from 1 to %d, and --words and --review-words above 0", maxRounds)
		}
		if output.IsStdout(options.Folder) || slices.Contains(t.unlabelled, "-") {
			return usagef("-o must be a folder, and --unlabelled files or folders, since a run goes on from them")
		}
		docs, err := t.lessons(args)
		if err != nil {
			return err
		}
		if options.Dev, err = t.corpus(*dev); err != nil {
			return err
		}
		if options.Options, err = t.options(cmd.Context(), docs); err != nil {
			return err
		}
		options.Progress, options.Encoding = a.steps("training"), t.Encoding
		run, err := augment.Bootstrap(cmd.Context(), docs, t.known.Packs.Assign(t.documents(t.unlabelled), t.Lang), options)
		if err != nil {
			return err
		}
		return report.print(run, func(p *page) { p.bootstrap(run, options) })
	}
	return cmd
}

func (p *page) bootstrap(run *augment.Run, options augment.BootstrapOptions) {
	rows := [][]string{row("Round", "Notes", "Words", "Reviewed", "Corrected", "P", "R", "F1")}
	for _, r := range run.Rounds {
		micro := r.Scores.Micro
		rows = append(rows, row(r.Number, r.Documents, r.Words, r.Reviewed, r.Corrected, percent(micro.Precision), percent(micro.Recall), percent(micro.F1)))
	}
	within := func(name string) string { return filepath.Join(options.Folder, name) }
	p.table(rows)
	p.linef("The best model, from round %d, is %s.", run.Best, within(augment.BestModelFile))
	if run.Waiting != nil {
		sample, reviewed := run.Waiting.Files()
		p.linef("Correct %s and save it as %s. Put repeated mistakes in %s.", within(sample), within(reviewed), cmp.Or(options.RulesFile, within(augment.RulesFile)))
		p.linef("Then run the same command again.")
	}
}
