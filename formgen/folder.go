package formgen

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"casebook/internal/output"
)

// The files of a dataset's folder that other commands read.
const (
	FormFile        = "form.json"
	NotesFile       = "notes.jsonl"
	GoldFile        = "gold.jsonl"
	summaryFile     = "dataset.json"
	assignmentsFile = "assignments.csv"
)

// GroupFolders returns the folders of a dataset's groups: those under dir that
// hold a form.json, or dir itself if it does.
func GroupFolders(dir string) ([]string, error) {
	hasForm := func(folder string) bool {
		_, err := os.Stat(filepath.Join(folder, FormFile))
		return err == nil
	}
	if hasForm(dir) {
		return []string{dir}, nil
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var folders []string
	for _, entry := range entries {
		if folder := filepath.Join(dir, entry.Name()); !strings.HasPrefix(entry.Name(), ".") && hasForm(folder) {
			folders = append(folders, folder)
		}
	}
	if len(folders) == 0 {
		return nil, fmt.Errorf("%s is a folder, but neither it nor a folder in it holds a %s; name a form, or the output of casebook form build", dir, FormFile)
	}
	slices.SortStableFunc(folders, func(a, b string) int { return len(a) - len(b) }) // group-2 before group-10
	return folders, nil
}

// Target is a folder into which a dataset is being written. Defer Abort, which does nothing after [Target.Write].
type Target struct {
	*output.Folder
	dir string
	// earlier has the files of the build that this one replaces; it is nil if there is none.
	earlier map[string]string
	staging string
	// Revised counts the revisions that the earlier build applied.
	Revised int
}

// CreateTarget prepares dir, which must be absent, empty or an earlier build.
// A rebuild replaces only what the earlier one wrote, and refuses to if a
// person has edited a form, its gold or the assignments since, or if one of the inputs would go.
func CreateTarget(dir string, inputs ...string) (t *Target, err error) {
	t = &Target{dir: dir, staging: dir}
	if data, err := os.ReadFile(filepath.Join(dir, summaryFile)); err == nil {
		var earlier Summary
		if json.Unmarshal(data, &earlier) == nil && earlier.Version <= summaryVersion && len(earlier.Files) > 0 {
			t.Revised = earlier.Revisions
			t.earlier, t.staging = earlier.Files, filepath.Join(dir, fmt.Sprintf(".rebuild-%d", os.Getpid()))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(t.earlier)) {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if !filepath.IsLocal(name) {
			return nil, fmt.Errorf("%s lists a file outside its folder; write to another name", filepath.Join(dir, summaryFile))
		}
		if err := output.CheckNotInput(path, inputs...); err != nil {
			return nil, fmt.Errorf("%w, or copy it out of the folder first", err)
		}
		if t.earlier[name] == "" {
			continue
		}
		if now, err := digestFile(path); err == nil && now != t.earlier[name] {
			return nil, fmt.Errorf("%s was edited after it was built, and a rebuild would lose that: write to another folder, or move the file away. "+
				"Changes given with --revisions and --diagnoses survive a rebuild", path)
		}
	}
	t.Folder, err = output.CreateFolder(t.staging)
	return t, err
}

func digestFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }() // nothing was written
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)[:8]), err
}

// inventory lists what has been written so far.
func (t *Target) inventory() (files map[string]string, err error) {
	files = map[string]string{}
	return files, fs.WalkDir(os.DirFS(t.Path()), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if files[name] = ""; entry.Name() == FormFile || entry.Name() == GoldFile || name == assignmentsFile {
			files[name], err = digestFile(t.Path(name))
		}
		return err
	})
}

// publish makes the files appear, in place of those of an earlier build.
func (t *Target) publish(files map[string]string) error {
	if err := t.Close(); err != nil || t.earlier == nil {
		return err
	}
	var faults []error
	for _, name := range append(slices.Sorted(maps.Keys(files)), summaryFile) {
		path := filepath.Join(t.dir, name)
		faults = append(faults, os.MkdirAll(filepath.Dir(path), 0o700), os.Rename(filepath.Join(t.staging, name), path))
	}
	for name := range t.earlier {
		if _, kept := files[name]; !kept {
			path := filepath.Join(t.dir, name)
			_ = os.Remove(path)               // a person may have deleted it
			_ = os.Remove(filepath.Dir(path)) // succeeds only if a group's folder is now empty
		}
	}
	return errors.Join(append(faults, os.RemoveAll(t.staging))...)
}
