// Package tokenizer cuts text into the pieces that an encoder knows, with the
// ids and offsets that Hugging Face's tokenizers library gives. It reads
// tokenizer.json files with WordPiece, byte-level BPE and Unigram models.
package tokenizer

import (
	"slices"
	"unicode"
	"unicode/utf8"
)

// Piece is an entry of the vocabulary, and the bytes of the text that it stands for.
type Piece struct{ ID, Start, End int32 }

// Tokenizer is safe for concurrent use.
type Tokenizer struct {
	raw, normalized addedTokens
	normalize       normalizer
	split           splitter
	model           model
	before, after   []int32
	// trim leaves spaces out of the offsets of byte-level pieces; keepPrefix spares a space that split put first.
	trim, keepPrefix bool
	size             int
}

// char is a character on its way to the model, with the bytes that it came from.
type char struct {
	r          rune
	start, end int32
}

// model appends the pieces of a word. A word that is continued is the later part of one.
type model interface {
	encode(pieces []Piece, word []char, continued bool) []Piece
}

// Size is one more than the highest id.
func (t *Tokenizer) Size() int { return t.size }

// Sequence returns the ids of pieces between the marks that start and end a model's input.
func (t *Tokenizer) Sequence(pieces []Piece) []int32 {
	ids := append(make([]int32, 0, len(pieces)+len(t.before)+len(t.after)), t.before...)
	for _, p := range pieces {
		ids = append(ids, p.ID)
	}
	return append(ids, t.after...)
}

// Marks returns how many ids [Tokenizer.Sequence] puts before and after the pieces.
func (t *Tokenizer) Marks() (before, after int) { return len(t.before), len(t.after) }

// Encode gives what the tokenizers library gives without special tokens,
// truncation or padding. Like it, it reads "</s>" in a text as a control token.
func (t *Tokenizer) Encode(text string) []Piece { return t.encode(text, true, nil) }

// EncodeText is [Tokenizer.Encode] for users' text, in which nothing is a
// control token. No piece reaches across one of the sorted offsets in cuts.
func (t *Tokenizer) EncodeText(text string, cuts []int32) []Piece {
	return t.encode(text, false, cuts)
}

func (t *Tokenizer) encode(text string, controls bool, cuts []int32) []Piece {
	chars := make([]char, 0, utf8.RuneCountInString(text))
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		chars, at = append(chars, char{r, int32(at), int32(at + size)}), at+size
	}
	pieces := make([]Piece, 0, len(chars)/3)
	added := func(p Piece) { pieces = append(pieces, p) }
	t.raw.find(chars, controls, added, func(plain []char) {
		t.normalized.find(t.normalize(plain), controls, added, func(plain []char) {
			t.split(plain, func(word []char) { pieces = t.encodeWord(pieces, word, cuts) })
		})
	})
	if t.trim {
		t.trimSpaces(text, pieces)
	}
	return pieces
}

func (t *Tokenizer) encodeWord(pieces []Piece, word []char, cuts []int32) []Piece {
	next, _ := slices.BinarySearch(cuts, word[0].end)
	from := 0
	for i := 1; i < len(word) && next < len(cuts); i++ {
		if word[i].start < cuts[next] {
			continue
		}
		for next < len(cuts) && cuts[next] <= word[i].start {
			next++
		}
		if i > 1 || word[0].r != metaspace && word[0].r != byteLetters[' '] { // a space belongs to what follows
			pieces, from = t.model.encode(pieces, word[from:i], from > 0), i
		}
	}
	return t.model.encode(pieces, word[from:], from > 0)
}

func (t *Tokenizer) trimSpaces(text string, pieces []Piece) {
	for i := range pieces {
		p := &pieces[i]
		start := p.Start
		for p.Start < p.End && text[p.Start] == ' ' {
			p.Start++
		}
		if t.keepPrefix && start == 0 && p.Start == 1 {
			p.Start = 0
		}
		for p.End > p.Start && text[p.End-1] == ' ' {
			p.End--
		}
	}
}

// addedToken is a text that is always one piece.
type addedToken struct {
	ID         int32  `json:"id"`
	Content    string `json:"content"`
	Special    bool   `json:"special"`
	SingleWord bool   `json:"single_word"`
	StripLeft  bool   `json:"lstrip"`
	StripRight bool   `json:"rstrip"`
	Normalized bool   `json:"normalized"`
	chars      []char
}

// addedTokens are listed by their first character, the longest first.
type addedTokens map[rune][]addedToken

func (a addedTokens) add(token addedToken) {
	first := token.chars[0].r
	a[first] = append(a[first], token)
	slices.SortStableFunc(a[first], func(x, y addedToken) int { return len(y.chars) - len(x.chars) })
}

func (token *addedToken) isAt(chars []char, i int) bool {
	end := i + len(token.chars)
	inWord := func(i int) bool {
		return i >= 0 && i < len(chars) && unicode.In(chars[i].r, unicode.L, unicode.M, unicode.Nd, unicode.Pc)
	}
	return end <= len(chars) && slices.EqualFunc(chars[i:end], token.chars, func(x, y char) bool { return x.r == y.r }) &&
		(!token.SingleWord || !inWord(i-1) && !inWord(end))
}

// find reports, in order, the added tokens in chars and the stretches between them.
func (a addedTokens) find(chars []char, controls bool, added func(Piece), plain func([]char)) {
	from := 0
	for i := 0; i < len(chars) && len(a) > 0; i++ {
		for _, token := range a[chars[i].r] {
			if token.Special && !controls || !token.isAt(chars, i) {
				continue
			}
			start, end := i, i+len(token.chars)
			for token.StripLeft && start > from && unicode.IsSpace(chars[start-1].r) {
				start--
			}
			for token.StripRight && end < len(chars) && unicode.IsSpace(chars[end].r) {
				end++
			}
			if start > from {
				plain(chars[from:start])
			}
			added(Piece{token.ID, chars[start].start, chars[end-1].end})
			from, i = end, end-1
			break
		}
	}
	if from < len(chars) {
		plain(chars[from:])
	}
}

// spell appends the characters as UTF-8, and where each starts and the last ends.
func spell(text []byte, starts []int, chars []char) ([]byte, []int) {
	for _, c := range chars {
		starts = append(starts, len(text))
		text = utf8.AppendRune(text, c.r)
	}
	return text, append(starts, len(text))
}

func pieceOf(id int32, chars []char) Piece { return Piece{id, chars[0].start, chars[len(chars)-1].end} }
