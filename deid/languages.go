package deid

import (
	"maps"
	"slices"
	"strings"

	"casebook"
	"casebook/internal/parallel"
	"casebook/lang"
)

// languages gives a short note the language of its corpus. The pack's own way
// goes by the notes so far; this goes by all, so that their order cannot matter.
type languages struct {
	packs *lang.Set
	notes map[string]int
	// sample holds the undecided notes that come first in alphabetical order.
	sample []string
	usual  string
}

const (
	sampleNotes = 200
	sampleBytes = 2000
)

func newLanguages(packs *lang.Set) *languages {
	return &languages{packs: packs, notes: map[string]int{}}
}

func (l *languages) add(rec *record) {
	if rec.Lang != "" {
		l.notes[lang.Code(rec.Lang)]++
		return
	}
	head := rec.text[:min(len(rec.text), sampleBytes)]
	if at, seen := slices.BinarySearch(l.sample, head); !seen && at < sampleNotes {
		l.sample = slices.Insert(l.sample, at, strings.Clone(head))
		l.sample = l.sample[:min(len(l.sample), sampleNotes)]
	}
}

// settle finds the corpus's language, and reports whether any note is waiting for it.
func (l *languages) settle() bool {
	total := 0
	for count := range maps.Values(l.notes) {
		total += count
	}
	for code, count := range l.notes {
		if 4*count >= 3*total {
			l.usual = code
		}
	}
	if total == 0 {
		l.usual = l.packs.Detect(strings.Join(l.sample, "\n"))
	}
	return len(l.sample) > 0
}

// of returns the language of a text that follows a note in the corpus's language, or "".
func (l *languages) of(text string) string {
	doc := &casebook.Document{Text: text}
	docs := []*casebook.Document{doc}
	if l.usual != "" {
		docs = []*casebook.Document{{Lang: l.usual}, doc}
	}
	_, _ = parallel.Collect(l.packs.Assign(parallel.Values(docs), "")) // only the input could fail
	return doc.Lang
}
