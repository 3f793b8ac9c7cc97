package fill

import (
	"slices"
	"strings"

	"casebook"
	"casebook/extract"
	"casebook/llm"
	"casebook/text"
	"casebook/vocab"
)

const unconfirmed = "the built-in filler was in doubt, and the model did not confirm its answer"

func (m *modelReader) readHybrid(doc *casebook.Document) (findings, error) {
	ruled, err := m.readBuiltIn(doc)
	if err != nil {
		return ruled, err
	}
	c := m.consult(doc)
	c.search, c.triage, c.found.questions = ruled.search, newTriage(ruled), ruled.questions
	items, passages := m.doubts(c.triage, ruled)
	err = c.askItems(items, passages)
	for item, candidates := range ruled.candidates {
		_, asked := slices.BinarySearch(items, item)
		settled := reconcile(ruled.questions[item], candidates, c.found.candidates[item], asked)
		delete(c.found.candidates, item)
		c.found.add(item, settled)
	}
	return c.finish(err)
}

// reconcile returns the candidates that stand, of the rules' and of those that the model gave.
func reconcile(q *question, ruled, said []candidate, asked bool) []candidate {
	sure := !asked
	if asked { // a sure result is asked about for the sake of a value beside it, and needs no confirming
		answer, _ := decide(q, ruled)
		sure = isSure(q, answer, ruled)
	}
	adds := sure && q.item.Type == casebook.Result
	said = slices.DeleteFunc(said, func(c candidate) bool { return c.withheld != "" || adds && slices.ContainsFunc(ruled, c.repeats) })
	if len(said) > 0 && !adds {
		return said
	}
	for i := range ruled {
		c := &ruled[i]
		switch c.by = string(BuiltIn); {
		case len(said) > 0: // the list as a whole is no surer than the model's part of it
			c.by, c.at, c.confidence = string(LLM), c.detail.Evidence[0].End-1, min(c.confidence, sureQuoted)
		case !sure && c.withheld == "":
			c.withheld = unconfirmed
		}
	}
	return append(ruled, said...)
}

// repeats reports whether a model's result is one that the rules found, perhaps with more or less of its unit.
func (c *candidate) repeats(ruled candidate) bool {
	e := ruled.detail.Evidence[0]
	return e.Start < c.at+len(c.value) && c.at < e.End && (strings.Contains(ruled.value, c.value) || strings.Contains(c.value, ruled.value))
}

// doubts returns the items to put to the model, and the passages that bear on them.
func (m *modelReader) doubts(t *triage, ruled findings) (items []int, passages []llm.Passage) {
	shown := make([]bool, len(t.Sentences))
	for _, item := range m.open {
		sentences := t.bearing(ruled.questions[item], ruled.candidates[item])
		if len(sentences) > 0 {
			items = append(items, item)
		}
		for _, n := range sentences {
			shown[n] = true
		}
	}
	// A sentence under "Family history" means something else without its heading.
	for n, needed := len(shown)-1, false; n >= 0; n-- {
		if needed = needed || shown[n] && t.Sentences[n].Section != ""; !t.Sentences[n].Heading.Empty() {
			shown[n], needed = shown[n] || needed, false
		}
	}
	for n, sentence := range t.Sentences {
		if !shown[n] || sentence.Empty() {
			continue
		}
		if start, end := t.Bytes(sentence.Range); n > 0 && shown[n-1] && len(passages) > 0 {
			passages[len(passages)-1].End = end
		} else {
			passages = append(passages, llm.Passage{Start: start, End: end})
		}
	}
	return items, passages
}

// triage knows of each sentence of a note what it could say that the rules did not settle.
type triage struct {
	*search
	// byBeginning lists sentences by the first letters of their words.
	byBeginning map[string][]int
	// classes are the concepts that the note names, and their parents.
	classes map[*vocab.Concept]bool
	// conditions are the sentences that name one, strange those with words that nothing explains,
	// unclaimed those with a value that fills no item, and diagnostic those that may give the diagnosis.
	conditions, strange, unclaimed, diagnostic []int
}

// beginning is what a word shares with its derivations and most misspellings.
func beginning(word string) string {
	const letters = 5
	runes := []rune(word)
	return string(runes[:min(letters, len(runes))])
}

func newTriage(ruled findings) *triage {
	s := ruled.search
	t := &triage{search: s, byBeginning: map[string][]int{}, classes: map[*vocab.Concept]bool{}}
	quoted := make([]bool, len(s.Tokens))
	for _, candidates := range ruled.candidates {
		for _, c := range candidates {
			for _, e := range c.detail.Evidence {
				mark(quoted, s.TokensAt(e.Start, e.End))
			}
		}
	}
	explained := make([]bool, len(s.Tokens))
	for _, m := range slices.Concat(s.Mentions, s.Modifiers) {
		mark(explained, m.Range)
		for _, class := range append([]*vocab.Concept{m.Concept}, m.Concept.Parents...) {
			t.classes[class] = true
		}
	}
	for n, sentence := range s.Sentences {
		note := func(list *[]int, holds bool) {
			if holds && (len(*list) == 0 || (*list)[len(*list)-1] != n) {
				*list = append(*list, n)
			}
		}
		for i := sentence.From; i < sentence.To; i++ {
			if w := s.Words[i]; s.Tokens[i].Kind == text.Word && !w.IsGrammar() {
				list := t.byBeginning[beginning(w.Fold)]
				note(&list, true)
				t.byBeginning[beginning(w.Fold)] = list
				note(&t.strange, !explained[i] && len(w.Fold) >= shortestTerm)
			}
		}
		for _, m := range s.MentionsIn(sentence.Range) {
			note(&t.conditions, m.Concept.Kind.IsCondition())
			note(&t.diagnostic, m.Concept.Kind == vocab.Disease || s.DiagnosisScore(m.Range) >= extract.DiagnosisPointed)
		}
		for _, v := range s.ValuesIn(sentence.Range) {
			note(&t.unclaimed, !quoted[v.From])
		}
	}
	return t
}

// shortestTerm is the length from which an unknown word is taken for a technical term.
const shortestTerm = 9

func mark(marks []bool, r extract.Range) {
	for i := r.From; i < r.To; i++ {
		marks[i] = true
	}
}

// bearing returns the sentences that bear on an item, or none if the rules are sure of its answer or of the note's silence.
func (t *triage) bearing(q *question, candidates []candidate) []int {
	named := t.naming(q)
	for _, c := range candidates {
		for _, e := range c.detail.Evidence {
			named = append(named, t.SentenceAt(t.TokensAt(e.Start, e.End).From))
		}
	}
	answer, _ := decide(q, candidates)
	measured := q.item.Type == casebook.Result || q.item.Type == casebook.Number
	leftOver := measured && slices.ContainsFunc(named, func(n int) bool { _, found := slices.BinarySearch(t.unclaimed, n); return found })
	switch {
	case isSure(q, answer, candidates) && !leftOver:
		return nil
	case measured && len(named) == 0 && isUnknown(q):
		return t.unclaimed
	case measured:
		return append(named, t.unnamedResults(q)...)
	case answer != nil && q.item.Type != casebook.Diagnosis:
		return named
	case len(named) == 0 && !isBroad(q) && !t.hasKin(q):
		return nil
	case q.item.Type == casebook.Diagnosis:
		return slices.Concat(named, t.diagnostic)
	case q.item.Type == casebook.YesNo:
		return slices.Concat(named, t.conditions, t.strange)
	}
	return slices.Concat(named, t.conditions, t.strange, t.unclaimed)
}

// isSure holds for an answer that the note states, and nowhere says otherwise.
func isSure(q *question, answer *casebook.Answer, candidates []candidate) bool {
	if answer == nil || answer.Confidence < sureNarrower || answer.Conflict {
		return false
	}
	switch q.item.Type {
	case casebook.Diagnosis: // what one sentence denies, another may diagnose
		return answer.Values[0] == casebook.Yes
	case casebook.YesNo:
		return !slices.ContainsFunc(candidates, func(c candidate) bool { return c.value != answer.Values[0] && c.rank >= rankDenied })
	default:
		return true
	}
}

// unnamedResults returns the sentences with a result of an unknown test, in a unit that the item's test could have.
func (t *triage) unnamedResults(q *question) (sentences []int) {
	for _, target := range q.targets {
		if target.anchor.isLiteral() || target.anchor.concepts[0].Scale == nil {
			continue
		}
		for _, m := range t.Measurements {
			if _, fits := m.InScale(m.First, target.anchor.concepts[0].Scale); fits && m.Test == nil && m.UnitName != "" {
				sentences = append(sentences, t.SentenceAt(m.Value.From))
			}
		}
	}
	return sentences
}

// hasKin reports whether the note names the class that the item belongs to, or another member of a small one.
func (t *triage) hasKin(q *question) bool {
	const smallClass = 25
	for _, target := range q.targets {
		for _, c := range target.anchor.concepts {
			if slices.ContainsFunc(c.Parents, func(class *vocab.Concept) bool { return class.Descendants() <= smallClass && t.classes[class] }) {
				return true
			}
		}
	}
	return false
}

// isUnknown reports whether the label has words that no vocabulary knows, so that a note's other words for it are unknown too.
func isUnknown(q *question) bool { return len(q.targets) == 0 || len(q.unknownWords()) > 0 }

// isBroad reports whether a note may speak of the item in words that the rules would not connect with it.
func isBroad(q *question) bool {
	return isUnknown(q) || slices.ContainsFunc(q.targets, func(t target) bool {
		return len(t.others) > 0 && !t.spelled || slices.ContainsFunc(t.anchor.concepts, func(c *vocab.Concept) bool { return c.Descendants() > 0 })
	})
}

// naming returns the sentences that have the item, a part of it, or a word that begins like one of its label's.
func (t *triage) naming(q *question) (sentences []int) {
	queries := []int{q.query}
	for _, o := range q.options {
		queries = append(queries, o.query)
	}
	for _, query := range queries {
		for _, seen := range t.sightings[query] {
			sentences = append(sentences, t.SentenceAt(seen.From))
		}
	}
	for _, wording := range q.allWordings() {
		for _, word := range wording.words {
			sentences = append(sentences, t.byBeginning[beginning(word)]...)
		}
	}
	return sentences
}
