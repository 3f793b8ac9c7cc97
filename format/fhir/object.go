// Package fhir reads and writes FHIR R4 in JSON: a Questionnaire as a form, a
// QuestionnaireResponse as a filled one, and a DocumentReference as a note.
package fhir

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"casebook/format/field"
)

// object is a resource or one of its elements. It is not a struct, so that what Casebook does not use survives.
type object = map[string]any

const (
	// extKey holds, in a form's Ext, the Questionnaire that it was read from.
	extKey = "fhir"
	// remainderURL names the extension that carries what FHIR has no element for.
	remainderURL = "urn:casebook:remainder"
	standardURL  = "http://hl7.org/fhir/StructureDefinition/"
)

func str(o object, name string) string { return field.Scalar(o[name]) }

func child(o object, name string) object {
	value, _ := o[name].(object)
	return value
}

func children(o object, name string) []object {
	values, _ := o[name].([]any)
	objects := make([]object, 0, len(values))
	for _, value := range values {
		if element, ok := value.(object); ok {
			objects = append(objects, element)
		}
	}
	return objects
}

func add(o object, name string, element object) {
	values, _ := o[name].([]any)
	o[name] = append(slices.Clip(values), element)
}

// set leaves out what is empty, which FHIR forbids.
func set(o object, name, value string) {
	if value = allowed(value); strings.TrimSpace(value) != "" {
		o[name] = value
	}
}

// allowed replaces the controls and unusual spaces that a FHIR string cannot hold.
func allowed(s string) string {
	return strings.Map(func(r rune) rune {
		if (unicode.IsSpace(r) || unicode.IsControl(r) || r == '\ufeff') && r != '\t' && r != '\n' && r != '\r' {
			return ' '
		}
		return r
	}, s)
}

// extension finds one by the end of its URL.
func extension(o object, name string) object {
	for _, e := range children(o, "extension") {
		if strings.HasSuffix(str(e, "url"), name) {
			return e
		}
	}
	return nil
}

// typed finds the element of a choice of types, such as valueCoding for the prefix "value".
func typed(o object, prefix string) string {
	for _, name := range slices.Sorted(maps.Keys(o)) {
		if strings.HasPrefix(name, prefix) {
			return name
		}
	}
	return ""
}

// codeOf gives such an element as a code and the words for it.
func codeOf(o object, prefix string) (code, display string) {
	name := typed(o, prefix)
	if element := child(o, name); element != nil {
		return cmp.Or(str(element, "value"), str(element, "code"), str(element, "reference"), str(element, "display")), str(element, "display")
	}
	return str(o, name), ""
}

// eachItem visits the items of a Questionnaire, parents first.
func eachItem(parent object, visit func(object)) {
	for _, item := range children(parent, "item") {
		visit(item)
		eachItem(item, visit)
	}
}

func marshal(o object, options ...json.Options) ([]byte, error) {
	// Readers that stream want the resource's type first.
	return json.Marshal(struct {
		ResourceType string `json:"resourceType"`
		Rest         object `json:",embed"`
	}{str(o, "resourceType"), without(o, "resourceType")}, append(options, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))...)
}

func without(o object, name string) object {
	o = maps.Clone(o)
	delete(o, name)
	return o
}

func deepCopy(value any) any {
	switch value := value.(type) {
	case object:
		copied := make(object, len(value))
		for name, element := range value {
			copied[name] = deepCopy(element)
		}
		return copied
	case []any:
		copied := make([]any, len(value))
		for i, element := range value {
			copied[i] = deepCopy(element)
		}
		return copied
	}
	return value
}
