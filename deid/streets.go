package deid

import "strings"

// houseEnd passes over a house number with its floor or flat, and returns i if there is none.
func (n *note) houseEnd(i int) int {
	end := i
	for at := i; at < i+20; {
		next := n.skip(at, 0, ",.-/#")
		if !n.sameLine(next) || !n.free(next) || next > at && n.symbol(next-1, ".") && (n.capitalised(next) || n.is(next, idCue) && !n.is(next, addressPart)) {
			break
		}
		switch part := n.match(next, addressPart); {
		case n.digits(next) && len(n.fold(next)) <= 4 && (!n.quantity(next+1) || n.has(next+1, letter) || n.is(next+1, addressPart)) && n.postcodeEnd(next) == 0 && n.match(n.past(next+1, "-"), ageAfter) == 0:
			at, end = next+1, next+1
		case part > 0:
			if at = part; end > i || part > next+1 {
				end = part
			}
		case n.has(next, letter) && end > i && (n.glued(next) || n.has(next, capital) && !n.word(next+1)):
			at, end = next+1, next+1
		default:
			return end
		}
	}
	return end
}

// wordsToNumber returns the end of the few words from token i on that lead to a house number, whatever their case, or i.
func (n *note) wordsToNumber(i int) int {
	for at := i; at < i+7 && n.sameLine(at) && (n.word(at) && n.free(at) && !n.fieldLabel(at) || n.symbol(at, "-'") || n.symbol(at, ".") && len(n.fold(at-1)) <= 3); at++ {
		if next := n.past(at+1, ","); n.word(at) && !n.grammar(at) && n.digits(next) && n.houseEnd(at+1) > at+1 {
			return at + 1
		}
	}
	return i
}

// houseStart returns the start of the house number before token i, or i.
func (n *note) houseStart(i int) int {
	at := i - 1
	if n.symbol(at, ",") {
		at--
	}
	if n.is(at, addressPart) || n.has(at, letter) && n.glued(at) {
		at--
	}
	for limit := at - 2; at > limit && n.is(at, connector) && n.is(i, streetBefore) && !n.is(i, ambiguous); {
		at-- // "14 de la rue"
	}
	if n.capitalised(at) && n.is(i, streetBefore) && n.has(i, capital) && n.symbol(at-1, ",") {
		at -= 2 // "103, Grande Rue"
	}
	if n.digits(at) && n.free(at) && len(n.fold(at)) <= 5 && (n.sameLine(i) || n.near(i) && n.sameLine(at) && !n.has(at, measured) && (n.symbol(at-1, ",") || n.grammar(at-1))) {
		return at
	}
	return i
}

// street finds "rue Pasteur", "12 Elm Street" and "Hauptstraße 4".
func (n *note) street(i int) {
	if end := n.match(i, streetBefore); end > 0 && (!n.glued(i) || !n.digits(i-1) && !n.symbol(i-1, "/")) {
		at := n.skip(end, 0, "./")
		to := n.properEnd(at)
		if to == at && n.is(at, connector) && n.digits(at+1) || n.digits(at) && n.is(at+1, month|connector) {
			to = n.properEnd(at + 2)
		}
		if !n.is(i, ambiguous) || n.listed(at, person|place) || !n.lex.capitalNouns && !n.common(at) && n.digits(at+1) {
			to = max(to, n.wordsToNumber(at))
		}
		house := n.houseEnd(to)
		numbered := house > to || n.houseStart(i) < i
		if to > at && n.near(at) && (numbered && (!n.is(i, ambiguous) || n.symbol(end, ".") && n.has(at, capital) && len(n.fold(i)) <= 3 && !n.quantity(to+1) || !n.has(at, term) && !n.dosed(to) && (!n.word(house) || !n.sameLine(house) || n.has(at, capital) && (!n.lex.capitalNouns || n.grammar(house)))) || !n.is(i, ambiguous) && !n.has(i, capital) && n.capitalised(to-1) && !n.has(to-1, term|upper) && !n.lex.capitalNouns || n.distinctive(at, to, -1) && (!n.is(i, ambiguous) || n.listed(to-1, person|place) && !n.is(to-1, eponym))) {
			from := i
			if house == to {
				from = n.houseStart(i)
			}
			n.add(from, house, kindAddress)
			return
		}
	}
	compound := n.capitalised(i) && hasEnding(n.fold(i), n.lex.streetEndings) && !n.has(i, term) && !n.is(i, ordinary)
	if !compound && (!n.is(i, streetAfter) || !n.has(i, capital) && !n.digits(i-2)) {
		return
	}
	from, end := n.properStart(i), i+1
	if n.is(i-1, ordinalEnding) && n.digits(i-2) {
		from = n.properStart(i - 2)
	} else if !n.has(i, capital) && n.word(i-1) && !n.grammar(i-1) && (!n.common(i-1) || !n.is(i, ambiguous)) {
		from = i - 1
	}
	if len(n.fold(i)) <= 4 || strings.HasSuffix(n.fold(i), "str") {
		end = n.past(end, ".")
	}
	start, house := n.houseStart(from), n.houseEnd(end)
	if house == end && end > i+1 && !n.symbol(end, ",") {
		house--
	}
	numbered := start < from || house > end
	switch {
	case n.match(i+1, institution) > 0 || from == i && !compound || n.has(i, upper) && !n.has(from, upper|letter|suspect):
	case numbered && (start < from || !n.is(i, title|saint)), !n.is(i, ambiguous|title|saint) && !compound && n.distinctive(from, i, i), compound && len(n.fold(i)) > 8 && n.is(i-1, ^trait(0)) && n.matchBefore(i-1, placeCue|placePreposition) && !n.common(i):
		n.add(start, house, kindAddress)
	}
}

// flat finds "Apt 9" or "Flat 2" at the head of an address, with a numbered street that has no word for one.
func (n *note) flat(i int) {
	number := n.skip(n.match(i, addressPart), 0, ".#")
	end := n.past(number+1, ",")
	if !n.capitalised(i) || n.is(i, bed|generic|idCue) || !n.digits(number) || !n.free(number) || end == number+1 {
		return
	}
	if n.has(end, placeStart) {
		n.add(i, number+1, kindAddress)
	} else if n.digits(end) && n.has(end+1, capital) && n.digits(end+2) && n.is(end+3, ordinalEnding) {
		n.add(i, end+4, kindAddress) // "310 W 112th"
	}
}

// betweenCommas finds an unknown street by its place in a line of particulars: after an identifier, with a house number, and before a town.
func (n *note) betweenCommas(i int) {
	if !n.symbol(i, ",") || !n.has(i-1, taken) {
		return
	}
	end, named, missed := i+1, false, false
	for ; end < i+9 && n.sameLine(end) && !n.symbol(end, ","); end++ {
		if n.has(end, measured|drug|upper) || n.is(end, ageAfter|idCue|phoneCue|bed|month|generic) && !n.grammar(end) || n.symbol(end, ":;(/") || n.digits(end) && len(n.fold(end)) > 3 {
			return
		}
		named, missed = named || n.capitalised(end) && !n.has(end, term), missed || n.digits(end) && n.free(end)
	}
	if named && missed && n.digits(i+1) != n.digits(end-1) && n.symbol(end, ",") && n.capitalised(end+1) && (n.has(end+1, taken) || n.strange(end+1)) {
		n.add(i+1, end, kindAddress)
	}
}

// phraseStart goes back over the first words of a street such as "Hinter der Mühle" or "Na Výsluní".
func (n *note) phraseStart(i int) int {
	start := i
	for at := i - 1; at > i-4 && n.word(at) && n.free(at) && n.sameLine(at+1); at-- {
		if n.has(at, capital) && !n.is(at, structural) && (!n.word(at-1) || !n.sameLine(at) || at == i-1) {
			start = at
		}
	}
	return start
}

// postcodeEnd returns the end of what has the shape of a postcode, or zero.
func (n *note) postcodeEnd(i int) int {
	switch {
	case n.integer(i) < 0:
	case len(n.fold(i)) == 5 && n.symbol(i+1, "-") && len(n.fold(i+2)) == 4 && n.digits(i+2):
		return i + 3
	case len(n.fold(i)) == 5:
		return i + 1
	case len(n.fold(i)) == 3 && len(n.fold(i+1)) == 2 && n.digits(i+1) && n.sameLine(i+1):
		return i + 2
	case len(n.fold(i)) == 4 && n.capitalised(i+1) && n.sameLine(i+1) && (!isYear(n.integer(i)) && n.listed(i+1, place) || n.symbol(i-1, ",") && n.digits(i-2) && !n.common(i+1)):
		return i + 1
	}
	return 0
}

// postcode finds a postcode with the town after it and the street before it.
func (n *note) postcode(i int) {
	if n.glued(i) && n.has(i-1, upper|letter) && n.has(i-1, capital) && len(n.fold(i-1)) <= 2 && len(n.fold(i)) <= 2 {
		// British: SW1A 1AA.
		at := i + 1
		if n.has(at, letter) && n.glued(at) {
			at++
		}
		if len(n.fold(at)) == 1 && n.digits(at) && !n.glued(at) && n.glued(at+1) && n.has(at+1, upper) && len(n.fold(at+1)) == 2 && !n.quantity(at+1) {
			n.add(i-1, at+2, kindPlace)
		}
		return
	}
	end := n.postcodeEnd(i)
	if end > 0 && n.is(i-1, region) && n.has(i-1, upper) && n.free(i-1) && n.symbol(i-2, ",") && n.capitalised(i-3) && !n.quantity(end) {
		n.add(n.properStart(i-2), i-2, kindPlace) // Hampton, VA 23666
		n.add(i-1, i, kindPlace)
		n.add(i, end, kindPlace)
		return
	}
	town := n.skip(end, 0, ",-")
	if end == 0 || n.has(i, measured) && !n.listed(town, place) || n.quantity(end) || !n.sameLine(town) || !n.proper(town) || n.common(town) && !n.is(town, place|saint|connector|ambiguous) || n.has(town, upper) && len(n.fold(town)) < 4 {
		return
	}
	to := n.districtEnd(n.properEnd(town))
	n.add(i, end, kindPlace)
	n.add(town, to, kindPlace)
	n.streetBefore(i)
}

// streetBefore finds a street that only its number and the town or postcode at token i give away.
func (n *note) streetBefore(i int) {
	house := i
	if n.symbol(house-1, ",|*") || n.fold(house-1) == "·" || n.symbol(house-1, "-") && !n.glued(house-1) {
		house--
	}
	for from := house - 1; from > house-7 && n.free(from) && (n.digits(from) || n.symbol(from, "/-") || n.has(from, letter)); from-- {
		start := n.properStart(from)
		if n.symbol(from-1, ",") && n.capitalised(from-2) && n.free(from-2) {
			start = n.properStart(from - 1)
		}
		if start == from && n.word(from-1) {
			start = min(n.properStart(from-1), from-1)
		}
		if (n.digits(from) || n.match(from, addressPart) > from+1) && start < from && n.has(start, capital) && n.free(start) && (n.digits(i) || !n.has(from, measured)) && !isYear(n.integer(from)) {
			n.add(n.phraseStart(start), house, kindAddress)
			break
		}
	}
}
