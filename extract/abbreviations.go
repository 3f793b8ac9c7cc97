package extract

import (
	"slices"
	"strings"

	"casebook/text"
	"casebook/vocab"
)

// defineAbbreviations finds "long form (SHORT)", and makes the short form mean
// what its long form does throughout the note, whatever the vocabulary says.
func (a *Analysis) defineAbbreviations() {
	for _, sentence := range a.Sentences {
		for i := sentence.From + 1; i+2 < sentence.To; i++ {
			if a.Words[i].symbol != '(' {
				continue
			}
			if short := a.shortFormAt(i+1, sentence.To); !short.Empty() {
				if long := a.longFormBefore(short, sentence.From); !long.Empty() {
					a.Abbreviations = append(a.Abbreviations, Abbreviation{Short: short, Long: long})
				}
			}
		}
	}
	if len(a.Abbreviations) == 0 {
		return
	}
	defined := map[string]int{}
	for n, abbreviation := range slices.Backward(a.Abbreviations) {
		defined[a.Words[abbreviation.Short.From].written] = n
	}
	var uses []term
	for i := 0; i < len(a.Words); i++ {
		if a.Words[i].capitals == 0 {
			continue
		}
		n, ok := defined[a.Words[i].written]
		short := a.Abbreviations[n].Short
		use := Range{i, i + short.To - short.From}
		if ok && use.To <= len(a.Words) && a.Text(use) == a.Text(short) {
			a.ShortForms = append(a.ShortForms, Abbreviation{Short: use, Long: a.Abbreviations[n].Long})
			if t, known := a.meaningOfUse(use, a.Abbreviations[n].Long); known {
				uses = append(uses, t)
			}
			i = use.To - 1
		}
	}
	a.replaceTerms(uses)
}

func (a *Analysis) shortFormAt(i, limit int) Range {
	const longest = 10
	end, capitals := i, 0
	for end < limit && (end == i || a.glued(end)) && (a.Tokens[end].Kind != text.Symbol || a.Words[end].symbol == '-') {
		capitals += int(a.Words[end].capitals)
		end++
	}
	short := Range{i, end}
	if capitals < 2 || a.Words[i].capitals == 0 || len(a.Text(short)) > longest || !strings.ContainsRune(");,", rune(a.symbolAt(end))) {
		return Range{}
	}
	return short
}

// longFormBefore follows Schwartz and Hearst (2003): the fewest words before the
// bracket that hold the short form's letters in order, the first at a word's start.
func (a *Analysis) longFormBefore(short Range, floor int) Range {
	letters := strings.Map(func(r rune) rune {
		if r < 'a' || r > 'z' {
			return -1
		}
		return r
	}, text.Fold(a.Text(short)))
	end := short.From - 1
	floor = max(floor, end-min(2*len(letters), len(letters)+5))
	for i := end - 1; i >= floor && letters != ""; i-- {
		if s := a.Words[i].symbol; s != 0 && s != '-' && s != '\'' {
			break
		}
		word := a.Words[i].Fold
		for k := len(word) - 1; k >= 0 && letters != ""; k-- {
			if word[k] == letters[len(letters)-1] && (len(letters) > 1 || k == 0 && a.isContent(i)) {
				letters = letters[:len(letters)-1]
			}
		}
		if letters == "" {
			return Range{i, end}
		}
	}
	return Range{}
}

// meaningOfUse gives a short form the meaning of the longest term in its long
// form. With no such term it has none, unless the vocabulary is sure of it.
func (a *Analysis) meaningOfUse(use, long Range) (term, bool) {
	var main term
	for _, t := range a.termsOver(long) {
		if t.To-t.From >= main.To-main.From && t.From >= long.From {
			main = t
		}
	}
	if own := a.termsOver(use); len(own) > 0 {
		const unambiguous = 4 // letters
		longer := own[0].From < use.From || own[0].To > use.To
		// A long form that is only spelled in a rare way still has its result after it.
		measured := own[0].first(vocab.Test) != nil && own[0].quantitative() != nil && len(a.Text(use)) == unambiguous-1 && a.isBeforeNumber(long.To+use.To-use.From+2)
		if longer || main.Range != long && (len(a.Text(use)) >= unambiguous || measured) {
			return term{}, false
		}
	}
	if 2*(main.To-main.From) <= long.To-long.From {
		return term{Range: use}, true
	}
	return term{Range: use, meanings: main.meanings}, true
}

func (a *Analysis) isBeforeNumber(i int) bool {
	i = a.skip(i, len(a.Words), cueLink|cueCopula)
	return i < len(a.Words) && a.Tokens[i].Kind == text.Number
}

func (a *Analysis) termsOver(r Range) []term {
	return Overlapping(a.terms, r, func(t *term) Range { return t.Range })
}

// replaceTerms puts the uses in place of the terms that they overlap.
func (a *Analysis) replaceTerms(uses []term) {
	a.terms = slices.DeleteFunc(a.terms, func(t term) bool {
		return len(Overlapping(uses, t.Range, func(use *term) Range { return use.Range })) > 0
	})
	a.terms = append(a.terms, slices.DeleteFunc(uses, func(t term) bool { return len(t.meanings) == 0 })...)
	slices.SortStableFunc(a.terms, func(x, y term) int { return x.From - y.From })
}
