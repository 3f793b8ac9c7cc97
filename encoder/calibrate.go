package encoder

import (
	"maps"
	"math"

	"casebook/encoder/kernel"
	"casebook/encoder/safetensors"
)

// statisticsSuffix ends the name of a tensor that holds the mean and the deviation of each input of a linear map.
const statisticsSuffix = ".input_statistics"

func (l *linear) statisticsName() string { return l.weight.names[0] + statisticsSuffix }

// Calibrate returns a model that can run at 8 bits. It measures the inputs of
// every layer on some typical sequences; two thousand tokens are enough.
func (m *Model) Calibrate(sequences []Sequence) (*Model, error) {
	runner, err := m.runner(kernel.Bits16, 0)
	if err != nil {
		return nil, err
	}
	type moments struct {
		sums, squares []float64
		rows          float64
	}
	seen := map[*linear]*moments{}
	for _, l := range runner.network.linears() {
		seen[l] = &moments{sums: make([]float64, l.inputs), squares: make([]float64, l.inputs)}
	}
	p := <-runner.idle
	p.observe = func(l *linear, x kernel.Matrix) {
		sums, squares := seen[l].sums, seen[l].squares
		seen[l].rows += float64(x.Rows)
		for i := range x.Rows {
			for j, value := range x.Row(i) {
				sums[j], squares[j] = sums[j]+float64(value), squares[j]+float64(value)*float64(value)
			}
		}
	}
	starts := batches(sequences)
	for b, end := range starts[1:] {
		if err := p.infer(sequences, starts[b], end, func(int, kernel.Matrix) {}); err != nil {
			return nil, err
		}
	}
	calibrated := *m
	calibrated.tensors = maps.Clone(m.tensors)
	for l, total := range seen {
		statistics := make([]float32, 2*l.inputs)
		for j := range l.inputs {
			mean := total.sums[j] / max(total.rows, 1)
			statistics[j], statistics[l.inputs+j] = float32(mean), float32(math.Sqrt(max(total.squares[j]/max(total.rows, 1)-mean*mean, 0)))
		}
		calibrated.tensors[l.statisticsName()] = safetensors.View(statistics, 2, l.inputs)
	}
	return &calibrated, nil
}

func (l *linear) even(dst, row []float32) { kernel.Affine(dst, row, l.scale, l.shift) }

// evenOut prepares a map for 8 bits without changing what it computes. A few
// inputs of a transformer are many times larger than the rest, and would use up
// the range. So their means move into the bias, and part of their spread into
// the weights (Xiao et al., SmoothQuant, 2023).
func (l *linear) evenOut(statistics safetensors.Tensor) error {
	both := make([]float32, 2*l.inputs)
	if err := statistics.Read(both, 0); err != nil {
		return err
	}
	means, deviations := both[:l.inputs], both[l.inputs:]
	typical := kernel.Sum(deviations)/float32(l.inputs) + 1e-9
	factors := make([]float32, l.inputs)
	l.scale, l.shift = make([]float32, l.inputs), make([]float32, l.inputs)
	for j, deviation := range deviations {
		factors[j] = float32(math.Sqrt(float64(max(deviation/typical, 1))))
		l.scale[j], l.shift[j] = 1/factors[j], -means[j]/factors[j]
	}
	weights := l.matrix(l.weight.values)
	for i := range l.outputs {
		l.bias.values[i] += kernel.Dot(weights.Row(i), means)
		kernel.Multiply(weights.Row(i), factors)
	}
	return nil
}
