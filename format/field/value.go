package field

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"casebook"
)

// Errors of [ParseNumber].
var (
	ErrNotNumber       = errors.New("not a number")
	ErrAmbiguousNumber = errors.New("the mark could separate decimals or thousands; write the number without a thousands mark, and decimals with a point")
)

var (
	decimal   = regexp.MustCompile(`^[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,3})?$`)
	thousands = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
	grouped   = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(?:(,)\d{3}(?:,\d{3})*(?:\.\d+)?|(\.)\d{3}(?:\.\d{3})*(?:,\d+)?|([ '’\x{a0}\x{202f}])\d{3}(?:[ '’\x{a0}\x{202f}]\d{3})*(?:[.,]\d+)?)$`)
	withUnit  = regexp.MustCompile(`^\s*([-+]?[\d.,]*\d)\s*[a-zA-Zµ%°][^\s,;]*\s*$`)
	places    = regexp.MustCompile(`^number_(\d)dp`)
)

// DecimalMark returns the mark that a cell proves to be the decimal one, or zero.
func DecimalMark(cell string) byte {
	if at := strings.IndexAny(cell, ".,"); at >= 0 && decimal.MatchString(cell) && !thousands.MatchString(cell) {
		return cell[at]
	}
	return 0
}

// ParseNumber reads a number as people type it. mark is the decimal mark that
// the cell's neighbours use, or zero; it settles cells such as 1,200.
func ParseNumber(cell string, mark byte) (float64, error) {
	cell = strings.Replace(strings.TrimSpace(width.Fold.String(cell)), "−", "-", 1)
	if thousands.MatchString(cell) {
		if own := cell[len(cell)-len(".000")]; own != mark && (mark != 0 || own == ',') {
			return 0, ErrAmbiguousNumber
		}
	} else if m := grouped.FindStringSubmatch(cell); m != nil {
		cell = strings.ReplaceAll(cell, m[1]+m[2]+m[3], "")
	}
	number, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	if err != nil || !decimal.MatchString(cell) {
		return 0, ErrNotNumber
	}
	return number, nil
}

// WithoutUnit takes a unit off the end of a cell such as "30.5 kg".
func WithoutUnit(cell string) string {
	if m := withUnit.FindStringSubmatch(cell); m != nil && !decimal.MatchString(cell) {
		return m[1]
	}
	return cell
}

// Decimal writes a number without an exponent.
func Decimal(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }

// Places returns the number of decimals that an item's format demands, or -1.
func Places(item *casebook.Item) int {
	if item.Format == "integer" {
		return 0
	}
	if m := places.FindStringSubmatch(item.Format); m != nil {
		return int(m[1][0] - '0')
	}
	return -1
}

// FitNumber writes a number with the decimals that the item's format demands,
// and says whether that rounded it. The result is "" if value is no number.
func FitNumber(item *casebook.Item, value string) (fitted string, rounded bool) {
	number, err := ParseNumber(value, '.')
	if err != nil {
		return "", false
	}
	places := Places(item)
	if places < 0 {
		if whole, fraction, found := strings.Cut(value, "."); found && whole != "" && DecimalMark("0."+fraction) != 0 && !strings.ContainsAny(fraction, "eE") {
			return strconv.FormatFloat(number, 'f', len(fraction), 64), false // 37.0 keeps its precision
		}
		return Decimal(number), false
	}
	// Shifting in decimal keeps 1.005 from rounding down.
	shifted, _ := strconv.ParseFloat(Decimal(number)+"e"+strconv.Itoa(places), 64)
	whole := math.Round(shifted) + 0 // -0.2 gives 0, not -0
	return strconv.FormatFloat(whole/math.Pow10(places), 'f', places, 64), whole != shifted
}

// Answers lists the values of a sheet that may go to a database, by item.
// An answer that a person rejected is not among them.
func Answers(filled *casebook.Filled) map[string][]string {
	values := make(map[string][]string, len(filled.Answers))
	for _, answer := range filled.Answers {
		for _, value := range answer.Values {
			if answer.Status != casebook.Rejected && strings.TrimSpace(value) != "" {
				values[answer.Item] = append(values[answer.Item], value)
			}
		}
	}
	return values
}

// Record is the study's id for a filled form: its patient, or else its own id.
func Record(filled *casebook.Filled) string {
	if filled.Patient != "" {
		return filled.Patient
	}
	return filled.ID
}
