package augment

import (
	"math/rand/v2"
	"strings"

	"casebook"
	"casebook/lang"
	"casebook/text"
	"casebook/vocab"
)

// pool names the entities that can stand for each other.
type pool struct{ language, kind string }

func poolOf(e entity) pool { return pool{lang.Code(e.doc.Lang), e.kind()} }

// donors holds the replacements for entities.
type donors struct {
	fromCorpus, fromVocabulary map[pool][]entity
}

// A label takes terms of a kind of concept if at least this many, and this share, of its distinct entities are such terms.
const (
	leastKnown      = 2
	leastKnownShare = 0.08
)

func newDonors(entities []entity, v *vocab.Vocabulary) donors {
	d := donors{map[pool][]entity{}, map[pool][]entity{}}
	type spelling struct {
		pool
		words string
	}
	// Each spelling counts once, so that rare entities are seen in more places than they were.
	seen := map[spelling]bool{}
	for _, e := range entities {
		if s := (spelling{poolOf(e), e.text()}); s.kind != "" && s.words != "" && !seen[s] {
			d.fromCorpus[s.pool], seen[s] = append(d.fromCorpus[s.pool], e), true
		}
	}
	if v == nil {
		return d
	}
	kinds := map[string]map[string]vocab.Kind{}
	for p, known := range d.fromCorpus {
		if kinds[p.language] == nil {
			kinds[p.language] = map[string]vocab.Kind{}
			for term := range v.Terms(p.language) {
				kinds[p.language][text.Fold(term.Text)] = term.Kind()
			}
		}
		// A term from the vocabulary is not known to be an Abbreviation as well, nor to be one at all.
		if !strings.Contains(p.kind, "\n") && isMedical(known[0].whole[0]) {
			d.fromVocabulary[p] = termsLike(known, p, v, kinds[p.language])
		}
	}
	return d
}

// termsLike returns the vocabulary's terms of the kinds that the known entities are.
func termsLike(known []entity, p pool, v *vocab.Vocabulary, kindOf map[string]vocab.Kind) []entity {
	counts := map[vocab.Kind]int{}
	for _, e := range known {
		if kind, found := kindOf[text.Fold(e.text())]; found {
			counts[kind]++
		}
	}
	var terms []entity
	for term := range v.Terms(p.language) {
		if n := counts[term.Kind()]; !term.Weak && n >= leastKnown && float64(n) >= leastKnownShare*float64(len(known)) {
			span := casebook.Span{Label: p.kind, End: len(term.Text), Concept: term.Concept().ID}
			terms = append(terms, entity{doc: &casebook.Document{Text: term.Text}, end: span.End, whole: []casebook.Span{span}})
		}
	}
	return terms
}

const vocabularyShare = 0.5

// pick returns a replacement for e, which is e itself if there is no other.
func (d donors) pick(e entity, random *rand.Rand) entity {
	for range 8 {
		choices := d.fromCorpus[poolOf(e)]
		if terms := d.fromVocabulary[poolOf(e)]; len(terms) > 0 && random.Float64() < vocabularyShare {
			choices = terms
		}
		if len(choices) == 0 {
			break
		}
		if donor := choices[random.IntN(len(choices))]; !strings.EqualFold(donor.text(), e.text()) {
			return donor
		}
	}
	return e
}
