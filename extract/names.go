package extract

import (
	"slices"

	"casebook/text"
	"casebook/vocab"
)

// name is the words for a measured thing, with the term among them that says which test it is.
type name struct {
	Range
	term *term
}

// longestName, in tokens, bounds a noun phrase.
const longestName = 12

// quantitative returns the term's first meaning, sure or not, that is a test with numeric results.
func (t *term) quantitative() *vocab.Concept {
	return t.find(func(m meaning) bool { return m.concept.Scale != nil })
}

// isAlwaysPresent reports whether the term can be a test that has a level in everyone.
func (t *term) isAlwaysPresent() bool {
	return t.find(func(m meaning) bool { return m.concept.Scale != nil && m.concept.Scale.Reference.Min > 0 }) != nil
}

func (t *term) drug() *vocab.Concept { return t.first(vocab.Drug) }

// test returns the term's meaning as a test, a sure one if there is one.
func (t *term) test() *vocab.Concept {
	if sure := t.first(vocab.Test); sure != nil {
		return sure
	}
	return t.find(func(m meaning) bool { return m.concept.Kind == vocab.Test })
}

// normalState returns the term's meaning if it only says that something is normal: "normal vital signs".
func (t *term) normalState() *vocab.Concept {
	return t.find(func(m meaning) bool { return m.concept.Kind == vocab.Finding && len(m.concept.Parents) == 0 })
}

func (t *term) allWeak() bool { return t.find(func(m meaning) bool { return !m.weak }) == nil }

func (t *term) find(wanted func(meaning) bool) *vocab.Concept {
	if t != nil {
		if at := slices.IndexFunc(t.meanings, wanted); at >= 0 {
			return t.meanings[at].concept
		}
	}
	return nil
}

// testFor returns the test of which a quantity is a plausible result: one that
// the term names, or one that it reports on, as "fever" does on temperature.
func (t *term) testFor(q Quantity) *vocab.Concept {
	if t == nil {
		return nil
	}
	for _, weak := range [...]bool{false, true} {
		for _, m := range t.meanings {
			if m.weak == weak && q.Plausible(m.concept.Scale) {
				return m.concept
			}
		}
	}
	for _, m := range t.meanings {
		if scale := m.concept.Scale; scale != nil && q.UnitName == "" && (q.First > 100 || q.First > 1 && scale.Unit == "mg/dl") && q.BareUnit(scale.Unit, scale) != "" {
			return m.concept // "WBC 7800" and "creat 85", in another of the test's units
		}
	}
	for _, m := range t.meanings {
		for _, reading := range m.concept.Readings {
			if !m.weak && q.Plausible(reading.Test.Scale) {
				return reading.Test
			}
		}
	}
	return nil
}

// inName reports whether token i can be inside a noun phrase.
func (a *Analysis) inName(i int) bool {
	if a.marks[i].value != 0 || a.marks[i].date {
		return false
	}
	switch w := a.Words[i]; {
	case a.marks[i].term != 0:
		return true
	case a.Tokens[i].Kind == text.Number:
		return a.glued(i)
	case a.Tokens[i].Kind == text.Symbol:
		return a.glued(i) && (w.symbol == '+' && a.Tokens[i-1].Kind != text.Number || w.symbol == '-' && i+1 < len(a.Words) && a.Words[i+1].initial || (w.symbol == '-' || w.symbol == '.' || w.symbol == '_' || w.symbol == '/') && a.glued(i+1))
	default:
		return !w.IsGrammar() && w.is&(cueNegateBefore|cueScopeEnd|cueThen) == 0 || w.upper && len(w.Fold) == 1 && i > 0 && a.Tokens[i-1].Kind == text.Word && a.Tokens[i].Gap < text.Line && !a.Words[i-1].IsGrammar()
	}
}

func (a *Analysis) joinsNames(i int) bool {
	return a.Words[i].is&(cueOf|cueArticle) != 0 || a.Words[i].symbol == '\''
}

// nameEndingAt returns the noun phrase whose last token is end-1, with any "of" in it.
func (a *Analysis) nameEndingAt(floor, end int) name {
	from := end
	for i := end - 1; i >= max(floor, end-longestName); i-- {
		if a.inName(i) {
			from = i
		} else if from == end || !a.joinsNames(i) || a.Words[i].is&cueOf == 0 && a.Words[i].symbol == 0 && (i == floor || a.Words[i-1].is&cueOf == 0) {
			break
		}
		if a.Tokens[i].Gap >= text.Line {
			break
		}
	}
	return a.named(Range{from, end})
}

// nameStartingAt returns the noun phrase that starts at token i, after any article.
func (a *Analysis) nameStartingAt(i, limit int) name {
	for i < limit && (a.joinsNames(i) || a.Words[i].is&cueAdverb != 0) {
		i++
	}
	end := i
	for k := i; k < min(limit, i+longestName); k++ {
		if a.inName(k) {
			end = k + 1
		} else if end == i || !a.joinsNames(k) {
			break
		}
	}
	return a.named(Range{i, end})
}

// named picks the term that a noun phrase is about: its first test that is not a mere word for a value.
func (a *Analysis) named(r Range) name {
	n := name{Range: r}
	for i := r.From; i < r.To; i++ {
		t := a.termAt(i)
		if t == nil || t.From != i && i > r.From {
			continue
		}
		if t.test() != nil && (n.term.test() == nil || n.term.allWeak() || n.term.quantitative() == nil && t.quantitative() != nil && !t.allWeak()) || n.term == nil {
			n.term = t
		}
	}
	return n
}

// openingBracket returns the token that opens the bracket closed at token i, or i if none is near.
func (a *Analysis) openingBracket(floor, i int) int {
	const farthest = 30
	depth := 0
	for k := i; k >= max(floor, i-farthest); k-- {
		switch a.Words[k].symbol {
		case ')', ']':
			depth++
		case '(', '[':
			if depth--; depth == 0 {
				return k
			}
		}
	}
	return i
}

// pastBracket returns the token after the bracket that opens at token i, or i if none does.
func (a *Analysis) pastBracket(i, limit int) int {
	if s := a.symbolAt(i); s != '(' && s != '[' {
		return i
	}
	for k := i + 1; k < limit; k++ {
		if s := a.Words[k].symbol; s == ')' || s == ']' {
			return k + 1
		}
	}
	return i
}

// nameWithBracket is nameEndingAt for a name that a short form or a value in brackets may follow.
func (a *Analysis) nameWithBracket(floor, end int) name {
	if s := a.symbolAt(end - 1); end > floor && (s == ')' || s == ']') {
		open := a.openingBracket(floor, end-1)
		n, inner := a.nameEndingAt(floor, open), a.nameStartingAt(open+1, end-1)
		if !n.Empty() && inner.To == end-1 {
			n.To = inner.To
			if n.term.test() == nil && inner.term != nil {
				n.term = inner.term
			}
		}
		return n
	}
	return a.nameEndingAt(floor, end)
}

// namesInBracket returns the members of the list in the bracket that opens at token open.
func (a *Analysis) namesInBracket(open, end int) []name {
	if names := a.namesAfter(open+1, end-1, false); len(names) > 1 {
		return names
	}
	return nil
}

// subjectEndingAt is nameWithBracket extended over what only qualifies the
// subject: "the search for parasites in the urine", "an X-ray taken on admission".
func (a *Analysis) subjectEndingAt(floor, end int) name {
	const mostPhrases = 3
	n := a.nameWithBracket(floor, end)
	for range mostPhrases {
		if n.Empty() {
			break
		}
		lead := a.skipBack(floor, a.pastElision(floor, n.From), cueArticle|cueOf)
		start := a.skipBack(floor, a.skipBack(floor, lead, cueAt|cueResultFor), cueSeen|cueAdverb)
		outer := a.nameWithBracket(floor, start)
		if start == lead || outer.Empty() || n.term.first(vocab.Test) != nil && outer.term.first(vocab.Test) == nil {
			break
		}
		if n.Range = outer.Join(n.Range); outer.term.test() != nil && n.term.first(vocab.Test) == nil {
			n.term = outer.term
		}
	}
	return n
}

func (a *Analysis) pastElision(floor, i int) int {
	if i > floor && a.symbolAt(i-1) == '\'' {
		return i - 1
	}
	return i
}

// namesBefore returns the names of a list such as "A, B and C" that ends at token
// end, last first. Unless it is the subject of a verb, commas alone join only known tests.
func (a *Analysis) namesBefore(floor, end int, isSubject bool) (names []name) {
	joined := isSubject
	for {
		if a.symbolAt(end-1) == ')' {
			inner := a.namesInBracket(a.openingBracket(floor, end-1), end)
			slices.Reverse(inner)
			names = append(names, inner...)
		}
		n := a.nameWithBracket(floor, end)
		if whole := a.subjectEndingAt(floor, end); isSubject || whole.term.first(vocab.Test) != nil {
			n = whole
		}
		if n.Empty() {
			return names
		}
		start := a.skipBack(floor, a.pastElision(floor, n.From), cueArticle|cueOf)
		setsTheScene := len(names) > 0 && a.symbolAt(end) == ',' && start > floor && a.Words[start-1].is&cueFunction != 0 && a.Words[start-1].is&cueJoin == 0
		if setsTheScene && n.term.quantitative() == nil {
			return names // "On admission, ..."
		}
		wasDone := start > floor && a.Words[start-1].is&(cueVerb|cueSeen) != 0
		if len(names) == 0 || joined || n.term.first(vocab.Test) != nil && !wasDone {
			names = append(names, n)
		}
		end = a.skipBack(floor, start, cueJoin)
		joined = joined || end < start
		if end > floor && a.symbolAt(end-1) == ',' && (joined || names[len(names)-1].term.test() != nil && !a.language.adjectiveFirst) {
			end--
		}
		if end == start {
			return names
		}
	}
}

func (a *Analysis) looksLikeTest(i, limit int) bool {
	return i < limit && (a.termAt(i).test() != nil || a.Words[i].capitals > 0 || a.Words[i].is&cueValueName != 0)
}

// namesAfter returns the names of a list that starts at token i. If it must be
// closed, members after the first count only where "and" or "or" ends the list.
func (a *Analysis) namesAfter(i, limit int, closed bool) (names []name) {
	sure := 1
	for joined := false; ; {
		n := a.nameStartingAt(i, limit)
		end := a.pastBracket(n.To, limit)
		next := a.skip(end, limit, cueLink)
		ownResult := next < limit && a.marks[next].value != 0 && a.symbolAt(end) != '(' || end < limit && (a.Words[end].is&(cueCopula|cueVerb) != 0 || a.Words[end].symbol == ':' && a.marks[min(end+1, limit-1)].value != 0)
		if n.Empty() || len(names) > 0 && ownResult {
			break
		}
		var inner []name
		if short := a.nameStartingAt(n.To+1, end-1); end > n.To && short.To == end-1 {
			n.To = short.To
		} else if end > n.To {
			inner = a.namesInBracket(n.To, end)
		}
		names, i = append(append(names, n), inner...), end
		if joined || sure == 1 && len(names) == len(inner)+1 {
			sure = len(names)
		}
		if a.symbolAt(i) == ',' && (!joined || !closed && a.looksLikeTest(i+1, limit)) || a.symbolAt(i) == ':' && !closed {
			i++
		}
		if next := a.skip(i, limit, cueJoin); next > i {
			i, joined = next, true
		} else if targets := a.cueAt(i, limit, cueResultFor); targets.found() && len(names) == 1 && (n.term.test() != nil || !closed) {
			i, closed = targets.end, false // "tests for A, B and C"
		}
		if i == end {
			break
		}
	}
	if closed {
		return names[:min(sure, len(names))]
	}
	return names
}
