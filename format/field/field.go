// Package field holds what the formats of study databases share: labels in
// HTML, options that mean yes and no, and values in a database's own spelling.
package field

import (
	_ "embed"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"casebook"
	"casebook/format/table"
)

// Unknown is the meaning of an option such as "Not reported".
const Unknown = "unknown"

//go:embed answers.tsv
var answerList string

var meanings = sync.OnceValue(func() map[string]string { return Meanings(answerList) })

// Meanings reads a list that has a meaning and then its spellings on each
// line, separated by tabs. Look a spelling up by its [table.Key].
func Meanings(list string) map[string]string {
	meanings := map[string]string{}
	for line := range strings.Lines(list) {
		words := strings.Split(strings.TrimSpace(line), "\t")
		for _, word := range words[1:] {
			meanings[table.Key(word)] = words[0]
		}
	}
	return meanings
}

// numbering matches the code that some labels repeat, as in "1 - Yes" and "No (0)".
var numbering = regexp.MustCompile(`^\(?-?\d+\)?\s*[-.=:)]?\s+|\s*\(-?\d+\)$`)

// Meaning returns yes, no or [Unknown] for a label that says no more than that, and otherwise "".
func Meaning(label string) string {
	if meaning := meanings()[table.Key(label)]; meaning != "" {
		return meaning
	}
	if bare := numbering.ReplaceAllString(label, ""); bare != label {
		return meanings()[table.Key(bare)]
	}
	if first, second, found := strings.Cut(label, "/"); found { // "Unknown / Not reported", "Sí / Yes"
		if meaning := meanings()[table.Key(first)]; meaning == meanings()[table.Key(second)] {
			return meaning
		}
	}
	return ""
}

// IsYes reports whether a cell says yes, as y, true, x and 1 do.
func IsYes(cell string) bool {
	return cell != "" && (strings.TrimSpace(cell) == "1" || Meaning(cell) == casebook.Yes)
}

// SetChoice gives an item one choice among options. If they say no more than
// yes, no and unknown, it becomes a yesno item with the form's own codes.
func SetChoice(item *casebook.Item, options []casebook.Option) {
	item.Type, item.Options = casebook.Choice, options
	if len(options) == 0 {
		item.Type, item.Skip = casebook.Text, casebook.NoOptions
	}
	codes := map[string]string{}
	for _, option := range options {
		meaning := Meaning(option.Label)
		if meaning == "" || codes[meaning] != "" {
			return
		}
		if meaning != Unknown {
			codes[meaning] = option.Code
		}
	}
	if len(codes) == 2 {
		item.Type, item.Codes = casebook.YesNo, codes
	}
}

// IsYesNo reports whether the item's values are yes and no.
func IsYesNo(item *casebook.Item) bool {
	return item.Type == casebook.YesNo || item.Type == casebook.Diagnosis
}

// Options lists an item's options, with those that the codes of a yes-or-no item imply.
func Options(item *casebook.Item) []casebook.Option {
	if !IsYesNo(item) || len(item.Codes) == 0 {
		return item.Options
	}
	options := slices.Clip(item.Options)
	for _, value := range []string{casebook.Yes, casebook.No} {
		if code := item.Codes[value]; code != "" && OptionIndex(options, code) < 0 {
			options = append(options, casebook.Option{Code: code, Label: strings.ToUpper(value[:1]) + value[1:]})
		}
	}
	return options
}

// OptionIndex finds an option by its code, or returns -1.
func OptionIndex(options []casebook.Option, code string) int {
	return slices.IndexFunc(options, func(o casebook.Option) bool { return o.Code == code })
}

// Code turns yes and no into the item's codes for them, by default 1 and 0. Other values stay.
func Code(item *casebook.Item, value string) string {
	switch {
	case !IsYesNo(item):
	case item.Codes[value] != "":
		return item.Codes[value]
	case value == casebook.Yes:
		return "1"
	case value == casebook.No:
		return "0"
	}
	return value
}

// Value is the reverse of [Code].
func Value(item *casebook.Item, code string) string {
	if IsYesNo(item) {
		for _, value := range []string{casebook.Yes, casebook.No} {
			if Code(item, value) == code {
				return value
			}
		}
	}
	return code
}

// Index finds a form's items by id.
func Index(form *casebook.Form) map[string]*casebook.Item {
	items := make(map[string]*casebook.Item, len(form.Items))
	for i := range form.Items {
		items[form.Items[i].ID] = &form.Items[i]
	}
	return items
}

// Join makes one condition of several, which must all hold or, if either is set, one of which must.
func Join(parts []casebook.Condition, either bool) *casebook.Condition {
	switch {
	case len(parts) == 0:
		return nil
	case len(parts) == 1:
		return &parts[0]
	case either:
		return &casebook.Condition{Any: parts}
	}
	return &casebook.Condition{All: parts}
}

// Spellings makes one name of those that differ only in letter case, accents or punctuation: the first that it sees.
type Spellings map[string]string

// First returns the name as it was first spelled.
func (s Spellings) First(name string) string {
	key := table.Key(name)
	if _, seen := s[key]; !seen {
		s[key] = name
	}
	return s[key]
}

// Names hands out names that are all different.
type Names map[string]bool

// Take returns name or, if that is taken, name with a number after it.
func (n Names) Take(name string) string {
	free := name
	for i := 2; n[free]; i++ {
		free = name + "_" + strconv.Itoa(i)
	}
	n[free] = true
	return free
}
