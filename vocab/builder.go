package vocab

import (
	"slices"
	"strings"
)

// Builder gathers concepts from any number of sources. The zero value is empty and ready.
type Builder struct {
	entries       []*Entry
	byID          map[string]*Entry
	terms         map[string][]termList
	abbreviations []Abbreviation
	builtIn       int // how many of the first entries come from the lexicon
}

// Entry is a concept under construction. Sources may add to it in any order.
type Entry struct {
	ID   string
	Kind Kind
	// Name is the preferred term; by default the first English one.
	Name string
	// Parents are ids; those that no source defines are ignored.
	Parents []string

	facts       []fact
	foreignName bool // Name stands in until an English term comes
	sameAs      *Entry
	concept     *Concept
}

func (e *Entry) resolved() *Entry {
	if e.sameAs != nil {
		return e.sameAs
	}
	return e
}

// Entry returns the entry with the given id, which it adds if it is new.
func (b *Builder) Entry(id string) *Entry {
	entry := b.byID[id]
	if entry == nil {
		if b.byID == nil {
			b.byID, b.terms = map[string]*Entry{}, map[string][]termList{}
		}
		entry = &Entry{ID: id}
		b.byID[id] = entry
		b.entries = append(b.entries, entry)
	}
	return entry
}

// AddTerm adds one term in a language, given by its ISO 639-1 code or [AnyLanguage].
func (b *Builder) AddTerm(entry *Entry, lang, term string) {
	b.addTerms(entry, lang, strings.ReplaceAll(term, termSeparator, ","))
}

func (b *Builder) addTerms(entry *Entry, lang, list string) {
	first, _, _ := strings.Cut(list, termSeparator)
	if first = strings.TrimSuffix(strings.TrimSpace(first), weakMark); first == "" {
		return
	}
	if entry.Name == "" || entry.foreignName && lang == "en" {
		entry.Name, entry.foreignName = first, lang != "en"
	}
	b.terms[lang] = append(b.terms[lang], termList{entry, list})
}

// Build links the concepts. The builder must not be used afterwards.
func (b *Builder) Build() *Vocabulary {
	b.mergeWithLexicon()
	v := &Vocabulary{byID: make(map[string]*Concept, len(b.entries)), terms: b.terms, abbreviations: b.abbreviations}
	for _, entry := range b.entries {
		if entry.sameAs == nil {
			entry.concept = &Concept{ID: entry.ID, Name: entry.Name, Kind: entry.Kind, Index: int32(len(v.concepts))}
			v.concepts, v.entries = append(v.concepts, entry.concept), append(v.entries, entry)
		} else {
			entry.sameAs.concept.Codes = append(entry.sameAs.concept.Codes, entry.ID)
		}
		v.byID[entry.ID] = entry.resolved().concept
	}
	for _, entry := range b.entries {
		concept := entry.resolved().concept
		for _, id := range entry.Parents {
			if parent := v.byID[id]; parent != nil && parent != concept && !slices.Contains(concept.Parents, parent) {
				concept.Parents = append(concept.Parents, parent)
			}
		}
		for _, f := range entry.facts {
			f.apply(concept, v)
		}
	}
	v.link()
	return v
}

// mergeWithLexicon makes a loaded concept and a built-in one the same when the
// first's name is a plain English term of the second. A note then matches once,
// and the concept has the synonyms, parents and facts of both.
func (b *Builder) mergeWithLexicon() {
	if b.builtIn == 0 || b.builtIn == len(b.entries) {
		return
	}
	isBuiltIn := make(map[*Entry]bool, b.builtIn)
	for _, entry := range b.entries[:b.builtIn] {
		isBuiltIn[entry] = true
	}
	byTerm := map[string]*Entry{}
	for _, list := range b.terms["en"] {
		if !isBuiltIn[list.entry] || list.entry.Kind == Modifier {
			continue
		}
		for term := range splitTerms(list.text) {
			if term == strings.ToUpper(term) {
				continue // an abbreviation proves nothing
			}
			term = strings.ToLower(term)
			if other, taken := byTerm[term]; taken && other != list.entry {
				byTerm[term] = nil
			} else {
				byTerm[term] = list.entry
			}
		}
	}
	for _, entry := range b.entries[b.builtIn:] {
		twin := byTerm[strings.ToLower(entry.Name)]
		if twin != nil && (entry.Kind == Unknown || entry.Kind == twin.Kind || entry.Kind.IsCondition() && twin.Kind.IsCondition()) {
			entry.sameAs = twin
		}
	}
}
