package deid

// titlesEnd passes over a run of titles such as "Prof. Dr. med.".
func (n *note) titlesEnd(i int) int {
	for limit := i + 12; i < limit; {
		end := n.match(i, title)
		if end == 0 || i > limit-12 && (!n.near(i) || end == i+1 && n.has(i, letter) && n.has(i, capital)) {
			break
		}
		if !n.is(i, wholeTitle) || end > i+1 {
			end = n.past(end, ".")
		}
		i = n.past(end, "-/")
	}
	return i
}

// introducedName finds the name in a field such as "Surname:", or after a title.
func (n *note) introducedName(i int) {
	if end := n.match(i, nameField); end > 0 {
		n.fieldName(i, end)
	}
	if n.is(i, title) || n.match(i, title) > 0 {
		n.titledName(i)
	}
}

func (n *note) fieldName(i, end int) {
	at := n.skip(end, 0, ".*\"")
	labelled := n.symbol(at, ":=|>") || n.tabbed(at)
	// "Patient:" also opens plain sentences, and "Drug name:" is nobody's.
	strict := !n.is(end-1, role) && (!n.word(i-1) || !n.sameLine(i) || !n.common(i-1) || n.is(i-1, role) || n.has(i-1, taken))
	if at = n.titlesEnd(n.skip(at, 0, ":=|>*_\"-")); !n.near(at) || n.fieldLabel(at) || n.has(at, drug) || n.is(at, eponym) && n.possessiveEnd(at+1) > at+1 {
		return
	}
	switch {
	case (n.symbol(at-1, "|") || n.tabbed(at)) && n.familiar(at) && !n.is(at, person) && n.cellStart(at+1) && (n.sameLine(at+1) || n.has(at, term) || n.symbol(at-1, "|")):
		// It is the next heading of a table.
	case !labelled:
		if strict && n.sameLine(at) && (n.strange(at) && (!n.has(at, upper) || !n.familiar(at) && len(n.fold(at)) > 4 && n.match(n.wordEnd(at), nameField) > 0) || n.listed(at, person)) {
			n.add(at, n.nameEnd(at, titled), kindName)
		}
	case strict && n.sameLine(at) && n.capitalised(at) && n.cellStart(at+1) && n.free(at) && (!n.is(at, structural) || n.symbol(at-1, ":")):
		n.add(at, at+1, kindName)
	case strict && (n.sameLine(at) || !n.common(at)), n.listed(at, person),
		n.capitalised(at) && (n.is(at, person) && !n.grammar(at) || !n.common(at) || n.sameLine(at+1) && (n.strange(at+1) && !n.lex.capitalNouns || n.listed(at+1, person))):
		n.add(at, n.nameEnd(at, fielded), kindName)
	case n.initialEnd(at) > at+1 || n.initialEnd(at) > at && n.capitalised(at+1):
		n.add(at, n.nameEnd(at, titled), kindName)
	}
}

func (n *note) titledName(i int) {
	at := n.titlesEnd(i)
	if !n.near(at) || n.has(i, letter) && n.is(n.cueEnd(i)-1, title) || n.digits(i-1) && n.sameLine(i) && !n.has(i, capital) || n.glued(i) && n.symbol(i-1, "/") && !n.has(i, capital) {
		return
	}
	// MR, MS and DR are also a scan and diseases.
	doubtful := n.has(i, upper) && len(n.fold(i)) <= 3 && at <= i+2 || n.is(i, ambiguous)
	plain := n.common(at) && n.initialEnd(at) <= at+1 && !n.is(at, particle) && (!n.is(at, person) || n.grammar(at))
	switch {
	case plain && doubtful && (n.has(i, upper) || n.has(at, term|upper) || n.grammar(at) || !n.has(i, capital)):
	case plain && n.grammar(at) && (!n.has(i, capital) || n.has(i-1, taken) || n.is(i-1, article)):
	case plain && n.is(at-1, wholeTitle) && n.lex.capitalNouns && (n.is(at, dateCue) || n.is(at, ordinary) && n.is(i-1, article)):
	case n.has(at, capital) || n.is(at, particle) || n.listed(at, person):
		n.add(at, n.nameEnd(at, titled), kindName)
	case !doubtful && n.word(at) && n.free(at) && n.sameLine(at) && !n.grammar(at) &&
		(n.is(at, person) && !n.is(at, foreign) || !n.common(at) && (n.caseless(at) && !n.is(at-1, wholeTitle) || n.has(i, capital) && !n.is(i, wholeTitle) && !n.word(at+1))):
		n.add(at, max(n.wordEnd(at), n.nameEnd(at, titled)), kindName)
	}
}

// caseless reports whether the writer uses no capitals around a token, so that their lack means nothing.
func (n *note) caseless(i int) bool {
	const window = 25
	for k := max(0, i-window); k < i+window; k++ {
		if n.capitalised(k) && !n.has(k, upper|recased) {
			return false
		}
	}
	return true
}

// relative finds the name after a word such as "daughter", "nurse" or "signed by".
func (n *note) relative(i int) {
	end := n.match(i, role)
	if end == 0 {
		return
	}
	at := n.skip(end, 0, ",:(\"")
	if n.grammar(at) && n.is(at, filler) && !n.is(at, placePreposition|connector|institutionCue) && !n.has(at, capital) && !n.common(at+1) && !n.is(at+1, place) {
		at++ // "PCP is"
	}
	if len(n.fold(end-1)) <= 5 && n.is(end-1, ambiguous) && !n.is(end-1, person) {
		at = n.past(at, ".")
	}
	if !n.near(at) || !n.free(at) || n.eponymous(at, n.wordEnd(at)) || n.dosed(n.wordEnd(at)) {
		return
	}
	if n.has(at, letter) && n.has(at, capital) && n.symbol(at+1, "'") && n.capitalised(at+2) && !n.common(at+2) && n.sameLine(at) {
		n.add(at, n.nameEnd(at, titled), kindName) // N'Diaye
		return
	}
	name := n.is(at, person) && !n.is(at, structural) && !n.has(at, term) && (!n.grammar(at) || !n.has(at, upper) && at == end && n.sameLine(at)) && !n.is(at, foreign)
	unknown := n.strange(at) && !n.has(at, upper) && n.sameLine(at) && !n.is(at, eponym) && !n.fieldLabel(at) &&
		(!n.lex.capitalNouns || len(n.fold(at)) <= shortNoun || n.strange(at+1))
	// A capital straight after "nurse" or "sestra" has no other reason.
	unknown = unknown || (at == end || n.symbol(end, ".") && n.symbol(n.nameEnd(at, guessed), ",") || n.symbol(end, ",") && n.symbol(at+1, ",")) && (!n.has(i, capital) || n.has(i, opening) && n.word(at+1) && n.sameLine(at+1) && !n.has(at+1, capital) && n.lex.dayFirst) && n.capitalised(at) && n.sameLine(at) && !n.lex.capitalNouns &&
		!n.has(at, upper|term) && (!n.has(at, opening) || !n.familiar(at)) && !n.is(at, ordinary|structural|month) && !n.grammar(at) && !n.fieldLabel(at) && (!n.is(i, nameField) || n.lex.dayFirst)
	initials := n.initialEnd(at) > at+1 && n.sameLine(at) && (len(n.fold(at)) > 1 || n.has(at+2, capital) && !n.common(at+2) || n.initialEnd(at+2) > 0)
	if n.listed(at, person) && (!n.is(at, eponym) || at == end || n.is(at, given)) || n.capitalised(at) && name || unknown || initials {
		n.add(at, n.nameEnd(at, guessed), kindName)
	}
}
