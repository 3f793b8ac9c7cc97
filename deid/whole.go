package deid

import (
	"casebook/extract"
	"casebook/lang"
	"casebook/text"
)

// withWholeWords undoes the analysis's splitting of words that look run
// together. That reads "UCSF" as "U CSF", and would leave half of a name behind.
func withWholeWords(a *extract.Analysis, pack *lang.Pack) *extract.Analysis {
	split := func(i int) bool {
		return i > 0 && a.Tokens[i].Gap == text.NoGap && a.Tokens[i].Kind == text.Word && a.Tokens[i-1].Kind == text.Word
	}
	first := 0
	for first < len(a.Tokens) && !split(first) {
		first++
	}
	if first == len(a.Tokens) {
		return a
	}
	// The analysis is this package's own, so it is changed in place.
	moved, count := make([]int, len(a.Tokens)+1), 0
	joined := map[int]bool{}
	for i, token := range a.Tokens {
		if moved[i] = count; count > 0 && token.Gap == text.NoGap && token.Kind == text.Word && a.Tokens[count-1].Kind == text.Word {
			a.Tokens[count-1].End, joined[count-1] = token.End, true
			continue
		}
		a.Tokens[count], a.Words[count] = token, a.Words[i]
		count++
	}
	moved[len(a.Tokens)] = count
	a.Tokens, a.Words = a.Tokens[:count], a.Words[:count]
	for i := range joined {
		fold := pack.Fold(a.Tokens[i].In(a.Doc.Text))
		a.Words[i] = &extract.Word{Fold: fold, Stem: pack.Stem(fold)}
	}
	move := func(r *extract.Range) { r.From, r.To = moved[r.From], moved[r.To] }
	for i := range a.Sentences {
		move(&a.Sentences[i].Range)
	}
	for i := range a.Mentions {
		r := &a.Mentions[i].Range
		if move(r); joined[r.From] && r.To == r.From+1 {
			r.To = r.From
		}
	}
	for i := range a.Measurements {
		move(&a.Measurements[i].Number)
	}
	return a
}
