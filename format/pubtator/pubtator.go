// Package pubtator reads PubTator's text format: a title, an abstract, and tab-separated mentions and relations.
package pubtator

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"casebook"
	"casebook/format/source"
	"casebook/text"
)

// extKey holds, in a document's Ext, the rows that are not mentions. They relate concepts, not spans.
const extKey = "pubtator_relations"

var passage = regexp.MustCompile(`^([^|\s]+)\|([ta])\|`)

// Recognises reports whether a file starts with a PubTator title.
func Recognises(head []byte) bool { return passage.Match(bytes.TrimSpace(head)) }

// Read yields a file's documents. Title and abstract are joined by a line break, for which the offsets leave room.
func Read(file *source.File) iter.Seq2[*casebook.Document, error] {
	return func(yield func(*casebook.Document, error) bool) {
		var r *record
		for {
			raw, err := file.NextLine()
			if err != nil && !errors.Is(err, io.EOF) {
				yield(nil, err)
				return
			}
			line := string(raw)
			m := passage.FindStringSubmatch(line)
			if r != nil && (err != nil || m != nil && (m[2] == "t" || m[1] != r.ID)) {
				if !yield(r.finish(file)) {
					return
				}
				r = nil
			}
			switch {
			case err != nil:
				return
			case strings.TrimSpace(line) == "":
				continue
			case m != nil && r == nil:
				r = &record{Document: casebook.Document{ID: m[1], Text: line[len(m[0]):]}}
			case m != nil:
				r.Text, r.offsets = r.Text+"\n"+line[len(m[0]):], nil
			case r == nil:
				yield(nil, errors.New("PubTator starts with a line of the form ID|t|TITLE"))
				return
			default:
				r.fail(file, r.addRow(strings.Split(line, "\t")))
			}
			r.fail(file, source.CheckText(line))
		}
	}
}

type record struct {
	casebook.Document
	offsets     *text.Offsets
	rows        []any
	unconfirmed int
	err         error
}

func (r *record) fail(file *source.File, err error) {
	if err != nil && r.err == nil {
		r.err = file.NoteError(r.ID, err)
	}
}

func (r *record) addRow(cells []string) error {
	const mentionCells = 5
	if len(cells) < 2 || cells[0] != r.ID {
		return errors.New("the row does not start with the document's id and a tab")
	}
	if cells[1] == "" || strings.Trim(cells[1], "0123456789") != "" {
		r.rows = append(r.rows, strings.Join(cells[1:], "\t"))
		return nil
	}
	if len(cells) < mentionCells || cells[4] == "" {
		return errors.New("a mention needs an id, a start, an end, its text and a type")
	}
	start, errStart := strconv.Atoi(cells[1])
	end, errEnd := strconv.Atoi(cells[2])
	err := errors.Join(errStart, errEnd)
	if r.offsets == nil {
		r.offsets = text.NewOffsets(r.Text, text.CodePoints)
	}
	from, fromOK := r.offsets.ToBytes(start)
	to, toOK := r.offsets.ToBytes(end)
	if err == nil && start >= 0 && start <= end && end <= len(r.Text) && r.Text[start:end] == cells[3] && (!fromOK || !toOK || r.Text[from:to] != cells[3]) {
		from, to, fromOK, toOK = start, end, true, true // the writer counted bytes
	}
	if err != nil || !fromOK || !toOK || from > to {
		return fmt.Errorf("a mention runs from %s to %s, but the text has %d characters", cells[1], cells[2], r.offsets.Len())
	}
	span := casebook.Span{ID: "s" + strconv.Itoa(len(r.Spans)+1), Label: cells[4], Start: from, End: to}
	if !slices.Equal(words(r.Text[from:to]), words(cells[3])) {
		r.unconfirmed++
		span.Ext = casebook.Ext{"quoted": cells[3]}
	}
	if rest := cells[mentionCells:]; len(rest) > 0 {
		if rest[0] != "-1" && rest[0] != "-" {
			span.Concept = rest[0]
		}
		if more := strings.TrimSpace(strings.Join(rest[1:], "\t")); more != "" {
			span.Attrs = casebook.Attrs{"pubtator": more}
		}
	}
	r.Spans = append(r.Spans, span)
	return nil
}

// words leaves out quotation marks, which some writers blank in a mention's text.
func words(s string) []string { return strings.Fields(strings.ReplaceAll(s, `"`, " ")) }

func (r *record) finish(file *source.File) (*casebook.Document, error) {
	if r.err != nil {
		return nil, r.err
	}
	if r.unconfirmed > 0 {
		file.Warnf("note %s: %d mention(s) quote other words than their offsets give; they keep their offsets, and the quote is in ext", r.ID, r.unconfirmed)
	}
	if len(r.rows) > 0 {
		r.Ext = casebook.Ext{extKey: r.rows}
	}
	return &r.Document, nil
}
