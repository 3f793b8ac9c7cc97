package lang

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/danish"
	"github.com/blevesearch/snowballstem/dutch"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/finnish"
	"github.com/blevesearch/snowballstem/french"
	"github.com/blevesearch/snowballstem/german"
	"github.com/blevesearch/snowballstem/hungarian"
	"github.com/blevesearch/snowballstem/italian"
	"github.com/blevesearch/snowballstem/norwegian"
	"github.com/blevesearch/snowballstem/portuguese"
	"github.com/blevesearch/snowballstem/romanian"
	"github.com/blevesearch/snowballstem/russian"
	"github.com/blevesearch/snowballstem/spanish"
	"github.com/blevesearch/snowballstem/swedish"
	"github.com/blevesearch/snowballstem/turkish"
	"golang.org/x/text/unicode/norm"

	"casebook/text"
)

var snowballs = map[string]func(*snowballstem.Env) bool{
	"danish": danish.Stem, "dutch": dutch.Stem, "english": english.Stem, "finnish": finnish.Stem,
	"french": french.Stem, "german": german.Stem, "hungarian": hungarian.Stem, "italian": italian.Stem,
	"norwegian": norwegian.Stem, "portuguese": portuguese.Stem, "romanian": romanian.Stem,
	"russian": russian.Stem, "spanish": spanish.Stem, "swedish": swedish.Stem, "turkish": turkish.Stem,
}

// shortestStem keeps suffix rules from reducing short words to nothing in common but a syllable.
const shortestStem = 3

// stemmer changes only the ends of words and their spelling, so a prefix such
// as a- or ne- always keeps a word apart from its opposite.
type stemmer struct {
	snowball func(*snowballstem.Env) bool
	spelling *strings.Replacer
	// passes of suffix rules; in each, the longest suffix that fits is replaced.
	passes   [][]Entry
	fixed    map[string]string
	accented map[string]bool
}

func newStemmer(p *Pack) (*stemmer, error) {
	s := &stemmer{fixed: map[string]string{}, accented: map[string]bool{}}
	if name := p.Setting("stem.snowball"); name != "" {
		if s.snowball = snowballs[name]; s.snowball == nil {
			return nil, fmt.Errorf("unknown Snowball stemmer %q (have %s)", name, strings.Join(slices.Sorted(maps.Keys(snowballs)), ", "))
		}
	}
	var pairs []string
	for _, rule := range p.Entries("stem.spelling") {
		pairs = append(pairs, rule.Phrase, rule.Value)
	}
	s.spelling = strings.NewReplacer(pairs...)
	for _, list := range []string{"stem.suffix", "stem.then"} {
		var rules []Entry
		for _, rule := range p.Entries(list) {
			rules = append(rules, Entry{text.Fold(rule.Phrase), text.Fold(rule.Value)})
		}
		slices.SortStableFunc(rules, func(a, b Entry) int { return len(b.Phrase) - len(a.Phrase) })
		s.passes = append(s.passes, rules)
	}
	for _, word := range p.List("accented") {
		s.accented[norm.NFC.String(word)] = true
	}
	for _, entry := range p.Entries("stem.fixed") {
		if word := text.Fold(entry.Phrase); entry.Value == "" {
			s.fixed[word] = word + "="
		}
	}
	for _, entry := range p.Entries("stem.fixed") {
		if base := text.Fold(entry.Value); base != "" {
			s.fixed[text.Fold(entry.Phrase)] = cmp.Or(s.fixed[base], s.reduce(base))
		}
	}
	return s, nil
}

// Fold is [text.Fold], except for the few words that differ from another only by an accent.
func (p *Pack) Fold(word string) string {
	folded := text.Fold(word)
	if len(folded) != len(word) && len(folded) <= 4 {
		if lower := norm.NFC.String(strings.ToLower(word)); p.stemmer.accented[lower] {
			return lower
		}
	}
	return folded
}

// Stem returns what the inflected forms of a folded word have in common.
func (p *Pack) Stem(folded string) string {
	if stem, ok := p.stemmer.fixed[folded]; ok {
		return stem
	}
	return p.stemmer.reduce(folded)
}

func (s *stemmer) reduce(word string) string {
	if len(word) <= shortestStem {
		return word
	}
	word = s.spelling.Replace(word)
	if s.snowball != nil {
		env := snowballstem.NewEnv(word)
		s.snowball(env)
		word = env.Current()
	}
	for _, rules := range s.passes {
		for _, rule := range rules {
			if stem, ok := strings.CutSuffix(word, rule.Phrase); ok && len(stem)+len(rule.Value) >= shortestStem {
				word = stem + rule.Value
				break
			}
		}
	}
	return word
}
