package formgen

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"casebook"
	"casebook/text"
	"casebook/vocab"
)

// termKey is what equivalent terms share: a concept of the vocabulary, else one of the corpus, else their stems.
type termKey struct {
	concept    *vocab.Concept
	code, stem string
}

type entryKey struct {
	kind factKind
	termKey
}

// entry is an item as the whole corpus knows it, so that it has the same id and label on every form.
type entry struct {
	entryKey
	id, label string
	order     int
	// wordings counts the facts that use each term, and training marks those that a training note uses.
	wordings map[*term]int
	training map[*term]bool
	facts    int
	head     *vocab.Concept
	areas    [diagnosisArea + 1]int

	// What revisions have done to it.
	dropped bool
	// redefined is set if its new label names another concept.
	redefined bool
	into      *entry
	absorbed  []*entry
}

// catalog collapses terms that mean the same, and names the items.
type catalog struct {
	// english holds a model's translations of terms.
	english map[*term]*term

	*terms
	lang    string
	keys    map[*term]termKey
	byStem  map[string]termKey
	entries map[entryKey]*entry
	byID    map[string]*entry
}

func newCatalog(notes []*Note, terms *terms, lang string) *catalog {
	c := &catalog{terms: terms, lang: lang, keys: map[*term]termKey{}, entries: map[entryKey]*entry{}, byID: map[string]*entry{}, byStem: map[string]termKey{}}
	c.collapse(notes)
	var entries []*entry
	for _, n := range notes {
		for i := range n.facts {
			f := &n.facts[i]
			if f.kind == bodyPartFact {
				continue
			}
			e := c.entryOf(f)
			if e == nil {
				e = c.newEntry(entryKey{f.kind, c.keyOf(f.term)})
				entries = append(entries, e)
			}
			e.facts++
			if f.term.concept == nil {
				c.byStem[f.term.stem] = e.termKey
			}
			e.wordings[f.term]++
			e.areas[f.area]++
		}
	}
	for _, e := range entries {
		best := c.bestWording(e)
		e.label, e.head = best.text, cmp.Or(e.concept, best.head)
		// "Febrile" makes a poor label. A diagnosis keeps its words, which are more exact, and so does an abbreviation, which may have other meanings.
		standard := best.concept != nil && e.kind != diagnosisFact && !isAbbreviation(best.text)
		if preferred := c.preferred(e.concept, lang); preferred != "" && (standard || best.lang != lang || strings.EqualFold(preferred, e.label)) {
			e.label = preferred
		}
	}
	// Concepts choose their ids first, so that an id stays as the corpus grows.
	slices.SortStableFunc(entries, func(a, b *entry) int { return compareTrueFirst(a.concept != nil, b.concept != nil) })
	for _, e := range entries {
		c.identify(e)
	}
	return c
}

func compareTrueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func (c *catalog) newEntry(key entryKey) *entry {
	e := &entry{entryKey: key, order: len(c.entries), wordings: map[*term]int{}, training: map[*term]bool{}}
	c.entries[key] = e
	return e
}

// collapse gives each term its key. Annotators do not always give one wording
// the same code, so a wording takes its commonest; and a code leads to the
// vocabulary's concept if one of its wordings names that.
func (c *catalog) collapse(notes []*Note) {
	codes, concepts := map[string]map[string]int{}, map[string]map[*vocab.Concept]int{}
	for _, n := range notes {
		for _, f := range n.facts {
			t := f.term
			if c.keys[t] = (termKey{}); t.code != "" {
				count(codes, t.stem, t.code)
				if t.concept != nil {
					count(concepts, t.code, t.concept)
				}
			}
		}
	}
	for t := range c.keys {
		code := commonestKey(codes[t.stem], strings.Compare)
		coded := commonestKey(concepts[code], func(a, b *vocab.Concept) int { return cmp.Compare(a.Index, b.Index) })
		if coded == nil || !t.kinds.has(coded.Kind) {
			coded = c.vocabulary().Concept(code)
		}
		switch {
		case t.concept != nil:
			c.keys[t] = termKey{concept: t.concept}
		case coded != nil:
			c.keys[t] = termKey{concept: coded}
		case code != "":
			c.keys[t] = termKey{code: code}
		default:
			c.keys[t] = termKey{stem: t.stem}
		}
	}
}

func count[K comparable](counts map[string]map[K]int, of string, key K) {
	if counts[of] == nil {
		counts[of] = map[K]int{}
	}
	counts[of][key]++
}

func commonestKey[K comparable](counts map[K]int, tie func(a, b K) int) (best K) {
	if len(counts) == 0 {
		return best
	}
	return slices.MinFunc(slices.Collect(maps.Keys(counts)), func(a, b K) int { return cmp.Or(counts[b]-counts[a], tie(a, b)) })
}

func (c *catalog) keyOf(t *term) termKey {
	if key, known := c.keys[t]; known {
		return key
	}
	if t.concept != nil {
		return termKey{concept: t.concept}
	}
	return termKey{stem: t.stem}
}

func (c *catalog) entryOf(f *fact) *entry { return c.entries[entryKey{f.kind, c.keyOf(f.term)}] }

// bestWording prefers the form's language, the vocabulary's own term, words to abbreviations, and then use.
func (c *catalog) bestWording(e *entry) *term {
	preferred := text.Fold(c.preferred(e.concept, c.lang))
	return slices.MinFunc(slices.Collect(maps.Keys(e.wordings)), func(a, b *term) int {
		return cmp.Or(
			compareTrueFirst(a.lang == c.lang, b.lang == c.lang),
			compareTrueFirst(text.Fold(a.text) == preferred, text.Fold(b.text) == preferred),
			compareTrueFirst(a.concept != nil, b.concept != nil),
			compareTrueFirst(!isAbbreviation(a.text), !isAbbreviation(b.text)),
			e.wordings[b]-e.wordings[a], len(a.text)-len(b.text), strings.Compare(b.text, a.text), strings.Compare(a.code, b.code),
		)
	})
}

func isAbbreviation(s string) bool {
	const longest = 6
	capitals := 0
	for _, r := range s {
		if unicode.IsUpper(r) {
			capitals++
		}
	}
	return len(s) <= 2 || len(s) <= longest && capitals > 1
}

// itemKinds says how each kind of fact is asked for.
var itemKinds = map[factKind]struct {
	prefix   string
	itemType casebook.ItemType
	area     area
	kinds    kindSet
}{
	conditionFact: {"history", casebook.YesNo, historyArea, conditionKinds},
	resultFact:    {"exam", casebook.Result, noArea, testKinds},
	drugFact:      {"drug", casebook.Text, treatmentArea, drugKinds},
	procedureFact: {"procedure", casebook.YesNo, treatmentArea, procedureKinds},
	diagnosisFact: {"diagnosis", casebook.Diagnosis, diagnosisArea, conditionKinds},
}

// kindOfID returns the kind of the item with that id.
func kindOfID(id string) (factKind, bool) {
	prefix, _, _ := strings.Cut(id, "_")
	for kind, item := range itemKinds {
		if item.prefix == prefix {
			return kind, true
		}
	}
	return 0, false
}

// identify gives an entry an id that REDCap and statistics programs accept.
func (c *catalog) identify(e *entry) {
	const longest = 48
	name := e.label
	if e.concept != nil {
		name = e.concept.Name
	}
	words := strings.FieldsFunc(text.Fold(name), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	base := strings.Join(slices.Insert(words, 0, itemKinds[e.kind].prefix), "_")
	base = strings.TrimRight(base[:min(len(base), longest)], "_")
	e.id = base
	for n := 2; c.byID[e.id] != nil; n++ {
		e.id = base + "_" + strconv.Itoa(n)
	}
	c.byID[e.id] = e
}

// area returns the part of the form that an entry belongs to.
func (e *entry) area() area {
	known := cmp.Or(itemKinds[e.kind].area, areaOf(e.head))
	if known != noArea {
		return known
	}
	if e.concept != nil && e.concept.Kind == vocab.Drug && e.areas[laboratoryArea] == 0 { // a dose, and not a level
		return treatmentArea
	}
	best := diagnosticTestsArea
	if e.head != nil && (e.head.Kind == vocab.Site || e.head.Kind.IsCondition()) {
		best = examinationArea
	}
	for a := examinationArea; a <= imagingArea; a++ {
		if e.areas[a] > e.areas[best] {
			best = a
		}
	}
	return best
}

// item returns the entry as a form asks for it. Its hints come from training notes only, so that no test note gives itself away.
func (e *entry) item() casebook.Item {
	const mostSynonyms = 12
	item := casebook.Item{ID: e.id, Label: e.label, Section: e.area().String(), Type: itemKinds[e.kind].itemType}
	seen := map[string]bool{text.Fold(e.label): true}
	for _, source := range append([]*entry{e}, e.absorbed...) {
		hints := &item.Synonyms
		if source.isNarrower() {
			hints = &item.Includes
		}
		for _, t := range slices.SortedFunc(maps.Keys(source.training), func(a, b *term) int {
			return cmp.Or(source.wordings[b]-source.wordings[a], strings.Compare(b.text, a.text))
		}) {
			if folded := text.Fold(t.text); !seen[folded] && len(*hints) < mostSynonyms {
				*hints, seen[folded] = append(*hints, t.text), true
			}
		}
	}
	if e.concept != nil && !e.redefined {
		item.Concepts = []string{e.concept.Code()}
	}
	if e.code != "" {
		item.Ext = casebook.Ext{"code": e.code}
	}
	return item
}

// final returns the entry that this one was merged into, or itself; nil if it was dropped.
func (e *entry) final() *entry {
	for e != nil && e.into != nil {
		e = e.into
	}
	if e == nil || e.dropped {
		return nil
	}
	return e
}

// isNarrower reports whether the entry was merged into something broader, which its absence does not deny.
func (e *entry) isNarrower() bool {
	target := e.final()
	return target != nil && target != e && e.concept != target.concept && e.head.IsA(target.concept)
}
