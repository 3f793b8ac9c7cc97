package deid

import (
	"hash/maphash"
	"slices"
	"strings"

	"casebook"
	"casebook/text"
)

// A clue is the hash of a word or number that identifies a patient, with its
// kind and flags in the low byte. At eight bytes each, a corpus's fit in memory.
type clue uint64

const (
	confirmed clue = 0x80 // a person marked it, so it counts in checked notes too
	anyCase   clue = 0x40 // it has no other meaning, so it counts in lower case too
	kindBits  clue = 0x0f
	lowByte   clue = 0xff
)

// clues must be sorted before they are searched.
type clues []clue

func (c clues) sorted() clues {
	slices.Sort(c)
	return slices.Compact(c)
}

// with adds clues, and leaves them unsorted until they fill their room, so that a patient with many notes costs no more for each.
func (c clues) with(more clues) clues {
	if len(c)+len(more) > cap(c) {
		c = c.sorted()
		c = slices.Grow(c, len(more)+len(c)/4)
	}
	return append(c, more...)
}

// find returns the kind of the first clue with a hash that has all the wanted flags.
func (c clues) find(hash, flags clue) (kind, bool) {
	at, _ := slices.BinarySearch(c, hash)
	for ; at < len(c) && c[at]&^lowByte == hash; at++ {
		if c[at]&flags == flags {
			return kind(c[at] & kindBits), true
		}
	}
	return 0, false
}

// any reports whether some clue may have a flag. It looks at no more than limit of them.
func (c clues) any(flag clue, limit int) bool {
	return len(c) > limit || slices.ContainsFunc(c, func(known clue) bool { return known&flag != 0 })
}

// clueMaker turns identifiers into clues.
type clueMaker struct {
	seed maphash.Seed
	lex  *lexicon
	made clues
}

func (m *clueMaker) hash(s string) clue { return clue(maphash.String(m.seed, s)) &^ lowByte }

// fewestDigits keeps short numbers, which are mostly amounts, from being followed.
const fewestDigits = 4

func (m *clueMaker) learnAll(content string, found []finding, flags clue) {
	for _, f := range found {
		m.learn(content[f.Start:f.End], f.Kind, flags)
	}
}

func (m *clueMaker) learn(identifier string, k kind, flags clue) {
	identifier = m.lex.view(identifier).text
	switch k {
	case kindID, kindPhone:
		m.learnCode(identifier, clue(k)|flags)
	case kindName, kindPlace, kindInstitution, kindAddress:
		m.learnWords(identifier, k, flags, k == kindName || flags&confirmed != 0 && !strings.Contains(identifier, " "))
	case kindOther:
		m.learnCode(identifier, clue(k)|flags)
		m.learnWords(identifier, k, flags, flags&confirmed != 0 && !strings.Contains(identifier, " "))
	}
}

func digitsOf(s string) string {
	return strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, s)
}

// learnCode learns a number however it is grouped, and without its leading zeros or country code.
func (m *clueMaker) learnCode(code string, flags clue) {
	const national = 9
	digits := digitsOf(code)
	for _, form := range []string{digits, strings.TrimLeft(digits, "0"), digits[max(0, len(digits)-national):]} {
		if len(form) > fewestDigits || len(form) == fewestDigits && !isYear(number(form)) {
			m.made = append(m.made, m.hash(form)|flags)
		}
	}
	if len(code) >= fewestDigits && digits != "" && digits != code {
		m.made = append(m.made, m.hash(text.Fold(code))|flags)
	}
}

// learnWords learns the words of a name. Those that are also ordinary words count only if all is set.
func (m *clueMaker) learnWords(name string, k kind, flags clue, all bool) {
	tokens := text.Tokenize(nil, name)
	for i := 0; i < len(tokens); i++ {
		token := tokens[i]
		fold, last := wholeWord(name, tokens, i)
		i = last
		is, shape := m.lex.traits(fold), shapeOf(token.In(name))
		ordinary := m.lex.ordinary(fold)
		switch {
		case token.Kind != text.Word || shape&letter != 0 || len(fold) < 2:
		case is&(particle|connector|title|saint|role) != 0 && len(tokens) > 1 && (is&person == 0 || shape&capital == 0 && len(fold) <= 3):
		case !all && (ordinary || len(fold) < 3 || is&(eponym|region) != 0 || shape&capital == 0 && flags&confirmed == 0):
		default:
			made := clue(k) | flags
			if k == kindAddress || k == kindInstitution && is&place != 0 {
				made = clue(kindPlace) | flags
			}
			if !ordinary && (k == kindName || shape&capital == 0) {
				made |= anyCase
			}
			var room [6]reading
			for _, r := range m.lex.readings(room[:0], fold) {
				m.made = append(m.made, m.hash(r.stem)|made)
			}
		}
	}
}

// wholeWord folds the word at token i, with its rest if it is split at the end of a line, and returns its last token.
func wholeWord(content string, tokens []text.Token, i int) (fold string, last int) {
	fold = text.Fold(tokens[i].In(content))
	if i+2 < len(tokens) && tokens[i+2].Gap == text.Line && tokens[i+1].Gap == text.NoGap && tokens[i+2].Kind == text.Word && tokens[i].Kind == text.Word &&
		text.Fold(tokens[i+1].In(content)) == "-" && shapeOf(tokens[i+2].In(content))&(capital|upper) != capital {
		return fold + text.Fold(tokens[i+2].In(content)), i + 2
	}
	return fold, i
}

// ordinary reports whether a folded word has a meaning other than a name.
func (l *lexicon) ordinary(fold string) bool {
	is := l.traits(fold)
	if is&(person|place) != 0 && is&foreign == 0 {
		return is&^(person|place|eponym) != 0
	}
	return is&^(person|place|foreign|eponym) != 0 || l.knows(l.pack.Stem(fold)) || hasEnding(fold, l.wordEndings)
}

// learnMeta learns what a document's id and metadata say of the patient.
func (m *clueMaker) learnMeta(doc *casebook.Document) {
	for _, id := range []string{doc.ID, patientOf(doc)} {
		m.learnCode(id, clue(kindID))
		for word := range strings.FieldsFuncSeq(id, notLetter) {
			if len(word) > 3 || m.lex.traits(text.Fold(word))&person != 0 {
				m.learnWords(strings.ToUpper(word), kindName, 0, false)
			}
		}
	}
	for field, value := range doc.Meta {
		name, value := fieldName(field), m.lex.view(value).text
		k, exact := m.lex.named["field"][name]
		if !exact {
			k = m.lex.kindNamed("field", field)
		}
		switch k {
		case kindOther, kindDate:
			if k == kindDate || !strings.ContainsAny(value, " .:") && len(digitsOf(value)) > 5 {
				m.learnCode(value, clue(k))
			}
		case kindAge:
		case kindID, kindPhone:
			m.learn(value, k, 0)
		default:
			m.learnWords(strings.ToUpper(value), k, 0, exact && k == kindName)
			for word := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ',' || r == ' ' }) {
				m.learnCode(word, clue(k))
			}
		}
	}
}
