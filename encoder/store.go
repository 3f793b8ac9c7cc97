package encoder

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"casebook/encoder/safetensors"
)

// storedFiles is their order in a stored model.
var storedFiles = []string{configFile, tokenizerFile, tokenizerConfigFile}

// AppendBinary appends the whole model: its name and small files, each after its length, and then its weights.
func (m *Model) AppendBinary(data []byte) ([]byte, error) {
	data = append(binary.AppendUvarint(data, uint64(len(m.Name))), m.Name...)
	for _, name := range storedFiles {
		data = append(binary.AppendUvarint(data, uint64(len(m.files[name]))), m.files[name]...)
	}
	buffer := bytes.NewBuffer(data)
	err := safetensors.Write(buffer, m.tensors, true)
	return buffer.Bytes(), err
}

// Unmarshal reads what [Model.AppendBinary] appended. The model goes on reading from data.
func Unmarshal(data []byte) (*Model, error) {
	files := map[string][]byte{}
	for _, name := range append([]string{""}, storedFiles...) {
		size, n := binary.Uvarint(data)
		if n <= 0 || size > uint64(len(data)-n) {
			return nil, errors.New("the encoder is cut short")
		}
		files[name], data = data[n:][:size], data[n:][size:]
	}
	return assemble(string(files[""]), files, io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
}

// Export writes the model into a folder that exists, as transformers saves one.
func (m *Model) Export(folder string) error {
	for _, name := range storedFiles {
		if len(m.files[name]) == 0 {
			continue
		}
		if err := os.WriteFile(filepath.Join(folder, name), m.files[name], 0o600); err != nil {
			return err
		}
	}
	tensors := map[string]safetensors.Tensor{}
	for name, tensor := range m.tensors {
		switch {
		case strings.HasSuffix(name, statisticsSuffix), name == hintsName:
		case strings.HasPrefix(name, headName):
			tensors[name] = tensor
		default:
			tensors[families[m.Config.Type].prefix+name] = tensor
		}
	}
	file, err := os.OpenFile(filepath.Join(folder, weightsFile), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(safetensors.Write(file, tensors, false), file.Close())
}

// derive returns a token classifier with other labels, in which these tensors replace the model's own.
func (m *Model) derive(labels []string, tensors map[string]safetensors.Tensor) (*Model, error) {
	derived := &Model{Name: m.Name, Tokenizer: m.Tokenizer, Labels: labels, files: maps.Clone(m.files), tensors: maps.Clone(m.tensors)}
	maps.Copy(derived.tensors, tensors)
	var err error
	if derived.files[configFile], err = withLabels(m.files[configFile], &m.Config, labels); err == nil {
		derived.Config, err = parseConfig(derived.files[configFile])
	}
	return derived, err
}

// WithOutputs returns the token classifier that has only a range of the outputs.
func (m *Model) WithOutputs(from, to int) (*Model, error) {
	n, width := to-from, m.Config.Width
	weights, bias := make([]float32, n*width), make([]float32, n)
	if err := errors.Join(m.tensors[headName+".weight"].Read(weights, from*width), m.tensors[headName+".bias"].Read(bias, from)); err != nil {
		return nil, err
	}
	return m.derive(m.Labels[from:to], map[string]safetensors.Tensor{
		headName + ".weight": safetensors.View(weights, n, width), headName + ".bias": safetensors.View(bias, n),
	})
}

// Fingerprint tells models apart, by their files and the ends of every tensor, all of which training changes.
func (m *Model) Fingerprint() (string, error) {
	digest := sha256.New()
	for _, name := range storedFiles {
		digest.Write(m.files[name])
	}
	for _, name := range slices.Sorted(maps.Keys(m.tensors)) {
		tensor := m.tensors[name]
		sample := make([]float32, min(tensor.Len(), 1024))
		for _, from := range []int{0, tensor.Len() - len(sample)} {
			if err := errors.Join(tensor.Read(sample, from), binary.Write(digest, binary.LittleEndian, sample)); err != nil {
				return "", fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return hex.EncodeToString(digest.Sum(nil)[:16]), nil
}
