package deid

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// ShortestKey is the least length of a key in bytes. Ids are easy to guess, so
// pseudonyms hide them no better than the key is hidden.
const ShortestKey = 16

// NewKey returns a random key, as text.
func NewKey() []byte { return []byte(rand.Text() + rand.Text()) }

// ReadKey reads a key from a file, without the white space and byte order mark that editors add.
func ReadKey(path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the key: %w", err)
	}
	return bytes.TrimSpace(bytes.TrimPrefix(content, []byte("\uFEFF"))), nil
}

// CreateKey writes a new key that only its owner can read, unless the file exists. It reports whether it did.
func CreateKey(path string) (created bool, err error) {
	if _, err := os.Stat(path); err == nil {
		return false, nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return false, err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".key-*")
	if err != nil {
		return false, err
	}
	defer func() { _ = os.Remove(temp.Name()) }()
	_, err = temp.Write(append(NewKey(), '\n'))
	if err = errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return false, err
	}
	// Unlike a rename, a link never replaces the key of a run that started at the same moment.
	if err = os.Link(temp.Name(), path); errors.Is(err, fs.ErrExist) {
		return false, nil
	}
	return err == nil, err
}

// secret derives values from a key. Changing how would unlink users' corpora from their earlier releases.
type secret []byte

func (s secret) sum(parts ...string) []byte {
	mac := hmac.New(sha256.New, s)
	for _, part := range parts {
		mac.Write(binary.AppendUvarint(nil, uint64(len(part))))
		mac.Write([]byte(part))
	}
	return mac.Sum(nil)
}

// shortened stands for a text that is hashed again and again, as a pasted attachment would be for each of its characters.
func (s secret) shortened(text string) string {
	const longestCode = 256
	if len(text) <= longestCode {
		return text
	}
	return string(s.sum("long", text))
}

// pseudonym has 80 bits, so that a billion ids are unlikely to share one.
func (s secret) pseudonym(class, id string) string {
	return class + "-" + hex.EncodeToString(s.sum(class, id)[:10])
}

// pick returns a number below n.
func (s secret) pick(n int, parts ...string) int {
	return int(binary.BigEndian.Uint64(s.sum(parts...)) % uint64(n))
}
