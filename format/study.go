package format

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"casebook"
	"casebook/format/field"
	"casebook/format/itemtable"
	"casebook/format/odm"
	"casebook/format/redcap"
	"casebook/format/source"
	"casebook/format/table"
	"casebook/format/visit"
	"casebook/format/xlsx"
	"casebook/internal/output"
)

// placed makes a reader of forms validate its form, and name the file and line in its errors.
func placed(read func(*source.File) (*casebook.Form, error)) func(*source.File) (*casebook.Form, error) {
	return func(file *source.File) (*casebook.Form, error) {
		form, err := read(file)
		if err == nil {
			file.Line, err = 0, form.Validate()
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Where(), err)
		}
		return form, nil
	}
}

func isFormHeader(h table.Header) bool { return redcap.IsDictionary(h) || itemtable.IsHeader(h) }

// readFormTable reads a REDCap dictionary or a plain table of items, whichever the header shows.
func readFormTable(file *source.File) (*casebook.Form, error) {
	rows, err := table.NewReader(file, table.Options{IsHeader: isFormHeader})
	if errors.Is(err, table.ErrNoHeader) {
		return nil, errors.New("found neither the header of a REDCap data dictionary nor columns called id, label and type")
	} else if err != nil {
		return nil, err
	}
	if redcap.IsDictionary(rows.Header) {
		return redcap.ReadDictionary(file, rows)
	}
	return itemtable.Read(file, rows)
}

func exportFormTable(delimiter byte) func(*casebook.Form, *field.Losses) ([]byte, error) {
	return func(form *casebook.Form, losses *field.Losses) (data []byte, _ error) {
		for _, row := range itemtable.Rows(form, losses) {
			data = table.AppendRow(data, delimiter, row...)
		}
		return data, nil
	}
}

func exportFormWorkbook(form *casebook.Form, losses *field.Losses) ([]byte, error) {
	sheet := xlsx.Sheet{Name: "Items", Widths: []float64{22, 50, 12, 40}}
	defer sheet.Close()
	for _, row := range itemtable.Rows(form, losses) {
		if err := sheet.Add(xlsx.Texts(row...)...); err != nil {
			return nil, err
		}
	}
	var out bytes.Buffer
	err := xlsx.Write(&out, &sheet)
	return out.Bytes(), err
}

func isXML(head []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(head), []byte("<")) }

func readODM(file *source.File) (*casebook.Form, error) {
	return odm.ReadForm(file, file.Encoding != "", func(message string) { file.Warnf("%s", message) })
}

func encodeClinicalData(w io.Writer, form *casebook.Form) Encoder[*casebook.Sheet] {
	return odm.NewClinicalData(w, form)
}

// Records is a study's existing data.
type Records = redcap.Records

// ReadRecords reads a REDCap export, or a spreadsheet with a row for each record and a column for each item.
func ReadRecords(path string, form *casebook.Form, options ReadOptions) (*Records, error) {
	file, err := source.Open(path, options)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	records, err := redcap.ReadRecords(file, form, slices.Concat(usualNames()["id"], usualNames()["patient"]))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Where(), err)
	}
	return records, nil
}

// ReadVisits reads a table of date windows, and adds its events to the form. strict refuses those that the form lacks.
func ReadVisits(path string, form *casebook.Form, strict bool, options ReadOptions) (*visit.Table, error) {
	file, err := source.Open(path, options)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	windows, err := visit.Read(file)
	if err == nil {
		file.Line, err = 0, windows.Describe(form, strict)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Where(), err)
	}
	return windows, nil
}

func isTable(path string) bool {
	return slices.Contains([]string{".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls"}, source.Extension(path))
}

// ReadFilled reads filled forms from JSONL, or from a table as [ReadRecords] does.
func ReadFilled(path string, form *casebook.Form, options ReadOptions) ([]casebook.Filled, error) {
	if !isTable(path) {
		return ReadAnswersWith(path, options)
	}
	records, err := ReadRecords(path, form, options)
	if err != nil {
		return nil, err
	}
	return records.Filled(), nil
}

// importFile writes a file for REDCap's import tool and, beside it, what a person must look at.
type importFile struct {
	*redcap.Import
	path    string
	options WriteOptions
}

func exportImportFile(w io.Writer, form *casebook.Form, path string, options WriteOptions) Encoder[*casebook.Sheet] {
	f := &importFile{redcap.NewImport(w, form, options.Records), options.Review, options}
	if f.path == "" && !output.IsStdout(path) {
		f.path = filepath.Join(filepath.Dir(path), source.Stem(path)+".review.csv")
	}
	return f
}

// Finish writes the review even if it is empty, so that an earlier run's does not pass for this one's.
func (f *importFile) Finish() error {
	if err := f.Import.Finish(); err != nil || f.options.Records == nil || f.path == "" {
		return err
	}
	var data []byte
	for _, row := range f.Review {
		data = table.AppendRow(data, ',', row...)
	}
	return output.WriteFile(f.path, f.options.Stdout, data, f.options.Inputs...)
}

func (f *importFile) Lost() string {
	var review field.Losses
	where := "; --review FILE lists them"
	if f.path != "" {
		where = "; see " + f.path
	}
	for _, row := range f.Review[1:] {
		review.Add("not imported ("+row[0]+where+")", strings.TrimSpace(row[1]+" "+row[5]))
	}
	return strings.TrimSpace(f.Import.Lost() + "\n" + review.String() + f.matchAdvice())
}

// matchAdvice names a field that has the ids of patients who were not found.
func (f *importFile) matchAdvice() string {
	const tries = 20 // each reads all records
	for _, row := range f.Review[1:min(len(f.Review), 1+tries)] {
		if row[0] != redcap.Unmatched {
			continue
		}
		if name := f.options.Records.FieldWith(row[1]); name != "" {
			return fmt.Sprintf("\nthe records' field %s has these patients' ids; to match by it, add --match %[1]s", name)
		}
	}
	return ""
}
