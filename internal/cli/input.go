package cli

import (
	"errors"
	"iter"

	"github.com/spf13/cobra"

	"casebook"
	"casebook/format"
)

// input holds the flags that say how notes are read.
type input struct {
	format.ReadOptions
	app *app
}

// inputFlags adds --from, --encoding, --lang and the flags for tables of notes.
func (a *app) inputFlags(cmd *cobra.Command) *input {
	defer section(cmd, readingFlags)()
	in := &input{app: a, ReadOptions: format.ReadOptions{Stdin: a.stdin, Warn: a.warn}}
	flags := cmd.Flags()
	choiceFlag(cmd, &in.From, "from", "format of the input, if its name does not say", format.DocumentsIn.Names()...)
	encodingFlag(cmd, &in.Encoding)
	languageFlag(cmd, &in.Lang, "language of the notes that state none, such as en, it or cs")
	flags.StringVar(&in.IDColumn, "id-column", "", "`NAME` of a table's column of note ids")
	flags.StringVar(&in.TextColumn, "text-column", "", "`NAME` of a table's column of text")
	flags.StringVar(&in.PatientColumn, "patient-column", "", "`NAME` of a table's column of patient ids")
	flags.StringVar(&in.DateColumn, "date-column", "", "`NAME` of a table's column of dates")
	choiceFlag(cmd, &in.DateOrder, "date-order", "order of dates such as 03/04/2024", "dmy", "mdy")
	choiceFlag(cmd, &in.Offsets, "offsets", "what the offsets of a doccano file count", "codepoints", "utf16")
	return in
}

// documents streams the notes with their errors, for a stage that passes errors on to a write method of [destination].
func (in *input) documents(paths []string) iter.Seq2[*casebook.Document, error] {
	return format.ReadDocuments(paths, in.ReadOptions)
}

// readable streams the notes that can be read, and reports the others. Any error that it yields is fatal.
func (in *input) readable(paths []string) iter.Seq2[*casebook.Document, error] {
	return skipFailed(in.app, in.documents(paths))
}

// skipFailed reports and drops the note errors of a stream.
func skipFailed[T any](a *app, values iter.Seq2[T, error]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for value, err := range values {
			if !a.noteFailed(err) && !yield(value, err) {
				return
			}
		}
	}
}

// noteFailed reports whether err concerns one note only. If so it is shown, and the exit status will be 1.
func (a *app) noteFailed(err error) bool {
	if _, ofNote := errors.AsType[*casebook.NoteError](err); !ofNote {
		return false
	}
	a.say("%v", err)
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.failedNotes++
	return true
}

// warnIfEmpty passes a stream on, and warns if it ends with nothing in it.
func (a *app) warnIfEmpty(docs iter.Seq2[*casebook.Document, error], warning string) iter.Seq2[*casebook.Document, error] {
	return func(yield func(*casebook.Document, error) bool) {
		empty := true
		for doc, err := range docs {
			if empty = false; !yield(doc, err) {
				return
			}
		}
		if empty {
			a.warn(warning)
		}
	}
}
