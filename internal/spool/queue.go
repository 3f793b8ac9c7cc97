package spool

import (
	"bufio"
	"encoding/gob"
	"errors"
	"io"
	"iter"
)

// Queue gives values back in the order in which they came, with their exported fields. The zero value is empty.
type Queue[T any] struct {
	file    File
	encoder *gob.Encoder
}

// Add appends a copy of a value.
func (q *Queue[T]) Add(value *T) error {
	if q.encoder == nil {
		q.encoder = gob.NewEncoder(&q.file)
	}
	return q.encoder.Encode(value)
}

// All yields the values, as often as it is asked. An error ends it.
func (q *Queue[T]) All() iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		decoder := gob.NewDecoder(bufio.NewReaderSize(q.file.Reader(), 1<<16))
		for {
			value := new(T)
			err := decoder.Decode(value)
			if errors.Is(err, io.EOF) || !yield(value, err) || err != nil {
				return
			}
		}
	}
}

// Close discards the values.
func (q *Queue[T]) Close() { q.file.Close() }
