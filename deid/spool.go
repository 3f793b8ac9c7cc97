package deid

import (
	"bufio"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"os"

	"casebook"
	"casebook/format"
)

// record is a document between the passes, with what the first one found.
type record struct {
	Text string
	// Rest is the document in JSON, with its text only if spans refer to it.
	Rest    []byte
	Lang    string // empty until the corpus has shown it
	Patient uint64 // a hash; zero if there is none
	Checked bool
	Found   []finding
	// Kept are the ranges, such as eponyms and results, where a known name or number means something else.
	Kept  [][2]int
	Clues clues
	text  string
}

func (r *record) store(doc *casebook.Document) (err error) {
	rest := *doc
	if len(doc.Spans) == 0 {
		r.Text, rest.Text = doc.Text, ""
	}
	if r.Rest, err = format.MarshalDocument(&rest); err != nil && !ofNote(err) {
		return &casebook.NoteError{ID: doc.ID, Err: err}
	}
	return err
}

func (r *record) document() (*casebook.Document, error) {
	doc, err := format.UnmarshalDocument(r.Rest)
	if err == nil && r.Text != "" {
		doc.Text = r.Text
	}
	return doc, err
}

// spool holds records on disk under a key that never leaves memory, so that a
// crash leaves no readable note behind.
type spool struct {
	file    *os.File
	block   cipher.Block
	buffer  *bufio.Writer
	encoder *gob.Encoder
}

const spoolBuffer = 1 << 16

func newSpool() (*spool, error) {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // never fails
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	file, err := os.CreateTemp("", "casebook-deid-*")
	if err != nil {
		return nil, spoolError(err)
	}
	_ = os.Remove(file.Name()) // Windows refuses, and close tries again
	s := &spool{file: file, block: block}
	s.buffer = bufio.NewWriterSize(cipher.StreamWriter{S: s.stream(), W: file}, spoolBuffer)
	s.encoder = gob.NewEncoder(s.buffer)
	return s, nil
}

// stream needs no nonce, since the key encrypts one file once.
func (s *spool) stream() cipher.Stream { return cipher.NewCTR(s.block, make([]byte, aes.BlockSize)) }

func (s *spool) add(rec *record) error { return spoolError(s.encoder.Encode(rec)) }

func (s *spool) all() iter.Seq2[*record, error] {
	return func(yield func(*record, error) bool) {
		if err := s.buffer.Flush(); err != nil {
			yield(nil, spoolError(err))
			return
		}
		plain := cipher.StreamReader{S: s.stream(), R: io.NewSectionReader(s.file, 0, math.MaxInt64)}
		decoder := gob.NewDecoder(bufio.NewReaderSize(plain, spoolBuffer))
		for {
			rec := &record{}
			err := decoder.Decode(rec)
			if errors.Is(err, io.EOF) || !yield(rec, spoolError(err)) || err != nil {
				return
			}
		}
	}
}

func (s *spool) close() {
	_ = s.file.Close()
	_ = os.Remove(s.file.Name())
}

func spoolError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot keep the notes in a temporary file; set TMPDIR to a folder with room for them: %w", err)
}
