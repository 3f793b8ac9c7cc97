package format

import (
	"iter"

	"casebook"
	"casebook/format/source"
)

func readText(file *source.File) iter.Seq2[*casebook.Document, error] {
	return func(yield func(*casebook.Document, error) bool) {
		id := source.Stem(file.Path)
		text, err := file.Text()
		if err != nil {
			yield(nil, file.NoteError(id, err))
			return
		}
		yield(&casebook.Document{ID: id, Text: text}, nil)
	}
}

func textFiles(doc *casebook.Document) (map[string][]byte, error) {
	return map[string][]byte{".txt": []byte(doc.Text)}, nil
}
