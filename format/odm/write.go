package odm

import (
	"cmp"
	"encoding/xml"
	"slices"
	"strconv"
	"strings"
	"time"

	"casebook"
	"casebook/format/field"
	"casebook/format/redcap"
)

const (
	eventPrefix = "SE."
	// textLength is the Length that ODM wants of text; notes set no limit of their own.
	textLength = "9999"
)

// WriteForm writes a form as a Study: the one that it was read from, if its
// questions are the same. What ODM has no element for goes into an Alias.
func WriteForm(form *casebook.Form, losses *field.Losses) ([]byte, error) {
	s, err := studyFor(form, field.SameQuestions, losses)
	if err != nil {
		return nil, err
	}
	return document(form, s.root), nil
}

// studyFor returns the form's source if that fits, and otherwise a new Study.
func studyFor(form *casebook.Form, fits func(source, form *casebook.Form) bool, losses *field.Losses) (*study, error) {
	var s *study
	var read *casebook.Form
	source, _ := form.Ext[extKey].(string)
	if root, err := parseStudy(strings.NewReader(source), true); err == nil {
		s = newStudy(root)
		if read, err = s.bareForm(); err != nil || !fits(read, form) {
			losses.Add("the questions were edited, so the Study was written anew, without the source's translations and aliases", form.ID)
			s = nil
		}
	}
	if s == nil {
		var err error
		s = newStudy(generate(form))
		if read, err = s.bareForm(); err != nil {
			return nil, err
		}
	}
	repairNames(s.root, form)
	wanted := field.Index(form)
	for i := range read.Items {
		got := &read.Items[i]
		if wanted[got.ID] == nil {
			continue
		}
		if remainder, carrier := field.Remainder(wanted[got.ID], got), s.places[got.ID].carrier(); remainder != "" && carrier != nil {
			carrier.add(element("Alias", "Context", remainderContext, "Name", remainder))
		} else if remainder != "" {
			losses.Add("an item that shares its definition with another cannot keep hints of its own", got.ID)
		}
	}
	if remainder := field.Remainder(field.Header(form, extKey), field.Header(read, extKey)); remainder != "" {
		s.protocol().add(element("Alias", "Context", remainderContext, "Name", remainder))
	}
	return s, nil
}

func (s *study) protocol() *node {
	if s.version.first("Protocol") == nil {
		s.version.insert(element("Protocol"), "Include")
	}
	return s.version.first("Protocol")
}

// repairNames gives a Study the three names that the schema demands, in its order and spelling.
func repairNames(root *node, form *casebook.Form) {
	if root.first("GlobalVariables") == nil {
		root.insert(element("GlobalVariables"))
	}
	globals, title := root.first("GlobalVariables"), cmp.Or(form.Title, form.ID)
	globals.children = []*node{
		textElement("StudyName", cmp.Or(globals.first("StudyName").content(), title)),
		textElement("StudyDescription", globals.first("StudyDescription").content()),
		textElement("ProtocolName", cmp.Or(globals.first("ProtocolName").content(), title)),
	}
}

func document(form *casebook.Form, parts ...*node) []byte {
	now := time.Now().UTC()
	root := element("ODM", "xmlns", namespace, "ODMVersion", "1.3.2", "FileType", "Snapshot", "FileOID", form.ID+"."+now.Format("20060102T150405"),
		"CreationDateTime", now.Format(time.RFC3339), "SourceSystem", "Casebook")
	return []byte(xml.Header + root.add(parts...).String())
}

// generator gathers a Study's definitions by kind, since the schema fixes their order.
type generator struct {
	form                                    *casebook.Form
	oids                                    field.Names
	logic                                   *redcap.Layout
	units                                   map[string]string
	basics                                  *node
	forms, groups, items, lists, conditions []*node
}

func generate(form *casebook.Form) *node {
	g := generator{form: form, oids: field.Names{}, logic: redcap.VerbatimLayout(form), units: map[string]string{}, basics: element("BasicDefinitions")}
	for _, item := range form.Items {
		g.oids[item.ID] = true
	}
	forms := map[string]*node{}
	var group *node
	for i := range form.Items {
		item := &form.Items[i]
		name := cmp.Or(item.Group, form.ID)
		if forms[item.Group] == nil {
			forms[item.Group] = element("FormDef", "OID", g.oids.Take(name), "Name", name, "Repeating", "No")
			g.forms = append(g.forms, forms[item.Group])
		}
		if previous := form.Items[max(i-1, 0)]; i == 0 || previous.Group != item.Group || previous.Section != item.Section || previous.Repeats != item.Repeats {
			group = element("ItemGroupDef", "OID", g.oids.Take("IG."+item.ID), "Name", cmp.Or(item.Section, name), "Repeating", yesNo(item.Repeats))
			g.groups = append(g.groups, group)
			forms[item.Group].add(element("ItemGroupRef", "ItemGroupOID", group.attr("OID"), "Mandatory", "No"))
		}
		g.addItem(item, group)
	}
	version := element("MetaDataVersion", "OID", "MDV.1", "Name", cmp.Or(form.Title, form.ID)).add(element("Protocol"))
	events := form.Events
	if len(events) == 0 {
		events = []casebook.Event{{ID: form.ID}}
	}
	for _, event := range events {
		var asked []*node
		for _, item := range form.Items {
			if event.Asks(&item) && !slices.Contains(asked, forms[item.Group]) {
				asked = append(asked, forms[item.Group])
			}
		}
		addEvent(version, g.oids.Take(eventPrefix+event.ID), event, asked)
	}
	root := element("Study", "OID", form.ID).add(g.basics, version.add(slices.Concat(g.forms, g.groups, g.items, g.lists, g.conditions)...))
	repairNames(root, form)
	return root
}

func addEvent(version *node, oid string, event casebook.Event, forms []*node) *node {
	def := element("StudyEventDef", "OID", oid, "Name", cmp.Or(event.Label, event.ID), "Repeating", yesNo(event.Repeats), "Type", "Scheduled")
	for _, form := range forms {
		def.add(element("FormRef", "FormOID", form.attr("OID"), "Mandatory", "No"))
	}
	version.first("Protocol").insert(element("StudyEventRef", "StudyEventOID", oid, "Mandatory", "No"), "Description")
	version.insert(def, "Include", "Protocol")
	return def
}

func yesNo(b bool) string {
	if b {
		return "Yes"
	}
	return "No"
}

func (g *generator) words(name, text string) *node {
	translation := textElement("TranslatedText", text)
	if g.form.Lang != "" {
		translation.attrs = []string{"xml:lang", g.form.Lang}
	}
	return element(name).add(translation)
}

// addItem defines an item. ODM has no multiple choice, so that becomes a boolean for each option.
func (g *generator) addItem(item *casebook.Item, group *node) {
	defs := []*node{g.define(item)}
	if item.Type == casebook.MultiChoice {
		defs = nil
		for i, option := range item.Options {
			def := element("ItemDef", "OID", item.ID, "Name", redcap.CheckboxColumn(item.ID, option.Code), "DataType", "boolean")
			if def.add(g.words("Question", item.Label+": "+option.Label)); i > 0 {
				def.attrs[1] = g.oids.Take(def.attr("Name"))
				def.add(element("Alias", "Context", partContext, "Name", item.ID))
			}
			defs = append(defs, def)
		}
	}
	var exception []string
	if item.When != nil {
		logic := g.logic.Logic(item.When)
		expression := &node{name: "FormalExpression", attrs: []string{"Context", logicContext}, text: "not(" + logic + ")"}
		exception = []string{exceptionAttr, g.oids.Take("COND." + item.ID)}
		g.conditions = append(g.conditions, element("ConditionDef", "OID", exception[1], "Name", item.ID).add(g.words("Description", "Collected only if "+logic), expression))
	}
	for _, def := range defs {
		g.items = append(g.items, def)
		group.add(element("ItemRef", append([]string{"ItemOID", def.attr("OID"), "Mandatory", yesNo(item.Required && len(defs) == 1)}, exception...)...))
	}
}

func (g *generator) define(item *casebook.Item) *node {
	def := element("ItemDef", "OID", item.ID, "Name", cmp.Or(item.Name, item.ID), "DataType")
	if item.Note != "" {
		def.add(g.words("Description", item.Note))
	}
	def.add(g.words("Question", item.Label))
	switch options := field.Options(item); {
	case item.Type == casebook.MultiChoice:
	case item.Type == casebook.Number:
		if item.Format == "integer" {
			def.attrs = append(def.attrs, "integer")
		} else {
			def.attrs = append(def.attrs, "float")
		}
		g.addLimits(def, item)
	case item.Type == casebook.Date && strings.HasPrefix(item.Format, "datetime"):
		def.attrs = append(def.attrs, "partialDatetime")
	case item.Type == casebook.Date:
		def.attrs = append(def.attrs, "partialDate")
	case field.IsYesNo(item) && (len(options) == 0 || item.Codes[casebook.Yes] == "true"):
		def.attrs = append(def.attrs, "boolean")
	case field.IsYesNo(item), item.Type == casebook.Choice:
		list, longest := element("CodeList", "OID", g.oids.Take("CL."+item.ID), "Name", item.ID, "DataType", "text"), 1
		for _, option := range options {
			list.add(element("CodeListItem", "CodedValue", option.Code).add(g.words("Decode", option.Label)))
			longest = max(longest, len(option.Code))
		}
		g.lists, def.attrs = append(g.lists, list), append(def.attrs, "text", "Length", strconv.Itoa(longest))
		def.add(element("CodeListRef", "CodeListOID", list.attr("OID")))
	default:
		def.attrs = append(def.attrs, "text", "Length", textLength)
	}
	return def
}

func (g *generator) addLimits(def *node, item *casebook.Item) {
	if item.Unit != "" {
		if g.units[item.Unit] == "" {
			g.units[item.Unit] = g.oids.Take("MU." + item.Unit)
			g.basics.add(element("MeasurementUnit", "OID", g.units[item.Unit], "Name", item.Unit).add(g.words("Symbol", item.Unit)))
		}
		def.add(element("MeasurementUnitRef", "MeasurementUnitOID", g.units[item.Unit]))
	}
	check := func(comparator string, limit *float64) {
		if limit != nil {
			def.add(element("RangeCheck", "Comparator", comparator, "SoftHard", "Soft").add(textElement("CheckValue", field.Decimal(*limit))))
		}
	}
	if item.Range != nil {
		check("GE", item.Range.Min)
		check("LE", item.Range.Max)
	}
}
