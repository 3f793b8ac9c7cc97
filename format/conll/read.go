// Package conll reads and writes CoNLL files: a token on each line with its
// IOB1, IOB2, IOBES or BILOU tag, and an empty line after each sentence.
package conll

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"casebook"
	"casebook/format/source"
	"casebook/internal/spool"
)

// row is one token's line.
type row struct {
	line    int
	columns []string
	opens   bool // it is the first of its sentence
}

// section is the lines of one document.
type section struct {
	id   string
	meta casebook.Meta
	rows []row
}

// Read yields the documents of a file. Those that the file does not name are called name, or
// name-1, name-2 and so on if there are several. Only the whole file shows what its columns
// are, so it is read twice, and waits in an encrypted temporary file. An error ends the stream.
func Read(name string, r io.Reader) iter.Seq2[*casebook.Document, error] {
	return func(yield func(*casebook.Document, error) bool) {
		var again spool.File
		defer again.Close()
		seen, count := survey{}, 0
		for s, err := range sections(io.TeeReader(r, &again)) {
			if count++; err != nil {
				yield(nil, err)
				return
			}
			seen.add(s.rows)
		}
		layout, err := seen.layout()
		if err != nil {
			yield(nil, err)
			return
		}
		number := 0
		for s, err := range sections(again.Reader()) {
			if number++; err != nil {
				yield(nil, err)
				return
			}
			if s.id == "" {
				if s.id = name; count > 1 {
					s.id += "-" + strconv.Itoa(number)
				}
			}
			if !yield(layout.document(s), nil) {
				return
			}
		}
	}
}

const (
	docStart   = "-DOCSTART-"
	idKey      = "doc_id"
	langKey    = "lang"
	metaPrefix = "meta."
)

// sections yields the documents' lines. A section's rows are valid until the next one.
func sections(r io.Reader) iter.Seq2[*section, error] {
	return func(yield func(*section, error) bool) {
		lines := bufio.NewScanner(r)
		lines.Buffer(make([]byte, 1<<16), source.MaxRecord)
		lines.Split(scanLine)
		s, opens, size := &section{}, true, 0
		start := func(id string, meta casebook.Meta) bool {
			goOn := s.id == "" && len(s.rows) == 0 || yield(s, nil)
			s, size = &section{id, meta, s.rows[:0]}, 0
			return goOn
		}
		for number := 1; lines.Scan(); number++ {
			line := lines.Text()
			if number == 1 {
				line = strings.TrimPrefix(line, "\uFEFF")
			}
			err := source.CheckText(line)
			if size += len(line) + 1; size > source.MaxRecord {
				err = source.ErrTooLarge
			}
			switch columns := columnsOf(line); {
			case err != nil:
				yield(nil, err)
				return
			case len(columns) == 0:
				opens = true
			case columns[0] == docStart:
				if opens = true; len(s.rows) > 0 && !start("", nil) {
					return
				}
			case opens && isComment(line, columns):
				if id, starts := s.readComment(line); starts && !start(id, casebook.Meta{}) {
					return
				}
			default:
				s.rows, opens = append(s.rows, row{number, columns, opens}), false
			}
		}
		switch err := lines.Err(); {
		case errors.Is(err, bufio.ErrTooLong):
			yield(nil, source.ErrTooLarge)
		case err != nil:
			yield(nil, err)
		default:
			start("", nil)
		}
	}
}

// scanLine is [bufio.ScanLines] for lines that may also end in a carriage return alone.
func scanLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	switch end := bytes.IndexAny(data, "\r\n"); {
	case end < 0 || data[end] == '\n' || end+1 == len(data) || data[end+1] == '\n':
		return bufio.ScanLines(data, atEOF)
	default:
		return end + 1, data[:end], nil
	}
}

// readComment keeps what a comment says of the section, or returns the id of the one that it starts.
func (s *section) readComment(line string) (id string, starts bool) {
	key, value, _ := strings.Cut(strings.TrimSpace(line)[1:], "=")
	key, value = strings.TrimSpace(key), unquote(strings.TrimSpace(value))
	if s.meta != nil && (key == langKey || strings.HasPrefix(key, metaPrefix)) {
		s.meta[key] = value
	}
	return value, key == idKey || key == "newdoc id" || key == "newdoc"
}

// columnsOf splits at tabs if there are any between columns, since a token may then hold a space.
func columnsOf(line string) []string {
	if line = strings.Trim(line, " \t"); !strings.Contains(line, "\t") {
		return strings.Fields(line)
	}
	columns := strings.Split(line, "\t")
	for i := range columns {
		columns[i] = strings.TrimSpace(columns[i])
	}
	return slices.DeleteFunc(columns, func(c string) bool { return c == "" })
}

// isComment tells a comment from the token "#", which has a tag.
func isComment(line string, columns []string) bool {
	return strings.HasPrefix(columns[0], "#") && (strings.Contains(line, " = ") || !slices.ContainsFunc(columns[1:], isTag))
}

func unquote(value string) string {
	if plain, err := strconv.Unquote(value); err == nil && value[0] == '"' {
		return plain
	}
	return value
}

func isTag(column string) bool {
	return column == "O" || len(column) > 0 && strings.Contains("BIESLU", column[:1]) && (len(column) == 1 || len(column) > 2 && column[1] == '-')
}

// maxGap bounds the white space that offsets can ask for between two tokens.
const maxGap = 1000

// document rebuilds a text: at the file's offsets if it has them, else with a
// space between tokens and a line break between sentences.
func (l layout) document(s *section) *casebook.Document {
	doc := &casebook.Document{ID: s.id, Lang: s.meta[langKey]}
	for key, value := range s.meta {
		if key, isMeta := strings.CutPrefix(key, metaPrefix); isMeta {
			if doc.Meta == nil {
				doc.Meta = casebook.Meta{}
			}
			doc.Meta[key] = value
		}
	}
	var text strings.Builder
	open, length := make([]int, len(l.tags)), 0 // one more than the index of each column's open span
	for i, r := range s.rows {
		gap := min(i, 1)
		if l.offsets > 0 {
			start, _ := strconv.Atoi(r.columns[l.offsets])
			if wanted := start - length; wanted >= 0 && wanted <= maxGap {
				gap = wanted
			}
			length = start + utf8.RuneCountInString(r.columns[l.token])
		}
		if r.opens {
			if clear(open); i > 0 && gap > 0 {
				text.WriteByte('\n')
				gap--
			}
		}
		text.WriteString(strings.Repeat(" ", gap))
		start := text.Len()
		text.WriteString(r.columns[l.token])
		for j, column := range l.tags {
			open[j] = extend(doc, open[j], r.columns[column], start, text.Len())
		}
	}
	doc.Text = text.String()
	return doc
}

// unlabelled is the label of spans whose tags are a bare B or I.
const unlabelled = "Entity"

// extend applies one token's tag, and returns the span that is open afterwards.
// One rule reads every scheme: I, E and L continue an open span of their label, and anything else starts one.
func extend(doc *casebook.Document, open int, tag string, start, end int) int {
	role, label, labelled := strings.Cut(tag, "-")
	if role == "O" {
		return 0
	}
	if !labelled {
		label = unlabelled
	}
	if open > 0 && doc.Spans[open-1].Label == label && strings.Contains("IEL", role) {
		doc.Spans[open-1].End = end
	} else {
		doc.Spans = append(doc.Spans, casebook.Span{Label: label, Start: start, End: end})
		open = len(doc.Spans)
	}
	if role == "B" || role == "I" {
		return open
	}
	return 0
}
