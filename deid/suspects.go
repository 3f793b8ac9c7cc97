package deid

import (
	"strings"

	"casebook/extract"
)

// support is how strongly the words around one suggest that it is a name.
type support int

const (
	unsupported support = iota
	possible            // after "with" or "from"
	hinted              // beside a name, before "RN" or "born", or alone in a cell
	announced           // by "daughter" or "lives in"
	afterTitle
)

// leastOdds is, by support, the likeness from which an unlisted word is suspect.
var leastOdds = [...]float32{unsupported: 2.5, possible: 0, hinted: -1.5, announced: -4, afterTitle: -6}

// markSuspects finds the words that are probably names where capitals cannot
// show it: in text of one case, at the start of a sentence, and among German
// nouns. It gives them the shape of a name, so that every rule reads them as one.
func (n *note) markSuspects() {
	careless := false
	for _, s := range n.Sentences {
		if careless = n.careless(s, careless); careless {
			n.raiseCase(s.Range)
		}
		for i := s.From; i < s.To; i++ {
			if n.has(i, alien) {
				n.facts[i].shape = capital | suspect | alien
				continue
			}
			careless := careless || n.symbol(i+1, "_") || n.symbol(i-1, "_") // a file's name
			if !n.word(i) || !careless && !n.has(i, capital) && !n.is(i, person) && !n.ends(i-1, title) && !n.ends(i-2, title) {
				continue
			}
			if n.isSuspect(i, careless) {
				if !n.has(i, capital) || n.has(i, upper) {
					n.facts[i].shape |= recased
				}
				n.facts[i].shape = n.facts[i].shape&^upper | capital | suspect
			}
		}
	}
}

// raiseCase reads text without capitals as if it were all capitals, which say as little, so that one set of rules serves both.
func (n *note) raiseCase(r extract.Range) {
	if !n.caseless(r.From) {
		return
	}
	for i := r.From; i < r.To; i++ {
		if !n.word(i) || n.has(i, capital) {
			continue
		}
		s := capital | upper
		if n.has(i, letter) {
			s = capital
		}
		// Elsewhere the rules trust a short word in capitals to be an initial, a code or an acronym.
		if len(n.fold(i)) > 4 || n.facts[i].is|n.facts[i].starts != 0 && !n.has(i, letter) && !n.is(i, unit) || n.symbol(i+1, ".") && n.has(i, letter) && n.is(n.cueEnd(i)-1, title|role) {
			n.facts[i].shape |= s
		}
	}
}

// careless reports whether a sentence's writer did without capitals, or did without anything else.
func (n *note) careless(s extract.Sentence, before bool) bool {
	first := s.From
	for first < s.To && (!n.word(first) || n.has(first, letter) && n.has(first, capital) && n.has(first+1, upper)) {
		first++
	}
	if !n.has(first, capital) {
		return before || !n.sameLine(s.From) && (s.From == 0 || !n.near(s.From)) || n.caseless(first)
	}
	lower := 0
	for i := first; i < s.To && lower <= (s.To-s.From)/8; i++ {
		if n.word(i) && !n.has(i, upper|letter) && !n.is(i, unit) {
			lower++
		}
	}
	return lower <= (s.To-s.From)/8
}

// longestName is the length beyond which a word is a compound or a chemical.
const longestName = 20

func (n *note) isSuspect(i int, careless bool) bool {
	if n.has(i, letter|drug) || n.grammar(i) || n.is(i, ordinary|structural|month|unit|addressPart|eponymAfter|eponymBefore|dayWord|dateCue) || n.glued(i+1) && n.digits(i+1) && !n.is(i, person) {
		return false
	}
	fold, lower, listed := n.fold(i), !n.has(i, capital), n.is(i, person|place)
	switch {
	case listed && !lower && !n.has(i, upper):
		// The rules can see it, unless only a chance likeness of stems hides it.
		if !n.has(i, inflected) || n.has(i, opening|term) || n.lex.capitalNouns || n.lex.everyday[fold] || n.support(i) == unsupported {
			return false
		}
	case listed && !n.isListedSuspect(i, careless):
		return false
	case !listed:
		if n.has(i, term) || n.is(i, eponym) || len(fold) < 3 || len(fold) > longestName || n.lex.everyday[fold] || n.compounded(i) {
			return false
		}
		s := n.support(i)
		short := len(fold) == 3 || len(fold) == 4 && n.has(i, upper) && !careless
		if short && s < announced || lower && !careless && s < afterTitle || n.odds(i, careless) < leastOdds[s] {
			return false
		}
	}
	return !n.eponymous(n.wordStart(i), n.wordEnd(i)) && !n.dosed(i+1)
}

// odds adds what else is known of an unlisted word to its likeness.
func (n *note) odds(i int, careless bool) float32 {
	fold := n.fold(i)
	odds := n.lex.likeness().odds(fold)
	proper := n.has(i, capital) && !n.has(i, upper) && (!n.has(i, opening) || n.afterShortForm(i) || n.cellStart(n.wordEnd(i)))
	switch {
	case n.familiar(i) && proper && !n.lex.capitalNouns && n.lex.dayFirst && !hasEnding(fold, n.lex.wordEndings):
		return odds - 1
	case n.familiar(i):
		return odds - 3.5
	case n.lex.builtOnName(fold):
		odds += 2.5
	case n.lex.capitalNouns && n.lex.builtOnWord(fold):
		return odds - 3.5
	}
	switch {
	case n.has(i, upper) && !careless, len(fold) <= 4:
		odds -= 1.5 // more likely a short form
	case proper && n.lex.capitalNouns && (len(fold) > shortNoun || !n.is(i-1, placePreposition|role) && !n.is(i+1, personVerb)):
		odds += 0.5
	case proper && n.lex.capitalNouns:
		odds += 2.5
	case proper:
		odds += 1.5
	case careless && n.support(i) > unsupported:
		odds += 0.8 // nothing else will find it
	}
	return odds
}

// afterShortForm reports whether the dot before token i may close a short form that no list has.
func (n *note) afterShortForm(i int) bool {
	return n.symbol(i-1, ".") && n.sameLine(i) && n.word(i-2) && len(n.fold(i-2)) <= 6 && !n.familiar(i-2) && !n.has(i-2, term|upper|suspect) && !n.is(i-2, person|place|unit|month)
}

// compounded reports whether a word is part of one such as "ileo-colic" or "Charcot-Leyden".
func (n *note) compounded(i int) bool {
	known := func(k int) bool {
		return n.word(k) && !n.has(k, suspect) && (n.is(k, eponym) || !n.is(k, person|place|connector|institution|streetAfter) && (n.has(k, term) || n.familiar(k)))
	}
	return n.symbol(i+1, "-") && n.glued(i+1) && n.glued(i+2) && (known(i+2) || !n.has(i+2, capital) && n.has(i, capital)) || n.glued(i) && n.symbol(i-1, "-") && n.glued(i-1) && known(i-2)
}

func (n *note) wordStart(i int) int {
	for limit := i - 4; i > limit && n.glued(i) && n.symbol(i-1, "-") && n.word(i-2); {
		i -= 2
	}
	return i
}

func (n *note) isListedSuspect(i int, careless bool) bool {
	word := n.has(i, term) || n.familiar(i) || n.is(i, particle|connector)
	plain, s := !word && !n.is(i, ambiguous|eponym), n.support(i)
	switch length := len(n.fold(i)); {
	case s == afterTitle:
		return careless || !word
	case length < 3 && (s < announced || word) || n.compounded(i):
		return false
	case !careless && !n.has(i, upper):
		return plain && n.is(i, person) && (s == announced && n.is(i, given) || n.has(i-1, recased) && n.sameLine(i) || n.is(i, given) && n.named(i+1) && !n.is(i, foreign))
	case plain:
		return s > possible || length > 3 && (s == possible || !n.is(i, foreign) && (careless || length > 4) || careless && length > 5)
	case !careless || n.is(i, foreign) && word:
		return false
	case !word:
		return s >= hinted || s == possible && !n.is(i, ambiguous)
	}
	return s == announced && (n.is(i, given) && !n.has(i, term) || n.is(i, place) && n.matchBefore(n.cueEnd(i), placeCue) || n.afterBed(i)) ||
		n.has(i-1, suspect) && n.is(i-1, given) && n.adjoins(i) && n.is(i, family) && !n.has(i, term) ||
		n.is(i, given) && n.adjoins(i+1) && n.listed(i+1, family) && !n.familiar(i+1) && !n.is(i+1, eponym) && !n.has(i, term)
}

// familiar reports whether a word is a form of one that the lists or the vocabulary know.
func (n *note) familiar(i int) bool {
	stem := n.Words[i].Stem
	return !n.hyphenated(i) && n.lex.everyday[n.fold(i)] || n.lex.everydayStems[stem] || n.lex.knows(stem) || hasEnding(n.fold(i), n.lex.wordEndings)
}

// cueEnd returns where a cue that introduces token i would end.
func (n *note) cueEnd(i int) int {
	for limit := i - 2; i > limit && (n.symbol(i-1, ":,(\"'/") || n.symbol(i-1, ".") && len(n.fold(i-2)) <= 4); {
		i--
	}
	return i
}

func (n *note) support(i int) support {
	before, end := n.cueEnd(i), n.wordEnd(i)
	if n.is(before-1, particle|connector|filler) && n.is(before-2, role) && !n.is(before-2, nameField) || n.is(before-1, verb) && n.is(before-2, role) && n.is(before-2, nameField) && n.has(i, upper) {
		before-- // "mother of", "PCP IS"
	}
	doubtful := n.is(before-1, ambiguous) && !n.symbol(before, ".") || n.is(before-1, nameField) && n.is(before-1, role) && !n.symbol(before, ":") && !n.is(i, given) || n.symbol(before, ",(")
	cued := n.near(i) && n.matchBefore(before, title|role|nameField|placeCue|streetBefore|closing)
	switch {
	case cued && !doubtful && n.is(before-1, title) && !n.digits(before-2), n.is(i-1, particle) && n.is(n.cueEnd(i-1)-1, title) && n.sameLine(i):
		return afterTitle
	case cued && !doubtful && n.is(before-1, role) && !n.is(i, person) && (!n.has(i, capital) || n.has(i, upper)) && !n.symbol(before, ":") && !n.is(before-1, personCue):
		return hinted // a verb is as likely
	case cued && !doubtful, n.roleAfter(end), n.matchBefore(before, closing) && !n.sameLine(end), n.afterBed(i), n.is(i-1, particle) && n.afterBed(i-1), n.agedAt(end) && n.has(i, capital) && !n.has(i, upper),
		n.has(i-1, recased) && n.is(i-1, given) && n.adjoins(i) && !n.is(i-1, ambiguous) && n.is(n.cueEnd(i-1)-1, personCue|role|title):
		return announced
	case n.sameLine(i) && n.named(i-1), n.symbol(i-1, "-,_") && n.sameLine(i) && n.named(i-2), n.symbol(end, "_") && n.named(end+1), n.is(i-1, particle) && n.named(i-2),
		cued && n.has(i, upper) && n.is(before-1, role) && !n.symbol(before, ",("), n.fillsField(i, end), n.joins(i-1) && n.named(i-2), n.joins(end) && n.named(end+1), n.symbol(end, "(") && n.has(end+1, upper) && len(n.fold(end+1)) == 2 && n.symbol(end+2, ")"),
		n.sameLine(end) && (n.named(end) || n.match(end, personVerb|streetAfter|institution) > 0),
		n.match(n.past(end, ",("), afterName|birthCue) > 0, n.has(i, capital) && n.lex.capitalNouns && n.is(end, role) && !n.is(end, nameField) && strings.HasSuffix(n.fold(i), "s"), n.agedAt(end), n.cellStart(i) && n.cellStart(end) && (n.has(i, capital) || n.sameLine(i) || n.sameLine(end)):
		return hinted
	case cued, n.lex.dayFirst && !n.lex.capitalNouns && n.grammar(i-1) && !n.has(i-1, capital) && n.has(i, capital) && !n.has(i, upper|opening) && !n.is(i-1, article|particle|conjunction),
		n.sameLine(i) && n.matchBefore(before, personCue|placePreposition|institutionCue|institution|saint) && !n.symbol(before, ",("),
		n.has(i, capital) && !n.has(i, upper) && (n.symbol(i-1, ":,&") && (!n.lex.capitalNouns || n.named(i-2)) && !n.inList(i) || n.symbol(i-1, "(") && !n.has(i-2, term) && !n.digits(i-2) || n.afterShortForm(i)) && (n.symbol(end, ",;).") || n.cellStart(end)):
		return possible
	}
	return unsupported
}

// fillsField reports whether a capitalised word, or a pair of them around a slash, is all that follows a label.
func (n *note) fillsField(i, end int) bool {
	if n.symbol(i-1, "/") && n.capitalised(i-2) {
		i -= 2
	} else if n.symbol(end, "/") && n.capitalised(end+1) {
		end = n.wordEnd(end + 1)
	}
	return n.symbol(i-1, ":") && n.sameLine(i) && n.capitalised(i) && !n.has(i, upper) && n.cellStart(end) && !n.has(i-2, term) && !n.is(i-2, drugCue|drugWord)
}

// inList reports whether a word follows a clinical term or an ordinary word and a comma, as the items of a list do.
func (n *note) inList(i int) bool { return n.symbol(i-1, ",") && n.has(i-2, term) }

func (n *note) joins(i int) bool {
	return n.is(i, conjunction) || n.symbol(i, "&+") || n.symbol(i, "/") && n.capitalised(i-1) && n.capitalised(i+1)
}

// afterBed reports whether a word follows the number of a bed, as a patient's name does in a handover.
func (n *note) afterBed(i int) bool {
	if n.symbol(i-1, ":-,") {
		i--
	}
	if n.has(i-1, letter) && n.glued(i-1) {
		i--
	}
	return n.digits(i-1) && n.sameLine(i) && n.is(i-2, bed)
}

// named reports whether a word is taken for a name before any rule has run.
func (n *note) named(i int) bool {
	return n.has(i, suspect) || n.listed(i, person) && !n.is(i, eponym) && !n.familiar(i)
}

// roleAfter reports whether a remark such as "(daughter)" or ", his son," starts at token i.
func (n *note) roleAfter(i int) bool {
	at := i + 1
	if n.grammar(at) && !n.is(at, article|conjunction) {
		at++
	}
	end := n.match(at, role)
	return end > 0 && n.sameLine(i) && !n.is(at, closing) && (n.symbol(i, "(") && n.symbol(end, "),") || n.symbol(i, ",") && at > i+1 && n.symbol(end, ","))
}

// suspectedName takes a suspect word that no other rule has.
func (n *note) suspectedName(i int) {
	if n.has(i, alien) {
		n.add(i, i+1, kindName)
		return
	}
	if !n.has(i, suspect) || n.fieldLabel(i) && !n.is(i, person) {
		return
	}
	if s := n.support(i); s < announced && !n.is(i, person|place) {
		makers := n.is(i+1, maker) || n.fold(i-2) == "®" || n.fold(i+2) == "®"
		if makers || s < hinted && n.technical(i, n.wordEnd(i)) && !n.has(i, opening) && (!n.has(i, recased) || s == unsupported) || n.aboutDrugs(i) && n.odds(i, false) < leastOdds[s]+3 {
			return
		}
	}
	if n.is(i-1, particle) && n.afterBed(i-1) {
		n.add(i-1, n.nameEnd(i, guessed), kindName)
	} else if n.is(i, place) && !n.is(i, person) || n.matchBefore(i, placeCue|placePreposition) && !n.matchBefore(i, personCue) || n.symbol(i+1, "(") && n.has(i+2, upper) && len(n.fold(i+2)) == 2 {
		n.add(i, n.wordEnd(i), kindPlace)
	} else if end := n.nameEnd(i, guessed); !n.eponymous(i, end) {
		n.add(i, end, kindName)
	}
}
