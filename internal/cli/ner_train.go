package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"casebook/format"
	"casebook/internal/output"
	"casebook/ner"
)

func (a *app) nerTrainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "train IN... -o MODEL",
		Short: "Train a tagger on annotated notes",
		Long: `Train a tagger on annotated notes, and print its scores on notes that were held out.
The model can hold words from the notes: guard it as you guard them.`,
		Example: `  casebook ner train consensus.jsonl -o diseases.model
  casebook ner train brat/ --unlabelled archive.jsonl.gz --vocab drugs.tsv -o ward.model`,
		Args: cobra.MinimumNArgs(1),
	}
	t, report := a.trainingFlags(cmd), a.reportFlags(cmd)
	path := cmd.Flags().StringP("output", "o", "", "model `FILE` to write")
	_ = cmd.MarkFlagRequired("output")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if output.IsStdout(*path) || strings.HasSuffix(strings.ToLower(*path), ".gz") {
			return usagef("-o needs the name of a model file, such as tagger.model")
		}
		read, _ := format.Files(t.inputs(args...), format.ReadOptions{}) // reading reports an input that is missing
		file, err := output.Create(*path, nil, read...)
		if err != nil {
			return err
		}
		defer file.Abort()
		docs, err := t.lessons(args)
		if err != nil {
			return err
		}
		t.checkpoint = *path + ".checkpoint"
		options, err := t.options(cmd.Context(), docs)
		if err != nil {
			return err
		}
		options.Progress = a.steps("training")
		model, err := ner.Train(cmd.Context(), docs, options)
		if err != nil {
			return err
		}
		if err := model.Write(file); err != nil {
			return err
		}
		if err := file.Close(); err != nil {
			return err
		}
		return report.print(model.Info, func(p *page) { p.model(model.Info) })
	}
	return cmd
}

func (a *app) nerInfoCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "info MODEL", Short: "Show a model's labels, settings and scores", Args: cobra.ExactArgs(1)}
	report := a.reportFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		model, err := ner.Load(args[0])
		if err != nil {
			return err
		}
		return report.print(model.Info, func(p *page) {
			p.model(model.Info)
			rows := [][]string{row("Setting", "Value"), row("languages", strings.Join(model.Info.Languages, ", ")), row("seed", model.Info.Seed)}
			for _, name := range slices.Sorted(maps.Keys(model.Info.Settings)) {
				rows = append(rows, row(name, plain(model.Info.Settings[name])))
			}
			p.table(rows)
		})
	}
	return cmd
}

// plain writes a whole number from JSON without decimals.
func plain(value any) any {
	if number, ok := value.(float64); ok && number == float64(int(number)) {
		return int(number)
	}
	return value
}

func (p *page) model(info ner.Info) {
	p.linef("A %s tagger for %s, trained on %s with %s and %s. It keeps spans from confidence %.2f.", info.Kind,
		count(len(info.Labels), "label"), count(info.Documents, "note"), count(info.Words, "word"), count(info.Spans, "span"), info.Threshold)
	if info.Scores == nil {
		p.linef("Labels: %s", strings.Join(info.Labels, ", "))
		p.linef("The notes were too few to hold any out, so it has no scores and its confidences are not calibrated.")
		return
	}
	p.linef("Strict scores on the training notes, held out in %s:", count(info.Folds, "fold"))
	p.scores(info.Scores)
}
