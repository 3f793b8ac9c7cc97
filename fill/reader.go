package fill

import (
	"slices"
	"strings"

	"casebook"
	"casebook/extract"
	"casebook/lang"
	"casebook/vocab"
)

// reader understands a form's labels, for notes in one language.
type reader struct {
	analyzer *extract.Analyzer
	pack     *lang.Pack // of the notes
	// languages are those that a label may be in, likeliest first.
	languages []string
	lists     map[[2]string]extract.Phrases // by language and name
	known     *landmarks
	analysed  map[string][]*extract.Analysis
}

// landmarks are the concepts of the lexicon that have rules of their own.
type landmarks struct {
	disorder, drug, recent, acute, chronic, brief, prolonged, person                                 *vocab.Concept
	pressure, systolic, diastolic, vitalSign, diagnosed, blood, specimen, discharge, admission, side *vocab.Concept
	fluidAnalyte, differential, pain, fever, examination                                             *vocab.Concept
}

func findLandmarks(v *vocab.Vocabulary) *landmarks {
	return &landmarks{
		disorder: v.Concept("disorder"), drug: v.Concept("drug"), recent: v.Concept("recent"), acute: v.Concept("acute"),
		chronic: v.Concept("chronic"), brief: v.Concept("brief"), prolonged: v.Concept("prolonged"),
		person: v.Concept("person"), vitalSign: v.Concept("vital-sign"), diagnosed: v.Concept("diagnosed"),
		blood: v.Concept("blood"), specimen: v.Concept("specimen"), discharge: v.Concept("discharge"), side: v.Concept("side"),
		admission: v.Concept("admission"), pressure: v.Concept("blood-pressure"),
		fluidAnalyte: v.Concept("fluid-analyte"), differential: v.Concept("differential-count"),
		pain: v.Concept("pain"), fever: v.Concept("fever"), examination: v.Concept("physical-examination"),
		systolic: v.Concept("systolic-blood-pressure"), diastolic: v.Concept("diastolic-blood-pressure"),
	}
}

// analyses returns a label as each language that it may be in reads it.
func (r *reader) analyses(text string) (all []*extract.Analysis) {
	if all, found := r.analysed[text]; found {
		return all
	}
	for _, code := range r.languages {
		if a, err := r.analyzer.AnalyzeLabel(text, code); err == nil {
			all = append(all, a)
		}
	}
	if r.analysed == nil {
		r.analysed = map[string][]*extract.Analysis{}
	}
	r.analysed[text] = all
	return all
}

// orderLanguages puts first the language that knows most of a form's words, where the form does not say.
func (r *reader) orderLanguages(form *casebook.Form) {
	const sample = 40 // items
	unknown := map[string]int{}
	for _, item := range form.Items[:min(sample, len(form.Items))] {
		labels := []string{item.Label}
		for _, o := range item.Options {
			labels = append(labels, o.Label)
		}
		for _, a := range r.analyses(strings.Join(labels, ", ")) {
			l := r.takeApart(a).assemble(item.Type)
			unknown[a.Lang] += len(l.unknownWords())
		}
	}
	slices.SortStableFunc(r.languages, func(x, y string) int { return unknown[x] - unknown[y] })
	clear(r.analysed)
}

// readLabel understands a label in the first language that leaves the fewest of its words unknown.
func (r *reader) readLabel(text string, itemType casebook.ItemType) (best label) {
	for n, a := range r.analyses(text) {
		l := r.takeApart(a).assemble(itemType)
		if n == 0 || len(l.unknownWords()) < len(best.unknownWords()) && (len(l.targets) > 0 || l.asks&asksNone != 0) {
			best = l
		}
	}
	return best
}

// assemble makes targets of the label's pieces.
func (lr *labelReader) assemble(itemType casebook.ItemType) label {
	if len(lr.groups) == 0 {
		return lr.label
	}
	lr.preferKind(itemType)
	lr.shareBetweenAlternatives()
	var setting []piece // what the examples are examples of
	for n, group := range lr.groups {
		isExample := lr.examples > 0 && n >= lr.examples
		if n+1 == lr.examples && !slices.ContainsFunc(group, func(p piece) bool { return !p.describes() }) {
			setting = group
			continue
		}
		for _, p := range setting {
			p.circumstance = true
			group = append(group, p)
		}
		t := lr.targetOf(group, itemType)
		t.alternative, t.narrower = n, isExample
		lr.targets = append(append(lr.targets, t), lr.spelledOut(t, group)...)
	}
	if len(lr.groups) == 1 {
		group := lr.groups[0]
		lr.literal = lr.literalPart(lr.a, group[0].Join(group[len(group)-1].Range))
	}
	return lr.label
}

// preferKind settles an ambiguous term by the item's type: a result is of a test, a diagnosis is no test.
func (lr *labelReader) preferKind(itemType casebook.ItemType) {
	wantsTest := itemType == casebook.Result || itemType == casebook.Number || lr.asks&asksAbnormal != 0 || lr.verdict != ""
	for _, group := range lr.groups {
		for i := range group {
			fitting := slices.DeleteFunc(slices.Clone(group[i].concepts), func(c *vocab.Concept) bool { return (c.Kind == vocab.Test) != wantsTest })
			if len(fitting) > 0 && itemType != casebook.Choice {
				group[i].concepts = fitting
			}
			// A short form with several meanings, or the wrong kind of one, is safer taken as written.
			p := &group[i]
			wrongKind := itemType == casebook.Diagnosis && !p.describes() && !p.kind().IsCondition() && p.kind() != vocab.Organism
			if p.weak && len(p.concepts) > 0 && len(lr.a.Text(p.Range)) <= 3 && itemType != casebook.Choice && (len(p.concepts) > 1 || len(lr.a.Text(p.Range)) == 1 || wrongKind) {
				p.part = lr.literalPart(lr.a, p.Range)
			}
		}
	}
}

// shareBetweenAlternatives completes "head or neck trauma" and "pallor or sweating during the episode".
func (lr *labelReader) shareBetweenAlternatives() {
	if len(lr.groups) < 2 || lr.examples >= 0 {
		return
	}
	last := lr.groups[len(lr.groups)-1]
	var head []piece
	for _, group := range [][]piece{last, lr.groups[0]} {
		if at := lr.headOf(group); at >= 0 && head == nil {
			head = []piece{{part: lr.headConcept(group[at])}}
		}
	}
	for n, group := range lr.groups {
		if !slices.ContainsFunc(group, func(p piece) bool { return !p.describes() }) {
			group = append(group, head...)
		}
		if !slices.ContainsFunc(group, func(p piece) bool { return p.circumstance }) {
			for _, p := range last {
				if p.circumstance {
					group = append(group, p)
				}
			}
		}
		lr.groups[n] = group
	}
}

// headConcept returns "trauma" for the piece "neck trauma".
func (lr *labelReader) headConcept(p piece) part {
	if parts := lr.splitName(lr.a.Text(p.Range), lr.a.Lang); parts != nil {
		return parts.anchor
	}
	return p.part
}

// headOf returns the index of the concept that a group is about, or -1.
func (lr *labelReader) headOf(group []piece) int {
	head, headLast := -1, lr.a.Pack().Setting("adjective") == "before"
	for i, p := range group {
		if p.isLiteral() || p.describes() || p.circumstance && head >= 0 {
			continue
		}
		if head < 0 || group[head].is(lr.known.disorder) || group[head].covers(p.concepts[0]) ||
			headLast && !p.attached && !p.is(lr.known.disorder) && !p.covers(group[head].concepts[0]) {
			head = i
		}
	}
	return head
}

func (lr *labelReader) targetOf(group []piece, itemType casebook.ItemType) (t target) {
	head := lr.headOf(group)
	literal := slices.IndexFunc(group, func(p piece) bool { return p.isLiteral() })
	if literal >= 0 && (head < 0 || group[head].is(lr.known.disorder)) {
		head = literal
	}
	asksForCondition := itemType == casebook.YesNo || itemType == casebook.Diagnosis
	switch {
	case head >= 0:
		t.anchor = group[head].part
	case asksForCondition && slices.ContainsFunc(group, func(p piece) bool { return p.kind() == vocab.Site }):
		t.anchor = conceptPart(lr.known.disorder)
	default:
		head, t.anchor = 0, group[0].part
	}
	if t.anchor.kind() == vocab.Test && asksForCondition && slices.ContainsFunc(group, func(p piece) bool { return p.is(lr.known.disorder) }) {
		lr.asks |= asksAbnormal // "ECG abnormalities"
	}
	for i, p := range group {
		redundant := p.is(lr.known.disorder) || p.kind() != vocab.Site && !t.anchor.isLiteral() && p.covers(t.anchor.concepts[0])
		if i != head && !redundant {
			p.circumstance = p.circumstance || p.attached && p.kind() == vocab.Modifier && !p.concepts[0].IsA(lr.known.side)
			t.others = append(t.others, p.part)
		}
	}
	return t
}

// spelledOut returns the other ways in which a note may put a target's concept:
// "pain in the chest" for chest pain, and anything wrong with the liver for liver disease.
func (lr *labelReader) spelledOut(t target, group []piece) (more []target) {
	if t.anchor.isLiteral() || t.anchor.describes() || t.anchor.concepts[0].Scale != nil {
		return nil
	}
	add := func(spelled target) {
		spelled.others = append(spelled.others, t.others...)
		spelled.alternative, spelled.narrower, spelled.spelled = t.alternative, t.narrower, true
		if !slices.ContainsFunc(more, func(other target) bool { return other.String() == spelled.String() }) {
			more = append(more, spelled)
		}
	}
	concept := t.anchor.concepts[0]
	if concept.Covers != nil {
		add(target{anchor: conceptPart(lr.known.disorder), others: []part{conceptPart(concept.Covers)}})
		return more
	}
	names := [][2]string{{concept.Name, "en"}}
	if at := slices.IndexFunc(group, func(p piece) bool { return p.is(concept) && !p.Empty() }); at >= 0 {
		names = slices.Insert(names, 0, [2]string{lr.a.Text(group[at].Range), lr.a.Lang})
	}
	for _, name := range names {
		if spelled := lr.splitName(name[0], name[1]); spelled != nil && concept.IsA(spelled.anchor.concepts[0]) && !spelled.anchor.is(concept) {
			add(*spelled)
			break
		}
	}
	return more
}

// splitName reads a name of several words as one concept with sites or modifiers, if it is that.
func (r *reader) splitName(name, code string) *target {
	words := strings.Fields(name)
	for cut := 1; cut < len(words); cut++ {
		var t target
		heads := 0
		for _, half := range [][]string{words[:cut], words[cut:]} {
			a, err := r.analyzer.AnalyzeLabel(strings.Join(half, " "), code)
			if err != nil {
				return nil
			}
			groups := r.takeApart(a).groups
			if len(groups) != 1 {
				heads = -len(words)
			}
			for _, p := range slices.Concat(groups...) {
				switch {
				case p.describes():
					t.others = append(t.others, p.part)
				case p.isLiteral():
					heads = -len(words)
				default:
					t.anchor, heads = p.part, heads+1
				}
			}
		}
		if heads == 1 && len(t.others) > 0 {
			return &t
		}
	}
	return nil
}
