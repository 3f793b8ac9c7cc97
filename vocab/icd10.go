package vocab

import (
	"slices"
	"strings"
	"unicode"

	"casebook/format/source"
	"casebook/format/table"
)

// ICD-10 tables differ by country and publisher, and several have no header. So
// a row is read by its content: its most exact code, and the first title after it or else before.

var (
	icdCode = pattern(`^([A-Z]\d[\dA-Z])\.?([\dA-Z]{0,4})[-.+*†!]*$`)
	// fixedWidth matches the lines of the CMS code and order files.
	fixedWidth = pattern(`^(?:\d{5} )?([A-Z]\d[\dA-Z][\dA-Z.]{0,5}) +(?:[01] .{60} )?(\pL.*)$`)
	// optional matches words in brackets, which ICD-10 says may be present or absent.
	optional = pattern(` ?(\([^()]*\)|\[[^\[\]]*\])`)
)

// icdRow returns a line's code, with its dot, and its title; both are empty if it has none.
func icdRow(line string) (code, title string) {
	cells := splitCells(line)
	if parts := fixedWidth().FindStringSubmatch(line); parts != nil && !strings.ContainsAny(line, "\t|") {
		cells = parts[1:]
	}
	for _, cell := range cells {
		if parts := icdCode().FindStringSubmatch(cell); parts != nil {
			if exact := strings.TrimSuffix(parts[1]+"."+parts[2], "."); len(exact) >= len(code) {
				code = exact
			}
		} else if code != "" && isTitle(cell) {
			return code, cell
		} else if title == "" && isTitle(cell) {
			title = cell
		}
	}
	if code == "" || title == "" {
		return "", ""
	}
	return code, title
}

func isTitle(cell string) bool {
	letters := 0
	for _, r := range cell {
		if unicode.IsLetter(r) {
			letters++
		}
	}
	return letters > 2
}

// splitCells splits a line outside quotes: at tabs, bars or semicolons if it has any, and else at commas.
func splitCells(line string) []string {
	delimiter, quoted := ',', false
	for _, r := range line {
		if quoted = quoted != (r == '"'); !quoted && delimiter != '\t' && strings.ContainsRune("\t;|", r) {
			delimiter = r
		}
	}
	quoted = false
	var cells []string
	var cell strings.Builder
	for _, r := range line {
		switch {
		case r == '"':
			quoted = !quoted
		case !quoted && r == delimiter:
			cells = append(cells, strings.TrimSpace(cell.String()))
			cell.Reset()
		default:
			cell.WriteRune(r)
		}
	}
	return append(cells, strings.TrimSpace(cell.String()))
}

// isICD10 wants codes on most lines, and a short one among them: MeSH ids look like the longest codes.
func isICD10(head []byte) bool {
	lines, coded, short := contentLines(head), 0, false
	for _, line := range lines {
		if code, _ := icdRow(line); code != "" {
			coded, short = coded+1, short || len(code) <= len("A00.00")
		} else if table.Header(splitCells(line)).Find("kind", "parents", "facts", "synonyms", "lang", "en") >= 0 {
			return false // a term table with ids that look alike
		}
	}
	return short && 2*coded >= len(lines)
}

func (b *Builder) addICD10(file *source.File) error {
	return eachListLine(file, func(line string) error {
		code, title := icdRow(line)
		// Chapters V to Y list external causes, such as traffic accidents, and Z reasons for a visit.
		if code == "" || code[0] >= 'V' {
			return nil
		}
		entry := b.entry("ICD10:" + code)
		if entry.kind = Disease; code[0] == 'R' {
			entry.kind = Finding
		}
		if len(code) > len("A00") {
			b.addParent(entry, "ICD10:"+strings.TrimSuffix(code[:len(code)-1], "."))
		}
		for _, term := range titleForms(title) {
			b.addImported(entry, AnyLanguage, term)
		}
		return nil
	})
}

// titleForms returns the ways in which a note may write a title: as it is, without
// "unspecified", with or without its optional words, and without commas.
func titleForms(title string) []string {
	if title == strings.ToUpper(title) && strings.Contains(title, " ") {
		title = strings.ToLower(title)
	}
	words := strings.Fields(title)
	core := strings.Join(words, " ")
	for n := 1; n <= 3 && n < len(words); n++ {
		if isTableWord("unspecified", strings.Join(words[len(words)-n:], " ")) {
			core = strings.TrimRight(strings.Join(words[:len(words)-n], " "), " ,-–")
		}
	}
	forms := []string{core, strings.TrimSpace(optional().ReplaceAllString(core, "")), strings.Map(dropBrackets, core), title}
	for _, form := range forms[:3] {
		forms = append(forms, strings.ReplaceAll(form, ",", ""))
	}
	var distinct []string
	for _, form := range forms {
		if !slices.Contains(distinct, form) {
			distinct = append(distinct, form)
		}
	}
	return distinct
}

func dropBrackets(r rune) rune {
	if strings.ContainsRune("()[]", r) {
		return -1
	}
	return r
}
