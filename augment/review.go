package augment

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"slices"

	"casebook"
	"casebook/format/source"
	"casebook/ner"
	"casebook/sample"
)

// draw returns notes of at most so many words that mirror the stream.
func draw(docs iter.Seq2[*casebook.Document, error], words int, seed uint64) ([]*casebook.Document, error) {
	sampler, err := sample.New(sample.Options{Words: words, Seed: seed})
	if err != nil {
		return nil, err
	}
	offered := false
	for doc, err := range docs {
		if err != nil {
			return nil, err
		}
		sampler.Add(doc)
		offered = true
	}
	if !offered {
		return nil, nil
	}
	drawn, _, err := sampler.Draw()
	return drawn, err
}

// review returns the notes of a round that people have checked. What they left standing, they confirmed.
func (c *cycle) review(round Round, tagged []*casebook.Document) ([]*casebook.Document, error) {
	name, err := c.folder.findReview(round)
	if name == "" || err != nil {
		return nil, err
	}
	docs, err := c.folder.read(name)
	if err != nil {
		return nil, err
	}
	if err := ner.CheckMerged(docs); err != nil {
		return nil, err
	}
	originals := map[string]*casebook.Document{}
	for _, doc := range tagged {
		originals[doc.ID] = doc
	}
	for _, doc := range docs {
		original := originals[doc.ID]
		if original == nil {
			return nil, &casebook.NoteError{ID: doc.ID, Where: c.folder.path(name), Err: fmt.Errorf("it is not one of round %d's notes", round.Number)}
		}
		// A trip through brat loses these, and the patient decides the folds.
		doc.Lang, doc.Meta = original.Lang, maps.Clone(original.Meta)
		delete(doc.Meta, ner.MetaMachineLabelled)
		for i := range doc.Spans {
			if span := &doc.Spans[i]; span.Status == casebook.Suggested {
				span.Status = casebook.Accepted
			}
		}
	}
	return docs, nil
}

// reviewedBefore returns the notes that people checked in the rounds before this one.
func (c *cycle) reviewedBefore(number int) ([]*casebook.Document, error) {
	if number <= 1 {
		return nil, nil
	}
	docs, err := c.folder.read(inRound(number-1, finalFile))
	return slices.DeleteFunc(docs, func(d *casebook.Document) bool { return d.Meta[ner.MetaMachineLabelled] != "" }), err
}

func (c *cycle) rules(labels []string) (Rules, error) {
	if c.RulesFile != "" {
		return ReadRules(c.RulesFile, labels, source.Options{Encoding: c.Encoding})
	}
	rules, err := ReadRules(c.folder.path(RulesFile), labels, source.Options{})
	if errors.Is(err, source.ErrEncoding) {
		return nil, fmt.Errorf("%s is not UTF-8; save it as UTF-8, or name it with --rules and its encoding with --encoding", c.folder.path(RulesFile))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return rules, err
}

func labelsOf(docs []*casebook.Document) []string {
	labels := map[string]bool{}
	for _, doc := range docs {
		for _, span := range doc.Entities() {
			labels[span.Label] = true
		}
	}
	return slices.Sorted(maps.Keys(labels))
}

func withoutIDs(docs, others []*casebook.Document) []*casebook.Document {
	ids := map[string]bool{}
	for _, doc := range others {
		ids[doc.ID] = true
	}
	return slices.DeleteFunc(slices.Clone(docs), func(d *casebook.Document) bool { return ids[d.ID] })
}
