package vocab

import (
	"cmp"
	"errors"
	"strings"

	"casebook/format/source"
	"casebook/format/table"
)

var translationTable = table.Options{IsHeader: func(h table.Header) bool {
	return h.Find("subject_id") >= 0 && h.Find("translation_value") >= 0
}}

// languageInName finds the cs of hp-cs.synonyms.tsv.
var languageInName = pattern(`-([a-z]{2})\.`)

func isTranslations(head []byte) bool { return table.HasHeader(head, translationTable) }

// addTranslations reads an ontology's translations: a babelon table, or the
// file of synonyms that HPO keeps beside it, whose language is in a ROBOT template row.
func (b *Builder) addTranslations(file *source.File) error {
	rows, err := table.NewReader(file, translationTable)
	if err != nil {
		return err
	}
	column := func(name string) func([]string) string {
		i := rows.Header.Find(name)
		return func(row []string) string { return table.Cell(row, i) }
	}
	id, value, lang := column("subject_id"), column("translation_value"), column("translation_language")
	predicate, status := column("predicate_id"), column("translation_status")
	original, originalLang := column("source_value"), column("source_language")
	fileLang := ""
	if m := languageInName().FindStringSubmatch(source.Stem(file.Path) + "."); m != nil {
		fileLang = m[1]
	}
	return rows.Each(func(row []string) error {
		if id(row) == "ID" {
			if _, tag, found := strings.Cut(value(row), "@"); found {
				fileLang = tag
			}
			return nil
		}
		isLabel := strings.EqualFold(predicate(row), "rdfs:label")
		if !isLabel && predicate(row) != "" && !strings.HasSuffix(strings.ToLower(predicate(row)), "hasexactsynonym") {
			return nil // a definition, or a synonym of another scope
		}
		code := languageCode(cmp.Or(lang(row), fileLang))
		if code == "" || id(row) == "" {
			return errors.New("the row needs a subject_id, and a translation_language such as it")
		}
		entry := b.ontologyEntry(id(row))
		if entry.kind == Modifier {
			return nil
		}
		if isLabel && languageCode(cmp.Or(originalLang(row), "en")) == "en" {
			b.addLabel(entry, original(row))
		}
		if !strings.EqualFold(status(row), "NOT_TRANSLATED") {
			b.addImported(entry, code, value(row))
		}
		return nil
	})
}
