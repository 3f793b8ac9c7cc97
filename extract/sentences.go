package extract

import (
	"strings"

	"casebook/text"
)

// longestSentence, in tokens, keeps the work on a note without punctuation linear.
const longestSentence = 400

func (a *Analysis) splitSentences() {
	start, lineStart := 0, 0
	for i := 1; i <= len(a.Tokens); i++ {
		if i == len(a.Tokens) || !a.isLabel && (a.startsSentence(i, lineStart) || i-start >= longestSentence) {
			a.Sentences, start = append(a.Sentences, Sentence{Range: Range{start, i}}), i
		}
		if i < len(a.Tokens) {
			a.marks[i].sentence = int32(len(a.Sentences))
			if a.Tokens[i].Gap >= text.Line {
				lineStart = i
			}
		}
	}
}

func (a *Analysis) startsSentence(i, lineStart int) bool {
	switch a.Tokens[i].Gap {
	case text.Paragraph:
		return true
	case text.Line:
		if !a.isWrapped(i, lineStart) {
			return true
		}
	}
	switch a.Words[i-1].symbol {
	case '.':
		return a.stopsAt(i - 1)
	case '!':
		return a.Words[i].symbol == 0
	case '?':
		answered := a.Words[i].is&cueNegateAnswer != 0 && a.endsPhrase(i+1)
		return a.Words[i].initial && !answered && !a.glued(i)
	}
	return a.Words[i].starts&cueHeading != 0 && a.Words[i].initial && a.runInHeading(i) || a.isSurveyLetter(i)
}

// isWrapped reports whether the line break before token i is only the margin of a page.
func (a *Analysis) isWrapped(i, lineStart int) bool {
	const fullLine = 55 // bytes
	last := a.Words[i-1]
	if a.Words[i].symbol != 0 || a.Words[i].starts&cueHeading != 0 && a.runInHeading(i) {
		return false
	}
	unfinished := last.is&cueFunction != 0 && !last.upper || last.symbol == ','
	if unfinished && last.is&cueNegateAnswer == 0 || a.Words[i].is&(cueOf|cueJoin) != 0 && !a.Words[i].initial {
		return true
	}
	return a.Tokens[i-1].End-a.Tokens[lineStart].Start > fullLine && !a.Words[i].initial && a.Tokens[i].Kind == text.Word
}

// stopsAt reports whether the dot at token i is a full stop.
func (a *Analysis) stopsAt(i int) bool {
	if i == 0 {
		return false
	}
	before, after := a.Words[i-1], a.Words[i+1]
	initials := a.Tokens[i-1].Kind == text.Word && int(a.Tokens[i-1].End-a.Tokens[i-1].Start) > len(before.written)
	switch {
	case a.marksNextWord(i + 1):
		return true
	case after.symbol != 0 && after.symbol != '(' && after.symbol != '-' && after.symbol != '"' && after.symbol != '*':
		return false
	case a.isOrdinalDot(i):
		return false
	case a.Tokens[i+1].Kind == text.Number:
		// "sat. 98%" and "3. 4. 2024" go on; "no pain. 3 days later" does not.
		return !a.glued(i+1) && a.Tokens[i-1].Kind != text.Number && before.is&cueShortened == 0 &&
			(len(before.Fold) > 4 || before.term == 0 && before.stemID == 0 || before.is&cueUnit != 0 && !initials)
	case before.is&cueShortened != 0, a.symbolAt(i-2) == '.' && a.cueBefore(0, i, cueShortened) < i:
		return after.initial && after.is&(cueGrammar|cueNegateBefore) != 0
	case a.Tokens[i-1].Kind == text.Word && (len(before.Fold) == 1 || initials):
		return after.initial && !a.glued(i+1) && (!a.language.terms.continues(before, after))
	case a.Tokens[i-1].Kind == text.Number && after.is&cueMonth != 0:
		return false
	}
	return after.initial || !a.language.terms.continues(before, after)
}

// isOrdinalDot reports whether the dot at token i makes an ordinal, as in the Czech "2. typu" and "III. stupně".
func (a *Analysis) isOrdinalDot(i int) bool {
	if !a.language.dottedOrdinals || a.symbolAt(i) != '.' || i+1 == len(a.Words) {
		return false
	}
	before, after := a.Words[i-1], a.Words[i+1]
	isNumeral := isDigits(before.Fold) && len(before.Fold) < 3 || before.upper && strings.Trim(before.Fold, "ivx") == ""
	return isNumeral && a.Tokens[i+1].Kind == text.Word && a.Tokens[i+1].Gap < text.Line && !after.initial && after.term == 0 && after.starts&cueQualifiers == 0
}

// marksNextWord reports whether token i is the sign in "?pneumonia" or "+orthopnea".
func (a *Analysis) marksNextWord(i int) bool {
	sign := a.symbolAt(i)
	return (sign == '?' || sign == '+') && (i == 0 || !a.glued(i)) && a.glued(i+1) && a.Tokens[i+1].Kind == text.Word
}

// endsPhrase reports whether nothing more of the phrase stands at token i.
func (a *Analysis) endsPhrase(i int) bool {
	if i >= len(a.Tokens) || a.Tokens[i].Gap >= text.Line {
		return true
	}
	switch a.Words[i].symbol {
	case '.', ',', ';', ')', ']', '|', '!':
		return true
	}
	return false
}

// SentenceAt returns the index of the sentence that holds token i.
func (a *Analysis) SentenceAt(i int) int { return int(a.marks[i].sentence) }
