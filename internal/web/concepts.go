package web

import (
	"iter"
	"slices"
	"strings"
	"sync"

	"casebook/internal/flat"
	"casebook/lang"
	"casebook/text"
	"casebook/vocab"
)

// Concept is a result of concept search.
type Concept struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Kind string `json:"kind"`
	Term string `json:"term" doc:"The wording that matched"`
}

// foldedTerms are a language's terms, folded, the shortest first. A search is then one quick pass over one text.
type foldedTerms struct {
	text     []byte   // a line for each term
	ends     []uint32 // of the lines
	concepts []int32
}

func foldTerms(vocabulary *vocab.Vocabulary, language string) *foldedTerms {
	t := &foldedTerms{}
	vocabulary.Derive("search index of "+language+" terms", nil, []flat.Column{flat.Of(&t.text), flat.Of(&t.ends), flat.Of(&t.concepts)}, func() {
		var folded flat.Strings
		var concepts []int32
		var order []uint64 // the length, then the number
		for term := range vocabulary.Terms(language) {
			number := folded.Add(text.Fold(term.Text))
			concepts, order = append(concepts, term.Index), append(order, uint64(len(folded.At(number)))<<32|uint64(number))
		}
		slices.Sort(order)
		for _, key := range order {
			t.text = append(flat.Append(t.text, []byte(folded.At(int32(uint32(key))))...), '\n')
			t.ends, t.concepts = append(t.ends, uint32(len(t.text))), append(t.concepts, concepts[uint32(key)])
		}
	})
	return t
}

// with yields each term that has all the words, and its concept's index.
func (t *foldedTerms) with(words []string) iter.Seq2[string, int32] {
	return func(yield func(string, int32) bool) {
		all, longest := flat.View(t.text), slices.MaxFunc(words, func(a, b string) int { return len(a) - len(b) })
		for from := 0; ; {
			at := strings.Index(all[from:], longest)
			if at < 0 {
				return
			}
			line, _ := slices.BinarySearch(t.ends, uint32(from+at+1))
			if from = 0; line > 0 {
				from = int(t.ends[line-1])
			}
			term := all[from : t.ends[line]-1]
			if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(term, word) }) && !yield(term, t.concepts[line]) {
				return
			}
			from = int(t.ends[line])
		}
	}
}

// conceptIndex keeps a vocabulary's folded terms by language.
type conceptIndex struct {
	mutex sync.Mutex
	of    *vocab.Vocabulary
	terms map[string]*foldedTerms
}

func (c *conceptIndex) termsOf(vocabulary *vocab.Vocabulary, language string) *foldedTerms {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.of != vocabulary {
		c.of, c.terms = vocabulary, map[string]*foldedTerms{}
	}
	for range vocabulary.Terms(language) { // a language without terms takes no room
		if c.terms[language] == nil {
			c.terms[language] = foldTerms(vocabulary, language)
		}
		return c.terms[language]
	}
	return &foldedTerms{}
}

// search finds the concepts that have the query as their id, or a term with all its words, in the language or in English.
func (c *conceptIndex) search(vocabulary *vocab.Vocabulary, query, language string) []Concept {
	const most = 12
	found, words := []Concept{}, strings.Fields(text.Fold(query))
	add := func(concept *vocab.Concept, term string) {
		if !slices.ContainsFunc(found, func(c Concept) bool { return c.ID == concept.Code() }) {
			found = append(found, Concept{concept.Code(), concept.Name, concept.Kind.String(), term})
		}
	}
	if concept := vocabulary.Concept(strings.TrimSpace(query)); concept != nil {
		add(concept, concept.Name)
	}
	if len(words) == 0 {
		return found
	}
	for _, code := range []string{lang.Code(language), vocab.AnyLanguage, "en"} {
		for folded, index := range c.termsOf(vocabulary, code).with(words) {
			for term := range vocabulary.At(index).Terms(code) {
				if text.Fold(term.Text) == folded {
					add(term.Concept(), term.Text)
				}
			}
			if len(found) == most {
				return found
			}
		}
	}
	return found
}
