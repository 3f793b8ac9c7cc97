package ner

import (
	"slices"

	"casebook"
	"casebook/extract"
	"casebook/ner/linear"
	"casebook/ner/transformer"
)

// hinter tells an encoder what the linear tagger's vocabularies know of each word. Model files hold the names.
func hinter(partner *linear.Tagger) transformer.Hinter {
	return func(doc *casebook.Document) ([]transformer.Hint, error) {
		a, err := partner.Analyze(doc)
		if err != nil {
			return nil, err
		}
		hints := make([]transformer.Hint, len(a.Tokens))
		// Later ones replace earlier ones.
		name := func(r extract.Range, what string) {
			for i := r.From; i < r.To; i++ {
				hints[i] = transformer.Hint{Start: int(a.Tokens[i].Start), End: int(a.Tokens[i].End), Name: what}
			}
		}
		for _, m := range a.Measurements {
			name(m.Name, "measured")
			name(m.Value, "value")
		}
		for _, m := range a.Modifiers {
			name(m.Range, "modifier")
		}
		for _, use := range a.ShortForms {
			name(use.Short, "short")
		}
		for _, m := range slices.Backward(a.Mentions) { // the first meaning of an ambiguous term stays
			kind := m.Concept.Kind.String()
			if name(m.Range, kind); m.Concept.Kind.IsCondition() && m.To-m.From > 1 {
				name(m.Range, kind+"/inside")
				hints[m.From].Name, hints[m.To-1].Name = kind+"/first", kind+"/last"
			}
		}
		return slices.DeleteFunc(hints, func(h transformer.Hint) bool { return h.Name == "" }), nil
	}
}
