package formgen

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"casebook"
	"casebook/extract"
	"casebook/lang"
	"casebook/ner"
	"casebook/vocab"
)

type factKind uint8

const (
	conditionFact factKind = iota
	resultFact
	drugFact
	procedureFact
	diagnosisFact
	bodyPartFact
)

// factSource says where a fact came from.
type factSource uint8

const (
	fromCorpus   factSource = iota
	fromNearness            // annotated spans that the analysis linked
	fromAnalysis
	fromTable // the user's diagnoses
)

// extent is a range of a note's text in bytes.
type extent struct{ start, end int32 }

func extentOf(s *casebook.Span) extent { return extent{int32(s.Start), int32(s.End)} }

func (e extent) empty() bool            { return e.end <= e.start }
func (e extent) overlaps(o extent) bool { return e.start < o.end && o.start < e.end }
func (e extent) holds(o extent) bool    { return e.start <= o.start && o.end <= e.end }
func (e extent) join(o extent) extent   { return extent{min(e.start, o.start), max(e.end, o.end)} }
func (e extent) in(text string) string  { return text[e.start:e.end] }

// fact is one thing that a note says, which may fill an item.
type fact struct {
	term *term
	// at is where the note names it, and value where it gives its result or dose.
	at, value extent
	// qualifiers are the analysis's until the corpus is settled, and then final; stated are the corpus's own.
	qualifiers
	stated qualifiers
	kind   factKind
	source factSource
	area   area // of a result, from the words around it
}

// reader turns documents into notes. It is safe for concurrent use.
type reader struct {
	*roles
	analyzer  *extract.Analyzer
	terms     *terms
	diagnoses map[string][]string
	model     *Model
}

func newReader(sample []*casebook.Document, options Options) (r *reader, err error) {
	if len(sample) == 0 {
		return nil, errors.New("there are no notes to build forms from")
	}
	profile := options.Profile
	if profile == nil {
		if profile, err = chooseProfile(sample); err != nil {
			return nil, err
		}
	}
	r = &reader{analyzer: options.Analyzer, terms: newTerms(options.Analyzer), diagnoses: options.Diagnoses, model: options.Model}
	r.roles, err = profile.compile()
	return r, err
}

// marked is a span that has a role.
type marked struct {
	*casebook.Span
	extent
	role role
	// details and doses are the spans linked to it, and tests those that a result pertains to.
	details, doses, tests []*marked
	isLinked              bool // a dose that has its drug
}

// reading is the work on one note.
type reading struct {
	*reader
	*extract.Analysis
	note  *Note
	spans []*marked // in text order
	// candidates are the conditions that may be the diagnosis.
	candidates []candidate
}

func (r *reader) read(doc *casebook.Document) (*Note, error) {
	if err := ner.CheckMerged([]*casebook.Document{doc}); err != nil {
		return nil, err
	}
	analysis, err := r.analyzer.Analyze(doc)
	if err != nil {
		return nil, err
	}
	n := &reading{reader: r, Analysis: analysis, note: &Note{
		Document: casebook.Document{ID: doc.ID, Lang: lang.Code(analysis.Lang), Text: strings.Clone(doc.Text), Meta: cloneMeta(doc.Meta)},
	}}
	n.mark(doc)
	for _, s := range n.spans {
		n.readSpan(s)
	}
	n.readResults()
	n.readDrugs()
	if err := n.readDiagnoses(); err != nil {
		return nil, err
	}
	n.note.facts = slices.Clone(n.note.facts)
	slices.SortStableFunc(n.note.facts, func(a, b fact) int {
		return cmp.Compare(cmp.Or(a.value.start, a.at.start), cmp.Or(b.value.start, b.at.start))
	})
	return n.note, nil
}

// cloneMeta copies the values too, which may be slices of a large file.
func cloneMeta(meta casebook.Meta) casebook.Meta {
	if len(meta) == 0 {
		return nil
	}
	clone := make(casebook.Meta, len(meta))
	for key, value := range meta {
		clone[strings.Clone(key)] = strings.Clone(value)
	}
	return clone
}

// mark gives spans their roles and their links.
func (n *reading) mark(doc *casebook.Document) {
	entities := doc.Entities()
	all, byID := make([]marked, 0, len(entities)), make(map[string]*marked, len(entities))
	for i := range entities {
		s := &entities[i]
		if role := lookUp(n.labels, s.Label); role != 0 && strings.TrimSpace(doc.Text[s.Start:s.End]) != "" {
			all = append(all, marked{Span: s, extent: trim(extentOf(s), doc.Text), role: role})
			n.spans, byID[s.ID] = append(n.spans, &all[len(all)-1]), &all[len(all)-1]
		}
	}
	n.note.known = len(n.spans)
	slices.SortStableFunc(n.spans, func(a, b *marked) int { return cmp.Compare(a.start, b.start) })
	for _, relation := range doc.Relations {
		from, to := byID[relation.From], byID[relation.To]
		if kind := lookUp(n.relations, relation.Label); from != nil && to != nil && relation.Status != casebook.Rejected && !link(kind, from, to) {
			link(kind, to, from)
		}
	}
}

func link(kind role, from, to *marked) bool {
	switch {
	case kind&from.role&roleResult != 0 && to.role&roleTest != 0:
		from.tests = append(from.tests, to)
	case kind&roleDose != 0 && from.role&(roleDose|roleDuration) != 0 && to.role&roleDrug != 0:
		to.doses, from.isLinked = append(to.doses, from), true
	case kind&roleDetail != 0 && from.role&(roleDetail|roleBodyPart) != 0:
		to.details = append(to.details, from)
	default:
		return false
	}
	return true
}

func trim(e extent, text string) extent {
	quoted := e.in(text)
	trimmed := strings.TrimSpace(quoted)
	start := e.start + int32(strings.Index(quoted, trimmed))
	return extent{start, start + int32(len(trimmed))}
}

func (n *reading) readSpan(s *marked) {
	switch {
	case s.role&roleCondition != 0:
		f := n.qualified(conditionFact, s, n.widened(s, roleBodyPart), conditionKinds)
		if n.note.conditions++; f.stated.polarity != 0 {
			n.note.withPolarity++
		}
		n.addCondition(f, s)
	case s.role&rolePast != 0:
		n.readPast(s)
	case s.role&roleProcedure != 0:
		n.note.treatments++
		n.add(n.qualified(procedureFact, s, n.widened(s, roleBodyPart), procedureKinds))
	case s.role&roleBodyPart != 0:
		n.note.bodyParts++
		n.add(fact{kind: bodyPartFact, at: s.extent, term: n.termAt(s.extent, s, siteKinds)})
	}
}

func (n *reading) add(f fact) {
	if f.kind == resultFact || f.kind == diagnosisFact || !f.term.isRoot() { // no form asks for a history of "symptoms"
		n.note.facts = append(n.note.facts, f)
	}
}

func (n *reading) addCondition(f fact, s *marked) {
	if c := f.term.concept; c != nil && len(c.Absent) == 1 { // afebrile answers the item for fever
		f.term, f.polarity, f.stated.polarity = n.terms.named(c.Absent[0], n.note.Lang), negative, negative
	}
	n.candidates = append(n.candidates, candidate{fact: f, span: s})
	if f.term.modified && f.stated.or(f.qualifiers).polarity != negative { // "no severe pain" does not deny pain
		f.term = n.terms.named(f.term.head, n.note.Lang)
	}
	n.add(f)
}

// readPast takes the conditions that the vocabulary finds in a stretch of history, unless they are marked themselves.
func (n *reading) readPast(s *marked) {
	for _, m := range n.mentionsIn(s.extent) {
		at := n.extentOfRange(m.Range)
		if m.Concept.Kind.IsCondition() && s.holds(at) && n.overlapping(at, roleCondition) == nil {
			f := fact{kind: conditionFact, source: fromAnalysis, at: at, term: n.termAt(at, nil, conditionKinds), qualifiers: derivedFrom(m.Qualifiers)}
			f.time, f.stated = past, n.stated(s.Attrs)
			n.addCondition(f, s)
		}
	}
}

// qualified returns the fact of a span, with what the corpus and the analysis each say of it.
func (n *reading) qualified(kind factKind, s *marked, at extent, kinds kindSet) fact {
	f := fact{kind: kind, at: at, term: n.termAt(at, s, kinds), stated: n.stated(s.Attrs), qualifiers: derivedFrom(n.QualifySpan(int(s.start), int(s.end)))}
	if carrier := n.overlapping(s.extent, roleQualifier); carrier != nil {
		f.stated = f.stated.or(n.stated(carrier.Attrs))
	}
	if n.overlapping(s.extent, roleFamily) != nil {
		f.stated.experiencer = other
	}
	if n.overlapping(s.extent, rolePast) != nil {
		f.time = past
	}
	if n.overlapping(extent{at.start - 2, at.end}, roleNegation) != nil { // marked within it or as the word before it
		f.polarity = negative
	}
	return f
}

// overlapping returns the first span of a role that overlaps the extent.
func (n *reading) overlapping(e extent, wanted role) *marked {
	// No span that plays these roles is longer than a few sentences.
	const longest = 1000
	for _, s := range n.spansFrom(e.start - longest) {
		if s.start >= e.end {
			break
		}
		if s.role&wanted != 0 && s.overlaps(e) {
			return s
		}
	}
	return nil
}

// spansFrom returns the spans that start at or after an offset.
func (n *reading) spansFrom(offset int32) []*marked {
	first, _ := slices.BinarySearchFunc(n.spans, offset, func(s *marked, start int32) int { return cmp.Compare(s.start, start) })
	return n.spans[first:]
}

// widened joins a span with the linked ones right before it, for corpora that mark "abdominal" and "pain" apart.
func (n *reading) widened(s *marked, with role) extent {
	at := s.extent
	for grown := true; grown; {
		grown = false
		for _, d := range s.details {
			if d.role&with != 0 && d.end <= at.start && strings.Trim(n.note.Text[d.end:at.start], " \u00A0-") == "" {
				at.start, grown = d.start, true
			}
		}
	}
	return at
}

// termAt returns the term for the words at an extent, spelled out if the note defines them as an abbreviation.
func (n *reading) termAt(at extent, s *marked, kinds kindSet) *term {
	words, code := at.in(n.note.Text), ""
	if s != nil && at == s.extent {
		if code = s.Concept; len(s.Fragments) > 1 {
			parts := make([]string, len(s.Fragments))
			for i, part := range s.Fragments {
				parts[i] = n.note.Text[part[0]:part[1]]
			}
			words = strings.Join(parts, " ")
		}
	}
	for _, a := range n.Abbreviations {
		short, long := n.Text(a.Short), n.Text(a.Long)
		if rest, spelled := strings.CutPrefix(words, long); words == short || spelled && strings.Trim(rest, " ()") == short {
			words = long
		}
	}
	return n.terms.of(words, n.note.Lang, code, kinds)
}

func (n *reading) extentOfRange(r extract.Range) extent {
	start, end := n.Bytes(r)
	return extent{int32(start), int32(end)}
}

// mentionsIn returns the analysis's mentions that overlap the extent.
func (n *reading) mentionsIn(e extent) []extract.Mention {
	return n.MentionsIn(n.rangeOf(e))
}

func (n *reading) rangeOf(e extent) extract.Range { return n.TokensAt(int(e.start), int(e.end)) }

// sentenceAt returns the sentence in which an extent starts.
func (n *reading) sentenceAt(e extent) extent {
	tokens := n.rangeOf(e)
	if tokens.Empty() {
		return e
	}
	return n.extentOfRange(n.Sentences[n.SentenceAt(tokens.From)].Range)
}

// kindSet is the kinds of concept that a phrase is expected to name.
type kindSet uint16

func (k kindSet) has(kind vocab.Kind) bool { return k&(1<<kind) != 0 }

const (
	conditionKinds kindSet = 1<<vocab.Finding | 1<<vocab.Disease | 1<<vocab.Organism | 1<<vocab.Unknown
	testKinds      kindSet = 1<<vocab.Test | 1<<vocab.Unknown
	drugKinds      kindSet = 1<<vocab.Drug | 1<<vocab.Unknown
	procedureKinds kindSet = 1<<vocab.Procedure | 1<<vocab.Device | 1<<vocab.Test | 1<<vocab.Drug | 1<<vocab.Unknown
	siteKinds      kindSet = 1<<vocab.Site | 1<<vocab.Unknown
)
