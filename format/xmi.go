package format

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"os"

	"casebook"
	"casebook/format/brat"
	"casebook/format/source"
	"casebook/format/xmi"
	"casebook/internal/output"
)

var xmiFormat = Format{
	Name: "xmi", Extensions: []string{".xmi", ".xml"},
	Claims: func(path string) bool {
		return source.Extension(path) == ".xmi" || source.IsGzip(path) || startsWith(path, ":XMI")
	},
	Accompanies: func(path string) bool {
		return source.Extension(path) == ".xml" && startsWith(path, "<typeSystemDescription")
	},
	ReadDocuments: readXMI, EncodeDocuments: encodeOneXMI,
	EncodeFolder: func(folder *output.Folder) Encoder[*casebook.Document] { return &xmiFolder{folder: folder} },
}

// startsWith reports whether the mark comes in the first lines of a file, which may begin with a licence.
func startsWith(path, mark string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // nothing was written
	head := make([]byte, 2048)
	n, _ := io.ReadFull(file, head)
	return bytes.Contains(bytes.ReplaceAll(head[:n], []byte{0}, nil), []byte(mark)) // UTF-16 has a NUL in each of these letters
}

func readXMI(file *source.File) iter.Seq2[*casebook.Document, error] {
	return func(yield func(*casebook.Document, error) bool) {
		id := source.Stem(file.Path)
		content, err := file.Text()
		if err != nil {
			yield(nil, file.NoteError(id, err))
			return
		}
		doc, remark, err := xmi.Parse(id, content)
		if err != nil {
			where, err := placeFaults(file.Where(), err)
			yield(nil, &casebook.NoteError{ID: id, Where: where, Err: err})
			return
		}
		if remark != "" {
			file.Warnf("%s", remark)
		}
		yield(doc, nil)
	}
}

func encodeOneXMI(w io.Writer) Encoder[*casebook.Document] {
	written := false
	return eachValue[*casebook.Document](func(doc *casebook.Document) error {
		if written {
			return errors.New("an XMI file holds one note; write several with --to xmi -o FOLDER")
		}
		content, err := xmi.Render(doc, doc.ID, nil)
		if written = true; err == nil {
			_, err = io.WriteString(w, content)
		}
		return err
	})
}

// xmiFolder writes a file for each note, and the type system that they share.
type xmiFolder struct {
	folder *output.Folder
	types  xmi.TypeSystem
}

func (x *xmiFolder) Encode(doc *casebook.Document) error {
	stem := brat.FileName(doc.ID)
	content, err := xmi.Render(doc, stem, &x.types)
	if err != nil {
		return &casebook.NoteError{ID: doc.ID, Err: err}
	}
	return x.folder.WriteFile(stem+".xmi", []byte(content))
}

func (x *xmiFolder) Finish() error {
	content, err := x.types.XML()
	if err != nil {
		return err
	}
	return x.folder.WriteFile("TypeSystem.xml", content)
}
