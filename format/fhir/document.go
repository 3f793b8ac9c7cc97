package fhir

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"mime"
	"slices"
	"strings"

	"casebook"
)

// Attachment is the content of a note, not yet decoded.
type Attachment struct {
	MediaType, Charset string
	Data               []byte
}

// Note is a DocumentReference or a DiagnosticReport: a document without its text, and the attachments that hold that.
type Note struct {
	casebook.Document
	// Attachments are in the resource's order. Err says why there are none.
	Attachments []Attachment
	Err         error
}

// Notes lists the notes of a resource, which may be a Bundle. It counts in
// skipped the resources that are not notes, or were withdrawn, by their kind.
func Notes(resource map[string]any, skipped map[string]int) []Note {
	if str(resource, "resourceType") != "Bundle" {
		return appendNote(nil, resource, "", nil, skipped)
	}
	var notes []Note
	linked := map[string]object{}
	for _, entry := range children(resource, "entry") {
		member := child(entry, "resource")
		linked[str(member, "resourceType")+"/"+str(member, "id")], linked[str(entry, "fullUrl")] = member, member
	}
	delete(linked, "")
	for _, entry := range children(resource, "entry") {
		if member := child(entry, "resource"); str(member, "resourceType") == "Bundle" {
			notes = append(notes, Notes(member, skipped)...)
		} else if member != nil {
			notes = appendNote(notes, member, str(entry, "fullUrl"), linked, skipped)
		}
	}
	return notes
}

func appendNote(notes []Note, resource object, fullURL string, linked map[string]object, skipped map[string]int) []Note {
	attachments := children(resource, "presentedForm")
	for _, content := range children(resource, "content") {
		attachments = append(attachments, child(content, "attachment"))
	}
	kind := str(resource, "resourceType")
	if kind != "DocumentReference" && (kind != "DiagnosticReport" || len(attachments) == 0) {
		skipped[cmp.Or(kind, "untyped")]++
		return notes
	}
	if str(resource, "status") == "entered-in-error" || str(resource, "docStatus") == "entered-in-error" {
		skipped["entered-in-error "+kind]++
		return notes
	}
	note := Note{Document: casebook.Document{ID: cmp.Or(str(resource, "id"), str(child(resource, "masterIdentifier"), "value"), lastPart(fullURL)), Meta: casebook.Meta{}}}
	subject, context := child(resource, "subject"), child(resource, "context")
	meta := map[string]string{
		casebook.MetaPatient: cmp.Or(str(linked[str(subject, "reference")], "id"), lastPart(str(subject, "reference")), str(child(subject, "identifier"), "value")),
		// The resource's own date is when it was filed, which can be years after the care that it tells of.
		casebook.MetaDate: cmp.Or(str(child(context, "period"), "start"), str(resource, "effectiveDateTime")),
		casebook.MetaType: cmp.Or(conceptText(child(resource, "type")), conceptText(child(resource, "code"))),
	}
	language := str(resource, "language")
	for _, attachment := range attachments {
		language, meta[casebook.MetaDate] = cmp.Or(str(attachment, "language"), language), cmp.Or(meta[casebook.MetaDate], str(attachment, "creation"))
		if content, err := decode(attachment, resource, linked); err == nil {
			note.Attachments = append(note.Attachments, content)
		} else {
			note.Err = err
		}
	}
	note.Lang, _, _ = strings.Cut(strings.ToLower(language), "-")
	meta[casebook.MetaDate] = cmp.Or(meta[casebook.MetaDate], str(resource, "date"), str(resource, "issued"))
	for key, value := range meta {
		if value != "" {
			note.Meta[key] = value
		}
	}
	if note.ID == "" {
		note.Attachments, note.Err = nil, errors.New("the resource has no id")
	} else if len(attachments) == 0 {
		note.Err = errors.New("the resource has no attachment")
	}
	return append(notes, note)
}

func decode(attachment, resource object, linked map[string]object) (Attachment, error) {
	data, contentType := str(attachment, "data"), str(attachment, "contentType")
	if url := str(attachment, "url"); data == "" {
		binary := linked[url]
		if binary == nil {
			binary = linked["Binary/"+lastPart(url)]
		}
		contained := children(resource, "contained")
		if at := slices.IndexFunc(contained, func(o object) bool { return url == "#"+str(o, "id") }); at >= 0 {
			binary = contained[at]
		}
		data, contentType = str(binary, "data"), cmp.Or(contentType, str(binary, "contentType"))
	}
	if data == "" {
		return Attachment{}, errors.New("the attachment has no data in this file, and Casebook follows no links; export the notes with their content inline")
	}
	content, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.Join(strings.Fields(data), ""), "="))
	if err != nil {
		return Attachment{}, fmt.Errorf("the attachment is not base64: %w", err)
	}
	mediaType, parameters, _ := mime.ParseMediaType(cmp.Or(contentType, "text/plain"))
	return Attachment{MediaType: mediaType, Charset: parameters["charset"], Data: content}, nil
}

// lastPart gives the id in a reference such as Patient/7/_history/2 or urn:uuid:7.
func lastPart(reference string) string {
	reference, _, _ = strings.Cut(reference, "/_history/")
	return reference[strings.LastIndexAny(reference, "/:|")+1:]
}

func conceptText(concept object) string {
	words := str(concept, "text")
	for _, coding := range children(concept, "coding") {
		words = cmp.Or(words, str(coding, "display"), str(coding, "code"))
	}
	return words
}
