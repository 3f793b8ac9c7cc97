package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"casebook/fill"
	"casebook/format"
)

// formReport is what form check prints.
type formReport struct {
	Form          string               `json:"form"`
	Items         []fill.Understanding `json:"items"`
	NotUnderstood []string             `json:"not_understood"`
}

func (a *app) formCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check FORM",
		Short: "Show how each item is understood, and name those that need a hint",
		Example: `  casebook form check examples/form.yaml
  casebook form check form.json --lang cs --vocab terms.tsv`,
		Args: cobra.ExactArgs(1),
	}
	known, reporter, encoding := a.knowledgeFlags(cmd), a.reportFlags(cmd), ""
	language := ""
	languageFlag(cmd, &language, "language of the notes to be filled (default that of the form)")
	encodingFlag(cmd, &encoding)
	study := a.hintFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		form, err := a.readForm(args[0], encoding)
		if err != nil {
			return err
		}
		if err := study.prepare(form, format.ReadOptions{Encoding: encoding}); err != nil {
			return err
		}
		analyzer, err := known.analyzer(encoding)
		if err != nil {
			return err
		}
		filler, err := fill.New(form, fill.Options{Analyzer: analyzer, Study: study.Study})
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		report := formReport{Form: form.ID, NotUnderstood: []string{}}
		if report.Items, err = filler.Check(language); err != nil {
			return err
		}
		for _, item := range report.Items {
			if !item.Understood {
				report.NotUnderstood = append(report.NotUnderstood, item.Item)
			}
		}
		return reporter.print(report, report.render)
	}
	return cmd
}

func (r *formReport) render(p *page) {
	all, unclear := [][]string{{"ITEM", "TYPE", "LABEL", "UNDERSTOOD AS"}}, [][]string{{"NOT UNDERSTOOD", "LABEL", "UNKNOWN WORDS"}}
	twins := [][]string{{"CANNOT BE TOLD APART", "LABEL", "FROM"}}
	unnamed := [][]string{{"NO NAME IN THE NOTES' LANGUAGE", "CONCEPTS"}}
	for _, item := range r.Items {
		if len(item.Unnamed) > 0 {
			unnamed = append(unnamed, row(item.Item, strings.Join(item.Unnamed, ", ")))
		}
		all = append(all, row(item.Item, item.Type, item.Label, item.Meaning))
		for _, code := range slices.Sorted(maps.Keys(item.Options)) {
			all = append(all, row("", "", "  "+code, "  "+item.Options[code]))
		}
		if len(item.SameAs) > 0 {
			twins = append(twins, row(item.Item, item.Label, item.SameAs[0]))
		} else if !item.Understood {
			unclear = append(unclear, row(item.Item, item.Label, strings.Join(item.Unknown, ", ")))
		}
	}
	p.table(all)
	if len(twins) > 1 {
		p.table(twins)
		p.linef("These stay empty. Choose one instrument with --instrument, or tell them apart in a file for --hints.")
	}
	if len(unclear) > 1 {
		p.table(unclear)
		p.linef("Unknown words match only where a note writes them alike. Give such an item synonyms, includes or concepts.")
	}
	if len(unnamed) > 1 {
		p.table(unnamed)
		p.linef("Name these concepts in a pack's terms.tsv or a --vocab table, or give the items synonyms.")
	}
	p.linef("")
	p.linef("%d of %s understood", len(r.Items)-len(r.NotUnderstood), count(len(r.Items), "item"))
}
