package fill

import (
	"slices"
	"strings"
	"unicode"

	"casebook/llm"
	"casebook/text"
)

// locator finds a model's quotations in a note. It compares whole tokens, so
// that spacing and case do not matter, but "9.1" is not found in "19.1".
type locator struct {
	text   string
	tokens []text.Token
	folded []string
	places map[string][]int
}

func newLocator(note string) *locator {
	l := &locator{text: note, places: map[string][]int{}}
	l.tokens, l.folded = foldedTokens(note)
	for i, word := range l.folded {
		l.places[word] = append(l.places[word], i)
	}
	return l
}

func foldedTokens(s string) (tokens []text.Token, folded []string) {
	for _, token := range text.Tokenize(nil, s) {
		if word := text.Fold(token.In(s)); word != "" {
			tokens, folded = append(tokens, token), append(folded, word)
		}
	}
	return tokens, folded
}

// find returns the first of a quotation's places.
func (l *locator) find(quotation string, within ...llm.Passage) (llm.Passage, bool) {
	if places := l.placesOf(quotation, within); len(places) > 0 {
		return places[0], true
	}
	return llm.Passage{}, false
}

// placesOf returns where a quotation lies within the given passages: first where it stands exactly, then where it nearly does.
func (l *locator) placesOf(quotation string, within []llm.Passage) []llm.Passage {
	quotation = strings.TrimSpace(quotation)
	if !strings.ContainsFunc(quotation, func(r rune) bool { return unicode.In(r, unicode.L, unicode.N) || r == '+' }) {
		return nil
	}
	// Models add quotation marks and a full stop of their own.
	bare := strings.TrimRight(strings.TrimLeft(quotation, `"'“„«…`), ` "'”»….,;:`)
	for _, wanted := range []string{quotation, strings.TrimPrefix(bare, "...")} {
		var exact, near []llm.Passage
		for _, p := range l.findAll(wanted, within) {
			if l.text[p.Start:p.End] == wanted {
				exact = append(exact, p)
			} else {
				near = append(near, p)
			}
		}
		if all := slices.Concat(exact, near); len(all) > 0 {
			return all
		}
	}
	// Scripts without case are mostly written without spaces, so a quotation may begin inside a token.
	if strings.ContainsFunc(bare, func(r rune) bool { return unicode.Is(unicode.Lo, r) && r > unicode.MaxLatin1 }) {
		for _, p := range within {
			if at := strings.Index(l.text[p.Start:p.End], bare); at >= 0 {
				return []llm.Passage{{Start: p.Start + at, End: p.Start + at + len(bare)}}
			}
		}
	}
	return nil
}

func (l *locator) findAll(quotation string, within []llm.Passage) (all []llm.Passage) {
	_, words := foldedTokens(quotation)
	if len(words) == 0 {
		return nil
	}
	for _, i := range l.places[words[0]] {
		if end := i + len(words); end <= len(l.folded) && slices.Equal(l.folded[i:end], words) {
			place := llm.Passage{Start: int(l.tokens[i].Start), End: int(l.tokens[end-1].End)}
			if slices.ContainsFunc(within, func(p llm.Passage) bool { return p.Start <= place.Start && place.End <= p.End }) {
				all = append(all, place)
			}
		}
	}
	return all
}

// line returns the text around a passage as far as the nearest line breaks or full stops.
func (l *locator) line(p llm.Passage) string {
	end := len(l.text)
	if at := strings.IndexAny(l.text[p.End:], ".\n"); at >= 0 {
		end = p.End + at
	}
	return l.text[strings.LastIndexAny(l.text[:p.Start], ".\n")+1 : end]
}
