package fill

import (
	"slices"

	"casebook"
	"casebook/extract"
)

// question is an item as it was understood.
type question struct {
	item *casebook.Item
	label
	setting
	// query indexes the plan's search for the item's own targets.
	query   int
	options []option
	// wordings are the label and its synonyms as words, by which a result is claimed.
	wordings []part
	// written is the whole label as words, and section the kind of heading that it is, if any.
	written part
	section string
}

func (r *reader) readItem(item *casebook.Item) *question {
	q := &question{item: item, label: r.readLabel(item.Label, item.Type)}
	if q.asks&asksPick != 0 {
		q.asks &^= asksUsual // "on admission" is about a result here, not a drug
	}
	if item.Type == casebook.YesNo && r.namesAcuteEvent(item) {
		q.asks |= asksEpisode
	}
	q.wordings = append(q.wordings, q.literal)
	for _, a := range r.analyses(item.Label) {
		if whole := (extract.Range{To: len(a.Tokens)}); !whole.Empty() && item.Type == casebook.Text && q.section == "" {
			q.written = r.literalPart(a, whole)
			if end, kind := r.phrases(a, "heading").At(a, 0); end == whole.To {
				q.section = kind
			}
		}
	}
	if len(item.Concepts) > 0 {
		q.targets, q.literal = nil, part{}
		for n, id := range item.Concepts {
			q.targets = append(q.targets, target{anchor: conceptPart(r.analyzer.Vocab.Concept(id)), alternative: n})
		}
	}
	for _, synonym := range item.Synonyms {
		hint := r.readHint(synonym, item.Type)
		q.targets, q.wordings = append(q.targets, hint.targets...), append(q.wordings, hint.literal)
	}
	for _, included := range item.Includes {
		for _, t := range r.readHint(included, item.Type).targets {
			t.narrower = true
			q.targets = append(q.targets, t)
		}
	}
	if item.Unit != "" {
		q.unit = r.unitName(item.Unit)
	}
	q.wordings = slices.DeleteFunc(q.wordings, func(p part) bool { return len(p.words) == 0 })
	r.readOptions(q)
	return q
}

// namesAcuteEvent reports whether an item calls its subject acute, and neither
// its label nor its section speaks of the past, so that an old event is no answer.
func (r *reader) namesAcuteEvent(item *casebook.Item) bool {
	isAcute := func(a *extract.Analysis) bool {
		return slices.ContainsFunc(a.Modifiers, func(m extract.Mention) bool { return m.Concept == r.known.acute })
	}
	looksBack := func(a *extract.Analysis) bool {
		for i := range a.Tokens {
			past, _ := r.phrases(a, "past.before").At(a, i)
			_, kind := r.phrases(a, "heading").At(a, i)
			if ever, _ := r.phrases(a, "label.ever").At(a, i); past > 0 || ever > 0 || kind == extract.SectionHistory {
				return true
			}
		}
		return false
	}
	label := r.analyses(item.Label)
	return slices.ContainsFunc(label, isAcute) && !slices.ContainsFunc(slices.Concat(label, r.analyses(item.Section)), looksBack)
}

var impliedPicks = map[asks]casebook.Pick{
	asksFirst: casebook.First, asksLast: casebook.Last, asksHighest: casebook.Highest, asksLowest: casebook.Lowest,
}

// readHint reads a synonym, which also always matches as the user wrote it and stands for the whole item.
func (r *reader) readHint(text string, itemType casebook.ItemType) label {
	hint := r.readLabel(text, itemType)
	if analyses := r.analyses(text); len(analyses) > 0 {
		a := analyses[len(analyses)-1]
		hint.literal = r.literalPart(a, extract.Range{To: len(a.Tokens)})
	}
	if len(hint.literal.words) > 0 {
		hint.targets = append(hint.targets, target{anchor: hint.literal})
	}
	for i := range hint.targets {
		hint.targets[i].alternative = wholeItem
	}
	return hint
}

// wholeItem is the alternative of a target that stands for all of them.
const wholeItem = -1

// unitName returns a unit's usual spelling, or the unit itself if it is not known.
func (r *reader) unitName(unit string) string {
	for _, a := range r.analyses(unit) {
		if name := a.UnitName(extract.Range{To: len(a.Tokens)}); name != "" {
			return name
		}
	}
	return unit
}

// searched returns the targets to find in notes: the understood ones, and the label word for word.
func (q *question) searched() []target {
	if len(q.literal.words) == 0 || len(q.targets) == 0 || q.targets[0].anchor.isLiteral() && len(q.targets[0].others) == 0 || q.targets[0].anchor.describes() {
		return q.targets
	}
	return append(slices.Clip(q.targets), target{anchor: q.literal, alternative: wholeItem})
}
