package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"casebook/internal/parallel"
	"casebook/preannotate"
	"casebook/sample"
)

func (a *app) assignCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "assign IN... --annotators A,B,... -o DIR",
		Short: "Deal notes out to annotators, as a brat folder for each",
		Example: `  casebook assign suggested.jsonl --annotators ana,ben,cyril -o work
  casebook assign suggested.jsonl --annotators ana,ben,cyril,dana --per-batch 3 --batches 8 -o work`,
		Args: cobra.MinimumNArgs(1),
	}
	in, report, seed := a.inputFlags(cmd), a.reportFlags(cmd), seedFlag(cmd)
	var options sample.AssignOptions
	dir := cmd.Flags().StringP("output", "o", "", "`FOLDER` to make, with a subfolder for each annotator")
	cmd.Flags().StringSliceVar(&options.Annotators, "annotators", nil, "the annotators' `NAMES`, separated by commas")
	cmd.Flags().IntVar(&options.PerBatch, "per-batch", 0, "annotators for each batch (default 2, or 3 where that evens out the loads)")
	cmd.Flags().IntVar(&options.Batches, "batches", 0, "number of batches (default: enough for even loads and for all pairs to meet)")
	schemaPath := schemaFlag(cmd)
	_ = cmd.MarkFlagRequired("annotators")
	_ = cmd.MarkFlagRequired("output")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		options.Seed = *seed
		for i, name := range options.Annotators {
			options.Annotators[i] = strings.TrimSpace(name)
		}
		if err := options.Check(); err != nil {
			return usageError{err}
		}
		docs, err := parallel.Collect(in.readable(args))
		if err != nil {
			return err
		}
		schema, err := loadSchema(*schemaPath)
		if err != nil {
			return err
		}
		if *schemaPath == "" && !schema.Covers(docs) {
			schema = &preannotate.Schema{} // brat then offers the labels in use
		}
		plan, err := sample.Assign(docs, options)
		if err != nil {
			return err
		}
		if err := plan.WriteFolders(*dir, schema.BratConfig()); err != nil {
			return err
		}
		for _, load := range plan.Loads {
			if load.Notes == 0 {
				a.warn(load.Annotator + " gets no notes: there are too few batches")
			}
		}
		return report.print(plan, func(p *page) { renderPlan(p, plan) })
	}
	return cmd
}

func renderPlan(p *page, plan *sample.Plan) {
	rows := [][]string{row("batch", "notes", "words", "annotators")}
	for _, batch := range plan.Batches {
		rows = append(rows, row(batch.Number, len(batch.IDs), batch.Words, strings.Join(batch.Annotators, ", ")))
	}
	p.table(rows)
	rows = [][]string{row("annotator", "notes", "words", "batches")}
	for _, load := range plan.Loads {
		rows = append(rows, row(load.Annotator, load.Notes, load.Words, strings.Trim(fmt.Sprint(load.Batches), "[]")))
	}
	p.table(rows)
}
