package augment

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/sentences"

	"casebook"
	"casebook/ner"
	"casebook/vocab"
)

// SynthOptions say how to synthesise. The zero value is the default.
type SynthOptions struct {
	// Copies is the number of variants of each annotated sentence; zero means one.
	Copies int
	// Labels, if set, are the only labels whose entities are replaced.
	Labels []string
	// Vocabulary, if set, gives half of the replacements for each label whose
	// entities it knows, from the concepts of the same kind.
	Vocabulary *vocab.Vocabulary
	Seed       uint64
}

// BySynth is the `by` of a replaced entity.
const BySynth = "synth"

// Synthesize returns copies of annotated sentences in which entities are
// replaced by others with the same label. Each is a document that names its
// source and donors, so that no split parts it from them.
func Synthesize(docs []*casebook.Document, options SynthOptions) ([]*casebook.Document, error) {
	if err := ner.CheckMerged(docs); err != nil {
		return nil, err
	}
	docs = slices.DeleteFunc(slices.Clone(docs), ner.IsAuxiliary)
	s := synthesizer{SynthOptions: options, random: rand.New(rand.NewPCG(options.Seed, 2))}
	entities := make([][]entity, len(docs))
	for i, doc := range docs {
		entities[i] = entitiesOf(doc)
	}
	if s.donors = newDonors(slices.Concat(entities...), options.Vocabulary); len(s.donors.fromCorpus) == 0 {
		return nil, ner.ErrNoSpans
	}
	var made []*casebook.Document
	for i, doc := range docs {
		number, outgoing := 0, relationsByStart(doc)
		for _, sentence := range annotatedSentences(doc, entities[i]) {
			seen := map[string]bool{doc.Text[sentence.start:sentence.end]: true}
			for range max(options.Copies, 1) {
				if variant := s.vary(doc, sentence, outgoing); !seen[variant.Text] {
					number++
					variant.ID, seen[variant.Text] = fmt.Sprintf("%s~synth%d", doc.ID, number), true
					made = append(made, variant)
				}
			}
		}
	}
	return made, nil
}

// entity is a run of text with all the spans that overlap in it.
type entity struct {
	doc        *casebook.Document
	start, end int
	// whole spans cover all of it, and inner ones a part.
	whole, inner []casebook.Span
	// tied is set if an inner span is an end of a relation.
	tied bool
}

func (e entity) text() string { return e.doc.Text[e.start:e.end] }

// kind is the same for entities that can stand for each other. It is empty if the entity cannot be moved as one piece.
func (e entity) kind() string {
	var labels []string
	for _, span := range e.whole {
		if len(span.Fragments) > 1 || ner.Probability(span) < 0.5 {
			return ""
		}
		labels = append(labels, span.Label)
	}
	slices.Sort(labels)
	return strings.Join(slices.Compact(labels), "\n")
}

func entitiesOf(doc *casebook.Document) []entity {
	var entities []entity
	ends := map[string]bool{}
	for _, r := range doc.Relations {
		ends[r.From], ends[r.To] = true, true
	}
	for spans := newSpanIndex(doc.Entities()).spans; len(spans) > 0; {
		e, n := entity{doc: doc, start: spans[0].Start, end: spans[0].End}, 1
		for ; n < len(spans) && spans[n].Start < e.end; n++ {
			e.end = max(e.end, spans[n].End)
		}
		for _, span := range spans[:n] {
			if span.Start == e.start && span.End == e.end {
				e.whole = append(e.whole, span)
			} else {
				e.inner, e.tied = append(e.inner, span), e.tied || span.ID != "" && ends[span.ID]
			}
		}
		entities, spans = append(entities, e), spans[n:]
	}
	return entities
}

type sentence struct {
	start, end int
	entities   []entity
}

// annotatedSentences returns the sentences that hold an entity. One that an entity runs out of goes on to the next.
func annotatedSentences(doc *casebook.Document, entities []entity) []sentence {
	var found []sentence
	var current sentence
	for segments := sentences.FromString(doc.Text); segments.Next(); {
		current.end = segments.End()
		for ; len(entities) > 0 && entities[0].start < current.end; entities = entities[1:] {
			current.entities = append(current.entities, entities[0])
		}
		if n := len(current.entities); n > 0 {
			if current.entities[n-1].end > current.end {
				continue
			}
			current.end = max(current.entities[n-1].end, len(strings.TrimRightFunc(doc.Text[:current.end], unicode.IsSpace)))
			found = append(found, current)
		}
		current = sentence{start: segments.End()}
	}
	return found
}

type synthesizer struct {
	SynthOptions
	donors donors
	random *rand.Rand
}

// maxReplaced keeps a variant tied to few notes, so that most folds can train on it.
const maxReplaced = 3

// vary returns a copy of a sentence with some of its entities replaced.
func (s *synthesizer) vary(doc *casebook.Document, source sentence, outgoing map[string][]int) *casebook.Document {
	variant := ner.WithMeta(&casebook.Document{Lang: doc.Lang, Meta: doc.Meta}, ner.MetaSynthetic, doc.ID)
	var open []int
	for i, e := range source.entities {
		if s.replaceable(e) {
			open = append(open, i)
		}
	}
	s.random.Shuffle(len(open), func(i, j int) { open[i], open[j] = open[j], open[i] })
	open = open[:min(len(open), maxReplaced)]

	var text strings.Builder
	givers, at := map[string]bool{}, source.start
	for i, e := range source.entities {
		text.WriteString(doc.Text[at:e.start])
		donor, start := e, text.Len()
		if slices.Contains(open, i) {
			donor = s.donors.pick(e, s.random)
		}
		if at = e.end; donor.text() == e.text() {
			text.WriteString(e.text())
			for _, span := range slices.Concat(e.whole, e.inner) {
				variant.Spans = append(variant.Spans, ner.Shift(span, start-e.start))
			}
			continue
		}
		text.WriteString(recase(donor, e.start == source.start))
		variant.Spans, givers[donor.doc.ID] = append(variant.Spans, replace(e, donor, start)...), true
	}
	variant.Text = text.String() + doc.Text[at:source.end]
	delete(givers, doc.ID)
	if delete(givers, ""); len(givers) > 0 {
		variant.Meta[ner.MetaDonors] = strings.Join(slices.Sorted(maps.Keys(givers)), "\n")
	}
	variant.Relations = relationsAmong(variant.Spans, doc, outgoing)
	return variant
}

// relationsByStart gives the places of a document's relations by the span that they lead from.
func relationsByStart(doc *casebook.Document) map[string][]int {
	outgoing := map[string][]int{}
	for i, r := range doc.Relations {
		outgoing[r.From] = append(outgoing[r.From], i)
	}
	return outgoing
}

// relationsAmong returns, in their order, the relations that have both ends among the spans.
func relationsAmong(spans []casebook.Span, doc *casebook.Document, outgoing map[string][]int) (among []casebook.Relation) {
	present := map[string]bool{}
	var places []int
	for _, span := range spans {
		if span.ID != "" && !present[span.ID] {
			present[span.ID], places = true, append(places, outgoing[span.ID]...)
		}
	}
	slices.Sort(places)
	for _, i := range places {
		if present[doc.Relations[i].To] {
			among = append(among, doc.Relations[i])
		}
	}
	return among
}

// replaceable is false where a replacement would take away the end of a relation.
func (s *synthesizer) replaceable(e entity) bool {
	wanted := len(s.Labels) == 0 || slices.ContainsFunc(e.whole, func(span casebook.Span) bool { return slices.Contains(s.Labels, span.Label) })
	return wanted && e.kind() != "" && !e.tied
}

// qualifiers are the attributes that come from the sentence around an entity, and so stay when it is replaced.
var qualifiers = []string{casebook.AttrPolarity, casebook.AttrModality, casebook.AttrExperiencer, casebook.AttrTime}

// replace returns the spans of donor in the place of old, at start. They keep the old ids, and so their relations.
func replace(old, donor entity, start int) []casebook.Span {
	var spans []casebook.Span
	for _, span := range old.whole {
		given := donor.whole[slices.IndexFunc(donor.whole, func(s casebook.Span) bool { return s.Label == span.Label })]
		attrs := casebook.Attrs{}
		for name, value := range given.Attrs {
			if !slices.Contains(qualifiers, strings.ToLower(name)) {
				attrs[name] = value
			}
		}
		for name, value := range span.Attrs {
			if slices.Contains(qualifiers, strings.ToLower(name)) {
				attrs[name] = value
			}
		}
		spans = append(spans, casebook.Span{
			ID: span.ID, Label: span.Label, Start: start, End: start + donor.end - donor.start, Attrs: attrs, Concept: given.Concept,
			Confidence: cmp.Or(given.Confidence, span.Confidence), Provenance: casebook.Provenance{By: BySynth, Status: casebook.Suggested},
		})
	}
	for _, span := range donor.inner {
		span.ID, span.Note, span.Ext, span.Provenance = "", "", nil, spans[0].Provenance
		spans = append(spans, ner.Shift(span, start-donor.start))
	}
	return spans
}

// recase gives the donor's text a capital at the start of a sentence, and takes
// away one that it had only for starting its own. The length in bytes stays the same.
func recase(donor entity, opens bool) string {
	words := donor.text()
	first, size := utf8.DecodeRuneInString(words)
	second, _ := utf8.DecodeRuneInString(words[size:])
	before := strings.TrimRight(donor.doc.Text[:donor.start], " ")
	switch opened := before == "" || strings.ContainsAny(before[len(before)-1:], ".\n"); {
	case !unicode.IsLower(second):
	case opens:
		first = unicode.ToUpper(first)
	case opened && donor.doc.ID != "" && words[size:] == strings.ToLower(words[size:]) && strings.Contains(donor.doc.Text, " "+string(unicode.ToLower(first))+words[size:]):
		first = unicode.ToLower(first)
	}
	if utf8.RuneLen(first) != size {
		return words
	}
	return string(first) + words[size:]
}
