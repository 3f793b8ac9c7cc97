package lang

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
)

// listNames has the names of the built-in lists, by the extension of their files.
var listNames = sync.OnceValue(func() map[string]map[string]bool {
	names := map[string]map[string]bool{}
	files, _ := fs.Glob(builtInPacks, "packs/*/*")
	for _, file := range files {
		content, _ := builtInPacks.ReadFile(file)
		if names[path.Ext(file)] == nil {
			names[path.Ext(file)] = map[string]bool{}
		}
		for line := range strings.Lines(string(content)) {
			if name, ok := listHeading(strings.TrimSpace(line)); ok {
				names[path.Ext(file)][name] = true
			}
		}
	}
	return names
})

// checkFolder refuses what a user meant for a pack but nothing would read. A
// mistyped [negation.near] would otherwise turn denied findings into present ones.
func checkFolder(folder fs.FS) error {
	entries, err := fs.ReadDir(folder, ".")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name, extension := entry.Name(), path.Ext(entry.Name())
		lower := strings.ToLower(name)
		known := listNames()[extension]
		switch {
		case entry.IsDir() || name[0] == '.':
		case known != nil:
			if err := checkLists(folder, name, known); err != nil {
				return err
			}
		case listNames()[path.Ext(lower)] != nil:
			return fmt.Errorf("%s would not be read; write its extension in lower case", name)
		case slices.Contains([]string{".tsv", ".csv", ".xlsx"}, path.Ext(lower)) && (extension != ".tsv" || !strings.HasPrefix(name, "terms")):
			return fmt.Errorf("%s would not be read; save a table of terms with tabs, as terms.tsv", name)
		}
	}
	return nil
}

func checkLists(folder fs.FS, file string, known map[string]bool) error {
	content, err := fs.ReadFile(folder, file)
	if err != nil {
		return err
	}
	lists := map[string][]Entry{}
	if err := parseLists(file, string(content), lists); err != nil {
		return err
	}
	for _, list := range slices.Sorted(maps.Keys(lists)) {
		if strings.HasPrefix(list, "detect.words") || strings.HasPrefix(list, "detect.letters") {
			if !strings.HasPrefix(file, "detect") {
				return fmt.Errorf("%s: move the list [%s] to detect.txt", file, list)
			}
		} else if !known[list] {
			return fmt.Errorf("%s: there is no list [%s] in %s files; %s", file, list, path.Ext(file), listsLike(list, known))
		}
	}
	return nil
}

// listsLike names the lists that begin as a mistyped one does.
func listsLike(typed string, known map[string]bool) string {
	const stem = 3
	similar := slices.DeleteFunc(slices.Sorted(maps.Keys(known)), func(name string) bool {
		return !strings.HasPrefix(name, typed[:min(stem, len(typed))])
	})
	if len(similar) == 0 {
		return "see docs/languages.md"
	}
	return "there are " + strings.Join(similar, ", ")
}
