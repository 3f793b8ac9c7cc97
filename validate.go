package casebook

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// FormError is one fault in a form.
type FormError struct {
	// Path is a JSON pointer to the part at fault, such as /items/3/type, from which a reader finds the line.
	Path    string
	Message string
}

func (e *FormError) Error() string { return e.Message }

// Validate returns every fault of the form as a joined list of *[FormError], or nil.
func (f *Form) Validate() error {
	v := validator{items: make(map[string]int, len(f.Items))}
	if len(f.Items) == 0 {
		v.fault("/items", `the form has no items; list them under "items", each with "id", "label" and "type"`)
	}
	for i := len(f.Items) - 1; i >= 0; i-- {
		v.items[f.Items[i].ID] = i
	}
	for i := range f.Items {
		v.checkItem(i, &f.Items[i])
	}
	return errors.Join(v.faults...)
}

type validator struct {
	items      map[string]int // the first item with each id
	path, name string         // of the item being checked
	faults     []error
}

func (v *validator) fault(path, format string, args ...any) {
	v.faults = append(v.faults, &FormError{Path: v.path + path, Message: v.name + fmt.Sprintf(format, args...)})
}

func (v *validator) checkItem(index int, item *Item) {
	v.path, v.name = fmt.Sprintf("/items/%d", index), fmt.Sprintf("item %q ", item.ID)
	if strings.TrimSpace(item.ID) == "" {
		v.name = fmt.Sprintf("item %d ", index+1)
		v.fault("/id", `has no "id"; give it a short name of its own`)
	} else if first := v.items[item.ID]; first != index {
		v.fault("/id", "has the same id as item %d; give each item an id of its own", first+1)
	}
	if strings.TrimSpace(item.Label) == "" {
		v.fault("/label", `has no "label"; say in words what it asks`)
	}
	types := []ItemType{YesNo, Diagnosis, Result, Number, Date, Choice, MultiChoice, Text}
	if item.Type == "" {
		v.fault("/type", `has no "type"; use one of %s`, list(types))
	} else if !slices.Contains(types, item.Type) {
		v.fault("/type", "has the unknown type %q; use one of %s", item.Type, list(types))
	}
	if picks := []Pick{First, Last, Highest, Lowest, All}; item.Pick != "" && !slices.Contains(picks, item.Pick) {
		v.fault("/pick", "has the unknown pick %q; use one of %s", item.Pick, list(picks))
	}
	if len(item.Codes) > 0 && item.Codes[Yes] == item.Codes[No] {
		v.fault("/codes", `needs different "codes" for "yes" and "no"`)
	}
	v.checkRange("/range", item.Range)
	v.checkOptions(item)
	if item.When != nil {
		v.checkCondition("/when", item.When)
	}
}

func (v *validator) checkOptions(item *Item) {
	if len(item.Options) == 0 && (item.Type == Choice || item.Type == MultiChoice) {
		v.fault("/options", `is a %s without "options"; list them, each with "code" and "label"`, item.Type)
	}
	codes := make(map[string]bool, len(item.Options))
	for i, option := range item.Options {
		path := fmt.Sprintf("/options/%d", i)
		if option.Code == "" || strings.TrimSpace(option.Label) == "" {
			v.fault(path, `needs both "code" and "label" on option %d`, i+1)
		} else if codes[option.Code] {
			v.fault(path, "has the code %q twice; give each option a code of its own", option.Code)
		}
		codes[option.Code] = true
		v.checkRange(path+"/range", option.Range)
	}
}

func (v *validator) checkRange(path string, r *Range) {
	if r != nil && r.Min != nil && r.Max != nil && *r.Min > *r.Max {
		v.fault(path, "has a range whose min %g is above its max %g; swap them", *r.Min, *r.Max)
	}
}

func (v *validator) checkCondition(path string, c *Condition) {
	kinds := 0
	for _, set := range []bool{len(c.All) > 0, len(c.Any) > 0, c.Not != nil, c.Item != "", c.Expression != ""} {
		if set {
			kinds++
		}
	}
	if kinds != 1 {
		v.fault(path, `has a condition that must set exactly one of "all", "any", "not" and "item"`)
	}
	for i := range c.All {
		v.checkCondition(fmt.Sprintf("%s/all/%d", path, i), &c.All[i])
	}
	for i := range c.Any {
		v.checkCondition(fmt.Sprintf("%s/any/%d", path, i), &c.Any[i])
	}
	if c.Not != nil {
		v.checkCondition(path+"/not", c.Not)
	}
	if c.Item == "" {
		return
	}
	if _, found := v.items[c.Item]; !found && c.Item != CurrentEvent && c.Item != CurrentInstance {
		v.fault(path+"/item", "depends on %q, which is no item of this form; use an item's id", c.Item)
	}
	if ops := []string{"=", "!=", "<", "<=", ">", ">=", "answered"}; !slices.Contains(ops, c.Op) {
		v.fault(path+"/op", "has a condition with the unknown op %q; use one of %s", c.Op, list(ops))
	}
}

func list[S ~string](choices []S) string {
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return strings.Join(names, ", ")
}
