// Package brat reads and writes brat standoff: a .txt file with the note and a
// .ann file with its annotations.
//
// An event is folded into the span of its trigger, which takes its attributes
// and notes, and its arguments become relations. An equivalence becomes a chain
// of relations. What is needed to write the same lines again is kept in Ext,
// under keys that start with "brat.".
package brat

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"casebook"
	"casebook/format/source"
)

// Keys of Ext.
const (
	extPrefix  = "brat."
	extEvent   = "brat.event"   // span: the id of its event
	extTrigger = "brat.trigger" // span: the T line that a further event on one trigger shares
	extAttr    = "brat.attr."   // plus the attribute's name: "A1 E1", and the value if it is the word "true"
	extNote    = "brat.note"    // "#1 E1"
	extConcept = "brat.concept" // "N1 T1 Reference"
	extName    = "brat.name"    // the text of the normalisation, unless it is the span's own
	extMore    = "brat.more"    // further notes, normalisations and repeated attributes, as lines
	extArgs    = "brat.args"    // relation: its arguments as written, where they are unusual
	extRole    = "brat.role"    // relation: the event of which it is an argument
	extEquiv   = "brat.equiv"   // relation: the number of its equivalence
	extConfig  = "brat.config." // document: plus the name of a configuration file
)

// flagValue is the value of an attribute that is either present or absent.
const flagValue = "true"

const noteType = "AnnotatorNotes"

// line is one line of a .ann file, split on tabs first and then on spaces.
type line struct {
	number int
	raw    string
	id     string
	fields []string
	text   string
}

// parser turns the lines of one .ann file into a document's spans and relations.
type parser struct {
	doc       *casebook.Document
	spans     map[string]int // by the id of a T or E line
	relations map[string]int
	equivs    int
	faults    []error
}

// Parse adds the annotations of a .ann file to doc, which holds the text. The
// remark is not empty if the quoted texts showed that the file counts offsets
// in an unusual way. The error joins one [source.LineError] for each faulty line.
func Parse(doc *casebook.Document, ann string) (remark string, err error) {
	p := &parser{doc: doc, spans: map[string]int{}, relations: map[string]int{}}
	lines := p.split(ann)
	remark = p.readSpans(lines)
	// References may point forward, so each kind waits for those that it can name.
	for _, kinds := range []string{"E", "ER*", "AMN#"} {
		if len(p.faults) > 0 {
			break
		}
		for _, l := range lines {
			p.read(l, kinds)
		}
	}
	return remark, errors.Join(p.faults...)
}

func (p *parser) read(l *line, kinds string) {
	switch kind := l.id[0]; {
	case strings.IndexByte(kinds, kind) < 0:
	case kinds == "E":
		p.readEvent(l)
	case kind == 'E':
		p.readArguments(l)
	case kind == 'R':
		p.readRelation(l)
	case kind == '*':
		p.readEquivalence(l)
	default:
		p.readRemark(l)
	}
}

func (p *parser) fail(l *line, format string, args ...any) {
	p.faults = append(p.faults, &source.LineError{Line: l.number, Err: fmt.Errorf(format, args...)})
}

// leastFields is the number of space-separated fields that each kind of line needs.
var leastFields = map[byte]int{'T': 3, 'E': 1, 'R': 3, '*': 3, 'A': 2, 'M': 2, 'N': 3, '#': 2}

func (p *parser) split(ann string) []*line {
	var lines []*line
	seen := map[string]bool{}
	number := 0
	for raw := range strings.Lines(strings.TrimPrefix(ann, "\uFEFF")) {
		number++
		if strings.TrimSpace(raw) == "" {
			continue
		}
		l := &line{number: number, raw: strings.TrimRight(raw, "\r\n")}
		id, rest, _ := strings.Cut(l.raw, "\t")
		middle, text, _ := strings.Cut(rest, "\t")
		l.id, l.fields, l.text = strings.TrimSpace(id), strings.Fields(middle), text
		switch {
		case l.id == "" || leastFields[l.id[0]] == 0 || len(l.fields) < leastFields[l.id[0]]:
			p.fail(l, "not a brat annotation: expected an id (T, E, R, A, M, N, # or *), a tab, then a type and its arguments")
		case seen[l.id] && l.id != "*" && l.id[0] != '#':
			p.fail(l, "id %s is used twice", l.id)
		default:
			seen[l.id] = true
			lines = append(lines, l)
		}
	}
	return lines
}

func (p *parser) readEvent(l *line) {
	label, trigger, _ := strings.Cut(l.fields[0], ":")
	i, ok := p.span(l, trigger)
	if !ok {
		return
	}
	if s := p.doc.Spans[i]; s.Ext[extEvent] != nil || s.Label != label {
		i = len(p.doc.Spans)
		p.doc.Spans = append(p.doc.Spans, casebook.Span{
			ID: l.id, Label: label, Start: s.Start, End: s.End, Fragments: s.Fragments,
			Ext: casebook.Ext{extTrigger: trigger},
		})
	}
	setExt(&p.doc.Spans[i].Ext, extEvent, l.id)
	p.spans[l.id] = i
}

func (p *parser) span(l *line, id string) (int, bool) {
	i, ok := p.spans[id]
	if !ok {
		p.fail(l, "%s refers to a span or event that the file does not have", l.id)
	}
	return i, ok
}

// link adds a relation between two brat ids. It reports whether they are the
// ids that a writer would choose by itself.
func (p *parser) link(l *line, label, from, to string) (r *casebook.Relation, usual bool) {
	i, okFrom := p.span(l, from)
	j, okTo := p.span(l, to)
	if !okFrom || !okTo {
		return &casebook.Relation{}, true
	}
	a, b := &p.doc.Spans[i], &p.doc.Spans[j]
	p.doc.Relations = append(p.doc.Relations, casebook.Relation{Label: label, From: a.ID, To: b.ID})
	usual = from == cmp.Or(getExt(a.Ext, extEvent), a.ID) && to == cmp.Or(getExt(b.Ext, extEvent), b.ID)
	return &p.doc.Relations[len(p.doc.Relations)-1], usual
}

func (p *parser) readArguments(l *line) {
	for _, argument := range l.fields[1:] {
		role, target, _ := strings.Cut(argument, ":")
		r, usual := p.link(l, role, l.id, target)
		setExt(&r.Ext, extRole, l.id)
		if !usual {
			setExt(&r.Ext, extArgs, ":"+l.id+" :"+target)
		}
	}
}

func (p *parser) readRelation(l *line) {
	if len(l.fields) > 3 {
		p.fail(l, "relation %s has more than two arguments", l.id)
		return
	}
	first, second := l.fields[1], l.fields[2]
	if strings.HasPrefix(first, "Arg2:") {
		first, second = second, first
	}
	fromRole, from, _ := strings.Cut(first, ":")
	toRole, to, _ := strings.Cut(second, ":")
	r, usual := p.link(l, l.fields[0], from, to)
	r.ID = l.id
	if !usual || fromRole != "Arg1" || toRole != "Arg2" {
		setExt(&r.Ext, extArgs, first+" "+second)
	}
	p.relations[l.id] = len(p.doc.Relations) - 1
}

func (p *parser) readEquivalence(l *line) {
	p.equivs++
	members := l.fields[1:]
	for i, to := range members[1:] {
		r, usual := p.link(l, l.fields[0], members[i], to)
		setExt(&r.Ext, extEquiv, strconv.Itoa(p.equivs))
		if !usual {
			setExt(&r.Ext, extArgs, ":"+members[i]+" :"+to)
		}
	}
}

// readRemark reads an attribute, a normalisation or a note.
func (p *parser) readRemark(l *line) {
	name, target := l.fields[0], l.fields[1]
	var (
		attrs *casebook.Attrs
		note  *string
		ext   *casebook.Ext
		span  *casebook.Span
	)
	if i, ok := p.spans[target]; ok {
		span = &p.doc.Spans[i]
		attrs, note, ext = &span.Attrs, &span.Note, &span.Ext
	} else if i, ok := p.relations[target]; ok {
		r := &p.doc.Relations[i]
		attrs, note, ext = &r.Attrs, &r.Note, &r.Ext
	} else if l.id[0] == '#' {
		ext = &p.doc.Ext // brat also keeps notes on sentences and on the whole document
	} else {
		p.fail(l, "%s refers to an annotation that the file does not have", l.id)
		return
	}
	switch kind := l.id[0]; {
	case (kind == 'A' || kind == 'M') && (*attrs)[name] == "":
		value, kept := strings.Join(l.fields[2:], " "), l.id+" "+target
		if value == flagValue {
			kept += " " + value
		}
		if *attrs == nil {
			*attrs = casebook.Attrs{}
		}
		(*attrs)[name] = cmp.Or(value, flagValue)
		setExt(ext, extAttr+name, kept)
	case kind == '#' && name == noteType && note != nil && *note == "" && l.text != "":
		*note = l.text
		setExt(ext, extNote, l.id+" "+target)
	case kind == 'N' && span != nil && span.Concept == "":
		span.Concept = strings.TrimPrefix(l.fields[2], ownResource)
		setExt(ext, extConcept, l.id+" "+target+" "+name)
		if l.text != quote(p.doc.Text, pieces(span)) {
			setExt(ext, extName, l.text)
		}
	default:
		setExt(ext, extMore, getExt(*ext, extMore)+l.raw+"\n")
	}
}

func setExt(ext *casebook.Ext, key string, value any) {
	if *ext == nil {
		*ext = casebook.Ext{}
	}
	(*ext)[key] = value
}

func getExt(ext casebook.Ext, key string) string {
	value, _ := ext[key].(string)
	return value
}
