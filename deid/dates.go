package deid

import "strings"

func isYear(year int) bool { return year >= 1890 && year < 2100 }

func isDayAndMonth(x, y int) bool { return min(x, y) >= 1 && min(x, y) <= 12 && max(x, y) <= 31 }

// date finds more than the analysis does, which must not take a guess for a
// date. A year alone is no identifier, unless it is that of a birth.
func (n *note) date(i int) {
	if end := n.match(i, birthCue); end > 0 {
		n.birthDate(n.skip(end, filler|dateCue|placePreposition, ".:'"))
	}
	if end := n.match(i, holiday); end > 0 && !n.eponymous(i, end) && !n.has(i, term) && (n.matchBefore(i, dateCue|placePreposition) || isYear(n.integer(end)) || n.grammar(i-1) && !n.is(i, person) && !n.is(i-1, article)) {
		n.add(i, end, kindDate)
	} else if n.is(i, month) {
		n.wordedDate(i)
	} else if end := n.numericDateEnd(i); end > 0 {
		n.addDate(i, n.timeEnd(end))
	} else if isYear(n.integer(i)) && n.symbol(i-1, "/.") && n.glued(i) && n.has(i-2, capital) && n.free(i-2) && romanMonth(n.fold(i-2)) > 0 {
		n.add(i-2, i+1, kindDate)
	} else if end := n.dayEnd(i); n.digits(i) && end > 0 && n.matchBefore(i, dayCue) && (end > i+1 || n.lex.dayFirst) && !n.has(i, measured) &&
		(!n.sameLine(end) || n.symbol(end, ".") && (!n.sameLine(end+1) || n.has(end+1, capital) && !n.is(end+1, month) && !n.lex.capitalNouns)) {
		n.add(i, end, kindDate) // "on the 24th."
	}
}

func (n *note) afterWeekday(i int) bool {
	return n.sameLine(i) && (n.is(i-1, weekday) || n.symbol(i-1, ".,") && n.is(i-2, weekday))
}

// birthDate finds what is a date only after "born": a year, or three bare numbers.
func (n *note) birthDate(i int) {
	switch {
	case !n.digits(i) || !n.free(i) || n.numericDateEnd(i) > 0 || n.quantity(i+1):
	case isDayAndMonth(n.integer(i), n.integer(i+1)) && len(n.fold(i+2)) == 2 && n.digits(i+2) && n.sameLine(i+2):
		n.add(i, i+3, kindDate)
	case isYear(n.integer(i)), len(n.fold(i)) == 2 && (n.symbol(i-1, "'") || n.is(i-1, dateCue) && n.symbol(i+1, ".,;)") && !n.digits(i+2) && n.integer(i) > 12):
		n.add(i, i+1, kindDate)
	}
}

// timeEnd passes over the time in an ISO 8601 stamp.
func (n *note) timeEnd(i int) int {
	if n.fold(i) != "t" || !n.glued(i) {
		return i
	}
	for i++; n.glued(i) && (n.digits(i) || n.symbol(i, ":+") && n.digits(i+1) || n.fold(i) == "z"); {
		i++
	}
	return i
}

var romanMonths = strings.Fields("i ii iii iv v vi vii viii ix x xi xii")

func romanMonth(fold string) int {
	for i, roman := range romanMonths {
		if roman == fold {
			return i + 1
		}
	}
	return -1
}

// dateFields reads up to three numbers with one kind of separator between them.
func (n *note) dateFields(i int) (fields []string, separator string, end int) {
	fields, end = strings.Split(n.fold(i), "."), i+1
	if len(fields) > 1 {
		separator = "."
	}
	for len(fields) < 3 && n.symbol(end, "./-") && n.sameLine(end) && n.near(end+1) && (separator == "" || separator == n.fold(end)) {
		if roman := romanMonth(n.fold(end + 1)); roman > 0 && len(fields) == 1 && (n.has(end+1, capital) || isYear(n.integer(end+3))) {
			fields = append(fields, "1")
		} else if n.digits(end+1) && (n.glued(end+1) || !n.symbol(end+2, ":") && (len(fields) == 1 || isYear(n.integer(end+1)))) {
			fields = append(fields, strings.Split(n.fold(end+1), ".")...)
		} else {
			break
		}
		separator, end = n.fold(end), end+2
	}
	return fields, separator, end
}

// numericDateEnd returns the end of the date in digits that starts at token i, or zero.
func (n *note) numericDateEnd(i int) int {
	if !n.digits(i) || n.glued(i) && n.symbol(i-1, "/:") && n.digits(i-2) && n.free(i-2) {
		return 0
	}
	if fold := n.fold(i); len(fold) == 8 && isYear(number(fold[:4])) && number(fold[4:6]) <= 12 && isDayAndMonth(number(fold[4:6]), number(fold[6:])) {
		return i + 1
	}
	if !n.symbol(i+1, "./-") && !strings.Contains(n.fold(i), ".") {
		if len(n.fold(i)) <= 2 && isDayAndMonth(n.integer(i), n.integer(i+1)) && isYear(n.integer(i+2)) && n.sameLine(i+1) && n.sameLine(i+2) {
			return i + 3
		}
		return 0
	}
	fields, separator, end := n.dateFields(i)
	if len(fields) < 2 || len(fields) > 3 || len(fields[0]) > 4 {
		return 0
	}
	first, second := number(fields[0]), number(fields[1])
	if len(fields) == 3 {
		third := number(fields[2])
		switch {
		case isYear(first) && isDayAndMonth(second, third), isYear(third) && isDayAndMonth(first, second):
			return end
		case len(fields[2]) == 2 && isDayAndMonth(first, second) && !n.quantity(end) && (separator != "-" || !n.has(i-1, term) || max(first, second, third) > 10) && (!n.glued(end) || !n.symbol(end, separator) || !n.digits(end+1) || separator == "-" && n.symbol(end+2, "-")):
			return end
		}
		return 0
	}
	// "Of 5/5" and "in 2/3" are seldom dates.
	introduced := n.matchBefore(i, dateCue) && (separator == "." || !n.is(i-1, placePreposition|dateLink) || n.is(i-1, dateUntil)) || n.symbol(i-1, ":") && n.matchBefore(i-1, dateCue) || n.afterWeekday(i)
	switch {
	case n.quantity(end) && !n.is(end, ageAfter):
	case isYear(second) && first >= 1 && first <= 12, isYear(first) && len(fields[1]) == 2 && second >= 1 && second <= 12 && separator != ".":
		return end
	case separator == "/" && len(fields[0]) == 2 && fields[0][0] == '0' && first > 0 && len(fields[1]) == 2:
		return end
	case separator == "/" && introduced && first >= 1 && first <= 12 && len(fields[1]) == 2 && second > 12:
		return end
	case !isDayAndMonth(first, second) || len(fields[0]) > 2 || len(fields[1]) > 2:
	case separator == "." && !n.lex.dottedDates && n.lex.dayFirst && second <= 12 && !n.has(i, measured) && (n.afterWeekday(i) || introduced && n.is(i-1, article) && !n.is(end, dateLink|connector|dateUntil)):
		return end
	case separator == "." && n.lex.dottedDates && second <= 12 && n.symbol(end, ".") && n.glued(end):
		// "12.3." is a date, unless it is a result at the end of a sentence.
		if (!n.has(i, measured) || fields[1][0] == '0') && (introduced && !n.has(i-1, letter) || fields[1][0] == '0' || end > i+1 || !n.capitalised(end+1) && n.sameLine(end+1) || n.has(i, opening) || n.strange(i-1) && !n.has(i-1, upper) && !n.lex.capitalNouns) {
			return end + 1
		}
	case separator == "/" && !n.has(i, measured) && (fields[1][0] == '0' && len(fields[0]) == 2 || !n.lex.dayFirst && second > 12 && second%5 != 0 && second != 24 && !n.word(end)):
		return end // unlike a score out of 15, 20 or 30
	case separator == "/" && n.is(end, dateUntil) && n.is(i-1, dateCue) && n.symbol(end+2, "/") && first != second && isDayAndMonth(n.integer(end+1), n.integer(end+3)) && second != n.integer(end+3):
		return end // "from 28/2 to 4/3"
	case separator == "/" && (introduced && (first > second || second > 5) || n.has(i, opening) && n.symbol(end, ":")) && !n.has(i, measured):
		return end
	}
	return 0
}

// fullMonth reports whether a month's name is no short form of another.
func (l *lexicon) fullMonth(fold string) bool {
	for name, month := range l.months {
		if month == l.months[fold] && len(name) > len(fold) {
			return false
		}
	}
	return true
}

// dayEnd returns the end of the day of the month at token i, or zero.
func (n *note) dayEnd(i int) int {
	if day := n.integer(i); day < 1 || day > 31 || !n.free(i) {
		return n.match(i, dayWord)
	}
	if n.glued(i+1) && n.is(i+1, ordinalEnding) {
		return i + 2
	}
	return i + 1
}

// dayBefore returns the start of the day that is written before token i, or i.
func (n *note) dayBefore(i int) int {
	for from := max(0, i-5); from < i; from++ {
		if end := n.dayEnd(from); end > 0 && n.near(i) && (end == i || n.skip(end, dateLink, "./-") == i) && (!n.glued(from) || !n.symbol(from-1, "/:")) {
			if n.symbol(from-1, "-") && n.dayEnd(from-2) == from-1 {
				return from - 2
			}
			return from
		}
	}
	return i
}

// wordedDate finds the date around the name of a month.
func (n *note) wordedDate(i int) {
	from, to := n.dayBefore(i), i+1
	at := n.skip(to, dateLink, "./-")
	if end := n.dayEnd(at); end > 0 && from == i && n.free(at) && (!n.is(i, weekday) || n.numericDateEnd(at) == 0) && n.near(at) && !n.quantity(end) && !n.symbol(end, ":") {
		if to = end; n.symbol(to, "-") && n.dayEnd(to+1) > 0 {
			to = n.dayEnd(to + 1)
		}
	}
	at = n.skip(to, dateLink, ".,/-'")
	dated := isYear(n.integer(at)) && n.near(at) && !n.quantity(at+1) && n.numericDateEnd(at) <= at+3 ||
		len(n.fold(at)) == 2 && n.digits(at) && !n.symbol(at+1, ":") && !n.quantity(at+1) && (n.glued(at) || from < i && at == n.past(to, ".") && n.sameLine(at) && (at == to || len(n.fold(i)) <= 4))
	if dated {
		to = at + 1
	}
	// Short forms and "may" are ordinary words too, and April is a name.
	doubtful := n.grammar(i) || n.is(i, ambiguous) || len(n.fold(i)) <= 3
	switch {
	case dated:
	case from < i || to > i+1:
		if doubtful && !n.has(i, capital) && !n.matchBefore(from, dateCue) && !n.symbol(i-1, ".") && !n.is(i-1, ordinalEnding) && !n.is(to-1, ordinalEnding) && (n.grammar(i) || n.familiar(i)) && !n.symbol(to, ".") {
			return
		}
	case !n.matchBefore(i, dateCue) && !n.matchBefore(i-1, dateCue) || doubtful && (!n.has(i, capital) || n.has(i, upper)) && (!n.lex.dayFirst || n.grammar(i) || n.lex.everyday[n.fold(i)] || n.is(i, ambiguous) || !n.is(i-1, dateCue) || !n.symbol(i+1, ".") && !n.lex.fullMonth(n.fold(i))) || n.is(i, given) && n.capitalised(i+1):
		return
	}
	n.addDate(from, to)
}

// addDate also adds the bare day that opens a period, as in "from 3 to 12 April".
func (n *note) addDate(from, to int) {
	n.add(from, to, kindDate)
	end := from - 1
	if n.is(end, dateCue) && n.is(end-1, dateUntil) {
		end--
	}
	if !n.is(end, dateUntil) && !n.symbol(end, "-") || !n.digits(from) {
		return
	}
	for day := end - 1; day >= end-3; day-- {
		if at := n.dayEnd(day); n.digits(day) && at > 0 && n.past(at, ".") == end && !n.has(day, measured) && !n.glued(day) {
			n.add(day, at, kindDate)
		}
	}
}
