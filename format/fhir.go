package format

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"casebook"
	"casebook/format/fhir"
	"casebook/format/field"
	"casebook/format/source"
)

// isFHIR also looks past the first object's keys, since a writer that sorts them puts a Bundle's entries first.
func isFHIR(head []byte) bool {
	keys := firstKeys(head)
	return keys["text"] != '"' && keys["items"] == 0 &&
		(keys["resourceType"] != 0 || keys["entry"] == '[' || keys["item"] == '[' || keys["content"] == '[' || keys["contained"] == '[')
}

func readQuestionnaire(file *source.File) (*casebook.Form, error) {
	content, err := file.Text()
	if err != nil {
		return nil, err
	}
	var resource map[string]any
	data := []byte(content)
	if err := json.Unmarshal(data, &resource); err != nil {
		file.Line = errorLine(data, err)
		return nil, explainJSON(data, err)
	}
	return fhir.ReadQuestionnaire(resource, source.Stem(file.Path))
}

func exportResponses(w io.Writer, form *casebook.Form, path string, _ WriteOptions) Encoder[*casebook.Sheet] {
	return fhir.NewResponses(w, form, source.Extension(path) == ".json")
}

func readFHIRNotes(file *source.File) iter.Seq2[*casebook.Document, error] {
	return func(yield func(*casebook.Document, error) bool) {
		skipped, found := map[string]int{}, false
		for notes, err := range readRecords(file, func(data []byte) (*[]fhir.Note, string, error) {
			var resource map[string]any
			if err := json.Unmarshal(data, &resource); err != nil {
				return nil, "", explainJSON(data, err)
			}
			return new(fhir.Notes(resource, skipped)), "", nil
		}) {
			if found = found || err != nil || len(*notes) > 0; err != nil {
				if !yield(nil, err) {
					return
				}
				continue
			}
			for _, note := range *notes {
				if !yield(noteDocument(file, note)) {
					return
				}
			}
		}
		var kinds []string
		for _, kind := range slices.Sorted(maps.Keys(skipped)) {
			kinds = append(kinds, fmt.Sprint(skipped[kind], " ", kind))
		}
		if file.Line = 0; !found {
			yield(nil, fmt.Errorf("the file has no DocumentReference, only %s", cmp.Or(strings.Join(kinds, ", "), "an empty Bundle")))
		} else if len(kinds) > 0 {
			file.Warnf("passed over %s", strings.Join(kinds, ", "))
		}
	}
}

// noteDocument takes the text from the plainest attachment that can be read; a resource's attachments are versions of one document.
func noteDocument(file *source.File, note fhir.Note) (*casebook.Document, error) {
	order := []string{"text/plain", "text/markdown", "text/html", "application/xhtml+xml", wordType, "application/pdf"}
	err := note.Err
	for _, mediaType := range order {
		var parts []string
		for _, attachment := range note.Attachments {
			if attachment.MediaType != mediaType {
				continue
			}
			content, failed := attachmentText(attachment, file)
			if err = failed; failed != nil {
				parts = nil
				break
			}
			if !slices.Contains(parts, content) {
				parts = append(parts, content)
			}
		}
		if len(parts) > 0 {
			note.Text = strings.Join(parts, "\n\n")
			return &note.Document, nil
		}
	}
	if err == nil && strings.HasPrefix(note.Attachments[0].MediaType, "image/") {
		err = errors.New("the attachment is a picture; run OCR on it first")
	} else if err == nil {
		err = fmt.Errorf("the attachment is %q; Casebook reads plain text, HTML, Word and PDF", note.Attachments[0].MediaType)
	}
	return nil, file.NoteError(note.ID, err)
}

const wordType = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"

func attachmentText(attachment fhir.Attachment, file *source.File) (string, error) {
	if read := map[string]textReader{wordType: wordText, "application/pdf": pdfText}[attachment.MediaType]; read != nil {
		return read(attachment.Data, func(message string) { file.Warnf("%s", message) })
	}
	inner, err := source.Open(source.Stdin, ReadOptions{Stdin: bytes.NewReader(attachment.Data), Encoding: cmp.Or(attachment.Charset, file.Encoding)})
	if err != nil {
		return "", err
	}
	content, err := inner.Text()
	if strings.Contains(attachment.MediaType, "html") {
		content = field.HTMLText(content)
	}
	return content, err
}
