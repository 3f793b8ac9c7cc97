package encoder

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"sync"

	"casebook/encoder/kernel"
)

// Runner is a model whose weights are packed for inference. It is safe for concurrent use.
type Runner struct {
	network *network
	kernel  *kernel.Kernel
	// idle holds a pass for each core, which bounds the memory however many callers there are.
	idle chan *pass
}

// Runner packs the weights. A model that has not been through [Model.Calibrate] runs at no less than 16 bits.
func (m *Model) Runner(precision kernel.Precision) (*Runner, error) {
	return m.runner(precision, len(m.Labels))
}

func (m *Model) runner(precision kernel.Precision, labels int) (*Runner, error) {
	n := newNetwork(&m.Config, labels, m.hintCount())
	n.words = m.tensors[wordsName]
	linears := n.linears()
	if slices.ContainsFunc(linears, func(l *linear) bool { return m.tensors[l.statisticsName()].Shape == nil }) {
		precision = min(precision, kernel.Bits16)
	}
	r := &Runner{n, kernel.Best(precision), make(chan *pass, runtime.GOMAXPROCS(0))}
	for range cap(r.idle) {
		r.idle <- &pass{network: n, kernel: r.kernel}
	}
	errs := make([]error, len(linears))
	var buffers sync.Pool
	kernel.Each(len(linears), func(i int) {
		buffer, _ := buffers.Get().(*[]float32)
		if buffer == nil {
			buffer = new(make([]float32, max(n.Inner, 3*n.Width)*n.Width))
		}
		defer buffers.Put(buffer)
		errs[i] = m.pack(linears[i], r.kernel, *buffer)
	})
	for _, p := range n.parameters {
		if p.values == nil {
			errs = append(errs, p.read(m.tensors, nil))
		}
	}
	return r, cmp.Or(errs...)
}

func (m *Model) pack(l *linear, k *kernel.Kernel, buffer []float32) error {
	err := cmp.Or(l.weight.read(m.tensors, buffer), l.bias.read(m.tensors, nil))
	if err == nil && k.Precision == kernel.Bits8 {
		err = l.evenOut(m.tensors[l.statisticsName()])
	}
	if err != nil {
		return err
	}
	l.packed = new(kernel.Packed)
	l.packed.Pack(k, l.matrix(l.weight.values).ByRow(), l.bias.values)
	l.weight.values = []float32{}
	return nil
}

// Kernel names the number format and instructions in use.
func (r *Runner) Kernel() string { return r.kernel.Name }

// batchTokens is enough to pay for fetching the weights, and few enough for the states to stay in the cache.
const batchTokens = 512

// batches returns where each batch of sequences starts, and the end. They are of about equal size.
func batches(sequences []Sequence) []int {
	total := 0
	for _, s := range sequences {
		total += len(s.IDs)
	}
	size := total/(total/batchTokens+1) + 1
	var starts []int
	tokens := 0
	for i, s := range sequences {
		if tokens >= len(starts)*size {
			starts = append(starts, i)
		}
		tokens += len(s.IDs)
	}
	return append(starts, len(sequences))
}

// Run returns a matrix for each sequence, with a row for each wanted id: a token
// classifier's scores, or any other model's last states. A sequence gets the
// same result whatever it is run with.
func (r *Runner) Run(sequences []Sequence) ([]kernel.Matrix, error) {
	results := make([]kernel.Matrix, len(sequences))
	return results, r.visit(sequences, func(i int, rows kernel.Matrix) { results[i] = clone(rows) })
}

func clone(m kernel.Matrix) kernel.Matrix {
	return kernel.Dense(slices.Clone(m.Data[:m.Rows*m.Columns]), m.Rows, m.Columns)
}

// visit shows each sequence's rows, from several goroutines, in memory that is then used again.
func (r *Runner) visit(sequences []Sequence, show func(i int, rows kernel.Matrix)) error {
	starts := batches(sequences)
	errs := make([]error, len(starts)-1)
	kernel.Each(len(errs), func(b int) {
		p := <-r.idle
		defer func() { r.idle <- p }()
		errs[b] = p.infer(sequences, starts[b], starts[b+1], show)
	})
	return cmp.Or(errs...)
}

var errNotFinite = errors.New("the encoder's results are not numbers: its weights are damaged, or the learning rate was too high")

func isFinite(x float32) bool { return math.Abs(float64(x)) <= math.MaxFloat32 }

func (p *pass) infer(sequences []Sequence, from, to int, show func(i int, rows kernel.Matrix)) error {
	out, err := p.forward(sequences[from:to])
	if err != nil {
		return err
	}
	if !isFinite(kernel.Sum(out.Data)) {
		return errNotFinite
	}
	for i, row := from, 0; i < to; i, row = i+1, row+sequences[i].rows() {
		show(i, out.Part(row, sequences[i].rows(), 0, out.Columns))
	}
	return nil
}

// BitsVariable names the environment variable that asks for 16 or 32 bits where fewer are the default.
const BitsVariable = "CASEBOOK_BITS"

// Precision returns the default, or the finer precision that [BitsVariable] asks for.
func Precision(usual kernel.Precision) (kernel.Precision, error) {
	bits := cmp.Or(os.Getenv(BitsVariable), "8")
	asked := slices.Index([]string{"32", "16", "8"}, bits)
	if asked < 0 {
		return 0, fmt.Errorf("%s is %q, and must be 32, 16 or 8", BitsVariable, bits)
	}
	return min(usual, kernel.Precision(asked)), nil
}
