package fhir

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"casebook"
	"casebook/format/field"
	"casebook/format/source"
)

// maxDepth bounds the nesting of a Questionnaire's items.
const maxDepth = 100

// ReadQuestionnaire makes a form of a Questionnaire, or of the only one in a Bundle.
// stem is the form's id if the resource has none.
func ReadQuestionnaire(resource map[string]any, stem string) (*casebook.Form, error) {
	questionnaire, err := findQuestionnaire(resource)
	if err != nil {
		return nil, err
	}
	remainders := map[string]string{}
	eachItem(questionnaire, func(item object) { remainders[str(item, "linkId")] = takeRemainder(item) })
	remainder := takeRemainder(questionnaire)
	form, err := bareForm(questionnaire, stem)
	if err != nil {
		return nil, err
	}
	for i := range form.Items {
		if err := field.Restore(&form.Items[i], remainders[form.Items[i].ID]); err != nil {
			return nil, fmt.Errorf("item %s: %w", form.Items[i].ID, err)
		}
	}
	if err := field.RestoreHeader(form, remainder); err != nil {
		return nil, err
	}
	if generated, err := generate(form, new(field.Losses)); err != nil || !reflect.DeepEqual(generated, questionnaire) {
		if form.Ext == nil {
			form.Ext = casebook.Ext{}
		}
		form.Ext[extKey] = questionnaire
	}
	return form, nil
}

func findQuestionnaire(resource object) (object, error) {
	switch kind := str(resource, "resourceType"); kind {
	case "Questionnaire":
		return resource, nil
	case "Bundle":
		var found, valueSets []object
		for _, entry := range children(resource, "entry") {
			switch member := child(entry, "resource"); str(member, "resourceType") {
			case "Questionnaire":
				found = append(found, member)
			case "ValueSet":
				valueSets = append(valueSets, member)
			}
		}
		if len(found) != 1 {
			return nil, fmt.Errorf("the Bundle holds %d Questionnaires, and a form is exactly one", len(found))
		}
		containValueSets(found[0], valueSets)
		return found[0], nil
	default:
		return nil, fmt.Errorf("this is a FHIR %s; a form is a Questionnaire", cmp.Or(kind, "resource without a resourceType"))
	}
}

// containValueSets makes a Questionnaire stand without its Bundle.
func containValueSets(questionnaire object, valueSets []object) {
	for i, valueSet := range valueSets {
		id, used := fmt.Sprint("bundled-", i+1), false
		eachItem(questionnaire, func(item object) {
			if url, _, _ := strings.Cut(str(item, "answerValueSet"), "|"); url != "" && url == str(valueSet, "url") {
				item["answerValueSet"], used = "#"+id, true
			}
		})
		if used {
			valueSet = without(without(valueSet, "text"), "meta")
			valueSet["id"] = id
			add(questionnaire, "contained", valueSet)
		}
	}
}

func takeRemainder(o object) string {
	remainder := str(extension(o, remainderURL), "valueString")
	if all, _ := o["extension"].([]any); remainder != "" {
		all = slices.DeleteFunc(all, func(value any) bool {
			e, _ := value.(object)
			return str(e, "url") == remainderURL
		})
		if o["extension"] = all; len(all) == 0 {
			delete(o, "extension")
		}
	}
	return remainder
}

// scope is what an item takes from those above it.
type scope struct {
	section, group string
	repeats        bool
	when           []casebook.Condition
	depth          int
}

type formReader struct {
	questionnaire object
	form          *casebook.Form
	linkIDs       map[string]bool
}

// bareForm reads only FHIR's own elements.
func bareForm(questionnaire object, stem string) (*casebook.Form, error) {
	language, _, _ := strings.Cut(str(questionnaire, "language"), "-")
	r := formReader{questionnaire, &casebook.Form{ID: cmp.Or(str(questionnaire, "id"), stem), Title: str(questionnaire, "title"), Lang: language}, map[string]bool{}}
	if err := r.readItems(questionnaire, scope{}); err != nil {
		return nil, err
	}
	items := field.Index(r.form)
	for i := range r.form.Items {
		resolve(r.form.Items[i].When, items)
	}
	return r.form, nil
}

func (r *formReader) readItems(parent object, outer scope) error {
	if outer.depth++; outer.depth > maxDepth {
		return fmt.Errorf("items are nested deeper than the limit of %d levels", maxDepth)
	}
	for _, element := range children(parent, "item") {
		id, s := str(element, "linkId"), outer
		switch {
		case id == "":
			return errors.New("an item has no linkId")
		case r.linkIDs[id]:
			return fmt.Errorf("the linkId %q comes twice; give each item one of its own", id)
		case len(r.linkIDs) == source.MaxItems:
			return source.ErrTooManyItems
		}
		r.linkIDs[id], s.when = true, slices.Concat(s.when, enableWhen(element))
		if str(element, "type") == "group" {
			if s.section = cmp.Or(label(element), s.section); element["repeats"] == true {
				s.group, s.repeats = id, true
			} else if s.depth == 1 {
				s.group = id
			}
		} else {
			item := casebook.Item{ID: id, Label: cmp.Or(label(element), id), Section: s.section, Group: s.group, Repeats: s.repeats,
				Required: element["required"] == true, When: field.Join(cloneConditions(s.when), false)}
			if err := r.setType(&item, element); err != nil {
				return fmt.Errorf("item %s: %w", id, err)
			}
			r.form.Items = append(r.form.Items, item)
			// A response has no place for a question's children but under its answer.
			if slices.ContainsFunc(children(element, "item"), func(c object) bool { return !dependsOn(c, id) }) {
				s.when = append(slices.Clip(s.when), casebook.Condition{Item: id, Op: "answered"})
			}
		}
		if err := r.readItems(element, s); err != nil {
			return err
		}
	}
	return nil
}

func dependsOn(element object, id string) bool {
	return slices.ContainsFunc(children(element, "enableWhen"), func(test object) bool { return str(test, "question") == id })
}

func label(element object) string {
	words := strings.Join(strings.Fields(str(element, "text")), " ")
	for _, code := range children(element, "code") {
		words = cmp.Or(words, str(code, "display"))
	}
	return words
}

func (r *formReader) setType(item *casebook.Item, element object) error {
	item.Type = casebook.Text
	switch kind := str(element, "type"); kind {
	case "boolean":
		item.Type = casebook.YesNo
	case "integer", "decimal", "quantity":
		readNumber(item, element)
	case "date", "dateTime":
		item.Type = casebook.Date
	case "time":
		item.Format = "time"
	case "string", "text":
	case "choice", "open-choice", "coding":
		if kind != "open-choice" {
			item.Skip = casebook.NoOptions
		}
	case "display":
		item.Skip = casebook.Descriptive
	case "attachment":
		item.Skip = casebook.File
	case "reference", "url":
		item.Skip = casebook.Identifier
	default:
		return fmt.Errorf("the type %q is none of FHIR's", kind)
	}
	if answers := r.answerOptions(element); len(answers) > 0 && item.Skip != casebook.Identifier {
		var options []casebook.Option
		for _, answer := range answers {
			if code, display := codeOf(answer, "value"); field.OptionIndex(options, code) < 0 {
				options = append(options, casebook.Option{Code: code, Label: cmp.Or(display, code)})
			}
		}
		item.Skip, item.Format = "", ""
		if field.SetChoice(item, options); element["repeats"] == true {
			item.Type, item.Codes = casebook.MultiChoice, nil
		}
	} else if element["repeats"] == true {
		item.Pick = casebook.All
	}
	if extension(element, "calculatedExpression") != nil || extension(element, "cqf-expression") != nil {
		item.Skip = casebook.Calculated
	} else if element["readOnly"] == true {
		item.Skip = casebook.ReadOnly
	}
	return nil
}

func readNumber(item *casebook.Item, element object) {
	item.Type = casebook.Number
	unit := unitOf(element)
	item.Unit = cmp.Or(str(unit, "display"), str(unit, "code"))
	if kind := str(element, "type"); kind == "integer" {
		item.Format = kind
	} else if kind == "quantity" && unit == nil {
		item.Type = casebook.Result // the note's own unit is part of the answer
	}
	limit := func(name string) *float64 {
		e := extension(element, name)
		if number, ok := e[typed(e, "value")].(float64); ok {
			return &number
		}
		return nil
	}
	if limits := (casebook.Range{Min: limit("/minValue"), Max: limit("/maxValue")}); limits != (casebook.Range{}) {
		item.Range = &limits
	}
}

func unitOf(element object) object {
	if unit := child(extension(element, "/questionnaire-unit"), "valueCoding"); unit != nil {
		return unit
	}
	return child(extension(element, "/questionnaire-unitOption"), "valueCoding")
}
