package extract

import (
	"slices"

	"casebook/text"
	"casebook/vocab"
)

// reach is how far a cue's scope may run.
type reach uint8

const (
	reachWord   reach = iota // the next name only
	reachPhrase              // to the first comma, unless the list ends in "or"
	reachList                // over a list
	reachClause              // over verbs too
)

// scopeAfter returns the tokens that a cue ending at token from governs.
func (a *Analysis) scopeAfter(from, limit int, r reach, negating bool) Range {
	if r == reachWord {
		return a.nextName(from, limit)
	}
	const longestPhrase = 10
	depth, contents, joiner := 0, 0, 0
	for i := from; i < limit; i++ {
		w := a.Words[i]
		if t := a.termAt(i); t != nil && t.To > i+1 && (!negating || contents == 0 || !a.startsResult(t, limit)) {
			i, contents = t.To-1, contents+1
			continue
		}
		switch {
		case w.symbol == '(' || w.symbol == '[':
			depth++
		case w.symbol == ')' || w.symbol == ']':
			if depth--; depth < 0 {
				return Range{from, i}
			}
		case depth > 0:
		case w.symbol == ';' && r != reachClause, w.symbol == '|', w.symbol == '-' && contents > 0 && !a.glued(i) && !a.glued(i+1):
			return Range{from, i}
		case w.symbol == ':' && contents > 0 && r != reachClause:
			return Range{from, max(joiner, a.nameEndingAt(from+1, i).From)}
		case w.symbol == ',':
			if r != reachClause && (contents == 0 && r == reachPhrase || contents > 0 && !a.listGoesOn(i+1, limit, r, negating)) {
				return Range{from, i}
			}
			joiner = i
		case w.is&cueJoin != 0:
			if joiner = 0; w.is&cueOr == 0 {
				if joiner = i; contents > 0 && (a.startsDeed(i+1, limit) || negating && a.isStatement(a.segmentAt(i+1, limit))) {
					return Range{from, i}
				}
			}
		case r == reachClause:
			if a.cueAt(i, limit, cueCurrent).found() || w.symbol == ';' {
				return Range{from, i}
			}
		case negating && a.hedgesNothingNamed(Range{from, i}, limit):
			i = a.cueAt(i, limit, cueHedgeBefore).end - 1
		case contents > 0 && (a.cueAt(i, limit, cueCurrent).found() || a.endsScope(i, limit, negating)):
			return Range{from, i}
		case contents > 0 && w.is&(cueCopula|cueVerb) != 0:
			if joiner > 0 && !a.isPassive(i, limit) {
				return Range{from, joiner}
			}
			return Range{from, i}
		case negating && w.is&cueScopeLast != 0 && a.hasFindingAsObject(i, limit):
			return Range{from, i + 1}
		case a.isContent(i):
			if contents++; r == reachPhrase && contents > longestPhrase {
				return Range{from, i}
			}
		}
	}
	return Range{from, limit}
}

// hedgesNothingNamed reports whether a hedge follows a denial that has named
// nothing yet: "no changes consistent with ischemia" denies the ischemia.
func (a *Analysis) hedgesNothingNamed(denied Range, limit int) bool {
	if !a.cueAt(denied.To, limit, cueHedgeBefore).found() || a.symbolAt(denied.To-1) == ',' {
		return false
	}
	return !slices.ContainsFunc(a.termsOver(denied), func(t term) bool {
		named := t.first(vocab.Finding, vocab.Disease)
		return named != nil && len(named.Parents) > 0
	})
}

// startsDeed reports whether a new act is told from token i on: "stopped A and started B".
func (a *Analysis) startsDeed(i, limit int) bool {
	const lead = 4 // tokens
	for end := min(limit, i+lead); i < end; i++ {
		if m := a.cueAt(i, limit, cueDeed); m.found() {
			return m.value == "" && (a.termAt(i) == nil || a.termAt(i).To <= m.end)
		}
		if !a.Words[i].IsGrammar() && a.Words[i].symbol != '\'' || a.Words[i].is&cueOr != 0 {
			break
		}
	}
	return false
}

// hasFindingAsObject reports whether the word at token i is followed by what it is about: "improvement of the pain".
func (a *Analysis) hasFindingAsObject(i, limit int) bool {
	if !a.language.adjectiveFirst && i+2 < limit && a.Tokens[i+1].Kind == text.Word && a.termAt(i+1) == nil && a.Words[i+2].is&cueOf != 0 {
		i++ // its adjective
	}
	next := a.skip(i+1, limit, cueOf|cueAt|cueArticle|cueResultFor)
	next += a.countSymbol(next, '\'')
	return next < limit && a.namesConditionAt(next, limit)
}

// endsScope reports whether token i starts something that a cue before it is not about.
func (a *Analysis) endsScope(i, limit int, negating bool) bool {
	if m := a.cueAt(i, limit, cueScopeEnd); m.found() && (negating || m.value == "") {
		return true
	}
	t := a.termAt(i)
	return negating && (t != nil && a.startsResult(t, limit) || a.cueAt(i, limit, cueAffirm).value == "always")
}

// startsResult reports whether a term is the name of a result or a normal state, which nobody denies in a list.
func (a *Analysis) startsResult(t *term, limit int) bool {
	if t.measured != nil {
		next := a.skip(t.To, limit, cueLink)
		return next < limit && a.valueAt(next) != nil
	}
	return t.find(func(m meaning) bool { return !m.weak && isNormalState(m.concept) }) != nil
}

func isNormalState(c *vocab.Concept) bool {
	return len(c.Absent) > 0 || len(c.Readings) > 0 && c.Readings[0].Level == vocab.Normal
}

func (a *Analysis) nextName(from, limit int) Range {
	i := from + a.countSymbol(from, '-') + a.countSymbol(from, '\'')
	if i >= limit {
		return Range{from, from}
	}
	if t := a.termAt(i); t != nil {
		return Range{from, t.To}
	}
	return Range{from, i + 1}
}

// segmentAt returns the tokens from i up to the next comma, conjunction or stop.
func (a *Analysis) segmentAt(i, limit int) Range {
	end := i
	for ; end < limit; end++ {
		end = min(a.pastBracket(end, limit), limit-1)
		w := a.Words[end]
		if w.symbol == ',' || w.symbol == ';' || w.symbol == ')' || end > i && (w.is&cueJoin != 0 || a.cueAt(end, limit, cueScopeEnd).found()) {
			break
		}
	}
	return Range{i, end}
}

// listGoesOn reports whether what follows a comma is one more member of a list.
func (a *Analysis) listGoesOn(i, limit int, r reach, negating bool) bool {
	if i >= limit || a.Words[i].is&cueOr != 0 {
		return true
	}
	if a.listEndsInOr(i, limit) {
		return true
	}
	segment := a.segmentAt(a.skip(i, limit, cueAnd), limit)
	if negating && (a.cueAt(segment.To, limit, cueAffirm).found() || a.Words[i].is&cueAnd == 0 && a.hasOneSide(segment)) {
		return false
	}
	return r == reachList && (!negating || !a.isStatement(segment)) && !a.cueAt(i, limit, cueScopeEnd).found()
}

// hasOneSide reports whether a segment says left or right, as a finding does and a denial seldom does.
func (a *Analysis) hasOneSide(segment Range) bool {
	return slices.ContainsFunc(a.ModifiersIn(segment), func(m Mention) bool {
		return m.Concept.IsA(a.language.side) && len(m.Concept.Absent) > 0 && a.termAt(m.From) == nil
	})
}

func (a *Analysis) listEndsInOr(i, limit int) bool {
	for i < limit {
		segment := a.segmentAt(i, limit)
		if a.hasCue(segment, cueNegateBefore|cueCopula|cueVerb) || segment.To == limit {
			return false
		}
		i = segment.To + a.countSymbol(segment.To, ',')
		if i < limit && a.Words[i].is&cueOr != 0 {
			return true
		}
		if i == segment.To {
			return false
		}
	}
	return false
}

// isStatement reports whether a segment asserts something of its own, unlike a bare member of a list.
func (a *Analysis) isStatement(segment Range) bool {
	for i := segment.From; i < segment.To; i++ {
		if i = a.pastBracket(i, segment.To); i == segment.To {
			break
		}
		w, t := a.Words[i], a.termAt(i)
		switch {
		case t != nil && a.startsResult(t, segment.To):
			return true
		case t != nil && t.To > i+1:
			i = t.To - 1
		case a.cueAt(i, segment.To, cueCopula|cueVerb).found():
			return !a.isPassive(i, segment.To)
		case a.marks[i].value != 0:
			if v := a.valueAt(i); v.Shape != Worded || v.Verdict == VerdictNormal || v.Verdict == VerdictNegative {
				return true
			}
		case w.symbol == ':', a.cueAt(i, segment.To, cueAffirm|cuePatient).found():
			return true
		}
	}
	return false
}

// isPassive reports whether the verb at token i only says that the list before it was seen.
func (a *Analysis) isPassive(i, limit int) bool {
	next := a.skip(i, limit, cueCopula|cueAdverb)
	return next > i && next < limit && a.Words[next].is&cueSeen != 0
}

// scopeBefore returns the tokens that a cue starting at token end governs.
func (a *Analysis) scopeBefore(floor, end int) Range {
	const farthest = 30
	end = a.skipBack(floor, end, cueCopula|cueAdverb)
	for end > floor && a.Tokens[end-1].Kind == text.Symbol && a.symbolAt(end-1) != ')' && a.marks[end-1].term == 0 {
		if a.symbolAt(end-1) == ',' || a.symbolAt(end-1) == ';' {
			return Range{}
		}
		end--
	}
	joined, from := false, end
	for ; from > max(floor, end-farthest); from-- {
		i := from - 1
		switch w := a.Words[i]; {
		case a.marks[i].term != 0 && (a.marks[i].flags&flagNegated == 0 || a.termAt(i).To == end):
		case w.symbol == ')':
			from = a.openingBracket(floor, i) + 1
		case w.is&cueJoin != 0:
			if joined = true; a.isStatement(a.segmentBefore(floor, i)) || a.cueBefore(floor, i, cueEndedAfter|cueAction) < i {
				return Range{from, end}
			}
		case w.symbol == ',' && joined && !a.isStatement(a.segmentBefore(floor, i)):
		case w.symbol == ',', w.symbol == ';', w.symbol == ':', w.symbol == '(', w.symbol == '|', a.marks[i].value != 0,
			w.is&(cueCopula|cueVerb|cueNegateAnswer) != 0, a.cueBefore(floor, from, cueScopeEnd) < from && w.is&cueResultFor == 0, a.marks[i].term != 0:
			return Range{from, end}
		}
	}
	return Range{from, end}
}

func (a *Analysis) segmentBefore(floor, end int) Range {
	from := end - a.countSymbol(end-1, ',')
	for from > floor && a.Words[from-1].symbol != ',' && a.Words[from-1].symbol != ';' && a.Words[from-1].symbol != ':' {
		from--
	}
	return Range{from, end}
}
