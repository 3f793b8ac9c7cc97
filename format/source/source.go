// Package source opens the files that users give: it undoes gzip and the
// character encoding, and names the place where reading went wrong.
package source

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"casebook"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// MaxRecord bounds, in bytes after decompression, whatever is held in memory
// as one piece: a note, a line, a row or a form.
const MaxRecord = 64 << 20

const bufferSize = 128 << 10

// Errors that any format can meet.
var (
	ErrTooLarge = fmt.Errorf("larger than the limit of %d MB for one note, line, row or form; split it", MaxRecord>>20)
	ErrEncoding = errors.New("not valid UTF-8 text; name the file's encoding with --encoding, such as windows-1252, windows-1250 or utf-16le")
)

// Options say how to read. The zero value suits most files.
type Options struct {
	// From names the format. By default it comes from the file's name and content.
	From string
	// Encoding is a WHATWG label such as windows-1250; the default is UTF-8. A byte order mark overrides it.
	Encoding string
	// Lang is given to the documents that state no language.
	Lang string
	// The columns of a table of notes. By default they are found by their usual names.
	IDColumn, TextColumn, PatientColumn, DateColumn string
	// DateOrder is "dmy" or "mdy", for dates such as 03/04/2024.
	DateOrder string
	// Offsets is "utf16" or "codepoints", for a format that does not say what its offsets count.
	Offsets string
	// AllowDuplicates lets an id come again, as it does in several annotators' copies of a corpus.
	AllowDuplicates bool
	// Stdin is read for the path "-"; nil means the process's own.
	Stdin io.Reader
	// Warn, if set, is told what was left out without being an error.
	Warn func(message string)
}

// File is an open input. Reading it gives UTF-8 without a byte order mark.
type File struct {
	*bufio.Reader
	Options
	Path string
	// Line is where the current record starts, or zero. A format keeps it up to date for [File.Where].
	Line int

	raw    *bufio.Reader
	closer io.Closer
	magic  string // the first bytes
	whole  []byte
}

// Open opens a file, or standard input for "-".
func Open(path string, options Options) (*File, error) {
	charset, err := Charset(options.Encoding)
	if err != nil {
		return nil, err
	}
	f := &File{Options: options, Path: path}
	in := options.Stdin
	if path != Stdin {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		in, f.closer = file, file
	} else if in == nil {
		in = os.Stdin
	}
	f.raw = bufio.NewReader(in)
	if magic, _ := f.raw.Peek(2); string(magic) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(f.raw)
		if err != nil {
			f.Close()
			return nil, fmt.Errorf("%s: %w", f.Where(), err)
		}
		f.raw = bufio.NewReader(unzipped)
		_, _ = f.raw.Peek(1) // reading reports a failure
	}
	magic, _ := f.raw.Peek(min(len(zipMagic), f.raw.Buffered()))
	f.magic = string(magic)
	size := bufferSize
	if file, ok := in.(*os.File); ok {
		// A folder holds thousands of small notes, and none needs the full buffer.
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && !IsGzip(path) {
			size = min(size, 4*int(min(info.Size(), bufferSize))+16)
		}
	}
	f.Reader = bufio.NewReaderSize(transform.NewReader(f.raw, unicode.BOMOverride(charset.NewDecoder())), size)
	return f, nil
}

// Charset looks up the value of --encoding. UTF-8 passes unchanged, so that
// invalid bytes are reported and not replaced.
func Charset(name string) (encoding.Encoding, error) {
	if name == "" {
		return encoding.Nop, nil
	}
	charset, err := htmlindex.Get(name)
	if err != nil {
		return nil, fmt.Errorf("unknown --encoding %q (try utf-8, utf-16le, windows-1252, windows-1250 or iso-8859-2)", name)
	}
	if charset == unicode.UTF8 {
		return encoding.Nop, nil
	}
	return charset, nil
}

// Close releases the file.
func (f *File) Close() {
	if f.closer != nil {
		_ = f.closer.Close() // nothing was written
	}
}

// Raw gives the bytes before decoding, for binary formats and for those whose
// offsets count a byte order mark. Use it instead of reading f, not as well.
func (f *File) Raw() io.Reader { return f.raw }

// Text reads the rest of the file as one record.
func (f *File) Text() (string, error) {
	data, err := io.ReadAll(io.LimitReader(f, MaxRecord+1))
	if err != nil {
		return "", err
	}
	if len(data) > MaxRecord {
		return "", ErrTooLarge
	}
	text := string(data)
	return text, CheckText(text)
}

// NextLine returns the next line without its ending and counts it in Line.
// The bytes are valid until the next read. The end of the file is [io.EOF].
func (f *File) NextLine() ([]byte, error) {
	f.Line++
	line, err := f.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		line = bytes.Clone(line)
		for errors.Is(err, bufio.ErrBufferFull) {
			var more []byte
			more, err = f.ReadSlice('\n')
			if line = append(line, more...); len(line) > MaxRecord {
				return nil, ErrTooLarge
			}
		}
	}
	if err != nil && (len(line) == 0 || !errors.Is(err, io.EOF)) {
		return nil, err
	}
	return bytes.TrimRight(line, "\r\n"), nil
}

// CheckText refuses what was not decoded rightly. UTF-16 without a byte order
// mark can pass for UTF-8, but has NUL as every other byte, unlike the padding of a fixed-width export.
func CheckText(s string) error {
	if !utf8.ValidString(s) {
		return ErrEncoding
	}
	for {
		_, after, found := strings.Cut(s, "\x00")
		if s = after; !found {
			return nil
		}
		if len(s) > 1 && s[0] != 0 && s[1] == 0 {
			return ErrEncoding
		}
	}
}

// Where names the file and, if known, the line.
func (f *File) Where() string {
	name := f.Path
	if name == Stdin {
		name = "standard input"
	}
	if f.Line == 0 {
		return name
	}
	return fmt.Sprintf("%s:%d", name, f.Line)
}

// NoteError places the failure of one note, whose id may be unknown.
func (f *File) NoteError(id string, err error) error {
	return &casebook.NoteError{ID: id, Where: f.Where(), Err: err}
}

// Warnf passes a message about the current place to Options.Warn.
func (f *File) Warnf(format string, args ...any) {
	if f.Warn != nil {
		f.Warn(f.Where() + ": " + fmt.Sprintf(format, args...))
	}
}

// IsGzip reports whether the name ends in .gz.
func IsGzip(path string) bool { return strings.EqualFold(filepath.Ext(path), ".gz") }

// Extension returns a name's extension in lower case, looking past .gz.
func Extension(path string) string {
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz"))
}

// Stem returns a file's name without folder and extension: the id of a
// document that is a file of its own.
func Stem(path string) string {
	if path == Stdin {
		return "stdin"
	}
	name := filepath.Base(path)
	if IsGzip(name) {
		name = name[:len(name)-len(".gz")]
	}
	return strings.TrimSuffix(name, filepath.Ext(name))
}
