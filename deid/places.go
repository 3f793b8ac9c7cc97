package deid

const mostProperWords = 9

// proper reports whether a word can be part of the name of a place or institution.
func (n *note) proper(i int) bool {
	return n.free(i) && n.has(i, capital) && (!n.grammar(i) || n.is(i, connector) && n.has(i+1, capital)) && !n.fieldLabel(i) &&
		(!n.is(i, structural) || n.is(i, institution|role|person|saint|addressField)) && (!n.glued(i+1) || !n.digits(i+1))
}

// properWordEnd passes over one word of such a name, with its "'s" or the dot of a short form.
func (n *note) properWordEnd(i int) int {
	end := n.possessiveEnd(n.wordEnd(i))
	if n.symbol(end, ".") && n.glued(end) && (n.is(i, saint|title) || n.has(i, letter)) && n.has(end+1, capital) {
		return end + 1
	}
	return end
}

// properEnd returns the end of the capitalised words from token i on, with the small words between them.
func (n *note) properEnd(i int) int {
	end := i
	for at, words := i, 0; words < mostProperWords; words++ {
		word := at
		for word < at+4 && n.is(word, connector|saint|title) && !n.has(word, capital) && n.free(word) {
			word = n.past(word+1, "'.")
		}
		if !n.proper(word) && (!n.is(word, title) || !n.has(word, capital) || word > at) || !n.near(word) && word > i || word > at && n.is(word, generic) {
			break
		}
		wrapped := word > i && (!n.sameLine(word) || !n.sameLine(at))
		if wrapped && (word == at && !n.is(at-1, saint|connector) && !n.is(word, institution|place|streetAfter) && n.match(word+1, institution) == 0 && !n.is(i-1, institution) || n.common(word) && !n.is(word, institution) || n.is(word, title|given) && !n.is(word-1, saint|connector) || n.is(word, streetBefore)) ||
			words > 0 && (n.has(word, upper) || n.lex.capitalNouns) && n.common(word) && !n.is(word, institution|place|saint|connector) && (!n.has(word, upper) || !n.is(word, person) && !n.is(word+1, institution) && !n.is(word-1, saint)) || words > 0 && n.is(word, streetBefore) {
			break
		}
		if n.is(word, connector) && n.has(word, upper|letter) && !n.has(word+1, suspect) && n.common(n.past(word+1, "'")) && !n.is(n.past(word+1, "'"), place|person|connector|saint) {
			break
		}
		end = n.properWordEnd(word)
		at = end
	}
	return end
}

// properStart returns the start of the capitalised words that end before token i.
func (n *note) properStart(i int) int {
	from := i
	for at := i; at > i-2*mostProperWords && n.near(at); {
		word := at - 1
		switch {
		case n.fold(word) == "s" && n.symbol(word-1, "'"):
			word -= 2
		case n.symbol(word, "-'") && n.glued(word), n.symbol(word, ".") && (n.is(word-1, saint) || n.has(word-1, letter)):
			word--
		case n.is(word, connector) && from < i && !n.has(word, capital) && !n.lex.capitalNouns && n.capitalised(word-1) && !n.has(word-1, opening):
			word--
		}
		if !n.proper(word) || n.grammar(word) || !n.sameLine(at) && n.common(word) && !n.is(word, saint) ||
			n.common(word) && !n.is(word, place|person|saint|institution) && (n.has(word, upper) && (!n.has(i, upper) || n.has(word, term)) || n.has(word, opening) && n.is(word, role) || n.lex.capitalNouns && !n.glued(word+1) && (!n.grammar(word-1) || n.has(word, term) || n.is(word, generic))) {
			break
		}
		from, at = word, word
	}
	return from
}

// distinctive reports whether some word of a range tells one institution from another.
func (n *note) distinctive(from, to, head int) bool {
	// Ordinary words make a name in "Mercy Hospital", but not in "General Appearance".
	anyWord := n.has(head, capital) && !n.lex.capitalNouns && (!n.is(head, ambiguous) && (head > from || n.is(head+1, connector|institution|saint) || !n.has(head, opening)) || n.matchBefore(from, institutionCue))
	for i := from; i < to; i++ {
		if i > head && head >= 0 && n.initialEnd(i) > i+1 && n.capitalised(i+2) && i+2 < to && len(n.fold(i)) == 1 && !n.is(head, ambiguous) {
			return true
		}
		if i == head || !n.capitalised(i) || n.is(i, generic|connector|role) || n.grammar(i) {
			continue
		}
		if n.listed(i, person|place) || !n.common(i) || i > head && head >= 0 && n.lex.dayFirst && !n.lex.capitalNouns && !n.has(i, term|upper) && !n.is(i, ordinary) && !n.is(head, ambiguous) ||
			anyWord && !n.has(i, upper) && (!n.has(i, opening) || n.is(i, institution|person|place)) {
			return true
		}
	}
	return false
}

// institution finds the name around a word such as "Hospital".
func (n *note) institution(i int) {
	end := n.match(i, institution)
	if end == 0 && n.has(i, capital) && hasEnding(n.fold(i), n.lex.institutionEndings) {
		if end = i + 1; !n.is(i, generic) && n.saintsOwn(i) {
			n.add(n.properStart(i), max(end, n.properEnd(i)), kindInstitution)
			return
		}
	}
	if end == 0 {
		n.saintsPlace(i)
		return
	}
	if n.fieldLabel(i) && n.properStart(i) == i {
		at := n.skip(end, 0, ".:")
		if to := n.properEnd(at); n.sameLine(at) && n.distinctive(at, to, i) {
			n.add(at, to, kindInstitution)
		}
		return
	}
	if len(n.fold(i)) <= 4 && end == i+1 && n.symbol(end, ".") && (n.is(i, ambiguous) || n.has(i, letter)) {
		end++
	}
	from, to := n.properStart(n.adjectivesStart(i)), end
	at := n.skip(end, 0, "\"-")
	if n.fold(at) == "«" || n.has(i, capital) && n.word(at) && !n.has(at, capital) && !n.grammar(at) && !n.is(at, connector|saint) && n.is(at+1, connector|saint) && n.lex.dayFirst && n.sameLine(at) {
		at++
	}
	if day := n.dayBefore(at + 2); day == at && n.is(at+2, month) {
		to = at + 3 // named after a date
	} else if after := n.properEnd(at); after > at && n.near(at) && (n.sameLine(at) || n.listed(at, place) || n.has(i, capital) && from == i && !n.common(at) && !n.is(at, given)) && (n.has(i, capital) || !n.common(at) || n.lex.dayFirst || n.is(at, connector|saint)) {
		if to = after; at > end && (n.symbol(to, "\"") || n.fold(to) == "»") {
			to++
		}
	}
	for k := i - 1; k >= from && to > end; k-- {
		if n.is(k, generic) { // the department stands before its hospital
			from = k + 1
		}
	}
	if n.distinctive(from, to, i) && (n.has(i, capital) || from == i || to > end || !n.is(from, eponym) && (!n.has(from, upper|opening) || n.lex.inflects() && n.strange(from)) || n.is(from, place)) {
		if town := n.townEnd(to + 1); n.is(to, placePreposition) && n.is(to, dateCue) && town > 0 && !n.lex.capitalNouns {
			to = town // "Mercy Hospital in Toledo" is one name
		}
		n.add(from, to, kindInstitution)
	}
}

// adjectivesStart goes back over the small adjectives in "Masarykův onkologický ústav".
func (n *note) adjectivesStart(i int) int {
	for at := i - 1; at > i-3 && n.lex.inflects() && n.word(at) && !n.has(at, capital) && !n.grammar(at); at-- {
		if n.free(at-1) && n.strange(at-1) {
			return at
		}
	}
	return i
}

// townEnd returns the end of the listed place at token i, or zero.
func (n *note) townEnd(i int) int {
	if end := n.match(i, place|region); end > 0 && n.has(i, capital) && n.free(i) && n.sameLine(i) && !n.grammar(i) {
		return n.wordEnd(end - 1)
	}
	return 0
}

// saintsOwn reports whether a compound such as Marienhospital starts with a name or a place.
func (n *note) saintsOwn(i int) bool {
	fold := n.fold(i)
	for length := 4; length < len(fold)-4; length++ {
		if n.lex.traits(fold[:length])&(person|place|saint) != 0 && n.lex.traits(fold[:length])&(foreign|ambiguous) == 0 {
			return true
		}
	}
	return false
}

// saintsPlace finds "St. Luke's" and the like, which may be a town or a hospital.
func (n *note) saintsPlace(i int) {
	at := n.past(i+1, ".-'")
	if !n.is(i, saint) || !n.has(i, capital) || n.has(i, upper) && !n.is(at, person) || !n.capitalised(at) || !n.sameLine(at) || n.common(at) && !n.is(at, person) {
		return
	}
	if end := n.properEnd(at); end > at && !n.eponymous(at, n.wordEnd(at)) && !n.has(i-1, capital) {
		for k := at; k <= end; k++ {
			if n.is(k, institution) {
				return
			}
		}
		n.add(i, end, kindPlace)
	}
}

// cuedPlace finds the place after "lives in", and all of a field such as "Address:".
func (n *note) cuedPlace(i int) {
	if end := n.match(i, addressField); end > 0 && (n.symbol(n.past(end, "."), ":") || n.tabbed(end) && !n.sameLine(i) && !n.is(end, structural)) && (!n.grammar(i-1) || !n.sameLine(i)) {
		from := n.skip(end, 0, ".:")
		for at := from; at < from+40 && (n.sameLine(at) || at == from && n.near(at)) && !n.fieldLabel(at) && !n.symbol(at, ";|"); at++ {
			if n.is(at, idCue|phoneCue|birthCue) && n.has(at, capital) && !n.has(at, letter) {
				continue
			}
			if n.symbol(at, ".") && len(n.fold(at-1)) > 4 && !n.is(at-1, streetBefore) {
				break
			}
			if n.alphanumeric(at) && (n.has(at, capital) || n.digits(at) || at == from && !n.common(at)) {
				to := max(n.wordEnd(at), n.properEnd(at), n.wordsToNumber(at))
				house := n.houseEnd(to)
				if house > to {
					n.add(at, house, kindAddress)
				} else {
					n.add(at, to, kindPlace)
				}
				at = house - 1
			}
		}
		return
	}
	if end := n.match(i, placeCue); end > 0 {
		if n.cuedStreet(n.past(end, ":")) {
			return
		}
		at := n.skip(end, placePreposition|connector, ".:'")
		if n.near(at) && n.proper(at) && !n.is(at, generic|role|title|month) && (n.is(at, place) || !n.common(at) || n.tabbed(at) || !n.lex.capitalNouns && !n.has(at, term|upper) && !n.symbol(at-1, ".")) {
			to := n.properEnd(at)
			if house := n.houseEnd(to); house > to && n.digits(to) && !isYear(n.integer(to)) {
				n.add(at, house, kindAddress)
			} else {
				n.add(at, to, kindPlace)
			}
		}
	}
}

// cuedStreet finds a street that has no word for one after "lives": its name stands between a capital and a comma, beside a number.
func (n *note) cuedStreet(i int) bool {
	to := n.houseEnd(i)
	if n.digits(i) && n.capitalised(to) && !n.has(to, term) {
		for limit := to + 7; to < limit && n.free(to) && n.sameLine(to) && (n.word(to) || n.symbol(to, "-'")); {
			to++
		}
	} else if to = n.wordsToNumber(i); to > i && n.has(i, capital) && !n.has(i, upper|term) && !n.glued(to) {
		to = n.houseEnd(to)
	} else {
		return false
	}
	if !n.symbol(to, ",") || !n.capitalised(to+1) {
		return false
	}
	n.add(i, to, kindAddress)
	if !n.has(to+1, term) && !n.is(to+1, structural) {
		n.add(to+1, n.properEnd(to+1), kindPlace)
	}
	return true
}

// listedPlace finds the towns and regions of the lists.
func (n *note) listedPlace(i int) {
	end := n.match(i, place)
	if end == 0 {
		return
	}
	introduced := n.matchBefore(i, placePreposition|placeCue) || n.symbol(i-1, ",(") && n.has(i-2, taken) || n.symbol(i-1, ",") && n.digits(i-2) && n.capitalised(i-3)
	if !n.has(i, capital) && (!introduced || n.is(i, foreign) || end == i+1 && !n.listed(i, place)) {
		return
	}
	if end == i+1 {
		sure := n.listed(i, place) && !n.is(i, eponym) || introduced && !n.has(i, term) && (!n.has(i, upper) || !n.common(i)) && !n.is(i, foreign) && !n.grammar(i) && (!n.has(i, inflected) || !n.common(i))
		partOfName := n.is(i, person) && !introduced || n.is(i, given) && n.nameEnd(i, guessed) > end || n.free(i-1) && n.sameLine(i) && (n.is(i-1, given) && n.has(i-1, capital) || n.initialEnd(i-2) == i && n.free(i-2))
		if !sure || partOfName {
			return
		}
	}
	if n.eponymous(i, end) || end > i+1 && n.is(end, eponymAfter) && !introduced || n.is(n.properEnd(i)-1, eponymAfter) {
		return
	}
	from := i
	if n.capitalised(i-1) && n.free(i-1) && n.sameLine(i) && !n.has(i-1, opening) && !n.grammar(i-1) && !n.is(i-1, structural) && !n.lex.capitalNouns {
		from = n.properStart(i)
	}
	end = n.wordEnd(end - 1)
	if n.proper(end) && n.sameLine(end) && !n.lex.capitalNouns && !n.is(end, title) {
		end = max(end, n.properEnd(end))
	}
	if n.lex.inflects() && n.is(end, connector) && !n.is(end, placePreposition) && n.sameLine(end) {
		end = n.properEnd(end) // Žďár nad Sázavou
	}
	n.add(from, n.districtEnd(end), kindPlace)
	if n.symbol(from-1, ",") && n.lex.dayFirst {
		n.streetBefore(from)
	}
}

// districtEnd passes over the number in "Praha 8" or "Paris 13e".
func (n *note) districtEnd(i int) int {
	end := i + 1
	if n.glued(end) && n.word(end) && len(n.fold(end)) <= 3 && !n.quantity(end) {
		end++
	}
	if district := n.integer(i); district < 1 || district > 22 || !n.free(i) || !n.sameLine(i) || n.sameLine(end) && (!n.symbol(end, ",.)-") || n.glued(end+1) && n.digits(end+1)) {
		return i
	}
	return end
}

// likelyPlace finds an unknown capitalised word after "in", "from" or "at".
func (n *note) likelyPlace(i int) {
	kind, end := kindPlace, n.match(i, placePreposition)
	if cue := n.match(i, institutionCue); cue > 0 && cue >= end {
		kind, end = kindInstitution, cue
	}
	at := n.past(end, "'")
	if kind == kindInstitution && n.is(at, article) && !n.has(at, capital) && n.lex.dayFirst {
		at = n.past(at+1, "'")
	}
	if end == 0 || !n.near(at) || !n.proper(at) || n.has(at, letter) || n.is(at, eponym|title) && kind == kindPlace {
		return
	}
	to := n.properEnd(at)
	if to == at || n.eponymous(at, n.wordEnd(at)) || n.eponymous(at, to) || n.is(to-1, eponymAfter) || n.dosed(to) || n.matchBefore(i, drugCue) || n.matchBefore(at, drugCue) {
		return
	}
	switch {
	case n.lex.capitalNouns:
		if kind == kindPlace && (!n.has(i-1, nameEnd|placeEnd) || len(n.fold(at)) > shortNoun) && !hasEnding(n.fold(at), n.lex.placeEndings) && !hasEnding(n.fold(to-1), n.lex.placeEndings) || n.common(at) {
			return
		}
	case n.has(at, upper):
		if kind == kindPlace || !n.strange(at) || len(n.fold(at)) < 3 {
			return
		}
	case !n.strange(at) && !n.strange(to-1) && (kind == kindPlace || to == at+1 || !n.distinctive(at, to, at+1) && !n.distinctive(at, to, at)):
		return
	}
	n.add(at, to, kind)
}

// dateline finds the town in "Gleizé, le 1er mars", at the head or foot of a letter.
func (n *note) dateline(i int) {
	if n.sameLine(i) || n.common(i) || !n.proper(i) {
		return
	}
	end := n.properEnd(i)
	if at := n.skip(end, dateCue, ","); n.symbol(end, ",") && n.digits(at) && n.has(at, taken) && n.sameLine(at) {
		n.add(i, end, kindPlace)
	}
}

// afterPlace finds what follows a place in an address: a town, a region's code or a postcode.
func (n *note) afterPlace(i int) {
	before := i - 1
	if n.symbol(before, ",(-") {
		before--
	}
	if !n.has(before, placeEnd) || !n.near(i) {
		return
	}
	switch end := n.postcodeEnd(i); {
	case end > 0 && !n.quantity(end):
		n.add(i, end, kindPlace)
	case !n.sameLine(i) && !n.symbol(i+1, ","):
	case n.has(i, upper) && len(n.fold(i)) == 2 && (n.is(i, region) && !n.word(i+1) || n.is(i, region) && before < i-1 || n.symbol(i-1, "(") && n.symbol(i+1, ")")):
		n.add(i, i+1, kindPlace)
	case n.symbol(i-1, "(") && n.symbol(i+1, ")") && len(n.fold(i)) == 2 && n.digits(i) && n.lex.dayFirst && !n.has(i, measured):
		n.add(i, i+1, kindPlace) // a French department
	case before < i-1 && !n.has(i, upper) && n.proper(i) && (n.is(i, place) || n.strange(i) && !n.lex.capitalNouns || !n.has(i, term) && !n.is(i, ordinary) && (!n.word(i+1) || !n.sameLine(i+1))) && !n.dosed(i+1):
		to := n.properEnd(i)
		if house := n.houseEnd(to); n.digits(to) && house > to && (!n.word(house) || !n.sameLine(house)) {
			n.add(i, house, kindAddress)
		} else {
			n.add(i, to, kindPlace)
		}
	}
}
