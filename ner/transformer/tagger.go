// Package transformer is the tagger that fine-tunes an encoder. It gives each
// word a begin, inside or outside tag, in as many layers as overlapping labels need.
package transformer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"casebook"
	"casebook/encoder"
	"casebook/encoder/kernel"
)

// Tagger is safe for concurrent use.
type Tagger struct {
	// Hinter is that of the lesson. It is not stored, and without it the encoder reads the words alone.
	Hinter Hinter

	model *encoder.Model
	header
	decoder
	runner func() (*encoder.Runner, error)
}

// header is the first line of a stored tagger. The encoder follows it.
type header struct {
	Version     int         `json:"version"`
	Imported    bool        `json:"imported"`
	Calibration calibration `json:"calibration"`
	Hints       hintNames   `json:"hints,omitempty"`
}

// version goes up whenever an earlier release would misread a new tagger, or cut its notes differently.
const version = 1

func newTagger(model *encoder.Model, h header) (*Tagger, error) {
	layers, err := layersOf(model.Labels)
	if err != nil {
		return nil, err
	}
	return &Tagger{nil, model, h, decoder{layers, h.Imported}, sync.OnceValues(func() (*encoder.Runner, error) {
		precision, err := encoder.Precision(kernel.Bits8)
		if err != nil {
			return nil, err
		}
		return model.Runner(precision)
	})}, nil
}

// Import makes a tagger of a token classifier that was trained elsewhere.
func Import(model *encoder.Model) (*Tagger, error) {
	return newTagger(model, header{Version: version, Imported: true, Calibration: uncalibrated})
}

// Layers returns the labels, in groups within which spans never overlap.
func (t *Tagger) Layers() (groups [][]string) {
	for _, l := range t.layers {
		groups = append(groups, slices.Clone(l.labels))
	}
	return groups
}

// Classifier returns one of the [Tagger.Layers] as a token classifier of the usual kind.
func (t *Tagger) Classifier(layer int) (*encoder.Model, error) {
	return t.model.WithOutputs(t.layers[layer].from, t.layers[layer].to)
}

// Propose returns every plausible span in order, each with the probability that it is exactly right.
func (t *Tagger) Propose(doc *casebook.Document) ([]casebook.Span, error) {
	runner, err := t.runner()
	if err != nil {
		return nil, err
	}
	windows := Windows(t.model, doc.Text)
	if t.Hinter != nil {
		hints, err := t.Hinter(doc)
		if err != nil {
			return nil, err
		}
		t.Hints.mark(windows, hints)
	}
	scores, err := runner.Run(sequences(windows))
	if err != nil {
		return nil, err
	}
	return t.Calibration.apply(t.apart(t.spans(windows, scores))), nil
}

// MarshalBinary returns the tagger with its whole encoder, so that it needs no other file.
func (t *Tagger) MarshalBinary() ([]byte, error) { return t.AppendBinary(nil) }

// AppendBinary is [Tagger.MarshalBinary] after other data.
func (t *Tagger) AppendBinary(data []byte) ([]byte, error) {
	line, err := json.Marshal(t.header)
	if err != nil {
		return nil, err
	}
	return t.model.AppendBinary(append(append(data, line...), '\n'))
}

// Unmarshal reads a stored tagger, which goes on using data.
func Unmarshal(data []byte) (*Tagger, error) {
	line, rest, _ := bytes.Cut(data, []byte("\n"))
	var h header
	if json.Unmarshal(line, &h) != nil {
		return nil, errors.New("the tagger has no header")
	}
	if h.Version != version {
		return nil, fmt.Errorf("the tagger's version is %d, and this release reads %d; upgrade Casebook", h.Version, version)
	}
	model, err := encoder.Unmarshal(rest)
	if err != nil {
		return nil, err
	}
	return newTagger(model, h)
}
