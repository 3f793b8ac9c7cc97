package vocab

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"casebook/format/source"
	"casebook/internal/flat"
)

// Columns of the Rich Release Format, as the UMLS Reference Manual numbers them from zero.
const (
	consoLanguage, consoStatus, consoStringType, consoPreferred = 1, 2, 4, 6
	consoString, consoSuppress                                  = 14, 16

	relKind, relSecond, relAttribute, relSuppress = 3, 4, 7, 14

	styType = 1
)

var mrconsoStart = pattern(`\A\s*[^|\n]+\|[A-Z]{3}\|(?:[^|\n]*\|){15}`)

func isMRCONSO(head []byte) bool { return mrconsoStart().Match(head) }

// addUMLS streams MRCONSO, with kinds from MRSTY and parents from MRREL if they lie beside it.
func (b *Builder) addUMLS(file *source.File) error {
	var classes []sourceClass // by the id's number
	err := readBeside(file, typesFile, styType, func(row []string) {
		class, id := sourceClasses()[row[styType]], b.number(row[0])
		for int(id) >= len(classes) {
			classes = flat.Append(classes, sourceClass{})
		}
		if class.rank > 0 && (classes[id].rank == 0 || class.rank < classes[id].rank) {
			classes[id] = class
		}
	})
	if err != nil {
		return err
	}
	if err := b.addConcepts(file, classes); err != nil {
		return err
	}
	file.Line = 0
	return readBeside(file, relationsFile, relSuppress, b.addRelation)
}

func (b *Builder) addConcepts(file *source.File, classes []sourceClass) error {
	var entry *entry
	seen, codes := map[[2]string]bool{}, map[string]string{}
	return eachRRFRow(file, consoSuppress, func(row []string) {
		if isSuppressed(row[consoSuppress]) {
			return
		}
		if entry == nil || b.ids.At(entry.id) != row[0] {
			var class sourceClass
			if id := b.number(row[0]); int(id) < len(classes) {
				class = classes[id]
			}
			if class.leftOut {
				return
			}
			entry = b.entry(row[0])
			entry.kind = cmp.Or(entry.kind, class.kind)
			clear(seen)
		}
		lang, known := codes[row[consoLanguage]]
		if !known {
			lang = languageCode(row[consoLanguage])
			codes[row[consoLanguage]] = lang
		}
		term := row[consoString]
		if key := [2]string{lang, term}; lang != "" && !seen[key] {
			seen[key] = true
			b.addImported(entry, lang, term)
		}
		if lang == "en" && row[consoStatus] == "P" && row[consoStringType] == "PF" && row[consoPreferred] == "Y" && entry.name.in(b.text) != term {
			entry.name = b.keep(term)
		}
	})
}

// addRelation reads a row of MRREL, which says what the second concept is to the first.
func (b *Builder) addRelation(row []string) {
	child, parent := row[0], row[relSecond]
	switch row[relKind] + " " + row[relAttribute] {
	case "PAR ", "PAR inverse_isa", "RB inverse_isa", "RB has_tradename":
	case "CHD ", "CHD isa", "RN isa", "RN tradename_of":
		child, parent = parent, child
	default:
		return
	}
	below, above := b.ids.Find(child), b.ids.Find(parent)
	if below >= 0 && above >= 0 && b.byID[below] != nil && b.byID[above] != nil && !isSuppressed(row[relSuppress]) {
		b.links = flat.Append(b.links, link{below, above})
	}
}

func isSuppressed(flag string) bool { return flag != "N" && flag != "" }

// languageCode turns any ISO 639 code, such as CZE or pt-BR, into two letters, or "" if it has none.
func languageCode(code string) string {
	tag, err := language.Parse(code)
	if base, _, _ := tag.Raw(); err == nil && len(base.String()) == 2 {
		return base.String()
	}
	return ""
}

// The files that are read beside MRCONSO.
const typesFile, relationsFile = "MRSTY.RRF", "MRREL.RRF"

// beside returns the path of the named file, or its .gz, if the folder of path has it in any letter case.
func beside(path, name string) (string, error) {
	folder := filepath.Dir(path)
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if strings.EqualFold(strings.TrimSuffix(entry.Name(), ".gz"), name) {
			return filepath.Join(folder, entry.Name()), nil
		}
	}
	return "", err
}

func readBeside(file *source.File, name string, lastColumn int, visit func(row []string)) error {
	path, err := beside(file.Path, name)
	if path == "" {
		return err
	}
	return withFile(path, "", func(other *source.File) error { return eachRRFRow(other, lastColumn, visit) })
}

// companions returns the other files that are read with a vocabulary file. Errors are left to the loader.
func companions(path string) (paths []string) {
	_ = withFile(path, "", func(file *source.File) error {
		head, _ := file.Peek(file.Size())
		for _, name := range []string{typesFile, relationsFile} {
			if other, _ := beside(path, name); other != "" && isMRCONSO(head) {
				paths = append(paths, other)
			}
		}
		return nil
	})
	return paths
}

// eachRRFRow splits lines at bars; the format has no quoting.
func eachRRFRow(file *source.File, lastColumn int, visit func(row []string)) error {
	var row []string
	return eachLine(file, func(line string) error {
		if row = slices.AppendSeq(row[:0], strings.SplitSeq(line, "|")); len(row) <= lastColumn {
			return fmt.Errorf("the row has %d fields, and needs at least %d separated by |; is the file cut short?", len(row), lastColumn+1)
		}
		visit(row)
		return nil
	})
}
