// Package lang holds what Casebook knows of each language. A language is a
// folder of word lists, called a pack, which a user can supply or extend.
package lang

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"
)

// Pack is one language's data. It is read-only and safe for concurrent use.
type Pack struct {
	Code string
	// Files holds the pack's sources by name, from which [Parse] makes it again.
	Files   map[string]string
	lists   map[string][]Entry
	stemmer *stemmer
}

// Entry is one phrase of a list, with the value that its line gives after " = ".
type Entry struct{ Phrase, Value string }

// requiredLists are those without which rules would take every denied finding for a present one.
var requiredLists = []string{"negation.list", "function"}

// Parse makes a pack from its files. Each .txt file holds lists: a line
// "[name]" and then phrases, separated by semicolons or line breaks. Lists of
// the same name are joined.
func Parse(code string, files map[string]string) (*Pack, error) {
	p := &Pack{Code: code, Files: files, lists: map[string][]Entry{}}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if path.Ext(name) != ".txt" {
			continue
		}
		if err := parseLists(name, files[name], p.lists); err != nil {
			return nil, fmt.Errorf("language pack %s: %w", code, err)
		}
	}
	for _, name := range requiredLists {
		if len(p.lists[name]) == 0 {
			return nil, fmt.Errorf("language pack %s: it has no list [%s]; see docs/languages.md", code, name)
		}
	}
	var err error
	if p.stemmer, err = newStemmer(p); err != nil {
		return nil, fmt.Errorf("language pack %s: %w", code, err)
	}
	return p, nil
}

// Entries returns a list; it is empty if the pack has none of that name.
func (p *Pack) Entries(list string) []Entry { return p.lists[list] }

// List returns a list's phrases.
func (p *Pack) List(list string) []string {
	phrases := make([]string, len(p.lists[list]))
	for i, entry := range p.lists[list] {
		phrases[i] = entry.Phrase
	}
	return phrases
}

// Setting returns the last phrase of a list, so that a user's folder overrides the built-in one.
func (p *Pack) Setting(list string) string {
	if entries := p.lists[list]; len(entries) > 0 {
		return entries[len(entries)-1].Phrase
	}
	return ""
}

func parseLists(name, content string, lists map[string][]Entry) error {
	if !utf8.ValidString(content) {
		return fmt.Errorf("%s is not UTF-8; save it as UTF-8", name)
	}
	list, number := "", 0
	for line := range strings.Lines(strings.TrimPrefix(content, "\uFEFF")) {
		number++
		line = strings.TrimSpace(line)
		switch heading, isHeading := listHeading(line); {
		case line == "" || line[0] == '#':
		case isHeading:
			list = heading
		case list == "":
			return fmt.Errorf("%s:%d: phrases come before the first [list name]", name, number)
		default:
			phrases, value := line, ""
			if at := strings.LastIndex(line, " = "); at >= 0 {
				phrases, value = line[:at], strings.TrimSpace(line[at+3:])
			}
			for phrase := range strings.SplitSeq(phrases, ";") {
				for _, spelled := range expand(phrase) {
					if spelled = strings.TrimSpace(spelled); spelled != "" {
						lists[list] = append(lists[list], Entry{spelled, value})
					}
				}
			}
		}
	}
	return nil
}

func listHeading(line string) (name string, ok bool) {
	if !strings.HasPrefix(line, "[") || !strings.HasSuffix(line, "]") || strings.Contains(line, ";") {
		return "", false
	}
	return strings.ToLower(strings.TrimSpace(line[1 : len(line)-1])), true
}

// expand spells out each group of alternatives: "no {sign|signs} of" is two phrases.
func expand(phrase string) []string {
	before, rest, opened := strings.Cut(phrase, "{")
	group, after, closed := strings.Cut(rest, "}")
	if !opened || !closed || !strings.Contains(group, "|") {
		return []string{phrase}
	}
	var phrases []string
	tails := expand(after)
	for alternative := range strings.SplitSeq(group, "|") {
		for _, tail := range tails {
			phrases = append(phrases, before+alternative+tail)
		}
	}
	return phrases
}
