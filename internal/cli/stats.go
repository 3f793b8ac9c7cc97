package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"casebook/agree"
	"casebook/stats"
)

func (a *app) statsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "stats IN...",
		Short:   "Count a corpus's notes, tokens, entities and relations",
		Example: `  casebook stats corpus/`,
		Args:    cobra.MinimumNArgs(1),
	}
	in, reporter := a.inputFlags(cmd), a.reportFlags(cmd)
	team := a.teamFlags(cmd, in)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		var flow agree.Workflow
		report, err := stats.Count(team.following(args, &flow))
		if err != nil {
			return err
		}
		return reporter.print(withWorkflow(report, flow), func(p *page) {
			renderStats(p, report)
			renderWorkflow(p, flow)
		})
	}
	return cmd
}

// renderStats has a column for each language, if there are several, and one for all.
func renderStats(p *page, r *stats.Report) {
	var names []string
	var columns []*stats.Counts
	if len(r.Languages) > 1 {
		for _, lang := range slices.Sorted(maps.Keys(r.Languages)) {
			names, columns = append(names, strings.ToUpper(lang)), append(columns, r.Languages[lang])
		}
	}
	names, columns = append(names, "ALL"), append(columns, &r.Counts)
	line := func(name string, cell func(*stats.Counts) any) []string {
		cells := []any{name}
		for _, c := range columns {
			cells = append(cells, cell(c))
		}
		return row(cells...)
	}
	p.table([][]string{
		append([]string{"COUNT"}, names...),
		line("notes", func(c *stats.Counts) any { return c.Notes }),
		line("sentences", func(c *stats.Counts) any { return c.Sentences }),
		line("words", func(c *stats.Counts) any { return c.Words }),
		line("tokens", func(c *stats.Counts) any { return c.Tokens }),
		line("tokens annotated", func(c *stats.Counts) any { return c.AnnotatedTokens }),
		line("tokens annotated, %", func(c *stats.Counts) any { return percent(c.AnnotatedShare()) }),
		line("entities", func(c *stats.Counts) any { return c.Entities }),
		line("annotation tags", func(c *stats.Counts) any { return c.Tags }),
	})
	breakdown := func(heading string, of func(*stats.Counts) map[string]int) {
		rows := [][]string{append([]string{heading}, names...)}
		for _, label := range stats.Commonest(of(&r.Counts)) {
			rows = append(rows, line(label, func(c *stats.Counts) any { return of(c)[label] }))
		}
		if len(rows) > 1 {
			p.table(rows)
		}
	}
	breakdown("LABEL", func(c *stats.Counts) map[string]int { return c.Labels })
	breakdown("RELATION", func(c *stats.Counts) map[string]int { return c.Relations })
}
