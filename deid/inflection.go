package deid

import (
	"slices"
	"strings"

	"casebook/lang"
	"casebook/text"
)

// inflection relates the forms of a name. The pack's stemmer will not do: it is
// made for ordinary words, and gives each only one stem, while a name such as
// Vilém may or may not end in a case ending.
type inflection struct {
	endings  []string // longest first
	basic    []string // the endings of a name as a list gives it
	changes  []lang.Entry
	spelling *strings.Replacer
}

const shortestStem = 2

func newInflection(lists map[string][]lang.Entry) inflection {
	f := inflection{endings: folded(lists["name.ending"]), basic: folded(lists["name.basic"]), changes: lists["name.change"]}
	slices.SortStableFunc(f.endings, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, e := range lists["name.spelling"] {
		pairs = append(pairs, text.Fold(e.Phrase), e.Value)
	}
	if len(pairs) > 0 {
		f.spelling = strings.NewReplacer(pairs...)
	}
	return f
}

// inflects reports whether the language declines names, beyond a possessive.
func (f *inflection) inflects() bool { return len(f.basic) > 0 }

// plain undoes other spellings (Mueller) and what an ending does to a stem (Němec, Němce).
func (f *inflection) plain(stem string) string {
	if f.spelling != nil {
		stem = f.spelling.Replace(stem)
	}
	for _, change := range f.changes {
		if rest, ok := strings.CutSuffix(stem, change.Phrase); ok && len(rest) >= shortestStem {
			return rest + change.Value
		}
	}
	return stem
}

// base is the stem of a folded name in its dictionary form.
func (f *inflection) base(fold string) string {
	for _, ending := range f.basic {
		if stem, ok := strings.CutSuffix(fold, ending); ok && len(stem) >= shortestStem {
			return f.plain(stem)
		}
	}
	return f.plain(fold)
}

// reading is one way to split a word into stem and ending.
type reading struct{ stem, ending string }

// readings appends every way to split a folded word, the longest ending first and the whole word last.
func (f *inflection) readings(all []reading, fold string) []reading {
	for _, ending := range f.endings {
		if stem, ok := strings.CutSuffix(fold, ending); ok && len(stem) >= shortestStem+min(1, len(ending)/3) {
			all = append(all, reading{f.plain(stem), ending})
		}
	}
	return append(all, reading{f.plain(fold), ""})
}
