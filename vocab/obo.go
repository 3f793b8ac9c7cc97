package vocab

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"casebook/format/source"
)

var oboStart = regexp.MustCompile(`(?m)^(format-version:|\[Term\])`)

func isOBO(head []byte) bool { return oboStart.Match(head) }

// oboTerm is one [Term] stanza.
type oboTerm struct {
	id, name                  string
	synonyms, parents, wholes []string
	obsolete                  bool
}

// addOBO reads OBO 1.2 and 1.4: names, exact synonyms, is_a, and part_of between
// sites. A broader, narrower or related synonym means something else, so it is left out.
func (b *Builder) addOBO(file *source.File) error {
	var terms []*oboTerm
	var term *oboTerm
	err := eachLine(file, func(line string) error {
		if line[0] == '[' {
			if term = nil; strings.HasPrefix(line, "[Term]") {
				term = &oboTerm{}
				terms = append(terms, term)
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
	terms = slices.DeleteFunc(terms, func(t *oboTerm) bool { return t.obsolete || t.id == "" })
	if len(terms) == 0 {
		return errors.New("the OBO file has no [Term] that is in use")
	}
	b.addOBOTerms(terms)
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

func (b *Builder) addOBOTerms(terms []*oboTerm) {
	leftOut := leftOutBranches(terms)
	for _, term := range terms {
		entry := b.ontologyEntry(term.id)
		if leftOut[term.id] {
			entry.Kind, entry.Name = Modifier, term.name
			continue
		}
		b.addLabel(entry, term.name)
		for _, synonym := range term.synonyms {
			if synonym != term.name {
				b.addImported(entry, "en", synonym)
			}
		}
		entry.Parents = append(entry.Parents, slices.DeleteFunc(term.parents, func(id string) bool { return leftOut[id] })...)
		if entry.Kind == Site {
			entry.Parents = append(entry.Parents, term.wholes...)
		}
	}
	for lang, lists := range b.terms { // translations that were loaded first
		b.terms[lang] = slices.DeleteFunc(lists, func(list termList) bool { return leftOut[list.entry.ID] })
	}
}

// leftOutBranches finds the terms that sources.tsv leaves out. The root of an
// ontology is left out alone; any other term takes its branch with it.
func leftOutBranches(terms []*oboTerm) map[string]bool {
	children, leftOut := map[string][]string{}, map[string]bool{}
	var queue []string
	for _, term := range terms {
		for _, parent := range term.parents {
			children[parent] = append(children[parent], term.id)
		}
		if sourceClasses()[term.id].leftOut {
			if leftOut[term.id] = true; len(term.parents) > 0 {
				queue = append(queue, term.id)
			}
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, child := range children[queue[0]] {
			if !leftOut[child] {
				leftOut[child], queue = true, append(queue, child)
			}
		}
	}
	return leftOut
}
