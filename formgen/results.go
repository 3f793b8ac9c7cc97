package formgen

import (
	"cmp"
	"slices"
	"strings"

	"casebook/extract"
	"casebook/vocab"
)

// area is one of the seven parts of a form.
type area uint8

const (
	noArea area = iota
	historyArea
	examinationArea
	diagnosticTestsArea
	laboratoryArea
	imagingArea
	treatmentArea
	diagnosisArea
)

// Sections are the seven areas of a form, in order.
var Sections = []string{"history", "examination", "diagnostic_tests", "laboratory", "imaging", "treatment", "diagnosis"}

func (a area) String() string { return Sections[a-1] }

// testAreas places the lexicon's classes of test. Any other test is a diagnostic test.
var testAreas = map[string]area{
	"imaging": imagingArea, "lab-test": laboratoryArea,
	"vital-sign": examinationArea, "physical-examination": examinationArea, "score": examinationArea, "mental-status-examination": examinationArea,
	"body-weight": examinationArea, "birth-weight": examinationArea, "body-height": examinationArea, "body-mass-index": examinationArea,
	"head-circumference": examinationArea, "waist-circumference": examinationArea, "urine-output": examinationArea,
}

func areaOf(c *vocab.Concept) area {
	switch {
	case c == nil || isRoot(c):
		return noArea
	case c.Kind == vocab.Organism:
		return laboratoryArea
	case c.Kind != vocab.Test:
		return noArea
	}
	found := testAreas[c.ID]
	for _, ancestor := range c.Ancestors() {
		found = cmp.Or(found, testAreas[ancestor.ID])
	}
	return cmp.Or(found, diagnosticTestsArea)
}

// readResults makes a fact for each test that a result pertains to. A note
// without links also gets derived facts, which are kept if no note has any.
func (n *reading) readResults() {
	var results []*marked
	for _, s := range n.spans {
		if s.role&roleResult == 0 {
			continue
		}
		results = append(results, s)
		n.note.linkedResults += min(1, len(s.tests))
		for _, test := range s.tests {
			n.addResult(fromCorpus, n.testName(test, s), test, n.withUnit(s))
		}
	}
	switch n.note.results = len(results); {
	case len(results) == 0:
		for _, m := range n.Measurements {
			if !m.Name.Empty() && !m.Value.Empty() {
				n.addResult(fromAnalysis, n.extentOfRange(m.Name), nil, n.extentOfRange(m.Value))
			}
		}
	case n.note.linkedResults == 0:
		for _, s := range results {
			n.linkResult(s)
		}
	}
}

func (n *reading) addResult(source factSource, name extent, test *marked, value extent) {
	n.add(fact{kind: resultFact, source: source, at: name, value: value, term: n.termAt(name, test, testKinds), area: n.areaAround(name, value)})
}

// linkResult gives a result to the marked test that the analysis reads it with, or else to the nearest in its sentence.
func (n *reading) linkResult(result *marked) {
	var test *marked
	for _, m := range n.Measurements {
		if test == nil && !m.Name.Empty() && !m.Value.Empty() && n.extentOfRange(m.Value).overlaps(result.extent) {
			test = n.overlapping(n.extentOfRange(m.Name), roleTest)
		}
	}
	if test == nil {
		test = n.nearest(result, roleTest)
	}
	if test != nil {
		n.addResult(fromNearness, n.testName(test, result), test, n.withUnit(result))
	}
}

// nearest returns the last span of a role before s in its sentence, or else the first after it.
func (n *reading) nearest(s *marked, wanted role) (found *marked) {
	sentence := n.sentenceAt(s.extent)
	for _, o := range n.spansFrom(sentence.start) {
		switch {
		case o.start >= sentence.end || o.start > s.start && found != nil:
			return found
		case o.role&wanted != 0 && o.role&roleResult == 0 && o.start >= sentence.start && o != s:
			found = o
		}
	}
	return found
}

func (n *reading) withUnit(result *marked) extent {
	const gap = 2 // a space, which may be a no-break one
	if unit := n.overlapping(extent{result.end, result.end + gap + 1}, roleUnit); unit != nil {
		return result.join(unit.extent)
	}
	return result.extent
}

// testName returns all the words for a test of which a corpus marks only the
// head: "protein" in "C-reactive protein", or "levels" in "levels of glucose".
func (n *reading) testName(test, result *marked) extent {
	const longestName = 5 // tokens
	words := n.rangeOf(test.extent)
	isTest := func(m extract.Mention) bool { return m.Concept.Kind == vocab.Test && !isRoot(m.Concept) }
	mentions := n.MentionsIn(words)
	if i := slices.IndexFunc(mentions, isTest); i >= 0 && n.extentOfRange(mentions[i].Range).holds(test.extent) {
		return n.extentOfRange(mentions[i].Range)
	}
	if words.To-words.From != 1 || len(test.details) > 0 {
		return n.widened(test, roleBodyPart)
	}
	isFiller, phrase := n.terms.isFiller(n.Analysis, words.From), n.Phrase(words)
	if mentions := n.MentionsIn(phrase); isFiller && slices.ContainsFunc(mentions, isTest) {
		return n.extentOfRange(mentions[slices.IndexFunc(mentions, isTest)].Range)
	}
	for _, m := range n.MeasurementsIn(n.rangeOf(result.extent)) {
		if m.Test != nil && !m.Term.Empty() && (isFiller || m.Name.Has(words.From)) {
			return n.extentOfRange(m.Term)
		}
	}
	if n.Pack().Setting("adjective") != "before" { // words before the head then belong to something else
		phrase.From = words.From
	} else if !isFiller {
		phrase.To = words.To
	}
	if at := n.extentOfRange(phrase); (isFiller || n.termAt(test.extent, test, testKinds).isVague()) && phrase.To-phrase.From <= longestName && !at.overlaps(result.extent) {
		return at
	}
	return test.extent
}

// areaAround guesses the area of a test that the vocabulary does not know:
// from its unit, or from the last known test before it in its sentence.
func (n *reading) areaAround(name, value extent) area {
	around, sentence := noArea, n.sentenceAt(name)
	for _, m := range n.mentionsIn(sentence) {
		if a := areaOf(m.Concept); a != noArea && (around == noArea || n.extentOfRange(m.Range).start < name.start) {
			around = a
		}
	}
	if around != examinationArea && isConcentration(value.in(n.note.Text)) {
		return laboratoryArea
	}
	return around
}

// isConcentration reports whether a result is something per litre, or per a part of one.
func isConcentration(result string) bool {
	_, per, found := strings.Cut(strings.ToLower(result), "/")
	words := strings.Fields(per)
	const longestUnit = len("mcl")
	return found && len(words) > 0 && len(words[0]) <= longestUnit && strings.HasSuffix(words[0], "l")
}

// readDrugs makes a fact for each drug, whose value runs from its name to its dose and duration.
func (n *reading) readDrugs() {
	for _, s := range n.spans {
		n.note.doseLinks += len(s.doses)
	}
	for _, s := range n.spans {
		if n.note.doseLinks == 0 && s.role&roleDose != 0 || s.role&roleDuration != 0 {
			n.linkDose(s)
		}
	}
	for _, s := range n.spans {
		if s.role&roleDrug == 0 {
			continue
		}
		f := n.qualified(drugFact, s, s.extent, drugKinds)
		f.value = s.extent
		sentence := n.sentenceAt(s.extent)
		for _, dose := range s.doses {
			if sentence.holds(dose.extent) && !n.otherDrugBetween(s, dose) {
				f.value = f.value.join(dose.extent)
			}
		}
		f.value = closeBrackets(f.value, n.note.Text)
		n.note.treatments++
		n.add(f)
	}
}

// linkDose gives an unlinked dose or duration to the drug that it follows closely, or comes right before.
func (n *reading) linkDose(dose *marked) {
	const closely = 40 // bytes
	drug := n.nearest(dose, roleDrug)
	if drug == nil || dose.isLinked {
		return
	}
	reach := drug.extent
	for _, earlier := range drug.doses {
		reach = reach.join(earlier.extent)
	}
	between := extent{min(reach.end, dose.end), max(reach.start, dose.start)}
	if between.end-between.start <= closely && n.overlapping(between, roleCondition|roleProcedure|roleTest) == nil {
		drug.doses = append(drug.doses, dose)
	}
}

func (n *reading) otherDrugBetween(drug, dose *marked) bool {
	between := extent{min(drug.end, dose.end), max(drug.start, dose.start)}
	return !between.empty() && n.overlapping(between, roleDrug) != nil
}

// closeBrackets takes in the bracket that ends "prednisone (60 mg/day)".
func closeBrackets(e extent, text string) extent {
	if quoted := e.in(text); strings.Count(quoted, "(") > strings.Count(quoted, ")") && strings.HasPrefix(text[e.end:], ")") {
		e.end++
	}
	return e
}
