package deid

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"casebook"
	"casebook/extract"
	"casebook/internal/flat"
	"casebook/lang"
	"casebook/text"
	"casebook/vocab"
)

// trait is a set of lists that a word or phrase is in.
type trait uint64

const (
	male trait = 1 << iota
	female
	family
	foreign   // a name in another language's pack
	ambiguous // a name or place that is also an ordinary word
	place
	region // counts only after another place
	ordinary
	generic // a department or other word that does not single out an institution
	eponym
	eponymAfter
	eponymBefore
	eponymLink
	title
	wholeTitle // not a short form, so a dot after it ends the sentence
	role
	nameField
	afterName
	personVerb
	conjunction
	particle
	shortName // an initial of several letters, such as Chr.
	connector
	saint
	institution
	placeCue
	placePreposition
	institutionCue
	addressField
	streetBefore
	streetAfter
	addressPart
	idCue
	phoneCue
	filler
	month
	dateCue
	birthCue
	ordinalEnding
	dayWord
	dateLink
	dateUntil
	ageBefore
	ageAfter
	ageOrdinal
	oldAge
	unit
	drugCue
	maker
	drugWord // a drug, or a word that goes with drugs
	verb
	article
	domain
	closing
	personCue
	holiday
	dayCue
	weekday
	handleCue
	bed
	segment

	given  = male | female
	person = given | family
	// structural words introduce an identifier, and so are no part of a name.
	structural = title | role | nameField | afterName | institution | addressField | idCue | phoneCue | birthCue
)

var traitLists = map[string]trait{
	"male": male, "female": female, "family": family, "ambiguous": ambiguous, "place": place, "region": region,
	"ordinary": ordinary, "generic": generic | ordinary, "eponym": eponym, "eponym.after": eponymAfter, "eponym.before": eponymBefore,
	"title": title, "title.word": title | wholeTitle, "name.verb": personVerb, "and": conjunction,
	"role": role, "name.field": nameField, "name.after": afterName, "particle": particle, "initial": shortName,
	"connector": connector, "saint": saint, "institution": institution, "institution.before": institutionCue,
	"place.before": placeCue, "place.preposition": placePreposition, "address.field": addressField,
	"street.before": streetBefore, "street.after": streetAfter, "address.part": addressPart,
	"id": idCue, "phone": phoneCue, "filler": filler, "date.before": dateCue, "birth": birthCue,
	"ordinal": ordinalEnding, "day": dayWord, "date.link": dateLink, "date.until": dateUntil, "age.before": ageBefore, "age.after": ageAfter, "age.old": oldAge, "age.ordinal": ageOrdinal,
	"drug.before": drugCue, "maker": maker | ordinary, "drug": drugWord | ordinary, "drug.given": drugWord, "drug.home": drugWord, "verb": verb, "article": article, "copula": verb,
	"domain": domain, "closing": closing, "name.before": personCue, "holiday": holiday, "day.before": dayCue, "eponym.link": eponymLink, "weekday": weekday, "handle": handleCue, "bed": bed, "segment": segment, "month": month, "unit": unit,
}

// entry is what the lists say of one folded word.
type entry struct {
	is, starts, ends trait
	phrases          int32 // the place of its phrases in the lexicon's, from one
}

type phrase struct {
	rest []string
	is   trait
}

// lexicon is one language's lists, compiled for matching.
type lexicon struct {
	pack  *lang.Pack
	lists map[string][]lang.Entry
	// shared counts the entries at the start of each list that are every language's.
	shared map[string]int
	words  map[string]*entry
	// phrases holds those of several words by their first, longest first.
	phrases   [][]phrase
	spellings sync.Pool
	// known holds the stems of ordinary words, and inTerms those of the vocabulary's.
	known   map[string]bool
	inTerms flat.Set
	// everyday holds words that are too many to rule out a name, but that speak against one.
	everyday, everydayStems map[string]bool
	likeness                func() *likeness
	// accented holds the names that are listed with an accent.
	accented map[string]bool
	// bases holds names and places by the stem that their inflected forms share.
	bases map[string]trait
	// named holds the kinds of a model's labels and of metadata fields, by list and name.
	named map[string]map[string]kind
	inflection
	months                                                                                   map[string]int
	familyEndings, placeEndings, streetEndings, institutionEndings, wordEndings, roleEndings []string
	capitalNouns, dayFirst, dottedDates, latin                                               bool
}

const listFiles = "*.deid"

func compile(z *extract.Analyzer, code string) (*lexicon, error) {
	pack, err := z.Packs.Pack(code)
	if err != nil {
		return nil, err
	}
	lists, err := z.Packs.Lists(code, listFiles)
	if err != nil {
		return nil, err
	}
	if len(lists["name.field"]) == 0 {
		return nil, fmt.Errorf("language pack %s has no .deid file with a list [name.field], so names would be missed; see docs/deid.md", code)
	}
	l := &lexicon{
		pack: pack, lists: lists, words: map[string]*entry{}, known: map[string]bool{}, accented: map[string]bool{}, bases: map[string]trait{},
		inflection: newInflection(lists), months: map[string]int{},
		familyEndings: folded(lists["family.ending"]), placeEndings: folded(lists["place.ending"]), wordEndings: folded(lists["ordinary.ending"]),
		roleEndings: folded(lists["role.ending"]), streetEndings: folded(lists["street.ending"]), institutionEndings: folded(lists["institution.ending"]),
		dottedDates:  len(lists["date.dotted"]) > 0,
		capitalNouns: len(lists["capital.nouns"]) > 0, dayFirst: pack.Setting("date.order") == "day first",
	}
	for _, name := range []string{"month", "unit", "and", "article", "verb", "copula", "drug.given", "drug.home"} {
		lists[name] = append(slices.Clone(pack.Entries(name)), lists[name]...)
	}
	for _, e := range lists["month"] {
		l.months[text.Fold(e.Phrase)] = number(e.Value)
	}
	common, err := z.Packs.Lists("", listFiles)
	if err != nil {
		return nil, err
	}
	l.shared = map[string]int{}
	for name, entries := range common {
		l.shared[name] = len(entries)
	}
	if err := l.addNamed(); err != nil {
		return nil, err
	}
	for name, is := range traitLists {
		for _, e := range lists[name] {
			if err := l.add(z, e.Phrase, is); err != nil {
				return nil, err
			}
		}
	}
	l.addKnownWords(z.Vocab)
	l.addEveryday()
	l.spellings.New = func() any { return new(spellings) }
	l.latin = unicode.Is(unicode.Latin, []rune(lists["name.field"][0].Phrase)[0])
	l.likeness = sync.OnceValue(func() *likeness { return fitLikeness(l.examples()) })
	return l, l.addForeignNames(z.Packs)
}

func (l *lexicon) addNamed() error {
	l.named = map[string]map[string]kind{"label": {}, "field": {}}
	for list, kinds := range l.named {
		for _, e := range l.lists[list] {
			k, ok := kindOf(e.Value)
			if !ok {
				return fmt.Errorf("language pack %s: in [%s], %q needs one of the values %s", l.pack.Code, list, e.Phrase, strings.Join(Labels, ", "))
			}
			kinds[fieldName(e.Phrase)] = k
		}
	}
	return nil
}

func (l *lexicon) entry(fold string) *entry {
	e := l.words[fold]
	if e == nil {
		e = &entry{}
		l.words[fold] = e
	}
	return e
}

func (l *lexicon) traits(fold string) trait {
	if e := l.words[fold]; e != nil {
		return e.is
	}
	return 0
}

func notLetter(r rune) bool { return !unicode.IsLetter(r) }

func (l *lexicon) add(z *extract.Analyzer, written string, is trait) error {
	words := []string{l.pack.Fold(written)}
	if strings.ContainsFunc(written, notLetter) {
		a, err := z.Skim(&casebook.Document{Lang: l.pack.Code, Text: written})
		if err != nil || len(a.Words) == 0 {
			return err
		}
		words = words[:0]
		for _, w := range a.Words {
			words = append(words, w.Fold)
		}
	}
	e := l.entry(words[0])
	e.starts |= is
	if len(words) > 1 {
		l.entry(words[len(words)-1]).ends |= is
		if e.phrases == 0 {
			l.phrases = append(l.phrases, nil)
			e.phrases = int32(len(l.phrases))
		}
		phrases := append(l.phrases[e.phrases-1], phrase{words[1:], is})
		slices.SortStableFunc(phrases, func(a, b phrase) int { return len(b.rest) - len(a.rest) })
		l.phrases[e.phrases-1] = phrases
		return nil
	}
	e.is |= is
	if is&ordinary != 0 {
		l.known[l.pack.Stem(words[0])] = true
	}
	if is &= person | place | ambiguous | eponym; is != 0 {
		l.bases[l.base(text.Fold(written))] |= is
		if len(written) > len(words[0]) {
			l.accented[words[0]] = true
		}
	}
	return nil
}

// addEveryday also marks the names that are spelled like an everyday word.
func (l *lexicon) addEveryday() {
	l.everyday, l.everydayStems = map[string]bool{}, map[string]bool{}
	for _, e := range l.lists["everyday"] {
		fold := l.pack.Fold(e.Phrase)
		l.everyday[fold], l.everydayStems[l.pack.Stem(fold)] = true, true
		if l.traits(fold)&(person|place) != 0 && l.accented[fold] == (len(e.Phrase) > len(fold)) {
			l.words[fold].is |= ambiguous
		}
		for _, form := range l.formsOf(fold) {
			l.everyday[form] = true
		}
	}
}

// formsOf inflects an everyday word, roughly.
func (l *lexicon) formsOf(fold string) (forms []string) {
	for _, e := range l.lists["everyday.form"] {
		if stem, ok := strings.CutSuffix(fold, e.Phrase); ok {
			for ending := range strings.FieldsSeq(e.Value) {
				forms = append(forms, stem+ending)
			}
		}
	}
	return forms
}

// addKnownWords takes the words of the vocabulary and of the pack's headings for ones that name nobody.
func (l *lexicon) addKnownWords(v *vocab.Vocabulary) {
	v.Derive("list of "+l.pack.Code+" medical words", l.pack, l.inTerms.Columns(), func() {
		var seen flat.Set
		for term := range v.Terms(l.pack.Code, vocab.AnyLanguage) {
			for word := range strings.FieldsFuncSeq(term.Text, notLetter) {
				if _, added := seen.Add(word); added {
					l.inTerms.Add(l.pack.Stem(l.pack.Fold(word)))
				}
			}
		}
	})
	for _, list := range []string{"heading", "ordinary", "number", "result", "adverb", "unit", "function", "verb", "copula", "article"} {
		for _, phrase := range l.pack.List(list) {
			for word := range strings.FieldsFuncSeq(phrase, notLetter) {
				l.known[l.pack.Stem(l.pack.Fold(word))] = true
			}
		}
	}
}

func (l *lexicon) knows(stem string) bool { return l.known[stem] || l.inTerms.Find(stem) >= 0 }

// addForeignNames adds the other languages' names and places, which may be ordinary words in this one.
func (l *lexicon) addForeignNames(packs *lang.Set) error {
	for _, code := range packs.Codes() {
		if code == l.pack.Code {
			continue
		}
		lists, err := packs.Lists(code, "names*.deid")
		if err != nil {
			return err
		}
		var words []string
		is := map[string]trait{}
		for _, name := range []string{"male", "female", "family", "place"} {
			for _, word := range folded(lists[name]) {
				if l.traits(word)&(person|place) == 0 && !l.everyday[word] && !strings.ContainsFunc(word, notLetter) {
					words = append(words, word)
					is[word] |= traitLists[name] | foreign
				}
			}
		}
		for _, word := range words {
			l.entry(word).is |= is[word]
		}
	}
	return nil
}

func folded(entries []lang.Entry) []string {
	words := make([]string, len(entries))
	for i, e := range entries {
		words[i] = text.Fold(e.Phrase)
	}
	return words
}

// hasEnding reports whether a word has one of the endings after at least three letters.
func hasEnding(fold string, endings []string) bool {
	for _, ending := range endings {
		if len(fold) >= len(ending)+3 && strings.HasSuffix(fold, ending) {
			return true
		}
	}
	return false
}

// number reads a short run of digits, and returns -1 for anything else.
func number(s string) int {
	if s == "" || len(s) > 9 {
		return -1
	}
	value := 0
	for i := range len(s) {
		if !isDigit(s[i]) {
			return -1
		}
		value = value*10 + int(s[i]-'0')
	}
	return value
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
