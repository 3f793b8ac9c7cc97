package xmi

import (
	"encoding/xml"
	"maps"
	"slices"
	"strings"
)

// TypeSystem gathers the types of written files, because UIMA tools cannot
// open XMI without them. The zero value is empty and ready to use.
//
// XMI does not say what type a feature has, so all but references are declared as strings.
type TypeSystem struct {
	types map[string]*typeDescription
}

type typeDescription struct {
	Name      string               `xml:"name"`
	About     string               `xml:"description"`
	Supertype string               `xml:"supertypeName"`
	Features  []featureDescription `xml:"features>featureDescription"`
}

type featureDescription struct {
	Name    string `xml:"name"`
	About   string `xml:"description"`
	Range   string `xml:"rangeTypeName"`
	Element string `xml:"elementType,omitempty"`
}

const (
	topType    = "uima.cas.TOP"
	stringType = "uima.cas.String"
)

func (t *TypeSystem) add(c *cas) {
	if t.types == nil {
		t.types = map[string]*typeDescription{}
	}
	for _, s := range c.structures {
		if s.kind.pkg == casPackage || s.kind.pkg == "uima.tcas" {
			continue
		}
		name := s.kind.fullName()
		if t.types[name] == nil {
			t.types[name] = &typeDescription{Name: name, Supertype: topType}
		}
		t.types[name].add(c, s)
	}
}

func (d *typeDescription) add(c *cas, s *structure) {
	inherited := []string{"sofa", "begin", "end", "xmlns"}
	switch _, ends := s.lookup("end"); {
	case s.get("sofa") == "":
		inherited = nil
	case s.kind.name == "DocumentMetaData":
		d.Supertype, inherited = "uima.tcas.DocumentAnnotation", append(inherited, "language")
	case ends:
		d.Supertype = "uima.tcas.Annotation"
	case d.Supertype == topType:
		d.Supertype = "uima.cas.AnnotationBase"
	}
	for _, f := range s.children {
		d.declare(featureDescription{Name: f.name, Range: "uima.cas.StringArray"})
	}
	for _, f := range s.features {
		if !strings.Contains(f.name, ":") && !slices.Contains(inherited, f.name) {
			d.declare(describe(c, s, f))
		}
	}
}

func describe(c *cas, s *structure, f feature) featureDescription {
	described := featureDescription{Name: f.name, Range: stringType}
	switch f.name {
	case "Governor", "Dependent":
		described.Range = "uima.tcas.Annotation"
	case "target":
		if s.get("sofa") == "" {
			described.Range = "uima.tcas.Annotation"
		}
	case "ontologyConceptArr":
		described.Range, described.Element = "uima.cas.FSArray", topType
	default:
		if links := c.resolve(f.value); len(links) > 0 && strings.EqualFold(links[0].kind.name, s.kind.name+f.name+"Link") {
			described.Range, described.Element = "uima.cas.FSArray", links[0].kind.fullName()
		}
	}
	return described
}

// declare adds a feature. An empty value looks like a string, so any other range wins.
func (d *typeDescription) declare(f featureDescription) {
	i := slices.IndexFunc(d.Features, func(known featureDescription) bool { return known.Name == f.Name })
	switch {
	case i < 0:
		d.Features = append(d.Features, f)
	case d.Features[i].Range == stringType:
		d.Features[i] = f
	}
}

// XML returns the type system as a TypeSystem.xml.
func (t *TypeSystem) XML() ([]byte, error) {
	file := struct {
		XMLName xml.Name           `xml:"http://uima.apache.org/resourceSpecifier typeSystemDescription"`
		Types   []*typeDescription `xml:"types>typeDescription"`
	}{}
	for _, name := range slices.Sorted(maps.Keys(t.types)) {
		file.Types = append(file.Types, t.types[name])
	}
	data, err := xml.MarshalIndent(file, "", "  ")
	return slices.Concat([]byte(xml.Header), data, []byte("\n")), err
}
