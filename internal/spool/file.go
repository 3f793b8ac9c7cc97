// Package spool keeps what a stage must see again, so that its memory does not
// grow with its input. A little stays in memory. The rest goes to a temporary
// file, under a key that never leaves memory, so a crash leaves no readable note.
package spool

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"io"
	"os"
)

// inMemory is how many bytes wait before they go to disk.
const inMemory = 1 << 20

// File is written at its end and read anywhere. The zero value is empty. Reads
// may run at the same time as each other, but not as a write.
type File struct {
	disk    *os.File
	block   cipher.Block
	stored  int64 // bytes on disk, which come before those that are pending
	pending []byte
}

// Size is the number of bytes written.
func (f *File) Size() int64 { return f.stored + int64(len(f.pending)) }

func (f *File) Write(p []byte) (int, error) {
	if f.pending = append(f.pending, p...); len(f.pending) >= inMemory {
		if err := f.flush(); err != nil {
			return 0, fmt.Errorf("cannot keep the notes in a temporary file; set TMPDIR to a folder with room for them: %w", err)
		}
	}
	return len(p), nil
}

func (f *File) flush() (err error) {
	if f.disk == nil {
		key := make([]byte, 32)
		_, _ = rand.Read(key) // never fails
		if f.block, err = aes.NewCipher(key); err != nil {
			return err
		}
		if f.disk, err = os.CreateTemp("", "casebook-spool-*"); err != nil {
			return err
		}
		_ = os.Remove(f.disk.Name()) // Windows refuses, and Close tries again
	}
	f.crypt(f.pending, f.stored)
	_, err = f.disk.Write(f.pending)
	f.stored, f.pending = f.Size(), f.pending[:0]
	return err
}

// crypt encrypts or decrypts the bytes of an offset. It needs no nonce, since the key serves one file, written once.
func (f *File) crypt(p []byte, offset int64) {
	var counter, skipped [aes.BlockSize]byte
	binary.BigEndian.PutUint64(counter[8:], uint64(offset/aes.BlockSize))
	stream, skip := cipher.NewCTR(f.block, counter[:]), skipped[:offset%aes.BlockSize]
	stream.XORKeyStream(skip, skip)
	stream.XORKeyStream(p, p)
}

// ReadAt implements [io.ReaderAt].
func (f *File) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset < f.stored {
		if n, err = f.disk.ReadAt(p[:min(int64(len(p)), f.stored-offset)], offset); err != nil {
			return 0, fmt.Errorf("cannot read the temporary file again: %w", err)
		}
		f.crypt(p[:n], offset)
	}
	if at := offset + int64(n); f.stored <= at && at < f.Size() {
		n += copy(p[n:], f.pending[at-f.stored:])
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// Reader reads all that has been written.
func (f *File) Reader() io.Reader { return io.NewSectionReader(f, 0, f.Size()) }

// Close discards everything.
func (f *File) Close() {
	if f.disk != nil {
		_ = f.disk.Close()
		_ = os.Remove(f.disk.Name())
	}
	*f = File{}
}
