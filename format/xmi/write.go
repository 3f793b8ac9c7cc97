package xmi

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"casebook"
	"casebook/text"
)

// blankSource is the file from which a document starts if it was not read from XMI.
const blankSource = `<xmi:XMI xmlns:xmi="` + xmiNamespace + `" xmlns:cas="http:///uima/cas.ecore" ` +
	`xmlns:tcas="http:///uima/tcas.ecore" xmi:version="2.0"><cas:NULL xmi:id="0"/>` +
	`<tcas:DocumentAnnotation xmi:id="2" sofa="1" begin="0" end="0"/>` +
	`<cas:Sofa xmi:id="1" sofaNum="1" sofaID="_InitialView" mimeType="text" sofaString=""/>` +
	`<cas:View sofa="1" members="2"/></xmi:XMI>`

// editor changes a document's source file until it says what the document says.
type editor struct {
	*reading // of the source
	now      *casebook.Document
	offsets  *text.Offsets
	lastID   int
	added    []*structure
	removed  map[*structure]bool
	ends     map[string]*structure // by span id
	treated  map[[2]string]string  // by package and name
	err      error
}

// Render returns a document as XMI, and adds the types that it uses to types,
// which may be nil. The stem is the name under which the file will be saved.
func Render(doc *casebook.Document, stem string, types *TypeSystem) (string, error) {
	e := &editor{now: doc, offsets: text.NewOffsets(doc.Text, text.UTF16), removed: map[*structure]bool{}, ends: map[string]*structure{},
		treated: map[[2]string]string{}}
	note, err := e.open()
	if err != nil {
		return "", fmt.Errorf("the XMI that it keeps in ext is damaged: %w", err)
	}
	e.editSpans()
	e.editRelations()
	e.editNote(note, stem)
	e.structures = slices.DeleteFunc(e.structures, func(s *structure) bool { return e.removed[s] })
	e.index()
	if types != nil {
		types.add(e.cas)
	}
	return e.String(), e.err
}

// open reads the source with the document's text in it. A source that was made
// for another text is not used: its offsets would be wrong, and it might hold
// what de-identification has removed.
func (e *editor) open() (note extras, err error) {
	source, _ := e.now.Ext[extSource].(string)
	made, _ := e.now.Ext[extDigest].(string)
	sofaID, textDigest, _ := strings.Cut(made, " ")
	if note.Whole = source == "" || textDigest != digest(e.now.Text); note.Whole {
		source, sofaID = blankSource, "1"
	}
	c, err := parseCAS(source)
	if err != nil {
		return note, err
	}
	at := slices.IndexFunc(c.structures, func(s *structure) bool { return s.isSofa() && s.id == sofaID })
	if at < 0 {
		return note, fmt.Errorf("it has no sofa %q", sofaID)
	}
	sofa := c.structures[at]
	allowed := []byte(e.now.Text)
	note.Forbidden = map[int]string{}
	for at, character := range e.now.Text {
		if isForbidden(character) {
			note.Forbidden[e.offsets.FromBytes(at)] = string(character)
			copy(allowed[at:], standIn(string(character)))
		}
	}
	sofa.set("sofaString", string(allowed))
	if note.Whole {
		c.annotations["2"].set("end", strconv.Itoa(e.offsets.Len()))
		c.annotations["2"].set("language", cmp.Or(e.now.Lang, unspecified))
	}
	for _, s := range c.structures {
		number, _ := strconv.Atoi(s.id)
		e.lastID = max(e.lastID, number)
	}
	e.reading, err = c.read(sofa)
	return note, err
}

// create adds a structure, and declares its namespace if the file lacks it.
func (e *editor) create(pkg, name string) *structure {
	prefix := e.prefixOf(namespaceOf(pkg))
	if prefix == "" {
		for prefix = pkg[strings.LastIndexByte(pkg, '.')+1:]; e.root.get("xmlns:"+prefix) != ""; {
			prefix += "0"
		}
		e.root.set("xmlns:"+prefix, namespaceOf(pkg))
	}
	e.lastID++
	s := &structure{tag: prefix + ":" + name, id: strconv.Itoa(e.lastID)}
	s.kind = e.kindOf(s)
	s.set(e.idName, s.id)
	e.added = append(e.added, s)
	return s
}

var identifier = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`)

func (e *editor) createSpan(span *casebook.Span, packages map[string]string) *structure {
	pkg, name := cmp.Or(packages[span.Label], customPackage), span.Label
	switch {
	case span.Status == casebook.Rejected: // other tools must not take it for an entity
		pkg, name = ownPackage, "RejectedSpan"
	case !identifier.MatchString(name) || name == relationType || e.treatment(pkg, name) != "":
		pkg, name = customPackage, "Entity"
	}
	s := e.create(pkg, name)
	s.set("sofa", e.sofa.id)
	if s.kind.treatment == tagged {
		s.set("value", span.Label)
	}
	return s
}

// treatment matches the rules once for each type, and not for each span.
func (e *editor) treatment(pkg, name string) string {
	treatment, known := e.treated[[2]string{pkg, name}]
	if !known {
		treatment = newKind(pkg, name).treatment
		e.treated[[2]string{pkg, name}] = treatment
	}
	return treatment
}

func (e *editor) editSpans() {
	before, packages := map[string]int{}, map[string]string{}
	for i, span := range e.doc.Spans {
		before[span.ID], packages[e.spans[i].kind.name], e.removed[e.spans[i]] = i, e.spans[i].kind.pkg, true
	}
	for i := range e.now.Spans {
		span := &e.now.Spans[i]
		var s *structure
		if j, ok := before[span.ID]; ok && e.removed[e.spans[j]] && e.doc.Spans[j].Label == span.Label &&
			(e.doc.Spans[j].Status == casebook.Rejected) == (span.Status == casebook.Rejected) {
			s = e.spans[j]
			delete(e.removed, s)
		} else {
			s = e.createSpan(span, packages)
		}
		s.set("begin", strconv.Itoa(e.offsets.FromBytes(span.Start)))
		s.set("end", strconv.Itoa(e.offsets.FromBytes(span.End)))
		_, holder := labelOf(s)
		x := extras{Note: span.Note, Provenance: span.Provenance, Ext: span.Ext}
		var read casebook.Span
		e.readFeatures(&read, s)
		x.Attrs = setAttrs(s, read.Attrs, span.Attrs, slices.Concat(s.kind.tags, []string{holder, "ontologyConceptArr", "arg1"}))
		read = casebook.Span{}
		e.readFeatures(&read, s)
		x.ID, x.Concept, x.Confidence = differing(span.ID, s.id), differing(span.Concept, read.Concept), differing(span.Confidence, read.Confidence)
		for _, part := range span.Fragments {
			x.Fragments = append(x.Fragments, [2]int{e.offsets.FromBytes(part[0]), e.offsets.FromBytes(part[1])})
		}
		e.setExtras(s, x)
		e.ends[span.ID] = s
	}
	delete(e.ends, "")
}

func differing[T comparable](value, read T) *T {
	if value == read {
		return nil
	}
	return &value
}

// setAttrs changes features from what they said to attrs, and returns those that cannot be features.
func setAttrs(s *structure, said, attrs casebook.Attrs, taken []string) casebook.Attrs {
	for name := range said {
		if attrs[name] == "" {
			s.unset(name)
		}
	}
	left := casebook.Attrs{}
	for _, name := range slices.Sorted(maps.Keys(attrs)) {
		value := attrs[name]
		isChild := slices.ContainsFunc(s.children, func(f feature) bool { return f.name == name })
		switch {
		case value != "" && value == said[name]:
		case value == "" || isChild || !identifier.MatchString(name) || isReserved(name) || slices.Contains(taken, name) || strings.ContainsFunc(value, isForbidden):
			left[name] = value
		default:
			s.set(name, value)
		}
	}
	return left
}

var forbiddenInJSON = strings.NewReplacer("\uFFFE", `\ufffe`, "\uFFFF", `\uffff`)

func (e *editor) setExtras(s *structure, x extras) (needed bool) {
	data, err := json.Marshal(x)
	e.err = cmp.Or(e.err, err)
	if s.unset(extrasFeature); string(data) == "{}" {
		return false
	}
	s.set(extrasFeature, forbiddenInJSON.Replace(string(data)))
	return true
}

const relationType = "Relation"

func (e *editor) editRelations() {
	type key struct{ id, label, from, to string }
	before := map[key]int{}
	endsBefore := map[string]string{}
	for i, span := range e.doc.Spans {
		endsBefore[span.ID] = e.spans[i].id
	}
	for i, rel := range e.doc.Relations {
		before[key{rel.ID, rel.Label, endsBefore[rel.From], endsBefore[rel.To]}], e.removed[e.sources[i].structure] = i, true
	}
	for _, rel := range e.now.Relations {
		from, to := e.ends[rel.From], e.ends[rel.To]
		if from == nil || to == nil {
			e.err = cmp.Or(e.err, fmt.Errorf("relation %s joins a span that the note does not have", cmp.Or(rel.ID, rel.Label)))
			continue
		}
		var s *structure
		var said casebook.Attrs
		if i, ok := before[key{rel.ID, rel.Label, from.id, to.id}]; ok && e.removed[e.sources[i].structure] {
			s, said = e.sources[i].structure, e.doc.Relations[i].Attrs
			delete(e.removed, s)
			maps.DeleteFunc(said, func(name, _ string) bool { return s.get(name) == "" })
		} else {
			s = e.create(customPackage, relationType)
			s.features = append(s.features, feature{"sofa", e.sofa.id}, feature{"begin", to.get("begin")}, feature{"end", to.get("end")},
				feature{"Governor", from.id}, feature{"Dependent", to.id}, feature{"value", rel.Label})
		}
		e.setExtras(s, extras{
			ID: differing(rel.ID, s.id), Confidence: differing(rel.Confidence, 0), Note: rel.Note, Provenance: rel.Provenance, Ext: rel.Ext,
			Attrs: setAttrs(s, said, rel.Attrs, []string{"value", "label", "role", "category", "target", "arg1", "arg2"}),
		})
	}
	for _, source := range e.sources {
		if source.host != nil && e.removed[source.structure] {
			source.host.set(source.name, e.without(source.host.get(source.name), nil))
		}
	}
}

// without returns a list of ids without the removed ones. An id is that of one of the annotations, if it can be.
func (e *editor) without(ids string, annotations map[string]*structure) string {
	return strings.Join(slices.DeleteFunc(strings.Fields(ids), func(id string) bool { return e.removed[cmp.Or(annotations[id], e.byID[id])] }), " ")
}

func (e *editor) editNote(x extras, stem string) {
	if old := e.noteStructure(); old != nil {
		e.removed[old] = true
	}
	e.doc.Lang, e.doc.Meta = "", nil
	e.readMeta()
	x.ID, x.Lang, x.Annotators = differing(e.now.ID, stem), differing(e.now.Lang, e.doc.Lang), e.now.Annotators
	if !maps.Equal(e.now.Meta, e.doc.Meta) {
		x.Meta = &casebook.Meta{}
		maps.Copy(*x.Meta, e.now.Meta)
	}
	x.Ext = maps.Clone(e.now.Ext)
	delete(x.Ext, extSource)
	delete(x.Ext, extDigest)
	if e.setExtras(&structure{}, x) {
		e.setExtras(e.create(ownPackage, noteType), x)
	}
}

// index brings the views up to date, and puts the new structures before them.
func (e *editor) index() {
	at := len(e.structures)
	for i, s := range e.structures {
		if !s.kind.is(casPackage, "View") {
			continue
		}
		at = min(at, i)
		members := []string{e.without(s.get("members"), e.annotations)}
		for _, added := range e.added {
			if s.get("sofa") == e.sofa.id {
				members = append(members, added.id)
			}
		}
		s.set("members", strings.TrimSpace(strings.Join(members, " ")))
	}
	e.structures = slices.Insert(e.structures, at, e.added...)
}

// String returns the cas as XML, one structure to a line.
func (c *cas) String() string {
	var out strings.Builder
	writeTag := func(s *structure) {
		out.WriteString("<" + s.tag)
		for _, f := range s.features {
			out.WriteString(" " + f.name + `="`)
			_ = xml.EscapeText(&out, []byte(f.value)) // a Builder never fails
			out.WriteByte('"')
		}
	}
	out.WriteString(xml.Header)
	writeTag(&c.root)
	out.WriteString(">\n")
	for _, s := range c.structures {
		out.WriteString("    ")
		writeTag(s)
		if s.inner == "" {
			out.WriteString("/>\n")
		} else {
			out.WriteString(">" + s.inner + "</" + s.tag + ">\n")
		}
	}
	out.WriteString("</" + c.root.tag + ">\n")
	return out.String()
}
