package deid

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"casebook"
	"casebook/text"
)

// midMonth stands for the day of a date that has none.
const midMonth = 15

// dayOrder is what is known of whether a note writes the day or the month first.
type dayOrder struct{ dayFirst, monthFirst bool }

var datePart = regexp.MustCompile(`\d+|[\pL\pM]+`)

func (w *rewriter) findOrder(found []finding) dayOrder {
	order := dayOrder{w.options.DateOrder == "dmy" || w.options.DateOrder == "" && w.lex.dayFirst, w.options.DateOrder == "mdy"}
	if order != (dayOrder{}) {
		return order
	}
	for _, f := range found {
		if f.Kind != kindDate {
			continue
		}
		if p := datePart.FindAllString(w.doc.Text[f.Start:f.End], -1); len(p) == 3 && isDayAndMonth(number(p[0]), number(p[1])) {
			order.dayFirst, order.monthFirst = order.dayFirst || number(p[0]) > 12, order.monthFirst || number(p[1]) > 12
		}
	}
	return order
}

// writtenDate is a date's text in parts, with the indices of those that matter; -1 is none.
type writtenDate struct {
	parts                     []string
	day, month, year, ordinal int
	monthValue                int
}

// parseDate reports false for a date that it cannot read for sure.
func (w *rewriter) parseDate(written string) (d writtenDate, ok bool) {
	d = writtenDate{parts: datePart.FindAllString(written, -1), day: -1, month: -1, year: -1, ordinal: -1}
	var numbers []int
	for i, part := range d.parts {
		fold := text.Fold(part)
		switch month := max(w.lex.months[fold], romanMonth(fold)); {
		case isYear(number(part)) && d.year < 0:
			d.year = i
		case number(part) >= 0 && len(part) <= 2:
			numbers = append(numbers, i)
		case month > 0 && d.month < 0:
			d.month, d.monthValue = i, month
		case w.lex.traits(fold)&ordinalEnding != 0 && i > 0 && number(d.parts[i-1]) > 0:
			d.ordinal = i
		case w.lex.traits(fold)&dateLink == 0:
			return d, false
		}
	}
	value := func(i int) int { return number(d.parts[numbers[i]]) }
	wanted := 2
	if d.month >= 0 {
		wanted = 1
	}
	if last := len(numbers) - 1; d.year < 0 && last >= 0 && numbers[last] > d.month &&
		(last == wanted && (d.month < 0 || numbers[0] < d.month || strings.ContainsAny(written, ",'’")) || d.month >= 0 && (value(last) > 31 || strings.ContainsAny(written, "'’"))) {
		d.year, numbers = numbers[last], numbers[:last]
	}
	switch {
	case len(numbers) > wanted || len(numbers) == 0 && d.month < 0 || len(numbers) == 1 && d.month < 0 && d.year < 0:
		return d, false
	case d.month >= 0 && len(numbers) == 1:
		d.day = numbers[0]
	case d.month >= 0:
	case len(numbers) == 1:
		d.month = numbers[0]
	case d.year == 0 || value(1) > 12 && d.year > 0 || value(0) <= 12 && w.order == dayOrder{monthFirst: true}:
		d.month, d.day = numbers[0], numbers[1]
	case value(0) > 12 || value(0) == value(1) || w.order == dayOrder{dayFirst: true} || strings.Contains(written, "."):
		d.day, d.month = numbers[0], numbers[1]
	default:
		return d, false
	}
	if d.monthValue == 0 {
		d.monthValue = number(d.parts[d.month])
	}
	return d, d.monthValue >= 1 && d.monthValue <= 12
}

// shiftWritten moves a date by the patient's shift and writes it as it was written. It returns "" if it cannot.
func (w *rewriter) shiftWritten(written string) string {
	if len(written) > len(time.DateOnly) && written[len(time.DateOnly)] == 'T' {
		return w.shiftISO(written)
	}
	if t, err := time.Parse("20060102", written); err == nil {
		return w.unlessTooOld(t, t.AddDate(0, 0, w.shift).Format("20060102"))
	}
	d, ok := w.parseDate(written)
	if !ok {
		return ""
	}
	year, day := w.noteYear(), midMonth
	if d.year >= 0 {
		if year = number(d.parts[d.year]); year < 100 {
			// A later year is read as that of a birth a century ago.
			year = w.noteYear() + 1 - (w.noteYear()+1-year)%100
		}
	}
	if d.day >= 0 {
		day = number(d.parts[d.day])
	}
	date := time.Date(year, time.Month(d.monthValue), day, 0, 0, 0, 0, time.UTC)
	if date.Day() != day {
		return ""
	}
	return w.unlessTooOld(date, w.writeDate(written, d, date.AddDate(0, 0, w.shift)))
}

// unlessTooOld withholds a date that, as one of birth, would give away an age over 89.
func (w *rewriter) unlessTooOld(date time.Time, shifted string) string {
	if w.noteYear()-date.Year() > oldestKept {
		return ""
	}
	return shifted
}

func (w *rewriter) noteYear() int {
	if date := w.doc.Meta[casebook.MetaDate]; len(date) >= 4 && isYear(number(date[:4])) {
		return number(date[:4])
	}
	return time.Now().Year()
}

func (w *rewriter) writeDate(written string, d writtenDate, date time.Time) string {
	inDigits := number(d.parts[d.month]) >= 0
	padded := slices.ContainsFunc(d.parts, func(p string) bool { return p[0] == '0' }) ||
		inDigits && len(d.parts[d.month]) == 2 && (d.day < 0 || len(d.parts[d.day]) == 2)
	i := -1
	return datePart.ReplaceAllStringFunc(written, func(part string) string {
		value := date.Day()
		switch i++; i {
		case d.year:
			return strconv.Itoa(date.Year())[4-max(len(part), 2):]
		case d.ordinal:
			return w.ordinal(date.Day())
		case d.month:
			if value = int(date.Month()); !inDigits {
				return w.monthName(part, value, d.day >= 0)
			}
		case d.day:
		default:
			return part
		}
		if padded {
			return fmt.Sprintf("%02d", value)
		}
		return strconv.Itoa(value)
	})
}

func (w *rewriter) ordinal(day int) string {
	for _, e := range w.lex.lists["ordinal"] {
		if e.Value == "*" || slices.Contains(strings.Fields(e.Value), strconv.Itoa(day)) {
			return e.Phrase
		}
	}
	return ""
}

// monthName names a month in the form that another was written in: the same grammatical case, or as short.
func (w *rewriter) monthName(written string, month int, afterDay bool) string {
	fold := text.Fold(written)
	if w.lex.months[fold] == 0 {
		return inCaseOf(written, romanMonths[month-1])
	}
	var own, forms []string
	for _, e := range w.lex.lists["month"] {
		if number(e.Value) == month {
			forms = append(forms, e.Phrase)
		}
		if number(e.Value) == w.lex.months[fold] {
			own = append(own, text.Fold(e.Phrase))
		}
	}
	if len(forms) == 0 {
		return strconv.Itoa(month)
	}
	form := slices.Index(own, fold)
	if afterDay && w.lex.inflects() {
		form = 1 // where names inflect, so does a month after its day
	}
	name := []rune(forms[min(form, len(forms)-1)])
	return inCaseOf(written, strings.ToUpper(string(name[:1]))+string(name[1:]))
}
