package table

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Errors of [ParseDate].
var (
	ErrAmbiguousDate = errors.New("the day and the month could be either way round; say which with --date-order dmy or mdy")
	ErrNotDate       = errors.New("not a date that can be read; write it as YYYY-MM-DD")
)

var (
	isoDate     = regexp.MustCompile(`^\d{4}(-\d\d(-\d\d(T\d\d:\d\d.*)?)?)?$`)
	numericDate = regexp.MustCompile(`^(\d{1,4})([-./]) ?(\d{1,2})[-./] ?(\d{1,4})\.?$`)
	// serialDate is a spreadsheet's count of days, from 1927 to 2064.
	serialDate = regexp.MustCompile(`^[1-5]\d{4}([.,]\d+)?$`)
	timeOfDay  = regexp.MustCompile(`(?i),?[ T]+(\d{1,2}):(\d\d)(:\d\d(?:\.\d+)?)? ?(?:([ap])m)? ?(Z|[+-]\d\d:?\d\d)?$`)
)

// ParseDate turns a date as spreadsheets write it into ISO 8601, with its time
// if it has one. order is "dmy", "mdy", or "" if the user has not said; dates
// with dots put the day first wherever they are used.
func ParseDate(cell, order string) (string, error) {
	cell = trim(cell)
	if isoDate.MatchString(cell) && len(cell) != len(time.DateOnly) {
		return cell, nil
	}
	clock := ""
	if m := timeOfDay.FindStringSubmatch(cell); m != nil {
		hour, _ := strconv.Atoi(m[1])
		if m[4] != "" {
			if hour %= 12; strings.EqualFold(m[4], "p") {
				hour += 12
			}
		}
		cell, clock = cell[:len(cell)-len(m[0])], fmt.Sprintf("T%02d:%s%s%s", hour, m[2], m[3], m[5])
	}
	day, err := parseDay(cell, order)
	if err != nil {
		return "", err
	}
	return day.Format(time.DateOnly) + clock, nil
}

// ProvenOrder adds a cell to what a column has shown of its order of dates:
// "dmy" or "mdy" once a cell can be read in only that way, and "both" if cells disagree.
func ProvenOrder(sofar, cell string) string {
	_, dayFirst := ParseDate(cell, "dmy")
	_, monthFirst := ParseDate(cell, "mdy")
	order := map[bool]string{true: "dmy", false: "mdy"}[dayFirst == nil]
	switch {
	case (dayFirst == nil) == (monthFirst == nil):
		return sofar
	case sofar == "" || sofar == order:
		return order
	}
	return "both"
}

func parseDay(cell, order string) (time.Time, error) {
	if serialDate.MatchString(cell) {
		days, _ := strconv.Atoi(cell[:len("45000")])
		return time.Date(1899, time.December, 30+days, 0, 0, 0, 0, time.UTC), nil
	}
	layouts := []string{"20060102", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "02Jan2006", "Jan 2, 2006", "January 2, 2006"}
	if m := numericDate.FindStringSubmatch(cell); m != nil {
		cell = m[1] + "-" + m[3] + "-" + m[4]
		switch {
		case len(m[1]) == len("2006"):
			layouts = []string{"2006-1-2"}
		case order == "dmy":
			layouts = []string{"2-1-2006", "2-1-06"}
		case order == "mdy":
			layouts = []string{"1-2-2006", "1-2-06"}
		case m[2] == ".":
			layouts = []string{"2-1-2006", "2-1-06"}
		case len(m[4]) < len("2006"):
			return time.Time{}, ErrAmbiguousDate
		default:
			layouts = []string{"2-1-2006", "1-2-2006"}
		}
	}
	var day time.Time
	err := ErrNotDate
	for _, layout := range layouts {
		reading, failed := time.Parse(layout, cell)
		if failed != nil {
			continue
		}
		if err == nil && !reading.Equal(day) {
			return time.Time{}, ErrAmbiguousDate
		}
		day, err = reading, nil
	}
	return day, err
}
