package vocab

import (
	_ "embed" // for the word lists
	"slices"
	"strings"
	"sync"

	"casebook/format/source"
	"casebook/format/table"
)

// tableLoaders lists the tables that come in any encoding. The first that recognises the start of a file reads it.
var tableLoaders = []struct {
	recognizes func(head []byte) bool
	load       func(*Builder, *source.File) error
}{
	{isSUKL, (*Builder).addSUKL},
	{isAbbreviationTable, (*Builder).addAbbreviationTable},
	{isICD10, (*Builder).addICD10},
	{isAbbreviationList, (*Builder).addAbbreviationList},
}

// addTable reads a table of a known kind, or else a term table.
func (b *Builder) addTable(file *source.File) error {
	head, _ := file.Peek(min(file.Size(), 8<<10)) // the loader meets any error again
	for _, loader := range tableLoaders {
		if loader.recognizes(head) {
			return loader.load(b, file)
		}
	}
	return b.addTermTable(file)
}

//go:embed tables.txt
var tableWordsFile string

// tableWords holds the lists of tables.txt, as column keys.
var tableWords = sync.OnceValue(func() map[string][]string {
	lists := map[string][]string{}
	for line := range strings.Lines(tableWordsFile) {
		if name, words, found := strings.Cut(line, ":"); found && line[0] != '#' {
			for word := range strings.SplitSeq(words, ",") {
				lists[name] = append(lists[name], table.Key(word))
			}
		}
	}
	return lists
})

func isTableWord(list, word string) bool { return slices.Contains(tableWords()[list], table.Key(word)) }

// contentLines returns the lines that are neither blank nor comments.
func contentLines(head []byte) []string {
	var lines []string
	for line := range strings.FieldsFuncSeq(string(head), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	return lines
}

// eachListLine visits the lines that are neither blank nor comments, whichever way they end.
func eachListLine(file *source.File, visit func(line string) error) error {
	return eachLine(file, func(lines string) error {
		for _, line := range contentLines([]byte(lines)) {
			if err := visit(line); err != nil {
				return err
			}
		}
		return nil
	})
}
