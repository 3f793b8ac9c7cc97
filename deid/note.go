package deid

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"casebook/extract"
	"casebook/text"
	"casebook/vocab"
)

// shape is what a token's spelling and the analysis say of it.
type shape uint32

const (
	capital  shape = 1 << iota // starts with a capital
	upper                      // has several letters, all capitals
	letter                     // is one letter, or dotted initials
	opening                    // starts a sentence, where any word has a capital
	term                       // lies in a concept's name
	longTerm                   // lies in one of several words
	drug
	measured // lies in a result, dose or duration
	taken
	placeStart
	placeEnd // is the last of a place, address or institution
	nameStart
	nameEnd   // is the last of a name
	inflected // is listed only in another form
	suspect   // is probably a name, whatever its case
	alien     // is in a script that the language does not use
	recased   // is a suspect in lower case or in capitals
)

// note is a text that the rules are reading. Its methods take token indices, and accept any.
type note struct {
	*extract.Analysis
	lex   *lexicon
	facts []facts // parallel to the tokens
	found []finding
	// These are worked out on first use.
	lower    map[string]bool // the words that the note also writes in lower case
	capitals map[string]int  // how often it has each capitalised word
	drugs    []bool          // whether each token's sentence speaks of drugs
}

func newNote(a *extract.Analysis, l *lexicon) *note {
	n := &note{Analysis: a, lex: l, facts: make([]facts, len(a.Tokens))}
	cache := l.spellings.Get().(*spellings)
	for i, token := range a.Tokens {
		n.facts[i] = cache.facts(l, a.Words[i], token, a.Doc.Text)
	}
	l.spellings.Put(cache)
	for i, token := range a.Tokens {
		if token.Gap == text.Line && n.capitalised(i-2) && n.hyphenated(i-2) {
			f := l.facts(a.Words[i-2].Fold+a.Words[i].Fold, n.facts[i-2].shape&^inflected)
			n.facts[i-2].is, n.facts[i-2].shape = f.is, f.shape
		}
	}
	for _, s := range a.Sentences {
		n.flag(extract.Range{From: s.From, To: min(s.From+1, s.To)}, opening)
	}
	for _, m := range a.Mentions {
		if m.To == m.From+1 && m.Concept.Kind != vocab.Drug && n.onlyLooksLikeTerm(m.From) {
			continue
		}
		if n.flag(m.Range, term); m.Concept.Kind == vocab.Drug {
			n.flag(m.Range, drug)
		}
		if n.possessiveEnd(m.From+1) < m.To {
			n.flag(m.Range, longTerm)
		}
	}
	for _, m := range a.Measurements {
		if m.Test != nil || !m.Unit.Empty() {
			n.flag(m.Number, measured)
		}
	}
	n.markSuspects()
	return n
}

// onlyLooksLikeTerm reports whether a name was read as a term for the sake of its stem, as Marie is for "marié".
func (n *note) onlyLooksLikeTerm(i int) bool {
	if !n.is(i, person|place) || n.is(i, foreign|eponym) || len(n.Tokens[i].In(n.Doc.Text)) > len(n.fold(i)) && !n.lex.accented[n.fold(i)] && !n.has(i, inflected) {
		return false
	}
	if !n.capitalised(i) || n.has(i, upper) {
		return n.is(i, given) && !n.is(i, ambiguous) && !n.has(i, inflected) && n.adjoins(i) && (n.is(i-1, title|role) && !n.is(i-1, nameField) || n.is(i+1, family) && !n.is(i+1, ambiguous))
	}
	if !n.lex.capitalNouns && !n.has(i, opening) && n.word(i-1) && !n.has(i-1, capital) && n.sameLine(i) && !n.digits(i+1) && !n.symbol(i+1, ":") {
		return true
	}
	return !n.is(i, ambiguous) && !n.has(i, inflected)
}

func shapeOf(word string) (s shape) {
	first, size := utf8.DecodeRuneInString(word)
	if second, _ := utf8.DecodeRuneInString(word[size:]); size == len(word) || second == '.' || unicode.IsMark(second) && len(word) <= size+2 {
		s = letter
	}
	if !unicode.IsUpper(first) {
		return s
	}
	if s == 0 && (!strings.ContainsFunc(word[size:], unicode.IsLower) || len(word) > 2 && !strings.ContainsFunc(strings.TrimSuffix(word, "s"), unicode.IsLower)) {
		s = upper
	}
	return s | capital
}

func (n *note) flag(r extract.Range, s shape) {
	for i := r.From; i < r.To; i++ {
		n.facts[i].shape |= s
	}
}

// add records an identifier, unless the range is empty.
func (n *note) add(from, to int, kind kind) {
	if r := (extract.Range{From: from, To: to}); !r.Empty() {
		if n.flag(r, taken); kind == kindPlace || kind == kindAddress || kind == kindInstitution {
			n.facts[from].shape |= placeStart
			n.facts[to-1].shape |= placeEnd
		} else if kind == kindName {
			n.facts[from].shape |= nameStart
			n.facts[to-1].shape |= nameEnd
		}
		start, end := n.Bytes(r)
		n.found = append(n.found, finding{start, end, kind})
	}
}

func (n *note) inside(i int) bool       { return uint(i) < uint(len(n.Tokens)) }
func (n *note) is(i int, t trait) bool  { return n.inside(i) && n.facts[i].is&t != 0 }
func (n *note) has(i int, s shape) bool { return n.inside(i) && n.facts[i].shape&s != 0 }
func (n *note) free(i int) bool         { return n.inside(i) && n.facts[i].shape&taken == 0 }
func (n *note) word(i int) bool         { return n.inside(i) && n.Tokens[i].Kind == text.Word }
func (n *note) digits(i int) bool       { return n.inside(i) && n.Tokens[i].Kind == text.Number }
func (n *note) grammar(i int) bool      { return n.inside(i) && n.Words[i].IsGrammar() }
func (n *note) glued(i int) bool        { return n.inside(i) && n.Tokens[i].Gap == text.NoGap }
func (n *note) sameLine(i int) bool     { return n.inside(i) && n.Tokens[i].Gap <= text.Space }
func (n *note) near(i int) bool         { return n.inside(i) && n.Tokens[i].Gap <= text.Line }
func (n *note) integer(i int) int       { return number(n.fold(i)) }

// wide reports whether a tab or several spaces stand before a token, as between the fields of a form.
func (n *note) wide(i int) bool {
	if i <= 0 || !n.sameLine(i) {
		return false
	}
	gap := n.Doc.Text[n.Tokens[i-1].End:n.Tokens[i].Start]
	return gap == "\t" || utf8.RuneCountInString(gap) > 1
}

// tabbed reports whether a tab stands before a token.
func (n *note) tabbed(i int) bool {
	return i > 0 && n.sameLine(i) && strings.Contains(n.Doc.Text[n.Tokens[i-1].End:n.Tokens[i].Start], "\t")
}

// capitalised reports whether a token is a word of several letters that starts with a capital.
func (n *note) capitalised(i int) bool { return n.has(i, capital) && !n.has(i, letter) }

func (n *note) fold(i int) string {
	if !n.inside(i) {
		return ""
	}
	return n.Words[i].Fold
}

// symbol reports whether a token is one of some ASCII characters, or folds to one.
func (n *note) symbol(i int, set string) bool {
	fold := n.fold(i)
	return len(fold) == 1 && strings.IndexByte(set, fold[0]) >= 0
}

// past returns the index after token i if that is one of the symbols, and else i.
func (n *note) past(i int, set string) int {
	if n.symbol(i, set) && n.sameLine(i) {
		return i + 1
	}
	return i
}

// hyphenated reports whether a word is split at the end of a line.
func (n *note) hyphenated(i int) bool {
	return n.symbol(i+1, "-") && n.glued(i+1) && n.word(i+2) && n.Tokens[i+2].Gap == text.Line && (!n.has(i+2, capital) || n.has(i, upper))
}

// match returns the end of the longest phrase of the wanted lists that starts at i, or zero.
func (n *note) match(i int, wanted trait) int {
	if !n.inside(i) {
		return 0
	}
	if f := &n.facts[i]; f.starts&wanted != 0 && f.phrases > 0 {
		for _, p := range n.lex.phrases[f.phrases-1] {
			if end := i + 1 + len(p.rest); p.is&wanted != 0 && end <= len(n.Words) &&
				slices.EqualFunc(p.rest, n.Words[i+1:end], func(fold string, w *extract.Word) bool { return fold == w.Fold }) {
				return end
			}
		}
	}
	if n.facts[i].is&wanted != 0 {
		return i + 1
	}
	return 0
}

// ends reports whether a wanted phrase may end at token i, which spares most searches for one.
func (n *note) ends(i int, wanted trait) bool {
	return n.inside(i) && (n.facts[i].is|n.facts[i].ends)&wanted != 0
}

// matchBefore reports whether a wanted phrase ends just before token i.
func (n *note) matchBefore(i int, wanted trait) bool {
	const longest = 4
	for from := i - 1; from >= max(0, i-longest) && n.ends(i-1, wanted); from-- {
		if n.match(from, wanted) == i {
			return true
		}
	}
	return false
}

// skip passes over the wanted phrases and the symbols on one line.
func (n *note) skip(i int, wanted trait, symbols string) int {
	const most = 8
	for range most {
		if end := n.match(i, wanted); end > 0 && n.sameLine(i) {
			i = end
		} else {
			i = n.past(i, symbols)
		}
	}
	return i
}

// common reports whether a word is known as something other than a name.
func (n *note) common(i int) bool {
	if !n.word(i) || n.has(i, suspect) || n.hyphenated(i) && n.is(i, person) && !n.is(i, ambiguous) {
		return !n.word(i)
	}
	const wordLists = ordinary | structural | eponymAfter | eponymBefore | month | unit | filler | addressPart | dateCue
	return n.grammar(i) || n.is(i, wordLists) || n.has(i, term) || n.lex.knows(n.Words[i].Stem) || hasEnding(n.fold(i), n.lex.wordEndings) ||
		(n.has(i, upper) || !n.has(i, capital)) && !n.is(i, person|place) && n.lex.everyday[n.fold(i)]
}

// listed reports whether a word is in a wanted list, and has no likely other meaning.
func (n *note) listed(i int, wanted trait) bool {
	switch {
	case !n.is(i, wanted) || n.is(i, ambiguous|ordinary|structural|month|unit) || n.is(i, foreign) && n.is(i, connector) || n.grammar(i) || n.has(i, term):
		return false
	case n.is(i, foreign) || n.has(i, inflected):
		return !n.common(i) && !n.lex.everyday[n.fold(i)] && (len(n.fold(i)) > 3 || !n.is(i, foreign) && !n.has(i, upper)) && (n.has(i, capital) && !n.has(i, opening|upper) || !n.familiar(i))
	}
	return !n.has(i, upper) || len(n.fold(i)) > 3 && !n.lex.everyday[n.fold(i)]
}

// strange reports whether a capitalised word is one that neither the lists nor the note know as an ordinary word.
func (n *note) strange(i int) bool {
	if n.has(i, suspect) || !n.capitalised(i) || n.common(i) {
		return n.has(i, suspect)
	}
	if n.lower == nil {
		n.lower = make(map[string]bool, len(n.Words)/4)
		for k, w := range n.Words {
			if n.word(k) && !n.has(k, capital|taken) && n.facts[k].is|n.facts[k].starts == 0 {
				n.lower[w.Fold] = true
			}
		}
	}
	return !n.lower[n.fold(i)]
}

// fieldLabel reports whether a word starts the label of a form's next field.
func (n *note) fieldLabel(i int) bool {
	if end := n.match(i, structural); end > 0 && n.symbol(n.past(end, "."), ":") {
		return true
	}
	return n.symbol(i+1, ":") && !n.is(i, person|place) && (!n.adjoins(i) || n.has(i-1, capital) || !n.word(i-1) || !n.ends(i-1, personCue|placePreposition|role|title) || n.familiar(i))
}

// quantity reports whether a unit starts at token i, so that the number before it is no identifier.
func (n *note) quantity(i int) bool {
	if !n.sameLine(i) || n.symbol(i+1, "#") {
		return false
	}
	if n.symbol(i, "/") {
		i++
	}
	end := n.match(i, unit)
	return n.symbol(i, "%") || end > 0 && !n.symbol(end, ":") && (!n.grammar(i) || n.symbol(end, "/")) && (!n.has(i, capital) || !n.has(i, letter) || n.symbol(end, "/"))
}
