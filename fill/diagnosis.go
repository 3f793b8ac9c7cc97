package fill

import (
	"slices"

	"casebook"
	"casebook/extract"
	"casebook/vocab"
)

// answerDiagnosis says yes if the item is the note's final diagnosis, and no if it was ruled out.
func (s *search) answerDiagnosis(q *question) (found []candidate) {
	sightings := s.relevant(q, q.query)
	best, score, lastAsserted := -1, 0.0, -1
	for i := range sightings {
		if sightings[i].asserted() && !sightings[i].Hedged {
			lastAsserted = i
		}
	}
	for i := range sightings {
		seen := &sightings[i]
		if seen.Negated && seen.fit == fitSame && !seen.Past && i > lastAsserted && score < extract.DiagnosisStated {
			best, score = i, 0
		} else if own := s.DiagnosisScore(seen.Range); seen.asserted() && seen.fit != fitImplied && own >= max(score, 1) && s.isFinal(seen, own) {
			best, score = i, own
		}
	}
	if best < 0 {
		return nil
	}
	c := s.quoteSighting(casebook.Yes, &sightings[best])
	c.rank, c.firm = rankStated, true
	if sightings[best].Negated {
		c.value, c.rank = casebook.No, rankDenied
	} else if score < extract.DiagnosisStated {
		c.confidence = sureHedged
	}
	return []candidate{c}
}

// isFinal weighs a sighting against the note's other candidates for its diagnosis.
func (s *search) isFinal(seen *sighting, score float64) bool {
	if !s.ranked {
		s.diagnoses, s.ranked = s.Diagnoses(), true
	}
	exact := seen.fit == fitSame
	specific := exact && (len(seen.target.others) > 0 || seen.concept == nil)
	isSymptom := seen.concept != nil && seen.concept.Kind == vocab.Finding && !specific
	if score >= extract.DiagnosisStated {
		return true
	}
	if len(s.diagnoses) == 0 {
		return exact
	}
	top := s.diagnoses[0]
	at := slices.IndexFunc(s.diagnoses, func(d extract.Diagnosis) bool { return d.Concept != nil && d.Concept == seen.concept })
	switch {
	case isSymptom:
		return false
	case !exact:
		return at == 0
	case specific || top.Score < extract.DiagnosisStated:
		return true
	}
	return at >= 0 && s.diagnoses[at].Score >= extract.DiagnosisPointed
}
