package output

import (
	"bufio"
	"errors"
	"io"
	"sync"
	"time"
)

const (
	bufferSize = 64 << 10
	flushDelay = 20 * time.Millisecond
)

// stream buffers a pipe or terminal without keeping its reader waiting: the
// first write goes out at once, and no later one waits longer than flushDelay.
type stream struct {
	mutex   sync.Mutex
	out     *bufio.Writer
	closer  io.Closer
	started bool
	timer   *time.Timer
}

func newStream(w io.Writer, closer io.Closer) *stream {
	return &stream{out: bufio.NewWriterSize(w, bufferSize), closer: closer}
}

func (s *stream) Write(p []byte) (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	n, err := s.out.Write(p)
	if !s.started && err == nil {
		s.started = true
		return n, s.out.Flush()
	}
	if s.timer == nil {
		// The buffer keeps a failed flush's error for the next write or Close.
		s.timer = time.AfterFunc(flushDelay, func() { _ = s.flush() })
	}
	return n, err
}

func (s *stream) flush() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.timer != nil {
		s.timer.Stop()
		s.timer = nil
	}
	return s.out.Flush()
}

func (s *stream) Close() error {
	err := s.flush()
	if s.closer != nil {
		err = errors.Join(err, s.closer.Close())
		s.closer = nil
	}
	return err
}

// Abort cannot take back what was sent, so it ends on a whole record.
func (s *stream) Abort() { _ = s.Close() }
