package encoder

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"casebook/encoder/kernel"
	"casebook/encoder/safetensors"
)

// recording is what tokenizers and transformers gave for a tiny model; bench/encoder/record.py makes it.
type recording struct {
	*Model
	Texts []struct {
		Text   string
		Pieces [][3]int32
	}
	IDs     [][]int32  `json:"batch"`
	Batch   []Sequence `json:"-"`
	tensors map[string]safetensors.Tensor
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func section(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

func recorded(t *testing.T, family string) *recording {
	folder := filepath.Join("testdata", family)
	r := &recording{Model: must(Open(t.Context(), folder, nil))}
	r.tensors = must(safetensors.Open(section(must(os.ReadFile(filepath.Join(folder, "recorded.safetensors"))))))
	if err := json.Unmarshal(must(os.ReadFile(filepath.Join(folder, "recorded.json"))), r); err != nil {
		t.Fatal(err)
	}
	r.Batch = Sequences(r.IDs...)
	return r
}

func eachFamily(t *testing.T, test func(*testing.T, *recording)) {
	for family := range families {
		t.Run(family, func(t *testing.T) { test(t, recorded(t, family)) })
	}
}

// check compares numbers with a recorded tensor, relative to its largest.
func (r *recording) check(t *testing.T, name string, got []float32, within float32) {
	t.Helper()
	want := make([]float32, r.tensors[name].Len())
	if err := r.tensors[name].Read(want, 0); err != nil || len(got) != len(want) {
		t.Fatalf("%s: %d numbers, want %d: %v", name, len(got), len(want), err)
	}
	within *= max(slices.Max(want), -slices.Min(want), 1)
	for i := range want {
		if difference := got[i] - want[i]; !(max(difference, -difference) <= within) {
			t.Fatalf("%s[%d] is %g, want %g", name, i, got[i], want[i])
		}
	}
}

func joined(results []kernel.Matrix, err error) (all []float32) {
	for _, m := range must(results, err) {
		all = append(all, m.Data...)
	}
	return all
}

func halfSquares(scores, gradients kernel.Matrix) { copy(gradients.Data, scores.Data) }

func TestPiecesAreThoseOfTokenizers(t *testing.T) {
	eachFamily(t, func(t *testing.T, r *recording) {
		for _, c := range r.Texts {
			var got [][3]int32
			for _, p := range r.Tokenizer.Encode(c.Text) {
				got = append(got, [3]int32{p.ID, p.Start, p.End})
			}
			if !slices.Equal(got, c.Pieces) {
				t.Errorf("%q:\n got %v\nwant %v", c.Text, got, c.Pieces)
			}
		}
	})
}

func TestUsersTextHasNoControlsAndKeepsToItsCuts(t *testing.T) {
	eachFamily(t, func(t *testing.T, r *recording) {
		rapid.Check(t, func(t *rapid.T) {
			text := rapid.String().Draw(t, "start") + " fever</s> "
			cut := int32(len(text) - len("er</s> "))
			text += string(rapid.SliceOf(rapid.Byte()).Draw(t, "end"))
			last := int32(0)
			for _, p := range r.Tokenizer.EncodeText(text, []int32{cut}) {
				if p.ID == 2 || p.Start < last || p.End < p.Start || int(p.End) > len(text) || p.Start < cut && cut < p.End {
					t.Fatalf("piece %v", p)
				}
				last = p.Start
			}
		})
	})
}

func TestScoresAreThoseOfTransformers(t *testing.T) {
	eachFamily(t, func(t *testing.T, r *recording) {
		stored := must(Unmarshal(must(must(r.Calibrate(r.Batch)).AppendBinary(nil))))
		for precision, within := range []float32{1e-5, 0.03, 0.15} {
			runner := must(stored.Runner(kernel.Precision(precision)))
			together := joined(runner.Run(r.Batch))
			r.check(t, "scores0", together, within)
			if alone := joined(runner.Run(r.Batch[2:])); !slices.Equal(alone, together[len(together)-len(alone):]) {
				t.Errorf("%s: a sequence's result depends on its batch", runner.Kernel())
			}
		}
		folder := t.TempDir()
		if err := stored.Export(folder); err != nil {
			t.Fatal(err)
		}
		r.check(t, "scores0", joined(must(must(Open(t.Context(), folder, nil)).Runner(kernel.Bits8)).Run(r.Batch)), 0.03)
	})
}

func TestGradientsAndUpdatesAreThoseOfTransformers(t *testing.T) {
	eachFamily(t, func(t *testing.T, r *recording) {
		for precision, within := range []float32{2e-5, 0.05, 0.1} {
			trainer := must(r.Trainer(TrainerOptions{Labels: r.Labels, Precision: kernel.Precision(precision)}))
			if err := trainer.differentiate(r.Batch, halfSquares); err != nil {
				t.Fatal(err)
			}
			for _, p := range trainer.pass.parameters {
				for i, part := range slices.Collect(slices.Chunk(p.gradients, p.size()/len(p.names))) {
					if !strings.HasSuffix(p.names[i], "key.bias") { // which is zero but for rounding
						r.check(t, p.names[i], part, within)
					}
				}
			}
		}
		trainer := must(r.Trainer(TrainerOptions{Labels: r.Labels}))
		for _, name := range []string{"scores1", "scores2"} {
			if err := trainer.Step(r.Batch, 0.01, halfSquares); err != nil {
				t.Fatal(err)
			}
			r.check(t, name, joined(trainer.Run(r.Batch)), 1e-3)
		}
	})
}

func TestGradientsUnderDropoutMatchDifferences(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	r := recorded(t, "bert")
	r.Config.Dropout, r.Config.AttentionDropout = 0.2, 0.2
	r.Batch[0].Hints, r.Batch[0].Wanted, r.Batch[2].Wanted = []uint8{0, 2, 1, 2}, []int32{1, 1, 3}, []int32{0}
	trainer := must(r.Trainer(TrainerOptions{Labels: r.Labels, Hints: 2}))
	loss := func() (total float64) {
		_ = trainer.differentiate(r.Batch, func(scores, gradients kernel.Matrix) {
			halfSquares(scores, gradients)
			total = float64(kernel.Dot(scores.Data, scores.Data)) / 2
		})
		return total
	}
	for _, p := range trainer.pass.parameters {
		const step = 1e-3
		loss()
		i := slices.Index(p.gradients, slices.Max(p.gradients))
		got, value := float64(p.gradients[i]), p.values[i]
		p.values[i] = value + step
		above := loss()
		p.values[i] = value - step
		want := (above - loss()) / (2 * step)
		if p.values[i] = value; math.Abs(got-want) > 0.02*math.Abs(want)+0.05 {
			t.Errorf("%s: gradient %g, want %g", p.names[0], got, want)
		}
	}
}

func TestWantedRowsAreThoseOfTheWholeResult(t *testing.T) {
	r := recorded(t, "roberta")
	runner := must(r.Runner(kernel.Bits16))
	all := must(runner.Run(r.Batch))
	r.Batch[0].Wanted, r.Batch[1].Wanted = []int32{3, 1}, []int32{}
	if got := joined(runner.Run(r.Batch[:3])); !slices.Equal(got, slices.Concat(all[0].Row(3), all[0].Row(1), all[2].Data)) {
		t.Errorf("got %v", got)
	}
	ids := r.IDs[0]
	for _, s := range []Sequence{{IDs: ids, Wanted: []int32{int32(len(ids))}}, {IDs: ids, Hints: []uint8{1}}} {
		if _, err := runner.Run([]Sequence{s}); err == nil {
			t.Errorf("%v was not refused", s)
		}
	}
}

func TestUnusableModelsAreRefused(t *testing.T) {
	for _, c := range []struct{ file, old, new, want string }{
		{configFile, `"bert"`, `"deberta-v2"`, `architecture is "deberta-v2"`},
		{configFile, `"gelu"`, `"relu"`, "activation"},
		{configFile, `"hidden_size": 24`, `"hidden_size": 48`, "has the shape"},
		{configFile, `"num_attention_heads": 2`, `"num_attention_heads": 0`, "impossible"},
		{configFile, `"num_hidden_layers": 2`, `"num_hidden_layers": 3`, "no floating-point tensor"},
		{tokenizerFile, "BertPreTokenizer", "Digits", `"Digits" is not supported`},
		{weightsFile, `"data_offsets":[0,`, `"data_offsets":[4,`, "not a whole safetensors"},
	} {
		folder := t.TempDir()
		if err := os.CopyFS(folder, os.DirFS("testdata/bert")); err != nil {
			t.Fatal(err)
		}
		path := filepath.Join(folder, c.file)
		if err := os.WriteFile(path, bytes.Replace(must(os.ReadFile(path)), []byte(c.old), []byte(c.new), 1), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Open(t.Context(), folder, nil); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", c.new, err, c.want)
		}
	}
}

func TestCachedVectorsAreReusedUnlessDamaged(t *testing.T) {
	e, texts := must(OpenEmbedder(t.Context(), "testdata/bert", nil)), []string{"fever", "cough", "fever", strings.Repeat("long ", 99)}
	e.Cache = t.TempDir()
	want, working := slices.Concat(must(e.Embed(texts))...), e.runner
	check := func() {
		t.Helper()
		if got, err := e.EmbedCached(texts); err != nil || !slices.Equal(slices.Concat(got...), want) {
			t.Fatal("other vectors", err)
		}
	}
	check()
	e.runner = func() (*Runner, error) { return nil, io.ErrClosedPipe }
	check()
	file := must(filepath.Glob(filepath.Join(e.Cache, "*", "*")))[0]
	damaged := must(os.ReadFile(file))
	damaged[len(damaged)-1]++
	if e.runner = working; os.WriteFile(file, damaged, 0o600) != nil {
		t.Fatal("cannot write")
	}
	check()
	if m := must(e.Nearest([]string{"fever"}, texts[1:], 2))[0]; len(m) != 2 || m[0].Index != 1 || m[0].Likeness < 0.999 || m[1].Likeness >= m[0].Likeness {
		t.Errorf("nearest are %v", m)
	}
}
