package format

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"casebook"
	"casebook/format/field"
	"casebook/format/source"
	"casebook/format/table"
)

type (
	wireForm struct {
		casebook.Form
		Items   []wireItem   `json:"items"`
		Unknown casebook.Ext `json:",embed"`
	}
	wireItem struct {
		casebook.Item
		Options []wireOption `json:"options"`
		Unknown casebook.Ext `json:",embed"`
	}
	wireOption struct {
		casebook.Option
		Unknown casebook.Ext `json:",embed"`
	}
)

// ReadForm reads and validates a form. One without an id takes the file's stem.
func ReadForm(path string) (*casebook.Form, error) { return ReadFormWith(path, ReadOptions{}) }

// ReadFormWith is [ReadForm] with a format, an encoding or another standard input.
func ReadFormWith(path string, options ReadOptions) (*casebook.Form, error) {
	file, err := source.Open(path, options)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if options.From == "" {
		options.From = FormsIn.recognise(file)
	}
	if options.From == "" && (path == source.Stdin || source.Extension(path) == "") {
		if options.From = "yaml"; sniff(file) == "jsonl" {
			options.From = "json"
		} else if head, _ := file.Peek(file.Buffered()); table.HasHeader(head, table.Options{IsHeader: isFormHeader}) {
			options.From = "csv"
		}
	}
	format, err := FormsIn.Choose(options.From, path)
	if err != nil {
		return nil, err
	}
	return format.ReadForm(file)
}

// WriteForm writes a form. Standard output gets JSON by default.
func WriteForm(path string, form *casebook.Form, options WriteOptions) error {
	format, err := options.forForm(form, path).choose(FormsOut, path, "json")
	if err != nil {
		return err
	}
	var data []byte
	var losses field.Losses
	if format.ExportForm != nil {
		data, err = format.ExportForm(form, &losses)
	} else {
		data, err = format.EncodeForm(form)
	}
	if err != nil {
		return err
	}
	file, err := options.create(path)
	if err != nil {
		return err
	}
	defer file.Abort()
	if _, err := file.Write(data); err != nil {
		return err
	}
	options.warn(losses.String())
	return file.Close()
}

func encodeFormJSON(form *casebook.Form) ([]byte, error) { return MarshalReport(form) }

func readFormJSON(file *source.File) (*casebook.Form, error) {
	content, err := file.Text()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Where(), err)
	}
	data := []byte(content)
	if err := json.Unmarshal(data, new(jsontext.Value)); err != nil {
		file.Line = errorLine(data, err)
		return nil, fmt.Errorf("%s: %w", file.Where(), explainJSON(data, err))
	}
	return decodeForm(file, data, func() map[jsontext.Pointer]int { return pointerLines(data) })
}

// decodeForm decodes well-formed JSON. lines, called only on failure, gives the line of each value in the user's file.
func decodeForm(file *source.File, data []byte, lines func() map[jsontext.Pointer]int) (*casebook.Form, error) {
	var wire wireForm
	var faults []error
	if err := json.Unmarshal(data, &wire, decoding); err != nil {
		fault := &casebook.FormError{Message: explainJSON(data, err).Error()}
		if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
			fault.Path = string(wrong.JSONPointer)
		}
		faults = []error{fault}
	} else {
		form := wire.form(source.Stem(file.Path))
		joined, invalid := form.Validate().(interface{ Unwrap() []error })
		if !invalid {
			wire.warnOfUnknownKeys(file)
			return form, nil
		}
		faults = joined.Unwrap()
	}
	lineOf := lines()
	for i, err := range faults {
		fault, _ := errors.AsType[*casebook.FormError](err)
		pointer := jsontext.Pointer(fault.Path)
		for lineOf[pointer] == 0 && pointer != "" {
			pointer = pointer.Parent()
		}
		file.Line = max(1, lineOf[pointer])
		faults[i] = fmt.Errorf("%s: %w", file.Where(), err)
	}
	return nil, errors.Join(faults...)
}

func (w *wireForm) form(stem string) *casebook.Form {
	form := w.Form
	if form.Ext = mergeExt(form.Ext, w.Unknown); form.ID == "" {
		form.ID = stem
	}
	for _, wire := range w.Items {
		item := wire.Item
		item.Ext = mergeExt(item.Ext, wire.Unknown)
		item.Type = casebook.ItemType(table.Key(string(item.Type))) // "Yes/No" is yesno
		item.Pick = casebook.Pick(strings.ToLower(strings.TrimSpace(string(item.Pick))))
		for _, option := range wire.Options {
			option.Ext = mergeExt(option.Ext, option.Unknown)
			item.Options = append(item.Options, option.Option)
		}
		form.Items = append(form.Items, item)
	}
	return &form
}

// warnOfUnknownKeys keeps a misspelt hint from being ignored in silence.
func (w *wireForm) warnOfUnknownKeys(file *source.File) {
	unknown := casebook.Ext{}
	for _, item := range w.Items {
		maps.Copy(unknown, item.Unknown)
		for _, option := range item.Options {
			maps.Copy(unknown, option.Unknown)
		}
	}
	if file.Line = 0; len(unknown) > 0 {
		file.Warnf(`items have keys that Casebook does not use: %s; correct their spelling, or put them under "ext"`, strings.Join(slices.Sorted(maps.Keys(unknown)), ", "))
	}
}

// errorLine gives the line of a syntax error.
func errorLine(data []byte, err error) int {
	offset := 0
	if broken, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset = min(int(broken.ByteOffset), len(data))
	}
	return bytes.Count(data[:offset], []byte("\n")) + 1
}

func pointerLines(data []byte) map[jsontext.Pointer]int {
	lines := map[jsontext.Pointer]int{}
	decoder := jsontext.NewDecoder(bytes.NewReader(data))
	for line, counted := 1, int64(0); ; counted = decoder.InputOffset() {
		if _, err := decoder.ReadToken(); err != nil {
			return lines
		}
		line += bytes.Count(data[counted:decoder.InputOffset()], []byte("\n"))
		if decoder.StackDepth() > maxFormDepth {
			continue
		}
		if pointer := decoder.StackPointer(); lines[pointer] == 0 {
			lines[pointer] = line
		}
	}
}
