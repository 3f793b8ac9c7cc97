package extract

import (
	"slices"
	"strings"

	"casebook/text"
	"casebook/vocab"
)

// linkValues decides what each value belongs to.
func (a *Analysis) linkValues() {
	a.linkColumns()
	for n := range a.values {
		v := &a.values[n]
		s := a.Sentences[a.SentenceAt(v.From)].Range
		switch {
		case v.role == roleTime:
			a.linkAge(v, s)
		case v.owner != 0 || v.role != roleResult:
		case a.isReference(v, s):
			v.role = roleReference
		case v.Shape == Worded:
			a.linkWord(v, s)
		default:
			a.linkQuantity(n, s)
		}
	}
	slices.SortStableFunc(a.Measurements, func(x, y Measurement) int { return x.Value.From - y.Value.From })
}

func (a *Analysis) record(n name, test *vocab.Concept, v *value) {
	for i := max(0, n.From-1); n.term != nil && i < n.term.From; i++ {
		if a.cueAt(i, n.term.From, cueReference).value == "goal" && a.marks[i].term == 0 && a.SentenceAt(i) == a.SentenceAt(n.From) {
			v.role = roleReference // "target INR 2.5"
			return
		}
	}
	for n.To < v.From && a.Words[n.To].is&cueValueName != 0 {
		n.To++ // "Gleason score", "platelet count"
	}
	m := Measurement{Name: n.Range, Test: test, Value: v.Range, Number: v.number, Unit: v.unit, Quantity: v.Quantity}
	if n.term != nil {
		m.Term = n.term.Range
		if n.term.find(func(m meaning) bool { return m.concept == test }) != nil {
			n.term.measured = test
		}
	}
	if test != nil {
		m.settle(test.Scale)
		if test == a.language.impliedByUnit[ratioOf("mmhg")] && a.language.diastolic != nil {
			m.second = a.language.diastolic.Scale
		}
	}
	a.Measurements = append(a.Measurements, m)
	v.owner = len(a.Measurements)
}

// ratioOf is how a pack's [unit.implies] list names a ratio in a unit.
func ratioOf(unit string) string { return "ratio " + unit }

func (a *Analysis) linkQuantity(index int, s Range) {
	v := &a.values[index]
	b := a.lookBefore(v, s.From)
	if b.far.term.drug() != nil && b.far.term.testFor(v.Quantity) == nil && a.mayBeDose(v, b.far.term) || b.previous != nil && b.previous.role == roleDose && b.near.Empty() {
		a.recordDose(v, b)
		return
	}
	if a.cueBefore(s.From, v.From, cueChange) < v.From && (b.near.term.first(vocab.Finding) == nil || !b.adjacent) {
		return
	}
	if strings.Contains(v.UnitName, "g/kg") && b.far.term.first(vocab.Test) == nil {
		return // a dose by weight, of a drug that the vocabulary lacks
	}
	test := b.far.term.testFor(v.Quantity)
	if test == nil && b.adjacent && b.far.Range == b.near.Range || test == nil && v.UnitName != "" && isConcentration(v.UnitName) {
		test = a.unlikelyTest(b.far.term, v)
	}
	if v.role != roleResult || isCellCount(test) && v.UnitName == "" && len(a.Text(b.far.term.Range)) == 1 {
		return // "E4V5M6" has no eosinophils
	}
	if test != nil && !b.adjacent && v.UnitName == "" && !b.linked || test != nil && b.far.Range != b.near.Range && !a.reaches(b, v, test) {
		test = nil
	}
	after, implied := a.testAfter(v, s.To), a.impliedTest(v)
	switch {
	case !after.Empty() && (test == nil || a.isTaken(b.far)):
		a.record(after, after.term.test(), v)
	case test != nil && (implied == nil || test.IsA(implied) || b.far.term.testFor(v.Quantity) != nil && !strings.HasPrefix(v.UnitName, "b")):
		if b.adjacent && b.near.To > b.far.To && a.Words[b.near.To-1].initial {
			b.far.To = b.near.To // "anaemia (Hg 7.8 g/dl)"
		}
		if !a.linkInParallel(index, b.far, s) {
			a.record(b.far, test, v)
		}
	case a.repeats(v, b):
		before := a.Measurements[b.previous.owner-1]
		a.record(name{before.Name, a.termOrNil(before.Term)}, before.Test, v)
	case implied != nil:
		if !b.adjacent {
			b.near.Range = v.unit
		}
		a.record(name{Range: b.near.Range}, implied, v)
	case b.adjacent && !b.near.Empty() && (v.UnitName != "" || v.Comparator != "" || b.linked && !a.countsSomething(v) || a.Words[b.near.To-1].capitals > 1 || a.Tokens[b.near.To-1].Kind != text.Word):
		if a.sizeIf(v) != nil && b.near.term.first(vocab.Test) != nil && b.near.term.first(vocab.Test).Scale == nil && b.near.term.To == b.near.To {
			return // the size of something that a scan showed
		}
		if b.near.term.test() == nil && a.isDoseOrCount(v, b.near) {
			return
		}
		if b.near.term != nil && b.near.term.To < b.near.To {
			b.near.term = nil
		}
		if !a.linkInParallel(index, b.near, s) {
			a.record(b.near, a.sizeIf(v), v)
		}
	}
}

// isDoseOrCount reports whether a quantity after an unknown name is an amount given, or a number of things.
func (a *Analysis) isDoseOrCount(v *value, n name) bool {
	if n.term.first(vocab.Finding) != nil && len(n.term.first(vocab.Finding).Readings) > 0 {
		return false
	}
	amount, per, _ := strings.Cut(v.UnitName, "/")
	isDose := (amount == "mg" || amount == "ug" || amount == "u") && (per == "d" || per == "h" || per == "wk" || per == "" && amount != "u")
	return isDose || v.UnitName == "" && v.Shape == Single && v.To < len(a.Words) && a.isContent(v.To) && !a.Words[v.To].initial && a.termAt(v.To).test() == nil && !a.IsShortForm(n.To-1) && a.Words[v.To].starts&(cueRespectively|cueThen|cueResult|cueReference) == 0
}

// mayBeDose tells a dose from the level of a drug, or from a test that shares its short form.
func (a *Analysis) mayBeDose(v *value, drug *term) bool {
	if v.UnitName == "" {
		return v.Comparator == "" && (a.Words[drug.From].capitals < 2 || len(a.Words[drug.From].Fold) > 3 || v.Shape != Single)
	}
	return !isConcentration(v.UnitName) && !strings.Contains(v.UnitName, "mol/")
}

func (a *Analysis) termOrNil(r Range) *term {
	if r.Empty() {
		return nil
	}
	return a.termAt(r.From)
}

// sizeIf returns the concept size if a value is a length.
func (a *Analysis) sizeIf(v *value) *vocab.Concept {
	if v.UnitName == "cm" || v.UnitName == "mm" {
		return a.language.size
	}
	return nil
}

// unlikelyTest accepts a sure name right before a value that is out of its
// limits or in a strange unit, because notes have slips and labs have habits.
func (a *Analysis) unlikelyTest(t *term, v *value) *vocab.Concept {
	test := t.first(vocab.Test)
	if test == nil && (isConcentration(v.UnitName) || v.UnitName == "%" && t != nil && a.Words[t.From].initial && isCellCount(t.test())) {
		test = t.test()
	}
	if test == nil {
		return nil
	}
	if cannotMeasure(test, v) {
		v.role = roleReference
		return nil
	}
	if isDoseUnit(v.UnitName) || dimension(v.UnitName).base == "mol" || dimension(v.UnitName).base == "eq" {
		// "Hb 9 g" is a result with half its unit; "potassium 40 mmol" is a dose.
		given := a.hasCue(Range{max(0, t.From-2), min(len(a.Words), v.To+2)}, cueDrugGiven)
		numerator, _, _ := strings.Cut(dimension(scaleUnit(test)).base, "/")
		bare := Quantity{First: v.First, Other: v.Other}
		if test.Scale != nil && (given || !bare.Plausible(test.Scale) || numerator == "") {
			v.role = roleReference
			return nil
		}
	}
	measuresSomethingSeen := dimension(v.UnitName).base == "m" && (test.Scale == nil || dimension(test.Scale.Unit).base != "m")
	if measuresSomethingSeen && (test.Scale == nil || len(test.Sites) > 0) || a.countsSomething(v) {
		return nil
	}
	return test
}

func isCellCount(test *vocab.Concept) bool { return test != nil && scaleUnit(test) == "10^9/l" }

// cannotMeasure reports whether no slip explains a quantity after a test's name:
// a tumour that "weighed 32 g", "glucose 5%", or a concentration for a temperature.
func cannotMeasure(test *vocab.Concept, v *value) bool {
	if test.Scale == nil || v.UnitName == "" || v.Shape != Single {
		return false
	}
	switch own, written := dimension(test.Scale.Unit).base, dimension(v.UnitName).base; own {
	case "g", "m":
		return written == own || written == "%"
	case "s", "°c":
		return isConcentration(v.UnitName)
	case "g/l", "mol/l":
		const strongestSolution = 10
		return written == "%" && test.Scale.Unit != "g/dl" && v.First <= strongestSolution && len(test.Scale.Factors) > 0 && v.First < test.Scale.Limits.Min
	}
	return false
}

func scaleUnit(test *vocab.Concept) string {
	if test.Scale == nil {
		return ""
	}
	return test.Scale.Unit
}

// countsSomething reports whether a bare whole number is followed by its own noun: "10 sessions".
func (a *Analysis) countsSomething(v *value) bool {
	return v.UnitName == "" && v.Shape == Single && v.First == float64(int(v.First)) && v.First < 30 &&
		v.To < len(a.Words) && a.isContent(v.To) && !a.Words[v.To].initial && a.termAt(v.To).test() == nil && a.Words[v.To].is&(cueRespectively|cueThen) == 0
}

// reaches reports whether a test that is not the nearest noun is still what a
// value belongs to, as in "creatinine on admission was 2 mg/dl".
func (a *Analysis) reaches(b lookBack, v *value, test *vocab.Concept) bool {
	if b.near.From <= b.far.term.From {
		return true
	}
	if b.far.term.allWeak() && v.UnitName == "" || a.Words[b.near.To-1].capitals > 1 && a.Words[b.near.To-1].is&cueOrdinary == 0 && v.UnitName == "" {
		return false
	}
	return v.Plausible(test.Scale) || test.Scale == nil && isConcentration(v.UnitName)
}

func isConcentration(unit string) bool { return strings.HasSuffix(dimension(unit).base, "/l") }

func (a *Analysis) isTaken(n name) bool {
	last := len(a.Measurements) - 1
	return last >= 0 && a.Measurements[last].Term == n.term.Range && a.Measurements[last].Shape != Worded
}

// testAfter returns the name in "79% neutrophils" or "4700 leukocytes", unless it has a value of its own.
func (a *Analysis) testAfter(v *value, limit int) name {
	i := a.skip(v.To, limit, cueOf)
	if i > v.To && i < limit && v.UnitName != "" && a.termAt(i).first(vocab.Finding) != nil && len(a.termAt(i).first(vocab.Finding).Readings) > 0 {
		return name{a.termAt(i).Range, a.termAt(i)} // "3 g of proteinuria"
	}
	if i >= limit || strings.HasSuffix(v.UnitName, "/kg") || a.termAt(i).first(vocab.Test) == nil || a.Tokens[i].Gap >= text.Line {
		return name{}
	}
	t := a.termAt(i)
	next := a.skip(t.To, limit, cueBridge)
	own := next < limit && a.valueAt(next) != nil && a.valueAt(next).Shape != Worded && a.symbolAt(next-1) != '('
	if own || t.quantitative() == a.language.size || t.quantitative() == nil && !isConcentration(v.UnitName) || v.UnitName == "" && v.First < 10 && v.Other == 0 {
		return name{}
	}
	if end, unit := a.unitAt(t.To, limit); v.UnitName == "" && strings.HasPrefix(unit, "/") {
		v.unit, v.UnitName = Range{t.To, end}, unit // "2900 leukocytes/mm3"
	}
	return name{t.Range, t}
}

func (a *Analysis) impliedTest(v *value) *vocab.Concept {
	unit := v.UnitName
	if v.Shape == Ratio {
		unit = ratioOf(unit)
	}
	if test := a.language.impliedByUnit[unit]; test != nil && v.Plausible(test.Scale) {
		return test
	}
	return nil
}

// repeats reports whether a value is a later result of the test before it: "Hb 9.1, then 8.2 g/dl".
func (a *Analysis) repeats(v *value, b lookBack) bool {
	if b.previous == nil || b.previous.owner == 0 {
		return false
	}
	before := &a.Measurements[b.previous.owner-1]
	if signed := a.Words[v.number.From].symbol != 0; signed && a.Words[before.Number.From].symbol == 0 && before.Test != nil && before.Test.Scale != nil && before.Test.Scale.Limits.Min >= 0 {
		return false // a change: "84 kg (-2 kg)"
	}
	sequence := a.hasCue(Range{b.previous.To, v.From}, cueThen|cueRangeTo)
	if b.adjacent && !b.near.Empty() && (!sequence || a.cueBefore(b.previous.To, v.From, cueThen|cueRangeTo) == v.From) {
		return false
	}
	if v.UnitName != "" && before.UnitName != "" {
		_, convertible := Convert(1, v.UnitName, before.UnitName, nil)
		return convertible && (before.Test != nil || sequence) && (sequence || b.near.Empty() || v.UnitName != "%")
	}
	if before.Test != nil && before.Test.Scale != nil && v.UnitName != "" {
		return v.Plausible(before.Test.Scale) && b.near.Empty()
	}
	const sameOrder = 10
	gap := a.pastBracket(b.previous.To, v.From)
	arrow := sequence && a.symbolAt(gap) != 0 && a.cueAt(gap, v.From, cueThen).end == v.From
	similar := (arrow || v.First < sameOrder*before.First && before.First < sameOrder*v.First) && v.Shape == before.Shape
	listed := before.Test != nil && a.skip(gap+a.countSymbol(gap, ','), v.From, cueAnd|cueLink|cueAdverb) == v.From && b.previous.To < v.From
	return (sequence || listed || v.UnitName != "") && similar && b.near.Empty() && (v.UnitName != "" || v.To == len(a.Words) || !a.isContent(v.To))
}

func (a *Analysis) recordDose(v *value, b lookBack) {
	v.role = roleDose
	dose := Dose{Value: v.Range, Number: v.number, Unit: v.unit}
	if b.far.term != nil {
		dose.Drug = b.far.term.Range
	} else {
		dose.Drug = a.Doses[len(a.Doses)-1].Drug
	}
	a.Doses = append(a.Doses, dose)
}
