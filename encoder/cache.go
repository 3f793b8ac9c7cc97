package encoder

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"casebook/internal/output"
)

type textKey = [16]byte

func keyOf(text []byte) textKey {
	sum := sha256.Sum256(text)
	return textKey(sum[:])
}

// EmbedCached is [Embedder.Embed] with the vectors kept in the Cache, readable
// by their owner only. A vector gives its text away, so this is not for words from notes.
//
// Each call that has new texts adds a file of records, a text's hash and its
// vector, named by its own hash. So writers never meet, and damage shows.
func (e *Embedder) EmbedCached(texts []string) ([][]float32, error) {
	if e.Cache == "" {
		return e.Embed(texts)
	}
	fingerprint, err := e.model.Fingerprint()
	if err != nil {
		return nil, err
	}
	folder := filepath.Join(e.Cache, fmt.Sprintf("v1-%s-%t", fingerprint, e.first))
	known := map[textKey][]float32{}
	for _, text := range texts {
		known[keyOf([]byte(text))] = nil
	}
	e.readCache(folder, known)
	missing := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(texts))), func(text string) bool { return known[keyOf([]byte(text))] != nil })
	made, err := e.Embed(missing)
	if err != nil {
		return nil, err
	}
	var records []byte
	for i, text := range missing {
		key := keyOf([]byte(text))
		known[key] = made[i]
		records, _ = binary.Append(append(records, key[:]...), binary.LittleEndian, made[i])
	}
	if len(records) > 0 && os.MkdirAll(folder, 0o700) == nil { // a cache that cannot be written costs only time
		_ = output.WriteFile(filepath.Join(folder, fmt.Sprintf("%x", keyOf(records))), nil, records)
	}
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		vectors[i] = known[keyOf([]byte(text))]
	}
	return vectors, nil
}

// readCache fills in the vectors of the keys that wanted has.
func (e *Embedder) readCache(folder string, wanted map[textKey][]float32) {
	entries, _ := os.ReadDir(folder)
	width, size := e.model.Config.Width, len(textKey{})+4*e.model.Config.Width
	for _, entry := range entries {
		records, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		if err != nil || len(records)%size != 0 || fmt.Sprintf("%x", keyOf(records)) != entry.Name() {
			continue
		}
		for record := range slices.Chunk(records, size) {
			if _, found := wanted[textKey(record)]; found {
				vector := make([]float32, width)
				for i := range vector {
					vector[i] = math.Float32frombits(binary.LittleEndian.Uint32(record[len(textKey{})+4*i:]))
				}
				wanted[textKey(record)] = vector
			}
		}
	}
}
