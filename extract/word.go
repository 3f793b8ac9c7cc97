package extract

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"casebook/text"
)

// Word is what is known of a token from its spelling alone. Tokens that are spelled alike share one.
type Word struct {
	// Fold is the spelling without case or accents.
	Fold string
	// Stem is shared by the word's inflected forms, and by its right spelling if this is a typing slip.
	Stem string

	written  string
	stemID   int32 // zero if no term has the stem
	term     int32 // the term index's node after this word, or zero
	modifier int32
	phrases  []*phrase
	starts   cue // cues of the phrases that may start here
	is       cue // cues of this word alone
	symbol   byte
	capitals uint8
	initial  bool // starts with a capital
	upper    bool // has capitals only
	denied   bool // a known word behind a negating prefix
	splitAt  uint8
}

// IsGrammar reports whether the word is a function word or a common verb, which name nothing.
func (w *Word) IsGrammar() bool { return w.is&cueGrammar != 0 }

// Joins reports whether the word is "and" or "or".
func (w *Word) Joins() bool { return w.is&cueJoin != 0 }

// Attaches reports whether the word ties a name to the one before it, as "of", "in" and articles do.
func (w *Word) Attaches() bool { return w.is&(cueOf|cueAt|cueArticle) != 0 }

// Negates reports whether the word alone is a negation.
func (w *Word) Negates() bool { return w.is&cueNegateBefore != 0 }

// These bound the memory on an endless corpus. Numbers are cached
// apart, since record numbers and times never stop being new and cost little to read again.
const (
	sharedWordsSize = 1 << 17
	wordCacheSize   = 1 << 15
	numberCacheSize = 1 << 12
)

// wordCache spares folding, stemming and look-ups for all but a spelling's first use.
type wordCache struct {
	language *language
	words    map[string]*Word
	numbers  map[string]*Word
	// raw is room for a note's tokens before repair.
	raw []text.Token
}

func (l *language) takeCache() *wordCache {
	select {
	case cache := <-l.caches:
		return cache
	default:
		return &wordCache{language: l, words: map[string]*Word{}, numbers: map[string]*Word{}}
	}
}

func (l *language) putCache(cache *wordCache) {
	select {
	case l.caches <- cache:
	default:
	}
}

func (c *wordCache) word(written string) *Word {
	known, limit, read := c.words, wordCacheSize, (*language).sharedWord
	if written != "" && '0' <= written[0] && written[0] <= '9' {
		known, limit, read = c.numbers, numberCacheSize, (*language).readWord
	}
	w := known[written]
	if w == nil {
		if len(known) >= limit {
			clear(known)
		}
		w = read(c.language, written)
		known[w.written] = w
	}
	return w
}

// sharedWords lets all workers' caches point to one Word for a spelling, so that more cores take little more memory.
type sharedWords struct {
	sync.Mutex
	words map[string]*Word
}

func (l *language) sharedWord(written string) *Word {
	l.shared.Lock()
	w := l.shared.words[written]
	l.shared.Unlock()
	if w != nil {
		return w
	}
	w = l.readWord(written)
	l.shared.Lock()
	defer l.shared.Unlock()
	if l.shared.words == nil || len(l.shared.words) >= sharedWordsSize {
		l.shared.words = map[string]*Word{}
	}
	l.shared.words[w.written] = w
	return w
}

func (l *language) readWord(written string) *Word {
	w := l.newWord(strings.Clone(written))
	l.terms.lookUp(w)
	l.repair(w)
	return w
}

// letter returns a one-letter word without its grammar: the O of "O2" is no "or".
func (c *wordCache) letter(w *Word) *Word {
	key := w.written + "0"
	if c.words[key] == nil {
		bare := *w
		bare.is &^= cueFunction | cueJoin | cueAt | cueOf | cueArticle | cueLink
		bare.starts &^= cueFunction | cueJoin | cueAt | cueOf | cueArticle | cueLink
		c.words[key] = &bare
	}
	return c.words[key]
}

func (l *language) newWord(written string) *Word {
	w := &Word{written: written, Fold: l.pack.Fold(written)}
	w.phrases = l.cues.startingWith(w.Fold)
	for _, p := range w.phrases {
		w.starts |= p.cues
		if len(p.words) == 1 {
			w.is |= p.cues
		}
	}
	w.Stem = w.Fold
	first, _ := utf8.DecodeRuneInString(written)
	if !unicode.IsLetter(first) {
		if len(w.Fold) == 1 && !unicode.IsDigit(first) {
			w.symbol = w.Fold[0]
		}
		return w
	}
	if w.is&cueFunction == 0 {
		w.Stem = l.pack.Stem(w.Fold)
	}
	w.initial, w.upper = unicode.IsUpper(first), strings.IndexFunc(written, unicode.IsLower) < 0
	for _, r := range written {
		if unicode.IsUpper(r) && w.capitals < 255 {
			w.capitals++
		}
	}
	return w
}

// lex tokenises s, and makes one word of dotted initials such as "F.C".
func lex(tokens []text.Token, s string) []text.Token {
	tokens = text.Tokenize(tokens, s)
	isInitial := func(i int) bool { return tokens[i].Kind == text.Word && tokens[i].End-tokens[i].Start == 1 }
	kept := 0
	for i := 0; i < len(tokens); i++ {
		token := tokens[i]
		for isInitial(i) && i+2 < len(tokens) && s[tokens[i].End] == '.' && tokens[i+2].Gap == text.NoGap && isInitial(i+2) {
			i += 2
			token.End = tokens[i].End
		}
		tokens[kept] = token
		kept++
	}
	return tokens[:kept]
}

// spelling returns a token's characters, without the dots between initials.
func spelling(token text.Token, s string) string {
	written := token.In(s)
	if token.Kind == text.Word && len(written) > 2 && written[1] == '.' {
		return strings.ReplaceAll(written, ".", "")
	}
	return written
}
