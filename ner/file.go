package ner

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"

	"casebook/ner/linear"
	"casebook/ner/transformer"
)

// A model file is a zip archive, whose checksums show any damage. It holds the
// model's Info as JSON, and whatever its kind of tagger stores.
const (
	infoName   = "model.json"
	taggerName = "tagger.bin"
	formatName = "casebook-tagger"
	// version goes up whenever an earlier release would misread a new file.
	version = 1
	// maxPart bounds what a damaged file can make a reader allocate.
	maxPart = 8 << 30
)

// kinds lists the kinds of tagger that a model file can hold.
var kinds = map[string]func(data []byte) (Tagger, error){
	linearKind:      func(data []byte) (Tagger, error) { return linear.Unmarshal(data) },
	blendKind:       unmarshalBlend,
	transformerKind: func(data []byte) (Tagger, error) { return transformer.Unmarshal(data) },
}

type manifest struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Info
}

// Write writes the model's file. The same model always gives the same bytes.
func (m *Model) Write(w io.Writer) error {
	info, err := json.MarshalIndent(manifest{formatName, version, m.Info}, "", " ")
	if err != nil {
		return err
	}
	tagger, err := m.Tagger.MarshalBinary()
	if err != nil {
		return err
	}
	archive := zip.NewWriter(w)
	return errors.Join(writePart(archive, infoName, info), writePart(archive, taggerName, tagger), archive.Close())
}

// writePart does not compress: weights hardly shrink, and every command would wait for them.
func writePart(archive *zip.Writer, name string, data []byte) error {
	part, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
	if err == nil {
		_, err = part.Write(data)
	}
	return err
}

// The ways in which a model file can be unusable.
var (
	ErrDamaged = errors.New("not a Casebook model, or a damaged one; copy it again, or make one with casebook ner train")
	ErrNewer   = errors.New("made by a newer Casebook; upgrade to use it")
)

// Load reads a model file. The file holds all that the model needs, including
// its own copy of the language packs and vocabularies that it was trained with.
// A folder is read as a Hugging Face token classifier.
func Load(path string) (*Model, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return Import(context.Background(), path, nil)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("load model: %w", err)
	}
	model, err := Unmarshal(data)
	if err != nil {
		return nil, fmt.Errorf("load model %s: %w", path, err)
	}
	return model, nil
}

// Unmarshal is [Load] for a file's content.
func Unmarshal(data []byte) (*Model, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, ErrDamaged
	}
	// A newer file's other fields may have changed, so the version is read on its own first.
	var head struct {
		Format  string
		Version int
	}
	var info Info
	content, err := readPart(archive, infoName)
	if err != nil || json.Unmarshal(content, &head) != nil || head.Format != formatName || head.Version < 1 {
		return nil, ErrDamaged
	}
	if head.Version > version {
		return nil, fmt.Errorf("%w (its version is %d, and this release reads up to %d)", ErrNewer, head.Version, version)
	}
	if err := json.Unmarshal(content, &info); err != nil {
		return nil, fmt.Errorf("%w (%w)", ErrDamaged, err)
	}
	unmarshal := kinds[info.Kind]
	if unmarshal == nil {
		return nil, fmt.Errorf("%w (its tagger is of the kind %q)", ErrNewer, info.Kind)
	}
	var tagger Tagger
	if content, err = viewPart(archive, data, taggerName); err == nil {
		tagger, err = unmarshal(content)
	}
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", ErrDamaged, err)
	}
	return &Model{Info: info, Tagger: tagger}, nil
}

// viewPart is readPart without a copy where the part is not compressed: an encoder's can be gigabytes.
func viewPart(archive *zip.Reader, data []byte, name string) ([]byte, error) {
	at := slices.IndexFunc(archive.File, func(f *zip.File) bool { return f.Name == name && f.Method == zip.Store })
	if at < 0 {
		return readPart(archive, name)
	}
	file := archive.File[at]
	start, err := file.DataOffset()
	if err != nil || start > int64(len(data)) || file.CompressedSize64 > uint64(len(data[start:])) {
		return nil, zip.ErrFormat
	}
	part := data[start:][:file.CompressedSize64]
	if crc32.ChecksumIEEE(part) != file.CRC32 {
		return nil, zip.ErrChecksum
	}
	return part, nil
}

func readPart(archive *zip.Reader, name string) ([]byte, error) {
	part, err := archive.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = part.Close() }()
	return io.ReadAll(io.LimitReader(part, maxPart))
}
