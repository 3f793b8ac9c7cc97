// Package deid finds what identifies a person in clinical notes, and marks or
// replaces it. No method finds everything, so a person must check the result.
//
//	d, err := deid.New(deid.Options{Key: key})
//	for doc, err := range d.Run(docs) { … }
package deid

import (
	"cmp"
	"errors"
	"fmt"
	"hash/maphash"
	"iter"
	"sync"

	"casebook"
	"casebook/extract"
	"casebook/internal/parallel"
	"casebook/internal/spool"
	"casebook/lang"
	"casebook/ner"
)

// Mode says what becomes of an identifier.
type Mode string

// The modes.
const (
	// Placeholders replaces it with its label, such as [NAME].
	Placeholders Mode = "placeholders"
	// Surrogates replaces it with an invented one that is the same in all of a patient's notes.
	Surrogates Mode = "surrogates"
	// Mark changes nothing, and adds a span for a person to check.
	Mark Mode = "mark"
)

const (
	// By is the `by` of the spans that [Mark] adds.
	By = "deid"
	// MetaDeidentified holds the mode in which a document's text was rewritten.
	MetaDeidentified = "deidentified"
	// DefaultThreshold is low, because a miss costs more than a false alarm.
	DefaultThreshold = 0.15
)

// Options say how to de-identify. Only Key is required, and not for [Mark].
type Options struct {
	Mode Mode // [Placeholders] if empty
	// Key is the secret behind pseudonyms, surrogates and date shifts.
	Key []byte
	// Analyzer gives the language packs, and the vocabulary of words that name nobody.
	Analyzer *extract.Analyzer
	// Model adds its spans, whatever their labels, from a confidence of Threshold.
	Model     *ner.Model
	Threshold float64
	// Checked says that the spans of every document are all of its identifiers.
	// A document from [Mark] that still has one is taken as checked anyway.
	Checked bool
	// KeepMeta names further metadata to keep, cleaned like the text.
	KeepMeta []string
	// DateOrder is "dmy" or "mdy", for dates that neither their language nor their note settles.
	DateOrder string
	// Progress, if set, is called for each document that has been searched.
	Progress func()
	// Renamed, if set, is told the original id and patient of each rewritten document, in order.
	Renamed func(id, patient string, doc *casebook.Document)
}

// Deidentifier de-identifies corpora. It is safe for concurrent use.
type Deidentifier struct {
	options  Options
	lexicons map[string]func() (*lexicon, error)
	seed     maphash.Seed
}

// New checks the options.
func New(options Options) (*Deidentifier, error) {
	options.Mode = cmp.Or(options.Mode, Placeholders)
	options.Threshold = cmp.Or(options.Threshold, DefaultThreshold)
	switch {
	case options.Mode != Placeholders && options.Mode != Surrogates && options.Mode != Mark:
		return nil, fmt.Errorf("unknown mode %q (have placeholders, surrogates, mark)", options.Mode)
	case options.Mode != Mark && len(options.Key) < ShortestKey:
		return nil, fmt.Errorf("the key has %d bytes, which could be guessed; use at least %d random ones", len(options.Key), ShortestKey)
	}
	if options.Analyzer == nil {
		options.Analyzer = extract.New(extract.Options{})
	}
	d := &Deidentifier{options: options, lexicons: map[string]func() (*lexicon, error){}, seed: maphash.MakeSeed()}
	for _, code := range options.Analyzer.Packs.Codes() {
		d.lexicons[code] = sync.OnceValues(func() (*lexicon, error) { return compile(options.Analyzer, code) })
	}
	return d, nil
}

// Run yields the documents de-identified, in their order. A name that is found
// in the last note may stand in the first, so all are read before any is
// yielded; they wait in an encrypted temporary file. A document that fails is
// left out, and its [*casebook.NoteError] comes before the results.
func (d *Deidentifier) Run(docs iter.Seq2[*casebook.Document, error]) iter.Seq2[*casebook.Document, error] {
	return func(yield func(*casebook.Document, error) bool) {
		waiting := &spool.Queue[record]{}
		defer waiting.Close()
		r := &run{Deidentifier: d, patients: map[uint64]clues{}, languages: newLanguages(d.options.Analyzer.Packs)}
		for rec, err := range parallel.Map(docs, r.first) {
			if err == nil {
				r.learn(rec)
				r.languages.add(rec)
				err = waiting.Add(rec)
			}
			if d.options.Progress != nil {
				d.options.Progress()
			}
			if err != nil && (!yield(nil, err) || !ofNote(err)) {
				return
			}
		}
		if err := r.learnFromUndecided(waiting); err != nil {
			yield(nil, err)
			return
		}
		for patient, known := range r.patients {
			r.patients[patient] = known.sorted()
		}
		for out, err := range parallel.Map(waiting.All(), r.last) {
			if err == nil && d.options.Renamed != nil && d.options.Mode != Mark {
				d.options.Renamed(out.id, out.patient, out.doc)
			}
			if !yield(out.doc, err) || err != nil && !ofNote(err) {
				return
			}
		}
	}
}

func ofNote(err error) bool {
	_, yes := errors.AsType[*casebook.NoteError](err)
	return yes
}

// run is what one corpus has shown.
type run struct {
	*Deidentifier
	patients  map[uint64]clues
	languages *languages
}

// first searches a document by itself, unless its language has to wait for the corpus.
func (r *run) first(doc *casebook.Document) (*record, error) {
	rec := &record{Lang: doc.Lang}
	if patient := patientOf(doc); patient != "" {
		rec.Patient = maphash.String(r.seed, patient) | 1
	}
	if rec.Lang == "" {
		rec.Lang = r.options.Analyzer.Packs.Detect(doc.Text)
	}
	if err := rec.store(doc); err != nil {
		return nil, err
	}
	if rec.Lang == "" {
		rec.text = doc.Text
		return rec, nil
	}
	return rec, r.search(doc, rec)
}

func (r *run) learn(rec *record) {
	if rec.Patient != 0 {
		r.patients[rec.Patient] = r.patients[rec.Patient].with(rec.Clues)
		rec.Clues = nil
	}
}

// open returns a record's document, and searches it if that had to wait.
func (r *run) open(rec *record) (*casebook.Document, error) {
	doc, err := rec.document()
	if err != nil || rec.Lang != "" {
		return doc, err
	}
	rec.Lang = r.languages.of(doc.Text)
	return doc, r.search(doc, rec)
}

func (r *run) learnFromUndecided(waiting *spool.Queue[record]) error {
	if !r.languages.settle() {
		return nil
	}
	for rec, err := range parallel.Map(waiting.All(), func(rec *record) (*record, error) {
		if rec.Lang != "" || rec.Patient == 0 {
			return &record{}, nil
		}
		_, err := r.open(rec)
		return rec, err
	}) {
		if err == nil {
			r.learn(rec)
		} else if !ofNote(err) { // the last pass reports those
			return err
		}
	}
	return nil
}

type result struct {
	id, patient string
	doc         *casebook.Document
}

// last adds what the patient's other notes have shown, and makes the result.
func (r *run) last(rec *record) (result, error) {
	doc, err := r.open(rec)
	if err != nil {
		return result{}, err
	}
	l, err := r.lexicons[lang.Code(rec.Lang)]()
	if err != nil {
		return result{}, err
	}
	known := rec.Clues
	if rec.Patient != 0 {
		known = r.patients[rec.Patient]
	}
	f := follower{clueMaker: clueMaker{seed: r.seed, lex: l}, known: known, confirmedOnly: rec.Checked}
	found := r.decide(doc, l, rec, f.follow(doc.Text, rec.Kept))
	out := result{id: doc.ID, patient: patientOf(doc)}
	if r.options.Mode == Mark {
		out.doc = r.mark(doc, found)
		return out, nil
	}
	f.confirmedOnly = false
	out.doc, err = r.newRewriter(doc, f, found).rewrite(found)
	return out, err
}
