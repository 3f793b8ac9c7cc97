package format

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"casebook"
	"casebook/format/source"
	"casebook/text"
)

// The wire types notice what is missing, and catch the keys that Casebook does not know.
type (
	wireDocument struct {
		casebook.Document
		Text      *string                   `json:"text"`
		Meta      map[string]jsontext.Value `json:"meta"`
		Spans     []wireSpan                `json:"spans"`
		Relations []wireRelation            `json:"relations"`
		Unknown   casebook.Ext              `json:",embed"`
	}
	wireSpan struct {
		casebook.Span
		Start   *int         `json:"start"`
		End     *int         `json:"end"`
		Unknown casebook.Ext `json:",embed"`
	}
	wireRelation struct {
		casebook.Relation
		Unknown casebook.Ext `json:",embed"`
	}
)

func readJSONL(file *source.File) iter.Seq2[*casebook.Document, error] {
	return readRecords(file, decodeDocument)
}

// UnmarshalDocument decodes one line of JSONL.
func UnmarshalDocument(data []byte) (*casebook.Document, error) {
	doc, _, err := decodeDocument(data)
	return doc, err
}

func decodeDocument(data []byte) (*casebook.Document, string, error) {
	var wire wireDocument
	if err := json.Unmarshal(data, &wire, decoding); err != nil {
		return nil, wire.ID, explainJSON(data, err)
	}
	doc := wire.Document
	if doc.ID == "" {
		return nil, "", errors.New(`no "id"; each note needs "id" and "text"`)
	}
	if wire.Text == nil {
		return nil, doc.ID, errors.New(`no "text"; each note needs "id" and "text"`)
	}
	doc.Text, doc.Meta, doc.Ext = *wire.Text, decodeMeta(wire.Meta), mergeExt(doc.Ext, wire.Unknown)
	if len(wire.Spans) > 0 {
		offsets := text.NewOffsets(doc.Text, text.CodePoints)
		doc.Spans = make([]casebook.Span, len(wire.Spans))
		for i := range wire.Spans {
			var err error
			if doc.Spans[i], err = wire.Spans[i].inBytes(offsets); err != nil {
				return nil, doc.ID, fmt.Errorf("span %d %w", i+1, err)
			}
		}
	}
	for _, relation := range wire.Relations {
		relation.Ext = mergeExt(relation.Ext, relation.Unknown)
		doc.Relations = append(doc.Relations, relation.Relation)
	}
	if err := checkRelations(&doc); err != nil {
		return nil, doc.ID, err
	}
	return &doc, doc.ID, nil
}

// decodeMeta keeps what is not text as the JSON that it was.
func decodeMeta(raw map[string]jsontext.Value) casebook.Meta {
	if len(raw) == 0 {
		return nil
	}
	meta := make(casebook.Meta, len(raw))
	for key, value := range raw {
		if unquoted, err := jsontext.AppendUnquote(nil, value); err == nil {
			meta[key] = string(unquoted)
		} else if value.Kind() != 'n' {
			meta[key] = string(value)
		}
	}
	return meta
}

func (w *wireSpan) inBytes(offsets *text.Offsets) (casebook.Span, error) {
	span := w.Span
	if span.Label == "" || w.Start == nil || w.End == nil {
		return span, errors.New(`needs "label", "start" and "end"`)
	}
	whole := [2]int{*w.Start, *w.End}
	convert := func(part [2]int) ([2]int, error) {
		start, startOK := offsets.ToBytes(part[0])
		end, endOK := offsets.ToBytes(part[1])
		if !startOK || !endOK || start > end {
			return part, fmt.Errorf("runs from %d to %d, but the text has %d characters; offsets count Unicode code points, end exclusive", part[0], part[1], offsets.Len())
		}
		if part[0] < whole[0] || part[1] > whole[1] {
			return part, fmt.Errorf("has a fragment from %d to %d outside its start and end", part[0], part[1])
		}
		return [2]int{start, end}, nil
	}
	bounds, err := convert(whole)
	for i := 0; err == nil && i < len(span.Fragments); i++ {
		span.Fragments[i], err = convert(span.Fragments[i])
	}
	span.Start, span.End, span.Ext = bounds[0], bounds[1], mergeExt(span.Ext, w.Unknown)
	return span, err
}

func checkRelations(doc *casebook.Document) error {
	if len(doc.Relations) == 0 {
		return nil
	}
	ids := make(map[string]bool, len(doc.Spans))
	for _, span := range doc.Spans {
		ids[span.ID] = span.ID != ""
	}
	for i, relation := range doc.Relations {
		if !ids[relation.From] || !ids[relation.To] {
			return fmt.Errorf(`relation %d links %q to %q, but "from" and "to" must be ids of this note's spans`, i+1, relation.From, relation.To)
		}
	}
	return nil
}

// MarshalDocument encodes a document as one line of JSONL, without the line ending.
func MarshalDocument(doc *casebook.Document) ([]byte, error) {
	return json.Marshal(inCodePoints(doc), encoding)
}

func encodeJSONL(w io.Writer) Encoder[*casebook.Document] {
	write := lineWriter(w)
	return eachValue[*casebook.Document](func(doc *casebook.Document) error { return write(inCodePoints(doc)) })
}

func inCodePoints(doc *casebook.Document) *casebook.Document {
	if len(doc.Spans) == 0 {
		return doc
	}
	offsets := text.NewOffsets(doc.Text, text.CodePoints)
	converted := *doc
	converted.Spans = slices.Clone(doc.Spans)
	for i := range converted.Spans {
		span := &converted.Spans[i]
		span.Start, span.End = offsets.FromBytes(span.Start), offsets.FromBytes(span.End)
		span.Fragments = slices.Clone(span.Fragments)
		for j, part := range span.Fragments {
			span.Fragments[j] = [2]int{offsets.FromBytes(part[0]), offsets.FromBytes(part[1])}
		}
	}
	return &converted
}
