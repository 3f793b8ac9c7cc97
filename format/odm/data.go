package odm

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"casebook"
	"casebook/format/field"
)

// unassigned is the event of data whose own is not known.
const unassigned = "UNASSIGNED"

// shapes has the spelling that ODM demands of each type of date and time.
var shapes = map[string]*regexp.Regexp{
	"date":               regexp.MustCompile(`^\d{4}-\d\d-\d\d`),
	"partialDate":        regexp.MustCompile(`^\d{4}(-\d\d){0,2}`),
	"incompleteDate":     regexp.MustCompile(`^\d{4}(-\d\d){0,2}`),
	"datetime":           regexp.MustCompile(`^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d.*`),
	"partialDatetime":    regexp.MustCompile(`^\d{4}.*`),
	"incompleteDatetime": regexp.MustCompile(`^\d{4}.*`),
	"time":               regexp.MustCompile(`^\d\d:\d\d:\d\d$`),
	"partialTime":        regexp.MustCompile(`^\d\d(:\d\d){0,2}$`),
}

// ClinicalData writes filled forms after the Study that defines them. It holds
// them until the end, because each subject's data must stand together.
type ClinicalData struct {
	w     io.Writer
	form  *casebook.Form
	study *study
	err   error
	data  *node
	// nodes finds a child by its parent and its key attributes.
	nodes  map[nodeKey]*node
	lines  map[[3]string]string
	parts  map[string][]*node
	losses field.Losses
}

type nodeKey struct {
	parent *node
	attrs  string
}

// NewClinicalData starts a file.
func NewClinicalData(w io.Writer, form *casebook.Form) *ClinicalData {
	d := &ClinicalData{w: w, form: form, nodes: map[nodeKey]*node{}, lines: map[[3]string]string{}, parts: map[string][]*node{}}
	if d.study, d.err = studyFor(form, field.Covers, new(field.Losses)); d.err == nil {
		d.data = element("ClinicalData", "StudyOID", d.study.root.attr("OID"), "MetaDataVersionOID", d.study.version.attr("OID"))
		for _, def := range d.study.version.all("ItemDef") {
			whole := cmp.Or(alias(def, partContext), def.attr("OID"))
			d.parts[whole] = append(d.parts[whole], def)
		}
	}
	return d
}

// Encode adds a filled form. One that failed has no data.
func (d *ClinicalData) Encode(sheet *casebook.Sheet) error {
	if d.err != nil || sheet.Error != "" {
		return d.err
	}
	key := [3]string{field.Record(&sheet.Filled), sheet.Event, strconv.Itoa(sheet.Instance)}
	if first, taken := d.lines[key]; taken {
		return fmt.Errorf("%s and %s are two lines for one form of subject %s; join a patient's notes with --by patient or --by visit", first, sheet.ID, key[0])
	}
	d.lines[key] = sheet.ID
	subject, values := d.child(d.data, "SubjectData", "SubjectKey", key[0]), field.Answers(&sheet.Filled)
	for i := range d.form.Items {
		item := &d.form.Items[i]
		if values[item.ID] == nil {
			continue
		}
		p := d.study.places[item.ID]
		if data := d.itemData(item, p.item, values[item.ID]); len(data) > 0 {
			d.group(subject, d.event(sheet.Event, p.form), p, max(sheet.Instance, 1)).add(data...)
		}
		delete(values, item.ID)
	}
	for id := range values {
		return fmt.Errorf("note %s has an answer to %q, which is no item of form %s", sheet.ID, id, d.form.ID)
	}
	return nil
}

// group finds or makes the ItemGroupData of a place. The innermost level that repeats takes the instance.
func (d *ClinicalData) group(subject, event *node, p place, instance int) *node {
	levels := []*node{event, p.form, p.group}
	parent := subject
	for i, name := range []string{"StudyEvent", "Form", "ItemGroup"} {
		attrs := []string{name + "OID", levels[i].attr("OID")}
		if repeats(levels[i]) && slices.ContainsFunc(levels[i+1:], repeats) && !repeats(event) {
			attrs = append(attrs, name+"RepeatKey", "1")
		} else if repeats(levels[i]) {
			attrs, instance = append(attrs, name+"RepeatKey", strconv.Itoa(instance)), 1
		}
		parent = d.child(parent, name+"Data", attrs...)
	}
	return parent
}

func (d *ClinicalData) child(parent *node, name string, attrs ...string) *node {
	key := nodeKey{parent, strings.Join(attrs, "\x00")}
	if d.nodes[key] == nil {
		d.nodes[key] = element(name, attrs...)
		parent.add(d.nodes[key])
	}
	return d.nodes[key]
}

// event finds the definition of a line's event, or of the only one that has the form. One that the Study lacks is added.
func (d *ClinicalData) event(id string, form *node) *node {
	s := d.study
	if id == "" {
		var found []string
		for _, def := range s.events {
			if slices.ContainsFunc(def.all("FormRef"), func(ref *node) bool { return ref.attr("FormOID") == form.attr("OID") }) {
				found = append(found, def.attr("OID"))
			}
		}
		if id = unassigned; len(found) == 1 {
			id = found[0]
		} else if len(found) > 1 {
			d.losses.Add("forms of several events were put in the event "+eventPrefix+unassigned+"; name one with --event, or use --by visit", form.attr("OID"))
		}
	}
	def := cmp.Or(s.def("StudyEventDef", id), s.def("StudyEventDef", eventPrefix+id))
	if def == nil {
		s.protocol()
		def = addEvent(s.version, eventPrefix+id, casebook.Event{ID: id}, s.forms)
		s.defs[[2]string{def.name, def.attr("OID")}] = def
	}
	return def
}

func (d *ClinicalData) itemData(item *casebook.Item, def *node, values []string) (data []*node) {
	if item.Type == casebook.MultiChoice {
		for i, option := range item.Options {
			if parts := d.parts[item.ID]; slices.Contains(values, option.Code) && i < len(parts) {
				data = append(data, element("ItemData", "ItemOID", parts[i].attr("OID"), "Value", "true"))
			}
		}
		return data
	}
	value := d.fit(item, def, values)
	if value == "" {
		d.losses.Add("left out, because the value does not fit the item's type or length", item.ID)
		return nil
	}
	data = []*node{element("ItemData", "ItemOID", def.attr("OID"), "Value", value)}
	if units := def.all("MeasurementUnitRef"); len(units) > 1 {
		data[0].add(units[0])
	}
	return data
}

// fit spells values as the item's data type demands, or returns "".
func (d *ClinicalData) fit(item *casebook.Item, def *node, values []string) string {
	value, kind := values[0], def.attr("DataType")
	switch length, _ := strconv.Atoi(def.attr("Length")); {
	case kind == "text" && len(item.Options) == 0 && !field.IsYesNo(item), kind == "string" && len(item.Options) == 0:
		if value = strings.Join(values, "; "); length == 0 || len([]rune(value)) <= length {
			return value
		}
	case len(values) > 1:
	case def.first("CodeListRef") != nil:
		if code := field.Code(item, value); field.OptionIndex(field.Options(item), code) >= 0 {
			return code
		}
	case kind == "boolean":
		return map[string]string{casebook.Yes: "true", casebook.No: "false"}[value]
	case item.Type == casebook.Number:
		number, rounded := field.FitNumber(item, value)
		if rounded {
			d.losses.Add("rounded to the decimals that the item allows", item.ID)
		}
		return number
	case shapes[kind] != nil:
		if (kind == "time" || kind == "datetime") && strings.Count(value, ":") == 1 {
			value += ":00"
		}
		return shapes[kind].FindString(value)
	}
	return ""
}

// Finish writes the file.
func (d *ClinicalData) Finish() error {
	if d.err != nil {
		return d.err
	}
	_, err := d.w.Write(document(d.form, d.study.root, d.data))
	return err
}

// Lost says which values were left out or changed to fit their items.
func (d *ClinicalData) Lost() string { return d.losses.String() }
