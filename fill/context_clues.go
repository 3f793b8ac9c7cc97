package fill

import (
	"cmp"
	"slices"
	"strings"

	"casebook"
	"casebook/text"
	"casebook/vocab"
)

// subjectOf returns the best clue to an item's subject: the first that sets it apart from the items like it, or else the first.
func (fr *formReader) subjectOf(i int) (clue string, source int) {
	others := fr.alike[likeness(&fr.items[i])]
	for from, words := range fr.cluesOf(i) {
		if words == "" {
			continue
		}
		if slices.ContainsFunc(others, func(other int) bool { return fr.cluesOf(other)[from] != words }) {
			return words, from
		}
		if clue == "" && fr.frameOf(fr.withoutCondition(fr.items[i].Label)).bare {
			clue, source = words, from
		}
	}
	return clue, source
}

func (fr *formReader) cluesOf(i int) *[clueCount]string {
	if fr.clues[i] != nil {
		return fr.clues[i]
	}
	item, clues := &fr.items[i], new([clueCount]string)
	fr.clues[i] = clues // ends a cycle of conditions
	section, _, _ := strings.Cut(item.Section, ":")
	clues[fromNote], clues[fromSection] = fr.conceptWords(item.Note), fr.conceptWords(section)
	clues[fromName] = fr.conceptWords(strings.Join(nameWords.FindAllString(cmp.Or(item.Name, item.ID), -1), " "))
	clues[fromParent] = fr.parentSubject(item.When)
	if first := i; item.Repeats { // in a log of medicines, the dose is that of the row's medicine
		for first > 0 && fr.items[first-1].Group == item.Group && fr.items[first-1].Repeats {
			first--
		}
		for ; first < i && clues[fromGroup] == ""; first++ {
			if targets := fr.label(fr.items[first].Label).targets; fr.items[first].Skip == "" && len(targets) > 0 && targets[0].anchor.kind() == vocab.Drug {
				clues[fromGroup] = fr.items[first].Label
			}
		}
	}
	// "Vital signs" says nothing new of a temperature.
	if own := fr.label(item.Label).targets; len(own) > 0 && !own[0].anchor.isLiteral() && !fr.frameOf(fr.withoutCondition(item.Label)).bare {
		for from, words := range clues {
			if targets := fr.label(words).targets; len(targets) > 0 && len(targets[0].others) == 0 && targets[0].anchor.covers(own[0].anchor.concepts[0]) {
				clues[from] = ""
			}
		}
	}
	return clues
}

// parentSubject names what the item's branching parent is about, if it has just one.
func (fr *formReader) parentSubject(c *casebook.Condition) string {
	if c == nil || c.Not != nil {
		return ""
	}
	if c.Item == "" {
		var found []string
		for _, part := range slices.Concat(c.All, c.Any) {
			if words := fr.parentSubject(&part); (words != "" || len(c.Any) > 0) && !slices.Contains(found, words) {
				found = append(found, words)
			}
		}
		if len(found) == 1 || len(found) > 1 && len(c.All) > 0 {
			return found[len(found)-1] // the last test is the narrowest
		}
		return ""
	}
	at, known := fr.index[c.Item]
	if !known || c.Op == "!=" {
		return ""
	}
	parent := &fr.items[at]
	label := fr.withoutCondition(parent.Label)
	if chosen := slices.IndexFunc(parent.Options, func(o casebook.Option) bool { return o.Code == c.Value }); chosen >= 0 && parent.Type != casebook.YesNo {
		switch option := parent.Options[chosen].Label; fr.frameOf(option).sense {
		case senseUnknown: // "Other"
			return ""
		case "":
			if targets := fr.label(option).targets; parent.Type == casebook.MultiChoice || len(targets) > 0 && !targets[0].anchor.isLiteral() && !targets[0].anchor.describes() {
				return option
			}
		}
	}
	if len(parent.Synonyms) > 0 {
		return parent.Synonyms[0]
	}
	if fr.frameOf(label).bare {
		clue, _ := fr.subjectOf(at)
		return clue
	}
	return label
}

// explainsOther reports whether an item is asked when an option such as "Other" is chosen.
func (fr *formReader) explainsOther(c *casebook.Condition) bool {
	if c == nil || c.Op != "=" {
		return false
	}
	at, known := fr.index[c.Item]
	return known && slices.ContainsFunc(fr.items[at].Options, func(o casebook.Option) bool { return o.Code == c.Value && fr.frameOf(o.Label).sense == senseUnknown })
}

// conceptWords keeps, of a few words, those that name something without doubt.
func (fr *formReader) conceptWords(words string) string {
	if kept, found := fr.names[words]; found || words == "" || text.CountWords(words) > mostContextWords {
		return kept
	}
	var kept []string
	for _, a := range fr.analyses(words) {
		for _, p := range slices.Concat(fr.takeApart(a).groups...) {
			if !p.isLiteral() && !p.weak && !p.is(fr.known.drug) && !p.is(fr.known.disorder) && len(a.Text(p.Range)) > 1 {
				kept = append(kept, a.Text(p.Range))
			}
		}
		if len(kept) > 0 {
			break
		}
	}
	fr.names[words] = strings.Join(kept, " ")
	return fr.names[words]
}
