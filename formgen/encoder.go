package formgen

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"casebook/encoder"
	"casebook/encoder/kernel"
	"casebook/vocab"
)

// Encoder adds a sentence encoder's sense of likeness to what the vocabulary knows.
type Encoder struct{ *encoder.Embedder }

// encoderShare is the encoder's part in the similarity of two diagnoses. A general model knows less medicine than the vocabulary.
const encoderShare = 0.2

// Embed implements [Embedder].
func (e *Encoder) Embed(diagnoses [][]Phrase) ([]Vector, error) {
	vectors, err := ConceptEmbedder{}.Embed(diagnoses)
	if err != nil {
		return nil, err
	}
	var texts []string
	for _, phrase := range slices.Concat(diagnoses...) {
		texts = append(texts, phrase.widened())
	}
	dense, err := e.Embedder.Embed(texts)
	if err != nil || len(dense) == 0 {
		return vectors, err
	}
	// All diagnoses share a direction, that of medicine, which would make every pair alike.
	common := make([]float32, len(dense[0]))
	for _, v := range dense {
		kernel.Combine(common, common, v, 1, 1/float32(len(dense)+1), 0)
	}
	for i, note := range diagnoses {
		meaning, sum := make(Vector, len(common)), sparse{}
		for _, v := range dense[:len(note)] {
			for d := range v {
				meaning[d] = Component{int32(-1 - d), meaning[d].Value + v[d] - common[d]}
			}
		}
		slices.Reverse(meaning)
		sum.add(vectors[i], math.Sqrt(1-encoderShare))
		sum.add(meaning, math.Sqrt(encoderShare))
		vectors[i], dense = sum.unit(), dense[len(note):]
	}
	return vectors, nil
}

// relate finds, for the diagnoses and conditions in which the vocabulary knows no word, the concept
// whose English name means nearly the same. That serves only to compare notes, and across languages.
func (e *Encoder) relate(notes []*Note, known *terms, english map[*term]*term) (map[*term]*term, error) {
	const alike = 0.85
	if e == nil {
		return english, nil
	}
	var unknown []*term
	var texts, names []string
	related := map[*term]*term{}
	for _, note := range notes {
		for _, f := range note.facts {
			if t := f.term; (f.kind == diagnosisFact || f.kind == conditionFact && f.affirmed()) && t.head == nil && !isAbbreviation(t.text) && related[t] == nil {
				unknown, texts, related[t] = append(unknown, t), append(texts, t.text), t
			}
		}
	}
	concepts := slices.DeleteFunc(slices.Clone(known.vocabulary().Concepts()), func(c *vocab.Concept) bool { return !c.Kind.IsCondition() || isRoot(c) })
	for _, c := range concepts {
		names = append(names, c.Name)
	}
	nearest, err := e.Nearest(texts, names)
	if err != nil {
		return nil, fmt.Errorf("relate the terms: %w", err)
	}
	for i, match := range nearest {
		if match.Likeness >= alike {
			related[unknown[i]] = known.named(concepts[match.Index], "en")
		}
	}
	maps.Copy(related, english)
	return related, nil
}
