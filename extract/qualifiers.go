package extract

import (
	"strings"

	"casebook"
	"casebook/text"
	"casebook/vocab"
)

// flags are the qualifiers whose scopes cover a token.
type flags uint16

const (
	flagNegated flags = 1 << iota
	flagHedged
	flagHypothetical
	flagGeneric
	flagOther
	flagPast
	flagFormer
	flagEnded
	flagHome
	flagGiven
)

// scopeRule says what the phrases of a list do to the words after or before them.
type scopeRule struct {
	before, after cue // the lists of cues that stand before and after what they qualify
	flag          flags
	reach         reach
}

var scopeRules = [...]scopeRule{
	{before: cueNegateList, after: cueNegateAfter, flag: flagNegated, reach: reachList},
	{before: cueNegateNear, flag: flagNegated, reach: reachPhrase},
	{before: cueNegateWord, flag: flagNegated, reach: reachWord},
	{before: cueHedgeBefore, after: cueHedgeAfter, flag: flagHedged, reach: reachPhrase},
	{before: cueHypothesisBefore, after: cueHypothesisAfter, flag: flagHypothetical, reach: reachList},
	{before: cuePastBefore, flag: flagPast, reach: reachList},
	{before: cueEndedBefore, after: cueEndedAfter, flag: flagEnded, reach: reachPhrase},
	{before: cueDrugHome, flag: flagHome, reach: reachClause},
	{before: cueDrugGiven, after: cueDrugGiven, flag: flagGiven, reach: reachList},
}

var sectionFlags = map[string]flags{
	SectionFamily: flagOther, SectionHistory: flagPast, SectionMedication: flagHome,
	SectionDifferent: flagHedged, SectionTreatment: flagGiven,
}

func (a *Analysis) findScopes() {
	defer a.coverTestedNegative()
	a.coverAgo()
	for n, s := range a.Sentences {
		if flag := sectionFlags[s.Section]; flag != 0 {
			a.cover(s.Range, flag, Range{})
		}
		a.coverDated(s.Range)
		hasBoxes := a.readTemplate(s.Range)
		for i := s.From; i < s.To; i++ {
			if a.Words[i].denied {
				a.cover(a.nextName(i, s.To), flagNegated, Range{i, i + 1})
			}
			if a.Words[i].symbol != 0 && a.coverSigned(i, s.Range) {
				continue
			}
			m := a.cueAt(i, s.To, cueQualifiers)
			if !m.found() {
				continue
			}
			if t := a.termAt(i); t != nil && (t.From < i || t.To > m.end) && !t.allWeak() {
				continue // "non-Hodgkin lymphoma"
			}
			if m.cues&cuePseudo == 0 && (!hasBoxes || m.cues&cueNegateAnswer == 0) {
				a.applyCue(Range{i, m.end}, m.cues, n)
			}
			i = m.end - 1
		}
	}
}

func (a *Analysis) applyCue(at Range, cues cue, sentence int) {
	s := a.Sentences[sentence].Range
	if cues&cueNegateAnswer != 0 && a.answersNo(at, s) {
		return
	}
	if a.symbolAt(at.From) == '?' && at.To < len(a.Words) && a.Words[at.To].is&cueAffirm != 0 && a.endsPhrase(at.To+1) {
		return // "Dyspnea? Yes."
	}
	switch {
	case cues&cueGeneric != 0:
		a.cover(s, flagGeneric, Range{})
	case cues&cueOther != 0:
		a.cover(a.scopeOfPerson(at, s), flagOther, Range{})
	case cues&cuePastAround != 0:
		a.cover(a.clauseAround(at, s), flagPast|flagFormer, Range{})
	}
	if cues&cuePastBefore != 0 && a.cueAt(at.From, at.To, cuePastBefore).value == "former" {
		a.cover(a.scopeAfter(at.To, a.Segment(at).To, reachPhrase, true), flagPast|flagFormer, Range{})
		return
	}
	if cues&(cueHypothesisBefore|cueHypothesisAfter) != 0 && a.cueAt(at.From, at.To, cues).value == "word" {
		a.coverNeighbour(at, cues&cueHypothesisBefore != 0, s)
		return
	}
	if cues&cueNegateAfter != 0 && cues&cueNegateBefore == 0 && a.leadsItsObject(at, s) {
		cues = cues&^cueNegateAfter | cueNegateList
	}
	covered := flags(0)
	for _, rule := range scopeRules {
		forward, backward := cues&rule.before != 0, cues&rule.after != 0
		if rule.flag == flagNegated {
			backward = cues&cueNegateAfter != 0
		}
		if forward && backward {
			forward = a.pointsForward(at, s)
		}
		switch {
		case covered&rule.flag != 0:
		case forward:
			covered |= rule.flag
			a.coverBullets(at, rule.flag, sentence)
			a.cover(a.scopeOfRule(rule, at, s), rule.flag, at)
		case cues&rule.after != 0 && (cues&(cueNegateNear|cueNegateWord) == 0 || rule.flag != flagNegated || !a.pointsForward(at, s)):
			covered |= rule.flag
			a.cover(a.scopeBefore(s.From, at.From), rule.flag, at)
		}
	}
}

// coverDated puts "pneumonia in 2015" in the past: nobody dates the present episode by its year alone.
func (a *Analysis) coverDated(s Range) {
	for _, date := range Overlapping(a.Dates, s, func(d *Date) Range { return d.Range }) {
		if len(date.ISO) == len("2015") && date.From > s.From+1 && !strings.HasPrefix(a.Doc.Meta[casebook.MetaDate], date.ISO) && !a.hasCue(s, cueCurrent) {
			a.cover(a.Segment(date.Range), flagPast, Range{})
		}
	}
}

// coverNeighbour marks the one name beside a word such as "clinic" or "prophylaxis" as no finding.
func (a *Analysis) coverNeighbour(at Range, follows bool, s Range) {
	if follows {
		a.cover(a.nextName(a.skip(at.To, s.To, cueArticle), s.To), flagHypothetical, at)
	} else if at.From > s.From && a.termAt(at.From-1) != nil {
		a.cover(a.termAt(at.From-1).Range, flagHypothetical, at)
	}
}

// coverBullets lets "Denies the following:" at the end of a line govern the bullets below it.
func (a *Analysis) coverBullets(cue Range, flag flags, sentence int) {
	const longestLeadIn = 4
	if end := a.Sentences[sentence].To; a.symbolAt(end-1) != ':' || end-cue.To > longestLeadIn {
		return
	}
	for _, s := range a.Sentences[sentence+1:] {
		if a.Tokens[s.From].Kind != text.Symbol || a.Tokens[s.From].Gap != text.Line {
			break
		}
		a.cover(s.Range, flag, cue)
	}
}

// answersNo handles "fever: no" and "thyreopatie 0", and reports whether the cue was such an answer.
func (a *Analysis) answersNo(at, s Range) bool {
	if at.From == s.From {
		return false
	}
	before := a.Words[at.From-1].symbol
	asked := before == ':' || before == '?' || before == '='
	nextQuestion := asked && at.To < s.To && a.symbolAt(a.nameStartingAt(at.To, s.To).To) == ':'
	if !a.endsPhrase(at.To) && !nextQuestion {
		return false
	}
	if v := a.valueAt(at.From); v != nil && v.owner != 0 && v.Shape != Worded && a.termOrNil(a.Measurements[v.owner-1].Term).test() != nil {
		return false // a result of zero
	}
	scope := a.scopeBefore(s.From, at.From)
	if before == '?' {
		for i := scope.From; i < scope.To; i++ {
			a.marks[i].flags &^= flagHedged
		}
	}
	a.cover(scope, flagNegated, at)
	return true
}

// pointsForward decides the direction of a cue such as "denied", which can stand on either side.
func (a *Analysis) pointsForward(at, s Range) bool {
	if a.symbolAt(at.To) == '.' && at.To+1 < s.To {
		at.To++ // the dot of a short form
	}
	if a.endsPhrase(at.To) || at.To == s.To {
		return false
	}
	start := a.skipBack(s.From, at.From, cueAdverb)
	if start > s.From && a.cueAt(at.From, at.To, cueEndedAfter).found() && a.cueAt(at.To, s.To, cueScopeEnd).found() {
		return false // "pain, resolved with morphine"
	}
	if start == s.From || a.Tokens[start-1].Kind == text.Symbol && a.symbolAt(start-1) != ')' {
		return true
	}
	next := a.Words[at.To]
	startsObject := next.is&cueArticle != 0 || !next.IsGrammar()
	if a.Words[start-1].is&cueCopula != 0 {
		return len(a.termsOver(a.scopeBefore(s.From, at.From))) == 0 && (startsObject || at.To-at.From > 1) && a.namesSomethingAt(at.To, s.To) || startsObject && !a.language.adjectiveFirst
	}
	if a.termAt(start-1).first(vocab.Finding, vocab.Disease, vocab.Drug) == nil && a.marks[at.From].value == 0 && a.namesConditionAt(at.To, s.To) {
		return true // "CT excluded pneumonia"
	}
	return a.termAt(start-1) == nil && (startsObject || next.is&cueOf != 0) || next.is&cueArticle != 0
}

func (a *Analysis) namesConditionAt(i, limit int) bool {
	return a.nameStartingAt(i, limit).term.first(vocab.Finding, vocab.Disease) != nil
}

func (a *Analysis) namesSomethingAt(i, limit int) bool { return a.nameStartingAt(i, limit).term != nil }

// clauseAround returns the clause that a phrase such as "years ago" dates.
func (a *Analysis) clauseAround(at, s Range) Range {
	from := at.From
	for from > s.From && !a.partsClauses(from-1, s.To) {
		from--
	}
	end := at.To
	if opensSentence := at.From-s.From <= 3; opensSentence {
		end += a.countSymbol(end, ',')
	}
	for end < s.To && !a.partsClauses(end, s.To) {
		end++
	}
	return Range{from, end}
}

func (a *Analysis) partsClauses(i, limit int) bool {
	m := a.cueAt(i, limit, cueScopeEnd)
	return a.Words[i].symbol == ',' || a.Words[i].symbol == ';' || m.found() && m.value == "" || a.cueAt(i, limit, cueCurrent).found()
}

func (a *Analysis) cover(r Range, flag flags, cue Range) {
	scope := int32(0)
	if flag&(flagNegated|flagHedged|flagEnded) != 0 && !cue.Empty() {
		a.cues = append(a.cues, cue)
		scope = int32(len(a.cues))
	}
	for i := r.From; i < r.To; i++ {
		m := &a.marks[i]
		if scope != 0 && (flag == flagNegated || m.flags&flagNegated == 0) {
			m.scope = scope
		}
		m.flags |= flag
	}
}

// Qualify says how the note speaks of the tokens in r, whether or not they are a known concept.
func (a *Analysis) Qualify(r Range) Qualifiers {
	head := r.From
	for head < r.To-1 && !a.isContent(head) && a.Words[head].is&cueNegateBefore == 0 {
		head++
	}
	m := a.marks[head]
	q := Qualifiers{
		Negated: m.flags&flagNegated != 0, Hedged: m.flags&flagHedged != 0, Hypothetical: m.flags&flagHypothetical != 0,
		Generic: m.flags&flagGeneric != 0, Other: m.flags&flagOther != 0, Past: m.flags&flagPast != 0,
		Former: m.flags&flagFormer != 0, Ended: m.flags&flagEnded != 0, Usual: m.flags&flagHome != 0 && m.flags&flagGiven == 0, Given: m.flags&flagGiven != 0,
	}
	if m.scope != 0 {
		q.Cue = a.cues[m.scope-1]
	}
	if q.Negated && q.Ended {
		q.Negated, q.Ended, q.Cue = false, false, Range{} // "no resolution of the pain"
	}
	for _, modifier := range a.ModifiersOf(r) {
		q.Chronic = q.Chronic || modifier.Concept.IsA(a.language.chronic)
		q.Finite = q.Finite || modifier.Concept.IsA(a.language.acute)
	}
	q.Finite = (q.Finite || q.Ended) && !q.Chronic
	return q
}

// Attrs returns the qualifiers as Casebook's own attributes. Permanence is left
// out where nothing shows it. What has ended is negative now.
func (q Qualifiers) Attrs() casebook.Attrs {
	either := func(flag bool, yes, no string) string {
		if flag {
			return yes
		}
		return no
	}
	attrs := casebook.Attrs{
		casebook.AttrPolarity:    either(q.Negated || q.Ended, casebook.Negative, casebook.Positive),
		casebook.AttrModality:    q.Modality(),
		casebook.AttrExperiencer: either(q.Other, casebook.Other, casebook.Patient),
		casebook.AttrTime:        either(q.Past, casebook.Past, casebook.Current),
	}
	if permanence := q.Permanence(); permanence != "" {
		attrs[casebook.AttrPermanence] = permanence
	}
	return attrs
}

// Permanence returns the value of the permanence attribute, or "" if nothing shows it.
func (q Qualifiers) Permanence() string {
	switch {
	case q.Chronic:
		return casebook.Permanent
	case q.Finite:
		return casebook.Finite
	}
	return ""
}

// Modality returns the value of the modality attribute.
func (q Qualifiers) Modality() string {
	switch {
	case q.Generic:
		return casebook.Generic
	case q.Hypothetical:
		return casebook.Hypothetical
	case q.Hedged:
		return casebook.Hedged
	}
	return casebook.Actual
}
