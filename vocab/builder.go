package vocab

import (
	"errors"
	"math"
	"slices"
	"strings"

	"casebook/internal/flat"
)

// Builder gathers concepts from any number of sources. The zero value is empty and ready.
type Builder struct {
	ids     flat.Set
	byID    []*entry // nil for an id that is only referred to
	entries []*entry // in the order in which they came
	builtIn int      // how many of the first entries come from the lexicon
	// text holds the cells of terms and facts, which are split only when they are used.
	text          []byte
	languages     flat.Set
	terms         [][]cell // by language
	facts         []cell
	links         []link
	abbreviations flat.Strings
	err           error
	// progress, if set, is told now and then how many concepts there are.
	progress func(concepts int)
}

// entry is a concept under construction. Sources may add to it in any order.
type entry struct {
	id          int32
	name        span // the preferred term; by default the first English one
	foreignName bool // name stands in until an English term comes
	kind        Kind
}

// link joins two ids. It is ignored if no source defines the parent.
type link struct{ child, parent int32 }

func (b *Builder) number(id string) int32 {
	number, added := b.ids.Add(id)
	if added {
		b.byID = flat.Append(b.byID, nil)
	}
	return number
}

// entry returns the entry with the given id, which it adds if it is new.
func (b *Builder) entry(id string) *entry {
	const progressEvery = 1 << 15
	number := b.number(id)
	if b.byID[number] == nil {
		b.byID[number] = &entry{id: number}
		b.entries = flat.Append(b.entries, b.byID[number])
		if b.progress != nil && len(b.entries)%progressEvery == 0 {
			b.progress(len(b.entries))
		}
	}
	return b.byID[number]
}

func (b *Builder) addParent(e *entry, id string) {
	b.links = flat.Append(b.links, link{e.id, b.number(id)})
}

var errTooLarge = errors.New("the vocabularies hold more than 2 GB of terms; leave out the sources or languages that you do not need")

func (b *Builder) keep(s string) span {
	if len(b.text)+len(s) > math.MaxInt32 {
		b.err = errTooLarge
		return span{}
	}
	b.text = flat.Append(b.text, []byte(s)...)
	return span{uint32(len(b.text) - len(s)), uint32(len(b.text))}
}

// addTerm adds one term in a language, given by its ISO 639-1 code or [AnyLanguage].
func (b *Builder) addTerm(e *entry, lang, term string) {
	b.addTerms(e, lang, strings.ReplaceAll(term, termSeparator, ","))
}

func (b *Builder) addTerms(e *entry, lang, list string) {
	list = strings.TrimSpace(list)
	first, _, _ := strings.Cut(list, termSeparator)
	if first = strings.TrimSuffix(strings.TrimSpace(first), weakMark); first == "" {
		return
	}
	kept := b.keep(list)
	if e.name == (span{}) || e.foreignName && lang == "en" {
		e.name, e.foreignName = span{kept.start, kept.start + uint32(len(first))}, lang != "en"
	}
	language, added := b.languages.Add(lang)
	if added {
		b.terms = append(b.terms, nil)
	}
	b.terms[language] = flat.Append(b.terms[language], cell{e.id, kept})
}

// Build links the concepts. The builder must not be used afterwards.
func (b *Builder) Build() *Vocabulary {
	v := &Vocabulary{}
	b.build(v)
	return v.open()
}

func (b *Builder) build(v *Vocabulary) {
	v.ids, v.languages, v.abbreviations = b.ids, b.languages, b.abbreviations
	v.conceptOf, v.records = slices.Repeat([]int32{none}, len(b.byID)), make([]record, 0, len(b.entries))
	twinOf := b.lexiconTwins()
	for i, e := range b.entries {
		if twin := twinOf(e); i >= b.builtIn && twin != nil {
			v.conceptOf[e.id] = v.conceptOf[twin.id]
			v.codes = append(v.codes, cell{e.id, b.keep(b.ids.At(e.id))})
		} else {
			v.conceptOf[e.id] = int32(len(v.records))
			v.records = append(v.records, record{id: e.id, name: e.name, kind: e.kind})
		}
	}
	v.text, v.facts = b.text, b.facts
	for _, cells := range append(b.terms, v.facts, v.codes) {
		for i := range cells {
			cells[i].owner = v.conceptOf[cells[i].owner]
		}
	}
	slices.SortStableFunc(v.facts, byOwner)
	slices.SortStableFunc(v.codes, byOwner)
	v.setTerms(b.terms)
	links := b.links
	*b = Builder{}
	v.link(links)
}

// lexiconTwins makes a loaded concept and a built-in one the same when the
// first's name is a plain English term of the second. A note then matches once,
// and the concept has the synonyms, parents and facts of both.
func (b *Builder) lexiconTwins() func(*entry) *entry {
	if b.builtIn == 0 || b.builtIn == len(b.entries) {
		return func(*entry) *entry { return nil }
	}
	isBuiltIn := make([]bool, len(b.byID))
	for _, e := range b.entries[:b.builtIn] {
		isBuiltIn[e.id] = true
	}
	byTerm := map[string]*entry{}
	for _, list := range b.terms[b.languages.Find("en")] {
		e := b.byID[list.owner]
		if !isBuiltIn[list.owner] || e.kind == Modifier {
			continue
		}
		for term := range splitTerms(list.in(b.text)) {
			if term == strings.ToUpper(term) {
				continue // an abbreviation proves nothing
			}
			term = strings.ToLower(term)
			if other, taken := byTerm[term]; taken && other != e {
				byTerm[term] = nil
			} else {
				byTerm[term] = e
			}
		}
	}
	return func(e *entry) *entry {
		twin := byTerm[strings.ToLower(e.name.in(b.text))]
		if twin != nil && (e.kind == Unknown || e.kind == twin.kind || e.kind.IsCondition() && twin.kind.IsCondition()) {
			return twin
		}
		return nil
	}
}
