package fill

import (
	"slices"
	"strings"

	"casebook"
	"casebook/extract"
	"casebook/lang"
	"casebook/text"
)

// passage is where a note speaks of one sighting of an item's subject.
type passage struct {
	extract.Range
	seen sighting
	// stop holds the words that say that the subject was stopped, if it was.
	stop extract.Range
}

// noteLists are the lists by which a note's words about a subject are read.
type noteLists struct{ course, reason, day, of, article, treatment, inBlood extract.Phrases }

func newNoteLists(pack *lang.Pack) noteLists {
	return noteLists{extract.NewPhrases(pack, "course"), extract.NewPhrases(pack, "reason"), extract.NewPhrases(pack, "day"), extract.NewPhrases(pack, "of"),
		extract.NewPhrases(pack, "article"), extract.NewPhrases(pack, "label.treatment"), extract.NewPhrases(pack, "value.blood")}
}

// passesOver reports whether the note cannot answer an item, which spares most of a large form.
func (s *search) passesOver(q *question) bool {
	return q.idle || q.confined && len(s.sightings[q.subjectQuery]) == 0
}

// applyContext revises the candidates of the items that depend on the form around them.
func (s *search) applyContext(found *findings) {
	for i, q := range s.questions {
		if s.passesOver(q) || q.under == "" && len(q.subject) == 0 && !q.item.Repeats {
			continue
		}
		candidates := found.candidates[i]
		if q.under != "" {
			candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return s.Sentences[s.SentenceAt(s.rangeOf(&c).From)].Section != q.under })
		}
		if len(q.subject) > 0 {
			candidates = s.aboutSubject(q, candidates)
		}
		if q.item.Repeats {
			for k := range candidates {
				s.setObserved(&candidates[k])
			}
		}
		delete(found.candidates, i)
		found.add(i, candidates)
	}
	s.keepLeftovers(found)
}

// keepLeftovers drops, from items such as "Other symptoms", the words that answer another item.
func (s *search) keepLeftovers(found *findings) {
	var taken []bool // by token
	for i, candidates := range found.candidates {
		if !s.questions[i].leftovers {
			continue
		}
		if taken == nil {
			taken = make([]bool, len(s.Tokens))
			for other, theirs := range found.candidates {
				for k := 0; k < len(theirs) && !s.questions[other].leftovers; k++ {
					for r := s.rangeOf(&theirs[k]); !r.Empty(); r.From++ {
						taken[r.From] = true
					}
				}
			}
		}
		found.candidates[i] = slices.DeleteFunc(candidates, func(c candidate) bool {
			r := s.rangeOf(&c)
			return slices.Contains(taken[r.From:max(r.From, r.To)], true)
		})
	}
}

func (s *search) rangeOf(c *candidate) extract.Range {
	return s.TokensAt(c.detail.Evidence[0].Start, c.detail.Evidence[0].End)
}

func (s *search) aboutSubject(q *question, candidates []candidate) []candidate {
	var passages []passage
	if len(s.sightings[q.subjectQuery]) > 0 {
		for _, seen := range s.relevant(q, q.subjectQuery) {
			if seen.fit != fitImplied {
				passages = append(passages, s.passageOf(seen))
			}
		}
	}
	if q.confined {
		candidates = slices.DeleteFunc(candidates, func(c candidate) bool {
			r := s.rangeOf(&c)
			return !slices.ContainsFunc(passages, func(p passage) bool { return p.Has(r.To-1) && (q.bare || !p.seen.Negated) })
		})
	}
	if !q.bare {
		return candidates
	}
	if q.course != "" {
		// Of the usual answers, only the options that name something of their own can stand.
		candidates = slices.DeleteFunc(candidates, func(c candidate) bool {
			at := slices.IndexFunc(q.options, func(o option) bool { return o.Code == c.value })
			return at < 0 || q.options[at].sense != "" || q.reasons[at] != "" || !q.confined
		})
	}
	for _, p := range passages {
		switch {
		case q.item.Type == casebook.Date && q.course != "":
			candidates = append(candidates, s.courseDate(q, p)...)
		case q.item.Type == casebook.YesNo && q.course != "":
			candidates = append(candidates, s.standing(q, p)...)
		case len(q.options) > 0:
			candidates = append(candidates, s.chooseInPassage(q, p)...)
		}
	}
	return candidates
}

// passageOf returns a sighting's sentence as far as the next thing of its kind
// that is not listed with it, and the next sentence if that only says that it was stopped.
func (s *search) passageOf(seen sighting) passage {
	n := s.SentenceAt(seen.From)
	p := passage{Range: s.Sentences[n].Range, seen: seen}
	isRival := func(m extract.Mention) bool {
		return !m.Overlaps(seen.Range) && seen.concept != nil && m.Concept.Kind == seen.concept.Kind && m.Concept != s.known.drug &&
			!m.Concept.IsA(seen.concept) && !seen.concept.IsA(m.Concept)
	}
	listed := seen.To
	for _, m := range s.MentionsIn(p.Range) {
		switch {
		case !isRival(m):
		case m.From < seen.From:
			p.From = seen.From
		case m.From <= listed+1:
			listed = max(listed, m.To)
		default:
			p.To = min(p.To, m.From)
		}
	}
	if p.To == s.Sentences[n].To {
		rest := extract.Range{From: listed, To: p.To}
		if n+1 < len(s.Sentences) && s.Tokens[s.Sentences[n+1].From].Gap != text.Paragraph && !slices.ContainsFunc(s.MentionsIn(s.Sentences[n+1].Range), isRival) {
			rest.To = s.Sentences[n+1].To
		}
		// A verb that has an object of its own stops something else.
		if stop := s.courseWords(rest, courseStop); !stop.Empty() && !s.takesObject(stop) {
			p.stop, p.To = stop, s.Sentences[s.SentenceAt(stop.From)].To
		}
	}
	if p.stop.Empty() {
		p.stop = s.stopBefore(seen.Range)
	}
	if p.stop.Empty() && seen.Ended {
		if p.stop = s.courseWords(s.Sentences[n].Range, courseStop); p.stop.Empty() {
			p.stop = seen.Range
		}
	}
	return p
}

// stopBefore finds words for stopping, or for not going on, that have r as their object.
func (s *search) stopBefore(r extract.Range) extract.Range {
	const reach = 7 // tokens
	for i := max(s.Sentences[s.SentenceAt(r.From)].From, r.From-reach); i < r.From; i++ {
		end, course := s.lists.course.At(s.Analysis, i)
		verb := extract.Range{From: i, To: end}
		for end > 0 && end < r.From && !s.Words[end].Joins() {
			if stop, _ := s.lists.treatment.At(s.Analysis, end); stop == 0 && !s.Words[end].IsGrammar() {
				break
			}
			end++
		}
		switch denied := i > 0 && s.Words[i-1].Negates(); {
		case end != r.From:
		case course == courseContinue && denied:
			return extract.Range{From: i - 1, To: verb.To}
		case course == courseStop && !denied && s.states(verb):
			return verb
		}
	}
	return extract.Range{}
}

func (s *search) takesObject(verb extract.Range) bool {
	next := verb.To
	for _, list := range []extract.Phrases{s.lists.of, s.lists.article} {
		if next < len(s.Words) {
			end, _ := list.At(s.Analysis, next)
			next = max(next, end)
		}
	}
	if next >= len(s.Words) || s.Tokens[next].Kind != text.Word || s.Words[next].IsGrammar() {
		return false
	}
	word := extract.Range{From: next, To: next + 1}
	if mentions := s.MentionsIn(word); len(mentions) > 0 {
		return mentions[0].Concept != s.known.drug
	}
	return next > verb.To && !slices.ContainsFunc(s.Dates, func(d extract.Date) bool { return d.Overlaps(word) })
}

// courseWords finds the first words in r that assert a start, a stop or a continuing.
func (s *search) courseWords(r extract.Range, course string) extract.Range {
	for i := r.From; i < r.To; i++ {
		if end, value := s.lists.course.At(s.Analysis, i); value == course && s.states(extract.Range{From: i, To: end}) {
			return extract.Range{From: i, To: end}
		}
	}
	return extract.Range{}
}

func (s *search) states(r extract.Range) bool {
	q := s.Qualify(r)
	return (!q.Negated || q.Cue.Overlaps(r)) && !q.Hypothetical && !q.Generic
}

// standing answers whether the subject goes on, was stopped or was started.
func (s *search) standing(q *question, p passage) []candidate {
	seen, goesOn := p.seen, s.courseWords(p.Range, courseContinue)
	var yes bool
	switch {
	case q.course == courseStart:
		yes = !seen.Negated
	case !p.stop.Empty():
		yes, goesOn = q.course == courseStop, p.stop
	case seen.Negated && q.course == courseContinue:
	case !seen.Negated && !seen.Past && (!goesOn.Empty() || seen.Usual || seen.Given):
		yes = q.course == courseContinue
	default:
		return nil
	}
	c := s.quote(map[bool]string{true: casebook.Yes, false: casebook.No}[yes], seen.extent.Join(seen.Cue).Join(goesOn), sureNarrower)
	if p.stop.Empty() && goesOn.Empty() && !seen.Negated {
		c.infer() // a list of usual medicines does not outweigh the plan to stop one
	}
	return []candidate{c}
}

// courseDate returns the date that follows the words for the start or the end, or else the passage's only date.
func (s *search) courseDate(q *question, p passage) []candidate {
	start := s.courseWords(extract.Range{From: min(p.From, s.Segment(p.seen.Range).From), To: p.To}, courseStart)
	own, other := start, p.stop
	if q.course == courseStop {
		own, other = other, own
	}
	if own.Empty() || p.seen.Negated {
		return nil
	}
	var date *extract.Date
	for i := range s.Dates {
		d := &s.Dates[i]
		if between := other.From > own.From && other.From < d.From; p.Has(d.From) && (d.From >= own.From && !between || date == nil && other.Empty()) {
			if date = d; d.From >= own.From {
				break
			}
		}
	}
	if date == nil {
		return nil
	}
	c := s.quote(date.ISO, p.seen.extent.Join(own).Join(date.Range), sureNarrower)
	if c.firm, c.detail.Date = true, date.ISO; date.ISO == "" {
		c.withheld = ambiguousDate
	}
	return []candidate{c}
}

// chooseInPassage finds the options that a passage gives as a reason or word for word, or else as yes or no.
func (s *search) chooseInPassage(q *question, p passage) (found []candidate) {
	asksWhether := q.offers(senseYes, senseNo)
	if q.course == courseStop && p.stop.Empty() && !asksWhether {
		return nil
	}
	choose := func(option int, r extract.Range) {
		if option >= 0 && s.states(r) {
			c := s.quote(q.options[option].Code, p.seen.extent.Join(r), sureNarrower)
			c.firm = true
			found = append(found, c)
		}
	}
	for i := p.From; i < p.To; i++ {
		if end, reason := s.lists.reason.At(s.Analysis, i); end > 0 {
			choose(slices.Index(q.reasons, reason), extract.Range{From: i, To: end})
			i = end - 1
			continue
		}
		for k, o := range q.options {
			if words := q.optionWords[k]; o.sense == "" && q.reasons[k] == "" && len(strings.Join(words.words, "")) > 2 {
				if r := s.wordsAt(words, i); !r.Empty() && !p.seen.Negated {
					choose(k, r)
				}
			}
		}
	}
	if len(found) > 0 || !asksWhether || q.course == "" {
		return found
	}
	for _, c := range s.standing(q, p) {
		if at := slices.IndexFunc(q.options, func(o option) bool { return string(o.sense) == c.value }); at >= 0 {
			c.value = q.options[at].Code
			found = append(found, c)
		}
	}
	return found
}
