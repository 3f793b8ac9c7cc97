package format

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"casebook/format/source"
)

// Files lists what [ReadDocuments] reads: each path that is a file, and the
// notes under each folder in order of name. Hidden files are passed over, and
// Options.Warn is told of others that are not notes.
func Files(paths []string, options ReadOptions) ([]string, error) {
	var files []string
	for _, path := range paths {
		info, err := os.Stat(path)
		switch {
		case path == source.Stdin || err == nil && !info.IsDir():
			files = append(files, path)
		case errors.Is(err, fs.ErrNotExist):
			return nil, fmt.Errorf("%s: no such file or folder", path)
		case err != nil:
			return nil, err
		default:
			found, err := folderFiles(path, options)
			if err != nil {
				return nil, err
			}
			files = append(files, found...)
		}
	}
	return files, nil
}

func folderFiles(folder string, options ReadOptions) ([]string, error) {
	var files, skipped []string
	// The separator makes the walk enter a folder that is a symbolic link.
	root := filepath.Clean(folder) + string(filepath.Separator)
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == root:
			return err
		case isHidden(entry.Name()) && entry.IsDir():
			return filepath.SkipDir
		case isHidden(entry.Name()) || entry.IsDir() || isCompanion(path):
		case holdsNotes(path, options.From):
			files = append(files, path)
		default:
			skipped = append(skipped, path)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s: the folder holds no notes in a format that can be read (have %s)", folder, strings.Join(DocumentsIn.Names(), ", "))
	}
	if len(skipped) > 0 && options.Warn != nil {
		options.Warn(fmt.Sprintf("%s: passed over %d file(s) of other formats, such as %s", folder, len(skipped), skipped[0]))
	}
	return files, nil
}

// isHidden also covers the lock files of office programs and the debris of macOS archives.
func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") || name == "__MACOSX"
}

func isCompanion(path string) bool {
	return slices.ContainsFunc(formats, func(f Format) bool {
		return slices.Contains(f.Companions, source.Extension(path)) || f.Accompanies != nil && f.Accompanies(path)
	})
}

func holdsNotes(path, from string) bool {
	format, err := DocumentsIn.Choose(from, path)
	if from == "" {
		// In a folder, a .json file is a form or settings more often than notes.
		return err == nil && format.Name != "json"
	}
	extension := source.Extension(path)
	return err == nil && (extension == "" || slices.Contains(format.Extensions, extension))
}
