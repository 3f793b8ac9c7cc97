package fill

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"casebook"
	"casebook/llm"
	"casebook/text"
)

// listing is an item as a model sees it.
type listing struct {
	// key names the item in a reply, and line in a prompt.
	key, line string
	// options names each option; it is parallel to the item's.
	options []string
}

// The values that a model may give besides yes and no.
const (
	probably  = "probably"
	chronic   = "chronic"
	temporary = "temporary"
)

// listItems names items by their labels where those are short, since ids often mean nothing to a model.
func listItems(form *casebook.Form) []listing {
	const longestKey, mostHints = 60, 6
	names, labels := make([]string, len(form.Items)), map[string]string{}
	for i, item := range form.Items {
		labels[item.ID] = item.Label
		if names[i] = llm.OneLine(item.Label); len(names[i]) > longestKey {
			names[i] = llm.OneLine(item.ID)
		}
	}
	listings := make([]listing, len(form.Items))
	for i, key := range distinct(names, func(i int) string { return cmp.Or(form.Items[i].Section, form.Items[i].ID) }) {
		item := &form.Items[i]
		l := listing{key: key, line: "- " + key}
		if label := llm.OneLine(item.Label); names[i] != label {
			l.line += ": " + label
		}
		options := make([]string, len(item.Options))
		for n, option := range item.Options {
			options[n] = llm.OneLine(option.Label)
		}
		l.options = distinct(options, func(n int) string { return item.Options[n].Code })
		var remarks []string
		remark := func(name string, terms []string) {
			if len(terms) > 0 {
				remarks = append(remarks, fillPrompts.Text(name, "terms", llm.OneLine(strings.Join(terms, " | "))))
			}
		}
		remark("synonyms", item.Synonyms[:min(mostHints, len(item.Synonyms))])
		remark("includes", item.Includes[:min(mostHints, len(item.Includes))])
		if item.Type == casebook.Choice || item.Type == casebook.MultiChoice {
			remark("options", withRanges(item, l.options))
		}
		remark("follows", labelsTested(item.When, labels))
		if item.Note != "" {
			remarks = append(remarks, llm.OneLine(item.Note))
		}
		if len(remarks) > 0 {
			l.line += " (" + strings.Join(remarks, "; ") + ")"
		}
		listings[i] = l
	}
	return listings
}

// labelsTested returns the labels of the items that a condition tests, without which "If yes, when?" means nothing.
func labelsTested(c *casebook.Condition, labels map[string]string) (tested []string) {
	if c == nil {
		return nil
	}
	if label := labels[c.Item]; label != "" {
		return []string{label}
	}
	for _, inner := range slices.Concat(c.All, c.Any) {
		tested = append(tested, labelsTested(&inner, labels)...)
	}
	return slices.Compact(append(tested, labelsTested(c.Not, labels)...))
}

// distinct tells apart names that are alike: by a detail, and failing that by a number.
func distinct(names []string, detail func(int) string) []string {
	names = slices.Clone(names)
	for _, mark := range []func(int) string{detail, func(i int) string { return fmt.Sprint(i + 1) }} {
		uses := map[string]int{}
		for _, name := range names {
			uses[text.Fold(name)]++
		}
		for i, name := range names {
			if uses[text.Fold(name)] > 1 {
				names[i] += " [" + llm.OneLine(mark(i)) + "]"
			}
		}
	}
	return names
}

// withRanges adds to each option's name the numbers that choose it.
func withRanges(item *casebook.Item, names []string) []string {
	names = slices.Clone(names)
	for i, option := range item.Options {
		if r := option.Range; r != nil && r.Min != nil {
			names[i] += fmt.Sprintf(" >=%g%s", *r.Min, item.Unit)
		}
		if r := option.Range; r != nil && r.Max != nil {
			names[i] += fmt.Sprintf(" <=%g%s", *r.Max, item.Unit)
		}
	}
	return names
}

// list writes items, which are in order of type, under the question of each type.
func (m *modelReader) list(items []int) string {
	var list strings.Builder
	var current casebook.ItemType
	for _, item := range items {
		if itemType := m.form.Items[item].Type; itemType != current {
			current = itemType
			list.WriteString("\n" + fillPrompts.Text(string(itemType)) + "\n")
		}
		list.WriteString(m.listings[item].line + "\n")
	}
	return list.String()
}

// replySchema allows for each item only the values of its type. The quote comes first, so that the value follows from it.
func (m *modelReader) replySchema(items []int, room int) (schema *llm.Schema, entries int) {
	const spareEntries = 8 // for items with several values
	var shapes []*llm.Schema
	keysByValues, most := map[string]*llm.Schema{}, len(items)+spareEntries
	for _, i := range items {
		var values []string
		itemType := m.form.Items[i].Type
		switch itemType {
		case casebook.YesNo:
			values = []string{casebook.Yes, probably, casebook.No}
		case casebook.Diagnosis:
			values = []string{casebook.Yes, casebook.No}
		case casebook.Choice:
			values = m.listings[i].options
		case casebook.MultiChoice:
			values = m.listings[i].options
			most += len(values)
		case casebook.Result:
			most++
		default:
		}
		shape := fmt.Sprintf("%t %q", itemType == casebook.YesNo, values)
		if keysByValues[shape] == nil {
			keysByValues[shape] = llm.String()
			fields := []llm.Field{{Name: "item", Schema: keysByValues[shape]}, {Name: "quote", Schema: llm.String()}, {Name: "value", Schema: llm.String(values...)}}
			if itemType == casebook.YesNo {
				fields = append(fields, llm.Field{Name: "course", Schema: llm.String(chronic, temporary, "unknown")})
			}
			shapes = append(shapes, llm.Object(fields...))
		}
		keysByValues[shape].Enum = append(keysByValues[shape].Enum, m.listings[i].key)
	}
	most = min(most, room)
	return llm.Object(llm.Field{Name: "answers", Schema: llm.List(llm.AnyOf(shapes...), most)}), most
}
