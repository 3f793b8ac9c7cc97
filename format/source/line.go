package source

import "fmt"

// LineError is a fault in one line of a file that was parsed whole. It never quotes the note.
type LineError struct {
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

func (e *LineError) Unwrap() error { return e.Err }
