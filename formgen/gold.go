package formgen

import (
	"cmp"
	"slices"

	"casebook"
)

// Who gives a gold answer.
const (
	byCorpus   = "corpus"   // the annotations alone
	byAnalysis = "analysis" // the note analysis had a part in it
	byTable    = "table"    // the user's diagnoses
)

// Gold fills the group's form for one of its notes.
func (g *Group) Gold(n *Note) *casebook.Sheet {
	type filling struct {
		position int
		fact     *fact
	}
	var fillings []filling
	for i := range n.facts {
		g.names.fills(&n.facts[i], func(e *entry, _ bool) {
			if position, asked := g.positions[e]; asked {
				fillings = append(fillings, filling{position, &n.facts[i]})
			}
		})
	}
	slices.SortStableFunc(fillings, func(a, b filling) int { return a.position - b.position })
	sheet := &casebook.Sheet{
		Filled: casebook.Filled{ID: n.ID, Form: g.Form.ID, Patient: n.Meta[casebook.MetaPatient], Answers: []casebook.Answer{}},
		Notes:  []*casebook.Document{&n.Document},
	}
	var facts []*fact
	for i, f := range fillings {
		if facts = append(facts, f.fact); i+1 < len(fillings) && fillings[i+1].position == f.position {
			continue
		}
		item := &g.Form.Items[f.position]
		answer := n.answer(item.Type, facts)
		answer.Item, facts = item.ID, facts[:0]
		sheet.Answers = append(sheet.Answers, answer)
	}
	return sheet
}

// answer says what the facts, which are in text order, come to.
func (n *Note) answer(itemType casebook.ItemType, facts []*fact) (a casebook.Answer) {
	switch itemType {
	case casebook.YesNo:
		a, facts = yesOrNo(facts)
	case casebook.Diagnosis:
		a.Values = []string{casebook.Yes}
	case casebook.Text:
		facts = n.regimens(facts)
	default:
	}
	a.By = byCorpus
	for i, f := range facts {
		a.Evidence = n.appendQuote(a.Evidence, f.at)
		if repeated := i > 0 && facts[i-1].value == f.value; !f.value.empty() && !repeated {
			a.Values = append(a.Values, f.value.in(n.Text))
			a.Details = append(a.Details, casebook.Detail{Evidence: n.appendQuote(nil, f.value)})
			a.Evidence = n.appendQuote(a.Evidence, f.value)
		}
		switch {
		case f.source == fromTable:
			a.By = byTable
		case f.source != fromCorpus || f.kind == diagnosisFact || f.kind != resultFact && f.stated.polarity == 0:
			a.By = byAnalysis
		}
	}
	return a
}

func (n *Note) appendQuote(quotes []casebook.Evidence, at extent) []casebook.Evidence {
	quote := n.Quote(int(at.start), int(at.end))
	if at.empty() || slices.Contains(quotes, quote) {
		return quotes
	}
	return append(quotes, quote)
}

// certainty orders the ways in which a note can speak of one thing. History
// asks whether the patient ever had it, so a later "no" does not undo a "yes".
func certainty(f *fact) int {
	switch {
	case f.polarity != negative && f.modality <= actual:
		return 4
	case f.polarity == negative && f.modality <= actual:
		return 3 // a suspicion, then ruled out
	case f.modality == hedged:
		return 2
	}
	return 1
}

// yesOrNo returns the answer of the most certain facts, and those facts. The corpus's word beats the analysis's.
func yesOrNo(facts []*fact) (a casebook.Answer, deciding []*fact) {
	best := slices.MinFunc(facts, func(a, b *fact) int {
		return cmp.Or(certainty(b)-certainty(a), compareTrueFirst(a.stated.polarity != 0, b.stated.polarity != 0), cmp.Compare(a.polarity, b.polarity))
	})
	a.Values, a.Attrs = []string{casebook.Yes}, casebook.Attrs{casebook.AttrModality: modalityNames[max(best.modality, actual)]}
	var permanence uint8
	for _, f := range facts {
		if f.polarity == best.polarity && certainty(f) == certainty(best) && (f.stated.polarity != 0) == (best.stated.polarity != 0) {
			deciding, permanence = append(deciding, f), max(permanence, f.permanence)
		}
		a.Conflict = a.Conflict || f.polarity != best.polarity && f.modality <= actual && best.modality <= actual
	}
	if best.polarity == negative {
		a.Values[0] = casebook.No
	} else if permanence != 0 && best.kind == conditionFact {
		a.Attrs[casebook.AttrPermanence] = permanenceNames[permanence]
	}
	return a, deciding
}

// regimens returns the mentions of a drug that give a dose, each wording once, or else the first mention.
func (n *Note) regimens(facts []*fact) []*fact {
	var dosed []*fact
	for _, f := range facts {
		if f.value != f.at && !slices.ContainsFunc(dosed, func(o *fact) bool { return o.value.in(n.Text) == f.value.in(n.Text) }) {
			dosed = append(dosed, f)
		}
	}
	if len(dosed) == 0 {
		return facts[:1]
	}
	return dosed
}

// Diagnoses returns the labels of the note's diagnoses, and of its past ones if it has no other.
func (d *Dataset) Diagnoses(n *Note) (final, earlier []string) {
	for i := range n.facts {
		if f := &n.facts[i]; f.kind == diagnosisFact && !slices.Contains(final, f.term.text) {
			final = append(final, f.term.text)
		}
	}
	for _, t := range n.earlier {
		earlier = append(earlier, t.text)
	}
	return final, earlier
}
