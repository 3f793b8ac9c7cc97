package preannotate

import (
	"slices"
	"strings"

	"casebook/extract"
	"casebook/vocab"
)

// language is a pack's lists and the user's terms, compiled for one language. docs/annotation.md explains the lists.
type language struct {
	ambiguousSide, status, instruction   extract.Phrases
	dosage, times, every, interval, form extract.Phrases
	clock, hour                          extract.Phrases
	age, and, of, number                 extract.Phrases
	sides, procedures                    []*vocab.Concept
	notSides                             []string
	vague                                map[*vocab.Concept]bool
	abbreviations                        abbreviations
	expansions                           *expansions
	terms                                termNode
}

func (p *Annotator) compile(code string) (*language, error) {
	pack, err := p.analyzer.Packs.Pack(code)
	if err != nil {
		return nil, err
	}
	l := &language{abbreviations: abbreviations{byFirst: map[string][]*abbreviation{}}, expansions: expansionsOf(p.analyzer.Vocab, code)}
	for name, list := range map[string]*extract.Phrases{
		"side.ambiguous": &l.ambiguousSide, "status": &l.status, "instruction": &l.instruction,
		"dosage": &l.dosage, "dosage.times": &l.times, "dosage.every": &l.every, "dosage.interval": &l.interval, "dosage.form": &l.form,
		"time.clock": &l.clock, "time.hour": &l.hour, "value.age": &l.age, "and": &l.and, "of": &l.of, "number": &l.number,
	} {
		*list = extract.NewPhrases(pack, name)
	}
	for name, list := range map[string]*[]*vocab.Concept{"side.concepts": &l.sides, "procedure.concepts": &l.procedures} {
		for _, id := range pack.List(name) {
			if concept := p.analyzer.Vocab.Concept(id); concept != nil {
				*list = append(*list, concept)
			}
		}
	}
	l.notSides = pack.List("side.never")
	l.vague = map[*vocab.Concept]bool{}
	for _, id := range pack.List("vague.concepts") {
		l.vague[p.analyzer.Vocab.Concept(id)] = true
	}
	// The pack has loaded, so no label fails.
	read := func(label string) *extract.Analysis {
		analysis, _ := p.analyzer.AnalyzeLabel(label, code)
		return analysis
	}
	listed := listedAbbreviations(p.analyzer.Vocab, read)
	for _, entry := range slices.Backward(pack.Entries("abbreviation")) {
		listed = append(listed, abbreviation{short: entry.Phrase, long: entry.Value})
	}
	for _, entry := range listed {
		if short := read(entry.short); len(short.Tokens) > 0 && short.Tokens[0].Start == 0 {
			l.abbreviations.add(entry, short.Tokens[0].In(entry.short))
		}
	}
	for _, class := range p.schema.Classes {
		for _, term := range class.Terms {
			l.terms.add(read(strings.TrimSpace(term)), class.Label)
		}
	}
	return l, nil
}

// listedAbbreviations joins the user's expansions of each short form, and finds what a single one names.
func listedAbbreviations(v *vocab.Vocabulary, read func(string) *extract.Analysis) []abbreviation {
	var shorts []string
	longs := map[string][]string{}
	for _, entry := range v.Abbreviations() {
		if longs[entry.Short] == nil {
			shorts = append(shorts, entry.Short)
		}
		if !slices.Contains(longs[entry.Short], entry.Long) {
			longs[entry.Short] = append(longs[entry.Short], entry.Long)
		}
	}
	listed := make([]abbreviation, len(shorts))
	for i, short := range shorts {
		listed[i] = abbreviation{short: short, long: strings.Join(longs[short], "; ")}
		if long := read(listed[i].long); len(long.Mentions) == 1 && long.Mentions[0].Range == tokens(0, len(long.Tokens)) {
			listed[i].concept = long.Mentions[0].Concept
		}
	}
	return listed
}
