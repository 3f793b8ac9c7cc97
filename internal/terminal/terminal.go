// Package terminal lays out text for a terminal, and keeps users' text from steering it.
package terminal

import (
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"
	"golang.org/x/text/width"
)

// Is reports whether w is a terminal.
func Is(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Clean puts text on one line, without control characters or marks that reverse its direction.
func Clean(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}), " ")
}

// Width counts the columns that s takes.
func Width(s string) int {
	n := 0
	for _, r := range s {
		n += runeWidth(r)
	}
	return n
}

func runeWidth(r rune) int {
	if r < 0x300 {
		return 1
	}
	if unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf) {
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// Pad fills s with spaces to the given width.
func Pad(s string, columns int) string { return s + strings.Repeat(" ", max(0, columns-Width(s))) }

// Wrap breaks cleaned text at spaces into lines of at most the given width. A longer word gets a line of its own.
func Wrap(s string, columns int) []string {
	var lines []string
	used := 0
	for word := range strings.FieldsSeq(Clean(s)) {
		size := Width(word)
		if len(lines) == 0 || used+1+size > columns {
			lines, used = append(lines, word), size
		} else {
			lines[len(lines)-1] += " " + word
			used += 1 + size
		}
	}
	return lines
}

// Table aligns rows under the first, which is the header. Columns of numbers are aligned to the right.
func Table(rows [][]string) string {
	var widths []int
	var textual []bool
	for i, row := range rows {
		for column, cell := range row {
			if column == len(widths) {
				widths, textual = append(widths, 0), append(textual, column == 0)
			}
			widths[column] = max(widths[column], Width(Clean(cell)))
			textual[column] = textual[column] || i > 0 && strings.Trim(cell, "0123456789.,%+-–") != ""
		}
	}
	var out strings.Builder
	for _, row := range rows {
		var line strings.Builder
		for column, cell := range row {
			cell = Clean(cell)
			if !textual[column] {
				cell = strings.Repeat(" ", widths[column]-Width(cell)) + cell
			}
			line.WriteString(Pad(cell, widths[column]+2))
		}
		out.WriteString(strings.TrimRight(line.String(), " "))
		out.WriteByte('\n')
	}
	return out.String()
}
