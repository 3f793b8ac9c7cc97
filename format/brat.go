package format

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"casebook"
	"casebook/format/brat"
	"casebook/format/source"
	"casebook/internal/output"
)

var bratFormat = Format{
	Name: "brat", Extensions: []string{".txt", ".ann"}, Claims: isBrat, Companions: []string{".conf"},
	Accompanies:   func(path string) bool { return source.Extension(path) == ".ann" && exists(withExtension(path, ".txt")) },
	ReadDocuments: readBrat,
	EncodeFolder:  func(folder *output.Folder) Encoder[*casebook.Document] { return brat.NewWriter(putIn(folder)) },
}

func isBrat(path string) bool {
	return source.Extension(path) == ".ann" || exists(withExtension(path, ".ann"))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// withExtension returns the path of the file beside this one, in capitals if only that exists.
func withExtension(path, extension string) string {
	stem := filepath.Join(filepath.Dir(path), source.Stem(path))
	if own := filepath.Ext(path); own != strings.ToLower(own) && exists(stem+strings.ToUpper(extension)) {
		return stem + strings.ToUpper(extension)
	}
	return stem + extension
}

// putIn returns a function that adds files to a folder or to folders under it.
func putIn(folder *output.Folder) func(name string, data []byte) error {
	return func(name string, data []byte) error {
		if !strings.Contains(name, "/") {
			return folder.WriteFile(name, data)
		}
		path := folder.Path(filepath.FromSlash(name))
		if exists(path) {
			return fmt.Errorf("two notes would both be saved as %s; give each an id of its own", name)
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		return os.WriteFile(path, data, 0o600)
	}
}

func readBrat(file *source.File) iter.Seq2[*casebook.Document, error] {
	return func(yield func(*casebook.Document, error) bool) { yield(readBratNote(file.Path, file.Options)) }
}

// readBratNote reads the .txt and .ann files that share the path's stem.
func readBratNote(path string, options ReadOptions) (*casebook.Document, error) {
	doc := &casebook.Document{ID: source.Stem(path)}
	textPath, annPath := withExtension(path, ".txt"), withExtension(path, ".ann")
	fail := func(where string, err error) (*casebook.Document, error) {
		return nil, &casebook.NoteError{ID: doc.ID, Where: where, Err: err}
	}
	var err error
	if doc.Text, err = readWithMark(textPath, options); errors.Is(err, os.ErrNotExist) {
		return fail(annPath, fmt.Errorf("its text is missing: put %s beside it", filepath.Base(textPath)))
	} else if err != nil {
		return fail(textPath, err)
	}
	ann, err := readWithMark(annPath, options)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return fail(annPath, err)
	}
	remark, err := brat.Parse(doc, ann)
	if err != nil {
		return fail(placeFaults(annPath, err))
	}
	if remark != "" && options.Warn != nil {
		options.Warn(annPath + ": " + remark)
	}
	if err := brat.Restore(doc, filepath.Dir(path), doc.ID); err != nil {
		return fail("", err)
	}
	return doc, nil
}

// readWithMark reads a whole file, and keeps the byte order mark of UTF-8, which brat's offsets count.
func readWithMark(path string, options ReadOptions) (string, error) {
	const mark = "\uFEFF"
	file, err := source.Open(path, options)
	if err != nil {
		return "", err
	}
	defer file.Close()
	kept := ""
	if raw, ok := file.Raw().(interface{ Peek(int) ([]byte, error) }); ok {
		if head, _ := raw.Peek(len(mark)); string(head) == mark {
			kept = mark
		}
	}
	text, err := file.Text()
	return kept + text, err
}

// placeFaults names the file and line of each of the faults that err joins.
func placeFaults(path string, err error) (where string, message error) {
	faults := []error{err}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		faults = joined.Unwrap()
	}
	var others strings.Builder
	for i, fault := range faults {
		placed, ok := errors.AsType[*source.LineError](fault)
		if !ok {
			return path, err
		}
		if i == 0 {
			where, message = fmt.Sprintf("%s:%d", path, placed.Line), placed.Err
		} else {
			fmt.Fprintf(&others, "; %s:%d: %v", path, placed.Line, placed.Err)
		}
	}
	return where, fmt.Errorf("%w%s", message, others.String())
}

// bratFolder is what reading a brat note needs to know of the folder that the user named.
type bratFolder struct {
	// copies has, under the path of a note's first copy, every annotator's copy; the other paths have none.
	copies map[string][]annotatorCopy
	// configs has the folder whose configuration the note at a path carries.
	configs map[string]string
}

type annotatorCopy struct{ annotator, path string }

// surveyBrat finds the folders among paths that hold a subfolder for each
// annotator: those in which two subfolders have the same note.
func surveyBrat(paths, files []string, options ReadOptions) bratFolder {
	b := bratFolder{map[string][]annotatorCopy{}, map[string]string{}}
	if options.From != "" && options.From != "brat" {
		return b
	}
	for _, folder := range paths {
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			continue
		}
		copies, shared, first := map[string][]annotatorCopy{}, false, true
		for _, path := range files {
			below, err := filepath.Rel(folder, path)
			if err != nil || !filepath.IsLocal(below) || source.Extension(path) != ".txt" {
				continue
			}
			if first && isBrat(path) {
				b.configs[path], first = folder, false
			}
			if annotator, name, nested := strings.Cut(filepath.ToSlash(below), "/"); nested {
				earlier := copies[name]
				shared = shared || len(earlier) > 0 && isBrat(path) && sameContent(earlier[0].path, path)
				copies[name] = append(earlier, annotatorCopy{annotator, path})
			}
		}
		for _, list := range copies {
			for i := 0; shared && i < len(list); i++ {
				b.copies[list[i].path] = nil
				b.copies[list[0].path] = list
				if config, ok := b.configs[list[i].path]; ok {
					b.configs[list[0].path] = config
				}
			}
		}
	}
	return b
}

func sameContent(a, b string) bool {
	first, errFirst := os.ReadFile(a)
	second, errSecond := os.ReadFile(b)
	return errFirst == nil && errSecond == nil && string(first) == string(second)
}

// covers reports whether [bratFolder.read] must read the path, rather than its format.
func (b bratFolder) covers(path string) bool {
	_, isCopy := b.copies[path]
	return isCopy || b.configs[path] != ""
}

// read yields the note at path with all of its copies, or nothing if an earlier path did.
func (b bratFolder) read(file *source.File) iter.Seq2[*casebook.Document, error] {
	return func(yield func(*casebook.Document, error) bool) {
		var doc *casebook.Document
		var err error
		switch copies, isCopy := b.copies[file.Path]; {
		case !isCopy:
			doc, err = readBratNote(file.Path, file.Options)
		case len(copies) == 0:
			return
		default:
			doc, err = mergeCopies(copies, file.Options)
		}
		if folder := b.configs[file.Path]; err == nil && folder != "" {
			if err := brat.KeepConfig(doc, folder); err != nil {
				file.Warnf("the configuration is left out: %v", err)
			}
		}
		yield(doc, err)
	}
}

// mergeCopies leaves out the annotators who have no .ann file, since they have not started.
func mergeCopies(copies []annotatorCopy, options ReadOptions) (doc *casebook.Document, err error) {
	for _, c := range copies {
		if !isBrat(c.path) {
			continue
		}
		work, err := readBratNote(c.path, options)
		if err != nil {
			return nil, err
		}
		if doc, err = brat.Merge(doc, work, c.annotator); err != nil {
			return nil, &casebook.NoteError{ID: work.ID, Where: c.path, Err: err}
		}
	}
	if doc == nil {
		return readBratNote(copies[0].path, options)
	}
	return doc, nil
}
