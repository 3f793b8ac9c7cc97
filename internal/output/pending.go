package output

import (
	"fmt"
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
	_, err := register(func() (string, error) {
		dir := filepath.Dir(path)
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return "", err
		}
		return create(dir, ".casebook-*.partial")
	})
	if err != nil {
		return cannotWrite(path, err)
	}
	return nil
}

// register creates a temporary under the lock, so that an interrupt cannot miss it.
func register(create func() (string, error)) (string, error) {
	pending.Lock()
	defer pending.Unlock()
	name, err := create()
	if err == nil {
		pending.names[name] = true
	}
	return name, err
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

// discard leaves a temporary pending if it cannot be removed, so that [Exit] tries again.
func discard(temp string) error {
	pending.Lock()
	defer pending.Unlock()
	if !pending.names[temp] {
		return nil
	}
	if err := os.RemoveAll(temp); err != nil {
		return fmt.Errorf("a temporary copy of your data is left in %s: %w", temp, err)
	}
	delete(pending.names, temp)
	return nil
}

// InTempDir gives use a private folder, and removes it afterwards or at an interrupt.
func InTempDir(use func(dir string) error) (err error) {
	dir, err := register(func() (string, error) { return os.MkdirTemp("", "casebook-") })
	if err != nil {
		return err
	}
	defer func() {
		if left := discard(dir); err == nil {
			err = left
		}
	}()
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
