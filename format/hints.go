package format

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"casebook"
	"casebook/format/field"
	"casebook/format/itemtable"
	"casebook/format/source"
	"casebook/format/table"
)

// hint is what a file of hints can say of an item.
type hint struct {
	casebook.Hints
	Label   string                `json:"label"`
	Type    casebook.ItemType     `json:"type"`
	Skip    casebook.Skip         `json:"skip"`
	Repeats bool                  `json:"repeats"`
	Options map[string]optionHint `json:"options"`
}

type optionHint struct {
	Synonyms []string        `json:"synonyms"`
	Range    *casebook.Range `json:"range"`
}

// ApplyHints sharpens a form's items from a file that is keyed by their ids: YAML,
// JSON or a table. Options.Warn is told of the ids that the form no longer has.
func ApplyHints(form *casebook.Form, path string, options ReadOptions) error {
	file, err := source.Open(path, options)
	if err != nil {
		return err
	}
	defer file.Close()
	hints, err := readHints(file)
	if err != nil {
		return err
	}
	file.Line = 0
	items := field.Index(form)
	var stale []string
	for _, id := range slices.Sorted(maps.Keys(hints)) {
		if items[id] == nil {
			stale = append(stale, id)
			continue
		}
		stale = append(stale, hints[id].apply(items[id])...)
	}
	if len(stale) > 0 {
		file.Warnf("has hints for what the form does not have: %s", strings.Join(stale, ", "))
	}
	if err := form.Validate(); err != nil {
		return fmt.Errorf("%s: %w", file.Where(), err)
	}
	return nil
}

func readHints(file *source.File) (map[string]hint, error) {
	hints := map[string]hint{}
	if !isTable(file.Path) {
		data, _, err := yamlAsJSON(file) // YAML includes JSON
		if err != nil {
			return nil, err
		}
		if err = json.Unmarshal(data, &hints, decoding, json.RejectUnknownMembers(true)); errors.Is(err, json.ErrUnknownName) {
			wrong, _ := errors.AsType[*json.SemanticError](err)
			return nil, fmt.Errorf("%s: %s is no hint; under a field's name, use synonyms, includes, concepts, unit, range, pick, label, type, skip, repeats or options", file.Path, wrong.JSONPointer[1:])
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Path, explainJSON(data, err))
		}
		return hints, nil
	}
	rows, err := table.NewReader(file, table.Options{IsHeader: itemtable.IsHintHeader})
	var items []casebook.Item
	if errors.Is(err, table.ErrNoHeader) {
		err = errors.New("found no header with a column called field and one of hints, such as synonyms")
	} else if err == nil {
		items, err = itemtable.ReadHints(rows)
	}
	for _, item := range items {
		if _, twice := hints[item.ID]; twice && err == nil {
			file.Line, err = 0, fmt.Errorf("%s has two rows; keep one", item.ID)
		}
		hints[item.ID] = hint{Hints: item.Hints, Label: item.Label, Type: item.Type, Skip: item.Skip, Repeats: item.Repeats}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Where(), err)
	}
	return hints, nil
}

// apply returns the options that the item does not have.
func (h hint) apply(item *casebook.Item) (stale []string) {
	item.Label, item.Type, item.Skip = cmp.Or(h.Label, item.Label), cmp.Or(h.Type, item.Type), cmp.Or(h.Skip, item.Skip)
	item.Synonyms, item.Includes, item.Concepts = append(item.Synonyms, h.Synonyms...), append(item.Includes, h.Includes...), append(item.Concepts, h.Concepts...)
	item.Unit, item.Range, item.Pick = cmp.Or(h.Unit, item.Unit), cmp.Or(h.Range, item.Range), cmp.Or(h.Pick, item.Pick)
	item.Repeats = item.Repeats || h.Repeats
	for _, code := range slices.Sorted(maps.Keys(h.Options)) {
		if at := field.OptionIndex(item.Options, code); at >= 0 {
			option := &item.Options[at]
			option.Synonyms, option.Range = append(option.Synonyms, h.Options[code].Synonyms...), cmp.Or(h.Options[code].Range, option.Range)
		} else {
			stale = append(stale, item.ID+"("+code+")")
		}
	}
	return stale
}
