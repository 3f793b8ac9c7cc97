package encoder

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"casebook/encoder/kernel"
	"casebook/encoder/safetensors"
)

// The constants of AdamW and of clipping, as is usual for fine-tuning.
const (
	beta1, beta2 = 0.9, 0.999
	adamEpsilon  = 1e-8
	weightDecay  = 0.01
	maxNorm      = 1
	headSpread   = 0.02
	// hintPace times the spread of the word embeddings is how much faster hints learn: they start from nothing, and must rival the words.
	hintPace = 200
	// chunkSize is the number of weights that a core updates at a time.
	chunkSize = 1 << 16
)

// Trainer fine-tunes a model as a token classifier. It serves one goroutine at a time, and uses every core.
type Trainer struct {
	// Steps counts the updates so far.
	Steps int

	base   *Model
	labels []string
	seed   uint64
	pass   backPass
	// Each of these has a number for every parameter.
	weights, gradients, means, squares []float32
	chunks                             []chunk
	dScores                            kernel.Matrix
}

type chunk struct {
	from, to int
	decays   bool
	// pace multiplies the learning rate.
	pace float32
}

// TrainerOptions say what a [Trainer] starts from.
type TrainerOptions struct {
	// Labels name the classifier's outputs. One that the model already has keeps its weights.
	Labels []string
	// Bias, if set, is where the bias of each new output starts.
	Bias []float32
	// Hints is the greatest number in [Sequence.Hints].
	Hints int
	// Precision is that of the gradients, to which 8 bits add far less noise than dropout does. The way forward takes at least 16.
	Precision kernel.Precision
	Seed      uint64
}

// Trainer reads the weights, and takes four times their memory.
func (m *Model) Trainer(options TrainerOptions) (*Trainer, error) {
	if len(options.Labels) == 0 {
		return nil, errors.New("a classifier needs labels")
	}
	n, size := newNetwork(&m.Config, len(options.Labels), options.Hints), 0
	n.words = m.tensors[wordsName]
	for _, p := range n.parameters {
		size += p.size()
	}
	t := &Trainer{
		base: m, labels: options.Labels, seed: options.Seed,
		weights: kernel.Make(size), gradients: kernel.Make(size), means: kernel.Make(size), squares: kernel.Make(size),
	}
	t.pass.network, t.pass.kernel = n, kernel.Best(min(options.Precision, kernel.Bits16))
	t.pass.backKernel = kernel.Best(options.Precision)
	spread, err := m.wordSpread()
	if err != nil {
		return nil, err
	}
	start := 0
	for _, p := range n.parameters {
		end, pace := start+p.size(), float32(1)
		if p == n.hints {
			pace = hintPace * spread
		}
		p.values, p.gradients = t.weights[start:end], t.gradients[start:end]
		for ; start < end; start = min(start+chunkSize, end) {
			t.chunks = append(t.chunks, chunk{start, min(start+chunkSize, end), len(p.shape) > 1, pace})
		}
	}
	errs := make([]error, len(n.parameters))
	kernel.Each(len(errs), func(i int) {
		if p := n.parameters[i]; p != n.head.weight && p != n.head.bias && p != n.hints {
			errs[i] = p.read(m.tensors, p.values)
		}
	})
	return t, cmp.Or(cmp.Or(errs...), t.startHead(options.Bias))
}

// wordSpread is the root mean square of a sample of the word embeddings.
func (m *Model) wordSpread() (float32, error) {
	const rows = 64
	row, total := make([]float32, m.Config.Width), float32(0)
	for i := range rows {
		if err := m.tensors[wordsName].Read(row, i*m.Config.Vocabulary/rows*len(row)); err != nil {
			return 0, err
		}
		total += kernel.Dot(row, row)
	}
	return float32(math.Sqrt(float64(total) / float64(rows*len(row)))), nil
}

func (t *Trainer) startHead(bias []float32) error {
	head, random := t.pass.head, rand.New(rand.NewPCG(t.seed, 0))
	copy(head.bias.values, bias)
	for i, label := range t.labels {
		row := head.matrix(head.weight.values).Row(i)
		for j := range row {
			row[j] = float32(headSpread * random.NormFloat64())
		}
		if old := slices.Index(t.base.Labels, label); old >= 0 {
			tensors := t.base.tensors
			if err := cmp.Or(tensors[headName+".weight"].Read(row, old*len(row)), tensors[headName+".bias"].Read(head.bias.values[i:i+1], old)); err != nil {
				return err
			}
		}
	}
	return nil
}

// Kernel names the number format and instructions in use.
func (t *Trainer) Kernel() string {
	if t.pass.backKernel != t.pass.kernel {
		return t.pass.kernel.Name + ", gradients " + t.pass.backKernel.Name
	}
	return t.pass.kernel.Name
}

// Loss is given the classifier's scores, a row for each wanted id of a batch, and sets their gradients, which start at zero.
type Loss func(scores, gradients kernel.Matrix)

func (t *Trainer) differentiate(batch []Sequence, loss Loss) error {
	t.pass.training, t.pass.noise = true, scramble(scramble(t.seed)+uint64(t.Steps))
	scores, err := t.pass.forward(batch)
	if err != nil {
		return err
	}
	clear(t.dScores.Resize(scores.Rows, scores.Columns).Data)
	loss(scores, t.dScores)
	t.pass.backward(t.dScores)
	return nil
}

// Step learns from one batch of sequences, at a learning rate.
func (t *Trainer) Step(batch []Sequence, rate float64, loss Loss) error {
	if err := t.differentiate(batch, loss); err != nil {
		return err
	}
	squares := make([]float32, len(t.chunks))
	kernel.Each(len(t.chunks), func(i int) {
		g := t.gradients[t.chunks[i].from:t.chunks[i].to]
		squares[i] = kernel.Dot(g, g)
	})
	norm := float32(math.Sqrt(float64(kernel.Sum(squares))))
	if !isFinite(norm) {
		return errNotFinite
	}
	t.Steps++
	correction := math.Sqrt(1 - math.Pow(beta2, float64(t.Steps)))
	plain := kernel.AdamStep{
		Clip: min(maxNorm/(norm+1e-6), 1), Beta1: beta1, Beta2: beta2, Keep: 1,
		Rate: float32(rate * correction / (1 - math.Pow(beta1, float64(t.Steps)))), Epsilon: float32(adamEpsilon * correction),
	}
	kernel.Each(len(t.chunks), func(i int) {
		c, step := t.chunks[i], plain
		if step.Rate *= c.pace; c.decays {
			step.Keep = float32(1 - rate*weightDecay)
		}
		step.Apply(t.weights[c.from:c.to], t.gradients[c.from:c.to], t.means[c.from:c.to], t.squares[c.from:c.to])
	})
	return nil
}

// Run is [Runner.Run] with the weights as they are now.
func (t *Trainer) Run(sequences []Sequence) ([]kernel.Matrix, error) {
	t.pass.training = false
	results, starts := make([]kernel.Matrix, len(sequences)), batches(sequences)
	for b, end := range starts[1:] {
		if err := t.pass.infer(sequences, starts[b], end, func(i int, rows kernel.Matrix) { results[i] = clone(rows) }); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// Model returns the fine-tuned model. It shares the trainer's weights, so the trainer must take no more steps.
func (t *Trainer) Model() (*Model, error) {
	tensors := map[string]safetensors.Tensor{}
	for _, p := range t.pass.parameters {
		each := p.size() / len(p.names)
		for i, name := range p.names {
			tensors[name] = safetensors.View(p.values[i*each:][:each], p.shape...)
		}
	}
	model, err := t.base.derive(t.labels, tensors)
	maps.DeleteFunc(model.tensors, func(name string, _ safetensors.Tensor) bool {
		return strings.HasSuffix(name, statisticsSuffix) || name == hintsName && t.pass.hints == nil
	})
	return model, err
}

func (t *Trainer) state() map[string][]float32 {
	return map[string][]float32{"weights": t.weights, "means": t.means, "squares": t.squares}
}

// WriteState writes all that training changes except Steps.
func (t *Trainer) WriteState(w io.Writer) error {
	tensors := map[string]safetensors.Tensor{}
	for name, numbers := range t.state() {
		tensors[name] = safetensors.View(numbers, len(numbers))
	}
	return safetensors.Write(w, tensors, false)
}

// ReadState restores what a trainer of the same model and labels wrote.
func (t *Trainer) ReadState(r *io.SectionReader) error {
	tensors, err := safetensors.Open(r)
	for name, numbers := range t.state() {
		if err == nil && !slices.Equal(tensors[name].Shape, []int{len(numbers)}) {
			err = fmt.Errorf("its %s are of another model", name)
		}
		if err == nil {
			err = tensors[name].Read(numbers, 0)
		}
	}
	return err
}
