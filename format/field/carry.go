package field

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"casebook"
)

type properties map[string]jsontext.Value

func propertiesOf(value any) properties {
	var p properties
	data, _ := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)) // forms are made of JSON's own types
	_ = json.Unmarshal(data, &p)
	return p
}

func difference[T any](want, got *T) properties {
	if reflect.DeepEqual(want, got) {
		return nil
	}
	lost, kept := propertiesOf(want), propertiesOf(got)
	for name, value := range kept {
		if wanted, found := lost[name]; !found {
			lost[name] = jsontext.Value("null")
		} else if bytes.Equal(wanted, value) {
			delete(lost, name)
		}
	}
	return lost
}

// Remainder is what a format did not keep of an item or a form, as JSON, or "".
// got is what reading the written form gave. The format carries the remainder
// in its own kind of extension, and hands it to [Restore].
func Remainder[T any](want, got *T) string {
	lost := difference(want, got)
	if len(lost) == 0 {
		return ""
	}
	data, _ := json.Marshal(lost, json.Deterministic(true))
	return string(data)
}

// Restore puts a [Remainder] back.
func Restore[T any](value *T, remainder string) error {
	if remainder == "" {
		return nil
	}
	var lost properties
	var restored T
	err := json.Unmarshal([]byte(remainder), &lost)
	if err == nil {
		all := propertiesOf(value)
		maps.Copy(all, lost)
		data, _ := json.Marshal(all)
		err = json.Unmarshal(data, &restored)
	}
	if err != nil {
		return fmt.Errorf("the extension that Casebook wrote is damaged; remove it: %w", err)
	}
	*value = restored
	return nil
}

// Header returns a form without its items and without the source that a format keeps under that key of Ext.
func Header(form *casebook.Form, source string) *casebook.Form {
	header := *form
	header.Items, header.Ext = nil, maps.Clone(form.Ext)
	delete(header.Ext, source)
	return &header
}

// RestoreHeader is [Restore] for a remainder of a [Header].
func RestoreHeader(form *casebook.Form, remainder string) error {
	items := form.Items
	form.Items = nil
	err := Restore(form, remainder)
	form.Items = items
	return err
}

// SameQuestions reports whether two forms ask the same in the same order,
// whatever their hints. If so, a source that gave one can stand for the other.
func SameQuestions(a, b *casebook.Form) bool {
	return a.Title == b.Title && slices.EqualFunc(a.Items, b.Items, func(x, y casebook.Item) bool {
		return x.ID == y.ID && x.Label == y.Label && x.Type == y.Type && x.Section == y.Section && x.Required == y.Required &&
			reflect.DeepEqual(x.When, y.When) &&
			slices.EqualFunc(x.Options, y.Options, func(o, p casebook.Option) bool { return o.Code == p.Code && o.Label == p.Label })
	})
}

// Covers reports whether every item of part is in whole, with the same type and codes.
func Covers(whole, part *casebook.Form) bool {
	items := Index(whole)
	return !slices.ContainsFunc(part.Items, func(item casebook.Item) bool {
		other := items[item.ID]
		return other == nil || other.Type != item.Type ||
			!slices.EqualFunc(other.Options, item.Options, func(o, p casebook.Option) bool { return o.Code == p.Code })
	})
}
