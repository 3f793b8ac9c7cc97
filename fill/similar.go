package fill

import (
	"slices"
	"strings"

	"casebook"
	"casebook/encoder"
	"casebook/extract"
	"casebook/text"
)

// An encoder lets a phrase of a note answer a yes/no item whose label no vocabulary knows.
const (
	leastLikeness = 0.9
	longestPhrase = 4 // tokens
)

// findSimilar adds a sighting for each phrase that means nearly the same as the label of an unknown item that has none.
// Likeness is no proof, so the answer counts as inferred, and is never a no.
func (s *search) findSimilar(e *encoder.Embedder) error {
	var open []*question
	var labels, texts []string
	for _, q := range s.questions {
		if q.item.Type == casebook.YesNo && len(q.item.Concepts) == 0 && len(q.unknownWords()) > 0 && len(s.sightings[q.query]) == 0 {
			open, labels = append(open, q), append(labels, strings.ToLower(strings.TrimSpace(q.item.Label)))
		}
	}
	if len(open) == 0 {
		return nil
	}
	places := map[string][]extract.Range{}
	for _, r := range s.contentPhrases() {
		phrase := strings.ToLower(s.Text(r))
		if places[phrase] = append(places[phrase], r); len(places[phrase]) == 1 {
			texts = append(texts, phrase)
		}
	}
	matches, err := e.Nearest(texts, labels, 1)
	for i, nearest := range matches {
		match := nearest[0]
		q := open[match.Index]
		for _, r := range places[texts[i]] {
			if match.Likeness >= leastLikeness && s.mayMean(r, q) {
				seen := sighting{Range: r, extent: r, Qualifiers: s.QualifySpan(s.Bytes(r)), fit: fitImplied, target: &target{alternative: wholeItem, narrower: true}}
				s.sightings[q.query] = append(s.sightings[q.query], seen)
			}
		}
	}
	for _, q := range open {
		slices.SortStableFunc(s.sightings[q.query], func(x, y sighting) int { return x.From - y.From })
	}
	return err
}

// contentPhrases lists the short runs of words within a sentence that start and end with a word of substance.
func (s *search) contentPhrases() (phrases []extract.Range) {
	for _, sentence := range s.Sentences {
		for from := sentence.From; from < sentence.To; from++ {
			for to := from; to < min(from+longestPhrase, sentence.To) && !s.Words[from].IsGrammar(); to++ {
				w := s.Words[to]
				if s.Tokens[to].Kind != text.Word && (to == from || w.Fold != "-") || w.Negates() || w.IsGrammar() && !w.Attaches() {
					break
				}
				if !w.IsGrammar() && w.Fold != "-" {
					phrases = append(phrases, extract.Range{From: from, To: to + 1})
				}
			}
		}
	}
	return phrases
}

// mayMean rules out what encoders take for alike and medicine does not: a phrase
// that lacks a known part or a number of the label, or has nothing else, or is its opposite.
func (s *search) mayMean(r extract.Range, q *question) bool {
	named := slices.Concat(s.MentionsIn(r), s.ModifiersIn(r))
	if slices.ContainsFunc(named, func(m extract.Mention) bool { return m.From < r.From || m.To > r.To }) {
		return false
	}
	spare := slices.Clone(s.Words[r.From:r.To])
	for _, p := range append([]part{q.targets[0].anchor}, q.targets[0].others...) {
		at := slices.IndexFunc(named, func(m extract.Mention) bool { return p.covers(m.Concept) })
		if at < 0 && !p.isLiteral() {
			return false
		} else if at >= 0 && p.is(named[at].Concept) {
			clear(spare[named[at].From-r.From : named[at].To-r.From])
		}
	}
	unknown := q.unknownWords()
	spare = slices.DeleteFunc(spare, func(w *extract.Word) bool { return w == nil || w.IsGrammar() || w.Fold == "-" })
	return len(spare) >= len(unknown) && !slices.ContainsFunc(unknown, func(word string) bool {
		if slices.ContainsFunc(spare, func(w *extract.Word) bool { return w.Fold == word }) {
			return false
		}
		return len(word) < shortestMeant || strings.ContainsAny(word, "0123456789") ||
			slices.ContainsFunc(spare, func(w *extract.Word) bool { return differInPrefix(word, w.Fold) })
	})
}

// shortestMeant is the length below which a word is a code or a short form, of which an encoder knows nothing.
const shortestMeant = 4

// differInPrefix is true of "hypotonia" and "hypertonia", and of "typical" and "atypical".
func differInPrefix(a, b string) bool {
	const ending, start = 4, 6
	return len(b) >= ending && a[len(a)-ending:] == b[len(b)-ending:] && a[:min(start, len(a))] != b[:min(start, len(b))]
}
