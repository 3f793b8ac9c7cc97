package table

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"casebook/format/source"
)

// scanner splits delimited text into records. encoding/csv will not do: it
// rewrites CRLF inside quotes, which would move every offset in a note.
type scanner struct {
	in        *bufio.Reader
	delimiter byte
	noQuotes  bool
	line      int // lines ended so far
	buffer    []byte
	ends      []int
}

// next returns the cells of a record. A *RowError leaves the scanner at the following record.
func (s *scanner) next() ([]string, error) {
	s.buffer, s.ends = s.buffer[:0], s.ends[:0]
	if _, err := s.in.Peek(1); err != nil {
		return nil, err
	}
	first := s.line + 1
	var fault error
	for {
		quoted, err := s.quotedPart()
		start := len(s.buffer)
		if errors.Is(err, io.EOF) {
			return nil, &RowError{errors.New(`a quotation mark opens a cell and is never closed, so the rest of the file was not read; close it, and double each " inside a cell`)}
		} else if err != nil {
			return nil, err
		}
		last, err := s.plainPart()
		if err != nil {
			return nil, err
		}
		if quoted && !isBlank(s.buffer[start:]) {
			fault = s.textAfterQuote(first, last, start)
		} else if quoted {
			s.buffer = s.buffer[:start]
		}
		s.ends = append(s.ends, len(s.buffer))
		if len(s.ends) > MaxColumns {
			return nil, fmt.Errorf("a row has more than the limit of %d cells", MaxColumns)
		}
		if last {
			break
		}
	}
	if fault != nil {
		return nil, &RowError{fault}
	}
	all, cells, start := string(s.buffer), make([]string, len(s.ends)), 0
	for i, end := range s.ends {
		cells[i], start = all[start:end], end
	}
	return cells, nil
}

// textAfterQuote judges a cell such as `"Dizzy" since noon`. Tab-separated
// exports quote nothing, so there the marks are the note's own and are put back.
func (s *scanner) textAfterQuote(firstLine int, atLineEnd bool, closed int) error {
	line := s.line + 1
	if atLineEnd {
		line--
	}
	if s.delimiter != '\t' || line != firstLine {
		return fmt.Errorf(`text follows a closing quotation mark on line %d; put the whole cell in quotes, and double each " inside it`, line)
	}
	start := 0
	if len(s.ends) > 0 {
		start = s.ends[len(s.ends)-1]
	}
	restored := quote(string(s.buffer[start:closed])) + string(s.buffer[closed:])
	s.buffer = append(s.buffer[:start], restored...)
	return nil
}

// quotedPart reads a cell's opening quote, if it has one, up to its closing quote.
func (s *scanner) quotedPart() (bool, error) {
	if s.noQuotes {
		return false, nil
	}
	if next, _ := s.in.Peek(1); string(next) == " " {
		if next, _ = s.in.Peek(2); string(next) == ` "` && s.delimiter != '\t' {
			s.accept(' ')
		}
	}
	if !s.accept('"') {
		return false, nil
	}
	start := len(s.buffer)
	for {
		part, err := s.in.ReadSlice('"')
		if s.buffer = append(s.buffer, part...); len(s.buffer) > source.MaxRecord {
			return true, source.ErrTooLarge
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		} else if err != nil {
			return true, err
		}
		if !s.accept('"') {
			s.buffer = s.buffer[:len(s.buffer)-1]
			s.line += countLineEnds(s.buffer[start:])
			return true, nil
		}
	}
}

// plainPart reads to the end of the cell, and reports whether the record ends there.
func (s *scanner) plainPart() (bool, error) {
	for {
		if _, err := s.in.Peek(1); errors.Is(err, io.EOF) {
			s.line++
			return true, nil
		} else if err != nil {
			return true, err
		}
		chunk, _ := s.in.Peek(s.in.Buffered())
		n := 0
		for n < len(chunk) && chunk[n] != s.delimiter && chunk[n] != '\n' && chunk[n] != '\r' {
			n++
		}
		if s.buffer = append(s.buffer, chunk[:n]...); len(s.buffer) > source.MaxRecord {
			return true, source.ErrTooLarge
		}
		_, _ = s.in.Discard(n)
		if n == len(chunk) {
			continue
		}
		if s.accept(s.delimiter) {
			return false, nil
		}
		s.accept('\r')
		s.accept('\n')
		s.line++
		return true, nil
	}
}

func (s *scanner) accept(c byte) bool {
	next, _ := s.in.Peek(1)
	if len(next) == 0 || next[0] != c {
		return false
	}
	_, _ = s.in.Discard(1)
	return true
}

func countLineEnds(text []byte) int {
	n := 0
	for i, c := range text {
		if c == '\r' || c == '\n' && (i == 0 || text[i-1] != '\r') {
			n++
		}
	}
	return n
}

func isBlank(text []byte) bool {
	for _, c := range text {
		if c != ' ' {
			return false
		}
	}
	return true
}
