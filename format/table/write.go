package table

import (
	"regexp"
	"strings"
)

// inert matches what starts like a formula but cannot be one: a signed number, or a grade such as +++ or +/-.
var inert = regexp.MustCompile(`^(?:[+-]?[0-9]+(?:[.,][0-9]+)?%?|[+-]+|\+/-|-/\+)$`)

// AppendRow appends one row and its line ending. No cell of it runs as a
// formula in a spreadsheet: one that could gets a leading apostrophe.
func AppendRow(out []byte, delimiter byte, cells ...string) []byte {
	for i, cell := range cells {
		if i > 0 {
			out = append(out, delimiter)
		}
		if IsFormula(cell) {
			cell = "'" + cell
		}
		// Every delimiter is quoted, since a spreadsheet splits by its locale's.
		if strings.ContainsAny(cell, delimiters+"\"\r\n") || strings.HasPrefix(cell, " ") {
			cell = quote(cell)
		}
		out = append(out, cell...)
	}
	return append(out, '\n')
}

// Unguard takes off the apostrophe that [AppendRow] added.
func Unguard(cell string) string {
	if rest, found := strings.CutPrefix(cell, "'"); found && IsFormula(rest) {
		return rest
	}
	return cell
}

// IsFormula reports whether a spreadsheet could run a cell. It looks past apostrophes, so that [Unguard] can tell its own from the text's.
func IsFormula(cell string) bool {
	start := strings.TrimLeft(cell, "' \t\r\n")
	return start != "" && strings.IndexByte("=+-@", start[0]) >= 0 && !inert.MatchString(start)
}

func quote(cell string) string { return `"` + strings.ReplaceAll(cell, `"`, `""`) + `"` }
