package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"casebook/format"
	"casebook/formgen"
	"casebook/metric"
	"casebook/score"
)

// pathsPerGroup counts FORM, GOLD and ANSWERS.
const pathsPerGroup = 3

func (a *app) scoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "score FORM GOLD ANSWERS [FORM GOLD ANSWERS]...",
		Short: "Judge filled forms against gold answers",
		Long: `Judge filled forms against gold answers: precision, recall and F1 by section and
item, with 95% bootstrap intervals and a list of the errors. Several triples are
pooled in one report. For a folder that form build wrote, name the folder and the
answers to all of its groups: score DIR ANSWERS.`,
		Example: `  casebook score form.json gold.jsonl answers.jsonl
  casebook fill form.json notes.jsonl | casebook score form.json gold.jsonl - --scheme e3c
  casebook score dataset answers.jsonl --scheme e3c --split test`,
		Args: func(_ *cobra.Command, args []string) error {
			if isDataset := len(args) == 2 && isFolder(args[0]); !isDataset && (len(args) == 0 || len(args)%pathsPerGroup != 0) {
				return fmt.Errorf("needs FORM, GOLD and ANSWERS, but got %s", count(len(args), "argument"))
			}
			return nil
		},
	}
	scheme, history, read := string(score.Strict), "simple", format.ReadOptions{Stdin: a.stdin}
	choiceFlag(cmd, &scheme, "scheme", "what counts as right", string(score.Strict), string(score.E3C), string(score.CL4Health))
	choiceFlag(cmd, &history, "history", "judge yes-or-no items by their value, or also by modality and permanence", "simple", "full")
	encodingFlag(cmd, &read.Encoding)
	read.Warn = a.warn
	cmd.Flags().StringVar(&read.IDColumn, "id-column", "", "`NAME` of the column of ids, if the gold is a table")
	choiceFlag(cmd, &read.DateOrder, "date-order", "order of dates such as 03/04/2024 in a table", "dmy", "mdy")
	split := ""
	choiceFlag(cmd, &split, "split", "score only this part of a folder of groups", formgen.Train, formgen.Test)
	rounds := cmd.Flags().Int("bootstrap", metric.DefaultRounds, "number of resamples behind the intervals")
	top := cmd.Flags().Int("top", 20, "how many items and errors to list; 0 lists all, as --json always does")
	seed, reporter := seedFlag(cmd), a.reportFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if *rounds < 1 || *top < 0 {
			return usagef("--bootstrap must be at least 1, and --top at least 0")
		}
		groups, err := readGroups(args, split, read)
		if err != nil {
			return err
		}
		for _, group := range groups {
			if scheme == string(score.E3C) && isFolder(args[0]) {
				formgen.UsePaperSections(group.Form)
			}
		}
		report, err := score.Score(groups, score.Options{Scheme: score.Scheme(scheme), FullHistory: history == "full",
			Bootstrap: metric.Bootstrap{Rounds: *rounds, Seed: *seed}})
		if err != nil {
			return err
		}
		if err := reporter.print(report, func(p *page) { renderScore(p, report, *top) }); err != nil {
			return err
		}
		return a.reportUnscored(report)
	}
	return cmd
}

func readGroups(paths []string, split string, options format.ReadOptions) (groups []score.Group, err error) {
	if len(paths) < pathsPerGroup { // a dataset holds its own gold
		paths = []string{paths[0], paths[0], paths[1]}
	}
	for triple := range slices.Chunk(paths, pathsPerGroup) {
		if isFolder(triple[0]) {
			dataset, err := readDataset(triple[0], triple[1], triple[2], options)
			if err == nil && split != "" {
				err = keepSplit(triple[0], split, dataset)
			}
			if err != nil {
				return nil, err
			}
			groups = append(groups, dataset...)
			continue
		}
		if split != "" {
			return nil, usagef("--split needs a folder that form build wrote")
		}
		var group score.Group
		if group.Form, err = format.ReadFormWith(triple[0], options); err != nil {
			return nil, err
		}
		if group.Gold, err = format.ReadFilled(triple[1], group.Form, options); err != nil {
			return nil, err
		}
		if group.Answers, err = format.ReadFilled(triple[2], group.Form, options); err != nil {
			return nil, err
		}
		groups = append(groups, group)
	}
	return groups, nil
}

func (a *app) reportUnscored(report *score.Report) error {
	some := func(ids []string) string {
		const shown = 5
		names := strings.Join(ids[:min(shown, len(ids))], ", ")
		if len(ids) > shown {
			names += ", …"
		}
		return count(len(ids), "note") + " (" + names + ")"
	}
	if len(report.Missing) > 0 {
		a.warn("the answers lack " + some(report.Missing) + ", whose gold values count as missed")
	}
	if len(report.WithoutGold) > 0 {
		a.warn("not scored for want of gold: " + some(report.WithoutGold))
	}
	if len(report.Failed) > 0 {
		return fmt.Errorf("not scored because filling failed: %s", some(report.Failed))
	}
	return nil
}

func renderScore(p *page, r *score.Report, top int) {
	interval := func(i metric.Interval) string { return percent(i.Low) + "–" + percent(i.High) }
	measures := func(s metric.Scores) []string {
		if s.TP+s.FP+s.FN == 0 {
			return row(0, 0, 0, "–", "–", "–")
		}
		return row(s.TP, s.FP, s.FN, percent(s.Precision), percent(s.Recall), percent(s.F1))
	}
	headline := map[score.Scheme]string{score.Strict: "pooled F1", score.E3C: "mean F1 of the sections", score.CL4Health: "mean F1 of the notes"}
	p.linef("%s scheme, %s: %s %s (95%% interval %s)", r.Scheme, count(r.Notes, "note"), headline[r.Scheme], percent(r.Score), interval(r.Interval))

	rows := [][]string{{"SECTION", "CELLS", "TP", "FP", "FN", "P", "R", "F1", "95% INTERVAL"}}
	for _, s := range append(slices.Clip(r.Sections), r.Pooled) {
		rows = append(rows, slices.Concat(row(cmp.Or(s.Name, "(none)"), s.Cells), measures(s.Scores), row(interval(s.Interval))))
	}
	mean := func(name string, f1 float64, bounds string) {
		rows = append(rows, row(name, "", "", "", "", "", "", percent(f1), bounds))
	}
	mean("mean of sections", r.SectionMean.F1, interval(r.SectionMean.Interval))
	mean("mean of sections, by cells", r.WeightedSectionMean.F1, interval(r.WeightedSectionMean.Interval))
	mean("mean of items", r.ItemMean, "")
	if r.NoteMean != nil {
		mean("mean of notes", r.NoteMean.F1, interval(r.NoteMean.Interval))
	}
	p.table(rows)

	items := slices.DeleteFunc(slices.Clone(r.Items), func(i score.Item) bool { return i.TP+i.FP+i.FN == 0 })
	slices.SortStableFunc(items, func(a, b score.Item) int { return cmp.Compare(b.FP+b.FN, a.FP+a.FN) })
	listTop(p, items, top, row("ITEM", "TP", "FP", "FN", "P", "R", "F1"), func(i score.Item) []string {
		return append(row(i.ID), measures(i.Scores)...)
	})
	listTop(p, r.Errors, top, row("NOTE", "ITEM", "ERROR", "GOLD", "ANSWER"), func(m score.Mistake) []string {
		return row(m.Note, m.Item, m.Kind, strings.Join(m.Gold, "; "), strings.Join(m.Predicted, "; "))
	})
}

func listTop[T any](p *page, all []T, top int, header []string, cells func(T) []string) {
	if len(all) == 0 {
		return
	}
	if top == 0 || top > len(all) {
		top = len(all)
	}
	rows := [][]string{header}
	for _, value := range all[:top] {
		rows = append(rows, cells(value))
	}
	p.table(rows)
	if top < len(all) {
		p.linef("and %d more; --top 0 lists all", len(all)-top)
	}
}
