package formgen

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"casebook/extract"
	"casebook/vocab"
)

// candidate is a condition that may be the note's diagnosis.
type candidate struct {
	fact
	span *marked // nil if only the analysis found it
	// cue is how strongly the words around it make it the diagnosis, on the scale of [extract.Analysis.DiagnosisScore].
	cue       float64
	announced bool
	score     float64
}

const mostDiagnoses = 3

func (n *reading) readDiagnoses() (err error) {
	if names, given := n.diagnoses[n.note.ID]; given {
		n.useDiagnoses(names)
		return nil
	}
	present, earlier := n.diagnosisCandidates()
	chosen := n.choose(shortlist(present), present)
	if n.model != nil {
		chosen, err = n.selectDiagnoses(shortlist(present))
	}
	for _, c := range chosen {
		n.add(fact{kind: diagnosisFact, term: n.withShortForm(c), at: c.at})
	}
	if len(chosen) == 0 {
		for i, c := range earlier {
			if n.likelihood(c) >= likelyDisease && !slices.ContainsFunc(earlier[:i], c.restates) && len(n.note.earlier) < mostDiagnoses {
				n.note.earlier = append(n.note.earlier, c.term)
			}
		}
	}
	return err
}

// diagnosisCandidates returns the conditions that the patient has, now and only in the past.
func (n *reading) diagnosisCandidates() (present, earlier []candidate) {
	for _, c := range n.candidates {
		c.qualifiers = c.stated.or(c.qualifiers)
		if c.polarity == negative || !c.ofPatient() || c.term.isRoot() {
			continue
		}
		c.cue = n.DiagnosisScore(n.rangeOf(c.at))
		if at := n.widened(c.span, roleBodyPart|roleDetail); c.source == fromCorpus && at != c.at {
			c.at, c.term = at, n.termAt(at, c.span, conditionKinds)
		}
		if c.announced = n.isAnnounced(c); c.time == past {
			earlier = append(earlier, c)
		} else if c.modality != hypothetical || c.announced {
			present = append(present, c)
		}
	}
	// Annotators miss mentions. One counts if the note calls it the diagnosis, or if it brings a past disease into the present.
	for _, d := range n.Diagnoses() {
		at := n.extentOfRange(d.Range)
		if d.Concept == nil || d.Concept.Kind != vocab.Disease || n.overlapping(at, roleCondition|roleDetail|roleProcedure) != nil {
			continue
		}
		if site := n.overlapping(at, roleBodyPart); site != nil && site.holds(at) {
			continue // the annotators read these words as a body part
		}
		c := candidate{fact: fact{at: at, term: n.termAt(at, nil, conditionKinds)}, cue: n.DiagnosisScore(d.Range)}
		if c.announced = n.isAnnounced(c); c.announced || slices.ContainsFunc(earlier, c.isSame) {
			present = append(present, c)
		}
	}
	return present, earlier
}

// shortlist is the paper's: the entities that a "diagnos-" word announces, or else all.
func shortlist(all []candidate) []candidate {
	if announced := slices.DeleteFunc(slices.Clone(all), func(c candidate) bool { return !c.announced }); len(announced) > 0 {
		return announced
	}
	return slices.Clone(all)
}

// isAnnounced reports whether a "diagnos-" word leads to the candidate, or follows it
// as in "was diagnosed". What the opening of a long note announces is background.
func (n *reading) isAnnounced(c candidate) bool {
	const closely, longNote = 4, 5 // tokens, sentences
	words := n.rangeOf(c.at)
	if words.Empty() {
		return false
	}
	number := n.SentenceAt(words.From)
	sentence := n.Sentences[number]
	if sentence.Section == extract.SectionDiagnosis {
		return true
	}
	if number == 0 && len(n.Sentences) >= longNote {
		return false
	}
	cues := n.terms.phrases(n.Analysis, "shortlist.word")
	for i := sentence.From; i < min(sentence.To, words.To+2*closely); i++ {
		end, value := cues.At(n.Analysis, i)
		switch {
		case end == 0:
			continue
		case value != "":
		case c.cue >= extract.DiagnosisStated:
			return true
		case end <= words.From && words.From-end <= closely && c.stated.polarity == positive && !n.isPunctuated(end, words.From):
			return true // the annotators affirm what the analysis takes for a mere suspicion
		}
		i = end - 1
	}
	return false
}

func (n *reading) isPunctuated(from, to int) bool {
	return slices.ContainsFunc(n.Words[from:to], func(w *extract.Word) bool { return w.Fold == "," || w.Fold == ";" })
}

// choose returns the best of a shortlist, and the diseases that are about as good or that the note announces with it.
func (n *reading) choose(list, all []candidate) (chosen []candidate) {
	const least, asGood, longestList = 1.0, 0.6, 200
	list = list[max(0, len(list)-longestList):]
	for i := range list {
		list[i].score = n.score(list[i], all)
	}
	slices.SortStableFunc(list, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.at.end-b.at.start, a.at.end-a.at.start))
	})
	for i, c := range list {
		together := c.announced && n.sentenceAt(c.at) == n.sentenceAt(list[0].at)
		rival := n.likelihood(c) >= likelyDisease && (together || c.score >= list[0].score-asGood && !n.isLifelong(c))
		if c.score < least || i > 0 && !rival || len(chosen) == mostDiagnoses || slices.ContainsFunc(chosen, c.restates) {
			continue
		}
		if c = n.mostExact(c, all); !slices.ContainsFunc(chosen, c.restates) {
			chosen = append(chosen, c)
		}
	}
	slices.SortStableFunc(chosen, func(a, b candidate) int { return cmp.Compare(a.at.start, b.at.start) })
	return chosen
}

// score weighs what a candidate is, how it is introduced, how often the note
// returns to it, and how late it comes, since a case ends in its diagnosis.
func (n *reading) score(c candidate, all []candidate) float64 {
	const perDoubling, atEnd, confirmed, forVagueness = 0.6, 0.6, 1.2, 0.8
	mentions, narrowed := 1.0, false
	for _, o := range all {
		switch {
		case o.at.overlaps(c.at):
		case c.isSame(o):
			mentions++
		case c.term.head.IsA(o.term.head): // "the tumour" is the lymphoma again
			mentions += 0.5
		case o.term.head.IsA(c.term.head):
			narrowed = true
		}
	}
	likelihood, place := n.likelihood(c), float64(c.at.start)/float64(len(n.note.Text))
	if c.announced { // the note has said what it is, and its last word counts
		return likelyDisease + likelihood/2 + 2*place
	}
	score := likelihood + min(max(c.cue, 0.5)-1, confirmed*likelihood/likelyDisease) + perDoubling*math.Log2(mentions) + atEnd*place
	if narrowed {
		score -= forVagueness
	}
	if n.isLifelong(c) && mentions < 2 && c.cue < extract.DiagnosisPointed {
		score-- // named once in passing, as what the patient also has
	}
	return score
}

// isLifelong reports whether a candidate is of the kind that patients bring with them, such as diabetes.
func (n *reading) isLifelong(c candidate) bool {
	h := c.term.head
	return h != nil && h.Chronic && !h.IsA(n.terms.vocabulary().Concept("tumor"))
}

const likelyDisease = 2.0

// likelihood says how much a candidate looks like a diagnosis, whatever the words around it.
func (n *reading) likelihood(c candidate) float64 {
	const category, unknown, finding = 1.2, 0.7, 0.2
	markedDisease := c.span != nil && c.span.role&roleDisease != 0
	h := c.term.head
	known := h != nil && h.Kind.IsCondition() && !isRoot(h)
	switch {
	case known && h.Kind == vocab.Disease && c.term.concept != nil && n.terms.isCategory(h):
		return category
	case known && h.Kind == vocab.Disease, c.term.concept == nil && c.term.diseaseName:
		return likelyDisease
	case !known && (markedDisease || (h == nil || h.Kind == vocab.Site) && startsAbbreviated(c.term.text)): // rare diseases are what the vocabulary lacks
		return likelyDisease
	case markedDisease:
		return category
	case h == nil || h.Kind == vocab.Unknown:
		return unknown
	}
	return finding
}

// startsAbbreviated reports whether a name is an abbreviation, with at most one more word.
func startsAbbreviated(name string) bool {
	words := strings.Fields(name)
	return len(words) > 0 && len(words) <= 2 && isAbbreviation(words[0])
}

// mostExact returns the note's fullest name for a diagnosis that was chosen under a general one:
// "oronasal fistula" for "fistula", or "renal carcinoma" for "tumour".
func (n *reading) mostExact(c candidate, all []candidate) candidate {
	if c.announced && n.likelihood(c) >= likelyDisease {
		return c
	}
	best := c
	for _, o := range all {
		narrower := o.term.head != best.term.head && o.term.head.IsA(best.term.head) && !isRoot(best.term.head)
		fuller := best.term.concept != nil && o.term.head == best.term.head && o.term.concept == nil && !o.term.modified
		if (narrower || fuller) && o.modality <= actual {
			best = o
		}
	}
	return best
}

func (c candidate) isSame(o candidate) bool {
	return c.term.stem == o.term.stem || c.term.code != "" && c.term.code == o.term.code || c.term.head != nil && c.term.head == o.term.head && !isRoot(c.term.head)
}

// restates reports whether two candidates are one disease, or one is a kind of the other.
func (c candidate) restates(o candidate) bool {
	return c.at.overlaps(o.at) || c.isSame(o) || c.term.head.IsA(o.term.concept) || o.term.head.IsA(c.term.concept)
}

// withShortForm returns a diagnosis's term with the abbreviation that the note gives it, which its readers may know better.
func (n *reading) withShortForm(c candidate) *term {
	for _, a := range n.Abbreviations {
		if asLabel(n.Text(a.Long)) == c.term.text {
			return n.terms.abbreviated(c.term, n.Text(a.Short))
		}
	}
	return c.term
}
