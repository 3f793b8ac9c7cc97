package fill

import (
	"math"
	"slices"
	"strings"

	"casebook"
	"casebook/extract"
	"casebook/vocab"
)

// sense is what an option means where it is no concept: a value in a pack's [option] list.
type sense string

const (
	senseYes      sense = "yes"
	senseNo       sense = "no"
	senseUnknown  sense = "unknown"
	senseCurrent  sense = "current"
	sensePast     sense = "past"
	senseShort    sense = "short"
	senseLong     sense = "long"
	senseCertain  sense = "certain"
	sensePossible sense = "possible"
	senseNot      sense = "certainly not"
)

// option is one choice as it was understood.
type option struct {
	*casebook.Option
	sense sense
	// quality is the modifier that the senses certain, possible and not are about, such as chronic.
	quality *vocab.Concept
	// numbers is the range that chooses the option, if any.
	numbers *casebook.Range
	targets []target
	query   int
	// entry is the option as words, and numeral its value if it is a grade such as "III" or "class 3".
	entry   part
	numeral string
}

func (o *option) understood() bool {
	return o.sense != "" || o.numbers != nil || len(o.targets) > 0 || o.numeral != ""
}

func (r *reader) readOptions(q *question) {
	for i := range q.item.Options {
		o := option{Option: &q.item.Options[i], numbers: q.item.Options[i].Range}
		for _, a := range r.analyses(o.Label) {
			if o.sense == "" {
				r.readSense(&o, a, q)
			}
		}
		r.readEntry(&o)
		if o.sense == "" && (o.numbers == nil || o.Range != nil) {
			own := r.readLabel(o.Label, q.item.Type)
			if o.targets = r.compoundTargets(q, o.Label); o.numeral == "" && (len(o.targets) == 0 || len(own.unknownWords()) == 0) {
				o.targets = append(o.targets, r.optionTargets(q, own)...)
			}
		}
		r.tieQualifiedYes(q, &o)
		for _, synonym := range o.Synonyms {
			o.targets = append(o.targets, r.readHint(synonym, q.item.Type).targets...)
		}
		q.options = append(q.options, o)
	}
	for _, o := range q.options {
		if o.quality != nil {
			r.dropQuality(q, o.quality)
			break
		}
	}
}

func (r *reader) readSense(o *option, a *extract.Analysis, q *question) {
	whole := extract.Range{To: len(a.Tokens)}
	if whole.Empty() {
		return
	}
	if end, value := r.phrases(a, "option").At(a, 0); end == whole.To {
		o.sense = sense(value)
		return
	}
	for list, s := range map[string]sense{"option.certain": senseCertain, "option.possible": sensePossible} {
		if end, _ := r.phrases(a, list).At(a, 0); end > 0 && len(a.Modifiers) == 1 && a.Modifiers[0].To == whole.To {
			o.sense, o.quality = s, a.Modifiers[0].Concept
			if a.Words[end].Negates() {
				o.sense = senseNot
			}
			return
		}
	}
	if values := a.ValuesIn(whole); o.numbers == nil && len(values) > 0 && len(a.Mentions) == 0 {
		o.numbers = rangeOf(values[len(values)-1].Quantity, q)
	}
}

// rangeOf reads an option such as "< 60" or "60-100". A lone number is a range only for a test.
func rangeOf(v extract.Quantity, q *question) *casebook.Range {
	low, high := v.First, v.First
	switch {
	case v.Shape == extract.Interval:
		high = v.Second
	case v.Shape != extract.Single:
		return nil
	case v.Comparator == "<":
		low, high = math.Inf(-1), math.Nextafter(high, math.Inf(-1))
	case v.Comparator == "<=":
		low = math.Inf(-1)
	case v.Comparator == ">":
		low, high = math.Nextafter(low, math.Inf(1)), math.Inf(1)
	case v.Comparator == ">=":
		high = math.Inf(1)
	case len(q.targets) == 0 || q.targets[0].anchor.kind() != vocab.Test:
		return nil
	}
	if q.unit == "" {
		q.unit = v.UnitName
	}
	return &casebook.Range{Min: &low, Max: &high}
}

func (r *reader) readEntry(o *option) {
	for _, a := range r.analyses(o.Label) {
		last := len(a.Tokens) - 1
		if last < 0 || len(o.entry.words) > 0 {
			return
		}
		o.entry = r.literalPart(a, extract.Range{To: last + 1})
		if filler, _ := r.phrases(a, "label.filler").At(a, 0); filler == last {
			_, o.numeral = r.phrases(a, "numeral").At(a, last)
		}
	}
}

// compoundTargets finds the concept that an option makes with the item's subject: "type 2" with diabetes.
func (r *reader) compoundTargets(q *question, option string) (targets []target) {
	if len(q.literal.words) == 0 || len(q.targets) == 0 || !q.targets[0].anchor.kind().IsCondition() {
		return nil
	}
	subject := strings.Join(q.literal.words, " ")
	for _, name := range []string{option + " " + subject, subject + " " + option} {
		for _, t := range r.readLabel(name, q.item.Type).targets {
			if len(t.others) == 0 && !t.anchor.isLiteral() && q.targets[0].anchor.covers(t.anchor.concepts[0]) && !q.targets[0].anchor.is(t.anchor.concepts[0]) {
				return []target{t}
			}
		}
	}
	return nil
}

// optionTargets ties an option that names nothing by itself, such as "left" or
// "severe", to the item's subject, and settles a short one such as "A" by it.
func (r *reader) optionTargets(q *question, l label) (targets []target) {
	for _, t := range l.targets {
		related := slices.DeleteFunc(slices.Clone(t.anchor.concepts), func(c *vocab.Concept) bool { return !q.isReadingOfSubject(c) })
		if len(related) > 0 {
			t.anchor.concepts = related
		}
		short := t.anchor.isLiteral() && len(t.anchor.words[0]) < 3
		if standsAlone := !t.anchor.describes() && !short && (!t.anchor.isLiteral() || q.item.Type == casebook.MultiChoice) ||
			t.anchor.kind() == vocab.Modifier && t.anchor.concepts[0].IsA(r.known.person); standsAlone {
			targets = append(targets, t)
			continue
		}
		for _, subject := range q.targets {
			subject.others = slices.Concat(subject.others, []part{t.anchor}, t.others)
			targets = append(targets, subject)
		}
		if len(q.targets) == 0 && !short {
			targets = append(targets, t)
		}
	}
	return targets
}

// isReadingOfSubject reports whether a finding tells of the test that the item asks about.
func (q *question) isReadingOfSubject(c *vocab.Concept) bool {
	tells := func(c *vocab.Concept) bool {
		return slices.ContainsFunc(c.Readings, func(reading vocab.Reading) bool {
			return slices.ContainsFunc(q.targets, func(t target) bool { return t.anchor.is(reading.Test) })
		})
	}
	return tells(c) || slices.ContainsFunc(c.Parents, tells)
}

// dropQuality turns "chronic heart failure" into "heart failure" where the options ask whether it is chronic.
func (r *reader) dropQuality(q *question, quality *vocab.Concept) {
	isQuality := func(p part) bool { return p.is(quality) }
	for i := range q.targets {
		q.targets[i].others = slices.DeleteFunc(slices.Clone(q.targets[i].others), isQuality)
		q.targets[i].spelled = false
	}
}

func (r *reader) phrases(a *extract.Analysis, list string) extract.Phrases {
	key := [2]string{a.Lang, list}
	if _, ok := r.lists[key]; !ok {
		r.lists[key] = extract.NewPhrases(a.Pack(), list)
	}
	return r.lists[key]
}
