// Package vocabulary invents large medical vocabularies for benchmarks. They have
// the shape of the UMLS: about three terms a concept, most of them English and of
// several words, a word stock with a long tail, and a deep hierarchy with several parents.
package vocabulary

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"casebook/vocab"
)

// Languages are those of the invented terms.
var Languages = []string{"en", "es", "fr", "de", "it", "cs"}

var kinds = []vocab.Kind{vocab.Disease, vocab.Finding, vocab.Drug, vocab.Procedure, vocab.Test, vocab.Site, vocab.Organism, vocab.Device}

const (
	termsPerConcept = 3
	termsPerWord    = 5
)

// Vocabulary is an invented vocabulary. The same size, seed and built-in lexicon give the same one.
type Vocabulary struct {
	concepts int
	seed     uint64
	// stock holds each language's words, the commonest first: those of the built-in lexicon, then invented ones.
	stock map[string][]string
	// shared holds the lexicon's English names by kind. Some concepts take them, as a real vocabulary's would.
	shared map[vocab.Kind][]string
}

// Concept is one invented concept. Its first term is its English name.
type Concept struct {
	ID      string
	Kind    vocab.Kind
	Parents []string
	Terms   []Term
}

// Term is a name in one language.
type Term struct{ Lang, Text string }

// New invents a vocabulary of about the given number of terms.
func New(terms int, seed uint64) *Vocabulary {
	v := &Vocabulary{concepts: max(1, terms/termsPerConcept), seed: seed, stock: map[string][]string{}, shared: map[vocab.Kind][]string{}}
	random := rand.New(rand.NewPCG(seed, math.MaxUint64))
	for _, lang := range Languages {
		counts := map[string]int{}
		for term := range vocab.BuiltIn().Terms(lang) {
			if lang == "en" && term.Text == term.Concept().Name {
				v.shared[term.Kind()] = append(v.shared[term.Kind()], term.Text)
			}
			for word := range strings.FieldsSeq(term.Text) {
				counts[word]++
			}
		}
		words := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
		size := terms / termsPerWord
		if lang != "en" {
			size /= len(Languages)
		}
		for known := len(words); len(words) < known+size; {
			words = append(words, invent(random, words[:known]))
		}
		v.stock[lang] = words
	}
	return v
}

// invent joins the start of one real word to the end of another, so that the new one starts and inflects as they do.
func invent(random *rand.Rand, known []string) string {
	const vowels, consonants = "aeiouy", "bcdfglmnprstvxz"
	start, end := []rune(known[random.IntN(len(known))]), []rune(known[random.IntN(len(known))])
	link := []byte{vowels[random.IntN(len(vowels))], consonants[random.IntN(len(consonants))]}
	return strings.ToLower(string(start[:min(len(start), 3+random.IntN(3))]) + string(link) + string(end[max(0, len(end)-3-random.IntN(3)):]))
}

// Len returns the number of concepts.
func (v *Vocabulary) Len() int { return v.concepts }

func id(i int) string { return fmt.Sprintf("C%07d", i+1) }

// Concept returns the concept with a number from zero to Len()-1. Parents come before their children.
func (v *Vocabulary) Concept(i int) Concept {
	random := rand.New(rand.NewPCG(v.seed, uint64(i)))
	c, place := Concept{ID: id(i), Kind: kinds[i%len(kinds)]}, i/len(kinds)
	for _, above := range parents(random, place) {
		c.Parents = append(c.Parents, id(above*len(kinds)+i%len(kinds)))
	}
	name := v.phrase(random, "en")
	const oneShared = 16
	if shared := v.shared[c.Kind]; place%oneShared == oneShared-1 && place/oneShared < len(shared) {
		name = shared[place/oneShared]
	}
	c.Terms = append(c.Terms, Term{"en", name})
	for random.IntN(termsPerConcept) > 0 {
		if random.IntN(2) == 0 {
			c.Terms = append(c.Terms, Term{"en", v.synonym(random, name)})
		} else {
			lang := Languages[1+random.IntN(len(Languages)-1)]
			c.Terms = append(c.Terms, Term{lang, v.phrase(random, lang)})
		}
	}
	return c
}

// parents picks places in a kind's branch: mostly close relatives, and now and then a distant one.
func parents(random *rand.Rand, place int) (above []int) {
	if place == 0 {
		return nil
	}
	first := max(0, place*2/5-random.IntN(4))
	above = append(above, first)
	for random.IntN(3) == 0 {
		other := max(0, first-random.IntN(30))
		if random.IntN(5) == 0 {
			other = random.IntN(first + 1)
		}
		if !slices.Contains(above, other) {
			above = append(above, other)
		}
	}
	return above
}

// word draws by Zipf's law.
func (v *Vocabulary) word(random *rand.Rand, lang string) string {
	stock := v.stock[lang]
	return stock[int(math.Pow(float64(len(stock)), random.Float64()))-1]
}

func (v *Vocabulary) phrase(random *rand.Rand, lang string) string {
	stock := v.stock[lang]
	words := make([]string, 1+random.IntN(3)+random.IntN(4))
	for i := range words {
		words[i] = v.word(random, lang)
	}
	// One rare word makes the term a concept's own. Without it, a phrase is one that notes may hold.
	if len(words) < 3 || random.IntN(4) > 0 {
		words[random.IntN(len(words))] = stock[len(stock)-1-random.IntN(len(stock)/2)]
	}
	return strings.Join(words, " ")
}

func (v *Vocabulary) synonym(random *rand.Rand, name string) string {
	words := strings.Fields(name)
	switch choice := random.IntN(20); {
	case choice == 0 && len(words) > 2:
		var initials []rune
		for _, word := range words {
			initials = append(initials, []rune(word)[0])
		}
		return strings.ToUpper(string(initials))
	case choice < 6 && len(words) > 1:
		return strings.Join(words[1:], " ") + ", " + words[0]
	case choice < 12:
		return name + " " + v.word(random, "en")
	}
	return v.phrase(random, "en")
}
