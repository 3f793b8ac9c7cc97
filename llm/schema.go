package llm

import (
	"encoding/json"
	"slices"
)

// Schema is the part of JSON Schema that OpenAI's strict mode, llama.cpp, Ollama and vLLM all enforce.
type Schema struct {
	Type       string    `json:"type,omitempty"`
	Enum       []string  `json:"enum,omitempty"`
	Items      *Schema   `json:"items,omitempty"`
	MaxItems   int       `json:"maxItems,omitempty"`
	AnyOf      []*Schema `json:"anyOf,omitempty"`
	Properties fields    `json:"properties,omitempty"`
	Required   []string  `json:"required,omitempty"`
	Additional *bool     `json:"additionalProperties,omitempty"`
}

// Field is one property of an object.
type Field struct {
	Name   string
	Schema *Schema
}

// fields keep their order, which is the order in which a model writes them.
type fields []Field

func (f fields) MarshalJSON() ([]byte, error) {
	data := []byte{'{'}
	for i, field := range f {
		name, _ := json.Marshal(field.Name)
		schema, err := json.Marshal(field.Schema)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			data = append(data, ',')
		}
		data = append(append(append(data, name...), ':'), schema...)
	}
	return append(data, '}'), nil
}

// String allows the given strings, or any if none is given.
func String(choices ...string) *Schema { return &Schema{Type: "string", Enum: choices} }

// OptionalNumber allows a number or null.
func OptionalNumber() *Schema { return AnyOf(&Schema{Type: "null"}, &Schema{Type: "number"}) }

// List allows up to most items.
func List(item *Schema, most int) *Schema { return &Schema{Type: "array", Items: item, MaxItems: most} }

// AnyOf allows what any of the schemas does.
func AnyOf(choices ...*Schema) *Schema {
	if len(choices) == 1 {
		return choices[0]
	}
	return &Schema{AnyOf: choices}
}

// Object requires all the fields.
func Object(all ...Field) *Schema {
	s := &Schema{Type: "object", Properties: all, Additional: new(false)}
	for _, field := range all {
		s.Required = append(s.Required, field.Name)
	}
	return s
}

// check says how a decoded value fails to fit, in words that never quote it.
// Further fields and a longer list do no harm, and pass.
func (s *Schema) check(value any) (fault string) {
	if len(s.AnyOf) > 0 {
		if slices.ContainsFunc(s.AnyOf, func(choice *Schema) bool { return choice.check(value) == "" }) {
			return ""
		}
		return "an entry has a field missing, or a value that was not offered"
	}
	kind := "null"
	switch v := value.(type) {
	case bool:
		kind = "boolean"
	case float64:
		kind = "number"
	case string:
		if kind = "string"; len(s.Enum) > 0 && !slices.Contains(s.Enum, v) {
			return "it has a value that was not offered"
		}
	case []any:
		kind = "array"
		for i := 0; i < len(v) && fault == "" && s.Items != nil; i++ {
			fault = s.Items.check(v[i])
		}
	case map[string]any:
		kind = "object"
		for _, field := range s.Properties {
			if inner, present := v[field.Name]; !present {
				return "it lacks the field " + field.Name
			} else if fault = field.Schema.check(inner); fault != "" {
				break
			}
		}
	}
	if kind != s.Type {
		return "it has " + kind + " for " + s.Type
	}
	return fault
}
