package formgen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"casebook"
	"casebook/extract"
	"casebook/text"
	"casebook/vocab"
)

// Filling is a form with its gold answers.
type Filling struct {
	Form *casebook.Form
	// Gold may be empty; then nothing is proposed for being rare.
	Gold []casebook.Filled
}

// proposer looks at the items of one form.
type proposer struct {
	*terms
	form  *casebook.Form
	items []proposal
}

type proposal struct {
	*casebook.Item
	kind    factKind
	term    *term
	concept *vocab.Concept
	letters Vector
	// notes counts those that fill it, on all forms. It is zero without gold.
	notes    int
	measured bool
}

// Propose suggests merges, drops and renames for built forms, at most one for
// an item, leaving out the items that known revisions already deal with.
func Propose(forms []Filling, known []Revision, analyzer *extract.Analyzer) []Revision {
	terms, settled := newTerms(analyzer), map[string]bool{}
	for _, r := range known {
		settled[r.Item] = true
	}
	notes, measured := map[string]int{}, map[string]bool{}
	for _, f := range forms {
		for _, filled := range f.Gold {
			for _, a := range filled.Answers {
				notes[a.Item]++
				measured[a.Item] = measured[a.Item] || strings.ContainsAny(strings.Join(a.Values, ""), "0123456789")
			}
		}
	}
	var revisions []Revision
	for _, f := range forms {
		p := newProposer(terms, f.Form, notes, measured)
		for i := range p.items {
			item := &p.items[i]
			if r := p.propose(item); r.Action != "" && !settled[item.ID] {
				r.Status, r.Item, r.Label, settled[item.ID] = Proposed, item.ID, item.Label, true
				revisions = append(revisions, r)
			}
		}
	}
	slices.SortStableFunc(revisions, func(a, b Revision) int {
		return cmp.Or(strings.Compare(a.Action, b.Action), strings.Compare(text.Fold(a.To), text.Fold(b.To)))
	})
	return revisions
}

func newProposer(terms *terms, form *casebook.Form, notes map[string]int, measured map[string]bool) *proposer {
	p := &proposer{terms: terms, form: form}
	dimensions := numbering[embedFeature]{}
	for i := range form.Items {
		item := &form.Items[i]
		kind, built := kindOfID(item.ID)
		if !built {
			continue
		}
		t := terms.of(item.Label, form.Lang, "", itemKinds[kind].kinds)
		concept := t.concept
		if len(item.Concepts) == 1 {
			concept = cmp.Or(terms.vocabulary().Concept(item.Concepts[0]), concept)
		}
		letters := sparse{}
		for _, dimension := range describe(Phrase{Text: item.Label}, dimensions)[2] {
			letters[dimension] = 1
		}
		p.items = append(p.items, proposal{item, kind, t, concept, letters.unit(), notes[item.ID], measured[item.ID]})
	}
	return p
}

func (p *proposer) propose(item *proposal) Revision {
	for _, rule := range []func(*proposal) Revision{p.tooGeneral, p.sameThing, p.withDetail, p.kindOfAnother, p.noTest, p.betterLabel} {
		if r := rule(item); r.Action != "" {
			return r
		}
	}
	return Revision{}
}

func (p *proposer) nameOf(c *vocab.Concept) string {
	for _, other := range p.items {
		if other.concept == c {
			return other.Label
		}
	}
	return p.preferred(c, p.form.Lang)
}

func (p *proposer) tooGeneral(item *proposal) Revision {
	if item.concept == nil || !isRoot(item.concept) {
		return Revision{}
	}
	return Revision{Action: Drop, Reason: "it names no particular " + item.concept.Kind.String()}
}

// sameThing merges the less used of two items that differ only in spelling.
func (p *proposer) sameThing(item *proposal) Revision {
	const alike = 0.85
	for i := range p.items {
		other := &p.items[i]
		if other.kind != item.kind || item.concept != nil && other.concept != item.concept || digitsOf(other.Label) != digitsOf(item.Label) ||
			cmp.Or(compareTrueFirst(other.concept != nil, item.concept != nil), item.notes-other.notes, strings.Compare(other.ID, item.ID)) >= 0 {
			continue
		}
		if item.concept != nil {
			return Revision{Action: Merge, To: other.Label, Reason: "both labels name one concept"}
		}
		if item.letters.Dot(other.letters) >= alike {
			return Revision{Action: Merge, To: other.Label, Reason: "the labels are spelled almost alike"}
		}
	}
	return Revision{}
}

func digitsOf(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return r < '0' || r > '9' }), " ")
}

// withDetail merges "severe pain in the left knee" into what it is a case of.
func (p *proposer) withDetail(item *proposal) Revision {
	head := item.term.head
	if item.concept != nil || head == nil || isRoot(head) || item.notes > 1 || item.kind == diagnosisFact || !item.term.kinds.has(head.Kind) || p.nameOf(head) == "" {
		return Revision{}
	}
	return Revision{Action: Merge, To: p.nameOf(head), Reason: fmt.Sprintf("it is %q with details that other notes are unlikely to repeat", p.nameOf(head))}
}

// kindOfAnother merges a history item that one note fills into its direct
// parent, if that is on the form or gathers another such item.
func (p *proposer) kindOfAnother(item *proposal) Revision {
	if item.kind != conditionFact || item.concept == nil || item.notes != 1 {
		return Revision{}
	}
	for _, parent := range item.concept.Parents {
		if isRoot(parent) || p.nameOf(parent) == "" {
			continue
		}
		for _, other := range p.items {
			switch {
			case other.kind != conditionFact || other.concept == nil || other.ID == item.ID:
			case other.concept == parent:
				return Revision{Action: Merge, To: other.Label, Reason: fmt.Sprintf("one note fills it, and it is a kind of %q, which the form also asks", other.Label)}
			case other.notes == 1 && slices.Contains(other.concept.Parents, parent):
				return Revision{Action: Merge, To: p.nameOf(parent), Reason: fmt.Sprintf("one note fills it and one fills %q; both are kinds of %q", other.Label, p.nameOf(parent))}
			}
		}
	}
	return Revision{}
}

func (p *proposer) noTest(item *proposal) Revision {
	plainWord := !strings.ContainsFunc(item.Label, func(r rune) bool { return !unicode.IsLower(r) })
	switch {
	case item.kind != resultFact || item.concept != nil || item.term.head != nil:
	case item.term.onlyFillers:
		return Revision{Action: Drop, Reason: "it does not say what was measured"}
	case plainWord && item.notes == 1 && !item.measured:
		return Revision{Action: Drop, Reason: "it is one word that names no known test, and its only result is no measurement"}
	}
	return Revision{}
}

func (p *proposer) betterLabel(item *proposal) Revision {
	preferred := p.preferred(item.concept, p.form.Lang)
	if preferred == "" || p.of(preferred, p.form.Lang, "", item.term.kinds).stem == item.term.stem || isAbbreviation(preferred) {
		return Revision{}
	}
	if isAbbreviation(item.Label) {
		return Revision{Action: Rename, To: preferred, Reason: "it is an abbreviation"}
	}
	if item.kind == diagnosisFact { // its own words are usually more exact
		return Revision{}
	}
	return Revision{Action: Rename, To: preferred, Reason: "that is the vocabulary's preferred term"}
}
