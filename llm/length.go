package llm

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/sentences"

	"casebook/text"
)

// Tokens guesses generously how many tokens a model makes of s: digits, signs
// and letters outside ASCII often take one each.
func Tokens(s string) int {
	const lettersPerToken = 3
	letters, others := 0, 0
	for _, r := range s {
		switch {
		case r == ' ':
		case r < utf8.RuneSelf && unicode.IsLetter(r):
			letters++
		default:
			others++
		}
	}
	return (letters+lettersPerToken-1)/lettersPerToken + others
}

// checkWhole fails if the count of prompt tokens shows that the server read only part of the prompt.
func (c *Client) checkWhole(ctx context.Context, request Request, counted int) error {
	if counted == 0 || c.server.refusesLong {
		return nil
	}
	words := 0
	for _, message := range request.Messages {
		words += text.CountWords(message.Content)
	}
	cut := fmt.Errorf("%w: the server read only %d tokens of it; give --llm-context, or raise the server's limit", ErrTooLong, counted)
	if counted < words*9/10 { // no tokenizer makes fewer tokens than words
		return cut
	}
	// A server cuts to its context or to half of it, give or take a few tokens.
	const step, slack = 512, 8
	round := counted > slack && (counted+slack)%step <= 2*slack || counted >= c.server.context-slack
	sparse := false
	c.locked(func() { sparse = counted > max(c.uncutTokens, step) && counted < words*5/4 })
	if !round && !sparse {
		return nil
	}
	// Only a prompt that was read whole is counted as longer when it is made longer.
	longer := request.extended(strings.Repeat("- ", 2*slack))
	longer.MaxTokens, longer.Schema = 2*slack, nil
	_, tokens, err := c.post(ctx, longer, true)
	if err != nil {
		return err
	}
	if tokens.Prompt <= counted {
		return cut
	}
	c.locked(func() { c.uncutTokens = max(c.uncutTokens, counted) })
	return nil
}

// Passage is a range of a text in bytes, end exclusive.
type Passage struct{ Start, End int }

// Split groups passages of s into parts of about most tokens at most. It cuts
// between sentences where it can, and a part repeats the last sentence of the
// one before, since the next sentence often refers to it.
func Split(s string, passages []Passage, most int) (parts [][]Passage) {
	var part []Passage
	var last Passage
	size := 0
	for _, passage := range passages {
		for _, piece := range pieces(s, passage, most) {
			tokens := Tokens(s[piece.Start:piece.End])
			if size+tokens > most && len(part) > 0 {
				parts, part, size = append(parts, part), nil, 0
				if repeated := Tokens(s[last.Start:last.End]); last.End == piece.Start && repeated <= most/4 && repeated+tokens <= most {
					part, size = []Passage{last}, repeated
				}
			}
			if n := len(part) - 1; n >= 0 && part[n].End == piece.Start {
				part[n].End = piece.End
			} else {
				part = append(part, piece)
			}
			last, size = piece, size+tokens
		}
	}
	if len(part) > 0 {
		parts = append(parts, part)
	}
	return parts
}

// pieces cuts a passage into sentences, and a sentence that is too long at a space or else a character.
func pieces(s string, passage Passage, most int) (found []Passage) {
	most = max(most, utf8.UTFMax)
	for segments := sentences.FromString(s[passage.Start:passage.End]); segments.Next(); {
		start, end := passage.Start+segments.Start(), passage.Start+segments.End()
		// No piece has more tokens than bytes.
		for long := Tokens(s[start:end]) > most; long && end-start > most; {
			cut := start + most
			for cut > start+1 && !utf8.RuneStart(s[cut]) {
				cut--
			}
			if space := strings.LastIndexByte(s[start:cut], ' '); space > 0 {
				cut = start + space + 1
			}
			found, start = append(found, Passage{start, cut}), cut
		}
		found = append(found, Passage{start, end})
	}
	return found
}

// InHalves asks about all the things, and about halves of them if the prompt or the reply proves too long.
func InHalves[T any](things []T, ask func([]T) error) error {
	err := ask(things)
	if len(things) < 2 || !errors.Is(err, ErrTooLong) && !errors.Is(err, ErrCutOff) {
		return err
	}
	if err := InHalves(things[:len(things)/2], ask); err != nil {
		return err
	}
	return InHalves(things[len(things)/2:], ask)
}
