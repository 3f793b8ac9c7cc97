package project

import (
	"context"
	"iter"
	"slices"

	"casebook"
	"casebook/agree"
)

const (
	annotated Scope = "chosen AND EXISTS (SELECT 1 FROM layers WHERE layers.note = notes.number AND kind = 'annotation' AND finished)"
	settled   Scope = "chosen AND EXISTS (SELECT 1 FROM layers WHERE layers.note = notes.number AND kind = 'gold' AND finished)"
)

// Panels returns the finished work on each note that has any.
func (s *Store) Panels(ctx context.Context) (panels []agree.Panel, err error) {
	err = s.snapshot(ctx, func(q session) error {
		for t, err := range q.eachText(annotated) {
			if err != nil {
				return err
			}
			panel, err := q.panel(t)
			if err != nil {
				return err
			}
			panels = append(panels, panel)
		}
		return nil
	})
	return panels, err
}

func (q session) panel(t Text) (agree.Panel, error) {
	panel := agree.Panel{Doc: t.Doc}
	layers, err := q.finishedLayers(t.Number, Annotation)
	if err != nil {
		return panel, err
	}
	for _, layer := range layers {
		base, entries, err := q.entries(layer.Number)
		if err != nil {
			return panel, err
		}
		marks := marksIn(entries)
		kept := marks.standing().on(t.Doc)
		work := agree.Work{Annotator: layer.Owner, Spans: kept.Spans, Relations: kept.Relations,
			Handed: withStatus(base.on(t.Doc).Spans, casebook.Suggested), Declined: withStatus(marks.on(t.Doc).Spans, casebook.Rejected)}
		if panel.Works = append(panel.Works, work); len(work.Handed) > len(panel.Offered) {
			panel.Offered = work.Handed
		}
	}
	return panel, nil
}

func withStatus(spans []casebook.Span, status casebook.Status) []casebook.Span {
	return slices.DeleteFunc(spans, func(s casebook.Span) bool { return s.Status != status })
}

// Set is a part of the study that can be exported as documents.
type Set string

// The sets.
const (
	// GoldSet has the adjudicated notes.
	GoldSet Set = "gold"
	// BestSet has the gold set and, for other finished notes, the annotators' consensus.
	BestSet Set = "best"
	// AnnotationSet has every annotator's finished work, unmerged.
	AnnotationSet Set = "annotations"
	// ChosenSet has the notes to annotate, with their suggestions.
	ChosenSet Set = "chosen"
	// NoteSet has the notes as they were uploaded, without marks.
	NoteSet Set = "notes"
	// SuggestedSet has the uploaded notes with their suggestions.
	SuggestedSet Set = "suggested"
	// DeidentifiedSet and TaggedSet have what the jobs of those kinds made of the uploaded notes. No person has checked them.
	DeidentifiedSet Set = "deidentified"
	TaggedSet       Set = "tagged"
)

// Sets lists them all.
var Sets = []Set{GoldSet, BestSet, AnnotationSet, ChosenSet, NoteSet, SuggestedSet, DeidentifiedSet, TaggedSet}

// ParseSet checks a set's name.
func ParseSet(name string) (Set, error) {
	if !slices.Contains(Sets, Set(name)) {
		return "", Invalidf("unknown set %q; use one of %v", name, Sets)
	}
	return Set(name), nil
}

// Export streams a set's documents, after recording who took them.
func (s *Store) Export(ctx context.Context, who string, set Set) iter.Seq2[*casebook.Document, error] {
	return func(yield func(*casebook.Document, error) bool) {
		if err := s.Log(ctx, who, "export notes", Detail{"set": set}); err != nil {
			yield(nil, err)
			return
		}
		for t, err := range s.Corpus(ctx, set) {
			if !yield(t.Doc, err) {
				return
			}
		}
	}
}

// Corpus streams a set, as it was at one moment, with its marks in the documents.
func (s *Store) Corpus(ctx context.Context, set Set) iter.Seq2[Text, error] {
	return func(yield func(Text, error) bool) {
		err := s.snapshot(ctx, func(q session) error {
			scope, mark := Uploaded, func(t Text) (*casebook.Document, error) { return t.Doc, nil }
			switch set {
			case GoldSet:
				scope, mark = settled, q.gold
			case BestSet:
				return q.best(yield)
			case AnnotationSet:
				scope, mark = annotated, q.unmerged
			case ChosenSet:
				scope, mark = Chosen, q.suggested
			case SuggestedSet, DeidentifiedSet, TaggedSet:
				return q.outputs(set, yield)
			}
			for t, err := range q.eachText(scope) {
				if err == nil {
					t.Doc, err = mark(t)
				}
				if err != nil || !yield(t, nil) {
					return err
				}
			}
			return nil
		})
		if err != nil {
			yield(Text{}, err)
		}
	}
}

func (q session) suggested(t Text) (*casebook.Document, error) {
	marks, err := one(q, decoded[Marks], `SELECT marks FROM suggestions WHERE note = $1`, t.Number)
	return marks.on(t.Doc), optional(err)
}

func (q session) gold(t Text) (*casebook.Document, error) {
	layer, err := q.number(`SELECT number FROM layers WHERE note = $1 AND kind = $2 AND finished`, t.Number, Gold)
	if err != nil {
		return nil, err
	}
	marks, err := q.marks(layer)
	for _, entry := range marks.entries() {
		// Only an undo after finishing leaves a suggestion here, which nobody has accepted.
		if p := entry.Value.provenance(); p.Status == casebook.Suggested && p.By == agree.ByConsensus {
			p.Status = casebook.Rejected
		} else if p.Status != casebook.Rejected && p.Status != casebook.Suggested {
			*p = casebook.Provenance{By: ByGold}
		}
	}
	doc := marks.standing().on(t.Doc)
	doc.Annotators = []string{ByGold}
	return doc, err
}

// unmerged puts everybody's work into one document, under ids that start with their names.
func (q session) unmerged(t Text) (*casebook.Document, error) {
	layers, err := q.finishedLayers(t.Number, Annotation)
	if err != nil {
		return nil, err
	}
	var together []Entry
	var annotators []string
	for _, layer := range layers {
		_, entries, err := q.entries(layer.Number)
		if err != nil {
			return nil, err
		}
		own := layer.Owner + ":"
		for _, entry := range entries {
			if span := entry.Value.Span; span != nil {
				span.ID = own + span.ID
			} else if relation := entry.Value.Relation; relation != nil {
				relation.ID, relation.From, relation.To = own+relation.ID, own+relation.From, own+relation.To
			}
			entry.Value.provenance().By, entry.Value.provenance().Origin = layer.Owner, ""
		}
		together, annotators = append(together, entries...), append(annotators, layer.Owner)
	}
	doc := marksIn(together).on(t.Doc)
	doc.Annotators = annotators
	return doc, nil
}

func (q session) best(yield func(Text, error) bool) error {
	var texts []Text
	var panels []agree.Panel
	for t, err := range q.eachText("(" + annotated + " OR " + settled + ")") {
		if err != nil {
			return err
		}
		panel, err := q.panel(t)
		if err != nil {
			return err
		}
		if texts = append(texts, t); len(panel.Works) > 0 {
			panels = append(panels, panel)
		}
	}
	consensus := map[string]*casebook.Document{}
	if len(panels) > 0 {
		merged, err := agree.Merge(panels, agree.Options{})
		if err != nil {
			return err
		}
		for _, doc := range merged.Docs {
			consensus[doc.ID] = doc
		}
	}
	for _, t := range texts {
		doc, err := q.gold(t)
		if optional(err) != nil {
			return err
		} else if err != nil {
			doc = consensus[t.ID]
		}
		if t.Doc = doc; !yield(t, nil) {
			break
		}
	}
	return nil
}
