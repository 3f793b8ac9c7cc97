package lang

import (
	"iter"

	"casebook"
)

const (
	// lookAhead is how many notes may wait for the corpus's language to show.
	lookAhead = 200
	// enoughNotes of known language end that wait.
	enoughNotes = 5
	// terseWords is the length beyond which a note must show its own language.
	terseWords = 120
)

// Assign gives each document a language: its own, else fallback, else the
// detected one. A note too short to tell takes that of its corpus. Where even
// that is unclear, Lang stays empty, and whatever needs a pack says so.
func (s *Set) Assign(docs iter.Seq2[*casebook.Document, error], fallback string) iter.Seq2[*casebook.Document, error] {
	return func(yield func(*casebook.Document, error) bool) {
		c := corpus{notes: map[string]int{}}
		var waiting []pending
		flush := func() bool {
			for _, p := range waiting {
				if p.doc != nil && p.doc.Lang == "" {
					p.doc.Lang = c.languageFor(p.votes)
				}
				if !yield(p.doc, p.err) {
					return false
				}
			}
			waiting = waiting[:0]
			return true
		}
		for doc, err := range docs {
			p := pending{doc: doc, err: err}
			if err == nil {
				if doc.Lang == "" {
					doc.Lang = fallback
				}
				if doc.Lang == "" {
					p.votes = s.detector().count(doc.Text)
					doc.Lang = p.votes.sure()
				}
				c.add(Code(doc.Lang), p.votes)
			}
			waiting = append(waiting, p)
			first := waiting[0].doc
			undecided := first != nil && first.Lang == "" && c.known < enoughNotes && len(waiting) < lookAhead
			if !undecided && !flush() {
				return
			}
		}
		flush()
	}
}

type pending struct {
	doc   *casebook.Document
	err   error
	votes votes
}

// corpus is what the notes so far say of their common language.
type corpus struct {
	notes  map[string]int
	known  int
	pooled votes // of the notes that were too short on their own
}

func (c *corpus) add(code string, v votes) {
	if code == "" {
		c.pooled.add(v)
		return
	}
	c.notes[code]++
	c.known++
}

func (c *corpus) languageFor(v votes) string {
	own, lead := v.leader()
	usual := c.pooled.sure()
	if c.known > 0 {
		usual = ""
		for code, n := range c.notes {
			if 4*n >= 3*c.known {
				usual = code
			}
		}
	}
	switch {
	case v.words > terseWords && own != usual:
		return ""
	case usual != "" && v.byCode[own]-v.byCode[usual] < sureLead:
		return usual
	case v.words <= terseWords/6 && lead >= sureLead, c.notes[own] > 0 && lead > 0:
		return own
	}
	return ""
}
