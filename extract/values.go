package extract

import (
	"math"
	"strings"

	"casebook/text"
)

// value is a quantity or a result word, before it is known what it belongs to.
type value struct {
	Range
	number, unit Range
	Quantity
	role role
	// owner is the index, from one, of the last measurement made from it.
	owner int
}

type role uint8

const (
	roleResult role = iota
	roleReference
	roleDose
	roleTime // a duration, an age or a time of day
)

func (a *Analysis) valueAt(i int) *value {
	if n := a.marks[i].value; n > 0 {
		return &a.values[n-1]
	}
	return nil
}

func (a *Analysis) findValues() {
	for _, s := range a.Sentences {
		floor := s.From
		for i := s.From; i < s.To; i++ {
			var v value
			switch w := a.Words[i]; {
			case a.marks[i].date:
			case a.Tokens[i].Kind == text.Number || w.is&cueNumber != 0:
				v = a.quantityAt(i, floor, s.To)
			case w.starts&cueResult != 0:
				v = a.resultWordAt(i, floor, s.To)
			}
			if v.Empty() {
				continue
			}
			a.values = append(a.values, v)
			for k := v.From; k < v.To; k++ {
				a.marks[k].value = int32(len(a.values))
			}
			i, floor = v.To-1, v.To
		}
	}
}

func (a *Analysis) resultWordAt(i, floor, limit int) value {
	m := a.cueAt(i, limit, cueResult)
	if t := a.termAt(i); !m.found() || t != nil && (t.From < i || t.To > m.end) && !t.allWeak() && (m.value != string(VerdictNormal) || t.normalState() == nil) {
		return value{}
	}
	if a.Tokens[i].Kind == text.Symbol && !a.endsPhrase(m.end) && m.end == i+1 {
		return value{} // a lone plus sign joins things
	}
	if a.symbolAt(i) == '+' && i > 0 && a.glued(i) && (a.termAt(i-1).isAlwaysPresent() || a.termAt(i).isAlwaysPresent()) {
		return value{} // the charge of an ion
	}
	if a.symbolAt(m.end) == '-' && a.glued(m.end) && a.glued(m.end+1) || a.symbolAt(i-1) == '-' && a.glued(i) && a.glued(i-1) && a.termAt(max(0, i-2)) == nil {
		return value{} // "high-dose", "gram-negative"
	}
	v := value{Range: Range{a.skipBack(floor, i, cueDegree), m.end}, Quantity: Quantity{Verdict: Verdict(m.value)}}
	if from := a.cueBefore(floor, v.From, cueNegateWord|cueNegateNear); from < v.From && a.Words[from].is&cueNegateList == 0 {
		v.From, v.Verdict = from, deniedVerdicts[v.Verdict]
	}
	if v.To < limit && a.Words[v.To].is&cueOr != 0 && a.Words[v.To].is&cueNegateBefore == 0 {
		if other := a.cueAt(a.skip(v.To+1, limit, cueDegree), limit, cueResult); other.found() && (other.end == limit || !a.inName(other.end)) {
			v.To, v.Verdict = other.end, "" // "negative or weakly positive" is one result, and neither
		}
	}
	return v
}

var deniedVerdicts = map[Verdict]Verdict{
	VerdictNormal: VerdictAbnormal, VerdictAbnormal: VerdictNormal, VerdictHigh: VerdictNormal,
	VerdictLow: VerdictNormal, VerdictPositive: VerdictNegative,
}

// quantityAt reads the quantity whose first number is token i.
func (a *Analysis) quantityAt(i, floor, limit int) (v value) {
	if !a.mayStartQuantity(i) {
		return value{}
	}
	var end int
	var ok bool
	if v.First, v.Other, end, ok = a.numberAt(i, limit); !ok {
		return value{}
	}
	v.Shape, v.Range, v.number = Single, Range{i, end}, Range{i, end}
	if i > floor && a.glued(i) && (a.symbolAt(i-1) == '-' || a.symbolAt(i-1) == '+') && (!a.glued(i-1) || strings.IndexByte(":=(", a.symbolAt(i-2)) >= 0) &&
		a.Tokens[i-1].Gap < text.Line {
		v.From, v.number.From = i-1, i-1
		if a.symbolAt(i-1) == '-' {
			v.First, v.Other = -v.First, -v.Other
		}
	}
	a.readComparator(&v, floor)
	a.readMoreNumbers(&v, floor, limit)
	a.readUnit(&v, limit)
	a.readUnitBefore(&v, floor)
	if a.Tokens[i].Kind == text.Word && v.unit.Empty() || a.glued(v.To) && a.Tokens[v.To].Kind == text.Word && v.unit.Empty() && a.termAt(v.To) == nil && a.Words[v.To].starts&cueAge == 0 {
		return value{} // "two of them", "5th"
	}
	if a.isOrdinal(&v, limit) {
		return value{}
	}
	if after := a.cueAt(a.skipHyphen(v.To), limit, cueAge); v.role == roleResult && after.found() && after.value != "then" && after.value != "ago" {
		v.role = roleTime
	}
	return v
}

// isOrdinal reports whether a number only counts or names what follows it: "7° giorno", "2. den", "6-phosphate".
func (a *Analysis) isOrdinal(v *value, limit int) bool {
	if v.Shape != Single || v.To >= limit || !isDigits(a.Words[v.number.To-1].Fold) {
		return false
	}
	if v.UnitName == "°" {
		_, unit := a.unitAt(v.To, limit)
		return dimension(unit).base == "s" || v.First < 30 && a.isContent(v.To)
	}
	const shortestPart = 5 // letters
	next := a.skipHyphen(v.To)
	return v.UnitName == "" && (a.isOrdinalDot(v.To) || next > v.To && next < limit && a.isContent(next) && len(a.Words[next].Fold) >= shortestPart && !a.Words[next].initial &&
		v.First < 30 && a.Words[next].starts&(cueAge|cueResult|cueReference) == 0 && a.termAt(next).quantitative() == nil)
}

// mayStartQuantity rules out digits that are part of a name, such as CD34, HIV1/2 or no. 5.
func (a *Analysis) mayStartQuantity(i int) bool {
	if t := a.termAt(i); t != nil && t.To-t.From > 1 {
		return false
	}
	if a.glued(i) && a.symbolAt(i-1) == '/' && a.glued(i-1) || a.followsOrdinal(i-a.countSymbol(i-1, '+')) {
		return false
	}
	before := i - 1
	if a.glued(i) && a.symbolAt(before) == '-' && a.glued(before) {
		before--
	}
	if !a.glued(i) || a.Tokens[before].Kind != text.Word || a.marks[before].value != 0 {
		return true
	}
	return a.termAt(before).quantitative() != nil || a.termAt(before).drug() != nil || len(a.Words[before].Fold) > 5 && before == i-1
}

func (a *Analysis) followsOrdinal(i int) bool { return a.cueBefore(0, i, cueOrdinal) < i }

// numberAt reads one number, in digits or in words, with spaces between its thousands.
func (a *Analysis) numberAt(i, limit int) (x, other float64, end int, ok bool) {
	digits, end := a.Words[i].Fold, i+1
	if a.Tokens[i].Kind != text.Number {
		if m := a.cueAt(i, limit, cueNumber); m.found() {
			digits, end = m.value, m.end
		} else {
			return 0, 0, i, false
		}
	}
	if digits == "0" && a.symbolAt(end) == ',' && a.glued(end) && end+1 < limit && isDigits(a.Words[end+1].Fold) {
		digits, end = "0,"+a.Words[end+1].Fold, end+2 // "0, 45"
	}
	for len(a.Words[i].Fold) <= 3 && isDigits(a.Words[end-1].Fold) && end < limit && a.isThousandsGroup(end) {
		digits, end = digits+" "+a.Words[end].Fold, end+1
	}
	x, other, ok = parseNumber(digits, a.language.thousands)
	return x, other, end, ok
}

func (a *Analysis) isThousandsGroup(i int) bool {
	group := a.Words[i].Fold
	if len(group) != 3 || !isDigits(group) || a.Tokens[i].Gap != text.Space || a.Tokens[i].Start-a.Tokens[i-1].End > 3 {
		return false
	}
	return !a.glued(i-1) && (group[2] == '0' && len(a.Words[i-1].Fold) < 3 || group[0] == '0' || group[1:] == "00")
}

func (a *Analysis) readComparator(v *value, floor int) {
	if a.cueBefore(floor, v.From, cueThen) < v.From && a.symbolAt(v.From-1) == '>' {
		return // an arrow
	}
	if from := a.cueBefore(floor, v.From, cueComparator); from < v.From && (!a.Words[from].initial || a.termAt(from).quantitative() == nil) {
		v.From, v.Comparator = from, a.cueAt(from, v.From, cueComparator).value
	}
}

// readMoreNumbers extends a number to an interval, a ratio or a size.
func (a *Analysis) readMoreNumbers(v *value, floor, limit int) {
	between := a.cueBefore(floor, v.From, cueBetween)
	for {
		at, shape := v.To, Single
		if end, unit := a.unitAt(at, limit); unit != "" && end < limit && a.Words[end].Fold == "x" && !strings.Contains(unit, "g") {
			at = end // "3 cm x 4 cm"
		}
		if at+1 >= limit {
			return
		}
		next := at + 1
		switch w := a.Words[at]; {
		case (w.symbol == '/' || w.symbol == '\\') && (a.glued(at) == a.glued(next) || v.First > 30), w.symbol == ':' && a.glued(at) && a.glued(next):
			shape, next = Ratio, next+a.countSymbol(next, '/')
		case w.symbol == '+' && a.glued(at) && a.glued(next) && v.First < 10:
			shape = Size // a sum, as in Gleason 3+4
		case w.Fold == "x" || w.symbol == '*':
			if power, _ := a.powerOfTen(at, limit); power == at {
				shape = Size
			}
		case w.Fold == "±":
			shape = Interval
		case w.starts&cueRangeTo != 0 && (w.symbol != 0 || a.cueBefore(floor, v.From, cueThen) == v.From), w.is&cueAnd != 0 && between < v.From:
			shape, next = Interval, max(next, a.cueAt(at, limit, cueRangeTo).end)
		}
		if shape == Single || next >= limit || a.Tokens[next].Kind != text.Number || a.marks[next].date || v.Shape != Single && shape != v.Shape && shape != Ratio {
			return
		}
		x, _, end, ok := a.numberAt(next, limit)
		if !ok || shape == Interval && a.Words[at].symbol == 0 && x < v.First {
			return
		}
		if v.Shape == Single {
			v.Shape, v.Second = shape, x
		}
		if a.Words[at].symbol == ':' && v.First < 24 && x < 60 && len(a.Words[next].Fold) == 2 && v.First != 1 {
			v.role = roleTime
		}
		if shape == Interval && a.Words[at].is&cueAnd != 0 {
			v.From = between
		}
		v.To, v.number.To = end, end
	}
}

func (a *Analysis) skipHyphen(i int) int {
	if a.symbolAt(i) == '-' && a.glued(i) && a.glued(i+1) {
		return i + 1
	}
	return i
}

func (a *Analysis) readUnit(v *value, limit int) {
	at := a.skipHyphen(v.To)
	end, unit := a.unitAt(at, limit)
	if unit == "" || end == at+1 && len(a.Words[at].Fold) <= 2 && unit == "yr" && a.followsTest(v.From) {
		return // "SpO2 95 aa" is in room air, and "uomo di 95 aa" is old
	}
	v.To, v.unit, v.UnitName = end, Range{at, end}, unit
	if d := dimension(unit); d.base == "s" {
		a.Durations = append(a.Durations, Duration{v.Range, math.Max(v.First, v.Second) * d.factor})
		if d.factor > 1 {
			v.role = roleTime
		}
	}
}

// followsTest reports whether the name of a test other than age stands before token i.
func (a *Analysis) followsTest(i int) bool {
	lead := a.skipBack(a.Sentences[a.SentenceAt(i)].From, i, cueLink)
	if lead == 0 {
		return false
	}
	test := a.termAt(lead - 1).quantitative()
	return test != nil && test != a.language.age
}

// readUnitBefore takes in a unit that stands before its number, as in "di anni 73" and "peso kg 47".
func (a *Analysis) readUnitBefore(v *value, floor int) {
	if v.UnitName != "" || a.language.adjectiveFirst || v.From == floor {
		return
	}
	end := v.From - a.countSymbol(v.From-1, '.')
	from := a.cueBefore(floor, end, cueUnit)
	if from == end || from == floor || a.Tokens[from-1].Kind == text.Number || a.symbolAt(from-1) == '/' {
		return
	}
	switch unit := a.UnitName(Range{from, end}); {
	case unit == "yr" && a.namesPersonBefore(floor, a.skipBack(floor, from, cueOf)):
		v.UnitName, v.role = unit, roleTime
	case unit == "kg" || unit == "cm" || unit == "mm":
		v.UnitName = unit
	default:
		return
	}
	v.From, v.unit = from, Range{from, end}
}
