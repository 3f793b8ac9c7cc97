package format

import (
	"io"
	"iter"

	"casebook"
	"casebook/format/conll"
	"casebook/format/source"
)

func readCoNLL(file *source.File) iter.Seq2[*casebook.Document, error] {
	return conll.Read(source.Stem(file.Path), file)
}

type conllEncoder struct {
	w      io.Writer
	buffer []byte
	lost   conll.Lost
}

func encodeCoNLL(w io.Writer) Encoder[*casebook.Document] { return &conllEncoder{w: w} }

func (e *conllEncoder) Encode(doc *casebook.Document) error {
	e.buffer = conll.Append(e.buffer[:0], doc, &e.lost)
	_, err := e.w.Write(e.buffer)
	return err
}

func (e *conllEncoder) Finish() error { return nil }

// Lost tells the user what the format could not hold.
func (e *conllEncoder) Lost() string {
	if lost := e.lost.String(); lost != "" {
		return "CoNLL holds one label for each token, so these were left out: " + lost
	}
	return ""
}
