package format

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"casebook/format/source"
)

// spreadOut matches the start of JSON that does not have one object on each line.
var spreadOut = regexp.MustCompile(`\A\s*(\[|\{[ \t]*[\r\n])`)

// readRecords decodes the objects of a JSONL file, of a JSON list, or of
// indented JSON. On failure, decode returns the object's id if it can.
func readRecords[T any](file *source.File, decode func(record []byte) (value *T, id string, err error)) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		_, _ = file.Peek(1)
		head, _ := file.Peek(file.Buffered())
		records := jsonLines(file)
		if spreadOut.Match(head) {
			records = jsonValues(file)
		}
		for record, err := range records {
			if err != nil {
				yield(nil, err)
				return
			}
			value, id, err := decode(record)
			if err != nil {
				value, err = nil, file.NoteError(id, err)
			}
			if !yield(value, err) {
				return
			}
		}
	}
}

// jsonLines streams the lines that are not blank, so that a broken one costs only itself.
func jsonLines(file *source.File) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		for {
			line, err := file.NextLine()
			if err != nil {
				if !errors.Is(err, io.EOF) {
					yield(nil, err)
				}
				return
			}
			file.Line--
			for record := range bytes.SplitSeq(line, []byte("\r")) {
				file.Line++
				// Files joined with cat have a byte order mark at each seam.
				record = bytes.TrimSpace(bytes.TrimPrefix(record, []byte("\ufeff")))
				if len(record) > 0 && !yield(record, nil) {
					return
				}
			}
		}
	}
}

// jsonValues yields the members of a list, or values that follow one another.
func jsonValues(file *source.File) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		content, err := file.Text()
		if err != nil {
			yield(nil, err)
			return
		}
		// decode reports a repeated key or a bad escape, as the fault of one record.
		decoder := jsontext.NewDecoder(strings.NewReader(content), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		if decoder.PeekKind() == '[' {
			_, _ = decoder.ReadToken()
		}
		file.Line = 1
		for counted := 0; ; {
			if decoder.PeekKind() == ']' {
				_, _ = decoder.ReadToken()
			}
			value, err := decoder.ReadValue()
			if err != nil {
				if !errors.Is(err, io.EOF) {
					file.Line = errorLine([]byte(content), err)
					yield(nil, explainJSON([]byte(content), err))
				}
				return
			}
			start := int(decoder.InputOffset()) - len(value)
			file.Line += strings.Count(content[counted:start], "\n")
			if counted = start; !yield(value, nil) {
				return
			}
		}
	}
}
