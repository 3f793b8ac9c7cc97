package fill

import (
	"slices"

	"casebook/extract"
	"casebook/text"
	"casebook/vocab"
)

// asks are the ways in which a label's wording changes its question.
type asks uint32

const (
	asksFamily asks = 1 << iota
	asksGiven
	asksUsual
	asksCurrent
	asksAbnormal
	asksDuration
	asksNone
	asksExamples
	asksDisease
	asksTreatment
	asksPast
	asksFindings
	asksFirst
	asksLast
	asksHighest
	asksLowest
	asksEpisode
	asksNothing // a filler word
)

const asksPick = asksFirst | asksLast | asksHighest | asksLowest

// wordingLists are a pack's lists for labels. Where two match, the longer phrase wins.
var wordingLists = map[string]asks{
	"label.family": asksFamily, "label.given": asksGiven, "label.usual": asksUsual, "label.current": asksCurrent,
	"label.abnormal": asksAbnormal, "label.duration": asksDuration, "label.none": asksNone,
	"label.examples": asksExamples, "label.disease": asksDisease, "label.treatment": asksTreatment, "label.filler": asksNothing,
	"label.past": asksPast, "label.findings": asksFindings,
	"label.first": asksFirst, "label.last": asksLast, "label.highest": asksHighest, "label.lowest": asksLowest,
}

// label is what a label was understood to ask.
type label struct {
	targets []target
	asks    asks
	// verdict is the result that the label asks about, as in "elevated CRP".
	verdict extract.Verdict
	unit    string
	// literal is the whole label as words, without its fillers.
	literal part
}

func (l *label) unknownWords() (words []string) {
	for i := range l.targets {
		if !l.targets[i].narrower {
			words = append(words, l.targets[i].unknownWords()...)
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// labelReader takes one label apart.
type labelReader struct {
	*reader
	a *extract.Analysis
	label
	// groups are the label's alternatives, and examples the index of the first that only illustrates.
	groups       [][]piece
	examples     int
	circumstance bool
	attached     bool
	// spare is what the label names if nothing but fillers is found: "therapy", "diagnosis".
	spare []piece
}

// piece is a part with its place in the label.
type piece struct {
	part
	extract.Range
	// attached is set after "of" or "in", where a part is not the head of its phrase.
	attached bool
}

func (r *reader) takeApart(a *extract.Analysis) *labelReader {
	lr := &labelReader{reader: r, a: a, groups: [][]piece{nil}, examples: -1}
	for i := 0; i < len(a.Tokens); {
		i = lr.readAt(i)
	}
	lr.groups = slices.DeleteFunc(lr.groups, func(group []piece) bool { return len(group) == 0 })
	if len(lr.groups) == 0 && len(lr.spare) > 0 {
		lr.groups = [][]piece{lr.spare[len(lr.spare)-1:]}
	}
	return lr
}

// readAt reads what starts at token i and returns where it ends.
func (lr *labelReader) readAt(i int) int {
	a, word := lr.a, lr.a.Words[i]
	named := lr.namedAt(i)
	if named.To > 0 && named.To < len(a.Tokens) && a.Tokens[named.To].Gap == text.NoGap && a.Tokens[named.To].Kind == text.Number {
		named = piece{} // "Ca19" is no calcium
	}
	end, wording := lr.wordingAt(i)
	switch {
	case word.Fold == "(" || word.Fold == "[":
		return lr.readBracket(i)
	case end > named.To || end == named.To && end > 0 && (wording&^(asksDisease|asksCurrent) != 0 || named.isLiteral()):
		lr.asks |= wording
		if wording&asksExamples != 0 {
			lr.startGroup()
			lr.examples = len(lr.groups) - 1
		} else if named.To > 0 {
			lr.spare = append(lr.spare, named)
		} else if wording&asksNothing != 0 && !word.IsGrammar() && a.Tokens[i].Kind == text.Word {
			lr.spare = slices.Insert(lr.spare, 0, lr.literalPiece(extract.Range{From: i, To: end}))
		}
		return end
	case named.To > 0 && (!word.IsGrammar() || named.To > i+1 || len(a.Tokens) == 1 || named.kind() != vocab.Modifier && a.Text(named.Range) != word.Fold):
		for k := i; k < named.To; k++ {
			_, inner := lr.wordingAt(k)
			lr.asks |= inner & (asksDisease | asksCurrent)
		}
		lr.add(named)
		return named.To
	case word.Joins() || word.Fold == "," || word.Fold == ";" || word.Fold == "/" && !lr.insideName(i):
		lr.startGroup()
	case word.Attaches():
		lr.attached = lr.started()
	case word.IsGrammar() && len(a.Tokens) > 1:
		lr.circumstance = lr.started()
	case a.Tokens[i].Kind != text.Symbol:
		return lr.readUnknown(i)
	}
	return i + 1
}

func (lr *labelReader) started() bool { return len(lr.groups[len(lr.groups)-1]) > 0 }

func (lr *labelReader) startGroup() {
	if lr.started() {
		lr.groups = append(lr.groups, nil)
	}
	lr.circumstance, lr.attached = false, false
}

// insideName reports whether a stroke joins short forms into one name, as in FEV1/FVC.
func (lr *labelReader) insideName(i int) bool {
	a := lr.a
	return i > 0 && i+1 < len(a.Tokens) && a.Tokens[i].Gap == text.NoGap && a.Tokens[i+1].Gap == text.NoGap &&
		(lr.namedAt(i+1).isLiteral() || len(a.MentionsIn(extract.Range{From: i - 1, To: i})) == 0)
}

func (lr *labelReader) add(p piece) {
	p.circumstance, p.attached = lr.circumstance, lr.attached
	last := len(lr.groups) - 1
	lr.groups[last] = append(lr.groups[last], p)
}

// namedAt returns the longest concept or modifier that starts at token i.
func (lr *labelReader) namedAt(i int) (p piece) {
	here := extract.Range{From: i, To: i + 1}
	// A modifier comes first, and so wins a tie with a finding of the same name ("improvement").
	for _, m := range slices.Concat(lr.a.ModifiersIn(here), lr.a.MentionsIn(here)) {
		switch {
		case m.From != i || m.To < p.To:
		case m.To > p.To || m.Concept.Kind != vocab.Modifier && p.kind() == vocab.Modifier && m.To-m.From == len(lr.a.Tokens):
			p = piece{part: part{concepts: []*vocab.Concept{m.Concept}, weak: m.Weak}, Range: m.Range}
		case (m.Concept.Kind == vocab.Modifier) == (p.kind() == vocab.Modifier):
			p.concepts = append(p.concepts, m.Concept)
		}
	}
	return p
}

func (lr *labelReader) wordingAt(i int) (end int, wording asks) {
	for list, flag := range wordingLists {
		if flag&asksPick != 0 && !lr.namesTest() {
			continue // "first seizure" is no choice among seizures
		}
		switch stop, _ := lr.phrases(lr.a, list).At(lr.a, i); {
		case stop > end:
			end, wording = stop, flag
		case stop == end && stop > 0:
			wording |= flag
		}
	}
	return end, wording
}

// readBracket takes a unit or a short form from a bracket. Anything else there explains, and is left out.
func (lr *labelReader) readBracket(open int) int {
	a := lr.a
	inner := extract.Range{From: open + 1, To: open + 1}
	for inner.To < len(a.Words) && a.Words[inner.To].Fold != ")" && a.Words[inner.To].Fold != "]" {
		inner.To++
	}
	if inner.Empty() {
		return inner.To + 1
	}
	isShortForm := slices.ContainsFunc(a.Abbreviations, func(d extract.Abbreviation) bool { return d.Short == inner })
	if unit := a.UnitName(inner); unit != "" && !isShortForm {
		lr.unit = unit
	} else if named := lr.namedAt(inner.From); isShortForm && inner.To+1 == len(a.Words) {
		if named.To != inner.To {
			named = lr.literalPiece(inner)
		}
		lr.startGroup()
		lr.add(named)
	}
	return inner.To + 1
}

// readUnknown reads a result word, a unit, or words that are matched as they are.
func (lr *labelReader) readUnknown(i int) int {
	a := lr.a
	rest := extract.Range{From: i, To: len(a.Tokens)}
	if unit := a.UnitName(rest); unit != "" && len(lr.groups[0]) > 0 && (rest.To > i+1 || len(a.Words[i].Fold) > 1) {
		lr.unit = unit
		return rest.To
	}
	if values := a.ValuesIn(extract.Range{From: i, To: i + 1}); len(values) == 1 && values[0].Verdict != "" && lr.namesTest() {
		lr.verdict = values[0].Verdict
		return values[0].To
	}
	end := i + 1
	for end < len(a.Tokens) && a.Tokens[end].Gap == text.NoGap && lr.continuesName(end) {
		end++
	}
	lr.add(lr.literalPiece(extract.Range{From: i, To: end}))
	return end
}

func (lr *labelReader) continuesName(i int) bool {
	a := lr.a
	if a.Tokens[i].Kind != text.Symbol {
		return true
	}
	if i+1 == len(a.Tokens) || a.Tokens[i+1].Gap != text.NoGap || a.Tokens[i+1].Kind == text.Symbol {
		return false
	}
	filler, _ := lr.wordingAt(i + 1)
	return filler == 0 && (a.Words[i].Fold == "-" || a.Words[i].Fold == "." || a.Words[i].Fold == "/" && lr.insideName(i))
}

func (lr *labelReader) namesTest() bool {
	return slices.ContainsFunc(lr.a.Mentions, func(m extract.Mention) bool { return m.Concept.Kind == vocab.Test })
}

func (lr *labelReader) literalPiece(r extract.Range) piece {
	return piece{part: lr.literalPart(lr.a, r), Range: r}
}

// literalPart returns the words of r as the note's language stems them.
func (r *reader) literalPart(a *extract.Analysis, span extract.Range) (p part) {
	for i := span.From; i < span.To; i++ {
		w := a.Words[i]
		if a.Tokens[i].Kind == text.Symbol || w.Attaches() && i > span.From && i < span.To-1 {
			continue
		}
		stem := w.Stem
		if a.Lang != r.pack.Code {
			stem = r.pack.Stem(w.Fold)
		}
		p.words, p.stems = append(p.words, w.Fold), append(p.stems, stem)
	}
	return p
}
