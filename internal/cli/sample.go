package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"casebook/format"
	"casebook/internal/output"
	"casebook/internal/parallel"
	"casebook/sample"
)

func (a *app) sampleCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sample IN... --words N [-o OUT]",
		Short: "Choose notes to annotate that mirror the corpus",
		Example: `  casebook sample corpus.jsonl.gz --words 50000 -o sample.jsonl
  casebook sample corpus.csv --words 50000 --by department --per-patient 2 -o sample.jsonl`,
		Args: cobra.MinimumNArgs(1),
	}
	in, out, report, seed := a.inputFlags(cmd), a.outputFlags(cmd, format.DocumentsOut), a.reportFlags(cmd), seedFlag(cmd)
	var options sample.Options
	cmd.Flags().IntVar(&options.Words, "words", 0, "size of the sample in words")
	cmd.Flags().StringVar(&options.By, "by", "", "metadata `FIELD` to mirror, or \"text\" for text type and length (default: type, and text for notes without one)")
	cmd.Flags().IntVar(&options.PerPatient, "per-patient", 0, "most notes of one patient (default no cap)")
	cmd.Flags().Float64Var(&options.Similarity, "similarity", sample.DefaultSimilarity, "share of common three-word sequences that makes a near-duplicate")
	_ = cmd.MarkFlagRequired("words")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		options.Seed = *seed
		sampler, err := sample.New(options)
		if err != nil {
			return usageError{err}
		}
		if err := out.checkBeforeReport(report, args); err != nil {
			return err
		}
		progress := a.progress("notes", 0)
		defer progress.done()
		for doc, err := range in.readable(args) {
			if err != nil {
				return err
			}
			sampler.Add(doc)
			progress.add(1)
		}
		docs, shares, err := sampler.Draw()
		if err != nil {
			return err
		}
		if got := shares.Sample.Words; got < options.Words*9/10 {
			a.warn(fmt.Sprintf("the sample has only %s: the other notes, if any, are too long, near-duplicates or over a patient's cap", count(got, "word")))
		}
		if err := out.writeDocuments(parallel.Values(docs), args...); err != nil {
			return err
		}
		return out.printAfter(report, shares, func(p *page) { renderShares(p, shares) })
	}
	return cmd
}

func renderShares(p *page, report *sample.Report) {
	rows := [][]string{row("group", "corpus notes", "corpus words", "corpus %", "sample notes", "sample words", "sample %")}
	total := report.Group
	total.Name = "all"
	for _, g := range append(report.Groups, total) {
		rows = append(rows, row(g.Name, g.Corpus.Notes, g.Corpus.Words, percent(g.Corpus.Share), g.Sample.Notes, g.Sample.Words, percent(g.Sample.Share)))
	}
	p.table(rows)
}

// checkBeforeReport finds a wrong output before the work starts, for a command that writes notes and then a report.
func (out *destination) checkBeforeReport(report *reporter, inputs []string) error {
	if report.json && output.IsStdout(out.path) {
		return usagef("--json prints the report to standard output, so name a file for the notes with -o")
	}
	_, err := out.options(inputs)
	return err
}

// printAfter prints the report of a command that wrote notes, to stderr if those went to stdout.
func (out *destination) printAfter(report *reporter, value any, render func(*page)) error {
	if !output.IsStdout(out.path) {
		return report.print(value, render)
	}
	var p page
	render(&p)
	_, err := fmt.Fprint(out.app.stderr, p.String())
	return err
}
