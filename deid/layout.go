package deid

import (
	"strings"

	"casebook/extract"
)

// cellStart reports whether token i starts a line or a table's cell, or is the separator after a cell.
func (n *note) cellStart(i int) bool {
	return !n.sameLine(i) || n.wide(i) || n.symbol(i, ";|") || n.symbol(i-1, ";|")
}

func (n *note) lineEnd(i int) int {
	for i++; n.sameLine(i); {
		i++
	}
	return i
}

// cells splits a line at a separator, where a space stands for any wide gap.
func (n *note) cells(line extract.Range, separator string) (cells []extract.Range) {
	from, quoted := line.From, false
	for i := line.From; i < line.To; i++ {
		switch {
		case n.symbol(i, `"`):
			quoted = !quoted
		case quoted:
			continue
		case n.fold(i) == separator:
			cells, from = append(cells, extract.Range{From: from, To: i}), i+1
		}
		if i+1 < line.To && n.wide(i+1) && separator <= " " {
			gap := n.Doc.Text[n.Tokens[i].End:n.Tokens[i+1].Start]
			for k := 0; separator == " " && k == 0 || separator == "\t" && k < strings.Count(gap, "\t"); k++ {
				cells, from = append(cells, extract.Range{From: from, To: i + 1}), i+1
			}
		}
	}
	return append(cells, extract.Range{From: from, To: line.To})
}

// columnKind returns what a column with this heading holds, or kindOther.
func (n *note) columnKind(heading extract.Range) kind {
	at := n.skip(heading.From, 0, `"*`)
	for _, column := range []struct {
		cue  trait
		kind kind
	}{{birthCue, kindDate}, {ageBefore, kindAge}, {nameField | role, kindName}, {addressField, kindPlace}, {phoneCue, kindPhone}, {idCue, kindID}, {institution, kindInstitution}} {
		if end := n.match(at, column.cue); end > 0 && !heading.Empty() && n.skip(end, filler|column.cue, `"*.:/-,`) >= heading.To {
			return column.kind
		}
	}
	return kindOther
}

// tables finds the identifiers that only their column's heading gives away.
func (n *note) tables() {
	const longestHeader = 80
	for i := 0; i < len(n.Tokens); {
		header := extract.Range{From: i, To: n.lineEnd(i)}
		if i = header.To; header.To-header.From > longestHeader || !n.inside(i) || !n.isHeader(header) {
			continue
		}
		for _, separator := range []string{"|", "\t", ";", " ", ","} {
			if headings := n.cells(header, separator); len(headings) > 1 {
				i = n.rows(i, separator, headings)
				break
			}
		}
	}
}

func (n *note) isHeader(line extract.Range) (cued bool) {
	for i := line.From; i < line.To; i++ {
		if n.digits(i) || n.symbol(i, ":") && i+1 < line.To && !n.cellStart(i+1) {
			return false
		}
		cued = cued || n.match(i, structural) > 0
	}
	return cued
}

// rows reads the lines from token i on that fit the headings, and returns their end.
func (n *note) rows(i int, separator string, headings []extract.Range) int {
	kinds, personal := make([]kind, len(headings)), 0
	for k, heading := range headings {
		if kinds[k] = n.columnKind(heading); kinds[k] != kindOther {
			personal++
		}
	}
	for personal > 0 && n.near(i) {
		row := extract.Range{From: i, To: n.lineEnd(i)}
		cells := n.cells(row, separator)
		if ruled := n.symbol(i+1, "-=:") && n.symbol(i+2, "-="); !ruled && len(cells) != len(kinds) && (len(cells) > len(kinds) || separator != "\t" || len(cells) < 2) {
			break
		}
		for k, cell := range cells[:min(len(cells), len(kinds))] {
			n.cell(cell, kinds[k], personal > 1)
		}
		i = row.To
	}
	return i
}

// cell takes a cell for what its column holds. "Name" also heads lists of drugs and tests, unless the table is of people.
func (n *note) cell(r extract.Range, k kind, ofPeople bool) {
	const longestCell = 16
	for r.From = n.titlesEnd(r.From); !r.Empty() && !n.word(r.From) && !n.digits(r.From) && !n.symbol(r.From, "+("); {
		r.From++
	}
	for !r.Empty() && !n.word(r.To-1) && !n.digits(r.To-1) {
		r.To--
	}
	if r.Empty() || r.To-r.From > longestCell || k == kindOther || n.columnKind(r) != kindOther && !n.is(r.From, person) {
		return
	}
	digits, named, clinical := 0, false, false
	for i := r.From; i < r.To; i++ {
		if n.digits(i) {
			digits += len(n.fold(i))
		}
		named = named || n.has(i, suspect) || n.is(i, person|place) && !n.is(i, foreign)
		clinical = clinical || n.has(i, term|measured) || n.is(i, generic|drugWord) || n.digits(i) && n.quantity(i+1)
	}
	switch k {
	case kindAge:
		if age := n.integer(r.From); age > oldestKept && age <= oldestAge {
			n.add(r.From, r.From+1, k)
		}
	case kindDate, kindID, kindPhone:
		if digits >= 3 && (ofPeople || digits > 4) && !n.quantity(r.From+1) {
			n.add(r.From, r.To, k)
		}
	default:
		if named || ofPeople && !clinical && (k != kindName || digits == 0) {
			n.add(r.From, r.To, k)
		}
	}
}

// segment takes the fields of an HL7 segment that describes a person, apart from counters and one-letter codes.
func (n *note) segment(i int) {
	end := n.match(i, segment)
	if end == 0 || n.sameLine(i) || !n.symbol(end, "|") {
		return
	}
	for _, field := range n.cells(extract.Range{From: end, To: n.lineEnd(i)}, "|") {
		switch {
		case field.Empty() || len(n.Text(field)) <= 2:
		case n.numericDateEnd(field.From) == field.To:
			n.add(field.From, field.To, kindDate)
		case digitsOf(n.Text(field)) == "":
			n.add(field.From, field.To, kindName)
		default:
			n.add(field.From, field.To, kindOther)
		}
	}
}

// signatures finds the names on the lines under "Yours sincerely", however they are spelled.
func (n *note) signatures(i int) {
	const mostTokens = 60
	end := n.match(i, closing)
	if end == 0 || n.sameLine(n.past(end, ",.!")) {
		return
	}
	for at := end; at < end+mostTokens && n.inside(at); at++ {
		if !n.cellStart(at) || !n.free(at) || !n.capitalised(at) || n.fieldLabel(at) || n.is(at, structural|ordinary) || n.has(at, term) || n.grammar(at) {
			continue
		}
		to := n.nameEnd(at, titled)
		if (n.cellStart(to) || n.symbol(to, ",(")) && (n.is(at, person) || !n.familiar(at) && (!n.has(at, upper) || to > at+1) && n.lex.likeness().odds(n.fold(at)) > leastOdds[announced]-1) {
			n.add(at, to, kindName)
		}
	}
}

// initials finds those that end an entry, as in "VR/kmb" or "-jt RN".
func (n *note) initials(i int) {
	short := func(k int) bool {
		return n.word(k) && n.free(k) && len(n.fold(k)) <= 3 && !n.has(k, letter|term) && !n.is(k, unit|ordinary) && !n.grammar(k)
	}
	switch {
	case n.symbol(i, "/:") && n.glued(i) && n.glued(i+1) && short(i+1) && !n.has(i+1, capital) && !n.sameLine(i+2) && (n.has(i-1, nameEnd) || short(i-1) && n.has(i-1, upper) && (!n.sameLine(i-1) || n.digits(i-2))):
		if n.add(i+1, i+2, kindName); n.free(i - 1) {
			n.add(i-1, i, kindName)
		}
	case n.symbol(i, "-") && !n.glued(i) && short(i+1) && n.match(n.past(i+2, ","), afterName) > 0 && !n.sameLine(n.past(i+2, ",")+1):
		n.add(i+1, i+2, kindName)
	}
}
