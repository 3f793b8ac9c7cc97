package redcap

import (
	"cmp"
	"regexp"
	"strings"

	"casebook"
	"casebook/format/field"
)

var (
	fullDate = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d)?.*)?$`)
	// textFormats are the validations of text that a value from a note can meet.
	textFormats = map[string]*regexp.Regexp{
		"time":          regexp.MustCompile(`^([01]\d|2[0-3]):[0-5]\d$`),
		"time_hh_mm_ss": regexp.MustCompile(`^([01]\d|2[0-3])(:[0-5]\d){2}$`),
		"time_mm_ss":    regexp.MustCompile(`^[0-5]\d:[0-5]\d$`),
		"alpha_only":    regexp.MustCompile(`^[A-Za-z]+$`),
	}
)

// setCells writes an item's values as the import tool wants them. One bad cell
// would make the tool refuse the whole file, so a value that does not fit is left out.
func (l *Layout) setCells(cells map[string]string, item *casebook.Item, values []string, losses *field.Losses) {
	name, value, fault := l.names[item.ID], values[0], ""
	switch {
	case item.Type == casebook.MultiChoice:
		for _, code := range values {
			if field.OptionIndex(item.Options, code) >= 0 {
				cells[CheckboxColumn(name, l.code(item, code))] = "1"
			} else {
				losses.Add("left blank, because the value is none of the field's options", item.ID)
			}
		}
		return
	case item.Type == casebook.Text || item.Type == casebook.Result:
		value = strings.Join(values, separator)
		if valid := textFormats[item.Format]; item.Format != "" && (valid == nil || !valid.MatchString(value)) {
			fault = "the value does not meet the field's validation"
		}
	case len(values) > 1:
		fault = "the field holds one value and the notes give several"
	case item.Type == casebook.Number:
		value, fault = numberCell(item, value, losses)
	case item.Type == casebook.Date:
		value, fault = dateCell(item, value)
	case field.IsYesNo(item) && (value == casebook.Yes || value == casebook.No), field.OptionIndex(item.Options, value) >= 0:
		value = l.code(item, value)
	default:
		fault = "the value is none of the field's options"
	}
	if fault != "" {
		losses.Add("left blank, because "+fault, item.ID)
		return
	}
	cells[name] = value
}

func numberCell(item *casebook.Item, value string, losses *field.Losses) (cell, fault string) {
	cell, rounded := field.FitNumber(item, value)
	if number, err := field.ParseNumber(cell, '.'); err != nil || !item.Range.Contains(number) {
		return "", "the value is not a number in the field's range"
	}
	if rounded {
		losses.Add("rounded to the decimals that the field allows", item.ID)
	}
	if strings.Contains(item.Format, "comma") {
		cell = strings.Replace(cell, ".", ",", 1)
	}
	return cell, ""
}

// dateCell writes Y-M-D, which the import tool takes whatever order the field shows.
func dateCell(item *casebook.Item, value string) (cell, fault string) {
	m := fullDate.FindStringSubmatch(value)
	switch {
	case m == nil:
		return "", "the note gives only part of the date"
	case !strings.HasPrefix(item.Format, "datetime"):
		return m[1], ""
	case m[2] == "":
		return "", "the field needs a time of day and the note gives none"
	case strings.Contains(item.Format, "seconds"):
		return m[1] + " " + m[2] + cmp.Or(m[3], ":00"), ""
	}
	return m[1] + " " + m[2], ""
}
