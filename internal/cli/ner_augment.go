package cli

import (
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"casebook"
	"casebook/augment"
	"casebook/format"
	"casebook/internal/output"
	"casebook/internal/parallel"
	"casebook/ner"
)

// densifying holds the flags that say how to densify.
type densifying struct {
	method    string
	threshold float64
	check     func() error
}

func densifyFlags(cmd *cobra.Command) *densifying {
	d := &densifying{method: string(augment.OutOfFold)}
	choiceFlag(cmd, &d.method, "method", "how missed spans are predicted", string(augment.OutOfFold), string(augment.Self))
	d.check = probabilityFlag(cmd, &d.threshold, "threshold", "confidence from which a span is added (default by the method)")
	return d
}

func (d *densifying) options(training ner.Options) *augment.DensifyOptions {
	return &augment.DensifyOptions{Options: training, Method: augment.Method(d.method), Threshold: d.threshold}
}

func (a *app) nerDensifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "densify IN... [-o OUT]",
		Short: "Add the spans that annotators probably missed",
		Long: `Add the spans that annotators probably missed. Every span that is there stays, and a
medical label is added only where there is none or only Abbreviation.`,
		Example: `  casebook ner densify students.jsonl -o dense.jsonl`,
		Args:    cobra.MinimumNArgs(1),
	}
	t, out, report, d := a.trainingFlags(cmd), a.outputFlags(cmd, format.DocumentsOut), a.reportFlags(cmd), densifyFlags(cmd)
	_ = cmd.Flags().MarkHidden("silver")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := d.check(); err != nil {
			return err
		}
		if len(t.silver) > 0 {
			return usagef("densify takes no --silver; give that to ner train with the densified notes")
		}
		if _, err := out.options(args); err != nil {
			return err
		}
		docs, err := t.corpus(args)
		if err != nil {
			return err
		}
		options, err := t.options(cmd.Context(), docs)
		if err != nil {
			return err
		}
		options.Progress = a.steps("densifying")
		dense, err := augment.Densify(cmd.Context(), docs, *d.options(options))
		if err != nil {
			return err
		}
		if err := out.writeDocuments(parallel.Values(dense.Docs), t.inputs(args...)...); err != nil || output.IsStdout(out.path) {
			return err
		}
		return report.print(dense, func(p *page) {
			rows := [][]string{row("Label", "Kept", "Added")}
			for _, label := range slices.Sorted(maps.Keys(dense.Kept)) {
				rows = append(rows, row(label, dense.Kept[label], dense.Added[label]))
			}
			if p.table(rows); dense.Coverage > 0 {
				p.linef("The annotators seem to have marked %s%% of the entities.", percent(dense.Coverage))
			}
		})
	}
	return cmd
}

// maxCopies is far more than helps.
const maxCopies = 100

func (a *app) nerSynthCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "synth IN... [-o OUT]",
		Short: "Make copies of annotated sentences with other entities in them",
		Long: `Make copies of annotated sentences in which entities are replaced by others with the
same label, from the notes or from a vocabulary. The output holds only the copies.`,
		Example: `  casebook ner synth train.jsonl -o synthetic.jsonl
  casebook ner train train.jsonl synthetic.jsonl -o tagger.model`,
		Args: cobra.MinimumNArgs(1),
	}
	t, out := a.corpusFlags(cmd), a.outputFlags(cmd, format.DocumentsOut)
	var options augment.SynthOptions
	cmd.Flags().IntVar(&options.Copies, "copies", 1, "variants of each annotated sentence")
	cmd.Flags().StringSliceVar(&options.Labels, "labels", nil, "replace only entities with these `LABELS`, separated by commas")
	corpusOnly := cmd.Flags().Bool("corpus-only", false, "take no replacements from the vocabulary")
	model := a.llmFlags(cmd, "its model writes new sentences after the example of the annotated ones")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if options.Copies < 1 || options.Copies > maxCopies {
			return usagef("--copies must be from 1 to %d", maxCopies)
		}
		docs, err := t.corpus(args)
		if err != nil {
			return err
		}
		if options.Seed = *t.seed; !*corpusOnly {
			options.Vocabulary = t.known.Vocab
		}
		var made []*casebook.Document
		client, err := model.open(cmd.Context())
		if client != nil {
			defer model.report()
			made, err = a.compose(cmd.Context(), client, docs, options)
		} else if err == nil {
			made, err = augment.Synthesize(docs, options)
		}
		if err != nil {
			return err
		}
		return out.writeDocuments(parallel.Values(made), t.inputs(args...)...)
	}
	return cmd
}
