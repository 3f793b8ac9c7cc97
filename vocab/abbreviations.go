package vocab

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"casebook/format/source"
	"casebook/format/table"
)

// Abbreviation is a line of a user's abbreviation list.
type Abbreviation struct{ Short, Long string }

// Abbreviations returns those of the user's lists in their order. A short form may come several times.
func (v *Vocabulary) Abbreviations() (list []Abbreviation) {
	for i := int32(0); i < v.abbreviations.Len(); i += 2 {
		list = append(list, Abbreviation{v.abbreviations.At(i), v.abbreviations.At(i + 1)})
	}
	return list
}

func (b *Builder) addAbbreviation(short, long string) {
	if short, long = strings.TrimSpace(short), strings.Join(strings.Fields(long), " "); short != "" && long != "" {
		b.abbreviations.Add(short)
		b.abbreviations.Add(long)
	}
}

// abbreviationColumns finds the short form by its header. The expansion is the next column, if no header names it.
func abbreviationColumns(h table.Header) (short, long int) {
	short = slices.IndexFunc(h, func(name string) bool { return isTableWord("short", name) })
	if long = slices.IndexFunc(h, func(name string) bool { return isTableWord("long", name) }); long < 0 && len(h) == 2 {
		long = 1 - short
	}
	return short, long
}

var abbreviationOptions = table.Options{IsHeader: func(h table.Header) bool {
	short, long := abbreviationColumns(h)
	return short >= 0 && long >= 0 && h.Find("id", "kind") < 0
}}

func isAbbreviationTable(head []byte) bool { return table.HasHeader(head, abbreviationOptions) }

func (b *Builder) addAbbreviationTable(file *source.File) error {
	rows, err := table.NewReader(file, abbreviationOptions)
	if err != nil {
		return err
	}
	short, long := abbreviationColumns(rows.Header)
	return rows.Each(func(row []string) error {
		b.addAbbreviation(table.Cell(row, short), table.Cell(row, long))
		return nil
	})
}

// abbreviationLine splits a line such as "TK - krevní tlak" at its first separator.
var abbreviationLine = pattern(`^"?(.{1,20}?)"?(?: *[\t;=|] *| [-–—] |: |, ?|  +)\s*"?(.+?)["\t;, ]*$`)

// isAbbreviationList recognises a list without a header by its short forms.
func isAbbreviationList(head []byte) bool {
	lines, short := contentLines(head), 0
	for _, line := range lines {
		parts := abbreviationLine().FindStringSubmatch(line)
		if parts == nil {
			continue
		}
		named := slices.DeleteFunc(termColumns(splitCells(line)), func(column string) bool { return column == "" })
		if short == 0 && (len(named) > 1 || slices.Contains(named, "term")) {
			return false // the header of a term table
		}
		if looksShortened(parts[1]) && len(parts[2]) > len(parts[1]) {
			short++
		}
	}
	return 3*short >= 2*len(lines) && short > 0
}

func looksShortened(s string) bool {
	_, size := utf8.DecodeRuneInString(s)
	return utf8.RuneCountInString(s) <= 4 || strings.Contains(s, ".") || strings.ContainsFunc(s[size:], unicode.IsUpper)
}

func (b *Builder) addAbbreviationList(file *source.File) error {
	return eachListLine(file, func(line string) error {
		if parts := abbreviationLine().FindStringSubmatch(line); parts != nil {
			b.addAbbreviation(parts[1], parts[2])
		}
		return nil
	})
}
