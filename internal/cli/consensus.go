package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"casebook/agree"
	"casebook/format"
	"casebook/internal/parallel"
)

func (a *app) consensusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "consensus IN... [-o OUT]",
		Short: "Merge several annotators' work into one corpus",
		Example: `  casebook consensus work -o corpus.jsonl
  casebook consensus work --set all -o corpus-and-fuzzy.jsonl
  casebook consensus ana.jsonl ben.jsonl cyril.jsonl --method majority -o corpus.jsonl`,
		Args: cobra.MinimumNArgs(1),
	}
	in, out, report := a.teamFlags(cmd, a.inputFlags(cmd)), a.outputFlags(cmd, format.DocumentsOut), a.reportFlags(cmd)
	method, set := string(agree.Auto), string(agree.ConsensusSet)
	choiceFlag(cmd, &method, "method", "how to decide", method, string(agree.Majority), string(agree.Unanimous), string(agree.Union))
	choiceFlag(cmd, &set, "set", "spans to write", set, string(agree.FuzzySet), string(agree.BothSets))
	exact := cmd.Flags().Bool("exact", false, "with majority or unanimous, count only spans with the very same boundaries")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		options := agree.Options{Method: agree.Method(method), Set: agree.Set(set), Exact: *exact}
		if err := options.Check(); err != nil {
			return usageError{err}
		}
		if err := out.checkBeforeReport(report, args); err != nil {
			return err
		}
		team, err := in.read(args)
		if err != nil {
			return err
		}
		merged, err := agree.Merge(team.Panels, options)
		if err != nil {
			return err
		}
		if merged.Written == 0 {
			return errors.New("nobody has finished a document, so there is nothing to merge")
		}
		if err := out.writeDocuments(parallel.Values(merged.Docs), args...); err != nil {
			return err
		}
		return out.printAfter(report, merged, func(p *page) { renderMerged(p, merged) })
	}
	return cmd
}

func renderMerged(p *page, m *agree.Merged) {
	p.linef("Merged %s by the method %s.", count(m.Written, "document"), m.Method)
	if m.Single > 0 {
		p.linef("Finished by one person only, and taken as they are: %d.", m.Single)
	}
	if m.Unfinished > 0 {
		p.linef("Finished by nobody, and left out: %d.", m.Unfinished)
	}
	p.table([][]string{
		row("set", "spans"),
		row("consensus, by the annotators' own marks", m.Consensus),
		row("consensus, suggestions that everyone left untouched", m.Untouched),
		row("fuzzy", m.Fuzzy),
	})
	rows := [][]string{row("annotator", "shared documents", "precision", "recall")}
	for _, r := range m.Annotators {
		rows = append(rows, row(r.Annotator, r.Documents, r.Precision, r.Recall))
	}
	p.table(rows)
}
