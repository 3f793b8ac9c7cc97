package transformer

import (
	"bytes"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"casebook"
	"casebook/encoder"
	"casebook/encoder/kernel"
	"casebook/text"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func tiny(t *testing.T, family string) *encoder.Model {
	model := must(encoder.Open(t.Context(), "../../encoder/testdata/"+family, nil))
	model.Config.Dropout = 0.05
	return model
}

// invented notes have a Site inside a Disease, and a cough that belongs with a probability of 0.3.
func invented(notes int) Lesson {
	lesson := Lesson{Labels: []string{"Disease", "Site"}, Progress: func(int, int) {}, Probability: func(s casebook.Span) float64 { return s.Confidence }}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range notes {
		doc := &casebook.Document{}
		for range 12 {
			at, phrase := len(doc.Text), []string{"lung cancer", "cough", "seen today.", "was well,"}[random.IntN(4)]
			switch doc.Text += phrase + " "; phrase {
			case "lung cancer":
				doc.Spans = append(doc.Spans, casebook.Span{Label: "Disease", Start: at, End: at + 11, Confidence: 1}, casebook.Span{Label: "Site", Start: at, End: at + 4, Confidence: 1})
			case "cough":
				doc.Spans = append(doc.Spans, casebook.Span{Label: "Disease", Start: at, End: at + 5, Confidence: 0.3})
			}
		}
		lesson.Examples = append(lesson.Examples, Example{Doc: doc, Folds: []int{i % 3}})
	}
	return lesson
}

func TestLearnsOverlappingAndDoubtfulSpans(t *testing.T) {
	trained := must(Train(t.Context(), invented(60), Options{Encoder: tiny(t, "bert"), Rate: 0.01}))
	if epochs := trained.Settings["epochs"].(int); epochs >= 30 || slices.Index(trained.Tested, false) != 1 {
		t.Errorf("it took %d epochs, and tested %v", epochs, trained.Tested)
	}
	tagger, note := must(Unmarshal(must(trained.Tagger.MarshalBinary()))), strings.Repeat("seen today. lung cancer was well, cough\n\n", 20)
	tagger.Calibration = uncalibrated
	found := map[string]int{}
	for _, s := range must(tagger.Propose(&casebook.Document{Text: note})) {
		if words := note[s.Start:s.End]; s.Confidence > 0.7 || words == "cough" && math.Abs(s.Confidence-0.3) < 0.1 {
			found[s.Label+" "+words]++
		}
	}
	if len(found) != 3 || found["Disease lung cancer"] != 20 || found["Site lung"] != 20 || found["Disease cough"] != 20 {
		t.Errorf("found %v", found)
	}
}

// Every word is the same, so only the hints can tell which ones are diseases.
func TestLearnsFromHints(t *testing.T) {
	lesson, random := invented(0), rand.New(rand.NewPCG(5, 6))
	lesson.Labels = []string{"Disease"}
	lesson.Hinter = func(doc *casebook.Document) (hints []Hint, _ error) {
		for _, s := range doc.Spans {
			hints = append(hints, Hint{s.Start, s.End, "known"})
		}
		return hints, nil
	}
	for i := range 31 {
		doc := &casebook.Document{Text: strings.Repeat("cough ", 10)}
		for at := 0; at < len(doc.Text); at += 6 * (2 + random.IntN(3)) {
			doc.Spans = append(doc.Spans, casebook.Span{Label: "Disease", Start: at, End: at + 5, Confidence: 1})
		}
		lesson.Examples = append(lesson.Examples, Example{Doc: doc, Folds: []int{i % 3}})
	}
	unseen := lesson.Examples[0].Doc
	lesson.Examples = lesson.Examples[1:]
	tagger := must(Unmarshal(must(must(Train(t.Context(), lesson, Options{Encoder: tiny(t, "bert"), Epochs: 12, Rate: 0.005})).Tagger.MarshalBinary())))
	tagger.Hinter = lesson.Hinter
	found := slices.DeleteFunc(must(tagger.Propose(unseen)), func(s casebook.Span) bool { return s.Confidence < 0.5 })
	if !slices.EqualFunc(found, unseen.Spans, func(a, b casebook.Span) bool { return exactly(a) == exactly(b) }) {
		t.Errorf("found %v, want %v", found, unseen.Spans)
	}
	folder := t.TempDir()
	if err := must(tagger.Classifier(0)).Export(folder); err != nil || bytes.Contains(must(os.ReadFile(filepath.Join(folder, "model.safetensors"))), []byte("hints")) {
		t.Errorf("an export must hold only what transformers knows: %v", err)
	}
}

func TestAnInterruptedTrainingGoesOnToTheSameModel(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	lesson, options := invented(12), Options{Encoder: tiny(t, "xlm-roberta"), Epochs: 4, Rate: 0.01, Checkpoint: filepath.Join(t.TempDir(), "checkpoint")}
	lesson.AllFolds = true
	want := must(Train(t.Context(), lesson, options))
	runtime.GOMAXPROCS(4)
	for interruptions := 0; ; interruptions++ {
		ctx, cancel := context.WithCancel(t.Context())
		steps := 0
		lesson.Progress = func(int, int) {
			if steps++; steps == 5 {
				cancel()
			}
		}
		got, err := Train(ctx, lesson, options)
		if cancel(); errors.Is(err, context.Canceled) && interruptions < 99 {
			other := options
			other.Epochs++
			if _, err := Train(t.Context(), lesson, other); err == nil || !strings.Contains(err.Error(), "other notes or settings") {
				t.Fatalf("another training's checkpoint: %v", err)
			}
			continue
		}
		if err != nil || interruptions < 3 || slices.Contains(got.Tested, false) || !bytes.Equal(must(got.Tagger.MarshalBinary()), must(want.Tagger.MarshalBinary())) {
			t.Fatalf("after %d interruptions the model differs: %v", interruptions, err)
		}
		if _, err := os.Stat(options.Checkpoint); err == nil {
			t.Error("the checkpoint is still there")
		}
		return
	}
}

func TestWindowsHoldEveryWordOnce(t *testing.T) {
	for _, family := range []string{"bert", "roberta", "xlm-roberta"} {
		model := tiny(t, family)
		rapid.Check(t, func(t *rapid.T) {
			parts := []string{"fever", " ", ". Then", "\r\n", "\n\n", "15mm)", "µg/m²", "发热", "🙂", strings.Repeat("xq", 45)}
			note := strings.Join(rapid.SliceOfN(rapid.SampledFrom(parts), 0, 60).Draw(t, "parts"), "")
			windows := Windows(model, note)
			for _, w := range windows {
				if len(w.IDs) > model.Config.MaxLength() || w.Words[0].Row < 1 || int(w.Words[len(w.Words)-1].Row) > len(w.IDs)-2 {
					t.Fatalf("window %v", w)
				}
			}
			if !slices.EqualFunc(wordsOf(windows), text.Tokenize(nil, note), func(w Word, token text.Token) bool { return w.Start == token.Start && w.End == token.End }) {
				t.Fatalf("words %v", wordsOf(windows))
			}
		})
	}
}

// The lattice must give what counting every sequence of tags gives.
func TestSpanProbabilitiesAreExact(t *testing.T) {
	const words, tags = 4, 5
	random, l := rand.New(rand.NewPCG(3, 4)), must(layersOf([]string{"O", "B-a", "I-a", "B-b", "I-b"}))[0]
	for _, insideStarts := range []bool{false, true} {
		p := new(kernel.Matrix).Resize(words, tags)
		for i := range p.Data {
			p.Data[i] = random.Float32()
		}
		want, total := map[[3]int]float64{}, 0.0
		for path := range tags * tags * tags * tags {
			var spans [][3]int
			weight := 1.0
			for i := range words {
				tag := path / int(math.Pow(tags, float64(i))) % tags
				weight *= float64(p.Row(i)[tag])
				last, label := len(spans)-1, (tag-1)/2
				switch {
				case tag == 0:
				case tag%2 == 0 && last >= 0 && spans[last][1] == i && spans[last][2] == label:
					spans[last][1]++
				case tag%2 == 0 && !insideStarts:
					weight = 0
				default:
					spans = append(spans, [3]int{i, i + 1, label})
				}
			}
			for _, span := range spans {
				want[span] += weight
			}
			total += weight
		}
		for _, c := range newLattice(&l, p, insideStarts).candidates() {
			want[[3]int{c.from, c.to, c.label}] -= c.probability * total
		}
		for span, left := range want {
			if left /= total; left < -1e-9 || left >= leastProbability {
				t.Errorf("span %v is off by %g", span, left)
			}
		}
	}
}
