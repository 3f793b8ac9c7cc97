package extract

import (
	"strings"

	"casebook/text"
)

// repair tries to make sense of a word that no term or list knows.
func (l *language) repair(w *Word) {
	if w.stemID != 0 || w.starts != 0 || w.capitals == 0 && !isLetters(w.Fold) || len(w.written) > 64 {
		return
	}
	for _, prefix := range l.negatingPrefixes {
		if rest, ok := strings.CutPrefix(w.Fold, prefix); ok && len(rest) > 4 && l.terms.namesCondition(l.pack.Stem(rest)) {
			w.Stem, w.denied = l.pack.Stem(rest), true
			l.terms.lookUp(w)
			return
		}
	}
	if right := l.terms.spellings.correct(w.Fold); right != "" {
		w.Stem = l.pack.Stem(right)
		l.terms.lookUp(w)
		return
	}
	w.splitAt = uint8(l.seam(w))
}

func isLetters(s string) bool { return s != "" && s[0] >= 'a' }

// seam finds where a unit runs into the name of a test, as in "mmHgFC".
func (l *language) seam(w *Word) int {
	const longestUnit = 5
	if len(w.Fold) != len(w.written) {
		return 0
	}
	for at := min(longestUnit, len(w.Fold)-1); at > 0; at-- {
		unit, name := w.Fold[:at], w.Fold[at:]
		isUnit := false
		for _, p := range l.cues.byFirst[unit] {
			isUnit = isUnit || p.cues&cueUnit != 0 && len(p.words) == 1
		}
		if isUnit && l.terms.stemID(l.pack.Stem(name)) != 0 && (at > 2 && len(name) > 1 || w.written[at] < 'a') {
			return at
		}
	}
	return 0
}

// read fills in the tokens and their words, mending what hurried typing does to
// them. Tokens still cover the note's own characters.
func (a *Analysis) read(cache *wordCache) {
	s := a.Doc.Text
	raw := lex(cache.raw[:0], s)
	cache.raw = raw
	a.Tokens, a.Words = make([]text.Token, 0, len(raw)+2), make([]*Word, 0, len(raw)+2)
	add := func(token text.Token, w *Word) { a.Tokens, a.Words = append(a.Tokens, token), append(a.Words, w) }
	for i := 0; i < len(raw); i++ {
		token := raw[i]
		w := cache.word(spelling(token, s))
		if a.skimmed {
			add(token, w)
			continue
		}
		if w.splitAt > 0 && i > 0 && (raw[i-1].Kind == text.Number && token.Gap == text.NoGap || w.splitAt > 2 && raw[i-1].Kind != text.Word) && int(token.End-token.Start) == len(w.written) {
			unit := token
			unit.End = token.Start + int32(w.splitAt)
			add(unit, cache.word(unit.In(s)))
			token.Start, token.Gap = unit.End, text.NoGap
			w = cache.word(token.In(s))
		}
		switch {
		case token.Kind == text.Number && isOxygen(raw, i, s, cache):
			add(text.Token{Start: token.Start, End: token.Start + 1, Kind: text.Word, Gap: token.Gap}, cache.letter(cache.word("O")))
			token.Start, token.Gap, w = token.Start+1, text.NoGap, cache.word("2")
		case token.Kind == text.Word && i+1 < len(raw) && raw[i+1].Kind == text.Number && raw[i+1].Gap == text.NoGap:
			if merged := zeroInsideWord(raw[i:], s, cache); merged != nil {
				token.End, w = raw[i+2].End, merged
				i += 2
				break
			}
			token, w = zeroBeforeSubscript(token, w, &raw[i+1], s, cache)
			if w.upper && len(w.Fold) == 1 && w.is&cueFunction != 0 {
				w = cache.letter(w)
			}
			if subscript, ok := cutSubscript(w, &raw[i+1], s, cache); ok {
				add(token, w)
				token, w = subscript, cache.word(subscript.In(s))
			}
		}
		add(token, w)
	}
}

// zeroInsideWord reads "C0VID" as COVID.
func zeroInsideWord(raw []text.Token, s string, cache *wordCache) *Word {
	if raw[1].In(s) != "0" || len(raw) < 3 || raw[2].Kind != text.Word || raw[2].Gap != text.NoGap {
		return nil
	}
	if w := cache.word(withLetterO(raw[0].In(s)) + raw[2].In(s)); w.stemID != 0 {
		return w
	}
	return nil
}

func withLetterO(s string) string {
	if s == strings.ToLower(s) {
		return s + "o"
	}
	return s + "O"
}

// zeroBeforeSubscript reads "Sp02" as SpO2 by moving the zero from the number into the word.
func zeroBeforeSubscript(token text.Token, w *Word, number *text.Token, s string, cache *wordCache) (text.Token, *Word) {
	digits := number.In(s)
	if len(digits) < 2 || digits[0] != '0' {
		return token, w
	}
	mended := cache.word(withLetterO(token.In(s)))
	if !cache.language.terms.continues(mended, cache.word(digits[1:2])) {
		return token, w
	}
	token.End++
	number.Start++
	return token, mended
}

// cutSubscript takes the 2 of "SpO298%" off the value that follows it.
func cutSubscript(w *Word, number *text.Token, s string, cache *wordCache) (text.Token, bool) {
	digits := number.In(s)
	terms := cache.language.terms
	if len(digits) < 3 || digits[1] < '0' || !strings.HasSuffix(w.Fold, "o") || len(w.Fold) > 4 || !terms.continues(w, cache.word(digits[:1])) {
		return text.Token{}, false
	}
	subscript := *number
	subscript.End = subscript.Start + 1
	number.Start++
	return subscript, true
}

// isOxygen reports whether token i is an "02" that is no part of a date, time or quantity.
func isOxygen(raw []text.Token, i int, s string, cache *wordCache) bool {
	if raw[i].In(s) != "02" || i == 0 || i+1 == len(raw) || raw[i-1].Kind != text.Word {
		return false
	}
	next := cache.word(raw[i+1].In(s))
	gluedDigits := i+2 < len(raw) && raw[i+1].Gap == text.NoGap && raw[i+2].Gap == text.NoGap && raw[i+2].Kind == text.Number
	return !gluedDigits && (next.is|cache.word(raw[i-1].In(s)).is&cueMonth)&(cueUnit|cueMonth) == 0
}
