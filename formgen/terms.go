package formgen

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"casebook/extract"
	"casebook/lang"
	"casebook/text"
	"casebook/vocab"
)

// wording is a phrase as a corpus writes it, with the code that the corpus gives it and what it is expected to name.
type wording struct {
	text, lang, code string
	kinds            kindSet
}

// term is a wording with what the vocabulary makes of it. Equal wordings share one.
type term struct {
	wording
	stem string
	// concept is what the whole phrase names, if that is known. head is what it
	// is a kind of, and parts are all the concepts in it.
	concept, head *vocab.Concept
	parts         []*vocab.Concept
	// modified is set if it is its head with only words such as "left" or "severe" added.
	modified bool
	// diseaseName is set if a word of it that the vocabulary lacks ends as the names of diseases do.
	diseaseName bool
	// onlyFillers is set if it has no words but the likes of "the" and "level".
	onlyFillers bool
}

// terms looks wordings up, each only once. It is safe for concurrent use.
type terms struct {
	analyzer *extract.Analyzer
	known    sync.Map // wording to *term
	lists    sync.Map // language and name to extract.Phrases
}

func newTerms(analyzer *extract.Analyzer) *terms { return &terms{analyzer: analyzer} }

// isCategory reports whether a concept covers so much, as "infection" does, that it makes a poor diagnosis.
func (ts *terms) isCategory(c *vocab.Concept) bool {
	const oneIn = 200                                                            // of the vocabulary's concepts
	return c.Descendants()*oneIn > ts.vocabulary().Len() || c.ID == "metastasis" // which is of some other tumour
}

func (ts *terms) vocabulary() *vocab.Vocabulary { return ts.analyzer.Vocab }

// phrases returns a list of the pack with which a text was analysed.
func (ts *terms) phrases(a *extract.Analysis, list string) extract.Phrases {
	key := [2]string{a.Lang, list}
	known, ok := ts.lists.Load(key)
	if !ok {
		known, _ = ts.lists.LoadOrStore(key, extract.NewPhrases(a.Pack(), list))
	}
	return known.(extract.Phrases)
}

// isFiller reports whether a token is a word such as "level" or "serum", which names no test.
func (ts *terms) isFiller(a *extract.Analysis, i int) bool {
	filler, _ := ts.phrases(a, "label.filler").At(a, i)
	return filler > 0 || ts.addsNothing(a, i)
}

// addsNothing reports whether a test is the same with or without a word, unlike "systolic" and "systolic function".
func (ts *terms) addsNothing(a *extract.Analysis, i int) bool {
	end, _ := ts.phrases(a, "test.same").At(a, i)
	return end > 0
}

func (ts *terms) of(words, lang, code string, kinds kindSet) *term {
	if t, ok := ts.known.Load(wording{words, lang, code, kinds}); ok {
		return t.(*term)
	}
	key := wording{strings.Clone(words), lang, strings.Clone(code), kinds} // not slices of a note or its file
	t := &term{wording: key}
	t.text = asLabel(key.text)
	t.stem = text.Fold(t.text)
	if a, err := ts.analyzer.AnalyzeLabel(t.text, lang); err == nil { // without a pack, only spelling compares
		t.lookUp(a, ts)
		t.text = t.text[ts.articleLength(a):]
	}
	if t.concept == nil {
		if coded := ts.vocabulary().Concept(code); coded != nil {
			t.head, t.parts = coded, append(t.parts, coded)
		}
	}
	stored, _ := ts.known.LoadOrStore(key, t)
	return stored.(*term)
}

// named returns the term that is a concept's own name.
func (ts *terms) named(c *vocab.Concept, lang string) *term {
	key := wording{lang: lang, code: c.ID}
	if t, ok := ts.known.Load(key); ok {
		return t.(*term)
	}
	name := cmp.Or(ts.preferred(c, lang), c.Name)
	t, _ := ts.known.LoadOrStore(key, &term{wording: wording{text: name, lang: lang, kinds: 1 << c.Kind}, stem: text.Fold(name), concept: c, head: c, parts: []*vocab.Concept{c}})
	return t.(*term)
}

// abbreviated returns a term that reads "long form (SHORT)" and means what the long form does.
func (ts *terms) abbreviated(long *term, short string) *term {
	t := *long
	t.text += " (" + short + ")"
	stored, _ := ts.known.LoadOrStore([2]any{long, t.text}, &t)
	return stored.(*term)
}

// articleLength returns the bytes of an article that annotators took into the start of a span, as in "una lesión".
func (ts *terms) articleLength(a *extract.Analysis) int {
	if len(a.Tokens) < 2 || len(a.MentionsIn(extract.Range{To: 1})) > 0 || len(a.Words[0].Fold) < 2 || isAbbreviation(a.Text(extract.Range{To: 1})) {
		return 0
	}
	end, _ := ts.phrases(a, "article").At(a, 0)
	if end > 0 && end < len(a.Tokens) && a.Words[end].Fold == "'" {
		end++
	}
	if end >= len(a.Tokens) {
		return 0
	}
	return int(a.Tokens[end].Start)
}

// asLabel puts words on one line, without the punctuation after them.
func asLabel(words string) string {
	words = strings.Join(strings.Fields(norm.NFC.String(words)), " ")
	return cmp.Or(strings.TrimRight(words, " .,;:"), words)
}

func (t *term) lookUp(a *extract.Analysis, ts *terms) {
	var stems []string
	endings := a.Pack().Entries("disease.ending")
	t.onlyFillers = t.kinds == testKinds && !isAbbreviation(t.text)
	for i, w := range a.Words {
		t.onlyFillers = t.onlyFillers && (w.IsGrammar() || ts.isFiller(a, i))
		const shortest = 6 // letters; "bite" and "dose" only end alike
		known := slices.ContainsFunc(a.MentionsIn(extract.Range{From: i, To: i + 1}), func(m extract.Mention) bool { return !isRoot(m.Concept) })
		t.diseaseName = t.diseaseName || !known && slices.ContainsFunc(endings, func(e lang.Entry) bool {
			ending := a.Pack().Fold(e.Phrase)
			return strings.HasSuffix(w.Fold, ending) && (len(w.Fold) >= shortest || len(ending) >= shortest-1)
		})
		// Signs and single letters tell "CD4+" from "CD4-" and "hepatitis A" from "hepatitis".
		if a.Tokens[i].Kind == text.Symbol && strings.ContainsAny(w.Fold, "+%<>") || a.Tokens[i].Kind != text.Symbol {
			stems = append(stems, w.Stem)
		}
	}
	if len(stems) > 0 {
		t.stem = strings.Join(stems, " ")
	}
	var head *extract.Mention
	for i := range a.Mentions {
		m := &a.Mentions[i]
		if m.Negated || slices.Contains(t.parts, m.Concept) {
			continue
		}
		sameWords := head != nil && head.Range == m.Range
		if !sameWords {
			t.parts = append(t.parts, m.Concept)
		}
		if t.kinds.has(m.Concept.Kind) && !sameWords && !isRoot(m.Concept) {
			if head == nil || rank(m.Concept) > rank(head.Concept) {
				head = m
			}
		}
	}
	if head == nil && len(a.Mentions) > 0 && !a.Mentions[0].Negated {
		head = &a.Mentions[0] // a root, or of another kind, such as the drug whose dose is a result
	}
	if head != nil {
		t.head = head.Concept
		if t.kinds.has(t.head.Kind) || t.kinds == testKinds { // anything may have a result
			t.readRest(a, head.Range, ts)
		}
	}
}

// rank says which of several conditions in a phrase it is about.
func rank(c *vocab.Concept) int {
	switch c.Kind {
	case vocab.Disease:
		return 2
	case vocab.Organism:
		return 0
	default:
		return 1
	}
}

// readRest looks at the words besides the head.
func (t *term) readRest(a *extract.Analysis, head extract.Range, ts *terms) {
	modified := false
	for i, token := range a.Tokens {
		switch letters := utf8.RuneCountInString(token.In(t.text)); {
		case head.Has(i) || token.Kind == text.Symbol && !strings.ContainsAny(token.In(t.text), "+%") || a.Words[i].IsGrammar() && letters > 1 && i < head.From:
		case t.head.Kind == vocab.Test && (ts.addsNothing(a, i) || a.Words[i].IsGrammar() && letters > 1):
		case len(a.ModifiersIn(extract.Range{From: i, To: i + 1})) > 0:
			modified = true
		default:
			return
		}
	}
	if t.modified = modified; !modified {
		t.concept = t.head
	}
}

// preferred returns a concept's first term in a language, or "".
func (ts *terms) preferred(c *vocab.Concept, lang string) string {
	if c == nil {
		return ""
	}
	for term := range c.Terms(lang, vocab.AnyLanguage) {
		if term.Text != "" {
			return term.Text
		}
	}
	return ""
}

// isRoot reports whether a concept is one of the lexicon's words for a whole kind, such as "disorder" or "test".
func isRoot(c *vocab.Concept) bool {
	return len(c.Parents) == 0 && (c.ID == c.Kind.String() || c.ID == "disorder" || c.ID == "body")
}

// isVague reports whether a term names nothing in particular, as far as the vocabulary knows.
func (t *term) isVague() bool { return t.head == nil && !isAbbreviation(t.text) || t.isRoot() }

func (t *term) isRoot() bool { return t.concept != nil && isRoot(t.concept) }

// lineage returns a concept with its ancestors, its sites and theirs.
func lineage(c *vocab.Concept) []*vocab.Concept {
	if c == nil {
		return nil
	}
	all := append([]*vocab.Concept{c}, c.Ancestors()...)
	for _, site := range c.Sites {
		all = append(append(all, site), site.Ancestors()...)
	}
	return slices.DeleteFunc(all, isRoot)
}

// mostRelated is the paper's bound on how far a term is widened.
const mostRelated = 5

// related returns the concepts nearest to a term: those in it, then their parents and sites, then theirs.
func (t *term) related() []*vocab.Concept {
	var related []*vocab.Concept
	for queue := slices.Clone(t.parts); len(queue) > 0 && len(related) < mostRelated; queue = queue[1:] {
		if c := queue[0]; !isRoot(c) && !slices.Contains(related, c) {
			if c != t.concept {
				related = append(related, c)
			}
			queue = slices.Concat(queue, c.Parents, c.Sites)
		}
	}
	return related
}

func (t *term) phrase() Phrase {
	p := Phrase{Text: t.text, Lang: t.lang, Concepts: t.parts}
	for _, c := range t.related() {
		p.Related = append(p.Related, c.Name)
	}
	return p
}
