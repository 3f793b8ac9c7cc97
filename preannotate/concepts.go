package preannotate

import (
	"slices"
	"strings"

	"casebook/extract"
	"casebook/text"
	"casebook/vocab"
)

var kindsOfConcepts = map[vocab.Kind]kind{
	vocab.Site: kindSite, vocab.Disease: kindDisease, vocab.Finding: kindFinding, vocab.Procedure: kindProcedure,
	vocab.Device: kindDevice, vocab.Organism: kindOrganism, vocab.Test: kindTest, vocab.Drug: kindDrug,
}

// kindOf follows cTAKES, where a test that is performed rather than measured is a procedure.
func (l *language) kindOf(c *vocab.Concept) kind {
	if c.Kind == vocab.Test && c.Scale == nil {
		for _, performed := range l.procedures {
			if c.IsA(performed) {
				return kindProcedure
			}
		}
	}
	return kindsOfConcepts[c.Kind]
}

// meanings returns the mentions, from the n-th on, that are meanings of the same words.
func (f *finder) meanings(n int) []extract.Mention {
	end := n + 1
	for end < len(f.Mentions) && f.Mentions[end].Range == f.Mentions[n].Range {
		end++
	}
	return f.Mentions[n:end]
}

// findConcepts takes each term's first meaning of a known kind. findDrugs has had its turn at those that may be drugs.
func (f *finder) findConcepts() {
	for n := range f.Mentions {
		m := &f.Mentions[n]
		if m.Concept.Kind == vocab.Drug || f.vague[m.Concept] || !f.isFree(m.Range) {
			continue
		}
		found := find{Range: m.Range, kind: f.kindOf(m.Concept), concept: m.Concept, qualifiers: &m.Qualifiers}
		if found.kind == kindNone {
			f.add(found) // a class may still name the concept
			continue
		}
		f.take(found)
	}
}

// findSides finds left, right and bilateral, also inside a term.
func (f *finder) findSides() {
	for _, m := range f.Modifiers {
		written := f.Text(m.Range)
		if !slices.ContainsFunc(f.sides, m.Concept.IsA) || slices.ContainsFunc(f.notSides, func(s string) bool { return strings.EqualFold(s, written) }) {
			continue
		}
		if f.phraseAt(f.ambiguousSide, m.From) != m.To || f.describesSite(m.Range) {
			f.add(find{Range: m.Range, kind: kindSide})
		}
	}
}

// describesSite tells "left lower lobe" from "left the ward", by a body part next to the word or a few names on.
func (f *finder) describesSite(r extract.Range) bool {
	const reach = 3
	near := r
	for near.From > max(0, r.From-reach) && f.is(near.From-1, text.Word) && f.onLine(near.From) && !f.Words[near.From-1].IsGrammar() {
		near.From--
	}
	if f.onLine(r.To) && f.Words[r.To].IsGrammar() && f.past(f.and, r.To) == r.To && f.past(f.of, r.To) == r.To && near == r {
		return false
	}
	near.To = min(r.To+reach, f.Sentences[f.SentenceAt(r.From)].To)
	return slices.ContainsFunc(f.MentionsIn(near), func(m extract.Mention) bool { return m.Concept.Kind == vocab.Site || len(m.Concept.Sites) > 0 })
}

// findObservations reads "smoking: current" and "births: 2" as a name with its result.
func (f *finder) findObservations() {
	for i := 1; i+1 < len(f.Tokens); i++ {
		if f.Words[i].Fold != ":" || !f.is(i-1, text.Word) || !f.onLine(i+1) {
			continue
		}
		name, value := find{Range: tokens(i-1, i), kind: kindTest}, tokens(i+1, f.past(f.status, i+1))
		amount, isNumber := f.AmountAt(i + 1)
		if n := f.taken[i-1]; n != 0 {
			if known := f.finds[n-1]; known.kind == kindFinding || known.kind == kindTest {
				name.Range, name.concept = known.Range, known.concept
			} else {
				continue
			}
		} else if isNumber || f.Sentences[f.SentenceAt(i-1)].Heading.Has(i-1) {
			continue // findResults has judged it
		}
		if isNumber && amount.Unit.Empty() {
			value = amount.Range
		}
		if f.isFree(value) && (!f.onLine(value.To) || f.is(value.To, text.Symbol)) {
			f.take(find{Range: value, kind: kindValue, owner: f.add(name)})
		}
	}
}

func (f *finder) findNegations() {
	for cue := range f.NegationCues() {
		// A term such as "painless" has the denial in it already.
		if n := f.taken[cue.From]; n == 0 || f.finds[n-1].concept == nil || len(f.finds[n-1].concept.Absent) == 0 {
			f.add(find{Range: cue, kind: kindNegation})
		}
	}
	for n := range f.Mentions {
		if m := &f.Mentions[n]; m.Negated && !m.Cue.Empty() {
			f.add(find{Range: m.Cue, kind: kindNegation})
		}
	}
}
