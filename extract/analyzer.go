package extract

import (
	"errors"
	"iter"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"

	"casebook"
	"casebook/internal/parallel"
	"casebook/lang"
	"casebook/vocab"
)

// Options say what an [Analyzer] knows. The zero value gives the built-in lexicon and packs.
type Options struct {
	Vocab *vocab.Vocabulary
	Packs *lang.Set
}

// Analyzer analyses notes in any language that has a pack. It is safe for concurrent use.
type Analyzer struct {
	Options
	languages map[string]func() (*language, error)
}

// New returns an analyzer. Each language is compiled when it is first used.
func New(options Options) *Analyzer {
	if options.Vocab == nil {
		options.Vocab = vocab.BuiltIn()
	}
	if options.Packs == nil {
		options.Packs = lang.BuiltIn()
	}
	z := &Analyzer{Options: options, languages: map[string]func() (*language, error){}}
	for _, code := range z.Packs.Codes() {
		z.languages[code] = sync.OnceValues(func() (*language, error) {
			pack, err := z.Packs.Pack(code)
			if err != nil {
				return nil, err
			}
			return compile(pack, z.Vocab), nil
		})
	}
	return z
}

// language is a pack and a vocabulary's terms, compiled for matching.
type language struct {
	pack             *lang.Pack
	vocab            *vocab.Vocabulary
	cues             *phraseIndex
	terms            *termIndex
	negatingPrefixes []string
	nominatives      []string
	impliedByUnit    map[string]*vocab.Concept
	adjectiveFirst   bool
	dayFirst         bool
	dottedOrdinals   bool
	freeOrder        bool
	thousands        string
	// These concepts of the lexicon have rules of their own; they are nil in a vocabulary without them.
	chronic, acute, worsening, infection, allergy, diastolic, age, person, size, side, vitalSign, drug *vocab.Concept
	// caches holds the idle word caches. A sync.Pool would drop them at each garbage collection.
	caches chan *wordCache
	shared sharedWords
}

func compile(pack *lang.Pack, v *vocab.Vocabulary) *language {
	l := &language{
		pack: pack, vocab: v, cues: newPhraseIndex(pack, cueLists),
		negatingPrefixes: pack.List("negation.prefix"),
		nominatives:      pack.List("nominative"),
		impliedByUnit:    map[string]*vocab.Concept{},
		adjectiveFirst:   pack.Setting("adjective") == "before",
		freeOrder:        pack.Setting("adjective") == "either",
		dayFirst:         pack.Setting("date.order") == "day first",
		dottedOrdinals:   pack.Setting("ordinal.mark") == ".",
		thousands:        pack.Setting("thousands"),
		chronic:          v.Concept("chronic"), acute: v.Concept("acute"), allergy: v.Concept("allergy"),
		diastolic: v.Concept("diastolic-blood-pressure"), age: v.Concept("age"), person: v.Concept("person"), size: v.Concept("size"),
		side: v.Concept("side"), vitalSign: v.Concept("vital-sign"), drug: v.Concept("drug"),
		worsening: v.Concept("worsening"), infection: v.Concept("infection"),
	}
	for _, entry := range pack.Entries("unit.implies") {
		l.impliedByUnit[entry.Phrase] = v.Concept(entry.Value)
	}
	l.indexTerms(v)
	l.caches = make(chan *wordCache, runtime.GOMAXPROCS(0))
	return l
}

func (z *Analyzer) language(tag string) (*language, error) {
	if tag == "" {
		return nil, errors.New(`its language is unknown: give it with --lang, or as the note's "lang"`)
	}
	if load := z.languages[lang.Code(tag)]; load != nil {
		return load()
	}
	_, err := z.Packs.Pack(tag)
	return nil, err
}

// WithLanguages gives the documents of a stream their language; see [lang.Set.Assign].
func (z *Analyzer) WithLanguages(docs iter.Seq2[*casebook.Document, error], fallback string) iter.Seq2[*casebook.Document, error] {
	return z.Packs.Assign(docs, fallback)
}

// Analyze reads one note, and detects its language if it has none. Its error is
// a [*casebook.NoteError]: rules never run in a language that has no pack.
func (z *Analyzer) Analyze(doc *casebook.Document) (*Analysis, error) {
	return z.AnalyzeTagged(doc, nil)
}

// AnalyzeTagged is [Analyzer.Analyze] with the entities that a trained tagger
// found, which confirm terms that are too ambiguous to count on their own.
func (z *Analyzer) AnalyzeTagged(doc *casebook.Document, entities []casebook.Span) (*Analysis, error) {
	return z.analyzeNote(&Analysis{Doc: doc}, entities)
}

// Skim is [Analyzer.Analyze] for a stage that looks for names and codes. It mends
// no typing, so "UCSF" and "02" stay whole, and it leaves qualifiers unset.
func (z *Analyzer) Skim(doc *casebook.Document) (*Analysis, error) {
	return z.analyzeNote(&Analysis{Doc: doc, skimmed: true}, nil)
}

func (z *Analyzer) analyzeNote(a *Analysis, entities []casebook.Span) (*Analysis, error) {
	doc := a.Doc
	tag := doc.Lang
	if tag == "" {
		tag = z.Packs.Detect(doc.Text)
	}
	if tag == "" && strings.TrimSpace(doc.Text) == "" {
		tag = "en" // an empty note reads the same in every language
	}
	l, err := z.language(tag)
	if err == nil && len(doc.Text) > math.MaxInt32 {
		err = errors.New("it is longer than 2 GB")
	}
	if err != nil {
		return nil, &casebook.NoteError{ID: doc.ID, Err: err}
	}
	return l.analyze(a, entities), nil
}

// Qualify streams the documents with Casebook's qualifiers set on their spans.
func (z *Analyzer) Qualify(docs iter.Seq2[*casebook.Document, error]) iter.Seq2[*casebook.Document, error] {
	return parallel.Map(z.WithLanguages(docs, ""), func(doc *casebook.Document) (*casebook.Document, error) {
		a, err := z.Analyze(doc)
		if err != nil {
			return nil, err
		}
		return a.Qualified(), nil
	})
}

// AnalyzeLabel reads a name on its own, such as an item's label or an annotated
// entity. Having no context to wait for, its ambiguous terms count too.
func (z *Analyzer) AnalyzeLabel(label, tag string) (*Analysis, error) {
	l, err := z.language(tag)
	if err != nil {
		return nil, err
	}
	return l.analyze(&Analysis{Doc: &casebook.Document{Text: label}, isLabel: true}, nil), nil
}

// Pack returns the pack that the note was read with.
func (a *Analysis) Pack() *lang.Pack { return a.language.pack }

func (l *language) analyze(a *Analysis, entities []casebook.Span) *Analysis {
	cache := l.takeCache()
	defer l.putCache(cache)
	a.language, a.Lang = l, l.pack.Code
	a.read(cache)
	a.marks = make([]mark, len(a.Tokens))
	for _, span := range entities {
		a.tagged = append(a.tagged, a.TokensAt(span.Start, span.End))
	}
	slices.SortFunc(a.tagged, func(x, y Range) int { return x.To - y.To })
	a.splitSentences()
	a.findTerms(cache)
	a.findDates()
	a.findValues()
	a.linkValues()
	a.findSections()
	if !a.skimmed {
		a.findScopes()
	}
	a.findMentions()
	return a
}

// mark is what the analysis has found at one token. Indices count from one; zero is none.
type mark struct {
	sentence int32 // from zero
	term     int32
	value    int32
	scope    int32 // of the negation or hedge that covers the token
	flags    flags
	date     bool
}
