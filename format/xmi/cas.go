// Package xmi reads and writes UIMA CAS XMI, as E3C, INCEpTION and cTAKES save it.
//
// A document keeps its source file, without the text, in Ext. Writing starts
// from that file, so tokens, sentences, other views and everything else that is
// not imported survive a round trip.
package xmi

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tdewolff/parse/v2"
	lexer "github.com/tdewolff/parse/v2/xml"

	"casebook/format/source"
)

// feature is an attribute of an element, or the text of a child element.
type feature struct{ name, value string }

// structure is one feature structure: a child of the root element.
type structure struct {
	tag      string // with its prefix
	kind     *kind
	id       string
	features []feature
	children []feature
	inner    string // the XML of its children
	offset   int    // in the source, for errors
}

func (s *structure) isSofa() bool { return s.kind.is(casPackage, "Sofa") }

func (s *structure) lookup(name string) (string, bool) {
	for _, f := range s.features {
		if f.name == name {
			return f.value, true
		}
	}
	return "", false
}

func (s *structure) get(name string) string {
	value, _ := s.lookup(name)
	return value
}

func (s *structure) set(name, value string) {
	if i := slices.IndexFunc(s.features, func(f feature) bool { return f.name == name }); i >= 0 {
		s.features[i].value = value
		return
	}
	s.features = append(slices.Clip(s.features), feature{name, value})
}

func (s *structure) unset(name string) {
	s.features = slices.DeleteFunc(s.features, func(f feature) bool { return f.name == name })
}

// cas is a parsed file. Its strings are slices of the source wherever nothing is escaped.
type cas struct {
	source     string
	root       structure
	structures []*structure
	// Annotations are kept apart from other structures, and sofas from both,
	// because some E3C files give an annotation the id of a link or a sofa.
	annotations, byID map[string]*structure
	kinds             map[string]*kind // by tag
	idName            string           // "xmi:id", under whatever prefix the file gives XMI
	// texts says where the sofaString of each sofa lies in the source.
	texts map[*structure][2]int
}

func (c *cas) errorAt(offset int, format string, args ...any) error {
	return &source.LineError{Line: 1 + strings.Count(c.source[:offset], "\n"), Err: fmt.Errorf(format, args...)}
}

const xmiNamespace = "http://www.omg.org/XMI"

// ErrNotXMI is the error for XML of another kind, such as a type system.
var ErrNotXMI = errors.New("not UIMA XMI: the root element is not xmi:XMI")

// scanner builds a cas from the lexer's tokens.
type scanner struct {
	*cas
	input      *parse.Input
	open       []string   // the tags not yet closed
	current    *structure // whose attributes come next; nil inside a child or a declaration
	last       *structure
	innerStart int
	pool       []feature // one allocation serves many structures
}

func parseCAS(source string) (*cas, error) {
	const bytesPerStructure = 80
	n := len(source) / bytesPerStructure
	s := &scanner{input: parse.NewInputString(source), cas: &cas{
		source: source, annotations: make(map[string]*structure, n), byID: map[string]*structure{}, structures: make([]*structure, 0, n),
		kinds: map[string]*kind{}, texts: map[*structure][2]int{},
	}}
	tokens := lexer.NewLexer(s.input)
	for {
		token, data := tokens.Next()
		end := s.input.Offset()
		var err error
		switch token {
		case lexer.ErrorToken:
			return s.cas, s.finish(tokens.Err())
		case lexer.StartTagToken:
			err = s.start(source[end-len(tokens.Text()):end], end)
		case lexer.AttributeToken:
			err = s.attribute(source[end-len(data):end], len(tokens.AttrVal()), end)
		case lexer.StartTagCloseToken, lexer.StartTagCloseVoidToken:
			err = s.endOfTag(token == lexer.StartTagCloseVoidToken, end)
		case lexer.EndTagToken:
			err = s.close(string(tokens.Text()), end-len(data))
		case lexer.TextToken:
			err = s.childText(source[end-len(data):end], end)
		default: // declarations and comments
		}
		if err != nil {
			return nil, err
		}
	}
}

func (s *scanner) finish(err error) error {
	switch {
	case s.root.tag == "":
		return ErrNotXMI
	case !errors.Is(err, io.EOF): // its message would quote the note
		return s.errorAt(s.input.Offset(), "a NUL character is not allowed in XML")
	case len(s.open) > 0:
		return s.errorAt(len(s.source), "the file ends inside <%s>; it was cut short", s.open[len(s.open)-1])
	}
	return nil
}

func (s *scanner) start(tag string, offset int) error {
	switch len(s.open) {
	case 0:
		if s.root.tag != "" {
			return s.errorAt(offset, "a second root element starts here; save one CAS to a file")
		}
		if tag != "XMI" && !strings.HasSuffix(tag, ":XMI") {
			return ErrNotXMI
		}
		s.root.tag, s.current = tag, &s.root
	case 1:
		const poolSize, usual = 1024, 24
		if cap(s.pool) < usual {
			s.pool = make([]feature, 0, poolSize)
		}
		s.current = &structure{tag: tag, offset: offset, features: s.pool}
		s.last = s.current
	}
	s.open = append(s.open, tag)
	return nil
}

func (s *scanner) attribute(pair string, valueLength, end int) error {
	if s.current == nil {
		return nil
	}
	quoted := pair[len(pair)-valueLength:]
	if valueLength < 2 || quoted[0] != quoted[valueLength-1] || quoted[0] != '"' && quoted[0] != '\'' {
		return s.errorAt(end-len(pair), "<%s> has an attribute without a quoted value; the file is damaged or cut short", s.current.tag)
	}
	name := strings.TrimSpace(pair[:strings.IndexByte(pair, '=')])
	value, err := unescape(quoted[1:valueLength-1], true)
	if err != nil {
		return s.errorAt(end-len(pair), "attribute %s of <%s> %w", name, s.current.tag, err)
	}
	if name == "sofaString" {
		s.texts[s.current] = [2]int{end - valueLength + 1, end - 1}
	}
	s.current.features = append(s.current.features, feature{name, value})
	return nil
}

func (s *scanner) endOfTag(void bool, end int) error {
	current := s.current
	s.current = nil
	if void && len(s.open) > 0 {
		s.open = s.open[:len(s.open)-1]
	}
	switch current {
	case nil:
		return nil
	case &s.root:
		s.idName = s.prefixOf(xmiNamespace) + ":id"
		return nil
	}
	s.pool, current.features = current.features[len(current.features):], slices.Clip(current.features)
	current.kind, current.id, s.innerStart = s.kindOf(current), current.get(s.idName), end
	s.structures = append(s.structures, current)
	if current.id == "" || current.id == "0" || current.isSofa() { // id 0 is null
		return nil
	}
	index := s.byID
	if current.get("sofa") != "" {
		index = s.annotations
	}
	if index[current.id] != nil {
		return s.errorAt(current.offset, "xmi:id %s is used twice", current.id)
	}
	index[current.id] = current
	return nil
}

func (s *scanner) close(tag string, start int) error {
	if len(s.open) == 0 || s.open[len(s.open)-1] != tag {
		return s.errorAt(start, "an end tag does not match its start tag")
	}
	if s.open = s.open[:len(s.open)-1]; len(s.open) == 1 {
		s.last.inner = s.source[s.innerStart:start]
	}
	return nil
}

func (s *scanner) childText(raw string, end int) error {
	const childDepth = 3
	if len(s.open) != childDepth {
		return nil
	}
	value, err := unescape(raw, false)
	if err != nil {
		return s.errorAt(end, "element <%s> %w", s.open[childDepth-1], err)
	}
	s.last.children = append(s.last.children, feature{s.open[childDepth-1], value})
	return nil
}

// attributeSpaces is how XML reads white space that an attribute does not escape.
var attributeSpaces = strings.NewReplacer("\r\n", " ", "\r", " ", "\n", " ", "\t", " ")

func unescape(raw string, attribute bool) (string, error) {
	plain := true
	for i := 0; i < len(raw) && plain; i++ {
		plain = raw[i] != '&' && raw[i] >= ' '
	}
	if plain {
		return raw, nil
	}
	if attribute {
		raw = attributeSpaces.Replace(raw)
	}
	var value strings.Builder
	for {
		before, rest, escaped := strings.Cut(raw, "&")
		if value.WriteString(before); !escaped {
			return value.String(), nil
		}
		name, after, closed := strings.Cut(rest, ";")
		character := characterOf(name)
		if !closed || character <= 0 || !utf8.ValidRune(character) {
			return "", errors.New("holds an entity that XML does not allow")
		}
		value.WriteRune(character)
		raw = after
	}
}

var entities = map[string]rune{"amp": '&', "lt": '<', "gt": '>', "quot": '"', "apos": '\''}

// characterOf also takes the control characters of XML 1.1, which UIMA writes and encoding/xml refuses.
func characterOf(entity string) rune {
	digits, numeric := strings.CutPrefix(entity, "#")
	if !numeric {
		return entities[entity]
	}
	base := 10
	if hex, ok := strings.CutPrefix(digits, "x"); ok {
		digits, base = hex, 16
	}
	number, _ := strconv.ParseInt(digits, base, 32)
	return rune(number)
}

// prefixOf returns the prefix that the root element gives a namespace.
func (c *cas) prefixOf(namespace string) string {
	for _, f := range c.root.features {
		if prefix, ok := strings.CutPrefix(f.name, "xmlns:"); ok && f.value == namespace {
			return prefix
		}
	}
	return ""
}

func (c *cas) kindOf(s *structure) *kind {
	declaration, name := "xmlns", s.tag
	if prefix, local, ok := strings.Cut(s.tag, ":"); ok {
		declaration, name = "xmlns:"+prefix, local
	}
	if namespace, own := s.lookup(declaration); own {
		return newKind(packageOf(namespace), name)
	}
	if c.kinds[s.tag] == nil {
		c.kinds[s.tag] = newKind(packageOf(c.root.get(declaration)), name)
	}
	return c.kinds[s.tag]
}

// resolve returns the structures other than annotations that a feature's value
// names, through any array or list. It returns nil if the value is not made of their ids.
func (c *cas) resolve(value string) []*structure {
	if value == "" || value[0] < '0' || value[0] > '9' {
		return nil
	}
	var found []*structure
	for id := range strings.FieldsSeq(value) {
		s := c.byID[id]
		switch {
		case id == "0":
		case s == nil:
			return nil
		case s.kind.is(casPackage, "FSArray"):
			for element := range strings.FieldsSeq(s.get("elements")) {
				found = appendKnown(found, c.byID[element])
			}
		case s.kind.is(casPackage, "NonEmptyFSList"):
			for steps := 0; s != nil && steps < len(c.structures); steps++ {
				found, s = appendKnown(found, c.byID[s.get("head")]), c.byID[s.get("tail")]
			}
		default:
			found = append(found, s)
		}
	}
	return found
}

func appendKnown(list []*structure, s *structure) []*structure {
	if s == nil {
		return list
	}
	return append(list, s)
}
