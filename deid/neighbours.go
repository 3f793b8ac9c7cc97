package deid

// besideName takes what the rules have left of a name or place: a further word
// of it, the particles in between, or a nickname in quotes.
func (n *note) besideName(i int) {
	if next := n.past(i+1, "-'"); n.has(i, letter) && next > i+1 && n.glued(i+1) && n.glued(next) && (n.has(next, nameStart) || n.has(next, letter) && n.has(next+1, nameStart)) {
		n.add(i, n.wordEnd(next), kindName) // O'Neill, A-M Roy
	}
	if end := n.initialEnd(i); end > i+1 && n.has(end, nameStart|placeStart) && n.adjoins(end) && n.ends(i-1, role|personCue) {
		n.add(i, end, kindName)
	}
	if n.has(i, letter) || n.is(i, ordinary) && !n.is(i, person) || n.fieldLabel(i) || n.is(i, structural|month|generic) && !n.is(i, person) || n.has(i, drug) {
		return
	}
	end := n.wordEnd(i)
	before, after := n.linkStart(i), n.linkEnd(end)
	fits := n.has(i, suspect) || !n.grammar(i) && n.is(i, person) && (!n.has(i, upper) || !n.has(i, term)) || !n.common(i) && !n.familiar(i) && !n.lex.capitalNouns && !n.has(i, upper|opening)
	fits = fits || n.has(i, upper) && len(n.fold(i)) > 4 && !n.common(i) && !n.familiar(i) && n.has(after, nameStart) && n.odds(i, true) > leastOdds[announced]
	// Between particles, an ordinary word with a capital is a name too: "de la Fuente y Rojo".
	loose := !n.has(i, upper|term) && !n.grammar(i) && !n.lex.capitalNouns && !n.is(i, ordinary)
	switch {
	case n.has(before-1, nameEnd) && n.adjoins(before) && (fits || loose && before < i && !n.symbol(before, "-")) && !n.eponymous(i, end):
		n.add(before, end, kindName)
	case n.has(after, nameStart) && n.adjoins(after) && n.adjoins(end) && (fits && !n.is(i, ordinary) || n.symbol(end, "-'") && n.glued(end) && !n.common(i)):
		n.add(i, after, kindName)
	case n.has(before-1, placeEnd) && n.adjoins(before) && (n.symbol(i-1, "-/") && n.glued(i) && n.glued(i-1) || before < i && n.word(before)) && (fits || loose):
		n.add(before, end, kindPlace)
	case n.joins(i-1) && n.has(i-2, nameEnd) && n.sameLine(i) && !n.has(i, upper|term) && !n.is(i, eponym) && !n.eponymous(i, end) && !n.dosed(end) &&
		(n.is(i, given) && !n.grammar(i) || !n.common(i) && !n.familiar(i) && n.odds(i, true) > leastOdds[announced]):
		n.add(i, n.nameEnd(i, guessed), kindName)
	case n.has(i-1, nameEnd) && n.adjoins(i) && n.has(i, upper) && n.symbol(end, ",") && n.has(end+1, nameStart) && len(n.fold(i)) > 3 && !n.has(i, term),
		n.symbol(i-1, ",") && n.has(i-2, nameEnd) && n.sameLine(i) && n.strange(i) && !n.has(i, upper) && n.symbol(end, ",") && n.digits(end+1) && n.has(end+1, taken):
		n.add(i, end, kindName) // either half of "SURNAME, Name, date of birth"
	case n.has(after, placeStart) && n.adjoins(after) && n.glued(end) && n.symbol(end, "-"):
		n.add(i, after, kindPlace)
	}
}

// betweenNames takes the particles between two parts of a name.
func (n *note) betweenNames(i int) {
	if end := n.linkEnd(i); n.has(i-1, nameEnd) && n.has(end, nameStart|placeStart) && n.adjoins(i) && n.adjoins(end) && !n.is(i, conjunction) && (n.has(end, nameStart) || n.is(end, saint)) {
		n.add(i, end, kindName)
	}
}

// surnameFirst finds "Young, Mark", where both are ordinary words too, as an entry of a list.
func (n *note) surnameFirst(i int) {
	if n.is(i, family) && !n.has(i, term) && n.symbol(i+1, ",") && n.is(i+2, given) && n.capitalised(i+2) && n.free(i+2) && n.sameLine(i+2) && !n.has(i+2, term) &&
		(!n.word(i-1) || !n.sameLine(i)) && (!n.word(i+3) || !n.sameLine(i+3) || n.has(i+3, letter) && n.has(i+3, capital)) {
		n.add(i, max(i+3, n.nameEnd(i+2, guessed)), kindName)
	}
}

// withinAddress takes the name of a house or village that stands between commas before the rest of an address.
func (n *note) withinAddress(i int) {
	if !n.symbol(i-1, ",") || !n.has(i-2, taken) || !n.sameLine(i) || n.has(i, letter) || n.is(i, structural|generic) {
		return
	}
	end := i
	for end < i+4 && n.free(end) && n.has(end, capital) && n.sameLine(end) && !n.has(end, term) {
		end = n.wordEnd(end)
	}
	for next := end; next < end+mostProperWords && n.sameLine(next) && (n.symbol(next, ",") || n.has(next, taken) || n.has(next, capital)); next++ {
		if n.has(next, placeStart) {
			n.add(i, end, kindPlace)
			return
		}
	}
}

func (n *note) adjoins(i int) bool { return n.sameLine(i) && !n.wide(i) }

func (n *note) isLink(i int) bool {
	return n.free(i) && (n.is(i, particle) || n.symbol(i, "-'/") && n.glued(i) && n.glued(i+1) || n.has(i, letter) && n.symbol(i-1, "-") && n.symbol(i+1, "/"))
}

func (n *note) linkStart(i int) int {
	for limit := i - 4; i > limit && n.isLink(i-1); {
		i--
	}
	return i
}

func (n *note) linkEnd(i int) int {
	for limit := i + 4; i < limit && n.isLink(i); {
		i++
	}
	return i
}

// nickname finds the words in quotes after a first name, and the surname after them.
func (n *note) nickname(i int) {
	before := i
	if n.symbol(i-1, "(") {
		before--
	}
	if !n.symbol(i, `"'`) && n.fold(i) != "«" || !n.has(before-1, nameEnd) || !n.adjoins(before) || n.glued(before) || !n.has(i+1, capital) {
		return
	}
	end := i + 1
	for end < i+4 && n.word(end) {
		end++
	}
	if n.symbol(end, `"'`) || n.fold(end) == "»" {
		n.add(i+1, end, kindName)
		if at := n.past(end+1, ")"); n.adjoins(at) && n.capitalised(at) && !n.grammar(at) && (!n.lex.capitalNouns || !n.common(at)) {
			n.add(at, n.nameEnd(at, titled), kindName)
		}
	}
}
