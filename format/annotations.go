package format

import (
	"bytes"
	"fmt"
	"iter"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"casebook"
	"casebook/format/doccano"
	"casebook/format/field"
	"casebook/format/labelstudio"
	"casebook/format/source"
)

// firstKeys gives the kind of value under each key of a file's first object, as far as head goes.
func firstKeys(head []byte) map[string]jsontext.Kind {
	keys := map[string]jsontext.Kind{}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(head), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if decoder.PeekKind() == '[' {
		_, _ = decoder.ReadToken()
	}
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return keys
	}
	for decoder.PeekKind() == '"' {
		token, err := decoder.ReadToken()
		if err != nil {
			break
		}
		name := token.String()
		if keys[name] = decoder.PeekKind(); decoder.SkipValue() != nil {
			break
		}
	}
	return keys
}

func isLabelStudio(head []byte) bool {
	keys := firstKeys(head)
	return keys["annotation_id"] != 0 && keys["annotator"] != 0 ||
		keys["text"] == 0 && (keys["data"] == '{' || keys["data"] == 0 && (keys["annotations"] == '[' || keys["completions"] == '['))
}

func isDoccano(head []byte) bool {
	keys := firstKeys(head)
	labelled := keys["label"] == '[' || keys["labels"] == '[' || keys["entities"] == '[' || keys["annotations"] == '[' || keys["column_label"] == '['
	return labelled && keys["spans"] == 0 && doccano.Recognises(head)
}

// readObjects reads another tool's records, which convert turns into documents.
// A record without an id is named by the file and its number.
func readObjects(file *source.File, convert func(record map[string]any, id string) (*casebook.Document, error)) iter.Seq2[*casebook.Document, error] {
	number := 0
	return readRecords(file, func(data []byte) (*casebook.Document, string, error) {
		number++
		var record map[string]any
		if err := json.Unmarshal(data, &record, decoding); err != nil {
			return nil, "", explainJSON(data, err)
		}
		doc, err := convert(record, fmt.Sprintf("%s-%d", source.Stem(file.Path), number))
		if err == nil {
			err = checkRelations(doc)
		}
		return doc, doc.ID, err
	})
}

func readDoccano(file *source.File) iter.Seq2[*casebook.Document, error] {
	warned := false
	return readObjects(file, func(record map[string]any, id string) (*casebook.Document, error) {
		doc, warning, err := doccano.Document(record, doccano.Options{ID: id, TextKey: file.TextColumn, Unit: file.Offsets})
		if warning != "" && !warned {
			warned = true
			file.Warnf("note %s: %s", doc.ID, warning)
		}
		return doc, err
	})
}

func readLabelStudio(file *source.File) iter.Seq2[*casebook.Document, error] {
	return func(yield func(*casebook.Document, error) bool) {
		var losses field.Losses
		var pending *casebook.Document // JSON-MIN has a row for each annotation of a task
		for doc, err := range readObjects(file, func(task map[string]any, id string) (*casebook.Document, error) {
			doc, unplaced, err := labelstudio.Document(task, labelstudio.Options{ID: id, IDKey: file.IDColumn, TextKey: file.TextColumn})
			for range unplaced {
				losses.Add("regions without offsets that give their quote are kept in ext, not as spans, in these tasks", doc.ID)
			}
			return doc, err
		}) {
			if err == nil && pending != nil && labelstudio.Merge(pending, doc) {
				continue
			}
			if pending != nil && !yield(pending, nil) {
				return
			}
			if pending = doc; err != nil && !yield(nil, err) {
				return
			}
		}
		if pending != nil && !yield(pending, nil) {
			return
		}
		if file.Line = 0; losses.String() != "" {
			file.Warnf("%s", losses.String())
		}
	}
}
