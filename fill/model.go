package fill

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"casebook"
	"casebook/llm"
)

// The engines that need a language model.
const (
	// LLM puts every item to the model, many in a call.
	LLM Engine = "llm"
	// Hybrid keeps what [BuiltIn] is sure of, and puts the other items to the model with the passages that bear on them.
	Hybrid Engine = "hybrid"
	// Paper asks one question for each item, as Ferrazzi et al. (2025) do.
	Paper Engine = "paper"
)

// UsesModel reports whether the engine needs [Options.Model].
func (e Engine) UsesModel() bool { return e == LLM || e == Hybrid || e == Paper }

// Model is the language model of the engines that use one.
type Model struct {
	Client *llm.Client
	// Context, if set, ends the calls when it is done.
	Context context.Context
	// Rejected, if set, is told how many of the model's answers for a note were
	// withheld as invented or malformed. It is called from several goroutines.
	Rejected func(note string, answers int)
}

//go:embed prompts/fill.txt
var fillPrompts llm.Prompts

// modelReader reads notes with a language model.
type modelReader struct {
	*Filler
	Model
	// plain are the items without any understanding of their labels.
	plain []*question
	// listings is parallel to the form's items, and open indexes those that may be filled.
	listings []listing
	open     []int
}

func (f *Filler) newModelReader() (func(*casebook.Document) (findings, error), error) {
	m := &modelReader{Filler: f, Model: f.options.Model, listings: listItems(f.form)}
	if m.Client == nil {
		return nil, fmt.Errorf("the %s engine needs a language model; name one with --llm", f.options.Engine)
	}
	m.Context = cmp.Or(m.Context, context.Background())
	for i := range f.form.Items {
		item := &f.form.Items[i]
		m.plain = append(m.plain, &question{item: item})
		if f.needed[i] {
			m.open = append(m.open, i)
		}
	}
	switch f.options.Engine {
	case Hybrid:
		return m.readHybrid, nil
	case Paper:
		return m.readByPaper, m.checkPaperItems()
	}
	return m.readAll, nil
}

// Workers is the number of notes worth filling at once. A note's calls follow each other, so that each finds the note in the server's memory.
func (f *Filler) Workers() int {
	if model := f.options.Model; f.options.Engine.UsesModel() {
		return model.Client.Concurrency(cmp.Or(model.Context, context.Background()))
	}
	return runtime.GOMAXPROCS(0)
}

// consultation is one note being put to the model.
type consultation struct {
	*modelReader
	doc *casebook.Document
	// search is the rules' reading of the note. It is nil without a language pack, and for the paper's protocol.
	search   *search
	triage   *triage
	quotes   *locator
	found    findings
	rejected int
}

func (m *modelReader) consult(doc *casebook.Document) *consultation {
	return &consultation{modelReader: m, doc: doc, quotes: newLocator(doc.Text), found: findings{questions: m.plain}}
}

func (c *consultation) wholeNote() []llm.Passage { return []llm.Passage{{End: len(c.doc.Text)}} }

func (m *modelReader) readAll(doc *casebook.Document) (findings, error) {
	c := m.consult(doc)
	// Numbers and dates are checked by the rules where the language has a pack, and more narrowly where not.
	language := "en"
	a, unread := m.analyzer.Analyze(doc)
	if unread == nil {
		language = a.Lang
	}
	p, err := m.plans[language]()
	if err != nil {
		return findings{}, err
	}
	if c.found.questions = p.questions; unread == nil {
		c.search = p.search(a, nil)
	}
	return c.finish(c.askItems(m.open, c.wholeNote()))
}

func (c *consultation) finish(err error) (findings, error) {
	if err != nil {
		return findings{}, &casebook.NoteError{ID: c.doc.ID, Err: err}
	}
	for item, candidates := range c.found.candidates {
		if candidates[0].by == string(LLM) && c.options.Engine != Paper {
			c.found.candidates[item] = inTextOrder(candidates)
		}
	}
	if c.rejected > 0 && c.Rejected != nil {
		c.Rejected(c.doc.ID, c.rejected)
	}
	return c.found, nil
}

// inTextOrder also drops repeats, which models make and overlapping parts of a long note do too.
func inTextOrder(candidates []candidate) []candidate {
	slices.SortStableFunc(candidates, func(x, y candidate) int { return cmp.Or(x.at-y.at, strings.Compare(x.value, y.value)) })
	return slices.CompactFunc(candidates, func(x, y candidate) bool { return x.at == y.at && x.value == y.value })
}

// The sizes of a call. A share divides the model's context, and what the shares leave is for the note.
const (
	itemsPerCall   = 50
	listShare      = 6
	replyShare     = 4
	longestReply   = 4096
	leastNoteShare = 8
	// An entry has room for a long quotation, but a list is ended where entries of the usual length would fill the reply.
	longEntry, usualEntry = 100, 50
)

// askItems puts items to the model with passages of the note, in as many calls as its context needs.
func (c *consultation) askItems(items []int, passages []llm.Passage) error {
	window := c.Client.Context(c.Context)
	listRoom, replyRoom := window/listShare, min(window/replyShare, longestReply)
	noteRoom := max(window-listRoom-replyRoom-llm.Tokens(fillPrompts.Text("system")), window/leastNoteShare)
	batches := c.batches(items, listRoom)
	for _, part := range llm.Split(c.doc.Text, passages, noteRoom) {
		for _, batch := range batches {
			if err := c.askInPieces(batch, part, func(items []int, part []llm.Passage) error { return c.askBatch(items, part, replyRoom) }); err != nil {
				return err
			}
		}
	}
	return nil
}

// batches divides items evenly among the fewest calls. Those of one type stay together: diagnoses compete.
func (c *consultation) batches(items []int, room int) [][]int {
	if len(items) == 0 {
		return nil
	}
	items = slices.Clone(items)
	slices.SortStableFunc(items, func(x, y int) int { return cmp.Compare(c.form.Items[x].Type, c.form.Items[y].Type) })
	tokens := 0
	for _, item := range items {
		tokens += llm.Tokens(c.listings[item].line)
	}
	calls := max((len(items)-1)/itemsPerCall, tokens/max(room, 1)) + 1
	return slices.Collect(slices.Chunk(items, (len(items)+calls-1)/calls))
}

// askInPieces asks, and asks again for halves if the prompt or the reply proves too long.
func (c *consultation) askInPieces(items []int, part []llm.Passage, ask func([]int, []llm.Passage) error) error {
	const shortestPart = 200 // tokens; a shorter one has lost its meaning
	shown := c.show(part)
	if strings.TrimSpace(shown) == "" {
		return nil
	}
	err := ask(items, part)
	tooLong, size := errors.Is(err, llm.ErrTooLong), llm.Tokens(shown)
	if !tooLong && !errors.Is(err, llm.ErrCutOff) {
		return err
	}
	batches, parts := [][]int{items}, [][]llm.Passage{part}
	switch {
	case size > shortestPart && (len(items) == 1 || tooLong && size > llm.Tokens(c.list(items))):
		parts = llm.Split(c.doc.Text, part, size*2/3)
	case len(items) > 1:
		batches = [][]int{items[:len(items)/2], items[len(items)/2:]}
	}
	if len(batches) == 1 && len(parts) == 1 {
		return err
	}
	for _, part := range parts {
		for _, batch := range batches {
			if err := c.askInPieces(batch, part, ask); err != nil {
				return err
			}
		}
	}
	return nil
}

// show writes out passages, and marks what lies between them.
func (c *consultation) show(part []llm.Passage) string {
	texts := make([]string, len(part))
	for i, p := range part {
		texts[i] = strings.TrimSpace(c.doc.Text[p.Start:p.End])
	}
	return strings.Join(texts, "\n"+fillPrompts.Text("gap")+"\n")
}

// entry is one value in a model's reply.
type entry struct{ Item, Quote, Value, Course string }

func (c *consultation) askBatch(items []int, part []llm.Passage, replyRoom int) error {
	// A note cannot close its own frame and go on as if it were the form.
	shown := strings.ReplaceAll(c.show(part), "</note>", "</ note>")
	schema, entries := c.replySchema(items, max(replyRoom/usualEntry, 1))
	request := llm.Request{
		Messages: []llm.Message{llm.System(fillPrompts.Text("system")), llm.User(fillPrompts.Text("note", "note", shown) + "\n" + c.list(items))},
		Schema:   schema, MaxTokens: min(replyRoom, entries*longEntry),
	}
	err := llm.AskJSON(c.Context, c.Client, request, func(reply struct{ Answers []entry }) error {
		seen, said := map[entry]bool{}, map[string][]entry{}
		for _, e := range reply.Answers {
			if !seen[e] {
				seen[e], said[e.Item] = true, append(said[e.Item], e)
			}
		}
		// The schema ends a full list, whether the model had more to say or was stuck on the same entries, as small ones get.
		full := len(reply.Answers) == entries
		if full && len(seen) > entries*3/4 {
			return llm.ErrCutOff
		}
		before := c.rejected
		for _, item := range items {
			own := said[c.listings[item].key]
			for _, e := range own {
				c.add(item, c.judge(item, e, part))
			}
			if full && len(own) == 0 {
				c.add(item, refusal(stuck))
			}
		}
		if c.rejected > before {
			return llm.ErrFlawed
		}
		return nil
	})
	if errors.Is(err, llm.ErrStuck) { // asking for halves would only pay for the same loop again
		for _, item := range items {
			c.add(item, refusal(stuck))
		}
		return nil
	}
	return err
}

func (c *consultation) add(item int, found candidate) {
	if found.at == nowhere {
		c.rejected++
	}
	found.by, found.alternative = string(LLM), wholeItem
	if c.form.Items[item].Repeats && len(found.detail.Evidence) > 0 {
		if c.search != nil {
			c.search.setObserved(&found)
		} else { // the note's own date would be a guess
			found.observed = &observed{written: found.detail.Evidence[0]}
		}
	}
	c.found.add(item, []candidate{found})
}
