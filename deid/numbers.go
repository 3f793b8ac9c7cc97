package deid

import (
	"net/netip"
	"strings"
)

// longestCode bounds every walk along glued tokens, so that time stays linear on any text.
const longestCode = 80

// webAddress finds e-mail addresses, URLs and host names from a symbol inside them.
func (n *note) webAddress(i int) {
	kind, inner := kindURL, "./:-_?=&%#~+@"
	switch {
	case n.symbol(i, "@") && n.word(i+1) && (n.glued(i+1) || n.symbol(i+2, ".") && n.glued(i+3)):
		kind, inner = kindEmail, ".-_+'%"
	case !n.glued(i) || !n.glued(i+1):
		return
	case n.symbol(i, ":") && n.symbol(i+1, "/") && n.symbol(i+2, "/"):
	case n.symbol(i, ".") && n.fold(i-1) == "www":
	case n.symbol(i, ".") && n.is(i+1, domain) && len(n.fold(i-1)) > 3 && n.word(i-1) && !n.has(i+1, capital) && (len(n.fold(i+1)) > 2 && !n.grammar(i+1) || n.symbol(i+2, "/") || !n.grammar(i+1) && !n.common(i-1)):
	default:
		return
	}
	part := func(k int) bool { return n.free(k) && (n.word(k) || n.digits(k) || n.symbol(k, inner)) }
	from, to := i, i+2
	if !n.glued(i) && !n.glued(i+1) && part(i-1) {
		from-- // "name @ host.org"
	}
	for from > i-longestCode && n.glued(from) && part(from-1) && !n.symbol(from-1, ":") {
		from--
	}
	for part(to) && (n.glued(to) || n.symbol(to-1, "-") && n.near(to)) || n.symbol(to, "@") && n.glued(to) {
		to++
	}
	for to > i+2 && n.symbol(to-1, ".:?-'") {
		to--
	}
	if kind == kindURL && strings.Contains(n.Doc.Text[n.Tokens[from].Start:n.Tokens[to-1].End], "@") {
		kind = kindEmail
	}
	n.add(from, to, kind)
}

// handle finds the account's name after "Instagram:" or "login".
func (n *note) handle(i int) {
	end := n.match(i, handleCue)
	from := n.past(end, ":")
	to := from + 1
	for n.glued(to) && to < from+longestCode && (n.alphanumeric(to) || n.symbol(to, "._-") && n.glued(to+1)) {
		to++
	}
	if end > 0 && n.sameLine(from) && n.word(from) && n.free(from) && (to > from+1 && !n.symbol(from+1, "-") || from > end && !n.familiar(from) && !n.grammar(from)) {
		n.add(from, to, kindID)
	}
}

// coordinates finds a latitude with its longitude.
func (n *note) coordinates(i int) {
	precise := func(k int) bool {
		whole, decimals, _ := strings.Cut(n.fold(k), ".")
		return len(decimals) >= 4 && number(decimals) >= 0 && number(whole) > 0 && number(whole) <= 180
	}
	if !precise(i) {
		return
	}
	for next := i + 1; next < i+6 && n.sameLine(next) && (!n.word(next) || n.has(next, letter)); next++ {
		if precise(next) {
			n.add(i, next+1, kindPlace)
			return
		}
	}
}

// code is a run of letters and digits with the punctuation inside it.
type code struct {
	from, to int
	// digits counts all, and longest those in the longest unbroken run.
	digits, longest, groups, letters int
	decimal, slash                   bool
}

func (n *note) alphanumeric(i int) bool { return n.free(i) && (n.word(i) || n.digits(i)) }

func (n *note) codeAt(from int) code {
	c := code{from: from, to: from}
	for i := from; i < from+longestCode && n.alphanumeric(i); {
		if n.digits(i) {
			for group := range strings.FieldsFuncSeq(n.fold(i), func(r rune) bool { return r < '0' || r > '9' }) {
				c.digits, c.longest, c.groups = c.digits+len(group), max(c.longest, len(group)), c.groups+1
			}
			c.decimal = c.decimal || strings.ContainsAny(n.fold(i), ",'") || strings.Count(n.fold(i), ".") == 1
		} else {
			c.letters += len(n.fold(i))
		}
		c.to, i = i+1, i+1
		if n.glued(i) && (n.symbol(i, "-/_") && !n.is(i+1, phoneCue) || n.symbol(i, ".") && n.digits(i+1)) && n.near(i+1) && (n.glued(i+1) || !n.sameLine(i+1) && !n.symbol(i, ".") && n.digits(i+1)) {
			c.slash, i = c.slash || n.symbol(i, "/"), i+1
		} else if !n.glued(i) {
			break
		}
	}
	return c
}

// codeLetters reports whether a word in lower case is only a few letters of a code.
func (n *note) codeLetters(i int) bool {
	return n.word(i) && len(n.fold(i)) <= 3 && !n.has(i, capital) && !n.common(i) && !n.familiar(i) && (n.has(i, letter) || !strings.ContainsAny(n.fold(i), "aeiou"))
}

// groupsEnd passes over the further groups of a number that is written with spaces, and counts their digits.
func (n *note) groupsEnd(i int, withLetters bool) (end, digits int) {
	end = i
	for limit := i + 16; i < limit; {
		at := n.past(n.past(n.past(i, ")"), "-/"), "(")
		c := n.codeAt(at)
		short := withLetters && n.has(at, capital) && c.letters <= 3 && !n.fieldLabel(at) && (n.has(at, upper|letter) && !n.is(at, structural)) || withLetters && n.codeLetters(at)
		wrapped := n.near(at) && n.digits(at) && c.digits > 1 && !n.symbol(c.to, ".)") || n.near(at) && c.digits > 2
		if c.to == at || !n.sameLine(at) && !wrapped || c.decimal || c.letters > 0 && !short && (!withLetters || c.digits < 3) || n.quantity(c.to) || n.numericDateEnd(at) > 0 && c.groups > 2 {
			break
		}
		if i = c.to; c.digits > 0 || (n.has(at, letter) || short && !n.common(at)) && (!n.word(i) || !n.sameLine(i)) {
			end, digits = i, digits+c.digits
		}
	}
	return end, digits
}

// cuedNumber finds whatever code follows words such as "MRN" or "tel.".
func (n *note) cuedNumber(i int) {
	kind, end := kindID, n.match(i, idCue)
	if phone := n.match(i, phoneCue); phone > 0 && phone >= end {
		kind, end = kindPhone, phone
	}
	if end == 0 || n.glued(end) && n.digits(end) && len(n.fold(end)) < 4 || n.fold(i) == "x" && (n.digits(i-1) && n.free(i-1) || !n.glued(end) || n.has(i, capital)) {
		return
	}
	from := n.skip(end, filler|idCue|phoneCue, ".:#=-'\")")
	if !n.near(from) || !n.sameLine(from) && !n.symbol(from-1, ":") && n.codeAt(from).digits < 4 {
		return
	}
	start := n.past(n.past(n.past(from, "("), "+"), "(")
	c := n.codeAt(start)
	if c.to == start || c.digits == 0 && (!n.has(start, upper|letter) && !n.codeLetters(start) || c.letters > 4) || c.decimal && c.digits < 6 || n.quantity(c.to) || n.digits(start) && n.symbol(start+1, "/") && n.quantity(start+1) {
		return
	}
	to, more := n.groupsEnd(c.to, kind == kindID)
	least := 4
	if n.symbol(from-1, ":#") || c.letters > 0 && (c.digits > 0 || n.has(start, upper)) || kind == kindPhone && (n.has(i-1, taken) || n.has(i-2, taken)) {
		least = 3
	}
	if c.digits+more < least || c.groups > 2 && n.numericDateEnd(start) == to || to == start+1 && isYear(n.integer(start)) && least == 4 {
		return
	}
	if n.glued(from) && n.symbol(from-1, "-") && n.glued(from-1) && n.has(from-2, upper) {
		from -= 2 // the cue is the code's own prefix
	}
	n.add(from, to, kind)
}

// longNumber finds numbers that are too long to be anything but identifiers.
func (n *note) longNumber(i int) {
	from := i
	for from > i-6 && n.glued(from) {
		if n.word(from-1) && n.free(from-1) {
			from--
		} else if n.symbol(from-1, "-_/") && n.glued(from-1) && n.has(from-2, upper|letter) && n.free(from-2) {
			from -= 2
		} else {
			break
		}
	}
	c := n.codeAt(from)
	if c.groups == 4 && c.digits > 5 && isIP(n.fold(i)) {
		n.add(i, i+1, kindURL)
		return
	}
	if c.to <= i || c.decimal && c.longest < 6 || n.quantity(i+1) || n.quantity(c.to) || n.symbol(from-1, "<>^") || n.has(i, term) {
		return
	}
	international := n.symbol(from-1, "+") && n.glued(from)
	bracketed := n.symbol(from-1, "(") && n.symbol(c.to, ")")
	if c.letters == 0 && (c.digits > 1 || international || n.integer(i) <= 2 && len(n.fold(i+1)) == 2) {
		to, more := n.groupsEnd(c.to, false)
		if total := c.digits + more; more > 0 && total <= 19 && (international && total >= 8 || total >= 9 && !c.slash && !n.has(i, measured) && !n.series(from, to) || n.fold(i)[0] == '0' && total >= 8) {
			if international || bracketed {
				from--
			}
			n.add(from, to, phoneOrID(international || total <= 11 && c.longest < 6))
			return
		}
	}
	switch {
	case n.has(i, measured) && c.digits < 8:
	case international && c.digits >= 8:
		n.add(from-1, c.to, kindPhone)
	case c.letters > 0 && (c.longest >= 5 || c.digits >= 6 && c.groups <= 4 && n.has(from, capital) && !c.slash || c.digits >= 7 && c.longest >= 4):
		if !n.is(from, ordinary) || n.has(from, capital) {
			n.add(from, c.to, kindID)
		}
	case c.letters > 0:
	case c.groups == 2 && c.digits <= 8 && n.afterResult(from):
	case c.longest >= 6 && !strings.HasSuffix(n.fold(c.to-1), "000") || c.longest >= 8,
		c.slash && c.groups == 2 && c.longest >= 4 && c.digits >= 7 && !n.series(from, c.to) && (isYear(n.integer(from)) || isYear(n.integer(c.to-1)) || c.longest > 4):
		n.add(from, c.to, phoneOrID(n.fold(from)[0] == '0' && c.digits >= 9 && !c.slash))
	case c.digits >= 7 && c.groups > 1 && (!c.slash || c.longest > 3) && !n.series(from, c.to) && (c.groups > 2 || c.longest > 3) && c.longest > 1 && (c.longest > 2 || c.digits >= 10):
		n.add(from, c.to, phoneOrID(c.digits == 10 || c.digits == 7 || n.symbol(from-1, "(")))
	}
}

// afterResult reports whether a result stands just before token i, which may then start its reference range.
func (n *note) afterResult(i int) bool {
	for k := i - 1; k > i-12 && n.sameLine(k+1); k-- {
		if n.has(k, measured) {
			return n.integer(i) < n.integer(i+2) && n.symbol(i+1, "-")
		}
	}
	return false
}

func isIP(s string) bool {
	_, err := netip.ParseAddr(s)
	return err == nil
}

func phoneOrID(phone bool) kind {
	if phone {
		return kindPhone
	}
	return kindID
}

// series reports whether numbers read as a range or a list of amounts: all years, or all round.
func (n *note) series(from, to int) bool {
	years, round := true, true
	for i := from; i < to; i++ {
		if n.digits(i) {
			years = years && isYear(n.integer(i))
			round = round && (strings.HasSuffix(n.fold(i), "0") || i == from && n.fold(i+1) == "000")
		}
	}
	return years || round
}

// oldestKept is the highest age that is too common to single anyone out.
const oldestKept = 89

// oldestAge is where ages give way to other numbers.
const oldestAge = 124

// coldestFahrenheit is where 92F, a woman, gives way to a temperature.
const coldestFahrenheit = 95

func (n *note) age(i int) {
	end := n.match(i, oldAge)
	if end > 0 && len(n.fold(i)) >= 9 && n.match(n.past(end, "-"), ageAfter) == 0 && end == i+1 {
		n.add(i, end, kindAge) // a word that holds the age, such as "nonagenarian"
		return
	}
	if end > 0 {
		for last := end; last < i+5 && n.word(n.past(last, "-")) && n.match(n.past(last, "-"), ageAfter) == 0; {
			if last = n.past(last, "-") + 1; n.match(n.past(last, "-"), ageAfter) > 0 {
				end = last
			}
		}
	} else if whole, _, _ := strings.Cut(strings.ReplaceAll(n.fold(i), ",", "."), "."); number(whole) > oldestKept && number(whole) <= oldestAge {
		end = i + 1
	} else {
		return
	}
	before := i
	if n.symbol(i-1, ":=(,") {
		before--
	}
	after := n.past(n.past(end, "-."), "-")
	if n.symbol(end, "/") && n.symbol(end+1, "mfw") && n.has(end+1, capital) && !n.glued(end+2) {
		n.add(i, end, kindAge) // under "Age/Sex"
		return
	}
	sex := n.has(after, letter) && n.has(after, capital) && n.symbol(after, "mf") && n.glued(after) && !n.has(i, measured) && (n.has(i, opening) || n.integer(i) < coldestFahrenheit || n.symbol(after, "m") || n.grammar(i-1) && !n.has(i, measured) && n.word(after+1))
	apposition := n.symbol(i-1, "(,") && n.symbol(end, "),.") && (n.has(i-2, nameEnd) || n.capitalised(i-2) && !n.common(i-2) && !n.has(i-2, upper))
	if n.is(end, ordinalEnding) && n.glued(end) && n.match(end+1, ageOrdinal) > 0 {
		n.add(i, end+1, kindAge) // "100th birthday"
	} else if n.match(after, ageAfter) > 0 && n.near(after) && (!n.grammar(after) || !n.digits(after+1) && (!n.word(after+1) || !n.has(i, measured) && !n.has(i-1, term))) || n.matchBefore(before, ageBefore) && !n.quantity(end) || sex || apposition {
		n.add(i, end, kindAge)
	}
}
