package extract

import (
	"strconv"
	"strings"
)

// parseNumber reads digits with a decimal point or comma and thousands
// separators. "1.200" can be read in two ways, so it has another reading, which
// is zero otherwise. thousands is the mark that the language uses for nothing else.
func parseNumber(digits, thousands string) (value, other float64, ok bool) {
	groups := strings.FieldsFunc(digits, func(r rune) bool { return r < '0' })
	if len(groups) == 1 {
		value, err := strconv.ParseFloat(groups[0], 64)
		return value, 0, err == nil
	}
	last := len(groups) - 1
	mark := digits[len(digits)-len(groups[last])-1:][:1]
	canGroup := len(groups[0]) <= 3 && groups[0][0] != '0'
	for _, group := range groups[1:last] {
		if len(group) != 3 {
			return 0, 0, false
		}
	}
	whole, _ := strconv.ParseFloat(strings.Join(groups, ""), 64)
	decimal, _ := strconv.ParseFloat(strings.Join(groups[:last], "")+"."+groups[last], 64)
	repeated := strings.Count(digits, mark) > 1
	switch {
	case len(groups[last]) != 3 || !canGroup || last > 1 && !repeated:
		return decimal, 0, !repeated && mark != " "
	case repeated || mark == thousands || mark == " ":
		return whole, 0, true
	}
	return decimal, whole, true
}
