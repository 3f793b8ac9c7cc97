package transformer

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"casebook/encoder"
	"casebook/text"
)

const (
	// windowIDs is the length of a window. Attention costs little at this length, and a sentence or three fit.
	windowIDs = 128
	// marginShare of a window is added as context on a side where it is cut inside a sentence.
	marginShare = 8
)

// Word is what gets a tag: a range of the note in bytes, the place of its first piece in its window, and the number of its pieces.
type Word struct{ Start, End, Row, Pieces int32 }

// Window is a part of a note that the encoder reads at once. Windows may share pieces, but never words.
type Window struct {
	IDs   []int32
	Words []Word
	// Hints is nil, or has the encoder's number of a hint for each id.
	Hints []uint8
}

// seam is how good a place is to end a window.
type seam uint8

const (
	insideWord seam = iota
	betweenWords
	atSpace
	atLine
	atSentence
)

func seamBefore(note string, token text.Token) seam {
	first, _ := utf8.DecodeRuneInString(token.In(note))
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRightFunc(note[:token.Start], unicode.IsSpace))
	switch {
	case token.Gap == text.NoGap:
		return betweenWords
	case token.Gap == text.Paragraph || unicode.Is(unicode.Sentence_Terminal, last) && unicode.IsLetter(first) && !unicode.IsLower(first):
		return atSentence
	case token.Gap == text.Line:
		return atLine
	}
	return atSpace
}

// Windows cuts a note for an encoder, between sentences where it can. No piece reaches from one word into the next.
func Windows(model *encoder.Model, note string) []Window {
	tokens := text.Tokenize(nil, note)
	cuts := make([]int32, len(tokens))
	for i, token := range tokens {
		cuts[i] = token.Start
	}
	pieces := model.Tokenizer.EncodeText(note, cuts)
	words, seams := make([]Word, 0, len(tokens)), make([]seam, len(pieces)+1)
	next := 0
	for _, token := range tokens {
		for next < len(pieces) && pieces[next].End <= token.Start {
			next++
		}
		if next < len(pieces) && pieces[next].Start < token.End { // a word of control characters has no piece
			end := next + 1
			for end < len(pieces) && pieces[end].End <= token.End {
				end++
			}
			words, seams[next] = append(words, Word{token.Start, token.End, int32(next), int32(end - next)}), seamBefore(note, token)
		}
	}
	seams[0], seams[len(pieces)] = atSentence, atSentence

	before, after := model.Tokenizer.Marks()
	size := max(min(windowIDs, model.Config.MaxLength()*marginShare/(marginShare+2))-before-after, 2)
	margin := func(at int) int {
		if seams[at] == atSentence {
			return 0
		}
		return size / marginShare
	}
	var windows []Window
	for from := 0; len(words) > 0; {
		to := windowEnd(seams, from, size)
		start, n := max(from-margin(from), 0), 0
		for ; n < len(words) && int(words[n].Row) < to; n++ {
			words[n].Row += int32(before - start)
		}
		if n > 0 {
			windows = append(windows, Window{IDs: model.Tokenizer.Sequence(pieces[start:min(to+margin(to), len(pieces))]), Words: words[:n]})
		}
		words, from = words[n:], to
	}
	return windows
}

// windowEnd is the last of the best seams that leave the window at least a third full.
func windowEnd(seams []seam, from, size int) int {
	best := min(from+size, len(seams)-1)
	for at := best - 1; at > from+size/3; at-- {
		if seams[at] > seams[best] {
			best = at
		}
	}
	return best
}

// sequence asks for a row of results for each word.
func (w *Window) sequence() encoder.Sequence {
	wanted := make([]int32, len(w.Words))
	for i, word := range w.Words {
		wanted[i] = word.Row
	}
	return encoder.Sequence{IDs: w.IDs, Hints: w.Hints, Wanted: wanted}
}

func sequences(windows []Window) []encoder.Sequence {
	all := make([]encoder.Sequence, len(windows))
	for i, w := range windows {
		all[i] = w.sequence()
	}
	return all
}

func wordsOf(windows []Window) (words []Word) {
	for _, w := range windows {
		words = append(words, w.Words...)
	}
	return words
}
