package project

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"unicode/utf8"

	"casebook"
	"casebook/text"
)

// Note describes a stored document.
type Note struct {
	// Number names the note in addresses, where its id could give a patient away.
	Number  int64  `json:"number"`
	ID      string `json:"id"`
	Lang    string `json:"lang,omitempty"`
	Patient string `json:"patient,omitempty"`
	Date    string `json:"date,omitempty"`
	Words   int    `json:"words"`
	// Source is the number of the note that this is a de-identified copy of.
	Source       int64 `json:"source,omitempty"`
	Deidentified bool  `json:"deidentified"`
	// Chosen notes are those to annotate.
	Chosen bool `json:"chosen"`
}

// Text is a note with its document, which has no marks unless a function says so.
type Text struct {
	Note
	Doc *casebook.Document
}

const (
	noteColumns = `notes.number, notes.id, lang, notes.patient, date, notes.words, COALESCE(source, 0), deidentified, chosen`
	textColumns = noteColumns + `, meta, ext, texts.body`
	textQuery   = `SELECT ` + textColumns + ` FROM notes JOIN texts ON note = notes.number `
)

func noteFields(n *Note) []any {
	return []any{&n.Number, &n.ID, &n.Lang, &n.Patient, &n.Date, &n.Words, &n.Source, &n.Deidentified, &n.Chosen}
}

func textFields(t *Text) []any {
	t.Doc = &casebook.Document{}
	return append(noteFields(&t.Note), asJSON{&t.Doc.Meta}, asJSON{&t.Doc.Ext}, &t.Doc.Text)
}

func (q session) texts(clauses string, args ...any) ([]Text, error) {
	texts, err := all(q, textFields, textQuery+clauses, args...)
	for _, t := range texts {
		t.Doc.ID, t.Doc.Lang = t.ID, t.Lang
	}
	return texts, err
}

func (q session) text(number int64) (Text, error) {
	texts, err := q.texts(`WHERE notes.number = $1`, number)
	if err == nil && len(texts) == 0 {
		err = ErrNotFound
	}
	if err != nil {
		return Text{}, err
	}
	return texts[0], nil
}

func (q session) numbered(numbers []int64) ([]Text, error) {
	return q.texts(`WHERE notes.number IN ` + among(numbers) + ` ORDER BY notes.number`)
}

// Texts loads notes for a job, in order of number.
func (s *Store) Texts(ctx context.Context, numbers []int64) ([]Text, error) {
	return s.read(ctx).numbered(numbers)
}

// Documents returns the documents of some notes.
func Documents(texts []Text) []*casebook.Document {
	docs := make([]*casebook.Document, len(texts))
	for i, t := range texts {
		docs[i] = t.Doc
	}
	return docs
}

// Scope is a set of notes, as a test on their row.
type Scope string

// The scopes.
const (
	// Uploaded leaves out de-identified copies.
	Uploaded Scope = "source IS NULL"
	Chosen   Scope = "chosen"
	// Identifiable notes are chosen, and not de-identified yet.
	Identifiable Scope = "chosen AND NOT deidentified"
	// Unchosen notes are uploaded, and neither they nor a copy is chosen.
	Unchosen Scope = "source IS NULL AND NOT chosen AND NOT EXISTS (SELECT 1 FROM notes c WHERE c.source = notes.number AND c.chosen)"
)

// Numbered is the scope of some notes.
func Numbered(numbers []int64) Scope { return Scope("number IN " + among(numbers)) }

// SetAsideBy is the scope of the notes that a job set aside.
func SetAsideBy(job int64) Scope {
	return Scope(fmt.Sprintf("number IN (SELECT note FROM set_aside WHERE job = %d)", job))
}

// WithPatients adds to a scope the other uploaded notes of its patients.
func (s Scope) WithPatients() Scope {
	return "(" + s + " OR source IS NULL AND patient IN (SELECT patient FROM notes WHERE patient <> '' AND " + s + "))"
}

// Notes lists a scope without its texts.
func (s *Store) Notes(ctx context.Context, scope Scope) ([]Note, error) {
	return all(s.read(ctx), noteFields, `SELECT `+noteColumns+` FROM notes WHERE `+string(scope)+` ORDER BY number`)
}

// EachText streams a scope in the order of upload.
func (s *Store) EachText(ctx context.Context, scope Scope) iter.Seq2[Text, error] {
	return s.read(ctx).eachText(scope)
}

func (q session) eachText(scope Scope) iter.Seq2[Text, error] {
	return paged(func(last Text) ([]Text, error) {
		return q.texts(`WHERE `+string(scope)+` AND notes.number > $1 ORDER BY notes.number LIMIT 200`, last.Number)
	})
}

// Read returns a note to somebody whose role may read them all, and records that.
func (s *Store) Read(ctx context.Context, who string, number int64) (t Text, err error) {
	err = s.Update(ctx, who, func(tx *Tx) error {
		if t, err = tx.text(number); err != nil {
			return err
		}
		return tx.log("read note", number, 0, nil)
	})
	return t, err
}

// errKnown means that the very same note is already stored.
var errKnown = errors.New("already stored")

// addNote stores a document's text, and returns its number. The caller indexes it.
func (tx *Tx) addNote(doc *casebook.Document, note Note) (int64, error) {
	patient, date := doc.Meta[casebook.MetaPatient], doc.Meta[casebook.MetaDate]
	if keys := doc.ID + patient + date + doc.Lang; doc.ID == "" || len(keys) > 1000 || printable(keys) != keys {
		return 0, &casebook.NoteError{ID: printable(doc.ID), Err: errors.New("its id is empty, or its id, patient or date is too long or holds a control character")}
	}
	sum := digest(doc.Text)
	number, err := tx.number(`INSERT INTO notes (id, lang, patient, date, words, length, digest, source, deidentified, chosen)
		VALUES ($1, $2, $3, $4, $5, $6, $7, NULLIF(CAST($8 AS BIGINT), 0), $9, $10) ON CONFLICT (id) DO NOTHING RETURNING number`,
		doc.ID, doc.Lang, patient, date, text.CountWords(doc.Text), utf8.RuneCountInString(doc.Text), sum, note.Source, note.Deidentified, note.Chosen)
	if errors.Is(err, ErrNotFound) {
		number, err = tx.number(`SELECT number FROM notes WHERE id = $1 AND digest = $2 AND patient = $3`, doc.ID, sum, patient)
		if errors.Is(err, ErrNotFound) {
			return 0, &casebook.NoteError{ID: doc.ID, Err: errors.New("the project has another text or patient under this id, and a stored note never changes; give this one an id of its own")}
		} else if err == nil {
			err = errKnown
		}
	}
	if err != nil {
		return number, err
	}
	return number, tx.exec(`INSERT INTO texts (note, meta, ext, body) VALUES ($1, $2, $3, $4)`,
		number, asJSON{doc.Meta}, asJSON{doc.Ext}, append([]byte{}, doc.Text...))
}

// Choose adds notes to those to annotate.
func (tx *Tx) Choose(numbers []int64) error {
	if err := tx.exec(`UPDATE notes SET chosen = TRUE WHERE number IN ` + among(numbers) + ` AND ` + string(Unchosen)); err != nil {
		return err
	}
	return tx.Log("choose notes", Detail{"notes": numbers})
}

// Unchoose puts back the chosen notes that nobody has worked on.
func (s *Store) Unchoose(ctx context.Context, who string) error {
	return s.Update(ctx, who, func(tx *Tx) error {
		numbers, err := all(tx.session, itself[int64], `UPDATE notes SET chosen = FALSE WHERE chosen AND source IS NULL
			AND NOT EXISTS (SELECT 1 FROM layers WHERE note = notes.number AND (kind <> $1 OR version > 0)) RETURNING number`, Identifiers)
		if err != nil {
			return err
		}
		return tx.Log("put notes back", Detail{"notes": numbers})
	})
}

// Counts say how far the study has come.
type Counts struct {
	Notes, Chosen, ChosenWords, Identifiable, Suggested, Unassigned int64
	Assignments, Finished, Gold, Models, Forms, Users               int64
}

// Counts counts.
func (s *Store) Counts(ctx context.Context) (Counts, error) {
	return one(s.read(ctx), func(c *Counts) []any {
		return []any{&c.Notes, &c.Chosen, &c.ChosenWords, &c.Identifiable, &c.Suggested, &c.Unassigned,
			&c.Assignments, &c.Finished, &c.Gold, &c.Models, &c.Forms, &c.Users}
	}, fmt.Sprintf(`SELECT (SELECT count(*) FROM notes) - (SELECT count(*) FROM notes WHERE source IS NOT NULL),
		(SELECT count(*) FROM notes WHERE chosen),
		(SELECT CAST(COALESCE(sum(words), 0) AS BIGINT) FROM notes WHERE chosen),
		(SELECT count(*) FROM notes WHERE %s),
		(SELECT count(*) FROM notes WHERE chosen AND EXISTS (SELECT 1 FROM suggestions WHERE note = number)),
		(SELECT count(*) FROM notes WHERE %s),
		(SELECT count(*) FROM layers JOIN notes ON notes.number = note WHERE kind = $1 AND chosen),
		(SELECT count(*) FROM layers JOIN notes ON notes.number = note WHERE kind = $1 AND chosen AND finished),
		(SELECT count(*) FROM layers JOIN notes ON notes.number = note WHERE kind = $2 AND chosen AND finished),
		(SELECT count(*) FROM files WHERE kind = $3),
		(SELECT count(*) FROM forms),
		(SELECT count(*) FROM users WHERE NOT disabled)`, Identifiable, unassigned), Annotation, Gold, ModelFile)
}
