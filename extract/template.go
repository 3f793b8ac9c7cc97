package extract

import (
	"casebook/text"
	"casebook/vocab"
)

// box is a tick box in a checklist.
type box struct {
	Range
	ticked bool
}

// readTemplate handles the printed parts of a checklist, which name findings without asserting them.
// It reports whether the sentence has tick boxes.
func (a *Analysis) readTemplate(s Range) bool {
	var boxes []box
	for i := s.From; i < s.To; i++ {
		if m := a.cueAt(i, s.To, cueBox); m.found() {
			boxes, i = append(boxes, box{Range{i, m.end}, m.value == "ticked"}), m.end-1
		} else if t := a.termAt(i); t != nil && t.From == i && t.first(vocab.Finding, vocab.Disease, vocab.Drug, vocab.Procedure, vocab.Device) != nil {
			a.readEntry(t, s)
		}
	}
	if len(boxes) > 0 {
		a.readBoxes(boxes, s)
	}
	return len(boxes) > 0
}

// readEntry reads what stands for an answer around a term: nothing yet, a minus sign or a score of zero.
func (a *Analysis) readEntry(t *term, s Range) {
	at := t.To
	asked := a.symbolAt(at) == ':' || a.symbolAt(at) == '?'
	if asked {
		at++
	}
	if m := a.cueAt(at, s.To, cueUnanswered); m.found() && (asked || m.end-at > 1) && (a.endsPhrase(m.end) || a.symbolAt(at) == '_') {
		a.cover(a.nameEndingAt(s.From, t.To).Join(t.Range), flagGeneric, Range{})
		return
	}
	if sign := t.From - 1; sign > s.From && a.symbolAt(sign) == '-' && a.glued(t.From) && a.Tokens[sign].Gap == text.Space && a.isSignedList(s) {
		a.cover(t.Range, flagNegated, Range{sign, t.From})
	}
	if at < s.To && a.termAt(at).quantitative() != nil {
		at = a.skip(a.termAt(at).To, s.To, cueLink) // "pain: VAS 0"
	}
	if at < s.To && a.valueAt(at) != nil {
		if v := a.valueAt(at); v.Shape != Worded && v.Shape != Interval && v.First == 0 && v.UnitName == "" && a.endsPhrase(v.To) && t.drug() == nil {
			a.cover(t.Range, flagNegated, v.Range)
		}
	}
}

// isSignedList tells "-fever, +cough" from a list with dashes for bullets.
func (a *Analysis) isSignedList(s Range) bool {
	for i := s.From + 1; i+1 < s.To; i++ {
		if a.symbolAt(i) == '+' && !a.glued(i) && a.glued(i+1) && a.termAt(i+1) != nil {
			return true
		}
	}
	return false
}

// readBoxes takes the words of an empty box for unsaid, and a ticked "no" for a denial of its question.
func (a *Analysis) readBoxes(boxes []box, s Range) {
	last := boxes[len(boxes)-1]
	leads := !a.endsPhrase(last.To) // the boxes stand before their words
	question, anyTicked, isYesNo := a.questionBefore(boxes[0], leads, s), false, false
	for n, b := range boxes {
		words := Range{s.From, b.From}
		switch {
		case leads && n+1 < len(boxes):
			words = Range{b.To, boxes[n+1].From}
		case leads:
			words = Range{b.To, s.To}
		case n > 0:
			words.From = boxes[n-1].To
		case !question.Empty():
			words.From = question.To
		}
		isNo := words.To-words.From == 1 && a.Words[words.From].is&cueNegateAnswer != 0
		anyTicked, isYesNo = anyTicked || b.ticked, isYesNo || isNo
		if !b.ticked {
			a.cover(words, flagGeneric, Range{})
		} else if isNo {
			a.cover(question, flagNegated, words.Join(b.Range))
		}
	}
	if isYesNo && !anyTicked {
		a.cover(question, flagGeneric, Range{})
	}
}

// questionBefore returns what the boxes of "Fever: yes [ ] no [x]" are about.
func (a *Analysis) questionBefore(first box, leads bool, s Range) Range {
	end := first.From
	if !leads {
		if end == s.From || a.Words[end-1].is&(cueNegateAnswer|cueAffirm) == 0 {
			return Range{}
		}
		end--
	}
	return Range{s.From, end}
}

// linkColumns pairs a line of test names with the line of numbers under it.
func (a *Analysis) linkColumns() {
	for n := 0; n+1 < len(a.Sentences); n++ {
		header, row := a.Sentences[n].Range, a.Sentences[n+1].Range
		if a.Tokens[row.From].Gap != text.Line {
			continue
		}
		names := cellsOf(a, header, func(i int) (*term, int) {
			if t := a.termAt(i); t.quantitative() != nil {
				return t, t.To
			}
			return nil, 0
		})
		values := cellsOf(a, row, func(i int) (*value, int) {
			if v := a.valueAt(i); v != nil {
				return v, v.To
			}
			return nil, 0
		})
		for k := 0; len(names) > 1 && len(names) == len(values) && k < len(names); k++ {
			if test := names[k].testFor(values[k].Quantity); test != nil {
				a.record(name{names[k].Range, names[k]}, test, values[k])
			}
		}
	}
}

// cellsOf returns the cells of a line, or nil if it has anything else but bars between them.
func cellsOf[T any](a *Analysis, line Range, cellAt func(i int) (cell *T, end int)) (cells []*T) {
	for i := line.From; i < line.To; {
		switch cell, end := cellAt(i); {
		case cell != nil:
			cells, i = append(cells, cell), end
		case a.symbolAt(i) == '|':
			i++
		default:
			return nil
		}
	}
	return cells
}
