package brat

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"casebook"
)

// The files of a brat folder besides its notes.
const (
	annotationConf = "annotation.conf"
	visualConf     = "visual.conf"
	// extrasFolder is hidden, so brat does not list it as a collection.
	extrasFolder = ".casebook"
	// generated heads the configuration that a Writer made up, which need not be carried on.
	generated = "# Made by Casebook from the annotations in this folder.\n"
)

var configFiles = []string{annotationConf, visualConf, "tools.conf", "kb_shortcuts.conf"}

// Writer writes documents as the files of one folder. A document with several
// annotators' work goes into a subfolder for each of them.
type Writer struct {
	// Config, if set, declares types to offer besides those that the documents use.
	Config *Config
	// Prefix goes before the name of the next document's files. brat lists them by name.
	Prefix string

	put     func(name string, data []byte) error
	used    usage
	configs map[string]string
}

// NewWriter returns a writer that saves each file through put. Names are relative, with slashes.
func NewWriter(put func(name string, data []byte) error) *Writer {
	return &Writer{put: put, used: usage{}, configs: map[string]string{}}
}

// Encode writes a document's .txt and .ann files.
func (w *Writer) Encode(doc *casebook.Document) error {
	for _, name := range configFiles {
		if conf := getExt(doc.Ext, extConfig+name); conf != "" && w.configs[name] == "" {
			w.configs[name] = conf
		}
	}
	if !isPerAnnotator(doc) {
		return w.write(doc, "")
	}
	for _, annotator := range doc.Annotators {
		if err := w.write(workOf(doc, annotator), annotator); err != nil {
			return err
		}
	}
	return nil
}

// FileName returns an id as a file can be called on any system.
func FileName(id string) string {
	name := strings.Map(func(c rune) rune {
		if c < ' ' || strings.ContainsRune(`/\:*?"<>|`, c) {
			return '_'
		}
		return c
	}, id)
	if name == "" || name[0] == '.' || name[0] == '~' { // readers pass over hidden files
		name = "_" + name
	}
	return name
}

func (w *Writer) write(doc *casebook.Document, annotator string) error {
	folder, stem := "", w.Prefix+FileName(doc.ID)
	if annotator != "" {
		folder = annotator + "/"
	}
	r := render(doc)
	extras, err := extrasOf(r, stem, annotator)
	if err != nil {
		return &casebook.NoteError{ID: doc.ID, Err: err}
	}
	w.used.note(doc)
	if err := w.put(folder+stem+".txt", []byte(doc.Text)); err != nil {
		return err
	}
	if extras != nil {
		if err := w.put(folder+extrasFolder+"/"+stem+".json", extras); err != nil {
			return err
		}
	}
	return w.put(folder+stem+".ann", []byte(r.out.String()))
}

// Finish writes annotation.conf and visual.conf, so that brat opens the folder as it is.
func (w *Writer) Finish() error {
	config, header := cmp.Or(w.Config, &Config{}), generated
	if source := w.configs[annotationConf]; source != "" && w.Config == nil {
		var err error
		if config, err = ParseConfig(source); err != nil {
			return fmt.Errorf("%s: %w", annotationConf, err)
		}
		header = ""
	} else {
		config = &Config{slices.Clone(config.Entities), slices.Clone(config.Relations), slices.Clone(config.Events), slices.Clone(config.Attributes)}
		if !slices.ContainsFunc(config.Relations, func(t Type) bool { return t.Name == allowOverlap.Name }) {
			config.Relations = append(config.Relations, allowOverlap)
		}
	}
	if added := config.declare(w.used); added || header != "" {
		w.configs[annotationConf] = header + config.String()
	}
	w.configs[visualConf] = cmp.Or(w.configs[visualConf], generated+config.Visual())
	for _, name := range slices.Sorted(maps.Keys(w.configs)) {
		if err := w.put(name, []byte(w.configs[name])); err != nil {
			return err
		}
	}
	return nil
}

// isPerAnnotator reports whether everything in a document is the work of one of its annotators, kept apart.
func isPerAnnotator(doc *casebook.Document) bool {
	by := map[string]string{}
	for _, s := range doc.Spans {
		if by[s.ID] = s.By; !slices.Contains(doc.Annotators, s.By) {
			return false
		}
	}
	if slices.ContainsFunc(doc.Relations, func(r casebook.Relation) bool { return r.By != by[r.From] || r.By != by[r.To] }) ||
		slices.ContainsFunc(doc.Annotators, func(name string) bool { return name != FileName(name) }) {
		return false
	}
	fromFolder := len(doc.Spans) > 0 && strings.HasPrefix(doc.Spans[0].ID, doc.Spans[0].By+"/")
	return len(doc.Annotators) > 1 || fromFolder
}

// workOf undoes [Merge] for one annotator.
func workOf(doc *casebook.Document, annotator string) *casebook.Document {
	work, prefix := *doc, annotator+"/"
	work.Spans, work.Relations = nil, nil
	for _, s := range doc.Spans {
		if s.By == annotator {
			s.ID = strings.TrimPrefix(s.ID, prefix)
			work.Spans = append(work.Spans, s)
		}
	}
	for _, r := range doc.Relations {
		if r.By == annotator {
			r.ID, r.From, r.To = strings.TrimPrefix(r.ID, prefix), strings.TrimPrefix(r.From, prefix), strings.TrimPrefix(r.To, prefix)
			work.Relations = append(work.Relations, r)
		}
	}
	return &work
}

// Merge adds one annotator's copy of a note to doc, and returns it; doc is nil
// for the first copy. Ids get the annotator's name, and a suggestion that the
// annotator left standing counts as accepted.
func Merge(doc, work *casebook.Document, annotator string) (*casebook.Document, error) {
	if doc == nil {
		doc = &casebook.Document{ID: work.ID, Lang: work.Lang, Text: work.Text, Meta: work.Meta, Ext: work.Ext}
	}
	if work.Text != doc.Text {
		return nil, fmt.Errorf("the text in the folder of %s is not that of %s, so their spans cannot be compared", annotator, doc.Annotators[0])
	}
	doc.Annotators = append(doc.Annotators, annotator)
	own := func(id string) string {
		if id == "" {
			return ""
		}
		return annotator + "/" + id
	}
	sign := func(p *casebook.Provenance) {
		if p.By != annotator && p.Status == casebook.Suggested {
			p.Status, p.Origin = casebook.Accepted, cmp.Or(p.Origin, p.By)
		}
		p.By = annotator
	}
	for _, s := range work.Spans {
		s.ID = own(s.ID)
		sign(&s.Provenance)
		doc.Spans = append(doc.Spans, s)
	}
	for _, r := range work.Relations {
		r.ID, r.From, r.To = own(r.ID), own(r.From), own(r.To)
		sign(&r.Provenance)
		doc.Relations = append(doc.Relations, r)
	}
	return doc, nil
}

// Restore adds what a [Writer] saved beside the note at path because standoff has no place for it.
func Restore(doc *casebook.Document, folder, stem string) error {
	path := filepath.Join(folder, extrasFolder, stem+".json")
	saved, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = restore(doc, saved)
	}
	if err != nil {
		return fmt.Errorf("%s: %w; delete it to read the .ann file alone", path, err)
	}
	return nil
}

// KeepConfig puts a folder's configuration files into a document, for a [Writer] to write again.
func KeepConfig(doc *casebook.Document, folder string) error {
	for _, name := range configFiles {
		conf, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil || strings.HasPrefix(string(conf), generated) {
			continue
		}
		if name == annotationConf {
			if _, err := ParseConfig(string(conf)); err != nil {
				return fmt.Errorf("%s: %w", filepath.Join(folder, name), err)
			}
		}
		setExt(&doc.Ext, extConfig+name, strings.ToValidUTF8(string(conf), "?"))
	}
	return nil
}
