package vocab

import (
	"errors"
	"slices"
	"strings"

	"casebook/format/source"
	"casebook/internal/flat"
)

var oboStart = pattern(`(?m)^(format-version:|\[Term\])`)

func isOBO(head []byte) bool { return oboStart().Match(head) }

// oboTerm is one [Term] stanza.
type oboTerm struct {
	id, name                  string
	synonyms, parents, wholes []string
	obsolete                  bool
}

// addOBO reads OBO 1.2 and 1.4: names, exact synonyms, is_a, and part_of between
// sites. A broader, narrower or related synonym means something else, so it is left out.
func (b *Builder) addOBO(file *source.File) error {
	o := ontology{builder: b, firstLink: len(b.links)}
	var term *oboTerm
	err := eachLine(file, func(line string) error {
		if line[0] == '[' {
			o.add(term)
			if term = nil; strings.HasPrefix(line, "[Term]") {
				term = &oboTerm{}
			}
			return nil
		}
		if term == nil || line[0] == '!' {
			return nil
		}
		return term.set(line)
	})
	if err != nil {
		return err
	}
	if o.add(term); o.terms == 0 {
		return errors.New("the OBO file has no [Term] that is in use")
	}
	o.leaveOut()
	b.links = append(b.links, o.partOf...)
	return nil
}

func (t *oboTerm) set(line string) error {
	tag, value, found := strings.Cut(line, ":")
	if !found {
		return errors.New(`not an OBO line; write it as "tag: value"`)
	}
	switch value = strings.TrimSpace(value); tag {
	case "id":
		t.id = oboValue(value)
	case "name":
		t.name = oboValue(value)
	case "is_a":
		t.parents = append(t.parents, oboValue(value))
	case "is_obsolete":
		t.obsolete = oboValue(value) == "true"
	case "relationship":
		// A link with gci_relation holds only in some species or at some stage.
		fields := strings.Fields(oboValue(value))
		if len(fields) == 2 && (fields[0] == "part_of" || fields[0] == "BFO:0000050") && !strings.Contains(value, "gci_relation") {
			t.wholes = append(t.wholes, fields[1])
		}
	case "synonym", "exact_synonym":
		quoted, opened := strings.CutPrefix(value, `"`)
		synonym, rest, closed := oboUntil(quoted, func(s string) bool { return s[0] == '"' })
		if !opened || !closed {
			return errors.New(`the synonym is not in quotes; write it as synonym: "text" EXACT []`)
		}
		if tag == "exact_synonym" || strings.HasPrefix(strings.TrimSpace(rest[1:]), "EXACT") {
			t.synonyms = append(t.synonyms, synonym)
		}
	}
	return nil
}

// oboValue reads an unquoted value, up to its trailing modifiers or comment.
func oboValue(s string) string {
	value, _, _ := oboUntil(s, func(rest string) bool {
		return strings.HasPrefix(rest, " !") || strings.HasPrefix(rest, " {") && strings.Contains(rest, "=")
	})
	return strings.TrimSpace(value)
}

// oboUntil undoes escapes up to the first place where ends holds.
func oboUntil(s string, ends func(rest string) bool) (value, rest string, found bool) {
	var out strings.Builder
	for i := 0; i < len(s); i++ {
		if ends(s[i:]) {
			return out.String(), s[i:], true
		}
		c := s[i]
		if c == '\\' && i+1 < len(s) {
			i++
			if c = s[i]; c == 'n' || c == 't' || c == 'W' {
				c = ' '
			}
		}
		out.WriteByte(c)
	}
	return out.String(), "", false
}

// ontology is an OBO file that is being read.
type ontology struct {
	builder   *Builder
	terms     int
	firstLink int // the builder's links from here on are the file's is_a
	partOf    []link
	// These are the terms that sources.tsv leaves out. The root of an ontology
	// is left out alone; any other term takes its branch with it.
	roots, branches []int32
}

func (o *ontology) add(term *oboTerm) {
	if term == nil || term.obsolete || term.id == "" {
		return
	}
	b := o.builder
	entry := b.ontologyEntry(term.id)
	o.terms++
	b.addLabel(entry, term.name)
	for _, synonym := range term.synonyms {
		if synonym != term.name {
			b.addImported(entry, "en", synonym)
		}
	}
	for _, parent := range term.parents {
		b.addParent(entry, parent)
	}
	switch leftOut := sourceClasses()[term.id].leftOut; {
	case leftOut && len(term.parents) == 0:
		o.roots = append(o.roots, entry.id)
	case leftOut:
		o.branches = append(o.branches, entry.id)
	case entry.kind == Site:
		for _, whole := range term.wholes {
			o.partOf = append(o.partOf, link{entry.id, b.number(whole)})
		}
	}
}

// leaveOut takes their links and terms from the concepts that are left out, with any translations that were loaded first.
func (o *ontology) leaveOut() {
	if len(o.roots)+len(o.branches) == 0 {
		return
	}
	b := o.builder
	isA, leftOut := b.links[o.firstLink:], make([]bool, len(b.byID))
	children := flat.Group(b.ids.Len(), func(yield func(int32, int32) bool) {
		for i := 0; i < len(isA) && yield(isA[i].parent, isA[i].child); i++ {
		}
	})
	for queue := o.branches; len(queue) > 0; queue = queue[1:] {
		if id := queue[0]; !leftOut[id] {
			leftOut[id], b.byID[id].kind, queue = true, Modifier, append(queue, children.At(id)...)
		}
	}
	for _, id := range o.roots {
		leftOut[id] = true
	}
	isA = slices.DeleteFunc(isA, func(l link) bool { return leftOut[l.child] || leftOut[l.parent] })
	b.links = b.links[:o.firstLink+len(isA)]
	o.partOf = slices.DeleteFunc(o.partOf, func(l link) bool { return leftOut[l.child] })
	for language, lists := range b.terms {
		b.terms[language] = slices.DeleteFunc(lists, func(list cell) bool { return leftOut[list.owner] })
	}
}
