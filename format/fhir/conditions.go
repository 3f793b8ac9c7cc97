package fhir

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"casebook"
	"casebook/format/field"
)

// enableWhen gives an item's own condition, if it has one, with codes as FHIR has them.
func enableWhen(element object) []casebook.Condition {
	if expression := child(extension(element, "enableWhenExpression"), "valueExpression"); expression != nil {
		return []casebook.Condition{{Expression: cmp.Or(str(expression, "expression"), "enableWhenExpression")}}
	}
	var tests []casebook.Condition
	for _, test := range children(element, "enableWhen") {
		c := casebook.Condition{Item: str(test, "question"), Op: str(test, "operator")}
		c.Value, _ = codeOf(test, "answer")
		if answer, isBoolean := test["answerBoolean"].(bool); c.Op == "exists" {
			if c.Op, c.Value = "answered", ""; !answer {
				c = casebook.Condition{Not: new(c)}
			}
		} else if isBoolean {
			c.Value = map[bool]string{true: casebook.Yes, false: casebook.No}[answer]
		}
		tests = append(tests, c)
	}
	if len(tests) > 1 && str(element, "enableBehavior") != "all" {
		return []casebook.Condition{{Any: tests}}
	}
	return tests
}

func cloneConditions(conditions []casebook.Condition) []casebook.Condition {
	conditions = slices.Clone(conditions)
	for i := range conditions {
		c := &conditions[i]
		if c.Any = cloneConditions(c.Any); c.Not != nil {
			c.Not = new(*c.Not)
		}
	}
	return conditions
}

// resolve turns codes into values, once all items are known.
func resolve(c *casebook.Condition, items map[string]*casebook.Item) {
	if c == nil {
		return
	}
	for _, parts := range [][]casebook.Condition{c.All, c.Any} {
		for i := range parts {
			resolve(&parts[i], items)
		}
	}
	resolve(c.Not, items)
	if item := items[c.Item]; item != nil && len(item.Codes) > 0 && c.Op != "answered" {
		c.Value = field.Value(item, c.Value)
	} else if item == nil && c.Item != "" {
		*c = casebook.Condition{Expression: c.Item + " " + c.Op + " " + c.Value}
	}
}

// setEnableWhen writes a condition, and reports whether enableWhen can say it.
func setEnableWhen(element object, c *casebook.Condition, items map[string]*casebook.Item) bool {
	tests, behavior := []casebook.Condition{*c}, ""
	if len(c.All) > 0 {
		tests, behavior = c.All, "all"
	} else if len(c.Any) > 0 {
		tests, behavior = c.Any, "any"
	}
	var written []any
	for _, test := range tests {
		negated := test.Not != nil
		if negated {
			test = *test.Not
		}
		item := items[test.Item]
		if item == nil || test.Event != "" || negated && test.Op != "answered" && test.Op != "=" {
			return false
		}
		if test.Op == "answered" {
			written = append(written, object{"question": item.ID, "operator": "exists", "answerBoolean": !negated})
			continue
		}
		answer := answerFor(item, question(item), nil, test.Value)
		if answer == nil {
			return false
		}
		if negated {
			test.Op = "!="
		}
		name := typed(answer, "value")
		if number, ok := answer[name].(jsontext.Value); ok {
			answer[name], _ = field.ParseNumber(string(number), '.')
		}
		written = append(written, object{"question": item.ID, "operator": test.Op, "answer" + name[len("value"):]: answer[name]})
	}
	element["enableWhen"] = written
	set(element, "enableBehavior", behavior)
	return true
}
