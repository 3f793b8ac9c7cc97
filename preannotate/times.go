package preannotate

import (
	"strconv"
	"strings"

	"casebook/extract"
	"casebook/text"
)

func (f *finder) findTimes() {
	for _, date := range f.Dates {
		if f.isFree(date.Range) {
			f.take(find{Range: date.Range, kind: kindDate, note: date.ISO})
		}
	}
	for i := range f.Tokens {
		if f.Tokens[i].Kind != text.Number || f.taken[i] != 0 {
			continue
		}
		if clock := f.clockAt(i); f.isFree(clock) {
			f.take(find{Range: clock, kind: kindTime})
		}
	}
}

// clockAt reads 15:22, 15:22:10, "15.22 hod", 15h22 or "3 pm".
func (f *finder) clockAt(i int) extract.Range {
	hour, minute, dotted := strings.Cut(f.word(i), ".")
	if !isBelow(hour, 25) || f.glued(i) && (f.is(i-1, text.Word) || f.word(i-1) == "/" || f.word(i-1) == ":" && f.is(i-2, text.Number)) {
		return extract.Range{}
	}
	end := i + 1
	for !dotted && end < i+5 && (f.word(end) == ":" || f.word(end) == "h") && f.glued(end) && f.glued(end+1) && isMinute(f.word(end+1)) {
		end += 2
	}
	if named := f.past(f.clock, end); named > end && (!dotted || isMinute(minute)) {
		return tokens(i, named)
	}
	if end == i+1 && !isMinute(minute) {
		return extract.Range{}
	}
	if named := f.past(f.hour, end); named > end {
		return tokens(i, named)
	}
	// A titre such as 1:40 looks the same.
	if dotted || hour == "1" && len(f.MeasurementsIn(tokens(i, end))) > 0 {
		return extract.Range{}
	}
	return tokens(i, end)
}

func isBelow(digits string, limit int) bool {
	if len(digits) > 2 || digits == "" || digits[0] < '0' || digits[0] > '9' {
		return false
	}
	n, err := strconv.Atoi(digits)
	return err == nil && n < limit
}

func isMinute(digits string) bool { return len(digits) == 2 && isBelow(digits, 60) }
