package extract

import (
	"slices"

	"casebook/vocab"
)

// Diagnosis is something that the note may give as the diagnosis of this episode.
type Diagnosis struct {
	Range
	// Concept is nil if the vocabulary does not know the words.
	Concept *vocab.Concept
	// Score is [Analysis.DiagnosisScore] of the best mention, raised a little by each further one.
	Score float64
}

// The scale of [Analysis.DiagnosisScore].
const (
	// DiagnosisStated is the least score of something that the note itself calls a diagnosis.
	DiagnosisStated = 3
	// DiagnosisPointed is the least score of what a test shows or a treatment is for.
	DiagnosisPointed = 1.5
)

// DiagnosisScore says how strongly the words around r make it the diagnosis of
// this episode. It is zero for what is denied, foreseen, past or someone else's.
func (a *Analysis) DiagnosisScore(r Range) float64 {
	q := a.Qualify(r)
	if q.Negated || q.Hypothetical || q.Generic || q.Other || q.Past {
		return 0
	}
	s := a.Sentences[a.SentenceAt(r.From)]
	score := 1.0
	switch before := a.diagnosisCueBefore(r, s.Range); {
	case s.Section == SectionDiagnosis || before&cueDiagnosisBefore != 0 || a.diagnosisCueAfter(r, s.Range):
		score = DiagnosisStated
	case before != 0:
		score = DiagnosisPointed
	}
	if q.Hedged && (score == DiagnosisStated || a.cueAt(q.Cue.From, q.Cue.To, cueDiagnosisWeak).end != q.Cue.To) {
		score = 0.5 // a suspicion, unlike "consistent with"
	}
	return score
}

// diagnosisCueBefore returns the cue that introduces r, as "diagnosis of" does all of a list after it.
func (a *Analysis) diagnosisCueBefore(r, s Range) cue {
	const farthest = 14
	conditions := 0
	for i := r.From - 1; i >= max(s.From, r.From-farthest); i-- {
		if m := a.cueAt(i, r.From, cueDiagnosisBefore|cueDiagnosisWeak); m.found() && a.marks[i].flags&flagNegated == 0 && !a.onlyMentionsDiagnosis(i, s) {
			if m.value == "confirm" && !a.isConfirmable(r) {
				return cueDiagnosisWeak
			}
			if a.Words[i].is&cueDiagnosisAfter != 0 && a.hasCue(Range{m.end, r.From}, cueScopeEnd) && !a.cueAt(i, r.From, cueDiagnosisBefore).found() {
				return 0
			}
			return m.cues
		}
		if t := a.termAt(i); t != nil && t.From == i && t.first(vocab.Disease, vocab.Finding) != nil {
			conditions++
		}
		w := a.Words[i]
		end := a.cueAt(i, r.From, cueScopeEnd)
		if w.symbol == ';' || end.found() && (conditions > 0 || a.cueBefore(s.From, end.end, cueDiagnosisBefore|cueDiagnosisWeak) == end.end) || w.is&cueVerb != 0 && w.is&cueReport == 0 {
			return 0
		}
	}
	return 0
}

// onlyMentionsDiagnosis reports whether the cue at token i is part of a phrase that announces none: "diagnostic work-up".
func (a *Analysis) onlyMentionsDiagnosis(i int, s Range) bool {
	for k := max(s.From, i-longestCue); k <= i; k++ {
		if m := a.cueAt(k, s.To, cueDiagnosisNone); m.end > i {
			return true
		}
	}
	return false
}

// isConfirmable tells "confirmed lymphoma", a diagnosis, from "confirmed the splenomegaly", a mere finding.
func (a *Analysis) isConfirmable(r Range) bool {
	terms := a.termsOver(r)
	return a.marks[r.From].flags&flagEnded == 0 && (len(terms) == 0 || slices.ContainsFunc(terms, func(t term) bool { return t.first(vocab.Finding) == nil }))
}

func (a *Analysis) diagnosisCueAfter(r, s Range) bool {
	end := a.pastBracket(a.Phrase(r).To, s.To)
	return a.cueAt(end, s.To, cueDiagnosisAfter).found() || a.cueAt(a.skip(end, s.To, cueCopula|cueAdverb), s.To, cueDiagnosisAfter).found()
}

// Diagnoses returns the note's candidates for its final diagnosis, best first:
// its diseases, and whatever else it calls a diagnosis.
func (a *Analysis) Diagnoses() []Diagnosis {
	const perRepeat, mostRepeats = 0.25, 4
	var found []Diagnosis
	index, repeats := map[*vocab.Concept]int{}, map[*vocab.Concept]int{}
	for _, m := range a.Mentions {
		if !m.Concept.Kind.IsCondition() && m.Concept.Kind != vocab.Unknown || len(m.Concept.Parents) == 0 && m.Concept.Kind != vocab.Unknown {
			continue
		}
		score := a.DiagnosisScore(m.Range)
		if score == 0 || m.Concept.Kind == vocab.Finding && score < DiagnosisStated {
			continue
		}
		repeats[m.Concept]++
		if at, seen := index[m.Concept]; !seen {
			index[m.Concept], found = len(found), append(found, Diagnosis{m.Range, m.Concept, score})
		} else if score >= found[at].Score {
			found[at] = Diagnosis{m.Range, m.Concept, score}
		}
	}
	for i := range found {
		found[i].Score += perRepeat * float64(min(repeats[found[i].Concept]-1, mostRepeats))
	}
	found = append(found, a.unknownDiagnoses()...)
	slices.SortStableFunc(found, func(x, y Diagnosis) int {
		if x.Score != y.Score {
			return int((y.Score - x.Score) * 100)
		}
		return y.From - x.From // the last word counts most
	})
	return found
}

// unknownDiagnoses returns the names after "diagnosis of" in which the vocabulary knows no disease.
func (a *Analysis) unknownDiagnoses() (found []Diagnosis) {
	for _, s := range a.Sentences {
		for i := s.From; i < s.To; i++ {
			m := a.cueAt(i, s.To, cueDiagnosisBefore)
			if !m.found() || m.end == s.To || m.value == "confirm" || a.Words[m.end-1].is&cueFunction == 0 && a.Words[m.end].is&cueOf == 0 {
				continue
			}
			const rest = 5 // tokens, for a name with "and" or "non" in it
			n := a.nameStartingAt(m.end, s.To)
			whole := Range{n.From, min(n.To+rest, a.Clause(Range{i, m.end}).To)}
			known := slices.ContainsFunc(a.MentionsIn(n.Range), func(m Mention) bool { return m.Concept.Kind != vocab.Site && len(m.Concept.Parents) > 0 }) ||
				slices.ContainsFunc(a.MentionsIn(whole), func(m Mention) bool { return m.Concept.Kind == vocab.Disease && !m.Negated })
			if !n.Empty() && !known && a.DiagnosisScore(n.Range) >= DiagnosisStated {
				found = append(found, Diagnosis{Range: n.Range, Score: DiagnosisStated})
			}
		}
	}
	return found
}
