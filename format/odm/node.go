// Package odm reads and writes CDISC ODM 1.3: a study's metadata as a form,
// and filled forms as ClinicalData. It reads leniently and writes strictly.
package odm

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"casebook/format/source"
)

const (
	namespace = "http://www.cdisc.org/ns/odm/v1.3"
	// maxDepth and maxNodes bound the XML of a study's metadata.
	maxDepth = 100
	maxNodes = 2_000_000
	// foreign starts the name of what belongs to a vendor's namespace, unless that is REDCap.
	foreign = "vendor:"
)

// node is an element. Names outside ODM's namespace have a prefix.
type node struct {
	name     string
	attrs    []string // names and values in turn
	text     string
	children []*node
}

func element(name string, attrs ...string) *node { return &node{name: name, attrs: attrs} }

func textElement(name, text string) *node { return &node{name: name, text: text} }

func (n *node) add(children ...*node) *node {
	n.children = append(n.children, children...)
	return n
}

func (n *node) attr(name string) string {
	for i := 0; n != nil && i < len(n.attrs); i += 2 {
		if n.attrs[i] == name {
			return n.attrs[i+1]
		}
	}
	return ""
}

func (n *node) all(name string) (found []*node) {
	if n != nil {
		for _, child := range n.children {
			if strings.EqualFold(child.name, name) {
				found = append(found, child)
			}
		}
	}
	return found
}

func (n *node) first(name string) *node {
	if found := n.all(name); len(found) > 0 {
		return found[0]
	}
	return nil
}

func (n *node) content() string {
	if n == nil {
		return ""
	}
	return strings.TrimSpace(n.text)
}

func (n *node) walk(visit func(*node)) {
	visit(n)
	for _, child := range n.children {
		child.walk(visit)
	}
}

// insert adds a child after those that have its name or one of the earlier ones.
func (n *node) insert(child *node, earlier ...string) {
	at := 0
	for i, sibling := range n.children {
		if sibling.name == child.name || slices.Contains(earlier, sibling.name) {
			at = i + 1
		}
	}
	n.children = slices.Insert(n.children, at, child)
}

// dropForeign removes what ODM's schema does not have, and reports whether there was any.
func (n *node) dropForeign() (dropped bool) {
	isForeign := func(name string) bool {
		found := strings.Contains(name, ":") && name != "xml:lang"
		dropped = dropped || found
		return found
	}
	n.walk(func(n *node) {
		n.children = slices.DeleteFunc(n.children, func(child *node) bool { return isForeign(child.name) })
		for i := len(n.attrs) - 2; i >= 0; i -= 2 {
			if isForeign(n.attrs[i]) {
				n.attrs = slices.Delete(n.attrs, i, i+2)
			}
		}
	})
	return dropped
}

func nameOf(name xml.Name) string {
	switch {
	case name.Space == "" || strings.HasPrefix(name.Space, "http://www.cdisc.org/ns/odm/"):
		return name.Local
	case strings.HasSuffix(name.Space, "/XML/1998/namespace"):
		return "xml:" + name.Local
	case strings.Contains(name.Space, "redcap"):
		return "redcap:" + name.Local
	}
	return foreign + name.Local
}

// parseStudy reads a file as far as the end of its first Study, so that patients' data is never held.
func parseStudy(in io.Reader, decoded bool) (*node, error) {
	limited := &io.LimitedReader{R: in, N: source.MaxRecord}
	decoder := xml.NewDecoder(limited)
	decoder.CharsetReader = func(label string, in io.Reader) (io.Reader, error) {
		charset, err := source.Charset(label)
		if decoded || strings.HasPrefix(strings.ToLower(label), "utf-16") {
			return in, nil
		} else if err != nil {
			return nil, err
		}
		return charset.NewDecoder().Reader(in), nil
	}
	var open []*node
	for count := 0; ; {
		token, err := decoder.Token()
		switch {
		case limited.N == 0:
			return nil, source.ErrTooLarge
		case errors.Is(err, io.EOF):
			return nil, errors.New("the file has no Study, so it describes no form; use the study's ODM metadata")
		case err != nil && strings.Contains(err.Error(), "UTF-8"):
			return nil, source.ErrEncoding
		case err != nil:
			return nil, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			n := element(nameOf(token.Name))
			if count++; len(open) == maxDepth || count > maxNodes {
				return nil, fmt.Errorf("the XML is past the limit of %d levels or %d elements", maxDepth, maxNodes)
			}
			if len(open) == 0 && n.name != "ODM" && n.name != "Study" {
				return nil, fmt.Errorf("the XML starts with <%s>, and ODM with <ODM>", token.Name.Local)
			}
			for _, attr := range token.Attr {
				if attr.Name.Space != "xmlns" && attr.Name.Local != "xmlns" {
					n.attrs = append(n.attrs, nameOf(attr.Name), attr.Value)
				}
			}
			if len(open) > 0 {
				open[len(open)-1].add(n)
			}
			open = append(open, n)
		case xml.CharData:
			if len(open) > 0 && len(bytes.TrimSpace(token)) > 0 {
				open[len(open)-1].text += string(token)
			}
		case xml.EndElement:
			if n := open[len(open)-1]; n.name == "Study" {
				return n, nil
			}
			open = open[:len(open)-1]
		}
	}
}

// write replaces what XML cannot hold, such as a form feed, with U+FFFD.
func (n *node) write(out *bytes.Buffer, depth int) {
	indent := strings.Repeat(" ", depth)
	out.WriteString(indent + "<" + n.name)
	for i := 0; i < len(n.attrs); i += 2 {
		out.WriteString(" " + n.attrs[i] + `="`)
		_ = xml.EscapeText(out, []byte(n.attrs[i+1])) // a buffer does not fail
		out.WriteByte('"')
	}
	switch {
	case len(n.children) > 0:
		out.WriteString(">\n")
		for _, child := range n.children {
			child.write(out, depth+1)
		}
		out.WriteString(indent + "</" + n.name + ">\n")
	case n.text != "":
		out.WriteByte('>')
		_ = xml.EscapeText(out, []byte(n.text))
		out.WriteString("</" + n.name + ">\n")
	default:
		out.WriteString("/>\n")
	}
}

func (n *node) String() string {
	var out bytes.Buffer
	n.write(&out, 0)
	return out.String()
}
