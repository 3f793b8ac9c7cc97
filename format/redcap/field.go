package redcap

import (
	"cmp"
	"fmt"
	"html"
	"regexp"
	"strings"

	"casebook"
	"casebook/format/field"
	"casebook/format/table"
)

// The columns of a data dictionary, which index a [Field].
const (
	Name = iota
	Instrument
	Section
	Type
	Label
	Choices
	Note
	Validation
	Min
	Max
	Identifier
	Branching
	Required
	Alignment
	QuestionNumber
	MatrixGroup
	MatrixRanking
	Annotation
	columnCount
)

// Field is a row of a data dictionary, with its cells as written.
type Field [columnCount]string

var (
	// embedded matches a field that REDCap draws inside another's text.
	embedded = regexp.MustCompile(`\{[a-z][a-z0-9_]*(:icons)?\}`)
	// identifying matches the validations of values that identify a person.
	identifying = regexp.MustCompile(`^(email|phone|zipcode|postalcode|ssn|v?mrn)`)
	actionTag   = regexp.MustCompile(`@(IF\b|CALCTEXT|CALCDATE|READONLY(?:\s|$))`)
	choiceEnd   = regexp.MustCompile(`\||\r?\n|\\n`)
)

func plain(cell string) string {
	if strings.Contains(cell, "{") {
		cell = embedded.ReplaceAllString(cell, "")
	}
	return field.PlainText(cell)
}

func (f *Field) word(column int) string { return strings.ToLower(strings.TrimSpace(f[column])) }

// ParseChoices reads a list such as "1, Yes | 0, No". A code that comes again is passed over, as in REDCap.
func ParseChoices(cell string) []casebook.Option {
	var options []casebook.Option
	seen := map[string]bool{}
	parts := strings.Split(cell, "|")
	if len(parts) == 1 {
		parts = choiceEnd.Split(cell, -1)
	}
	for _, part := range parts {
		code, label, _ := strings.Cut(part, ",")
		if code = strings.TrimSpace(code); code != "" && !seen[code] {
			options, seen[code] = append(options, casebook.Option{Code: code, Label: cmp.Or(plain(label), code)}), true
		}
	}
	return options
}

// Item gives what the field says by itself: all but its section and its branching logic.
func (f *Field) Item() (casebook.Item, error) {
	item := casebook.Item{ID: strings.TrimSpace(f[Name]), Group: strings.TrimSpace(f[Instrument]), Type: casebook.Text,
		Note: plain(f[Note]), Required: field.IsYes(f[Required])}
	item.Label = cmp.Or(plain(f[Label]), item.ID)
	var err error
	switch kind := f.word(Type); kind {
	case "text":
		err = f.validate(&item)
	case "notes", "textarea":
	case "radio", "dropdown", "select":
		field.SetChoice(&item, ParseChoices(f[Choices]))
	case "checkbox":
		if item.Type, item.Options = casebook.MultiChoice, ParseChoices(f[Choices]); len(item.Options) == 0 {
			item.Type, item.Skip = casebook.Text, casebook.NoOptions
		}
	case "yesno", "truefalse":
		item.Type, item.Codes = casebook.YesNo, map[string]string{casebook.Yes: "1", casebook.No: "0"}
	case "slider":
		slider := Field{Validation: "integer", Min: cmp.Or(f.word(Min), "0"), Max: cmp.Or(f.word(Max), "100")}
		err = slider.validate(&item)
	case "calc":
		item.Type, item.Skip = casebook.Number, casebook.Calculated
	case "descriptive":
		item.Skip = casebook.Descriptive
	case "file":
		item.Skip = casebook.File
	case "sql":
		item.Skip = casebook.NoOptions
	default:
		err = fmt.Errorf("the field type %q is none of REDCap's; use text, notes, radio, dropdown, checkbox, yesno, truefalse, slider, calc, descriptive, file or sql", kind)
	}
	// Tags that follow @IF apply only sometimes.
	switch tag := strings.TrimSpace(actionTag.FindString(f[Annotation])); {
	case item.Skip != "":
	case field.IsYes(f[Identifier]) || identifying.MatchString(item.Format):
		item.Skip = casebook.Identifier
	case strings.HasPrefix(tag, "@CALC"):
		item.Skip = casebook.Calculated
	case tag == "@READONLY":
		item.Skip = casebook.ReadOnly
	}
	return item, err
}

func (f *Field) validate(item *casebook.Item) error {
	item.Format = f.word(Validation)
	if current := map[string]string{"int": "integer", "float": "number", "date": "date_ymd", "datetime": "datetime_ymd"}[item.Format]; current != "" {
		item.Format = current
	}
	switch {
	case strings.HasPrefix(item.Format, "date"):
		item.Type = casebook.Date
	case strings.HasPrefix(item.Format, "integer") || strings.HasPrefix(item.Format, "number"):
		item.Type = casebook.Number
		if item.Format == "number" {
			item.Format = ""
		}
		return f.SetRange(item)
	}
	return nil
}

// SetRange reads the field's minimum and maximum. One that depends on another field bounds nothing.
func (f *Field) SetRange(item *casebook.Item) error {
	mark := cmp.Or(field.DecimalMark(f.word(Min)), field.DecimalMark(f.word(Max)))
	if strings.Contains(item.Format, "comma") && strings.Contains(f[Min]+f[Max], ",") {
		mark = ','
	}
	var ends [2]*float64
	for i, column := range []int{Min, Max} {
		if number, err := field.ParseNumber(field.WithoutUnit(f.word(column)), mark); err == nil {
			ends[i] = &number
		} else if table.Key(f[column]) != "" && !strings.Contains(f[column], "[") && field.Meaning(f[column]) != field.Unknown {
			return fmt.Errorf("the limit %q: %w", f.word(column), err)
		}
	}
	if ends[0] != nil || ends[1] != nil {
		item.Range = &casebook.Range{Min: ends[0], Max: ends[1]}
	}
	return nil
}

// markup escapes a label only if it would otherwise be read as HTML.
func markup(label string) string {
	if strings.ContainsAny(label, "<&") && field.PlainText(label) != label {
		return html.EscapeString(label)
	}
	return label
}

// render gives the plainest field for an item. previous is the item before it, if any.
func (l *Layout) render(item, previous *casebook.Item) Field {
	f := Field{Name: l.name(item.ID), Instrument: l.instruments[item.Group], Type: "text", Label: markup(item.Label),
		Note: markup(cmp.Or(item.Note, item.Unit)), Branching: l.Logic(item.When), Validation: item.Format}
	if previous == nil || previous.Group != item.Group || previous.Section != item.Section {
		f[Section] = markup(item.Section)
	}
	if item.Required {
		f[Required] = "y"
	}
	switch {
	case field.IsYesNo(item) && len(item.Options) == 0 && field.Code(item, casebook.Yes) == "1" && field.Code(item, casebook.No) == "0":
		f[Type], f[Validation] = "yesno", ""
	case field.IsYesNo(item), item.Type == casebook.Choice:
		f[Type], f[Validation], f[Choices] = "radio", "", l.choices(item)
	case item.Type == casebook.MultiChoice:
		f[Type], f[Validation], f[Choices] = "checkbox", "", l.choices(item)
	case item.Type == casebook.Date && !strings.HasPrefix(item.Format, "date"):
		f[Validation] = "date_ymd"
	case item.Type == casebook.Number:
		f[Validation] = cmp.Or(item.Format, "number")
		if item.Range != nil && item.Range.Min != nil {
			f[Min] = field.Decimal(*item.Range.Min)
		}
		if item.Range != nil && item.Range.Max != nil {
			f[Max] = field.Decimal(*item.Range.Max)
		}
	}
	switch item.Skip {
	case "", casebook.NoOptions:
	case casebook.Descriptive, casebook.File:
		f[Type], f[Validation] = string(item.Skip), ""
	case casebook.Identifier:
		if item.ID != l.form.Key {
			f[Identifier] = "y"
		}
	default:
		f[Annotation] = " @READONLY"
	}
	return f
}

func (l *Layout) choices(item *casebook.Item) string {
	var parts []string
	for _, option := range field.Options(item) {
		parts = append(parts, l.code(item, option.Code)+", "+strings.ReplaceAll(markup(option.Label), "|", "&#124;"))
	}
	return strings.Join(parts, " | ")
}
