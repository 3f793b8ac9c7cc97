// Package encoder runs and fine-tunes BERT, RoBERTa and XLM-RoBERTa models from
// Hugging Face, on the processor and without native libraries.
//
//	model, err := encoder.Open(ctx, "FacebookAI/xlm-roberta-base", nil)
//	runner, err := model.Runner(kernel.Bits32)
//	states, err := runner.Run(encoder.Sequences(model.Tokenizer.Sequence(model.Tokenizer.Encode("No fever."))))
package encoder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"casebook/encoder/hub"
	"casebook/encoder/safetensors"
	"casebook/encoder/tokenizer"
)

// The files of a model.
const (
	configFile          = "config.json"
	tokenizerFile       = "tokenizer.json"
	tokenizerConfigFile = "tokenizer_config.json"
	wordListFile        = "vocab.txt"
	weightsFile         = "model.safetensors"
)

// Model is an encoder as it is stored. It never changes, and reads its weights only when they are needed.
type Model struct {
	// Name is the name on the hub, or that of the folder.
	Name      string
	Config    Config
	Tokenizer *tokenizer.Tokenizer
	// Labels name the outputs of a token classifier. Any other model has none.
	Labels []string

	files map[string][]byte // all but the weights
	// tensors have the names that transformers gives them, without the family's prefix.
	tensors map[string]safetensors.Tensor
}

// source finds one of a model's files on disk.
type source func(file string) (path string, err error)

func (s source) read(file string) ([]byte, error) {
	path, err := s(file)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// optional returns nil for a file that the model lacks.
func (s source) optional(file string) ([]byte, error) {
	data, err := s.read(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

func locate(ctx context.Context, name string, client *hub.Client) (_ source, shown string, _ error) {
	switch info, err := os.Stat(name); {
	case err == nil && info.IsDir():
		folder, err := filepath.Abs(name)
		return func(file string) (string, error) { return filepath.Join(name, filepath.FromSlash(file)), nil }, filepath.Base(folder), err
	case err == nil:
		return nil, "", fmt.Errorf("it is a file; name the folder that holds %s and %s", configFile, weightsFile)
	case !hub.IsName(name):
		return nil, "", errors.New("there is no such folder, and it is not a name like FacebookAI/xlm-roberta-base")
	}
	if client == nil {
		client = hub.FromEnvironment()
	}
	repository, err := client.Repository(name)
	return func(file string) (string, error) { return repository.File(ctx, file) }, name, err
}

// Open reads a model from a folder or, if there is none of that name, from the
// hub. A nil client is the one that the environment describes.
func Open(ctx context.Context, name string, client *hub.Client) (*Model, error) {
	model, _, err := open(ctx, name, client)
	return model, err
}

func open(ctx context.Context, name string, client *hub.Client) (*Model, source, error) {
	var model *Model
	from, shown, err := locate(ctx, name, client)
	if err == nil {
		model, err = from.model(shown)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("open encoder %s: %w", name, err)
	}
	return model, from, nil
}

func (s source) model(name string) (*Model, error) {
	config, err := s.read(configFile)
	if err == nil {
		_, err = parseConfig(config) // before the long download
	}
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{configFile: config}
	if files[tokenizerConfigFile], err = s.optional(tokenizerConfigFile); err != nil {
		return nil, err
	}
	if files[tokenizerFile], err = s.read(tokenizerFile); errors.Is(err, fs.ErrNotExist) {
		if words, absent := s.read(wordListFile); absent == nil {
			files[tokenizerFile], err = tokenizer.FromWordList(words, files[tokenizerConfigFile])
		}
	}
	var weights *io.SectionReader
	if err == nil {
		weights, err = s.open(weightsFile)
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w; save_pretrained in transformers converts a model and its tokenizer from older formats", err)
	}
	if err != nil {
		return nil, err
	}
	return assemble(name, files, weights)
}

// open leaves it to the garbage collector to close the file, once no model reads from it.
func (s source) open(name string) (*io.SectionReader, error) {
	path, err := s(name)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	size, err := file.Seek(0, io.SeekEnd)
	return io.NewSectionReader(file, 0, size), err
}

var olderNames = strings.NewReplacer("LayerNorm.gamma", "LayerNorm.weight", "LayerNorm.beta", "LayerNorm.bias")

func assemble(name string, files map[string][]byte, weights *io.SectionReader) (*Model, error) {
	m := &Model{Name: name, files: files, tensors: map[string]safetensors.Tensor{}}
	var err error
	if m.Config, err = parseConfig(files[configFile]); err != nil {
		return nil, err
	}
	if m.Tokenizer, err = tokenizer.Parse(files[tokenizerFile]); err != nil {
		return nil, fmt.Errorf("%s: %w", tokenizerFile, err)
	}
	if m.Tokenizer.Size() > m.Config.Vocabulary {
		return nil, fmt.Errorf("its tokenizer has %d pieces, but the model only %d", m.Tokenizer.Size(), m.Config.Vocabulary)
	}
	stored, err := safetensors.Open(weights)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; copy it again", weightsFile, err)
	}
	for name, tensor := range stored {
		m.tensors[olderNames.Replace(strings.TrimPrefix(name, families[m.Config.Type].prefix))] = tensor
	}
	for id := 0; m.Config.classifiesTokens() && id < len(m.Config.Labels); id++ {
		m.Labels = append(m.Labels, m.Config.Labels[id])
	}
	return m, m.keepNeededTensors()
}

func (m *Model) hintCount() int {
	if shape := m.tensors[hintsName].Shape; len(shape) > 0 {
		return shape[0]
	}
	return 0
}

// keepNeededTensors checks the weights against the config, and forgets those of other tasks.
func (m *Model) keepNeededTensors() error {
	shapes := map[string][]int{wordsName: {m.Config.Vocabulary, m.Config.Width}}
	n := newNetwork(&m.Config, len(m.Labels), m.hintCount())
	for _, p := range n.parameters {
		for _, name := range p.names {
			shapes[name] = p.shape
		}
	}
	for _, l := range n.linears() {
		if _, calibrated := m.tensors[l.statisticsName()]; calibrated {
			shapes[l.statisticsName()] = []int{2, l.inputs}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		if tensor, found := m.tensors[name]; !found {
			return fmt.Errorf("%s has no floating-point tensor %s", weightsFile, name)
		} else if !slices.Equal(tensor.Shape, shapes[name]) {
			return fmt.Errorf("%s has the shape %v, but %s needs %v", name, tensor.Shape, configFile, shapes[name])
		}
	}
	maps.DeleteFunc(m.tensors, func(name string, _ safetensors.Tensor) bool { return shapes[name] == nil })
	return nil
}
