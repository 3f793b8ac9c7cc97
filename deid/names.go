package deid

// certainty says how sure a rule is that a name starts at a token.
type certainty uint8

const (
	guessed certainty = iota
	titled            // any capitalised word will do for the first
	fielded           // and for the rest of the field
)

const (
	mostNameWords = 6
	// shortNoun is the length beyond which an unknown German word is more likely a compound than a first name.
	shortNoun = 9
)

// wordEnd passes over a word with what is joined to it: Smith-Jones, O'Brien, or the rest of it on the next line.
func (n *note) wordEnd(i int) int {
	for limit := i + 8; i < limit && n.glued(i+1) && n.word(i+2) && n.free(i+2); i += 2 {
		joined := n.symbol(i+1, "-") && n.near(i+2) && n.has(i+2, capital) && (n.glued(i+2) || !n.sameLine(i+2)) ||
			n.symbol(i+1, "-") && n.glued(i+2) && (!n.has(i, capital) || n.has(i, recased) && !n.common(i+2) || !n.common(i+2) && len(n.fold(i+2)) <= 5) ||
			n.symbol(i+1, "-") && n.glued(i+2) && n.symbol(i+3, "-") && n.glued(i+3) && n.has(i+4, capital) ||
			n.symbol(i+1, "'") && n.glued(i+2) && (len(n.fold(i+2)) > 2 && len(n.fold(i)) <= 4 || n.fold(i+2) == "h")
		if !joined && !n.hyphenated(i) {
			break
		}
	}
	return i + 1
}

// possessiveEnd passes over "'s".
func (n *note) possessiveEnd(i int) int {
	if !n.symbol(i, "'") || !n.glued(i) {
		return i
	}
	if n.fold(i+1) == "s" && n.glued(i+1) {
		return i + 2
	}
	if last := n.fold(i - 1); last != "" && last[len(last)-1] == 's' {
		return i + 1
	}
	return i
}

// initialEnd returns the end of an initial with its dot, or zero.
func (n *note) initialEnd(i int) int {
	switch {
	case !n.has(i, letter) && (!n.is(i, shortName) || !n.symbol(i+1, ".")) || !n.has(i, capital) || !n.free(i) || n.is(i, idCue) && n.wide(i):
		return 0
	case n.symbol(i+1, ".") && n.glued(i+1):
		return n.pastHyphen(i + 2)
	case n.grammar(i) && (!n.capitalised(i+1) || n.has(i+1, upper|recased)) && n.word(i+1), n.glued(i+1) && !n.symbol(i+1, ",;)?!") && n.possessiveEnd(i+1) == i+1, n.symbol(i+1, ":"):
		return 0
	}
	return i + 1
}

// pastHyphen passes over the hyphen in "J.-P.".
func (n *note) pastHyphen(i int) int {
	if n.symbol(i, "-") && n.glued(i) && n.glued(i+1) && n.has(i+1, letter) {
		return i + 1
	}
	return i
}

// nameSoFar is the state of a name that is being read.
type nameSoFar struct {
	certainty
	words int
	last  int // the last whole word
	// open is set while the surname is still to come.
	open, afterInitial bool
}

// continues reports whether the word at i belongs to the name.
func (n *note) continues(i int, s nameSoFar) bool {
	switch {
	case !n.word(i) || !n.free(i):
		return false
	case n.has(i, letter):
		return n.has(i, capital) && n.wordEnd(i) > i+1
	case s.words == 0 && s.certainty == guessed && !s.afterInitial:
		return true
	case n.is(i, structural|streetBefore) && (!n.is(i, person) || n.is(i, foreign) || s.words > 0 && !s.open) || n.fieldLabel(i) && (s.words > 0 && !s.open || n.common(i)):
		return false
	case s.words > 0 && n.wide(i) && n.common(i) && !n.is(i, person):
		return false
	case !n.has(i, capital):
		lowerCase := s.words == 0 || !n.has(s.last, capital)
		return lowerCase && n.sameLine(i) && (n.listed(i, person) || s.certainty == fielded && !n.grammar(i) && (s.words == 0 || n.is(i, person) || !n.common(i)) ||
			s.open && s.words > 0 && (n.is(i, family) && !n.grammar(i) || s.certainty > guessed && !n.common(i)))
	case n.listed(i, person) || n.hyphenated(i) && s.open && n.sameLine(i):
		return true
	case s.words == 0 && s.certainty > guessed:
		return n.is(i, person) || !n.common(i) || n.sameLine(i) && (!n.has(i, upper) || !n.has(i, term) && !n.grammar(i)) && (!n.grammar(i) || !s.afterInitial)
	case n.grammar(i):
		return s.open && !s.afterInitial && n.sameLine(i) && n.is(i, family) && !n.is(i, foreign)
	case !n.sameLine(i) || s.afterInitial:
		return (s.open || s.afterInitial && s.words == 0) && (n.is(i, family) || !n.common(i))
	case s.certainty == fielded:
		return !n.is(i, generic)
	case n.is(i, person):
		return !n.has(i, term) || s.open
	case n.has(i, upper) && (!n.has(s.last, upper) || n.familiar(i) && !n.symbol(i+1, ",")):
		return (s.open || s.words == 1 && n.has(s.last, recased) && !n.familiar(i) && len(n.fold(i)) > 4 && n.odds(i, true) > leastOdds[announced]) && !n.common(i)
	case s.open:
		return !n.common(i) || n.has(i, upper) && !n.has(i, term) && n.symbol(i+1, ",") || !n.has(i, upper|term) && !n.is(i, generic|month) && (!n.lex.capitalNouns || s.certainty == titled)
	}
	return !n.common(i) && (!n.lex.capitalNouns || s.words == 1 && !n.is(s.last, family) &&
		(len(n.fold(i)) <= shortNoun+4 || !n.word(n.wordEnd(i)) || n.match(i+1, personVerb|birthCue) > 0 || hasEnding(n.fold(i), n.lex.familyEndings)))
}

// nameEnd returns the end of the name that starts at token i, which is i if none does.
func (n *note) nameEnd(i int, c certainty) int {
	s, end := nameSoFar{certainty: c, last: -1, open: true}, i
	for at := i; s.words < mostNameWords && at < i+40 && (at == i || n.near(at)); {
		if next := n.initialEnd(at); next > 0 && (at == i || n.sameLine(at) || s.open) {
			at, end, s.afterInitial = next, next, true
			continue
		}
		word := at
		for word < at+3 && n.is(word, particle) && n.free(word) && (n.word(word+1) || n.symbol(word+1, "'")) {
			word = n.past(word+1, "'")
		}
		state := s
		if word > at {
			state.open = true
			if !n.has(word, capital) || !n.near(word) || n.common(word) && !n.is(word, person) && !n.has(at, capital) && (n.is(word, ordinary) || n.lex.capitalNouns || n.has(word, upper)) || !n.continues(word, state) ||
				!s.open && !n.has(at, capital) && (n.is(word, place) && !n.is(word, family) || n.lex.capitalNouns && !n.is(word, family)) {
				word, state = at, s
			}
		}
		if !n.continues(word, state) {
			break
		}
		end = n.wordEnd(word)
		s.words, s.last, s.afterInitial = s.words+1, word, false
		s.open = n.is(word, given) && (s.open || !n.is(word, family)) || s.words == 1 && c > guessed && !n.is(word, family) && !n.lex.capitalNouns && !n.lex.inflects() && n.sameLine(end)
		at = end
		// "Novák, Jan" has the surname first.
		if n.symbol(at, ",") && n.sameLine(at+1) && s.words <= 3 && (c == fielded && n.word(at+1) && (!n.common(at+1) || n.is(at+1, given) && n.has(at+1, capital)) || s.words == 1 && !n.is(word, given) && n.has(at+1, capital) &&
			(n.listed(at+1, given) || n.strange(at+1) && n.symbol(at+2, ",") && n.has(at+3, taken))) {
			at++
		}
	}
	return end
}

// eponymous reports whether the words around a name make it that of a disease, sign, scale or tool.
func (n *note) eponymous(from, to int) bool {
	if n.is(to-1, eponymAfter) && n.symbol(to-2, "-") && to > from+1 {
		return true
	}
	at := n.possessiveEnd(to)
	for k := at; k < at+3 && n.near(k); k++ {
		if k = n.past(k, "-"); n.match(k, eponymAfter) > 0 {
			return n.is(from, eponym) || k <= at+1 && (!n.listed(from, person) || at == to && !n.is(from, female))
		}
		if !n.word(k) || n.grammar(k) || !n.is(from, eponym) && !n.has(k, capital) {
			break
		}
	}
	if n.is(from, eponym) && n.is(from-1, eponymLink) && !n.is(from, given) && n.sameLine(from) && !n.has(from-2, nameEnd) && !n.is(from-2, role) && !n.has(from-1, opening) && !n.is(from, place) {
		return true // "Resektion nach Hartmann"
	}
	if n.listed(from, person) && !n.is(from, eponym|foreign) {
		return false
	}
	before := from
	if n.symbol(before-1, "'.") {
		before--
	}
	if n.matchBefore(before, eponymBefore) && n.near(from) {
		return true
	}
	return n.is(before-1, connector|particle) && n.matchBefore(before-1, eponymBefore)
}

// dosed reports whether a strength or a dosage such as 1-0-1 starts at token i, so that a drug stands before it.
func (n *note) dosed(i int) bool {
	return n.sameLine(i) && (n.symbol(i, "(") && !n.symbol(i+1, "(") && n.dosed(i+1) || n.symbol(i, "|") && n.digits(i+1) && n.quantity(i+2) && n.dosed(i+1) || n.fold(i) == "®" || n.fold(i) == "tm" ||
		n.digits(i) && n.free(i) && (n.quantity(i+1) && n.match(i+1, ageAfter) == 0 || (n.symbol(i+1, "/") || n.symbol(i+1, "-") && len(n.fold(i)) <= 2) && n.digits(i+2) || n.fold(i+1) == "x"))
}

// name finds a name that nothing introduces, by the lists and by its shape.
func (n *note) name(i int) {
	if !n.has(i, capital) {
		if n.listed(i, given) && !n.is(i, foreign) && (n.listed(i+1, family) && n.sameLine(i+1) || len(n.fold(i)) > 3 && n.caseless(i)) && !n.eponymous(i, i+1) {
			n.add(i, n.nameEnd(i, guessed), kindName)
		}
		return
	}
	if n.is(i, structural) && !n.is(i, given) || n.glued(i) && (n.digits(i-1) || n.symbol(i-1, "-/") && (n.has(i-2, term) || n.is(i-2, eponym) && n.free(i-2) && n.eponymous(i-2, i+1))) || n.glued(i+1) && n.digits(i+1) && !n.listed(i, person) {
		return
	}
	if next := n.linkEnd(i); n.common(i) && !n.is(i, person) && (!n.is(i, particle) || n.has(i, upper|letter) && !n.named(next)) && n.initialEnd(i) == 0 {
		return
	}
	end := n.nameEnd(i, guessed)
	if end == i || !n.looksLikeName(i, end) {
		return
	}
	// Czech streets are spelled like surnames, and have no word for "street".
	if house := n.houseEnd(end); n.lex.inflects() && end == i+1 && n.digits(end) && house > end && (!n.word(house) || !n.sameLine(house)) && !n.symbol(house, "/") {
		n.add(i, house, kindAddress)
	} else {
		n.add(i, end, kindName)
	}
}

// bare reports whether an eponym stands for its sign or scale, as in "Murphy +" or "Wells 3".
func (n *note) bare(i int) bool {
	next := n.past(n.possessiveEnd(i+1), ":")
	return !n.is(i, given) && n.sameLine(next) && (n.digits(next) && n.free(next) || n.symbol(next, "+") || romanMonth(n.fold(next)) > 1)
}

// tally counts the kinds of word in a possible name.
type tally struct{ words, initials, listed, names, strange, eponyms, upper int }

func (n *note) tally(from, to int) (t tally) {
	count := func(sum *int, yes bool) {
		if yes {
			*sum++
		}
	}
	for i := from; i < to; i++ {
		if n.has(i, letter) || n.is(i, shortName) {
			count(&t.initials, n.symbol(i+1, ".") && n.has(i, capital))
		} else if n.has(i, capital) && (!n.is(i, particle) || n.is(i, person) || i+1 == to) {
			surname := hasEnding(n.fold(i), n.lex.familyEndings) && !n.common(i) && (!n.has(i, opening|upper) || to > from+1)
			count(&t.words, i == from || !n.symbol(i-1, "-"))
			count(&t.listed, (n.listed(i, person) || surname) && (!n.is(i, eponym) || !n.has(i, inflected) && !n.is(i, foreign) && n.is(i, person) && !n.bare(i)))
			count(&t.names, n.is(i, person) && !n.is(i, foreign) || n.listed(i, person))
			count(&t.strange, !n.is(i, person|eponym) && n.strange(i) && (!n.has(i, opening) || !n.lex.everyday[n.fold(i)] || to > from+1))
			count(&t.eponyms, n.is(i, eponym) || n.has(i, term))
			count(&t.upper, n.has(i, upper))
		}
	}
	return t
}

// nounPair reports whether two unknown German words are more likely a name than two nouns.
func (n *note) nounPair(from, to int) bool {
	return to == from+2 && len(n.fold(from)) <= shortNoun && len(n.fold(from+1)) <= shortNoun+4 && !n.is(from-1, article) &&
		(!n.has(from, opening) || !n.sameLine(to) || n.symbol(to, ","))
}

// pastBrackets passes over a short remark in brackets.
func (n *note) pastBrackets(i int) int {
	for at := i + 1; n.symbol(i, "(") && at < i+8; at++ {
		if n.symbol(at, ")") {
			return at + 1
		}
	}
	return i
}

// agedAt reports whether an age follows a name: ", 54 years" or "is a 54-year-old".
func (n *note) agedAt(i int) bool {
	at := n.past(i, ",(")
	for at < i+3 && n.grammar(at) && !n.is(at, dateCue|conjunction) {
		at++
	}
	unit := n.match(n.past(at+1, "-"), ageAfter)
	return at > i && n.digits(at) && unit > 0 && (n.symbol(i, ",(") || at > i+1 && n.is(i, filler))
}

func (n *note) looksLikeName(from, to int) bool {
	t := n.tally(from, to)
	after := n.skip(to, 0, ",(")
	followed := n.match(after, afterName|birthCue) > 0 && n.sameLine(after) || n.agedAt(to) || n.roleAfter(to) ||
		n.is(to, placePreposition) && n.is(to+1, generic) && t.names > 0 && !n.has(from, term) && !n.familiar(from) ||
		n.match(n.pastBrackets(to), personVerb) > 0 && n.sameLine(to) && !n.grammar(from-1) && (!n.lex.capitalNouns || t.words > 1)
	joined := n.is(from-1, conjunction) && n.has(from-2, nameEnd) && n.sameLine(from) && !n.lex.capitalNouns
	fullName := t.words > 1 && n.listed(from, given) && !n.is(from, eponym)
	switch {
	case t.words == 0:
		return t.initials > 0 && followed && to > from+1 && (t.initials > 1 || len(n.fold(from)) > 1)
	case fullName:
		return true
	case n.eponymous(from, to) || n.dosed(to) && t.listed == 0 || n.common(from) && !n.is(from, person) && t.listed == 0 && n.initialEnd(from) == 0:
		return false
	case t.listed > 0:
		return true
	case (followed || joined) && t.names+t.strange >= t.words && (t.upper == 0 || t.words > 1 || t.names > 0):
		return true
	case t.words > 1 && n.is(from, given) && t.names+t.strange >= t.words && (t.upper == 0 || t.names > 1 || !n.common(from)):
		return !n.grammar(from) || t.names > 1 || !n.has(from, opening)
	case t.initials > 0 && t.upper == 0 && t.names+t.strange >= t.words && !n.matchBefore(from, drugCue):
		// "Vitamin D. Next" has an initial too, so one that comes first must not follow a term.
		return n.initialEnd(from) > 0 && !n.has(from-1, term) && !n.digits(from-1) && (!n.glued(from) || n.symbol(from-1, ":(")) && (t.names > 0 || !n.word(from-1) || n.grammar(from-1)) ||
			!n.has(from, letter) && !n.has(from, term) && (t.names > 0 || !n.has(from, opening))
	}
	return t.words > 1 && t.words <= 4 && t.names+t.strange >= t.words && t.upper < t.words && (!n.lex.capitalNouns || n.nounPair(from, to)) &&
		!n.grammar(from) && !n.matchBefore(from, drugCue) && !n.is(to, maker) && !n.symbol(to, ":") && (!n.has(to, capital) || !n.sameLine(to))
}
