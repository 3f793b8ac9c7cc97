package formgen

import (
	"fmt"
	"slices"

	"casebook"
	"casebook/encoder/kernel"
	"casebook/extract"
	"casebook/vocab"
)

// ProposeMerges proposes to merge an item that the vocabulary does not know into one
// whose label means nearly the same, leaving out those that known revisions deal with.
func (e *Encoder) ProposeMerges(forms []Filling, known []Revision, analyzer *extract.Analyzer) (revisions []Revision, err error) {
	const alike = 0.9
	terms, settled, merged := newTerms(analyzer), map[string]bool{}, map[string]bool{}
	for _, r := range known {
		settled[r.Item], merged[r.Item] = true, r.Action != Rename && r.Status != Rejected
	}
	for _, f := range forms {
		items := newProposer(terms, f.Form, nil, nil).items
		labels := make([]string, len(items))
		for i, item := range items {
			labels[i] = item.Label
		}
		vectors, err := e.Embedder.Embed(labels)
		if err != nil {
			return revisions, err
		}
		for i, item := range items {
			var into *casebook.Item
			best := float32(alike)
			for j, other := range items {
				if cosine := kernel.Dot(vectors[i], vectors[j]); i != j && cosine > best && !merged[other.ID] && item.mayBe(&other) {
					into, best = other.Item, cosine
				}
			}
			if into != nil && !settled[item.ID] {
				// The target stays as it is, which rules out chains.
				settled[item.ID], merged[item.ID], settled[into.ID] = true, true, true
				revisions = append(revisions, Revision{
					Status: Proposed, Action: Merge, Item: item.ID, Label: item.Label, To: into.Label,
					Reason: fmt.Sprintf("the encoder finds the labels alike (cosine %.2f)", best),
				})
			}
		}
	}
	return revisions, nil
}

// mayBe reports whether nothing that is known tells two items apart. Encoders hardly see numbers, short forms or sides.
func (p *proposal) mayBe(other *proposal) bool {
	lacks := func(c *vocab.Concept) bool { return !slices.Contains(other.term.parts, c) }
	return p.kind == other.kind && p.concept == nil && !p.term.modified && !isAbbreviation(p.Label) && !isAbbreviation(other.Label) &&
		digitsOf(p.Label) == digitsOf(other.Label) && !slices.ContainsFunc(p.term.parts, lacks)
}
