package ner_test

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"casebook"
	"casebook/format/formattest"
	"casebook/internal/parallel"
	"casebook/internal/testkit"
	"casebook/ner"
	"casebook/ner/linear"
	"casebook/vocab"
)

func must[T any](value T, err error) func(testing.TB) T { return testkit.Must(value, err) }

var read = formattest.Notes

// note makes a document in which the words in braces have the label X.
func note(id int, lang, marked string) *casebook.Document {
	doc := &casebook.Document{ID: fmt.Sprint(id), Lang: lang}
	for i, part := range strings.Split(strings.ReplaceAll(marked, "}", "{"), "{") {
		if i%2 == 1 {
			doc.Spans = append(doc.Spans, casebook.Span{Label: "X", Start: len(doc.Text), End: len(doc.Text) + len(part)})
		}
		doc.Text += part
	}
	return doc
}

func nonsense(random *rand.Rand) string {
	word := make([]byte, 7)
	for i := range word {
		word[i] = byte('a' + random.IntN(26))
	}
	return string(word)
}

func found(t *testing.T, model *ner.Model, text string) (words []string) {
	t.Helper()
	for _, span := range must(model.Tag(&casebook.Document{Text: text}))(t) {
		words = append(words, text[span.Start:span.End])
	}
	return words
}

func f1(t testing.TB, model *ner.Model, gold []*casebook.Document) float64 {
	return must(model.Test(gold))(t).Evaluate(ner.Strict).Scores().Micro.F1
}

func fileOf(t *testing.T, model *ner.Model) []byte {
	var file bytes.Buffer
	if err := model.Write(&file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestLearnsWithAndWithoutAPack(t *testing.T) {
	for _, lang := range []string{"en", "eu", ""} {
		train, test := read(t, "testdata/invented-train.jsonl"), read(t, "testdata/invented-test.jsonl")
		for _, doc := range slices.Concat(train, test) {
			doc.Lang = lang
		}
		model := must(ner.Train(t.Context(), train, ner.Options{}))(t)
		if score := f1(t, model, test); score < 0.97 {
			t.Errorf("language %q: F1 %.3f", lang, score)
		}
		loaded := must(ner.Unmarshal(fileOf(t, model)))(t)
		if !reflect.DeepEqual(must(model.Test(test))(t), must(loaded.Test(test))(t)) {
			t.Errorf("language %q: the model tags differently once it has been stored", lang)
		}
		for _, text := range []string{"", " \n", "(", "😀\u0301", strings.Repeat("gout ", 5000), strings.Repeat("é", 5000), strings.Repeat("1-", 5000)} {
			for _, span := range must(loaded.Tag(&casebook.Document{Text: text}))(t) {
				if span.Start >= span.End || span.End > len(text) || !(span.Confidence > 0 && span.Confidence <= 1) {
					t.Fatalf("bad span %+v", span)
				}
			}
		}
	}
}

func TestLearnsFromOneNote(t *testing.T) {
	doc := note(1, "cs", "Pacient má {zápal plic} a {cukrovku}. Jinak bez potíží.")
	model := must(ner.Train(t.Context(), []*casebook.Document{doc}, ner.Options{}))(t)
	if got := found(t, model, doc.Text); !slices.Equal(got, []string{"zápal plic", "cukrovku"}) || model.Info.Scores != nil {
		t.Errorf("found %q, with the scores %v", got, model.Info.Scores)
	}
}

func TestOneLongTextIsStillHeldOut(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var text strings.Builder
	for range 300 {
		fmt.Fprintf(&text, "%s has {%s} today\n", nonsense(random), nonsense(random))
	}
	model := must(ner.Train(t.Context(), []*casebook.Document{note(1, "", text.String())}, ner.Options{}))(t)
	if s := model.Info.Scores; s == nil || s.Micro.TP < 290 {
		t.Errorf("got the scores %+v", s)
	}
}

func TestConfidenceWeighsSpans(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var docs []*casebook.Document
	for i := range 150 {
		doc := note(i, "en", nonsense(random)+" had {alpha} at first, then {beta} by night and {gamma} later, never {delta} since.")
		doc.Spans[1].Confidence, doc.Spans[2].Confidence, doc.Spans[3].Status = 0.6, 0.2, casebook.Rejected
		docs = append(docs, doc)
	}
	spans := must(must(ner.Train(t.Context(), docs, ner.Options{}))(t).TagAbove(docs[0], 0.1))(t)
	if !slices.EqualFunc(spans, []float64{1, 0.6, 0.2}, func(s casebook.Span, want float64) bool { return math.Abs(s.Confidence-want) < 0.12 }) {
		t.Errorf("got %+v, want confidences near 1, 0.6 and 0.2", spans)
	}
}

// lookalikes returns notes in which nothing but the word itself tells whether it is marked.
func lookalikes(marked, unmarked []string) (docs []*casebook.Document) {
	for i := range marked {
		docs = append(docs, note(2*i, "en", "We saw {"+marked[i]+"} here."), note(2*i+1, "en", "We saw "+unmarked[i]+" here."))
	}
	return docs
}

func twoKindsOfWord() (marked, unmarked []string) {
	random := rand.New(rand.NewPCG(2, 0))
	for range 60 {
		marked, unmarked = append(marked, nonsense(random)), append(unmarked, nonsense(random))
	}
	return marked, unmarked
}

func TestModelHoldsItsVocabulary(t *testing.T) {
	marked, unmarked := twoKindsOfWord()
	builder := vocab.NewBuilder()
	if err := builder.AddTSV("own", "id\tkind\ten\nown\tdrug\t"+strings.Join(marked, "; ")+"\n"); err != nil {
		t.Fatal(err)
	}
	model := must(ner.Train(t.Context(), lookalikes(marked[:40], unmarked), ner.Options{Learner: &ner.Linear{Vocabulary: builder.Build()}}))(t)
	if score := f1(t, must(ner.Unmarshal(fileOf(t, model)))(t), lookalikes(marked[40:], unmarked[40:])); score < 0.95 {
		t.Errorf("F1 %.2f on words that only the vocabulary knows", score)
	}
}

func TestWordClassesCarryOver(t *testing.T) {
	marked, unmarked := twoKindsOfWord()
	var unlabelled []*casebook.Document
	for i := range 3 * len(marked) {
		unlabelled = append(unlabelled, &casebook.Document{Text: "she takes " + marked[i/3] + " twice daily , lives near " + unmarked[i/3] + " with family"})
	}
	classes := must(linear.LearnClasses(t.Context(), parallel.Values(unlabelled), 1))(t)
	model := must(ner.Train(t.Context(), lookalikes(marked[:40], unmarked), ner.Options{Learner: &ner.Linear{Classes: classes}}))(t)
	if score := f1(t, must(ner.Unmarshal(fileOf(t, model)))(t), lookalikes(marked[40:], unmarked[40:])); score < 0.95 {
		t.Errorf("F1 %.2f on words that only the unlabelled text has", score)
	}
}

func TestTrainingStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := ner.Train(ctx, read(t, "testdata/invented-train.jsonl"), ner.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestUnusableFiles(t *testing.T) {
	file := fileOf(t, must(ner.Train(t.Context(), []*casebook.Document{note(1, "en", "He has {gout}.")}, ner.Options{}))(t))
	flipped := slices.Clone(file)
	flipped[len(file)/2] ^= 1
	for name, data := range map[string][]byte{"empty": nil, "cut short": file[:len(file)-100], "flipped": flipped} {
		if _, err := ner.Unmarshal(data); !errors.Is(err, ner.ErrDamaged) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	for _, manifest := range []string{`"version":2,"labels":7`, `"version":1,"kind":"quantum"`} {
		var newer bytes.Buffer
		archive := zip.NewWriter(&newer)
		fmt.Fprint(must(archive.Create("model.json"))(t), `{"format":"casebook-tagger",`+manifest+"}")
		if err := archive.Close(); err != nil {
			t.Fatal(err)
		}
		if _, err := ner.Unmarshal(newer.Bytes()); !errors.Is(err, ner.ErrNewer) {
			t.Errorf("%s: got %v", manifest, err)
		}
	}
}

// The file was trained on the invented notes by the first release, and must never be made again:
// if this fails, a change to the features needs a new version of the file, and a reader for the old one.
func TestFirstVersionStillTagsTheSame(t *testing.T) {
	model := must(ner.Unmarshal(must(os.ReadFile("testdata/version1.model"))(t)))(t)
	for _, recorded := range read(t, "testdata/version1-tagged.jsonl") {
		got := must(model.Tag(recorded))(t)
		if !slices.EqualFunc(got, recorded.Spans, func(a, b casebook.Span) bool {
			return a.Label == b.Label && a.Start == b.Start && a.End == b.End && math.Abs(a.Confidence-b.Confidence) < 0.1
		}) {
			t.Errorf("%s: got %+v, want %+v", recorded.ID, got, recorded.Spans)
		}
	}
}
