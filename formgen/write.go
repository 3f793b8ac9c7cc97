package formgen

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"casebook"
	"casebook/format"
	"casebook/format/table"
	"casebook/internal/parallel"
)

// WriteOptions say what goes into a dataset's folder besides its groups.
type WriteOptions struct {
	// ByCell makes the flat export one row for each item of each note, rather than for each note.
	ByCell bool
	// More are further files by name, such as the report.
	More map[string][]byte
}

// Write saves the dataset and makes the folder appear.
func (t *Target) Write(d *Dataset, summary Summary, options WriteOptions) error {
	defer t.Abort()
	w := &folderWriter{target: t, open: map[string]openFile{}}
	defer func() { _ = w.close() }() // matters only after another error
	for name, data := range options.More {
		w.append(name, data)
	}
	for _, g := range d.Groups {
		form, err := format.MarshalReport(&g.Form)
		w.err = errors.Join(w.err, err)
		w.append(g.Form.ID+"/"+FormFile, form)
	}
	w.append(assignmentsFile, table.AppendRow(nil, ',', "id", "group", "split", "diagnosis", "past_diagnosis", "nearest", "s", "d", "e", "b", "why"))
	indexes := func(yield func(int, error) bool) {
		for i := 0; i < len(d.Notes) && yield(i, nil); {
			i++
		}
	}
	for lines, err := range parallel.Map(indexes, func(i int) (map[string][]byte, error) { return d.linesOf(i, options.ByCell) }) {
		if err = errors.Join(err, w.err); err != nil {
			return err
		}
		for name, data := range lines {
			w.append(name, data)
		}
	}
	if err := w.close(); err != nil {
		return err
	}
	var err error
	if summary.Files, err = t.inventory(); err != nil {
		return err
	}
	data, err := format.MarshalReport(&summary)
	if err == nil {
		err = t.WriteFile(summaryFile, data)
	}
	if err != nil {
		return err
	}
	return t.publish(summary.Files)
}

// linesOf returns what one note adds to each file.
func (d *Dataset) linesOf(index int, byCell bool) (map[string][]byte, error) {
	n := d.Notes[index]
	doc := n.Document
	lines := map[string][]byte{assignmentsFile: d.assignment(index)}
	if n.Group == nil {
		line, err := format.MarshalDocument(&doc)
		lines["unassigned.jsonl"] = append(line, '\n')
		return lines, err
	}
	doc.Meta = casebook.Meta{}
	maps.Copy(doc.Meta, n.Meta)
	doc.Meta[MetaSplit] = n.SplitName()
	line, failure := format.MarshalDocument(&doc)
	lines[n.Group.Form.ID+"/"+NotesFile] = append(line, '\n')
	add := func(name string, value any) {
		line, err := json.Marshal(value, json.Deterministic(true))
		lines[name], failure = append(append(lines[name], line...), '\n'), errors.Join(failure, err)
	}
	sheet := n.Group.Gold(n)
	add(n.Group.Form.ID+"/"+GoldFile, format.FilledInCodePoints(sheet))
	for _, row := range flatRows(n, sheet, byCell) {
		add(n.SplitName()+".jsonl", row)
	}
	return lines, failure
}

func (d *Dataset) assignment(index int) []byte {
	p := d.Placement(index)
	final, earlier := d.Diagnoses(p.Note)
	cells := []string{p.Note.ID, "", "", strings.Join(final, "; "), strings.Join(earlier, "; "), "", "", "", "", "", p.Why()}
	if p.Note.Group != nil {
		cells[1], cells[2] = p.Note.Group.Form.ID, p.Note.SplitName()
	}
	if p.Nearest != nil {
		cells[5] = p.Nearest.ID
		for i, value := range []float64{p.Total, p.Diagnosis, p.Entities, p.BodyParts} {
			cells[6+i] = fmt.Sprintf("%.2f", value)
		}
	}
	return table.AppendRow(nil, ',', cells...)
}

// folderWriter appends to files, each of which it creates on first use. It keeps the first error.
type folderWriter struct {
	target *Target
	open   map[string]openFile
	err    error
}

type openFile struct {
	*bufio.Writer
	file *os.File
}

func (w *folderWriter) append(name string, data []byte) {
	const bufferSize = 64 << 10
	if _, isOpen := w.open[name]; !isOpen && w.err == nil {
		path := w.target.Path(name)
		w.err = os.MkdirAll(filepath.Dir(path), 0o700)
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if w.err = cmp.Or(w.err, err); err == nil {
			w.open[name] = openFile{bufio.NewWriterSize(file, bufferSize), file}
		}
	}
	if w.err == nil {
		_, w.err = w.open[name].Write(data)
	}
}

func (w *folderWriter) close() error {
	for name, f := range w.open {
		w.err = cmp.Or(w.err, f.Flush(), f.file.Close())
		delete(w.open, name)
	}
	return w.err
}
