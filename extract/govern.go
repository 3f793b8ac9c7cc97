package extract

import (
	"slices"
	"strings"

	"casebook/vocab"
)

// scopeOfRule returns what the cue at a range governs after it.
func (a *Analysis) scopeOfRule(rule scopeRule, at, s Range) Range {
	kind := a.cueAt(at.From, at.To, rule.before).value
	switch {
	case rule.flag == flagNegated && a.deniesOneEntry(at, s):
		rule.reach = reachPhrase
	case kind == "list":
		rule.reach = reachList
	}
	scope := a.scopeAfter(at.To, s.To, rule.reach, rule.flag == flagNegated)
	switch rule.flag {
	case flagNegated:
		if kind == "oblique" {
			scope = a.upTo(scope, func(i int) bool { return a.symbolAt(i-1) == ',' && a.isNominative(i) })
		}
		scope.From = at.From + 1 // "not preceded by" denies a prodrome too
	case flagHedged:
		scope = a.upTo(scope, func(i int) bool { return a.cueAt(i, s.To, cueDrugGiven).found() })
	case flagEnded:
		scope = a.whatEnded(at, scope, s)
	case flagHypothetical: // "referred for surgery" is a plan, and "referred for dyspnea" a complaint
		if kind == "act" && !slices.ContainsFunc(a.termsOver(a.nameStartingAt(at.To, s.To).Range), isAct) {
			return Range{}
		}
	}
	return scope
}

func isAct(t term) bool { return t.first(vocab.Procedure, vocab.Test, vocab.Device, vocab.Drug) != nil }

// isNominative reports whether the word at token i has an ending that no preposition such as the Czech "bez" governs.
func (a *Analysis) isNominative(i int) bool {
	w := a.Words[i]
	return w.capitals < 2 && !w.IsGrammar() && slices.ContainsFunc(a.language.nominatives, func(ending string) bool { return strings.HasSuffix(w.written, ending) })
}

// whatEnded leaves the reason out of a scope: in "stopped warfarin for bleeding" the bleeding goes on.
func (a *Analysis) whatEnded(cue, scope, s Range) Range {
	if a.marks[cue.From].flags&flagNegated != 0 && a.marks[min(scope.From, s.To-1)].flags&flagNegated == 0 {
		return Range{} // "no regression of the ulcers"
	}
	ended := a.upTo(scope, func(i int) bool {
		awaitsName := a.termAt(i-1) != nil && a.termAt(i-1).drug() == a.language.drug // "medication with"
		return a.cueAt(i, s.To, cueScopeEnd).found() && !awaitsName || a.cueAt(i, s.To, cueAction).found()
	})
	for _, t := range a.termsOver(Range{ended.To, scope.To}) {
		if t.drug() != nil && a.Words[t.From-1].is&cueAnd != 0 {
			ended.To = t.To // "stopped A for nausea and B for rash"
		}
	}
	return ended
}

// leadsItsObject reports whether a denial that usually follows stands first here: "non evidenti fratture".
func (a *Analysis) leadsItsObject(cue, s Range) bool {
	if a.marks[cue.From].value != 0 || cue.To == s.To || !a.inName(cue.To) {
		return false
	}
	opensPhrase := cue.From == s.From || a.symbolAt(cue.From-1) == ','
	startsWithNot := cue.To > cue.From+1 && a.Words[cue.From].is&cueNegateNear != 0
	return !a.language.adjectiveFirst && opensPhrase || startsWithNot && (opensPhrase || a.symbolAt(cue.From-1) == ':' || a.termAt(cue.To).first(vocab.Finding, vocab.Disease) != nil)
}

// coverSigned reads the shorthand "?pneumonia", "+orthopnea, -PND" and
// "Murphy +, Blumberg -", and reports whether token i is such a sign.
func (a *Analysis) coverSigned(i int, s Range) bool {
	sign := Range{i, i + 1}
	switch symbol := a.Words[i].symbol; {
	case symbol == '?' && a.marksNextWord(i):
		a.cover(a.nameStartingAt(i+1, s.To).Range, flagHedged, sign)
	case symbol != '-' || i == s.From:
		return false
	case a.symbolAt(i-1) == ',' && !a.glued(i) && a.glued(i+1) && a.marksNextWord(a.segmentBefore(s.From, i-1).From):
		a.cover(a.nextName(i+1, s.To), flagNegated, sign)
	case (a.symbolAt(i+1) == ',' || a.symbolAt(i+1) == '.') && a.termAt(i-1).first(vocab.Finding) != nil && slices.ContainsFunc(a.Words[s.From:s.To], isPlus):
		a.cover(a.termAt(i-1).Range, flagNegated, sign)
	default:
		return false
	}
	return true
}

func isPlus(w *Word) bool { return w.symbol == '+' }

// coverTestedNegative denies the infections in a list of negative tests, however long: "HBV, HCV, HIV were negative".
func (a *Analysis) coverTestedNegative() {
	for i := range a.Measurements {
		m := &a.Measurements[i]
		if m.Verdict == VerdictNegative && m.Test == nil && !m.Term.Empty() && a.termAt(m.Term.From).first(vocab.Disease).IsA(a.language.infection) &&
			m.Name == m.Term && a.marks[m.Term.From].flags&flagNegated == 0 {
			a.cover(m.Term, flagNegated, m.Value)
		}
	}
}

// coverAgo puts "před 2 lety CMP" and "hace 3 años" in the past.
func (a *Analysis) coverAgo() {
	for n := range a.values {
		v := &a.values[n]
		if v.role != roleTime || v.UnitName != "yr" && v.UnitName != "" {
			continue
		}
		if s := a.Sentences[a.SentenceAt(v.From)].Range; a.timeLead(v, s) == "ago" && (v.UnitName == "yr" || a.cueAt(v.To, s.To, cueAge).value == "yr") {
			a.cover(a.clauseAround(v.Range, s), flagPast|flagFormer, Range{})
		}
	}
}

// upTo cuts a scope at the first word after its first name for which ends is true.
func (a *Analysis) upTo(scope Range, ends func(i int) bool) Range {
	named := false
	for i := scope.From; i < scope.To; i++ {
		t := a.termAt(i)
		if named && (t == nil || t.From == i) && ends(i) {
			return Range{scope.From, i}
		}
		named = named || t != nil || a.Words[i].capitals > 0
	}
	return scope
}

// deniesOneEntry reports whether a negation opens one entry in a run of findings,
// as in "crackles, no wheeze, pitting oedema", and not a list of its own.
func (a *Analysis) deniesOneEntry(cue, s Range) bool {
	if cue.To > cue.From+1 || a.Words[cue.From].is&cueFunction == 0 || a.Words[cue.From].is&cueOr != 0 {
		return false
	}
	end := a.segmentAt(cue.To, s.To).To
	if a.symbolAt(end) != ',' || end+1 >= s.To || a.Words[end+1].is&cueJoin != 0 {
		return false
	}
	for end < s.To && a.Words[end].symbol == ',' {
		if a.cueAt(end+1, s.To, cueNegateBefore).found() {
			return false
		}
		end = a.segmentAt(end+1, s.To).To
	}
	if end < s.To && a.Words[end].is&cueJoin != 0 || cue.From == s.From || a.symbolAt(cue.From-1) != ',' {
		return false
	}
	before := a.segmentBefore(s.From, cue.From-1)
	return slices.ContainsFunc(a.termsOver(before), func(t term) bool {
		finding := t.first(vocab.Finding)
		return finding != nil && len(finding.Parents) > 0 && a.marks[t.From].flags&flagNegated == 0
	})
}

// scopeOfPerson covers what is said of a relative: the rest of the sentence,
// and in "diabetes in her mother" what comes before.
func (a *Analysis) scopeOfPerson(at, s Range) Range {
	lead := at.From
	if a.language.adjectiveFirst && lead > s.From+1 && a.isContent(lead-1) && a.termAt(lead-1) == nil && a.Words[lead-2].is&cueFunction != 0 {
		lead-- // "in her elder brother"
	}
	lead = a.skipBack(s.From, lead, cueArticle|cuePatient)
	if lead > s.From && (a.Words[lead-1].is&cueAt != 0 || a.Words[lead-1].symbol == '(') {
		return a.scopeBefore(s.From, lead-1).Join(at)
	}
	if lead > s.From && a.Words[lead-1].is&cueFunction != 0 && a.Words[lead-1].is&cueJoin == 0 && !a.partsClauses(lead-1, s.To) && a.cueAt(at.From, at.To, cueOther).value == "" {
		return Range{} // "brought by her son"
	}
	if a.cueAt(at.From, at.To, cueOther).value == "list" {
		list := a.scopeAfter(a.skip(at.To, s.To, cueCopula|cueResult|cueResultFor), s.To, reachList, false)
		return a.upTo(list, func(i int) bool {
			return a.symbolAt(i-1) == ',' && a.cueAt(i, s.To, cuePatient|cueNegateBefore).found()
		}).Join(at)
	}
	end := at.To
	if end < s.To && a.Words[end].is&cueOf != 0 {
		end = a.skip(end, s.To, cueOf|cueArticle|cuePatient) // "the father of the patient"
	}
	for end < s.To && a.Words[end].symbol != ';' && !a.returnsToPatient(end, s.To) {
		end++
	}
	if at.From > s.From && a.valueAt(at.From-1) != nil {
		at.From = a.valueAt(at.From - 1).From // "her 40-year-old brother"
	}
	return Range{at.From, end}
}

// returnsToPatient reports whether the words at token i end what is said of a relative.
func (a *Analysis) returnsToPatient(i, limit int) bool {
	if m := a.cueAt(i, limit, cuePatient); m.found() && m.value == "" && !a.Words[i].IsGrammar() {
		return true
	}
	return a.symbolAt(i-1) == ',' && a.cueAt(i, limit, cueCurrent).found()
}
