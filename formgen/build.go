// Package formgen turns an annotated corpus into Case Report Forms with gold
// answers, by the method of Ferrazzi, Lavelli and Magnini (2025): find each
// note's diagnosis, group similar notes, and give each group one form whose
// items and answers come from the annotations.
package formgen

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"casebook"
	"casebook/extract"
	"casebook/internal/parallel"
)

// Options steer a build. The zero value gives the defaults, without a test split.
type Options struct {
	Analyzer *extract.Analyzer
	// Profile is chosen by the corpus's labels if it is nil.
	Profile *Profile
	// Diagnoses, by note id, replace those that would be selected. An empty list means none.
	Diagnoses map[string][]string
	// Model, if set, selects the diagnoses, and translates unknown terms so that notes compare.
	Model *Model
	// Encoder, if set, relates unknown terms to concepts, so that notes compare.
	Encoder *Encoder
	// Embedder is [ConceptEmbedder] if it is nil.
	Embedder Embedder
	// Weights are the paper's if they are zero.
	Weights Weights
	// Groups is the number of groups wanted. It, Strong and Outlier (see [Thresholds]) adapt to the corpus if zero.
	Groups          int
	Strong, Outlier float64
	// MaxItems bounds a form, whose rarest items are left out. Zero means [DefaultMaxItems].
	MaxItems  int
	Revisions []Revision
	Split     Split
	Seed      uint64
	// NoteFailed is told of each note that cannot be used. If it is nil, the first ends the build.
	NoteFailed func(error)
}

// DefaultMaxItems is about twice the paper's longest form, which had no treatment section.
const DefaultMaxItems = 200

// Dataset is a corpus as groups of notes, each with its form.
type Dataset struct {
	Profile string
	// Lang is that of most notes, and of the forms.
	Lang       string
	Weights    Weights
	Thresholds Thresholds
	// Notes are in order of id, Groups largest first.
	Notes  []*Note
	Groups []*Group
	// Remarks say what was derived or left out, and Warnings what the user should put right.
	Remarks, Warnings []string

	names      *catalog
	grouping   *grouping
	splitGiven bool
	revised    int
}

// Note is one note of the corpus, without its annotations.
type Note struct {
	casebook.Document
	// Group is nil for an outlier.
	Group *Group
	Test  bool

	facts []fact
	// earlier are the diagnoses of the past, in a note that gives no other.
	earlier []*term
	tally
}

// Build makes the dataset. It keeps each note's text and a few bytes for each annotation.
func Build(docs iter.Seq2[*casebook.Document, error], options Options) (*Dataset, error) {
	if options.Analyzer == nil {
		options.Analyzer = extract.New(extract.Options{})
	}
	d := &Dataset{}
	r, err := d.read(docs, options)
	if err != nil {
		return nil, err
	}
	total := d.settle(r.roles)
	d.checkDiagnosisTable(options.Diagnoses)
	if err := d.split(options.Split); err != nil {
		return nil, err
	}
	d.Lang = commonestLanguage(d.Notes)
	d.names = newCatalog(d.Notes, r.terms, d.Lang)
	if d.names.english, err = options.Model.translate(d.Notes, r.terms); err != nil {
		return nil, err
	}

	d.Weights = cmp.Or(options.Weights, plainWeights)
	if options.Weights == (Weights{}) && total.bodyParts > 0 {
		d.Weights = bodyPartWeights
	}
	if err := d.groupNotes(options); err != nil {
		return nil, err
	}
	if err := options.Encoder.regroup(d, r.terms, options); err != nil {
		return nil, err
	}
	d.Thresholds = d.grouping.Thresholds
	d.drawSplit(options.Split, options.Seed)

	d.names.revise(options.Revisions, d)
	d.makeForms(cmp.Or(options.MaxItems, DefaultMaxItems))
	if len(d.Groups) == 0 {
		return nil, fmt.Errorf("no two of the %d notes share a diagnosis or an entity, so there is no group to make a form for; "+
			"check the profile (%s), or put all notes in one group with --groups 1", len(d.Notes), d.Profile)
	}
	if options.Groups > 0 && len(d.Groups) != options.Groups {
		d.warn("the notes gave %d groups, the nearest to the %d asked for", len(d.Groups), options.Groups)
	}
	return d, nil
}

func (d *Dataset) groupNotes(options Options) error {
	points, err := newSpace(d.Notes, d.names, d.Weights, cmp.Or(options.Embedder, Embedder(ConceptEmbedder{})))
	if err == nil {
		d.grouping = group(points, options)
	}
	return err
}

func (d *Dataset) remark(format string, args ...any) {
	d.Remarks = append(d.Remarks, fmt.Sprintf(format, args...))
}

func (d *Dataset) warn(format string, args ...any) {
	d.Warnings = append(d.Warnings, fmt.Sprintf(format, args...))
}

// profileSample is how many annotated notes are seen before a profile is chosen.
const profileSample = 500

func (d *Dataset) read(docs iter.Seq2[*casebook.Document, error], options Options) (*reader, error) {
	next, stop := iter.Pull2(docs)
	defer stop()
	usable := func(err error) error {
		if _, ofNote := errors.AsType[*casebook.NoteError](err); ofNote && options.NoteFailed != nil {
			options.NoteFailed(err)
			return nil
		}
		return err
	}
	var sample []*casebook.Document
	for annotated := 0; annotated < profileSample; {
		doc, err, more := next()
		if !more {
			break
		}
		if err == nil {
			sample, annotated = append(sample, doc), annotated+min(1, len(doc.Spans))
		} else if err = usable(err); err != nil {
			return nil, err
		}
	}
	r, err := newReader(sample, options)
	if err != nil {
		return nil, err
	}
	d.Profile = r.name
	all := func(yield func(*casebook.Document, error) bool) {
		for _, doc := range sample {
			if !yield(doc, nil) {
				return
			}
		}
		for doc, err, more := next(); more && yield(doc, err); {
			doc, err, more = next()
		}
	}
	for note, err := range parallel.MapN(options.Model.workers(), all, r.read) {
		if err == nil {
			d.Notes = append(d.Notes, note)
		} else if err = usable(err); err != nil {
			return nil, err
		}
	}
	if len(d.Notes) == 0 {
		return nil, errors.New("no note could be used")
	}
	if !slices.ContainsFunc(d.Notes, func(n *Note) bool { return n.known > 0 }) {
		return nil, fmt.Errorf("profile %s gives a role to none of the corpus's labels; leave out --profile, or list them in a profile of your own", r.name)
	}
	// Files come in any order, and the result should not depend on it.
	slices.SortStableFunc(d.Notes, func(a, b *Note) int { return strings.Compare(a.ID, b.ID) })
	return r, nil
}

// tally counts what a note's annotations offer.
type tally struct {
	known                            int // spans with a role
	conditions, withPolarity         int
	results, linkedResults           int
	doseLinks, treatments, bodyParts int
}

// settle decides, now that the whole corpus is known, where annotations speak
// and where the note analysis must, and says so.
func (d *Dataset) settle(r *roles) (total tally) {
	for _, n := range d.Notes {
		total = tally{
			0, total.conditions + n.conditions, total.withPolarity + n.withPolarity, total.results + n.results,
			total.linkedResults + n.linkedResults, total.doseLinks + n.doseLinks, total.treatments + n.treatments, total.bodyParts + n.bodyParts,
		}
	}
	unmarked := qualifiers{}
	if total.withPolarity > 0 {
		unmarked = r.unmarked
	}
	derivedResults := 0
	for _, n := range d.Notes {
		n.facts = slices.DeleteFunc(n.facts, func(f fact) bool {
			return f.source == fromAnalysis && f.kind == resultFact && total.results > 0 || f.source == fromNearness && total.linkedResults > 0
		})
		for i := range n.facts {
			f := &n.facts[i]
			if f.source == fromCorpus {
				f.stated = f.stated.or(unmarked)
			}
			f.qualifiers = f.stated.or(f.qualifiers)
			if f.kind == resultFact && f.source != fromCorpus {
				derivedResults++
			}
		}
	}
	if lacking := total.conditions - total.withPolarity; lacking > 0 && unmarked.polarity == 0 {
		d.remark("%d of %d conditions have no polarity in the corpus. Theirs was derived with the note analysis, and such answers are marked \"by\": %q.",
			lacking, total.conditions, byAnalysis)
	}
	switch {
	case total.results == 0:
		d.remark("The corpus marks no results. %d tests with their results were derived with the note analysis.", derivedResults)
	case total.linkedResults == 0:
		d.remark("The corpus does not link results to tests. %d links for its %d results were derived with the note analysis.", derivedResults, total.results)
	case total.linkedResults < total.results:
		d.remark("%d of %d results are linked to no test and are ignored, as in the paper.", total.results-total.linkedResults, total.results)
	}
	if total.treatments == 0 {
		d.remark("The corpus marks no drugs or procedures, so a form has treatment items only where a result, such as a dose, is linked to a drug.")
	} else if total.doseLinks == 0 {
		d.remark("The corpus does not link doses to drugs. Each dose was given to the nearest drug in its sentence.")
	}
	return total
}

func commonestLanguage(notes []*Note) (best string) {
	counts := map[string]int{}
	for _, n := range notes {
		if counts[n.Lang]++; counts[n.Lang] > counts[best] {
			best = n.Lang
		}
	}
	return best
}
