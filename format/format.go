// Package format reads and writes Casebook's files: documents, forms and
// answers. Offsets are code points in files and bytes in Go.
package format

import (
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"casebook"
	"casebook/format/fhir"
	"casebook/format/field"
	"casebook/format/odm"
	"casebook/format/pubtator"
	"casebook/format/redcap"
	"casebook/format/source"
	"casebook/internal/output"
)

// formats lists every format. Where two share an extension, the first that claims the file wins.
var formats = []Format{
	{Name: "jsonl", Extensions: []string{".jsonl", ".ndjson"}, ReadDocuments: readJSONL, EncodeDocuments: encodeJSONL, EncodeAnswers: encodeAnswersJSONL},
	{Name: "json", Extensions: []string{".json"}, ReadDocuments: readJSONL, ReadForm: readFormJSON, EncodeForm: encodeFormJSON},
	{Name: "yaml", Extensions: []string{".yaml", ".yml"}, ReadForm: readFormYAML, EncodeForm: encodeFormYAML},
	{Name: "csv", Extensions: []string{".csv"}, ReadDocuments: readTable, EncodeDocuments: encodeTable(','), EncodeAnswers: encodeAnswersTable(','),
		ReadForm: placed(readFormTable), ExportForm: exportFormTable(','), NoAnnotations: true},
	{Name: "tsv", Extensions: []string{".tsv", ".tab"}, ReadDocuments: readTable, EncodeDocuments: encodeTable('\t'), EncodeAnswers: encodeAnswersTable('\t'),
		ReadForm: placed(readFormTable), ExportForm: exportFormTable('\t'), NoAnnotations: true},
	{Name: "xlsx", Extensions: []string{".xlsx", ".xlsm", ".xls"}, ReadDocuments: readTable, ReadForm: placed(readFormTable), ExportForm: exportFormWorkbook, EncodeAnswers: encodeAnswersWorkbook},
	{Name: "docx", Extensions: []string{".docx", ".doc"}, ReadDocuments: readBinary(wordText)},
	{Name: "pdf", Extensions: []string{".pdf"}, ReadDocuments: readBinary(pdfText)},
	{Name: "redcap", Extensions: []string{".csv"}, ReadForm: placed(readFormTable), ExportForm: redcap.WriteDictionary, ExportAnswers: exportImportFile},
	{Name: "fhir", Extensions: jsonExtensions, Recognises: isFHIR, ReadDocuments: readFHIRNotes, ReadForm: placed(readQuestionnaire), ExportForm: fhir.WriteQuestionnaire, ExportAnswers: exportResponses},
	{Name: "odm", Extensions: []string{".xml", ".odm"}, Recognises: isXML, ReadForm: placed(readODM), ExportForm: odm.WriteForm, EncodeAnswers: encodeClinicalData},
	{Name: "cl4health", Extensions: []string{".jsonl"}, EncodeAnswers: encodeSubmission},
	bratFormat,
	xmiFormat,
	{Name: "conll", Extensions: []string{".conll", ".iob", ".iob2", ".bio"}, ReadDocuments: readCoNLL, EncodeDocuments: encodeCoNLL},
	{Name: "txt", Extensions: []string{".txt", ".text"}, ReadDocuments: readText, DocumentFiles: textFiles, NoAnnotations: true},
	{Name: "labelstudio", Extensions: jsonExtensions, Recognises: isLabelStudio, ReadDocuments: readLabelStudio},
	{Name: "doccano", Extensions: jsonExtensions, Recognises: isDoccano, ReadDocuments: readDoccano},
	{Name: "pubtator", Extensions: []string{".pubtator", ".txt"}, Recognises: pubtator.Recognises, ReadDocuments: pubtator.Read},
	{Name: "table", Extensions: []string{".txt"}, EncodeAnswers: encodeAnswersText},
	{Name: "html", Extensions: []string{".html", ".htm"}, EncodeAnswers: encodeAnswersHTML},
}

var jsonExtensions = []string{".json", ".jsonl", ".ndjson"}

// Format is one kind of file. It sets the functions for what it can do.
type Format struct {
	Name       string
	Extensions []string // lower case, with the dot
	// Claims, if set, must also accept a path for its extension to select this format.
	Claims func(path string) bool
	// Recognises, if set, knows the start of a file, and so wins over the formats that share its extension.
	Recognises func(head []byte) bool
	// Companions are extensions of files that the format reads by itself, and that a folder's listing passes over.
	Companions []string
	// Accompanies, if set, recognises more such files.
	Accompanies func(path string) bool

	// ReadDocuments yields a file's documents. An error made by File.NoteError
	// concerns one note; any other concerns the rest of the file.
	ReadDocuments func(*source.File) iter.Seq2[*casebook.Document, error]
	// EncodeDocuments writes all documents to one file.
	EncodeDocuments func(io.Writer) Encoder[*casebook.Document]
	// NoAnnotations is set if the format cannot hold spans and relations.
	NoAnnotations bool
	// DocumentFiles gives the files of one document by extension, for formats that are folders.
	DocumentFiles func(*casebook.Document) (map[string][]byte, error)
	// EncodeFolder writes a folder that also has files which its documents share.
	EncodeFolder func(*output.Folder) Encoder[*casebook.Document]

	ReadForm      func(*source.File) (*casebook.Form, error)
	EncodeForm    func(*casebook.Form) ([]byte, error)
	EncodeAnswers func(io.Writer, *casebook.Form) Encoder[*casebook.Sheet]
	// ExportForm is EncodeForm for a format that cannot hold every form.
	ExportForm func(*casebook.Form, *field.Losses) ([]byte, error)
	// ExportAnswers is EncodeAnswers for a format that depends on the output's path or options.
	ExportAnswers func(w io.Writer, form *casebook.Form, path string, options WriteOptions) Encoder[*casebook.Sheet]
}

// Encoder writes a stream of values in some format.
type Encoder[T any] = interface {
	Encode(T) error
	// Finish writes whatever follows the last value.
	Finish() error
}

// ReadOptions say how to read. The zero value suits most files.
type ReadOptions = source.Options

// Use is something that a format can do.
type Use struct {
	what string
	flag string
	can  func(Format) bool
}

// The uses.
var (
	DocumentsIn  = Use{"read notes", "--from", func(f Format) bool { return f.ReadDocuments != nil }}
	DocumentsOut = Use{"write notes", "--to", func(f Format) bool {
		return f.EncodeDocuments != nil || f.DocumentFiles != nil || f.EncodeFolder != nil
	}}
	FormsIn    = Use{"read a form", "a file extension", func(f Format) bool { return f.ReadForm != nil }}
	FormsOut   = Use{"write a form", "--to", func(f Format) bool { return f.EncodeForm != nil || f.ExportForm != nil }}
	AnswersOut = Use{"write answers", "--to", func(f Format) bool { return f.EncodeAnswers != nil || f.ExportAnswers != nil }}
)

// Names lists the formats that have this use.
func (u Use) Names() []string {
	var names []string
	for _, f := range formats {
		if u.can(f) {
			names = append(names, f.Name)
		}
	}
	return names
}

// Choose returns the named format or, if name is empty, the one that the path suggests.
func (u Use) Choose(name, path string) (Format, error) {
	for _, f := range formats {
		if u.can(f) && (strings.EqualFold(name, f.Name) || name == "" && f.suits(path)) {
			// Excel refuses, or warns of, a workbook under the name of an older or macro-enabled one.
			if f.Name == "xlsx" && u.flag == "--to" && f.suits(path) && source.Extension(path) != ".xlsx" {
				return Format{}, fmt.Errorf("%s: Casebook writes only the current Excel format, so end its name in .xlsx", path)
			}
			return f, nil
		}
	}
	choices := strings.Join(u.Names(), ", ")
	if name != "" {
		return Format{}, fmt.Errorf("cannot %s as %q (have %s)", u.what, name, choices)
	}
	return Format{}, fmt.Errorf("%s: cannot tell from the name how to %s; name the format with %s (have %s)", path, u.what, u.flag, choices)
}

// recognise names the format that knows the start of a file, or returns "". It waits for no more than the first bytes of a pipe.
func (u Use) recognise(file *source.File) string {
	if name := sniffBinary(file); name != "" {
		return name
	}
	_, _ = file.Peek(1)
	head, _ := file.Peek(file.Buffered())
	extension := source.Extension(file.Path)
	for _, f := range formats {
		if u.can(f) && f.Recognises != nil && (extension == "" || slices.Contains(f.Extensions, extension)) && f.Recognises(head) {
			return f.Name
		}
	}
	return ""
}

func (f Format) suits(path string) bool {
	return slices.Contains(f.Extensions, source.Extension(path)) && (f.Claims == nil || f.Claims(path))
}
