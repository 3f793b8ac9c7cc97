package extract

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"casebook/text"
)

// dayOrder is what a note's unambiguous dates show of its habit.
type dayOrder struct{ dayFirst, monthFirst bool }

// numericDate is a date in digits whose first two parts may be either way round.
type numericDate struct{ index, first, second, year int }

func (a *Analysis) findDates() {
	var open []numericDate
	order := dayOrder{dayFirst: a.language.dayFirst}
	for i := 0; i < len(a.Tokens); i++ {
		if a.Tokens[i].Kind != text.Number && a.Words[i].is&cueMonth == 0 || a.marks[i].term != 0 && a.Words[i].is&cueMonth == 0 {
			continue
		}
		date := a.wordedDate(i)
		if parts, end := a.dateParts(i); date.Empty() && end > 0 {
			date.Range = Range{i, end}
			switch first, second, third := parts[0], parts[1], parts[2]; {
			case isYear(first):
				date.ISO = isoDate(first, second, third)
			case third == 0:
				date.ISO = isoDate(second, first, 0)
			default:
				open = append(open, numericDate{len(a.Dates), first, second, third})
				order.dayFirst, order.monthFirst = order.dayFirst || first > 12, order.monthFirst || second > 12
			}
		}
		if !date.Empty() {
			a.Dates = append(a.Dates, date)
			for ; i < date.To; i++ {
				a.marks[i].date = true
			}
			i--
		}
	}
	for _, d := range open {
		switch {
		case d.first > 12 || d.first == d.second || d.second <= 12 && order == dayOrder{dayFirst: true}:
			a.Dates[d.index].ISO = isoDate(d.year, d.second, d.first)
		case d.second > 12 || order == dayOrder{monthFirst: true}:
			a.Dates[d.index].ISO = isoDate(d.year, d.first, d.second)
		}
	}
}

func isYear(n int) bool { return n >= 1900 && n < 2100 }

// isoDate is as precise as its parts, and empty if there is no such day.
func isoDate(year, month, day int) string {
	switch {
	case !isYear(year) || month > 12:
		return ""
	case month == 0:
		return strconv.Itoa(year)
	case day == 0:
		return fmt.Sprintf("%d-%02d", year, month)
	case time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Day() != day:
		return ""
	}
	return fmt.Sprintf("%d-%02d-%02d", year, month, day)
}

// dateParts reads 2024-03-01, 1/3/24, 1.3.2024, "1. 3. 2024", 03/2024 or a year
// after a preposition. A year of two digits is returned as it is, and has no century.
func (a *Analysis) dateParts(i int) (parts [3]int, end int) {
	if a.Tokens[i].Kind != text.Number || a.glued(i) && (a.Tokens[i-1].Kind == text.Word || a.symbolAt(i-1) == '/') {
		return parts, 0
	}
	var room [4]string
	fields, separator := append(room[:0], a.Words[i].Fold), byte('.')
	if strings.Contains(fields[0], ".") {
		fields = strings.Split(fields[0], ".")
	}
	for end = i + 1; len(fields) < 4 && end+1 < len(a.Tokens) && a.Tokens[end+1].Kind == text.Number && a.glued(end); end += 2 {
		s := a.Words[end].symbol
		if s != '/' && s != '-' && s != '.' || end > i+1 && s != separator || s != '.' && !a.glued(end+1) || s == '.' && len(fields) == 3 {
			break
		}
		fields, separator = append(fields, strings.Split(a.Words[end+1].Fold, ".")...), s
	}
	if len(fields) > 3 || a.cueAt(end, len(a.Words), cueUnit).found() && !a.Words[end].IsGrammar() && a.Tokens[end].Gap < text.Line || a.symbolAt(end) == '/' {
		return parts, 0
	}
	for k, field := range fields {
		var err error
		if parts[k], err = strconv.Atoi(field); err != nil || parts[k] == 0 && k < 2 {
			return parts, 0
		}
	}
	isDayAndMonth := func(x, y int) bool { return min(x, y) <= 12 && max(x, y) <= 31 }
	var ok bool
	switch len(fields) {
	case 1:
		ok = isYear(parts[0]) && (a.introducesYear(i) || a.symbolAt(i-1) == '(' && a.symbolAt(end) == ')')
	case 2:
		ok = separator == '/' && parts[0] <= 12 && isYear(parts[1])
	case 3:
		ok = isYear(parts[0]) && parts[1] <= 12 && parts[2] <= 31 ||
			isDayAndMonth(parts[0], parts[1]) && (isYear(parts[2]) || len(fields[2]) == 2 && parts[2] > 0)
	}
	if !ok {
		return parts, 0
	}
	return parts, end
}

// introducesYear reports whether the word before a four-digit number makes it a year rather than a result.
func (a *Analysis) introducesYear(i int) bool {
	if i == 0 {
		return false
	}
	if t := a.termAt(i - 1); t != nil {
		return t.quantitative() == nil
	}
	before := a.Words[i-1].is
	return before&(cueFunction|cueOrdinary) != 0 && (before&cueLink == 0 || i < 2 || a.termAt(i-2).quantitative() == nil) && before&cueCopula == 0
}

// wordedDate reads "3 March 2024", "March 3rd, 2024", "3 de marzo de 2024" or "March 2024".
func (a *Analysis) wordedDate(i int) Date {
	end, day := i, 0
	readDay := func() {
		if n, ok := a.integerAt(end); ok && n >= 1 && n <= 31 && day == 0 {
			day, end = n, end+1
			if a.glued(end) && a.Tokens[end].Kind == text.Word && len(a.Words[end].Fold) <= 2 {
				end++ // an ordinal's ending
			}
		}
	}
	pastFiller := func() int {
		at := end
		for at < min(len(a.Words), end+2) && (a.Words[at].is&cueOf != 0 || strings.IndexByte(".,-/", a.Words[at].symbol) >= 0) {
			at++
		}
		return at
	}
	if readDay(); day > 0 {
		end = pastFiller()
	}
	name := a.cueAt(end, len(a.Words), cueMonth)
	if !name.found() {
		return Date{}
	}
	month, _ := strconv.Atoi(name.value)
	ambiguous := a.Words[end].is&^cueMonth != 0 && !a.Words[end].initial
	end = name.end
	readDay()
	at := pastFiller()
	if year, ok := a.integerAt(at); ok && isYear(year) {
		return Date{Range{i, at + 1}, isoDate(year, month, day)}
	}
	if day == 0 || ambiguous {
		return Date{}
	}
	return Date{Range: Range{i, end}}
}

func (a *Analysis) integerAt(i int) (int, bool) {
	if i >= len(a.Tokens) || a.Tokens[i].Kind != text.Number {
		return 0, false
	}
	n, err := strconv.Atoi(a.Words[i].Fold)
	return n, err == nil
}
