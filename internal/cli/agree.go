package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"casebook/agree"
)

// rowsShown bounds the long tables of a report for people. --json has all rows.
const rowsShown = 20

func (a *app) agreeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "agree IN...",
		Short: "Measure how far annotators agree",
		Long: `Measure how far annotators agree.

IN is a file whose spans say who made them, a file or folder for each
annotator, or a folder of those, such as the one that assign writes.`,
		Example: `  casebook agree work
  casebook agree ana.jsonl ben.jsonl --json`,
		Args: cobra.MinimumNArgs(1),
	}
	in, report := a.teamFlags(cmd, a.inputFlags(cmd)), a.reportFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		team, err := in.read(args)
		if err != nil {
			return err
		}
		agreement := agree.Measure(team.Panels)
		return report.print(agreement, func(p *page) { renderAgreement(p, agreement) })
	}
	return cmd
}

// teamInput reads several annotators' work.
type teamInput struct {
	*input
	finished []string
}

func (a *app) teamFlags(cmd *cobra.Command, in *input) *teamInput {
	team := &teamInput{input: in}
	cmd.Flags().StringSliceVar(&team.finished, "finished", nil, "`NAMES` of annotators, or all, whose unchanged notes in an assigned folder count as finished")
	return team
}

func (in *teamInput) read(paths []string) (*agree.Team, error) {
	team, err := agree.Read(paths, agree.ReadOptions{
		ReadOptions: in.ReadOptions, Finished: in.finished, Failed: func(err error) { in.app.noteFailed(err) },
	})
	if err != nil || len(team.Unfinished) == 0 {
		return team, err
	}
	var people []string
	for _, name := range slices.Sorted(maps.Keys(team.Unfinished)) {
		people = append(people, fmt.Sprintf("%s %d", name, team.Unfinished[name]))
	}
	message := "unfinished notes do not count: " + strings.Join(people, ", ")
	if slices.ContainsFunc(paths, agree.IsAssigned) {
		message += "; if someone read theirs and had nothing to change, name them with --finished"
	}
	in.app.warn(message)
	return team, nil
}

func renderAgreement(p *page, r *agree.Report) {
	p.linef("%s, %s, %d of them finished by two or more", count(len(r.Annotators), "annotator"), count(r.Documents, "document"), r.Shared)
	if r.Shared == 0 {
		p.linef("Agreement is undefined: no two annotators finished the same document.")
		return
	}
	if r.Untouched > 0 {
		p.linef("Everyone left %s untouched. Those count only in the last column.", count(r.Untouched, "suggestion"))
	}
	names := row("measure", "exact F1", "overlap F1", "token F1", "Cohen's kappa", "Fleiss' kappa", "Krippendorff's alpha")
	columns := [][]string{names, append(row("value"), measureCells(r.Measures)...),
		row("SD over pairs", r.ExactF1.SD, r.OverlapF1.SD, r.TokenF1.SD, r.Cohen.SD, "", "")}
	if r.WithUntouched != nil {
		columns = append(columns, append(row("with untouched"), measureCells(*r.WithUntouched)...))
	}
	rows := make([][]string, len(names))
	for _, column := range columns {
		for i, cell := range column {
			rows[i] = append(rows[i], cell)
		}
	}
	p.table(rows)
	renderRows(p, "label", r.ByLabel, len(r.ByLabel))
	renderRows(p, "pair", r.ByPair, 3*rowsShown)
	renderRows(p, "document", r.ByDocument, rowsShown)
	if len(r.Disagreements) == 0 {
		return
	}
	rows = [][]string{row("disagreement", "label", "cases", "commonest wordings")}
	for _, d := range r.Disagreements[:min(len(r.Disagreements), rowsShown)] {
		var examples []string
		for _, e := range d.Examples {
			examples = append(examples, fmt.Sprintf("%.40s (%d)", e.Text, e.Count))
		}
		rows = append(rows, row(d.Kind, strings.Join(d.Labels, " / "), d.Count, strings.Join(examples, "; ")))
	}
	p.table(rows)
}

func measureCells(m agree.Measures) []string {
	return row(m.ExactF1.Mean, m.OverlapF1.Mean, m.TokenF1.Mean, m.Cohen.Mean, m.Fleiss, m.Krippendorff)
}

// renderRows shows all rows or, if there are more than limit, those with the least agreement.
func renderRows(p *page, what string, all []agree.Row, limit int) {
	shown := all
	if len(all) > limit {
		shown = agree.Lowest(all, limit)
	}
	rows := [][]string{row(what, "documents", "spans", "exact F1", "SD", "overlap F1", "token F1", "Cohen", "Fleiss", "alpha")}
	for _, r := range shown {
		cells := append(row(r.Label+r.Document+strings.Join(r.Annotators, " + "), r.Documents, r.Spans), measureCells(r.Measures)...)
		rows = append(rows, slices.Insert(cells, 4, r.ExactF1.SD.String()))
	}
	p.table(rows)
	if len(all) > limit {
		p.linef("These are the %d lowest of %d; --json has them all.", len(shown), len(all))
	}
}
