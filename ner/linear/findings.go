package linear

import (
	"casebook/extract"
	"casebook/vocab"
)

// finding is what the note's analysis says of one token. Indices count from one; zero is none.
type finding struct {
	mention   int32 // the longest that covers the token
	shortForm int32
	// concept hashes the mention's kind with the token's role in it, and measure does so for a measurement or date.
	concept, measure uint64
	section          uint64
	opens            bool // it is the first of its sentence
}

// The parts of measurements that are features.
const (
	measuredName uint64 = iota + 1
	measuredValue
	measuredUnit
	calendarDate
	doseValue
	duration
	modifier
)

func markOf(r extract.Range) mark { return mark{from: int32(r.From), to: int32(r.To)} }

func roleIn(r extract.Range, token int) uint64 { return uint64(markOf(r).role(int32(token))) }

// gather lays the analysis out by token.
func (n *note) gather() {
	n.findings = zeroed(n.findings, len(n.Tokens))
	for _, s := range n.Sentences {
		if !s.Empty() {
			n.findings[s.From].opens = true
		}
		for i := s.From; i < s.To && s.Section != ""; i++ {
			n.findings[i].section = hashOf(s.Section)
		}
	}
	for number, m := range n.Mentions {
		for i := m.From; i < m.To; i++ {
			if old := n.mentionAt(i); old == nil || old.To-old.From < m.To-m.From {
				n.findings[i].mention = int32(number + 1)
				n.findings[i].concept = join(hashOf(m.Concept.Kind.String()), roleIn(m.Range, i))
			}
		}
	}
	measure := func(r extract.Range, part uint64) {
		for i := r.From; i < r.To; i++ {
			n.findings[i].measure = join(part, roleIn(r, i))
		}
	}
	for _, m := range n.Modifiers {
		measure(m.Range, modifier)
	}
	for _, d := range n.Durations {
		measure(d.Range, duration)
	}
	for _, d := range n.Doses {
		measure(d.Value, doseValue)
	}
	for _, m := range n.Measurements {
		measure(m.Name, measuredName)
		measure(m.Value, measuredValue)
		measure(m.Unit, measuredUnit)
	}
	for _, d := range n.Dates {
		measure(d.Range, calendarDate)
	}
	for number, use := range n.ShortForms {
		for i := use.Short.From; i < use.Short.To; i++ {
			n.findings[i].shortForm = int32(number + 1)
		}
	}
}

func (n *note) finding(i int) finding {
	if i < 0 || i >= len(n.findings) {
		return finding{}
	}
	return n.findings[i]
}

func (n *note) mentionAt(i int) *extract.Mention {
	if number := n.finding(i).mention; number > 0 {
		return &n.Mentions[number-1]
	}
	return nil
}

// addFindings adds the features of token i that come from the analysis.
func (f *featurer) addFindings(n *note, i int) {
	before, here, after := n.finding(i-1), &n.findings[i], n.finding(i+1)
	if here.section != 0 {
		f.add(n, inSection, join(here.section, here.concept))
	}
	if here.opens {
		f.add(n, opensSentence, n.words[i].shape)
	}
	if here.measure|before.measure|after.measure != 0 {
		f.add(n, measurePart, here.measure)
		f.add(n, measuresAround, join(join(before.measure, here.measure), after.measure))
	}
	if here.concept|before.concept|after.concept != 0 {
		grammar := uint64(indicator(n.Words[i].IsGrammar()))
		f.add(n, conceptPart, here.concept)
		f.add(n, conceptBefore, join(before.concept, here.concept+grammar))
		f.add(n, conceptAfter, join(here.concept+grammar, after.concept))
	}
	if far := n.finding(i - 2).concept; far != 0 {
		f.add(n, conceptFarBefore, join(join(far, n.word(i-1).fold), here.concept))
	}
	if far := n.finding(i + 2).concept; far != 0 {
		f.add(n, conceptFarAfter, join(join(far, n.word(i+1).fold), here.concept))
	}
	if m := n.mentionAt(i); m != nil {
		n.rows.features = append(n.rows.features, f.lineage(m.Concept)...)
	}
	if here.shortForm > 0 {
		use := n.ShortForms[here.shortForm-1]
		f.add(n, shortFormPart, join(roleIn(use.Short, i), join(n.findings[use.Long.To-1].concept, n.findings[use.Long.From].concept)))
		f.add(n, longFormFirst, n.words[use.Long.From].stem)
		f.add(n, longFormLast, n.words[use.Long.To-1].stem)
	}
}

// maxAncestors bounds the features of a concept deep in a user's ontology.
const maxAncestors = 16

// lineage returns the features of a concept and its ancestors.
func (f *featurer) lineage(c *vocab.Concept) []int32 {
	features, known := f.lineages[c]
	if !known {
		for _, ancestor := range append([]*vocab.Concept{c}, c.Ancestors()[:min(len(c.Ancestors()), maxAncestors)]...) {
			features = f.append(features, join(uint64(conceptOrAncestor), hashOf(ancestor.ID)))
		}
		f.lineages[c] = features
	}
	return features
}
