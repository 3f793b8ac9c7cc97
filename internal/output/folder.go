package output

import (
	"fmt"
	"os"
	"path/filepath"
)

// Folder is a folder of results that appears when it is closed.
type Folder struct{ path, temp string }

// CreateFolder starts a folder at path, which must be absent or empty: files
// left from another run would pass for part of this one.
func CreateFolder(path string) (*Folder, error) {
	f := &Folder{path: filepath.Clean(path)}
	if entries, err := os.ReadDir(path); len(entries) > 0 || err != nil && !os.IsNotExist(err) {
		return nil, fmt.Errorf("%s exists and is not an empty folder; remove it or write to another name", path)
	}
	err := begin(f.path, func(dir, pattern string) (name string, err error) {
		f.temp, err = os.MkdirTemp(dir, pattern)
		return f.temp, err
	})
	if err != nil {
		return nil, err
	}
	return f, nil
}

// Path is where to write a file of the folder until it is closed.
func (f *Folder) Path(name ...string) string {
	return filepath.Join(f.temp, filepath.Join(name...))
}

// WriteFile adds a file, whose name may not lead out of the folder or come twice.
func (f *Folder) WriteFile(name string, data []byte) error {
	if !filepath.IsLocal(name) || filepath.Base(name) != name {
		return fmt.Errorf("%q cannot be a file's name; change the id, or write JSONL", name)
	}
	file, err := os.OpenFile(f.Path(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		_, err = file.Write(data)
		if closeErr := file.Close(); err == nil {
			err = closeErr
		}
	}
	if err != nil {
		return cannotWrite(filepath.Join(f.path, name), err)
	}
	return nil
}

// Close makes the folder appear.
func (f *Folder) Close() error {
	defer f.Abort()
	if info, err := os.Lstat(f.path); err == nil && info.IsDir() {
		_ = os.Remove(f.path) // succeeds only if it is still empty
	}
	return finish(f.temp, f.path)
}

// Abort discards the folder. It does nothing after Close.
func (f *Folder) Abort() { _ = discard(f.temp) }
