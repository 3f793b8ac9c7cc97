package project

import (
	"errors"
	"fmt"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/zstd"

	"casebook"
	"casebook/internal/parallel"
)

// Packed is a value as compressed JSON. Jobs pack their results before the transaction that stores them, which has only one core on SQLite.
type Packed []byte

// These fail only for wrong options.
var (
	packer = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest))
		return encoder
	})
	unpacker = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil)
		return decoder
	})
)

// Pack encodes a value.
func Pack(value any) (Packed, error) {
	data, err := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return packer().EncodeAll(data, nil), err
}

// Unpack decodes into a pointer.
func (p Packed) Unpack(into any) error {
	data, err := unpacker().DecodeAll(p, nil)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// SaveOutput replaces a note's document in [DeidentifiedSet] or [TaggedSet], or with nil removes it.
func (tx *Tx) SaveOutput(set Set, note int64, doc Packed) error {
	if doc == nil {
		return tx.exec(`DELETE FROM outputs WHERE kind = $1 AND note = $2`, set, note)
	}
	return tx.exec(`INSERT INTO outputs (kind, note, body) VALUES ($1, $2, $3) ON CONFLICT (kind, note) DO UPDATE SET body = $3`, set, note, []byte(doc))
}

// errNoOutput keeps a note that a job has not done from passing for one in which it found nothing.
var errNoOutput = Invalidf("it was set aside, or no job has done it yet")

// outputs yields what jobs made of each uploaded note, and a [*casebook.NoteError] for each that they made nothing of.
func (q session) outputs(set Set, yield func(Text, error) bool) error {
	source := fmt.Sprintf(`(SELECT note, body FROM outputs WHERE kind = '%s') made`, set)
	if set == SuggestedSet {
		source = `(SELECT note, marks AS body FROM suggestions) made`
	}
	if _, err := q.number(`SELECT note FROM ` + source + ` LIMIT 1`); errors.Is(err, ErrNotFound) {
		return Invalidf("the project has no %s notes yet; run that job first", set)
	}
	type output struct {
		Text
		body []byte
	}
	rows := paged(func(last output) ([]output, error) {
		return all(q, func(o *output) []any { return append(textFields(&o.Text), &o.body) },
			`SELECT `+textColumns+`, made.body FROM notes JOIN texts ON texts.note = number LEFT JOIN `+source+` ON made.note = number
			WHERE `+string(Uploaded)+` AND number > $1 ORDER BY number LIMIT 200`, last.Number)
	})
	for t, err := range parallel.Map(rows, func(made output) (Text, error) {
		made.Doc.ID, made.Doc.Lang = made.ID, made.Lang
		switch {
		case made.body == nil:
			return Text{Note: made.Note}, &casebook.NoteError{ID: made.ID, Err: errNoOutput}
		case set == SuggestedSet:
			var marks Marks
			err := json.Unmarshal(made.body, &marks)
			return Text{made.Note, marks.on(made.Doc)}, err
		}
		doc := &casebook.Document{}
		return Text{made.Note, doc}, Packed(made.body).Unpack(doc)
	}) {
		if !yield(t, err) {
			break
		}
	}
	return nil
}
