package encoder

import (
	"fmt"

	"casebook/encoder/kernel"
	"casebook/encoder/safetensors"
)

const (
	wordsName = "embeddings.word_embeddings.weight"
	headName  = "classifier"
	hintsName = "embeddings.hints"
)

// parameter is one stored tensor, or several of one shape that lie end to end.
type parameter struct {
	names []string
	shape []int
	// gradients is nil except in training.
	values, gradients []float32
}

func (p *parameter) size() int {
	size := len(p.names)
	for _, n := range p.shape {
		size *= n
	}
	return size
}

// read loads the values into memory, which it makes if there is too little.
func (p *parameter) read(tensors map[string]safetensors.Tensor, memory []float32) error {
	if cap(memory) < p.size() {
		memory = make([]float32, p.size())
	}
	p.values = memory[:p.size()]
	each := p.size() / len(p.names)
	for i, name := range p.names {
		if err := tensors[name].Read(p.values[i*each:][:each], 0); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// linear computes x·Wᵀ + b.
type linear struct {
	inputs, outputs int
	weight, bias    *parameter
	// packed replaces the weights in a [Runner].
	packed *kernel.Packed
	// scale and shift, if set, even out the inputs for weights that were packed to match.
	scale, shift []float32
}

func (l *linear) matrix(numbers []float32) kernel.Matrix {
	return kernel.Dense(numbers, l.outputs, l.inputs)
}

// norm is a layer normalisation.
type norm struct{ gain, bias *parameter }

type layer struct {
	// project gives the queries, keys and values side by side.
	project, mix, up, down *linear
	attentionNorm, outNorm norm
}

// network is the structure of a model. The word embeddings are not trained, and stay in their file.
type network struct {
	*Config
	words               safetensors.Tensor
	positions, segments *parameter
	hints               *parameter // nil unless it was trained with them
	inputNorm           norm
	layers              []layer
	head                *linear // nil unless it classifies tokens
	parameters          []*parameter
}

// newNetwork makes the structure without its numbers.
func newNetwork(c *Config, labels, hints int) *network {
	n := &network{Config: c}
	add := func(suffix string, modules []string, shape ...int) *parameter {
		p := &parameter{shape: shape}
		for _, module := range modules {
			p.names = append(p.names, module+suffix)
		}
		n.parameters = append(n.parameters, p)
		return p
	}
	newLinear := func(inputs, outputs int, modules ...string) *linear {
		return &linear{inputs: inputs, outputs: outputs * len(modules), weight: add(".weight", modules, outputs, inputs), bias: add(".bias", modules, outputs)}
	}
	newNorm := func(module ...string) norm {
		return norm{add(".LayerNorm.weight", module, c.Width), add(".LayerNorm.bias", module, c.Width)}
	}
	n.positions = add(".weight", []string{"embeddings.position_embeddings"}, c.Positions, c.Width)
	n.segments = add(".weight", []string{"embeddings.token_type_embeddings"}, c.Segments, c.Width)
	if hints > 0 {
		n.hints = add("", []string{hintsName}, hints, c.Width)
	}
	n.inputNorm = newNorm("embeddings")
	for i := range c.Layers {
		at := fmt.Sprintf("encoder.layer.%d.", i)
		n.layers = append(n.layers, layer{
			project:       newLinear(c.Width, c.Width, at+"attention.self.query", at+"attention.self.key", at+"attention.self.value"),
			mix:           newLinear(c.Width, c.Width, at+"attention.output.dense"),
			attentionNorm: newNorm(at + "attention.output"),
			up:            newLinear(c.Width, c.Inner, at+"intermediate.dense"),
			down:          newLinear(c.Inner, c.Width, at+"output.dense"),
			outNorm:       newNorm(at + "output"),
		})
	}
	if labels > 0 {
		n.head = newLinear(c.Width, labels, headName)
	}
	return n
}

func (n *network) hintCount() int {
	if n.hints == nil {
		return 0
	}
	return n.hints.shape[0]
}

// linears lists those of the layers, which do nearly all the work.
func (n *network) linears() (all []*linear) {
	for _, l := range n.layers {
		all = append(all, l.project, l.mix, l.up, l.down)
	}
	return all
}
