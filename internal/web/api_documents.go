package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"

	"casebook"
	"casebook/format"
	"casebook/internal/parallel"
	"casebook/internal/project"
)

// Documents is a request's or an answer's notes, as in JSONL files.
type Documents struct {
	Documents []casebook.Document `json:"documents" minItems:"1" maxItems:"10000"`
}

// inBytes streams the notes as the library wants them.
func (d Documents) inBytes() iter.Seq2[*casebook.Document, error] {
	ids := map[string]bool{}
	return func(yield func(*casebook.Document, error) bool) {
		for _, sent := range d.Documents {
			var doc *casebook.Document
			line, err := json.Marshal(sent)
			if err == nil {
				doc, err = format.UnmarshalDocument(line)
			}
			if ids[sent.ID] {
				err = errors.New("its id comes twice")
			}
			if _, named := errors.AsType[*casebook.NoteError](err); err != nil && !named {
				err = &casebook.NoteError{ID: sent.ID, Err: err}
			}
			if ids[sent.ID] = true; !yield(doc, err) {
				return
			}
		}
	}
}

func inCodePoints(doc *casebook.Document) (converted casebook.Document, err error) {
	line, err := format.MarshalDocument(doc)
	if err == nil {
		err = json.Unmarshal(line, &converted)
	}
	return converted, err
}

// Upload is what became of the notes that were sent.
type Upload struct {
	project.Imported
	Problems []string `json:"problems" doc:"The notes that were left out, and why"`
}

// StoredDocument is a note with its text and its layers.
type StoredDocument struct {
	project.Note
	Text   string          `json:"text"`
	Meta   casebook.Meta   `json:"meta,omitempty"`
	Layers []project.Layer `json:"layers"`
}

func (s *Server) addDocumentAPI() {
	operation(s, "GET /me", everyone, "Get your account", func(ctx context.Context, _ *struct{}) (project.User, error) { return userOf(ctx), nil })

	operation(s, "GET /documents", leads, fmt.Sprintf("List documents. Gives %d at a time, in the order of upload.", project.PageSize),
		func(ctx context.Context, in *struct {
			Query  string `query:"q" doc:"Words that must all be in the text, the id or the patient"`
			Chosen bool   `query:"chosen" doc:"Only the notes to annotate"`
			After  int64  `query:"after" doc:"The last number of the page before"`
		}) ([]project.Found, error) {
			return s.store.Search(ctx, userOf(ctx).Name, in.Query, in.Chosen, in.After)
		})

	operation(s, "POST /documents", leads, "Add documents. A note that is already stored is passed over, so a call can be repeated.",
		func(ctx context.Context, in *struct {
			Deidentified bool `query:"deidentified" doc:"Records your word that they hold no identifiers"`
			Body         Documents
		}) (upload Upload, err error) {
			upload.Problems = []string{}
			upload.Imported, err = s.queue.Import(ctx, userOf(ctx).Name, in.Body.inBytes(), "", project.ImportOptions{
				Deidentified: in.Deidentified, Failed: func(err error) { upload.Problems = append(upload.Problems, err.Error()) }})
			if err == nil && upload.Imported == (project.Imported{}) {
				err = project.Invalidf("%s", upload.Problems[0])
			}
			return upload, err
		})

	operation(s, "GET /documents/{number}", leads, "Get a document", func(ctx context.Context, in *numbered) (StoredDocument, error) {
		note, err := s.store.Read(ctx, userOf(ctx).Name, in.Number)
		if err != nil {
			return StoredDocument{}, err
		}
		layers, err := s.store.Layers(ctx, in.Number)
		return StoredDocument{note.Note, note.Doc.Text, note.Doc.Meta, layers}, err
	})

	// Not for annotators: a model repeats what others marked in the notes that it learnt from.
	operation(s, "POST /preannotate", reviewing, "Suggest spans. Uses the project's schema and vocabularies, and stores nothing.",
		func(ctx context.Context, in *struct {
			Model int64 `query:"model" doc:"The number of a trained model"`
			Body  Documents
		}) (out Documents, err error) {
			annotator, err := s.queue.Annotator(ctx, in.Model)
			if err != nil {
				return out, err
			}
			out.Documents, err = parallel.Collect(parallel.Map(annotator.AnnotateAll(in.Body.inBytes(), ""), inCodePoints))
			if err != nil {
				return out, project.Invalidf("%w", err)
			}
			return out, nil
		})
}
