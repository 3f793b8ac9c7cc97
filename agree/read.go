package agree

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"casebook"
	"casebook/format"
	"casebook/format/brat"
	"casebook/format/source"
	"casebook/sample"
)

// Everyone stands for all annotators in [ReadOptions.Finished].
const Everyone = "all"

// ReadOptions configure [Read].
type ReadOptions struct {
	format.ReadOptions
	// Finished names the annotators who have been through their whole assigned
	// folder. For the others, a note that is still as it was handed out is unfinished.
	Finished []string
	// Failed is told of each note that cannot be read. If it is nil, that ends the reading.
	Failed func(error)
}

// Read gathers annotators' work from files that hold several people's spans,
// from a file or folder for each person, or from a folder of those.
func Read(paths []string, options ReadOptions) (*Team, error) {
	options.AllowDuplicates = true
	paths = expand(paths)
	var sources []Source
	for _, path := range paths {
		s, err := readSource(path, len(paths) > 1, options)
		if err != nil {
			return nil, err
		}
		sources = append(sources, s)
	}
	for _, name := range options.Finished {
		if name != Everyone && !slices.ContainsFunc(sources, func(s Source) bool { return s.Name == name }) {
			return nil, fmt.Errorf("%q is said to have finished, but no folder has that name", name)
		}
	}
	return Gather(sources)
}

// IsAssigned reports whether the path is a folder that assign wrote, or one annotator's part of it.
func IsAssigned(path string) bool {
	return sample.IsAssigned(path) || slices.ContainsFunc(children(path), sample.IsAssigned)
}

// expand replaces a folder of annotators by its annotators. Package format
// itself sorts out a plain brat project with a subfolder for each.
func expand(paths []string) []string {
	var expanded []string
	for _, path := range paths {
		inside := children(path)
		if assigned := slices.DeleteFunc(slices.Clone(inside), func(p string) bool { return !sample.IsAssigned(p) }); len(assigned) > 0 {
			expanded = append(expanded, slices.DeleteFunc(inside, func(p string) bool { return !holds(p, ".ann") })...)
			continue
		}
		corpora := slices.DeleteFunc(inside, func(p string) bool { return !holds(p, ".jsonl") })
		if len(paths) == 1 && len(corpora) > 1 {
			expanded = append(expanded, corpora...)
		} else {
			expanded = append(expanded, path)
		}
	}
	return expanded
}

// children lists what is visible in a folder, and nothing for a file.
func children(path string) []string {
	entries, _ := os.ReadDir(path) // reading reports a path that cannot be opened
	var paths []string
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			paths = append(paths, filepath.Join(path, entry.Name()))
		}
	}
	return paths
}

// holds reports whether the path has the extension, or is a folder with a file that has.
func holds(path, extension string) bool {
	return slices.ContainsFunc(append(children(path), path), func(p string) bool { return source.Extension(p) == extension })
}

func readSource(path string, oneOfSeveral bool, options ReadOptions) (Source, error) {
	s := Source{Name: source.Stem(path), Path: filepath.Clean(path), Unfinished: map[string]bool{}}
	for doc, err := range format.ReadDocuments([]string{path}, options.ReadOptions) {
		if _, ofNote := errors.AsType[*casebook.NoteError](err); ofNote && options.Failed != nil {
			options.Failed(err)
			continue
		} else if err != nil {
			return s, err
		}
		s.Docs = append(s.Docs, doc)
	}
	files := children(path)
	if len(files) == 0 {
		return s, nil
	}
	if absolute, err := filepath.Abs(path); err == nil {
		s.Name = filepath.Base(absolute)
	}
	if sample.IsAssigned(path) {
		return s, s.compareWithHandout(options)
	}
	s.Personal = oneOfSeveral && !slices.ContainsFunc(s.Docs, func(d *casebook.Document) bool { return len(d.Annotators) > 1 })
	// brat makes a note's .ann file when it is first opened.
	present := map[string]bool{}
	for _, file := range files {
		present[source.Stem(file)+source.Extension(file)] = true
	}
	for _, doc := range s.Docs {
		name := brat.FileName(doc.ID)
		s.Unfinished[doc.ID] = present[name+".txt"] && !present[name+".ann"]
	}
	return s, nil
}

// compareWithHandout finds what the owner of an assigned folder has finished.
// Leaving a suggestion standing in a finished note accepts it.
func (s *Source) compareWithHandout(options ReadOptions) error {
	handout, err := sample.ReadHandout(s.Path)
	if err != nil {
		return err
	}
	s.Personal, s.Handed = true, map[string][]casebook.Span{}
	docs := map[string]*casebook.Document{}
	for _, doc := range s.Docs {
		docs[doc.ID] = doc
	}
	vouched := slices.Contains(options.Finished, s.Name) || slices.Contains(options.Finished, Everyone)
	for _, handed := range handout {
		s.Handed[handed.ID] = handed.Spans
		doc := docs[handed.ID]
		if doc == nil {
			s.Docs, s.Unfinished[handed.ID] = append(s.Docs, handed), true
			continue
		}
		if !vouched && isAsHanded(doc, handed) {
			s.Unfinished[doc.ID] = true
			continue
		}
		acceptStanding(doc, handed)
	}
	return nil
}

// isAsHanded relies on brat annotations keeping their status only until they are edited.
func isAsHanded(doc, handed *casebook.Document) bool {
	return len(doc.Spans) == len(handed.Spans) && len(doc.Relations) == len(handed.Relations) &&
		!slices.ContainsFunc(doc.Spans, func(s casebook.Span) bool { return s.Status != casebook.Suggested }) &&
		!slices.ContainsFunc(doc.Relations, func(r casebook.Relation) bool { return r.Status != casebook.Suggested })
}

// acceptStanding marks each suggestion in place as accepted, or as corrected if its attributes or note have changed.
func acceptStanding(doc, handed *casebook.Document) {
	suggestions := map[spanKey]casebook.Span{}
	for _, span := range handed.Spans {
		suggestions[keyOf(span)] = span
	}
	for i, span := range doc.Spans {
		if suggestion, found := suggestions[keyOf(span)]; found {
			doc.Spans[i].Status = casebook.Accepted
			if !maps.Equal(span.Attrs, suggestion.Attrs) || span.Note != suggestion.Note || span.Concept != suggestion.Concept {
				doc.Spans[i].Status = casebook.Corrected
			}
		}
	}
}
