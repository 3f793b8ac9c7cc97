package extract

import (
	"casebook/text"
	"casebook/vocab"
)

// Phrase returns r with the words around it that belong to the same noun phrase,
// its place included: "a large mass in the left lobe of the liver".
func (a *Analysis) Phrase(r Range) Range {
	const reach = 10
	s := a.Sentences[a.SentenceAt(r.From)]
	phrase := a.nameEndingAt(s.From, r.From+1).Join(r)
	for i := r.To; i < min(s.To, r.To+reach); i++ {
		if at := a.cueAt(i, s.To, cueAt); at.found() {
			i = at.end - 1
		} else if a.inName(i) {
			phrase.To = i + 1
		} else if !a.joinsNames(i) {
			break
		}
	}
	return phrase
}

// Clause returns the part of r's sentence between the nearest semicolons or words such as "but".
func (a *Analysis) Clause(r Range) Range {
	return a.between(r, func(i, limit int) bool {
		m := a.cueAt(i, limit, cueScopeEnd)
		return a.Words[i].symbol == ';' || m.found() && m.value == ""
	})
}

// Segment is [Analysis.Clause] cut also at commas and at "and".
func (a *Analysis) Segment(r Range) Range {
	return a.between(r, func(i, limit int) bool {
		return !a.marks[i].date && a.marks[i].value == 0 && (a.partsClauses(i, limit) && a.Words[i].starts&cueCurrent == 0 || a.Words[i].is&cueAnd != 0)
	})
}

func (a *Analysis) between(r Range, parts func(i, limit int) bool) Range {
	const reach = 25
	s := a.Sentences[a.SentenceAt(r.From)]
	from, to := r.From, r.To
	for from > max(s.From, r.From-reach) && !parts(from-1, s.To) {
		from--
	}
	for to < min(s.To, r.To+reach) && !parts(to, s.To) {
		to++
	}
	return Range{from, to}
}

// HeadOf returns the noun that a noun phrase is about: "mass" in "a large renal mass of the kidney".
func (a *Analysis) HeadOf(r Range) Range {
	head := r.From
	for i := r.From; a.language.adjectiveFirst && i < r.To && a.Words[i].is&cueOf == 0 && a.Words[i].symbol != '('; i++ {
		if a.isContent(i) {
			head = i
		}
	}
	return Range{head, head + 1}
}

// ReportStart returns the token at which the note starts to say what the test
// at r showed, or zero if it only says that the test was done or why.
func (a *Analysis) ReportStart(r Range) int {
	const farthest = 12
	s := a.Sentences[a.SentenceAt(r.From)]
	end := a.pastBracket(a.nameStartingAt(r.From, s.To).Join(r).To, s.To)
	for i := end; i < min(s.To, end+farthest); i++ {
		if w := a.Words[i]; w.symbol == ':' || w.is&cueReport != 0 || w.is&cueCopula != 0 && !a.isPassive(i, s.To) {
			return i + 1
		} else if w.starts&(cueNegateBefore|cueResult|cueDiagnosisWeak) != 0 && a.cueAt(i, s.To, cueNegateBefore|cueResult|cueDiagnosisWeak).found() {
			return i
		} else if w.symbol == ';' || w.is&cueVerb != 0 || w.symbol == ',' && a.termAt(min(i+1, s.To-1)) != nil {
			break
		}
	}
	if r.To < s.To && (a.termAt(r.To) != nil || a.Words[r.To].symbol == '(' || a.cueAt(r.To, s.To, cueLink).found() && !a.joinsNames(r.To) && a.Words[r.To].is&cueAt == 0) {
		return r.To // "ECG atrial fibrillation", "X-ray with effusion"
	}
	return 0
}

// TurnsToPatient reports whether a sentence is about the patient or the treatment, so that a report has ended.
func (a *Analysis) TurnsToPatient(s Range) bool {
	return a.hasCue(s, cuePatient|cueCurrent|cueDeed|cueDiagnosisBefore)
}

// IsCondition reports whether a value is a threshold or a goal ("return if over 38 °C") rather than a result.
func (a *Analysis) IsCondition(value Range) bool {
	v := a.valueAt(value.From)
	return a.marks[value.From].flags&flagHypothetical != 0 && v != nil && v.Comparator != "" && v.Comparator != "~"
}

// DosesOf returns the doses of the drug named at r.
func (a *Analysis) DosesOf(r Range) []Dose {
	return Overlapping(a.Doses, r, func(d *Dose) Range { return d.Drug })
}

// Prescription returns the drug at r with the dose, route, frequency and duration after it.
func (a *Analysis) Prescription(r Range) Range {
	const reach = 20
	s := a.Sentences[a.SentenceAt(r.From)]
	end := r.To
	for i := r.To; i < min(s.To, r.To+reach); i++ {
		w, t := a.Words[i], a.termAt(i)
		continues := w.symbol == ',' && i+1 < s.To && a.marks[i+1].value != 0
		if t.first(vocab.Drug, vocab.Disease, vocab.Finding, vocab.Procedure) != nil || a.partsClauses(i, s.To) && !continues ||
			w.is&(cueJoin|cueCopula|cueVerb) != 0 && a.marks[i].value == 0 || w.symbol == '+' {
			break
		}
		if a.marks[i].value != 0 || a.isContent(i) || a.Tokens[i].Kind == text.Number || w.symbol == ')' && a.openingBracket(r.From, i) < i {
			end = i + 1
		}
	}
	return Range{r.From, end}
}

// IsShortForm reports whether token i is written like an abbreviation or a symbol: "CEA", "Hg".
func (a *Analysis) IsShortForm(i int) bool {
	w := a.Words[i]
	return w.capitals > 1 || w.initial && len(w.Fold) <= 3
}

// Lasting returns the words after "lasting" or "for" in r's clause, which say how long it went on.
func (a *Analysis) Lasting(r Range) Range {
	clause, own := a.Clause(r), a.Segment(r)
	for i := r.To; i < clause.To; i++ {
		// A bare preposition ties a time only to its own segment.
		if m := a.cueAt(i, clause.To, cueLasting); m.found() && (own.Has(i) || !a.Words[i].IsGrammar()) {
			next := a.skip(m.end, clause.To, cueFunction|cueLink)
			if next < clause.To && a.valueAt(next) != nil && a.valueAt(next).Shape != Worded {
				return a.valueAt(next).Range
			}
			if !a.Words[i].IsGrammar() {
				return Range{max(r.To, i-1), min(clause.To, next+1)}
			}
		}
	}
	return Range{}
}

// SitesWithin returns the sites that single words inside a term name: the femur in "femoral fracture".
func (a *Analysis) SitesWithin(r Range) (sites []*vocab.Concept) {
	for _, w := range a.Words[r.From:r.To] {
		for _, s := range a.language.terms.sensesAt(w.term) {
			if a.language.vocab.KindAt(s.concept) == vocab.Site && !s.abbreviation {
				sites = append(sites, a.language.terms.concept(s))
			}
		}
	}
	return sites
}

// HasStatedPurpose reports whether the drug at r is said to be for a condition, which then needs no inferring.
func (a *Analysis) HasStatedPurpose(r Range) bool {
	limit := a.Sentences[a.SentenceAt(r.From)].To
	at := r.To
	for at < limit && a.marks[at].value != 0 {
		at++
	}
	m := a.cueAt(at, limit, cueResultFor)
	return m.found() && m.end < limit && a.marks[m.end].value == 0 && (a.namesConditionAt(m.end, limit) || a.Words[m.end].capitals > 1)
}
