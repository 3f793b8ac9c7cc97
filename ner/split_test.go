package ner_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"casebook"
	"casebook/ner"
)

// blind proposes nothing, which is enough to see what each fold is trained on.
type blind struct{ ner.Tagger }

func (blind) Propose(*casebook.Document) ([]casebook.Span, error) { return nil, nil }

func TestCrossValidationLeaksNothing(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		var docs []*casebook.Document
		for i := range 40 {
			doc := note(i, "en", fmt.Sprint("{gout} ", random.IntN(200)))
			if random.IntN(2) == 0 {
				doc.Meta = casebook.Meta{casebook.MetaPatient: fmt.Sprint(random.IntN(12))}
			}
			copied := note(100+i, "en", fmt.Sprint("{acne} ", i))
			copied.Meta = casebook.Meta{ner.MetaSynthetic: doc.ID, ner.MetaDonors: fmt.Sprint(random.IntN(40))}
			docs = append(docs, copied, doc)
		}
		var trained [][]*casebook.Document
		outcomes := must(ner.CrossValidate(t.Context(), docs, ner.Trial{Folds: 4, Seed: seed}, func(_ context.Context, train []*casebook.Document) (*ner.Model, error) {
			trained = append(trained, train)
			return &ner.Model{Tagger: blind{}}, nil
		}))(t)
		if missed := outcomes[0].OnFolds(ner.Strict, nil).Scores().Micro.FN; missed != 40 {
			t.Fatalf("%d notes were scored, want each of the 40 real ones once", missed)
		}
		for fold, pairs := range outcomes[0].Folds {
			for _, pair := range pairs {
				for _, doc := range trained[fold] {
					held, patient := pair.Gold, doc.Meta[casebook.MetaPatient]
					if doc.Text == held.Text || patient != "" && patient == held.Meta[casebook.MetaPatient] ||
						doc.Meta[ner.MetaSynthetic] == held.ID || doc.Meta[ner.MetaDonors] == held.ID {
						t.Fatalf("seed %d: %+v is trained on while %+v is held out", seed, doc, held)
					}
				}
			}
		}
	}
}

func TestCheckApart(t *testing.T) {
	test := []*casebook.Document{{ID: "t", Text: "No  fever.", Meta: casebook.Meta{"patient": "p"}}}
	for want, doc := range map[string]*casebook.Document{
		"same id":       {ID: "t", Text: "a"},
		"same text":     {ID: "x", Text: "No fever.\n"},
		"same patient":  {ID: "x", Text: "a", Meta: casebook.Meta{"patient": "p"}},
		"or source":     {ID: "x", Text: "a", Meta: casebook.Meta{ner.MetaSynthetic: "t"}},
		"same entities": {ID: "x", Text: "a", Meta: casebook.Meta{ner.MetaDonors: "u\nt"}},
	} {
		if err := ner.CheckApart([]*casebook.Document{doc}, test); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestConsensusAndFuzzySetsJoin(t *testing.T) {
	sure, fuzzy := note(1, "en", "{gout} or acne"), note(1, "en", "gout or {acne}")
	if _, err := ner.JoinSets([]*casebook.Document{sure, fuzzy}); err == nil {
		t.Error("two people's copies were joined")
	}
	sure.Annotators, fuzzy.Annotators = []string{"consensus"}, []string{"consensus"}
	if joined := must(ner.JoinSets([]*casebook.Document{sure, fuzzy}))(t); len(joined) != 1 || len(joined[0].Spans) != 2 || len(sure.Spans) != 1 {
		t.Errorf("got %+v", joined)
	}
}
