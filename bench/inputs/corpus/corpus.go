// Package corpus makes large corpora for benchmarks out of small ones. The same sources give the same corpus.
package corpus

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"strings"

	"casebook"
	"casebook/format"
)

// Spliced yields n notes. Each is the start of one source and the end of another, with
// their annotations, so that notes are of full length and few are alike.
func Spliced(sources []*casebook.Document, n int) iter.Seq[*casebook.Document] {
	return func(yield func(*casebook.Document) bool) {
		random := rand.New(rand.NewPCG(1, 1))
		for i := range n {
			first, second := sources[random.IntN(len(sources))], sources[random.IntN(len(sources))]
			doc, share := &casebook.Document{ID: fmt.Sprintf("n%06d", i), Lang: first.Lang}, random.Float64()
			appendPart(doc, first, "a", 0, sentenceEnd(first.Text, share))
			appendPart(doc, second, "b", sentenceEnd(second.Text, share), len(second.Text))
			if !yield(doc) {
				return
			}
		}
	}
}

// Repeated yields n notes: the sources over and over, under new ids.
func Repeated(sources []*casebook.Document, n int) iter.Seq[*casebook.Document] {
	return func(yield func(*casebook.Document) bool) {
		for i := range n {
			doc := *sources[i%len(sources)]
			if doc.ID = fmt.Sprintf("n%06d", i); !yield(&doc) {
				return
			}
		}
	}
}

// Long joins sources, with their annotations, into one note of at least a size in bytes.
func Long(sources []*casebook.Document, size int) *casebook.Document {
	doc := &casebook.Document{ID: "long", Lang: sources[0].Lang}
	var whole strings.Builder
	for i := 0; whole.Len() < size; i++ {
		source := sources[i%len(sources)]
		appendMarks(doc, source, fmt.Sprint(i, "-"), 0, len(source.Text), whole.Len())
		whole.WriteString(source.Text + "\n")
	}
	doc.Text = whole.String()
	return doc
}

// Write writes notes in the format that the path suggests.
func Write(path string, docs iter.Seq[*casebook.Document], inputs ...string) error {
	w, err := format.CreateDocuments(path, format.WriteOptions{Inputs: inputs})
	if err != nil {
		return err
	}
	defer w.Abort()
	for doc := range docs {
		if err := w.Write(doc); err != nil {
			return err
		}
	}
	return w.Close()
}

// sentenceEnd returns the end of the sentence at a share of the text.
func sentenceEnd(text string, share float64) int {
	at := int(share * float64(len(text)))
	if stop := strings.Index(text[at:], ". "); stop >= 0 {
		return at + stop + len(". ")
	}
	return len(text)
}

func appendPart(doc, source *casebook.Document, prefix string, start, end int) {
	appendMarks(doc, source, prefix, start, end, len(doc.Text)-start)
	doc.Text += source.Text[start:end]
}

func appendMarks(doc, source *casebook.Document, prefix string, start, end, shift int) {
	kept := map[string]bool{}
	for _, s := range source.Spans {
		if s.Start >= start && s.End <= end {
			if kept[s.ID] = true; s.ID != "" {
				s.ID = prefix + s.ID
			}
			doc.Spans = append(doc.Spans, casebook.Span{ID: s.ID, Label: s.Label, Start: s.Start + shift, End: s.End + shift, Attrs: s.Attrs, Concept: s.Concept})
		}
	}
	for _, r := range source.Relations {
		if kept[r.From] && kept[r.To] {
			doc.Relations = append(doc.Relations, casebook.Relation{Label: r.Label, From: prefix + r.From, To: prefix + r.To})
		}
	}
}
