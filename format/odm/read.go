package odm

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"casebook"
	"casebook/format/field"
	"casebook/format/source"
)

const (
	// extKey holds, in a form's Ext, the Study that it was read from.
	extKey = "odm"
	// remainderContext marks the Alias that carries what ODM has no element for.
	remainderContext = "casebook"
	// partContext marks the items after the first that stand for one multichoice item.
	partContext = "casebook-part-of"
)

// ReadForm makes a form of the first Study in an ODM file. decoded says that
// the bytes are UTF-8, whatever the XML declares. warn is told what a round trip will not keep.
func ReadForm(in io.Reader, decoded bool, warn func(string)) (*casebook.Form, error) {
	root, err := parseStudy(in, decoded)
	if err != nil {
		return nil, err
	}
	if versions := root.all("MetaDataVersion"); len(versions) > 0 && versions[0].attr("redcap:RecordIdField") != "" {
		return readProject(newStudy(root))
	}
	if root.dropForeign() {
		warn("passed over a vendor's extensions to ODM")
	}
	remainders := map[*node]string{}
	root.walk(func(n *node) {
		n.children = slices.DeleteFunc(n.children, func(child *node) bool {
			carries := child.name == "Alias" && child.attr("Context") == remainderContext
			if carries {
				remainders[n] = child.attr("Name")
			}
			return carries
		})
	})
	s := newStudy(root)
	form, err := s.bareForm()
	if err != nil {
		return nil, err
	}
	for i := range form.Items {
		item := &form.Items[i]
		if err := field.Restore(item, remainders[s.places[item.ID].carrier()]); err != nil {
			return nil, fmt.Errorf("item %s: %w", item.ID, err)
		}
	}
	if err := field.RestoreHeader(form, remainders[s.version.first("Protocol")]); err != nil {
		return nil, err
	}
	if text := root.String(); len(s.forms) > 0 && text != generate(form).String() {
		if form.Ext == nil {
			form.Ext = casebook.Ext{}
		}
		form.Ext[extKey] = text
	}
	return form, nil
}

// study indexes a Study. A later MetaDataVersion overrides those that it includes.
type study struct {
	root, version *node
	defs          map[[2]string]*node // by element and OID
	forms, events []*node
	language      string
	// places says where each item's data goes.
	places map[string]place
}

type place struct {
	form, group, item *node
	// shared is set if an earlier item has the same definition.
	shared bool
}

// carrier is the element that holds an item's remainder, if it has one of its own.
func (p place) carrier() *node {
	if p.shared {
		return nil
	}
	return p.item
}

func newStudy(root *node) *study {
	s := &study{root: root, defs: map[[2]string]*node{}, places: map[string]place{}}
	var defs []*node
	for _, s.version = range root.all("MetaDataVersion") {
		if s.version.first("Include") == nil {
			defs = nil
		}
		defs = append(defs, s.version.children...)
	}
	for _, def := range slices.Concat(root.first("BasicDefinitions").all("MeasurementUnit"), defs) {
		s.defs[[2]string{def.name, def.attr("OID")}] = def
	}
	for _, def := range defs {
		if current := s.def(def.name, def.attr("OID")) == def; current && def.name == "FormDef" {
			s.forms = append(s.forms, def)
		} else if current && def.name == "StudyEventDef" {
			s.events = append(s.events, def)
		}
		for _, words := range def.first("Question").all("TranslatedText") {
			s.language = cmp.Or(s.language, words.attr("xml:lang"))
		}
	}
	return s
}

func (s *study) def(name, oid string) *node { return s.defs[[2]string{name, oid}] }

// words picks, of an element's translations, the one in the study's first language.
func (s *study) words(n *node) string {
	best := ""
	for _, translation := range n.all("TranslatedText") {
		if text := translation.content(); text != "" && (best == "" || translation.attr("xml:lang") == s.language) {
			best = text
		}
	}
	return strings.Join(strings.Fields(best), " ")
}

// refs lists an element's references in their stated order.
func refs(n *node, name string) []*node {
	found := n.all(name)
	slices.SortStableFunc(found, func(a, b *node) int {
		x, _ := strconv.Atoi(a.attr("OrderNumber"))
		y, _ := strconv.Atoi(b.attr("OrderNumber"))
		return cmp.Compare(x, y)
	})
	return found
}

// eachItem visits every use of an item, with the references that lead to it.
func (s *study) eachItem(visit func(p place, groupRef, itemRef *node) error) error {
	forms := s.forms
	if len(forms) == 0 { // a library of questions, or the nesting of ODM 2
		forms = []*node{element("FormDef")}
		for _, group := range s.version.all("ItemGroupDef") {
			forms[0].add(element("ItemGroupRef", "ItemGroupOID", group.attr("OID")))
		}
	}
	count := 0
	for _, form := range forms {
		for _, groupRef := range refs(form, "ItemGroupRef") {
			group := s.def("ItemGroupDef", groupRef.attr("ItemGroupOID"))
			if group == nil {
				return fmt.Errorf("form %s refers to the item group %s, which the file does not define", form.attr("OID"), groupRef.attr("ItemGroupOID"))
			}
			for _, itemRef := range refs(group, "ItemRef") {
				item := s.def("ItemDef", itemRef.attr("ItemOID"))
				if item == nil {
					return fmt.Errorf("item group %s refers to the item %s, which the file does not define", group.attr("OID"), itemRef.attr("ItemOID"))
				}
				if count++; count > source.MaxItems {
					return source.ErrTooManyItems
				}
				if err := visit(place{form: form, group: group, item: item}, groupRef, itemRef); err != nil {
					return err
				}
			}
		}
	}
	if count == 0 {
		return errors.New("the Study has no items in any form or item group")
	}
	return nil
}

func repeats(def *node) bool { return def.attr("Repeating") != "" && def.attr("Repeating") != "No" }

// instrument is an item's form, or its group if that repeats by itself.
func (p place) instrument() string {
	if repeats(p.group) {
		return p.group.attr("OID")
	}
	return p.form.attr("OID")
}

// bareForm reads only ODM's own elements. An item that is used again gets a number after its OID.
func (s *study) bareForm() (*casebook.Form, error) {
	language, _, _ := strings.Cut(s.language, "-")
	form := &casebook.Form{ID: s.root.attr("OID"), Title: s.root.first("GlobalVariables").first("StudyName").content(), Lang: language}
	ids, used, instruments := field.Names{}, map[*node]bool{}, map[string][]string{}
	for key := range s.defs {
		ids[key[1]] = true
	}
	var exceptions [][]string
	local := map[*node]map[string]string{} // the id of each OID within a form
	err := s.eachItem(func(p place, groupRef, itemRef *node) error {
		if alias(p.item, partContext) != "" {
			return nil
		}
		item := s.item(p.item)
		if p.shared = used[p.item]; p.shared {
			item.ID = ids.Take(item.ID)
		}
		item.Section, item.Group, item.Repeats = p.group.attr("Name"), p.instrument(), repeats(p.form) || repeats(p.group)
		if item.Required = itemRef.attr("Mandatory") == "Yes"; itemRef.attr("MethodOID") != "" {
			item.Skip = casebook.Calculated
		}
		if oid := p.form.attr("OID"); !slices.Contains(instruments[oid], item.Group) {
			instruments[oid] = append(instruments[oid], item.Group)
		}
		if local[p.form] == nil {
			local[p.form] = map[string]string{}
		}
		used[p.item], s.places[item.ID], local[p.form][p.item.attr("OID")] = true, p, item.ID
		form.Items = append(form.Items, item)
		exceptions = append(exceptions, []string{groupRef.attr(exceptionAttr), itemRef.attr(exceptionAttr)})
		return nil
	})
	items := field.Index(form)
	for i := range form.Items {
		form.Items[i].When = s.when(exceptions[i], items, local[s.places[form.Items[i].ID].form])
	}
	for _, def := range s.events {
		event := casebook.Event{ID: def.attr("OID"), Label: def.attr("Name"), Repeats: repeats(def)}
		for _, ref := range refs(def, "FormRef") {
			event.Groups = append(event.Groups, instruments[ref.attr("FormOID")]...)
		}
		if len(event.Groups) > 0 {
			form.Events = append(form.Events, event)
		}
	}
	return form, err
}

func alias(n *node, context string) string {
	for _, a := range n.all("Alias") {
		if a.attr("Context") == context {
			return a.attr("Name")
		}
	}
	return ""
}
