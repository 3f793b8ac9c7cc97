package redcap

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"casebook"
	"casebook/format/field"
	"casebook/text"
)

// REDCap's own columns in records.
const (
	eventColumn      = "redcap_event_name"
	instrumentColumn = "redcap_repeat_instrument"
	instanceColumn   = "redcap_repeat_instance"
	completeSuffix   = "_complete"
)

// maxName leaves room for a number under REDCap's limit of 100 characters.
const maxName = 94

var (
	validName  = regexp.MustCompile(`^[a-z][a-z0-9_]{0,99}$`)
	validCode  = regexp.MustCompile(`^[A-Za-z0-9._-]+$`)
	notInNames = regexp.MustCompile(`[^a-z0-9]+`)
)

// Layout says what a form's items, options and groups are called in REDCap.
// What REDCap accepts keeps its name, so dictionary and records always agree.
type Layout struct {
	form *casebook.Form
	// key is the name of the record id field.
	key         string
	items       map[string]*casebook.Item
	names       map[string]string
	instruments map[string]string
	// numbered holds the items whose codes REDCap would refuse, and whose options are numbered from 1.
	numbered map[string]bool
	// ordered has the record id first, and each instrument's items together.
	ordered []*casebook.Item
}

// NewLayout names the parts of a form.
func NewLayout(form *casebook.Form) *Layout {
	l := &Layout{form: form, items: field.Index(form), names: map[string]string{}, instruments: map[string]string{}, numbered: map[string]bool{}}
	taken, instruments, rank := field.Names{}, field.Names{}, map[string]int{}
	if key := l.items[form.Key]; key != nil {
		l.ordered, rank[key.Group] = append(l.ordered, key), 0
	}
	for i := range form.Items {
		item := &form.Items[i]
		if validName.MatchString(item.ID) {
			l.names[item.ID] = taken.Take(item.ID)
		}
		if _, seen := l.instruments[item.Group]; !seen {
			l.instruments[item.Group] = instruments.Take(toName(cmp.Or(item.Group, form.ID), "form"))
		}
		if _, seen := rank[item.Group]; !seen {
			rank[item.Group] = len(rank)
		}
		if item.ID != form.Key {
			l.ordered = append(l.ordered, item)
		}
		l.numbered[item.ID] = slices.ContainsFunc(field.Options(item), func(o casebook.Option) bool { return !validCode.MatchString(o.Code) })
	}
	slices.SortStableFunc(l.ordered, func(a, b *casebook.Item) int { return cmp.Compare(rank[a.Group], rank[b.Group]) })
	for _, item := range l.ordered {
		if l.names[item.ID] == "" {
			l.names[item.ID] = taken.Take(toName(item.ID, "q"))
		}
	}
	if l.key = l.names[form.Key]; l.key == "" {
		l.key = taken.Take(toName(cmp.Or(form.Key, "record_id"), "q"))
	}
	for name, item := range smartNames {
		l.names[item] = name
	}
	return l
}

func toName(id, prefix string) string {
	if validName.MatchString(id) {
		return id
	}
	name := strings.Trim(notInNames.ReplaceAllString(text.Fold(id), "_"), "_")
	if name == "" || name[0] <= '9' {
		name = prefix + name
	}
	return name[:min(len(name), maxName)]
}

func (l *Layout) name(id string) string { return cmp.Or(l.names[id], id) }

// code gives REDCap's code for one of an item's values.
func (l *Layout) code(item *casebook.Item, value string) string {
	code := field.Code(item, value)
	if l.numbered[item.ID] {
		if at := field.OptionIndex(field.Options(item), code); at >= 0 {
			return strconv.Itoa(at + 1)
		}
	}
	return code
}

// CheckboxColumn names the column of one option of a checkbox field.
func CheckboxColumn(name, code string) string {
	return name + "___" + strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToLower(code))
}

// Columns lists the columns of the project's raw export. events and repeats
// say whether it is longitudinal, and whether anything in it repeats.
func (l *Layout) Columns(events, repeats bool) []string {
	columns := []string{l.key}
	if events {
		columns = append(columns, eventColumn)
	}
	if repeats {
		columns = append(columns, instrumentColumn, instanceColumn)
	}
	for i, item := range l.ordered {
		if item.Type == casebook.MultiChoice {
			for _, option := range item.Options {
				columns = append(columns, CheckboxColumn(l.names[item.ID], l.code(item, option.Code)))
			}
		} else if item.Skip != casebook.Descriptive && item.ID != l.form.Key {
			columns = append(columns, l.names[item.ID])
		}
		if i+1 == len(l.ordered) || l.ordered[i+1].Group != item.Group {
			columns = append(columns, l.instruments[item.Group]+completeSuffix)
		}
	}
	return columns
}

// VerbatimLayout keeps every id and code as it is, for writing logic outside REDCap.
func VerbatimLayout(form *casebook.Form) *Layout {
	l := &Layout{form: form, items: field.Index(form), names: map[string]string{}}
	for name, item := range smartNames {
		l.names[item] = name
	}
	return l
}
