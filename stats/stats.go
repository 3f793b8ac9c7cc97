// Package stats counts what a corpus holds. It needs no language pack.
package stats

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/clipperhouse/uax29/v2/sentences"

	"casebook"
	"casebook/internal/parallel"
	"casebook/text"
)

// Counts describes some notes. Rejected spans and relations count for nothing.
type Counts struct {
	Notes int `json:"notes"`
	// Sentences are split by Unicode's rules, and Words at white space.
	Sentences int `json:"sentences"`
	Words     int `json:"words"`
	// Tokens are words, numbers and single marks; AnnotatedTokens are those under at least one span.
	Tokens          int `json:"tokens"`
	AnnotatedTokens int `json:"annotated_tokens"`
	Entities        int `json:"entities"`
	// Tags counts a token once for each span that it is under.
	Tags int `json:"tags"`
	// Labels counts the entities of each label, and Relations the relations.
	Labels    map[string]int `json:"labels"`
	Relations map[string]int `json:"relations"`
}

// Report is a corpus's counts, in all and for each language that its notes state.
type Report struct {
	Counts
	Languages map[string]*Counts `json:"languages"`
}

// Unstated is the language of the notes that state none.
const Unstated = "und"

// Count reads a corpus, and stops at its first error.
func Count(docs iter.Seq2[*casebook.Document, error]) (*Report, error) {
	type note struct {
		lang   string
		counts Counts
	}
	r := &Report{Counts: newCounts(), Languages: map[string]*Counts{}}
	for n, err := range parallel.Map(docs, func(doc *casebook.Document) (note, error) { return note{cmp.Or(doc.Lang, Unstated), Of(doc)}, nil }) {
		if err != nil {
			return nil, err
		}
		if r.Languages[n.lang] == nil {
			r.Languages[n.lang] = new(newCounts())
		}
		r.add(n.counts)
		r.Languages[n.lang].add(n.counts)
	}
	return r, nil
}

func newCounts() Counts { return Counts{Labels: map[string]int{}, Relations: map[string]int{}} }

// Of counts one note.
func Of(doc *casebook.Document) Counts {
	c := newCounts()
	tokens := text.Tokenize(nil, doc.Text)
	c.Notes, c.Words, c.Tokens = 1, text.CountWords(doc.Text), len(tokens)
	for split := sentences.FromString(doc.Text); split.Next(); {
		if strings.ContainsFunc(split.Value(), func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
			c.Sentences++
		}
	}
	annotated := make([]bool, len(tokens))
	for _, span := range doc.Entities() {
		c.Entities++
		c.Labels[span.Label]++
		parts := span.Fragments
		if len(parts) == 0 {
			parts = [][2]int{{span.Start, span.End}}
		}
		for _, part := range parts {
			i, _ := slices.BinarySearchFunc(tokens, part[0], func(t text.Token, start int) int { return cmp.Compare(int(t.End)-1, start) })
			for ; part[0] < part[1] && i < len(tokens) && int(tokens[i].Start) < part[1]; i++ {
				if c.Tags++; !annotated[i] {
					annotated[i], c.AnnotatedTokens = true, c.AnnotatedTokens+1
				}
			}
		}
	}
	for _, relation := range doc.Relations {
		if relation.Status != casebook.Rejected {
			c.Relations[relation.Label]++
		}
	}
	return c
}

func (c *Counts) add(o Counts) {
	c.Notes, c.Sentences, c.Words, c.Tokens = c.Notes+o.Notes, c.Sentences+o.Sentences, c.Words+o.Words, c.Tokens+o.Tokens
	c.AnnotatedTokens, c.Entities, c.Tags = c.AnnotatedTokens+o.AnnotatedTokens, c.Entities+o.Entities, c.Tags+o.Tags
	for label, n := range o.Labels {
		c.Labels[label] += n
	}
	for label, n := range o.Relations {
		c.Relations[label] += n
	}
}

// AnnotatedShare returns the part of the tokens that is under a span.
func (c *Counts) AnnotatedShare() float64 {
	return float64(c.AnnotatedTokens) / float64(max(1, c.Tokens))
}

// Commonest returns the keys of Labels or Relations, the most frequent first.
func Commonest(counts map[string]int) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
}
