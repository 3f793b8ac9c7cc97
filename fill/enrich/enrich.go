// Package enrich has a language model write hints into a form, so that the
// built-in filler does better without a model. The model sees the form only.
package enrich

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"casebook"
	"casebook/extract"
	"casebook/internal/parallel"
	"casebook/llm"
	"casebook/text"
)

//go:embed prompts.txt
var prompts llm.Prompts

// Added counts the hints that were written.
type Added struct{ Synonyms, Includes, Units, Ranges int }

// hints is a model's reply for one item or option.
type hints struct {
	Synonyms, Translations, Includes []string
	Unit                             string
	Min, Max                         *float64
	Options                          map[string]hints
}

const mostTerms = 8

// Form adds hints to a form, for notes in the given languages, and changes none
// that is there. If some items fail, the error names them and the others keep their hints.
func Form(ctx context.Context, client *llm.Client, form *casebook.Form, noteLanguages []string) (Added, error) {
	const tokensPerItem, itemsPerCall = 400, 40
	var items []*casebook.Item
	w := writer{labels: map[string]bool{}, analyzer: extract.New(extract.Options{})}
	for i := range form.Items {
		if item := &form.Items[i]; item.Skip == "" && item.ID != form.Key {
			items, w.labels[labelKey(item.Type, item.Label)] = append(items, item), true
		}
	}
	window := client.Context(ctx)
	batches := slices.Collect(slices.Chunk(items, min(max(window/tokensPerItem, 1), itemsPerCall)))
	replies := parallel.MapN(client.Concurrency(ctx), parallel.Values(batches), func(batch []*casebook.Item) (map[*casebook.Item]hints, error) {
		found := map[*casebook.Item]hints{}
		return found, llm.InHalves(batch, func(batch []*casebook.Item) error {
			request := newRequest(form, batch, noteLanguages)
			request.MaxTokens = min(window/2, 2*tokensPerItem*len(batch))
			return llm.AskJSON(ctx, client, request, func(reply map[string]hints) error {
				for _, item := range batch {
					found[item] = reply[llm.OneLine(item.ID)]
				}
				return nil
			})
		})
	})
	var failures []error
	for found, err := range replies {
		var failed []string
		for _, item := range batches[0] {
			if h, answered := found[item]; answered {
				w.write(item, h)
			} else {
				failed = append(failed, item.ID)
			}
		}
		if batches = batches[1:]; err != nil {
			failures = append(failures, fmt.Errorf("no hints for %s: %w", cmp.Or(strings.Join(failed, ", "), "some items"), err))
		}
	}
	return w.Added, errors.Join(failures...)
}

// shown is all that the model sees of an item.
type shown struct {
	ID      string            `json:"id"`
	Label   string            `json:"label"`
	Type    casebook.ItemType `json:"type"`
	Section string            `json:"section,omitempty"`
	Note    string            `json:"note,omitempty"`
	Unit    string            `json:"unit,omitempty"`
	Options map[string]string `json:"options,omitempty"`
}

func newRequest(form *casebook.Form, items []*casebook.Item, noteLanguages []string) llm.Request {
	terms := llm.List(llm.String(), mostTerms)
	words := []llm.Field{{Name: "synonyms", Schema: terms}}
	if len(noteLanguages) > 0 {
		words = append(words, llm.Field{Name: "translations", Schema: llm.List(llm.String(), mostTerms*len(noteLanguages))})
	}
	limits := []llm.Field{{Name: "min", Schema: llm.OptionalNumber()}, {Name: "max", Schema: llm.OptionalNumber()}}
	var lines []string
	var reply []llm.Field
	for _, item := range items {
		s, fields := shown{llm.OneLine(item.ID), item.Label, item.Type, item.Section, item.Note, item.Unit, map[string]string{}}, slices.Clip(words)
		unit := llm.Field{Name: "unit", Schema: llm.String()}
		switch item.Type {
		case casebook.YesNo, casebook.Diagnosis, casebook.Text:
			fields = append(fields, llm.Field{Name: "includes", Schema: terms})
		case casebook.Number:
			fields = append(append(fields, unit), limits...)
		case casebook.Choice, casebook.MultiChoice:
			var options []llm.Field
			for _, option := range item.Options {
				s.Options[llm.OneLine(option.Code)] = option.Label
				options = append(options, llm.Field{Name: llm.OneLine(option.Code), Schema: llm.Object(slices.Concat(words, limits)...)})
			}
			fields = append(fields, unit, llm.Field{Name: "options", Schema: llm.Object(options...)})
		default:
		}
		line, _ := json.Marshal(s)
		lines, reply = append(lines, string(line)), append(reply, llm.Field{Name: s.ID, Schema: llm.Object(fields...)})
	}
	return llm.Request{Schema: llm.Object(reply...), Messages: []llm.Message{
		llm.System(prompts.Text("system")),
		llm.User(prompts.Text("items", "title", cmp.Or(form.Title, form.ID), "form language", cmp.Or(form.Lang, prompts.Text("unknown")),
			"note languages", cmp.Or(strings.Join(noteLanguages, ", "), prompts.Text("same")), "items", strings.Join(lines, "\n"))),
	}}
}

// writer puts into the form those hints that can do no plain harm.
type writer struct {
	Added
	labels   map[string]bool
	analyzer *extract.Analyzer
}

// unitName returns the usual spelling of a unit, or "" for one that no value could be converted to.
func (w *writer) unitName(unit string) string {
	a, err := w.analyzer.AnalyzeLabel(unit, "en")
	if err != nil || len(a.Tokens) == 0 {
		return ""
	}
	return a.UnitName(extract.Range{To: len(a.Tokens)})
}

// unitOf returns the unit that an item has, or that its label gives at its end, as in "Weight (lb)".
func (w *writer) unitOf(item *casebook.Item) string {
	if item.Unit != "" {
		return cmp.Or(w.unitName(item.Unit), item.Unit)
	}
	return w.unitName(strings.TrimRight(item.Label[strings.LastIndexAny(item.Label, "([,")+1:], ")]:?"))
}

func termKey(term string) string { return text.Fold(strings.Join(strings.Fields(term), " ")) }

func labelKey(itemType casebook.ItemType, label string) string {
	return string(itemType) + " " + termKey(label)
}

func (w *writer) write(item *casebook.Item, h hints) {
	// The label of another item would make one word fill both.
	taken := func(term string) bool { return w.labels[labelKey(item.Type, term)] || has(item.Includes, term) }
	w.Synonyms += addTerms(&item.Synonyms, slices.Concat(h.Synonyms, h.Translations), taken)
	w.Includes += addTerms(&item.Includes, h.Includes, func(term string) bool { return has(item.Synonyms, term) || has([]string{item.Label}, term) })

	// Limits in another unit than the item's would reject right values.
	unit := strings.TrimSpace(h.Unit)
	named, had := w.unitName(unit), w.unitOf(item)
	usable, ranges := (unit == "" || named != "") && (had == "" || had == named), w.Ranges
	if usable && item.Type == casebook.Number {
		w.setRange(&item.Range, h)
	}
	hadRanges := slices.ContainsFunc(item.Options, func(o casebook.Option) bool { return o.Range != nil })
	for i := range item.Options {
		option := &item.Options[i]
		own := h.Options[llm.OneLine(option.Code)]
		w.Synonyms += addTerms(&option.Synonyms, slices.Concat(own.Synonyms, own.Translations), func(term string) bool {
			return slices.ContainsFunc(item.Options, func(o casebook.Option) bool { return has([]string{o.Label}, term) || has(o.Synonyms, term) })
		})
		if usable && !hadRanges && unit != "" {
			w.setRange(&option.Range, own)
		}
	}
	// A range that a person wrote without a unit is in a unit that only they know.
	if ownRange := item.Range != nil && w.Ranges == ranges; usable && item.Unit == "" && unit != "" && !ownRange && (item.Type == casebook.Number || w.Ranges > ranges) {
		item.Unit = unit
		w.Units++
	}
}

func (w *writer) setRange(r **casebook.Range, h hints) {
	if *r == nil && (h.Min != nil || h.Max != nil) && (h.Min == nil || h.Max == nil || *h.Min < *h.Max) {
		*r = &casebook.Range{Min: h.Min, Max: h.Max}
		w.Ranges++
	}
}

func has(terms []string, term string) bool {
	return slices.ContainsFunc(terms, func(t string) bool { return termKey(t) == termKey(term) })
}

func addTerms(to *[]string, terms []string, taken func(string) bool) (added int) {
	const shortest, longest = 2, 80
	for _, term := range terms {
		term = strings.Join(strings.Fields(term), " ")
		if n := utf8.RuneCountInString(term); n >= shortest && n <= longest && !has(*to, term) && !taken(term) {
			*to, added = append(*to, term), added+1
		}
	}
	return added
}
