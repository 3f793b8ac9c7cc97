package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
)

func random(r *rand.Rand, n int) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(r.NormFloat64())
	}
	return x
}

// randomVectors lie inside a larger matrix, by row or by column.
func randomVectors(r *rand.Rand, count, depth int) (v Vectors, at func(i, k int) float64) {
	if r.IntN(2) == 0 {
		m := Dense(random(r, count*(depth+3)), count, depth+3).Part(0, count, 2, depth)
		return m.ByRow(), func(i, k int) float64 { return float64(m.Row(i)[k]) }
	}
	m := Dense(random(r, depth*(count+3)), depth, count+3).Part(0, depth, 1, count)
	return m.ByColumn(), func(i, k int) float64 { return float64(m.Row(k)[i]) }
}

// tolerance is the error allowed in a product of two vectors of length one, times the root of their depth.
func tolerance(k *Kernel) float64 {
	switch {
	case k.Name == "avx512-bf16":
		return 0.02
	case k.Precision == Bits16:
		return 0.003
	case k.Precision == Bits8:
		return 0.15
	}
	return 2e-5
}

func TestProductsAgreeWithTheFallback(t *testing.T) {
	for _, k := range All() {
		t.Run(k.Name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(1, 2))
			var m, plain Multiplier
			sizes := [][3]int{{1, 1, 1}, {12, 64, 768}, {290, 70, 260}, {7, 33, 3072}}
			for range 8 {
				sizes = append(sizes, [3]int{8, 792, 130}, [3]int{776, 24, 5})
			}
			for range 25 {
				sizes = append(sizes, [3]int{1 + r.IntN(40), 1 + r.IntN(80), 1 + r.IntN(150)})
			}
			for _, size := range sizes {
				rows, columns, depth := size[0], size[1], size[2]
				left, a := randomVectors(r, rows, depth)
				right, b := randomVectors(r, columns, depth)
				bias, frame, want := random(r, columns), new(Matrix).Resize(rows+1, columns+1), new(Matrix).Resize(rows, columns)
				m.Product(k, frame.Part(0, rows, 0, columns), left, right, bias)
				plain.Product(portable, want, left, right, bias)
				exact := float64(bias[columns-1])
				for d := range depth {
					exact += a(rows-1, d) * b(columns-1, d)
				}
				near(t, "the fallback", want.Row(rows - 1)[columns-1:], []float32{float32(exact)}, 1e-3)
				for i := range rows {
					near(t, fmt.Sprint(size), frame.Row(i), append(slices.Clone(want.Row(i)), 0), tolerance(k)*math.Sqrt(float64(depth)))
				}
				near(t, "the row below", frame.Row(rows), make([]float32, columns+1), 0)
			}
		})
	}
}

// Parallel vectors give the greatest sums that integer kernels can meet.
func TestParallelVectorsDoNotOverflow(t *testing.T) {
	const depth = 4096
	patterns := []func(i int) float32{
		func(int) float32 { return 1 }, func(int) float32 { return -1 }, func(int) float32 { return 0 },
		func(i int) float32 { return float32(1 - i&2) }, func(i int) float32 { return float32(1 - min(i/2, 1)) },
		func(i int) float32 { return float32(1 - min(i/14, 1)) },
	}
	x := new(Matrix).Resize(len(patterns), depth)
	for i, pattern := range patterns {
		for j := range depth {
			x.Row(i)[j] = pattern(j)
		}
	}
	for _, k := range All() {
		out := new(Matrix).Resize(x.Rows, x.Rows)
		new(Multiplier).Product(k, out, x.ByRow(), x.ByRow(), nil)
		for i := range x.Rows {
			for j := range x.Rows {
				want := Dot(x.Row(i), x.Row(j))
				near(t, k.Name, out.Row(i)[j:j+1], []float32{want}, 0.05*math.Abs(float64(want))+1e-6)
			}
		}
	}
}

func TestProductsAreTheSameOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	x := Dense(random(rand.New(rand.NewPCG(3, 4)), 280*130), 280, 130)
	var results [2]Matrix
	for i, cores := range []int{1, 5} {
		runtime.GOMAXPROCS(cores)
		new(Multiplier).Product(Best(Bits16), results[i].Resize(280, 280), x.ByRow(), x.ByRow(), nil)
	}
	near(t, "five cores", results[1].Data, results[0].Data, 0)
}

func TestVectorOperationsAgreeWithTheFallback(t *testing.T) {
	operations := map[string]func(w, x, y, z []float32){
		"add":      func(w, x, _, _ []float32) { Add(w, x) },
		"multiply": func(w, x, _, _ []float32) { Multiply(w, x) },
		"affine":   Affine,
		"combine":  func(w, x, y, _ []float32) { Combine(w, x, y, 2, -3, 0.5) },
		"reduce":   func(w, x, y, _ []float32) { w[0], y[0] = Dot(x, y), Sum(x) },
		"softmax":  func(w, _, _, _ []float32) { Softmax(w, 9) },
		"gelu":     func(w, x, y, _ []float32) { GELU(w, x, nil); GELU(x, x, y) },
		"dropout":  func(w, _, _, _ []float32) { Dropout(w, math.MaxUint32-9, 0.3) },
		"adam": func(w, x, y, z []float32) {
			Multiply(z, z)
			AdamStep{0.5, 0.9, 0.99, 0.1, 1e-8, 0.98}.Apply(w, x, y, z)
		},
	}
	defer func() { simd = nativeVectors() }()
	for name, operation := range operations {
		for _, n := range []int{1, 8, 31, 32, 77} {
			var results [2][]float32
			for i, set := range []*vectorSet{nativeVectors(), nil} {
				all := random(rand.New(rand.NewPCG(5, 6)), 4*n)
				simd, results[i] = set, all
				operation(all[:n], all[n:2*n], all[2*n:3*n], all[3*n:])
			}
			near(t, name, results[0], results[1], 1e-5)
		}
	}
}

func TestGELUIsExact(t *testing.T) {
	var x, want, wantSlope []float32
	for v := -12.0; v < 12; v += 1.0 / 64 {
		below := math.Erfc(-v/math.Sqrt2) / 2
		x, want = append(x, float32(v)), append(want, float32(v*below))
		wantSlope = append(wantSlope, float32(below+v*math.Exp(-v*v/2)/math.Sqrt(2*math.Pi)))
	}
	slope := make([]float32, len(x))
	RoughGELU(slope, x)
	near(t, "rough value", slope, want, 1e-3)
	GELU(x, x, slope)
	near(t, "value", x, want, 1e-6)
	near(t, "slope", slope, wantSlope, 1e-6)
}

func TestDropoutKeepsTheMean(t *testing.T) {
	x := slices.Repeat([]float32{1}, 100_000)
	Dropout(x, 7, 0.1)
	kept := len(slices.DeleteFunc(slices.Clone(x), func(v float32) bool { return v == 0 }))
	near(t, "mean and share kept", []float32{Sum(x) / 1e5, float32(kept) / 1e5}, []float32{1, 0.9}, 0.005)
}

func near(t *testing.T, what string, got, want []float32, within float64) {
	t.Helper()
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= within) {
			t.Fatalf("%s: number %d is %g, want %g within %g", what, i, got[i], want[i], within)
		}
	}
}

func BenchmarkProduct(b *testing.B) {
	const tokens, in, out = 512, 768, 3072
	r := rand.New(rand.NewPCG(1, 2))
	x, w, y := Dense(random(r, tokens*in), tokens, in), Dense(random(r, out*in), out, in), new(Matrix).Resize(tokens, out)
	for _, k := range All()[1:] {
		b.Run(k.Name, func(b *testing.B) {
			var m Multiplier
			var packed Packed
			packed.Pack(k, w.ByRow(), nil)
			for b.Loop() {
				m.ProductPacked(y, x.ByRow(), &packed)
			}
			b.ReportMetric(2e-9*tokens*in*out*float64(b.N)/b.Elapsed().Seconds(), "GFLOP/s")
		})
	}
}
