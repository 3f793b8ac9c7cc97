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
type shape uint16

const (
	capital shape = 1 << iota // starts with a capital
	upper                     // has several letters, all capitals
	letter                    // is one letter, or dotted initials
	opening                   // starts a sentence, where any word has a capital
	term                      // lies in a concept's name
	drug
	measured // lies in a result, dose or duration
	taken
	placeStart
	placeEnd // is the last of a place, address or institution
	nameStart
	nameEnd   // is the last of a name
	inflected // is listed only in another form
	suspect   // is probably a name, whatever its case
	recased   // is a suspect in lower case or in capitals
)

// note is a text that the rules are reading. Its methods take token indices, and accept any.
type note struct {
	*extract.Analysis
	lex     *lexicon
	entries []*entry
	traits  []trait
	shapes  []shape
	found   []finding
	// These are worked out on first use.
	lower    map[string]bool // the words that the note also writes in lower case
	capitals map[string]int  // how often it has each capitalised word
	drugs    []bool          // whether each token's sentence speaks of drugs
}

func newNote(a *extract.Analysis, l *lexicon) *note {
	count := len(a.Tokens)
	n := &note{Analysis: a, lex: l, entries: make([]*entry, count), traits: make([]trait, count), shapes: make([]shape, count)}
	for i, token := range a.Tokens {
		fold := a.Words[i].Fold
		if e := l.words[fold]; e != nil {
			n.entries[i], n.traits[i] = e, e.is
		}
		if token.Kind != text.Word {
			continue
		}
		if n.shapes[i] = shapeOf(token.In(a.Doc.Text)); n.shapes[i]&(capital|letter) == capital || l.inflects() && len(fold) > 4 && n.traits[i] == 0 {
			n.lookUpName(i, fold)
		}
	}
	for _, s := range a.Sentences {
		n.flag(extract.Range{From: s.From, To: min(s.From+1, s.To)}, opening)
	}
	for _, m := range a.Mentions {
		if n.flag(m.Range, term); m.Concept.Kind == vocab.Drug {
			n.flag(m.Range, drug)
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

// lookUpName finds a word in the lists when it is inflected, or split over two lines.
func (n *note) lookUpName(i int, fold string) {
	if n.hyphenated(i) {
		fold += n.fold(i + 2)
		n.traits[i] = n.lex.traits(fold)
	}
	if n.traits[i]&(person|place) != 0 && n.traits[i]&foreign == 0 {
		return
	}
	var room [6]reading
	for _, r := range n.lex.readings(room[:0], fold) {
		if is := n.lex.bases[r.stem]; is != 0 && (len(r.stem) > shortestStem || !n.has(i, upper)) {
			n.traits[i] |= is
			n.shapes[i] |= inflected
		}
	}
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
		n.shapes[i] |= s
	}
}

// add records an identifier, unless the range is empty.
func (n *note) add(from, to int, kind kind) {
	if r := (extract.Range{From: from, To: to}); !r.Empty() {
		if n.flag(r, taken); kind == kindPlace || kind == kindAddress || kind == kindInstitution {
			n.shapes[from] |= placeStart
			n.shapes[to-1] |= placeEnd
		} else if kind == kindName {
			n.shapes[from] |= nameStart
			n.shapes[to-1] |= nameEnd
		}
		start, end := n.Bytes(r)
		n.found = append(n.found, finding{start, end, kind})
	}
}

func (n *note) inside(i int) bool       { return uint(i) < uint(len(n.Tokens)) }
func (n *note) is(i int, t trait) bool  { return n.inside(i) && n.traits[i]&t != 0 }
func (n *note) has(i int, s shape) bool { return n.inside(i) && n.shapes[i]&s != 0 }
func (n *note) free(i int) bool         { return n.inside(i) && n.shapes[i]&taken == 0 }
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
	if e := n.entries[i]; e != nil && e.starts&wanted != 0 {
		for _, p := range e.phrases {
			if end := i + 1 + len(p.rest); p.is&wanted != 0 && end <= len(n.Words) &&
				slices.EqualFunc(p.rest, n.Words[i+1:end], func(fold string, w *extract.Word) bool { return fold == w.Fold }) {
				return end
			}
		}
	}
	if n.traits[i]&wanted != 0 {
		return i + 1
	}
	return 0
}

// ends reports whether a wanted phrase may end at token i, which spares most searches for one.
func (n *note) ends(i int, wanted trait) bool {
	return n.inside(i) && (n.traits[i]&wanted != 0 || n.entries[i] != nil && n.entries[i].ends&wanted != 0)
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
	return !n.has(i, upper) || len(n.fold(i)) > 3
}

// strange reports whether a capitalised word is one that neither the lists nor the note know as an ordinary word.
func (n *note) strange(i int) bool {
	if n.has(i, suspect) || !n.capitalised(i) || n.common(i) {
		return n.has(i, suspect)
	}
	if n.lower == nil {
		n.lower = make(map[string]bool, len(n.Words)/4)
		for k, w := range n.Words {
			if n.word(k) && n.shapes[k]&(capital|taken) == 0 && n.entries[k] == nil {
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
	return n.symbol(i+1, ":") && !n.is(i, person|place)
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
