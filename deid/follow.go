package deid

import (
	"slices"
	"strings"
	"sync"

	"casebook/extract"
	"casebook/text"
)

// kept returns, in order, the ranges of the view in which a patient's name or number would mean something else.
func (n *note) kept() (ranges [][2]int) {
	for i := range n.Tokens {
		keep := n.has(i, longTerm) || n.is(i, eponym) && n.eponymous(i, n.wordEnd(i)) || n.digits(i) && (n.has(i, measured) || n.quantity(i+1))
		if keep && n.free(i) {
			start, end := n.Bytes(extract.Range{From: i, To: i + 1})
			ranges = append(ranges, [2]int{start, end})
		}
	}
	return ranges
}

// follower finds a patient's known words and numbers wherever they stand.
type follower struct {
	clueMaker
	known         clues
	confirmedOnly bool
}

func (f *follower) find(s string, flags clue) (kind, bool) {
	if f.confirmedOnly {
		flags |= confirmed
	}
	return f.known.find(f.hash(s), flags)
}

var tokenRoom = sync.Pool{New: func() any { return new([]text.Token) }}

func (f *follower) follow(content string, kept [][2]int) (found []finding) {
	if len(f.known) == 0 {
		return nil
	}
	v := f.lex.view(content)
	content = v.text
	room := tokenRoom.Get().(*[]text.Token)
	defer tokenRoom.Put(room)
	*room = text.Tokenize((*room)[:0], content)
	tokens := *room
	anyLower := f.known.any(anyCase, len(tokens))
	for i, token := range tokens {
		if c := content[token.Start]; token.Kind == text.Symbol || !anyLower && 'a' <= c && c <= 'z' {
			continue
		}
		var k kind
		var last int
		var ok bool
		first := i
		if token.Kind == text.Number {
			k, first, last, ok = f.number(content, tokens, i)
		} else {
			k, last, ok = f.word(content, tokens, i)
		}
		if !ok {
			continue
		}
		if _, keep := slices.BinarySearchFunc(kept, int(token.Start), func(r [2]int, at int) int { return r[0] - at }); !keep {
			found = append(found, finding{int(tokens[first].Start), int(tokens[last].End), k})
		}
	}
	return v.original(found)
}

func (f *follower) word(content string, tokens []text.Token, i int) (k kind, last int, ok bool) {
	written := tokens[i].In(content)
	shape := shapeOf(written)
	fold, last := wholeWord(content, tokens, i)
	if k, ok := f.form(fold, shape); ok || last == i {
		return k, last, ok
	}
	k, ok = f.form(text.Fold(written), shape)
	return k, i, ok
}

// form looks up a word under each of its stems.
func (f *follower) form(fold string, s shape) (kind, bool) {
	if len(fold) < 2 || len(fold) == 2 && s != capital {
		return 0, false
	}
	var room [6]reading
	for _, r := range f.lex.readings(room[:0], fold) {
		if s&capital != 0 {
			if k, ok := f.find(r.stem, 0); ok && (r.ending == "" || len(r.stem) > shortestStem || !f.lex.ordinary(fold)) {
				return k, true
			}
		} else if k, ok := f.find(r.stem, anyCase); ok && (r.ending == "" || len(r.stem) > 3) && !f.lex.ordinary(fold) {
			return k, true
		}
	}
	return 0, false
}

// number looks up the digits from token i on, however they are grouped, and the code that they are part of.
func (f *follower) number(content string, tokens []text.Token, i int) (k kind, first, last int, ok bool) {
	const mostGroups = 8
	joins := func(at int, set string) bool {
		return at >= 0 && at < len(tokens) && (tokens[at].Kind != text.Symbol || strings.Contains(set, tokens[at].In(content)))
	}
	var room [32]byte
	digits := room[:0]
	for at := i; at < i+2*mostGroups && joins(at, "-/.()") && tokens[at].Kind != text.Word && (at == i || tokens[at].Gap < text.Paragraph); at++ {
		if tokens[at].Kind != text.Number || strings.Count(tokens[at].In(content), ".") == 1 && tokens[at].End-tokens[at].Start < 7 {
			continue
		}
		for _, c := range []byte(tokens[at].In(content)) {
			if isDigit(c) {
				digits = append(digits, c)
			}
		}
		if len(digits) >= fewestDigits && (at == i || len(digits) > fewestDigits+1) {
			if found, has := f.find(string(digits), 0); has {
				k, last, ok = found, at, true
			}
		}
	}
	first, end := i, max(i, last)
	for first > i-mostGroups && tokens[first].Gap == text.NoGap && joins(first-1, "-_") {
		first--
	}
	for end < i+3*mostGroups && joins(end+1, "-_") && tokens[end+1].Gap == text.NoGap {
		end++
	}
	for tokens[first].Kind == text.Symbol {
		first++
	}
	for tokens[end].Kind == text.Symbol {
		end--
	}
	if !ok && end > first {
		k, ok = f.find(text.Fold(content[tokens[first].Start:tokens[end].End]), 0)
	}
	return k, first, end, ok
}
