package format

import (
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"casebook"
	"casebook/format/brat"
	"casebook/format/source"
	"casebook/internal/output"
)

// WriteOptions say how to write. The zero value suits most files.
type WriteOptions struct {
	// To names the format. By default it comes from the path's extension.
	To string
	// Stdout is written for the paths "" and "-"; nil means the process's own.
	Stdout io.Writer
	// Inputs are the files and folders being read, which the output may not replace.
	Inputs []string
	// Brat, if set, declares what a brat project offers besides the labels in use.
	Brat *brat.Config
	// Records, if set, keep a REDCap import file to what they lack.
	Records *Records
	// Review is where disagreements with Records go. By default it is beside the output, as NAME.review.csv.
	Review string
	// Warn, if set, is told what a form's format cannot hold.
	Warn func(message string)
}

func (o WriteOptions) warn(lines string) {
	for line := range strings.Lines(lines) {
		if o.Warn != nil {
			o.Warn(strings.TrimSpace(line))
		}
	}
}

// forForm makes a .csv file REDCap's if the form has a record id, as one from REDCap does, or if there are records.
func (o WriteOptions) forForm(form *casebook.Form, path string) WriteOptions {
	if o.To == "" && (form.Key != "" || o.Records != nil) && source.Extension(path) == ".csv" {
		o.To = "redcap"
	}
	return o
}

// Writer writes a stream of values to a file that appears, readable by its
// owner only, when it is closed. Defer Abort, which does nothing after Close.
type Writer[T any] struct {
	encoder Encoder[T]
	target  interface {
		Close() error
		Abort()
	}
}

// Write adds a value.
func (w *Writer[T]) Write(value T) error { return w.encoder.Encode(value) }

// Close completes the output and makes it appear.
func (w *Writer[T]) Close() error {
	defer w.release()
	if err := w.encoder.Finish(); err != nil {
		w.Abort()
		return err
	}
	return w.target.Close()
}

// Lost has a line for each kind of thing that the format could not hold. Ask after Close.
func (w *Writer[T]) Lost() string {
	if lossy, ok := w.encoder.(interface{ Lost() string }); ok {
		return lossy.Lost()
	}
	return ""
}

// Abort discards the output, and leaves an earlier file of that name as it was.
func (w *Writer[T]) Abort() {
	w.release()
	w.target.Abort()
}

// release frees what the encoder has set aside.
func (w *Writer[T]) release() {
	if holder, ok := w.encoder.(interface{ release() }); ok {
		holder.release()
	}
}

// CreateDocuments starts writing documents. Standard output gets JSONL by default.
func CreateDocuments(path string, options WriteOptions) (*Writer[*casebook.Document], error) {
	format, err := options.choose(DocumentsOut, path, "jsonl")
	if err != nil {
		return nil, err
	}
	if format.EncodeDocuments == nil || format.EncodeFolder != nil && !output.IsStdout(path) && !slices.Contains(format.Extensions, source.Extension(path)) {
		if output.IsStdout(path) || options.To == "" && filepath.Ext(path) != "" {
			return nil, errors.New(format.Name + " is written as a file for each note; use --to " + format.Name + " -o FOLDER")
		}
		folder, err := output.CreateFolder(path)
		if err != nil {
			return nil, err
		}
		if format.EncodeFolder != nil {
			encoder := format.EncodeFolder(folder)
			if project, ok := encoder.(*brat.Writer); ok {
				project.Config = options.Brat
			}
			return &Writer[*casebook.Document]{encoder, folder}, nil
		}
		return &Writer[*casebook.Document]{folderEncoder{folder, format}, folder}, nil
	}
	file, err := options.create(path)
	if err != nil {
		return nil, err
	}
	return &Writer[*casebook.Document]{format.EncodeDocuments(file), file}, nil
}

// CreateAnswers starts writing filled forms. Standard output gets JSONL by default.
func CreateAnswers(path string, form *casebook.Form, options WriteOptions) (*Writer[*casebook.Sheet], error) {
	format, err := options.forForm(form, path).choose(AnswersOut, path, "jsonl")
	if err != nil {
		return nil, err
	}
	file, err := options.create(path)
	if err != nil {
		return nil, err
	}
	if format.ExportAnswers != nil {
		return &Writer[*casebook.Sheet]{format.ExportAnswers(file, form, path, options), file}, nil
	}
	return &Writer[*casebook.Sheet]{format.EncodeAnswers(file, form), file}, nil
}

func (o WriteOptions) choose(use Use, path, onStdout string) (Format, error) {
	if o.To == "" && output.IsStdout(path) {
		return use.Choose(onStdout, path)
	}
	return use.Choose(o.To, path)
}

func (o WriteOptions) create(path string) (output.Writer, error) {
	var inputs []string
	if !output.IsStdout(path) {
		for _, input := range o.Inputs {
			files, _ := Files([]string{input}, ReadOptions{}) // reading reports an input that is missing
			inputs = append(inputs, files...)
		}
	}
	return output.Create(path, o.Stdout, inputs...)
}

type folderEncoder struct {
	folder *output.Folder
	format Format
}

func (e folderEncoder) Encode(doc *casebook.Document) error {
	files, err := e.format.DocumentFiles(doc)
	if err != nil {
		return &casebook.NoteError{ID: doc.ID, Err: err}
	}
	for extension, data := range files {
		if err := e.folder.WriteFile(doc.ID+extension, data); err != nil {
			return err
		}
	}
	return nil
}

func (folderEncoder) Finish() error { return nil }

// eachValue is an encoder that has nothing to add at the end.
type eachValue[T any] func(T) error

func (e eachValue[T]) Encode(value T) error { return e(value) }
func (eachValue[T]) Finish() error          { return nil }
