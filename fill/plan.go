package fill

import (
	"slices"
	"strings"

	"casebook"
	"casebook/extract"
	"casebook/text"
	"casebook/vocab"
)

// plan is a form made ready for notes in one language. It indexes every target
// by its anchor, so that the work on a note does not grow with the form.
type plan struct {
	questions []*question
	known     *landmarks
	lists     noteLists
	queries   int
	byConcept map[*vocab.Concept][]lookup
	byStem    map[string][]lookup
	// byNarrower finds the targets that a denial of a whole class answers.
	byNarrower        map[*vocab.Concept][]lookup
	results           resultIndex
	fillers, numerals extract.Phrases
	// byName finds the items that a tagger's label names.
	byName map[string][]*question
	// takesPartly marks the queries of diagnoses, whose labels often have more detail than a note repeats.
	takesPartly map[int]bool
}

// lookup is a target together with the query, of an item or an option, that wants it.
type lookup struct {
	query int
	*target
}

func (f *Filler) makePlan(code string) (*plan, error) {
	pack, err := f.analyzer.Packs.Pack(code)
	if err != nil {
		return nil, err
	}
	languages := []string{f.formLanguage, code}
	if f.formLanguage == "" {
		languages = []string{code, "en"}
	}
	for _, other := range f.otherLanguages {
		if !slices.Contains(languages, other) {
			languages = append(languages, other)
		}
	}
	p := &plan{
		known: findLandmarks(f.analyzer.Vocab), byConcept: map[*vocab.Concept][]lookup{},
		byStem: map[string][]lookup{}, byNarrower: map[*vocab.Concept][]lookup{},
		byName: map[string][]*question{}, takesPartly: map[int]bool{},
	}
	r := &reader{
		analyzer: f.analyzer, pack: pack, languages: slices.Compact(languages), known: p.known,
		lists: map[[2]string]extract.Phrases{},
	}
	p.fillers, p.numerals = extract.NewPhrases(pack, "label.filler"), extract.NewPhrases(pack, "numeral")
	if f.formLanguage == "" {
		r.orderLanguages(f.form)
	}
	p.lists = newNoteLists(pack)
	for _, q := range r.readForm(f.form, f.needed) {
		p.add(q)
	}
	return p, nil
}

func (p *plan) add(q *question) {
	q.query, q.subjectQuery = p.index(q.searched()), p.index(q.subject)
	for i := range q.options {
		q.options[i].query = p.index(q.options[i].targets)
	}
	if q.item.Type == casebook.Result {
		p.results.add(q)
	}
	p.takesPartly[q.query] = q.item.Type == casebook.Diagnosis
	for _, name := range slices.Compact([]string{nameKey(q.item.ID), nameKey(q.item.Label)}) {
		p.byName[name] = append(p.byName[name], q)
	}
	p.questions = append(p.questions, q)
}

// nameKey makes "Sign_symptom" and "sign symptom" one name.
func nameKey(name string) string { return separators.Replace(text.Fold(name)) }

var separators = strings.NewReplacer(" ", "", "_", "", "-", "")

func (p *plan) index(targets []target) (query int) {
	query, p.queries = p.queries, p.queries+1
	for i := range targets {
		t := &targets[i]
		if t.anchor.isLiteral() {
			p.byStem[t.anchor.stems[0]] = append(p.byStem[t.anchor.stems[0]], lookup{query, t})
		}
		for _, c := range t.anchor.concepts {
			p.byConcept[c] = append(p.byConcept[c], lookup{query, t})
			for _, class := range c.Ancestors() {
				if c.Kind == vocab.Drug && class.Kind == vocab.Drug && class != p.known.drug {
					p.byNarrower[class] = append(p.byNarrower[class], lookup{query, t})
				}
			}
		}
	}
	return query
}
