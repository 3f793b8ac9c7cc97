package deid

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"casebook/text"
)

// surrogate returns an invented identifier, or "" if there can be none.
func (w *rewriter) surrogate(original string, k kind) string {
	original = w.lex.view(original).text
	fold := strings.Join(strings.Fields(text.Fold(original)), " ")
	switch k {
	case kindName:
		return w.name(original)
	case kindDate:
		return w.shiftWritten(original)
	case kindID, kindPhone:
		return w.scramble(original)
	case kindAge:
		if age := number(digitsOf(original)); age > oldestKept && age <= oldestAge {
			return strconv.Itoa(oldestKept+1) + "+"
		}
	case kindEmail:
		return "user" + strconv.Itoa(w.key.pick(1e6, "email", w.owner, fold)) + "@example.org"
	case kindURL:
		return "https://example.org/" + strconv.Itoa(w.key.pick(1e6, "url", w.owner, fold))
	case kindPlace:
		if len(digitsOf(fold))*2 >= len(fold) || len(fold) <= 2 {
			return w.scramble(original)
		}
		return inCaseOf(original, w.choose("place", w.split(fold).stem))
	case kindInstitution, kindAddress:
		pattern := w.choose(strings.ToLower(Labels[k])+".pattern", fold)
		return inCaseOf(original, strings.NewReplacer(
			"FAMILY", w.choose("family", fold), "PLACE", w.choose("place", fold),
			"NUMBER", strconv.Itoa(1+w.key.pick(98, "house", w.owner, fold))).Replace(pattern))
	}
	return ""
}

// choose picks from a list of surrogates, or else from the list of that name, but nothing that is the patient's own.
func (w *rewriter) choose(list, original string) string {
	entries := w.lex.lists["surrogate."+list]
	if len(entries) == 0 {
		entries = w.lex.lists[list][w.lex.shared[list]:]
	}
	if len(entries) == 0 {
		return ""
	}
	first := w.key.pick(len(entries), list, w.owner, original)
	for i := range entries {
		choice := entries[(first+i)%len(entries)].Phrase
		fold := text.Fold(choice)
		if _, own := w.form(fold, capital); !own && w.lex.base(fold) != original && w.lex.traits(fold)&^(person|place) == 0 {
			return choice
		}
	}
	return ""
}

// split returns the reading of a name that the lists know, or else the likeliest.
func (w *rewriter) split(fold string) reading {
	all := w.lex.readings(nil, fold)
	if !w.lex.inflects() && w.lex.traits(fold)&(person|place) != 0 {
		return all[len(all)-1]
	}
	for _, r := range all {
		if w.lex.bases[r.stem]&(person|place) != 0 {
			return r
		}
	}
	if !w.lex.inflects() {
		return all[len(all)-1]
	}
	return all[0]
}

// name replaces each word by itself, so that "Mrs Novak" still matches "Eva Novak".
func (w *rewriter) name(original string) string {
	var out strings.Builder
	tokens, done := text.Tokenize(nil, original), 0
	for i := 0; i < len(tokens); i++ {
		token := tokens[i]
		written := token.In(original)
		fold, last := wholeWord(original, tokens, i)
		out.WriteString(original[done:token.Start])
		i, done = last, int(tokens[last].End)
		switch {
		case token.Kind == text.Symbol:
			out.WriteString(written)
		case token.Kind == text.Number || utf8.RuneCountInString(fold) == 1:
			out.WriteString(w.scramble(written))
		case w.lex.traits(fold)&particle != 0 && i+1 < len(tokens):
			if tokens[i+1].Kind == text.Symbol && i+2 < len(tokens) {
				i++
			}
			done = int(tokens[i+1].Start)
		default:
			word := w.nameWord(norm.NFC.String(written), fold)
			if word == "" {
				return ""
			}
			out.WriteString(inCaseOf(written, word))
		}
	}
	return out.String()
}

func (w *rewriter) nameWord(written, fold string) string {
	r := w.split(fold)
	is, list := w.lex.bases[r.stem], "family"
	if exact := w.lex.traits(fold); exact&person != 0 && !w.lex.inflects() {
		is = exact
	}
	if is&male != 0 {
		list = "male"
	} else if is&female != 0 {
		list = "female"
	}
	choice := w.choose(list, r.stem)
	// The ending carries case and sex, so it moves to the new name.
	letters := []rune(strings.ToLower(written))
	if choice == "" || r.ending == "" || len(r.ending) >= len(letters) || !strings.HasSuffix(text.Fold(written), r.ending) {
		return choice
	}
	ending := string(letters[len(letters)-len(r.ending):])
	if own := w.split(text.Fold(choice)).ending; w.lex.inflects() && len(own) == 1 {
		_, size := utf8.DecodeLastRuneInString(choice)
		choice = choice[:len(choice)-size]
	}
	return choice + ending
}

// scramble keeps the shape of a code. Its digits depend on the digits alone, so spacing does not change them.
func (w *rewriter) scramble(code string) string {
	digits := digitsOf(code)
	allDigits, fold := w.key.shortened(digits), w.key.shortened(text.Fold(code))
	var stream []byte
	count := 0
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsDigit(r):
			if count%32 == 0 {
				stream = w.key.sum("digits", w.owner, allDigits, strconv.Itoa(count))
			}
			step := int(stream[count%32]) % 10
			if count++; count == 1 && len(digits) > 0 {
				step = (int(digits[0]-'0') + 1 + step%9) % 10 // so that the whole never stays as it was
			}
			return '0' + rune(step)
		case unicode.IsLetter(r):
			own := rune(text.Fold(string(r) + "a")[0]) % 26
			letter := 'a' + (own+26-'a'%26+1+rune(w.key.pick(25, "letter", w.owner, fold, text.Fold(string(r)))))%26
			if unicode.IsUpper(r) {
				return unicode.ToUpper(letter)
			}
			return letter
		case unicode.IsMark(r):
			return -1
		}
		return r
	}, code)
}

// inCaseOf writes a word in capitals or in lower case if the model is.
func inCaseOf(model, word string) string {
	switch {
	case !strings.ContainsFunc(model, unicode.IsLower):
		return strings.ToUpper(word)
	case !strings.ContainsFunc(model, unicode.IsUpper):
		return strings.ToLower(word)
	}
	return word
}
