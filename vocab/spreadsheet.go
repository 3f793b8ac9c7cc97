package vocab

import (
	"errors"
	"slices"
	"strings"

	"casebook/format/source"
	"casebook/format/table"
)

var termTableOptions = table.Options{IsHeader: func(h table.Header) bool {
	return !strings.HasPrefix(h[0], "#") && slices.ContainsFunc(termColumns(h), holdsTerms)
}}

// termColumns renames a user's header to the columns of [termTable], and blanks the others.
func termColumns(header table.Header) []string {
	columns := make([]string, len(header))
	for i, name := range header {
		switch key := table.Key(name); key {
		case "id", "kind", "parents", "facts", "lang", "term", "synonyms", AnyLanguage:
			columns[i] = key
		case "parent", "synonym":
			columns[i] = key + "s"
		case "language":
			columns[i] = "lang"
		default:
			if len(name) == 2 && languageCode(key) == key {
				columns[i] = key
			}
		}
	}
	// Published tables say mesh_id and mesh_name, or "DrugBank ID" and "Common name".
	adopt := func(column string, suffixes ...string) {
		for i, name := range header {
			words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == ' ' || r == '_' })
			if columns[i] == "" && !slices.Contains(columns, column) && len(words) > 0 && slices.Contains(suffixes, words[len(words)-1]) {
				columns[i] = column
			}
		}
	}
	if adopt("id", "id", "code", "cui"); slices.Contains(columns, "id") {
		adopt("term", "name", "label", "term")
	}
	return columns
}

// addTermTable reads a term table as a person or a spreadsheet saved it.
func (b *Builder) addTermTable(file *source.File) error {
	rows, err := table.NewReader(file, termTableOptions)
	if errors.Is(err, table.ErrNoHeader) {
		return errors.New("not a vocabulary; give an OBO file, MRCONSO.RRF, a babelon table, or a table with a column named term or by a language code such as en")
	} else if err != nil {
		return err
	}
	terms, err := b.newTermTable(termColumns(rows.Header))
	if err != nil {
		return err
	}
	return rows.Each(func(row []string) error {
		if strings.HasPrefix(row[0], "#") {
			return nil
		}
		for i := range row {
			row[i] = strings.ReplaceAll(table.Cell(row, i), "|", termSeparator)
		}
		return terms.add(row)
	})
}
