package agree

import (
	"slices"

	"casebook"
)

// Stage counts annotations, and the tokens (runs of characters between white
// space) that they cover. A token counts once in each person's copy of a document.
type Stage struct {
	Annotations int `json:"annotations"`
	Tokens      int `json:"tokens"`
}

// Workflow follows suggestions through the annotators' hands, as Table 1 of Anetta (2023) does.
type Workflow struct {
	// Made counts each suggestion once, and Handed once for each person who got it.
	Made   Stage `json:"suggestions_made"`
	Handed Stage `json:"suggestions_handed_out"`
	// Kept, Corrected, Rejected and Pending divide Handed. Pending ones are in documents that their holder has not finished.
	Kept      Stage `json:"kept"`
	Corrected Stage `json:"corrected"`
	Rejected  Stage `json:"rejected"`
	Pending   Stage `json:"pending"`
	New       Stage `json:"newly_entered"`
	// Total is Kept, Corrected and New together: all that a person verified or entered.
	Total Stage `json:"verified_or_entered"`
}

// Add counts one document.
func (f *Workflow) Add(panel Panel) {
	words := wordsOf(panel.Doc.Text)
	count := func(stage *Stage, spans []casebook.Span) {
		stage.Annotations += len(spans)
		stage.Tokens += len(labelsByWord(spans, words))
	}
	made := slices.Clone(panel.Offered)
	for _, work := range panel.Pending {
		made = append(made, work.Handed...)
		count(&f.Handed, distinct(work.Handed))
		count(&f.Pending, distinct(work.Handed))
	}
	for _, work := range panel.Works {
		fate := fateOf(work)
		made = append(made, work.Handed...)
		count(&f.Handed, distinct(work.Handed))
		count(&f.Kept, fate.kept)
		count(&f.Corrected, fate.corrected)
		count(&f.Rejected, fate.rejected)
		count(&f.New, fate.entered)
		count(&f.Total, slices.Concat(fate.kept, fate.corrected, fate.entered))
	}
	count(&f.Made, distinct(made))
}

type fate struct{ kept, corrected, rejected, entered []casebook.Span }

// fateOf compares a person's work with what they were handed. Where no decision
// is recorded, as in brat, a span on the text of a vanished suggestion corrects it.
func fateOf(work Work) fate {
	var f fate
	handed := distinct(work.Handed)
	open := map[spanKey]bool{}
	byID := map[string]spanKey{}
	for _, span := range handed {
		open[keyOf(span)], byID[span.ID] = true, keyOf(span)
	}
	for _, span := range work.Declined {
		if key, found := byID[span.Origin]; found && span.Origin != "" {
			span.Start, span.End, span.Label = key.start, key.end, key.label
		}
		if open[keyOf(span)] {
			open[keyOf(span)], f.rejected = false, append(f.rejected, span)
		}
	}
	var others []casebook.Span
	for _, span := range distinct(work.Spans) {
		origin, found := byID[span.Origin]
		switch {
		case span.Status == casebook.Corrected && span.Origin != "" && found && open[origin]:
			open[origin], f.corrected = false, append(f.corrected, span)
		case span.Status == casebook.Corrected && open[keyOf(span)]:
			open[keyOf(span)], f.corrected = false, append(f.corrected, span)
		case open[keyOf(span)]:
			open[keyOf(span)], f.kept = false, append(f.kept, span)
		default:
			others = append(others, span)
		}
	}
	vanished := slices.DeleteFunc(handed, func(span casebook.Span) bool { return !open[keyOf(span)] })
	vanished, f.entered = pairOff(vanished, others, func(_, span casebook.Span) { f.corrected = append(f.corrected, span) })
	f.rejected = append(f.rejected, vanished...)
	return f
}

// AddDocument counts a document that holds all the work done on it. A merged
// one says nothing of that work, and one that cannot be sorted by annotator is passed over.
func (f *Workflow) AddDocument(doc *casebook.Document) {
	attributed := len(doc.Annotators) > 0 || slices.ContainsFunc(doc.Spans, func(s casebook.Span) bool { return s.Provenance != casebook.Provenance{} })
	if !attributed || slices.Contains(doc.Annotators, ByConsensus) {
		return
	}
	if panels, err := Panels([]*casebook.Document{doc}); err == nil {
		f.Add(panels[0])
	}
}

// Document returns the panel's document with everyone's spans, each under its annotator's name.
func (p Panel) Document() *casebook.Document {
	doc := *p.Doc
	for _, work := range p.Works {
		doc.Annotators = append(doc.Annotators, work.Annotator)
		own := func(id string) string { return work.Annotator + "/" + id }
		for _, span := range work.Spans {
			span.ID, span.By = own(span.ID), work.Annotator
			doc.Spans = append(doc.Spans, span)
		}
		for _, r := range work.Relations {
			r.ID, r.From, r.To, r.By = own(r.ID), own(r.From), own(r.To), work.Annotator
			doc.Relations = append(doc.Relations, r)
		}
	}
	return &doc
}
