// Package conll reads and writes CoNLL files: a token on each line with its
// IOB1, IOB2, IOBES or BILOU tag, and an empty line after each sentence.
package conll

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"casebook"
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

// Parse returns the documents of a file. Those that the file does not name are
// called name, or name-1, name-2 and so on if there are several.
func Parse(name, content string) ([]*casebook.Document, error) {
	sections := split(content)
	var rows []row
	for _, s := range sections {
		rows = append(rows, s.rows...)
	}
	if len(sections) == 0 {
		return nil, nil
	}
	layout, err := layoutOf(rows)
	if err != nil {
		return nil, err
	}
	docs := make([]*casebook.Document, len(sections))
	for i, s := range sections {
		docs[i] = layout.document(s)
		if s.id == "" {
			if docs[i].ID = name; len(sections) > 1 {
				docs[i].ID += "-" + strconv.Itoa(i+1)
			}
		}
	}
	return docs, nil
}

const (
	docStart   = "-DOCSTART-"
	idKey      = "doc_id"
	langKey    = "lang"
	metaPrefix = "meta."
)

func split(content string) []section {
	content = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(content, "\uFEFF"))
	sections, opens := []section{{}}, true
	for i, line := range strings.Split(content, "\n") {
		last, columns := &sections[len(sections)-1], columnsOf(line)
		switch {
		case len(columns) == 0:
			opens = true
		case columns[0] == docStart:
			if opens = true; len(last.rows) > 0 {
				sections = append(sections, section{})
			}
		case opens && isComment(line, columns):
			key, value, _ := strings.Cut(strings.TrimSpace(line)[1:], "=")
			key, value = strings.TrimSpace(key), unquote(strings.TrimSpace(value))
			switch {
			case key == idKey || key == "newdoc id" || key == "newdoc":
				sections = append(sections, section{id: value, meta: casebook.Meta{}})
			case last.meta != nil && (key == langKey || strings.HasPrefix(key, metaPrefix)):
				last.meta[key] = value
			}
		default:
			last.rows, opens = append(last.rows, row{i + 1, columns, opens}), false
		}
	}
	return slices.DeleteFunc(sections, func(s section) bool { return s.id == "" && len(s.rows) == 0 })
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

// layout says what the columns of a file are.
type layout struct {
	token   int
	offsets int // the first of two columns, or zero
	tags    []int
}

func layoutOf(rows []row) (layout, error) {
	var l layout
	if len(rows) == 0 {
		return l, nil
	}
	width := commonWidth(rows)
	for _, r := range rows {
		if len(r.columns) != width {
			return l, fmt.Errorf("line %d has %d columns, but most lines have %d", r.line, len(r.columns), width)
		}
	}
	if width > 2 && numbered(rows) {
		l.token = 1
	}
	for column := l.token + 1; column < width; column++ {
		odd := slices.IndexFunc(rows, func(r row) bool { return !isTag(r.columns[column]) })
		switch {
		case odd < 0:
			l.tags = append(l.tags, column)
		case mostlyTags(rows, column):
			return l, fmt.Errorf("line %d, column %d: not a tag such as O, B-Label or I-Label", rows[odd].line, column+1)
		case l.offsets == 0 && column+1 < width && holdsOffsets(rows, l.token, column):
			l.offsets = column
		}
	}
	if len(l.tags) == 0 {
		return l, fmt.Errorf("line %d: no column holds tags such as O, B-Label and I-Label", rows[0].line)
	}
	if len(l.tags) > 1 && holdsChunks(rows, l.tags[0]) {
		l.tags = l.tags[1:]
	}
	return l, nil
}

func commonWidth(rows []row) int {
	counts, common := map[int]int{}, 0
	for _, r := range rows {
		width := len(r.columns)
		if counts[width]++; counts[width] > counts[common] {
			common = width
		}
	}
	return common
}

// numbered reports whether the first column counts the tokens of each sentence.
func numbered(rows []row) bool {
	previous := 0
	for _, r := range rows {
		n, err := strconv.Atoi(r.columns[0])
		if err != nil || n != previous+1 && (!r.opens || n > 1) {
			return false
		}
		previous = n
	}
	return true
}

func mostlyTags(rows []row, column int) bool {
	tags := 0
	for _, r := range rows {
		if isTag(r.columns[column]) {
			tags++
		}
	}
	return 2*tags > len(rows)
}

func holdsOffsets(rows []row, token, column int) bool {
	return !slices.ContainsFunc(rows, func(r row) bool {
		start, badStart := strconv.Atoi(r.columns[column])
		end, badEnd := strconv.Atoi(r.columns[column+1])
		return badStart != nil || badEnd != nil || end-start != utf8.RuneCountInString(r.columns[token])
	})
}

// holdsChunks recognises the column of noun phrases that CoNLL-2003 files have before their entities.
func holdsChunks(rows []row, column int) bool {
	return slices.ContainsFunc(rows, func(r row) bool { return r.columns[column][1:] == "-NP" })
}

// maxGap bounds the white space that offsets can ask for between two tokens.
const maxGap = 1000

// document rebuilds a text: at the file's offsets if it has them, else with a
// space between tokens and a line break between sentences.
func (l layout) document(s section) *casebook.Document {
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
