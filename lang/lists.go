package lang

import (
	"fmt"
	"maps"
	"slices"
)

// Lists reads the lists in those files of a language that match a pattern such
// as "*.deid". They are written like a pack's .txt files, but cost nothing until
// a stage asks for them. The common folder comes first and the user's last.
func (s *Set) Lists(tag, pattern string) (map[string][]Entry, error) {
	files := map[string]string{}
	for _, folder := range []string{common, Code(tag)} {
		if err := s.readFiles(folder, pattern, files); err != nil {
			return nil, err
		}
	}
	lists := map[string][]Entry{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := parseLists(name, files[name], lists); err != nil {
			return nil, fmt.Errorf("language pack %s: %w", tag, err)
		}
	}
	return lists, nil
}
