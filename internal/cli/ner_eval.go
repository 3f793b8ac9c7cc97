package cli

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"casebook/internal/output"
	"casebook/internal/parallel"
	"casebook/metric"
	"casebook/ner"
)

// evalReport has the scores of the chosen mode at its top, and every mode's under modes.
type evalReport struct {
	*ner.Scores
	Interval   metric.Interval          `json:"micro_f1_interval"`
	Documents  int                      `json:"documents"`
	Modes      map[ner.Mode]*ner.Scores `json:"modes"`
	Comparison *ner.Comparison          `json:"comparison,omitempty"`
	Confusion  *ner.Confusion           `json:"confusion,omitempty"`
	Errors     []ner.Mistake            `json:"errors,omitempty"`
}

func modeFlag(cmd *cobra.Command) *string {
	mode := string(ner.Strict)
	choiceFlag(cmd, &mode, "mode", "what counts as a hit", string(ner.Strict), string(ner.Overlap), string(ner.Token))
	return &mode
}

func (a *app) nerEvalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eval GOLD PREDICTED [OTHER]",
		Short: "Score predicted spans against gold ones, or compare two systems",
		Long: `Score predicted spans against gold ones. With OTHER, the two systems stand side by
side with their differences and a paired bootstrap, and the matrix and errors are OTHER's.`,
		Example: `  casebook ner eval test.jsonl tagged.jsonl --errors
  casebook ner eval test.jsonl before.jsonl after.jsonl --picture confusion.svg`,
		Args: cobra.RangeArgs(2, 3),
	}
	in, report, seed, mode, flags := a.inputFlags(cmd), a.reportFlags(cmd), seedFlag(cmd), modeFlag(cmd), cmd.Flags()
	labels := flags.StringSlice("labels", nil, "score only these `LABELS`, separated by commas")
	confusion := flags.Bool("confusion", false, "print the relative confusion matrix")
	picture := flags.String("picture", "", "draw the confusion matrix in this SVG `FILE`")
	mistakes := flags.Bool("errors", false, "list the errors in context, which quotes the notes")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if *picture != "" && !strings.EqualFold(filepath.Ext(*picture), ".svg") {
			return usagef("the picture is an SVG file; give --picture a name that ends in .svg")
		}
		systems, err := matchSystems(in, args[0], args[1:], *labels)
		if err != nil {
			return err
		}
		first, last := systems[0].Evaluate(ner.Mode(*mode)), systems[len(systems)-1]
		r := evalReport{Scores: first.Scores(), Interval: first.Interval(*seed), Documents: len(last), Modes: map[ner.Mode]*ner.Scores{}}
		for _, m := range ner.Modes {
			r.Modes[m] = systems[0].Evaluate(m).Scores()
		}
		if len(systems) > 1 {
			r.Comparison = ner.Compare(first, last.Evaluate(ner.Mode(*mode)), *seed)
		}
		if *confusion {
			r.Confusion = last.Confusion()
		}
		if *mistakes {
			r.Errors = last.Mistakes()
		}
		if *picture != "" {
			if err := output.WriteFile(*picture, nil, last.Confusion().SVG(), args...); err != nil {
				return err
			}
		}
		return report.print(r, r.render)
	}
	return cmd
}

func matchSystems(in *input, goldPath string, paths, labels []string) ([]ner.Pairs, error) {
	gold, err := parallel.Collect(in.documents([]string{goldPath}))
	if err != nil {
		return nil, err
	}
	var systems []ner.Pairs
	for _, path := range paths {
		predicted, err := parallel.Collect(in.documents([]string{path}))
		if err != nil {
			return nil, err
		}
		pairs, err := ner.Match(gold, predicted)
		if err != nil {
			return nil, fmt.Errorf("compare %s with %s: %w", path, goldPath, err)
		}
		systems = append(systems, pairs.Only(labels))
	}
	scores := systems[0].Evaluate(ner.Strict).Scores()
	for _, label := range labels {
		if _, found := scores.Labels[label]; !found {
			return nil, fmt.Errorf("no span has the label %q", label)
		}
	}
	if scores.Micro.TP+scores.Micro.FN == 0 {
		return nil, fmt.Errorf("%s has no spans to score against", goldPath)
	}
	return systems, nil
}

func (r evalReport) render(p *page) {
	p.linef("Scores on %s, mode %s", count(r.Documents, "note"), r.Mode)
	if r.Comparison != nil {
		p.comparison(r.Comparison)
	} else {
		p.scores(r.Scores)
		p.linef("95%% interval of micro F1: %s to %s", percent(r.Interval.Low), percent(r.Interval.High))
		rows := [][]string{row("Mode", "P", "R", "Micro F1")}
		for _, mode := range ner.Modes {
			micro := r.Modes[mode].Micro
			rows = append(rows, row(mode, percent(micro.Precision), percent(micro.Recall), percent(micro.F1)))
		}
		p.table(rows)
	}
	if r.Confusion != nil {
		p.confusion(r.Confusion)
	}
	for _, m := range r.Errors {
		at := cmp.Or(m.Gold, m.Predicted)
		p.linef("")
		p.linef("%s, offset %d, %s: gold %s, predicted %s", m.Doc, at.Start, m.Kind, excerpt(m.Gold), excerpt(m.Predicted))
		p.linef("> %s", m.Context)
	}
}

func excerpt(e *ner.Excerpt) string {
	if e == nil {
		return "nothing"
	}
	return e.Label + ` "` + e.Text + `"`
}

// scoreLine is one row of a table of scores.
type scoreLine struct {
	name     string
	measures [3]float64
	gold     int
}

func scoreLines(s *ner.Scores, labels []string) []scoreLine {
	line := func(name string, m metric.Scores) scoreLine {
		return scoreLine{name, [3]float64{m.Precision, m.Recall, m.F1}, m.TP + m.FN}
	}
	var lines []scoreLine
	for _, label := range labels {
		lines = append(lines, line(label, s.Labels[label]))
	}
	micro := line("Micro average", s.Micro)
	return append(lines,
		scoreLine{"Weighted average", [3]float64{s.Weighted.Precision, s.Weighted.Recall, s.Weighted.F1}, micro.gold},
		scoreLine{"Macro average", [3]float64{s.Macro.Precision, s.Macro.Recall, s.Macro.F1}, micro.gold}, micro)
}

func (p *page) scores(s *ner.Scores) {
	rows := [][]string{row("Label", "P", "R", "F1", "Gold")}
	for _, l := range scoreLines(s, slices.Sorted(maps.Keys(s.Labels))) {
		rows = append(rows, row(l.name, percent(l.measures[0]), percent(l.measures[1]), percent(l.measures[2]), l.gold))
	}
	p.table(rows)
}

func (p *page) comparison(c *ner.Comparison) {
	both := maps.Clone(c.Before.Labels)
	maps.Copy(both, c.After.Labels)
	labels := slices.Sorted(maps.Keys(both))
	rows, after := [][]string{row("Label", "P", "R", "F1", "Gold")}, scoreLines(c.After, labels)
	for i, before := range scoreLines(c.Before, labels) {
		cells := []any{before.name}
		for j, was := range before.measures {
			cells = append(cells, fmt.Sprintf("%.2f/%.2f (%+.2f)", 100*was, 100*after[i].measures[j], 100*(after[i].measures[j]-was)))
		}
		rows = append(rows, row(append(cells, before.gold)...))
	}
	p.table(rows)
	d := c.MicroF1
	p.linef("Paired bootstrap of micro F1: %+.2f, 95%% interval %+.2f to %+.2f, p = %.3f", 100*d.Difference, 100*d.Interval.Low, 100*d.Interval.High, d.P)
}

func (p *page) confusion(c *ner.Confusion) {
	p.linef("")
	p.linef("Percent of each gold label's tokens (rows) that got each predicted label (columns, by number)")
	rows := [][]string{{"Gold"}}
	for i, label := range c.Labels {
		rows[0] = append(rows[0], fmt.Sprint(i+1))
		cells := []string{fmt.Sprintf("%d %s", i+1, label)}
		for _, share := range c.Shares[i] {
			cells = append(cells, fmt.Sprintf("%.0f", 100*share))
		}
		rows = append(rows, append(cells, fmt.Sprint(c.Tokens[i])))
	}
	rows[0] = append(rows[0], "Tokens")
	p.table(rows)
}
