package fill

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"casebook"
	"casebook/vocab"
)

// Understanding says what an item was taken to ask.
type Understanding struct {
	Item  string            `json:"item"`
	Label string            `json:"label"`
	Type  casebook.ItemType `json:"type"`
	// Understood is false if the item has words that no vocabulary knows and no
	// hint stands in for. Those words still match where a note writes them alike.
	Understood bool     `json:"understood"`
	Meaning    string   `json:"meaning"`
	Concepts   []string `json:"concepts,omitempty"`
	Unknown    []string `json:"unknown,omitempty"`
	// Unnamed are the ids of concepts that the item asks for but that have no name in the notes' language.
	Unnamed []string `json:"unnamed,omitempty"`
	// SameAs names a few items that nothing tells from this one. All of them stay empty.
	SameAs []string `json:"same_as,omitempty"`
	// Options gives the meaning of each option by its code.
	Options map[string]string `json:"options,omitempty"`
}

var askNames = []struct {
	asks
	name string
}{
	{asksFamily, "in a relative"}, {asksGiven, "given in this episode"}, {asksUsual, "already taken"}, {asksCurrent, "now"},
	{asksFirst, "first"}, {asksLast, "last"}, {asksHighest, "highest"}, {asksLowest, "lowest"},
	{asksAbnormal, "any abnormality"}, {asksDuration, "how long"}, {asksNone, "that the note gives no diagnosis"},
}

// Check says how each item is understood for notes in a language, by default the form's own.
func (f *Filler) Check(noteLanguage string) ([]Understanding, error) {
	pack, err := f.analyzer.Packs.Pack(cmp.Or(noteLanguage, f.formLanguage, "en"))
	if err != nil {
		return nil, err
	}
	p, err := f.plans[pack.Code]()
	if err != nil {
		return nil, err
	}
	var report []Understanding
	for _, q := range p.questions {
		if chosen := f.options.Study.Instruments; len(chosen) == 0 || slices.Contains(chosen, q.item.Group) {
			u := q.understanding()
			q.explain(&u, f.form)
			u.Unnamed = q.unnamed(f.analyzer.Vocab, pack.Code)
			report = append(report, u)
		}
	}
	return report, nil
}

func (q *question) understanding() Understanding {
	u := Understanding{Item: q.item.ID, Label: q.item.Label, Type: q.item.Type, Meaning: describe(q.targets)}
	hinted := len(q.item.Synonyms)+len(q.item.Includes)+len(q.item.Concepts) > 0
	if !hinted {
		u.Unknown = q.unknownWords()
	}
	for _, t := range q.targets {
		for _, c := range t.anchor.concepts {
			if !t.spelled && !slices.Contains(u.Concepts, c.Code()) {
				u.Concepts = append(u.Concepts, c.Code())
			}
		}
	}
	var notes []string
	for _, ask := range askNames {
		if q.asks&ask.asks != 0 {
			notes = append(notes, ask.name)
		}
	}
	if notes = append(notes, string(q.verdict), q.unit); strings.Join(notes, "") != "" {
		u.Meaning += " (" + strings.Join(slices.DeleteFunc(notes, func(s string) bool { return s == "" }), ", ") + ")"
	}
	u.Understood = len(q.targets) > 0 || q.section != ""
	for _, o := range q.options {
		if u.Options == nil {
			u.Options = map[string]string{}
		}
		u.Options[o.Code] = o.describe()
		if !o.understood() {
			u.Unknown = append(u.Unknown, o.Label)
		} else if len(o.Synonyms) == 0 && o.numbers == nil {
			u.Unknown = append(u.Unknown, (&label{targets: o.targets}).unknownWords()...)
		}
	}
	slices.Sort(u.Unknown)
	u.Unknown = slices.Compact(u.Unknown)
	u.Understood = u.Understood && len(u.Unknown) == 0
	return u
}

// unnamed lists the concepts that no note in a language could mention, by their own name or a narrower one's.
func (q *question) unnamed(vocabulary *vocab.Vocabulary, language string) (ids []string) {
	hasName := func(c *vocab.Concept, languages ...string) bool {
		for range c.Terms(languages...) {
			return true
		}
		return false
	}
	isNamed := func(c *vocab.Concept) bool {
		// A narrower concept's international short form, such as HFrEF, is no translation.
		return hasName(c, language, vocab.AnyLanguage) || slices.ContainsFunc(c.Below(), func(index int32) bool { return hasName(vocabulary.At(index), language) })
	}
	targets := slices.Clone(q.targets)
	for _, o := range q.options {
		targets = append(targets, o.targets...)
	}
	for _, t := range targets {
		for _, p := range append([]part{t.anchor}, t.others...) {
			if !t.spelled && len(p.concepts) > 0 && !slices.ContainsFunc(p.concepts, isNamed) {
				ids = append(ids, p.concepts[0].ID)
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func describe(targets []target) string {
	var names []string
	for i := range targets {
		if name := targets[i].String(); !targets[i].spelled && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, " or ")
}

func (o *option) describe() string {
	switch {
	case o.quality != nil:
		return string(o.sense) + " " + o.quality.Name
	case o.sense != "":
		return string(o.sense)
	case o.numbers != nil:
		end := func(x *float64) string {
			if x == nil || math.IsInf(*x, 0) {
				return ""
			}
			return fmt.Sprintf("%.6g", *x)
		}
		return end(o.numbers.Min) + ".." + end(o.numbers.Max)
	}
	return describe(o.targets)
}
