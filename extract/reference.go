package extract

import (
	"slices"
	"strings"
)

// isReference reports whether a value tells what is normal rather than what was found.
func (a *Analysis) isReference(v *value, s Range) bool {
	if v.Shape == Worded {
		m := a.cueAt(v.From, s.To, cueReference)
		next := a.skip(m.end+a.countSymbol(m.end, ','), s.To, cueLink|cueValueName|cueCopula|cueOf)
		return m.found() && m.end >= v.To && next < s.To && a.marks[next].value != 0 && a.followsResult(v.From, s)
	}
	if next := v.To + a.countSymbol(v.To, ')'); v.Shape == Interval && next < s.To && a.valueAt(next) != nil && a.valueAt(next).Shape == Single && a.valueAt(next).role == roleResult {
		return true // a lab sheet with the range before the result
	}
	lead := a.skipBack(s.From, v.From, cueLink|cueValueName|cueCopula|cueOf)
	for i := v.From; i >= lead; i-- {
		end := i
		if a.symbolAt(end-1) == '.' || a.symbolAt(end-1) == ',' && a.opensBracket(end, s) {
			end--
		}
		if from := a.cueBefore(s.From, end, cueReference); from < end {
			if v.UnitName == "%" && v.Shape == Single && v.Comparator == "" && isCellCount(a.termAt(from).test()) {
				return false // the N of "N 78%" is for neutrophils
			}
			return a.Words[from].is&cueResult == 0 && a.termAt(from).quantitative() == nil || a.followsResult(from, s)
		}
	}
	bracketed := strings.IndexByte("([", a.symbolAt(v.From-1)) >= 0 && strings.IndexByte(")]", a.symbolAt(v.To)) >= 0
	return bracketed && (v.Shape == Interval || v.Comparator != "" && v.Comparator != "~") && a.followsResult(v.From, s)
}

// opensBracket reports whether a bracket opens just before the word or two that end at token i.
func (a *Analysis) opensBracket(i int, s Range) bool {
	return slices.ContainsFunc(a.Words[max(s.From, i-4):i], func(w *Word) bool { return w.symbol == '(' })
}

// followsResult reports whether only a bracket or a comma lies between a number and token i.
func (a *Analysis) followsResult(i int, s Range) bool {
	i = a.skipBack(s.From, i, cueArticle|cueValueName) - 1
	for i > s.From && strings.IndexByte("([,;", a.Words[i].symbol) >= 0 {
		i--
	}
	return i >= s.From && a.valueAt(i) != nil && a.valueAt(i).Shape != Worded
}
