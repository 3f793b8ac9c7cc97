package preannotate

import (
	_ "embed" // for the default schema
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"casebook"
	"casebook/format/brat"
	"casebook/format/source"
)

// Schema is the classes to suggest, and how to find each.
type Schema struct {
	// Extends is "default" if the classes add to those of [DefaultSchema].
	Extends string  `yaml:"extends"`
	Classes []Class `yaml:"classes"`
}

// Class is one label. With nothing to find it by, it is only offered to annotators.
type Class struct {
	Label string `yaml:"label"`
	// Finds names what the rules find, such as "disease" or "dosage".
	Finds []string `yaml:"finds"`
	// Concepts are vocabulary ids. A mention of one, or of anything under it, gets this label in place of its kind's.
	Concepts []string `yaml:"concepts"`
	// Terms match in any inflection and case, except that a short form in capitals must be in capitals.
	Terms []string `yaml:"terms"`
	// TermFiles hold a term on each line. [ReadSchema] adds them to Terms.
	TermFiles []string `yaml:"term_files"`
	// Patterns are RE2 expressions. A group named "span" marks only that part of the match.
	Patterns []string `yaml:"patterns"`
}

//go:embed default.yaml
var defaultSchema string

// DefaultSchema returns the 15 classes of Anetta's Czech health records.
func DefaultSchema() *Schema {
	schema, _ := parseSchema(defaultSchema) // a test reads it
	return schema
}

// ReadSchema reads a schema from YAML or JSON. Its term files are relative to it, and UTF-8.
func ReadSchema(path string) (*Schema, error) {
	content, err := readText(path, "")
	if err != nil {
		return nil, err
	}
	schema, err := parseSchema(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for _, class := range slices.Clone(schema.Classes) {
		for _, file := range class.TermFiles {
			if !filepath.IsAbs(file) {
				file = filepath.Join(filepath.Dir(path), file)
			}
			if err := schema.AddTermFile(class.Label, file, ""); err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
		}
	}
	return schema, nil
}

func readText(path, encoding string) (string, error) {
	file, err := source.Open(path, source.Options{Encoding: encoding})
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := file.Text()
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return content, nil
}

func parseSchema(content string) (*Schema, error) {
	var given Schema
	decoder := yaml.NewDecoder(strings.NewReader(content))
	decoder.KnownFields(true)
	if err := decoder.Decode(&given); err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("not a schema (%w); a schema has classes, each with a label and any of finds, concepts, terms, term_files and patterns", err)
	}
	schema := &Schema{}
	switch given.Extends {
	case "default":
		schema = DefaultSchema()
	case "":
	default:
		return nil, fmt.Errorf(`a schema can extend only "default", not %q`, given.Extends)
	}
	for i, class := range given.Classes {
		if class.Label == "" {
			return nil, fmt.Errorf("class %d has no label", i+1)
		}
		c := schema.class(class.Label)
		c.Finds, c.Concepts = append(c.Finds, class.Finds...), append(c.Concepts, class.Concepts...)
		c.Terms, c.TermFiles = append(c.Terms, class.Terms...), append(c.TermFiles, class.TermFiles...)
		c.Patterns = append(c.Patterns, class.Patterns...)
	}
	if len(schema.Classes) == 0 {
		return nil, errors.New("the schema has no classes")
	}
	return schema, nil
}

// class returns the class with a label, which it adds if it is new.
func (s *Schema) class(label string) *Class {
	i := slices.IndexFunc(s.Classes, func(c Class) bool { return c.Label == label })
	if i < 0 {
		i, s.Classes = len(s.Classes), append(s.Classes, Class{Label: label})
	}
	return &s.Classes[i]
}

// AddTermFile adds a file with a term on each line to a class, which may be new.
// Lines that start with # are comments. Encoding is empty for UTF-8.
func (s *Schema) AddTermFile(label, path, encoding string) error {
	content, err := readText(path, encoding)
	if err != nil {
		return err
	}
	class := s.class(label)
	for line := range strings.FieldsFuncSeq(content, func(r rune) bool { return r == '\n' || r == '\r' }) {
		// A spreadsheet quotes a term that has a comma.
		if term := strings.Trim(line, "\" \t\u00A0"); term != "" && term[0] != '#' {
			class.Terms = append(class.Terms, term)
		}
	}
	return nil
}

// Covers reports whether every span of the documents has a label of the schema.
func (s *Schema) Covers(docs []*casebook.Document) bool {
	foreign := func(span casebook.Span) bool {
		return !slices.ContainsFunc(s.Classes, func(c Class) bool { return c.Label == span.Label })
	}
	return !slices.ContainsFunc(docs, func(doc *casebook.Document) bool { return slices.ContainsFunc(doc.Spans, foreign) })
}

// BratConfig declares the classes, the links between them, the qualifiers and the annotator's confidence.
func (s *Schema) BratConfig() *brat.Config {
	config := &brat.Config{}
	finding := func(kinds []kind) (labels []string) {
		for _, c := range s.Classes {
			if slices.ContainsFunc(kinds, func(k kind) bool { return slices.Contains(c.Finds, kindNames[k]) }) {
				labels = append(labels, brat.Name(c.Label))
			}
		}
		return labels
	}
	for _, c := range s.Classes {
		config.Entities = append(config.Entities, brat.Type{Name: brat.Name(c.Label)})
	}
	for _, l := range links {
		if from, to := finding(l.from), finding([]kind{l.to}); len(from) > 0 && len(to) > 0 {
			config.Relations = append(config.Relations, brat.Type{Name: l.label, Args: []brat.Arg{{Role: "Arg1", Choices: from}, {Role: "Arg2", Choices: to}}})
		}
	}
	for _, values := range [][]string{
		{"Confidence", "High", "Medium", "Low"},
		{casebook.AttrPolarity, casebook.Negative, casebook.Positive},
		{casebook.AttrModality, casebook.Hedged, casebook.Hypothetical, casebook.Generic, casebook.Actual},
		{casebook.AttrExperiencer, casebook.Other, casebook.Patient},
	} {
		config.Attributes = append(config.Attributes, brat.Type{Name: values[0], Args: []brat.Arg{
			{Role: "Arg", Choices: []string{"<ENTITY>"}}, {Role: "Value", Choices: values[1:]},
		}})
	}
	return config
}
