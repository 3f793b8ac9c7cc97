package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"casebook"
	"casebook/extract"
	"casebook/fill"
	"casebook/format"
	"casebook/formgen"
	"casebook/internal/parallel"
	"casebook/llm"
	"casebook/metric"
	"casebook/score"
)

// contestant is one engine with one model, and how it did.
type contestant struct {
	Engine fill.Engine `json:"engine"`
	Model  string      `json:"model,omitempty"`
	// Withheld counts the model's answers that were invented or malformed.
	Withheld int64         `json:"withheld"`
	Seconds  float64       `json:"seconds"`
	Usage    llm.Usage     `json:"usage"`
	Report   *score.Report `json:"report"`

	client *llm.Client
}

// trial is a dataset as it is put to each contestant.
type trial struct {
	groups []score.Group
	notes  []trialNote
}

type trialNote struct {
	*casebook.Document
	group int
}

func (a *app) compareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare DIR",
		Short: "Run several engines or models over a dataset, and tabulate scores, time and tokens",
		Long: `Run several engines or models over a folder that form build wrote, or one of its
groups, and print the table of Ferrazzi et al. (2025) with time and tokens.`,
		Example: `  casebook compare dataset --split test
  casebook compare dataset --llm http://localhost:11434 --llm-model qwen2.5:7b --llm-model gemma3:27b --engine paper,hybrid`,
		Args: cobra.ExactArgs(1),
	}
	known, server, seed, reporter := a.knowledgeFlags(cmd), a.llmServerFlags(cmd, "it serves the models to compare"), seedFlag(cmd), a.reportFlags(cmd)
	engines := cmd.Flags().StringSlice("engine", nil, "`ENGINES` to run: baseline, builtin, llm, hybrid, paper (default the first two, or four with --llm)")
	suggest(cmd, "engine", string(fill.Baseline), string(fill.BuiltIn), string(fill.LLM), string(fill.Hybrid), string(fill.Paper))
	models := cmd.Flags().StringArray("llm-model", nil, "`NAME` of a language model, or NAME@URL for one on another server (repeatable)")
	sample := cmd.Flags().Int("notes", 0, "use only this many notes, drawn by --seed (default all)")
	scheme, split := string(score.E3C), ""
	choiceFlag(cmd, &scheme, "scheme", "what counts as right", string(score.Strict), string(score.E3C), string(score.CL4Health))
	choiceFlag(cmd, &split, "split", "use only this part of the dataset", formgen.Train, formgen.Test)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *sample < 0 {
			return usagef("--notes cannot be negative")
		}
		analyzer, err := known.analyzer("")
		if err != nil {
			return err
		}
		t, err := a.readTrial(args[0], split, analyzer)
		if err != nil {
			return err
		}
		t.draw(*sample, *seed)
		field, err := contestants(cmd.Context(), *engines, *models, server)
		if err != nil {
			return err
		}
		scoring := score.Options{Scheme: score.Scheme(scheme), Bootstrap: metric.Bootstrap{Seed: *seed}}
		for _, c := range field {
			if err := a.runTrial(t, c, fill.Options{Analyzer: analyzer, Model: fill.Model{Context: cmd.Context()}}, scoring); err != nil {
				return err
			}
		}
		if field = slices.DeleteFunc(field, func(c *contestant) bool { return c.Report == nil }); len(field) == 0 {
			return errors.New("no note was filled, so there is nothing to compare")
		}
		return reporter.print(map[string]any{"runs": field}, func(p *page) { renderComparison(p, field) })
	}
	return cmd
}

func contestants(ctx context.Context, engines, models []string, server *languageModel) (field []*contestant, err error) {
	all := []fill.Engine{fill.Baseline, fill.BuiltIn, fill.LLM, fill.Hybrid, fill.Paper}
	if len(models) == 0 && server.URL != "" {
		models = []string{""}
	}
	var chosen []fill.Engine
	for _, name := range engines {
		if chosen = append(chosen, fill.Engine(strings.ToLower(strings.TrimSpace(name)))); !slices.Contains(all, chosen[len(chosen)-1]) {
			return nil, usagef("unknown engine %q; use baseline, builtin, llm, hybrid or paper", name)
		}
	}
	if len(chosen) == 0 {
		chosen = slices.DeleteFunc(all, func(e fill.Engine) bool { return e == fill.Paper || e.UsesModel() && len(models) == 0 })
	}
	for _, engine := range chosen {
		if !engine.UsesModel() {
			field = append(field, &contestant{Engine: engine})
			continue
		}
		if len(models) == 0 {
			return nil, usagef("the %s engine needs a language model; name its server, as in --llm http://localhost:8080", engine)
		}
		for _, model := range models {
			client, err := server.connectNamed(ctx, model)
			if err != nil {
				return nil, err
			}
			field = append(field, &contestant{Engine: engine, Model: client.Model(ctx), client: client})
		}
	}
	return field, nil
}

func (a *app) readTrial(dataset, split string, analyzer *extract.Analyzer) (t trial, err error) {
	folders, err := formgen.GroupFolders(dataset)
	if err != nil {
		return t, err
	}
	for _, folder := range folders {
		var group score.Group
		if group.Form, err = a.readForm(filepath.Join(folder, formgen.FormFile), ""); err != nil {
			return t, err
		}
		if group.Gold, err = format.ReadAnswers(filepath.Join(folder, formgen.GoldFile)); err != nil {
			return t, err
		}
		for doc, err := range analyzer.WithLanguages(format.ReadDocuments([]string{filepath.Join(folder, formgen.NotesFile)}, format.ReadOptions{}), "") {
			if err != nil {
				return t, err
			}
			t.notes = append(t.notes, trialNote{doc, len(t.groups)})
		}
		t.groups = append(t.groups, group)
	}
	if split != "" {
		err = keepSplit(dataset, split, t.groups)
	}
	return t, err
}

// draw keeps n of the notes that have gold, or all of them for zero.
func (t *trial) draw(n int, seed uint64) {
	var ids []string
	for _, group := range t.groups {
		for _, gold := range group.Gold {
			ids = append(ids, gold.ID)
		}
	}
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(ids), func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
	drawn := map[string]bool{}
	for _, id := range ids[:min(cmp.Or(n, len(ids)), len(ids))] {
		drawn[id] = true
	}
	for i := range t.groups {
		t.groups[i].Gold = slices.DeleteFunc(t.groups[i].Gold, func(gold casebook.Filled) bool { return !drawn[gold.ID] })
	}
	t.notes = slices.DeleteFunc(t.notes, func(n trialNote) bool { return !drawn[n.ID] })
}

func (a *app) runTrial(t trial, c *contestant, options fill.Options, scoring score.Options) (err error) {
	var withheld atomic.Int64
	options.Engine, options.Model.Client = c.Engine, c.client
	options.Model.Rejected = func(_ string, answers int) { withheld.Add(int64(answers)) }
	groups, fillers, start := slices.Clone(t.groups), make([]*fill.Filler, len(t.groups)), time.Now()
	for i, group := range groups {
		if fillers[i], err = fill.New(group.Form, options); err != nil {
			return fmt.Errorf("%s: %w", group.Form.ID, err)
		}
		if scoring.Scheme == score.E3C {
			form := *group.Form
			form.Items, groups[i].Form = slices.Clone(form.Items), &form
			formgen.UsePaperSections(&form)
		}
	}
	progress := a.progress("notes by "+c.name(), len(t.notes))
	defer progress.done()
	// One stream for all groups, so that small ones do not leave the server idle.
	sheets := parallel.MapN(fillers[0].Workers(), parallel.Values(t.notes), func(n trialNote) (*casebook.Sheet, error) { return fillers[n.group].Fill(n.Document) })
	done, anyFilled := 0, false
	for sheet, err := range sheets {
		note := t.notes[done]
		group := &groups[note.group]
		if err != nil {
			if !a.noteFailed(fmt.Errorf("%s: %w", c.name(), err)) {
				return err
			}
			sheet = &casebook.Sheet{Filled: casebook.Filled{ID: note.ID, Form: group.Form.ID, Error: err.Error()}}
		}
		group.Answers, anyFilled, done = append(group.Answers, withMalformed(sheet.Filled)), anyFilled || err == nil, done+1
		progress.add(1)
	}
	if c.Seconds, c.Withheld = time.Since(start).Seconds(), withheld.Load(); c.client != nil {
		c.Usage = c.client.Usage()
	}
	if anyFilled {
		c.Report, err = score.Score(groups, scoring)
	}
	return err
}

// withMalformed makes each malformed reply of the paper's protocol a false positive, as the paper does.
func withMalformed(filled casebook.Filled) casebook.Filled {
	for _, withheld := range filled.Withheld {
		if withheld.Reason == fill.Malformed {
			filled.Answers = append(filled.Answers, casebook.Answer{Item: withheld.Item, Values: []string{"(malformed)"}})
		}
	}
	return filled
}

func (c *contestant) name() string { return strings.TrimSpace(string(c.Engine) + " " + c.Model) }

func renderComparison(p *page, field []*contestant) {
	header := row("ENGINE")
	for _, section := range field[0].Report.Sections {
		header = append(header, strings.ToUpper(cmp.Or(section.Name, "all"))+" P", "R", "F1")
	}
	scores := [][]string{append(header, "MICRO F1", "MACRO F1", "POOLED F1")}
	costs := [][]string{row("ENGINE", "NOTES", "FAILED", "WITHHELD", "SECONDS", "CALLS", "CACHED", "PROMPT TOKENS", "REPLY TOKENS")}
	for _, c := range field {
		r, u, line := c.Report, c.Usage, row(c.name())
		for _, section := range r.Sections {
			line = append(line, percent(section.Precision), percent(section.Recall), percent(section.F1))
		}
		scores = append(scores, append(line, percent(r.SectionMean.F1), percent(r.WeightedSectionMean.F1), percent(r.Pooled.F1)))
		costs = append(costs, row(c.name(), r.Notes, len(r.Failed), c.Withheld, fmt.Sprintf("%.2f", c.Seconds),
			u.Calls+u.Cached, u.Cached, u.PromptTokens+u.SavedPromptTokens, u.ReplyTokens+u.SavedReplyTokens))
	}
	p.table(scores)
	p.table(costs)
	p.linef("")
	p.linef("%s scheme. As in the paper, micro F1 is the mean of the sections, and macro F1 their mean by cells.", field[0].Report.Scheme)
	p.linef("Calls and tokens include those that the cache answered; seconds do not. Failed notes are not scored.")
}
