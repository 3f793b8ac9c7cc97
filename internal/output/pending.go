package output

import (
	"os"
	"path/filepath"
	"sync"
)

// pending holds the temporary files and folders, so that an interrupt can remove them.
var pending = struct {
	sync.Mutex
	names map[string]bool
}{names: map[string]bool{}}

// begin creates a hidden temporary beside path, on the same file system.
func begin(path string, create func(dir, pattern string) (string, error)) error {
	pending.Lock()
	defer pending.Unlock()
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return cannotWrite(path, err)
	}
	name, err := create(dir, ".casebook-*.partial")
	if err != nil {
		return cannotWrite(path, err)
	}
	pending.names[name] = true
	return nil
}

func finish(temp, path string) error {
	pending.Lock()
	defer pending.Unlock()
	if err := os.Rename(temp, path); err != nil {
		return cannotWrite(path, err)
	}
	delete(pending.names, temp)
	return nil
}

func discard(temp string) {
	pending.Lock()
	defer pending.Unlock()
	if pending.names[temp] {
		_ = os.RemoveAll(temp)
		delete(pending.names, temp)
	}
}

// InTempDir gives use a private folder, and removes it afterwards or at an interrupt.
func InTempDir(use func(dir string) error) error {
	pending.Lock()
	dir, err := os.MkdirTemp("", "casebook-")
	if err == nil {
		pending.names[dir] = true
	}
	pending.Unlock()
	if err != nil {
		return err
	}
	defer discard(dir)
	return use(dir)
}

// Exit removes every unfinished result and ends the process.
func Exit(code int) {
	pending.Lock() // held to the end, so that nothing new begins or appears
	for name := range pending.names {
		// A second try catches a file that was added to a folder meanwhile.
		if os.RemoveAll(name) != nil {
			_ = os.RemoveAll(name)
		}
	}
	os.Exit(code)
}
