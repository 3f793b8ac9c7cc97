// Command cohort writes a large annotated corpus for timing form build. Each
// note is the start of one given note and the end of another, so that notes
// are of full length and few are alike.
//
//	go run ./bench/cohort -notes 100000 -o cohort.jsonl ../shared/data/e3c/it/layer1
package main

import (
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"strings"

	"casebook"
	"casebook/format"
	"casebook/internal/parallel"
)

func main() {
	notes, out := flag.Int("notes", 100_000, "number of notes"), flag.String("o", "", "file to write")
	flag.Parse()
	if err := write(flag.Args(), *out, *notes); err != nil {
		log.Fatal(err)
	}
}

func write(paths []string, out string, notes int) error {
	sources, err := parallel.Collect(format.ReadDocuments(paths, format.ReadOptions{}))
	if err != nil {
		return err
	}
	w, err := format.CreateDocuments(out, format.WriteOptions{Inputs: paths})
	if err != nil {
		return err
	}
	defer w.Abort()
	random := rand.New(rand.NewPCG(1, 1))
	for i := range notes {
		first, second := sources[random.IntN(len(sources))], sources[random.IntN(len(sources))]
		doc, share := &casebook.Document{ID: fmt.Sprintf("n%06d", i), Lang: first.Lang}, random.Float64()
		appendPart(doc, first, "a", 0, sentenceEnd(first.Text, share))
		appendPart(doc, second, "b", sentenceEnd(second.Text, share), len(second.Text))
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
	shift, kept := len(doc.Text)-start, map[string]bool{}
	doc.Text += source.Text[start:end]
	for _, s := range source.Spans {
		if s.Start >= start && s.End <= end {
			kept[s.ID] = true
			doc.Spans = append(doc.Spans, casebook.Span{ID: prefix + s.ID, Label: s.Label, Start: s.Start + shift, End: s.End + shift, Attrs: s.Attrs, Concept: s.Concept})
		}
	}
	for _, r := range source.Relations {
		if kept[r.From] && kept[r.To] {
			doc.Relations = append(doc.Relations, casebook.Relation{Label: r.Label, From: prefix + r.From, To: prefix + r.To})
		}
	}
}
