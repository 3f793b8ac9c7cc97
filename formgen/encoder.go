package formgen

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"casebook/encoder"
	"casebook/vocab"
)

// Encoder lets a sentence encoder speak where the vocabulary is silent. A general
// model knows less medicine than the vocabulary, so it has no say in what that knows.
type Encoder struct {
	// Embedder is an [encoder.Embedder].
	Embedder interface {
		Embed(texts []string) ([][]float32, error)
		Nearest(texts, names []string, most int) ([][]encoder.Match, error)
	}
}

// An encoder takes a word that it does not know for one that is spelt alike, "litiasis" for "filariasis". The
// names that it finds nearly as close then have nothing in common, so a term is given only what they all share.
const (
	leastLikeness = 0.85
	nearlyAsClose = 0.1
	mostRivals    = 9
)

// regroup groups the notes again with the terms that the encoder can relate. A small change of
// similarity can move whole groups either way, so the new ones stay only if their forms are no worse.
func (e *Encoder) regroup(d *Dataset, known *terms, options Options) error {
	if e == nil {
		return nil
	}
	plain, english := d.grouping, d.names.english
	related, err := e.relate(d.Notes, known, english)
	if err != nil {
		return fmt.Errorf("relate the terms: %w", err)
	}
	if len(related) == 0 {
		d.remark("The encoder could relate no unknown term to the vocabulary, so the groups are those without it.")
		return nil
	}
	placed, filled := d.worth(options)
	d.names.english = map[*term]*term{}
	maps.Copy(d.names.english, english)
	maps.Copy(d.names.english, related)
	if err := d.groupNotes(options); err != nil {
		return err
	}
	outcome := "and the groups use that"
	if nowPlaced, nowFilled := d.worth(options); nowPlaced < placed || nowFilled < filled {
		d.grouping, d.names.english = plain, english
		outcome = "but the groups are those without it, which place more notes or fill more cells"
	}
	d.remark("The encoder related %d of the unknown terms to the vocabulary, %s.", len(related), outcome)
	return nil
}

// worth returns how many notes the present groups would give a form, and what share of the cells those would fill.
func (d *Dataset) worth(options Options) (placed int, filled float64) {
	d.drawSplit(options.Split, options.Seed)
	var total Cells
	for _, members := range d.grouping.groups.Members() {
		g := &Group{names: d.names}
		for _, i := range members {
			g.Notes = append(g.Notes, d.Notes[i])
		}
		if g.chooseItems(cmp.Or(options.MaxItems, DefaultMaxItems)); len(g.Fills) > 0 {
			placed += len(members)
		}
		for _, notes := range g.Fills {
			total = Cells{total.Cells + len(members), total.Filled + notes}
		}
	}
	return placed, total.Share()
}

// relate places the diagnoses and conditions in which the vocabulary knows no word, even in translation,
// under its concepts. That works in any language, and serves only to compare notes.
func (e *Encoder) relate(notes []*Note, known *terms, english map[*term]*term) (map[*term]*term, error) {
	var unknown []*term
	var texts, names []string
	asked := map[*term]bool{}
	for _, note := range notes {
		for _, f := range note.facts {
			t := cmp.Or(english[f.term], f.term)
			if (f.kind == diagnosisFact || f.kind == conditionFact && f.affirmed()) && t.head == nil && !isAbbreviation(t.text) && !asked[f.term] {
				unknown, texts, asked[f.term] = append(unknown, f.term), append(texts, t.text), true
			}
		}
	}
	concepts := slices.DeleteFunc(slices.Clone(known.vocabulary().Concepts()), func(c *vocab.Concept) bool { return !c.Kind.IsCondition() || isRoot(c) })
	for _, c := range concepts {
		names = append(names, c.Name)
	}
	nearest, err := e.Embedder.Nearest(texts, names, mostRivals)
	if err != nil {
		return nil, err
	}
	related := map[*term]*term{}
	for i, matches := range nearest {
		if shared := commonGround(matches, concepts); len(shared) > 0 {
			placed := *cmp.Or(english[unknown[i]], unknown[i])
			placed.head, placed.parts = shared[0], slices.Concat(placed.parts, shared)
			related[unknown[i]] = &placed
		}
	}
	return related, nil
}

// commonGround returns the narrowest kinds and sites that the concepts nearest to a term all have.
func commonGround(matches []encoder.Match, concepts []*vocab.Concept) (narrowest []*vocab.Concept) {
	if len(matches) == 0 || matches[0].Likeness < leastLikeness {
		return nil
	}
	shared := lineage(concepts[matches[0].Index])
	for _, rival := range matches[1:] {
		if rival.Likeness >= matches[0].Likeness-nearlyAsClose {
			its := lineage(concepts[rival.Index])
			shared = slices.DeleteFunc(shared, func(c *vocab.Concept) bool { return !slices.Contains(its, c) })
		}
	}
	for _, c := range shared {
		implies := func(other *vocab.Concept) bool { return other != c && slices.Contains(lineage(other), c) }
		if !slices.ContainsFunc(shared, implies) && !slices.Contains(narrowest, c) {
			narrowest = append(narrowest, c)
		}
	}
	return narrowest
}
