package formgen

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"casebook"
	"casebook/internal/parallel"
	"casebook/llm"
)

//go:embed prompts.txt
var prompts llm.Prompts

// Model is a language model that selects diagnoses, translates terms and proposes merges.
type Model struct {
	Client  *llm.Client
	Context context.Context
}

// workers is the number of notes to read at once, with or without a model.
func (m *Model) workers() int {
	if m == nil {
		return runtime.GOMAXPROCS(0)
	}
	return max(runtime.GOMAXPROCS(0), m.Client.Concurrency(m.Context))
}

// selectDiagnoses has the model choose from a shortlist. Each part of a long note is asked about its own candidates.
func (n *reading) selectDiagnoses(list []candidate) ([]candidate, error) {
	const examples, replyTokens = 4, 256
	messages := []llm.Message{llm.System(prompts.Text("diagnosis"))}
	for i := range examples {
		number := " " + strconv.Itoa(i+1)
		messages = append(messages,
			llm.User(prompts.Text("case", "note", prompts.Text("example"+number), "candidates", prompts.Text("candidates"+number))),
			llm.Assistant(prompts.Text("answer"+number)))
	}
	var chosen []candidate
	var ask func(whole llm.Passage, room int) error
	ask = func(whole llm.Passage, room int) error {
		const leastRoom, most = 200, 3
		for _, part := range llm.Split(n.note.Text, []llm.Passage{whole}, room) {
			names, byName := candidatesIn(list, part[0])
			if len(names) == 0 {
				continue
			}
			shown := n.note.Text[part[0].Start:part[0].End]
			err := llm.AskJSON(n.model.Context, n.model.Client, llm.Request{
				Messages:  append(slices.Clip(messages), llm.User(prompts.Text("case", "note", shown, "candidates", llm.Quoted(names)))),
				Schema:    llm.Object(llm.Field{Name: "reason", Schema: llm.String()}, llm.Field{Name: "diagnoses", Schema: llm.List(llm.String(names...), most)}),
				MaxTokens: replyTokens,
			}, func(reply struct{ Diagnoses []string }) error {
				for _, name := range reply.Diagnoses {
					if c := byName[name]; !slices.ContainsFunc(chosen, func(o candidate) bool { return o.term.stem == c.term.stem }) {
						chosen = append(chosen, c)
					}
				}
				return nil
			})
			if size := llm.Tokens(shown); errors.Is(err, llm.ErrTooLong) && size > leastRoom {
				err = ask(part[0], size/2)
			}
			if err != nil {
				return &casebook.NoteError{ID: n.note.ID, Err: fmt.Errorf("select the diagnosis: %w", err)}
			}
		}
		return nil
	}
	err := ask(llm.Passage{End: len(n.note.Text)}, n.model.Client.Context(n.model.Context)/2)
	slices.SortStableFunc(chosen, func(a, b candidate) int { return cmp.Compare(a.at.start, b.at.start) })
	return chosen, err
}

// candidatesIn names the candidates in a passage. Of several mentions, the one most like a diagnosis stands for the name.
func candidatesIn(list []candidate, p llm.Passage) (names []string, byName map[string]candidate) {
	byName = map[string]candidate{}
	for _, c := range list {
		name := llm.OneLine(c.term.text)
		earlier, known := byName[name]
		if int(c.at.start) < p.Start || int(c.at.start) >= p.End || name == "" || known && earlier.cue > c.cue {
			continue
		}
		if byName[name] = c; !known {
			names = append(names, name)
		}
	}
	return names, byName
}

// translate gives English terms for those of other languages that the vocabulary
// does not know. They serve only to compare notes; forms keep the notes' words.
func (m *Model) translate(notes []*Note, known *terms) (map[*term]*term, error) {
	const termsPerCall = 30
	if m == nil {
		return nil, nil
	}
	var unknown []*term
	english := map[*term]*term{}
	for _, note := range notes {
		for _, f := range note.facts {
			compared := f.kind == diagnosisFact || f.kind == bodyPartFact || f.kind == conditionFact && f.affirmed()
			if compared && f.term.lang != "en" && f.term.concept == nil && english[f.term] == nil {
				unknown, english[f.term] = append(unknown, f.term), f.term
			}
		}
	}
	slices.SortStableFunc(unknown, func(a, b *term) int { return cmp.Or(strings.Compare(a.lang, b.lang), strings.Compare(a.text, b.text)) })
	batches := slices.Collect(slices.Chunk(unknown, termsPerCall))
	replies, err := parallel.Collect(parallel.MapN(m.workers(), parallel.Values(batches), m.translateBatch))
	if err != nil {
		return nil, fmt.Errorf("translate the terms: %w", err)
	}
	for i, batch := range batches {
		for _, t := range batch {
			if words := strings.TrimSpace(replies[i][llm.OneLine(t.text)]); words != "" {
				if translated := known.of(words, "en", "", t.kinds); translated.head != nil || t.head == nil {
					english[t] = translated
				}
			}
		}
	}
	return english, nil
}

func (m *Model) translateBatch(batch []*term) (map[string]string, error) {
	const tokensPerTerm = 32
	english := map[string]string{}
	return english, llm.InHalves(batch, func(batch []*term) error {
		var names, languages []string
		var fields []llm.Field
		for _, t := range batch {
			if name := llm.OneLine(t.text); !slices.Contains(names, name) {
				names, fields, languages = append(names, name), append(fields, llm.Field{Name: name, Schema: llm.String()}), append(languages, t.lang)
			}
		}
		return llm.AskJSON(m.Context, m.Client, llm.Request{
			Messages: []llm.Message{
				llm.System(prompts.Text("translation")),
				llm.User(prompts.Text("terms", "language", strings.Join(slices.Compact(languages), ", "), "terms", llm.Quoted(names))),
			},
			Schema: llm.Object(fields...), MaxTokens: llm.Tokens(llm.Quoted(names)) + tokensPerTerm*(len(names)+1),
		}, func(reply map[string]any) error {
			for _, name := range names {
				english[name], _ = reply[name].(string)
			}
			return nil
		})
	})
}

// Embed implements [Embedder] with the server's embeddings of each diagnosis and its related terms.
func (m *Model) Embed(diagnoses [][]Phrase) ([]Vector, error) {
	var texts []string
	for _, phrase := range slices.Concat(diagnoses...) {
		texts = append(texts, phrase.widened())
	}
	slices.Sort(texts)
	texts = slices.Compact(texts)
	dense, err := m.Client.Embed(m.Context, texts)
	if err != nil {
		return nil, err
	}
	vectors := make([]Vector, len(diagnoses))
	for i, note := range diagnoses {
		sum := sparse{}
		for _, phrase := range note {
			at, _ := slices.BinarySearch(texts, phrase.widened())
			vector := make(Vector, len(dense[at]))
			for dimension, value := range dense[at] {
				vector[dimension] = Component{int32(dimension), value}
			}
			sum.add(vector, 1)
		}
		vectors[i] = sum.unit()
	}
	return vectors, nil
}
