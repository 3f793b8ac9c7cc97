package web

import (
	"cmp"
	"slices"
	"strings"
	"sync"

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

type foldedTerm struct {
	folded string
	vocab.Term
}

// conceptIndex keeps a vocabulary's terms folded, by language, the shortest first.
type conceptIndex struct {
	mutex sync.Mutex
	of    *vocab.Vocabulary
	terms map[string][]foldedTerm
}

func (c *conceptIndex) termsOf(vocabulary *vocab.Vocabulary, language string) []foldedTerm {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.of != vocabulary {
		c.of, c.terms = vocabulary, map[string][]foldedTerm{}
	}
	terms := c.terms[language]
	if terms == nil {
		for term := range vocabulary.Terms(language) {
			terms = append(terms, foldedTerm{text.Fold(term.Text), term})
		}
		slices.SortStableFunc(terms, func(a, b foldedTerm) int { return cmp.Compare(len(a.folded), len(b.folded)) })
		if terms != nil {
			c.terms[language] = terms
		}
	}
	return terms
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
	for _, code := range []string{lang.Code(language), vocab.AnyLanguage, "en"} {
		for _, term := range c.termsOf(vocabulary, code) {
			if len(found) == most || len(words) == 0 {
				return found
			}
			if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(term.folded, word) }) {
				add(term.Concept, term.Text)
			}
		}
	}
	return found
}
