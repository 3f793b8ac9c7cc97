// Package sample chooses the notes to annotate, and deals them out to annotators.
package sample

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"

	"casebook"
	"casebook/text"
)

// ByText makes a [Sampler] ignore metadata and mirror only what it finds in the text.
const ByText = "text"

// DefaultSimilarity is the share of common three-word sequences from which two notes are near-duplicates.
const DefaultSimilarity = 0.7

// Options configure a [Sampler].
type Options struct {
	// Words is the size of the sample, which is never exceeded.
	Words int
	// By is the metadata field whose values the sample mirrors; the default is "type".
	// Notes without the field are grouped by text type and length.
	By string
	// PerPatient is the most notes of one patient; zero sets no cap.
	PerPatient int
	// Similarity replaces [DefaultSimilarity]. At 1, only the same wording is a duplicate.
	Similarity float64
	Seed       uint64
}

// Sampler draws a sample from a stream of notes in one pass. Its memory depends
// on the size of the sample and not on that of the corpus.
type Sampler struct {
	options Options
	strata  map[string]*stratum
	corpus  Share
	// held counts the words in the strata's pools, and limit is when to prune them next.
	held, limit            int
	withField, withPatient bool
}

// stratum is a group of notes, with a pool of those that drew the lowest lots.
type stratum struct {
	name   string
	corpus Share
	pool   []*entrant
	// cutoff is the highest lot that may still enter the pool.
	cutoff uint64
}

type entrant struct {
	doc             *casebook.Document
	stratum         *stratum
	lot             uint64
	position, words int
	print           *fingerprint
}

// The pools hold this many times the words needed, so that there is a choice at the end.
const (
	spare     = 3
	leastPool = 4
)

// New returns a sampler that has seen no notes.
func New(options Options) (*Sampler, error) {
	options.Similarity = cmp.Or(options.Similarity, DefaultSimilarity)
	switch {
	case options.Words <= 0:
		return nil, errors.New("the sample needs a positive number of words")
	case options.PerPatient < 0:
		return nil, errors.New("the cap per patient cannot be negative")
	case !(options.Similarity >= 0.5 && options.Similarity <= 1):
		return nil, errors.New("the similarity of near-duplicates must be from 0.5 to 1")
	}
	// No corpus is this large, and the pools' sizes stay clear of overflow.
	options.Words = min(options.Words, 1<<50)
	return &Sampler{options: options, strata: map[string]*stratum{}, limit: 2 * spare * options.Words}, nil
}

// Add offers a note. One without words is ignored.
func (s *Sampler) Add(doc *casebook.Document) {
	words := text.CountWords(doc.Text)
	if words == 0 {
		return
	}
	group := s.stratumOf(doc, words)
	group.corpus.add(words)
	s.corpus.add(words)
	s.withPatient = s.withPatient || doc.Meta[casebook.MetaPatient] != ""
	// The lot depends on the id, so that the order of the input does not matter.
	hash := sha256.Sum256(append(binary.BigEndian.AppendUint64(nil, s.options.Seed), doc.ID...))
	lot := binary.BigEndian.Uint64(hash[:])
	if lot > group.cutoff || words > s.options.Words {
		return
	}
	group.pool = append(group.pool, &entrant{doc: doc, stratum: group, lot: lot, position: s.corpus.Notes, words: words})
	if s.held += words; s.held > s.limit {
		s.prune()
	}
}

func (s *Sampler) stratumOf(doc *casebook.Document, words int) *stratum {
	name := doc.Meta[cmp.Or(s.options.By, casebook.MetaType)]
	if name == "" || s.options.By == ByText {
		name = textType(doc.Text) + ", " + lengthClass(words)
	} else {
		s.withField = true
	}
	if s.strata[name] == nil {
		s.strata[name] = &stratum{name: name, cutoff: ^uint64(0)}
	}
	return s.strata[name]
}

// prune cuts each pool down to its lowest lots, without near-duplicates or notes over a patient's cap.
func (s *Sampler) prune() {
	s.held = 0
	for _, group := range s.strata {
		share := max(float64(group.corpus.Words)/float64(s.corpus.Words), 1/float64(len(s.strata)))
		room := int(spare * share * float64(s.options.Words))
		slices.SortFunc(group.pool, func(a, b *entrant) int { return cmp.Compare(a.lot, b.lot) })
		gate, kept := newGate(s.options), []*entrant(nil)
		for _, e := range group.pool {
			if room <= 0 && len(kept) >= leastPool {
				group.cutoff = e.lot
				break
			}
			if gate.admit(e) {
				kept, room, s.held = append(kept, e), room-e.words, s.held+e.words
			}
		}
		group.pool = kept
	}
	s.limit = max(s.limit, 2*s.held)
}

// Draw returns the sample in the order of the input, and how it compares with the corpus.
func (s *Sampler) Draw() ([]*casebook.Document, *Report, error) {
	switch by := s.options.By; {
	case s.corpus.Notes == 0:
		return nil, nil, errors.New("there are no notes with text to sample from")
	case by != "" && by != ByText && !s.withField:
		return nil, nil, fmt.Errorf("no note has the metadata field %q", by)
	case s.options.PerPatient > 0 && !s.withPatient:
		return nil, nil, fmt.Errorf("cannot cap the notes per patient: no note has the metadata field %q", casebook.MetaPatient)
	}
	s.prune()
	groups := slices.SortedFunc(maps.Values(s.strata), func(a, b *stratum) int {
		return cmp.Or(b.corpus.Words-a.corpus.Words, cmp.Compare(a.name, b.name))
	})
	chosen := s.choose(groups)
	if len(chosen) == 0 {
		return nil, nil, fmt.Errorf("every note is longer than the sample of %d words", s.options.Words)
	}
	slices.SortFunc(chosen, func(a, b *entrant) int { return a.position - b.position })
	docs := make([]*casebook.Document, len(chosen))
	for i, e := range chosen {
		docs[i] = e.doc
	}
	return docs, s.report(groups, chosen), nil
}

// choose takes note after note from the group that is furthest below its share.
func (s *Sampler) choose(groups []*stratum) []*entrant {
	var chosen []*entrant
	gate, left := newGate(s.options), s.options.Words
	next, taken := make([]int, len(groups)), make([]int, len(groups))
	rate := min(1, float64(s.options.Words)/float64(s.corpus.Words))
	// Filling the last gap would favour tiny notes, unless everything fits anyway.
	for left > s.options.Words/200 || rate == 1 {
		best, need := -1, 0.0
		for i, group := range groups {
			for next[i] < len(group.pool) && group.pool[next[i]].words > left {
				next[i]++
			}
			if next[i] == len(group.pool) {
				continue
			}
			lack := rate*float64(group.corpus.Words) - float64(taken[i]) - float64(group.pool[next[i]].words)/2
			if best < 0 || lack > need {
				best, need = i, lack
			}
		}
		if best < 0 {
			break
		}
		e := groups[best].pool[next[best]]
		if next[best]++; gate.admit(e) {
			chosen, left, taken[best] = append(chosen, e), left-e.words, taken[best]+e.words
		}
	}
	return chosen
}

// Share is a part of the corpus or of the sample.
type Share struct {
	Notes int `json:"notes"`
	Words int `json:"words"`
	// Share is the part of all its words, from 0 to 1.
	Share float64 `json:"share"`
}

func (s *Share) add(words int) { s.Notes, s.Words = s.Notes+1, s.Words+words }

// Group compares one kind of note in the corpus and in the sample.
type Group struct {
	Name   string `json:"name,omitempty"`
	Corpus Share  `json:"corpus"`
	Sample Share  `json:"sample"`
}

// Report compares a sample with its corpus, in all and by group, largest first.
type Report struct {
	Group
	Groups []Group `json:"groups"`
}

func (s *Sampler) report(groups []*stratum, chosen []*entrant) *Report {
	report := &Report{Group: Group{Corpus: s.corpus}, Groups: make([]Group, len(groups))}
	rows := map[*stratum]*Group{}
	for i, group := range groups {
		report.Groups[i], rows[group] = Group{Name: group.name, Corpus: group.corpus}, &report.Groups[i]
	}
	for _, e := range chosen {
		report.Sample.add(e.words)
		rows[e.stratum].Sample.add(e.words)
	}
	for _, row := range append(slices.Collect(maps.Values(rows)), &report.Group) {
		row.Corpus.Share = float64(row.Corpus.Words) / float64(report.Corpus.Words)
		row.Sample.Share = float64(row.Sample.Words) / float64(report.Sample.Words)
	}
	return report
}
