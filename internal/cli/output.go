package cli

import (
	"errors"
	"iter"
	"strings"

	"github.com/spf13/cobra"

	"casebook"
	"casebook/format"
	"casebook/internal/output"
	"casebook/internal/terminal"
)

// destination holds the flags that say where results go.
type destination struct {
	path, to string
	use      format.Use
	app      *app
	// records and review are for a REDCap import file.
	records *format.Records
	review  string
}

// outputFlags adds -o and --to, for format.DocumentsOut, AnswersOut or FormsOut.
func (a *app) outputFlags(cmd *cobra.Command, use format.Use) *destination {
	out := &destination{app: a, use: use}
	cmd.Flags().StringVarP(&out.path, "output", "o", "", "`FILE` to write (default standard output)")
	choiceFlag(cmd, &out.to, "to", "format of the output, if its name does not say", use.Names()...)
	return out
}

// options gives the settings for package format. inputs are the paths that the output may not replace.
func (out *destination) options(inputs []string) (format.WriteOptions, error) {
	if !output.IsStdout(out.path) {
		if _, err := out.use.Choose(out.to, out.path); err != nil {
			return format.WriteOptions{}, usageError{err}
		}
	}
	return format.WriteOptions{To: out.to, Stdout: out.app.stdout, Inputs: inputs, Warn: out.app.warn, Records: out.records, Review: out.review}, nil
}

// writeDocuments writes a stream, and reports and leaves out the notes that failed.
func (out *destination) writeDocuments(docs iter.Seq2[*casebook.Document, error], inputs ...string) error {
	options, err := out.options(inputs)
	if err != nil {
		return err
	}
	w, err := format.CreateDocuments(out.path, options)
	if err != nil {
		return err
	}
	target, _ := out.use.Choose(out.to, out.path) // standard output's default holds everything
	return writeAll(out, w, func(yield func(*casebook.Document, error) bool) {
		warn, empty := target.NoAnnotations, true
		for doc, err := range skipFailed(out.app, docs) {
			if empty = false; warn && err == nil && len(doc.Spans) > 0 {
				out.app.warn(target.Name + " cannot hold spans and relations, so they are left out; JSONL keeps them")
				warn = false
			}
			if !yield(doc, err) {
				return
			}
		}
		if empty && out.app.failedNotes > 0 {
			yield(nil, errors.New("every note failed, so nothing was written"))
		}
	})
}

// writeSheets writes filled forms, as a readable table if they go to a
// terminal. A note that failed is reported, and gets a line with its error.
func (out *destination) writeSheets(form *casebook.Form, sheets iter.Seq2[*casebook.Sheet, error], inputs ...string) error {
	options, err := out.options(inputs)
	if err != nil {
		return err
	}
	if options.To == "" && out.toTerminal() {
		options.To = "table"
	}
	w, err := format.CreateAnswers(out.path, form, options)
	if err != nil {
		return err
	}
	return writeAll(out, w, func(yield func(*casebook.Sheet, error) bool) {
		for sheet, err := range sheets {
			if failure, ok := errors.AsType[*casebook.NoteError](err); ok {
				out.app.noteFailed(err)
				sheet, err = &casebook.Sheet{Filled: casebook.Filled{ID: failure.ID, Form: form.ID, Error: failure.Error()}}, nil
			} else if err == nil && sheet.Error != "" {
				out.app.noteFailed(&casebook.NoteError{ID: sheet.ID, Err: errors.New(sheet.Error)})
			}
			if !yield(sheet, err) {
				return
			}
		}
	})
}

// writeForm writes one form.
func (out *destination) writeForm(form *casebook.Form, inputs ...string) error {
	options, err := out.options(inputs)
	if err != nil {
		return err
	}
	return format.WriteForm(out.path, form, options)
}

func (out *destination) toTerminal() bool {
	return output.IsStdout(out.path) && terminal.Is(out.app.stdout)
}

func writeAll[T any](out *destination, w *format.Writer[T], values iter.Seq2[T, error]) error {
	defer w.Abort()
	progress := out.app.progress("notes", 0)
	defer progress.done()
	shown := !out.toTerminal() // results on the terminal are their own progress
	for value, err := range values {
		if err != nil {
			return err
		}
		if err := w.Write(value); err != nil && !out.app.noteFailed(err) {
			return err
		}
		if shown {
			progress.add(1)
		}
	}
	if err := w.Close(); err != nil {
		return err
	}
	for line := range strings.Lines(w.Lost()) {
		out.app.warn(strings.TrimSpace(line))
	}
	return nil
}
