package brat

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"casebook"
	"casebook/text"
)

// renderer writes the lines of one .ann file.
type renderer struct {
	doc     *casebook.Document
	offsets *text.Offsets
	out     strings.Builder
	// wanted are the ids that annotations came with, which new ids must avoid.
	wanted, used map[string]bool
	next         map[byte]int
	anchors      map[string]*anchor // by span id
	// spanIDs and relationIDs are parallel to the document's; empty for what has no id of its own in the file.
	spanIDs, relationIDs []string
}

// anchor holds the brat ids of a span: its T line, and its E line if it is an event.
type anchor struct{ bound, event string }

// pick returns the id by which a line names the span, keeping the source's choice.
func (a *anchor) pick(source string) string {
	if source == a.bound {
		return source
	}
	return cmp.Or(a.event, a.bound)
}

// Render returns the .ann file for a document. Rejected spans and relations are left out.
func Render(doc *casebook.Document) string { return render(doc).out.String() }

func render(doc *casebook.Document) *renderer {
	ids := len(doc.Spans) + len(doc.Relations)
	r := &renderer{
		doc: doc, offsets: text.NewOffsets(doc.Text, text.CodePoints),
		wanted: make(map[string]bool, ids), used: make(map[string]bool, ids), next: map[byte]int{}, anchors: make(map[string]*anchor, len(doc.Spans)),
		spanIDs: make([]string, len(doc.Spans)), relationIDs: make([]string, len(doc.Relations)),
	}
	r.reserve("", doc.Ext)
	for _, s := range doc.Spans {
		r.reserve(s.ID, s.Ext)
	}
	for _, rel := range doc.Relations {
		r.reserve(rel.ID, rel.Ext)
	}
	anchors := r.writeSpans()
	arguments := r.writeRelations()
	for i, a := range anchors {
		if a == nil {
			continue
		}
		s := &doc.Spans[i]
		if a.event != "" {
			fmt.Fprintf(&r.out, "%s\t%s:%s%s\n", a.event, Name(s.Label), a.bound, arguments[a.event])
		}
		r.writeConcept(s, a)
		r.writeRemarks(a, s.Attrs, s.Note, s.Ext)
	}
	r.out.WriteString(getExt(doc.Ext, extMore))
	return r
}

func (r *renderer) reserve(id string, ext casebook.Ext) {
	r.wanted[id] = true
	for key := range ext {
		if !strings.HasPrefix(key, extPrefix) || key == extName {
			continue
		}
		for kept := range strings.Lines(getExt(ext, key)) {
			if end := strings.IndexAny(kept+" ", " \t"); end > 0 {
				r.wanted[kept[:end]] = true
			}
		}
	}
}

// id returns the wanted id if it is free and starts with one of kinds, and else a new one of the first kind.
func (r *renderer) id(kinds, wanted string) string {
	numbered := len(wanted) > 1 && unicode.IsDigit(rune(wanted[1])) && wanted == Name(wanted) || strings.HasPrefix(wanted, "#")
	if !numbered || !strings.Contains(kinds, wanted[:1]) || r.used[wanted] {
		for wanted = ""; wanted == "" || r.wanted[wanted] || r.used[wanted]; {
			r.next[kinds[0]]++
			wanted = kinds[:1] + strconv.Itoa(r.next[kinds[0]])
		}
	}
	r.used[wanted] = true
	return wanted
}

// Name returns a label, attribute or value as brat allows it: without white
// space or the characters that its files use as separators.
func Name(s string) string {
	return cmp.Or(strings.Map(func(c rune) rune {
		if unicode.IsSpace(c) || strings.ContainsRune(":;,|", c) {
			return '_'
		}
		return c
	}, s), "_")
}

func (r *renderer) writeSpans() []*anchor {
	anchors := make([]*anchor, len(r.doc.Spans))
	written := make(map[string]*casebook.Span, len(r.doc.Spans))
	for i := range r.doc.Spans {
		s := &r.doc.Spans[i]
		if s.Status == casebook.Rejected {
			continue
		}
		a := &anchor{bound: getExt(s.Ext, extTrigger)}
		if event := getExt(s.Ext, extEvent); event != "" {
			a.event = r.id("E", event)
		}
		r.spanIDs[i] = a.event
		if trigger := written[a.bound]; trigger == nil || a.event == "" || !slices.Equal(pieces(trigger), pieces(s)) {
			a.bound = r.id("T", s.ID)
			written[a.bound], r.spanIDs[i] = s, a.bound
			r.writeBound(a.bound, s)
		}
		anchors[i], r.anchors[s.ID] = a, a
	}
	delete(r.anchors, "")
	return anchors
}

func (r *renderer) writeBound(id string, s *casebook.Span) {
	parts := splitAtBreaks(r.doc.Text, pieces(s))
	r.out.WriteString(id + "\t" + Name(s.Label))
	separator := " "
	for _, part := range parts {
		r.out.WriteString(separator + strconv.Itoa(r.offsets.FromBytes(part[0])) + " " + strconv.Itoa(r.offsets.FromBytes(part[1])))
		separator = ";"
	}
	r.out.WriteString("\t" + quote(r.doc.Text, parts) + "\n")
}

// writeRelations writes the R and * lines, and returns the arguments of each event.
func (r *renderer) writeRelations() map[string]string {
	arguments := map[string]string{}
	var equivalences []string
	var chain struct{ number, label, last string }
	for i, rel := range r.doc.Relations {
		from, to := r.anchors[rel.From], r.anchors[rel.To]
		if from == nil || to == nil || rel.Status == casebook.Rejected {
			continue
		}
		first, second, _ := strings.Cut(getExt(rel.Ext, extArgs), " ")
		fromRole, fromID, _ := strings.Cut(first, ":")
		toRole, toID, _ := strings.Cut(second, ":")
		label, fromID, toID := Name(rel.Label), from.pick(fromID), to.pick(toID)
		bare := len(rel.Attrs) == 0 && rel.Note == "" // only an R line has an id to hang these on
		switch number := getExt(rel.Ext, extEquiv); {
		case bare && rel.Ext[extRole] != nil && from.event != "":
			arguments[from.event] += " " + label + ":" + toID
		case bare && number != "":
			if chain.number != number || chain.label != label || chain.last != fromID {
				equivalences = append(equivalences, "*\t"+label+" "+fromID)
			}
			equivalences[len(equivalences)-1] += " " + toID
			chain.number, chain.label, chain.last = number, label, toID
		default:
			id := r.id("R", rel.ID)
			r.relationIDs[i] = id
			fmt.Fprintf(&r.out, "%s\t%s %s:%s %s:%s\n", id, label, cmp.Or(fromRole, "Arg1"), fromID, cmp.Or(toRole, "Arg2"), toID)
			r.writeRemarks(&anchor{bound: id}, rel.Attrs, rel.Note, rel.Ext)
		}
	}
	for _, equivalence := range equivalences {
		r.out.WriteString(equivalence + "\n")
	}
	return arguments
}

// keptLine returns what the source said of a remark's line: its id, its target and one more word.
func keptLine(ext casebook.Ext, key string) (id, target, more string) {
	id, rest, _ := strings.Cut(getExt(ext, key), " ")
	target, more, _ = strings.Cut(rest, " ")
	return id, target, more
}

// ownResource goes before a concept that names no resource, since brat refuses the line without one.
const ownResource = "Casebook:"

func (r *renderer) writeConcept(s *casebook.Span, a *anchor) {
	if s.Concept == "" {
		return
	}
	id, target, kind := keptLine(s.Ext, extConcept)
	name, kept := s.Ext[extName].(string)
	if !kept {
		name = quote(r.doc.Text, splitAtBreaks(r.doc.Text, pieces(s)))
	}
	concept := cmp.Or(strings.Join(strings.Fields(s.Concept), "_"), "_")
	if !strings.Contains(concept, ":") {
		concept = ownResource + concept
	}
	fmt.Fprintf(&r.out, "%s\t%s %s %s\t%s\n", r.id("N", id), cmp.Or(kind, "Reference"), a.pick(target), concept, oneLine(name))
}

func (r *renderer) writeRemarks(a *anchor, attrs casebook.Attrs, note string, ext casebook.Ext) {
	for _, name := range slices.Sorted(maps.Keys(attrs)) {
		id, target, spelled := keptLine(ext, extAttr+name)
		value := " " + Name(attrs[name])
		switch {
		case attrs[name] == "":
			continue
		case attrs[name] == flagValue && spelled == "":
			value = ""
		case id != "":
			value = " " + strings.Join(strings.Fields(attrs[name]), " ")
		}
		fmt.Fprintf(&r.out, "%s\t%s %s%s\n", r.id("AM", id), Name(name), a.pick(target), value)
	}
	if note != "" {
		id, target, _ := keptLine(ext, extNote)
		fmt.Fprintf(&r.out, "%s\t%s %s\t%s\n", r.id("#", id), noteType, a.pick(target), oneLine(note))
	}
	for kept := range strings.Lines(getExt(ext, extMore)) {
		if columns := strings.SplitN(strings.TrimSuffix(kept, "\n"), "\t", 3); len(columns) > 1 {
			if fields := strings.Fields(columns[1]); len(fields) > 1 {
				fields[1] = a.pick(fields[1])
				columns[0], columns[1] = r.id(kept[:1], columns[0]), strings.Join(fields, " ")
				r.out.WriteString(strings.Join(columns, "\t") + "\n")
			}
		}
	}
}
