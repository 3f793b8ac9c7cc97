package fill

import (
	"cmp"
	"slices"

	"casebook"
	"casebook/extract"
	"casebook/text"
	"casebook/vocab"
)

// frame is what a few words of a form say besides naming something.
type frame struct {
	// bare is set if they name nothing, as "Reason for stopping" does not.
	bare bool
	// attribute, specify and observation are set if they have a word of the list of that name.
	attribute, specify, observation bool
	// conditional is set if they open with "if", and other if they have "other" before what they name.
	conditional, other bool
	course             string
	asks               asks
	// These are set if all of the words are a unit, a heading, a reason or a usual option.
	unit, heading, reason string
	sense                 sense
	words                 part
}

// frameOf reads words in the first language in which they are bare.
func (fr *formReader) frameOf(words string) frame {
	if f, found := fr.frames[words]; found {
		return f
	}
	var best frame
	for n, a := range fr.analyses(words) {
		if len(a.Tokens) == 0 {
			continue
		}
		f, earlier := fr.readFrame(a), best
		if n == 0 || f.bare && !best.bare {
			best = f
		}
		best.unit, best.heading, best.reason = cmp.Or(earlier.unit, f.unit), cmp.Or(earlier.heading, f.heading), cmp.Or(earlier.reason, f.reason)
		best.sense, best.conditional = cmp.Or(earlier.sense, f.sense), earlier.conditional || f.conditional
		best.other = earlier.other || f.other
	}
	fr.frames[words] = best
	return best
}

func (fr *formReader) readFrame(a *extract.Analysis) frame {
	all := extract.Range{To: len(a.Tokens)}
	for all.To > 1 && a.Words[all.To-1].Fold == ":" {
		all.To--
	}
	whole := func(list string) string {
		if end, value := fr.phrases(a, list).At(a, 0); end == all.To {
			return value
		}
		return ""
	}
	opens, _ := fr.phrases(a, "label.if").At(a, 0)
	f := frame{bare: true, conditional: opens > 0, unit: a.UnitName(all), heading: whole("heading"), reason: whole("reason"),
		sense: sense(whole("option")), words: fr.literalPart(a, all)}
	lr := &labelReader{reader: fr.reader, a: a}
	for i := 0; i < all.To && a.Words[i].Fold != "("; {
		end, asked := lr.wordingAt(i)
		has := func(list string) (string, bool) {
			stop, value := fr.phrases(a, list).At(a, i)
			end = max(end, stop)
			return value, stop > 0
		}
		course, _ := has("course")
		_, attribute := has("label.attribute")
		_, specify := has("label.specify")
		_, observation := has("label.observation")
		if _, other := has("label.other"); other && f.bare {
			f.other = true
		}
		f.asks, f.course = f.asks|asked, cmp.Or(f.course, course)
		f.attribute, f.specify, f.observation = f.attribute || attribute, f.specify || specify, f.observation || observation
		if end == 0 && a.Tokens[i].Kind != text.Symbol && !a.Words[i].IsGrammar() || lr.namedAt(i).To > max(end, i+1) {
			f.bare = false
		}
		i = max(end, i+1)
	}
	return f
}

// tieQualifiedYes makes an option such as "Yes, painful" ask for the item's own subject with that quality.
func (r *reader) tieQualifiedYes(q *question, o *option) {
	for _, a := range r.analyses(o.Label) {
		if len(a.Tokens) < 3 || a.Tokens[1].Kind != text.Symbol || len(q.targets) == 0 {
			continue
		}
		if end, value := r.phrases(a, "option").At(a, 0); end == 1 && sense(value) == senseYes && o.sense == "" {
			o.targets = nil
			for _, quality := range r.readLabel(a.Text(extract.Range{From: 2, To: len(a.Tokens)}), q.item.Type).targets {
				for _, subject := range q.targets {
					subject.others = slices.Concat(subject.others, []part{quality.anchor}, quality.others)
					o.targets = append(o.targets, subject)
				}
			}
			return
		}
	}
}

// suits reports whether a bare label can ask about a subject. One that another
// field has already asked for is not asked again: "Complications" under "Diabetes" are not the diabetes.
func (f frame) suits(itemType casebook.ItemType, subject part, askedAlready bool) bool {
	if f.asks&asksTreatment != 0 && subject.kind() != vocab.Drug && subject.kind() != vocab.Procedure && !subject.isLiteral() || subject.kind() == vocab.Modifier {
		return false
	}
	switch itemType {
	case casebook.YesNo, casebook.Diagnosis:
		return !askedAlready || f.course != "" || f.asks&(asksFamily|asksCurrent|asksUsual|asksGiven|asksAbnormal) != 0
	case casebook.Text:
		return !askedAlready || f.specify
	case casebook.Date:
		return !f.observation || subject.kind() == vocab.Test
	}
	return true
}
