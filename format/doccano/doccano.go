// Package doccano reads doccano's JSONL, in each of the shapes that its versions export.
package doccano

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"casebook"
	"casebook/format/field"
	"casebook/text"
)

// signs matches a label as a triple, or an entity's offset.
var signs = regexp.MustCompile(`"\w*labels?"\s*:\s*\[\s*\[\s*\d|"start_offset"\s*:`)

// Recognises reports whether the start of a file has doccano's labels.
func Recognises(head []byte) bool { return signs.Match(head) }

// Options say what a record does not.
type Options struct {
	// ID is given to a record that has none.
	ID string
	// TextKey names the text, if it has none of the usual names.
	TextKey string
	// Unit is what offsets count: "utf16", "codepoints", or "" if the user has not said.
	Unit string
}

// Document converts a record. It also returns what the user should check.
func Document(record map[string]any, options Options) (doc *casebook.Document, warning string, err error) {
	take := func(keys ...string) any {
		for _, key := range keys {
			if value, found := record[key]; found {
				delete(record, key)
				return value
			}
		}
		return nil
	}
	doc = &casebook.Document{ID: cmp.Or(field.Scalar(take("id", "doc_id")), options.ID)}
	content, ok := take(options.TextKey, "text", "data", "column_data").(string)
	if !ok {
		return doc, "", errors.New(`no "text"; name the key that holds it with --text-column`)
	}
	doc.Text = content
	for _, key := range []string{"entities", "label", "labels", "column_label", "annotations"} {
		if list, _ := record[key].([]any); len(list) == 0 || !slices.ContainsFunc(list, isClass) {
			take(key)
			for _, value := range list {
				doc.Spans = append(doc.Spans, span(value, len(doc.Spans)+1))
			}
		}
	}
	if warning, err = convertOffsets(doc, options.Unit); err != nil {
		return doc, "", err
	}
	relations, _ := take("relations").([]any)
	for _, value := range relations {
		link, _ := value.(map[string]any)
		doc.Relations = append(doc.Relations, casebook.Relation{Label: field.Scalar(link["type"]), From: field.Scalar(link["from_id"]), To: field.Scalar(link["to_id"])})
	}
	for _, s := range doc.Spans {
		if s.By != "" && !slices.Contains(doc.Annotators, s.By) {
			doc.Annotators = append(doc.Annotators, s.By)
		}
	}
	if meta, ok := record["meta"].(map[string]any); ok {
		delete(record, "meta")
		maps.Copy(record, meta)
	}
	doc.Lang = field.Scalar(take("lang"))
	doc.Meta, doc.Ext = field.SplitMeta(record)
	return doc, warning, nil
}

// isClass recognises a label of the whole document.
func isClass(value any) bool { _, is := value.(string); return is }

// span reads a triple or an object, with offsets as the file has them. A missing offset is -1.
func span(value any, number int) casebook.Span {
	entity, _ := value.(map[string]any)
	if triple, _ := value.([]any); len(triple) == 3 {
		entity = map[string]any{"start_offset": triple[0], "end_offset": triple[1], "label": triple[2]}
	}
	offset := func(key string) int {
		if n, err := strconv.Atoi(field.Scalar(entity[key])); err == nil {
			return n
		}
		return -1
	}
	return casebook.Span{ID: cmp.Or(field.Scalar(entity["id"]), "s"+strconv.Itoa(number)), Label: field.Scalar(entity["label"]),
		Start: offset("start_offset"), End: offset("end_offset"), Provenance: casebook.Provenance{By: field.Scalar(entity["user"])}}
}

// convertOffsets makes the offsets bytes. The file quotes no text, so where the unit matters the user must name it.
func convertOffsets(doc *casebook.Document, unit string) (warning string, err error) {
	offsets, other := text.NewOffsets(doc.Text, text.CodePoints), text.NewOffsets(doc.Text, text.UTF16)
	if unit == "utf16" {
		offsets = other
	}
	for i := range doc.Spans {
		s := &doc.Spans[i]
		start, startOK := offsets.ToBytes(s.Start)
		end, endOK := offsets.ToBytes(s.End)
		if otherEnd, ok := other.ToBytes(s.End); unit == "" && (ok != endOK || ok && otherEnd != end) {
			return "", errors.New("a span follows an emoji, so its place depends on what the offsets count; use --offsets utf16 for labels made in doccano's editor, or --offsets codepoints")
		}
		if !startOK || !endOK || start > end || s.Label == "" {
			return "", fmt.Errorf("span %d needs a label, and a start and an end within the text's %d characters", i+1, offsets.Len())
		}
		if s.Start, s.End = start, end; strings.Contains(doc.Text[:end], "\r\n") {
			warning = "spans follow a CRLF, which some versions of doccano count as one character; check them"
		}
	}
	return warning, nil
}
