package fill

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"casebook"
	"casebook/extract"
	"casebook/text"
	"casebook/vocab"
)

// observed says when something in a note was observed.
type observed struct {
	// date is ISO 8601, or "" if it is not known. written is the note's own words for it, if any.
	date    string
	written casebook.Evidence
}

// findRowDates marks, in each repeating instrument, the first date that is the observation's own.
func (fr *formReader) findRowDates() {
	dated := map[string]bool{}
	for i, q := range fr.questions {
		if item := &fr.items[i]; item.Repeats && item.Type == casebook.Date && !q.idle && !dated[item.Group] && !isHinted(item) {
			frame := fr.frameOf(strings.ReplaceAll(fr.withoutCondition(item.Label), "_", " "))
			ofTest := len(q.targets) > 0 && q.targets[0].anchor.kind() == vocab.Test && len(q.targets[0].others) == 0
			if frame.course == "" && (frame.bare || ofTest) {
				q.setting, dated[item.Group] = setting{rowDate: true, idle: true}, true
			}
		}
	}
}

// setObserved dates a candidate by its own sentence, by one before it in its paragraph that opens
// with a date, or by the note. After words such as "yesterday" it has no date.
func (s *search) setObserved(c *candidate) {
	r := s.rangeOf(c)
	date := s.dateNear(extract.Range{From: r.To - 1, To: r.To})
	if words, _ := s.dayWords(s.Segment(r), r); date != nil && !words.Empty() && (date.From < words.From && words.From < r.To || r.From < words.From && words.From < date.From || words.From < r.From && r.To <= date.From) {
		date = nil // "on 3 March 140/90 and today 120/80"
	}
	for n := s.SentenceAt(r.From); date == nil && n >= 0; n-- {
		sentence := s.Sentences[n]
		if words, day := s.dayWords(extract.Range{From: sentence.From, To: min(sentence.To, s.Segment(r).To)}, r); day == noteDay {
			return
		} else if day != "" {
			c.observed = &observed{written: s.Doc.Quote(s.Bytes(words))}
			return
		}
		at, _ := slices.BinarySearchFunc(s.Dates, sentence.From, func(d extract.Date, from int) int { return d.From - from })
		const opening = 3 // tokens
		if at < len(s.Dates) && s.Dates[at].From < min(r.From, sentence.From+opening, sentence.To) && !s.isLabelled(s.Dates[at].Range, sentence) {
			date = &s.Dates[at]
		}
		if at == 0 || s.Tokens[sentence.From].Gap == text.Paragraph || !sentence.Heading.Empty() {
			break
		}
	}
	if date != nil {
		c.observed = &observed{date.ISO, s.Doc.Quote(s.Bytes(date.Range))}
	} else if s.Qualify(r).Past {
		c.observed = &observed{written: c.detail.Evidence[0]} // earlier than the note, but not known when
	}
}

// noteDay is the value, in a pack's [day] list, of words such as "today".
const noteDay = "note"

// dayWords finds words such as "today" or "yesterday" within bounds: the last before r, or else the first after it.
func (s *search) dayWords(bounds, r extract.Range) (words extract.Range, day string) {
	for i := bounds.From; i < bounds.To && (i < r.To || day == ""); i++ {
		if end, value := s.lists.day.At(s.Analysis, i); end > 0 {
			words, day = extract.Range{From: i, To: end}, value
		}
	}
	return words, day
}

// isLabelled reports whether words before a date say what it is the date of, as in "Born 1950-03-01".
func (s *search) isLabelled(date extract.Range, sentence extract.Sentence) bool {
	for i := sentence.From; i < date.From; i++ {
		if s.Tokens[i].Kind == text.Word && !s.Words[i].IsGrammar() {
			return true
		}
	}
	return false
}

// observation is a row of a repeating instrument.
type observation struct {
	observed
	doc, sentence string
	candidates    map[int][]candidate
}

// admits reports whether the row has no other value for the item.
func (o *observation) admits(q *question, item int, c *candidate) bool {
	held := o.candidates[item]
	return len(held) == 0 || q.item.Type == casebook.MultiChoice || held[0].value == c.value
}

type placed struct {
	item int
	candidate
}

// observations sorts the candidates of one instrument into rows, in order of time. What one
// sentence says stays together, and joins the rest of its date unless an item would have two values.
func observations(questions []*question, all []placed, docs []*casebook.Document) []*observation {
	position := map[string]int{}
	for i, doc := range docs {
		position[doc.ID] = i
	}
	slices.SortStableFunc(all, func(x, y placed) int {
		a, b := x.detail.Evidence[0], y.detail.Evidence[0]
		return cmp.Or(cmp.Compare(position[a.Doc], position[b.Doc]), cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
	var parts, rows []*observation
	for _, p := range all {
		doc := p.detail.Evidence[0].Doc
		when := observed{date: docs[position[doc]].Meta[casebook.MetaDate]}
		if p.observed != nil {
			when = *p.observed
		}
		last := len(parts) - 1
		// A medicine's start and end are of one row.
		if last < 0 || parts[last].doc != doc || parts[last].sentence != p.sentence || !parts[last].admits(questions[p.item], p.item, &p.candidate) ||
			parts[last].observed != when && questions[p.item].item.Type != casebook.Date {
			parts, last = append(parts, &observation{observed: when, doc: doc, sentence: p.sentence, candidates: map[int][]candidate{}}), last+1
		}
		parts[last].candidates[p.item] = append(parts[last].candidates[p.item], p.candidate)
	}
	latest := map[[3]string]*observation{}
	for _, part := range parts {
		key := [3]string{part.date}
		if part.date == "" {
			key = [3]string{"", part.doc, part.written.Text}
		}
		row := latest[key]
		for item, candidates := range part.candidates {
			if row != nil && !row.admits(questions[item], item, &candidates[0]) {
				row = nil
			}
		}
		if row == nil {
			rows, latest[key] = append(rows, part), part
			continue
		}
		for item, candidates := range part.candidates {
			row.candidates[item] = append(row.candidates[item], candidates...)
		}
	}
	if !slices.ContainsFunc(rows, func(o *observation) bool { return o.date == "" }) {
		slices.SortStableFunc(rows, func(x, y *observation) int { return cmp.Compare(x.date, y.date) })
	}
	return rows
}

// dateCandidate gives a row's date. One that is the note's own is inferred, and quotes what was observed.
func (o *observation) dateCandidate() candidate {
	c := candidate{value: o.date, confidence: sureStated, rank: rankStated, alternative: wholeItem, detail: casebook.Detail{Date: o.date, Evidence: []casebook.Evidence{o.written}}}
	if o.written.Text == "" {
		c.detail.Evidence = o.candidates[slices.Min(slices.Collect(maps.Keys(o.candidates)))][0].detail.Evidence[:1]
		c.infer()
	}
	if o.date == "" {
		c.withheld = "the observation has no date that can be read in one way"
	}
	return c
}

// splitRows takes the candidates of repeating instruments out of all. Row n has the nth observation of each instrument.
func splitRows(all *findings, event casebook.Event, docs []*casebook.Document) (rows []findings) {
	groups, dates := map[string][]placed{}, map[string]int{}
	for i, q := range all.questions {
		if !event.HasRows(q.item) {
			continue
		}
		if q.rowDate {
			dates[q.item.Group] = i + 1
		}
		candidates := all.candidates[i]
		delete(all.candidates, i)
		for _, c := range candidates {
			if len(c.detail.Evidence) == 0 { // what a model invented belongs to no row
				all.add(i, []candidate{c})
			} else {
				groups[q.item.Group] = append(groups[q.item.Group], placed{i, c})
			}
		}
	}
	for group, candidates := range groups {
		for n, o := range observations(all.questions, candidates, docs) {
			if n == len(rows) {
				rows = append(rows, findings{questions: all.questions})
			}
			for item, found := range o.candidates {
				rows[n].add(item, found)
			}
			if item := dates[group] - 1; item >= 0 && o.candidates[item] == nil {
				rows[n].add(item, []candidate{o.dateCandidate()})
			}
		}
	}
	return rows
}
