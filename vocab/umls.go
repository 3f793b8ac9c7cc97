package vocab

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"casebook/format/source"
)

// Columns of the Rich Release Format, as the UMLS Reference Manual numbers them from zero.
const (
	consoLanguage, consoStatus, consoStringType, consoPreferred = 1, 2, 4, 6
	consoString, consoSuppress                                  = 14, 16

	relKind, relSecond, relAttribute, relSuppress = 3, 4, 7, 14

	styType = 1
)

var mrconsoStart = regexp.MustCompile(`\A\s*[^|\n]+\|[A-Z]{3}\|(?:[^|\n]*\|){15}`)

func isMRCONSO(head []byte) bool { return mrconsoStart.Match(head) }

// addUMLS streams MRCONSO, with kinds from MRSTY and parents from MRREL if they lie beside it.
func (b *Builder) addUMLS(file *source.File) error {
	classes := map[string]sourceClass{}
	err := readBeside(file, "MRSTY.RRF", styType, func(row []string) {
		class, known := sourceClasses()[row[styType]], classes[row[0]]
		if class.rank > 0 && (known.rank == 0 || class.rank < known.rank) {
			classes[strings.Clone(row[0])] = class
		}
	})
	if err != nil {
		return err
	}
	if err := b.addConcepts(file, classes); err != nil {
		return err
	}
	file.Line = 0
	return readBeside(file, "MRREL.RRF", relSuppress, b.addRelation)
}

func (b *Builder) addConcepts(file *source.File, classes map[string]sourceClass) error {
	var entry *Entry
	seen, codes := map[[2]string]bool{}, map[string]string{}
	return eachRRFRow(file, consoSuppress, func(row []string) {
		if isSuppressed(row[consoSuppress]) || classes[row[0]].leftOut {
			return
		}
		if entry == nil || entry.ID != row[0] {
			entry = b.Entry(strings.Clone(row[0]))
			entry.Kind = cmp.Or(entry.Kind, classes[row[0]].kind)
			clear(seen)
		}
		lang, known := codes[row[consoLanguage]]
		if !known {
			lang = languageCode(row[consoLanguage])
			codes[row[consoLanguage]] = lang
		}
		// Cloning lets the rest of a line go, which is most of a file of gigabytes.
		term := strings.Clone(row[consoString])
		if key := [2]string{lang, term}; lang != "" && !seen[key] {
			seen[key] = true
			b.addImported(entry, lang, term)
		}
		if lang == "en" && row[consoStatus] == "P" && row[consoStringType] == "PF" && row[consoPreferred] == "Y" {
			entry.Name = term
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
	below, above := b.byID[child], b.byID[parent]
	if below != nil && above != nil && !isSuppressed(row[relSuppress]) && !slices.Contains(below.Parents, above.ID) {
		below.Parents = append(below.Parents, above.ID)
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

// readBeside reads the named file, or its .gz, if the folder of file has it in any letter case.
func readBeside(file *source.File, name string, lastColumn int, visit func(row []string)) error {
	folder := filepath.Dir(file.Path)
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if strings.EqualFold(strings.TrimSuffix(entry.Name(), ".gz"), name) {
			return withFile(filepath.Join(folder, entry.Name()), "", func(other *source.File) error {
				return eachRRFRow(other, lastColumn, visit)
			})
		}
	}
	return nil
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
