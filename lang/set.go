package lang

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

//go:embed packs
var builtInPacks embed.FS

// common is the folder whose lists, such as units, belong to every pack.
const common = "common"

// Set is the languages at hand. It is safe for concurrent use.
type Set struct {
	folders  map[string][]fs.FS
	packs    map[string]func() (*Pack, error)
	detector func() *detector
}

// BuiltIn returns the packs that are compiled in.
var BuiltIn = sync.OnceValue(func() *Set {
	s, _ := Load() // only a user's folder can fail
	return s
})

// Load returns the built-in packs together with the user's. Each folder is
// named by its language's code; it extends the built-in pack if there is one.
func Load(folders ...string) (*Set, error) {
	s := &Set{folders: map[string][]fs.FS{}, packs: map[string]func() (*Pack, error){}}
	entries, _ := builtInPacks.ReadDir("packs")
	for _, entry := range entries {
		folder, _ := fs.Sub(builtInPacks, "packs/"+entry.Name())
		s.folders[entry.Name()] = []fs.FS{folder}
	}
	var supplied []string
	for _, folder := range folders {
		absolute, _ := filepath.Abs(folder)
		code := strings.ToLower(filepath.Base(absolute))
		if _, err := os.ReadDir(folder); err != nil {
			return nil, fmt.Errorf("load language pack: %w", err)
		}
		if len(code) < 2 || len(code) > 3 {
			return nil, fmt.Errorf("load language pack %s: name the folder by its language's code, such as pt", folder)
		}
		if err := checkFolder(os.DirFS(folder)); err != nil {
			return nil, fmt.Errorf("language pack %s: %w", code, err)
		}
		s.folders[code], supplied = append(s.folders[code], os.DirFS(folder)), append(supplied, code)
	}
	for code := range s.folders {
		if code != common {
			s.packs[code] = sync.OnceValues(func() (*Pack, error) { return s.read(code) })
		}
	}
	s.detector = sync.OnceValue(s.newDetector)
	for _, code := range supplied {
		if _, err := s.Pack(code); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Of returns a set of just the given packs, such as those that a model stored.
func Of(packs ...*Pack) *Set {
	s := &Set{packs: map[string]func() (*Pack, error){}}
	for _, p := range packs {
		s.packs[p.Code] = func() (*Pack, error) { return p, nil }
	}
	s.detector = func() *detector { return BuiltIn().detector() }
	return s
}

// Codes lists the languages that have a pack.
func (s *Set) Codes() []string { return slices.Sorted(maps.Keys(s.packs)) }

// Pack returns the pack for a language tag such as "it" or "en-GB".
func (s *Set) Pack(tag string) (*Pack, error) {
	load := s.packs[Code(tag)]
	if load == nil {
		return nil, fmt.Errorf("no language pack for %q (have %s): supply one with --pack FOLDER, or correct the language with --lang",
			tag, strings.Join(s.Codes(), ", "))
	}
	return load()
}

// Code returns the language of a tag, without its region.
func Code(tag string) string {
	if at := strings.IndexAny(tag, "-_"); at >= 0 {
		tag = tag[:at]
	}
	return strings.ToLower(strings.TrimSpace(tag))
}

// Terms returns, by file name, the term tables (terms*.tsv) in the user's folders.
func (s *Set) Terms() (map[string]string, error) {
	tables := map[string]string{}
	for code := range s.folders {
		if err := s.readFiles(code, "terms*.tsv", tables); err != nil {
			return nil, err
		}
	}
	return tables, nil
}

func (s *Set) read(code string) (*Pack, error) {
	files := map[string]string{}
	for _, folder := range []string{common, code} {
		if err := s.readFiles(folder, "*.txt", files); err != nil {
			return nil, err
		}
	}
	return Parse(code, files)
}

// readFiles names files so that they sort as they apply: common, built-in, then the user's.
func (s *Set) readFiles(code, pattern string, files map[string]string) error {
	for i, folder := range s.folders[code] {
		names, _ := fs.Glob(folder, pattern)
		for _, name := range names {
			content, err := fs.ReadFile(folder, name)
			if err != nil {
				return fmt.Errorf("language pack %s: %w", code, err)
			}
			layer := i + 1
			if code == common {
				layer = 0
			}
			files[path.Join(fmt.Sprint(layer), code, name)] = string(content)
		}
	}
	return nil
}
