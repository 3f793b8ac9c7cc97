package fhir

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"casebook"
	"casebook/format/field"
)

var (
	isoDate   = regexp.MustCompile(`^(\d{4}(?:-\d\d(?:-\d\d)?)?)(?:T(\d\d:\d\d)(:\d\d(?:\.\d+)?)?(Z|[+-]\d\d:\d\d)?)?$`)
	timeOfDay = regexp.MustCompile(`^((?:[01]\d|2[0-3]):[0-5]\d)(:[0-5]\d)?$`)
	quantity  = regexp.MustCompile(`^([<>]=?)?\s*(-?\d+(?:[.,]\d+)?)\s*([^\d\s.,/-].*)?$`)
)

// Responses writes each filled form as a QuestionnaireResponse. The lines of
// a repeating group join the line that they follow.
type Responses struct {
	w       io.Writer
	bundle  bool
	reader  formReader
	items   map[string]*casebook.Item
	pending []*casebook.Filled
	written int
	losses  field.Losses
}

// NewResponses starts a Bundle, or else NDJSON with a resource on each line.
func NewResponses(w io.Writer, form *casebook.Form, bundle bool) *Responses {
	questionnaire, read := keptSource(form)
	if read == nil || !field.Covers(read, form) {
		questionnaire, _ = generate(form, new(field.Losses))
	}
	return &Responses{w: w, bundle: bundle, reader: formReader{questionnaire: questionnaire}, items: field.Index(form)}
}

// Encode adds a filled form. One that failed has no response.
func (r *Responses) Encode(sheet *casebook.Sheet) error {
	if sheet.Error != "" {
		return nil
	}
	row := sheet.Instance > 0
	for _, answer := range sheet.Answers {
		item := r.items[answer.Item]
		if item == nil {
			return fmt.Errorf("note %s has an answer to %q, which is no item of the form", sheet.ID, answer.Item)
		}
		row = row && item.Repeats
	}
	if len(r.pending) > 0 && (!row || r.pending[0].ID != sheet.ID || r.pending[0].Event != sheet.Event) {
		if err := r.flush(); err != nil {
			return err
		}
	}
	r.pending = append(r.pending, new(sheet.Filled))
	return nil
}

func (r *Responses) flush() error {
	first, questionnaire := r.pending[0], r.reader.questionnaire
	name := first.ID
	if first.Event != "" {
		name += "." + first.Event
	}
	if first.Instance != 0 {
		name += fmt.Sprint(".", first.Instance)
	}
	// No person has checked the answers, and required items may be open.
	response := object{"resourceType": "QuestionnaireResponse", "id": resourceID(name), "status": "in-progress", "identifier": object{"value": name},
		"questionnaire": cmp.Or(str(questionnaire, "url"), "Questionnaire/"+cmp.Or(str(questionnaire, "id"), resourceID(first.Form)))}
	if validID.MatchString(first.Patient) {
		response["subject"] = object{"reference": "Patient/" + first.Patient}
	} else if first.Patient != "" {
		response["subject"] = object{"identifier": object{"value": first.Patient}}
	}
	if first.Event != "" {
		response["encounter"] = object{"display": first.Event}
	}
	var lines []map[string][]string
	for _, line := range r.pending {
		lines = append(lines, field.Answers(line))
	}
	r.addItems(response, questionnaire, lines)
	data, err := marshal(response)
	if err != nil {
		return err
	}
	layout := "%s\n"
	if r.bundle && r.written == 0 {
		layout = `{"resourceType":"Bundle","type":"collection","entry":[` + "\n" + `{"resource":%s}`
	} else if r.bundle {
		layout = ",\n" + `{"resource":%s}`
	}
	r.written, r.pending = r.written+1, nil
	_, err = fmt.Fprintf(r.w, layout, data)
	return err
}

// addItems gives target the answered items among those of parent.
func (r *Responses) addItems(target, parent object, lines []map[string][]string) {
	for _, element := range children(parent, "item") {
		id := str(element, "linkId")
		fresh := func() object {
			item := object{"linkId": id}
			set(item, "text", str(element, "text"))
			return item
		}
		if str(element, "type") == "group" {
			size := len(lines)
			if element["repeats"] == true {
				size = 1
			}
			for part := range slices.Chunk(lines, size) {
				group := fresh()
				if r.addItems(group, element, part); group["item"] != nil {
					push(target, group)
				}
			}
			continue
		}
		var values []string
		for _, line := range lines {
			values = append(values, line[id]...)
		}
		answers := r.answers(element, values)
		if len(answers) > 0 {
			item := fresh()
			r.addItems(answers[0].(object), element, lines)
			item["answer"] = answers
			push(target, item)
		} else if element["item"] != nil {
			orphans := object{}
			if r.addItems(orphans, element, lines); len(orphans) > 0 {
				r.losses.Add("answers were left out, because FHIR nests them under the answer to an open question", id)
			}
		}
	}
}

func (r *Responses) answers(element object, values []string) (answers []any) {
	if len(values) == 0 {
		return nil
	}
	item := r.items[str(element, "linkId")]
	if kind := str(element, "type"); len(values) > 1 && element["repeats"] != true {
		if kind != "string" && kind != "text" {
			r.losses.Add("left out, because the item takes one answer and the notes give several", item.ID)
			return nil
		}
		values = []string{strings.Join(values, "; ")}
	}
	options := r.reader.answerOptions(element)
	for _, value := range values {
		if answer := answerFor(item, element, options, value); answer != nil {
			answers = append(answers, answer)
		} else {
			r.losses.Add("left out, because the value does not fit the item's type", item.ID)
		}
		if _, rounded := field.FitNumber(item, value); rounded && item.Type == casebook.Number {
			r.losses.Add("rounded to the decimals that the item allows", item.ID)
		}
	}
	return answers
}

// answerFor gives a value as an object with the value[x] that the element's type demands, or nil.
func answerFor(item *casebook.Item, element object, options []object, value string) object {
	if options == nil {
		options = children(element, "answerOption")
	}
	for _, option := range options {
		if code, _ := codeOf(option, "value"); code == strings.Join(strings.Fields(field.Code(item, value)), " ") {
			return maps.Clone(option)
		}
	}
	switch kind := str(element, "type"); {
	case kind == "open-choice" && value != "":
		return object{"valueString": allowed(value)}
	case len(options) > 0 || value == "":
	case kind == "boolean" && (value == casebook.Yes || value == casebook.No):
		return object{"valueBoolean": value == casebook.Yes}
	case kind == "string", kind == "text":
		return object{"valueString": allowed(value)}
	case kind == "integer", kind == "decimal":
		number, _ := field.FitNumber(item, value)
		if whole, err := field.ParseNumber(number, '.'); err == nil && kind == "decimal" {
			return object{"valueDecimal": jsontext.Value(number)}
		} else if err == nil && whole == math.Trunc(whole) && math.Abs(whole) <= math.MaxInt32 {
			return object{"valueInteger": whole}
		}
	case kind == "quantity":
		return quantityFor(element, value)
	case kind == "time":
		if m := timeOfDay.FindStringSubmatch(value); m != nil {
			return object{"valueTime": m[1] + cmp.Or(m[2], ":00")}
		}
	case kind == "date", kind == "dateTime":
		m := isoDate.FindStringSubmatch(value)
		if m != nil && kind == "dateTime" && m[4] != "" { // a time of day needs a zone
			m[1] += "T" + m[2] + cmp.Or(m[3], ":00") + m[4]
		}
		if m != nil {
			return object{"valueD" + kind[1:]: m[1]}
		}
	}
	return nil
}

func quantityFor(element object, value string) object {
	m := quantity.FindStringSubmatch(value)
	if m == nil {
		return nil
	}
	number, err := field.ParseNumber(m[2], 0)
	if err != nil {
		return nil
	}
	amount, unit := object{"value": number}, unitOf(element)
	set(amount, "comparator", m[1])
	set(amount, "unit", cmp.Or(m[3], str(unit, "display"), str(unit, "code")))
	if m[3] == "" && str(unit, "system") != "" {
		set(amount, "system", str(unit, "system"))
		set(amount, "code", str(unit, "code"))
	}
	return object{"valueQuantity": amount}
}

// Finish writes the last response.
func (r *Responses) Finish() (err error) {
	if len(r.pending) > 0 {
		err = r.flush()
	}
	if err == nil && r.bundle && r.written == 0 {
		_, err = io.WriteString(r.w, `{"resourceType":"Bundle","type":"collection"}`+"\n")
	} else if err == nil && r.bundle {
		_, err = io.WriteString(r.w, "\n]}\n")
	}
	return err
}

// Lost says which values were left out or changed to fit their items.
func (r *Responses) Lost() string { return r.losses.String() }
