// Package output writes results that appear whole or not at all, are readable
// by their owner only, and never replace an input.
package output

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
)

// Writer is a result being written. Defer Abort, which does nothing after Close.
type Writer interface {
	io.Writer
	// Close makes the result appear.
	Close() error
	// Abort discards what has not appeared yet.
	Abort()
}

// IsStdout reports whether the path stands for standard output.
func IsStdout(path string) bool { return path == "" || path == "-" }

// Create starts the file at path, gzipped if its name ends in .gz. For "" and
// "-" it writes to stdout, where nil means the process's own.
func Create(path string, stdout io.Writer, inputs ...string) (Writer, error) {
	if IsStdout(path) {
		if stdout == nil {
			stdout = os.Stdout
		}
		return newStream(stdout, nil), nil
	}
	if err := CheckNotInput(path, inputs...); err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder; name a file to write", path)
	} else if err == nil && !info.Mode().IsRegular() {
		// A rename would replace the pipe or device itself.
		device, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return nil, err
		}
		return newStream(device, device), nil
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	f := &file{path: path}
	err := begin(path, func(dir, pattern string) (name string, err error) {
		if f.temp, err = os.CreateTemp(dir, pattern); err != nil {
			return "", err
		}
		return f.temp.Name(), nil
	})
	if err != nil {
		return nil, err
	}
	var sink io.Writer = f.temp
	if strings.EqualFold(filepath.Ext(path), ".gz") {
		f.zip = gzip.NewWriter(f.temp)
		sink = f.zip
	}
	f.Writer = bufio.NewWriterSize(sink, bufferSize)
	return f, nil
}

// WriteFile writes a whole file as [Create] does.
func WriteFile(path string, stdout io.Writer, data []byte, inputs ...string) error {
	w, err := Create(path, stdout, inputs...)
	if err != nil {
		return err
	}
	defer w.Abort()
	if _, err := w.Write(data); err != nil {
		return err
	}
	return w.Close()
}

// CheckNotInput fails if path is one of the inputs, under whatever name.
func CheckNotInput(path string, inputs ...string) error {
	target, err := os.Stat(path)
	if err != nil || !target.Mode().IsRegular() && !target.IsDir() {
		return nil //nolint:nilerr // what is not there is no input
	}
	for _, input := range inputs {
		info, err := os.Stat(input)
		if input == "-" {
			info, err = os.Stdin.Stat()
		}
		if err == nil && os.SameFile(info, target) {
			return fmt.Errorf("%s is also an input, and would be lost; write to another name", path)
		}
	}
	return nil
}

type file struct {
	*bufio.Writer
	path string
	temp *os.File
	zip  *gzip.Writer
}

func (f *file) Close() error {
	defer f.Abort()
	err := f.Flush()
	if f.zip != nil {
		err = errors.Join(err, f.zip.Close())
	}
	if err = errors.Join(err, f.temp.Sync(), f.temp.Close()); err != nil {
		return cannotWrite(f.path, err)
	}
	return finish(f.temp.Name(), f.path)
}

func (f *file) Abort() {
	_ = f.temp.Close()
	_ = discard(f.temp.Name())
}

// cannotWrite names the user's path and not the temporary one.
func cannotWrite(path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
