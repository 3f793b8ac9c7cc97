package deid

import (
	"strings"
	"unicode"

	"casebook/extract"
)

// unknownWord takes a capitalised word that nothing explains for a name. Brands
// of drugs look the same, so a sentence that speaks of drugs needs more evidence.
func (n *note) unknownWord(i int) {
	if !n.capitalised(i) || n.glued(i) && !n.symbol(i-1, "(\"',/") {
		return
	}
	end := n.wordEnd(i)
	switch {
	case n.is(i, eponym) && n.has(end-1, letter): // Roux-en-Y
	case n.is(i+2, connector) && end > i+3 && n.symbol(i+1, "-") && n.has(i+4, capital) && !n.has(i+4, term) && n.lex.dayFirst:
		n.add(i, end, kindPlace) // Palais-sur-Vienne
	case n.is(i, person) && !n.grammar(i) && !n.has(i, opening) && !n.is(i, structural) && n.has(end, nameStart) && n.sameLine(end):
		n.add(i, end, kindName) // Wilson is a first name too
	case n.is(i, eponym|ambiguous) && (!n.is(i, person) || n.is(i, foreign)):
	case n.has(i, upper) || n.has(i, term) || n.fieldLabel(i) || n.grammar(i) && (!n.is(i, given) || !n.is(i-1, personCue)):
	case n.has(end, nameStart) && n.sameLine(end) && !n.is(i, structural|ordinary) && !n.lex.capitalNouns && (!n.has(i, opening) || n.strange(i) && n.has(end, upper)):
		n.add(i, end, kindName)
	case n.standsOut(i, end):
		n.add(i, end, kindName)
	case !n.strange(i) || n.eponymous(i, end) || n.dosed(end) || n.glued(end) && n.digits(end):
	case n.signature(i, end), n.subject(i, end) && !n.aboutDrugs(i):
		n.add(i, end, kindName)
	case n.lex.capitalNouns || !n.word(i-1) && !n.symbol(i-1, ",") && (!n.symbol(i-1, "'") || !n.glued(i-1) || !n.word(i-2)) || !n.sameLine(i) || n.has(i, opening) || n.aboutDrugs(i) || n.bare(i) && !n.symbol(end+1, ","):
	case n.has(i-1, capital) && n.free(i-1) && !n.has(i-1, opening) || n.has(end, capital) && n.free(end) && n.sameLine(end):
		// It is part of a heading or of a product's name.
	case n.technical(i, end):
	case n.is(i-1, placePreposition) && !n.is(i-1, dateUntil):
		n.add(i, end, kindPlace)
	case n.digits(end) && n.houseEnd(end) > end:
		n.add(i, n.houseEnd(end), kindAddress)
	default:
		n.add(i, end, kindName)
	}
}

// standsOut reports whether a name that is also a word has a capital for no other reason.
func (n *note) standsOut(i, end int) bool {
	met := n.is(i-1, personCue) && !n.is(i-1, dateCue) && n.adjoins(i)
	if n.lex.capitalNouns { // a noun would have its article
		return n.is(i, person) && !n.is(i, foreign) && !n.eponymous(i, end) && !n.dosed(end) && (met && !n.is(i, eponym) || n.has(i, opening) && n.match(end, personVerb) > 0)
	}
	return n.is(i, person) && !n.is(i, foreign|eponym|structural) && (met || !n.is(i, month|generic)) && !n.has(i, opening) && n.adjoins(i) &&
		n.word(i-1) && !n.has(i-1, capital) && !n.is(i-1, article) && (!n.has(end, capital) || !n.sameLine(end)) && !n.eponymous(i, end) && !n.dosed(end) && !n.digits(end)
}

// technical reports whether a word stands where an eponym, a brand or a nationality would.
func (n *note) technical(i, end int) bool {
	after := n.possessiveEnd(end)
	switch {
	case n.has(i-1, term), n.has(after, term) && n.sameLine(after), len(n.fold(i)) <= 3, n.glued(end) && n.symbol(end, "-"):
		return true
	case n.is(i-1, particle) && n.is(i-1, connector): // "quiste parauretral de Skene"
		for k := i - 2; k > i-5 && n.inside(k) && !n.is(k, role); k-- {
			if n.has(k, term) || n.is(k, eponymBefore) {
				return true
			}
		}
	case !n.lex.dayFirst && n.word(end) && !n.grammar(end) && n.sameLine(end) && !n.is(end, personVerb): // "a Shiley tube"
		return n.is(i-1, article) || !n.grammar(i-1) && !n.is(i-1, personVerb) && n.word(i-1)
	}
	written := n.Tokens[i].In(n.Doc.Text)
	return !n.is(i, person) && !n.has(i, recased) && strings.LastIndexFunc(written, unicode.IsUpper) > 0 && !strings.HasPrefix(written, "M")
}

// signature reports whether a word is alone on the line after a greeting.
func (n *note) signature(i, end int) bool {
	return !n.sameLine(i) && !n.sameLine(end) && n.symbol(i-1, ",") && (!n.sameLine(i-2) || !n.sameLine(i-3) || !n.sameLine(i-4))
}

// subject reports whether a word opens its sentence as a person would: with an age, or with a verb and more than once.
func (n *note) subject(i, end int) bool {
	if !n.has(i, opening) && !n.symbol(i-1, ":") || len(n.fold(i)) > shortNoun {
		return false
	}
	if n.symbol(end, "(") && n.integer(end+1) > 0 && n.symbol(end+2, ")") && n.word(end+3) && n.sameLine(end+3) {
		return true
	}
	if n.lex.capitalNouns || !n.is(end, verb) || !n.sameLine(end) {
		return false
	}
	if n.capitals == nil {
		n.capitals = map[string]int{}
		for k := range n.Tokens {
			if n.capitalised(k) {
				n.capitals[n.fold(k)]++
			}
		}
	}
	return n.capitals[n.fold(i)] > 1
}

// aboutDrugs reports whether the token's sentence names, doses or prescribes a drug.
func (n *note) aboutDrugs(i int) bool {
	if n.drugs == nil {
		n.drugs = make([]bool, len(n.Tokens))
		for _, s := range n.Sentences {
			if n.speaksOfDrugs(s) {
				for k := s.From; k < s.To; k++ {
					n.drugs[k] = true
				}
			}
		}
	}
	return n.drugs[i]
}

func (n *note) speaksOfDrugs(s extract.Sentence) bool {
	for k := s.From; k < s.To; k++ {
		if n.has(k, drug) || n.match(k, drugCue|drugWord) > 0 || n.capitalised(k) && n.free(k) && !n.has(k, term) && n.dosed(k+1) {
			return true
		}
	}
	return s.Section == "medication" || s.Section == "allergy"
}
