package fhir

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"casebook"
	"casebook/format/field"
)

var (
	validID = regexp.MustCompile(`^[A-Za-z0-9.-]{1,64}$`)
	notInID = regexp.MustCompile(`[^A-Za-z0-9.-]+`)
)

// resourceID respells an id that FHIR would refuse, so that different ids stay different.
func resourceID(id string) string {
	if validID.MatchString(id) {
		return id
	}
	const kept = 50
	short, sum := notInID.ReplaceAllString(id, "-"), sha256.Sum256([]byte(id))
	return fmt.Sprintf("%s-%x", short[:min(len(short), kept)], sum[:6])
}

// WriteQuestionnaire writes a form as a Questionnaire: the one that it was read
// from, if its questions are the same. What FHIR has no element for goes into an extension.
func WriteQuestionnaire(form *casebook.Form, losses *field.Losses) ([]byte, error) {
	questionnaire, read := keptSource(form)
	if read == nil || !field.SameQuestions(read, form) {
		var err error
		if read != nil {
			losses.Add("the questions were edited, so the items were written anew, without the source's codes, nesting and extensions", form.ID)
		}
		source := questionnaire
		if questionnaire, err = generate(form, losses); err != nil {
			return nil, err
		}
		for name, value := range source {
			if name != "item" && name != "title" && name != "text" && name != "contained" {
				questionnaire[name] = value
			}
		}
		if read, err = bareForm(questionnaire, form.ID); err != nil {
			return nil, err
		}
	}
	carry := func(o object, remainder string) {
		if remainder != "" {
			add(o, "extension", object{"url": remainderURL, "valueString": escaped(remainder)})
		}
	}
	wanted, got := field.Index(form), field.Index(read)
	eachItem(questionnaire, func(element object) {
		if id := str(element, "linkId"); got[id] != nil {
			carry(element, field.Remainder(wanted[id], got[id]))
		}
	})
	carry(questionnaire, field.Remainder(field.Header(form, extKey), field.Header(read, extKey)))
	data, err := marshal(questionnaire, jsontext.WithIndent("  "))
	return append(data, '\n'), err
}

// escaped spells out, within JSON, the characters that a FHIR string cannot hold.
func escaped(remainder string) string {
	if allowed(remainder) == remainder {
		return remainder
	}
	var out strings.Builder
	for _, r := range remainder {
		if allowed(string(r)) == string(r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, `\u%04x`, r)
		}
	}
	return out.String()
}

// keptSource returns a copy of the Questionnaire that a form was read from, and what that gives by itself.
func keptSource(form *casebook.Form) (object, *casebook.Form) {
	source, _ := deepCopy(form.Ext[extKey]).(object)
	if source == nil {
		return nil, nil
	}
	read, _ := bareForm(source, form.ID)
	return source, read
}

// generate nests a form's items in a group for each instrument, and one for each section.
func generate(form *casebook.Form, losses *field.Losses) (object, error) {
	if len(form.Items) == 0 {
		return nil, errors.New("the form has no items")
	}
	questionnaire := object{"resourceType": "Questionnaire", "id": resourceID(form.ID), "url": "urn:casebook:form:" + url.PathEscape(form.ID), "status": "draft"}
	set(questionnaire, "title", form.Title)
	set(questionnaire, "language", form.Lang)
	items, linkIDs := field.Index(form), field.Names{}
	for id := range items {
		linkIDs[id] = true
	}
	instrument, section := questionnaire, questionnaire
	previous := &casebook.Item{}
	for i := range form.Items {
		item := &form.Items[i]
		newGroup := item.Group != previous.Group || item.Repeats != previous.Repeats
		if newGroup {
			if instrument = questionnaire; item.Group != "" || item.Repeats {
				instrument = object{"linkId": linkIDs.Take(cmp.Or(item.Group, "rows")), "type": "group"}
				push(questionnaire, instrument)
			}
			if item.Repeats {
				instrument["repeats"] = true
			}
		}
		if newGroup || item.Section != previous.Section {
			if section = instrument; strings.TrimSpace(item.Section) != "" {
				section = object{"linkId": linkIDs.Take("section-" + item.ID), "type": "group", "text": allowed(item.Section)}
				push(instrument, section)
			}
		}
		element := question(item)
		if item.When != nil && !setEnableWhen(element, item.When, items) {
			losses.Add("enableWhen cannot say these conditions, so other programs will always ask the items", item.ID)
		}
		push(section, element)
		previous = item
	}
	return questionnaire, nil
}

func push(parent, element object) {
	elements, _ := parent["item"].([]any)
	parent["item"] = append(elements, element)
}

func question(item *casebook.Item) object {
	element := object{"linkId": item.ID, "text": allowed(item.Label), "type": "string"}
	switch options := field.Options(item); {
	case item.Skip == casebook.Descriptive:
		element["type"] = "display"
		return element
	case item.Skip == casebook.File:
		element["type"] = "attachment"
	case field.IsYesNo(item) && len(item.Options) == 0:
		element["type"] = "boolean"
	case field.IsYesNo(item), item.Type == casebook.Choice, item.Type == casebook.MultiChoice:
		element["type"] = "choice"
		for _, option := range options {
			add(element, "answerOption", object{"valueCoding": object{"code": strings.Join(strings.Fields(option.Code), " "), "display": allowed(option.Label)}})
		}
	case item.Type == casebook.Number:
		describeNumber(element, item)
	case item.Type == casebook.Date && strings.HasPrefix(item.Format, "datetime"):
		element["type"] = "dateTime"
	case item.Type == casebook.Date:
		element["type"] = "date"
	}
	for name, holds := range map[string]bool{
		"required": item.Required,
		"readOnly": item.Skip == casebook.Calculated || item.Skip == casebook.ReadOnly,
		"repeats":  item.Type == casebook.MultiChoice || item.Type == casebook.Result || item.Pick == casebook.All && element["type"] != "choice",
	} {
		if holds {
			element[name] = true
		}
	}
	return element
}

func describeNumber(element object, item *casebook.Item) {
	element["type"] = "decimal"
	if item.Format == "integer" {
		element["type"] = "integer"
	}
	if item.Unit != "" {
		add(element, "extension", object{"url": standardURL + "questionnaire-unit", "valueCoding": object{"display": item.Unit}})
	}
	limit := func(name string, value *float64) {
		if value != nil && item.Format == "integer" && *value == float64(int32(*value)) {
			add(element, "extension", object{"url": standardURL + name, "valueInteger": *value})
		} else if value != nil {
			add(element, "extension", object{"url": standardURL + name, "valueDecimal": *value})
		}
	}
	if item.Range != nil {
		limit("minValue", item.Range.Min)
		limit("maxValue", item.Range.Max)
	}
}
