package xmi

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"casebook"
	"casebook/text"
)

// extSource is the key of Ext under which a document keeps its file.
const extSource = "xmi.source"

// extDigest is the key for the digest of the text that the file belongs to.
const extDigest = "xmi.text"

// conceptFeatures hold a concept's id in E3C and in INCEpTION.
var conceptFeatures = []string{"entityID", "identifier"}

// reading is a cas seen as a document, with the structure behind each annotation.
type reading struct {
	*cas
	doc     casebook.Document
	sofa    *structure
	spans   []*structure // parallel to doc.Spans
	spanOf  map[*structure]int
	sources []relationSource // parallel to doc.Relations
	// linkFeatures are the features of spans that were read as relations.
	linkFeatures map[hostFeature]bool
	unread       int // spans in other views
}

type hostFeature struct {
	host *structure
	name string
}

// relationSource is a relation's structure and, if that is a link, where it hangs.
type relationSource struct {
	*structure
	hostFeature
}

// Parse reads one XMI file into a document with the given id. The remark is
// not empty if the file has annotations in a view other than the one read.
func Parse(id, source string) (doc *casebook.Document, remark string, err error) {
	source = strings.TrimPrefix(source, "\uFEFF")
	c, err := parseCAS(source)
	if err != nil {
		return nil, "", err
	}
	r, err := c.read(nil)
	if err != nil {
		return nil, "", err
	}
	doc = &r.doc
	doc.ID = cmp.Or(doc.ID, id)
	if !r.isOwn() {
		if doc.Ext == nil {
			doc.Ext = casebook.Ext{}
		}
		cut := c.texts[r.sofa]
		doc.Ext[extSource], doc.Ext[extDigest] = source[:cut[0]]+source[cut[1]:], r.sofa.id+" "+digest(doc.Text)
	}
	if r.unread > 0 {
		remark = fmt.Sprintf("view %s was read; %d annotations of other views are kept only for writing XMI", r.sofa.get("sofaID"), r.unread)
	}
	result := *doc // so that the parsed file can be freed
	return &result, remark, nil
}

// read interprets the view of the given sofa, or else the view with most spans.
func (c *cas) read(sofa *structure) (*reading, error) {
	r := &reading{cas: c, sofa: sofa, spanOf: map[*structure]int{}, linkFeatures: map[hostFeature]bool{}}
	counts := map[string]int{}
	var candidates []*structure
	for _, s := range c.structures {
		if isSpan(s) {
			counts[s.get("sofa")]++
			candidates = append(candidates, s)
		}
	}
	if sofa == nil {
		r.sofa = c.fullestSofa(counts)
	}
	if r.sofa == nil {
		return nil, errors.New("the CAS holds no text: no view has a sofaString")
	}
	r.doc.Text = r.sofa.get("sofaString")
	offsets := text.NewOffsets(r.doc.Text, text.UTF16)
	r.doc.Spans = slices.Grow(r.doc.Spans, counts[r.sofa.id])
	var faults []error
	for _, s := range candidates {
		if s.get("sofa") != r.sofa.id {
			r.unread++
		} else if err := r.readSpan(s, offsets); err != nil {
			faults = append(faults, err)
		}
	}
	if len(faults) > 0 {
		return nil, errors.Join(faults...)
	}
	r.readRelations()
	for i, s := range r.spans {
		r.readFeatures(&r.doc.Spans[i], s)
	}
	r.readMeta()
	return r, r.readExtras(offsets)
}

func (c *cas) fullestSofa(counts map[string]int) (best *structure) {
	for _, s := range c.structures {
		if _, hasText := c.texts[s]; !hasText {
			continue
		}
		if best == nil || counts[s.id] > counts[best.id] || counts[s.id] == counts[best.id] && s.get("sofaID") == initialView {
			best = s
		}
	}
	return best
}

const initialView = "_InitialView"

func isSpan(s *structure) bool {
	if s.kind.treatment == skipped || s.kind.treatment == meta || s.get("sofa") == "" {
		return false
	}
	_, begins := s.lookup("begin")
	_, ends := s.lookup("end")
	_, governed := s.lookup("Governor")
	return (begins || ends) && !governed
}

// labelOf returns a span's label, and the feature that holds it if it is not the type's name.
func labelOf(s *structure) (label, holder string) {
	for _, name := range s.kind.tags {
		if value := s.get(name); value != "" {
			return value, name
		}
	}
	return s.kind.name, ""
}

func (r *reading) readSpan(s *structure, offsets *text.Offsets) error {
	begin, errBegin := strconv.Atoi(cmp.Or(s.get("begin"), "0"))
	end, errEnd := strconv.Atoi(cmp.Or(s.get("end"), "0"))
	startByte, okStart := offsets.ToBytes(begin)
	endByte, okEnd := offsets.ToBytes(end)
	if errBegin != nil || errEnd != nil || !okStart || !okEnd || begin > end {
		return r.errorAt(s.offset, "%s %s has begin %q and end %q, which are not a range of the text's %d UTF-16 units",
			s.kind.name, s.id, s.get("begin"), s.get("end"), offsets.Len())
	}
	label, _ := labelOf(s)
	r.spanOf[s] = len(r.spans)
	r.spans = append(r.spans, s)
	r.doc.Spans = append(r.doc.Spans, casebook.Span{ID: s.id, Label: label, Start: startByte, End: endByte})
	return nil
}

// isReserved reports whether a feature places a structure rather than describing it.
func isReserved(name string) bool {
	switch name {
	case "sofa", "begin", "end", "Governor", "Dependent", extrasFeature:
		return true
	}
	return strings.Contains(name, ":") || name == "xmlns"
}

// attrsOf returns the features that have a value, but for those that were read as something else.
func (r *reading) attrsOf(s *structure, except ...string) casebook.Attrs {
	var attrs casebook.Attrs
	for _, features := range [][]feature{s.features, s.children} {
		for _, f := range features {
			if f.value == "" || isReserved(f.name) || slices.Contains(except, f.name) || r.linkFeatures[hostFeature{s, f.name}] {
				continue
			}
			if attrs == nil {
				attrs = casebook.Attrs{}
			}
			if earlier, isArray := attrs[f.name]; isArray {
				f.value = earlier + "|" + f.value
			}
			attrs[f.name] = f.value
		}
	}
	return attrs
}

func (r *reading) readFeatures(span *casebook.Span, s *structure) {
	const ctakesConcepts = "ontologyConceptArr"
	_, holder := labelOf(s)
	span.Attrs = r.attrsOf(s, holder, ctakesConcepts)
	for _, name := range conceptFeatures {
		span.Concept = cmp.Or(span.Concept, strings.TrimSpace(span.Attrs[name]))
	}
	for _, concept := range r.resolve(s.get(ctakesConcepts)) {
		span.Concept = cmp.Or(span.Concept, concept.get("cui"), concept.get("code"))
	}
	// cTAKES writes 0.0 where it has no score, which is also how a span says so.
	if confidence, ok := span.Attrs["confidence"]; ok {
		if score, err := strconv.ParseFloat(confidence, 64); err == nil && score > 0 && score <= 1 {
			span.Confidence = score
		}
	}
}

// readMeta reads the language, and E3C's description of the note's source.
func (r *reading) readMeta() {
	for _, s := range r.structures {
		if s.kind.treatment == "" || s.get("sofa") != r.sofa.id {
			continue
		}
		if lang := cmp.Or(s.get("language"), s.get("docLanguage")); lang != "" && lang != unspecified {
			r.doc.Lang = lang
		}
		if s.kind.treatment != meta {
			continue
		}
		for name, value := range r.attrsOf(s, "docLanguage") {
			if r.doc.Meta == nil {
				r.doc.Meta = casebook.Meta{}
			}
			r.doc.Meta[name] = value
		}
	}
}

const unspecified = "x-unspecified"
