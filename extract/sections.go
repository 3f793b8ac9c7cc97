package extract

import (
	"slices"

	"casebook/text"
	"casebook/vocab"
)

// The kinds of section that change how findings are read. Packs may name others.
const (
	SectionFamily     = "family"
	SectionHistory    = "history"
	SectionMedication = "medication"
	SectionAllergy    = "allergy"
	SectionExam       = "exam"
	SectionDiagnosis  = "diagnosis"
	SectionDifferent  = "differential"
	SectionTreatment  = "treatment"
	SectionPlan       = "plan"
)

// runInHeading reports whether a heading with its colon starts at token i, even in the middle of a line.
func (a *Analysis) runInHeading(i int) bool {
	m := a.cueAt(i, len(a.Words), cueHeading)
	if !m.found() || a.Tokens[i].Gap < text.Line && (a.Words[i-1].is&cueFunction != 0 || a.insideHeading(i, m.end)) {
		return false
	}
	if a.symbolAt(m.end) == '.' {
		m.end++
	}
	return a.symbolAt(m.end) == ':'
}

func (a *Analysis) insideHeading(i, end int) bool { return a.cueBefore(0, end, cueHeading) < i }

// isSurveyLetter reports whether token i heads one step of an ABCDE survey.
func (a *Analysis) isSurveyLetter(i int) bool {
	w := a.Words[i]
	if !w.upper || len(w.Fold) != 1 || w.Fold[0] < 'a' || w.Fold[0] > 'e' || a.glued(i) && a.symbolAt(i-1) != '.' {
		return false
	}
	partOfTerm := i > 0 && a.language.terms.continues(a.Words[i-1], w) && a.Tokens[i].Gap < text.Line
	return !partOfTerm && (a.symbolAt(i+1) == ':' || a.symbolAt(i+1) == ')' && a.symbolAt(i-1) != '(')
}

// heading returns the kind of section that a sentence opens, and where its content starts.
func (a *Analysis) heading(s Range) (kind string, content int) {
	i := s.From
	for i < s.To-1 && a.Tokens[i].Kind != text.Word {
		i++ // bullets and numbering
	}
	if a.isSurveyLetter(i) {
		return SectionExam, min(i+2, s.To)
	}
	m := a.cueAt(i, s.To, cueHeading)
	if !m.found() {
		return "", s.From
	}
	end := m.end
	if a.symbolAt(end) == '.' && end+1 < s.To {
		end++
	}
	switch {
	case end < s.To && (a.symbolAt(end) == ':' || a.symbolAt(end) == '-' && !a.glued(end+1)):
		return m.value, end + 1
	case end == s.To:
		return m.value, end
	case a.Words[m.end-1].upper && len(a.Words[m.end-1].Fold) > 2 && !a.Words[end].upper && a.Tokens[end].Kind == text.Word:
		return m.value, end
	}
	return "", s.From
}

// findSections gives each sentence the section of the heading above it.
func (a *Analysis) findSections() {
	section, last, opener, ownLine := "", "", 0, false
	examined := false
	for n := range a.Sentences {
		s := &a.Sentences[n]
		kind, content := a.heading(s.Range)
		if kind == "therapy" { // the home therapy if it comes with the history, else this episode's
			if kind = SectionTreatment; last == SectionHistory || last == SectionAllergy || last == SectionFamily {
				kind = SectionMedication
			}
		}
		if kind == "history or exam" { // the Spanish "AP" heads both the history and the lungs
			if kind = SectionHistory; examined {
				kind = SectionExam
			}
		}
		examined = examined || kind == SectionExam
		switch gap := a.Tokens[s.From].Gap; {
		case kind != "" && !a.isLabel:
			section, last, opener = kind, kind, n
			ownLine = content == s.To && (s.To == len(a.Tokens) || a.Tokens[s.To].Gap >= text.Line)
			s.Heading = Range{s.From, content}
		case ownLine && n == opener+1:
		case gap == text.Paragraph, gap == text.Line && !ownLine && a.Words[s.From].symbol == 0:
			section = ""
		case a.leavesSection(section, s.Range, ownLine):
			section, last = "", ""
		}
		s.Section = section
	}
}

// leavesSection reports whether a sentence returns to the present story without a heading of its own.
func (a *Analysis) leavesSection(section string, s Range, ownLine bool) bool {
	switch section {
	case SectionFamily:
		return !a.hasCue(s, cueOther) && (!ownLine || a.hasCue(s, cuePatient|cueCurrent))
	case SectionAllergy, SectionDifferent:
		return !ownLine
	case SectionHistory, SectionMedication:
		return a.hasCue(s, cueCurrent|cueDrugGiven) || a.examinesPatient(s)
	case SectionPlan, SectionDiagnosis:
		return a.hasCue(s, cueCurrent|cueDrugGiven)
	}
	return false
}

// examinesPatient reports whether a sentence gives a vital sign, in a number or in a word such as "alert".
func (a *Analysis) examinesPatient(s Range) bool {
	isVital := func(test *vocab.Concept) bool { return test.IsA(a.language.vitalSign) }
	return slices.ContainsFunc(a.MeasurementsIn(s), func(m Measurement) bool { return isVital(m.Test) }) ||
		slices.ContainsFunc(a.termsOver(s), func(t term) bool {
			state := t.first(vocab.Finding)
			return state != nil && isNormalState(state) && len(state.Readings) > 0 && isVital(state.Readings[0].Test)
		})
}

func (a *Analysis) hasCue(r Range, wanted cue) bool {
	for i := r.From; i < r.To; i++ {
		if a.cueAt(i, r.To, wanted).found() {
			return true
		}
	}
	return false
}
