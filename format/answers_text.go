package format

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"casebook"
	"casebook/internal/terminal"
)

// The widest that each column of the readable table grows before it wraps.
var textColumns = [3]int{28, 22, 44}

func encodeAnswersText(w io.Writer, form *casebook.Form) Encoder[*casebook.Sheet] {
	index, separator := indexForm(form), ""
	return eachValue[*casebook.Sheet](func(sheet *casebook.Sheet) error {
		entries, err := index.entries(sheet)
		if err != nil {
			return err
		}
		body := fmt.Sprintf(" (%d of %d items answered)\n%s", answered(entries), len(form.Items), textRows(entries, len(sheet.Notes) > 1))
		if sheet.Error != "" {
			body = "\n  NOT FILLED: " + terminal.Clean(sheet.Error) + "\n"
		}
		_, err = io.WriteString(w, separator+terminal.Clean(heading(sheet))+body)
		separator = "\n"
		return err
	})
}

func answered(entries []entry) int {
	n, last := 0, -1
	for _, e := range entries {
		if e.Value != "" && e.Position != last {
			n, last = n+1, e.Position
		}
	}
	return n
}

func textRows(entries []entry, nameNotes bool) string {
	if len(entries) == 0 {
		return ""
	}
	rows := [][3][]string{{{"ITEM"}, {"ANSWER"}, {"EVIDENCE"}}}
	for _, e := range entries {
		value := e.Value
		if e.Reason != "" {
			value += " [withheld: " + e.Reason + "]"
		} else if len(e.Flags) > 0 {
			value += " [" + strings.Join(e.Flags, ", ") + "]"
		}
		var quotes []string
		for _, evidence := range e.Evidence {
			quote := `"` + terminal.Clean(evidence.Text) + `"`
			if nameNotes {
				quote = evidence.Doc + ": " + quote
			}
			if !slices.Contains(quotes, quote) {
				quotes = append(quotes, quote)
			}
		}
		rows = append(rows, [3][]string{terminal.Wrap(e.Item.Label, textColumns[0]), terminal.Wrap(value, textColumns[1]),
			terminal.Wrap(strings.Join(quotes, ", "), textColumns[2])})
	}
	var widths [3]int
	for _, row := range rows {
		for column, lines := range row {
			for _, line := range lines {
				widths[column] = max(widths[column], terminal.Width(line))
			}
		}
	}
	var out strings.Builder
	for _, row := range rows {
		for i := range max(len(row[0]), len(row[1]), len(row[2])) {
			var cells [3]string
			for column, lines := range row {
				if i < len(lines) {
					cells[column] = lines[i]
				}
				cells[column] = terminal.Pad(cells[column], widths[column])
			}
			out.WriteString(strings.TrimRight("  "+strings.Join(cells[:], "  "), " ") + "\n")
		}
	}
	return out.String()
}
