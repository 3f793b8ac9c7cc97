package format

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"casebook"
	"casebook/format/source"
)

// Limits on a YAML form, whose aliases can multiply it.
const (
	maxFormDepth  = 100
	maxFormValues = 1_000_000
)

// readFormYAML goes by way of JSON, so that both spellings have one meaning and one set of errors.
func readFormYAML(file *source.File) (*casebook.Form, error) {
	data, lines, err := yamlAsJSON(file)
	if err != nil {
		return nil, err
	}
	return decodeForm(file, data, func() map[jsontext.Pointer]int { return lines })
}

// yamlAsJSON also gives the line of each value.
func yamlAsJSON(file *source.File) ([]byte, map[jsontext.Pointer]int, error) {
	content, err := file.Text()
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", file.Where(), err)
	}
	var root yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(content))
	if err = decoder.Decode(&root); err == nil {
		var next yaml.Node
		if err = decoder.Decode(&next); err == nil && next.Content[0].Tag != "!!null" {
			file.Line = next.Line
			return nil, nil, fmt.Errorf("%s: a second YAML document starts here; remove the --- line, or keep one form in a file", file.Where())
		}
	}
	if err != nil && !errors.Is(err, io.EOF) {
		message := strings.TrimPrefix(err.Error(), "yaml: ")
		if _, err := fmt.Sscanf(message, "line %d:", &file.Line); err == nil {
			_, message, _ = strings.Cut(message, ": ")
		}
		return nil, nil, fmt.Errorf("%s: not valid YAML (%s); indent with spaces, and put text that has a colon in quotes", file.Where(), message)
	}
	if len(root.Content) == 0 {
		return []byte("{}"), nil, nil
	}
	var data bytes.Buffer
	c := yamlConverter{file: file, out: jsontext.NewEncoder(&data), lines: map[jsontext.Pointer]int{}}
	if err := c.convert(root.Content[0], 0); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", file.Where(), explainJSON(nil, err))
	}
	return data.Bytes(), c.lines, nil
}

type yamlConverter struct {
	file   *source.File
	out    *jsontext.Encoder
	lines  map[jsontext.Pointer]int
	values int
}

func (c *yamlConverter) enter(node *yaml.Node, depth int) error {
	c.file.Line = node.Line
	if c.values++; c.values > maxFormValues || depth > maxFormDepth || c.out.OutputOffset() > source.MaxRecord {
		return fmt.Errorf("the form is past the limit of %d values, %d levels or %d MB", maxFormValues, maxFormDepth, source.MaxRecord>>20)
	}
	return nil
}

func (c *yamlConverter) convert(node *yaml.Node, depth int) error {
	if err := c.enter(node, depth); err != nil {
		return err
	}
	if node.Kind == yaml.AliasNode {
		return c.convert(node.Alias, depth+1)
	}
	if node.Kind == yaml.ScalarNode {
		defer c.mark(node)
		return c.scalar(node)
	}
	begin, end, children := jsontext.BeginArray, jsontext.EndArray, node.Content
	if node.Kind == yaml.MappingNode {
		var err error
		if children, err = c.members(node, map[string]bool{}, depth); err != nil {
			return err
		}
		begin, end = jsontext.BeginObject, jsontext.EndObject
	}
	err := c.out.WriteToken(begin)
	c.mark(node)
	for i := 0; err == nil && i < len(children); i++ {
		if node.Kind == yaml.MappingNode && i%2 == 0 {
			c.file.Line = children[i].Line
			err = c.out.WriteToken(jsontext.String(children[i].Value))
		} else {
			err = c.convert(children[i], depth+1)
		}
	}
	if err != nil {
		return err
	}
	return c.out.WriteToken(end)
}

// members lists a mapping's keys and values, then those that it merges in with "<<" and does not override.
func (c *yamlConverter) members(node *yaml.Node, taken map[string]bool, depth int) ([]*yaml.Node, error) {
	if err := c.enter(node, depth); err != nil {
		return nil, err
	}
	var own, merged []*yaml.Node
	switch node.Kind {
	case yaml.AliasNode:
		merged = []*yaml.Node{node.Alias}
	case yaml.SequenceNode:
		merged = node.Content
	case yaml.MappingNode:
		for i := 0; i < len(node.Content); i += 2 {
			if key, value := node.Content[i], node.Content[i+1]; key.Tag == "!!merge" {
				merged = append(merged, value)
			} else if !taken[key.Value] {
				own = append(own, key, value)
			}
		}
	default:
		return nil, errors.New(`"<<" must merge a mapping`)
	}
	for i := 0; i < len(own); i += 2 {
		taken[own[i].Value] = true
	}
	for _, other := range merged {
		more, err := c.members(other, taken, depth+1)
		if err != nil {
			return nil, err
		}
		own = append(own, more...)
	}
	return own, nil
}

// scalar keeps as text whatever JSON would not spell the same way, so that the code 01 stays "01".
func (c *yamlConverter) scalar(node *yaml.Node) error {
	switch value := jsontext.Value(node.Value); {
	case node.Tag == "!!null":
		return c.out.WriteToken(jsontext.Null)
	case node.Tag == "!!bool":
		return c.out.WriteToken(jsontext.Bool(strings.EqualFold(node.Value, "true")))
	case (node.Tag == "!!int" || node.Tag == "!!float") && value.IsValid():
		return c.out.WriteValue(value)
	}
	return c.out.WriteToken(jsontext.String(node.Value))
}

func (c *yamlConverter) mark(node *yaml.Node) { c.lines[c.out.StackPointer()] = node.Line }

func encodeFormYAML(form *casebook.Form) ([]byte, error) {
	data, err := encodeFormJSON(form)
	if err != nil {
		return nil, err
	}
	root, err := yamlNode(jsontext.NewDecoder(bytes.NewReader(data)))
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err = errors.Join(encoder.Encode(root), encoder.Close())
	return out.Bytes(), err
}

// yamlNode converts the next JSON value and keeps the order of its keys.
func yamlNode(decoder *jsontext.Decoder) (*yaml.Node, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: token.String()}
	switch token.Kind() {
	case '"':
		// Encoding a string quotes "yes" and "1", which other readers would take for something else.
		return node, node.Encode(token.String())
	case '{':
		node = &yaml.Node{Kind: yaml.MappingNode}
	case '[':
		node = &yaml.Node{Kind: yaml.SequenceNode}
	default:
		return node, nil
	}
	for decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		child, err := yamlNode(decoder)
		if err != nil {
			return nil, err
		}
		node.Content = append(node.Content, child)
	}
	_, err = decoder.ReadToken()
	return node, err
}
