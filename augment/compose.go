package augment

import (
	"context"
	_ "embed"
	"fmt"
	"hash/maphash"
	"slices"
	"strconv"
	"strings"

	"github.com/clipperhouse/uax29/v2/sentences"

	"casebook"
	"casebook/internal/parallel"
	"casebook/llm"
	"casebook/ner"
	"casebook/text"
)

//go:embed prompts.txt
var prompts llm.Prompts

// ByModel is the `by` of a span that a language model marked.
const ByModel = "llm"

// Composed is what a language model wrote.
type Composed struct {
	Docs []*casebook.Document
	// Malformed counts the sentences dropped for their markup, and Copies those that repeat a real or an earlier one.
	Malformed, Copies int
	// Failures has a [*casebook.NoteError] for each note that the model failed on.
	Failures []error
}

// lesson is a few sentences of one note, shown to the model in one call.
type lesson struct {
	doc      *casebook.Document
	examples []*casebook.Document
	seed     uint64
}

// Compose has a language model write new annotated sentences after the example
// of each note's own. Each names that note as its source, as with [Synthesize].
func Compose(ctx context.Context, client *llm.Client, docs []*casebook.Document, options SynthOptions) (*Composed, error) {
	if err := ner.CheckMerged(docs); err != nil {
		return nil, err
	}
	docs = slices.DeleteFunc(slices.Clone(docs), ner.IsAuxiliary)
	lessons, labels := planLessons(docs, options)
	if len(lessons) == 0 {
		return nil, ner.ErrNoSpans
	}
	known, marks, made := newOriginals(docs), newMarkup(labels), &Composed{}
	numbers, failed := map[string]int{}, map[string]bool{}
	for written, err := range parallel.MapN(client.Concurrency(ctx), parallel.Values(lessons), func(l lesson) ([]string, error) { return l.teach(ctx, client, marks) }) {
		l := lessons[0]
		if lessons = lessons[1:]; err != nil && !failed[l.doc.ID] {
			made.Failures, failed[l.doc.ID] = append(made.Failures, &casebook.NoteError{ID: l.doc.ID, Err: err}), true
		}
		for _, line := range written {
			sentence, ok := marks.parse(line)
			switch {
			case !ok || l.isMissedIn(sentence):
				made.Malformed++
			case known.has(sentence.Text) || strings.Contains(plainWords(l.doc.Text), plainWords(sentence.Text)):
				made.Copies++
			default:
				numbers[l.doc.ID]++
				known.sentences[maphash.String(known.seed, plainWords(sentence.Text))] = true
				sentence.ID, sentence.Lang, sentence.Meta = fmt.Sprintf("%s~llm%d", l.doc.ID, numbers[l.doc.ID]), l.doc.Lang, l.doc.Meta
				made.Docs = append(made.Docs, ner.WithMeta(sentence, ner.MetaSynthetic, l.doc.ID))
			}
		}
	}
	return made, nil
}

func planLessons(docs []*casebook.Document, options SynthOptions) (lessons []lesson, labels []string) {
	const examplesPerLesson, longestExample = 5, 600
	wanted := func(s casebook.Span) bool {
		return len(options.Labels) == 0 || slices.Contains(options.Labels, s.Label)
	}
	for _, doc := range docs {
		var examples []*casebook.Document
		for _, s := range annotatedSentences(doc, entitiesOf(doc)) {
			example := &casebook.Document{Text: doc.Text[s.start:s.end]}
			for _, e := range s.entities {
				for _, span := range slices.Concat(e.whole, e.inner) {
					if ner.Probability(span) >= 0.5 {
						example.Spans = append(example.Spans, ner.Shift(span, -s.start))
					}
				}
			}
			if _, nested := render(example); nested && len(example.Text) <= longestExample && slices.ContainsFunc(example.Spans, wanted) {
				examples = append(examples, example)
				labels = withLabels(labels, example)
			}
		}
		for some := range slices.Chunk(examples, examplesPerLesson) {
			for round := range max(options.Copies, 1) {
				lessons = append(lessons, lesson{doc, some, options.Seed*1000 + uint64(round)})
			}
		}
	}
	return lessons, labels
}

func withLabels(labels []string, doc *casebook.Document) []string {
	for _, span := range doc.Spans {
		if !slices.Contains(labels, span.Label) {
			labels = append(labels, span.Label)
		}
	}
	return labels
}

func (l lesson) teach(ctx context.Context, client *llm.Client, marks markup) (written []string, err error) {
	const temperature, spareTokens = 0.9, 128
	err = llm.InHalves(l.examples, func(examples []*casebook.Document) error {
		var lines, labels []string
		for _, example := range examples {
			line, _ := render(example)
			lines, labels = append(lines, strings.Join(strings.Fields(line), " ")), withLabels(labels, example)
		}
		shown := strings.Join(lines, "\n")
		return llm.AskJSON(ctx, client, llm.Request{
			Messages: []llm.Message{
				llm.System(prompts.Text("system")),
				llm.User(prompts.Text("examples", "labels", strings.Join(labels, ", "), "sentences", shown, "count", strconv.Itoa(len(examples)))),
			},
			Schema:    llm.Object(llm.Field{Name: "sentences", Schema: llm.List(llm.String(), len(examples))}),
			MaxTokens: 2*llm.Tokens(shown) + spareTokens, Temperature: temperature, Seed: l.seed,
		}, func(reply struct{ Sentences []string }) error {
			written = append(written, reply.Sentences...)
			if !slices.ContainsFunc(reply.Sentences, func(line string) bool { _, ok := marks.parse(line); return ok }) {
				return llm.ErrFlawed
			}
			return nil
		})
	})
	return written, err
}

// isMissedIn reports whether a sentence leaves unmarked what the examples mark, which would teach a tagger to miss it.
func (l lesson) isMissedIn(sentence *casebook.Document) bool {
	const shortest = 4 // bytes; shorter entities are often also ordinary words
	unmarked := []byte(sentence.Text)
	for _, span := range sentence.Spans {
		copy(unmarked[span.Start:span.End], strings.Repeat("0", span.End-span.Start))
	}
	rest := plainWords(string(unmarked))
	return slices.ContainsFunc(l.examples, func(example *casebook.Document) bool {
		return slices.ContainsFunc(example.Spans, func(span casebook.Span) bool {
			words := plainWords(textOf(example, span))
			return len(strings.TrimSpace(words)) >= shortest && strings.Contains(rest, words)
		})
	})
}

// plainWords returns a text's words and numbers, folded, with a space on either side of each.
func plainWords(s string) string {
	var words strings.Builder
	for _, token := range text.Tokenize(nil, s) {
		if token.Kind != text.Symbol {
			words.WriteString(" " + text.Fold(token.In(s)))
		}
	}
	return words.String() + " "
}

// originals knows the real sentences, and every long run of real words.
type originals struct {
	seed            maphash.Seed
	sentences, runs map[uint64]bool
}

// copiedRun is the number of words in a row that make a sentence a copy, even if the rest is changed.
const copiedRun = 10

func newOriginals(docs []*casebook.Document) originals {
	o := originals{maphash.MakeSeed(), map[uint64]bool{}, map[uint64]bool{}}
	for _, doc := range docs {
		for segments := sentences.FromString(doc.Text); segments.Next(); {
			o.sentences[maphash.String(o.seed, plainWords(segments.Value()))] = true
		}
		for _, run := range o.runsOf(doc.Text) {
			o.runs[run] = true
		}
	}
	return o
}

func (o originals) runsOf(s string) (runs []uint64) {
	for words := strings.Fields(plainWords(s)); len(words) >= copiedRun; words = words[1:] {
		runs = append(runs, maphash.Comparable(o.seed, [copiedRun]string(words)))
	}
	return runs
}

func (o originals) has(s string) bool {
	for segments := sentences.FromString(s); segments.Next(); {
		if o.sentences[maphash.String(o.seed, plainWords(segments.Value()))] {
			return true
		}
	}
	return o.sentences[maphash.String(o.seed, plainWords(s))] || slices.ContainsFunc(o.runsOf(s), func(run uint64) bool { return o.runs[run] })
}
