package project

import (
	"context"
	"errors"
	"time"
)

// FileKind says what a stored file is.
type FileKind string

// The kinds of file.
const (
	ModelFile      FileKind = "model"
	VocabularyFile FileKind = "vocabulary"
	PackFile       FileKind = "language pack"
	DatasetFile    FileKind = "dataset"
	VisitsFile     FileKind = "table of visits"
	// LessonFile holds the notes of a training that is under way, so that it resumes with the same ones.
	LessonFile FileKind = "training set"
)

const partSize = 8 << 20

// File describes a stored file. Info is whatever its kind records.
type File[Info any] struct {
	Number  int64     `json:"number"`
	Name    string    `json:"name"`
	Created time.Time `json:"created"`
	Size    int64     `json:"size"`
	Info    Info      `json:"info"`
}

// AddFile stores a file, which never changes, and returns its number.
func (tx *Tx) AddFile(kind FileKind, name string, info any, body []byte) (int64, error) {
	number, err := tx.number(`INSERT INTO files (kind, name, created, info, size) VALUES ($1, $2, $3, $4, $5) RETURNING number`,
		kind, printable(name), tx.store.now(), asJSON{info}, len(body))
	for start := 0; err == nil && start < len(body); start += partSize {
		err = tx.exec(`INSERT INTO file_parts (file, part, body) VALUES ($1, $2, $3)`, number, start/partSize, body[start:min(start+partSize, len(body))])
	}
	if err != nil {
		return 0, err
	}
	return number, tx.Log("add "+string(kind), Detail{"number": number, "name": name})
}

// RemoveFile deletes a file.
func (s *Store) RemoveFile(ctx context.Context, who string, kind FileKind, number int64) error {
	return s.Update(ctx, who, func(tx *Tx) error {
		if err := tx.change(`DELETE FROM files WHERE kind = $1 AND number = $2`, kind, number); err != nil {
			return err
		}
		return tx.Log("remove "+string(kind), Detail{"number": number})
	})
}

// KeepLatest deletes the files of a kind and name but for the latest few.
func (tx *Tx) KeepLatest(kind FileKind, name string, keep int) error {
	return tx.exec(`DELETE FROM files WHERE kind = $1 AND name = $2 AND number NOT IN
		(SELECT number FROM files WHERE kind = $1 AND name = $2 ORDER BY number DESC LIMIT $3)`, kind, name, keep)
}

// Files lists the files of a kind, the latest first.
func Files[Info any](ctx context.Context, s *Store, kind FileKind) ([]File[Info], error) {
	return all(s.read(ctx), func(f *File[Info]) []any {
		return []any{&f.Number, &f.Name, asTime{&f.Created}, &f.Size, asJSON{&f.Info}}
	}, `SELECT number, name, created, size, info FROM files WHERE kind = $1 ORDER BY number DESC`, kind)
}

// FileBody returns a file's content.
func (s *Store) FileBody(ctx context.Context, kind FileKind, number int64) ([]byte, error) {
	q := s.read(ctx)
	size, err := q.number(`SELECT size FROM files WHERE kind = $1 AND number = $2`, kind, number)
	body := make([]byte, 0, size)
	for err == nil && int64(len(body)) < size {
		var part []byte
		part, err = one(q, itself[[]byte], `SELECT body FROM file_parts WHERE file = $1 AND part = $2`, number, len(body)/partSize)
		body = append(body, part...)
	}
	return body, err
}

// TrainedOn records the notes that a model learnt from.
func (tx *Tx) TrainedOn(model int64, notes []int64) error {
	return tx.exec(`INSERT INTO trained_on (model, note) SELECT CAST($1 AS BIGINT), number FROM notes WHERE number IN `+among(notes), model)
}

// SeenBy returns those of the notes on which a model would repeat somebody's work: the ones that
// it learnt from, their originals and copies, and any other with the same text.
func (s *Store) SeenBy(ctx context.Context, model int64, notes []int64) ([]int64, error) {
	seen, err := all(s.read(ctx), itself[int64], `WITH seen AS
		(SELECT digest, COALESCE(source, number) AS origin FROM notes JOIN trained_on ON note = number WHERE model = $1)
		SELECT number FROM notes WHERE number IN `+among(notes)+`
		AND (digest IN (SELECT digest FROM seen) OR COALESCE(source, number) IN (SELECT origin FROM seen))`, model)
	if err != nil || model == 0 {
		return nil, err
	}
	// A removed model takes that record with it, while a worker may still hold the model.
	if _, err = s.read(ctx).number(`SELECT number FROM files WHERE number = $1`, model); errors.Is(err, ErrNotFound) {
		return nil, Invalidf("model %d has been removed", model)
	}
	return seen, err
}
