package augment_test

import (
	"context"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"casebook"
	"casebook/augment"
	"casebook/format/formattest"
	"casebook/internal/testkit"
	"casebook/ner"
	"casebook/vocab"
)

func must[T any](value T, err error) func(testing.TB) T { return testkit.Must(value, err) }

var read = formattest.Notes

// thin returns copies of the documents without a random quarter of their spans.
func thin(docs []*casebook.Document, seed uint64) (thinned []*casebook.Document) {
	random := rand.New(rand.NewPCG(seed, 0))
	for _, doc := range docs {
		thinned = append(thinned, ner.WithOnlySpans(doc, slices.DeleteFunc(slices.Clone(doc.Spans), func(casebook.Span) bool { return random.IntN(4) == 0 })))
	}
	return thinned
}

// judgeAdditions scores the spans that dense has beyond thinned against the complete documents.
func judgeAdditions(complete, thinned, dense []*casebook.Document) (added int, precision float64) {
	var pairs ner.Pairs
	for i, doc := range dense {
		pairs = append(pairs, ner.Pair{Gold: complete[i], Predicted: doc.Spans[len(thinned[i].Spans):]})
	}
	micro := pairs.Evaluate(ner.Strict).Scores().Micro
	return micro.TP + micro.FP, micro.Precision
}

func TestDensifyRestoresMissedSpans(t *testing.T) {
	complete := read(t, "../ner/testdata/invented-train.jsonl")
	thinned := thin(complete, 1)
	dense := must(augment.Densify(t.Context(), thinned, augment.DensifyOptions{}))(t)
	if added, precision := judgeAdditions(complete, thinned, dense.Docs); added < 35 || precision < 0.9 || dense.Coverage < 0.6 || dense.Coverage > 0.9 {
		t.Errorf("added %d spans with precision %.2f, at a coverage of %.2f", added, precision, dense.Coverage)
	}
	for i, doc := range dense.Docs {
		if n := len(thinned[i].Spans); n > 0 && !reflect.DeepEqual(doc.Spans[:n], thinned[i].Spans) {
			t.Errorf("%s lost or changed a span", doc.ID)
		}
	}
	if added, _ := judgeAdditions(complete, complete, must(augment.Densify(t.Context(), complete, augment.DensifyOptions{}))(t).Docs); added > 0 {
		t.Errorf("added %d spans to complete notes", added)
	}
}

// fixed is a kind of tagger that proposes the same spans for every note.
type fixed []casebook.Span

func (f fixed) Propose(*casebook.Document) ([]casebook.Span, error) { return slices.Clone(f), nil }
func (fixed) MarshalBinary() ([]byte, error)                        { return nil, nil }
func (f fixed) Learn(context.Context, ner.Lesson) (*ner.Learned, error) {
	return &ner.Learned{Tagger: f}, nil
}

func TestDensifyAddsOnlyWhereThereIsRoom(t *testing.T) {
	at := func(label string, start int) casebook.Span {
		return casebook.Span{Label: label, Start: start, End: start + 2, Confidence: 0.9}
	}
	rejected := at("Lab_name", 6)
	rejected.Status = casebook.Rejected
	doc := &casebook.Document{Text: "Hb CT Na Cl GP", Spans: []casebook.Span{at("Abbreviation", 0), at("Procedure", 3), rejected}}
	tagger := fixed{at("Lab_name", 0), at("Lab_name", 3), at("Lab_name", 6), at("Lab_name", 9), at("Abbreviation", 12)}
	dense := must(augment.Densify(t.Context(), []*casebook.Document{doc}, augment.DensifyOptions{Method: augment.Self, Options: ner.Options{Learner: tagger}}))(t)
	want := []casebook.Span{tagger[0], tagger[3]}
	for i := range want {
		want[i].Provenance = casebook.Provenance{By: "densify:self", Status: casebook.Suggested}
	}
	if got := dense.Docs[0].Spans[3:]; !reflect.DeepEqual(got, want) {
		t.Errorf("added %+v, want %+v", got, want)
	}
}

func TestSynthesisKeepsOffsetsAndRelations(t *testing.T) {
	docs, byID, known := read(t, "../ner/testdata/invented-train.jsonl"), map[string]*casebook.Document{}, map[[2]string]bool{}
	for _, doc := range docs {
		byID[doc.ID] = doc
		for i := range doc.Spans {
			span := &doc.Spans[i]
			span.ID, span.Attrs = string(rune('a'+i)), casebook.Attrs{casebook.AttrPolarity: doc.ID}
			known[[2]string{span.Label, strings.ToLower(doc.Text[span.Start:span.End])}] = true
			if span.Label == "Lab_value" {
				doc.Relations = append(doc.Relations, casebook.Relation{Label: "of", From: span.ID, To: doc.Spans[i-1].ID})
			}
		}
	}
	made := must(augment.Synthesize(docs, augment.SynthOptions{Copies: 2}))(t)
	if len(made) < 200 || !reflect.DeepEqual(made, must(augment.Synthesize(docs, augment.SynthOptions{Copies: 2}))(t)) {
		t.Fatalf("made %d sentences, or other ones the second time", len(made))
	}
	for _, doc := range made {
		source, values := byID[doc.Meta[ner.MetaSynthetic]], 0
		if strings.Contains(source.Text, doc.Text) || doc.Meta[casebook.MetaPatient] != source.Meta[casebook.MetaPatient] {
			t.Errorf("%s is no variant of its source", doc.ID)
		}
		for _, span := range doc.Spans {
			if words := doc.Text[span.Start:span.End]; !known[[2]string{span.Label, strings.ToLower(words)}] || span.Attrs[casebook.AttrPolarity] != source.ID {
				t.Errorf("%s: %+v covers %q", doc.ID, span, words)
			}
			if span.Label == "Lab_value" {
				values++
			}
		}
		for _, r := range doc.Relations {
			from := doc.Spans[slices.IndexFunc(doc.Spans, func(s casebook.Span) bool { return s.ID == r.From })]
			to := doc.Spans[slices.IndexFunc(doc.Spans, func(s casebook.Span) bool { return s.ID == r.To })]
			if from.Start == to.End+1 {
				values--
			}
		}
		if values != 0 {
			t.Errorf("%s: not every value is linked to the name before it", doc.ID)
		}
	}
}

func TestSynthesisDrawsOnAVocabularyByKind(t *testing.T) {
	v, drawn := vocab.BuiltIn(), 0
	for _, doc := range must(augment.Synthesize(read(t, "../ner/testdata/invented-train.jsonl"), augment.SynthOptions{Vocabulary: v, Labels: []string{"Medication"}}))(t) {
		for _, span := range doc.Spans {
			if span.Concept == "" {
				continue
			}
			if drawn++; span.Label != "Medication" || v.Concept(span.Concept).Kind != vocab.Drug {
				t.Errorf("%s became a %s", span.Concept, span.Label)
			}
		}
	}
	if drawn < 10 {
		t.Errorf("%d terms came from the vocabulary", drawn)
	}
}
